"""What is open: a session, or a log that gets a session at its first change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mimica.core.errors import Progress
from mimica.core.events import Change
from mimica.journal import is_session_file
from mimica.readers import Table, read_table
from mimica.readers.table import find_columns
from mimica.session import Companion, Session, home
from mimica.session.summary import Summary, change_words


@dataclass(frozen=True)
class Request:
    """A file to open, and how to read it."""

    path: Path
    action: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    ask: bool = True
    """Whether to ask which column is the action, where the file does not say."""
    ask_anyway: bool = False
    row: int | None = None


@dataclass(frozen=True)
class Snapshot:
    """A document between two changes. It is made off the GUI thread and never altered."""

    source: Path
    saved_at: Path | None
    action: tuple[str, ...]
    """The columns that the action was read from. Empty if the source is a session."""
    companion: Companion
    summary: Summary
    undo: str | None
    redo: str | None


class Document:
    """Used from the worker thread alone."""

    def __init__(self, source: Path, session: Session, action: tuple[str, ...] = ()) -> None:
        self.source, self.session, self.action = source, session, action

    def snapshot(self, progress: Progress) -> Snapshot:
        companion, history = self.session.view(), self.session.history
        companion.train(progress)
        # The panels will want these at once, and they take a while on a large log.
        _ = companion.pairs.stretch_start, companion.recorded.stretch_start

        def words(stack: Sequence[int]) -> str | None:
            return change_words(history.changes[stack[-1]], companion.label) if stack else None

        summary = Summary.of(companion, history.imports)
        undo, redo = words(history.undoable), words(history.redoable)
        return Snapshot(self.source, self.session.path, self.action, companion, summary, undo, redo)

    def change(self, make: Callable[[Session], Change | None]) -> Change | None:
        if self.session.path is None:
            home.make_room()
        return make(self.session)


def open_document(request: Request, progress: Progress, table: Table | None = None) -> Document | Table:
    """Gives back the parsed table if the designer must first say which column is the action."""
    if is_session_file(request.path):
        progress("Opening the session", 0)
        session = Session.open(request.path)
        session.require_action(request.action)
        return _ignoring(Document(request.path, session), request.ignore)
    table = table or read_table(request.path, progress)
    action = request.action
    if not action:
        if request.ask_anyway:
            return table
        if known := home.existing_home(table.data):
            action = next((imported.action for imported in Session.open(known).history.imports), ())
        elif request.ask and not table.action_is_named and len(table.lines):
            return table
    log = table.to_log(action, request.ignore)
    if known := home.existing_home(log.data, log.action):
        session = Session.open(known)
        if all(imported.size != len(log.data) for imported in session.history.imports):
            session.add_log(log)
        return _ignoring(Document(request.path, session, log.action), log.ignore)
    session = Session()
    session.add_log(log)
    session.store_at(home.new_home(log))
    return Document(request.path, session, log.action)


def _ignoring(document: Document, ignore: Sequence[str]) -> Document:
    """Ignoring a column for the first time is a change of settings, so it is kept and can be undone."""
    session = document.session
    names = find_columns(ignore, list(session.companion.recorded.by_name), document.source.name)
    settled = {name for imported in session.history.imports for name in imported.ignore}
    if new := [name for name in names if name not in settled]:
        session.configure(ignore=tuple(dict.fromkeys([*session.settings.ignore, *new])))
    return document


def likely_action(names: Sequence[str]) -> str:
    """The column to offer first: one with a telling name, else the last."""
    for word in ("action", "move", "class", "label"):
        if telling := [name for name in names if name.lower().endswith(word) and "next" not in name.lower()]:
            return telling[-1]
    return names[-1]
