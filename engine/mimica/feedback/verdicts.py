"""What verdicts do to a learner's ranking."""

import itertools
from collections.abc import Collection, Sequence
from typing import NamedTuple

from mimica.core.conditions import all_hold
from mimica.core.decision import Ranked
from mimica.core.events import Verdict
from mimica.core.values import State


class Ruling(NamedTuple):
    action: str | None
    wanted_by: Verdict | None
    barred_by: tuple[Verdict, ...]
    options: tuple[Ranked, ...]
    withheld: str | None = None


def rule(
    verdicts: Sequence[Verdict], state: State, ranked: Sequence[Ranked], allowed: Collection[str] | None = None
) -> Ruling:
    """The game's `allowed` speaks first, then verdicts given in this very state, then those that reach it.

    Among verdicts of one kind, the newest.
    """
    reaching = [verdict for verdict in reversed(verdicts) if all_hold(verdict.scope, state)]
    reaching.sort(key=lambda verdict: not verdict.was_given_in(state))
    unhindered = _rule(reaching, ranked, None)
    if allowed is None:
        return unhindered
    withheld = None if unhindered.action in allowed else unhindered.action
    return _rule(reaching, [entry for entry in ranked if entry.action in allowed], allowed)._replace(withheld=withheld)


def _rule(reaching: Sequence[Verdict], ranked: Sequence[Ranked], allowed: Collection[str] | None) -> Ruling:
    barred: dict[str, Verdict] = {}
    wanted_by: Verdict | None = None
    for verdict in reaching:
        wanted = verdict.wanted
        if not wanted_by and wanted is not None and wanted not in barred and (allowed is None or wanted in allowed):
            wanted_by = verdict
        if verdict.barred is not None:
            barred.setdefault(verdict.barred, verdict)
    options = tuple(entry for entry in ranked if entry.action not in barred)
    if wanted_by and (action := wanted_by.wanted):
        rest = (entry for entry in options if entry.action != action)
        return Ruling(action, wanted_by, (), (Ranked(action, dict(ranked).get(action, 0.0)), *rest))
    struck = tuple(barred[entry.action] for entry in itertools.takewhile(lambda entry: entry.action in barred, ranked))
    return Ruling(options[0].action if options else None, None, struck, options)
