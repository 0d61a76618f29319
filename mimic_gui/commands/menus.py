"""The menu bar. It holds what a designer does most days. Every other command is reached by the search or its key."""

from collections.abc import Iterator
from typing import NamedTuple

from mimic_gui.commands.learner import PICKS
from mimic_gui.commands.view import PANEL_TOGGLES
from mimica.games.tower_defence.styles import STYLES

SEPARATOR = None


class Menu(NamedTuple):
    """A title, and its entries: commands' ids, separators and further menus."""

    title: str
    entries: "tuple[str | Menu | None, ...]"

    def paths(self) -> Iterator[tuple[str, str]]:
        """Each command's id, with the way to it, such as "File > Export"."""
        for entry in self.entries:
            if isinstance(entry, Menu):
                yield from ((name, f"{self.title} > {path}") for name, path in entry.paths())
            elif entry:
                yield entry, self.title


DEMOS = Menu("Demos", (
    "play_game", *(f"watch_{name}" for name in STYLES), SEPARATOR,
    "play_lander", "play_gym", SEPARATOR,
    "play_shooter", "watch_shooter", SEPARATOR,
    "sample_panic", "sample_towers", "sample_maze", "sample_shooter",
))  # fmt: skip
EXPORT = Menu("Export", (
    "export_companion", "add_kit", SEPARATOR,
    "export_reinforcement", "export_all", "export_verdicts", "export_tree",
))  # fmt: skip

MENUS = (
    Menu("File", (
        "open", "add_logs", "add_video", "columns", "notes", SEPARATOR,
        "export_teaching", "merge_teaching", "report", EXPORT, SEPARATOR,
        "close", "quit",
    )),
    Menu("Teach", (
        "undo", "redo", SEPARATOR,
        "next_review", "approve", "reject", "instead", "new_rule", SEPARATOR,
        Menu("Learner", tuple(each.id for each in PICKS)), "retrain", "settings",
    )),
    Menu("Game", (
        "attach", "detach", "connection", SEPARATOR,
        "follow", "pause_game", SEPARATOR,
        DEMOS, "playtest",
    )),
    Menu("View", (
        "quality", "results", "compare", SEPARATOR,
        "present", "bookmark", SEPARATOR,
        Menu("Panels", tuple(each.id for each in PANEL_TOGGLES)),
        Menu("Theme", ("theme_system", "theme_light", "theme_dark")),
        "reset_layout",
    )),
    Menu("Help", ("find_command", "keys", "take_tour")),
)  # fmt: skip


def menu_paths() -> dict[str, str]:
    """Where each command that has a menu entry is."""
    return {name: path for menu in MENUS for name, path in menu.paths()}
