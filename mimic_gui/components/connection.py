"""What is shown of a host: its status, the lines to paste into a game, and the lines that were refused."""

from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from mimic_gui.components.panel import Actions
from mimic_gui.dialogs.base import Dialog
from mimic_gui.dialogs.kit import ask_to_add_kit
from mimic_gui.presenters.host_status import Snippet, StatusText, refused_sheet, snippets, status_words
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import CommandButton, Tabs, command_link, link
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import STRETCH, centred, column, framed, row, stretched
from mimic_gui.widgets.sheet_view import SheetView
from mimica.data.wording import count
from mimica.export.kit import TITLES

WIDTH = 760
SNIPPET_LINES = 10


class SnippetCard(QWidget):
    """The lines to paste into a game, with a tab for each engine."""

    _last_tab = 0
    """The next card opens on the same engine."""

    def __init__(self) -> None:
        super().__init__()
        self._port, self._snippets = 0, snippets(0)
        self.tabs, self.code = Tabs(*(snippet.title for snippet in self._snippets)), QPlainTextEdit(readOnly=True)
        self.copy, self.add, self.advice = link("Copy the lines"), link("Add to your game…"), Paragraph(tone="muted")
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPixelSize(12)
        self.code.setFont(font)
        self.code.setAccessibleName("Lines to paste into a game")
        self.code.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.code.setTabStopDistance(4 * self.code.fontMetrics().horizontalAdvance(" "))
        self.code.setFixedHeight((SNIPPET_LINES + 2) * self.code.fontMetrics().lineSpacing())
        self.tabs.chosen.connect(self._show_snippet)
        self.copy.clicked.connect(self._copy)
        self.add.clicked.connect(lambda: ask_to_add_kit(self, self.advice.set_text, self.snippet.engine))
        inner = column(row(self.tabs, STRETCH, self.add, self.copy), self.advice, self.code, spacing=8)
        inner.setContentsMargins(14, 10, 12, 6)
        self.setLayout(column(framed(inner, "card")))
        self.tabs.choose(self._last_tab)

    @property
    def snippet(self) -> Snippet:
        return self._snippets[self.tabs.current]

    def show_port(self, port: int) -> None:
        if port != self._port:
            self._port, self._snippets = port, snippets(port)
            self._show_snippet()

    def _show_snippet(self) -> None:
        engine, SnippetCard._last_tab = self.snippet.engine, self.tabs.current
        self.code.setPlainText(self.snippet.code)
        self.copy.setText("Copy the lines")
        self.add.setVisible(engine is not None)
        self.advice.set_text(
            f"Add {TITLES[engine]} to your game. These lines then teach a companion and ask it what to do."
            if engine
            else f"Send these lines over TCP to port {self._port}. Wait for “synced” to come back before the last.",
            "muted",
        )

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.snippet.code + "\n")
        self.copy.setText("Copied")


class ConnectionView(QWidget):
    """The host's status, its last refused line, and the lines to paste."""

    def __init__(self, workspace: Workspace, commands: Actions, size: int) -> None:
        super().__init__()
        self.workspace, self._show_game = workspace, commands["show_game"]
        self.headline, self.detail = Line(size=size, bold=True), Paragraph(tone="muted", size=13)
        self.refusal, self.snippets = Paragraph(tone="warn"), SnippetCard()
        self.refusals = framed(stretched(row(self.refusal, command_link(commands["refused"], "Show all")), 1))
        self.saved, self.stop = Paragraph(tone="muted", size=11), CommandButton(commands["detach"], "Detach")
        self.stop.setAutoDefault(False)
        foot = stretched(row(self.saved, self.stop, spacing=16), 1)
        heading = column(self.headline, self.detail, spacing=4)
        self.setLayout(column(heading, self.refusals, self.snippets, foot, spacing=14))

    @property
    def is_for_own_game(self) -> bool:
        return self._show_game.isEnabled() and not self.workspace.doc.has_rows

    def refresh(self) -> None:
        status, snapshot = self.workspace.live.status, self.workspace.doc.snapshot
        if not snapshot:
            return
        words = status_words(status)
        if self.is_for_own_game:
            words = StatusText("Make your first move in the game", "accent", "What you do appears here as you do it.")
        self.headline.set_text(words.headline, "text" if words.tone == "accent" else words.tone)
        silent = status and status.games and not (self.workspace.doc.has_rows or self.is_for_own_game)
        self.detail.setText(f"{words.detail} Nothing has come that could be shown yet." if silent else words.detail)
        self.snippets.setVisible(bool(status and status.way == "port") and not self.is_for_own_game)
        if status:
            self.snippets.show_port(status.port)
        last = next((each for each in reversed(snapshot.refused) if not each.kept), None)
        self.refusals.setVisible(bool(last and status and status.refused))
        self.refusal.setText(f"Line {last.line:,} from {last.source} was refused: {last.message}." if last else "")
        self.saved.setText(f"Everything is saved as it arrives, in {snapshot.saved_at}")


class WaitingPage(QWidget):
    """The page that stands in for the panels until the first pair or decision."""

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__()
        self.view = ConnectionView(workspace, commands, 24)
        self.view.setFixedWidth(WIDTH - 20)
        self.setLayout(centred(self.view))


class ConnectionDialog(Dialog):
    """Shows the `ConnectionView` once the panels have replaced the waiting page."""

    def __init__(self, parent: QWidget, workspace: Workspace, commands: Actions) -> None:
        super().__init__(parent, "Connection", None)
        self.view = ConnectionView(workspace, commands, 17)
        self.view.stop.clicked.connect(self.reject)
        self.refresh()
        self.fill(self.view, width=WIDTH, height=0)

    def refresh(self) -> None:
        self.view.refresh()


class RefusedDialog(Dialog):
    """Lists the lines that a host could not use."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Refused lines", None)
        self.workspace, self.total = workspace, Paragraph(tone="muted")
        self.table = SheetView("Refused lines", wrapped=2)
        self.fill(self.total, self.table, width=940, height=440)
        self.refresh()

    def refresh(self) -> None:
        snapshot, status = self.workspace.doc.snapshot, self.workspace.live.status
        refused = snapshot.refused if snapshot else []
        listed = sum(not each.kept for each in refused)
        lost = max(snapshot.lines_lost if snapshot else 0, status.refused if status else 0)
        words = f"{count(lost, 'line')} could not be used. Everything else that was sent is kept."
        if lost > listed:
            words = f"{lost:,} lines could not be used. Of many with one fault, only the first are listed."
        self.total.setText(words if listed else "No line from a game has been refused.")
        self.table.show_sheet(refused_sheet(refused), (125, 50, 0.62, 0.38))
