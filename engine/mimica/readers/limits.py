"""How large a log may be. Past these, reading it would exhaust a desktop's memory."""

from collections.abc import Sequence

from mimica.data.events import SkippedLine
from mimica.data.values import MAX_FEATURES
from mimica.util.errors import MimicError

MAX_ROWS = 5_000_000
MAX_VALUES = 120_000_000
"""About 6 GB of memory while a table is read, and room for a million rows of over a hundred features."""
MAX_BYTES = 1_000_000_000
"""Once unpacked."""
MAX_LINE = 16_000_000
"""The bytes in one line, or in one record of a JSON list."""
MAX_COLUMNS = 16_384
"""Ignored or not. As many as a spreadsheet has."""
MAX_COLUMNS_IN_USE = MAX_FEATURES + 128
"""A table with more has too many features, whichever columns are its action, unless some are ignored."""
MAX_SKIPPED = 100_000
USUAL_SAMPLE = 500_000


class TooLarge(MimicError):
    """A log past a limit. Where `can_sample`, a sample of `sample` rows should fit."""

    def __init__(self, cause: str, way_out: str, can_sample: bool = False, sample: int = USUAL_SAMPLE) -> None:
        super().__init__(f"{cause} {way_out}")
        self.cause, self.can_sample, self.sample = cause, can_sample, sample


def rows_that_fit(width: int = 1, row_bytes: float = 1) -> int:
    """The most rows of this size that are within every limit."""
    return min(MAX_ROWS, MAX_VALUES // max(width, 1), int(MAX_BYTES / max(row_bytes, 1)))


def limit_rows(name: str, rows: int, can_sample: bool, fitting: int | None = None, is_all: bool = True) -> None:
    """Refuses too many rows. `fitting` is how many a sample may have. Unless `is_all`, counting stopped early."""
    if rows > MAX_ROWS:
        found = f"{rows:,}" if is_all else f"more than {MAX_ROWS:,}"
        raise _refusal(f"{name} has {found} rows, and the limit is {MAX_ROWS:,}.", can_sample, fitting or MAX_ROWS)


def limit_values(
    name: str, rows: int, width: int, can_sample: bool, fitting: int | None = None, is_all: bool = True
) -> None:
    if rows * width > MAX_VALUES:
        found = f"{rows * width:,} values ({rows:,} rows of {width:,})" if is_all else f"over {MAX_VALUES:,} values"
        raise _refusal(
            f"{name} has {found}, and the limit is {MAX_VALUES:,}.", can_sample, fitting or rows_that_fit(width)
        )


def limit_table(name: str, rows: int, width: int, most_columns: int) -> None:
    """Refuses a table that is too large, in a format that cannot be sampled without being held."""
    limit_columns(name, width, most_columns)
    limit_rows(name, rows, can_sample=False)
    limit_values(name, rows, width, can_sample=False)


def too_many_bytes(name: str, size: int | None, can_sample: bool, fitting: int = MAX_ROWS) -> TooLarge:
    """The error for a log past `MAX_BYTES`. `size` is None where reading stopped at the limit."""
    limit = _megabytes(MAX_BYTES)
    found = f"more than {limit}" if size is None else _megabytes(size)
    return _refusal(f"{name} holds {found} of data, and the limit is {limit}.", can_sample, fitting)


def too_long(name: str, line: int, what: str = "line") -> MimicError:
    return MimicError(
        f"{name}, line {line:,}: the {what} is longer than {_megabytes(MAX_LINE)}, which is the limit. Delete it, or "
        f"save the log with one pair in each {what}."
    )


def limit_columns(name: str, columns: int, most: int = MAX_COLUMNS) -> None:
    if columns > MAX_COLUMNS:
        raise MimicError(
            f"{name} has more than {MAX_COLUMNS:,} columns, which is the limit. Save it with fewer: at most "
            f"{MAX_FEATURES:,} can be features."
        )
    if columns > most:
        raise MimicError(
            f"{name} has {columns:,} columns, and the limit is {MAX_FEATURES:,} features. Leave the rest out with "
            "--ignore, or save it with fewer."
        )


def limit_skipped(name: str, skipped: Sequence[SkippedLine], rows: int) -> None:
    """Refuses a file whose lines are nearly all unusable, since listing them would take minutes."""
    if len(skipped) > max(MAX_SKIPPED, 10 * rows):
        raise MimicError(
            f"{name} has more than {MAX_SKIPPED:,} lines that cannot be used, and few that can. "
            f"Line {skipped[0].line}: {skipped[0].reason}. Mend the file, or open another log."
        )


def _refusal(cause: str, can_sample: bool, fitting: int) -> TooLarge:
    if not can_sample:
        way_out = f"Split it, or save it as Parquet, CSV or JSON Lines and open that with --sample {USUAL_SAMPLE}."
        return TooLarge(cause, way_out)
    digits = str(max(1, fitting * 9 // 10))
    sample = min(USUAL_SAMPLE, int(digits[0].ljust(len(digits), "0")))
    return TooLarge(cause, f"Open an even sample of it with --sample {sample}, or split it.", True, sample)


def _megabytes(size: int) -> str:
    return f"{-(-size // 1_000_000):,} MB"
