"""Opening, adding to and copying documents."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import msgspec
from PySide6.QtWidgets import QWidget

from mimic_gui.controllers.host_process import NotAttached
from mimic_gui.dialogs.clashes import ClashDialog
from mimic_gui.dialogs.columns import ColumnsDialog
from mimic_gui.dialogs.files import SESSIONS, Mode, ask_to_open, ask_to_save, file_dialog
from mimic_gui.dialogs.sources import MUTE, REMOVE, SourcesDialog
from mimic_gui.dialogs.table import TableDialog
from mimic_gui.jobs.document_editor import DocumentEditor
from mimic_gui.state.column_preview import ColumnSource, columns_key, source_of_session, source_of_table
from mimic_gui.state.document import Document
from mimic_gui.state.draft import Draft
from mimic_gui.state.opening import Request
from mimic_gui.state.signal import Signal
from mimic_gui.widgets.banner import Banner
from mimica.data.events import DRAFT, Change, Removal
from mimica.data.wording import count, listing
from mimica.pictures.linking import EXTENSIONS as VIDEO_EXTENSIONS
from mimica.pictures.linking import is_video_name
from mimica.readers import EXTENSIONS, TooLarge, WhichTable
from mimica.readers.column_choices import ColumnChoices
from mimica.readers.suspects import warnings_of
from mimica.readers.teaching_file import holds_teaching, read_teaching
from mimica.samples import is_sample, is_sample_session, sample_session
from mimica.session import Session
from mimica.session.importing.sources import Tables, read_tables
from mimica.session.mapping_changes import mapping_change_for
from mimica.session.sharing.clashes import Keep, Unsettled
from mimica.session.sharing.merging import MergeResult
from mimica.session.sources import Source, sources_of
from mimica.storage import DamagedSession, salvage
from mimica.util.data_folder import data_folder
from mimica.util.errors import MimicError, Progress
from mimica.util.files import refuse_to_overwrite

LOGS = f"Logs, sessions and videos (*{' *'.join([*EXTENSIONS, *VIDEO_EXTENSIONS])} *.gz *.mimic);;All files (*)"
TEACHING = "Teaching and exported verdicts (*.jsonl *.csv *.arff);;All files (*)"
BAD_HABIT_HINT = (
    "These companions copied a bad habit from a scripted player. Press N to review their decisions, read why they "
    "acted, and correct it with Reject or Instead. F presents the story."
)


def _logs_and_teaching(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    taught = []
    for path in paths:
        with contextlib.suppress(MimicError):  # Opening it as a log will say what is wrong.
            taught += [path] * holds_teaching(path)
    return [path for path in paths if path not in taught], taught


class FileController:
    """Asks for files and for their columns, and reports what went wrong in reading them."""

    def __init__(
        self, window: QWidget, editor: DocumentEditor, banner: Banner, save_choices: Callable[[], object]
    ) -> None:
        self._save_choices = save_choices
        self._saved_in: Path | None = None
        self.window, self.editor, self.banner, self.workspace = window, editor, banner, editor.workspace
        self.videos_dropped = Signal[Sequence[Path]]()
        editor.opened.connect(self._opened)
        editor.needs_columns.connect(self.ask_columns)
        editor.needs_table.connect(self.ask_table)
        editor.too_large.connect(self.offer_sample)

    def _opened(self, request: Request) -> None:
        assert self.editor.document
        self.show_reading_notes(self.editor.document.notes)
        self.merge(request.teaching)

    def ask_to_open(self) -> None:
        self._ask_for_logs("Open logs or a session", self.open_paths)

    def ask_to_open_folder(self) -> None:
        self._ask_for_logs("Open a folder of logs", self.open_paths, Mode.Directory)

    def ask_to_add(self) -> None:
        self._ask_for_logs("Add logs to this session", self.add)

    def ask_to_merge(self) -> None:
        ask_to_open(
            self.window, "Merge teaching into this session", TEACHING, self._folder, lambda path: self.merge([path])
        )

    @property
    def _folder(self) -> Path:
        source = self.workspace.doc.source
        return source.parent if source and not is_sample(source) else Path.cwd()

    def _ask_for_logs(
        self, title: str, chosen: Callable[[list[Path]], object], mode: Mode = Mode.ExistingFiles
    ) -> None:
        dialog = file_dialog(self.window, title, LOGS, self._folder, mode)
        dialog.filesSelected.connect(lambda paths: chosen(list(map(Path, paths))))
        dialog.open()

    def ask_for_session(self, chosen: Callable[[Path], object]) -> None:
        dialog = ask_to_open(self.window, "Compare with a session", SESSIONS, self._folder, chosen)
        dialog.rejected.connect(self.workspace.view.changed.emit)

    def ask_to_save(self, title: str, kinds: str, chosen: Callable[[Path], object], name: str) -> None:
        """Ask for a path, starting where the last file went or beside the log, and never in Mimic's own folders."""
        source = self.workspace.doc.source
        is_own = source is None or is_sample(source) or source.is_relative_to(data_folder())

        def note_folder(path: Path) -> None:
            self._saved_in = path.parent
            chosen(path)

        folder = self._saved_in or (Path.home() if is_own else self._folder)
        ask_to_save(self.window, title, kinds, folder, note_folder, name)

    def named(self, ending: str) -> str:
        """A file name that begins with the open document's."""
        return f"{self.editor.sources[0].stem}-{ending}"

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Open logs or a session. Any teaching or videos among them go to that, or else to what is open."""
        videos = tuple(filter(is_video_name, paths))
        logs, taught = _logs_and_teaching([path for path in paths if path not in videos])
        if logs:
            self.editor.open(Request(logs[0], others=tuple(logs[1:]), videos=videos, teaching=tuple(taught)))
        elif self.editor.document:
            self.add(paths)
        elif videos:
            self.banner.show_message(f"{videos[0].name} is a video. Open its log first, or drop both at once.")
        else:
            self.editor.open(Request(paths[0]))  # It is refused, with the reason.

    def merge(self, paths: Sequence[Path], said: Sequence[str] = ()) -> None:
        """Merge files of teaching in turn. `said` is what to report before their own news."""
        if not paths:
            return
        path, document = paths[0], self.editor.document
        read = cache(partial(read_teaching, path))

        def attempt(keep: Keep) -> None:
            outcomes: list[MergeResult | Unsettled] = []

            def make(session: Session, progress: Progress) -> None:
                try:
                    outcomes.append(session.merge(read(), keep, progress))
                except Unsettled as unsettled:
                    outcomes.append(unsettled)

            # Another document may have finished loading while the dialog was open.
            if document is self.editor.document:
                self.editor.change("The merge", make, then=lambda: report(outcomes[0]))

        def report(outcome: MergeResult | Unsettled) -> None:
            if isinstance(outcome, MergeResult):
                messages = [*said, outcome.sentence, *outcome.warnings]
                self.banner.show_message(" ".join(messages), "warn" if outcome.warnings else "accent")
                self.merge(paths[1:], messages)
                return
            dialog = ClashDialog(self.window, path.name, outcome.clashes)
            dialog.accepted.connect(lambda: attempt(dialog.chosen()))
            dialog.rejected.connect(lambda: self.banner.show_message(f"Nothing of {path.name} was merged.", "accent"))
            dialog.open()

        attempt({})

    def start_afresh(self) -> None:
        assert self.workspace.doc.source
        self.editor.open(Request(self.workspace.doc.source, afresh=True))

    def add(self, paths: Sequence[Path], sample: int | None = None, table: str | None = None) -> None:
        """Import logs into the open session, and then any teaching and videos among them."""
        videos = list(filter(is_video_name, paths))
        logs, taught = _logs_and_teaching([path for path in paths if path not in videos])
        if not logs:
            self.merge(taught)
            if videos:
                self.videos_dropped.emit(videos)
            return
        messages, refusals = list[str](), list[TooLarge | WhichTable]()

        def make(session: Session, progress: Progress) -> None:
            before, had = session.history.pair_count, session.history.characters()
            try:
                tables = read_tables(logs, ColumnChoices(sample=sample, table=table), progress)
            except (TooLarge, WhichTable) as refusal:
                if isinstance(refusal, TooLarge) and not refusal.can_sample:
                    raise
                refusals.append(refusal)
                return
            messages.extend(session.add_tables(tables, ColumnChoices()))
            if added := session.history.pair_count - before:
                # The character on show may have none of them.
                gains = {name: n - had.get(name, 0) for name, n in session.history.characters().items() if name}
                whose = listing([f"{n:,} for {name}" for name, n in gains.items() if n > 0], most=4)
                messages.insert(0, f"Added {count(added, 'pair')}{f': {whose}' * bool(whose)}.")

        def report() -> None:
            for refusal in refusals:
                if isinstance(refusal, WhichTable):
                    TableDialog(self.window, refusal, "Add", partial(self.add, paths, sample)).open()
                else:
                    self._offer_sample("Add", refusal, partial(self.add, paths, refusal.sample, table))
                return
            self.show_reading_notes(messages)
            self.merge(taught, messages)
            if videos:
                self.videos_dropped.emit(videos)
            if messages and messages[0].startswith("Added"):
                self.banner.also_offer("Mute or remove a log…", self.show_notes)

        self.editor.change("The import", make, then=report)

    def ask_table(self, request: Request, question: WhichTable) -> None:
        def open_table(title: str) -> None:
            self.editor.open(replace(request, choices=msgspec.structs.replace(request.choices, table=title)))

        TableDialog(self.window, question, "Open", open_table).open()

    def offer_sample(self, request: Request, refusal: TooLarge) -> None:
        sampled = replace(request, choices=msgspec.structs.replace(request.choices, sample=refusal.sample))
        self._offer_sample("Open", refusal, lambda: self.editor.open(sampled))

    def _offer_sample(self, verb: str, refusal: TooLarge, accept: Callable[[], object]) -> None:
        message = f"{refusal.cause} A sample takes runs of rows from all through the log."
        self.banner.show_message(message, "warn", f"{verb} a sample of {refusal.sample:,} rows", accept)

    def ask_columns(self, request: Request, tables: Tables) -> None:
        try:
            subject = source_of_table(tables.largest, request.choices)
        except MimicError as error:
            self.report(error)
            return
        self._ask(subject, lambda choices: self.editor.open(replace(request, choices=choices, ask="never"), tables))

    def choose_columns(self) -> None:
        source, is_live = self.editor.sources[0].name, self.workspace.doc.is_live

        def apply(choices: ColumnChoices) -> None:
            def make(session: Session, progress: Progress) -> Change | None:
                session.claim()
                change = mapping_change_for(choices, session.history, afresh=True)
                return change and session.apply(change, progress)

            self.editor.change("The choice of columns", make, then=partial(self.show_reading_notes, []))

        self.editor.with_document(
            lambda document, _: source_of_session(source, document.session.history.copy(), is_live),
            lambda subject: self._ask(subject, apply),
        )

    def _ask(self, subject: ColumnSource, use: Callable[[ColumnChoices], object]) -> None:
        dialog = ColumnsDialog(self.window, subject)

        def accepted() -> None:
            choices = dialog.chosen()
            self.editor.remembered[columns_key(subject.columns)] = msgspec.structs.replace(
                choices, sample=None, table=None
            )
            self._save_choices()
            use(choices)

        dialog.accepted.connect(accepted)
        dialog.open()

    def _ignore(self, names: list[str]) -> None:
        self.editor.change(
            "The choice of columns", lambda session, progress: session.choose_columns(progress, ignore=names)
        )

    def show_notes(self) -> None:
        snapshot = self.workspace.doc.current
        sources = sources_of(snapshot.history, snapshot.latest)
        acts = {MUTE: self._switch_mute, REMOVE: self._remove}
        SourcesDialog(self.window, snapshot.summary, sources, snapshot.latest.label, acts).open()

    def _switch_mute(self, source: Source) -> None:
        if removals := [Removal(DRAFT, mute) for mute in source.muted_by]:
            self.editor.change("Unmuting", lambda session, progress: session.apply_all(removals, progress))
        else:
            self.workspace.draft.begin(Draft(source.mute()))

    def _remove(self, source: Source) -> None:
        def report() -> None:
            words = f"Removed {source.name}, with its {source.size_words}."
            self.banner.show_message(words, "accent", "Undo", self.editor.undo_of_latest())

        self.editor.change(
            "The removal", lambda session, progress: session.remove_log(source.name, progress), then=report
        )

    def show_reading_notes(self, notes: list[str]) -> None:
        """Put the most important of the notes and the session's warnings in the banner."""
        summary = self.workspace.doc.current.summary
        said = (*summary.informational_warnings, *(each.warning for each in summary.likely_merges))
        messages, notes = notes, [each for each in summary.warnings if each not in said]
        if summary.skipped:
            first = summary.skipped[0][1]
            notes.append(
                f"{count(summary.skipped_count, 'line')} could not be used. Line {first.line}: {first.reason}."
            )
        self.banner.hide()
        source, taught = self.workspace.doc.current.source, self.workspace.doc.verdicts
        if source.resolve() == sample_session("panic").resolve() and not taught:
            messages = [BAD_HABIT_HINT]
        if self.workspace.doc.companion.config.set_aside:
            self.banner.show_message(notes[0], "warn")
        elif leaks := summary.suspects:
            more = len(leaks) - 1
            others = f" {count(more, 'more column is', 'more columns are')} suspect." if more else ""
            offer = "Ignore these columns" if more else "Ignore the column"
            ignore = partial(self._ignore, [each.column for each in leaks])
            self.banner.show_message(" ".join([*messages, next(warnings_of(leaks))]) + others, "warn", offer, ignore)
        elif messages:
            self.banner.show_message(
                " ".join(messages[:3]), "accent", "Show the warnings" * bool(notes), self.show_notes
            )
        elif is_sample_session(source) and taught and not self.workspace.doc.is_live:
            words = f"This is your own copy of the sample, with your {count(len(taught), 'verdict')}."
            self.banner.show_message(words, "accent", "Start it afresh", self.start_afresh)
        elif notes and not self.workspace.doc.is_live:
            more = len(notes) > 1 or len(summary.skipped) > 1
            self.banner.show_message(notes[0], "warn", "Show all" if more else "", self.show_notes)

    def save_copy(self) -> None:
        sources = self.editor.sources

        def write(path: Path) -> None:
            def work(document: Document, progress: Progress) -> None:
                refuse_to_overwrite(path, sources)
                document.session.save_copy(path)

            def done(_: None) -> None:
                self.banner.show_message(
                    f"Saved a copy as {path}.", "accent", "Open it", lambda: self.editor.open(Request(path))
                )

            self.editor.with_document(work, done)

        self.ask_to_save("Save a copy", SESSIONS, write, self.named("copy.mimic"))

    def report(self, error: Exception) -> None:
        """Show an expected error in the banner, with a remedy if there is one."""
        if isinstance(error, NotAttached) and (served := error.served):
            self.banner.show_message(str(error), "warn", "Open that session", lambda: self.editor.open(Request(served)))
        elif isinstance(error, DamagedSession):
            self.banner.show_message(
                error.problem, offer="Rescue what is left", accept=lambda: self._rescue(error.path)
            )
        elif isinstance(error, MimicError):
            self.banner.show_message(str(error))

    def _rescue(self, damaged: Path) -> None:
        # The name keeps its ending, by which a log finds its session.
        rescued = damaged.with_name(f"rescued-{damaged.name}")
        self.editor.queue.submit(lambda _: salvage(damaged, rescued), lambda _: self.editor.open(Request(rescued)))
