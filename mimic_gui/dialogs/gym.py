"""Which Gymnasium game to play."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from mimic_gui.dialogs.base import Dialog
from mimic_gui.widgets.labels import Paragraph
from mimic_gui.widgets.paint import literal
from mimica.games.gym import LANDER

OFFERED = (LANDER, "LunarLanderContinuous-v3", "CartPole-v1", "MountainCar-v0", "Acrobot-v1", "Pendulum-v1")
ADVICE = (
    "Pick one, or type any id. The game must observe numbers, and not a picture. For a game of your own, put the "
    "module that registers it first, as in my_games:Maze-v0. Mimic then runs that module."
)


class GymDialog(Dialog):
    def __init__(
        self, parent: QWidget, confirm: str, game_id: str | None, problem: str, open_name: str | None = None
    ) -> None:
        """With `open_name`, it offers to carry on with what is open."""
        super().__init__(parent, "A Gymnasium game", confirm)
        self.game = QComboBox(editable=True)
        self.game.setAccessibleName("The game's id")
        self.game.addItems(OFFERED)
        self.game.setCompleter(None)  # type: ignore[arg-type]
        self.game.setEditText(game_id or LANDER)
        self.game.editTextChanged.connect(lambda: self.confirm.setEnabled(bool(self.game_id)))
        self.carry_on = QCheckBox(literal(f"Carry on teaching the companion of {(open_name or '')[:48]}"))
        self.carry_on.setHidden(open_name is None)
        question = Paragraph("Which game?", size=15, bold=True)
        self.problem = Paragraph(problem, "bad")
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.problem.setHidden(not problem)
        self.fill(question, self.game, self.problem, Paragraph(ADVICE, "muted"), self.carry_on, width=540, height=0)
        self.resize(540, self.heightForWidth(540))
        self.game.setFocus()
        if line := self.game.lineEdit():
            line.selectAll()

    @property
    def game_id(self) -> str:
        return self.game.currentText().strip()
