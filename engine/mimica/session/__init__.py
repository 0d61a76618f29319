"""A session: its events, its change log, and the file or host that stores them.

Loading, undo and catching up with another writer all apply events in the same way. One process writes a session: a
`Session` writes through its `LocalBackend`, or sends each change through its `RemoteBackend` while a host serves the
file. A decision or a bookmark names its model by the number of steps that the `ChangeLog` had.

A pair has up to four numbers. The first three are the same in a session with no characters and nothing removed.

- Its stored number counts every pair that ever came. The session file and the host use it, and a removed log keeps its
  rows there, so that a past decision is still explained by the pairs that it had. `Removed` converts it.
- The session's number counts the pairs that are not removed. It is the one that a designer reads or types.
- A companion's number counts one character's pairs and the shared ones. `OwnRows` converts it.
- A timeline's number counts a companion's pairs and its live decisions, in order. `Timeline` converts it.
"""

from mimica.session.session import Session

__all__ = ["Session"]
