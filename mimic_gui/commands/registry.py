"""Every command, with its menu entry and its key."""

from typing import NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from mimic_gui.widgets.controls import shortcut_words
from mimica.games.tower_defence.styles import STYLES
from mimica.learners import TITLES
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
        Command("open_folder", "Open a &folder of logs…", "Ctrl+Alt+O"),
        Command("sample_panic", "Open the &sample with a bad habit", "Ctrl+Shift+O", "Find the bad habit"),
        Command(
            "take_tour", "Take the to&ur of the bad habit", "Ctrl+Alt+F", "The habit, its cause, the fix and the result"
        ),
        Command("sample_towers", "Open the Gunner's sample", "Ctrl+Alt+G"),
        Command("sample_maze", "Open the Architect's sample", "Ctrl+Alt+A"),
        Command("sample_shooter", "Open the shooter's sample", "Ctrl+Alt+Z"),
        Command("sample_afresh", "Start this sample afres&h", "Ctrl+Alt+N", "Reset it. What you taught is kept apart"),
        None,
        Command("add_logs", "A&dd logs or verdicts to this session…", "Ctrl+Shift+A"),
        Command("columns", "Choose and name the &columns…", "Ctrl+L", "Rename features and actions, or ignore some"),
        Command("notes", "&Warnings and skipped lines…", "Ctrl+I"),
        None,
        Command("save_copy", "Save a co&py of the session…", "Ctrl+Shift+S"),
        Command("export_reinforcement", "&Export reinforcement pairs…", "Ctrl+E"),
        Command("export_all", "Export &all pairs…", "Ctrl+Shift+E"),
        Command("export_verdicts", "Export the &verdicts…", "Ctrl+Alt+E"),
        Command("export_tree", "Export the &tree for Graphviz…", "Ctrl+Shift+T"),
        Command(
            "export_companion", "Export the companion for your &game…", "Ctrl+Shift+G", "To ship it, with no Python"
        ),
        Command("export_runtime", "Save the &runtime that plays it…", "Ctrl+Alt+U", "One file of C# or GDScript"),
        None,
        Command("close", "Close", "Ctrl+W"),
        Command("quit", "&Quit", "Ctrl+Q"),
    ],
    "&Teach": [
        Command("next_review", "&Next to review", "N", "Go to the next decision that is worth a look"),
        Command("previous_review", "Previous to review", "Shift+N"),
        Command("approve", "&Approve", "A", "Keep this action in states like this"),
        Command("reject", "&Reject", "R", "Bar this action in states like this"),
        Command("instead", "&Instead…", "I", "Say what to do in states like this"),
        None,
        Command("apply", "A&pply what is previewed", "Return; Enter"),
        Command("narrower", "Narrower reach", "-"),
        Command("wider", "Wider reach", "+; ="),
        Command("whole_habit", "Take the whole &habit", "H"),
        Command("offered_rule", "Make it a rule", "Ctrl+Shift+N", "Forbid what the player never did"),
        Command("add_condition", "Add a &condition…", "C"),
        None,
        Command("why_not", "Wh&y not…", "Y", "The smallest change to the state that would give another action"),
        Command("origin", "&Where it learned this", "W", "The stretches of play that taught it this answer"),
        Command("mute", "Mute or ignore what taught it…", "X"),
        Command("mute_stretch", "Mute the selected stretch", "Shift+X"),
        Command("check", "Next broken verdict", "V"),
        None,
        Command("undo", "&Undo", "Ctrl+Z"),
        Command("redo", "Re&do", "Ctrl+Shift+Z; Ctrl+Y"),
        Command("remove", "Re&move the chosen verdict, rule or mute", "Ctrl+Delete"),
    ],
    "&Rules": [
        Command("new_rule", "&New rule", "Ctrl+N", "Always or never do something, under conditions"),
        Command("rule_from_find", "Make a rule", "Ctrl+Alt+B", "Always or never do what the search finds"),
        Command("pause_on_find", "&Pause the game on what is found", "Ctrl+B", "Stop a live game as this comes true"),
        None,
        Command("next_rule", "Choose the ne&xt rule or mute", "U"),
        Command("edit_rule", "&Edit the chosen rule", "E"),
        Command("switch_rule", "Switch the rule &on or off", "O"),
        Command("rule_up", "Move the rule &up", "Ctrl+Up", "Where two rules clash, the higher one wins"),
        Command("rule_down", "Move the rule &down", "Ctrl+Down", "Where two rules clash, the higher one wins"),
    ],
    "Ga&me": [
        Command("play_game", "P&lay tower defence", "F5", "Play beside a companion that learns from you"),
        *(
            Command(
                f"watch_{name}", f"Watch the {style.title}", f"F{key}", f"A scripted player who {style.description}"
            )
            for key, (name, style) in enumerate(STYLES.items(), 6)
        ),
        Command(
            "play_shooter",
            "Play the s&hooter",
            "Shift+F12",
            "Fight in ViZDoom, then hand over to a bot that learned from you",
        ),
        Command("watch_shooter", "Watch its &bot fight", "F12", "A bot that a scripted player taught, in ViZDoom"),
        Command("show_game", "Show the &game", "F4", "Bring the game's window to the front"),
        Command("playtest", "&Blind playtest…", "Ctrl+Shift+B", "Have people compare companions under code names"),
        None,
        Command("attach", "&Attach to a game…", "Ctrl+K", "Learn from a running game, and answer its companions"),
        Command("detach", "&Detach", "Ctrl+Shift+K", "Stop listening to the game and answering it"),
        Command("connection", "&Connection, and lines to paste…", "Ctrl+J"),
        Command("refused", "&Refused lines…", "Ctrl+Shift+I"),
        None,
        Command("follow", "&Follow live", "L", "Keep to the latest moment. Recording goes on either way", True),
        Command("pause_game", "&Pause the game", "G", "Ask the game to pause, or to carry on", toggles=True),
        Command("step_game", "&Step one decision", "S", "Run the game until a companion next asks, and pause it"),
        Command(
            "as_it_is_now",
            "Show the companion as i&t is now",
            "M",
            "Otherwise as it acted, or at a recorded pair, one that was not trained on that part",
            toggles=True,
        ),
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
        Command("next_marked", "Next &marked moment", "F3", "To the next of those marked on the timeline"),
        Command("previous_marked", "Previous marked moment", "Shift+F3"),
        Command("next_lane", "Next lane", "]", "To the same moment of the next player or companion"),
        Command("previous_lane", "Previous lane", "["),
        Command("first", "First pair", "Ctrl+Home"),
        Command("last", "Last pair", "Ctrl+End"),
        Command("go_to", "&Go to pair…", "Ctrl+G"),
        None,
        Command("next_panel", "Next panel", "Ctrl+PgDown", "Move the keyboard to it"),
        Command("previous_panel", "Previous panel", "Ctrl+PgUp"),
        Command("find_feature", "Search the &features", "Ctrl+F"),
        Command("find_pairs", "Find pairs and decisions", "Ctrl+Shift+F"),
        Command("find_lanes", "Filter the lanes", "Ctrl+Shift+L"),
        Command("clear", "Back to the recording", "Esc", "Drop the preview, the what-if, or the marked pairs"),
    ],
    "&Learner": [
        *(Command(f"use_{n}", each, str(key), toggles=True) for key, (n, each) in enumerate(TITLES.items(), 1)),
        None,
        Command("quality", "&Quality: how like the player?", "Q", "Test it on play that it has not seen", True),
        Command("test_again", "&Test again, with the new play", "Shift+Q"),
        Command("ten_fold", "Add the ten-fold figure", "Ctrl+T", "It flatters, since it shuffles the rows"),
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
    "&Show": [
        Command(
            "present",
            "&Present",
            "F",
            "Full screen slides for a demo or a projector, from the first bookmark",
            toggles=True,
        ),
        Command("present_here", "Present &this moment", "Shift+F"),
        None,
        Command("bookmark", "Boo&kmark this…", "K", "Add what is on show to the tour, with a caption"),
        Command("next_bookmark", "&Next bookmark", "J"),
        Command("previous_bookmark", "Previous bookmark", "Shift+J"),
        Command("edit_bookmark", "Change the bookmark's &caption…", "Shift+F2"),
        Command("bookmark_up", "Move the bookmark &up", "Alt+Up", "Earlier in the tour"),
        Command("bookmark_down", "Move the bookmark &down", "Alt+Down", "Later in the tour"),
        Command("remove_bookmark", "Re&move the bookmark", "Alt+Delete", "Take it out of the tour"),
        Command(
            "remove_tour", "Remove ever&y bookmark", "Alt+Shift+Delete", "Clear the tour, to start one of your own"
        ),
        None,
        Command("compare", "&Before and after", "Shift+C", "Compare two companions at the same moments", toggles=True),
        Command("compare_again", "Compare &again, with the new play", "Ctrl+Alt+C"),
        Command("report", "Write a &report…", "Ctrl+P", "One web page, for people who have never seen Mimic"),
        None,
        Command("copy_picture", "C&opy a picture…", "Ctrl+Shift+C", "A screenshot of a panel or a slide"),
        Command("save_picture", "&Save a picture…", "Ctrl+Alt+P", "A screenshot of a panel or a slide"),
    ],
    "&View": [
        Command("tree_view", "Tree: path, whole or rules", "T"),
        Command("bayes_view", "Bayes: why or terms", "B"),
        Command("auto_view", "Auto: what it chose, or the vote", "Shift+A"),
        Command("plot", "Plot a feature…", "P"),
        Command("map", "&Map two features…", "Ctrl+M", "See the trail, and where each action happens"),
        Command("map_flip", "Flip the map", "Ctrl+Shift+M", "Turn the map upside down"),
        Command("map_picture", "Map: the game's own picture", "Ctrl+Alt+M", "Otherwise its entities", toggles=True),
        Command("zoom_in", "Zoom the timeline in", "Ctrl++; Ctrl+="),
        Command("zoom_out", "Zoom the timeline out", "Ctrl+-"),
        Command("zoom_all", "Show the whole timeline", "Ctrl+0"),
        None,
        Command("enlarge_tree", "Enlarge the tree", "Shift+T", toggles=True),
        Command("enlarge_knn", "Enlarge the neighbours", "Shift+K", toggles=True),
        Command("enlarge_bayes", "Enlarge Bayes", "Shift+B", toggles=True),
        Command("enlarge_network", "Enlarge the network", "Shift+W", toggles=True),
        Command("enlarge_pairs", "Enlarge the pairs", "Shift+P", toggles=True),
        Command("enlarge_map", "Enlarge the map", "Shift+M", toggles=True),
        Command("reset_layout", "&Reset the layout", "Ctrl+Alt+R"),
        None,
        Command("look_system", "The system's theme", "Ctrl+Alt+S", toggles=True),
        Command("look_light", "Light theme", "Ctrl+Shift+W", "Colours that suit a projector", toggles=True),
        Command("look_dark", "Dark theme", "Ctrl+Shift+D", toggles=True),
        None,
    ],
    "&Help": [
        Command("find_command", "&Find a command…", "Ctrl+Shift+P", "Search every menu"),
        Command("keys", "&Keys and panels…", "F1", "Every shortcut, and what each panel is for"),
    ],
}

ALWAYS = (
    "open",
    "open_folder",
    "take_tour",
    "find_command",
    "keys",
    "sample_shooter",
    "playtest",
    "quit",
    "look_system",
    "look_light",
    "look_dark",
    *(f"sample_{style}" for style in RECORDINGS),
)
"""The commands that need nothing to be open."""
ON_THE_PANELS = {entry.name for title in ("&Teach", "&Rules", "&Go", "&View") for entry in MENUS[title] if entry} - {
    "undo",
    "redo",
    "clear",
    *ALWAYS,
} | {"next_bookmark", "previous_bookmark", "edit_bookmark", "bookmark_up", "bookmark_down", "remove_bookmark"}
"""Those that have no use while another view hides the panels."""
FOR_A_ROOM = {
    *("approve", "reject", "instead", "apply", "narrower", "wider", "whole_habit", "undo", "redo", "clear", "cancel"),
    *("follow", "pause_game", "step_game", "as_it_is_now", "play", "next_stretch", "previous_stretch"),
    *("next_lane", "previous_lane", "next_review", "previous_review", "next_marked", "previous_marked"),
    *("present", "bookmark", "next_bookmark", "previous_bookmark", "edit_bookmark", "copy_picture", "save_picture"),
    *("map_flip", "map_picture", "look_light", "look_dark", "keys", "quit"),
}
"""The only ones that work while presenting. A presenter's remote sends F5, which must not start a game."""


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
            action.setStatusTip(entry.tip)
            # A held key may step through the recording, but must not give a hundred verdicts.
            action.setAutoRepeat(title == "&Go" and not entry.toggles)
            menu.addAction(action)
            # The keys must work while the menus are hidden.
            window.addAction(action)
    return commands, menus
