"""The File menu."""

from mimic_gui.commands.command import Command, Needs, Section
from mimic_gui.controllers.app import App
from mimic_gui.state.opening import Request
from mimic_gui.state.view import View
from mimica.samples import is_sample_session, sample_session, shooter_sample

OPEN, LOGS, SAVE, CLOSE = (Section("&File", position) for position in range(4))


def _sample(name: str, title: str, keys: str, tip: str = "") -> Command:
    request = Request(shooter_sample() if name == "shooter" else sample_session(name))
    return Command(
        OPEN, f"sample_{name}", title, keys, lambda app: app.editor.open(request), tip=tip, needs=Needs.NOTHING
    )


def _take_tour(app: App) -> None:
    app.editor.open(Request(sample_session("panic")), then=app.presentation.open)


COMMANDS = (
    Command(OPEN, "open", "&Open…", "Ctrl+O", lambda app: app.files.ask_to_open(), needs=Needs.NOTHING),
    Command(OPEN, "open_folder", "Open a &folder of logs…", "Ctrl+Alt+O", lambda app: app.files.ask_to_open_folder(),
        needs=Needs.NOTHING),
    _sample("panic", "Open the &sample with a bad habit", "Ctrl+Shift+O", "Find the bad habit"),
    Command(OPEN, "take_tour", "Take the to&ur of the bad habit", "Ctrl+Alt+F", _take_tour,
        tip="The habit, its cause, the fix and the result", needs=Needs.NOTHING),
    _sample("towers", "Open the Gunner's sample", "Ctrl+Alt+G"),
    _sample("maze", "Open the Architect's sample", "Ctrl+Alt+A"),
    _sample("shooter", "Open the shooter's sample", "Ctrl+Alt+Z"),
    Command(OPEN, "sample_afresh", "Start this sample afres&h", "Ctrl+Alt+N", lambda app: app.files.start_afresh(),
        tip="Reset it. What you taught is kept apart", needs=Needs.DOCUMENT,
        enabled=lambda app: is_sample_session(app.workspace.doc.current.source) and not app.workspace.doc.is_live),
    Command(LOGS, "add_logs", "A&dd logs to this session…", "Ctrl+Shift+A",
        lambda app: app.files.ask_to_add(), needs=Needs.DOCUMENT, enabled=lambda app: not app.workspace.doc.is_live),
    Command(LOGS, "merge_teaching", "&Merge teaching…", "Ctrl+Alt+I", lambda app: app.files.ask_to_merge(),
        tip="A teammate's verdicts, rules, mutes, names and settings", needs=Needs.DOCUMENT),
    Command(LOGS, "columns", "Choose and name the &columns…", "Ctrl+L", lambda app: app.files.choose_columns(),
        tip="Rename features and actions, or ignore some", enabled=lambda app: app.workspace.doc.current.summary.pairs),
    Command(LOGS, "merge", "&Merge two features or actions…", "Ctrl+Alt+J", lambda app: app.merges.ask(),
        tip="When the game renamed or misspelt one", enabled=lambda app: app.workspace.doc.current.summary.pairs),
    Command(LOGS, "default_character", "Choose the defau&lt character…", "Ctrl+Alt+Y",
        lambda app: app.default_character.ask(), tip="Whose the pairs and teaching are that name no character",
        needs=Needs.DOCUMENT, enabled=lambda app: app.workspace.doc.current.summary.characters),
    Command(LOGS, "notes", "&What it learned from…", "Ctrl+I", lambda app: app.files.show_notes(),
        tip="Mute or remove a log, and read the warnings and skipped lines"),
    Command(SAVE, "save_copy", "Save a co&py of the session…", "Ctrl+Shift+S", lambda app: app.files.save_copy()),
    Command(SAVE, "export_teaching", "Save the teach&ing…", "Ctrl+S",
        lambda app: app.exports.export("teaching", "teaching.jsonl", "JSON Lines (*.jsonl)"),
        tip="As text, for a teammate or a build", needs=Needs.DOCUMENT),
    Command(SAVE, "export_reinforcement", "&Export reinforcement pairs…", "Ctrl+E",
        lambda app: app.exports.export("reinforcement", "reinforcement.csv"),
        needs=Needs.DOCUMENT, enabled=lambda app: app.workspace.doc.companion.config.reinforcing),
    Command(SAVE, "export_all", "Export &all pairs…", "Ctrl+Shift+E",
        lambda app: app.exports.export("all", "pairs.csv")),
    Command(SAVE, "export_verdicts", "Export the &verdicts…", "Ctrl+Alt+E",
        lambda app: app.exports.export("verdicts", "verdicts.csv"), needs=Needs.DOCUMENT,
        enabled=lambda app: app.workspace.doc.verdicts),
    Command(SAVE, "export_tree", "Export the &tree for Graphviz…", "Ctrl+Shift+T",
        lambda app: app.exports.export("all", "tree.dot", "Graphviz (*.dot)")),
    Command(SAVE, "export_companion", "Export the companion for your &game…", "Ctrl+Shift+G",
        lambda app: app.exports.export("all", "companion.json", "Companion (*.json)"),
        tip="To ship it, with no Python"),
    Command(SAVE, "export_runtime", "Save the &runtime that plays it…", "Ctrl+Alt+U",
        lambda app: app.exports.offer_runtimes(), tip="One file of C# or GDScript"),
    Command(CLOSE, "close", "Close", "Ctrl+W", lambda app: app.editor.close(), needs=Needs.DOCUMENT),
    Command(CLOSE, "quit", "&Quit", "Ctrl+Q", lambda app: app.window.close(), needs=Needs.NOTHING, also_in=View.SLIDES),
)  # fmt: skip
