"""Derived features: those that Mimic works out from the game's own, such as the previous action or a weighted sum.

Designers type a derived feature's name, and settings and conditions store it. Only `parse_derived_name` reads a
name; all else works on `DerivedFeature` values.
"""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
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
_SIGN, _WEIGHTED = re.compile(r" ([+−]) "), re.compile(r"([0-9]+(?:\.[0-9]+)?) × (.+)", re.DOTALL)
_PLAIN_DIFFERENCE = (1.0, -1.0)
DIGITS = 9
"""Decimal places kept, so that 0.3 minus 0.1 reads as 0.2."""
ROUNDED_BELOW = 1e6


class DerivedFeature(NamedTuple):
    """A feature that Mimic computes: an earlier action, how long it has lasted, a change or a weighted sum."""

    kind: Literal["action", "steps", "seconds", "change", "sum"]
    of: tuple[str, ...] = ()
    """The features that it is worked out from: one for a change, and two or more for a sum."""
    steps_back: int = 0
    """For an earlier action: 0 is the previous one."""
    weights: tuple[float, ...] = ()
    """For a sum: what each of its features is multiplied by. The first is 1."""
    title: str = ""
    """What the designer calls a sum."""

    @staticmethod
    def change(feature: str) -> "DerivedFeature":
        return DerivedFeature("change", (feature,))

    @staticmethod
    def difference(first: str, second: str) -> "DerivedFeature":
        return DerivedFeature("sum", (first, second), weights=_PLAIN_DIFFERENCE)

    @property
    def is_difference(self) -> bool:
        return self.weights == _PLAIN_DIFFERENCE

    @property
    def terms(self) -> list[str]:
        """A sum's terms as they are written, such as "height" and "+ 8 × rise"."""
        sizes = (np.format_float_positional(abs(weight), trim="-") for weight in self.weights)
        sized = [name if size == "1" else f"{size} × {name}" for size, name in zip(sizes, self.of, strict=True)]
        return [sized[0], *(f"{'+−'[w < 0]} {term}" for w, term in zip(self.weights[1:], sized[1:], strict=True))]

    @property
    def formula(self) -> str:
        return _MINUS.join(self.of) if self.is_difference else " ".join(self.terms)

    def parts(self, state: State) -> list[float | None]:
        """What each of a sum's terms adds to it in a state."""
        return [_scalar_sum([weight], [state.get(name)]) for weight, name in zip(self.weights, self.of, strict=True)]

    def as_json(self, state: State) -> dict[str, object]:
        """A sum, worked out for a state."""
        terms = [
            {"feature": name, "weight": weight, "value": state.get(name), "part": part}
            for name, weight, part in zip(self.of, self.weights, self.parts(state), strict=True)
        ]
        named = {"name": self.name, "title": self.title or None, "formula": self.formula}
        return named | {"value": state.get(self.name), "terms": terms}

    @property
    def name(self) -> str:
        if self.kind == "sum":
            return _name_of_sum(self)
        if self.kind == "change":
            return _CHANGE + self.of[0]
        return ACTIONS[self.steps_back] if self.kind == "action" else STEPS if self.kind == "steps" else SECONDS

    @property
    def is_recalled(self) -> bool:
        """Whether it comes from the agent's earlier steps, and not from this state alone."""
        return self.kind != "sum"

    @property
    def follows_actions(self) -> bool:
        """Whether it depends on the agent's own actions, so that a companion's value may differ from the player's."""
        return not self.of


@lru_cache(maxsize=4096)
def _name_of_sum(feature: DerivedFeature) -> str:
    return f"{feature.title} ({feature.formula})" if feature.title else feature.formula


ACTION_HISTORY_FEATURES = {
    feature.name: feature
    for feature in (
        *(DerivedFeature("action", steps_back=back) for back in range(len(ACTIONS))),
        DerivedFeature("steps"),
        DerivedFeature("seconds"),
    )
}
"""The derived features that any game has, by name."""


@lru_cache(maxsize=16_384)
def parse_derived_name(name: str) -> tuple[DerivedFeature, ...]:
    """Every derived feature that would have this name. There may be several, since a game's names can be anything."""
    return tuple(_parse_name(name))


def _parse_name(name: str) -> Iterator[DerivedFeature]:
    if name in ACTION_HISTORY_FEATURES:
        yield ACTION_HISTORY_FEATURES[name]
    if name.startswith(_CHANGE):
        yield DerivedFeature.change(name.removeprefix(_CHANGE))
    yield from _parse_sums(name)
    title, _, formula = name.partition(" (")
    if title and formula.endswith(")"):
        yield from (feature._replace(title=title) for feature in _parse_sums(formula[:-1]))


def _parse_sums(formula: str) -> Iterator[DerivedFeature]:
    pieces = formula.split(_MINUS)
    for cut in range(1, len(pieces)):
        yield DerivedFeature.difference(_MINUS.join(pieces[:cut]), _MINUS.join(pieces[cut:]))
    if (feature := _parse_terms(formula)) and feature.formula == formula:
        yield feature


def _parse_terms(formula: str) -> DerivedFeature | None:
    first, *rest = _SIGN.split(formula)
    names, weights = [first], [1.0]
    for sign, term in zip(rest[::2], rest[1::2], strict=True):
        size, name = weighted.groups() if (weighted := _WEIGHTED.fullmatch(term)) else ("1", term)
        names.append(name)
        weights.append(float(size) if sign == "+" else -float(size))
    return DerivedFeature("sum", tuple(names), weights=tuple(weights)) if rest else None


def can_derive(derived: DerivedFeature, recorded: Mapping[str, Column]) -> bool:
    """Whether its features are recorded numbers, and the game has no feature of the same name."""
    return derived.name not in recorded and all(part in recorded and recorded[part].is_number for part in derived.of)


def derived_named(name: str, recorded: Mapping[str, Column]) -> DerivedFeature | None:
    """The derived feature with this name. None if it describes nothing, or is one of the game's own."""
    return next((feature for feature in parse_derived_name(name) if can_derive(feature, recorded)), None)


def derived_among(names: Iterable[str], recorded: Mapping[str, Column]) -> tuple[DerivedFeature, ...]:
    return tuple(filter(None, (derived_named(name, recorded) for name in dict.fromkeys(names))))


def _typed_sum(text: str) -> DerivedFeature | None:
    return _parse_terms(re.sub(r" ?\* ?", " × ", text).replace(" - ", " − "))


def find_sum(text: str, recorded: Mapping[str, Column], known: Iterable[str]) -> DerivedFeature | None:
    """The sum that a designer means: by its name or its formula, typed with * and -, or by a `known` one's title."""
    titled = [each for name in known for each in parse_derived_name(name) if each.title and name == each.name]
    titled = [each for each in titled if all(part in recorded for part in each.of)]
    readings = filter(None, (*parse_derived_name(text), _typed_sum(text)))
    if meant := next((each for each in readings if each.kind == "sum" and can_derive(each, recorded)), None):
        return next((each for each in titled if each.formula == meant.formula), meant._replace(title=""))
    return next((each for each in titled if each.title.casefold() == text.casefold()), None)


def require_derived(name: str, recorded: Mapping[str, Column]) -> str:
    if found := derived_named(name := name.strip(), recorded):
        return found._replace(title="").name
    if name in recorded:
        raise MimicError(f"“{name}” is one of the game's own features, so it need not be derived.")
    typed = _typed_sum(name)
    if typed and can_derive(typed, recorded):
        return typed.name
    numbers, meant = [column.name for column in recorded.values() if column.is_number], parse_derived_name(name)
    if odd := [part for feature in filter(None, (typed, *meant)) for part in feature.of if part not in numbers]:
        raise MimicError(f"“{name}” cannot be derived: no number is called “{odd[0]}”. {suggest(odd[0], numbers)}")
    patterns = f"{_CHANGE}FEATURE", f"FEATURE{_MINUS}FEATURE", "FEATURE + 8 * FEATURE"
    raise MimicError(f"“{name}” cannot be derived. {suggest(name, (*ACTION_HISTORY_FEATURES, *patterns))}")


def title_in(name: str, formula: str) -> str:
    """The title, if the name is this formula's with a title, and otherwise nothing."""
    return next((each.title for each in parse_derived_name(name) if each.title and each.formula == formula), "")


def require_title(title: str, taken: Iterable[str]) -> None:
    """Raise unless a sum may have this title, beside features and other sums with the `taken` ones."""
    if "(" in title or ")" in title:
        raise MimicError(f"A sum cannot be called “{title}”, since its formula follows in brackets. Leave them out.")
    if title.casefold() in map(str.casefold, taken):
        raise MimicError(f"A sum cannot be called “{title}”, which is a feature's or another sum's name. Pick another.")
    if parse_derived_name(title):
        raise MimicError(f"A sum cannot be called “{title}”, which reads as another derived feature. Pick another.")


def renamed_feature(name: str, names: Mapping[str, str]) -> str:
    """A feature's new name. One that is derived follows those that it is made of, and a sum may gain or lose a title.

    `names` has a titled sum as its formula on one side and "Title (formula)" on the other, both in recorded names.
    """
    if name in names and not title_in(names[name], name):
        return names[name]
    given = names.get(name, name)
    readings = [each for each in parse_derived_name(given) if any(part in names for part in each.of)]
    if not readings:
        return given
    feature = max(readings, key=lambda each: sum(part in names for part in each.of))
    followed = feature._replace(of=tuple(names.get(part, part) for part in feature.of)).name
    return (
        names.get(followed, followed) if name not in names and title_in(followed, names.get(followed, "")) else followed
    )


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
    parts = [each.data for each in pairs.with_features([Feature(part, Kind.NUMBER) for part in derived.of]).columns]
    if derived.kind == "sum":
        return Column.of_numbers(derived.name, _rounded_sum(derived.weights, parts))
    name, before = derived.name, pairs.previous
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
        now, then = parts[0], parts[0][before]
    return Column.of_numbers(name, np.where(before < 0, np.nan, _rounded_sum(_PLAIN_DIFFERENCE, (now, then))))


def _rounded_sum(weights: Sequence[float], parts: Sequence[np.ndarray]) -> np.ndarray:
    with np.errstate(over="ignore", invalid="ignore"):
        total = parts[0]
        for weight, part in zip(weights[1:], parts[1:], strict=True):
            total = total + weight * part
        rounded: np.ndarray = np.where(np.abs(total) < ROUNDED_BELOW, np.round(total, DIGITS), total) + 0.0
    return rounded


def _scalar_sum(weights: Sequence[float], values: Iterable[Value]) -> float | None:
    """Add up as `_rounded_sum` does, to the last bit, without NumPy's cost for one number."""
    total = 0.0
    for weight, value in zip(weights, values, strict=True):
        total += weight * as_number(value)
    if abs(total) < ROUNDED_BELOW:
        return round(total * 10.0**DIGITS) / 10.0**DIGITS
    return None if math.isnan(total) else total


def _scalar_difference(a: Value, b: Value) -> float | None:
    return _scalar_sum(_PLAIN_DIFFERENCE, (a, b))


def sum_values(derived: Iterable[DerivedFeature], state: State) -> State:
    """The value in a state of each sum among some derived features."""
    return {f.name: _scalar_sum(f.weights, map(state.get, f.of)) for f in derived if f.kind == "sum"}


def resolve_edits(edits: State, derived: Iterable[DerivedFeature], state: State) -> State:
    """Turn an edit of a sum into one of its first feature, since a sum is always recomputed."""
    sums = {feature.name: feature for feature in derived if feature.kind == "sum" and feature.name in edits}
    plain = {name: value for name, value in edits.items() if name not in sums}
    for name, feature in sums.items():
        weights = (1.0, *(-weight for weight in feature.weights[1:]))
        plain[feature.of[0]] = _scalar_sum(weights, (edits[name], *map((state | plain).get, feature.of[1:])))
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
