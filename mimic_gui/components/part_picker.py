"""A drop-down that picks the part of the action."""

from PySide6.QtGui import QIcon

from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import DropDown


class PartPicker(DropDown):
    """Follows the picked part, and hides while the action has only one."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Part of the action", 150, 28)
        self._doc = workspace.doc
        self.setToolTip("The part of the action that is on show (, and .)")
        self.activated.connect(lambda: self._doc.pick(self.currentData()))

    def refresh(self) -> None:
        parts = self._doc.pickable
        self.offer([(QIcon(), title, name) for name, title in parts.items()], list(parts).index(self._doc.picked))
        self.setVisible(len(parts) > 1)
