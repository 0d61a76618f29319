"""A table of a SQLite database. The file is only read, and only for as long as it takes to copy it into memory."""

import contextlib
import io
import sqlite3
from pathlib import Path

from mimica.data.values import as_text
from mimica.readers import limits
from mimica.readers.cells import TableBuilder
from mimica.readers.reader import BinaryReader
from mimica.readers.source import Source
from mimica.readers.table import BLOCK, Table
from mimica.readers.table_choice import choose_table
from mimica.storage.database import SQLITE_MAGIC
from mimica.util.errors import MimicError, Progress
from mimica.util.files import sqlite_uri

_OWN_FILES = {b"MIMC": "session", b"MIMP": "playtest"}
"""By the application id in their header."""
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage AND name NOT GLOB 'sqlite_*'"


def read(source: Source, progress: Progress, sample: int | None, most_columns: int) -> Table:
    if own := _OWN_FILES.get(source.head[68:72]):
        raise MimicError(f"{source.name} is a Mimic {own}, not a log. Open it as a {own}, by itself.")
    try:
        with contextlib.closing(sqlite3.connect(":memory:")) as copy:
            _copy(source, copy, progress)
            copy.execute("PRAGMA trusted_schema=OFF")
            copy.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.MAX_LINE)
            copy.text_factory = lambda text: text.decode(errors="replace")
            titles = [title for (title,) in copy.execute(_TABLES).fetchall()]
            filled = [title for title in titles if copy.execute(f"SELECT 1 FROM {_quoted(title)}").fetchone()]
            return _table(copy, *choose_table(source.name, filled, source.table), progress, most_columns)
    except (sqlite3.Error, UnicodeError) as error:
        raise MimicError(
            f"{source.name} is a SQLite database that cannot be read ({error}). If a game has it open, close the "
            "game. Otherwise copy it again, with any -wal or -journal file that is beside it."
        ) from None


READER = BinaryReader((".db", ".sqlite", ".sqlite3"), lambda head: head.startswith(SQLITE_MAGIC), read)


def _copy(source: Source, copy: sqlite3.Connection, progress: Progress) -> None:
    path = source.path.resolve()
    has_log_mode, has_log = source.head[18:19] == b"\2", Path(f"{path}-wal").exists()
    if source.is_packed or not path.is_file() or (has_log_mode and not has_log):
        # SQLite would leave a write-ahead log beside such a file, and memory cannot have one.
        data = bytearray(source.whole_if_within_limit(progress))
        data[18:20] = b"\1\1"
        copy.deserialize(data)
        return
    with contextlib.closing(sqlite3.connect(sqlite_uri(path, "mode=ro"), uri=True, isolation_level=None)) as file:
        # With the lock taken first, a busy database is an error, where `backup` would wait for ever.
        file.execute("BEGIN")
        pages, page_size = (file.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size"))
        if pages * page_size > limits.MAX_BYTES:
            raise limits.too_many_bytes(source.name, pages * page_size, can_sample=False)
        file.backup(copy)


def _table(database: sqlite3.Connection, title: str, name: str, progress: Progress, most_columns: int) -> Table:
    rows = f"FROM {_quoted(title)} NOT INDEXED"  # An index would give them in its own order.
    names = [column[0] for column in database.execute(f"SELECT * {rows} LIMIT 0").description]
    (total,) = database.execute(f"SELECT count(*) {rows}").fetchone()
    limits.limit_table(name, total, len(names), most_columns)
    are_raw = ", ".join(f"max(typeof({_quoted(column)}) = 'blob')" for column in names)
    raw = [
        c for c, is_raw in zip(names, database.execute(f"SELECT {are_raw} {rows}").fetchone(), strict=True) if is_raw
    ]
    if not (names := [column for column in names if column not in raw]):
        raise MimicError(f"{name} holds only raw bytes. Store the play as numbers or text.")
    builder, text = TableBuilder([" ".join(column.split()) for column in names], is_csv=True), io.BytesIO()
    builder.warnings += [f"“{column}” was left out, since it holds raw bytes." for column in raw]
    text.write(f"{title}\n{names}\n".encode())
    for line, row in enumerate(database.execute(f"SELECT {', '.join(map(_quoted, names))} {rows}"), 1):
        if not line % BLOCK:
            progress("Reading the log", line / total)
        cells = ["" if cell is None else as_text(cell) if isinstance(cell, float) else str(cell) for cell in row]
        builder.add(line, cells)
        text.write("\t".join(cells).encode() + b"\n")
        if text.tell() > limits.MAX_BYTES:
            raise limits.too_many_bytes(name, None, can_sample=False)
    table = builder.table(progress, unended_line=0)
    table.name, table.data = name, text.getvalue()
    return table


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
