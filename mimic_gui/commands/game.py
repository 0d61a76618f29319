"""The Game menu."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from mimic_gui.dialogs.base import Dialog
from mimic_gui.jobs.host_status import Remote
from mimic_gui.presenters.lanes import Roster
from mimic_gui.widgets.live_views import ConnectionDialog, RefusedDialog
from mimic_gui.widgets.panel import Commands
from mimic_gui.window.host_process import Hosting
from mimica.data.entity_ids import KEPT_APART
from mimica.data.events import Rule
from mimica.data.wording import rule_words
from mimica.protocol.status import BreakpointHit


class LiveCommands:
    def __init__(self, window: QWidget, hosting: Hosting, remote: Remote, commands: Commands) -> None:
        self.window, self.hosting, self.remote, self.commands = window, hosting, remote, commands
        self.workspace = hosting.workspace
        self._is_offering = False
        self._caught: BreakpointHit | None = None
        self._was_following = False
        self._refusals_seen: int | None = None
        hosting.joined.connect(self._offer_lines)

    def _offer_lines(self) -> None:
        """With pairs to show there is no waiting page, so its lines are offered until a game comes."""
        if (own := self.hosting.own) and own.live.way == "port":
            self._is_offering, offer = True, self.commands["connection"].trigger
            self.hosting.banner.say(f"Have your game connect to {own.address}.", "accent", "Show lines to paste", offer)

    def handlers(self) -> dict[str, Callable[[], object]]:
        workspace = self.workspace
        return {
            "attach": self.hosting.ask,
            "detach": self.hosting.detach,
            "connection": lambda: ConnectionDialog(self.window, workspace, self.commands).open(),
            "refused": lambda: RefusedDialog(self.window, workspace).open(),
            "follow": self._toggle_following,
            "pause_game": lambda: self.remote.call(
                "resume" if workspace.status and workspace.status.paused else "pause"
            ),
            "step_game": self._step,
            "as_it_is_now": workspace.toggle_model,
        }

    def _toggle_following(self) -> None:
        self.commands["play"].setChecked(False)
        if self.workspace.following:
            self.workspace.hold_still()
        else:
            self.workspace.follow()

    def _step(self) -> None:
        if not self.workspace.following:
            self._toggle_following()
        self.remote.call("step")

    def able(self) -> dict[str, bool]:
        """Which commands can be given now. Also ticks those that are on."""
        workspace, status, live = self.workspace, self.workspace.status, self.workspace.is_live
        can_pause = bool(status and any(game.can_pause for game in status.games))
        paused = bool(status and status.paused)
        for name, on in (
            ("follow", workspace.following),
            ("pause_game", paused),
            ("as_it_is_now", not (workspace.shows_past or workspace.shows_unseen)),
        ):
            self.commands[name].setChecked(bool(on))
        return {
            "attach": not (live or self.hosting.own or self.hosting.editor.worker.busy),
            "detach": live,
            "connection": live,
            "refused": bool(workspace.snapshot),
            "follow": live and workspace.has_rows,
            "pause_game": can_pause or paused,
            "step_game": can_pause,
            "as_it_is_now": workspace.has_rows and workspace.row < len(workspace.timeline),
        }

    def _show_what_was_caught(self) -> None:
        """Once the moment that set off a pause rule has reached the window."""
        workspace, banner = self.workspace, self.hosting.banner
        caught = workspace.status.caught if workspace.status else None
        if caught == self._caught:
            return
        if caught is None:
            self._caught = None
            banner.hide()
            if self._was_following and workspace.is_live and not workspace.draft:
                workspace.follow()
        elif (row := workspace.timeline.row_of(caught.row, caught.decision)) is not None:
            self._caught, self._was_following = caught, workspace.following is not None
            rule = workspace.companion.config.in_force(caught.rule)
            said = f" “{rule_words(rule, workspace.label)}”" if isinstance(rule, Rule) else ""
            played = workspace.timeline.played
            who = Roster(played).name(int(played.lane[row]))
            offer = self.commands["pause_game"].trigger
            banner.say(
                f"Paused at {workspace.timeline.when(row)}: {who} set off your rule{said}.",
                "accent",
                "Carry on (G)",
                offer,
            )
            if not (workspace.draft or workspace.edits):
                workspace.select(row)

    def _warn_of_ids(self) -> None:
        """As soon as the host finds a dictionary that is keyed by id, since the game must be changed."""
        snapshot, seen = self.workspace.snapshot, self._refusals_seen
        self._refusals_seen = len(snapshot.refused) if snapshot and self.workspace.is_live else None
        for each in snapshot.refused[seen:] if snapshot and seen is not None and self.workspace.is_live else ():
            if each.kept and KEPT_APART in each.message:
                self._is_offering = False
                self.hosting.banner.say(f"In the game's state, {each.message}.", "warn")

    def refresh_views(self) -> None:
        self._warn_of_ids()
        self._show_what_was_caught()
        if self._is_offering and (status := self.workspace.status) and (status.games or status.lost):
            self._is_offering = False
            self.hosting.banner.hide()
        # This runs at every selection, so it does not search the panels' hundreds of widgets.
        for dialog in self.window.findChildren(Dialog, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if isinstance(dialog, ConnectionDialog | RefusedDialog) and dialog.isVisible():
                dialog.refresh()
