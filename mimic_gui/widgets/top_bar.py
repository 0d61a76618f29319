"""What is open, which learner acts, what is under way and whether all is saved."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from mimic_gui.model.workspace import Workspace
from mimic_gui.widgets.controls import STRETCH, CommandButton, DropDown, Line, command_link, holding, row
from mimic_gui.widgets.panel import Commands
from mimica.core.wording import count
from mimica.learners import LEARNERS

SHOW_AFTER_MS = 200
"""Work that is over sooner than this shows no progress, which would only flicker."""


class TopBar(QWidget):
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__()
        self.workspace = workspace
        self.source, self.status, self.stage = Line(size=13, bold=True), Line(tone="muted"), Line(tone="accent")
        self.learner, self.bar = DropDown("Acting learner", 160, 28), QProgressBar(textVisible=False, maximum=100)
        self.notes = command_link(commands["notes"], "", "warn")
        self.retrain = command_link(commands["retrain"], "Retrain")
        self.settings = CommandButton(commands["settings"], "Settings…")
        self.cancel = CommandButton(commands["cancel"], "Cancel")
        self.bar.setFixedWidth(110)
        for name, learner in LEARNERS.items():
            self.learner.addItem(learner.title, name)
        self.learner.activated.connect(lambda: workspace.set_learner(self.learner.currentData()))
        chooser = row(Line("Acting learner", "muted"), self.learner, self.settings)
        chooser.setContentsMargins(16, 0, 0, 0)
        opener = CommandButton(commands["open"], "Open…")
        self.when_open = holding(row(opener, self.source, chooser, self.notes, spacing=10))
        self.progress = holding(row(self.stage, self.bar, self.cancel))
        self.at_rest = holding(row(self.retrain, self.status))
        self._delay = QTimer(self, singleShot=True, interval=SHOW_AFTER_MS)
        self._delay.timeout.connect(lambda: self._show_progress(True))
        layout = row(self.when_open, STRETCH, self.at_rest, self.progress)
        layout.addStrut(self.cancel.sizeHint().height())
        self.setLayout(layout)
        self._show_progress(False)

    def _show_progress(self, shown: bool) -> None:
        self.progress.setVisible(shown)
        self.at_rest.setVisible(not shown)

    def set_busy(self, busy: bool) -> None:
        if not busy:
            self._delay.stop()
            self._show_progress(False)
        elif not self._delay.isActive():
            self.report("Saving", 0)
            self._delay.start()

    def report(self, stage: str, done: float) -> None:
        self.stage.say(f"{stage}…")
        self.bar.setValue(round(100 * done))

    def refresh(self) -> None:
        snapshot = self.workspace.snapshot
        self.when_open.setVisible(snapshot is not None)
        self.retrain.setVisible(bool(snapshot and snapshot.companion.unsettled))
        if snapshot is None:
            self.status.say("")
            return
        summary, verdicts = snapshot.summary, len(snapshot.companion.verdicts)
        self.source.say(snapshot.source.name, tip=str(snapshot.source))
        self.learner.setCurrentIndex(self.learner.findData(self.workspace.learner))
        parts = [count(summary.pairs, "pair"), count(verdicts, "verdict") if verdicts else "no verdicts"]
        where = f"Saved in {snapshot.saved_at}" if snapshot.saved_at else "Your first verdict starts a session."
        self.status.say(" · ".join(["Saved", *parts] if snapshot.saved_at else parts), tip=where)
        notes = [count(len(summary.warnings), "warning")] if summary.warnings else []
        notes += [f"{count(len(summary.skipped), 'line')} skipped"] if summary.skipped else []
        self.notes.setText(" · ".join(notes))
        self.notes.setVisible(bool(notes))
