"""How large a log may be. Past these, reading it would exhaust a desktop's memory."""

from mimica.core.errors import MimicError

MAX_ROWS = 5_000_000
MAX_VALUES = 120_000_000
"""About 6 GB of memory while a table is read, and room for a million rows of over a hundred features."""
MAX_BYTES = 1_000_000_000
"""Once unpacked."""
USUAL_SAMPLE = 500_000


class TooLarge(MimicError):
    """A log past a limit. Where `can_sample`, a sample of `sample` rows should fit."""

    def __init__(self, message: str, can_sample: bool = False, sample: int = USUAL_SAMPLE) -> None:
        super().__init__(message)
        self.can_sample, self.sample = can_sample, sample


def limit_rows(name: str, rows: int, can_sample: bool) -> None:
    if rows > MAX_ROWS:
        raise _refusal(f"{name} has {rows:,} rows, and the limit is {MAX_ROWS:,}.", can_sample, MAX_ROWS)


def limit_values(name: str, rows: int, width: int, can_sample: bool) -> None:
    if rows * width > MAX_VALUES:
        cause = f"{name} has {rows * width:,} values ({rows:,} rows of {width:,}), and the limit is {MAX_VALUES:,}."
        raise _refusal(cause, can_sample, MAX_VALUES // width)


def too_many_bytes(name: str, size: int | None, can_sample: bool, row_bytes: float = 1) -> TooLarge:
    """`size` is None where reading stopped at the limit."""
    limit = _megabytes(MAX_BYTES)
    found = f"more than {limit}" if size is None else _megabytes(size)
    cause = f"{name} holds {found} of data, and the limit is {limit}."
    return _refusal(cause, can_sample, int(MAX_BYTES / max(row_bytes, 1)))


def _refusal(cause: str, can_sample: bool, rows_that_fit: int) -> TooLarge:
    if not can_sample:
        way_out = f"Split it, or save it as Parquet, CSV or JSON Lines and open that with --sample {USUAL_SAMPLE}."
        return TooLarge(f"{cause} {way_out}")
    fitting = str(max(1, min(rows_that_fit, MAX_ROWS) * 9 // 10))
    sample = min(USUAL_SAMPLE, int(fitting[0].ljust(len(fitting), "0")))
    return TooLarge(f"{cause} Open an even sample of it with --sample {sample}, or split it.", True, sample)


def _megabytes(size: int) -> str:
    return f"{-(-size // 1_000_000):,} MB"
