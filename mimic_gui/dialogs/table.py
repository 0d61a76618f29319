"""Asks which table or sheet of a file holds the play."""

from collections.abc import Callable

from PySide6.QtWidgets import QListWidget, QWidget

from mimic_gui.dialogs.base import Dialog
from mimic_gui.widgets.labels import Paragraph
from mimica.readers import WhichTable


class TableDialog(Dialog):
    def __init__(self, parent: QWidget, question: WhichTable, verb: str, chosen: Callable[[str], object]) -> None:
        super().__init__(parent, f"Choose a {question.noun}", verb)
        self.hint, self.titles = Paragraph(), QListWidget()
        self.hint.set_text(
            f"{question.name} has {len(question.titles):,} {question.noun}s. Which one holds the play? "
            "You can add another afterwards, from the File menu.",
            "muted",
        )
        self.titles.setAccessibleName(f"The {question.noun}s")
        self.titles.itemDoubleClicked.connect(self.accept)
        self.accepted.connect(lambda: chosen(question.titles[self.titles.currentRow()]))
        self.fill(self.hint, self.titles, width=440, height=min(170 + 24 * len(question.titles), 460))
        self.titles.ensurePolished()  # Or its rows are measured without their padding, and overlap.
        self.titles.addItems(question.titles)
        self.titles.setCurrentRow(0)
        self.titles.setFocus()
