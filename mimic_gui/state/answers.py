"""What the companion would do at each row, as far as that has been worked out."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mimic_gui.state.document_state import DocumentState
from mimic_gui.state.learner_choice import LearnerChoice
from mimic_gui.state.shown_companion import ShownCompanion
from mimic_gui.state.signal import Signal
from mimica.data.schema import Column, Floats, Ints, Mask
from mimica.presentation.parts import part_values, values_differ


class OutputAnswers(NamedTuple):
    """The active learner's answers for one output, at the first `answered` rows."""

    codes: Ints
    """Each row's action code, and then -1."""
    amounts: Floats | None
    answered: int


@dataclass(frozen=True, eq=False)
class PlayedAnswers:
    """The answers when it meets the pairs in turn, for an action with no axes."""

    title: str
    codes: Ints
    """Each row's action code, or -1 where it has none or was not asked."""


class Answers:
    """The timeline's companion lanes."""

    def __init__(self, doc: DocumentState, learner: LearnerChoice, shown: ShownCompanion) -> None:
        self._doc, self.changed = doc, Signal[()]()
        self.revision = 0
        """It goes up each time that the answers must be worked out afresh."""
        self.played: PlayedAnswers | None = None
        """There are these only if some differ from the answers at each moment alone."""
        self.reset()
        for signal in (learner.activated, shown.preference_changed):
            signal.connect(self.reset)

    def reset(self) -> None:
        self.revision += 1
        self._none = OutputAnswers(np.full(len(self._doc.timeline) if self._doc.snapshot else 0, -1, np.int16), None, 0)
        self._by_output: dict[str, OutputAnswers] = {}
        # Its lane stays, empty, until it is worked out again, so that the panels do not jump at each verdict.
        self.played = self.played and replace(self.played, codes=self._none.codes)
        self.changed.emit()

    def set(self, output: str, answers: OutputAnswers) -> None:
        self._by_output[output] = answers
        self.changed.emit()

    def set_played(self, played: PlayedAnswers | None) -> None:
        self.played = played
        self.changed.emit()

    def of(self, output: str) -> OutputAnswers:
        return self._by_output.get(output, self._none)

    def column(self, output: str) -> Column:
        """One output's answers, in the codes of its timeline."""
        codes, amounts, _ = self.of(output)
        return Column(self._doc.current.timelines[output].pairs.action.feature, codes, amounts=amounts)

    @property
    def codes(self) -> Ints:
        """Those of the picked output."""
        return self.of(self._doc.output.name).codes

    @property
    def count(self) -> int:
        """How many rows the picked output has answered."""
        return self.of(self._doc.output.name).answered

    @property
    def total(self) -> int:
        """How many answers there are, in all the outputs."""
        return sum(each.answered for each in self._by_output.values())

    def differs(self) -> Mask:
        """The rows where the companion is known to do something other than what was recorded, in the picked part."""
        doc, done = self._doc, self._doc.timeline.played.action
        mask: Mask = self.codes != done.data
        if part := doc.part:
            would = part_values(self.column(doc.output.name), part, doc.layout)
            mask = values_differ(part, would, part_values(done, part, doc.layout))
        mask[self.count :] = False
        return mask
