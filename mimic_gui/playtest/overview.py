"""The designer's page for one playtest. It never says who met which variant when."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QListWidget, QWidget

from mimic_gui.dialogs.files import ask_to_save
from mimic_gui.playtest import catalogue
from mimic_gui.playtest.parts import box, button
from mimic_gui.playtest.results_view import ResultsView
from mimic_gui.playtest.start_fields import StartDialog
from mimic_gui.widgets.banner import Banner
from mimic_gui.widgets.controls import link
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import GAP, STRETCH, column, framed, row, stretched
from mimica.data.wording import clock
from mimica.playtest import tables
from mimica.playtest.analysis import analyse
from mimica.playtest.file import PlaytestFile
from mimica.playtest.games import GAMES
from mimica.playtest.record import Event, LeftOut, Participant
from mimica.util.errors import MimicError

SIDE = 310


class Overview(QWidget):
    """Lists a playtest's participants, and shows and exports its results."""

    changed = Signal()
    wants_participant = Signal(object)
    """With the number of one who carries on, or None."""
    wants_list = Signal()
    wants_one_like = Signal(object)

    def __init__(self, file: PlaytestFile, banner: Banner) -> None:
        super().__init__()
        self.file, self.banner, plan = file, banner, file.playtest.plan
        self.people, self.results = QListWidget(), ResultsView()
        self.people.setAccessibleName("Participants")
        self.people.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.people.currentRowChanged.connect(self._enable)
        self.next = button("Next participant", lambda: self.wants_participant.emit(None), True)
        self.resume = button("Carry on", lambda: self.wants_participant.emit(self.people.currentRow() + 1))
        self.leave_out = button("Leave out", self._toggle_out)
        self.answers = button("Export the answers…", partial(self._export, "answers", self._answer_rows))
        self.figures = button("Export the results…", partial(self._export, "results", self._result_rows))
        self.back, self.copy = link("All playtests"), link("Set up another like it")
        self.starts, self.change_start = Paragraph(tone="muted", size=11), link("Change how the game starts…")
        self.back.clicked.connect(self.wants_list)
        self.copy.clicked.connect(lambda: self.wants_one_like.emit(self.file.playtest.plan))
        self.change_start.clicked.connect(lambda: StartDialog(self, self.file.playtest.plan.start, self._add).open())
        variants = [
            column(Line(each.name), Line(catalogue.describe(plan.game, each), "muted", 11), spacing=0)
            for each in plan.variants
        ]
        own = (self.starts, row(self.change_start, STRETCH))
        about = box(
            f"{GAMES[plan.game].title}, {clock(plan.seconds)} a round", *variants, *own, row(self.copy, STRETCH)
        )
        for part in (self.starts, self.change_start):
            part.setVisible(plan.game == "own")
        people = box("Participants", self.next, self.people, row(self.resume, self.leave_out))
        side = framed(stretched(column(people, about, spacing=GAP), 1))
        side.setFixedWidth(SIDE)
        title = column(Line(plan.title, size=20, bold=True), Line(f"Saved in {file.path}", "muted", 11), spacing=0)
        head = stretched(row(title, self.back, self.answers, self.figures), 1)
        self.setLayout(
            stretched(column(head, stretched(row(side, self.results, spacing=GAP), 0, 1), spacing=GAP), 0, 1)
        )

    def refresh(self) -> None:
        playtest, chosen = self.file.playtest, self.people.currentRow()
        self.people.clear()
        self.people.addItems(
            [f"Participant {number}: {self._status(who)}" for number, who in playtest.participants.items()]
        )
        self.people.setCurrentRow(chosen if chosen >= 0 else self.people.count() - 1)
        # The list has its height only once the page is laid out.
        QTimer.singleShot(0, self, lambda: self.people.scrollTo(self.people.currentIndex()))
        start = playtest.plan.start
        self.starts.setText(
            f"Port {start.port}. " + (f"Each round runs: {start.command}" if start.command else "You start the game.")
        )
        for each in (self.answers, self.figures):
            each.setEnabled(bool(playtest.participants))
        self._enable()

    def _status(self, who: Participant) -> str:
        playtest = self.file.playtest
        if (status := playtest.status(who)) != "unfinished":
            return status
        step, index = playtest.next_step(who)
        return "stopped at the votes" if step == "vote" else f"stopped in round {index + 1}"

    @property
    def _chosen(self) -> Participant | None:
        return self.file.playtest.participants.get(self.people.currentRow() + 1)

    def _enable(self) -> None:
        who = self._chosen
        self.resume.setEnabled(who is not None and self.file.playtest.status(who) == "unfinished")
        self.leave_out.setEnabled(who is not None)
        self.leave_out.setText("Count again" if who and who.is_out else "Leave out")

    def _add(self, event: Event) -> None:
        self.file.add(event)
        self.changed.emit()

    def _toggle_out(self) -> None:
        try:
            if who := self._chosen:
                self._add(LeftOut(who.number, not who.is_out))
        except MimicError as error:
            self.banner.show_message(str(error))

    def _answer_rows(self) -> Iterable[tables.Row]:
        return tables.answer_rows(self.file.read())

    def _result_rows(self) -> Iterable[tables.Row]:
        return tables.result_rows(analyse(self.file.read()))

    def _export(self, what: str, rows: Callable[[], Iterable[tables.Row]]) -> None:
        def write(target: Path) -> None:
            try:
                tables.write_csv(rows(), target, self.file.path)
            except MimicError as error:
                self.banner.show_message(str(error))
            else:
                self.banner.show_message(f"Wrote the {what} to {target}.", "accent")

        ask_to_save(self, f"Export the {what}", "CSV (*.csv)", Path.cwd(), write, f"{self.file.path.stem} {what}.csv")
