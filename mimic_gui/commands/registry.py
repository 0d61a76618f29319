"""The list of command modules, and the actions and menus that are built from them."""

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QMainWindow, QMenu, QMenuBar

from mimic_gui.commands import file, game, go, help, learner, rules, show, teach, video, view
from mimic_gui.commands.command import Command
from mimic_gui.commands.menus import MENUS, Menu, menu_paths
from mimic_gui.controllers.app import App
from mimic_gui.dialogs.help import ListedCommand
from mimic_gui.widgets.controls import shortcut_words
from mimic_gui.widgets.paint import literal

MODULES = (teach, go, rules, file, game, learner, show, view, help, video)
"""Each has a `COMMANDS`. The list of keys has them in this order."""


def all_commands() -> list[Command]:
    return [command for module in MODULES for command in module.COMMANDS]


def _with_access_key(title: str, taken: set[str]) -> str:
    """Put & before a letter that is not taken, and take it. The first letter of a word is preferred."""
    places = sorted(range(len(title)), key=lambda place: title[place - 1 : place].strip() != "")
    for place in places:
        if (letter := title[place].casefold()).isalpha() and letter not in taken:
            taken.add(letter)
            return f"{title[:place]}&{title[place:]}"
    return title


class CommandRegistry:
    """Makes a `QAction` for each command, fills the menu bar, and keeps them up to date."""

    def __init__(self, window: QMainWindow) -> None:
        self.commands: dict[str, Command] = {}
        self.actions: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        paths = menu_paths()
        self.listed = [
            ListedCommand(self._add(each, window), each.section.topic, paths.get(each.id, ""), each.words)
            for each in all_commands()
        ]
        self._fill(window.menuBar(), Menu("", MENUS))

    def _fill(self, widget: QMenu | QMenuBar, menu: Menu) -> None:
        taken: set[str] = set()
        for entry in menu.entries:
            if entry is None:
                widget.addSeparator()
            elif isinstance(entry, Menu):
                self.menus[entry.title] = widget.addMenu(_with_access_key(entry.title, taken))
                self._fill(self.menus[entry.title], entry)
            else:
                widget.addAction(action := self.actions[entry])
                action.setText(_with_access_key(action.text(), taken))

    def _add(self, command: Command, window: QMainWindow) -> QAction:
        assert command.id not in self.commands, f"two commands are called {command.id}"
        action = QAction(command.title, window, checkable=command.checked is not None)
        self.commands[command.id], self.actions[command.id] = command, action
        action.setShortcuts(QKeySequence.listFromString(command.keys))
        action.setToolTip((command.tip or action.iconText()) + f" ({shortcut_words(action)})" * bool(command.keys))
        action.setStatusTip(command.tip)
        action.setAutoRepeat(command.section.repeats and command.checked is None)
        # The keys must work while the menus are hidden.
        window.addAction(action)
        return action

    def bind(self, app: App) -> None:
        """Have each action run its command on this app."""

        def run(command: Command) -> None:
            app.refresh_needed.emit()
            command.run(app)

        for name, command in self.commands.items():
            self.actions[name].triggered.connect(lambda _=False, command=command: run(command))

    def update(self, app: App, *only: str) -> None:
        """Enable, tick and name every action, or `only` some."""
        for name in only or self.commands:
            command, action = self.commands[name], self.actions[name]
            action.setEnabled(command.is_enabled(app))
            if command.checked:
                action.setChecked(bool(command.checked(app)))
            if command.current_title and app.workspace.doc.snapshot:
                action.setText(literal(command.current_title(app)))
            if command.yields_to_typing:
                is_typing = isinstance(QApplication.focusWidget(), QLineEdit)
                action.setShortcuts([] if is_typing else QKeySequence.listFromString(command.keys))
