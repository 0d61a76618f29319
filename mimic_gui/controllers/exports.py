"""Writing exports and the report, in the background."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from mimic_gui.controllers.files import FileController
from mimic_gui.dialogs.kit import ask_to_add_kit
from mimic_gui.jobs.document_editor import DocumentEditor
from mimic_gui.jobs.scheduler import Priority, Queue
from mimic_gui.state.document import Document
from mimic_gui.widgets.banner import Banner
from mimica.companion import Companion
from mimica.export import MODEL_SUFFIXES, ExportContent, ExportResult, export, protected_files
from mimica.export.report import write_report
from mimica.session import Session
from mimica.util.errors import Progress
from mimica.util.files import file_stem

TABLES = "CSV, for a spreadsheet (*.csv);;JSON Lines (*.jsonl);;ARFF, for Weka (*.arff)"

Write = Callable[[Session, Companion, list[Path], Progress], object]


class ExportController:
    """Asks where to write an export, and writes it on a queue of its own."""

    def __init__(self, editor: DocumentEditor, files: FileController, banner: Banner) -> None:
        self.editor, self.files, self.banner = editor, files, banner
        self.workspace, self.queue = editor.workspace, Queue(editor.queue.scheduler, Priority.NORMAL)

    def _write(self, path: Path, write: Write, done: Callable[[Any], object]) -> None:
        """Write from a copy of the session, so that no verdict waits for it."""
        opened = self.editor.sources

        def copy(document: Document, progress: Progress) -> tuple[Session, Companion, list[Path]]:
            session = document.session
            return session.detached(), session.acting(), protected_files(session, opened, path)

        self.banner.show_message(f"Writing {path}…", "accent", "Cancel", self.queue.cancel)
        self.editor.with_document(copy, lambda copied: self.queue.submit(partial(write, *copied), done))

    def export(self, what: ExportContent, name: str, kinds: str = TABLES) -> None:
        learner = self.workspace.learner.active

        def write(path: Path) -> None:
            def work(session: Session, companion: Companion, sources: list[Path], progress: Progress) -> ExportResult:
                if what == "teaching" or (session.characters and path.suffix.lower() not in MODEL_SUFFIXES):
                    companion = session.of_every_character()
                return export(companion, path, what, learner, sources, progress, session.history)

            self._write(path, work, partial(self._report_export, path))

        offered = self._named_for_character(name) if Path(name).suffix in MODEL_SUFFIXES else self.files.named(name)
        title = "Save the teaching" if what == "teaching" else f"Export the {Path(name).stem}"
        self.files.ask_to_save(title, kinds, write, offered)

    def _named_for_character(self, ending: str) -> str:
        character = self.workspace.doc.current.character
        return self.files.named(f"{file_stem(character)}-{ending}" if character else ending)

    def _report_export(self, path: Path, done: ExportResult) -> None:
        offer = "Add Mimic to your game…" * (path.suffix.lower() == ".json")
        words = " ".join([done.sentence, *done.warnings])
        self.banner.show_message(words, "warn" if done.warnings else "accent", offer, self.add_kit)

    def add_kit(self) -> None:
        ask_to_add_kit(self.files.window, self.banner.show_message)

    def write_report(self) -> None:
        name, learner = self.editor.sources[0].name, self.workspace.learner.active

        def write(path: Path) -> None:
            def work(session: Session, companion: Companion, sources: list[Path], progress: Progress) -> None:
                write_report(session, companion, learner, name, path, sources, progress)

            show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path))
            self._write(path, work, lambda _: self.banner.show_message(f"Wrote {path}.", "accent", "Open it", show))

        self.files.ask_to_save("Write a report", "Web page (*.html)", write, self._named_for_character("report.html"))
