"""The list of what a session learned from, with its warnings and skipped lines."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from mimic_gui.dialogs.base import Dialog
from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.widgets.sheet_view import SheetView
from mimica.data.values import Label
from mimica.data.wording import count
from mimica.readers.suspects import ignored_note, ignored_words
from mimica.session.sources import Source
from mimica.session.summary import Summary

TITLE = "What it learned from"
MUTE, REMOVE = 5, 6
MOST_ROWS = 8
TO_MERGE, TO_CHOOSE = "merge them (Ctrl+Alt+J)", "choose the columns (Ctrl+L)"


class SourcesDialog(Dialog):
    """Lists each log and live run, to mute or remove, and under them the warnings and skipped lines."""

    def __init__(
        self,
        parent: QWidget,
        summary: Summary,
        sources: Sequence[Source],
        label: Label,
        acts: Mapping[int, Callable[[Source], object]],
    ) -> None:
        """`acts` has what to do with a source when its cell in the column `MUTE` or `REMOVE` is picked."""
        super().__init__(parent, TITLE, None)
        self._sources, self._acts = sources, acts
        self.list = SheetView("Logs and live runs")
        self.list.by_cell = True
        header = [Cell("Log or live run"), Cell("Size", right=True), Cell("Date"), Cell("Actions")]
        header += [Cell("Skipped", right=True), Cell(), Cell()]
        sheet = Sheet.of(header, [_cells(each, label, len(sources) > 1) for each in sources])
        size, date = (self.list.widest(sheet, column) + 12 for column in (1, 2))
        self.list.show_sheet(sheet, (0.36, size, date, 0.64, 62, 66, 66))
        self.list.setFixedHeight(self.list.height_for(min(max(len(sources), 1), MOST_ROWS)) + 4)
        self.list.cell_picked.connect(self._pick)
        skipped = [f"{name}, line {entry.line}: {entry.reason}" for name, entry in summary.skipped]
        skipped += [f"and {summary.unlisted:,} more, which were only counted"] * bool(summary.unlisted)
        parts = [
            *_warnings(summary),
            *(["\n".join([f"{count(summary.skipped_count, 'line')} skipped:", *skipped])] if skipped else []),
        ]
        self.text = QPlainTextEdit("\n\n".join(parts) or "Every line was read, and there is nothing to warn of.")
        self.text.setReadOnly(True)
        self.text.setAccessibleName("Warnings and skipped lines")
        notes = min(130 + 40 * len(summary.warnings) + 16 * len(skipped), 380)
        self.fill(self.list, self.text, width=900, height=self.list.height() + notes)

    def _pick(self, row: int, column: int) -> None:
        if column in self._acts and self.list.sheet.cell(row, column).text:
            self.accept()
            self._acts[column](self._sources[row])


def _warnings(summary: Summary) -> list[str]:
    """With the window's way out, in place of the command line's."""
    own = {each.warning: f"{each.words} If they are one, {TO_MERGE}." for each in summary.likely_merges}
    if ignored := summary.ignored_by_default:
        own[ignored_note(ignored)] = f"{ignored_words(ignored)} To change that, {TO_CHOOSE}."
    return [own.get(each, each).replace("use --episode", TO_CHOOSE) for each in summary.warnings]


def _cells(source: Source, label: Label, may_remove: bool) -> list[Cell]:
    mute = Cell("Mute", "accent", "Preview it without learning from this. The pairs stay on the timeline", right=True)
    if source.muted_by:
        mute = Cell("Unmute", "accent", "Learn from this again", right=True)
    remove = Cell("Remove", "accent", "Take it out, as if it had never come. Undo brings it back", right=True)
    return [
        Cell(source.title, "muted" if source.muted_by else "text", source.title, keep_end=True),
        Cell(source.size_words, right=True),
        Cell(source.date_words, "muted"),
        Cell(source.mix_words(label), tip=source.mix_words(label, most=12)),
        Cell(f"{source.skipped:,}", "warn" if source.skipped else "muted", right=True),
        mute if source.pairs else Cell(),
        remove if may_remove else Cell(),
    ]
