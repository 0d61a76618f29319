"""Conditions as a list that can be dropped from, added to and edited, all through menus."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from mimic_gui.dialogs.condition import ConditionDialog
from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.state.signal import Signal
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.sheet_view import SheetView
from mimica.data.conditions import Condition, Conditions
from mimica.data.derived import sum_values
from mimica.data.values import State
from mimica.data.wording import condition_words, conditions_words
from mimica.teaching.condition_parser import with_sums

EXCEPTION = "The player also does this there when not in the habit, so the verdict leaves it alone."


class ConditionList(SheetView):
    """A list of conditions and exceptions that can be changed, dropped or added to."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(f"{name}. Space changes one, and Delete drops it", header=False, wrapped=0)
        self.workspace, self.changed = workspace, Signal[Conditions, tuple[Conditions, ...]]()
        """With the conditions, and the exceptions."""
        self.conditions: Conditions = ()
        self.exceptions: tuple[Conditions, ...] = ()
        self.example: State = {}
        self.banded = True
        self.cell_picked.connect(lambda place, column: self.drop(place) if column else self.change(place))

    def show_conditions(self, conditions: Conditions, exceptions: tuple[Conditions, ...], state: State) -> None:
        self.conditions, self.exceptions, self.example = conditions, exceptions, state
        switches = self.workspace.doc.switches if conditions or exceptions else ()
        lines = [Cell(condition_words(each, True, switches=switches), tip="Click to change") for each in conditions]
        lines += [Cell(f"except where {conditions_words(part, switches)}", tip=EXCEPTION) for part in exceptions]
        drop = Cell("✕", "muted", "Drop this", right=True)
        self.show_sheet(Sheet.of([Cell()] * 2, [[line, drop] for line in lines]), (1, 22))
        self.setVisible(bool(lines))
        self.fit_height()

    def drop(self, place: int) -> None:
        conditions, exceptions, beyond = self.conditions, self.exceptions, place - len(self.conditions)
        if beyond < 0:
            self.changed.emit(conditions[:place] + conditions[place + 1 :], exceptions)
        else:
            self.changed.emit(conditions, exceptions[:beyond] + exceptions[beyond + 1 :])

    def add(self) -> None:
        self._ask(len(self.conditions), None)

    def change(self, place: int) -> None:
        if place < len(self.conditions):
            self._ask(place, self.conditions[place])

    def _ask(self, place: int, editing: Condition | None) -> None:
        doc = self.workspace.doc
        if not doc.timeline.played.columns:
            return
        names = [*(self.workspace.shown.sums if doc.has_rows else ()), *(each.feature for each in self.conditions)]
        columns = with_sums(doc.timeline.played, names).by_name
        example = self.example | sum_values(doc.companion.derived_among(names), self.example)
        ignored = self.workspace.doc.companion.settings.ignore
        columns = dict(sorted(columns.items(), key=lambda entry: entry[0] in ignored))
        dialog, before, exceptions = (
            ConditionDialog(self.window(), columns, example, editing, self.workspace.doc.switches),
            self.conditions,
            self.exceptions,
        )
        dialog.accepted.connect(
            lambda: self.changed.emit((*before[:place], dialog.chosen(), *before[place + 1 :]), exceptions)
        )
        dialog.open()

    def claims(self, key: int) -> bool:
        return key == Qt.Key.Key_Space

    def keyPressEvent(self, event: QKeyEvent) -> None:
        place = max(self.currentIndex().row(), 0)
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.drop(place)
        elif event.key() in (Qt.Key.Key_Space, Qt.Key.Key_F2):
            self.change(place)
        else:
            super().keyPressEvent(event)
