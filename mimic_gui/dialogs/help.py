"""Finding a command, the list of keys, and what is said after an unexpected error."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAction, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QPlainTextEdit, QWidget

from mimic_gui.dialogs.base import Dialog
from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.presenters.command_search import Searchable, find_commands
from mimic_gui.widgets.controls import Tabs, shortcut_words
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import STRETCH, row
from mimic_gui.widgets.sheet_view import SheetView

STEPS = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_PageDown: 10, Qt.Key.Key_PageUp: -10}
IN_A_PANEL = (
    ("Move to the next control", "Tab"),
    ("Move in a list", "↑ ↓"),
    ("Pick, or edit a value", "Enter"),
    ("In State, nudge a number. In the whole tree, zoom", "+ -"),
    ("In State, restore a value. In a preview, drop a condition", "Delete"),
    ("In an axis's number, step it", "↑ ↓"),
    ("In the whole tree, fold a branch", "Z"),
    ("On a row of tabs, bring up another", "← →"),
    ("While presenting, turn the slide, or go to the first or the last", "← → Home End"),
)


class ListedCommand(NamedTuple):
    """A command, as the search and the list of keys know it."""

    action: QAction
    topic: str
    menu: str
    """The way to its menu entry, if it has one."""
    words: str

    def searchable(self) -> Searchable:
        action = self.action
        keys = tuple(keys.toString() for keys in action.shortcuts())
        about = f"{action.statusTip()} {self.topic} {self.menu}"
        return Searchable(action.iconText(), self.words, about, (*keys, shortcut_words(action)), action.isEnabled())


class CommandSearchDialog(Dialog):
    """Finds a command by its words or its key, and runs it."""

    def __init__(self, parent: QWidget, commands: Sequence[ListedCommand]) -> None:
        super().__init__(parent, "Find a command", None)
        self._all = sorted(commands, key=lambda each: not each.menu)
        self.found: list[QAction] = []
        self.search, self.list = QLineEdit(), SheetView("Commands", header=False)
        self.about = Line(tone="muted")
        self.search.setPlaceholderText("Type what you want to do, such as “rename a feature” or “export”")
        self.search.setAccessibleName("Search the commands")
        self.search.textChanged.connect(self._find)
        self.search.installEventFilter(self)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.picked.connect(self._run)
        self.fill(self.search, self.list, self.about, width=620, height=460)
        self._find()
        self.search.setFocus()

    def _find(self) -> None:
        places = find_commands(self.search.text(), [each.searchable() for each in self._all])
        found = [(self._all[place].menu, self._all[place].action) for place in places]
        self.found = [action for _, action in found]
        rows = [
            [
                Cell(action.iconText(), "text" if action.isEnabled() else "muted", action.statusTip()),
                Cell(menu, "muted"),
                Cell(shortcut_words(action), "accent" if action.isEnabled() else "muted", right=True),
            ]
            for menu, action in found
        ]
        self.list.show_sheet(Sheet.of([Cell()] * 3, rows), (1, 130, 120))
        self._choose(0)

    def _choose(self, place: int) -> None:
        if not self.found:
            self.about.set_text("No command has any of those words.", "warn")
            return
        self.list.mark(place := min(max(place, 0), len(self.found) - 1))
        if self.found[place].isEnabled():
            self.about.set_text(self.found[place].statusTip() or "Enter runs it.", "muted")
        else:
            tip = self.found[place].statusTip().rstrip(".")
            self.about.set_text("It has nothing to work on just now." + f" {tip}." * bool(tip), "warn")

    def _run(self, place: int) -> None:
        self._choose(place)
        if self.found and (action := self.found[place]).isEnabled():
            self.accept()
            # Once the window has the keyboard again.
            QTimer.singleShot(0, action, action.trigger)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        if event.key() in STEPS:
            self._choose(self.list.marked + STEPS[Qt.Key(event.key())])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._run(self.list.marked)
        else:
            return False
        return True


class KeysDialog(Dialog):
    """Lists every key, and what each panel is for."""

    def __init__(self, parent: QWidget, commands: Sequence[ListedCommand], panels: Mapping[str, str]) -> None:
        """`panels` has each one's line of help."""
        super().__init__(parent, "Keys and panels", None)
        self.tabs = Tabs("Keys", "Panels")
        self.keys, self.panels = SheetView("Keys", header=False), SheetView("Panels", header=False, wrapped=1)
        groups: dict[str, list[tuple[str, str]]] = {}
        for each in commands:
            if key := shortcut_words(each.action):
                groups.setdefault(each.topic, []).append((each.action.iconText(), key))
        rows: list[list[Cell]] = []
        for title, entries in {**groups, "In a panel": IN_A_PANEL}.items():
            rows += [[Cell(), Cell()]] * bool(rows) + [[Cell(title, bold=True), Cell()]]
            rows += [[Cell(words), Cell(key, "accent", right=True)] for words, key in entries]
        self.keys.show_sheet(Sheet.of([Cell()] * 2, rows), (1, 130))
        lines = [[Cell(title, bold=True), Cell(line)] for title, line in panels.items()]
        self.panels.show_sheet(Sheet.of([Cell()] * 2, lines), (150, 1))
        self.tabs.chosen.connect(self._turn)
        self.fill(row(self.tabs, STRETCH), self.keys, self.panels, width=640, height=600)
        self._turn(0)

    def _turn(self, tab: int) -> None:
        for place, view in enumerate((self.keys, self.panels)):
            view.setVisible(place == tab)
        (self.panels if tab else self.keys).setFocus()


class ErrorDialog(Dialog):
    """Reports an unexpected error, with its traceback."""

    def __init__(self, parent: QWidget, details: str, log: Path | None) -> None:
        super().__init__(parent, "Mimic has hit a fault", None)
        kept = f"The details are in {log}." if log else "The details could not be saved, so copy them from here."
        self.words = Paragraph(
            "Something went wrong in Mimic itself. Everything that was shown as saved is safe, and a game that is "
            f"attached is still being answered. You can carry on; if it looks wrong, close it and open it again.\n\n"
            f"{kept} Please send them with your report."
        )
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.details = QPlainTextEdit(details, readOnly=True)
        self.details.setAccessibleName("Details")
        copy = self.buttons.addButton("Copy the details", QDialogButtonBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(details))
        self.fill(self.words, self.details, width=680, height=380)
