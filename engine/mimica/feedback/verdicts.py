"""What verdicts do to a learner's ranking."""

from collections.abc import Sequence
from typing import NamedTuple

from mimica.core.conditions import all_hold
from mimica.core.decision import Ranked
from mimica.core.events import Verdict
from mimica.core.values import State


class Ruling(NamedTuple):
    action: str | None
    wanted_by: Verdict | None
    barred_by: tuple[Verdict, ...]


def rule(verdicts: Sequence[Verdict], state: State, ranked: Sequence[Ranked]) -> Ruling:
    """Verdicts given in this very state speak first, then those that reach it; in each, the newest."""
    reaching = [verdict for verdict in reversed(verdicts) if all_hold(verdict.scope, state)]
    barred: dict[str, Verdict] = {}
    for verdict in sorted(reaching, key=lambda verdict: not verdict.was_given_in(state)):
        if verdict.wanted is not None and verdict.wanted not in barred:
            return Ruling(verdict.wanted, verdict, ())
        if verdict.barred is not None:
            barred.setdefault(verdict.barred, verdict)
    struck: list[Verdict] = []
    for entry in ranked:
        if entry.action not in barred:
            return Ruling(entry.action, None, tuple(struck))
        struck.append(barred[entry.action])
    return Ruling(None, None, tuple(struck))
