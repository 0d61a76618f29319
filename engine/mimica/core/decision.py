"""An answer, with everything that produced it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from mimica.core.events import Verdict
from mimica.core.play import Memory
from mimica.core.values import State
from mimica.core.wording import listing

Label = Callable[[str], str]
"""Gives an action's name as it should be read."""


class Ranked(NamedTuple):
    action: str
    score: float
    """A share of 1."""


class Nudge(NamedTuple):
    """An action that a habit puts before the learner's first choice."""

    action: str
    reason: str


@dataclass(frozen=True, eq=False)
class Evidence(ABC):
    """One learner's ranking for one state, before any verdict."""

    ranked: tuple[Ranked, ...]

    @property
    def action(self) -> str | None:
        return self.ranked[0].action if self.ranked else None

    @property
    def tied(self) -> list[str]:
        """The other actions that score the same as the first."""
        return [entry.action for entry in self.ranked[1:] if entry.score == self.ranked[0].score]

    @abstractmethod
    def mattered(self) -> list[str]:
        """The features behind the first action, the weightiest first."""

    @abstractmethod
    def reason(self, label: Label) -> str:
        """Why the first action is first, or why there is none, as whole sentences."""

    @abstractmethod
    def context(self, action: str) -> str | None:
        """The commonest context among the pairs behind an action."""

    def as_json(self) -> dict[str, Any]:
        return {"ranked": [entry._asdict() for entry in self.ranked]}


@dataclass(frozen=True, eq=False)
class Decision:
    """What the companion does in a state: the learner's ranking, with verdicts applied."""

    learner: str
    state: State
    evidence: Evidence
    action: str | None
    wanted_by: Verdict | None
    """The verdict that named the answer."""
    barred_by: tuple[Verdict, ...]
    """The rejections that struck out the learner's better choices."""
    options: tuple[Ranked, ...]
    """What a game may do: the answer first, then the rest that are allowed and not barred."""
    withheld: str | None
    """What the answer would have been, where the game did not allow that."""
    allowed: tuple[str, ...] | None
    """The only actions that the game would take, if it said."""
    label: Label
    features: tuple[str, ...]
    """Those that the learner saw."""
    nudge: Nudge | None = None
    memory: Memory | None = None
    """For the same companion's next decision."""

    @property
    def context(self) -> str | None:
        return None if self.action is None else self.evidence.context(self.action)

    @property
    def ranked(self) -> tuple[Ranked, ...]:
        """The learner's own ranking."""
        return self.evidence.ranked

    @property
    def overruled(self) -> bool:
        return self.action != self.evidence.action

    @cached_property
    def sentence(self) -> str:
        label, own = self.label, self.evidence.action
        if self.nudge and own is not None:
            return f"{self.nudge.reason} On this state alone, it would choose {label(own)}."
        if self.withheld is not None:
            return self._withholding(self.withheld)
        if not self.overruled:
            reason = self.evidence.reason(label)
            if (tied := self.evidence.tied) and not self.wanted_by:
                reason += f" It is a tie with {listing([label(action) for action in tied], most=4)}."
            return f"{reason} You {self._deed(self.wanted_by)}." if self.wanted_by else reason
        unaided = f"Left alone, it would choose {label(own)}." if own else "Left alone, it has no answer."
        if self.wanted_by:
            return f"Because you {self._deed(self.wanted_by)}. {unaided}"
        rejected = listing([label(verdict.action) for verdict in self.barred_by], most=5)
        where = self._where(*self.barred_by)
        if self.action is None:
            return f"You rejected {rejected} {where}, and it has no other action to offer."
        return f"Because you rejected {rejected} {where}, and this is its next choice. {unaided}"

    def as_json(self) -> dict[str, Any]:
        verdicts = [verdict.id for verdict in (self.wanted_by, *self.barred_by) if verdict]
        return {
            "action": self.action,
            "sentence": self.sentence,
            "verdicts": verdicts,
        } | self.evidence.as_json()

    def _withholding(self, first: str) -> str:
        label, struck = self.label, [self.label(verdict.action) for verdict in self.barred_by]
        rejected = f", you rejected {listing(struck, most=5)} {self._where(*self.barred_by)}" if struck else ""
        if self.action is None:
            allowed = f"only {listing([label(a) for a in self.allowed], most=5)}" if self.allowed else "no action"
            unknown = ", which it has not learned to do here" if self.allowed and not struck else ""
            return f"The game allowed {allowed}{rejected}{unknown}. Left alone, it would choose {label(first)}."
        then = f"you {self._deed(self.wanted_by)}" if self.wanted_by else "this is its next choice"
        return f"Because the game did not allow {label(first)}{rejected}, and {then}."

    def _deed(self, verdict: Verdict) -> str:
        if verdict.instead is None:
            return f"approved {self.label(verdict.action)} {self._where(verdict)}"
        return f"chose {self.label(verdict.instead)} over {self.label(verdict.action)} {self._where(verdict)}"

    def _where(self, *verdicts: Verdict) -> str:
        here = all(verdict.was_given_in(self.state, self.features) for verdict in verdicts)
        return "in this state" if here else "in a state close to this one"
