"""The companion at one point in a session: its models, with the verdicts above them."""

import dataclasses
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from mimica.companion.answer import Answer, decide_each, record_for
from mimica.companion.config import CompanionConfig
from mimica.companion.fit_cache import FitCache
from mimica.companion.models import Models, Training
from mimica.companion.pairs import CompanionPairs, Recorded
from mimica.data.action_kinds import with_own_ranges
from mimica.data.action_layout import PLAIN, Part
from mimica.data.apply_mapping import apply_names
from mimica.data.column_mapping import ColumnMapping
from mimica.data.decision import ActiveDirective, Decision, Evidence
from mimica.data.derived import DerivedFeature, sum_values, with_derived, without_ignored
from mimica.data.events import Directive, Extent, Teaching
from mimica.data.lists import length_of, table_with_lists
from mimica.data.pair_table import PairTable
from mimica.data.play_events import DecisionRecord, HabitState
from mimica.data.schema import Column, Feature, Ints, Kind
from mimica.data.values import State
from mimica.learners import ALWAYS_TRAINED, AUTO, DEFAULT_LEARNER
from mimica.learners.auto import Choice
from mimica.learners.base import Model, TrainingSet
from mimica.learners.habits import Habits
from mimica.learners.knn import Neighbours
from mimica.learners.tree import Tree
from mimica.teaching.axis_answer import with_amount
from mimica.teaching.bulk_answers import answers_in_bulk
from mimica.teaching.directives import Directives
from mimica.teaching.final_action import DecisionContext, FinalAction
from mimica.teaching.parts import part_named, setting_in
from mimica.util.errors import Progress, silent

MAX_DRAWS = 10_000


class Companion(CompanionPairs):
    """Decides actions from fitted models, verdicts and rules. It is immutable, so any thread may ask it.

    It answers for one output of the action, which is all of it unless that has axes. `for_part` gives the companion of
    another output, and `decide_whole` asks them all. Its pairs and verdicts are as its own output sees them.
    It is one character's, and has only the pairs that this one learns from: see `rows`.
    """

    def __init__(
        self,
        config: CompanionConfig,
        trained: PairTable,
        fitted: FitCache,
        recorded: Recorded | None = None,
        part: str | None = None,
    ) -> None:
        super().__init__(config, trained, recorded, part)
        self._fitted = fitted.of(config.character)
        self._others: dict[str, Companion] = {}
        """The companions of the other outputs that have been asked for. They do not refer back to this one."""
        self._derived: dict[str, tuple[DerivedFeature, ...]] = {}
        self.held_out_block: int | None = None
        """The block of the recording that it did not learn from, if any."""
        self._holding_out: dict[int, Companion] = {}

    def for_part(self, name: str | None) -> "Companion":
        """The companion that answers for the part or the output with this name."""
        if (name := self.layout.output(name).name) == self.output.name:
            return self
        if (other := self._others.get(name)) is None:
            other = self._like(self.config, self._fitted, name)
            other._whole_trained, other.layout = self._whole_trained, self.layout
            vars(other).update({"whole": self.whole} if "whole" in vars(self) else {})
        return self._others.setdefault(name, other)

    @property
    def outputs(self) -> list["Companion"]:
        """The companion of each output, in order."""
        return list(map(self.for_part, self.layout.output_names))

    def for_part_alone(self, part: Part) -> "Companion":
        """A companion whose actions are just the settings of one choice or button, to look for habits in that part."""
        own = [v for v in self.config.recorded_verdicts if part_named(v, self.layout) == part]
        config = dataclasses.replace(self.config, recorded_verdicts=tuple(own), recorded_rules=())
        other, pairs = self._like(config, self._fitted, None), self.for_part(part.name).trained
        settings = [setting_in(action, part, self.layout) or action for action in pairs.actions]
        action = pairs.action.recoded(Feature(part.name, Kind.CATEGORY), settings)
        other._whole_trained, other.layout = self._whole_trained, PLAIN
        other.trained = dataclasses.replace(pairs, action=action)
        other.models = Models(config, other._training, self._fitted, namespace=part.setting(""))
        return other

    def _like(self, config: CompanionConfig, fitted: FitCache, part: str | None) -> "Companion":
        other = Companion(config, self._as_recorded, fitted, self._recorded, part)
        other.held_out_block = self.held_out_block
        if (config.character, config.mapping) == (self.config.character, self.config.mapping):
            other.rows = self.rows
        return other

    @cached_property
    def directives(self) -> Directives:
        return Directives(self.verdicts, self.own_config.rules, self.feature_names, self.prepare_state, self.output)

    def with_config(self, config: CompanionConfig) -> "Companion":
        """The companion with another config for the same pairs. Models that would be the same are shared."""
        assert config.trained == self.config.trained
        same_models = config.model_key == self.config.model_key
        other = self._like(config, self._fitted if same_models else self._fitted.copy(), self._part)
        if same_models:
            other._whole_trained, other.trained = self._whole_trained, self.trained
            other.layout = other._with_taught_values(self.layout)
            other.models = self.models.with_config(other.own_config)
            other._others = {name: each.with_config(config) for name, each in list(self._others.items())}
        return other

    def with_change(self, change: Teaching) -> "Companion":
        return self.with_config(self.config.with_change(change))

    @property
    def blocks(self) -> Ints:
        """For each pair that it was trained on, the number of its block of the recording."""
        return self.models.blocks()

    @property
    def has_blocks(self) -> bool:
        return self.models.has_blocks

    def holding_out(self, block: int) -> "Companion":
        """The same, trained without one block of the recording. Rows keep their numbers, and `auto` its choice."""
        if (other := self._holding_out.get(block)) is None:
            other = self.with_config(self.config)
            other.held_out_block, other.models, other._others = block, self.models.holding_out(block), {}
        return self._holding_out.setdefault(block, other)

    def release(self, block: int, kind: type = Model) -> None:
        """Free those models of `holding_out(block)` that are of one kind. They are fitted again if asked for."""
        self.models.release(block, kind)
        self._holding_out.pop(block, None)

    def trained_on(self, pairs: PairTable, keep_choice: bool = False, **settings: Any) -> "Companion":
        """A companion with the same teaching, and settings but for those given, trained on just these of its pairs."""
        mapping, extent = ColumnMapping(action_names=self.config.mapping.action_names), Extent(len(pairs))
        config = dataclasses.replace(
            self.config,
            # The pairs have the names on show as their recorded ones.
            recorded_verdicts=self.config.verdicts,
            recorded_rules=self.config.rules,
            settings=self.config.settings.changed(settings),
            mapping=mapping,
            kept_sums=tuple(map(self.config.mapping.name_of, self.config.kept_sums)),
            labels=(),
            mapping_then=None,
            mutes=(),
            character=None,
            trained=extent,
            chosen_at=len(pairs),
        )
        pairs, layout = with_own_ranges(pairs, self.output) if self.output.part else (pairs, self.layout)
        other = Companion(config, pairs := pairs.trimmed(), FitCache(), part=self._part)
        other.layout, other.trained = layout, pairs
        if keep_choice:
            other.models.adopt(dataclasses.replace(self.choice(), recipe=self.choice().recipe.but(**settings)))
        return other

    @property
    def _training(self) -> Training:
        chosen_at = self.rows.before(self.config.chosen_at)
        return Training(self.output, self.trained, self._whole_trained, self.pair_count, chosen_at)

    @cached_property
    def models(self) -> Models:
        models = Models(self.own_config, self._training, self._fitted)
        return models if self.held_out_block is None else models.holding_out(self.held_out_block)

    def model(self, learner: str, progress: Progress = silent) -> Model:
        return self.models.reinforced(learner, progress)

    def tree(self, progress: Progress = silent) -> Tree:
        tree = self.model("tree", progress)
        assert isinstance(tree, Tree)
        return tree

    def neighbours(self, progress: Progress = silent) -> Neighbours:
        neighbours = self.model("knn", progress)
        assert isinstance(neighbours, Neighbours)
        return neighbours

    def base_model(self, learner: str) -> Model:
        return self.models.as_trained(learner)

    def habits(self, learner: str) -> Habits:
        return self.models.habits(learner)

    def choice(self, progress: Progress = silent) -> Choice:
        """The learners and settings that `auto` chose."""
        return self.models.choice(progress)

    def components(self, learner: str) -> "Companion":
        """The companion that holds a learner's component models. That is this one, except for `auto`."""
        return self._chosen if learner == AUTO else self

    @cached_property
    def _chosen(self) -> "Companion":
        other = self.with_config(self.config)
        other.models, other.settings, other._others = self.models.chosen, self.models.settings(AUTO), {}
        return other

    def variety(self, learner: str) -> float:
        return self.models.settings(learner).variety or 0

    def reaction(self, learner: str) -> int:
        """The reaction time that a learner allows for, in steps."""
        return self.models.settings(learner).reaction

    def row_budget(self, learner: str, progress: Progress = silent) -> int:
        """About how many states it can be asked for while a designer waits."""
        most = self.model(learner, progress).row_budget
        return min(most, MAX_DRAWS) if self.variety(learner) else most

    def train(self, progress: Progress = silent, others: Iterable[str] = ()) -> None:
        """Fit every output's learners now, and work out what each would otherwise put off until first asked."""
        learners = list(others)
        for companion in self.outputs:
            companion.train_own(progress, learners)

    def train_own(self, progress: Progress = silent, others: Iterable[str] = ()) -> None:
        """As `train`, for this output alone."""
        for learner in dict.fromkeys((*ALWAYS_TRAINED, *others)):
            self.model(learner, progress).warm_up()
            self.habits(learner)
            if learner == AUTO:
                self._chosen.train_own(progress, self.choice().recipe.learners)

    def is_trained(self, learner: str) -> bool:
        return all(companion.models.has(learner) for companion in self.outputs)

    def derived(self, learner: str = DEFAULT_LEARNER) -> tuple[DerivedFeature, ...]:
        """What a learner's answer may turn on: its own derived features, and those that the designer has named."""
        if learner not in self._derived:
            own = (
                each.name
                for s in (self.models.tuned(), self.models.settings(learner))
                for each in self.models.derived(s)
            )
            mapping = self.config.mapping
            titled = without_ignored(self.derived_among(map(mapping.name_of, mapping.titles)), self.settings.ignore)
            named = [*self.own_config.features_named, *(each.name for each in titled)]
            self._derived[learner] = self.derived_among([*own, *named])
        return self._derived[learner]

    @cached_property
    def described(self) -> PairTable:
        """The recorded pairs with the derived features, as the player's own history gives them."""
        return with_derived(self.recorded, self.derived(), self.label)

    def decide(
        self,
        state: State,
        learner: str = DEFAULT_LEARNER,
        allowed: tuple[str, ...] | None = None,
        habit_state: HabitState | None = None,
        turn: int = 0,
    ) -> Decision:
        """Choose the action for a state, with its evidence. Every answer and explanation comes from here.

        With no `habit_state`, habits have no say. A feature that looks back must be in the state, or it is missing.
        `turn` picks the roll of a draw.
        """
        model = self.model(learner)
        state, settings = self.prepare_state(state, learner), self.models.settings(learner)
        evidence, active = model.decide(state), self.directives.active(state)
        output, known = self.output, model.training
        context = DecisionContext(
            state, allowed, habit_state, turn, settings, partial(self.habits, learner), self.label, output
        )

        def finalise(own: Evidence, taught: TrainingSet, active: Sequence[ActiveDirective] = ()) -> FinalAction:
            final = context.finalise(own.ranked, active)
            if output.part is None:
                return final
            return with_amount(final, partial(taught.amount_for, evidence=own), active, allowed, output)

        resolution, drawn, forced, after = plain = finalise(evidence, known, active)
        if active:
            plain = finalise(evidence, known)
            # A wait that the designer brought about is not one to make up for later, or the verdict would ripple on.
            if after and plain.habit_state and plain.resolution.action != resolution.action and not forced:
                after = replace(after, owed=plain.habit_state.owed)

        def unaided() -> str | None:
            base = self.base_model(learner) if self.untrained_count else None
            untaught = finalise(base.decide(state), base.training) if base else plain
            return output.answer(untaught.action, untaught.resolution.amount)

        own_amount = known.amount_for(evidence.action, evidence) if output.part and evidence.action else None
        chosen = plain.action, unaided, forced, after, drawn, turn, output, own_amount
        learned_with = self.derived(learner), settings.reaction
        return Decision(learner, state, evidence, resolution, allowed, self.label, *chosen, *learned_with)

    def decide_whole(
        self, state: State, learner: str = DEFAULT_LEARNER, allowed: tuple[str, ...] | None = None, turn: int = 0
    ) -> Answer:
        """As `decide`, for every output."""
        return decide_each(
            self.layout, allowed, lambda output, own: self.for_part(output.name).decide(state, learner, own, turn=turn)
        )

    def decide_again(self, decided: DecisionRecord, learner: str | None = None, state: State | None = None) -> Decision:
        """Repeat a live decision from its stored inputs, with another learner or state if one is given."""
        decided = record_for(decided, self.output)
        state = decided.state | self.label.recalled(decided.derived) if state is None else state
        return self.decide(state, learner or decided.learner, decided.allowed, decided.memory, decided.draw_turn)

    def decide_whole_again(self, decided: DecisionRecord, learner: str | None = None) -> Answer:
        return decide_each(
            self.layout, None, lambda output, _: self.for_part(output.name).decide_again(decided, learner)
        )

    def answers(self, pairs: PairTable, learner: str, turns: Ints | None) -> Column:
        """The action that `decide` gives for every row, each taken alone. A row's turn is its place, unless given."""
        pairs = self.prepare_table(pairs, learner)
        if not self.variety(learner):
            return answers_in_bulk(pairs, self.model(learner), self.directives)
        rows = enumerate(range(len(pairs)) if turns is None else turns.tolist())
        decisions = (self.decide(pairs.state(row), learner, turn=turn) for row, turn in rows)
        return self.column_of([(each.action, each.amount) for each in decisions])

    def column_of(self, answers: Sequence[tuple[str | None, float | None]]) -> Column:
        """Some of its actions, each with its amount, as a column."""
        actions = Column.of_texts("action", [action for action, _ in answers])
        amounts = np.array([amount for _, amount in answers], np.float64) if self.output.part else None
        return dataclasses.replace(actions, amounts=amounts)

    def prepare_state(self, state: State, learner: str = DEFAULT_LEARNER) -> State:
        """Convert a state to the features' names and kinds, add the sums, and label its earlier actions."""
        state = self.config.mapping.named(state)
        if in_use := self.derived(learner):
            state = dict.fromkeys(each.name for each in in_use) | state
        state = self.trained.coerce_state(state)
        if len(state) > len(self.trained.columns):
            derived = self.derived_among(list(state)[len(self.trained.columns) :])
            action = self.trained.action.feature
            recalled = ((d.name, action.coerce(state[d.name])) for d in derived if d.kind == "action")
            labels = ((name, self.label.once(own, action.values)) for name, own in recalled if isinstance(own, str))
            state |= {name: self._merged_labels.get(label, label) for name, label in labels}
            state |= sum_values(derived, state)
        return state

    @cached_property
    def _merged_labels(self) -> dict[str, str]:
        return self.config.naming.merged_labels()

    def prepare_table(self, pairs: PairTable, learner: str = DEFAULT_LEARNER) -> PairTable:
        """Do `prepare_state` for every row. History that a row lacks is worked out from the rows before it."""
        mapping = self.config.mapping
        raw = [name for name in self.lists if mapping.name_of(length_of(name)) not in pairs.by_name]
        pairs = apply_names(table_with_lists(pairs, raw), mapping)
        others = [feature for feature in pairs.features if feature.name not in self.trained.by_name]
        return with_derived(pairs.with_features([*self.trained.features, *others]), self.derived(learner), self.label)

    def reach(self, directive: Directive, pairs: PairTable | None = None) -> Ints:
        """The rows where a verdict or rule may have a say: of the recorded pairs, unless given others."""
        prepared = self.prepare_table(self.recorded if pairs is None else pairs)
        return self.directives.reached(directive, prepared, self.prepare_state)
