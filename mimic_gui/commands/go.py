"""The Go menu's steps through the recording."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QWidget

from mimic_gui.state import stepping
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.banner import Banner


class Going:
    def __init__(self, window: QWidget, workspace: Workspace, banner: Banner) -> None:
        self.window, self.workspace, self.banner = window, workspace, banner

    def handlers(self) -> dict[str, Callable[[], object]]:
        workspace = self.workspace
        return {
            "next": partial(stepping.step, workspace, 1),
            "previous": partial(stepping.step, workspace, -1),
            "next_stretch": partial(stepping.step_stretch, workspace, 1),
            "previous_stretch": partial(stepping.step_stretch, workspace, -1),
            "next_difference": partial(self._step_difference, 1),
            "previous_difference": partial(self._step_difference, -1),
            "next_marked": partial(stepping.step_marked, workspace, 1),
            "previous_marked": partial(stepping.step_marked, workspace, -1),
            "first": partial(workspace.select, 0),
            "last": lambda: workspace.select(len(workspace.timeline) - 1),
            "go_to": self._ask_for_row,
        }

    def _step_difference(self, direction: int) -> None:
        if not stepping.step_difference(self.workspace, direction):
            side, answered = "after" if direction > 0 else "before", self.workspace.answered
            extent = "" if answered == len(self.workspace.timeline) else f" in the {answered:,} pairs asked so far"
            said = f"The companion matches the recording at every pair {side} this one{extent}."
            if direction > 0 and answered <= self.workspace.heading_for:
                said = f"The companion has answered only the first {answered:,} pairs so far."
            self.banner.say(said, "accent")

    def _ask_for_row(self) -> None:
        rows, dialog = self.workspace.timeline.pair_rows, QInputDialog(self.window)
        last = len(rows) - 1
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Go to pair")
        dialog.setLabelText(f"Pair, from 0 to {last:,}:")
        dialog.setIntRange(0, last)
        dialog.setIntValue(int(rows.searchsorted(self.workspace.recorded_row or 0)))
        dialog.intValueSelected.connect(lambda pair: self.workspace.select(int(rows[pair])))
        dialog.open()
