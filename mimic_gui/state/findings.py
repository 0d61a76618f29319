"""What is worked out in the background for the teaching panels."""

from dataclasses import dataclass, field

from mimica.analysis.checks import Checked
from mimica.analysis.review import Item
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
    memory: HabitState | None
    ways: list[State] | None = None
    """None until they have been looked for."""


@dataclass
class Findings:
    review: list[Item] | None = None
    checks: dict[int, Checked] = field(default_factory=dict)
    """By the verdict's id."""
    question: WhyNot | None = None
