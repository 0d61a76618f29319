"""Training on earlier play, and playing the rest through as `predict` would."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from mimica.core.errors import MimicError, Progress, silent
from mimica.core.schema import Ints
from mimica.core.wording import count
from mimica.learners.scoring import Scores, actions_before, scored
from mimica.session import Companion

HOLDOUT = 0.2
BASELINES = {"majority": "The commonest action", "repeat_previous": "Repeat the previous action"}


class Exam:
    def __init__(self, companion: Companion, holdout: float = HOLDOUT) -> None:
        if not 0 < holdout < 1:
            raise MimicError(f"The share to test on cannot be {holdout:g}. Give one between 0 and 1, such as 0.2.")
        self.companion, self.cases = companion, companion.recorded
        self.first = math.floor((1 - Fraction(str(holdout))) * len(self.cases))
        self.teaches = self.cases.teaches()
        self.rows = self.first + np.flatnonzero(self.teaches[self.first :])
        """The pairs that are scored."""
        self.learned = int(self.teaches[: self.first].sum())
        for part, n in (("learn from", self.learned), ("test on", len(self.rows))):
            if not n:
                raise MimicError(
                    f"With the last {holdout:.0%} of {count(len(self.cases), 'pair')} held back, none of the player's "
                    f"are left to {part}. Record more play, or unmute some."
                )
        self.later = self.cases.take(slice(self.first, None))
        self.pupil = companion.trained_on(self.cases.take(slice(self.first)))
        self.done: Ints = self.cases.action.data[self.rows]
        self._before, self._previous = actions_before(self.cases)[self.rows], self.cases.only(self.rows).previous

    @cached_property
    def actions(self) -> tuple[str, ...]:
        """The recorded ones in their codes, then any that only verdicts and rules name."""
        return tuple(dict.fromkeys([*self.cases.actions, *self.companion.standing.actions_named]))

    def codes(self, answers: list[str | None]) -> Ints:
        codes = {None: -1} | {action: code for code, action in enumerate(self.actions)}
        return np.array([codes[action] for action in answers])

    def score(self, chosen: Ints) -> Scores:
        return scored(self.done, chosen, self._before, self._previous)

    @cached_property
    def commonest(self) -> int:
        return int(np.bincount(self.cases.action.data[: self.first][self.teaches[: self.first]]).argmax())

    @cached_property
    def baselines(self) -> dict[str, Scores]:
        """To repeat the previous action it is told the player's, which no companion ever is."""
        return {
            "majority": self.score(np.full(len(self.done), self.commonest)),
            "repeat_previous": self.score(self._before),
        }

    def sit(self, learner: str, progress: Progress = silent, pupil: Companion | None = None) -> "Result":
        return Result(self, learner, self.codes((pupil or self.pupil).play(self.later, learner, progress)))


@dataclass(frozen=True, eq=False)
class Result:
    exam: Exam
    learner: str
    played: Ints
    """Its action at each of the later rows, or -1 for no answer."""

    @cached_property
    def chosen(self) -> Ints:
        chosen: Ints = self.played[self.exam.rows - self.exam.first]
        return chosen

    @cached_property
    def scores(self) -> Scores:
        return self.exam.score(self.chosen)

    @cached_property
    def confusion(self) -> Ints:
        """By the player's action and the companion's. The last column is for no answer."""
        n = len(self.exam.actions)
        return np.bincount(self.exam.done * (n + 1) + self.chosen % (n + 1), minlength=n * (n + 1)).reshape(n, n + 1)

    def rows_where(self, done: int, chosen: int) -> Ints:
        """The pairs behind one cell of the confusion matrix."""
        rows: Ints = self.exam.rows[(self.exam.done == done) & (self.chosen % self.confusion.shape[1] == chosen)]
        return rows

    @cached_property
    def order(self) -> list[int]:
        """The actions that either took, the player's commonest first."""
        players, own = self.confusion.sum(axis=1), self.confusion.sum(axis=0)[:-1]
        return [code for code in np.lexsort((-own, -players)).tolist() if players[code] or own[code]]

    def mix(self, code: int) -> tuple[float, float]:
        """The share of the player's pairs with an action, and of the companion's."""
        return float((self.exam.done == code).mean()), float((self.chosen == code).mean())
