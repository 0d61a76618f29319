"""Whose pairs are whose, where a game has several characters.

Names are exact. A feature called `character` stays a feature if it is inside `state`, if the session already has it, or
with `--use character`. An agent with no name goes by its character's.
"""

from dataclasses import dataclass, replace

import numpy as np

from mimica.data.action_forms import in_own_shape
from mimica.data.column_mapping import ColumnMapping
from mimica.data.pair_table import PairTable
from mimica.data.schema import MISSING, Column, Ints, Kind
from mimica.data.values import State, action_text

SHARED = ""
"""In place of a character: the pairs and the teaching that name none, and so are for every one."""
MAX_CHARACTERS = 64


def character_in(state: State, mapping: ColumnMapping, otherwise: str = SHARED) -> str:
    """The character that a state names in the column chosen for that, or else `otherwise`, or else the default one."""
    named = action_text(state.get(mapping.character)) if mapping.character else None
    return named or otherwise or mapping.default_character


def with_character_column(pairs: PairTable, column: str | None) -> PairTable:
    return pairs.with_character(pairs.by_name[column].coded()) if column in pairs.by_name else pairs


def with_characters(pairs: PairTable, mapping: ColumnMapping) -> PairTable:
    """The pairs with the characters that the mapping gives them."""
    pairs = with_character_column(pairs, mapping.character)
    return pairs.as_character(mapping.default_character) if mapping.default_character else pairs


def character_counts(pairs: PairTable, mapping: ColumnMapping) -> dict[str, int]:
    """How many recorded pairs each character has, in the order that they came. Those with none are left out."""
    if (named := with_characters(pairs, mapping).character) is None:
        return {}
    named = _own_values(named)
    return dict(zip(named.feature.values, named.value_counts().tolist(), strict=True))


def rows_by_character(pairs: PairTable) -> dict[str, Ints]:
    if (named := pairs.character) is None:
        return {SHARED: np.arange(len(pairs))}
    return {
        str(named.feature.value(code) or SHARED): np.flatnonzero(named.data == code)
        for code in np.unique(named.data).tolist()
    }


@dataclass(frozen=True, eq=False)
class OwnRows:
    """Which of a session's pairs one character learns from: its own, and those that name none.

    Its companion numbers them from 0. Whatever is stored, typed or printed has the session's numbers.
    """

    rows: Ints | None = None
    """None where it has them all."""
    total: int = 0

    @staticmethod
    def of(pairs: PairTable, character: str | None) -> "OwnRows":
        if character is None or (named := pairs.character) is None:
            return ALL_ROWS
        return OwnRows(np.flatnonzero(named.missing() | (named.data == named.feature.code(character))), len(pairs))

    @property
    def is_subset(self) -> bool:
        return self.rows is not None

    def in_session(self, row: int) -> int:
        """The session's number for one of its rows. Reinforcement pairs come after the rest in both."""
        if self.rows is None:
            return row
        return int(self.rows[row]) if row < len(self.rows) else self.total + row - len(self.rows)

    def all_in_session(self, rows: Ints) -> Ints:
        return rows if self.rows is None else self.rows[rows]

    def before(self, row: int) -> int:
        """How many of its pairs come before a row of the session."""
        return row if self.rows is None else int(self.rows.searchsorted(row))

    def own(self, row: int) -> int | None:
        """Its number for a row of the session, unless that is another character's."""
        return own if self.in_session(own := self.before(row)) == row else None

    def select(self, pairs: PairTable) -> PairTable:
        """Its pairs, with no trace of a feature, a value, an action or a shape that only the others have."""
        if self.rows is None:
            return pairs
        own = pairs.only(self.rows)
        columns = (
            column if column.feature.enumerated else _own_values(column)
            for column, whole in zip(own.columns, pairs.columns, strict=True)
            if column.other_kinds or not column.missing().all() or whole.missing().all()
        )
        action = _own_values(own.action)
        if own.action.feature.enumerated:
            action = action.recoded(replace(own.action.feature, values=own.action.seen), action.feature.values)
        own = replace(
            own,
            columns=tuple(columns),
            action=action,
            agent=_own_values(own.agent),
            context=_own_values(own.context),
            character=own.character and _own_values(own.character),
            session_rows=self.rows,
        )
        return in_own_shape(own)


ALL_ROWS = OwnRows()


def _own_values(column: Column) -> Column:
    """A category with only the values that its rows have, in the order that they came, so that later rows only add."""
    if column.feature.kind is not Kind.CATEGORY:
        return column
    codes, firsts = np.unique(column.data, return_index=True)
    values = tuple(column.feature.values[code] for code in codes[np.argsort(firsts)].tolist() if code != MISSING)
    used = set(values)
    texts = [text if text in used else None for text in column.feature.values]
    return column.recoded(replace(column.feature, values=values), texts)
