"""The session file: an append-only list of events in SQLite."""

from mimica.journal.database import DamagedSession
from mimica.journal.file import Journal, is_session_file, write_unshared
from mimica.journal.salvage import salvage

__all__ = ["DamagedSession", "Journal", "is_session_file", "salvage", "write_unshared"]
