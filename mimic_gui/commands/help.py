"""The command search and the list of keys."""

from mimic_gui.commands.command import Command, Needs, Section
from mimic_gui.dialogs.help import CommandSearchDialog, KeysDialog
from mimic_gui.panels.registry import PANELS
from mimic_gui.state.view import View

HELP = Section("Help")

COMMANDS = (
    Command(HELP, "find_command", "Find a command…", "Ctrl+Shift+P",
        lambda app: CommandSearchDialog(app.window, app.listed).open(), tip="Search everything that Mimic can do",
        needs=Needs.NOTHING),
    Command(HELP, "keys", "Keys and panels…", "F1",
        lambda app: KeysDialog(app.window, app.listed, {each.spec.title: each.spec.help for each in PANELS}).open(),
        tip="Every shortcut, and what each panel is for", needs=Needs.NOTHING, also_in=View.SLIDES,
        words="keyboard shortcuts hotkeys"),
)  # fmt: skip
