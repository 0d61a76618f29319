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
from mimica.learners.reaction import with_reaction
from mimica.learners.scoring import FROZEN_CHANGE_RATE, Scores, actions_before, score_choices
from mimica.learners.self_fed import play_through
from mimica.learners.tuning import Tuning
from mimica.learners.vote import mean_share, one_or_vote
from mimica.util.errors import Progress

FOLD_EDGES = (0.55, 0.7, 0.85, 1.0)
PLAIN_WEIGHT = 0.2
"""Plain accuracy's weight in the objective. Balanced accuracy alone would buy a point with many false alarms."""
FREEZE_MARGIN = 4 / 3
"""How many times the frozen rate of change a recipe must reach, since later play may differ."""


class Fold:
    """One split in time: models are fitted on the rows before `first`, and tested from there to `end`."""

    def __init__(
        self, pairs: PairTable, reaction: int, first: int, end: int, tuning: Tuning, label: Labels, progress: Progress
    ) -> None:
        self._earlier, self._label, self._progress = pairs.take(slice(first)), label, progress
        pairs = with_reaction(pairs, reaction)
        self.later, self.tuning = pairs.take(slice(first, end)), tuning.refitted(with_reaction(self._earlier, reaction))
        self.before = actions_before(pairs.take(slice(end)))[first:]
        self._models: dict[Hashable, Model] = {}
        self._shares: dict[Model, Floats] = {}

    def _model(self, learner: str, recipe: Recipe) -> Model:
        spec, settings = CANDIDATES[learner], self.tuning.applied_to(recipe.settings)
        key = (learner, settings.derive, *(getattr(settings, name) for name in spec.settings))
        if key not in self._models:
            derived = derived_among(settings.derive, self._earlier.by_name)
            # As for the model that acts, an agent's history is of its actions as they were recorded.
            pairs = with_reaction(with_derived(self._earlier, derived, self._label), settings.reaction)
            assert spec.fit
            self._models[key] = spec.fit(TrainingSet.of(pairs), settings, self._progress)
        return self._models[key]

    def habits(self, recipe: Recipe) -> Habits:
        if not (recipe.settings.follow_through or recipe.settings.keep_pace):
            return Habits()
        return learn_habits(self._model("tree", recipe), self.tuning.applied_to(recipe.settings), self._label)

    def chosen(self, recipe: Recipe) -> Ints:
        derived = derived_among(self.tuning.applied_to(recipe.settings).derive, self.later.by_name)
        habits = self.habits(recipe)
        states = with_derived(self.later, [feature for feature in derived if not feature.follows_actions], self._label)
        models = {CANDIDATES[name]: self._model(name, recipe) for name in recipe.learners}
        variety, seed = recipe.settings.variety, recipe.settings.seed
        if not (habits or variety or any(feature.follows_actions for feature in derived)):
            self._shares |= {model: model.shares(states) for model in models.values() if model not in self._shares}
            return first_choices(mean_share([self._shares[model] for model in models.values()]))
        model = one_or_vote(models)
        self_fed = [feature for feature in derived if feature.follows_actions]

        def advance(agent: AgentState, row: int, t: float | None) -> AgentState:
            state = states.state(row) | self._label.recalled(agent.history.recall(self_fed, {}, t))
            ranked = model.decide(state).ranked
            _, after = habits.apply(ranked, state, agent.habits, self._label, draw(ranked, variety or 0, seed, row))
            return agent.after(after, {}, t)

        return np.array(list(map(states.action.feature.code, play_through(states, advance, self._progress))))


def objective(scores: Scores) -> float:
    return (1 - PLAIN_WEIGHT) * scores.balanced_accuracy + PLAIN_WEIGHT * scores.accuracy


class Validator:
    """Tests recipes on the same folds, and shares the fitted models among them where it can."""

    def __init__(self, pairs: PairTable, reaction: int, tuning: Tuning, label: Labels, progress: Progress) -> None:
        cuts = [int(cut * len(pairs)) for cut in FOLD_EDGES]
        self.folds = [Fold(pairs, reaction, first, end, tuning, label, progress) for first, end in pairwise(cuts)]
        self.earliest = pairs.take(slice(cuts[0]))
        """The pairs that no fold is tested on."""
        self.tested = cuts[-1] - cuts[0]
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
            np.concatenate([np.where(rows < 0, -1, rows + start) for rows, start in zip(places, starts, strict=True)]),
        )

    def standard_error(self, one: Recipe, other: Recipe) -> float:
        """The standard error of the gap between two objectives. A stretch is one observation, however long."""
        done, before, _ = self._tested
        totals = np.bincount(done)
        weights = (1 - PLAIN_WEIGHT) / (np.count_nonzero(totals) * totals[done]) + PLAIN_WEIGHT / len(done)
        gaps = np.bincount(np.cumsum(done != before), weights * (self._right[one] * 1 - self._right[other]))
        return float(gaps.std() * np.sqrt(len(gaps)))

    def trial(self, recipe: Recipe) -> Trial:
        if recipe not in self.trials:
            parts = [fold.chosen(recipe) for fold in self.folds]
            (done, before, previous), chosen = self._tested, np.concatenate(parts)
            scores = score_choices(done, chosen, before, previous)
            # A recorded state shows the effects of the player's last action, such as a turn under way. A model that
            # only reads those off changes when the player does, and yet would never start anything in a game.
            departures = int((chosen != before).sum()) / max(int((done != before).sum()), 1)
            least_rate = FREEZE_MARGIN * FROZEN_CHANGE_RATE
            freezes = bool((done != before).any()) and min(departures, scores.change_rate) < least_rate
            objectives = tuple(
                objective(score_choices(fold.later.action.data, part, fold.before, fold.later.previous))
                for fold, part in zip(self.folds, parts, strict=True)
            )
            self._right[recipe] = chosen == done
            self.trials[recipe] = Trial(recipe, scores, objectives, freezes)
        return self.trials[recipe]
