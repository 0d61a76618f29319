"""Starts from a recipe that is seldom far wrong, and leaves it only for one that is clearly better.

Simply taking the best of many does worse, since on a short log the best is mostly the luckiest.
"""

from collections.abc import Iterable

import numpy as np

from mimica.data.derived import PREVIOUS, DerivedFeature, derived_among, usable
from mimica.data.labels import Labels
from mimica.data.pair_table import PairTable
from mimica.data.settings import MAX_DEPTH, Settings
from mimica.data.wording import percent
from mimica.learners import derived_candidates
from mimica.learners.auto.choice import CANDIDATES, Choice, Recipe, Trial, derived_words
from mimica.learners.auto.validation import Ground, merit
from mimica.util.errors import Progress, silent

FEWEST_PAIRS, MOST_PAIRS, MOST_CELLS = 60, 15_000, 600_000
"""Of longer play it takes the latest."""
SHORT = 500
"""In fewer pairs, full equalising would let two or three rare ones outweigh all the rest."""
MARGIN, WIDE_MARGIN, AS_GOOD = 0.01, 0.03, 0.005
SURE = 1.5
"""Standard errors that a lead must also exceed."""
EVERYONE, THREE = tuple(CANDIDATES), ("tree", "knn", "bayes")
EXPECTED_TRIALS = 18
ECHO = 0.5
"""A recorded change in speed tells what the player was just doing, and copying that scores well. A companion that does
so reacts too late in a game, which shows here as keeping under this share of its accuracy where the player changed."""


def choose(pairs: PairTable, settings: Settings, label: Labels, progress: Progress = silent) -> Choice:
    pairs = _teaching(pairs.without(settings.ignore))
    if len(pairs) < FEWEST_PAIRS:
        return Choice(Recipe(("tree",), settings), len(pairs), 0, derived_among(settings.derive, pairs.by_name))
    search = _Search(pairs, settings, label, progress)
    if not settings.paper:
        search.features()
        search.equalising()
    search.learners()
    if not settings.paper:
        search.history()
        search.habits()
    search.thaw()
    search.defend_the_vote()
    trials = tuple(search.ground.trials.values())
    recipe = search.best.recipe
    derived = search.derived_by(recipe)
    return Choice(recipe, len(pairs), search.ground.tested, derived, tuple(search.steps), trials, search.best)


def _teaching(pairs: PairTable) -> PairTable:
    """With nothing left of later pairs, not even their names for things."""
    rows = np.flatnonzero(pairs.teaches())
    most = min(MOST_PAIRS, max(MOST_CELLS // max(len(pairs.columns), 1), 2000))
    pairs = pairs.only(rows[-most:]).trimmed()
    return pairs.without([column.name for column in pairs.columns if column.missing().all()])


class _Search:
    def __init__(self, pairs: PairTable, settings: Settings, label: Labels, progress: Progress) -> None:
        def report(stage: str, done: float) -> None:
            progress("Choosing the best learner", min(len(self.ground.trials) / EXPECTED_TRIALS, 0.95))

        self.ground, self._settings = Ground(pairs, label, report), settings
        self.steps: list[str] = []
        self._without_changes: Trial | None = None
        start = Recipe(EVERYONE, settings).but(follow_through=False, keep_pace=False)
        self._strengths = (0.5, 0) if len(pairs) < SHORT else (1, 0.5, 0)
        usual = start.but(equalise=self._strengths[0], k=15, by_stretch=False)
        self.best = self.ground.trial(start if settings.paper else usual)

    def _challenge(self, recipes: Iterable[Recipe], margin: float, always: bool = False) -> Trial:
        """Takes the best of those that win by the margin, and in most folds or `always`. Returns the one before."""
        earlier = self.best

        def wins(trial: Trial) -> bool:
            ahead = np.subtract(trial.merits, earlier.merits) > min(margin, 0)
            lead = merit(trial.scores) - merit(earlier.scores)
            luck = SURE * self.ground.luck(trial.recipe, earlier.recipe) if margin > 0 else margin
            clearly = lead > max(margin, luck) and ahead.mean() > (0.99 if always else 0.5)
            return not (trial.freezes or self._echoes(trial)) and (clearly or earlier.freezes)

        self.best = max(filter(wins, map(self.ground.trial, recipes)), key=lambda t: merit(t.scores), default=earlier)
        return earlier

    def _merit(self, recipe: Recipe) -> float:
        return merit(self.ground.trial(recipe).scores)

    def _echoes(self, trial: Trial) -> bool:
        plain = self._without_changes
        has_changes = any(each.kind == "change" for each in self.derived_by(trial.recipe))
        return bool(plain and has_changes and trial.scores.change_accuracy < ECHO * plain.scores.change_accuracy)

    def _note_gain(self, what: str, earlier: Trial) -> None:
        before, after = (percent(trial.scores.balanced_accuracy) for trial in (earlier, self.best))
        if earlier.freezes:
            self.steps.append(f"{what} kept it from sticking to one action.")
        elif self.best.scores.balanced_accuracy > earlier.scores.balanced_accuracy and before != after:
            self.steps.append(f"{what} raised its score from {before} to {after}.")
        else:
            before, after = (percent(trial.scores.accuracy) for trial in (earlier, self.best))
            self.steps.append(f"{what} took its plain matches from {before} to {after}.")

    def derived_by(self, recipe: Recipe) -> tuple[DerivedFeature, ...]:
        return derived_among(recipe.settings.derive, self.ground.earliest.by_name)

    def features(self) -> None:
        for offer in (derived_candidates.related_differences, derived_candidates.informative_changes):
            if offered := usable(offer(self.ground.earliest), self._settings.ignore):
                names = (each.name for each in offered)
                recipe = self.best.recipe.but(derive=(*self.best.recipe.settings.derive, *names))
                self._without_changes = self.best
                if (earlier := self._challenge([recipe], MARGIN)) is not self.best:
                    self._note_gain(f"Knowing {derived_words(offered)}", earlier)
                elif self._echoes(self.ground.trial(recipe)):
                    self.steps.append(
                        "Changes in features only gave away the player's last action, so they are left out."
                    )

    def equalising(self) -> None:
        recipes = (self.best.recipe.but(equalise=strength) for strength in self._strengths)
        if (earlier := self._challenge(recipes, MARGIN)) is not self.best:
            self._note_gain("Favouring rare actions less", earlier)

    def learners(self) -> None:
        recipe = self.best.recipe
        votes = [recipe._replace(learners=learners) for learners in (THREE, ("tree", "knn", "mlp"))]
        earlier = self._challenge([*votes, recipe.but(k=5, by_stretch=True)], MARGIN)
        alone = {learner: self.best.recipe._replace(learners=(learner,)) for learner in CANDIDATES}
        self._challenge([*alone.values(), alone["tree"].but(depth=4), alone["tree"].but(depth=MAX_DEPTH)], MARGIN, True)
        if self.best is not earlier:
            self._note_gain(
                "Taking five neighbours"
                if self.best.recipe.learners == EVERYONE
                else f"Using just {self.best.recipe.title}",
                earlier,
            )
        if self._challenge([alone["tree"]], -AS_GOOD, always=True) is not self.best:
            self.steps.append("The tree alone did as well as any vote, and is easier to read.")

    def history(self) -> None:
        histories = usable(derived_candidates.histories(self.ground.earliest), self._settings.ignore)
        recipe, every = self.best.recipe, tuple(each.name for each in histories)
        if PREVIOUS not in every:
            return
        tree, own = recipe._replace(learners=("tree",)), recipe.settings.derive
        recipes = [tree.but(derive=names) for names in ((PREVIOUS,), (*own, PREVIOUS), every)]
        recipes.append(recipe._replace(learners=("mlp",)).but(derive=(*own, PREVIOUS)))
        # A vote that plays row by row is slow, so it is tried only where one of these gains by remembering.
        gains = (self._merit(each) - self._merit(each.but(derive=own)) for each in recipes)
        if max(gains) > MARGIN:
            recipes.append(recipe.but(derive=(*own, PREVIOUS)))
        if (earlier := self._challenge(recipes, WIDE_MARGIN)) is not self.best:
            self._note_gain("Remembering its own last actions", earlier)
        else:
            frozen = self.ground.trial(recipes[0]).freezes
            fault = "made it repeat itself" if frozen else "did not clearly help"
            self.steps.append(f"Remembering its previous action {fault}, so that is left out.")

    def habits(self) -> None:
        recipe = self.best.recipe.but(follow_through=self._settings.follow_through, keep_pace=self._settings.keep_pace)
        if any(fold.habits(recipe) for fold in self.ground.folds) and self._challenge([recipe], -MARGIN) is self.best:
            self.steps.append("Its habits, such as not waiting long, made it less like the player, so they are off.")

    def defend_the_vote(self) -> None:
        alone = [trial for trial in self.ground.trials.values() if len(trial.recipe.learners) == 1]
        if len(self.best.recipe.learners) > 1:
            single = max(alone, key=lambda trial: trial.scores.balanced_accuracy)
            score = percent(single.scores.balanced_accuracy)
            is_ahead = single.scores.balanced_accuracy > self.best.scores.balanced_accuracy
            doubt = ", but not steadily enough to trust" * is_ahead
            self.steps.append(f"The best learner alone, {single.recipe.title}, got {score}{doubt}.")

    def thaw(self) -> None:
        """Where the state says nothing, every learner settles on one action, and only a draw keeps it moving."""
        if self.best.freezes:
            self._challenge([*self.ground.trials], 0)
        if self.best.freezes and self._challenge([self.best.recipe.but(variety=1)], 0) is not self.best:
            self.steps.append("Everything that it tried stuck to one action, so it draws its actions by lot.")
