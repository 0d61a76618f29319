"""The companion at one point in a session: its models, with the verdicts above them."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mimica.core.cases import Cases, Mark, Pair
from mimica.core.conditions import Condition, rows_where
from mimica.core.decision import Decision
from mimica.core.errors import MimicError, Progress, silent
from mimica.core.events import Verdict
from mimica.core.play import Decided, Memory
from mimica.core.schema import Feature, Mask
from mimica.core.settings import Settings
from mimica.core.values import State, flatten, parse_number
from mimica.core.wording import action_label
from mimica.feedback.scope import box_round, just_this_state, opened
from mimica.feedback.verdicts import rule
from mimica.learners import DEFAULT_LEARNER, LEARNERS, learner_named
from mimica.learners.base import Lessons, Model
from mimica.learners.habits import Habits, learn_habits
from mimica.learners.knn import Neighbours
from mimica.learners.tree import Tree
from mimica.session.ledger import Standing

Fitted = dict[tuple[str, str], tuple[Hashable, Any]]
"""The latest model of each learner and preset, and its habits, each with what it was fitted from."""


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
        self.reinforcing = tuple(verdict for verdict in self.verdicts if verdict.wanted is not None)
        """The verdicts that made a reinforcement pair, in the order of those pairs' rows."""
        self._trained, self._fitted = trained, fitted
        self._settled = len(standing.settled)
        self._models: dict[tuple[str, str], Model] = {}
        self._habits: dict[str, Habits] = {}

    @cached_property
    def recorded(self) -> Cases:
        return self._recorded() if self._recorded else self._trained

    def under(self, standing: Standing) -> "Companion":
        """With other verdicts above the same models."""
        assert standing.basis == self.standing.basis
        other = Companion(standing, self._trained, self._fitted)
        other.pair_count, other._recorded = self.pair_count, self._recorded
        other._trained_lessons, other._habits = self._trained_lessons, self._habits
        if [verdict.id for verdict in other.reinforcing] == [verdict.id for verdict in self.reinforcing]:
            other._models = self._models
        return other

    @cached_property
    def pairs(self) -> Cases:
        """The recorded pairs, and after them the reinforcement pairs."""
        if not self.reinforcing:
            return self.recorded
        return Cases.join([self.recorded, _reinforcement(self.reinforcing).conformed(self.recorded.features)])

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
        return len(self.reinforcing) - self._settled

    def require_row(self, row: int) -> int:
        if not 0 <= row < self.pair_count:
            rows = f"its rows run from 0 to {self.pair_count - 1}" if self.pair_count else "it has no pairs"
            raise MimicError(f"There is no row {row} in this recording: {rows}.")
        return row

    def row_of(self, state: State) -> int | None:
        """The first recorded pair that the learners could not tell from this state."""
        rows = np.flatnonzero(rows_where(just_this_state([f.name for f in self.features], state), self.recorded))
        return int(rows[0]) if len(rows) and self.features else None

    def label(self, action: str) -> str:
        return action_label(action, self._trained.action.name)

    @cached_property
    def _trained_lessons(self) -> Lessons:
        lessons = Lessons.of(self._trained, self.settings.ignore)
        return lessons.plus(_reinforcement(self.reinforcing[: self._settled]), self.pair_count)

    @cached_property
    def _lessons(self) -> Lessons:
        newer = _reinforcement(self.reinforcing[self._settled :])
        return self._trained_lessons.plus(newer, self.pair_count + self._settled)

    def model(self, learner: str, progress: Progress = silent, settings: Settings | None = None) -> Model:
        settings = settings or self.settings
        if (name := (learner, settings.preset)) not in self._models:
            model = self._as_trained(learner, progress, settings)
            self._models[name] = model.reinforced(self._lessons) if self.reinforcing else model
        return self._models[name]

    def _as_trained(self, learner: str, progress: Progress, settings: Settings) -> Model:
        spec, standing = learner_named(learner), self.standing
        inputs = (standing.trained, standing.settled, settings.ignore, *(getattr(settings, s) for s in spec.reads))
        model: Model = self._kept(
            (learner, settings.preset), inputs, lambda: spec.fit(self._trained_lessons, settings, progress)
        )
        return model

    def _kept(self, name: tuple[str, str], inputs: Hashable, fit: Callable[[], Any]) -> Any:
        if (kept := self._fitted.get(name)) is None or kept[0] != inputs:
            kept = self._fitted[name] = inputs, fit()
        return kept[1]

    def habits(self, learner: str) -> Habits:
        """The neighbours get the tree's, since each pair is its own nearest and they would seem to miss nothing."""
        judge, settings = "tree" if learner == "knn" else learner, self.settings
        if judge not in self._habits:
            self._habits[judge] = self._kept(
                (judge, "habits"),
                self.standing.basis,
                lambda: learn_habits(self._as_trained(judge, silent, settings), settings, self.label),
            )
        return self._habits[judge]

    def train(self, progress: Progress = silent) -> None:
        """Fit every learner now, and work out what each would otherwise put off until first asked."""
        for learner in LEARNERS:
            self.model(learner, progress).decide({})
            self.habits(learner)

    def understand(self, state: Mapping[str, Any]) -> State:
        """A state as the learners will see it: flat, and in the features' own kinds."""
        flat = flatten(state)
        # Text that looks like a vector stays whole where a feature holds it as a category.
        flat |= {
            name: text
            for name, text in state.items()
            if isinstance(text, str) and text and name in self._trained.by_name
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
        state = self._trained.conform(state)
        evidence = self.model(learner).decide(state)
        ruling, nudge = rule(self.verdicts, state, evidence.ranked, allowed), None
        if memory is not None and ruling.wanted_by:
            memory = self.habits(learner).after(ruling.action, memory)
        elif memory is not None:
            nudge, memory = self.habits(learner).apply(ruling.options, state, memory, self.label)
            if nudge:
                options = sorted(ruling.options, key=lambda entry: entry.action != nudge.action)
                ruling = ruling._replace(action=nudge.action, options=tuple(options))
        return Decision(learner, state, evidence, *ruling, allowed, self.label, self._feature_names, nudge, memory)

    def decide_again(self, decided: Decided, learner: str | None = None, state: State | None = None) -> Decision:
        """With all that a live decision was made from, but for what is given here."""
        state = decided.state if state is None else state
        return self.decide(state, learner or decided.learner, decided.allowed, decided.memory)

    def play(self, cases: Cases, learner: str = DEFAULT_LEARNER) -> list[str | None]:
        """The actions of a companion that meets each agent's states in turn, and remembers its own choices."""
        actions, habits = self.predict(cases, learner), self.habits(learner)
        if habits.follow_ups or habits.pace:
            memories: dict[int, Memory] = {}
            for row, previous in enumerate(cases.previous.tolist()):
                memory = memories.pop(previous, Memory())
                if habits.may_change(actions[row], memory):
                    decision = self.decide(cases.state(row), learner, memory=memory)
                    actions[row], memories[row] = decision.action, decision.memory or memory
                else:
                    memories[row] = habits.after(actions[row], memory)
        return actions

    def predict(self, cases: Cases, learner: str = DEFAULT_LEARNER) -> list[str | None]:
        """The action that `decide` gives for every row, each taken alone."""
        model = self.model(learner)
        names: list[str | None] = [*model.lessons.cases.actions, None]
        actions = [names[code] for code in model.choose(cases).tolist()]
        if self.verdicts:
            others = [feature for feature in cases.features if feature.name not in self._trained.by_name]
            cases = cases.conformed([*self._trained.features, *others])
            reached = np.logical_or.reduce([rows_where(verdict.scope, cases) for verdict in self.verdicts])
            for row in np.flatnonzero(reached).tolist():
                actions[row] = self.decide(cases.state(row), learner).action
        return actions

    def verdict_scope(self, kind: str, state: State, progress: Progress = silent) -> tuple[Condition, ...]:
        """The scope that is proposed for a verdict in a state that it understands."""
        if kind == "reject" and self.features:
            return self.box_round(state, progress)
        names = self._feature_names or [name for name in state if name not in self.settings.ignore]
        return just_this_state(names, state)

    def conform(self, state: State) -> State:
        return self._trained.conform(state)

    def box_round(self, state: State, progress: Progress = silent) -> tuple[Condition, ...]:
        """Drawn with the default preset's tree and distance, whichever learner or preset acts."""
        guide = self.settings.changed({"preset": "default"})
        tree, neighbours = self.model("tree", progress, guide), self.model("knn", progress, guide)
        assert isinstance(tree, Tree) and isinstance(neighbours, Neighbours)
        scope, pace = box_round(state, tree, neighbours), self.habits("tree").pace
        # A number that spurred it out of waiting, such as gold, goes on rising, and would soon undo the verdict.
        if pace and tree.decide(state).action == pace.idle:
            for spur in (spur for spur in pace.spurs if spur.excess(state) > 0):
                scope = opened(scope, spur.feature, spur.direction, tree.lessons.cases)
        return scope

    def reach(self, verdict: Verdict) -> Mask:
        """The recorded pairs within a verdict's scope."""
        return rows_where(verdict.scope, self.recorded)


def _reinforcement(verdicts: Sequence[Verdict]) -> Cases:
    return Cases.from_pairs([Pair(v.state, v.wanted, marks=Mark.REINFORCEMENT.value) for v in verdicts if v.wanted])
