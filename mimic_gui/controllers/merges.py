"""Merging features and actions, and offering to when the game seems to have renamed one."""

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from mimic_gui.dialogs.merge import MergeDialog
from mimic_gui.jobs.document_editor import DocumentEditor
from mimic_gui.state.document import Document
from mimic_gui.widgets.banner import Banner
from mimica.analysis.merges import MergePreview
from mimica.readers.merge_choices import LikelyMerge, mergeable_values
from mimica.util.errors import MimicError, Progress


class MergeController:
    """Opens the dialog that merges, and keeps a banner on the first likely merge that has not been dismissed."""

    def __init__(self, window: QWidget, editor: DocumentEditor) -> None:
        self._window, self._editor, self.banner = window, editor, Banner()
        self._dismissed: set[LikelyMerge] = set()
        self._offered: LikelyMerge | None = None
        editor.opened.connect(lambda _: self._start_afresh())
        editor.changed.connect(self._offer)
        editor.refreshed.connect(self._offer)
        self.banner.dismiss.clicked.connect(self._dismiss)

    def _start_afresh(self) -> None:
        self._dismissed.clear()
        self._offer()

    def _dismiss(self) -> None:
        self._dismissed.update(filter(None, [self._offered]))
        self._offer()

    def _offer(self) -> None:
        snapshot = self._editor.workspace.doc.snapshot
        likely = snapshot.summary.likely_merges if snapshot else ()
        self._offered = merge = next((each for each in likely if each not in self._dismissed), None)
        if merge:
            self.banner.show_message(merge.words, "warn", "Merge them…", self.ask)
        else:
            self.banner.hide()

    def ask(self) -> None:
        snapshot = self._editor.workspace.doc.current
        companion, timeline = snapshot.latest, snapshot.timeline
        if snapshot.summary.characters:
            companion = companion.with_config(companion.config.for_character(None))
        derived = {each.name for each in timeline.derived}
        features = [name for name in companion.whole.by_name | timeline.played.by_name if name not in derived]
        if companion.layout.is_plain:
            actions = {action: companion.label(action) for action in companion.whole.action_counts()}
        else:
            values = [value for own in mergeable_values(companion.layout).values() for value in own]
            actions = {value: value for value in (*values, *companion.layout.shape.words)}

        def preview(merge: LikelyMerge) -> None:
            learner = self._editor.workspace.learner.active

            def work(document: Document, progress: Progress) -> MergePreview | MimicError:
                try:
                    return document.session.preview_columns(learner, progress, **merge.choices)
                except MimicError as error:
                    return error

            def show(outcome: MergePreview | MimicError) -> None:
                if isValid(dialog):
                    dialog.show_preview(merge, outcome)

            self._editor.with_document(work, show)

        dialog = MergeDialog(self._window, features, actions, self._offered, preview)
        dialog.accepted.connect(lambda: self._merge(dialog.chosen))
        dialog.rejected.connect(self._offer)
        dialog.open()

    def _merge(self, merge: LikelyMerge) -> None:
        self._editor.change(
            "The merge",
            lambda session, progress: session.choose_columns(progress, **merge.choices),
            then=lambda: self._editor.stepped.emit(f"Merged “{merge.old}” into “{merge.new}”. Undo separates them."),
        )
