"""What a host needs of a session to carry on where the last one stopped."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from mimica.core.errors import MimicError
from mimica.core.events import Cut, Event, Imported, Learned
from mimica.core.files import fingerprint, is_same_file
from mimica.core.play import Episode, Followed, Receipt, Scene, Serving
from mimica.host.pieces import encoding_of_pieces, whole_lines
from mimica.host.receipts import Receipts
from mimica.journal import Journal
from mimica.session import screening
from mimica.session.history import History
from mimica.session.importing import earlier_import

SKIPPED_AFTER_A_CRASH = 100_000
"""A game may hold the number of a decision that was never stored, and no other decision may get it."""


@dataclass
class Past:
    history: History = field(default_factory=History)
    receipts: dict[str, Receipts] = field(default_factory=dict)
    episodes: list[Episode] = field(default_factory=list)
    last_host: Serving = field(default_factory=lambda: Serving(False, 1))

    def apply(self, event: Event) -> None:
        if not isinstance(event, Scene):
            self.history.apply([event])
        match event:
            case Receipt():
                self.receipts.setdefault(event.client, Receipts(event.client)).restore(event)
            case Episode():
                self.episodes.append(event)
            case Serving():
                self.last_host = event

    def place_in(self, log: Path) -> Followed:
        """How much of a log the session has already, from an earlier host or from an import."""
        places = [Followed(str(log), 0, 0, 0)]
        with contextlib.suppress(OSError, MimicError), log.open("rb") as file:
            for place in self.history.followed.values():
                is_same = is_same_file(Path(place.path), log)
                if is_same and fingerprint(file, place.offset) == place.fingerprint:
                    places.append(replace(place, path=str(log)))
            imports = self.history.imports
            file.seek(0)
            data = file.read(max((imported.size for imported in imports), default=0))
            if earlier := earlier_import(data, imports):
                offset, lines = _end_of(earlier, data[: earlier.size])
                places.append(Followed(str(log), offset, lines, fingerprint(file, offset)))
        return max(places, key=lambda place: place.offset)


def _end_of(imported: Imported, data: bytes) -> tuple[int, int]:
    """In bytes and in lines. A last line that was only half written, and so gave no pair, is still to come."""
    encoding = encoding_of_pieces(data, imported.name)
    lines = data.decode(encoding, "replace").count("\n")
    return len(data if imported.last_line > lines else whole_lines(data, encoding)), lines


def resume(journal: Journal) -> Past:
    """Take over the session, with every pair learned unless it is frozen."""
    past = Past()
    if journal.claim():
        for event in journal.read():
            past.apply(event)
    history, last = past.history, past.last_host
    latest = history.decisions.last_number
    events: list[Event] = [Serving(True, max(last.next_decision, latest + 1) + SKIPPED_AFTER_A_CRASH * last.started)]
    events += [*screening.opening_steps(history), *screening.pending(history)]
    standing = history.ledger.standing()
    if standing.trained != history.recording.extent and not standing.settings.frozen:
        events += [Cut(), Learned(history.recording.extent)]
    journal.append(events)
    for event in events:
        past.apply(event)
    return past
