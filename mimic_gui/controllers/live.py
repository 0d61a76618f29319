"""What the window says about a live game."""

from PySide6.QtCore import Qt

from mimic_gui.components.connection import ConnectionDialog, RefusedDialog
from mimic_gui.components.panel import Actions
from mimic_gui.controllers.host_process import HostProcess
from mimic_gui.dialogs.base import Dialog
from mimic_gui.presenters.lanes import ActorList
from mimic_gui.widgets.banner import Banner
from mimica.data.entity_ids import KEPT_APART
from mimica.data.events import Rule
from mimica.data.wording import rule_words
from mimica.protocol.status import BreakpointHit


class LiveNotices:
    """Shows the host's problems, its warnings and the pause rules that were set off."""

    def __init__(self, hosting: HostProcess, commands: Actions) -> None:
        self.window, self.hosting, self.commands = hosting.window, hosting, commands
        self.problems = Banner()
        self._problems: tuple[str, ...] = ()
        self.workspace = hosting.workspace
        self._is_offering = False
        self._hit: BreakpointHit | None = None
        self._was_following = False
        self._refusals_seen: int | None = None
        hosting.joined.connect(self._offer_snippets)

    def _offer_snippets(self) -> None:
        """Offer the lines to paste until a game comes, since with pairs to show there is no waiting page."""
        if (own := self.hosting.own) and own.endpoint.way == "port":
            self._is_offering, offer = True, self.commands["connection"].trigger
            self.hosting.banner.show_message(
                f"Have your game connect to {own.address}.", "accent", "Show lines to paste", offer
            )

    def _show_breakpoint_hit(self) -> None:
        """Go to the moment that set off a pause rule, once it has reached the window."""
        workspace, banner = self.workspace, self.hosting.banner
        caught = workspace.live.status.caught if workspace.live.status else None
        if caught == self._hit:
            return
        if caught is None:
            self._hit = None
            banner.hide()
            if self._was_following and workspace.doc.is_live and not workspace.draft.current:
                workspace.selection.follow()
        elif (row := workspace.doc.timeline.row_of(caught.row, caught.decision)) is not None:
            self._hit, self._was_following = caught, workspace.selection.following is not None
            rule = workspace.doc.companion.config.in_force(caught.rule)
            text = f" “{rule_words(rule, workspace.doc.companion.label)}”" if isinstance(rule, Rule) else ""
            played = workspace.doc.timeline.played
            who = ActorList(played).name(int(played.actor[row]))
            offer = self.commands["pause_game"].trigger
            banner.show_message(
                f"Paused at {workspace.doc.timeline.when(row)}: {who} set off your rule{text}.",
                "accent",
                "Carry on (G)",
                offer,
            )
            if not (workspace.draft.current or workspace.selection.edits):
                workspace.selection.select(row)
        elif (shown := workspace.doc.snapshot) and not workspace.draft.current:
            decided = shown.history.decisions.numbered(caught.decision or 0)
            whose = decided.character if decided else caught.row is not None and shown.latest.character_at(caught.row)
            if isinstance(whose, str) and (whose or decided) and whose != shown.character:
                self.hosting.editor.show_character(whose)

    def _warn_of_ids(self) -> None:
        """Warn as soon as the host finds a dictionary that is keyed by id, since the game must be changed."""
        snapshot, seen = self.workspace.doc.snapshot, self._refusals_seen
        self._refusals_seen = len(snapshot.refused) if snapshot and self.workspace.doc.is_live else None
        for each in snapshot.refused[seen:] if snapshot and seen is not None and self.workspace.doc.is_live else ():
            if each.kept and KEPT_APART in each.message:
                self._is_offering = False
                self.hosting.banner.show_message(f"In the game's state, {each.message}.", "warn")

    def _show_problems(self) -> None:
        status = self.workspace.live.status
        if (problems := status.problems if status else ()) != self._problems:
            self._problems = problems
            self.problems.show_message("\n".join(problems[:3]))
            self.problems.setVisible(bool(problems))

    def refresh(self) -> None:
        self._show_problems()
        self._warn_of_ids()
        self._show_breakpoint_hit()
        if self._is_offering and (status := self.workspace.live.status) and (status.games or status.lost):
            self._is_offering = False
            self.hosting.banner.hide()
        # This runs at every selection, so it does not search the panels' hundreds of widgets.
        for dialog in self.window.findChildren(Dialog, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if isinstance(dialog, ConnectionDialog | RefusedDialog) and dialog.isVisible():
                dialog.refresh()
