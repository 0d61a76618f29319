"""Asking which two features or actions to merge, with a preview."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from mimic_gui.dialogs.base import Dialog
from mimic_gui.widgets.controls import DropDown, link
from mimic_gui.widgets.labels import Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, row, stretched
from mimica.analysis.merges import MergePreview
from mimica.readers.merge_choices import LikelyMerge
from mimica.util.errors import MimicError

ABOUT = "Verdicts and rules follow, and a game may go on sending either name. Undo separates them."


class MergeDialog(Dialog):
    """Picks a name and the one that it becomes. It can be confirmed once that has been previewed."""

    def __init__(
        self,
        parent: QWidget,
        features: Sequence[str],
        actions: dict[str, str],
        start: LikelyMerge | None,
        preview: Callable[[LikelyMerge], object],
    ) -> None:
        """`actions` has each one's label. `preview` is called at each pick, and is to end in `show_preview`."""
        super().__init__(parent, "Merge two features or actions", "Merge")
        self._names, self._preview = ({name: name for name in features}, actions), preview
        self.kind = DropDown("What to merge", 110, 28)
        self.old, self.new = DropDown("The name that goes", 170, 28), DropDown("The name that is kept", 170, 28)
        self.swap, self.status = link("Swap", "Keep the other name"), Paragraph()
        self.kind.add_titled({False: "The feature", True: "The action"})
        self.kind.setCurrentIndex(int(bool(start and start.is_action)))
        picks = stretched(row(self.kind, self.old, Paragraph("becomes"), self.new, self.swap, spacing=8), 0, 1, 0, 1)
        self.fill(Paragraph(ABOUT, "muted"), picks, column(self.status, STRETCH), width=660, height=250)
        self._offer(start)
        self.kind.activated.connect(lambda _: self._offer(None))
        self.swap.clicked.connect(lambda: self._offer(self.chosen._replace(old=self.chosen.new, new=self.chosen.old)))
        for box in (self.old, self.new):
            box.activated.connect(lambda _: self._changed())

    @property
    def chosen(self) -> LikelyMerge:
        return LikelyMerge(self.old.currentData() or "", self.new.currentData() or "", bool(self.kind.currentIndex()))

    def _offer(self, merge: LikelyMerge | None) -> None:
        for box, name in ((self.old, merge and merge.old), (self.new, merge and merge.new)):
            box.clear()
            box.add_titled({"": "Choose…"} | self._names[self.kind.currentIndex()])
            box.setCurrentIndex(max(box.findData(name), 0))
        self._changed()

    def _changed(self) -> None:
        chosen = self.chosen
        self.confirm.setEnabled(False)
        is_whole = chosen.old and chosen.new and chosen.old != chosen.new
        self.status.set_text(
            "Working out what it would change…" if is_whole else "Choose two different names.", "muted"
        )
        if is_whole:
            self._preview(chosen)

    def show_preview(self, merge: LikelyMerge, outcome: MergePreview | MimicError) -> None:
        if merge != self.chosen:
            return
        if isinstance(outcome, MimicError):
            self.status.set_text(str(outcome), "warn")
        else:
            self.status.set_text("\n".join(outcome.sentences), "warn" if outcome.conflicting else "text")
            self.confirm.setEnabled(True)
            self.confirm.setDefault(True)
