"""The File menu."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from mimic_gui.model.document import Document, Request
from mimic_gui.widgets.banner import Banner
from mimic_gui.widgets.dialogs import ColumnsDialog, NotesDialog
from mimic_gui.window.editing import Editor
from mimic_gui.window.hosting import NotAttached
from mimica.core.errors import MimicError, Progress
from mimica.core.files import refuse_source
from mimica.core.wording import count
from mimica.export import Which, export_pairs
from mimica.journal import DamagedSession, salvage
from mimica.readers import Table
from mimica.readers.table import find_columns
from mimica.samples import sample_session

LOGS = "Logs and sessions (*.jsonl *.ndjson *.csv *.tsv *.txt *.arff *.mimic);;All files (*)"

BAD_HABIT_HINT = (
    "These companions copied a bad habit from a scripted player. Press N to review their decisions, read why they "
    "acted, and correct it with Reject or Instead."
)


class Files:
    def __init__(self, window: QWidget, editor: Editor, banner: Banner) -> None:
        self.window, self.editor, self.banner, self.workspace = window, editor, banner, editor.workspace

    def _ask_for_file(self, title: str, kinds: str, chosen: Callable[[Path], object], name: str = "") -> None:
        """With a `name` to suggest, it asks where to save."""
        source = self.workspace.source
        folder = source.parent if source and not source.parent.match("sample_sessions") else Path.cwd()
        dialog = QFileDialog(self.window, title, str(folder), kinds)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.AnyFile if name else QFileDialog.FileMode.ExistingFile)
        if name:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setDefaultSuffix(Path(name).suffix)
            dialog.selectFile(name)
        dialog.fileSelected.connect(lambda path: chosen(Path(path)))
        dialog.open()

    def open(self) -> None:
        self._ask_for_file("Open a log or a session", LOGS, lambda path: self.editor.open(Request(path)))

    def choose_columns_again(self) -> None:
        snapshot = self.workspace.snapshot
        assert snapshot
        self.editor.open(Request(snapshot.source, ignore=snapshot.summary.ignored, ask="always"))

    def ask_columns(self, request: Request, table: Table) -> None:
        snapshot = self.workspace.snapshot
        before = (
            [name for name in snapshot.action if name in table.names] if snapshot and request.ask == "always" else []
        )
        try:
            dialog = ColumnsDialog(self.window, table, before, find_columns(request.ignore, table.names, table.name))
        except MimicError as error:
            self.report(error)
            return

        def accepted() -> None:
            action, ignore = dialog.ticked(dialog.ACTION) or ("action",), dialog.ticked(dialog.IGNORE)
            self.editor.open(
                replace(request, action=action, ignore=ignore, ignore_in_session="replace", ask="never"), table
            )

        dialog.accepted.connect(accepted)
        dialog.open()

    def show_notes(self) -> None:
        assert self.workspace.snapshot
        NotesDialog(self.window, self.workspace.snapshot.summary).open()

    def warn_of_reading(self, notes: list[str]) -> None:
        assert self.workspace.snapshot
        summary = self.workspace.snapshot.summary
        said, notes = notes, list(summary.warnings)
        if summary.skipped:
            first = summary.skipped[0][1]
            notes.append(f"{count(len(summary.skipped), 'line')} could not be used. Line {first.line}: {first.reason}.")
        self.banner.hide()
        if self.workspace.source == sample_session("panic") and not self.workspace.companion.verdicts:
            said = [BAD_HABIT_HINT]
        if said:
            self.banner.say(" ".join(said), "accent")
        elif notes and not self.workspace.is_live:
            more = len(notes) > 1 or len(summary.skipped) > 1
            self.banner.say(notes[0], "warn", "Show all" if more else "", self.show_notes)

    def export(self, which: Which) -> None:
        sources = self.editor.sources

        def write(path: Path) -> None:
            self.editor.with_document(
                lambda document, progress: export_pairs(document.session.companion, path, which, sources, progress),
                lambda written: self.banner.say(f"Wrote {count(written, 'pair')} to {path}.", "accent"),
            )

        name = f"{sources[0].stem}-{'pairs' if which == 'all' else which}.jsonl"
        self._ask_for_file("Export as a log", "JSON Lines (*.jsonl)", write, name)

    def save_copy(self) -> None:
        sources = self.editor.sources

        def write(path: Path) -> None:
            def work(document: Document, progress: Progress) -> None:
                refuse_source(path, sources)
                document.session.save_copy(path)

            def done(_: None) -> None:
                self.banner.say(
                    f"Saved a copy as {path}.", "accent", "Open it", lambda: self.editor.open(Request(path))
                )

            self.editor.with_document(work, done)

        self._ask_for_file("Save a copy", "Mimic sessions (*.mimic)", write, f"{sources[0].stem}-copy.mimic")

    def report(self, error: Exception) -> None:
        if isinstance(error, NotAttached) and (served := error.served):
            self.banner.say(str(error), "warn", "Open that session", lambda: self.editor.open(Request(served)))
        elif isinstance(error, DamagedSession):
            self.banner.say(error.problem, offer="Rescue what is left", accept=lambda: self._rescue(error.path))
        elif isinstance(error, MimicError):
            self.banner.say(str(error))
        else:
            self.banner.say(
                f"Mimic failed unexpectedly ({error!r}). What was shown as saved is safe. Please report it."
            )

    def _rescue(self, damaged: Path) -> None:
        # The name keeps its ending, by which a log finds its session.
        rescued = damaged.with_name(f"rescued-{damaged.name}")
        self.editor.worker.submit(lambda _: salvage(damaged, rescued), lambda _: self.editor.open(Request(rescued)))
