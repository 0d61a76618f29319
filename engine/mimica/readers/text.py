"""From a path to text."""

import re
from pathlib import Path

import chardet

from mimica.core.errors import MimicError

FORMATS = "Mimic reads JSON Lines, CSV and ARFF logs, and .mimic sessions."
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")

# A crash leaves runs of zero bytes where the file system had not caught up.
_PADDING = re.compile(b"\0\0\0\0+")


def read_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise MimicError(f"{path} is a folder. Pick one log inside it.")
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise MimicError(f"There is no file at {path}. Check the name and the folder.") from None
    except OSError as error:
        raise MimicError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from None


def decode(data: bytes, name: str) -> str:
    written = _PADDING.sub(b"", data).rstrip(b"\0")
    encoding = chardet.detect(written, include_encodings=ENCODINGS, max_bytes=len(written) or 1)["encoding"]
    if encoding is None:
        raise MimicError(f"{name} is a binary file, not a text log. {FORMATS} Save it as one of those.")
    text = data.decode(encoding, "replace").replace("\0", "")
    if not text or text.isspace():
        raise MimicError(f"{name} is empty. Record some play into it, or open another log.")
    return text
