"""From a path to text."""

import re
from pathlib import Path

import chardet

from mimica.core.errors import MimicError

FORMATS = "Mimic reads JSON Lines, CSV and ARFF logs, and .mimic sessions."
# Each further code page makes some short Western European logs read wrongly. ASCII is here for speed.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")

HOLE = "\0"
"""Stands where text was lost inside a line, so that the two ends are not read as one row."""
DAMAGED = "part of it was lost, as happens when a game crashes"

# A crash leaves runs of zero bytes where the file system had not caught up.
_PADDING = re.compile(b"\0\0\0\0+")
_ZEROS = re.compile("\0+(?:\ufffd\\Z)?")


def read_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise MimicError(f"{path} is a folder. Pick one log inside it.")
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise MimicError(f"There is no file at {path}. Check the name and the folder.") from None
    except OSError as error:
        raise MimicError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from None


def encoding_of(data: bytes, name: str) -> str:
    written = _PADDING.sub(b"", data).rstrip(b"\0")
    encoding = chardet.detect(written, include_encodings=ENCODINGS, max_bytes=len(written) or 1)["encoding"]
    if encoding is None:
        raise MimicError(f"{name} is a binary file, not a text log. {FORMATS} Save it as one of those.")
    return encoding


def text_of(data: bytes, encoding: str) -> str:
    # Each run that was appended may have brought its own byte-order mark.
    text = data.decode(encoding, "replace").replace("\ufeff", "")
    return _ZEROS.sub(_hole_or_nothing, text) if "\0" in text else text


def decode(data: bytes, name: str) -> tuple[str, list[str]]:
    """The text, and warnings about letters that may be wrong."""
    encoding = encoding_of(data, name)
    text = text_of(data, encoding)
    if not text or text.isspace():
        raise MimicError(f"{name} is empty. Record some play into it, or open another log.")
    if text.isascii() or encoding.lower().startswith("utf"):
        return text, []
    return text, [
        f"{name} is not UTF-8, so it was read as Western European text. If letters look wrong, save it as UTF-8."
    ]


def _hole_or_nothing(zeros: re.Match[str]) -> str:
    """A zero or two only ends a C string, and a run at either end of a line has joined nothing."""
    before, after = zeros.string[zeros.start() - 1 : zeros.start()], zeros.string[zeros.end() : zeros.end() + 1]
    return HOLE if len(zeros[0]) >= 4 and before not in "\r\n" and after not in "\r\n" else ""
