"""Features, and the typed column that holds one."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mimica.data.append_buffer import AppendBuffer, AppendBuffers
from mimica.data.values import Value, as_number, as_text, parse_boolean, parse_number

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

MISSING = -1
"""The code of a missing boolean or category. A missing number is NaN."""

BOOLEAN_VALUES = ("false", "true")
TEXT_BATCH_SIZE = 2**15
"""Texts encoded in one call. A call over a million would keep Python's lock from the window."""


class Kind(StrEnum):
    NUMBER = "number"
    BOOLEAN = "boolean"
    CATEGORY = "category"


@dataclass(frozen=True)
class Feature:
    """A column's name, its kind and, unless it is a number, its possible values."""

    name: str
    kind: Kind
    values: tuple[str, ...] = ()
    """What each code stands for. Values are only ever appended, so a code keeps its meaning."""
    enumerated: bool = False
    """Whether the source declared the values in order, so that their positions mean something."""

    @staticmethod
    def boolean(name: str) -> "Feature":
        return Feature(name, Kind.BOOLEAN, BOOLEAN_VALUES)

    @cached_property
    def native(self) -> type:
        return {Kind.NUMBER: float, Kind.BOOLEAN: bool, Kind.CATEGORY: str}[self.kind]

    @cached_property
    def _codes(self) -> dict[str, int]:
        return dict(zip(self.values, itertools.count()))

    @cached_property
    def _spellings(self) -> dict[float | str, str]:
        """How this category spells the numbers and booleans among its values."""
        spellings: dict[float | str, str] = {}
        for value in reversed(self.values):
            if (number := parse_number(value)) is not None:
                spellings[number] = value
            elif parse_boolean(value) is not None:
                spellings[value.lower()] = value
        return spellings

    def coerce(self, value: Value) -> Value:
        """The value as this feature would hold it. Text that is no number is a missing number."""
        kind = type(value)
        if value is None or (kind is self.native and (value in self._codes if kind is str else value == value)):
            return value
        if self.kind is Kind.NUMBER:
            number = as_number(value)
            return None if math.isnan(number) else number
        text = as_text(value)
        if self.kind is Kind.BOOLEAN:
            truth = {"1": True, "0": False}.get(text, parse_boolean(text))
            return text if truth is None else truth
        if text in self._codes:
            return text
        number_or_word = parse_number(text)
        return self._spellings.get(text.lower() if number_or_word is None else number_or_word, text)

    def extends(self, other: "Feature") -> bool:
        """Whether the other's numbers or codes mean the same here."""
        return self.kind is other.kind and self.values[: len(other.values)] == other.values

    def code(self, value: Value) -> int:
        """The code of a coerced value. One that was never seen gets the next free code."""
        if value is None:
            return MISSING
        if type(value) is bool and self.native is bool:
            return int(value)
        return self._codes.get(value if type(value) is str else as_text(value), len(self.values))

    def value(self, code: int) -> Value:
        if code == MISSING:
            return None
        return bool(code) if self.kind is Kind.BOOLEAN and code < 2 else self.values[code]


@dataclass(frozen=True, eq=False)
class Column:
    """One feature's values: float64 for a number, int32 codes for anything else. Others may share `data`."""

    feature: Feature
    data: NDArray[Any]
    other_kinds: tuple["Column", ...] = ()
    """For a number: a column of the booleans and one of the text that were among its values, if there were any."""
    as_sent: bool = False
    """Whether its kind is still to be inferred, so that a join must keep each value as it is."""
    amounts: Floats | None = None
    """For actions that are an axis's ranges: each row's number."""

    @staticmethod
    def of_numbers(name: str, numbers: Any) -> "Column":
        return Column(Feature(name, Kind.NUMBER), np.asarray(numbers, np.float64))

    @staticmethod
    def of_texts(name: str, texts: Sequence[str | None]) -> "Column":
        codes: dict[str | None, int] = {None: MISSING}
        data = np.empty(len(texts), np.int32)
        for start in range(0, len(texts), TEXT_BATCH_SIZE):
            part = texts[start : start + TEXT_BATCH_SIZE]
            for text in dict.fromkeys(part):
                codes.setdefault(text, len(codes) - 1)
            data[start : start + len(part)] = np.fromiter(map(codes.__getitem__, part), np.int32, len(part))
        return Column(Feature(name, Kind.CATEGORY, tuple(text for text in codes if text is not None)), data)

    @staticmethod
    def empty(feature: Feature, length: int) -> "Column":
        if feature.kind is Kind.NUMBER:
            return Column(feature, np.full(length, np.nan))
        return Column(feature, np.full(length, MISSING, np.int32))

    @property
    def name(self) -> str:
        return self.feature.name

    @property
    def is_number(self) -> bool:
        return self.feature.native is float

    def __len__(self) -> int:
        return len(self.data)

    def missing(self) -> Mask:
        mask: Mask = np.isnan(self.data) if self.is_number else self.data == MISSING
        return mask

    @cached_property
    def seen(self) -> tuple[str, ...]:
        """The values of a boolean or a category that some row has."""
        if self.parts != (self,):
            used = {value for part in self.parts for value in part.seen}
            return tuple(value for value in self.feature.values if value in used)
        return tuple(itertools.compress(self.feature.values, self.value_counts()))

    def value_counts(self) -> Ints:
        return np.bincount(self.data + 1, minlength=len(self.feature.values) + 1)[1:]

    @cached_property
    def has_missing(self) -> bool:
        return any(bool(self.missing().any()) if part is self else part.has_missing for part in self.parts)

    @cached_property
    def limits(self) -> tuple[float, float, bool]:
        """The least and the greatest of its finite numbers, and whether they are all whole."""
        if self.parts != (self,):
            lows, highs, wholes = zip(*(part.limits for part in self.parts), strict=True)
            return min(lows), max(highs), all(wholes)
        numbers = self.data if (is_finite := np.isfinite(self.data)).all() else self.data[is_finite]
        is_whole = all((part == np.floor(part)).all() for part in (numbers[:100], numbers))
        return float(numbers.min(initial=np.inf)), float(numbers.max(initial=-np.inf)), is_whole

    @property
    def parts(self) -> tuple["Column", ...]:
        """Columns that hold its values between them, in any order, and are at hand without copying."""
        return (self,)

    def share_data(self, same: NDArray[Any]) -> None:
        """Replace its array with another that has the very same values, to share memory."""
        assert type(self) is Column
        object.__setattr__(self, "data", same)

    def cell(self, row: int) -> Any:
        return self.data.item(row)

    def at(self, rows: Ints | slice) -> NDArray[Any]:
        return self.data[rows] if isinstance(rows, slice) else self.data.take(rows)

    def value(self, row: int) -> Value:
        cell = self.cell(row)
        if self.is_number:
            return None if math.isnan(cell) else float(cell)
        return self.feature.value(cell)

    @property
    def numbers(self) -> Floats:
        """`amounts`, for a column that is known to have them."""
        assert self.amounts is not None
        return self.amounts

    def amount(self, row: int) -> float | None:
        return None if self.amounts is None or math.isnan(self.amounts[row]) else float(self.amounts[row])

    def differs_from(self, other: "Column") -> Mask:
        """The rows where two columns of actions differ, in the action or in its amount."""
        differs: Mask = self.data != other.recoded(self.feature, other.feature.values).data
        if self.amounts is None or other.amounts is None:
            return differs
        return differs | (np.abs(self.amounts - other.amounts) > 0)

    def take(self, rows: Ints | Mask | slice) -> "Column":
        if isinstance(rows, slice) and rows == slice(None):
            return self
        rows = as_indices(rows)
        other_kinds = tuple(other.take(rows) for other in self.other_kinds)
        amounts = None if self.amounts is None else self.amounts[rows]
        return Column(self.feature, self.at(rows), other_kinds, self.as_sent, amounts)

    def renamed(self, name: str) -> "Column":
        if name == self.name:
            return self
        other_kinds = tuple(other.renamed(name) for other in self.other_kinds)
        return Column(replace(self.feature, name=name), self.data, other_kinds, self.as_sent, self.amounts)

    def by_kind(self) -> dict[Kind, "Column"]:
        """Its own values and those of other kinds, as a plain column for each kind."""
        return {column.feature.kind: column for column in (Column(self.feature, self.data), *self.other_kinds)}

    def value_as_sent(self, row: int) -> Value:
        """As `value`, but a value of another kind is returned, and not taken as missing."""
        return next((value for column in (*self.other_kinds, self) if (value := column.value(row)) is not None), None)

    def map_codes(self, per_value: Iterable[Any], missing: Any, dtype: type) -> NDArray[Any]:
        """Map each row's code through a table that has one entry per value."""
        return np.array([*per_value, missing], dtype).take(self.data)

    def texts(self) -> list[str | None]:
        texts: list[str | None] = self.map_codes(self.feature.values, None, object).tolist()
        return texts

    def coded(self) -> "Column":
        """A number column as a category of its numbers' spellings."""
        if not self.is_number:
            return self
        numbers, codes = np.unique(self.data, return_inverse=True)
        values = tuple(as_text(number) for number in numbers[~np.isnan(numbers)].tolist())
        data = np.where(np.isnan(self.data), MISSING, codes).astype(np.int32)
        return Column(Feature(self.name, Kind.CATEGORY, values), data)

    def spelled(self) -> "Column":
        """As `coded`, with the values of other kinds put back in their rows."""
        column = self.coded()
        for extra in self.other_kinds:
            other = extra.recoded(column.feature, extra.feature.values)
            column = Column(other.feature, np.where(extra.missing(), column.data, other.data)).trimmed()
        return column

    def coerced(self, feature: Feature) -> "Column":
        """This column in another feature's kind and codes, with any new values appended."""
        if feature == self.feature:
            return self
        if feature.kind is Kind.NUMBER:
            if self.is_number:
                return Column(feature, self.data)
            numbers = (as_number(self.feature.value(code)) for code in range(len(self.feature.values)))
            return Column(feature, self.map_codes(numbers, np.nan, np.float64))
        source = self.spelled()
        texts = [as_text(value) for value in map(feature.coerce, source.feature.values)]  # type: ignore[arg-type]
        return source.recoded(feature, texts)

    def recoded(self, feature: Feature, texts: Sequence[str | None]) -> "Column":
        """Give each of this column's values the text at its place, in `feature`'s codes."""
        if new := [text for text in dict.fromkeys(texts) if text not in feature._codes and text is not None]:
            feature = replace(feature, values=(*feature.values, *new))
        codes = list(map(feature._codes.get, texts, itertools.repeat(MISSING)))  # type: ignore[arg-type]
        if codes == list(range(len(codes))) and self.data.dtype == np.int32:
            return Column(feature, self.data, amounts=self.amounts)
        return Column(feature, self.map_codes(codes, MISSING, np.int32), amounts=self.amounts)

    def overwritten(
        self, changes: Sequence[tuple[Ints | int, str | None]], amounts: Sequence[Floats | float | None] = ()
    ) -> "Column":
        """A copy with these texts at these rows, and for an axis these amounts. Any new values are appended."""
        new = Column.of_texts(self.name, [text for _, text in changes])
        new, data = new.recoded(self.feature, new.feature.values), self.data.copy()
        for (rows, _), code in zip(changes, new.data.tolist(), strict=True):
            data[rows] = code
        own = None if self.amounts is None else self.amounts.copy()
        for (rows, _), amount in zip(changes, amounts, strict=False):
            if own is not None:
                own[rows] = amount
        return Column(new.feature, data, amounts=own)

    def trimmed(self) -> "Column":
        """A copy without the undeclared values that no row uses."""
        if self.other_kinds:
            return replace(
                self, other_kinds=tuple(other.trimmed() for other in self.other_kinds if not other.missing().all())
            )
        if self.feature.kind is not Kind.CATEGORY or self.feature.enumerated:
            return self
        if len(seen := self.seen) == len(self.feature.values) and self.data.dtype == np.int32:
            return Column(self.feature, self.data, amounts=self.amounts)
        codes = np.append((self.value_counts() > 0).cumsum() - 1, MISSING).astype(np.int32)
        return Column(replace(self.feature, values=seen), codes.take(self.data), amounts=self.amounts)


def as_indices(rows: Ints | Mask | slice) -> Ints | slice:
    return rows if isinstance(rows, slice) or rows.dtype != bool else np.flatnonzero(rows)  # type: ignore[return-value]


def combine_kinds(columns: Sequence[Column]) -> Column:
    """One column from several of the same rows, each with the values of one kind."""
    by_kind = {c.feature.kind: c for c in columns if c.feature.enumerated or not c.missing().all()}
    if len(by_kind) < 2:
        return next(iter(by_kind.values()), columns[0])
    numbers = by_kind.pop(Kind.NUMBER, None) or Column.empty(Feature(columns[0].name, Kind.NUMBER), len(columns[0]))
    return Column(numbers.feature, numbers.data, tuple(by_kind[kind] for kind in Kind if kind in by_kind))


def join_columns(parts: Sequence[Column], buffer: AppendBuffer | None = None) -> Column:
    """One column after another, in the narrowest kind that holds them all, unless some part is `as_sent`."""
    if len(parts) == 1:
        return parts[0]
    if not any(part.as_sent or part.other_kinds for part in parts):
        return _join_widened(parts, buffer)
    pieces = [part.by_kind() for part in parts]

    def of_kind(kind: Kind, buffer: AppendBuffer | None = None) -> Column:
        feature = next(piece[kind].feature for piece in pieces if kind in piece)
        sized = zip(pieces, map(len, parts), strict=True)
        return _join_widened([p[kind] if kind in p else Column.empty(feature, n) for p, n in sized], buffer)

    first, *others = (kind for kind in Kind if any(kind in piece for piece in pieces))
    if any(part.as_sent for part in parts):
        joined = combine_kinds([of_kind(first, buffer), *map(of_kind, others)]) if others else of_kind(first, buffer)
        return replace(joined, as_sent=True)
    if not (joined := _join_widened(parts, buffer)).is_number:
        return joined
    pieces = [piece if part.is_number else {} for piece, part in zip(pieces, parts, strict=True)]
    return replace(
        joined, other_kinds=tuple(of_kind(kind) for kind in others if any(kind in piece for piece in pieces))
    )


def _join_widened(parts: Sequence[Column], buffer: AppendBuffer | None) -> Column:
    features = [part.feature for part in parts]
    if len({feature.kind for feature in features}) > 1:
        features = [part.feature for part in parts if not part.missing().all()] or features[:1]
    kinds = {feature.kind for feature in features}
    kind = next(kind for kind in (Kind.CATEGORY, Kind.NUMBER, Kind.BOOLEAN) if kind in kinds)
    alike = [feature for feature in features if feature.kind is kind]
    values = tuple(dict.fromkeys(itertools.chain.from_iterable(feature.values for feature in alike)))
    joined, pieces = replace(alike[0], values=values), []
    for part in parts:
        same_coding = part.feature.kind is kind and not part.is_number
        if same_coding and part.data.dtype == np.int32 and joined.extends(part.feature):
            pieces.append(part.data)
            continue
        piece = part.recoded(joined, part.feature.values) if same_coding else part.coerced(joined)
        joined = piece.feature
        pieces.append(piece.data)
    data = np.concatenate(pieces) if buffer is None else buffer.join(pieces)
    if all(part.amounts is None for part in parts):
        return Column(joined, data)
    amounts = [np.full(len(part), np.nan) if part.amounts is None else part.amounts for part in parts]
    return Column(joined, data, amounts=np.concatenate(amounts))


def join_tables(
    tables: Sequence[tuple[int, Sequence[Column]]], buffers: AppendBuffers | None = None
) -> tuple[Column, ...]:
    """Join (length, columns) tables by name. A feature is missing where a table lacks it."""
    named = [(length, {column.name: column for column in columns}) for length, columns in tables]
    features: dict[str, Feature] = {}
    for _, columns in tables:
        for column in columns:
            features.setdefault(column.name, column.feature)
    return tuple(
        join_columns(
            [table[name] if name in table else Column.empty(feature, n) for n, table in named],
            None if buffers is None else buffers[name],
        )
        for name, feature in features.items()
    )
