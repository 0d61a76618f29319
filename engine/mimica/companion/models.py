"""A companion's learners, each fitted when it is first needed and kept for as long as its inputs stay the same."""

import zlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from mimica.companion.blocks import BLOCKS, cut_into_blocks
from mimica.companion.config import CompanionConfig
from mimica.companion.fit_cache import FitCache
from mimica.data.action_layout import ONLY_OUTPUT, Output
from mimica.data.apply_mapping import apply_names
from mimica.data.column_mapping import ColumnMapping
from mimica.data.derived import DerivedFeature, derived_among, with_derived, without_ignored
from mimica.data.events import Verdict
from mimica.data.labels import Labels
from mimica.data.pair_table import Mark, Pair, PairTable
from mimica.data.schema import Ints, Mask
from mimica.data.settings import Settings
from mimica.learners import AUTO, LEARNERS, require_learner
from mimica.learners.auto import Choice, choose
from mimica.learners.base import Model, TrainingSet
from mimica.learners.habits import Habits, idle_action, learn_habits
from mimica.learners.patience import Patience, learn_patience
from mimica.learners.reaction import with_reaction
from mimica.learners.tuning import Tuning, tune, tuned_on
from mimica.learners.vote import one_or_vote
from mimica.util.errors import Progress, silent

_T = TypeVar("_T")


def reinforcement_pairs(verdicts: Sequence[Verdict], output: Output = ONLY_OUTPUT) -> PairTable:
    """The pairs that some of an output's verdicts teach it."""
    wanted = [(verdict, verdict.wanted) for verdict in verdicts if verdict.wanted]
    actions = [str(output.with_named(text, verdict.within)) for verdict, text in wanted]
    pairs = PairTable.from_pairs(
        [
            Pair(v.state, a, marks=v.pair_marks, character=v.character or None)
            for (v, _), a in zip(wanted, actions, strict=True)
        ]
    )
    if output.part is None:
        return pairs
    amounts = np.array([output.amount_of(text) for _, text in wanted], np.float64)
    return replace(pairs, action=replace(pairs.action, amounts=amounts), axis=output.part.axis)


class Training(NamedTuple):
    """What one output's models are fitted on."""

    output: Output
    pairs: PairTable
    whole: PairTable
    """The same pairs with their whole actions. The blocks are cut from these, so every output has the same."""
    first_row: int
    """The row of the first reinforcement pair."""
    chosen_at: int
    """How many of the pairs `auto` makes its choice on."""


class Models:
    """Fits and caches the models of one output, under that output's config."""

    def __init__(self, config: CompanionConfig, training: Training, fitted: FitCache, namespace: str = "") -> None:
        """Models in a `namespace`, such as those that `auto` is made of, are cached apart from the rest."""
        self.config, self._training, self._trained, self._fitted = config, training, training.pairs, fitted
        self._output = training.output
        self._namespace, self._trained_count = namespace, len(config.trained_verdicts)
        self._label = Labels(config.mapping.action_names, training.whole.action.name, self._output.layout)
        self._mapping_then = config.mapping_then or config.mapping
        self._label_then = replace(self._label, names=self._mapping_then.action_names)
        self._cache: dict[Hashable, Any] = {}
        self._reinforced_cache: dict[Hashable, Any] = {}
        """The cache of what also depends on the reinforcement pairs that came after the last training."""
        self._held_out: int | None = None
        """The block of the recording that does not teach."""
        self._whole_cache = self._cache
        """The cache of what depends on every block: the blocks themselves, and the choice that `auto` made."""

    def with_config(self, config: CompanionConfig) -> "Models":
        """The same fitted models, under a config with the same `model_key`."""
        other = self._sibling(config, self._namespace)
        its, own = ([(v.state, v.wanted, v.pair_marks) for v in each.reinforcing] for each in (config, self.config))
        other._reinforced_cache = self._reinforced_cache if its == own else {}
        return other

    def _sibling(self, config: CompanionConfig, namespace: str) -> "Models":
        other = Models(config, self._training, self._fitted, namespace)
        other._cache, other._reinforced_cache = self._cache, self._reinforced_cache
        other._held_out, other._whole_cache = self._held_out, self._whole_cache
        return other

    def holding_out(self, block: int) -> "Models":
        """The same learners, fitted without one block of the recording."""
        assert self._held_out is None
        other = self._sibling(self.config, self._namespace)
        other._held_out = block
        other._cache, other._reinforced_cache = (
            cache.setdefault(block, {}) for cache in (self._cache, self._reinforced_cache)
        )
        return other

    def release(self, block: int, kind: type) -> None:
        """Free a held-out block's fitted models of one kind, and all that is quickly made from the rest."""
        self._cache.pop(block, None)
        self._reinforced_cache.pop(block, None)
        for name, (_, model) in list(self._fitted.latest.items()):
            if isinstance(model, kind) and isinstance(name, tuple) and name[-1] == block:
                self._fitted.latest.pop(name, None)

    def blocks(self) -> Ints:
        inputs = self.config.trained, self.config.training_key
        cut = partial(self._fitted.get, "blocks", inputs, lambda: cut_into_blocks(self._training.whole))
        return _cached(self._whole_cache, "blocks", cut)

    @property
    def has_blocks(self) -> bool:
        return "blocks" in self._whole_cache

    def has(self, learner: str) -> bool:
        """Whether a learner can answer without training."""
        return ("habits", self._namespace, learner) in self._cache

    def choice(self, progress: Progress = silent) -> Choice:
        def load_or_choose() -> Choice:
            config, now, then = self.config, self.config.mapping, self._mapping_then
            pairs = self._trained.take(slice(self._training.chosen_at))
            names_then = tuple((name, _renamed(name, now, then)) for name in pairs.by_name)
            pairs = apply_names(pairs, ColumnMapping(names=names_then))
            fixed = config.settings.for_auto().changed({"sums": config.settings.sums and config.tunes})
            fixed = fixed.changed({"ignore": [_renamed(name, now, then) for name in fixed.ignore]})
            inputs = (
                len(pairs),
                config.trained.removed,
                zlib.crc32(pairs.marks.tobytes()),
                then,
                fixed,
                pairs.axis,
                self._output.layout.output_names,
            )
            search = partial(choose, pairs, fixed, self._label_then, progress)
            choice = self._fitted.get((AUTO, self._output.name, fixed.preset), inputs, search, progress=progress)
            own = {name: getattr(config.settings, name) for name in ("ignore", "seed", "variety")}
            recipe = choice.recipe.but(**{name: value for name, value in own.items() if value is not None})
            recipe = recipe.but(derive=[_renamed(name, then, now) for name in recipe.settings.derive])
            return replace(choice, recipe=recipe, derived=derived_among(recipe.settings.derive, self._trained.by_name))

        return _cached(self._whole_cache, AUTO, load_or_choose)

    def adopt(self, choice: Choice) -> None:
        self._whole_cache[AUTO] = choice

    @cached_property
    def chosen(self) -> "Models":
        """The learners, as `auto` has set them."""
        return self._sibling(replace(self.config, settings=self.choice().recipe.settings), AUTO)

    def tuned(self, progress: Progress = silent) -> Settings:
        """The designer's settings, with the sums that the play bears out and those that are kept."""

        def apply() -> Settings:
            settings, mapping = self.config.settings, self.config.mapping
            if settings.paper:
                return settings
            found = self._tuning(progress) if settings.sums and self.config.tunes else Tuning()
            names = (mapping.respelled(each.name) for each in found.sums)
            sums = derived_among([*names, *map(mapping.name_of, self.config.kept_sums)], self._trained.by_name)
            by_formula = {each.formula: each for each in sums}
            return found._replace(sums=tuple(by_formula.values())).applied_to(settings)

        return _cached(self._cache, ("tuned", self._namespace), apply)

    def _tuning(self, progress: Progress) -> Tuning:
        config, rows = self.config, tuned_on(len(self._trained))
        ignore, reaction = config.settings.ignore, config.settings.reaction
        given = tuple(each for each in self.derived(config.settings) if not each.is_recalled)

        def pairs(among: Mask | bool = True) -> PairTable:
            first = with_reaction(self._trained.without(ignore).take(slice(rows)), reaction, among)
            first = with_derived(first, given, self._label)
            return replace(first, marks=np.where(among, first.marks, first.marks | Mark.MUTED.value))

        numbers = tuple(column.name for column in self._trained.columns if column.is_number)
        marks = zlib.crc32(self._trained.marks[:rows].tobytes())
        inputs: tuple[Hashable, ...] = rows, marks, config.mapping, self._trained.axis, numbers, ignore, reaction
        inputs += (*given, self._output.layout.output_names, config.trained.removed)
        name = self._namespace, self._output.name, "sums"
        whole = self._fitted.get(name, inputs, lambda: tune(pairs(), progress), progress=progress)
        if self._held_out is None or not whole.sums:
            return whole
        among = self.blocks()[:rows] != self._held_out
        inputs += (zlib.crc32(among.tobytes()),)
        return self._fitted.get((name, self._held_out), inputs, lambda: whole.refitted(pairs(among)))

    def settings(self, learner: str) -> Settings:
        """The settings that a learner acts with."""
        if learner == AUTO:
            return self.chosen.tuned()
        own = self.tuned()
        if (adjust := require_learner(learner).adjust_settings) is None:
            return own
        # A drawn range would shake a stick that should be at rest, so an axis draws only if the designer asks.
        is_steady = self._output.part is not None and own.variety is None
        return _cached(
            self._cache, (learner, self._namespace), lambda: adjust(own.changed({"variety": 0}) if is_steady else own)
        )

    def derived(self, settings: Settings) -> tuple[DerivedFeature, ...]:
        return without_ignored(derived_among(settings.derive, self._trained.by_name), settings.ignore)

    def _training_set(self, derived: tuple[DerivedFeature, ...]) -> TrainingSet:
        def gather() -> TrainingSet:
            recalled = tuple(each for each in derived if each.is_recalled)
            describe = partial(with_derived, self._trained, recalled, self._label)
            pairs = with_derived(_cached(self._whole_cache, ("with history", recalled), describe), derived, self._label)
            among = self._held_out is None or self.blocks() != self._held_out
            training = TrainingSet.of(with_reaction(pairs, reaction, among), self.config.settings.ignore, among)
            return self._with_verdicts(training, derived, slice(0, self._trained_count))

        reaction = self.config.settings.reaction
        return _cached(self._cache, (derived, reaction), gather)

    def _with_verdicts(
        self, training: TrainingSet, derived: tuple[DerivedFeature, ...], verdicts: slice
    ) -> TrainingSet:
        pairs = with_derived(reinforcement_pairs(self.config.reinforcing[verdicts], self._output), derived, self._label)
        return training.plus(pairs, len(self._trained) + verdicts.start)

    def reinforced(self, learner: str, progress: Progress = silent) -> Model:
        """A learner's model with every reinforcement pair, fitted now if need be."""

        def reinforce() -> Model:
            if learner == AUTO:
                return self._auto(Models.reinforced, progress)
            model, derived = self.as_trained(learner, progress), self.derived(self.settings(learner))
            if not self.config.reinforcing:
                return model

            def add() -> TrainingSet:
                # A fitted model outlasts new play, which comes between its pairs and the reinforcement pairs.
                training = self._with_verdicts(model.training, derived, slice(self._trained_count, None))
                return training.with_rows_moved(len(self._trained), self._training.first_row)

            return model.reinforced(_cached(self._reinforced_cache, (derived, self.config.settings.reaction), add))

        return _cached(self._reinforced_cache, (self._namespace, learner), reinforce)

    def as_trained(self, learner: str, progress: Progress = silent) -> Model:
        """A learner's model without the reinforcement pairs that came after the last training."""
        if learner == AUTO:
            return self._auto(Models.as_trained, progress)
        self.tuned(progress)
        settings = self.settings(learner)
        return self._fit((self._namespace, self._output.name, learner, settings.preset), learner, settings, progress)

    def _auto(self, model: Callable[["Models", str, Progress], Model], progress: Progress) -> Model:
        names = self.choice(progress).recipe.learners
        return one_or_vote({LEARNERS[name]: model(self.chosen, name, progress) for name in names})

    def guide(self, learner: str, derive: tuple[str, ...], progress: Progress) -> Model:
        """The model that reaches are proposed from: it has the default preset and no equalising, whatever acts."""
        changes = {"preset": "default", "equalise": None, "derive": derive, "pruning": self.config.settings.pruning}
        settings = self.tuned(progress).changed(changes)
        namespace = self._namespace if settings == self.tuned() else f"{self._namespace} guide"
        return self._fit((namespace, self._output.name, learner, "default"), learner, settings, progress)

    def _fit(self, name: Hashable, learner: str, settings: Settings, progress: Progress) -> Model:
        spec, config, derived = LEARNERS[learner], self.config, self.derived(settings)
        own = (derived, settings.reaction, *(getattr(settings, setting) for setting in spec.settings))
        inputs = (config.trained, config.trained_verdicts_key, config.training_key, settings.ignore, own)

        def training() -> TrainingSet:
            if self._held_out is None:
                # The blocks' models are out of date too, and need not wait in memory while this one is fitted.
                for block in range(BLOCKS):
                    self._fitted.latest.pop((name, block), None)
            return self._training_set(derived)

        def fit() -> Model:
            assert spec.fit
            return spec.fit(training(), settings, progress)

        get = partial(self._fitted.get, (name, self._held_out), inputs, fit, training, progress)
        return _cached(self._cache, (name, own), get)

    def habits(self, learner: str) -> Habits:
        """The habits that a learner acts with."""

        def learn() -> Habits:
            model = self.as_trained(learner)
            if source := LEARNERS[learner].habits_from:
                return (self.chosen if learner == AUTO else self).habits(source)
            fit = partial(learn_habits, model, self.tuned(), self._label_then)
            name = self._namespace, self._output.name, learner, "habits", self._held_out
            return self._fitted.get(name, self.config.model_key, fit)

        name = "habits", self._namespace, learner
        return _cached(self._cache, name, lambda: replace(learn(), patience=self._patience()))

    def _patience(self) -> Patience | None:
        """It follows from the play alone, so it is the same for every learner, and no search turns it off."""
        settings = self.config.settings
        if settings.paper or not settings.keep_pace:
            return None

        def learn() -> Patience | None:
            pairs = self._training_set(()).pairs
            return learn_patience(pairs, idle_action(pairs, settings, self._label_then))

        name = self._namespace, self._output.name, "patience", self._held_out
        return self._fitted.get(name, self.config.model_key, learn)


def _renamed(name: str, source: ColumnMapping, target: ColumnMapping) -> str:
    return target.name_of(source.column_of(name))


def _cached(cache: dict[Hashable, Any], name: Hashable, make: Callable[[], _T]) -> _T:
    if name not in cache:
        cache[name] = make()
    result: _T = cache[name]
    return result
