"""Starting a host for the window, starting it again if it dies, and stopping it."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from mimic_gui.dialogs.attach import AttachDialog
from mimic_gui.dialogs.columns import ColumnsDialog
from mimic_gui.jobs.document_editor import DocumentEditor
from mimic_gui.state.column_preview import source_of_table
from mimic_gui.state.opening import Request
from mimic_gui.state.preferences import Preferences
from mimic_gui.state.signal import Signal
from mimic_gui.widgets.banner import Banner
from mimica.host.endpoints import Endpoint
from mimica.host.launch import LaunchedHost, launch
from mimica.readers import Table, read_table
from mimica.readers.column_choices import ColumnChoices
from mimica.samples import is_sample
from mimica.session import locations
from mimica.session.host_client import HostAddress, HostClient, host_of, was_cut_off
from mimica.util.errors import MimicError, Progress

RESTART_AT_MOST_EVERY = 10.0
OWN_GAME = Endpoint(port=0)
"""For a game that Mimic starts, and that nobody has to connect."""
SAFE = "Everything that it confirmed to the game is saved"


class HostProcess:
    """The host that serves this window's session, whether or not the window started it."""

    def __init__(self, window: QWidget, editor: DocumentEditor, preferences: Preferences) -> None:
        self.listening, self.released = Signal[str](), Signal[()]()
        self.joined = Signal[()]()
        """A host now serves what was already open."""
        self.discarded = Signal[Path | None]()
        """With the path of a new session that nothing was ever recorded in."""
        self.window, self.editor, self.workspace = window, editor, editor.workspace
        self.preferences, self.banner = preferences, Banner()
        """Its own, since the window's is cleared by every verdict."""
        self.own: LaunchedHost | None = None
        """The host that this window started, and so will stop."""
        self._made: Path | None = None
        self._seen: tuple[Path, HostAddress] | None = None
        self._stopping: HostAddress | None = None
        self._once_open: tuple[Path, Endpoint] | None = None
        self._asked_for: Endpoint | None = None
        """What the dialog last gave. Mimic's own games attach without it."""
        self._restarted = -RESTART_AT_MOST_EVERY
        self._noticed: tuple[object, int] = None, 0
        """A document, and how many of its session's notices have been shown."""
        editor.leaving.connect(self.banner.hide)
        editor.changed.connect(self._check_host)
        editor.refreshed.connect(self._check_host)
        editor.opened.connect(self._opened)
        editor.queue.busy_changed.connect(self._stop_if_not_shown)

    def attach_once_open(self, source: Path, live: Endpoint | None) -> None:
        self._once_open = (source, live) if live else None

    def _opened(self, request: Request) -> None:
        self._check_host()
        awaited, self._once_open = self._once_open, None
        if awaited and awaited[0] == self.workspace.doc.source and not self.workspace.doc.is_live:
            self.attach(awaited[1], carry_on=True, follow=request.row is None)

    def ask(self) -> None:
        last = Path(self.preferences.attached)
        source = self.workspace.doc.source or (last if last.is_file() else None)
        dialog = AttachDialog(
            self.window, self.preferences.attaching, source.name if source else None, bool(source and is_sample(source))
        )

        def accepted() -> None:
            self.preferences.attaching = dialog.chosen()
            live, then = dialog.live(), partial(self._attach_asked_for, source if dialog.carry_on.isChecked() else None)
            self.editor.queue.submit(partial(_unnamed_table, live.follow), partial(self._ask_for_columns, live, then))

        dialog.accepted.connect(accepted)
        dialog.open()

    def _attach_asked_for(self, carried_on: Path | None, live: Endpoint) -> None:
        self._asked_for = live
        if carried_on is None or carried_on == self.workspace.doc.source:
            self.attach(live, carried_on is not None)
        else:
            self.attach_once_open(carried_on, live)
            self.editor.open(Request(carried_on, to_serve=True))

    def _ask_for_columns(self, live: Endpoint, then: Callable[[Endpoint], object], table: Table | None) -> None:
        if table is None:
            then(live)
            return
        dialog = ColumnsDialog(self.window, source_of_table(table, ColumnChoices()), only_ticks=True)
        dialog.confirm.setText("Follow")

        def accepted() -> None:
            chosen = dialog.chosen()
            then(replace(live, action=chosen.action, ignore=chosen.ignore, use=chosen.use))

        dialog.accepted.connect(accepted)
        dialog.open()

    def attach(
        self,
        live: Endpoint,
        carry_on: bool = False,
        new_session: Path | None = None,
        note: str = "",
        follow: bool = True,
    ) -> None:
        """Start a host. With `carry_on` it serves what is open, and otherwise a new session."""
        document, learner = self.editor.document if carry_on else None, self.workspace.learner.picked

        def work(progress: Progress) -> LaunchedHost:
            progress("Starting to listen", 0)
            try:
                path = document.ensure_file() if document else new_session or locations.new_live_session()
                # Noted here, so that it is stopped even if the window closes before it hears of it.
                self.own = launch(path, live, learner)
            except MimicError as error:
                raise NotAttached(str(error), _served_on(live.own_port, self.preferences)) from None
            self._made = self._made if document else None if new_session else self.own.session
            return self.own

        def done(launched: LaunchedHost) -> None:
            self.listening.emit(launched.address)
            if not document:
                self.editor.open(Request(launched.session))
            elif document is self.editor.document:
                self.editor.catch_up(then=partial(self._resume, note, follow))

        self.editor.queue.submit(work, done)

    def _resume(self, note: str, follow: bool) -> None:
        if note:
            self.banner.show_message(note, "warn")
        else:
            if follow:
                self.workspace.selection.follow()
            if not (self.own and self.own.endpoint is OWN_GAME):
                self.joined.emit()

    def detach(self) -> None:
        """Stop the host, whoever started it."""
        snapshot, own = self.workspace.doc.snapshot, self.own
        assert snapshot and snapshot.host and snapshot.saved_at
        path, address, self._stopping = snapshot.saved_at, snapshot.host, snapshot.host
        if not self.workspace.doc.has_rows and not snapshot.refused:
            self.editor.close()
        if own:
            self.release()
        else:
            self.editor.queue.submit(partial(_stop, path, address))
        self._seen = None
        if self.editor.document:
            self.editor.catch_up(
                then=lambda: self.banner.show_message(f"Detached. Everything is saved in {path}.", "accent")
            )

    def release(self) -> None:
        """Stop the host that this window started, in the background."""
        if own := self.own:
            self.own = self._seen = None
            self.released.emit()
            self.editor.queue.submit(lambda _: self._stop_own(own), self.discarded.emit)

    def stop_now(self) -> Path | None:
        """Stop the window's own host and wait for it. Returns its session's path, if that was discarded as unused."""
        own, self.own = self.own, None
        return self._stop_own(own) if own else None

    def _stop_own(self, own: LaunchedHost) -> Path | None:
        own.stop()
        return own.session if own.session == self._made and locations.discard_if_unused(own.session) else None

    def _stop_if_not_shown(self, busy: bool = False) -> None:
        """Stop the window's own host if its session is not open, and nothing under way might open it."""
        snapshot, own = self.workspace.doc.snapshot, self.own
        if own and snapshot and snapshot.saved_at and snapshot.host and own.address.endswith(f":{snapshot.host.port}"):
            # It may have moved to a rescued file.
            self.own = replace(own, session=snapshot.saved_at)
        if self.own and not self.editor.queue.busy and self.own.session != (snapshot and snapshot.saved_at):
            self.release()

    def _check_host(self) -> None:
        snapshot, seen = self.workspace.doc.snapshot, self._seen
        path, host = (snapshot.saved_at, snapshot.host) if snapshot else (None, None)
        self._seen = (path, host) if path and host and host != self._stopping else None
        if (
            self.own
            and self.own.endpoint is self._asked_for
            and path == self.own.session
            and self.workspace.doc.has_rows
        ):
            self.preferences.attached = str(path)
        if host and not seen:
            self.banner.hide()
        self._stop_if_not_shown()
        if seen and seen[0] == path and host is None:
            self._handle_lost_host(*seen)
        self._show_notices()

    def _show_notices(self) -> None:
        """Say once what was done after the session's file was moved, deleted or replaced."""
        document = self.editor.document
        notices = document.session.notices if document else []
        shown = self._noticed[1] if self._noticed[0] is document else 0
        self._noticed = document, len(notices)
        if notices[shown:]:
            self.banner.show_message(" ".join(notices[shown:]), "warn")

    def _handle_lost_host(self, path: Path, address: HostAddress) -> None:
        own, self.own = self.own, None
        if own:
            own.process.poll()
        if not was_cut_off(path):
            self.banner.show_message("The host was stopped, so no game is attached. Everything is saved.", "accent")
            return
        live = replace(own.endpoint, port=address.port, use=()) if own else Endpoint(port=address.port)
        if own and time.monotonic() - self._restarted >= RESTART_AT_MOST_EVERY:
            self._restarted = time.monotonic()
            self.attach(live, True, note=f"The host stopped unexpectedly, and was started again. {SAFE}.")
        else:
            message = f"The host stopped unexpectedly, so the game gets no answers. {SAFE}."
            self.banner.show_message(message, offer="Start it again", accept=partial(self.attach, live, True))


class NotAttached(MimicError):
    """A host could not be started."""

    def __init__(self, message: str, served: Path | None) -> None:
        """`served` is a recent session whose host has the port, as one does after its window was killed."""
        super().__init__(f"Mimic is already listening on that port, for {served.name}." if served else message)
        self.served = served


def _unnamed_table(log: Path | None, progress: Progress) -> Table | None:
    """A log to follow that has rows already, but no column named as the action."""
    with contextlib.suppress(MimicError):
        if log and len((table := read_table(log, progress)).lines) and not table.action_is_named:
            return table
    return None


def _served_on(port: int, preferences: Preferences) -> Path | None:
    paths = [*(Path(entry.path) for entry in preferences.recent), *locations.served_sessions()]
    return next((path for path in paths if (address := host_of(path)) and address.port == port), None)


def _stop(path: Path, address: HostAddress, progress: Progress) -> None:
    with contextlib.closing(HostClient(address)) as client:
        client.stop_host(path, progress)
