"""Every command, with its menu entry and its key."""

from typing import NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from mimic_gui.widgets.controls import shortcut_words
from mimica.games.tower_defence.styles import STYLES
from mimica.learners import LEARNERS
from mimica.samples import RECORDINGS


class Command(NamedTuple):
    name: str
    text: str
    keys: str
    """Alternatives are separated by "; "."""
    tip: str = ""
    toggles: bool = False


MENUS: dict[str, list[Command | None]] = {
    "&File": [
        Command("open", "&Open…", "Ctrl+O"),
        Command("sample_panic", "Open the &sample with a bad habit", "Ctrl+Shift+O"),
        Command("sample_towers", "Open the Gunner's sample", "Ctrl+Alt+G"),
        Command("sample_maze", "Open the Architect's sample", "Ctrl+Alt+A"),
        Command("columns", "Choose the action &column…", "Ctrl+L"),
        Command("notes", "&Warnings and skipped lines…", "Ctrl+I"),
        None,
        Command("save_copy", "Save a co&py of the session…", "Ctrl+Shift+S"),
        Command("export_reinforcement", "&Export reinforcement pairs…", "Ctrl+E"),
        Command("export_all", "Export &all pairs…", "Ctrl+Shift+E"),
        None,
        Command("close", "Close", "Ctrl+W"),
        Command("quit", "&Quit", "Ctrl+Q"),
    ],
    "&Teach": [
        Command("approve", "&Approve", "A", "Keep this action for this state"),
        Command("reject", "&Reject", "R", "Bar this action in this state and close by"),
        Command("instead", "&Instead…", "I", "Say what to do in this state and close by"),
        None,
        Command("undo", "&Undo", "Ctrl+Z"),
        Command("redo", "Re&do", "Ctrl+Shift+Z; Ctrl+Y"),
        Command("remove", "Re&move the chosen verdict", "Ctrl+Delete"),
    ],
    "Ga&me": [
        Command("play_game", "P&lay tower defence", "F5", "Play beside a companion that learns from you"),
        *(
            Command(
                f"watch_{name}", f"Watch the {style.title}", f"F{key}", f"A scripted player who {style.description}"
            )
            for key, (name, style) in enumerate(STYLES.items(), 6)
        ),
        Command("show_game", "Show the &game", "F4", "Bring the game's window to the front"),
        None,
        Command("attach", "&Attach to a game…", "Ctrl+K", "Learn from a running game, and answer its companions"),
        Command("detach", "&Detach", "Ctrl+Shift+K", "Stop listening to the game and answering it"),
        Command("connection", "&Connection, and lines to paste…", "Ctrl+J"),
        Command("refused", "&Refused lines…", "Ctrl+Shift+I"),
        None,
        Command("follow", "&Follow live", "L", "Keep to the latest moment. Recording goes on either way", True),
        Command("pause_game", "&Pause the game", "G", "Ask the game to pause, or to carry on", toggles=True),
        Command("step_game", "&Step one decision", "S", "Run the game until a companion next asks, and pause it"),
        Command("as_it_acted", "Explain a decision as it ac&ted", "M", "Otherwise as it would act now", toggles=True),
    ],
    "&Go": [
        Command("play", "&Play or pause", "Space", toggles=True),
        Command("next", "Next pair", "Right"),
        Command("previous", "Previous pair", "Left"),
        Command("next_stretch", "Next stretch", "Shift+Right", "To the next change of action"),
        Command("previous_stretch", "Previous stretch", "Shift+Left", "To the last change of action"),
        Command(
            "next_difference",
            "Next &difference from the player",
            "D",
            "To where the companion next differs from the player",
        ),
        Command("previous_difference", "Previous difference from the player", "Shift+D"),
        Command("next_lane", "Next lane", "]", "To the same moment of the next player or companion"),
        Command("previous_lane", "Previous lane", "["),
        Command("first", "First pair", "Ctrl+Home"),
        Command("last", "Last pair", "Ctrl+End"),
        Command("go_to", "&Go to pair…", "Ctrl+G"),
        None,
        Command("find_feature", "Search the &features", "Ctrl+F"),
        Command("find_pairs", "Filter the pairs", "Ctrl+Shift+F"),
        Command("find_lanes", "Filter the lanes", "Ctrl+Shift+L"),
        Command("clear", "Back to the recording", "Esc", "Drop the what-if, or the marked pairs"),
    ],
    "&Learner": [
        *(Command(f"use_{n}", each.title, str(key), toggles=True) for key, (n, each) in enumerate(LEARNERS.items(), 1)),
        None,
        Command("settings", "&Settings…", "Ctrl+,"),
        Command(
            "retrain",
            "&Retrain",
            "Ctrl+R",
            "Learn from every pair now, and let your reinforcement pairs reshape the tree",
        ),
        Command("freeze", "&Freeze the model", "Ctrl+Shift+R", "Record new play without learning from it", True),
        Command("cancel", "&Cancel loading or training", "Ctrl+."),
    ],
    "&View": [
        Command("tree_view", "Tree: path, whole or rules", "T"),
        Command("bayes_view", "Bayes: why or terms", "B"),
        Command("plot", "Plot a feature…", "P"),
        Command("map", "&Map two features…", "Ctrl+M", "See the trail, and where each action happens"),
        Command("map_flip", "Flip the map", "Ctrl+Shift+M", "Turn the map upside down"),
        Command("map_picture", "Map: the game's own picture", "Ctrl+Alt+M", "Otherwise its entities", toggles=True),
        Command("zoom_in", "Zoom the timeline in", "Ctrl++; Ctrl+="),
        Command("zoom_out", "Zoom the timeline out", "Ctrl+-"),
        Command("zoom_all", "Show the whole timeline", "Ctrl+0"),
        None,
        Command("enlarge_tree", "Enlarge the tree", "Shift+T", toggles=True),
        Command("enlarge_knn", "Enlarge the neighbours", "Shift+N", toggles=True),
        Command("enlarge_bayes", "Enlarge Bayes", "Shift+B", toggles=True),
        Command("enlarge_pairs", "Enlarge the pairs", "Shift+P", toggles=True),
        Command("enlarge_map", "Enlarge the map", "Shift+M", toggles=True),
        Command("reset_layout", "&Reset the layout", "Ctrl+Shift+0"),
        None,
        Command("look_system", "Follow the system's colours", "Ctrl+Alt+S", toggles=True),
        Command("look_light", "Light", "Ctrl+Alt+L", toggles=True),
        Command("look_dark", "Dark", "Ctrl+Alt+D", toggles=True),
        None,
    ],
}

ALWAYS = ("open", "quit", "look_system", "look_light", "look_dark", *(f"sample_{style}" for style in RECORDINGS))
"""The commands that need nothing to be open."""


def build_menus(window: QMainWindow) -> tuple[dict[str, QAction], dict[str, QMenu]]:
    commands, menus = {}, {}
    for title, entries in MENUS.items():
        menus[title.replace("&", "")] = menu = window.menuBar().addMenu(title)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
                continue
            commands[entry.name] = action = QAction(entry.text, window, checkable=entry.toggles)
            action.setShortcuts(QKeySequence.listFromString(entry.keys))
            action.setToolTip(f"{entry.tip or action.iconText()} ({shortcut_words(action)})")
            # A held key may step through the recording, but must not give a hundred verdicts.
            action.setAutoRepeat(title == "&Go" and not entry.toggles)
            menu.addAction(action)
    return commands, menus
