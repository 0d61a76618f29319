"""Training on earlier play, and playing the rest through as `predict` would."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from mimica.analysis.evaluation.axis_scores import errors_of, score_amounts
from mimica.analysis.evaluation.confusion import Confusion, compared, of_part
from mimica.analysis.evaluation.measures import AnyScores, loss
from mimica.analysis.overruled import Overruling, overruling
from mimica.companion import Companion
from mimica.companion.play import Played, play_recording
from mimica.data.action_layout import Part
from mimica.data.action_shape import PartKind
from mimica.data.schema import MISSING, Column, Feature, Floats, Ints, Kind, Mask
from mimica.data.wording import count, rounded
from mimica.learners.scoring import rows_before, score_choices
from mimica.util.errors import MimicError, Progress, silent

DEFAULT_TEST_SHARE = 0.2
LEAST_Z_SCORE = 1.65
"""The standard errors that a lead must exceed. Guessing does so at most one time in twenty."""
MOST_TRIED = 12
"""How many of the commonest actions are tried as the single best one, where teaching leaves answers open."""


class Holdout:
    """A split of the recording into earlier play to train on, and the last `holdout` share to test on.

    It tests its companion's output. `for_part` gives the same test for one of that output's choices or buttons.
    """

    def __init__(self, companion: Companion, holdout: float = DEFAULT_TEST_SHARE) -> None:
        if not 0 < holdout < 1:
            raise MimicError(f"The share to test on cannot be {holdout:g}. Give one between 0 and 1, such as 0.2.")
        self.companion, self.pairs = companion, companion.recorded
        self.part: Part | None = None
        """The choice or button that is scored by itself, if any."""
        self.axis = self.pairs.axis
        self.first = math.floor((1 - Fraction(str(holdout))) * len(self.pairs))
        self.teaches = self.pairs.teaches()
        self.rows = self.first + np.flatnonzero(self.teaches[self.first :])
        """The pairs that are scored."""
        self.learned = int(self.teaches[: self.first].sum())
        for purpose, n in (("learn from", self.learned), ("test on", len(self.rows))):
            if not n:
                whose = f"that have “{self.title}” " if self.axis else ""
                raise MimicError(
                    f"With the last {holdout:.0%} of {count(len(self.pairs), 'pair')} held back, none of the player's "
                    f"{whose}are left to {purpose}. Record more play, or unmute some."
                )
        self.later = self.pairs.take(slice(self.first, None))
        self.trained = companion.trained_on(self.pairs.take(slice(self.first)))
        """The companion, trained on the earlier play alone."""
        self._row_before, self._previous = rows_before(self.pairs)[self.rows], self.pairs.only(self.rows).previous
        self.overruling = self.overruling_at(self.rows)
        self.recorded = self.pairs.action
        """The player's action in every pair, as it is scored."""

    def for_part(self, part: Part) -> "Holdout":
        other = copy.copy(self)
        other.part = part
        other.recorded = other.as_scored(self.pairs.action)
        return other

    @property
    def title(self) -> str:
        output = self.companion.output
        if self.part or len(output.parts) < 2:
            return self.part.title if self.part else output.title
        kinds = (f"{kind}s" for kind in (PartKind.CHOICE, PartKind.BUTTON) if any(p.kind is kind for p in output.parts))
        return f"{' and '.join(kinds)} together"

    @property
    def stretches(self) -> Ints:
        """For each scored pair, the number of its stretch of one action as that is scored."""
        starts = replace(self.pairs, action=self.recorded).stretch_start
        return np.unique(starts[self.rows], return_inverse=True)[1]

    @property
    def baseline_titles(self) -> dict[str, str]:
        noun = "number" if self.axis else "action"
        return {"majority": f"Always the same {noun}", "repeat_previous": f"Repeat the previous {noun}"}

    def overruling_at(self, rows: Ints) -> Overruling | None:
        whole = self.companion
        return overruling(whole, whole.prepare_table(whole.described.take_view(rows))) if whole.directives else None

    def as_scored(self, answers: Column) -> Column:
        """Some of the output's answers as they are scored: just the part's, or in the whole recording's ranges."""
        if self.axis is None:
            return of_part(answers, self.part, self.companion.layout)
        codes = np.where(np.isnan(answers.numbers), MISSING, self.axis.ranges_of(answers.numbers))
        return Column(self.pairs.action.feature, codes.astype(np.int32), amounts=answers.numbers)

    @property
    def actions(self) -> tuple[str, ...]:
        """The recorded actions in the order of their codes, then any that only verdicts and rules name."""
        named = () if self.part or self.axis else self.companion.actions_named
        return tuple(dict.fromkeys([*self.recorded.feature.values, *named]))

    def coded(self, column: Column) -> Column:
        """A column in the codes of `actions`."""
        return column.recoded(Feature("action", Kind.CATEGORY, self.actions), column.feature.values)

    @property
    def baselines(self) -> dict[str, AnyScores]:
        """The baselines' scores against the recorded actions. The single action is that of the earlier play."""
        earlier = self.recorded.take(np.flatnonzero(self.teaches[: self.first]))
        done = self.recorded.take(self.rows)
        return {name: self.score(given, done) for name, given in self.guesses(done, most_usual(earlier)).items()}

    def guesses(self, done: Column, single: Column) -> dict[str, Column]:
        """The baselines' answers: a `single` one throughout, and the previous action had the player done these."""
        always, before = single.take(np.zeros(len(done), int)), self._previous_actions(done)
        # With no previous number it has the constant's, since no answer would count against it as the worst.
        repeated = before if self.axis is None else replace(before, amounts=_filled(before.numbers, always.numbers))
        return {"majority": always, "repeat_previous": repeated}

    def score(self, chosen: Column, done: Column) -> AnyScores:
        """Score answers at the scored pairs. Both columns are in the codes of `actions`."""
        return self.score_after(chosen, done, self._previous_actions(done), self._previous)

    def score_after(self, chosen: Column, done: Column, before: Column, previous: Ints) -> AnyScores:
        """As `score` for any rows, given the player's action `before` each, and its place among them or -1."""
        if self.axis:
            return score_amounts(done.numbers, chosen.numbers, before.numbers, previous, self.axis)
        return score_choices(done.data, chosen.data, before.data, previous)

    def _previous_actions(self, done: Column) -> Column:
        """The action before each scored pair, had the player done these."""
        codes, amounts = self.recorded.data.copy(), self.recorded.numbers.copy() if self.axis else None
        codes[self.rows] = done.data
        if amounts is not None:
            amounts[self.rows] = done.numbers
        return at_rows(Column(done.feature, codes, amounts=amounts), self._row_before)

    def evaluate(self, learner: str, progress: Progress = silent, trained: Companion | None = None) -> "HoldoutResult":
        """Play the later pairs through and score them. `trained` stands in for the holdout's own companion."""
        return self.result_of(learner, play_recording(trained or self.trained, self.later, learner, progress))

    def result_of(self, learner: str, played: Played, as_recorded: bool = False) -> "HoldoutResult":
        """Score the output's answers at the later pairs. `as_recorded` takes no notice of what was overruled."""
        done, chosen, excused = compared(
            self.coded(self.recorded.take(self.rows)),
            played.answers.take(self.rows - self.first),
            None if as_recorded else self.overruling,
            self.as_scored,
        )
        counts = chosen.feature.values, self.rows, done.data, chosen.data, int(excused.sum()), bool(self.axis)
        is_open = excused & self.overruling.barred if self.overruling else excused
        return HoldoutResult(*counts, self, learner, played, done, chosen, is_open)


def most_usual(actions: Column) -> Column:
    """The commonest action, or an axis's median, as one row: the single answer that does best."""
    if actions.amounts is None:
        return Column(actions.feature, np.bincount(actions.data).argmax(0, keepdims=True))
    return actions.take(np.argsort(actions.amounts)[[(len(actions) - 1) // 2]])


def at_rows(actions: Column, rows: Ints) -> Column:
    """The actions at some rows, with none at row -1."""
    amounts = None if actions.amounts is None else np.where(rows < 0, np.nan, actions.amounts[rows])
    return Column(actions.feature, np.where(rows < 0, MISSING, actions.data[rows]), amounts=amounts)


def _filled(numbers: Floats, otherwise: Floats) -> Floats:
    return np.where(np.isnan(numbers), otherwise, numbers)


@dataclass(frozen=True, eq=False)
class HoldoutResult(Confusion):
    """One learner's test. Where the designer overruled the player, `done` is what the designer asked for."""

    holdout: Holdout
    learner: str
    played: Played
    """The output's answer at each of the later rows."""
    wanted: Column
    given: Column
    """`done` and `chosen` as columns, which for an axis have the numbers."""
    is_open: Mask
    """Where the player's answer was only barred, so that any other will do. `wanted` has the companion's own there."""

    @cached_property
    def scores(self) -> AnyScores:
        return self.holdout.score(self.given, self.wanted)

    @property
    def by_habit(self) -> Mask:
        """The scored pairs at which a habit chose the action."""
        mask: Mask = self.played.by_habit[self.rows - self.holdout.first]
        return mask

    @cached_property
    def errors(self) -> Floats:
        assert self.holdout.axis
        return errors_of(self.wanted.numbers, self.given.numbers, self.holdout.axis)

    def _will_do(self, given: Column) -> Mask:
        """The open pairs at which some answers are as right as the companion's."""
        holdout, overruling = self.holdout, self.holdout.overruling
        if overruling is None:
            return self.is_open
        is_other, is_whole = given.data != holdout.recorded.data[holdout.rows], overruling.wanted.missing()
        if holdout.part:
            is_other |= is_whole
        elif overruling.open_choices:
            is_other &= is_whole | ~given.differs_from(overruling.wanted_of(given))
        will_do: Mask = self.is_open & is_other & ~given.missing()
        return will_do

    @cached_property
    def _single(self) -> Column:
        wanted, counted = self.wanted, ~self.is_open
        if self.holdout.axis or counted.all():
            return most_usual(wanted.take(counted) if counted.any() else wanted)
        matches = np.bincount(self.done[counted], minlength=len(self.actions))
        for code in np.argsort(-np.bincount(self.done), kind="stable")[:MOST_TRIED].tolist():
            matches[code] += self._will_do(Column(wanted.feature, np.full(len(wanted), code))).sum()
        return Column(wanted.feature, matches.argmax(0, keepdims=True))

    @property
    def best_single(self) -> str | float:
        """The action, or an axis's number, that would do best in the scored pairs if it were given throughout."""
        return float(self._single.numbers[0]) if self.holdout.axis else self.actions[self._single.data[0]]

    @property
    def always_words(self) -> str:
        """As in "always choosing Wait"."""
        if isinstance(best := self.best_single, str):
            return f"always choosing {self.holdout.companion.label(best)}"
        return f"always giving {rounded(best)}"

    @cached_property
    def _guesses(self) -> dict[str, tuple[Column, Column]]:
        """Each baseline's answers, and the right ones. As for the companion, any other will do at an open pair."""

        def right(given: Column) -> Column:
            wanted, will_do = self.wanted, self._will_do(given)
            amounts = None if wanted.amounts is None else np.where(will_do, given.numbers, wanted.amounts)
            return Column(wanted.feature, np.where(will_do, given.data, wanted.data), amounts=amounts)

        return {name: (given, right(given)) for name, given in self.holdout.guesses(self.wanted, self._single).items()}

    @cached_property
    def baselines(self) -> dict[str, AnyScores]:
        return {name: self.holdout.score(*answers) for name, answers in self._guesses.items()}

    @cached_property
    def could_be_luck(self) -> bool:
        """Whether chance could explain a lead over the best single answer. A stretch is one observation."""
        (given, right), axis = self._guesses["majority"], self.holdout.axis
        if axis:
            leads = (errors_of(right.numbers, given.numbers, axis) - self.errors) / axis.span
        else:
            leads = (self.chosen == self.done).astype(float) - (given.data == right.data)
        by_stretch = np.bincount(self.holdout.stretches, leads - leads.mean())
        return bool(leads.sum() < LEAST_Z_SCORE * np.linalg.norm(by_stretch))

    @property
    def saved(self) -> float:
        """The share of the best single answer's error, or of its misses, that it saves. NaN if that makes none."""
        return 1 - loss(self.scores) / most if (most := loss(self.baselines["majority"])) else math.nan

    @cached_property
    def as_recorded(self) -> "HoldoutResult":
        """The same test, scored against just what the player did, overruled or not."""
        return self.holdout.result_of(self.learner, self.played, as_recorded=True)

    @cached_property
    def parts(self) -> dict[str, "HoldoutResult"]:
        """Each of several choices and buttons, scored by itself from the same answers. By the part's name."""
        parts = self.holdout.companion.output.parts
        if self.holdout.part or len(parts) < 2:
            return {}
        return {part.name: self.holdout.for_part(part).result_of(self.learner, self.played) for part in parts}

    def for_part(self, name: str | None) -> "HoldoutResult":
        return self.parts.get(name or "", self)


def with_parts(results: Iterable[HoldoutResult]) -> list[HoldoutResult]:
    """Each output's result, and after that of the choices and buttons, each of those by itself."""
    return [each for result in results for each in (result, *result.parts.values())]


def holdouts_of(companion: Companion, share: float = DEFAULT_TEST_SHARE) -> tuple[list[Holdout], list[str]]:
    """A test for each output that can have one, and why any other cannot. Raises if none can."""
    holdouts, problems = [], []
    for own in companion.outputs:
        try:
            holdouts.append(Holdout(own, share))
        except MimicError as error:
            problems.append(str(error))
    if not holdouts:
        raise MimicError(problems[0])
    return holdouts, problems
