"""Which view fills the window."""

from enum import Flag, auto

from mimic_gui.state.document_state import DocumentState
from mimic_gui.state.draft import DraftState
from mimic_gui.state.signal import Signal


class View(Flag):
    """The panels, or one of the views that replace them. Actions combine these to say where they work."""

    PANELS = auto()
    QUALITY = auto()
    RESULTS = auto()
    COMPARE = auto()
    SLIDES = auto()
    REPORTS = QUALITY | RESULTS | COMPARE


class ViewState:
    """The current view. It goes back to the panels when there are no rows, or a report would hide a draft."""

    def __init__(self, doc: DocumentState, draft: DraftState) -> None:
        self._doc, self._draft, self.current = doc, draft, View.PANELS
        self.switched = Signal[View, View]()
        """With the view that was left, and the new one."""
        self.changed = Signal[()]()
        """The view or its content has changed."""
        for signal in (doc.changed, draft.changed):
            signal.connect(self._leave_if_unusable)

    def show(self, view: View) -> None:
        if view is not self.current:
            left, self.current = self.current, view
            self.switched.emit(left, view)
            self.changed.emit()

    def toggle(self, view: View) -> None:
        self.show(View.PANELS if view is self.current else view)

    def _leave_if_unusable(self) -> None:
        if not self._doc.has_rows or (self._draft.current and self.current in View.REPORTS):
            self.show(View.PANELS)
