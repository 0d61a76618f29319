"""What a host needs of a session to carry on where the last one stopped."""

import contextlib
import time
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from mimica.data.events import Event, LogImported, ModelUpdated, RunStarted, TrainingStarted
from mimica.data.play_events import Episode, FollowPosition, HostRun, Receipt, Scene
from mimica.host.pieces import encoding_of_pieces, whole_lines
from mimica.ingest.receipts import Receipts
from mimica.session import default_ignores
from mimica.session.history import History
from mimica.session.importing.one_log import earlier_import
from mimica.storage import Journal
from mimica.util.errors import MimicError
from mimica.util.files import fingerprint, is_same_file

SKIPPED_AFTER_A_CRASH = 100_000
"""How many decision numbers to skip. A game may hold one that was never stored, and no other may get it."""


@dataclass
class ResumeState:
    """A session's history, with the receipts, episodes and run that the last host left."""

    history: History = field(default_factory=History)
    receipts: dict[str, Receipts] = field(default_factory=dict)
    episodes: list[Episode] = field(default_factory=list)
    last_host: HostRun = field(default_factory=lambda: HostRun(False, 1))

    def apply(self, event: Event) -> None:
        if not isinstance(event, Scene):
            self.history.apply([event])
        match event:
            case Receipt():
                self.receipts.setdefault(event.client, Receipts(event.client)).restore(event)
            case Episode():
                self.episodes.append(event)
            case HostRun():
                self.last_host = event

    def place_in(self, log: Path) -> FollowPosition:
        """How much of a log the session has already, from an earlier host or from an import."""
        places = [FollowPosition(str(log), 0, 0, 0)]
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
                places.append(FollowPosition(str(log), offset, lines, fingerprint(file, offset)))
        return max(places, key=lambda place: place.offset)


def _end_of(imported: LogImported, data: bytes) -> tuple[int, int]:
    """In bytes and in lines. A last line that was only half written, and so gave no pair, is still to come."""
    encoding = encoding_of_pieces(data, imported.name)
    lines = data.decode(encoding, "replace").count("\n")
    return len(data if imported.last_line > lines else whole_lines(data, encoding)), lines


def resume(journal: Journal) -> ResumeState:
    """Take over the session, with every pair learned unless it is frozen."""
    past = ResumeState()
    if journal.claim():
        for event in journal.read():
            past.apply(event)
    history, last = past.history, past.last_host
    latest = history.stored.decisions.last_number
    events: list[Event] = [HostRun(True, max(last.next_decision, latest + 1) + SKIPPED_AFTER_A_CRASH * last.started)]
    events += [RunStarted(time.time(), len(history.stored.decisions))]
    events += [*default_ignores.initial_steps(history), *default_ignores.pending(history)]
    config = history.change_log.config()
    if config.trained != history.recording.extent and not config.settings.frozen:
        events += [TrainingStarted(), ModelUpdated(history.recording.whole.extent, tunes=True)]
    journal.append(events)
    for event in events:
        past.apply(event)
    return past
