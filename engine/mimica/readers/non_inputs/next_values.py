"""Columns that hold another column's value from the next row, such as `next_obs`."""

import re
from functools import cached_property

from mimica.data.schema import Column
from mimica.readers.non_inputs.evidence import (
    EARLIER,
    FEW_VALUES,
    FEWEST_CHANGES,
    FEWEST_ROWS,
    LATER,
    NEARLY_ALL,
    Sample,
    Suspect,
    tokens_of,
    value_count,
    vocabulary,
    words_of,
)

NEXT_VALUE, MAY_BE_NEXT_VALUE = "is from the next row", "may be from the next row"
MATCHING_SHARE = 0.7
"""The share of rows that must match where the two names do, since logs often do not mark where an episode ends."""
FIRST_LOOK = 64
MOST_SEARCHED = 16
"""How many columns with no namesake are compared with every other one, which in a wide table is slow."""

_WHOLE_STATE = vocabulary("obs observation observations state states s")
_STATE = _WHOLE_STATE | vocabulary("score reward x y z pos position vx vy velocity speed hp health lives done")
_PREVIEW = vocabulary(
    "piece block tetromino shape card tile bubble ball gem fruit note arrow wave enemy spawn obstacle pipe platform "
    "gate checkpoint waypoint corner target goal order item queue preview"
)
"""Things that a game shows before they arrive."""
_NEXT_STATE = re.compile(r"^(?:obs|state|s)(?:2|_|'|_tp1)(?=\.|_\d)", re.IGNORECASE)
"""What replay buffers call the next state, before a component's name."""
_OF_TIME = LATER | EARLIER | vocabulary("current cur curr now before old pre")


def _in_full(name: str) -> str:
    return _NEXT_STATE.sub("next_obs", name)


def _words(name: str) -> frozenset[str]:
    return words_of(_in_full(name))


def _subject(name: str) -> tuple[str, ...]:
    """What a column is about, whenever that is: the same for `next_state.hp`, `hp_before` and `hp`."""
    return tuple(token for token in tokens_of(_in_full(name)) if token not in _OF_TIME and token not in _WHOLE_STATE)


def _group(name: str) -> str:
    """`next_obs` for `next_obs.3`, `next_obs_3` and `next_obs.pos.x`."""
    return _in_full(name).partition(".")[0].rstrip("0123456789[]_ ")


class NextValues:
    """Finds such columns. Only the name tells one from a column that looks back, or from a preview."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._named = [column for column in sample.pairs.columns if _words(column.name) & LATER]

    def check(self, column: Column) -> Suspect | None:
        if not _words(column.name) & LATER or len(column) < FEWEST_ROWS:
            return None
        name, other = column.name, self._matches.get(column.name)
        is_in_next_state = bool(words_of(_group(name)) & _WHOLE_STATE)
        if words_of(name) & _PREVIEW and not is_in_next_state:
            return None
        # The parts of a next state that have not changed yet show nothing themselves.
        is_part = _group(name) in self._proved_groups and (is_in_next_state or _subject(name) in self._by_subject)
        repeats_the_row = self._proved_groups and 2 * len(self._matches) > len(self._present_columns)
        if is_part or (other and repeats_the_row and not words_of(other.name) & EARLIER):
            return Suspect(name, NEXT_VALUE, True)
        is_doubtful = other or (is_in_next_state and name == _in_full(name) and _subject(name) in self._by_subject)
        return Suspect(name, MAY_BE_NEXT_VALUE) if is_doubtful else None

    @cached_property
    def _present_columns(self) -> list[Column]:
        return [column for column in self._sample.pairs.columns if not _words(column.name) & LATER]

    @cached_property
    def _by_subject(self) -> dict[tuple[str, ...], list[Column]]:
        columns: dict[tuple[str, ...], list[Column]] = {}
        for column in self._present_columns:
            columns.setdefault(_subject(column.name), []).append(column)
        return columns

    @cached_property
    def _matches(self) -> dict[str, Column]:
        """For each column that is named as later, the one whose next value it holds."""
        paired = [column for column in self._named if _subject(column.name) in self._by_subject]
        others = [column for column in self._named if _subject(column.name) not in self._by_subject]
        found = ((column.name, self._match(column)) for column in (*paired, *others[:MOST_SEARCHED]))
        return {name: other for name, other in found if other}

    @cached_property
    def _proved_groups(self) -> set[str]:
        def is_proof(column: Column, other: Column) -> bool:
            words = _words(column.name)
            if words_of(other.name) & EARLIER or (words & _PREVIEW and not words & _WHOLE_STATE):
                return False
            return bool(words & _STATE) or (column.is_number and value_count(column) > FEW_VALUES)

        return {_group(c.name) for c in self._named if c.name in self._matches and is_proof(c, self._matches[c.name])}

    def _match(self, column: Column) -> Column | None:
        if namesakes := self._by_subject.get(_subject(column.name)):
            return next((other for other in namesakes if self._predicts(column, other, MATCHING_SHARE)), None)
        others = (other for other in self._present_columns if self._may_predict(column, other))
        return next((other for other in others if self._predicts(column, other, NEARLY_ALL)), None)

    def _may_predict(self, column: Column, other: Column) -> bool:
        """A quick test of `_predicts`, on the last few rows."""
        if not (column.is_number and other.is_number):
            return column.feature.kind is other.feature.kind
        earlier, later = self._sample.earlier[-FIRST_LOOK:], self._sample.later[-FIRST_LOOK:]
        return bool(2 * (column.data[earlier] == other.data[later]).sum() > len(later))

    def _predicts(self, column: Column, other: Column, share: float) -> bool:
        """Whether `column` holds the next value of `other`, judged where that changes."""
        earlier, later = self._sample.earlier, self._sample.later
        own, theirs = column.coerced(other.feature).data[earlier], other.data[later]
        changes = (theirs != other.data[earlier]) & ~column.missing()[earlier] & ~other.missing()[later]
        right = own == theirs
        return bool(changes.sum() >= FEWEST_CHANGES and right[changes].mean() >= share)
