"""The recorded pairs at which the designer has overruled the player. To differ from the player there is no mistake."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mimica.companion.companion import Companion
from mimica.data.action_layout import Output
from mimica.data.decision import ActiveDirective, Ranked, Resolution
from mimica.data.events import Directive, Verdict
from mimica.data.pair_table import PairTable
from mimica.data.rows import group_rows
from mimica.data.schema import Column, Floats, Ints, Mask
from mimica.data.values import State
from mimica.teaching.axis_answer import limits
from mimica.teaching.directives import apply_directives


class Overruling(NamedTuple):
    """Where the designer overruled the player, and with what."""

    rows: Mask
    wanted: Column
    """The player's actions, with an axis's number or some parts changed as the designer said. It is missing where
    they barred or replaced the whole action, so that any answer will do."""
    barred: Mask
    """The rows where they only barred what the player did, and named nothing in its place."""
    open_choices: Sequence[tuple[Ints, Callable[[str], str | None]]] = ()
    """Those of them where that was one choice's value, with what is wanted there of a companion with some answer."""

    def wanted_of(self, answers: Column) -> Column:
        """`wanted`, with each barred value of a choice replaced by a companion's own. The other parts still count."""
        changes = [
            (same, wanted(str(answers.value(same[0]))))
            for rows, wanted in self.open_choices
            for same in group_rows(rows[answers.data[rows] >= 0], answers.data)
        ]
        return self.wanted.overwritten(changes) if changes else self.wanted


def overruled(companion: Companion, pairs: PairTable) -> Mask:
    return overruling(companion, pairs).rows


def overruling(companion: Companion, pairs: PairTable) -> Overruling:
    """The rows of prepared `pairs` where verdicts and rules would not let the companion do as the player did.

    A verdict that was given to make it do as the player did overrules nothing: where its reach goes against the player,
    that is a mistake like any other.
    """
    directives, output, found = companion.directives, companion.output, np.zeros(len(pairs), bool)
    if not directives:
        return Overruling(found, pairs.action, found)
    siding = {verdict.id for verdict in companion.verdicts if sides_with_the_player(verdict, companion)}
    groups, changes, amounts = directives.groups(pairs), list[tuple[Ints, str | None]](), list[Floats]()
    barred, open_choices = found.copy(), []
    for rows in group_rows(np.flatnonzero(groups), groups * len(pairs.actions) + pairs.action.data):
        state, done = pairs.state(rows[0]), pairs.action_at(rows[0])
        active = directives.active(state)
        against = [each for each in active if not _is_among(each.directive, siding)]
        result, unsided = (apply_directives(each, state, [Ranked(done, 1)], None, output) for each in (active, against))
        if output.part:
            own = pairs.action.numbers[rows]
            wanted = _wanted_numbers(own, active, result, output)
            found[rows] = (wanted != own) & (_wanted_numbers(own, against, unsided, output) != own)
            amounts.append(wanted)
            barred[rows] = np.isnan(wanted)
        else:
            found[rows], barred[rows] = done not in (result.action, unsided.action), result.action is None
        by_parts = output.part or all(output.layout.setting(each.directive.action or "") for each in active)
        if by_parts and not output.part and result.action is None:
            open_choices.append((rows, partial(_with_own_choice, active, state, output, done)))
        else:
            changes.append((rows, result.action if by_parts else None))
    return Overruling(found, pairs.action.overwritten(changes, amounts), barred, open_choices)


def _with_own_choice(active: list[ActiveDirective], state: State, output: Output, done: str, own: str) -> str | None:
    return apply_directives(active, state, [Ranked(done, 1), Ranked(own, 0)], None, output).action


def _wanted_numbers(own: Floats, active: list[ActiveDirective], resolution: Resolution, output: Output) -> Floats:
    """What some verdicts and rules make of the player's numbers. NaN where they only bar them."""
    if resolution.action is None or resolution.amount is not None:
        own = np.full(len(own), resolution.amount, np.float64)
    for low, high, _ in limits(active, resolution.named_by, output):
        own = np.clip(own, low, high)
    return own


def _is_among(directive: Directive, verdicts: set[int]) -> bool:
    return isinstance(directive, Verdict) and directive.id in verdicts


def sides_with_the_player(verdict: Verdict, companion: Companion) -> bool:
    """Whether it was given at a recorded pair, with no what-if, and agrees with what the player did there."""
    recorded, row = companion.recorded, None if verdict.row is None else companion.rows.own(verdict.row)
    if row is None or verdict.decision is not None or row >= len(recorded):
        return False
    state, judged = recorded.state(row), recorded.coerce_state(verdict.state)
    if any(judged[feature.name] != state[feature.name] for feature in companion.features):
        return False
    done = recorded.action_at(row)
    matches = companion.output.matches
    return matches(verdict.wanted, done) if verdict.wanted else not matches(verdict.action, done)
