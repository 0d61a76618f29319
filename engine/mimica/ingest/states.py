"""Flattening one game's states in turn, for a host and for `Session.add_pair`."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from mimica.data.entity_ids import KEPT_APART, MANY_NUMBERED, Flattened, IdFinder, KeyedById
from mimica.data.lists import list_names, state_with_lists, varying_length_warning
from mimica.data.pair_table import PairTable
from mimica.data.values import MAX_FEATURES, MAX_NESTING, VARIES, State, component_names, varying_lists
from mimica.ingest.recording import Recording

Warn = Callable[[str, str], None]
"""Called with a topic, such as a feature's name, and what is odd about it."""


class StateFlattener:
    """Flattens states, remembering which dictionaries are keyed by id and which lists vary in length."""

    def __init__(self, recording: Recording, on_ids: Callable[[KeyedById], bool]) -> None:
        """`on_ids` must store each dictionary that is found to be keyed by id. It returns whether to warn of it."""
        recorded, self._on_ids = recording.pairs(), on_ids
        self.ids = IdFinder(ids for _, ids in recording.keyed)
        self.ids.declare(recording.declared())
        self._reported = len(self.ids.found)
        _watch_recorded(self.ids, recorded)
        new = self.ids.found[self._reported :]
        self._keys = {name.partition(".")[0] for name in recorded.by_name}
        self.lists = list_names(recorded.by_name)
        self._pending = self._vectors = _vector_lengths(recorded, new)

    def replace_pairs(self, before: PairTable, after: PairTable) -> None:
        """Go by the vectors and lists of `after` in place of those of `before`."""
        had = _vector_lengths(before)
        since = {name: length for name, length in self._vectors.items() if had.get(name) != length}
        self._pending = self._vectors = since | _vector_lengths(after) | dict.fromkeys(varying_lists(since), VARIES)
        self.lists = varying_lists(self._vectors)

    def pair(self, sent: Mapping[str, Any], warn: Warn) -> Flattened:
        """Flatten a pair's state. Call `accept` once the pair is sure to be stored."""
        if not self._keys.issuperset(sent) and len(self._keys) < MAX_FEATURES:
            # As null, a key whose first value is empty holds the place that a log would give its features.
            empty = (key for key, value in sent.items() if isinstance(value, list | dict) and not value)
            sent = {**sent, **dict.fromkeys(key for key in empty if key not in self._keys)}
            self._keys.update(sent)
        self._pending = vectors = self._vectors.copy()
        flat = self._flatten(sent, vectors, warn)
        lists = self.lists if vectors == self._vectors else varying_lists(vectors)
        return Flattened(state_with_lists(flat.features, lists), flat.keyed) if lists else flat

    def accept(self, warn: Warn) -> None:
        """Remember the lengths of the latest pair's lists, and warn of any that now varies."""
        if self._pending != self._vectors:
            known, self._vectors, self.lists = self.lists, self._pending, varying_lists(self._pending)
            for name in self.lists:
                if name not in known:
                    warn(f"list {name}", varying_length_warning(name))

    def query(self, sent: Mapping[str, Any], lists: Collection[str], warn: Warn) -> State:
        """Flatten the state of an ask or a verdict, for a companion that knows these `lists`."""
        return state_with_lists(self._flatten(sent, dict(self._vectors), warn).features, lists)

    def _flatten(self, sent: Mapping[str, Any], vectors: dict[str, int], warn: Warn) -> Flattened:
        try:
            return self.ids.flatten(sent, vectors)
        finally:
            while self._reported < len(self.ids.found):
                ids, self._reported = self.ids.found[self._reported], self._reported + 1
                if self._on_ids(ids):
                    warn(f"keyed {ids.name}", ids.warning(KEPT_APART))


def _vector_lengths(pairs: PairTable, keyed: Sequence[KeyedById] = ()) -> dict[str, int]:
    """The length of each vector and list that the features make up, outside the `keyed` dictionaries."""
    seen = (column.name for column in pairs.columns if not column.missing().all())
    names = (name for name in seen if not any(ids.covers(name) for ids in keyed))
    parts: defaultdict[str, list[str]] = defaultdict(list)
    for stem, _, part in (name.rpartition(".") for name in names):
        parts[stem].append(part)
    vectors = {stem: len(own) for stem, own in parts.items() if stem and own == component_names(len(own))}
    return vectors | dict.fromkeys(list_names(pairs.by_name), VARIES)


def _watch_recorded(finder: IdFinder, recorded: PairTable) -> None:
    """Show the finder the shape of each recorded state that had a new feature."""
    if len(recorded.columns) > MANY_NUMBERED:
        for state in _shapes(recorded):
            finder.watch(finder.split(state)[0])


def _shapes(recorded: PairTable) -> Iterator[dict[str, Any]]:
    if not len(recorded):
        return
    rows = np.unique([np.argmin(column.missing()) for column in recorded.columns])
    has_value = np.stack([~column.take(rows).missing() for column in recorded.columns], axis=1)
    names = np.array(list(recorded.by_name), object)
    for present in has_value:
        yield _nested([name.split(".") for name in names[present]])


def _nested(paths: list[list[str]], is_state: bool = True) -> Any:
    """Flattening undone, with None for each value. What is numbered from 0 with no gap was a list."""
    members: dict[str, list[list[str]]] = {}
    for path in filter(None, paths):
        members.setdefault(path[0], []).append(path[1:] if len(path) <= MAX_NESTING else [])
    nested = {key: _nested(inner, is_state=False) for key, inner in members.items()}
    if is_state or nested.keys() != set(map(str, range(len(nested)))):
        return nested
    return [nested[str(place)] for place in range(len(nested))] or None
