"""Naming a weighted sum."""

from collections.abc import Collection, Sequence

from PySide6.QtWidgets import QLineEdit, QWidget

from mimic_gui.dialogs.base import Dialog
from mimic_gui.widgets.controls import DropDown
from mimic_gui.widgets.labels import Paragraph
from mimica.data.derived import DerivedFeature, require_title
from mimica.util.errors import MimicError

ASK = "This sum of features helps it choose. What does it mean in your game?"
HINT = "A name changes no answer, and the sum is kept when you retrain. Leave it empty for none."


class SumNameDialog(Dialog):
    """Asks for the title of one of some sums."""

    def __init__(self, parent: QWidget, sums: Sequence[DerivedFeature], taken: Collection[str]) -> None:
        """`taken` has the names of the features, and the titles of all sums."""
        super().__init__(parent, "Name a sum", "Save")
        self._sums, self._taken = sums, taken
        self.which, self.formula, self.hint = DropDown("Sum", 480, 26), Paragraph(), Paragraph()
        self.title = QLineEdit(placeholderText="Such as: where it will be")
        self.title.setAccessibleName("The sum's name")
        self.which.addItems([each.name for each in sums])
        self.which.currentIndexChanged.connect(self._show)
        self.title.textChanged.connect(self._check)
        self.fill(Paragraph(ASK), self.which, self.formula, self.title, self.hint, width=560, height=210)
        self._show()

    def _show(self) -> None:
        own = self._sums[self.which.currentIndex()]
        self.formula.setText(own.formula)
        self.formula.setVisible(own.formula != own.name)
        self.title.setText(own.title)
        self.title.selectAll()
        self.title.setFocus()
        self._check()

    def _check(self) -> None:
        own, problem = self._sums[self.which.currentIndex()], ""
        try:
            require_title(self.chosen()[own.name], (name for name in self._taken if name != own.title))
        except MimicError as error:
            problem = str(error)
        self.confirm.setEnabled(not problem)
        self.hint.set_text(problem or HINT, "warn" if problem else "muted")

    def chosen(self) -> dict[str, str]:
        return {self._sums[self.which.currentIndex()].name: " ".join(self.title.text().split())}
