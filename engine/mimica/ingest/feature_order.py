"""The order of a JSON stream's features. It settles ties between splits, so every way in must give the same."""

from collections.abc import Collection, Sequence

import numpy as np

from mimica.data.schema import Column
from mimica.data.values import stems_of


def in_feature_order(sent: Sequence[Column], keep: Collection[str] = ()) -> list[Column]:
    """Columns in the order that they first came, but with a nested one that came later put beside its siblings.

    A name that was only ever null, and that others are nested in, is no feature and is left out unless in `keep`.
    """
    stems, ordered = stems_of(column.name for column in sent).difference(keep), list[Column]()
    empty = {c for c in sent if c.name in stems and c.as_sent and not c.other_kinds and c.missing().all()}
    first_in: dict[str, Column] = {}
    for column in sent:
        if column in empty and column.name in first_in:
            continue
        own = sorted(stems_of([column.name + "." * (column in empty)]), key=len, reverse=True)
        stem = next((stem for stem in own if stem in first_in), None)
        place = len(ordered)
        if stem and column.as_sent and not _is_in(ordered[-1], stem) and _came_later(column, first_in[stem]):
            place = next(place for place in range(place, 0, -1) if _is_in(ordered[place - 1], stem))
        ordered.insert(place, column)
        for each in own:
            first_in.setdefault(each, column)
    return [column for column in ordered if column not in empty]


def _is_in(column: Column, stem: str) -> bool:
    return f"{column.name}.".startswith(f"{stem}.")


def _came_later(column: Column, other: Column) -> bool:
    return bool(np.argmin(column.missing()) > np.argmin(other.missing()))
