"""The latest snapshot of the open document."""

from pathlib import Path

from mimic_gui.state.document import Snapshot
from mimic_gui.state.signal import Signal
from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.timeline import Timeline
from mimica.companion import Companion
from mimica.data.pair_table import Mark, PairTable
from mimica.presentation.action_styles import ActionStyle, action_styles_of


class DocumentState:
    """The snapshot, and each action's style. Most properties may be read only while a document is open."""

    def __init__(self) -> None:
        self.changed = Signal[()]()
        """There is a new snapshot, or none. Any other part of the workspace may have changed with it."""
        self.snapshot: Snapshot | None = None
        self.styles: dict[str, ActionStyle] = {}

    @property
    def current(self) -> Snapshot:
        """The snapshot, where one must be open."""
        assert self.snapshot, "nothing is open"
        return self.snapshot

    @property
    def companion(self) -> Companion:
        """The companion as it is now, trained on the whole recording."""
        return self.current.companion

    @property
    def latest(self) -> Companion:
        """A companion that acts the same, and lists every pair that has come since it was trained."""
        return self.current.latest

    @property
    def held_out(self) -> HeldOutCompanions:
        return self.current.held_out

    @property
    def timeline(self) -> Timeline:
        return self.current.timeline

    @property
    def pairs(self) -> PairTable:
        return self.timeline.pairs

    @property
    def has_rows(self) -> bool:
        return bool(self.snapshot and len(self.snapshot.timeline))

    @property
    def is_live(self) -> bool:
        return bool(self.snapshot and self.snapshot.host)

    @property
    def source(self) -> Path | None:
        return self.snapshot.source if self.snapshot else None

    def label(self, action: str) -> str:
        return self.styles[action].label

    def style_of(self, action: str) -> ActionStyle | None:
        return self.styles.get(action)

    def add_styles(self, companion: Companion) -> None:
        """Give a style to each of this companion's actions that lacks one."""
        self.styles = action_styles_of(companion, self.timeline, self.styles)

    def actor(self, row: int) -> str:
        """Who acted at `row`, as the start of a sentence."""
        pairs = self.pairs
        if pairs.has_mark(row, Mark.REINFORCEMENT):
            return "You reinforced"
        if self.timeline.is_decision[row]:
            return "It chose"
        if agent := pairs.agent.value(row):
            return f"{agent} did"
        return "A companion did" if pairs.has_mark(row, Mark.COMPANION) else "The player did"
