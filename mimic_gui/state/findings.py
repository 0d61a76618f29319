"""What is worked out in the background for the teaching panels."""

from dataclasses import dataclass

from mimic_gui.state.signal import Signal
from mimica.analysis.checks import CheckResult
from mimica.analysis.review import ReviewItem
from mimica.companion import Companion
from mimica.data.decision import Decision
from mimica.data.play_events import HabitState
from mimica.data.values import State


@dataclass(eq=False)
class WhyNot:
    """Why not this action?"""

    action: str
    row: int
    edits: State
    decision: Decision
    companion: Companion
    habit_state: HabitState | None
    ways: list[State] | None = None
    """None until they have been looked for."""


class Findings:
    """The review queue, the checks of the verdicts and rules, and the "why not" question."""

    def __init__(self) -> None:
        self.changed, self.revision, self.part_revision = Signal[()](), 0, 0
        self.reset()

    def reset(self) -> None:
        self.revision += 1
        self.review: list[ReviewItem] | None = None
        self.checks: dict[int, CheckResult] = {}
        """By the verdict's id."""
        self.question: WhyNot | None = None
        self.changed.emit()

    def drop_those_of_part(self) -> None:
        """Drop the queue and the question, which are about one output. The checks are of them all."""
        self.review = None
        self.part_revision += 1
        self.ask(None)

    def ask(self, question: WhyNot | None) -> None:
        self.question = question
        self.changed.emit()
