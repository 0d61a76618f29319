"""What the companion would do at each row, as far as that has been worked out."""

import numpy as np

from mimic_gui.state.document_state import DocumentState
from mimic_gui.state.learner_choice import LearnerChoice
from mimic_gui.state.shown_companion import ShownCompanion
from mimic_gui.state.signal import Signal
from mimica.data.schema import Ints, Mask


class Answers:
    """The timeline's companion lane."""

    def __init__(self, doc: DocumentState, learner: LearnerChoice, shown: ShownCompanion) -> None:
        self._doc, self.changed = doc, Signal[()]()
        self.revision = 0
        """It goes up each time that the answers must be worked out afresh."""
        self.reset()
        for signal in (learner.activated, shown.preference_changed):
            signal.connect(self.reset)

    def reset(self) -> None:
        self.revision += 1
        self.set(np.full(len(self._doc.timeline) if self._doc.snapshot else 0, -1, np.int16), 0)

    def set(self, codes: Ints, count: int) -> None:
        """`codes` has the active learner's action code for each of the first `count` rows, and then -1."""
        self.codes, self.count = codes, count
        self.changed.emit()

    def differs(self) -> Mask:
        """The rows where the companion is known to do something other than what was recorded."""
        mask: Mask = self.codes != self._doc.timeline.played.action.data
        mask[self.count :] = False
        return mask
