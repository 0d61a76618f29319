"""Finding the dictionaries in a state that are keyed by entity id, and setting their entries apart from the features.

Each new id would be a new feature that is missing from nearly every pair. It teaches nothing, and as a column it takes
memory for every pair, whether it has a value there or not.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec

from mimica.data.values import MAX_FEATURES, MAX_NESTING, State, flatten, stems_of

MANY_NUMBERED, MANY_WORDS = 256, 1024
"""How many features a dictionary's changing keys may make: those with a digit in them, and those without."""
FEW_WORDS = 32
"""The same for keys without a digit, in a dictionary whose other keys are ids."""
MANY_ARRIVALS = 64
"""A dictionary that gains keys in more states than this is changing, even if it never loses one."""
KEPT_APART = "kept in the session, but not learned from"

_DIGIT = re.compile(r"[0-9]")


class KeyedById(msgspec.Struct, frozen=True, omit_defaults=True, tag="keyed"):
    """Some keys of a dictionary are ids. From here on they make no features, not even in the earlier pairs."""

    dictionary: str
    """Its dotted name, which is empty for the state itself."""
    prefix: str | None = None
    """What comes before the first digit of these keys, if that is the same in all."""
    has_digits: bool = True

    def covers(self, feature: str) -> bool:
        """Whether a feature's name is that of a value under such a key."""
        stem = f"{self.dictionary}." if self.dictionary else ""
        return feature.startswith(stem) and self.is_id(feature[len(stem) :].partition(".")[0] if stem else feature)

    def is_id(self, key: str) -> bool:
        prefix = _before_digit(key)
        return (prefix is not None) == self.has_digits and self.prefix in (None, prefix)

    @property
    def name(self) -> str:
        return self.dictionary or f"{self.prefix}…"

    def warning(self, fate: str) -> str:
        """The warning for the user. `fate` says what becomes of the values."""
        cause = f"“{self.name}” is keyed by id" if self.dictionary else f"names such as “{self.prefix}123” hold an id"
        return (
            f"{cause}, and each new id would be a new feature that teaches nothing. Those values are {fate}. "
            "Send the nearest few as a list of objects, nearest first, or use fixed names such as “nearest.health”. "
            "If the keys are not ids, declare those features in a hello"
        )


def _before_digit(key: str) -> str | None:
    return key[: digit.start()] if (digit := _DIGIT.search(key)) else None


def _group_of(dictionary: str, key: str) -> KeyedById | None:
    """The keys that are counted together with this one. The state's own words are never ids."""
    prefix = _before_digit(key)
    if dictionary:
        return KeyedById(dictionary, has_digits=prefix is not None)
    return None if prefix is None else KeyedById("", prefix)


@dataclass
class _Tally:
    keys: set[str] = field(default_factory=set)
    features: int = 0
    most_at_once: int = 0
    arrivals: int = 0

    @property
    def keeps_changing(self) -> bool:
        return len(self.keys) > 2 * self.most_at_once or self.arrivals > MANY_ARRIVALS


class Flattened(NamedTuple):
    features: State
    keyed: State
    """The values that are under ids."""


class IdFinder:
    """Finds the dictionaries that are keyed by id, from one game's states in turn. A list is never taken for one."""

    def __init__(self, found: Iterable[KeyedById] = ()) -> None:
        self.found = list(found)
        self._declared: set[str] = set()
        self._tallies: dict[KeyedById, _Tally] = {}
        self._seen: set[str] = set()
        self._paths = self._paths_to_ids()

    def _paths_to_ids(self) -> set[str]:
        return stems_of(f"{each.dictionary}." for each in self.found)

    def declare(self, features: Iterable[str]) -> None:
        """Mark names as features, whatever they look like."""
        self._declared |= stems_of(f"{name}." for name in features)

    def flatten(self, state: Mapping[str, Any], vectors: dict[str, int]) -> Flattened:
        """As `values.flatten`, but with the values under ids apart. It may add to `found`."""
        rest, keyed = self.split(state)
        features = flatten(rest, vectors)
        if not features.keys() <= self._seen:
            if len(self._seen) > 4 * MAX_FEATURES:
                self._seen, self._tallies = set(), {}
            if new := self.watch(rest):
                self._seen = set()
                for name in [name for name in vectors if any(each.covers(name) for each in new)]:
                    del vectors[name]
                return self.flatten(state, vectors)
            self._seen.update(features)
        return Flattened(features, flatten(keyed) if keyed else {})

    def split(self, state: Mapping[str, Any]) -> tuple[Mapping[str, Any], dict[str, Any]]:
        """The state without the entries that are known to be under ids, and those entries by their dotted names."""
        keyed: dict[str, Any] = {}
        return self._without_ids(state, "", keyed) if self.found else state, keyed

    def _without_ids(self, value: Any, path: str, keyed: dict[str, Any]) -> Any:
        rest, is_mapping = {}, isinstance(value, Mapping)
        own = [ids for ids in self.found if ids.dictionary == path and is_mapping]
        for key, name, inner in _members(value, path):
            if name not in self._declared and any(ids.is_id(key) for ids in own):
                keyed[name] = inner
            else:
                rest[key] = self._without_ids(inner, name, keyed) if name in self._paths else inner
        return rest if is_mapping else list(rest.values()) if rest else value

    def watch(self, state: Mapping[str, Any]) -> list[KeyedById]:
        """Count the new keys of a state that has been `split`. Returns what that adds to `found`."""
        known = len(self.found)
        self._watch(state, "", 1)
        self._paths = self._paths_to_ids()
        return self.found[known:]

    def _watch(self, value: Any, path: str, depth: int) -> None:
        members = list(_members(value, path)) if depth <= MAX_NESTING else []
        groups: dict[KeyedById, dict[str, Any]] = {}
        for key, name, inner in members if isinstance(value, Mapping) else ():
            if name not in self._declared and (group := _group_of(path, key)):
                groups.setdefault(group, {})[key] = inner
        for group, entries in groups.items():
            tally = self._tallies.setdefault(group, _Tally())
            if new := entries.keys() - tally.keys:
                tally.keys |= new
                tally.features += sum(_count_values(entries[key], depth) for key in new)
                tally.most_at_once, tally.arrivals = max(tally.most_at_once, len(entries)), tally.arrivals + 1
                if tally.features > self._most_features(group) and tally.keeps_changing:
                    first, *others = set(map(_before_digit, self._tallies.pop(group).keys))
                    self.found.append(KeyedById(path, None if others else first, group.has_digits))
        for _, name, inner in members:
            if isinstance(inner, Mapping | list | tuple):
                self._watch(inner, name, depth + 1)

    def _most_features(self, group: KeyedById) -> int:
        if group.has_digits:
            return MANY_NUMBERED
        return FEW_WORDS if any(ids.dictionary == group.dictionary for ids in self.found) else MANY_WORDS


def _members(value: Any, path: str) -> Iterator[tuple[str, str, Any]]:
    """The key, the dotted name and the value of each member of an object or a list."""
    items = value.items() if isinstance(value, Mapping) else enumerate(value if isinstance(value, list | tuple) else ())
    return ((str(key), f"{path}.{key}" if path else str(key), inner) for key, inner in items)


def _count_values(value: Any, depth: int) -> int:
    return max(1, sum(_count_values(inner, depth + 1) for *_, inner in _members(value, "") if depth < MAX_NESTING))
