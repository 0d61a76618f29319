"""A companion's learners, each fitted when it is first needed and kept for as long as its inputs stay the same."""

import zlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from mimica.core.cases import Cases, Pair
from mimica.core.derived import PREVIOUS, Derived, derived_among, usable, with_derived
from mimica.core.errors import Progress, silent
from mimica.core.events import Verdict
from mimica.core.labels import Labels
from mimica.core.reading import Reading
from mimica.core.schema import Ints
from mimica.core.settings import Settings
from mimica.learners import AUTO, RECURRENT, require_learner
from mimica.learners.auto import Choice, choose
from mimica.learners.base import Lessons, Model
from mimica.learners.fits import FITS
from mimica.learners.habits import Habits, learn_habits
from mimica.learners.vote import one_or_vote
from mimica.readers.as_read import as_named
from mimica.session.blocks import BLOCKS, cut_into_blocks
from mimica.session.standing import Standing

Fitted = dict[Hashable, tuple[Hashable, Any]]
"""The latest model of each learner and preset, and its habits, each with what it was fitted from."""

_Kept = TypeVar("_Kept")


def reinforcement_pairs(verdicts: Sequence[Verdict]) -> Cases:
    return Cases.from_pairs([Pair(v.state, v.wanted, marks=v.pair_marks) for v in verdicts if v.wanted])


class Models:
    def __init__(self, standing: Standing, trained: Cases, first_row: int, fitted: Fitted, owner: str = "") -> None:
        """`first_row` is that of the first reinforcement pair. An `owner`'s models are kept apart from the rest."""
        self.standing, self._trained, self._first_row, self._fitted = standing, trained, first_row, fitted
        self._owner, self._settled = owner, len(standing.settled)
        self._label = Labels(standing.reading.action_names, trained.action.name)
        self._read_then = standing.read_then or standing.reading
        self._label_then = Labels(self._read_then.action_names, trained.action.name)
        self._of_basis: dict[Hashable, Any] = {}
        self._of_pairs: dict[Hashable, Any] = {}
        """What also follows from the reinforcement pairs that came after the last training."""
        self._held_out: int | None = None
        """The block of the recording that does not teach."""
        self._of_whole = self._of_basis
        """What follows from every block: the blocks themselves, and the choice that `auto` made."""

    def under(self, standing: Standing) -> "Models":
        """For a standing with the same basis."""
        other = self._sibling(standing, self._owner)
        its, own = ([(v.state, v.wanted, v.pair_marks) for v in each.reinforcing] for each in (standing, self.standing))
        other._of_pairs = self._of_pairs if its == own else {}
        return other

    def _sibling(self, standing: Standing, owner: str) -> "Models":
        other = Models(standing, self._trained, self._first_row, self._fitted, owner)
        other._of_basis, other._of_pairs = self._of_basis, self._of_pairs
        other._held_out, other._of_whole = self._held_out, self._of_whole
        return other

    def holding_out(self, block: int) -> "Models":
        """The same learners, fitted without one block of the recording."""
        assert self._held_out is None
        other = self._sibling(self.standing, self._owner)
        other._held_out = block
        other._of_basis, other._of_pairs = (made.setdefault(block, {}) for made in (self._of_basis, self._of_pairs))
        return other

    def release(self, block: int, kind: type) -> None:
        """Let go of a held-out block's fitted models of one kind, and of all that is quickly made from the rest."""
        self._of_basis.pop(block, None)
        self._of_pairs.pop(block, None)
        for name, (_, model) in list(self._fitted.items()):
            if isinstance(model, kind) and isinstance(name, tuple) and name[-1] == block:
                self._fitted.pop(name, None)

    def blocks(self) -> Ints:
        inputs = self.standing.trained, self.standing.lessons
        return _once(
            self._of_whole, "blocks", lambda: self._kept("blocks", inputs, lambda: cut_into_blocks(self._trained))
        )

    @property
    def has_blocks(self) -> bool:
        return "blocks" in self._of_whole

    def has(self, learner: str) -> bool:
        """Whether it can answer without training."""
        return ("habits", self._owner, learner) in self._of_basis

    def choice(self, progress: Progress = silent) -> Choice:
        def keep_or_choose() -> Choice:
            standing, now, then = self.standing, self.standing.reading, self._read_then
            cases = self._trained.take(slice(standing.chosen_at))
            cases = as_named(cases, Reading(names=tuple((name, _moved(name, now, then)) for name in cases.by_name)))
            fixed = standing.settings.for_choosing()
            fixed = fixed.changed({"ignore": [_moved(name, now, then) for name in fixed.ignore]})
            inputs = len(cases), zlib.crc32(cases.marks.tobytes()), then, fixed
            choice = self._kept((AUTO, fixed.preset), inputs, lambda: choose(cases, fixed, self._label_then, progress))
            own = {name: getattr(standing.settings, name) for name in ("ignore", "seed", "variety")}
            recipe = choice.recipe.but(**{name: value for name, value in own.items() if value is not None})
            return replace(choice, recipe=recipe.but(derive=[_moved(n, then, now) for n in recipe.settings.derive]))

        return _once(self._of_whole, AUTO, keep_or_choose)

    def adopt(self, choice: Choice) -> None:
        self._of_whole[AUTO] = choice

    @cached_property
    def chosen(self) -> "Models":
        """The learners, as `auto` has set them."""
        return self._sibling(replace(self.standing, settings=self.choice().recipe.settings), AUTO)

    def settings(self, learner: str) -> Settings:
        """Those that it acts with."""
        settings = self.standing.settings
        if learner == RECURRENT:
            variety = 1 if settings.variety is None else settings.variety
            return _once(
                self._of_basis,
                (learner, self._owner),
                lambda: settings.changed({"derive": (*settings.derive, PREVIOUS), "variety": variety}),
            )
        return self.chosen.standing.settings if learner == AUTO else settings

    def derived(self, settings: Settings) -> tuple[Derived, ...]:
        return usable(derived_among(settings.derive, self._trained.by_name), settings.ignore)

    def _trained_lessons(self, derived: tuple[Derived, ...]) -> Lessons:
        def gather() -> Lessons:
            cases = _once(self._of_whole, ("cases", derived), lambda: with_derived(self._trained, derived, self._label))
            among = self._held_out is None or self.blocks() != self._held_out
            lessons = Lessons.of(cases, self.standing.settings.ignore, among)
            return self._plus(lessons, derived, slice(0, self._settled))

        return _once(self._of_basis, derived, gather)

    def _plus(self, lessons: Lessons, derived: tuple[Derived, ...], verdicts: slice) -> Lessons:
        pairs = with_derived(reinforcement_pairs(self.standing.reinforcing[verdicts]), derived, self._label)
        return lessons.plus(pairs, self._first_row + verdicts.start)

    def reinforced(self, learner: str, progress: Progress = silent) -> Model:
        def reinforce() -> Model:
            if learner == AUTO:
                return self._auto(Models.reinforced, progress)
            model, derived = self.as_trained(learner, progress), self.derived(self.settings(learner))
            if not self.standing.reinforcing:
                return model
            newer = slice(self._settled, None)
            return model.reinforced(_once(self._of_pairs, derived, lambda: self._plus(model.lessons, derived, newer)))

        return _once(self._of_pairs, (self._owner, learner), reinforce)

    def as_trained(self, learner: str, progress: Progress = silent) -> Model:
        """Without the reinforcement pairs that came after the last training."""
        require_learner(learner)
        if learner == AUTO:
            return self._auto(Models.as_trained, progress)
        fit, settings = "mlp" if learner == RECURRENT else learner, self.settings(learner)
        return self._fit((self._owner, learner, settings.preset), fit, settings, progress)

    def _auto(self, model: Callable[["Models", str, Progress], Model], progress: Progress) -> Model:
        return one_or_vote({name: model(self.chosen, name, progress) for name in self.choice(progress).recipe.learners})

    def guide(self, learner: str, derive: tuple[str, ...], progress: Progress) -> Model:
        """With the default preset and no equalising, whatever acts."""
        settings = self.standing.settings.changed({"preset": "default", "equalise": None, "derive": derive})
        return self._fit(
            ("" if settings == self.standing.settings else "guide", learner, "default"), learner, settings, progress
        )

    def _fit(self, name: Hashable, learner: str, settings: Settings, progress: Progress) -> Model:
        spec, standing, derived = FITS[learner], self.standing, self.derived(settings)
        own = (derived, *(getattr(settings, setting) for setting in spec.reads))
        inputs = (standing.trained, standing.settled_pairs, standing.lessons, settings.ignore, own)

        def fit() -> Model:
            if self._held_out is None:
                # The blocks' models are out of date too, and need not wait in memory while this one is fitted.
                for block in range(BLOCKS):
                    self._fitted.pop((name, block), None)
            return spec.fit(self._trained_lessons(derived), settings, progress)

        return _once(self._of_basis, (name, own), lambda: self._kept((name, self._held_out), inputs, fit))

    def habits(self, learner: str) -> Habits:
        """Neighbours get the tree's, since each pair is its own nearest and they would seem to miss nothing."""

        def learn() -> Habits:
            self.as_trained(learner)
            if learner in (AUTO, "knn"):
                return (self.chosen if learner == AUTO else self).habits("tree")
            return self._kept(
                (self._owner, learner, "habits", self._held_out),
                self.standing.basis,
                lambda: learn_habits(self.as_trained(learner), self.standing.settings, self._label_then),
            )

        return _once(self._of_basis, ("habits", self._owner, learner), learn)

    def _kept(self, name: Hashable, inputs: Hashable, fit: Callable[[], _Kept]) -> _Kept:
        if (kept := self._fitted.get(name)) is None or kept[0] != inputs:
            kept = self._fitted[name] = inputs, fit()
        made: _Kept = kept[1]
        return made


def _moved(name: str, source: Reading, target: Reading) -> str:
    return target.name_of(source.column_of(name))


def _once(made: dict[Hashable, Any], name: Hashable, make: Callable[[], _Kept]) -> _Kept:
    if name not in made:
        made[name] = make()
    result: _Kept = made[name]
    return result
