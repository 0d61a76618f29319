"""What is open or attached, which learner acts, what is under way and whether all is saved."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QIcon, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QProgressBar, QPushButton, QSizePolicy, QWidget

from mimic_gui import theme
from mimic_gui.components.panel import Actions
from mimic_gui.presenters.host_status import StatusText, status_words
from mimic_gui.state.document import Snapshot
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets import paint
from mimic_gui.widgets.controls import CommandButton, DropDown, bind_to_action, command_link, shortcut_words
from mimic_gui.widgets.labels import Line, show_if_any
from mimic_gui.widgets.layouts import STRETCH, framed, row
from mimica.data.wording import count
from mimica.learners import TITLES

WIDEST_NAME, SPACING = 200, 10
MOST_REASONS = 3
SHARED_TIP = "The pairs that name no character, which teach them all. What you teach here is for every character."
SHOW_AFTER_MS = 200
"""Work that is over sooner than this shows no progress, which would only flicker."""


class TopBar(QWidget):
    """The row of controls and status above the pages."""

    def __init__(self, workspace: Workspace, commands: Actions, show_character: Callable[[str], object]) -> None:
        super().__init__()
        self.workspace = workspace
        self.source, self.status, self.stage = Line(size=13, bold=True), Line(tone="muted"), Line(tone="accent")
        self.learner, self.bar = DropDown("Acting learner", 160, 28), QProgressBar(textVisible=False, maximum=100)
        self.character = DropDown("Character", 120, 28)
        self.character.activated.connect(lambda: show_character(self.character.currentData()))
        self.notes = command_link(commands["notes"], "", "warn")
        self.retrain = command_link(commands["retrain"], "Retrain")
        self.quality = CommandButton(commands["quality"], "Quality")
        self.present = CommandButton(commands["present"], "Present")
        self.search = SearchButton(commands["find_command"])
        self.source.setMaximumWidth(WIDEST_NAME)
        self.source.keeps_end = True
        self.cancel = CommandButton(commands["cancel"], "Cancel")
        self.bar.setFixedWidth(110)
        self.learner.add_titled(TITLES)
        self.learner.activated.connect(lambda: workspace.learner.pick(self.learner.currentData()))
        self.refused, self.freeze = (
            command_link(commands["refused"], "", "warn"),
            command_link(commands["freeze"], "Unfreeze"),
        )
        self.attach, self.connection = (
            CommandButton(commands["attach"], "Attach…"),
            StatusButton(commands["connection"]),
        )
        self.follow, self.pause = (
            CommandButton(commands["follow"], "Follow live"),
            CommandButton(commands["pause_game"], "Pause game"),
        )
        self.game = CommandButton(commands["show_game"], "Show game")
        self.step = CommandButton(commands["step_game"], "Step")
        self.controls = framed(row(self.follow, self.pause, self.step))
        self._caption = Line("Acting learner", "muted")
        self._caption.setMinimumWidth(self._caption.sizeHint().width())
        chooser = row(self._caption, self.learner)
        chooser.setContentsMargins(10, 0, 0, 0)
        self.opener = CommandButton(commands["open"], "Open…")
        self.when_open = framed(
            row(
                row(self.opener, self.attach, self.game, self.controls, self.connection),
                self.source,
                self.character,
                chooser,
                self.notes,
                self.refused,
                spacing=10,
            )
        )
        self.progress = framed(row(self.stage, self.bar, self.cancel))
        self.at_rest = framed(row(self.freeze, self.retrain, self.status))
        self._delay = QTimer(self, singleShot=True, interval=SHOW_AFTER_MS)
        self._delay.timeout.connect(lambda: self._show_progress(True))
        self.views = framed(row(self.quality, self.present))
        layout = row(self.when_open, STRETCH, self.at_rest, self.progress, self.views, self.search, spacing=SPACING)
        layout.setStretchFactor(self.search, 100)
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
        self.stage.set_text(f"{stage}…")
        self.bar.setValue(round(100 * done))

    def refresh(self) -> None:
        snapshot = self.workspace.doc.snapshot
        self.when_open.setVisible(snapshot is not None)
        if snapshot is None:
            self.views.hide()
            self.status.set_text("")
            self.retrain.hide()
            self.freeze.hide()
            return
        self._refresh_live(snapshot)
        self._refresh_characters(snapshot)
        summary, verdicts = snapshot.summary, len(self.workspace.doc.verdicts)
        self.source.set_text(snapshot.title, tip=str(snapshot.source))
        self.learner.setCurrentIndex(self.learner.findData(self.workspace.learner.picked))
        parts = [count(summary.pairs, "pair"), count(verdicts, "verdict") if verdicts else "no verdicts"]
        parts += [count(rules, "rule")] if (rules := len(snapshot.companion.config.rules)) else []
        parts = parts[:1] if self.workspace.doc.is_live else parts
        where = f"Saved in {snapshot.saved_at}" if snapshot.saved_at else "Your first verdict starts a session."
        reasons = [checked.reason for checked in self.workspace.findings.checks.values() if checked.reason]
        broken, tip = len(reasons), "\n".join([where, *list(dict.fromkeys(reasons))[:MOST_REASONS]])
        parts = [*["Saved"] * bool(snapshot.saved_at), *parts, *[f"{broken:,} broken (V)"] * bool(broken)]
        self.status.set_text(" · ".join(parts), "warn" if broken else "muted", tip=tip)
        self.status.setMinimumWidth(self.status.sizeHint().width() * self.workspace.doc.is_live)
        notes = [count(len(summary.warnings), "warning")] if summary.warnings else []
        skipped = summary.skipped_count - snapshot.lines_lost
        notes += [f"{count(skipped, 'line')} skipped"] if skipped else []
        show_if_any(self.notes, " · ".join(notes))
        self._offer_views()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._offer_views()

    def _offer_views(self) -> None:
        """Quality and Present are in the View menu too, so they make way where the bar would be squeezed."""
        needed = sum(each.minimumSizeHint().width() + SPACING for each in (self.when_open, self.at_rest, self.views))
        self.views.setVisible(self.workspace.doc.has_rows and needed + self.search.minimumWidth() <= self.width())

    def _refresh_characters(self, snapshot: Snapshot) -> None:
        known, shown = snapshot.summary.characters, snapshot.character
        self.character.setVisible(bool(known))
        if known:
            names = list(dict.fromkeys([*known, shown]))
            self.character.offer([(QIcon(), name or "All (shared)", name) for name in names], names.index(shown))
            own, shared = count(known.get(shown, 0), "pair"), known.get("", 0)
            learns = f"{shown} learns from {own} of its own" + f" and {shared:,} shared" * bool(shared)
            tip = f"{learns}. What you teach is for it alone." if shown else SHARED_TIP
            self.character.setToolTip(paint.tooltip(f"{tip}\nCtrl+Alt+W shows the next character."))

    def _refresh_live(self, snapshot: Snapshot) -> None:
        live, status, companion = self.workspace.doc.is_live, self.workspace.live.status, snapshot.companion
        for widget in (self.opener, self.attach, self.source):
            widget.setVisible(not live)
        self._caption.setVisible(not (live or snapshot.summary.characters))
        filled = self.workspace.doc.has_rows
        self.connection.setVisible(live)
        self.controls.setVisible(live and filled)
        self.connection.set_content(status_words(status, self.game.isEnabled()))
        for button in (self.pause, self.step):
            button.setVisible(not status or status.way != "follow")
        self.game.setVisible(self.game.isEnabled())
        frozen = companion.settings.frozen
        self.freeze.setVisible(frozen)
        self.retrain.setVisible(frozen or any(each.untrained_count for each in companion.outputs))
        refused = max(snapshot.lines_lost, status.refused if status else 0)
        self.refused.setText(f"{count(refused, 'line')} refused")
        self.refused.setVisible(bool(refused))


class SearchButton(QPushButton):
    """Looks like a search box, and opens the command search. Where room is short, it leaves out its key."""

    WORDS, INDENT, MARGIN = "Find a command", 29, 10

    def __init__(self, action: QAction) -> None:
        super().__init__()
        self.key = shortcut_words(action)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(self.INDENT + int(paint.text_width(self.WORDS)) + self.MARGIN + 2)
        self.setMaximumWidth(self.minimumWidth() + int(paint.text_width(self.key, 11)) + 2 * self.MARGIN)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        bind_to_action(self, action)

    def sizeHint(self) -> QSize:
        return QSize(self.minimumWidth(), super().sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour("accent"), 1.5))
            lens = QPointF(15, self.height() / 2 - 1)
            painter.drawEllipse(lens, 4, 4)
            painter.drawLine(lens + QPointF(3, 3), lens + QPointF(6.5, 6.5))
            inner = QRectF(self.rect()).adjusted(self.INDENT, 0, -self.MARGIN, 0)
            paint.draw_text(painter, inner, self.WORDS)
            if self.width() >= self.maximumWidth() - self.MARGIN:
                painter.setPen(theme.colour("muted"))
                painter.setFont(theme.font(11))
                painter.drawText(inner, paint.RIGHT, self.key)


class StatusButton(QPushButton):
    """Shows the host's status. Its width changes in steps, so that a changing rate does not shake its neighbours."""

    def __init__(self, action: QAction) -> None:
        super().__init__()
        self.words, self._width = StatusText("", "muted", ""), 0
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        bind_to_action(self, action)

    def set_content(self, words: StatusText) -> None:
        self.words, needed = words, int(paint.text_width(words.headline)) + 42
        if not needed <= self._width <= needed + 70:
            self._width = needed + 24
            self.updateGeometry()
        self.setAccessibleName(words.headline)
        self.setToolTip(paint.tooltip(f"{words.detail}\nClick for more, and for the lines to paste into a game."))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(min(self._width, 470), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(min(self._width, 150), super().sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            paint.fill(painter, QRectF(12, self.height() / 2 - 4, 8, 8), theme.colour(self.words.tone), 4)
            room, clauses = QRectF(self.rect()).adjusted(28, 0, -10, 0), self.words.headline.split(" · ")
            # The last clauses matter least, and half of one says nothing.
            while len(clauses) > 2 and paint.text_width(" · ".join(clauses)) > room.width() + 1:
                clauses.pop()
            paint.draw_text(painter, room, " · ".join(clauses))
