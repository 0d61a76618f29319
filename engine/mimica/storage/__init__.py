"""The session file: an append-only list of events in SQLite."""

from mimica.storage.database import DamagedSession
from mimica.storage.journal import Journal, is_session_file, write_unshared
from mimica.storage.salvage import salvage

__all__ = ["DamagedSession", "Journal", "is_session_file", "salvage", "write_unshared"]
