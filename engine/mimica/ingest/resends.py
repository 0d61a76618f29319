"""Finding the resent lines of a log that is read whole."""

import re
from collections.abc import Iterable

import numpy as np

from mimica.data.schema import Ints
from mimica.ingest.stream import Stream
from mimica.protocol.framing import Line
from mimica.protocol.messages import HelloMessage, Refusal
from mimica.protocol.parsing import parse

_SEQ = re.compile(r'"seq"\s*:\s*"?(\d+)')


class SeqScan:
    """A quick search of a log's text for a `seq` that comes twice. Most logs have none, and need no `find_resends`."""

    def __init__(self) -> None:
        self._found: list[Ints] = []

    def note(self, text: str) -> None:
        if '"seq"' in text:
            self._found.append(np.array(list(map(hash, _SEQ.findall(text))), np.int64))

    def repeat(self) -> bool:
        return bool(self._found) and not np.diff(np.sort(np.concatenate(self._found))).all()


def find_resends(lines: Iterable[str], stream: Stream | None = None) -> dict[int, str | None]:
    """The numbers, from 1, of the lines that repeat a `seq`. Each has why it is refused, or None if it says the same.

    Give a `stream` to have it know these lines when later ones come.
    """
    stream, resends = stream or Stream(), dict[int, str | None]()
    for number, text in enumerate(lines, 1):
        if ('"seq"' in text or '"hello"' in text) and (parsed := parse(Line(number, text.encode(errors="replace")))):
            try:
                if not stream.take(parsed):
                    resends[number] = None
                elif isinstance(parsed.message, HelloMessage):
                    stream.greet(parsed.message)
            except Refusal as refusal:
                if refusal.code == "seq_conflict":
                    resends[number] = refusal.reason
    return resends
