"""What a host needs of a session to carry on where the last one stopped."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from mimica.core.events import Cut, Event, Imported, Learned
from mimica.core.play import Episode, Followed, Receipt, Serving
from mimica.host.follow import fingerprint
from mimica.host.receipts import Receipts
from mimica.journal import Journal
from mimica.session.history import History
from mimica.session.importing import earlier_import

SKIPPED_AFTER_A_CRASH = 100_000
"""A game may hold the number of a decision that was never stored, and no other decision may get it."""


@dataclass
class Past:
    history: History = field(default_factory=History)
    receipts: dict[str, Receipts] = field(default_factory=dict)
    followed: dict[str, Followed] = field(default_factory=dict)
    episodes: list[Episode] = field(default_factory=list)
    last_host: Serving = field(default_factory=lambda: Serving(False, 1))

    def apply(self, event: Event) -> None:
        self.history.apply([event])
        match event:
            case Receipt():
                self.receipts.setdefault(event.client, Receipts(event.client)).restore(event)
            case Followed():
                self.followed[event.path] = event
            case Episode():
                self.episodes.append(event)
            case Serving():
                self.last_host = event

    def place_in(self, log: Path) -> Followed:
        """Where an earlier host stopped following a log, else the end of what was imported from it."""
        start = Followed(str(log), 0, 0, 0)
        if start.path in self.followed:
            return self.followed[start.path]
        imports: list[Imported] = self.history.imports
        with contextlib.suppress(OSError), log.open("rb") as file:
            data = file.read(max((imported.size for imported in imports), default=0))
            if earlier := earlier_import(data, imports):
                return Followed(
                    start.path, earlier.size, data.count(b"\n", 0, earlier.size), fingerprint(file, earlier.size)
                )
        return start


def resume(journal: Journal) -> Past:
    """Take over the session, with every pair learned unless it is frozen."""
    past = Past()
    if journal.claim():
        for event in journal.read():
            past.apply(event)
    history, last = past.history, past.last_host
    latest = history.decisions[len(history.decisions) - 1].number if history.decisions else 0
    events: list[Event] = [Serving(True, max(last.next_decision, latest + 1) + SKIPPED_AFTER_A_CRASH * last.started)]
    standing = history.ledger.standing()
    if standing.trained != history.recording.extent and not standing.settings.frozen:
        events += [Cut(), Learned(history.recording.extent)]
    journal.append(events)
    for event in events:
        past.apply(event)
    return past
