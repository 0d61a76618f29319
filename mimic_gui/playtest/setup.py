"""The page on which a playtest is planned."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from mimic_gui.playtest import catalogue
from mimic_gui.playtest.parts import box, button
from mimic_gui.playtest.start_fields import StartFields
from mimic_gui.playtest.variant_row import VariantRow, own_names
from mimic_gui.widgets.controls import DropDown, link
from mimic_gui.widgets.labels import Line, Paragraph, show_if_any
from mimic_gui.widgets.layouts import GAP, column, row, stretched
from mimica.data.wording import count
from mimica.learners import DEFAULT_LEARNER, LEARNERS
from mimica.playtest.blinding import williams_orders
from mimica.playtest.games import GAMES, GameName
from mimica.playtest.interpretation import fewest_people
from mimica.playtest.plan import MOST_VARIANTS, SECONDS, Plan, Start, Variant
from mimica.session.locations import latest_live_sessions


class SetupPage(QWidget):
    """Edits a playtest's plan."""

    planned = Signal(object)
    cancelled = Signal()

    def __init__(self, open_session: Callable[[], Path | None]) -> None:
        super().__init__()
        self._open_session = open_session
        self._game: GameName = "tower-defence"
        self._drafts: dict[GameName, Plan] = {}
        """So that a look at another game loses nothing that was typed."""
        self.rows: list[VariantRow] = []
        self.title, self.game = QLineEdit(), DropDown("Game", 170, 26)
        self.seconds = QSpinBox(minimum=SECONDS[0], maximum=SECONDS[1], singleStep=30, suffix=" seconds")
        self.note, self.start = Paragraph(tone="muted", size=11), StartFields()
        self._rows, self.add = column(), link("Add a variant")
        self.questions, self.votes, self.summary = QPlainTextEdit(), QPlainTextEdit(), Paragraph(tone="muted")
        self.cancel = button("Cancel", self.cancelled.emit)
        self.confirm = button("Create the playtest", lambda: self.planned.emit(self.plan()), True)
        for name, game in GAMES.items():
            self.game.addItem(game.title, name)
        named = {"Name": self.title, "Round length": self.seconds, "Statements": self.questions, "Votes": self.votes}
        for label, field in named.items():
            field.setAccessibleName(label)
        for lines in (self.questions, self.votes):
            lines.setTabChangesFocus(True)
            lines.setObjectName("inset")
            lines.setMinimumHeight(60)
        self.game.activated.connect(self._change_game)
        self.add.clicked.connect(self._add_another)
        self.seconds.valueChanged.connect(self._refresh)
        self.questions.textChanged.connect(self._refresh)
        self._lay_out()

    def _lay_out(self) -> None:
        basics = row(Line("Name"), self.title, Line("   Game"), self.game, Line("   Each round"), self.seconds)
        hint = partial(Paragraph, tone="muted", size=11)
        variants = hint("Participants see only code names. The name on the right is for your results.")
        statements = hint("One a line. After each round, a participant rates each on five points of agreement.")
        votes = hint("One a line. At the end, a participant picks a code name for each.")
        asked = row(box("Statements", statements, self.questions), box("Votes", votes, self.votes), spacing=GAP)
        page = column(
            Line("Set up a blind playtest", size=20, bold=True),
            box("", stretched(basics, 0, 1), self.note, self.start),
            box("Variants", stretched(row(variants, self.add), 1), self._rows),
            stretched(asked, 3, 2),
            stretched(row(self.summary, self.cancel, self.confirm), 1),
            spacing=GAP,
        )
        self.setLayout(stretched(page, 0, 0, 0, 1))

    def begin(self, like: Plan | None = None) -> None:
        self._drafts.clear()
        self._show(like or catalogue.first_plan("tower-defence"))
        self.title.setText(time.strftime("Playtest %Y-%m-%d %H.%M"))
        self.title.selectAll()
        self.title.setFocus()

    def _show(self, plan: Plan) -> None:
        while self.rows:
            self._remove(self.rows[0])
        self._game = plan.game
        self.game.setCurrentIndex(self.game.findData(plan.game))
        usual = own_names(GAMES[plan.game], plan.variants)
        for variant, name in zip(plan.variants, usual, strict=True):
            self._add(replace(variant, name="") if variant.name == name else variant)
        self.seconds.setValue(plan.seconds)
        self.questions.setPlainText("\n".join(plan.questions))
        self.votes.setPlainText("\n".join(plan.votes))
        self.start.show_start(plan.start)
        self.start.setVisible(plan.game == "own")
        watched = "" if GAMES[plan.game].is_played else "This game has one player, so participants watch each variant."
        show_if_any(self.note, catalogue.missing(plan.game) or watched)

    def _change_game(self) -> None:
        self._drafts[self._game], game = self.plan(), self.game.currentData()
        self._show(self._drafts.get(game) or catalogue.first_plan(game))

    def _add(self, variant: Variant) -> None:
        opened = self._open_session()
        sessions = [*filter(None, [opened]), *latest_live_sessions(3), *catalogue.recordings(self._game)]
        added = VariantRow(GAMES[self._game], variant, sessions)
        added.changed.connect(self._refresh)
        added.remove.clicked.connect(partial(self._remove, added))
        before: QWidget = self.rows[-1].remove if self.rows else self.add
        self.rows.append(added)
        self._rows.addWidget(added)
        for field in (added.source, added.learner, added.preset, added.name, added.remove):
            self.setTabOrder(before, before := field)
        self._refresh()

    def _add_another(self) -> None:
        used = {each.variant().learner for each in self.rows}
        learner = next((name for name in LEARNERS if name not in used), DEFAULT_LEARNER)
        self._add(replace(catalogue.first_plan(self._game).variants[0], learner=learner))
        self.rows[-1].source.setFocus()

    def _remove(self, removed: VariantRow) -> None:
        self.rows.remove(removed)
        removed.hide()
        removed.deleteLater()
        self._refresh()

    def _refresh(self) -> None:
        variants = len(self.rows)
        for each, name in zip(self.rows, own_names(GAMES[self._game], [r.variant() for r in self.rows]), strict=True):
            each.name.setPlaceholderText(name)
            each.remove.setEnabled(variants > 2)
        self.add.setEnabled(variants < MOST_VARIANTS)
        orders, minutes = len(williams_orders(variants)), max(round(variants * self.seconds.value() / 60), 1)
        fewest = fewest_people(variants, max(len(_lines(self.questions)), 1))
        self.summary.setText(
            f"Each participant plays for about {count(minutes, 'minute')}. A multiple of {orders} people balances "
            f"the order, and with under {fewest} no statement can show a clear difference. Variants and questions "
            "cannot be changed later."
        )

    def plan(self) -> Plan:
        variants = tuple(replace(r.variant(), name=r.variant().name or r.name.placeholderText()) for r in self.rows)
        questions, votes = _lines(self.questions), _lines(self.votes)
        start = self.start.start() if self._game == "own" else Start()
        return Plan(self.title.text().strip(), self._game, variants, questions, votes, self.seconds.value(), start)


def _lines(field: QPlainTextEdit) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, field.toPlainText().splitlines())))
