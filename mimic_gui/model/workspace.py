"""The one selection that drives every panel."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mimic_gui.model.document import Snapshot
from mimic_gui.model.looks import Look, looks_of
from mimica.core.cases import Cases, Mark
from mimica.core.decision import Decision
from mimica.core.events import Verdict
from mimica.core.schema import Ints, Mask
from mimica.core.values import State, Value
from mimica.core.wording import condition_words, listing
from mimica.learners import DEFAULT_LEARNER
from mimica.learners.tree import Tree
from mimica.session import Companion
from mimica.session.summary import change_words


@dataclass(frozen=True, eq=False)
class Spotlight:
    """Pairs singled out by a tree node or a verdict. The table lists them and the timeline marks them."""

    title: str
    rows: Ints
    verdict: int | None = None


class Workspace:
    def __init__(self) -> None:
        self.snapshot: Snapshot | None = None
        self.looks: dict[str, Look] = {}
        self.learner = DEFAULT_LEARNER
        self.row = 0
        self.edits: State = {}
        """The what-if: values that stand in for the selected pair's."""
        self.spotlight: Spotlight | None = None
        self.plotted: str | None = None
        self.typing = False
        """A value is half typed, so what is on show is not yet a state that can be judged."""
        self.answers: Ints = np.array([], int)
        """The acting learner's action code for each of the first `answered` recorded pairs, else -1."""
        self.answered = 0
        self.listeners: list[Callable[[], None]] = []
        self._decisions: dict[str, Decision] = {}

    def _changed(self) -> None:
        self._decisions = {}
        self.announce()

    def announce(self) -> None:
        for listener in self.listeners:
            listener()

    @property
    def companion(self) -> Companion:
        assert self.snapshot, "nothing is open"
        return self.snapshot.companion

    @property
    def pairs(self) -> Cases:
        return self.companion.pairs

    @property
    def source(self) -> Path | None:
        return self.snapshot.source if self.snapshot else None

    @property
    def recorded_state(self) -> State:
        return self.pairs.state(self.row)

    @property
    def state(self) -> State:
        return self.recorded_state | self.edits

    @property
    def recorded_row(self) -> int | None:
        """The selection's place on the timeline. A reinforcement pair sits where its verdict was given."""
        verdict = self.verdict_of(self.row)
        return self.row if verdict is None else verdict.row

    def verdict_of(self, row: int) -> Verdict | None:
        """The verdict that made the pair at `row`."""
        place = row - self.companion.pair_count
        return self.companion.reinforcing[place] if place >= 0 else None

    def actor(self, row: int) -> str:
        """Whose act the pair at `row` is."""
        pairs = self.pairs
        if pairs.has_mark(row, Mark.REINFORCEMENT):
            return "You reinforced"
        if agent := pairs.agent.value(row):
            return f"{agent} did"
        return "A companion did" if pairs.has_mark(row, Mark.COMPANION) else "The player did"

    def decision(self, learner: str | None = None) -> Decision:
        learner = learner or self.learner
        if learner not in self._decisions:
            self._decisions[learner] = self.companion.decide(self.state, learner)
        return self._decisions[learner]

    def label(self, action: str) -> str:
        return self.looks[action].label

    def open(self, snapshot: Snapshot | None, row: int = 0) -> None:
        self.snapshot, self.row, self.edits, self.spotlight, self.plotted = None, row, {}, None, None
        if snapshot:
            self.update(snapshot)
        else:
            self._changed()

    def update(self, snapshot: Snapshot) -> None:
        """Take the result of a change, and stay on the same moment."""
        shown = self.verdict_of(self.row) if self.snapshot else None
        unchanged = self.snapshot is not None and snapshot.companion is self.companion
        self.snapshot, self.looks, self.spotlight = snapshot, looks_of(snapshot.companion), None
        if shown:
            ids = [verdict.id for verdict in self.companion.reinforcing]
            self.row = self.companion.pair_count + ids.index(shown.id) if shown.id in ids else shown.row or 0
        if unchanged:
            self.announce()
        else:
            self._forget_answers()

    def set_learner(self, learner: str) -> None:
        if learner != self.learner:
            self.learner = learner
            self._forget_answers()
        self.announce()

    def _forget_answers(self) -> None:
        self.answers, self.answered = np.full(self.companion.pair_count if self.snapshot else 0, -1), 0
        self._changed()

    def show_answers(self, answers: Ints, answered: int) -> None:
        self.answers, self.answered = answers, answered
        self.announce()

    def differs(self) -> Mask:
        """The recorded pairs where the companion is known to do something else."""
        mask: Mask = self.answers != self.companion.recorded.action.data
        mask[self.answered :] = False
        return mask

    def select(self, row: int, edits: State | None = None) -> None:
        self.row, self.edits = min(max(int(row), 0), len(self.pairs) - 1), edits or {}
        self._changed()

    def step(self, pairs: int) -> None:
        self.select(min((self.recorded_row or 0) + pairs, self.companion.pair_count - 1))

    def step_stretch(self, direction: int) -> None:
        """To the start of the same agent's next stretch, or back to the start of this or the last one."""
        cases, row = self.companion.recorded, self.recorded_row or 0
        self._step_among(cases.starts_stretch() & (cases.lane == cases.lane[row]), direction)

    def step_difference(self, direction: int) -> bool:
        differs = self.differs()
        return self._step_among(differs & ~np.concatenate([[False], differs[:-1]]), direction)

    def _step_among(self, stops: Mask, direction: int) -> bool:
        rows, row = np.flatnonzero(stops), self.recorded_row or 0
        ahead = rows[rows > row] if direction > 0 else rows[rows < row][::-1]
        if len(ahead):
            self.select(ahead[0])
        return bool(len(ahead))

    def edit(self, feature: str, value: Value) -> None:
        self.edits = {name: edited for name, edited in self.edits.items() if name != feature}
        if value != self.pairs.by_name[feature].value(self.row):
            self.edits[feature] = value
        self._changed()

    def set_typing(self, typing: bool) -> None:
        self.typing = typing
        self.announce()

    def plot(self, feature: str | None) -> None:
        self.plotted = feature
        self.announce()

    def shine(self, spotlight: Spotlight | None) -> None:
        self.spotlight = spotlight
        self.announce()

    def show_node(self, tree: Tree, node: int) -> None:
        rule = listing([condition_words(tree.plainly(condition)) for condition in tree.rule(node)])
        title = f"Where {rule}" if rule else "Everything the tree learned from"
        self.shine(Spotlight(title, tree.lessons.row[tree.lessons_at(node)]))

    def show_reach(self, verdict: Verdict) -> None:
        companion = self.companion
        own = [
            companion.pair_count + place for place, made in enumerate(companion.reinforcing) if made.id == verdict.id
        ]
        rows = np.concatenate([np.flatnonzero(companion.reach(verdict)), np.array(own, int)])
        self.shine(Spotlight(f"Reach of “{change_words(verdict, self.label)}”", rows, verdict.id))

    def go_to_verdict(self, verdict: Verdict) -> None:
        """Show the state that was judged, as a what-if where it was never recorded."""
        row = self.row if verdict.row is None or verdict.row >= self.companion.pair_count else verdict.row
        judged, recorded = self.pairs.conform(verdict.state), self.pairs.state(row)
        self.select(row, {name: judged[name] for name, value in recorded.items() if judged[name] != value})
        self.show_reach(verdict)
