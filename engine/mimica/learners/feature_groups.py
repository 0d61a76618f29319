"""Gathering features that are alike, so that many small terms of a sum can be shown as a few."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mimica.data.derived import parse_derived_name
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Floats, Ints
from mimica.learners.statistics import sample_rows

FEWEST_TO_GROUP = 7
"""With fewer features than this, each is shown by itself."""
CORRELATION, MOST_LEADS = 0.7, 32
"""Features move together from this correlation of their ranks. Only the largest terms are searched for such others."""
SHORTEST_RUN = 4
_EMPTY_WORDS = frozenset(("is", "has", "can", "in", "to", "of", "the", "num", "n", "b", "m", "x", "y", "z"))
_BREAK = re.compile(r"[ _./]+|(?=\[)|(?<=[a-z0-9])(?=[A-Z])")
_NUMBER = re.compile(r"(?<![0-9A-Za-z])-\d+|\d+")


class Group(NamedTuple):
    """Some features, by their places. The first is the one with the largest term."""

    places: tuple[int, ...]
    pattern: str = ""
    """What their names have in common, as in "ghost*_x" or "obs_0 to obs_8". Blank if they only move together."""


class FeatureGroups:
    """The sets of a table's features that belong together, by their names or by their values. The sets overlap."""

    def __init__(self, pairs: PairTable) -> None:
        names, rows = [column.name for column in pairs.columns], sample_rows(pairs)
        # A set of half of many features would explain nothing.
        self._most = max(len(names) // 3, min(len(names) // 2, 8)) if len(names) >= FEWEST_TO_GROUP else 1
        self._named = [group for group in _by_name(names) if 1 < len(group.places) <= self._most]
        self._ranks = np.array([_unit_ranks(column, rows) for column in pairs.columns], np.float32)
        # In a few pairs, any two features may seem to move together.
        self._least = max(CORRELATION, 4 / math.sqrt(max(len(rows), 1)))

    def split(self, terms: Floats) -> list[Group]:
        """Put each feature whose term is not 0 in one group. The terms must be finite.

        Groups are taken in order of their sum over the cube root of their size. So like terms are gathered, and a term
        that outweighs the others of its kind, or goes against them, stays by itself.
        """
        own: list[float] = terms.tolist()
        free = {place for place, term in enumerate(own) if term}

        def score(places: Sequence[int]) -> float:
            return -abs(sum(own[place] for place in places)) / math.cbrt(len(places))

        candidates = [*(Group((place,)) for place in sorted(free)), *self._named, *self._moving_together(terms)]
        heap = [(score(group.places), order, group) for order, group in enumerate(candidates)]
        # Sets with features that have no term are scored anew first.
        heap = [(old if free.issuperset(group.places) else -math.inf, order, group) for old, order, group in heap]
        heapq.heapify(heap)
        groups = []
        while free:
            _, order, (places, pattern) = heapq.heappop(heap)
            left = tuple(place for place in places if place in free)
            if left == places:
                free.difference_update(places)
                sign = math.copysign(1, sum(own[place] for place in places))
                # Features that move together keep their lead, which is the one that they all move with.
                ordered = sorted(places[not pattern :], key=lambda place: -sign * own[place])
                groups.append(Group((*places[: not pattern], *ordered), pattern))
            elif len(left) > 1 and (pattern or left[0] == places[0]):
                heapq.heappush(heap, (score(left), order, Group(left, pattern)))
        return groups

    def _moving_together(self, terms: Floats) -> Iterator[Group]:
        """For each of the largest terms: the smaller ones on its side whose features move with its feature."""
        order = np.argsort(-np.abs(terms), kind="stable")[: np.count_nonzero(terms)]
        if self._most < 2 or not len(order):
            return
        together = np.abs(self._ranks[order[:MOST_LEADS]] @ self._ranks[order].T) >= self._least
        for rank, lead in enumerate(order[:MOST_LEADS].tolist()):
            others = order[rank + 1 :][together[rank, rank + 1 :]]
            if len(others := others[np.sign(terms[others]) == np.sign(terms[lead])]):
                yield Group((lead, *others.tolist()))


def _unit_ranks(column: Column, rows: Ints) -> Floats:
    """Ranks with mean 0 and length 1, whose products are correlations. All 0 for a category that has no order."""
    _, codes, counts = np.unique(column.at(rows), return_inverse=True, return_counts=True)
    if len(counts) < 2 or (len(counts) > 2 and not column.is_number):
        return np.zeros(len(rows))
    ranks: Floats = (counts.cumsum() - counts / 2)[codes] - len(rows) / 2
    return ranks / float(np.linalg.norm(ranks))


def _by_name(names: Sequence[str]) -> Iterator[Group]:
    """Features with the same start, such as one entity's, with the same ending, or with the same name but a number."""
    found: dict[str, list[int]] = defaultdict(list)
    runs: dict[str, list[int]] = defaultdict(list)
    for place, name in enumerate(names):
        if any(each.kind == "sum" for each in parse_derived_name(name)):
            continue
        for number in _NUMBER.finditer(name):
            runs[f"{name[: number.start()]}*{name[number.end() :]}"].append(place)
        for cut in _BREAK.finditer(name):
            start, end = name[: cut.start()], name[cut.end() :]
            if start and start.lower() not in _EMPTY_WORDS:
                found[f"{name[: cut.end()]}*"].append(place)
            if start and end.isalpha() and end.lower() not in _EMPTY_WORDS:
                found[f"*{name[cut.start() :]}"].append(place)
    # Of several patterns for the same features, the longest says most.
    patterns = sorted((*found.items(), *runs.items()), key=lambda entry: len(entry[0]))
    yield from (Group(places, pattern) for places, pattern in {tuple(own): key for key, own in patterns}.items())
    for places in runs.values():
        yield from _parts_of_run(places, names)


def _parts_of_run(places: list[int], names: Sequence[str]) -> Iterator[Group]:
    """The halves of a numbered run, their halves, and so on. Close numbers are mostly readings of one sensor."""
    if len(places) >= 2 * SHORTEST_RUN:
        for half in (places[: len(places) // 2], places[len(places) // 2 :]):
            yield Group(tuple(half), f"{names[half[0]]} to {names[half[-1]]}")
            yield from _parts_of_run(half, names)
