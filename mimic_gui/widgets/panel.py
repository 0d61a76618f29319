"""The frame that every dock shares."""

from collections.abc import Mapping, Sequence

from PySide6.QtGui import QAction, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QDockWidget, QWidget

from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.labels import Line
from mimic_gui.widgets.layouts import holding, row
from mimic_gui.widgets.sheet_view import SheetView
from mimica.companion import Companion
from mimica.data.decision import Evidence
from mimica.learners import AUTO

Commands = Mapping[str, QAction]


class Panel(QDockWidget):
    """A card with a header to drag it by. The window calls `refresh` while it is visible."""

    def __init__(self, workspace: Workspace, title: str, help_line: str) -> None:
        super().__init__(title)
        self.workspace, self.help_line = workspace, help_line
        self._shown: object = None
        """What a costly view was last filled from, so that it is not filled again for nothing."""
        self._was_in_front = self._in_front = True
        self.visibilityChanged.connect(self._note_tab)
        self.setObjectName(type(self).__name__)
        self.title = Line(tone="muted", bold=True)
        self.title.say(title, tip=help_line)
        self.title.setMinimumWidth(self.title.sizeHint().width())

    def arrange(self, header: Sequence[QWidget | None], body: QBoxLayout) -> None:
        top = row(self.title, *header, spacing=8)
        top.setContentsMargins(11, 6, 8, 2)
        top.addStrut(21)
        self.setTitleBarWidget(holding(top, "header"))
        body.setContentsMargins(11, 2, 9, 7)
        self.setWidget(holding(body, "body"))

    def refresh(self) -> None:
        raise NotImplementedError

    def bring_up_or_hide(self, ticked: bool) -> None:
        """Its key brings a tab that is behind another to the front, where Qt would close it."""
        if ticked or not self._was_in_front:
            self.reveal()

    def reveal(self) -> None:
        self.show()
        self.raise_()

    @property
    def is_on_show(self) -> bool:
        """Qt calls a panel visible even when another tab is in front of it."""
        return self.isVisible() and self._in_front

    def _note_tab(self, in_front: bool) -> None:
        self._was_in_front, self._in_front = self._in_front, in_front
        if in_front and self.workspace.has_rows:
            self.refresh()

    def let_go(self) -> None:
        """In place of `refresh` while it is out of sight, so that it does not keep an old model alive."""
        self._shown = None

    def forget(self) -> None:
        """Drop what was worked out from the document, which is about to go. Hidden views still get laid out."""
        self._shown = None
        for view in self.findChildren(SheetView):
            view.clear()

    def showEvent(self, event: QShowEvent) -> None:
        if self.workspace.has_rows:
            self.refresh()
        super().showEvent(event)


class LearnerPanel(Panel):
    """Its header gives one learner's own choice, and how that stands to the answer."""

    def __init__(self, workspace: Workspace, learner: str, title: str, help_line: str) -> None:
        super().__init__(workspace, title, help_line)
        self.learner, self.choice, self.stance = learner, Line(), Line(size=11)
        self.drawn: tuple[Evidence, Companion] | None = None
        """What a click is about. A live game may have moved the selection since it was drawn."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        """How much evidence is shown depends on the room."""
        super().resizeEvent(event)
        if self.workspace.has_rows:
            self.refresh()

    def refresh(self) -> None:
        showing = (self.workspace.decision(self.learner), self.workspace.decision(), self.size())
        if showing != self._shown:
            self._shown, self.drawn = showing, (showing[0].evidence, self.workspace.explaining)
            self._show_choice()
            self.show_evidence()

    def forget(self) -> None:
        super().forget()
        self.drawn = None

    def show_evidence(self) -> None:
        raise NotImplementedError

    def _show_choice(self) -> None:
        workspace = self.workspace
        decision = workspace.decision(self.learner)
        own = decision.evidence.action
        look = None if own is None else workspace.styles[own]
        self.choice.say(look.label if look else "no answer", "text" if look else "muted", look, decision.sentence)
        stance = ""
        if workspace.acting == AUTO and self.learner not in workspace.parts:
            stance = "not used"
        elif decision.overruled if self.learner == workspace.acting else decision.resolution.action != own:
            stance = "set aside" if decision.withheld or decision.resolution.action == own else "overruled"
        elif decision.evidence.tied:
            stance = "a tie"
        elif own is not None and own != workspace.decision().action:
            stance = "disagrees"
        self.stance.say(stance, "warn", tip=decision.sentence)
        self.stance.setMinimumWidth(self.stance.sizeHint().width())
