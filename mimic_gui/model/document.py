"""What is open: a session, or a log that gets a session at its first change."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from mimica.core.errors import Cancelled, MimicError, Progress
from mimica.core.events import Change
from mimica.core.play import Refused
from mimica.core.schema import Kind
from mimica.journal import is_session_file
from mimica.readers import Log, Table, read_table
from mimica.readers.table import find_columns
from mimica.samples import is_sample
from mimica.session import Companion, Session, home
from mimica.session.history import History
from mimica.session.moments import Moments, Weaver
from mimica.session.owner import Card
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
    to_serve: bool = False
    """A host is about to serve it, so it may be empty."""


@dataclass(frozen=True)
class Snapshot:
    """A document between two changes. It is made off the GUI thread and never altered."""

    source: Path
    saved_at: Path | None
    action: tuple[str, ...]
    """The columns that the action was read from. Empty if the source is a session."""
    companion: Companion
    """It is kept for as long as it would act the same, so its own list of pairs may be out of date."""
    latest: Companion
    """One that acts the same, with all the pairs."""
    model: int | None
    """The number by which live decisions name that companion, if any could."""
    moments: Moments
    host: Card | None
    refused: list[Refused]
    summary: Summary
    undo: str | None
    redo: str | None


class Document:
    """Used from the worker thread alone."""

    def __init__(self, source: Path, session: Session, action: tuple[str, ...] = ()) -> None:
        self.source, self.session, self.action = source, session, action
        self.notes: list[str] = []
        """What the designer should know of how the log and its session were matched."""
        self._weaver, self._last_change_failed = Weaver(), False
        self._shown: Snapshot | None = None
        self._shown_from: History | None = None
        self._steps_shown: tuple[list[int], list[int]] = [], []

    def snapshot(self, progress: Progress) -> Snapshot:
        session, shown, history = self.session, self._shown, self.session.history
        latest, ledger = session.acting(), history.ledger
        companion = shown.companion if shown and shown.companion.standing == latest.standing else latest
        companion.train(progress)
        moments = self._weaver.weave(latest, history)
        # The panels will want these at once, and they take a while on a large log.
        _ = moments.pairs.previous, moments.played.lane

        def words(stack: Sequence[int]) -> str | None:
            return change_words(history.ledger.changes[stack[-1]], companion.label) if stack else None

        model = ledger.version if companion.standing == ledger.standing() else None
        live, summary = (model, moments, session.host, list(history.refused)), Summary.of(latest, history)
        undo, redo = words(ledger.undoable), words(ledger.redoable)
        self._shown = Snapshot(self.source, session.path, self.action, companion, latest, *live, summary, undo, redo)
        self._shown_from, self._steps_shown = history, self._steps()
        return self._shown

    def _steps(self) -> tuple[list[int], list[int]]:
        ledger = self.session.history.ledger
        return ledger.undoable[-1:], ledger.redoable[-1:]

    def news(self, progress: Progress) -> Snapshot | None:
        """None unless a host or a command has stored something, or a host has come or gone."""
        self.session.catch_up()
        same = self._shown and self._shown.host == self.session.host and self._shown_from is self.session.history
        return None if same else self.snapshot(progress)

    def rebuild(self, model: int, known: Iterable[Companion], progress: Progress) -> Companion:
        """The companion that made some live decisions. One that differs only in its verdicts saves the training."""
        standing = self.session.history.ledger.at(model).standing()
        alike = next((companion for companion in known if companion.standing.basis == standing.basis), None)
        companion = alike.under(standing) if alike else self.session.as_it_was(model)
        companion.train(lambda _, done: progress("Rebuilding the model that acted", done))
        return companion

    def stored(self) -> Path:
        """The session's file, made now if this is a log that has had no verdict."""
        self.change(lambda session: session.store())
        assert self.session.path
        return self.session.path

    def change(self, make: Callable[[Session], Change | None]) -> Change | None:
        try:
            if self.session.path is None:
                home.make_room()
            change = make(self.session)
        except (MimicError, Cancelled):
            self._last_change_failed = True
            raise
        finally:
            # Between changes the file is free, for a command or a host to take.
            self.session.close()
        self._last_change_failed = False
        return change

    def step(self, back: bool, was_queued: bool, progress: Progress) -> Change:
        """Undo or redo the change that the designer meant, and never another in its place."""
        if was_queued and self._last_change_failed:
            raise Cancelled
        with contextlib.closing(self.session) as session:
            session.claim()
            if self._steps() != self._steps_shown:
                raise MimicError("Another Mimic has changed this session. Look over the verdicts, then try again.")
            return session.undo(progress) if back else session.redo(progress)


def open_document(request: Request, progress: Progress, table: Table | None = None) -> Document | Table:
    """Gives back the parsed table if the designer must first say which column is the action."""
    if is_session_file(request.path):
        progress("Opening the session", 0)
        is_shipped = is_sample(request.path) and request.path.is_file() and not request.only_looking
        session = Session.open(home.own_copy(request.path) if is_shipped else request.path)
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
    would_write = request.only_looking and bool(log or request.ignore)
    document = Document(request.path, session.detached() if would_write else session, log.action if log else ())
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
