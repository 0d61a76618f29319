"""What the checks share: the rows that they look at, a name's words, and whether one column decides another."""

import functools
import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Ints, Mask

FEWEST_ROWS, FEWEST_CHANGES = 10, 5
"""The evidence needed to judge a column whose name agrees."""
FEWEST_ROWS_UNNAMED, FEWEST_CHANGES_UNNAMED = 30, 8
"""The evidence needed to judge a column whose name says nothing."""
NEARLY_ALL = 0.95
FEW_VALUES = 12
"""Numbers with no more values than this may be codes."""
ROWS_PER_VALUE = 3
"""With fewer rows for each of its values, a column would seem to decide anything."""
BLOCKS, BLOCK_ROWS = 10, 1000

_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


class Suspect(NamedTuple):
    column: str
    reason: str
    """Why, in words that follow the column's name."""
    is_certain: bool = False
    """It is known to be no input, and so is ignored by default."""


class Sample:
    """The pairs that teach. Of a long recording, some unbroken blocks from its start to its end."""

    def __init__(self, pairs: PairTable) -> None:
        rows = np.flatnonzero(pairs.teaches())
        if len(rows) > BLOCKS * BLOCK_ROWS:
            starts = np.linspace(0, len(rows) - BLOCK_ROWS, BLOCKS).astype(int)
            rows = rows[(starts[:, None] + np.arange(BLOCK_ROWS)).ravel()]
        self.pairs = pairs if len(rows) == len(pairs) else pairs.only(rows)
        if len(pairs.actions) > len(rows):
            self.pairs = replace(self.pairs, action=self.pairs.action.trimmed())
        self.later: Ints = np.flatnonzero(self.pairs.previous >= 0)
        self.earlier: Ints = self.pairs.previous[self.later]
        """With `later`, each two rows that one agent played in turn."""


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


@functools.lru_cache(maxsize=2**14)
def tokens_of(name: str) -> tuple[str, ...]:
    """Its words and numbers, in lower case: `nextTick_score.2` has next, tick, score and 2."""
    return tuple(token.casefold() for token in _TOKEN.findall(name))


@functools.lru_cache(maxsize=2**14)
def words_of(name: str) -> frozenset[str]:
    return frozenset(token for token in tokens_of(name) if not token.isdecimal())


LATER = vocabulary("next future after new post prime")
EARLIER = vocabulary("last prev previous prior")


def present(column: Column) -> Column:
    """The column without the rows where it is missing."""
    return column.take(~column.missing()) if column.has_missing else column


def value_count(column: Column) -> int:
    return len(np.unique(present(column).data))


def codes_of(column: Column) -> Ints:
    """Each row's value as a code from 0, with a code for missing too."""
    codes: Ints = np.unique(column.data, return_inverse=True)[1]
    return codes


def holds(right: Mask, changes: Mask, fewest: int, share: float = NEARLY_ALL) -> bool:
    """Whether nearly all rows are right, and those at a change too, since a held key makes any lag look right."""
    return bool(changes.sum() >= fewest and min(right.mean(), right[changes].mean()) >= share)


def decides(source: Ints, target: Ints, changes: Mask, fewest: int, share: float = NEARLY_ALL) -> bool:
    """Whether the target's code can be read off the source's. `changes` are the rows where the target changed."""
    if changes.sum() < fewest or len(source) < ROWS_PER_VALUE * len(np.unique(source)):
        return False
    width = int(target.max()) + 1
    pairs, counts = np.unique(source.astype(np.int64) * width + target, return_counts=True)
    pairs = pairs[np.lexsort((-counts, pairs // width))]
    commonest = pairs[np.unique(pairs // width, return_index=True)[1]]
    usual = np.zeros(int(source.max()) + 1, int)
    usual[commonest // width] = commonest % width
    return holds(usual[source] == target, changes, fewest, share)
