"""Starts from a recipe that is seldom far wrong, and leaves it only for one that is clearly better.

Simply taking the best of many does worse, since on a short log the best is mostly the luckiest.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from mimica.data.derived import PREVIOUS, DerivedFeature, derived_among, without_ignored
from mimica.data.labels import Labels
from mimica.data.pair_table import PairTable
from mimica.data.settings import Settings
from mimica.data.wording import count, percent
from mimica.learners import derived_candidates
from mimica.learners.auto.axis import choose_for_axis
from mimica.learners.auto.choice import CANDIDATES, Choice, Recipe, Trial, derived_words
from mimica.learners.auto.validation import Validator, objective
from mimica.learners.reaction import with_reaction
from mimica.learners.tuning import Tuning, reaction_time, tune
from mimica.learners.weighted_sums import find_positions
from mimica.util.errors import Progress, silent

MIN_PAIRS, MAX_PAIRS, MAX_CELLS = 60, 15_000, 600_000
"""With too few pairs there is no search, and of too many it takes the latest."""
MARGIN, WIDE_MARGIN = 0.01, 0.03
MIN_Z_SCORE = 1.5
"""Standard errors that a lead must also exceed."""
VOTE = ("tree", "knn", "mlp")
STAGE, EXPECTED_TRIALS = "Choosing the best learner", 12


def choose(pairs: PairTable, settings: Settings, label: Labels, progress: Progress = silent) -> Choice:
    """Search for the learners, settings and derived features that are likeliest to play like the player."""
    pairs = _search_sample(pairs.without(settings.ignore))
    if len(pairs) < MIN_PAIRS:
        return Choice(Recipe(("tree",), settings), len(pairs), 0, derived_among(settings.derive, pairs.by_name))
    steps, at_start = [], lambda stage, done: progress(STAGE, 0)
    if not (settings.paper or settings.reaction) and (reaction := reaction_time(pairs, settings.sums, at_start)):
        settings = settings.changed({"reaction": reaction})
        steps.append(
            f"The player's actions follow the state of {count(reaction, 'step')} earlier, so it allows for that."
        )
    if pairs.axis:
        choice = choose_for_axis(with_reaction(pairs, settings.reaction), settings, progress)
        return replace(choice, steps=(*steps, *choice.steps))
    search = _Search(pairs, settings, label, progress)
    if not settings.paper:
        search.try_differences()
    search.try_learners()
    if not settings.paper:
        search.try_history()
        search.try_habits()
    search.try_unfreezing()
    search.note_best_single()
    trials = tuple(search.validator.trials.values())
    recipe = search.best.recipe
    derived = search.derived_by(recipe)
    return Choice(recipe, len(pairs), search.validator.tested, derived, (*steps, *search.steps), trials, search.best)


def _search_sample(pairs: PairTable) -> PairTable:
    """The latest pairs that teach, with nothing left of any others, not even their names for things."""
    rows = np.flatnonzero(pairs.teaches())
    most = min(MAX_PAIRS, max(MAX_CELLS // max(len(pairs.columns), 1), 2000))
    pairs = pairs.only(rows[-most:]).trimmed()
    return pairs.without([column.name for column in pairs.columns if column.missing().all()])


class _Search:
    """A greedy search. Each `try_` method challenges the best trial so far with some variations of it."""

    def __init__(self, pairs: PairTable, settings: Settings, label: Labels, progress: Progress) -> None:
        def report(stage: str, done: float) -> None:
            progress(STAGE, min(len(self.validator.trials) / EXPECTED_TRIALS, 0.95))

        tuning = Tuning()
        if settings.sums and not settings.paper:
            tuning = tune(with_reaction(pairs, settings.reaction), lambda stage, done: progress(STAGE, 0))
        self.validator, self._settings = Validator(pairs, settings.reaction, tuning, label, report), settings
        self.steps: list[str] = []
        self._has_momentum = has_momentum = not settings.paper and bool(find_positions(pairs))
        self._vote = tuple(CANDIDATES) if settings.paper else VOTE
        # In play a vote steers more smoothly than the tree, but blurs the exact rules of a game without momentum.
        start = Recipe(self._vote if settings.paper or has_momentum else ("tree",), settings)
        self.best = self.validator.trial(start.but(follow_through=False, keep_pace=False, by_stretch=False))

    def _challenge(self, recipes: Iterable[Recipe], margin: float, always: bool = False) -> Trial:
        """Adopt the best recipe that wins by the margin, in most folds or `always`. Returns the previous best.

        With no margin above zero, any that does not freeze wins against one that is stuck.
        """
        earlier = self.best

        def wins(trial: Trial) -> bool:
            ahead = np.subtract(trial.objectives, earlier.objectives) > min(margin, 0)
            lead = objective(trial.scores) - objective(earlier.scores)
            noise = MIN_Z_SCORE * self.validator.standard_error(trial.recipe, earlier.recipe) if margin > 0 else margin
            clearly = lead > max(margin, noise) and ahead.mean() > (0.99 if always else 0.5)
            return not trial.freezes and (clearly or (margin <= 0 and self._is_stuck(earlier)))

        winners = filter(wins, map(self.validator.trial, recipes))
        self.best = max(winners, key=lambda trial: objective(trial.scores), default=earlier)
        return earlier

    def _is_stuck(self, trial: Trial) -> bool:
        """With momentum, a companion that is calmer than a player who taps keys is moved on by the game itself."""
        return trial.freezes and not self._has_momentum

    def _objective(self, recipe: Recipe) -> float:
        return objective(self.validator.trial(recipe).scores)

    def _note_gain(self, what: str, earlier: Trial) -> None:
        before, after = (percent(trial.scores.balanced_accuracy) for trial in (earlier, self.best))
        if self._is_stuck(earlier):
            self.steps.append(f"{what} kept it from sticking to one action.")
        elif self.best.scores.balanced_accuracy > earlier.scores.balanced_accuracy and before != after:
            self.steps.append(f"{what} raised its score from {before} to {after}.")
        else:
            before, after = (percent(trial.scores.accuracy) for trial in (earlier, self.best))
            self.steps.append(f"{what} took how often it matches the player from {before} to {after}.")

    def derived_by(self, recipe: Recipe) -> tuple[DerivedFeature, ...]:
        return derived_among(recipe.settings.derive, self.validator.earliest.by_name)

    def try_differences(self) -> None:
        if offered := derived_candidates.related_differences(self.validator.earliest):
            recipe = self.best.recipe.but(derive=[feature.name for feature in offered])
            if (earlier := self._challenge([recipe], MARGIN)) is not self.best:
                self._note_gain(f"Knowing {derived_words(offered)}", earlier)

    def try_learners(self) -> None:
        if (earlier := self._challenge([self.best.recipe._replace(learners=self._vote)], MARGIN)) is not self.best:
            self._note_gain(f"Taking {self.best.recipe.title}", earlier)
        alone = (self.best.recipe._replace(learners=(learner,)) for learner in CANDIDATES)
        if (earlier := self._challenge(alone, MARGIN, always=True)) is not self.best:
            self._note_gain(f"Using just {self.best.recipe.title}", earlier)
        elif self.best.recipe.learners == ("tree",):
            self.steps.append("Nothing did clearly better than the tree, which is the easiest to read.")

    def try_history(self) -> None:
        histories = without_ignored(derived_candidates.histories(self.validator.earliest), self._settings.ignore)
        recipe, every = self.best.recipe, tuple(feature.name for feature in histories)
        if PREVIOUS not in every:
            return
        tree, derive = recipe._replace(learners=("tree",)), recipe.settings.derive
        recipes = [tree.but(derive=names) for names in ((PREVIOUS,), (*derive, PREVIOUS), every)]
        recipes.append(recipe._replace(learners=("mlp",)).but(derive=(*derive, PREVIOUS)))
        # A vote that plays row by row is slow, so it is tried only where one of these gains by remembering.
        gains = (self._objective(tried) - self._objective(tried.but(derive=derive)) for tried in recipes)
        if max(gains) > MARGIN:
            recipes.append(recipe.but(derive=(*derive, PREVIOUS)))
        if (earlier := self._challenge(recipes, WIDE_MARGIN)) is not self.best:
            self._note_gain("Remembering its own last actions", earlier)
        else:
            frozen = self.validator.trial(recipes[0]).freezes
            fault = "made it repeat itself" if frozen else "did not clearly help"
            self.steps.append(f"Remembering its previous action {fault}, so that is left out.")

    def try_habits(self) -> None:
        recipe = self.best.recipe.but(follow_through=self._settings.follow_through, keep_pace=self._settings.keep_pace)
        has_habits = any(fold.habits(recipe) for fold in self.validator.folds)
        if has_habits and self._challenge([recipe], -MARGIN) is self.best:
            self.steps.append(
                "Following one action with another, or limiting its waits, made it less like the player, so both are "
                "off."
            )

    def note_best_single(self) -> None:
        alone = [trial for trial in self.validator.trials.values() if len(trial.recipe.learners) == 1]
        if len(self.best.recipe.learners) > 1:
            single = max(alone, key=lambda trial: trial.scores.balanced_accuracy)
            score = percent(single.scores.balanced_accuracy)
            is_ahead = single.scores.balanced_accuracy > self.best.scores.balanced_accuracy
            doubt = ", but not steadily enough to trust" * is_ahead
            self.steps.append(f"The best learner alone, {single.recipe.title}, got {score}{doubt}.")

    def try_unfreezing(self) -> None:
        """Replace a best recipe that sticks to one action. Where the state says nothing, only a draw can."""
        if self._is_stuck(self.best) and self._challenge([*self.validator.trials], 0) is not self.best:
            self.steps.append("The best stuck to one action, so it took the best of those that did not.")
        if self._is_stuck(self.best) and self._challenge([self.best.recipe.but(variety=1)], 0) is not self.best:
            self.steps.append("Everything that it tried stuck to one action, so it picks at random, for variety.")
