"""Rescuing the sound events of a damaged session."""

import contextlib
import itertools
import shutil
import sqlite3
import tempfile
from pathlib import Path

import msgspec

from mimica.data.bookmarks import Bookmark
from mimica.data.events import Change, Event, LogImported, Retrain
from mimica.data.pair_table import Pair, PairTable
from mimica.data.play_events import FollowPosition, Receipt, Scene
from mimica.data.wording import count
from mimica.storage import codec, packing
from mimica.storage.database import DamagedSession
from mimica.storage.journal import Journal
from mimica.storage.pictures import Picture
from mimica.util.errors import MimicError

GIVE_UP_AFTER = 20_000
"""Unreadable ids in a row, past which the file is taken to have ended."""
LARGEST_PAGE = 65536
NEXT_ROW = "SELECT id, body, checksum, type FROM events WHERE id > ? LIMIT 1"


def salvage(damaged: Path, target: Path) -> None:
    """Write what can still be read to a new session. The damaged file is left as it is."""
    if target.exists():
        raise MimicError(f"{target} already exists. Give the rescued session a new name.")
    source = Journal(damaged)
    try:
        events = source.read_into(list)
    except DamagedSession:
        events = _made_consistent(_sound_events(damaged))
    if not events:
        raise MimicError(f"Nothing in {damaged.name} can still be read. Import its logs into a new session.")
    with contextlib.closing(Journal(target, create=True)) as journal:
        journal.claim()
        ids = (event.picture for event in events if isinstance(event, Scene) and event.picture)
        pictures = (Picture.of(id_, image) for id_ in ids if (image := source.image(id_)))
        journal.append_rows(itertools.chain(packing.packed(events), pictures))


def _made_consistent(events: list[Event]) -> list[Event]:
    """Make what is left agree with itself: no import claims pairs that are gone, and all pairs are learned."""
    consistent: list[Event] = []
    whole: set[str | None] = {None}
    unlearned = 0
    for place, event in enumerate(events):
        incomplete = f"incomplete {place}"  # In place of a digest: no file has it, and no other import.
        if isinstance(event, LogImported) and (lost := event.pairs - unlearned) > 0:
            warning = (
                f"{count(lost, 'pair')} of {event.name} could not be rescued. Importing it again adds all it held."
            )
            event = msgspec.structs.replace(event, sha256=incomplete, warnings=(*event.warnings, warning))
        if isinstance(event, LogImported):
            # The tail of a log whose start was lost must not vouch for the whole log.
            event = event if event.grew_from in whole else msgspec.structs.replace(event, sha256=incomplete)
            whole.add(event.sha256)
        if isinstance(event, PairTable | Pair):
            unlearned += len(event) if isinstance(event, PairTable) else 1
        elif isinstance(event, LogImported | Retrain):
            unlearned = 0
        consistent.append(event)
    if unlearned:
        consistent.append(
            Retrain(max((event.id for event in events if isinstance(event, Change)), default=0) + 1, tunes=True)
        )
    return consistent


def _sound_events(damaged: Path) -> list[Event]:
    """Read whichever events can still be read, from a temporary copy."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        for side in ("", "-wal"):
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(f"{damaged}{side}", f"{copy}{side}")
        with copy.open("ab") as file:
            file.write(bytes(-copy.stat().st_size % LARGEST_PAGE))
        with contextlib.closing(sqlite3.connect(copy)) as db:
            # Without this, SQLite refuses any file that is shorter than its header says.
            db.execute("PRAGMA writable_schema=ON")
            events, after, failures, has_gap, lost_pairs = list[Event](), 0, 0, False, False
            while failures < GIVE_UP_AFTER:
                try:
                    row = db.execute(NEXT_ROW, (after,)).fetchone()
                except sqlite3.Error:
                    row = (after + 1, None, None, "pairs")
                if row is None:
                    break
                sound = codec.decode(row[1], row[2])
                has_gap |= bool(failures) and sound is not None
                if lost_pairs and sound and not any(isinstance(event, PairTable | Pair) for event in sound):
                    # These follow the pairs that they vouch for, which are the ones that were just lost.
                    sound = [event for event in sound if not isinstance(event, Receipt | FollowPosition)]
                lost_pairs = sound is None and (lost_pairs or row[3] in ("pairs", *packing.LOOSE))
                after, failures = (after + 1, failures + 1) if sound is None else (max(row[0], after + 1), 0)
                events += sound or []
            return list(map(_detached, events)) if has_gap else events


def _detached(event: Event) -> Event:
    """Detach a bookmark from its moment: after a gap, the same numbers would name another pair and companion."""
    if isinstance(event, Bookmark) and event.point:
        return msgspec.structs.replace(event, row=None, decision=None)
    return event
