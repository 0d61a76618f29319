"""Things that go wrong around the window."""

import contextlib
import sqlite3


@contextlib.contextmanager
def full_disk(monkeypatch):
    def full(event):
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr("mimica.storage.codec.encode", full)
        yield
