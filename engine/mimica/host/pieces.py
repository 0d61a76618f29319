"""Reading a log a piece at a time, by finished lines."""

import codecs
from typing import BinaryIO

from mimica.protocol.framing import MAX_LINE
from mimica.readers.text import require_encoding

PIECE, LARGEST_PIECE = 32 * 1024, 4 * MAX_LINE


def encoding_of_pieces(start: bytes, name: str) -> str:
    """The encoding of a log's finished lines, as a codec that needs no byte-order mark, as later pieces have none."""
    encoding = require_encoding(start[: start.rfind(b"\n")], name)
    sixteen = "utf-16-be" if start.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    return {"utf-8-sig": "utf-8", "utf-16": sixteen}.get(encoding, encoding)


def whole_lines(data: bytes, encoding: str) -> bytes:
    newline, end = "\n".encode(encoding), len(data)
    while (end := data.rfind(newline, 0, end)) >= 0:
        if end % len(newline) == 0:
            return data[: end + len(newline)]
    return b""


def piece_at(file: BinaryIO, offset: int, encoding: str, size: int = PIECE) -> bytes:
    """The finished lines from `offset` on, about `size` bytes of them, or a part of a line that is past the limit."""
    for wanted in (size, LARGEST_PIECE):
        file.seek(offset)
        data = file.read(wanted)
        if (lines := whole_lines(data, encoding)) or len(data) < wanted:
            return lines
    return data
