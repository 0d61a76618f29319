"""The session file: an append-only list of events in SQLite.

`PRAGMA application_id` is the bytes `MIMC`, and `PRAGMA user_version` is the format number. A `checksum` is the CRC-32
of a `body`. These are the tables of format 5:

- `events (id, time, type, checksum, body)` has the events as MessagePack, each with the time of its commit. A `type` is
  the tag of a struct in `mimica.data`, most of them in `events` and `play_events`, whose fields are the body's.
- `pictures (id, checksum, body)` has each PNG or JPEG that a scene names.
- `serving (id, sound_to)` has, while a host serves the file, the last event of its commit before the latest. Unreadable
  events after that are the torn end of a copy, and are left out.

`codec` has four more types. `pairs` is up to 16,384 pairs as zlib-compressed columns, with little-endian float64 for
numbers and int32 codes for the rest. `batch` is one commit of a host, `packed` is several events compressed, and
`commits` is the times of the commits whose rows were rewritten.

Closing a session packs its `pair` and `batch` rows into `pairs` and `packed`, under new ids. A run of pairs ends at
16,384, or at any step, `cut`, `declared`, `keyed` or `shape`, so a model is the same before and after packing. Pairs
from a game or from `add_pair` are marked `as_sent`, and their kinds follow from all the values up to a model's last
pair. Before format 5, each run's kinds are worked out alone, and the widest holds.

Format 4 has only the `events` table, with pictures inside their scenes. Format 3 also has no bookmarks. Format 2 also
has no derived features, equalising, variety, choices of columns, rules, mutes, exceptions or stand-ins. Format 1 also
lacks the types that a host writes.
"""

from mimica.storage.database import DamagedSession
from mimica.storage.journal import Journal, is_session_file, write_unshared
from mimica.storage.salvage import salvage

__all__ = ["DamagedSession", "Journal", "is_session_file", "salvage", "write_unshared"]
