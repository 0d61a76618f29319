"""Where a companion that has not seen the play differs from the player, in ways that recur."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mimica.analysis.overruled import overruled
from mimica.analysis.timeline import Timeline
from mimica.companion.companion import Companion
from mimica.data.conditions import rows_where
from mimica.data.pair_table import PairTable
from mimica.data.rows import group_rows, subsample
from mimica.data.schema import Column, Floats, Ints, Mask
from mimica.data.values import Label
from mimica.data.wording import condition_words, count, rounded, switches_of
from mimica.learners.base import TrainingSet
from mimica.learners.knn import Neighbours
from mimica.learners.reaction import later_rows
from mimica.teaching.never_done import NeverDone, NeverDoneSearch
from mimica.util.errors import Progress

TIMING_SLIP = 2
"""To change action this many pairs early or late, or fewer, is a slip of timing and no mistake."""
LARGE_ERROR = 2
"""An axis's answer is a mistake only if it is off by more than this many times the axis's tolerance."""
MOST_KINDS, MOST_WEIGHED, NEIGHBOURS_ASKED = 12, 8, 10
MOST_SEARCHED = 5000
"""How many pairs are searched for what the player never did."""


class Mistake(NamedTuple):
    """The clearest case of one action being chosen where the player did another."""

    rows: Ints
    """One unbroken run of the mistake."""
    chosen: str
    done: str
    times: int
    """How many such runs there are."""
    weight: float
    never: NeverDone | None = None
    """Set if the player never did `chosen` under some condition. Its runs are then all those that meet it."""
    amounts: tuple[float, float] | None = None
    """For an axis, whose actions are ranges: its number at `row`, and the player's."""

    @property
    def row(self) -> int:
        return int(self.rows[len(self.rows) // 2])

    def words(self, label: Label) -> str:
        times = f" ({count(self.times, 'time')})" * (self.times > 1)
        if self.amounts:
            given, done = self.amounts
            return f"gave {rounded(given)} where the player gave {rounded(done)}{times}"
        if self.never:
            return (
                f"{condition_words(self.never.condition, switches=switches_of(label))}: the player never did this then"
            )
        return f"the player did {label(self.done)}{times}"


def find_mistakes(
    companion: Companion,
    timeline: Timeline,
    rows: Ints,
    answers: Column,
    progress: Progress,
    among: Mask | bool = True,
    reaction: int = 0,
) -> list[Mistake]:
    """Find recurring mistakes, the weightiest first, in the held-out `answers` at some of the latest `rows`.

    Only the answers that `among` marks can be mistakes, and only if they are wrong a `reaction` time later too.

    Doing what the player never did comes first, since it is the surest mistake and one rule mends it everywhere. Any
    other kind weighs more the more pairs it spoils, and the surer it is that the player does otherwise in such states.
    An axis's pairs count by the size of their errors, whichever ranges those fall in.
    """
    played, neighbours = timeline.played.take(rows), companion.neighbours()
    answers = answers.recoded(played.action.feature, answers.feature.values)
    names, done, chosen = answers.feature.values, played.action.data, answers.data
    sizes = _sizes(played, answers, np.arange(len(rows)), np.arange(len(rows)))
    is_wrong = played.teaches() & (chosen >= 0) & (sizes > 0) & among
    later = later_rows(played, reaction)
    is_wrong &= (later >= 0) & (_sizes(played, answers, later, np.arange(len(rows))) > 0)
    places = np.flatnonzero(is_wrong)
    is_wrong[places] = ~overruled(companion, companion.prepare_table(timeline.played.take(rows[places])))
    never_done = [] if played.axis else list(_never_done(neighbours.training, played, rows, answers, is_wrong))
    kinds = np.where(is_wrong, done * len(names) + chosen, -1).astype(np.int32)
    runs = group_rows(np.flatnonzero(is_wrong), replace(played, action=Column(answers.feature, kinds)).stretch_start)
    is_slip = _is_done_close_by(played, answers)
    by_kind: dict[int, list[Ints]] = {}
    for run in runs:
        if len(run) > TIMING_SLIP or not is_slip[run].all():
            by_kind.setdefault(int(kinds[run[0]]), []).append(run)
    found: list[Mistake] = []

    def mistake(run: Ints, times: int) -> Mistake:
        middle = run[len(run) // 2]
        amounts = (float(answers.numbers[middle]), float(played.action.numbers[middle])) if played.axis else None
        return Mistake(rows[run], names[chosen[middle]], names[done[middle]], times, 0, amounts=amounts)

    def size(*runs: Ints) -> float:
        return sum(float(sizes[run].sum()) for run in runs)

    for group in sorted(by_kind.values(), key=lambda group: -size(*group))[:MOST_KINDS]:
        progress("Looking for mistakes", len(found) / MOST_KINDS)
        largest = [
            (mistake(run, len(group)), size(run)) for run in sorted(group, key=size, reverse=True)[:MOST_WEIGHED]
        ]
        confidence, best, _ = max(
            ((_confidence(each, companion, timeline, neighbours), each, own) for each, own in largest),
            key=lambda each: each[0] * np.sqrt(each[2]),
        )
        found.append(best._replace(weight=confidence * float(np.sqrt(size(*group)))))
    taken = {row for each in never_done for row in each.rows.tolist()}
    others = sorted((each for each in found if each.row not in taken), key=lambda each: (each.times < 2, -each.weight))
    return [*sorted(never_done, key=lambda each: -each.weight), *others]


def _never_done(
    training: TrainingSet, played: PairTable, rows: Ints, answers: Column, is_wrong: Mask
) -> Iterator[Mistake]:
    """For each action, its wrong answers under the surest value that rules it out, such as a move into a wall."""
    sample = subsample(np.flatnonzero(~training.reinforcement), MOST_SEARCHED)
    for places in sorted(group_rows(np.flatnonzero(is_wrong), answers.data), key=len, reverse=True)[:MOST_KINDS]:
        action, states = str(answers.value(places[0])), played.take(places)
        for never in NeverDoneSearch(training, sample, action).by_value():
            if runs := group_rows(places[rows_where([never.condition], states)], played.stretch_start):
                run = max(runs, key=len)
                yield Mistake(rows[run], action, played.action_at(run[0]), len(runs), sum(map(len, runs)), never)
                break


def _sizes(played: PairTable, answers: Column, done_at: Ints, answered_at: Ints) -> Floats:
    """How wrong some answers are beside some of the player's actions: 0 for no mistake, and else 1.

    For an axis it is the squared error, where 1 is the least that counts, so that one wide miss outweighs many slight.
    """
    if played.axis is None:
        return np.where(played.action.data[done_at] == answers.data[answered_at], 0.0, 1.0)
    errors = np.abs(played.action.numbers[done_at] - answers.numbers[answered_at])
    errors /= LARGE_ERROR * played.axis.tolerance
    return np.where(errors <= 1, 0, np.nan_to_num(errors, nan=1.0) ** 2)


def _is_done_close_by(played: PairTable, answers: Column) -> Mask:
    """The rows where the same agent did as the answer does within `TIMING_SLIP` pairs before or after."""
    found, before = np.zeros(len(played), bool), np.arange(len(played))
    for _ in range(TIMING_SLIP):
        before = np.where(before < 0, -1, played.previous[before])
        later = np.flatnonzero(before >= 0)
        found[later] |= _sizes(played, answers, before[later], later) == 0
        found[before[later]] |= _sizes(played, answers, later, before[later]) == 0
    return found


def _confidence(mistake: Mistake, companion: Companion, timeline: Timeline, neighbours: Neighbours) -> float:
    """From 0 to 1: how far the player's most similar other stretches side with the player here."""
    evidence = replace(neighbours, k=NEIGHBOURS_ASKED + 1, by_stretch=True).decide(
        companion.prepare_state(timeline.state(mistake.row))
    )
    own = companion.recorded.stretch_start[min(timeline.pair_number(mistake.row) or 0, companion.pair_count - 1)]
    is_other = neighbours.training.stretch[evidence.indices] != own
    if mistake.amounts:
        numbers = neighbours.training.pairs.action.numbers[evidence.indices[is_other]]
        from_given, from_done = (np.abs(numbers - amount) for amount in mistake.amounts)
        return float((from_done < from_given).mean()) if len(numbers) else 0.5
    others = [action for action, counts in zip(evidence.actions, is_other, strict=True) if counts]
    return (1 + (others.count(mistake.done) - others.count(mistake.chosen)) / max(len(others), 1)) / 2
