"""The companion at one point in a session: its models, with the verdicts above them."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace

from mimica.core.cases import Cases
from mimica.core.conditions import rows_equal_to
from mimica.core.decision import Decision, Evidence, Nudge, Ruling
from mimica.core.errors import MimicError, Progress, silent
from mimica.core.events import DRAFT, Directive, Teaching, Verdict
from mimica.core.play import Decided, Memory
from mimica.core.schema import Feature, Ints
from mimica.core.values import State, flatten, parse_number
from mimica.core.wording import action_label
from mimica.feedback.directives import Directives, apply
from mimica.feedback.in_bulk import answers_in_bulk
from mimica.feedback.muting import muted
from mimica.feedback.nearby import just_this_state
from mimica.feedback.proposal import Guide, Proposal
from mimica.learners import DEFAULT_LEARNER, LEARNERS
from mimica.learners.base import Model
from mimica.learners.distance import WeightedDistance
from mimica.learners.habits import Habits
from mimica.learners.knn import Neighbours
from mimica.learners.tree import Tree
from mimica.readers.reading import as_named, as_read
from mimica.session.models import Fitted, Models, reinforcement_pairs
from mimica.session.standing import Standing


class Companion:
    """Never changes once made, so another thread may ask it while the session moves on."""

    def __init__(
        self,
        standing: Standing,
        trained: Cases,
        fitted: Fitted,
        recorded: tuple[int, Callable[[], Cases]] | None = None,
    ) -> None:
        """`recorded` counts and gives the session's pairs, where there are more than it was trained on."""
        self.standing, self.settings, self.verdicts = standing, standing.settings, standing.verdicts
        self.pair_count = recorded[0] if recorded else len(trained)
        self._recorded = recorded[1] if recorded else None
        self.reinforcing, self._as_recorded, self._fitted = standing.reinforcing, trained, fitted

    @cached_property
    def _trained(self) -> Cases:
        return self._understood(self._as_recorded)

    def _understood(self, cases: Cases) -> Cases:
        return muted(as_read(cases, self.standing.reading), self.standing.mutes)

    @cached_property
    def recorded(self) -> Cases:
        whole = self._recorded() if self._recorded else self._as_recorded
        return self._trained if whole is self._as_recorded else self._understood(whole)

    @cached_property
    def directives(self) -> Directives:
        return Directives(self.verdicts, self.standing.rules, self._feature_names, self.conform)

    def under(self, standing: Standing) -> "Companion":
        """As it would be after a change that adds no pairs. Models are shared where they would be the same."""
        assert standing.trained == self.standing.trained
        same_models = standing.basis == self.standing.basis
        other = Companion(standing, self._as_recorded, self._fitted if same_models else dict(self._fitted))
        other.pair_count, other._recorded = self.pair_count, self._recorded
        if same_models:
            other._trained, other._models = self._trained, self._models.under(standing)
        return other

    def after(self, change: Teaching) -> "Companion":
        return self.under(self.standing.after(change))

    @cached_property
    def pairs(self) -> Cases:
        """The recorded pairs, and after them the reinforcement pairs."""
        if not self.reinforcing:
            return self.recorded
        return Cases.join([self.recorded, reinforcement_pairs(self.reinforcing).conformed(self.recorded.features)])

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """Those that the learners see."""
        return self._trained.without(self.settings.ignore).features

    @cached_property
    def _feature_names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @property
    def unsettled(self) -> int:
        """How many reinforcement pairs came after the last training."""
        return len(self.reinforcing) - len(self.standing.settled)

    def require_row(self, row: int) -> int:
        if not 0 <= row < self.pair_count:
            rows = f"its rows run from 0 to {self.pair_count - 1}" if self.pair_count else "it has no pairs"
            raise MimicError(f"There is no row {row} in this recording: {rows}.")
        return row

    def row_of(self, state: State) -> int | None:
        """The first recorded pair that the learners could not tell from this state."""
        rows = rows_equal_to({name: state.get(name) for name in self._feature_names}, self.recorded)
        return int(rows[0]) if len(rows) and self.features else None

    def label(self, action: str) -> str:
        return self._action_names.get(action) or action_label(action, self._trained.action.name)

    @cached_property
    def _action_names(self) -> dict[str, str]:
        return dict(self.standing.reading.action_names)

    @cached_property
    def _models(self) -> Models:
        return Models(self.standing, self._trained, self.pair_count, self._fitted)

    def model(self, learner: str, progress: Progress = silent) -> Model:
        return self._models.reinforced(learner, progress)

    def untaught(self, learner: str) -> Model:
        return self._models.as_trained(learner)

    def habits(self, learner: str) -> Habits:
        return self._models.habits(learner, self.label)

    def train(self, progress: Progress = silent) -> None:
        """Fit every learner now, and work out what each would otherwise put off until first asked."""
        for learner in LEARNERS:
            self.model(learner, progress).decide({})
            self.habits(learner)

    def understand(self, state: Mapping[str, Any]) -> State:
        """A state as the learners will see it: flat, and in the features' own kinds."""
        name_of, flat = self.standing.reading.name_of, self.standing.reading.named(flatten(state))
        # Text that looks like a vector stays whole where a feature holds it as a category.
        flat |= {
            name_of(name): text
            for name, text in state.items()
            if isinstance(text, str) and text and name_of(name) in self._trained.by_name
        }
        conformed = self._trained.conform(flat)
        for feature in self.features:
            text = flat.get(feature.name)
            if isinstance(text, str) and conformed[feature.name] is None and parse_number(text) is None:
                raise MimicError(f"“{feature.name}” is a number, and “{text}” is not one. Give a number, or null.")
        return conformed

    def decide(
        self,
        state: State,
        learner: str = DEFAULT_LEARNER,
        allowed: tuple[str, ...] | None = None,
        memory: Memory | None = None,
    ) -> Decision:
        """The one call behind every answer and every explanation. With no `memory`, habits have no say."""
        state = self.conform(state)
        evidence, speakers = self.model(learner).decide(state), self.directives.speakers(state)
        ruling = apply(speakers, state, evidence.ranked, allowed)
        nudge, after = self._habitual(ruling, state, learner, memory)
        undirected = nudge.action if nudge else ruling.action
        if speakers:
            undirected, plain, plain_after = self._left_alone(evidence, state, learner, allowed, memory)
            # A wait that the designer brought about is not one to make up for later, or the verdict would ripple on.
            if after and plain_after and plain != ruling.action and not nudge:
                after = replace(after, owed=plain_after.owed)

        def unaided() -> str | None:
            if not self.unsettled:
                return undirected
            return self._left_alone(self.untaught(learner).decide(state), state, learner, allowed, memory)[0]

        return Decision(learner, state, evidence, ruling, allowed, self.label, undirected, unaided, nudge, after)

    def _left_alone(
        self, evidence: Evidence, state: State, learner: str, allowed: tuple[str, ...] | None, memory: Memory | None
    ) -> tuple[str | None, str | None, Memory | None]:
        """With no verdict or rule: the answer, the first choice before any habit, and the memory afterwards."""
        ruling = apply((), state, evidence.ranked, allowed)
        nudge, after = self._habitual(ruling, state, learner, memory)
        return nudge.action if nudge else ruling.action, ruling.action, after

    def _habitual(
        self, ruling: Ruling, state: State, learner: str, memory: Memory | None
    ) -> tuple[Nudge | None, Memory | None]:
        """Habits give way to an action that the designer named."""
        if memory is None:
            return None, None
        if ruling.named_by and not ruling.named_by.stands_in:
            return None, self.habits(learner).after(ruling.action, memory)
        return self.habits(learner).apply(ruling.options, state, memory, self.label)

    def decide_again(self, decided: Decided, learner: str | None = None, state: State | None = None) -> Decision:
        """With all that a live decision was made from, but for what is given here."""
        state = decided.state if state is None else state
        return self.decide(state, learner or decided.learner, decided.allowed, decided.memory)

    def play(self, cases: Cases, learner: str = DEFAULT_LEARNER) -> list[str | None]:
        """The actions of a companion that meets each agent's states in turn, and remembers its own choices."""
        actions, habits = self.predict(cases, learner), self.habits(learner)
        if habits.follow_ups or habits.pace:
            told = self.directives.groups(self.conformed(cases))
            memories: dict[int, Memory] = {}
            for row, previous in enumerate(cases.previous.tolist()):
                memory = memories.pop(previous, Memory())
                if told[row] or habits.may_change(actions[row], memory):
                    decision = self.decide(cases.state(row), learner, memory=memory)
                    actions[row], memories[row] = decision.action, decision.memory or memory
                else:
                    memories[row] = habits.after(actions[row], memory)
        return actions

    def predict(self, cases: Cases, learner: str = DEFAULT_LEARNER) -> list[str | None]:
        """The action that `decide` gives for every row, each taken alone."""
        return answers_in_bulk(self.conformed(cases), self.model(learner), self.directives)

    def conform(self, state: State) -> State:
        return self._trained.conform(self.standing.reading.named(state))

    def conformed(self, cases: Cases) -> Cases:
        """As `conform` does for one state."""
        cases = as_named(cases, self.standing.reading)
        others = [feature for feature in cases.features if feature.name not in self._trained.by_name]
        return cases.conformed([*self._trained.features, *others])

    def judge(
        self, kind: Literal["approve", "reject"], state: State, action: str, instead: str | None = None, **where: Any
    ) -> Verdict:
        """A draft that holds in its own state alone."""
        names = self._feature_names or [name for name in state if name not in self.settings.ignore]
        return Verdict(DRAFT, kind, state, action, just_this_state(names, state), instead, **where)

    def propose(self, verdict: Verdict, progress: Progress = silent) -> Proposal:
        """Drawn with the default preset's tree and weights, whichever learner or preset acts."""
        settings = self.settings.changed({"preset": "default"})
        tree, neighbours = (self._models.as_trained(name, progress, settings) for name in ("tree", "knn"))
        assert isinstance(tree, Tree) and isinstance(neighbours, Neighbours)
        assert isinstance(neighbours.distance, WeightedDistance)
        features = [self.features[place].name for place in np.argsort(-neighbours.distance.weights, kind="stable")]
        verdict, pace = replace(verdict, state=self.conform(verdict.state)), self.habits("tree").pace
        waits = pace and tree.decide(verdict.state).action == pace.idle
        spurs = [spur for spur in pace.spurs if spur.excess(verdict.state) > 0] if pace and waits else []
        return Proposal(verdict, Guide(tree, features, self.verdicts, spurs), progress)

    def reach(self, directive: Directive, cases: Cases | None = None) -> Ints:
        """The rows where a verdict or rule may have a say: of the recorded pairs, unless given others."""
        return self.directives.reached(directive, self.conformed(self.recorded if cases is None else cases))
