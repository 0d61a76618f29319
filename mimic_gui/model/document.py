"""What is open: a session, or a log that gets a session at its first change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from mimica.core.errors import Cancelled, MimicError, Progress
from mimica.core.events import Change
from mimica.core.schema import Kind
from mimica.journal import is_session_file
from mimica.readers import Log, Table, read_table
from mimica.readers.table import find_columns
from mimica.session import Companion, Session, home
from mimica.session.summary import Summary, change_words


@dataclass(frozen=True)
class Request:
    """A file to open, and how to read it."""

    path: Path
    action: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    ignore_in_session: Literal["add", "replace", "leave"] = "add"
    """What `ignore` does to the settings of a session that already exists."""
    ask: Literal["if unsure", "always", "never"] = "if unsure"
    """When to ask which column is the action."""
    row: int | None = None
    only_looking: bool = False
    """Nothing may be stored."""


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
        self.notes: list[str] = []
        """What the designer should know of how the log and its session were matched."""
        self._events_shown, self._last_change_failed = 0, False

    def snapshot(self, progress: Progress) -> Snapshot:
        companion, history = self.session.view(), self.session.history
        companion.train(progress)
        # The panels will want these at once, and they take a while on a large log.
        _ = companion.pairs.stretch_start, companion.recorded.stretch_start

        def words(stack: Sequence[int]) -> str | None:
            return change_words(history.ledger.changes[stack[-1]], companion.label) if stack else None

        summary, self._events_shown = Summary.of(companion, history), history.ledger.version
        undo, redo = words(history.ledger.undoable), words(history.ledger.redoable)
        return Snapshot(self.source, self.session.path, self.action, companion, summary, undo, redo)

    def change(self, make: Callable[[Session], Change | None]) -> Change | None:
        try:
            if self.session.path is None:
                home.make_room()
            change = make(self.session)
        except (MimicError, Cancelled):
            self._last_change_failed = True
            raise
        self._last_change_failed = False
        return change

    def step(self, back: bool, was_queued: bool, progress: Progress) -> Change:
        """Undo or redo the change that the designer meant, and never another in its place."""
        if was_queued and self._last_change_failed:
            raise Cancelled
        self.session.claim()
        if self.session.history.ledger.version != self._events_shown:
            raise MimicError("Another Mimic has changed this session. Look over the verdicts, then try again.")
        return self.session.undo(progress) if back else self.session.redo(progress)


def open_document(request: Request, progress: Progress, table: Table | None = None) -> Document | Table:
    """Gives back the parsed table if the designer must first say which column is the action."""
    if is_session_file(request.path):
        progress("Opening the session", 0)
        session = Session.open(request.path)
        session.require_action(request.action)
        return _resumed(request, session)
    table, action = table or read_table(request.path, progress), request.action
    if request.ask == "always":
        return table
    known = None if action else home.session_of(table.data)
    if known:
        action = known.history.imports[0].action
    elif not action and request.ask == "if unsure" and not table.action_is_named and len(table.lines):
        return table
    log = table.to_log(action, request.ignore)
    if known := known or home.session_of(log.data, log.action):
        return _resumed(request, known, log)
    document = Document(request.path, Session(), log.action)
    document.session.add_log(log)
    document.session.store_at(home.new_home(log))
    if others := home.existing_homes(log.data, log.action):
        document.notes.append(
            f"{log.name} begins like a log that you gave verdicts on, but is neither that log nor a longer copy "
            f"of it. Those verdicts stay in {others[0]}."
        )
    return document


def _resumed(request: Request, session: Session, log: Log | None = None) -> Document:
    document = Document(
        request.path, session.detached() if request.only_looking else session, log.action if log else ()
    )
    session, imports = document.session, session.history.imports
    if log and all(imported.size != len(log.data) for imported in imports):
        document.notes += session.add_log(replace(log, ignore=()))
    elif log and session.history.pair_count > len(log.cases):
        document.notes.append(f"The session of {log.name} has had more pairs added, and they are shown too.")
    names = find_columns(request.ignore, list(session.companion.recorded.by_name), request.path.name)
    if request.ignore_in_session == "add":
        # Flags that the log was first opened with must not override what the designer chose since.
        first = {name for imported in imports for name in imported.ignore}
        names = (*session.settings.ignore, *(name for name in names if name not in first))
    if request.ignore_in_session != "leave" and set(names) != set(session.settings.ignore):
        session.configure(ignore=names)
    return document


def likely_action(table: Table) -> str:
    """The column to offer first: one with a telling name, else the last."""
    names = [column.name for column in table.cases.columns if column.feature.kind is not Kind.BOOLEAN]
    for word in ("action", "move", "class", "label"):
        if telling := [name for name in names if name.lower().endswith(word) and "next" not in name.lower()]:
            return telling[-1]
    return table.names[-1]
