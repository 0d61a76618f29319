"""The recorded pairs at which the designer has overruled the player. To differ from the player there is no mistake."""

import numpy as np

from mimica.companion.companion import Companion
from mimica.data.decision import Ranked
from mimica.data.events import Directive, Verdict
from mimica.data.pair_table import PairTable
from mimica.data.rows import group_rows
from mimica.data.schema import Mask
from mimica.teaching.axis_answer import limits
from mimica.teaching.directives import apply_directives


def overruled(companion: Companion, pairs: PairTable) -> Mask:
    """The rows of prepared `pairs` where verdicts and rules would not let the companion do as the player did.

    A verdict that was given to make it do as the player did overrules nothing: where its reach goes against the player,
    that is a mistake like any other.
    """
    directives, found = companion.directives, np.zeros(len(pairs), bool)
    if not directives:
        return found
    siding = {verdict.id for verdict in companion.verdicts if _sides_with_the_player(verdict, companion)}
    groups = directives.groups(pairs)
    for rows in group_rows(np.flatnonzero(groups), groups * len(pairs.actions) + pairs.action.data):
        state, done = pairs.state(rows[0]), pairs.action_at(rows[0])
        active = directives.active(state)
        against = [each for each in active if not _is_among(each.directive, siding)]
        results = [
            apply_directives(each, state, [Ranked(done, 1)], None, companion.output) for each in (active, against)
        ]
        found[rows] = all(result.action != done for result in results)
        for low, high, _ in limits(active, None, companion.output):
            found[rows] |= np.clip(amounts := pairs.action.numbers[rows], low, high) != amounts
    return found


def _is_among(directive: Directive, verdicts: set[int]) -> bool:
    return isinstance(directive, Verdict) and directive.id in verdicts


def _sides_with_the_player(verdict: Verdict, companion: Companion) -> bool:
    """Whether it was given at a recorded pair, with no what-if, and agrees with what the player did there."""
    recorded = companion.recorded
    if verdict.row is None or verdict.decision is not None or verdict.row >= len(recorded):
        return False
    state, judged = recorded.state(verdict.row), recorded.coerce_state(verdict.state)
    if any(judged[feature.name] != state[feature.name] for feature in companion.features):
        return False
    done = recorded.action_at(verdict.row)
    matches = companion.output.matches
    return matches(verdict.wanted, done) if verdict.wanted else not matches(verdict.action, done)
