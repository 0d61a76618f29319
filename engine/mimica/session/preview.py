"""What a change would do to the past, worked out by the very companion that it would make."""

import operator
from collections import Counter
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from mimica.core.cases import Cases
from mimica.core.conditions import OneOf
from mimica.core.errors import Progress, silent
from mimica.core.events import Rule, Teaching, Verdict
from mimica.core.rows import at_most
from mimica.core.schema import Ints
from mimica.core.wording import count
from mimica.readers.conditions import Search
from mimica.session.checking import why_broken
from mimica.session.companion import Companion
from mimica.session.moments import Moments

MOST_DECISIONS = 3000
_NOWHERE = (OneOf(""),)
"""A scope that no state is in, since it has no value to match."""
MOST_PLAYED = 2000

Switch = tuple[str | None, str | None]


@dataclass(frozen=True, eq=False)
class Effect:
    rows: Ints
    """The moments at which the answer changes."""
    asked: int
    total: int
    """More than `asked` where the past is too long to go through, and an even sample stands for it."""
    switches: list[tuple[Switch, int]]
    """How often each answer gives way to each other, the commonest first."""
    overturned: list[Verdict]
    """They would no longer hold in their own states."""
    narrowed: list[Verdict]
    """They would still hold there, but in less of their scopes."""
    in_play: tuple[int, int] | None = None
    """If habits make it another number: how many answers change as it plays the recording through, of how many."""
    pauses: bool = False
    """The change is a pause rule, and `rows` are where it would have paused a game."""

    @property
    def among(self) -> str:
        sampled = "" if self.asked == self.total else f", sampled from {self.total:,},"
        if self.pauses:
            return f"{'time' if len(self.rows) == 1 else 'times'} it would have paused in this recording"
        return f"of {count(self.asked, 'past decision')}{sampled} {'changes' if len(self.rows) == 1 else 'change'}"

    @property
    def in_play_words(self) -> str:
        if self.in_play is None:
            return ""
        return "Playing the recording through, with its habits, {:,} of {:,} change.".format(*self.in_play)

    @property
    def headline(self) -> str:
        return f"{len(self.rows):,} {self.among}"


class Previewer:
    """Keeps what stays the same while one draft is edited."""

    def __init__(self, companion: Companion, moments: Moments, learner: str) -> None:
        self.companion, self.moments, self.learner = companion, moments, learner
        self._rows = np.array([], int)
        self._before: np.ndarray | None = None
        self._played: list[str | None] = []
        self._unreached: tuple[Teaching, Companion, np.ndarray] | None = None

    def effect(self, change: Teaching, progress: Progress = silent) -> Effect:
        if isinstance(change, Rule) and change.kind == "pause":
            total = len(self.moments)
            return Effect(pauses(change, self.moments.played), total, total, [], [], [], pauses=True)
        if self._before is None:
            self._rows = affordable_rows(self.moments, self.companion.affordable(self.learner, progress))
            self._before = self._answers(self.companion, self._rows, progress)
        after, answers = self._after(change, progress)
        differ = answers != self._before
        switches = Counter(zip(self._before[differ].tolist(), answers[differ].tolist(), strict=True)).most_common()
        overturned = [
            verdict
            for verdict in after.verdicts
            if verdict.id != change.id
            and why_broken(verdict, after, [self.learner])
            and not why_broken(verdict, self.companion, [self.learner])
        ]
        rows = self._rows[differ]
        narrowed = [v for v in self.companion.verdicts if v not in overturned and self._narrows(change, v, rows)]
        return Effect(
            rows, len(self._rows), len(self.moments), switches, overturned, narrowed, self._in_play(after, rows)
        )

    def _in_play(self, after: Companion, changed: Ints) -> tuple[int, int] | None:
        """A recorded state is asked alone, and habits act only in a run of them. A live decision has its own memory."""
        habits = self.companion.habits(self.learner), after.habits(self.learner)
        if len(self.moments.decision_rows) or not any(habits):
            return None
        cases = self.moments.played.take(slice(min(MOST_PLAYED, len(self._rows))))
        self._played = self._played or self.companion.play(cases, self.learner)
        differing = sum(map(operator.ne, self._played, after.play(cases, self.learner)))
        is_news = differing != np.count_nonzero(changed < len(cases)) and len(self._rows) == len(self.moments)
        return (differing, len(cases)) if is_news else None

    def _after(self, change: Teaching, progress: Progress) -> tuple[Companion, np.ndarray]:
        """A reinforcement pair can sway any answer. That is worked out once, and then only the rows within reach."""
        if not isinstance(change, Verdict):
            after = self.companion.after(change)
            after.model(self.learner, progress)
            return after, self._answers(after, self._rows, progress)
        unreaching = replace(change, scope=_NOWHERE, unless=(), stand_in=())
        if self._unreached is None or self._unreached[0] != unreaching:
            base = self.companion.after(unreaching)
            assert self._before is not None
            answers = self._answers(base, self._rows, progress) if change.wanted else self._before
            self._unreached = unreaching, base, answers
        _, base, answers = self._unreached
        after, answers = base.under(self.companion.standing.after(change)), answers.copy()
        asked = self.moments.described(after, self.learner).take(self._rows)
        reached = np.union1d(after.reach(change, asked), base.reach(unreaching, asked))
        answers[reached] = self._answers(after, self._rows[reached], progress)
        return after, answers

    def _answers(self, companion: Companion, rows: Ints, progress: Progress) -> np.ndarray:
        return np.array(self.moments.answers_in_turn(companion, self.learner, rows, progress), object)

    def _narrows(self, change: Teaching, verdict: Verdict, changed: Ints) -> bool:
        only_bars_the_same = isinstance(change, Verdict) and change.barred == verdict.barred and not verdict.wanted
        if only_bars_the_same or not isinstance(change, Verdict | Rule):
            return False
        within = changed[verdict.reach.mask(self.companion.conformed(self.moments.played.take(changed)))]
        decisions = (self.moments.decide(self.companion, self.learner, row) for row in within[:5].tolist())
        return any(verdict in decision.directives for decision in decisions)


def pauses(rule: Rule, played: Cases) -> Ints:
    """The rows where a pause rule comes true."""
    true = Search(None if rule.action is None else (rule.action,), rule.when).mask(played)
    return np.flatnonzero(played.comes_true(true))


def affordable_rows(moments: Moments, most: int) -> Ints:
    """Every row, or if they would take too long, some from end to end. A live decision costs more than a pair."""
    decisions = at_most(moments.decision_rows, min(MOST_DECISIONS, most // 2 if len(moments.pair_rows) else most))
    return np.union1d(decisions, at_most(moments.pair_rows, most - len(decisions)))
