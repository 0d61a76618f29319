"""Testing a recipe: trained on earlier play, and self-fed on what came next, three times over."""

from collections.abc import Hashable
from functools import cached_property
from itertools import pairwise

import numpy as np

from mimica.data.agent_state import AgentState
from mimica.data.derived import derived_among, with_derived
from mimica.data.labels import Labels
from mimica.data.pair_table import PairTable
from mimica.data.schema import Floats, Ints, Mask
from mimica.learners.auto.choice import CANDIDATES, Recipe, Trial
from mimica.learners.base import Model, TrainingSet, first_choices
from mimica.learners.habits import Habits, learn_habits
from mimica.learners.random_draw import draw
from mimica.learners.scoring import FROZEN, Scores, actions_before, scored
from mimica.learners.self_fed import play_through
from mimica.learners.vote import mean_share, one_or_vote
from mimica.util.errors import Progress

CUTS = (0.55, 0.7, 0.85, 1.0)
PLAIN_WEIGHT = 0.2
"""Of plain accuracy in a merit. Balanced accuracy alone would buy a point with any number of false alarms."""
CAUTION = 4 / 3
"""Later play may differ, so it keeps this far from freezing."""


class Fold:
    def __init__(self, pairs: PairTable, first: int, end: int, label: Labels, progress: Progress) -> None:
        self._earlier, self.later = pairs.take(slice(first)), pairs.take(slice(first, end))
        self._label, self._progress = label, progress
        self.before = actions_before(pairs.take(slice(end)))[first:]
        self._models: dict[Hashable, Model] = {}
        self._shares: dict[Model, Floats] = {}

    def _model(self, learner: str, recipe: Recipe) -> Model:
        spec, settings = CANDIDATES[learner], recipe.settings
        key = (learner, settings.derive, *(getattr(settings, name) for name in spec.settings))
        if key not in self._models:
            derived = derived_among(settings.derive, self._earlier.by_name)
            training = TrainingSet.of(with_derived(self._earlier, derived, self._label))
            assert spec.fit
            self._models[key] = spec.fit(training, settings, self._progress)
        return self._models[key]

    def habits(self, recipe: Recipe) -> Habits:
        if not (recipe.settings.follow_through or recipe.settings.keep_pace):
            return Habits()
        return learn_habits(self._model("tree", recipe), recipe.settings, self._label)

    def chosen(self, recipe: Recipe) -> Ints:
        derived, habits = derived_among(recipe.settings.derive, self.later.by_name), self.habits(recipe)
        states = with_derived(self.later, [each for each in derived if not each.follows_actions], self._label)
        models = {CANDIDATES[name]: self._model(name, recipe) for name in recipe.learners}
        variety, seed = recipe.settings.variety, recipe.settings.seed
        if not (habits or variety or any(each.follows_actions for each in derived)):
            self._shares |= {model: model.shares(states) for model in models.values() if model not in self._shares}
            return first_choices(mean_share([self._shares[model] for model in models.values()]))
        model = one_or_vote(models)
        own = [each for each in derived if each.follows_actions]

        def advance(agent: AgentState, row: int, t: float | None) -> AgentState:
            state = states.state(row) | self._label.recalled(agent.history.recall(own, {}, t))
            ranked = model.decide(state).ranked
            _, after = habits.apply(ranked, state, agent.habits, self._label, draw(ranked, variety or 0, seed, row))
            return agent.after(after, {}, t)

        return np.array(list(map(states.action.feature.code, play_through(states, advance, self._progress))))

    def merit(self, chosen: Ints) -> float:
        return merit(scored(self.later.action.data, chosen, self.before, self.later.previous))


def merit(scores: Scores) -> float:
    return (1 - PLAIN_WEIGHT) * scores.balanced_accuracy + PLAIN_WEIGHT * scores.accuracy


class Ground:
    """Every recipe meets the same folds, and shares their models with the others where it can."""

    def __init__(self, pairs: PairTable, label: Labels, progress: Progress) -> None:
        cuts = [int(cut * len(pairs)) for cut in CUTS]
        self.folds = [Fold(pairs, first, end, label, progress) for first, end in pairwise(cuts)]
        self.earliest = pairs.take(slice(cuts[0]))
        """What no fold is tested on."""
        self.trials: dict[Recipe, Trial] = {}
        self._right: dict[Recipe, Mask] = {}

    @cached_property
    def _tested(self) -> tuple[Ints, Ints, Ints]:
        """The player's actions, those before them, and where those were."""
        starts = np.cumsum([0, *(len(fold.later) for fold in self.folds[:-1])])
        places = (fold.later.previous for fold in self.folds)
        return (
            np.concatenate([fold.later.action.data for fold in self.folds]),
            np.concatenate([fold.before for fold in self.folds]),
            np.concatenate([np.where(own < 0, -1, own + start) for own, start in zip(places, starts, strict=True)]),
        )

    @property
    def tested(self) -> int:
        return len(self._tested[0])

    def luck(self, one: Recipe, other: Recipe) -> float:
        """The standard error of the gap between two merits. A stretch is one piece of evidence, however long."""
        done, before, _ = self._tested
        totals = np.bincount(done)
        weights = (1 - PLAIN_WEIGHT) / (np.count_nonzero(totals) * totals[done]) + PLAIN_WEIGHT / len(done)
        gaps = np.bincount(np.cumsum(done != before), weights * (self._right[one] * 1 - self._right[other]))
        return float(gaps.std() * np.sqrt(len(gaps)))

    def trial(self, recipe: Recipe) -> Trial:
        if recipe not in self.trials:
            parts = [fold.chosen(recipe) for fold in self.folds]
            (done, before, previous), chosen = self._tested, np.concatenate(parts)
            scores = scored(done, chosen, before, previous)
            # A recorded state shows the effects of the player's last action, such as a turn under way. A model that
            # only reads those off changes when the player does, and yet would never start anything in a game.
            departures = int((chosen != before).sum()) / max(int((done != before).sum()), 1)
            freezes = bool((done != before).any()) and min(departures, scores.change_rate) < CAUTION * FROZEN
            merits = tuple(fold.merit(part) for fold, part in zip(self.folds, parts, strict=True))
            self._right[recipe] = chosen == done
            self.trials[recipe] = Trial(recipe, scores, merits, freezes)
        return self.trials[recipe]
