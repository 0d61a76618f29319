"""Training on earlier play, and playing the rest through as `predict` would."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from mimica.analysis.evaluation.confusion import Confusion
from mimica.analysis.overruled import overruled
from mimica.companion import Companion
from mimica.companion.play import play_recorded
from mimica.data.schema import Ints, Mask
from mimica.data.wording import count
from mimica.learners.scoring import Scores, rows_before, score_choices
from mimica.util.errors import MimicError, Progress, silent

DEFAULT_TEST_SHARE = 0.2
BASELINES = {"majority": "The best single action", "repeat_previous": "Repeat the previous action"}


class Holdout:
    """A split of the recording into earlier play to train on, and the last `holdout` share to test on."""

    def __init__(self, companion: Companion, holdout: float = DEFAULT_TEST_SHARE) -> None:
        if not 0 < holdout < 1:
            raise MimicError(f"The share to test on cannot be {holdout:g}. Give one between 0 and 1, such as 0.2.")
        self.companion, self.pairs = companion, companion.recorded
        self.first = math.floor((1 - Fraction(str(holdout))) * len(self.pairs))
        self.teaches = self.pairs.teaches()
        self.rows = self.first + np.flatnonzero(self.teaches[self.first :])
        """The pairs that are scored."""
        self.learned = int(self.teaches[: self.first].sum())
        for part, n in (("learn from", self.learned), ("test on", len(self.rows))):
            if not n:
                raise MimicError(
                    f"With the last {holdout:.0%} of {count(len(self.pairs), 'pair')} held back, none of the player's "
                    f"are left to {part}. Record more play, or unmute some."
                )
        self.later = self.pairs.take(slice(self.first, None))
        self.trained = companion.trained_on(self.pairs.take(slice(self.first)))
        """The companion, trained on the earlier play alone."""
        self.done: Ints = self.pairs.action.data[self.rows]
        self._row_before, self._previous = rows_before(self.pairs)[self.rows], self.pairs.only(self.rows).previous

    @cached_property
    def actions(self) -> tuple[str, ...]:
        """The recorded actions in the order of their codes, then any that only verdicts and rules name."""
        return tuple(dict.fromkeys([*self.pairs.actions, *self.companion.actions_named]))

    def codes(self, answers: list[str | None]) -> Ints:
        """The answers as indices into `actions`, with -1 for none."""
        codes = {None: -1} | {action: code for code, action in enumerate(self.actions)}
        return np.array([codes[action] for action in answers])

    @cached_property
    def overruled(self) -> Mask:
        """Of the pairs that are scored, those at which the designer has overruled the player."""
        if not self.companion.directives:
            return np.zeros(len(self.rows), bool)
        return overruled(self.companion, self.companion.prepare_table(self.companion.described.take_view(self.rows)))

    @cached_property
    def baselines(self) -> dict[str, Scores]:
        """The baselines' scores against the recorded actions. The majority is that of the earlier play."""
        earlier = self.pairs.action.data[: self.first][self.teaches[: self.first]]
        return self.baselines_against(self.done, int(np.bincount(earlier).argmax()))

    def baselines_against(self, done: Ints, always: int) -> dict[str, Scores]:
        """Score always choosing `always`, and repeating the previous action, which is given the player's own."""
        return {
            "majority": self.score(np.full(len(done), always), done),
            "repeat_previous": self.score(self._previous_actions(done), done),
        }

    def score(self, chosen: Ints, done: Ints) -> Scores:
        return score_choices(done, chosen, self._previous_actions(done), self._previous)

    def _previous_actions(self, done: Ints) -> Ints:
        """The action before each scored pair, had the player done these."""
        actions = self.pairs.action.data.copy()
        actions[self.rows] = done
        return np.where(self._row_before < 0, -1, actions[self._row_before])

    def evaluate(self, learner: str, progress: Progress = silent, trained: Companion | None = None) -> "HoldoutResult":
        """Play the later pairs through and score them. `trained` stands in for the holdout's own companion."""
        played = self.codes(play_recorded(trained or self.trained, self.later, learner, progress))
        chosen = played[self.rows - self.first]
        excused = self.overruled & (chosen >= 0)
        done = np.where(excused, chosen, self.done)
        return HoldoutResult(self.actions, self.rows, done, chosen, int(excused.sum()), self, learner, played)


@dataclass(frozen=True, eq=False)
class HoldoutResult(Confusion):
    """One learner's test. Where the designer overruled the player, `done` is the companion's own choice."""

    holdout: Holdout
    learner: str
    played: Ints
    """Its action at each of the later rows, or -1 for no answer."""

    @cached_property
    def scores(self) -> Scores:
        return self.holdout.score(self.chosen, self.done)

    @cached_property
    def best_single(self) -> int:
        """The action that would match most often in the scored pairs, if it were chosen throughout."""
        return int(np.bincount(self.done).argmax())

    @cached_property
    def baselines(self) -> dict[str, Scores]:
        """The baselines' scores, against the same right answers as the companion's."""
        return self.holdout.baselines_against(self.done, self.best_single)

    @property
    def as_recorded(self) -> "HoldoutResult":
        """The same test, scored against just what the player did, overruled or not."""
        return replace(self, done=self.holdout.done, overruled=0)
