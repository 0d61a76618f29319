"""The review queue: the few decisions that are most worth a designer's look."""

import itertools
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mimica.analysis.harm import find_harm
from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.mistakes import LARGE_ERROR, find_mistakes
from mimica.analysis.played_through import played_through
from mimica.analysis.results.episodes import played_episodes
from mimica.analysis.timeline import Timeline
from mimica.analysis.unfamiliar import ShownStates, Unfamiliarity, gaps_at_end
from mimica.companion.companion import Companion
from mimica.data.decision import Decision
from mimica.data.events import Verdict
from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import Column, Ints, Mask
from mimica.data.wording import is_waiting, listing, rounded
from mimica.learners import ALWAYS_TRAINED
from mimica.util.errors import Progress, silent

REASONS = ("no answer", "too long", "flicker", "unlike", "tie", "disagree")
"""Why a decision is queued. After harm, mistakes and poor endings, it takes the strongest of each reason in turn."""
HURT, MISTAKE, ENDED = "hurt", "mistake", "ended"
QUEUE_LENGTH, LEADING_HARM, LEADING_MISTAKES, LEADING_ENDINGS = 10, 2, 6, 3
MOST_OUTCOMES, LATEST_EPISODES, MOST_AGENTS, LAST_DECISIONS = 100, 10, 4, 300
ENOUGH_DECISIONS, MOST_DECISIONS = 50, 20_000
FEWEST_LOOKED_AT, MOST_LOOKED_AT = 45, 240
TIMES_USUAL, FEWEST_RUNNING = 4, 5
FLICKER_SWITCHES, FLICKER_LENGTH = 4, 2
HELD_OUT_ONLY = "only if not trained on this pair"


class ReviewItem(NamedTuple):
    """One entry of the review queue."""

    row: int
    action: str | None
    reason: str
    words: str
    strength: float
    rows: Ints
    """The rows of the stretch that `row` is in."""
    alike: int = 0
    """How many more stretches have this action and this reason."""
    held_out_only: bool = False
    """It is true of the held-out companion, but not of the whole one, which is what a game gets."""

    @property
    def says(self) -> str:
        """The reason, and whose it is if it is not the whole companion's."""
        return f"{HELD_OUT_ONLY}: {self.words}" if self.held_out_only else self.words

    @property
    def kind(self) -> tuple[str, str | None]:
        """What the stretches that one entry stands for have in common."""
        return self.reason, self.words if self.reason == ENDED else self.action


def review(
    companion: Companion,
    timeline: Timeline,
    learner: str,
    progress: Progress = silent,
    held_out: HeldOutCompanions | None = None,
) -> list[ReviewItem]:
    """Build the review queue. Recorded pairs are answered by the `held_out` companions.

    What the whole companion does too comes first. The rest only shows what may go wrong in play that it has not seen.
    """
    if not len(companion.model(learner, progress).training) or not len(timeline):
        return []
    groups: dict[tuple[str, str | None], list[ReviewItem]] = defaultdict(list)
    judged = {timeline.judged_row(verdict): verdict for verdict in companion.verdicts}
    approved, reviewer = set(), _Reviewer(held_out or HeldOutCompanions(companion), timeline, learner, progress)
    for item in itertools.chain(reviewer.harm(), reviewer.endings(), reviewer.items()):
        verdicts = [judged[row] for row in judged.keys() & set(item.rows.tolist())]
        if any(verdict.verdict == "approve" for verdict in verdicts):
            approved.add(item.kind)
        elif not verdicts:
            groups[item.kind].append(reviewer.attributed(item))
    best = [
        max(items, key=lambda item: (not item.held_out_only, item.strength))._replace(alike=len(items) - 1)
        for group, items in groups.items()
        if group not in approved
    ]
    found = [*best, *reviewer.mistakes(judged)]
    (own, own_spare), (others, other_spare) = (
        _in_order([item for item in found if item.held_out_only == wanted]) for wanted in (False, True)
    )
    queue: dict[int, ReviewItem] = {}
    for item in (*own, *others, *own_spare, *other_spare):
        queue.setdefault(item.row, item)
    return sorted(list(queue.values())[:QUEUE_LENGTH], key=lambda item: item.held_out_only)


def _in_order(best: list[ReviewItem]) -> tuple[list[ReviewItem], list[ReviewItem]]:
    """The items in the order that they are listed, and further mistakes to fill any room that is left."""
    by_reason = (sorted((i for i in best if i.reason == reason), key=lambda i: -i.strength) for reason in REASONS)
    wrong = [item for item in best if item.reason == MISTAKE]
    endings = sorted((item for item in best if item.reason == ENDED), key=lambda item: (-item.alike, -item.strength))
    harm = sorted((item for item in best if item.reason == HURT and item.alike), key=lambda item: -item.alike)
    leading = [*harm[:LEADING_HARM], *wrong[:LEADING_MISTAKES], *endings[:LEADING_ENDINGS]]
    taken = {row for item in leading for row in item.rows.tolist()}
    oddities = [item for turn in itertools.zip_longest(*by_reason) for item in turn if item and item.row not in taken]
    return [*leading, *oddities], wrong[LEADING_MISTAKES:]


def merged(queues: Iterable[list[ReviewItem]]) -> list[tuple[int, ReviewItem]]:
    """One queue from those of several outputs, with the place of each item's own: their first items, and so on."""
    items = [(rank, place, item) for place, queue in enumerate(queues) for rank, item in enumerate(queue)]
    items.sort(key=lambda each: (each[0], each[2].reason != HURT, each[2].reason != MISTAKE, -each[2].strength))
    items.sort(key=lambda each: each[2].held_out_only)
    return [(place, item) for _, place, item in items[:QUEUE_LENGTH]]


class _Reviewer:
    """Finds candidates among a game's live decisions, or failing those, the held-out answers on the recording."""

    def __init__(self, held_out: HeldOutCompanions, timeline: Timeline, learner: str, progress: Progress) -> None:
        self._held_out, self._timeline, self._learner, self._progress = held_out, timeline, learner, progress
        self._companion = companion = held_out.companion
        self._neighbours = companion.neighbours(progress)
        self._axis, self._teaches = companion.recorded.axis, timeline.played.teaches()
        self._waits: dict[int, Ints] = {}
        """By block: the rows at which it waits when it has its habits."""
        self._is_live = len(timeline.decision_rows) >= ENOUGH_DECISIONS
        if self._is_live:
            self._rows = timeline.decision_rows[-MOST_DECISIONS:]
            self._played = timeline.played.take(self._rows)
        else:
            self._rows = np.arange(len(timeline))[-min(companion.row_budget(learner), MOST_DECISIONS) :]
            answers = held_out.answers(timeline, learner, self._rows, progress)
            self._played = replace(timeline.played.take(self._rows), action=answers)

    @cached_property
    def _whole_answers(self) -> Column:
        """What the whole companion does at the same rows, in the same codes."""
        if self._is_live:
            return self._played.action
        answers = self._timeline.answers_with_progress(self._companion, self._learner, self._rows, self._progress)
        return answers.recoded(self._played.action.feature, answers.feature.values)

    @cached_property
    def _is_shared(self) -> Mask:
        """The rows at which the whole companion chooses the same action, or for an axis the same range."""
        shared: Mask = self._whole_answers.data == self._played.action.data
        return shared

    def attributed(self, item: ReviewItem) -> ReviewItem:
        """The item, marked if the whole companion would not give cause for it."""
        if self._is_live:
            return item
        rows = item.rows if item.reason in ("too long", "flicker") else np.array([item.row])
        is_shared = bool(self._is_shared[np.searchsorted(self._rows, rows)].all())
        if is_shared and item.reason == "unlike":
            is_shared = bool(self._learned_as(rows)[0] < 0)
        if is_shared and item.reason == "tie":
            is_shared = bool(self._timeline.decide(self._companion, self._learner, item.row).evidence.tied)
        return item._replace(held_out_only=not is_shared)

    def mistakes(self, judged: dict[int | None, Verdict]) -> list[ReviewItem]:
        """An item for each action that it chooses where the player did another, unless that has been approved."""
        if self._is_live:
            return []
        timeline, label = self._timeline, self._companion.label
        approved = [
            (v.action, timeline.action(r)) for r, v in judged.items() if r is not None and v.verdict == "approve"
        ]
        matches, answers, shared = self._companion.output.matches, self._played.action, self._is_shared
        if self._axis:
            shared = np.abs(self._whole_answers.numbers - answers.numbers) <= self._axis.tolerance
        reaction = self._companion.reaction(self._learner)
        own, others = (
            find_mistakes(self._companion, timeline, self._rows, answers, self._progress, among, reaction)
            for among in (shared, ~shared)
        )
        recurring = {(each.chosen, each.done) for each in own if each.times > 1}
        others = [each for each in others if each.never or (each.chosen, each.done) not in recurring]
        return [
            ReviewItem(each.row, each.chosen, MISTAKE, each.words(label), each.weight, each.rows, each.times - 1, only)
            for only, mistakes in ((False, own), (True, others))
            for each in mistakes
            if not any(done == each.done and matches(action, each.chosen) for action, done in approved)
        ]

    def harm(self) -> Iterator[ReviewItem]:
        """For each stretch that cost the player much health: the first moment at which the companion would join in."""
        if self._is_live or self._axis:
            return
        recorded, label = self._timeline.played.take(self._rows), self._companion.label
        for each in find_harm(recorded):
            action, rows = recorded.action_at(each.rows[0]), self._rows[each.rows]
            copied = [row for row, place in zip(rows, each.rows, strict=True) if self._action(place) == action]
            if 2 * len(copied) > len(rows) and not is_waiting(action, label, self._companion.settings.idle):
                yield ReviewItem(int(copied[0]), action, HURT, each.words, each.before - each.after, rows)

    def endings(self) -> Iterator[ReviewItem]:
        """For each value that was never shown and that a poor episode ended with: the middle of its stay there.

        The shorter the stay, the stronger the item, since what came last is the likeliest cause.
        """
        timeline = self._timeline
        if not self._is_live:
            return
        episodes = played_episodes(timeline.outcomes[-MOST_OUTCOMES:], self._companion, timeline)
        own = [each for each in episodes if each.whose == "companion"][-LATEST_EPISODES:]
        for episode in (each for each in own if each.outcome <= statistics.median(e.outcome for e in own)):
            decisions = episode.rows[timeline.is_decision[episode.rows]]
            actors = timeline.played.actor[decisions]
            for actor in np.unique(actors)[:MOST_AGENTS]:
                for words, rows in gaps_at_end(self._shown, timeline, decisions[actors == actor][-LAST_DECISIONS:]):
                    row = int(rows[len(rows) // 2])
                    if self._unchanged_decision(row, action := timeline.action(row)):
                        words = f"it had never seen {words}, and an episode ended there"
                        yield ReviewItem(row, action, ENDED, words, 1 / len(rows), np.array([row]))

    def items(self) -> Iterator[ReviewItem]:
        stretches, limits = _stretches(self._played), self._length_limits()
        most = min(MOST_LOOKED_AT, max(self._neighbours.row_budget // 8, FEWEST_LOOKED_AT))
        flickers = list(self._flickers(stretches))
        longest = sorted(range(len(stretches)), key=lambda place: -len(stretches[place]))[: most // 3]
        spread = np.linspace(0, len(stretches) - 1, most - len(longest)).astype(int).tolist()
        in_flicker = set(itertools.chain(*(item.rows.tolist() for item in flickers)))
        yield from (item for item in flickers[: most // 3] if self._unchanged_decision(item.row, item.action))
        places = list(dict.fromkeys(longest + spread))
        judged = self._judge(self._rows[[stretches[place][len(stretches[place]) // 2] for place in places]])
        for turn, place in enumerate(places):
            self._progress("Looking for decisions to review", turn / most)
            rows, action = self._rows[stretches[place]], self._action(stretches[place][0])
            row = int(rows[len(rows) // 2])
            if row not in in_flicker and (decision := self._unchanged_decision(row, action)):
                if too_long := self._too_long(action, rows, limits):
                    yield too_long
                elif found := self._reason_by_state(decision, row, len(rows), judged, turn):
                    yield ReviewItem(row, action, *found, rows)

    def _action(self, place: int) -> str | None:
        return None if self._played.action.data[place] < 0 else self._played.action_at(place)

    def _unchanged_decision(self, row: int, action: str | None) -> Decision | None:
        """The decision at `row`, if it still gives `action` and the designer did not name that answer there."""
        if self._is_live:
            decision = self._timeline.decide(self._companion, self._learner, row)
        else:
            decision = self._held_out.decide(self._timeline, self._learner, row)
        named = decision.resolution.named_by
        is_settled = named and not named.stands_in and not named.given_here
        return decision if decision.action == action and not is_settled else None

    def _length_limits(self) -> dict[str | None, float]:
        """The length from which a stretch is too long: under None for any action, and apart for each way of waiting.

        An axis may stay in any range for as long as the player has.
        """
        played = self._companion.recorded
        starts = np.flatnonzero(played.starts_stretch() & ~played.marked(Mark.COMPANION))
        lengths = np.bincount(played.stretch_start)[starts] if len(starts) else np.ones(1)
        limits: dict[str | None, float] = {None: max(TIMES_USUAL * float(np.median(lengths)), FEWEST_RUNNING)}
        for code, action in enumerate(played.actions):
            if self._axis or is_waiting(action, self._companion.label, self._companion.settings.idle):
                limits[action] = max(lengths[played.action.data[starts] == code].max(initial=0) + 1.0, limits[None])
        return limits

    def _too_long(self, action: str | None, rows: Ints, limits: dict[str | None, float]) -> ReviewItem | None:
        """An item for a stretch with no answer, or for as much of one as would go on too long in play."""
        if action is None:
            return ReviewItem(int(rows[len(rows) // 2]), None, "no answer", "it had no answer", len(rows), rows)
        limit = limits.get(action, limits[None])
        kept = rows if self._is_live or len(rows) < limit else self._longest_with_habits(action, rows)
        if len(kept) < limit:
            return None
        words = f"same choice {len(kept):,} times in a row"
        if self._axis:
            words = f"in this range {len(kept):,} times in a row, longer than the player ever was"
        elif len(kept) < len(rows):
            words = f"with habits, {len(kept):,} times in a row"
        return ReviewItem(int(kept[len(kept) // 2]), action, "too long", words, len(kept) / limit, kept)

    def _longest_with_habits(self, action: str, rows: Ints) -> Ints:
        """The longest part of a stretch that no habit breaks, since in play a habit may end a wait."""
        same = np.ones(len(rows), bool)
        for block, places in self._held_out.split(self._timeline, rows):
            companion = self._held_out.of_block(block)
            habits = companion.habits(self._learner)
            if action in (habits.pace and habits.pace.idle, habits.patience and habits.patience.rest):
                if block not in self._waits:
                    own = self._rows[self._held_out.blocks_at(self._timeline, self._rows) == block]
                    played = played_through(companion, self._timeline, self._learner, own, self._progress)
                    self._waits[block] = own[played.data == played.feature.code(action)]
                same[places] = np.isin(rows[places], self._waits[block])
        breaks = np.flatnonzero(~np.concatenate([[False], same, [False]]))
        longest = int(np.diff(breaks).argmax())
        return rows[breaks[longest] : breaks[longest + 1] - 1]

    def _reason_by_state(
        self, decision: Decision, row: int, length: int, judged: Unfamiliarity, place: int
    ) -> tuple[str, str, float] | None:
        label = self._companion.label
        if judged.is_unfamiliar[place]:
            return "unlike", f"it has never seen {judged.never_seen(place)}", float(judged.strangeness[place])
        if decision.evidence.tied and not (decision.overruled or self._axis):
            return "tie", f"a tie with {listing(list(map(label, decision.evidence.tied)), most=2)}", length
        if not self._timeline.is_decision[row]:
            # At a pair, the player's own action is a better witness than another learner's.
            return None
        decisions = (
            self._timeline.decide(self._companion.components(self._learner), name, row)
            for name in ALWAYS_TRAINED
            if name != self._learner
        )
        # An approval makes them all agree, and would hide which group it was given in.
        was_judged = decision.resolution.named_by and decision.resolution.named_by.given_here
        others = [each.unaided_answer if was_judged else each.answer for each in decisions]
        if self._axis and decision.amount is not None:
            amounts = (amount for amount in map(decision.output.amount_of, others) if amount is not None)
            gap = max((abs(amount - decision.amount) for amount in amounts), default=0)
            is_wide = gap > LARGE_ERROR * self._axis.tolerance
            return ("disagree", f"learners disagree by {rounded(gap)}", gap / self._axis.span) if is_wide else None
        against = [action for action in others if action not in (None, decision.action)]
        if not against:
            return None
        return "disagree", "learners disagree", len(against) + length / (length + 1)

    @cached_property
    def _shown(self) -> ShownStates:
        return ShownStates(self._companion, progress=self._progress)

    def _judge(self, rows: Ints) -> Unfamiliarity:
        """How unfamiliar these rows are. One that it learned is held against the other blocks of the recording."""
        return self._shown.judge(self._timeline.played.take(rows), None if self._is_live else self._learned_as(rows))

    def _learned_as(self, rows: Ints) -> Ints:
        """Each row's number among the pairs of the whole companion, or -1 if that did not learn from it."""
        pairs = np.searchsorted(self._timeline.pair_rows, rows)
        return np.where(self._teaches[rows] & (pairs < self._companion.trained_count), pairs, -1)

    def _flickers(self, stretches: list[Ints]) -> Iterator[ReviewItem]:
        """Brief stretches of one agent that go back and forth between two actions, the longest runs first."""
        played, runs, label = self._played, [[0]], self._companion.label
        codes = [int(played.action.data[stretch[0]]) for stretch in stretches]
        for place in range(1, len(stretches)):
            run, follows = runs[-1], played.previous[stretches[place][0]] == stretches[place - 1][-1]
            if (
                not follows
                or max(len(stretches[place]), len(stretches[place - 1])) > FLICKER_LENGTH
                or min(codes[place - 1 : place + 1]) < 0
            ):
                runs.append([place])
            elif len(run) < 2 or codes[place] == codes[run[-2]]:
                run.append(place)
            else:
                runs.append([place - 1, place])
        for run in sorted((run for run in runs if len(run) > FLICKER_SWITCHES), key=len, reverse=True):
            places = np.concatenate([stretches[place] for place in run])
            rows, (action, other) = self._rows[places], (self._action(stretches[place][0]) for place in run[1:3])
            done = [self._timeline.action(row) for row in rows.tolist()]
            words = f"switches to and from {label(str(other))} {len(run) - 1:,} times"
            if self._axis:
                swing = self._swing(places, len(run) - 1)
                is_odd, words = (
                    swing is not None,
                    f"swings back and forth by {rounded(swing or 0)}, {len(run) - 1:,} times",
                )
            else:
                is_odd = self._timeline.is_decision[rows[0]] or done != list(map(self._action, places.tolist()))
            if is_odd:
                yield ReviewItem(int(self._rows[stretches[run[1]][0]]), action, "flicker", words, len(run), rows)

    def _swing(self, places: Ints, switches: int) -> float | None:
        """How far an axis moves at each switch. None if that is slight, or if the player moved about as much there."""
        assert self._axis
        rows = self._rows[places]
        own, players = (
            float(np.abs(np.diff(numbers)).sum()) / switches
            for numbers in (self._played.action.numbers[places], self._timeline.played.action.numbers[rows])
        )
        excess = own if self._timeline.is_decision[rows[0]] else own - players
        return own if excess > LARGE_ERROR * self._axis.tolerance else None


def _stretches(pairs: PairTable) -> list[Ints]:
    """The rows of each stretch, agent by agent and in order."""
    order = np.lexsort((pairs.stretch_start, pairs.actor))
    return np.split(order, np.flatnonzero(np.diff(pairs.stretch_start[order])) + 1)
