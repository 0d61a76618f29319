"""A session: its events, its change log, and the file or host that stores them."""

from mimica.session.session import Session

__all__ = ["Session"]
