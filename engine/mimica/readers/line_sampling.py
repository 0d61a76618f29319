"""Runs of lines from a text log that is too large to hold."""

import codecs
import hashlib
import io
from collections.abc import Iterator, Sequence

import numpy as np

from mimica.data.schema import Ints
from mimica.readers import limits
from mimica.readers.reader import LineStructure
from mimica.readers.source import Source
from mimica.readers.text import MARK_DAMAGE, require_encoding
from mimica.util.errors import Progress

_ZEROS = bytes(8)
"""A run of zero bytes, as a crash leaves, means the same however much longer it is."""


class LineSampler:
    """Counts a log's lines and takes some, as bytes, so that only those which are kept need decoding."""

    def __init__(self, source: Source, structure: LineStructure) -> None:
        self.source, self.structure = source, structure
        encoding = require_encoding(source.head, source.name)
        self._utf16 = encoding if encoding.startswith("utf-16") else None
        self._ending = b"\n" if b"\n" in source.head or b"\r" not in source.head else b"\r"

    def count(self, progress: Progress) -> tuple[int, int, str]:
        """How many lines and bytes there are, and a digest of them."""
        lines, size, digest = 0, 0, hashlib.sha256()
        for block in self._blocks(progress, "Counting the rows"):
            lines, size = lines + _count(block), size + len(block)
            digest.update(block)
        return lines, size, digest.hexdigest()

    def take(self, runs: Sequence[range], progress: Progress) -> tuple[bytes, Ints]:
        """The lines of these runs, counted from 0, and the control lines between them; and each one's number."""
        data, numbers, first = io.BytesIO(), [], 0
        for block in self._blocks(progress, "Taking a sample"):
            stop = first + _count(block)
            wanted = [range(max(run.start, first) - first, min(run.stop, stop) - first) for run in runs]
            if any(wanted) or (self.structure.control_keyword and self.structure.control_keyword in block.lower()):
                lines = block.split(b"\n")
                places = {place for run in wanted for place in run} | _control_lines(lines, self.structure)
                for place in (kept := sorted(places)):
                    data.write(lines[place] + b"\n" * (place < len(lines) - 1))
                numbers.append(first + 1 + np.array(kept, int))
            if data.tell() > limits.MAX_BYTES:
                fitting = limits.rows_that_fit(self.structure.width, data.tell() / sum(map(len, numbers)))
                raise limits.too_many_bytes(f"The sample of {self.source.name}", None, True, fitting)
            first = stop
        return data.getvalue(), np.concatenate(numbers)

    def _with_line_feeds(self, block: bytes) -> bytes:
        if b"\r" in block and (self.structure.breaks_at_returns or self._ending == b"\r"):
            return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return block

    def _blocks(self, progress: Progress, stage: str) -> Iterator[bytes]:
        """Whole lines that end in line feeds, about a piece at a time."""
        pieces = self.source.pieces(progress, stage)
        if self._utf16:  # In UTF-16, the byte that ends a line is also half of other letters.
            pieces = (text.encode() for text in codecs.iterdecode(pieces, self._utf16, MARK_DAMAGE))
        waiting, lines = bytearray(), 0
        for piece in pieces:
            if waiting.endswith(_ZEROS) and piece.count(0) == len(piece):
                continue
            if cut := piece.rfind(self._ending) + 1:
                yield self._with_line_feeds(bytes(waiting) + piece[:cut])
                waiting.clear()
                lines += piece.count(self._ending)
            waiting += piece[cut:]
            if len(waiting) > limits.MAX_LINE:
                raise limits.too_long(self.source.name, lines + 1)
        if waiting:
            yield self._with_line_feeds(bytes(waiting))


def _count(block: bytes) -> int:
    return block.count(b"\n") + (not block.endswith(b"\n"))


def _control_lines(lines: Sequence[bytes], structure: LineStructure) -> set[int]:
    if not structure.control_keyword:
        return set()
    lowered = enumerate(map(bytes.lower, lines))
    return {at for at, line in lowered if structure.control_keyword in line and structure.is_control_line(line)}
