"""Which learner acts."""

from mimic_gui.state.document_state import DocumentState
from mimic_gui.state.signal import Signal
from mimica.learners import ALWAYS_TRAINED, DEFAULT_LEARNER


class LearnerChoice:
    """The learner that was picked, and the one that acts until that is trained."""

    def __init__(self, doc: DocumentState) -> None:
        self._doc = doc
        self.changed, self.activated = Signal[()](), Signal[()]()
        self.active = self.picked = DEFAULT_LEARNER

    def pick(self, learner: str) -> None:
        self.picked = learner
        if learner in ALWAYS_TRAINED or not self._doc.snapshot:
            self._activate(learner)
        self.changed.emit()

    def activate_trained(self) -> None:
        """Use the picked learner if the snapshot has it trained, or else the active one, or else the default."""
        trained = (*ALWAYS_TRAINED, self._doc.current.learner)
        self._activate(next(name for name in (self.picked, self.active, DEFAULT_LEARNER) if name in trained))

    def _activate(self, learner: str) -> None:
        if learner != self.active:
            self.active = learner
            self.activated.emit()
