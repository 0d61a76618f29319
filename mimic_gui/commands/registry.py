"""The list of command modules, and the menus that are built from them."""

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QMainWindow, QMenu

from mimic_gui.commands import file, game, go, help, learner, rules, show, teach, view
from mimic_gui.commands.command import Command
from mimic_gui.controllers.app import App
from mimic_gui.widgets.controls import shortcut_words
from mimic_gui.widgets.paint import literal

MODULES = (file, teach, rules, game, go, learner, show, view, help)
"""Each has a `COMMANDS`. Menus come in the order that they first appear here."""


def commands_by_menu() -> dict[str, list[Command]]:
    """Every command, under its menu's title and in its menu's order."""
    menus: dict[str, list[Command]] = {}
    for command in (command for module in MODULES for command in module.COMMANDS):
        menus.setdefault(command.section.menu, []).append(command)
    return {title: sorted(commands, key=lambda each: each.section.position) for title, commands in menus.items()}


class CommandRegistry:
    """Makes a `QAction` and a menu entry for each command, and keeps them up to date."""

    def __init__(self, window: QMainWindow) -> None:
        self.commands: dict[str, Command] = {}
        self.actions: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        for title, commands in commands_by_menu().items():
            self.menus[title.replace("&", "")] = menu = window.menuBar().addMenu(title)
            for before, command in zip([commands[0], *commands], commands, strict=False):
                if command.section.position != before.section.position:
                    menu.addSeparator()
                menu.addAction(self._add(command, window))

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
