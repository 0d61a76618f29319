"""Runs of lines from a text log that is too large to hold."""

import codecs
import hashlib
import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mimica.data.schema import Ints
from mimica.readers import limits
from mimica.readers.source import Source
from mimica.readers.text import Outline, encoding_of
from mimica.util.errors import Progress

_ZEROS = bytes(8)
"""A run of zero bytes, as a crash leaves, means the same however much longer it is."""


class Excerpt(NamedTuple):
    data: bytes
    numbers: Ints
    """Each line's number in the whole file."""


class Lines:
    """A log's lines as bytes, so that only those which are kept need decoding."""

    def __init__(self, source: Source, outline: Outline) -> None:
        self.source, self.outline = source, outline
        encoding = encoding_of(source.head, source.name)
        self._wide = encoding if encoding.lower().startswith("utf-16") else None
        self._ending = b"\n" if b"\n" in source.head or b"\r" not in source.head else b"\r"

    def survey(self, progress: Progress) -> tuple[int, int, str]:
        """How many lines and bytes there are, and a digest of them."""
        lines, size, digest = 0, 0, hashlib.sha256()
        for block in self._blocks(progress, "Counting the rows"):
            lines, size = lines + _count(block), size + len(block)
            digest.update(block)
        return lines, size, digest.hexdigest()

    def excerpt(self, runs: Sequence[range], progress: Progress) -> Excerpt:
        """The lines of these runs, counted from 0, and those between them that change how they are read."""
        data, numbers, first = io.BytesIO(), [], 0
        for block in self._blocks(progress, "Taking a sample"):
            stop = first + _count(block)
            wanted = [range(max(run.start, first) - first, min(run.stop, stop) - first) for run in runs]
            if any(wanted) or (self.outline.cue and self.outline.cue in block.lower()):
                lines = block.split(b"\n")
                places = {place for run in wanted for place in run} | _steering(lines, self.outline)
                for place in (kept := sorted(places)):
                    data.write(lines[place] + b"\n" * (place < len(lines) - 1))
                numbers.append(first + 1 + np.array(kept, int))
            if data.tell() > limits.MAX_BYTES:
                fitting = limits.rows_that_fit(self.outline.width, data.tell() / sum(map(len, numbers)))
                raise limits.too_many_bytes(f"The sample of {self.source.name}", None, True, fitting)
            first = stop
        return Excerpt(data.getvalue(), np.concatenate(numbers))

    def _plain(self, block: bytes) -> bytes:
        if b"\r" in block and (self.outline.breaks_at_returns or self._ending == b"\r"):
            return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return block

    def _blocks(self, progress: Progress, stage: str) -> Iterator[bytes]:
        """Whole lines that end in line feeds, about a piece at a time."""
        pieces = self.source.pieces(progress, stage)
        if self._wide:  # In UTF-16, the byte that ends a line is also half of other letters.
            pieces = (text.encode() for text in codecs.iterdecode(pieces, self._wide, "replace"))
        waiting, lines = bytearray(), 0
        for piece in pieces:
            if waiting.endswith(_ZEROS) and piece.count(0) == len(piece):
                continue
            if cut := piece.rfind(self._ending) + 1:
                yield self._plain(bytes(waiting) + piece[:cut])
                waiting.clear()
                lines += piece.count(self._ending)
            waiting += piece[cut:]
            if len(waiting) > limits.MAX_LINE:
                raise limits.too_long(self.source.name, lines + 1)
        if waiting:
            yield self._plain(bytes(waiting))


def _count(block: bytes) -> int:
    return block.count(b"\n") + (not block.endswith(b"\n"))


def _steering(lines: Sequence[bytes], outline: Outline) -> set[int]:
    if not outline.cue:
        return set()
    return {at for at, line in enumerate(map(bytes.lower, lines)) if outline.cue in line and outline.steers(line)}
