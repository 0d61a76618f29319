"""Flattening one game's states in turn, for a host and for `Session.add_pair`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from mimica.data.entity_ids import KEPT_APART, Flattened, IdFinder, KeyedById
from mimica.data.lists import list_names, state_with_lists, varying_length_warning
from mimica.data.values import MAX_FEATURES, VARIES, State, component_names, varying_lists
from mimica.ingest.recorded_ids import watch_recorded
from mimica.ingest.recording import Recording

Warn = Callable[[str, str], None]
"""Called with a topic, such as a feature's name, and what is odd about it."""


class StateFlattener:
    """Remembers what earlier states showed: which dictionaries are keyed by id, and which lists vary in length."""

    def __init__(self, recording: Recording, on_ids: Callable[[KeyedById], bool]) -> None:
        """`on_ids` must store each dictionary that is found to be keyed by id. It returns whether to warn of it."""
        recorded, self._on_ids = recording.pairs(), on_ids
        self.ids = IdFinder(ids for _, ids in recording.keyed)
        self.ids.declare(recording.declared())
        self._reported = len(self.ids.found)
        watch_recorded(self.ids, recorded)
        new = self.ids.found[self._reported :]
        seen = (column.name for column in recorded.columns if not column.missing().all())
        self._keys = {name.partition(".")[0] for name in recorded.by_name}
        self._lists = list_names(recorded.by_name)
        self._vectors = _vector_lengths(name for name in seen if not any(ids.covers(name) for ids in new))
        self._vectors |= dict.fromkeys(self._lists, VARIES)

    def pair(self, sent: Mapping[str, Any], warn: Warn, accept: Callable[[Flattened], Flattened]) -> Flattened:
        """A pair's state, as `accept` returns it. If that raises, the lengths of its lists are not remembered."""
        if isinstance(sent, Mapping) and not self._keys.issuperset(sent) and len(self._keys) < MAX_FEATURES:
            # As null, a key whose first value is empty holds the place that a log would give its features.
            empty = (key for key, value in sent.items() if isinstance(value, list | dict) and not value)
            sent = {**sent, **dict.fromkeys(key for key in empty if key not in self._keys)}
            self._keys.update(sent)
        vectors = dict(self._vectors)
        features, keyed = self._flatten(sent, vectors, warn)
        lists = self._lists if vectors == self._vectors else varying_lists(vectors)
        new = [name for name in lists if name not in self._lists]
        flat = accept(Flattened(state_with_lists(features, lists), keyed))
        self._vectors, self._lists = vectors, lists
        for name in new:
            warn(f"list {name}", varying_length_warning(name))
        return flat

    def query(self, sent: Mapping[str, Any], warn: Warn) -> State:
        """The state of an ask or a verdict, which has no say in whether a list varies."""
        return state_with_lists(self._flatten(sent, dict(self._vectors), warn).features, self._lists)

    def _flatten(self, sent: Mapping[str, Any], vectors: dict[str, int], warn: Warn) -> Flattened:
        try:
            return self.ids.flatten(sent, vectors)
        finally:
            for ids in self.ids.found[self._reported :]:
                self._reported += 1
                if self._on_ids(ids):
                    warn(f"keyed {ids.name}", ids.warning(KEPT_APART))


def _vector_lengths(names: Iterable[str]) -> dict[str, int]:
    """The length of each vector that these features make up."""
    parts: defaultdict[str, list[str]] = defaultdict(list)
    for stem, _, part in (name.rpartition(".") for name in names):
        parts[stem].append(part)
    return {stem: len(own) for stem, own in parts.items() if stem and own == component_names(len(own))}
