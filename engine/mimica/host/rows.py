"""A growing table's rows. Each piece is read as a short log of its own, under the table's head."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mimica.data.events import SkippedLine
from mimica.host.log_messages import Numbered, features_of, pair_messages, parts_of
from mimica.readers import Log, table_of_text
from mimica.util.errors import MimicError

ROWS_OF_CONTEXT = 32

Columns = tuple[Sequence[str], Sequence[str]]
"""The action's columns, and those to leave out."""


class Piece(NamedTuple):
    """What some new lines of a table hold, numbered as in the whole log."""

    pairs: list[Numbered]
    skipped: list[SkippedLine]
    enumerations: list[dict[str, Any]]
    parts: list[dict[str, Any]]
    warnings: tuple[str, ...]


class Rows:
    """Parses a growing table a piece at a time, remembering the header that later rows need."""

    def __init__(self, path: Path, columns: Columns) -> None:
        self.lines = 0
        self._path, self._columns = path, columns
        self._head: list[str] = []
        """The header and the first rows, without which later rows could not be read."""
        self._headers: dict[int, set[str]] | None = None
        """The letters of each line above the first row, by its length."""
        self._repeated_headers: dict[str, str] = {}
        """The header as it last came again, since a later run may have its columns in another order."""

    def read(self, text: str) -> Piece:
        """Reads the next lines. Raises `MimicError` if the table cannot be read so far."""
        context = [*self._head, *self._repeated_headers.values()]
        above, shift = len(context), self.lines - len(context)
        try:
            log = self._log("\n".join([*context, *_lines(text), ""]))
        except MimicError as error:
            renumbered = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + shift * (int(n[0]) > above)), str(error))
            raise MimicError(renumbered) from None
        return Piece(
            [(line + shift, message) for line, message in pair_messages(log) if line > above],
            [SkippedLine(entry.line + shift, entry.reason) for entry in log.skipped if entry.line > above],
            [feature for feature in features_of(log) if "values" in feature],
            parts_of(log),
            () if self.lines else log.warnings,
        )

    def advance(self, text: str) -> None:
        """Note the lines that are in the session."""
        for line in _lines(text):
            self.lines += 1
            if self._headers is None:
                self._head.append(line)
                self._close_head()
            elif (known := self._headers.get(len(line.strip()))) and (letters := _letters(line)) in known:
                self._repeated_headers[letters] = line

    def _close_head(self) -> None:
        last = self._head[-ROWS_OF_CONTEXT:]
        if len(self._head) % ROWS_OF_CONTEXT or any(line.lstrip().startswith(("@", "%")) for line in last):
            return
        with contextlib.suppress(MimicError):
            first_row = self._log("\n".join([*self._head, ""])).lines[0]
            self._headers = {}
            for line in self._head[: first_row - 1]:
                self._headers.setdefault(len(line.strip()), set()).add(_letters(line))

    def _log(self, text: str) -> Log:
        return table_of_text(text, self._path).to_log(*self._columns)


def _lines(text: str) -> list[str]:
    """As the readers count them: Python's own CSV writer ends a line with two carriage returns on Windows."""
    return re.split(r"\r\n?|\n", text)[:-1]


def _letters(line: str) -> str:
    return "".join(sorted(line.strip().casefold()))
