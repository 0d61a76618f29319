"""Commands that open, save and export."""

from mimic_gui.commands.command import Command, Needs, Section
from mimic_gui.controllers.app import App
from mimic_gui.state.opening import Request
from mimic_gui.state.view import View
from mimica.samples import is_sample_session, sample_session, shooter_sample

OPEN, LOGS, SAVE = Section("Opening and closing"), Section("Logs"), Section("Saving and exporting")


def _sample(name: str, title: str, keys: str, tip: str = "") -> Command:
    request = Request(shooter_sample() if name == "shooter" else sample_session(name))
    return Command(OPEN, f"sample_{name}", title, keys, lambda app: app.editor.open(request), tip=tip,
        words="demo example", needs=Needs.NOTHING)  # fmt: skip


def _take_tour(app: App) -> None:
    app.editor.open(Request(sample_session("panic")), then=app.presentation.open)


COMMANDS = (
    Command(OPEN, "open", "Open…", "Ctrl+O", lambda app: app.files.ask_to_open(), needs=Needs.NOTHING,
        words="load import log session csv"),
    Command(OPEN, "open_folder", "Open a folder of logs…", "Ctrl+Alt+O", lambda app: app.files.ask_to_open_folder(),
        needs=Needs.NOTHING, words="load directory"),
    _sample("panic", "Open the sample with a bad habit", "Ctrl+Shift+O", "Find the bad habit"),
    Command(OPEN, "take_tour", "Take the tour of the bad habit", "Ctrl+Alt+F", _take_tour,
        tip="The habit, its cause, the fix and the result", needs=Needs.NOTHING, words="demo tutorial walkthrough"),
    _sample("towers", "Open the Gunner's sample", "Ctrl+Alt+G"),
    _sample("maze", "Open the Architect's sample", "Ctrl+Alt+A"),
    _sample("shooter", "Open the shooter's sample", "Ctrl+Alt+Z"),
    Command(OPEN, "sample_afresh", "Start this sample afresh", "Ctrl+Alt+N", lambda app: app.files.start_afresh(),
        tip="Reset it. What you taught is kept apart", needs=Needs.DOCUMENT,
        enabled=lambda app: is_sample_session(app.workspace.doc.current.source) and not app.workspace.doc.is_live,
        words="restart demo"),
    Command(LOGS, "add_logs", "Add logs to this session…", "Ctrl+Shift+A",
        lambda app: app.files.ask_to_add(), needs=Needs.DOCUMENT, enabled=lambda app: not app.workspace.doc.is_live,
        words="import append"),
    Command(LOGS, "merge_teaching", "Merge teaching…", "Ctrl+Alt+I", lambda app: app.files.ask_to_merge(),
        tip="A teammate's verdicts, rules, mutes, names and settings", needs=Needs.DOCUMENT,
        words="import load verdicts"),
    Command(LOGS, "columns", "Choose and name the columns…", "Ctrl+L", lambda app: app.files.choose_columns(),
        tip="Rename features and actions, or ignore some", enabled=lambda app: app.workspace.doc.current.summary.pairs,
        words="rename ignore features actions"),
    Command(LOGS, "merge", "Merge two features or actions…", "Ctrl+Alt+J", lambda app: app.merges.ask(),
        tip="When the game renamed or misspelt one", enabled=lambda app: app.workspace.doc.current.summary.pairs,
        words="combine join typo"),
    Command(LOGS, "default_character", "Choose the default character…", "Ctrl+Alt+Y",
        lambda app: app.default_character.ask(), tip="Which character gets the pairs and teaching that name none",
        needs=Needs.DOCUMENT, enabled=lambda app: app.workspace.doc.current.summary.characters),
    Command(LOGS, "notes", "What it learned from…", "Ctrl+I", lambda app: app.files.show_notes(),
        tip="Mute or remove a log, and read the warnings and skipped lines", words="sources errors problems"),
    Command(SAVE, "save_copy", "Save a copy of the session…", "Ctrl+Shift+S", lambda app: app.files.save_copy(),
        words="backup share duplicate"),
    Command(SAVE, "export_teaching", "Save the teaching…", "Ctrl+S",
        lambda app: app.exports.export("teaching", "teaching.jsonl", "JSON Lines (*.jsonl)"),
        tip="As text, for a teammate or a build", needs=Needs.DOCUMENT, words="share"),
    Command(SAVE, "export_reinforcement", "Export reinforcement pairs…", "Ctrl+E",
        lambda app: app.exports.export("reinforcement", "reinforcement.csv"),
        needs=Needs.DOCUMENT, enabled=lambda app: app.workspace.doc.companion.config.reinforcing),
    Command(SAVE, "export_all", "Export all pairs…", "Ctrl+Shift+E",
        lambda app: app.exports.export("all", "pairs.csv"), words="csv"),
    Command(SAVE, "export_verdicts", "Export the verdicts…", "Ctrl+Alt+E",
        lambda app: app.exports.export("verdicts", "verdicts.csv"), needs=Needs.DOCUMENT,
        enabled=lambda app: app.workspace.doc.verdicts),
    Command(SAVE, "export_tree", "Export the tree for Graphviz…", "Ctrl+Shift+T",
        lambda app: app.exports.export("all", "tree.dot", "Graphviz (*.dot)"), words="dot diagram"),
    Command(SAVE, "export_companion", "Export the companion for your game…", "Ctrl+Shift+G",
        lambda app: app.exports.export("all", "companion.json", "Companion (*.json)"),
        tip="To ship it, with no Python", words="ship deploy build unity godot"),
    Command(SAVE, "add_kit", "Add Mimic to your game…", "Ctrl+Alt+U", lambda app: app.exports.add_kit(),
        tip="The Godot add-on, the Unity package or plain source files", needs=Needs.NOTHING,
        words="kit runtime client install plugin"),
    Command(OPEN, "close", "Close", "Ctrl+W", lambda app: app.editor.close(), needs=Needs.DOCUMENT),
    Command(OPEN, "quit", "Quit", "Ctrl+Q", lambda app: app.window.close(), needs=Needs.NOTHING, also_in=View.SLIDES,
        words="exit"),
)  # fmt: skip
