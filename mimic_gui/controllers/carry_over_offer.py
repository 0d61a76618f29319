"""The offer to carry teaching over from before the open log was edited."""

from pathlib import Path

from mimic_gui.jobs.document_editor import DocumentEditor
from mimic_gui.state.opening import Request
from mimic_gui.widgets.banner import Banner
from mimica.session import Session
from mimica.session.importing.carry_over import CarryOverResult, EarlierSession, carry_over, earlier_session
from mimica.storage import is_session_file
from mimica.util.errors import Progress


class CarryOverOffer:
    """Looks for an earlier session of the log that was opened, and offers its teaching in a banner."""

    def __init__(self, editor: DocumentEditor) -> None:
        self._editor, self.banner = editor, Banner()
        """One of its own, so that the offer stands beside any warning about the log."""
        editor.opened.connect(self._find_earlier)
        editor.changed.connect(self._withdraw)

    def _find_earlier(self, request: Request) -> None:
        self.banner.hide()
        opened = self._editor.document
        if opened is None or is_session_file(request.path):
            return

        def offer(earlier: EarlierSession | None) -> None:
            if earlier and opened is self._editor.document:
                name = request.path.name
                message = (
                    f"{name} has changed since you taught it. Its earlier session has {earlier.has}."
                    if earlier.log == name
                    else f"{name} has mostly the same pairs as a log that you taught, first opened as {earlier.log}. "
                    f"That session has {earlier.has}."
                )
                self.banner.show_message(message, "warn", "Carry them over", lambda: self._carry(earlier.path))

        self._editor.with_document(lambda document, progress: earlier_session(document.session, progress), offer)

    def _withdraw(self) -> None:
        """Hide the offer once the log is closed, or has teaching of its own."""
        snapshot = self._editor.workspace.doc.snapshot
        if snapshot is None or snapshot.companion.config.interventions:
            self.banner.hide()

    def _carry(self, path: Path) -> None:
        carried: list[CarryOverResult] = []

        def make(session: Session, progress: Progress) -> None:
            carried.append(carry_over(Session.open(path), session, progress))

        def report() -> None:
            (result,) = carried
            where = f" All of that is still in {path}." * bool(result.left_behind)
            self.banner.show_message(result.words + where, "warn" if result.left_behind else "accent")

        self._editor.change("Carrying the teaching over", make, then=report)
