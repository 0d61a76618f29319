"""Rescuing the sound events of a damaged session."""

import contextlib
import itertools
import shutil
import sqlite3
import tempfile
from pathlib import Path

from mimica.data.events import Event
from mimica.data.pair_table import Pair, PairTable
from mimica.data.play_events import FollowPosition, Receipt, Scene
from mimica.storage import codec, packing
from mimica.storage.database import DamagedSession
from mimica.storage.gaps import Gap, made_consistent
from mimica.storage.journal import Journal
from mimica.storage.pictures import Picture
from mimica.util.errors import MimicError

GIVE_UP_AFTER = 20_000
"""Unreadable ids in a row, past which the file is taken to have ended."""
LARGEST_PAGE = 65536
NEXT_ROW = "SELECT id, body, checksum, type FROM events WHERE id > ? LIMIT 1"
WITH_PAIRS, WITH_DECISIONS = ("pairs", *packing.LOOSE), ("batch", "packed", "decided")
"""The types of row that may hold these."""


def salvage(damaged: Path, target: Path) -> None:
    """Write what can still be read to a new session. The damaged file is left as it is."""
    if target.exists():
        raise MimicError(f"{target} already exists. Give the rescued session a new name.")
    source = Journal(damaged)
    try:
        events = source.read_into(list)
    except DamagedSession:
        events = made_consistent(_sound_events(damaged), damaged.name)
    if not events:
        raise MimicError(f"Nothing in {damaged.name} can still be read. Import its logs into a new session.")
    with contextlib.closing(Journal(target, create=True)) as journal:
        journal.claim()
        ids = (event.picture for event in events if isinstance(event, Scene) and event.picture)
        pictures = (Picture.of(id_, image) for id_ in ids if (image := source.image(id_)))
        journal.append_rows(itertools.chain(packing.packed(events), pictures))


def _sound_events(damaged: Path) -> list[Event | Gap]:
    """Read whichever events can still be read, with the gaps between them, from a temporary copy."""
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
            events, gaps, after = list[Event | Gap](), list[Gap](), 0
            while len(gaps) < GIVE_UP_AFTER:
                try:
                    row = db.execute(NEXT_ROW, (after,)).fetchone()
                except sqlite3.Error:
                    row = (after + 1, None, None, "batch")
                if row is None:
                    break
                if (sound := codec.decode(row[1], row[2])) is None:
                    gaps.append(Gap(None if row[3] in WITH_PAIRS else 0, row[3] in WITH_DECISIONS))
                    after += 1
                    continue
                lost_pairs = any(gap.pairs is None for gap in gaps)
                if lost_pairs and not any(isinstance(event, PairTable | Pair) for event in sound):
                    # These follow the pairs that they vouch for, which are the ones that were just lost.
                    sound = [event for event in sound if not isinstance(event, Receipt | FollowPosition)]
                events += [*gaps, *sound]
                gaps, after = [], max(row[0], after + 1)
            return events
