"""Derived features: those that Mimic works out from the game's own, such as the previous action or a difference.

Designers type a derived feature's name, and settings and conditions store it. Only `parse_derived_name` reads a
name; all else works on `DerivedFeature` values.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from mimica.data.pair_table import PairTable
from mimica.data.schema import MISSING, Column, Feature, Kind
from mimica.data.values import Label, State, Value, as_number
from mimica.util.errors import MimicError, suggest

PREVIOUS = "previous action"
ACTIONS = (PREVIOUS, "action 2 steps ago", "action 3 steps ago")
STEPS, SECONDS = "steps since the action changed", "seconds since the action changed"
_CHANGE, _MINUS = "change in ", " minus "
DIGITS = 9
"""Decimal places kept, so that 0.3 minus 0.1 reads as 0.2."""
ROUNDED_BELOW = 1e6


class DerivedFeature(NamedTuple):
    """A feature that Mimic computes: an earlier action, how long it has lasted, a change or a difference."""

    kind: Literal["action", "steps", "seconds", "change", "difference"]
    of: tuple[str, ...] = ()
    """The features that it is worked out from: one for a change, and two for a difference."""
    steps_back: int = 0
    """For an earlier action: 0 is the previous one."""

    @staticmethod
    def change(feature: str) -> "DerivedFeature":
        return DerivedFeature("change", (feature,))

    @staticmethod
    def difference(first: str, second: str) -> "DerivedFeature":
        return DerivedFeature("difference", (first, second))

    @property
    def name(self) -> str:
        if self.of:
            return _CHANGE + self.of[0] if self.kind == "change" else _MINUS.join(self.of)
        return ACTIONS[self.steps_back] if self.kind == "action" else STEPS if self.kind == "steps" else SECONDS

    @property
    def is_recalled(self) -> bool:
        """Whether it comes from the agent's earlier steps, and not from this state alone."""
        return self.kind != "difference"

    @property
    def follows_actions(self) -> bool:
        """Whether it depends on the agent's own actions, so that a companion's value may differ from the player's."""
        return not self.of


ACTION_HISTORY_FEATURES = {
    feature.name: feature
    for feature in (
        *(DerivedFeature("action", steps_back=back) for back in range(len(ACTIONS))),
        DerivedFeature("steps"),
        DerivedFeature("seconds"),
    )
}
"""The derived features that any game has, by name."""


def parse_derived_name(name: str) -> Iterator[DerivedFeature]:
    """Every derived feature that would have this name. There may be several, since a game's names can be anything."""
    if name in ACTION_HISTORY_FEATURES:
        yield ACTION_HISTORY_FEATURES[name]
    if name.startswith(_CHANGE):
        yield DerivedFeature.change(name.removeprefix(_CHANGE))
    pieces = name.split(_MINUS)
    for cut in range(1, len(pieces)):
        yield DerivedFeature.difference(_MINUS.join(pieces[:cut]), _MINUS.join(pieces[cut:]))


def can_derive(derived: DerivedFeature, recorded: Mapping[str, Column]) -> bool:
    """Whether its features are recorded numbers, and the game has no feature of the same name."""
    return derived.name not in recorded and all(part in recorded and recorded[part].is_number for part in derived.of)


def derived_named(name: str, recorded: Mapping[str, Column]) -> DerivedFeature | None:
    """The derived feature with this name. None if it describes nothing, or is one of the game's own."""
    return next((feature for feature in parse_derived_name(name) if can_derive(feature, recorded)), None)


def derived_among(names: Iterable[str], recorded: Mapping[str, Column]) -> tuple[DerivedFeature, ...]:
    return tuple(filter(None, (derived_named(name, recorded) for name in dict.fromkeys(names))))


def require_derived(name: str, recorded: Mapping[str, Column]) -> str:
    if derived_named(name := name.strip(), recorded):
        return name
    if name in recorded:
        raise MimicError(f"“{name}” is one of the game's own features, so it need not be derived.")
    numbers = [column.name for column in recorded.values() if column.is_number]
    if odd := [part for feature in parse_derived_name(name) for part in feature.of if part not in numbers]:
        raise MimicError(f"“{name}” cannot be derived: no number is called “{odd[0]}”. {suggest(odd[0], numbers)}")
    patterns = DerivedFeature.change("FEATURE").name, DerivedFeature.difference("FEATURE", "FEATURE").name
    raise MimicError(f"“{name}” cannot be derived. {suggest(name, (*ACTION_HISTORY_FEATURES, *patterns))}")


def renamed_feature(name: str, names: Mapping[str, str]) -> str:
    """A feature's new name. One that is derived follows those that it is made of."""
    if name in names:
        return names[name]
    for feature in parse_derived_name(name):
        if any(part in names for part in feature.of):
            return feature._replace(of=tuple(names.get(part, part) for part in feature.of)).name
    return name


def comes_from(name: str, columns: Collection[str]) -> bool:
    """Whether a feature is one of these columns, or its name says that it is worked out from one."""
    return name in columns or any(part in columns for feature in parse_derived_name(name) for part in feature.of)


def looks_back(name: str) -> bool:
    """Whether it is the name of a derived feature that comes from the agent's earlier steps."""
    return any(feature.is_recalled for feature in parse_derived_name(name))


def without_ignored(derived: Iterable[DerivedFeature], ignored: Collection[str]) -> tuple[DerivedFeature, ...]:
    """Drop those that are ignored or computed from an ignored feature, which must not come back that way."""
    return tuple(feature for feature in derived if not any(name in ignored for name in (feature.name, *feature.of)))


def with_derived(pairs: PairTable, derived: Sequence[DerivedFeature], label: Label) -> PairTable:
    """Add the derived columns. History columns that the pairs already have are kept: it may be another history."""
    new = [feature for feature in derived if not (feature.is_recalled and feature.name in pairs.by_name)]
    if not new:
        return pairs
    columns = pairs.by_name | {feature.name: _derive_column(feature, pairs, label) for feature in new}
    return replace(pairs, columns=tuple(columns.values()))


def _derive_column(derived: DerivedFeature, pairs: PairTable, label: Label) -> Column:
    name, before = derived.name, pairs.previous if derived.is_recalled else np.arange(len(pairs))
    if derived.kind == "action":
        for _ in range(derived.steps_back):
            before = np.where(before < 0, -1, pairs.previous[before])
        action = pairs.action.recoded(Feature(name, Kind.CATEGORY), list(map(label, pairs.actions)))
        return Column(action.feature, np.where(before < 0, MISSING, action.data[before]).astype(np.int32))
    if derived.kind == "steps":
        turn = np.argsort(np.argsort(pairs.stretch_start, kind="stable"), kind="stable")
        now, then = turn[before] + 1.0, turn[pairs.stretch_start[before]].astype(float)
    elif derived.kind == "seconds":
        now, then = pairs.t, pairs.t[pairs.stretch_start[before]]
    else:
        parts = pairs.with_features([Feature(part, Kind.NUMBER) for part in derived.of]).columns
        now, then = parts[0].data, parts[-1].data[before]
    return Column.of_numbers(name, np.where(before < 0, np.nan, _rounded_difference(now, then)))


def _rounded_difference(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore", invalid="ignore"):
        gap = np.subtract(a, b)
        rounded: np.ndarray = np.where(np.abs(gap) < ROUNDED_BELOW, np.round(gap, DIGITS), gap) + 0.0
    return rounded


def _scalar_difference(a: Value, b: Value) -> float | None:
    """Subtract two values as `_rounded_difference` does, to the last bit, without NumPy's cost for one number."""
    gap = as_number(a) - as_number(b)
    if abs(gap) < ROUNDED_BELOW:
        return round(gap * 10.0**DIGITS) / 10.0**DIGITS
    return None if math.isnan(gap) else gap


def differences(derived: Iterable[DerivedFeature], state: State) -> State:
    return {f.name: _scalar_difference(*map(state.get, f.of)) for f in derived if not f.is_recalled}


def resolve_edits(edits: State, derived: Iterable[DerivedFeature], state: State) -> State:
    """Turn an edit of a difference into one of its first feature, since a difference is always recomputed."""
    gaps = {feature.name: feature.of for feature in derived if not feature.is_recalled and feature.name in edits}
    plain = {name: value for name, value in edits.items() if name not in gaps}
    for name, (first, second) in gaps.items():
        plain[first] = _scalar_difference((state | plain).get(second), -as_number(edits[name]))
    return plain


class AgentHistory(NamedTuple):
    """One agent's episode so far, as much as `with_derived` would look back on."""

    actions: tuple[str | None, ...] = ()
    """The latest first."""
    steps: int = 0
    since: float | None = None
    state: State | None = None

    def recall(self, derived: Iterable[DerivedFeature], state: State, t: float | None) -> State:
        """The values of the features that look back. Actions are given as recorded, and not by their labels."""
        return {feature.name: self._recall(feature, state, t) for feature in derived if feature.is_recalled}

    def _recall(self, derived: DerivedFeature, state: State, t: float | None) -> Value:
        if self.state is None:
            return None
        if derived.kind == "action":
            return self.actions[derived.steps_back] if derived.steps_back < len(self.actions) else None
        if derived.kind == "change":
            return _scalar_difference(state.get(derived.of[0]), self.state.get(derived.of[0]))
        return float(self.steps) if derived.kind == "steps" else _scalar_difference(t, self.since)

    def after(self, action: str | None, state: State, t: float | None) -> "AgentHistory":
        actions = (action, *self.actions)[: len(ACTIONS)]
        if self.actions[:1] == (action,):
            return AgentHistory(actions, self.steps + 1, self.since, state)
        return AgentHistory(actions, 1, t, state)
