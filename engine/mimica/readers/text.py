"""Decoding a log's bytes into text and lines.

chardet picks the encoding from all of a log's bytes, or all of a sample's. A followed log's is settled by its first
lines that are not plain ASCII. Any other code page, or a mixture, is read as Windows-1252 with a warning.
"""

import codecs
import re
from collections.abc import Iterator, Sequence

from mimica.data.schema import Ints
from mimica.util.errors import MimicError

# Each further code page makes some short Western European logs read wrongly.
ASCII_COMPATIBLE = ("ascii", "utf-8", "cp1252")
ENCODINGS = (*ASCII_COMPATIBLE, "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")

SNIFF_LENGTH = 65_536
"""How many characters at the start of a log are searched for signs of its format."""
PIECE = 2**18
"""How many bytes are decoded at once."""

DAMAGE_MARK = "\0"
"""Left in a line that has a run of zero bytes or undecodable bytes inside it. Readers skip such a line as `DAMAGED`."""
DAMAGED = (
    "it has bytes that are not text, as when a game crashes or writes another encoding; "
    "retype the line, or save the log as UTF-8"
)
MARK_DAMAGE = "mimica.mark_damage"
"""The codec error handler that marks undecodable bytes as a run of zeros inside the line would."""
codecs.register_error(MARK_DAMAGE, lambda error: (f"\ufffd{DAMAGE_MARK * 4}\ufffd", error.end))

# A crash leaves runs of zero bytes where the file system had not caught up.
_CRASH_PADDING = re.compile(b"\0\0\0\0+")
_ZEROS = re.compile("\0+")
# A log that was piped from a console has the codes that coloured it.
_COLOUR_CODE = "\x1b\\[[0-9;:]*[mK]"
_NON_ASCII_WORD = re.compile(r"\w{0,20}[^\0-\x7f][^\s,;\"]{0,20}")


def detect_encoding(data: bytes, candidates: Sequence[str] = ENCODINGS) -> str | None:
    """The codec that chardet picks from all of `data`, or None if it is binary."""
    import chardet  # Slow to import, and not needed for sessions.

    written = _CRASH_PADDING.sub(b"", data) if 0 in data else data
    written = re.sub(_COLOUR_CODE.encode(), b"", written) if b"\x1b" in written else written
    found = chardet.detect(written, include_encodings=candidates, max_bytes=len(written) or 1, compat_names=False)
    return found["encoding"]


def require_encoding(data: bytes, name: str) -> str:
    """As `detect_encoding`, but refuses a binary file."""
    if encoding := detect_encoding(data):
        return encoding
    raise MimicError(
        f"{name} is a binary file, not a text log. Mimic reads JSON, CSV, ARFF, Parquet, Excel, SQLite, NumPy and "
        "HDF5 logs, Unity and Godot recordings, and .mimic sessions. Save it as one of those."
    )


def decode_lines(data: bytes, encoding: str) -> str:
    """The text of some whole lines of a log."""
    return _without_padding(data.decode(encoding, MARK_DAMAGE))


def code_page_warning(text: str, encoding: str, name: str) -> str | None:
    """A warning if `text` has letters that were read as Windows-1252, which another code page may pass for."""
    if encoding != "cp1252" or text.isascii() or not (word := _NON_ASCII_WORD.search(text)):
        return None
    return (
        f"{name} is not UTF-8, so it was read as Western European text, as in “{word[0]}”. "
        "If letters look wrong, save it as UTF-8."
    )


def empty_log_error(name: str) -> MimicError:
    return MimicError(f"{name} is empty. Record some play into it, or open another log.")


class Text:
    """A log's text, decoded a piece at a time so that it is not held beside its bytes."""

    def __init__(self, data: bytes, name: str, encoding: str | None = None, is_truncated: bool = False) -> None:
        """If it `is_truncated`, a last line with no line break is marked as damaged: a number may have lost digits."""
        self._data, self._name, self._is_truncated = data, name, is_truncated
        self._encoding = encoding or require_encoding(data, name)
        self.warning: str | None = None
        """The `code_page_warning` of the pieces decoded so far."""
        self.share_decoded = 0.0
        if all(piece.isspace() or not piece for piece in self.pieces()):
            raise empty_log_error(name)

    def pieces(self, scale: int = 1) -> Iterator[str]:
        """The text of `scale` times `PIECE` bytes at a time. All pieces but the last end in a line feed."""
        decoder, held, size = codecs.getincrementaldecoder(self._encoding)(MARK_DAMAGE), list[str](), scale * PIECE
        for start in range(0, len(self._data), size):
            letters = decoder.decode(self._data[start : start + size])
            self.share_decoded = start / len(self._data)
            # A run of zeros means the same however long it is.
            lines, feed, rest = (letters if letters.lstrip("\0") else letters[:4]).rpartition("\n")
            if feed:
                yield self._finished("".join([*held, lines, feed]))
                held = []
            held.append(rest)
        if last := self._finished("".join([*held, decoder.decode(b"", final=True)])):
            yield last + DAMAGE_MARK * (self._is_truncated and not last.endswith("\r"))

    def _finished(self, piece: str) -> str:
        self.warning = self.warning or code_page_warning(piece, self._encoding, self._name)
        return _without_padding(piece)

    def start(self, length: int) -> str:
        """The first whole lines: at least `length` characters, if it has so many."""
        gathered = ""
        for piece in self.pieces():
            if len(gathered := gathered + piece) >= length:
                break
        return gathered

    def whole(self) -> str:
        """All of it, as far as it goes even if it is truncated."""
        return "".join(self.pieces()).removesuffix(DAMAGE_MARK)


def _without_padding(text: str) -> str:
    """Drops byte-order marks, colour codes, zeros at either end of a line, and those that end a string."""

    def mark_or_drop(zeros: re.Match[str]) -> str:
        before, after = text[zeros.start() - 1 : zeros.start()], text[zeros.end() : zeros.end() + 1]
        return DAMAGE_MARK if len(zeros[0]) >= 4 and before not in "\r\n" and after not in "\r\n" else ""

    text = text.replace("\ufeff", "")
    text = re.sub(_COLOUR_CODE, "", text) if "\x1b" in text else text
    return _ZEROS.sub(mark_or_drop, text) if "\0" in text else text


def with_line_feeds(text: str) -> str:
    """With every line break as a line feed."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def lines_of(text: str) -> list[str]:
    """The lines, each with a line feed if it was ended. `splitlines` would also break at what may be in a name."""
    text = with_line_feeds(text)
    if text.isspace() and text.endswith("\n"):
        return ["\n"] * text.count("\n")
    *lines, last = text.split("\n")
    return [line + "\n" for line in lines] + [last] * bool(last)


def line_numbers(lines: int, true_numbers: Ints | None) -> Sequence[int]:
    """The numbers of so many lines: from 1, or for a sample their `true_numbers` in the whole file."""
    if true_numbers is None:
        return range(1, lines + 1)
    numbers: list[int] = true_numbers[:lines].tolist()
    # Damaged text may decode to more lines than its bytes had.
    return numbers if len(numbers) == lines else [*numbers, *range(numbers[-1] + 1, numbers[-1] + 1 + lines)][:lines]
