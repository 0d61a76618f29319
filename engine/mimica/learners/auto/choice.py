"""What `auto` chose, and why, in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from mimica.data.derived import PREVIOUS, DerivedFeature
from mimica.data.settings import Settings
from mimica.data.wording import count, listing, percent
from mimica.learners import bayes, knn, network, tree
from mimica.learners.base import Learner
from mimica.learners.scoring import Scores

CANDIDATES: dict[str, Learner] = {
    learner.name: learner for learner in (tree.LEARNER, knn.LEARNER, bayes.LEARNER, network.LEARNER)
}
"""The learners that `auto` chooses among."""
SEARCHED_SETTINGS = (
    "derive",
    "equalise",
    "k",
    "by_stretch",
    "depth",
    "reaction",
    "variety",
    "follow_through",
    "keep_pace",
)


class Recipe(NamedTuple):
    """One configuration to try: the learners and their settings."""

    learners: tuple[str, ...]
    """If there are several, they vote."""
    settings: Settings

    def but(self, **settings: Any) -> "Recipe":
        return self._replace(settings=self.settings.changed(settings))

    @property
    def title(self) -> str:
        names = [CANDIDATES[learner].in_a_sentence for learner in self.learners]
        return f"a vote of {listing(names)}" if len(names) > 1 else names[0]


class Trial(NamedTuple):
    """A recipe's results in validation."""

    recipe: Recipe
    scores: Scores
    objectives: tuple[float, ...]
    """The objective on each fold."""
    freezes: bool


def derived_words(derived: Sequence[DerivedFeature]) -> str:
    """A short phrase for some derived features, such as "its previous action and enemy.x minus x"."""
    gaps = [feature.name for feature in derived if feature.kind == "sum"]
    recalled = sum(feature.kind == "action" for feature in derived)
    parts = [f"its {PREVIOUS}" if recalled == 1 else f"its last {recalled} actions"] * bool(recalled)
    parts += ["how long it has been doing the same thing"] * any(feature.kind == "steps" for feature in derived)
    if gaps:
        parts.append(gaps[0] if len(gaps) == 1 else f"{len(gaps)} differences such as {gaps[0]}")
    return listing(parts)


@dataclass(frozen=True)
class Choice:
    """The recipe that `auto` chose, with the trials that led to it."""

    recipe: Recipe
    pairs: int
    """How many pairs it was chosen on."""
    tested: int
    derived: tuple[DerivedFeature, ...]
    """The features that the recipe's settings derive."""
    steps: tuple[str, ...] = ()
    """What was tried and what came of it, a sentence each."""
    trials: tuple[Trial, ...] = ()
    best: Trial | None = None

    @property
    def what(self) -> str:
        settings = self.recipe.settings
        extras = [f"also looks at {derived_words(self.derived)}"] * bool(self.derived)
        if settings.reaction:
            extras.append(f"allows for a reaction time of {count(settings.reaction, 'step')}")
        return f"It chose {self.recipe.title}." + f" It {', and '.join(extras)}." * bool(extras)

    @property
    def why(self) -> list[str]:
        if self.best is None and self.steps:
            return list(self.steps)
        if self.best is None:
            return [
                f"{count(self.pairs, 'pair is', 'pairs are')} too few to test on, so it took the learner that is "
                "easiest to read."
            ]
        score = f"Its score, the average match per action, was {percent(self.best.scores.balanced_accuracy)}"
        return [f"{score} on {self.tested:,} pairs that it had not been trained on. How it got there:", *self.steps]

    def as_json(self) -> dict[str, Any]:
        def of(recipe: Recipe) -> dict[str, Any]:
            settings = {name: getattr(recipe.settings, name) for name in SEARCHED_SETTINGS}
            return {"learners": list(recipe.learners), "settings": settings}

        trials = [of(trial.recipe) | trial.scores._asdict() | {"freezes": trial.freezes} for trial in self.trials]
        return of(self.recipe) | {"says": " ".join([self.what, *self.why]), "tried": trials}
