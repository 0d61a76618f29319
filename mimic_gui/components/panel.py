"""The frame that every dock shares."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from PySide6.QtGui import QAction, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QDockWidget, QWidget

from mimic_gui.state.signal import Signal
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.labels import Line
from mimic_gui.widgets.layouts import framed, row
from mimic_gui.widgets.sheet_view import SheetView
from mimica.companion import Companion
from mimica.data.decision import Evidence
from mimica.learners import AUTO
from mimica.presentation.parts import answers_differ

Actions = Mapping[str, QAction]


class Place(NamedTuple):
    """Where a panel goes in the default layout, in relation to another that has been placed."""

    side: Literal["first", "right of", "below", "behind"]
    anchor: str = ""
    order: int = 100
    """Panels are placed in this order, so an earlier one takes the whole side of its anchor."""


class Enlarge(NamedTuple):
    """The command that enlarges a panel."""

    title: str
    keys: str
    hides: tuple[str, ...]
    """The panels that make way, each with the tabs behind it."""


@dataclass(frozen=True)
class PanelSpec:
    """All that the window needs to know about a panel. List its class in `panels.registry.PANELS`."""

    name: str
    title: str
    help: str
    place: Place
    enlarge: Enlarge | None = None
    available: Callable[[Workspace], object] | None = None
    """For a panel that is there only while it has something to show."""

    def is_available(self, workspace: Workspace) -> bool:
        return self.available is None or bool(workspace.doc.has_rows and self.available(workspace))


class Panel(QDockWidget):
    """A dock with a header to drag it by. Stored layouts know it by its class's name.

    It is refreshed while on show, after a change to the document, the selection, the companion on show or anything
    else that it `watch`es.
    """

    spec: ClassVar[PanelSpec]

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(self.spec.title)
        self.workspace, self.doc, self.selection, self.shown = (
            workspace,
            workspace.doc,
            workspace.selection,
            workspace.shown,
        )
        self._is_stale = True
        self.watch(self.doc.changed, self.selection.changed, self.shown.changed)
        self._filled_from: object = None
        """What a costly view was last filled from, so that it is not filled again for nothing."""
        self._in_front = True
        self.visibilityChanged.connect(self._note_tab)
        self.setObjectName(type(self).__name__)
        self.title = Line(tone="muted", bold=True)
        self.title.set_text(self.spec.title, tip=self.spec.help)
        self.title.setMinimumWidth(self.title.sizeHint().width())

    def arrange(self, header: Sequence[QWidget | None], body: QBoxLayout) -> None:
        """Lay out the header's widgets after the title, and the body below."""
        top = row(self.title, *header, spacing=8)
        top.setContentsMargins(11, 6, 8, 2)
        top.addStrut(21)
        self.setTitleBarWidget(framed(top, "header"))
        body.setContentsMargins(11, 2, 9, 7)
        self.setWidget(framed(body, "body"))

    def refresh(self) -> None:
        raise NotImplementedError

    def reveal(self) -> None:
        self.show()
        self.raise_()

    @property
    def is_on_show(self) -> bool:
        """Whether it can be seen. Qt calls a panel visible even when another tab is in front of it."""
        return self.isVisible() and self._in_front

    @property
    def is_needed(self) -> bool:
        """Whether it has to be kept up to date."""
        return self.is_on_show

    def _note_tab(self, in_front: bool) -> None:
        self._in_front = in_front
        if in_front and self.doc.has_rows:
            self.refresh()

    def watch(self, *signals: Signal[()]) -> None:
        for signal in signals:
            signal.connect(self.invalidate)

    def invalidate(self) -> None:
        self._is_stale = True

    def refresh_if_stale(self) -> None:
        """Refresh it if need be, or if it is out of sight, drop its cache so that it keeps no old model alive."""
        if not self.is_needed:
            self._filled_from, self._is_stale = None, True
        elif self._is_stale:
            self._is_stale = False
            self.refresh()

    def reset(self) -> None:
        """Drop what was worked out from the document, which is about to go. Hidden views still get laid out."""
        self._filled_from = None
        for view in self.findChildren(SheetView):
            view.clear()

    def showEvent(self, event: QShowEvent) -> None:
        if self.doc.has_rows:
            self.refresh()
        super().showEvent(event)


class LearnerPanel(Panel):
    """A panel of one learner's evidence. Its header gives that learner's choice, and whether it is the answer."""

    short_title: ClassVar[tuple[str, int]] = ("", 0)
    """The title in a panel that is narrower than this many pixels, where it gives way to the action's name."""

    def __init__(self, workspace: Workspace, commands: Actions, learner: str) -> None:
        super().__init__(workspace, commands)
        self.learner, self.choice, self.stance = learner, Line(), Line(size=11)
        self.drawn: tuple[Evidence, Companion] | None = None
        """What a click is about. A live game may have moved the selection since it was drawn."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        """How much evidence is shown depends on the room."""
        super().resizeEvent(event)
        short, room = self.short_title
        self.title.set_text(short if self.width() < room else self.spec.title, tip=self.spec.help)
        self.title.setMinimumWidth(self.title.sizeHint().width())
        if self.doc.has_rows:
            self.refresh()

    def refresh(self) -> None:
        showing = (self.shown.decision(self.learner), self.shown.decision(), self.size())
        if showing != self._filled_from:
            self._filled_from, self.drawn = showing, (showing[0].evidence, self.shown.companion)
            self._show_choice()
            self.show_evidence()

    def reset(self) -> None:
        super().reset()
        self.drawn = None

    def show_evidence(self) -> None:
        raise NotImplementedError

    def _show_choice(self) -> None:
        workspace = self.workspace
        decision = workspace.shown.decision(self.learner)
        own, final, is_axis = decision.own_answer, decision.resolution.action, decision.output.part is not None
        final = decision.output.answer(final, decision.amount)
        style = None if own is None else workspace.doc.styles[own]
        words = "no answer" if own is None else workspace.doc.brief(own)
        if style and is_axis and decision.evidence.amount is None:
            words += " (median)"
        self.choice.set_text(words, "text" if style else "muted", style, decision.sentence)
        stance = ""
        if workspace.shown.learner == AUTO and self.learner not in workspace.shown.parts:
            stance = "not used"
        elif decision.overruled if self.learner == workspace.shown.learner else final != own:
            stance = "set aside" if decision.withheld or final == own else "overruled"
        elif decision.evidence.tied:
            stance = "a tie"
        elif own is not None and answers_differ(own, workspace.shown.decision().answer, decision.output.layout):
            stance = "disagrees"
        self.stance.set_text(stance, "warn", tip=decision.sentence)
        self.stance.setMinimumWidth(self.stance.sizeHint().width())
