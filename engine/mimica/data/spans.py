"""Counting rows, where some spans of them have been removed.

A session stores every row under the number that it came with. What is shown is numbered without the removed ones.
"""

from collections.abc import Iterable

Spans = tuple[tuple[int, int], ...]
"""Each is a first row, and the row after the last. Removed ones are in order, and do not overlap."""


def covers(spans: Spans, row: int) -> bool:
    return any(first <= row < end for first, end in spans)


def as_shown(stored: int, removed: Spans) -> int:
    """How many rows are left before a stored one. That is its number on show, unless it is removed itself."""
    return stored - sum(min(stored, end) - first for first, end in removed if first < stored)


def row_as_shown(stored: int | None, removed: Spans) -> int | None:
    return None if stored is None or covers(removed, stored) else as_shown(stored, removed)


def as_stored(shown: int, removed: Spans) -> int:
    for first, end in removed:
        shown += end - first if first <= shown else 0
    return shown


def spans_as_shown(stored: Spans, removed: Spans) -> Spans:
    shown = ((as_shown(first, removed), as_shown(end, removed)) for first, end in stored)
    return tuple((first, end) for first, end in shown if first < end)


def spans_as_stored(shown: Spans, removed: Spans) -> Spans:
    """A span that runs across removed rows is cut in two, so that they are no part of it if they come back."""
    stored: list[tuple[int, int]] = []
    for first, end in shown:
        start, stop = as_stored(first, removed), as_stored(end - 1, removed) + 1
        edges = [start, *(edge for gap in removed if start < gap[0] < stop for edge in gap), stop]
        stored += zip(edges[::2], edges[1::2], strict=True)
    return in_order(stored)


def in_order(spans: Iterable[tuple[int, int]]) -> Spans:
    return tuple(sorted({(first, end) for first, end in spans if first < end}))
