"""The Help menu."""

from PySide6.QtGui import QAction

from mimic_gui.commands.command import Command, Needs, Section
from mimic_gui.controllers.app import App
from mimic_gui.dialogs.help import CommandSearchDialog, KeysDialog
from mimic_gui.panels.registry import PANELS
from mimic_gui.state.view import View

HELP = Section("&Help", 0)


def _entries(app: App) -> dict[str, list[QAction]]:
    return {title: [each for each in menu.actions() if not each.isSeparator()] for title, menu in app.menus.items()}


COMMANDS = (
    Command(HELP, "find_command", "&Find a command…", "Ctrl+Shift+P",
        lambda app: CommandSearchDialog(app.window, _entries(app)).open(), tip="Search every menu",
        needs=Needs.NOTHING),
    Command(HELP, "keys", "&Keys and panels…", "F1",
        lambda app: KeysDialog(app.window, _entries(app), {each.spec.title: each.spec.help for each in PANELS}).open(),
        tip="Every shortcut, and what each panel is for", needs=Needs.NOTHING, also_in=View.SLIDES),
)  # fmt: skip
