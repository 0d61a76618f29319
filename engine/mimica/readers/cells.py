"""Rows of text cells, gathered into typed columns. CSV and ARFF share this."""

import itertools
import re
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mimica.data.action_columns import no_action
from mimica.data.column_names import distinct_names
from mimica.data.events import SkippedLine
from mimica.data.inference import BLANKS, boolean_if_spelled, settle
from mimica.data.number_formats import could_be_decimal_commas, decimal_mark, read_number, reads_two_ways
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Feature, Ints, Kind
from mimica.data.values import as_text, parse_number, without_numpy
from mimica.data.wording import count, listing
from mimica.readers.declared_parts import action_of_parts
from mimica.readers.headings import ACTION, OWN, Heading, headings_of, meant
from mimica.readers.pair_fields import set_field
from mimica.readers.table import BLOCK, CUT_OFF, Table, non_number_warning
from mimica.readers.vectors import vector_parts
from mimica.util.errors import Progress

UNCLOSED_QUOTE = "a quotation mark in it is never closed"

_MARK_SAMPLE = 2000
"""The first so many cells show which decimal mark the file uses."""
_MISSING_WORDS = sorted({spelled for blank in BLANKS for spelled in (blank, blank.upper(), blank.title())})
_ESCAPED_FORMULA = re.compile(r"^'(?=[=+\-@])")


def unescape_formula(text: str) -> str:
    """Drops the apostrophe that keeps a spreadsheet from running a cell as a formula."""
    return _ESCAPED_FORMULA.sub("", text)


def wrong_width(cells: Sequence[str], width: int, separator: str, is_unended: bool) -> str:
    """Why a row with too many or too few cells is skipped."""
    if is_unended and len(cells) < width:
        return CUT_OFF
    reason = f"it has {count(len(cells), 'value')} where there should be {width}"
    has_split_numbers = separator == "," and could_be_decimal_commas(cells, width)
    return f"{reason}, perhaps because of a decimal comma" if has_split_numbers else reason


class TableBuilder:
    """Collects rows of text as Arrow arrays, and makes a `Table` of them."""

    def __init__(self, names: Sequence[str], is_csv: bool = False) -> None:
        import pyarrow.compute  # Slow to import, and not needed for JSON or sessions.

        self._arrow, self._compute, self._trim = pyarrow, pyarrow.compute, pyarrow.compute.utf8_trim_whitespace
        self._is_csv = is_csv
        """In a CSV an apostrophe may escape a formula."""
        self.absent: tuple[str, ...] = ("",) if is_csv else ("", "?")
        """The cells that are missing even in a category."""
        self.warnings: list[str] = []
        self.names = distinct_names(names, self.warnings)
        self._headings = headings_of(self.names)
        self.lines = array("q")
        self.skipped: list[SkippedLine] = []
        self._cells: list[str] = []
        self._blocks: list[list[Any]] = [[] for _ in names]

    def add(self, line: int, cells: list[str]) -> None:
        self.lines.append(line)
        self._cells += cells
        if not len(self.lines) % BLOCK:
            self._flush()

    def add_columns(self, lines: Ints, columns: Sequence[Any]) -> None:
        """Adds many rows, given as an Arrow array of text for each column."""
        self._flush()
        self.lines.frombytes(lines.astype(np.int64).tobytes())
        self._add_block(columns)

    def _flush(self) -> None:
        if self._cells:
            cells, width = self._arrow.array(self._cells, self._arrow.string()), len(self.names)
            self._add_block([cells.take(np.arange(place, len(cells), width)) for place in range(width)])
            self._cells = []

    def _add_block(self, columns: Sequence[Any]) -> None:
        for blocks, cells in zip(self._blocks, columns, strict=True):
            blocks.append(cells)

    def table(self, progress: Progress, unended_line: int, declared: Mapping[int, Feature] | None = None) -> Table:
        """The typed columns. `unended_line` is the last line's number if no line break ends it, and else 0."""
        self._flush()
        # A column at a time, so that the cells are never all held twice.
        no_cells = [self._arrow.array([], self._arrow.string())]
        texts = [self._arrow.concat_arrays(self._blocks.pop(0) or no_cells) for _ in self.names]
        first_rows = zip(
            *(self._trim(cells[: _MARK_SAMPLE // len(texts) + 1]).to_pylist() for cells in texts), strict=True
        )
        first_cells = itertools.islice(itertools.chain.from_iterable(first_rows), _MARK_SAMPLE)
        if self.lines and self.lines[-1] == unended_line:
            if self._ends_mid_word(last_column := self._trim(texts[-1])):
                self.skipped.append(SkippedLine(self.lines.pop(), CUT_OFF))
                texts = [cells[:-1] for cells in texts]
            elif self._may_end_mid_number(last_column):
                self.warnings.append(
                    f"Line {unended_line} may have been cut off: no line break ends it, and its last value is shorter "
                    "than others in that column. It was kept. If it is not whole, delete it."
                )
        headed = list(zip(self._headings, texts, strict=True))
        by_name = {heading.name: (heading, cells) for heading, cells in headed if heading.is_feature}
        table = Table(PairTable.empty(), np.array(self.lines, int), skipped=self.skipped, warnings=self.warnings)
        table.written = lambda c: self._written(*by_name[c.name]) if c.name in by_name else c.coded()
        table.names_features = any(each.tag and each.name.casefold() == "character" for each, _ in by_name.values())
        sample = zip(first_cells, itertools.cycle(self._headings))
        mark, columns = decimal_mark(cell for cell, heading in sample if not heading.holds_text), []
        for place, (heading, cells) in enumerate(headed):
            progress("Working out the features", place / len(headed))
            if heading.is_feature:
                columns += self._typed(table, heading, cells, mark, (declared or {}).get(place))
        table.pairs = PairTable.of(columns, no_action(len(self.lines)))
        for heading, cells in headed:
            if not (heading.is_feature or heading.is_part):
                self._set_action_or_field(table, heading, cells, mark)
        if parts := [(each.tag, self._part(each, cells, mark)) for each, cells in headed if each.is_part]:
            action, shape = action_of_parts(parts)
            table.pairs, table.has_own_action = replace(table.pairs, action=action, shape=shape), True
        return table

    def _part(self, heading: Heading, cells: Any, mark: str | None) -> Column:
        """One part of the action as it is written, but for an axis's decimal commas."""
        column = self._written(heading, cells)
        if heading.holds_text or (decimal_mark(column.feature.values) or mark) != ",":
            return column
        texts = [text if (n := read_number(text, ",")) is None else as_text(n) for text in column.feature.values]
        return column.recoded(replace(column.feature, values=()), texts)

    def _set_action_or_field(self, table: Table, heading: Heading, cells: Any, mark: str | None) -> None:
        if heading.tag == ACTION:
            table.pairs = replace(table.pairs, action=self._written(heading, cells))
            table.has_own_action = table.action_is_final = True
        elif heading.holds_text:
            set_field(table, self._written(heading, cells))
        else:
            # It is no feature, so what is wrong with it could not be left until it is used as one.
            notes = Table(table.pairs, table.lines)
            (seconds,) = self._typed(notes, Heading(OWN + heading.name, Kind.NUMBER), cells, mark or ".", None)
            set_field(table, Column.of_numbers(heading.name, seconds.data))
            table.warnings += notes.column_warnings.values()

    def _ends_mid_word(self, cells: Any) -> bool:
        """Whether the last cell is a new word that is only the start of an earlier one."""
        last, earlier = cells[-1].as_py(), cells[:-1].unique().to_pylist()
        is_word = bool(last) and parse_number(last) is None
        return is_word and last not in earlier and any(value.startswith(last) for value in earlier)

    def _may_end_mid_number(self, cells: Any) -> bool:
        """Whether the last cell is a number that is shorter than another. That is no proof that it was cut off."""
        last, longest = cells[-1].as_py(), cells[int(self._compute.utf8_length(cells).to_numpy().argmax())].as_py()
        are_numbers = (all(read_number(text, mark) is not None for text in (f"{last}0", longest)) for mark in ".,")
        return len(last) < len(longest) and any(are_numbers)

    def _written(self, heading: Heading, cells: Any) -> Column:
        """The cells as a category, spelled as in the file."""
        encoded = cells.dictionary_encode()
        texts = [
            unescape_formula(text) if self._is_csv else text for text in self._trim(encoded.dictionary).to_pylist()
        ]
        feature = Feature(heading.name, Kind.CATEGORY)
        values = [None if text in self.absent else (meant(text) or None) if heading.tag else text for text in texts]
        return Column(feature, encoded.indices.to_numpy()).recoded(feature, values)

    def _plain_numbers(self, cells: Any, mark: str | None) -> Any:
        """The column as numbers, converted all at once, or None where some cell needs a closer look."""
        for clean in (False, True):
            # The first cells are tried alone, since a cast that fails costs more than one that works.
            if self._cast(cells[:256], mark, clean) is not None:
                numbers = self._cast(cells, mark, clean)
                if numbers is not None and (clean or not np.isnan(numbers).any()):
                    return numbers
        return None

    def _cast(self, cells: Any, mark: str | None, clean: bool) -> Any:
        """Casts text to numbers, or gives None. With `clean`, it allows for spaces, apostrophes and missing values."""
        compute = self._compute
        if mark == ",":
            if compute.any(compute.match_substring(cells, ".")).as_py():
                return None
            cells = compute.replace_substring(cells, ",", ".")
        if clean:
            cells = self._trim(cells)
            if self._is_csv and compute.any(compute.starts_with(cells, "'-")).as_py():
                cells = compute.replace_substring_regex(cells, "^'-", "-")
            cells = compute.if_else(compute.is_in(cells, self._arrow.array(_MISSING_WORDS)), None, cells)
        try:
            return cells.cast(self._arrow.float64()).to_numpy(zero_copy_only=False)
        except self._arrow.ArrowInvalid:
            return None

    def _missing_words(self, heading: Heading, cells: Any, numbers: Any) -> tuple[Column, ...]:
        """The words among numbers that count as missing, such as “None”, in case the column is made a category."""
        if not (gaps := np.isnan(numbers)).any():
            return ()
        words = self._written(heading, self._compute.if_else(gaps, cells, ""))
        return (words,) if words.feature.values else ()

    def _typed(
        self, table: Table, heading: Heading, cells: Any, mark: str | None, declared: Feature | None
    ) -> list[Column]:
        """A column in its kind, or a column for each component of a vector. Warnings go to `table`."""
        name = heading.name
        if heading.tag == Kind.BOOLEAN:
            return [self._written(heading, cells).coerced(Feature.boolean(name))]
        if heading.tag:
            labels = declared if declared and declared.kind == heading.tag else Feature(name, Kind(heading.tag))
            declared = replace(labels, values=tuple(dict.fromkeys(filter(None, map(meant, labels.values)))))
        if declared and declared.kind is Kind.CATEGORY:
            labelled = _labelled(table, self._written(heading, cells), declared)
            return [labelled if heading.tag else boolean_if_spelled(labelled)]
        if (plain := self._plain_numbers(cells, mark)) is not None:
            return [replace(Column.of_numbers(name, plain), other_kinds=self._missing_words(heading, cells, plain))]
        column = self._written(heading, cells)
        values = column.feature.values
        parts = [] if name.casefold() == "action" or heading.tag else vector_parts(column, table)
        if parts and {part.name for part in parts}.isdisjoint(other.name for other in self._headings):
            return parts
        mark = decimal_mark(values) or mark
        numbers = [read_number(without_numpy(value), mark or ".") for value in values]
        typed, non_numbers = settle(column, numbers, bool(declared))
        if non_numbers:
            table.column_warnings[name] = non_number_warning(column, non_numbers, table.lines)
        if typed.is_number and mark is None and (unclear := next(filter(reads_two_ways, values), None)):
            line = table.lines[np.argmax(column.data == values.index(unclear))]
            table.ambiguous[name] = (
                f"line {line}: “{unclear}” in “{name}” could have "
                "a decimal comma or a thousands separator. Save the numbers with decimal points and no "
                "thousands separators, or ignore the column."
            )
        if typed.feature.kind is Kind.CATEGORY and (warning := _numbers_as_text(typed, table)):
            table.column_warnings[name] = warning
        return [typed]


def _labelled(table: Table, column: Column, declared: Feature) -> Column:
    column = column.recoded(replace(declared, name=column.name), column.feature.values)
    values = column.feature.values
    if declared.enumerated and (extra := values[len(declared.values) :]):
        table.warnings.append(f"“{column.name}” uses {listing(extra, most=5)} without declaring them. They were kept.")
    return column


def _numbers_as_text(column: Column, table: Table) -> str | None:
    """A warning for a category that looks meant as numbers: with units, say, or with words among them."""
    values = [value for value in column.feature.values if value.lower() not in BLANKS]
    words = [value for value in values if parse_number(value) is None]
    with_digits = sum(value.lstrip("-+−$€£(")[:1].isdigit() for value in values)
    if not words or 2 * with_digits <= len(values) or (len(words) == len(values) <= 2):
        return None
    line = table.lines[np.argmax(column.data == column.feature.code(words[0]))]
    return (
        f"“{column.name}” was read as a category, because line {line} has “{words[0]}”, which is not a plain "
        "number. If it is a measurement, write plain numbers and leave unknown ones empty."
    )
