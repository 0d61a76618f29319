"""Telling the designer which columns are ignored by default, and cautioning about a live game's others."""

from collections.abc import Callable, Sequence
from functools import partial

from mimic_gui.jobs.document_editor import DocumentEditor
from mimic_gui.state.opening import Request
from mimic_gui.widgets.banner import Banner
from mimica.readers.non_inputs import Suspect
from mimica.readers.suspects import ignored_words, warnings_of


class ColumnNotices:
    """Shows the banners about ignored and suspect columns."""

    def __init__(self, editor: DocumentEditor, cautions: Banner, choose_columns: Callable[[], object]) -> None:
        self.editor, self._cautions, self._choose_columns = editor, cautions, choose_columns
        self.banner = Banner()
        """Its own, so that neither it nor a warning about the log hides the other."""
        self._ignored: Sequence[Suspect] = ()
        self._cautioned: set[str] = set()
        editor.opened.connect(self._opened)
        editor.changed.connect(self._changed)
        editor.refreshed.connect(self._refreshed)

    def _opened(self, request: Request) -> None:
        self._ignored = ()
        self._cautioned = {each.column for each in self.editor.workspace.doc.current.summary.suspects}
        self._changed()

    def _changed(self) -> None:
        self.banner.hide()
        self._show_ignored()

    def _refreshed(self) -> None:
        self._show_ignored()
        snapshot = self.editor.workspace.doc.snapshot
        suspects = snapshot.summary.suspects if snapshot and snapshot.host else ()
        if new := next((each for each in suspects if each.column not in self._cautioned), None):
            self._cautioned.update(each.column for each in suspects)
            self._cautions.show_message(
                next(warnings_of([new])), "warn", "Ignore the column", partial(self._choose, ignore=[new.column])
            )

    def _show_ignored(self) -> None:
        """Name the columns ignored by default when there is a new one, and keep that line up to date."""
        snapshot, before = self.editor.workspace.doc.snapshot, self._ignored
        self._ignored = ignored = snapshot.summary.ignored_by_default if snapshot else ()
        if not ignored:
            self.banner.hide()
        elif len(ignored) > len(before) or (ignored != before and self.banner.isVisible()):
            names, is_one = [each.column for each in ignored], len(ignored) == 1
            offer = "Use it" if is_one else "Use them all"
            self.banner.show_message(ignored_words(ignored), "accent", offer, partial(self._choose, use=names))
            if not is_one:
                self.banner.also_offer("Choose which to use", self._choose_columns)

    def _choose(self, use: Sequence[str] = (), ignore: Sequence[str] = ()) -> None:
        self.editor.change(
            "The choice of columns", lambda session, progress: session.choose_columns(progress, use=use, ignore=ignore)
        )
