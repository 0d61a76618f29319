"""Carrying the search for entity ids on from the pairs that a session already has."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mimica.data.entity_ids import MANY_NUMBERED, IdFinder
from mimica.data.pair_table import PairTable
from mimica.data.values import MAX_NESTING


def watch_recorded(finder: IdFinder, recorded: PairTable) -> None:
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
