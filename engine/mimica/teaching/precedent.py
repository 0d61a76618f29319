"""What the player did in a state, or in the recorded states nearest to it."""

import numpy as np

from mimica.data.conditions import rows_equal_to
from mimica.data.values import State
from mimica.learners.base import TrainingSet
from mimica.learners.distance import WeightedDistance
from mimica.teaching.bad_habit import BadHabit

NEAREST, MIN_AGREEMENT = 10, 0.7
BOX_FEATURE_WEIGHT = 1000
"""How much more a habit's own features weigh than the rest, which then only settle near ties."""
RANGE_MARGIN = 1.0
"""Standard deviations by which a number may lie outside a habit's pairs, and still count as among them."""


def recorded_actions_in(state: State, training: TrainingSet) -> list[str | None]:
    """The player's action, each time that this very state was recorded."""
    rows = rows_equal_to({name: state.get(name) for name in training.pairs.by_name}, training.pairs)
    return training.pairs.action.take(rows[~training.reinforcement[rows]]).texts()


def is_inside_habit(state: State, action: str, habit: BadHabit, distance: WeightedDistance) -> bool:
    """Whether a state lies among a habit's pairs in every number, and the nearest pairs mostly have its action."""
    pairs, distance = habit.table, distance.over(habit.table)
    for column, (_, spread) in zip(pairs.columns, distance.scales, strict=True):
        if column.is_number and isinstance(value := state.get(column.name), float):
            known, margin = column.data[habit.pairs & ~column.missing()], RANGE_MARGIN * spread
            if len(known) and not float(known.min()) - margin <= value <= float(known.max()) + margin:
                return False
    in_box = {condition.feature for condition in habit.box}
    weights = [BOX_FEATURE_WEIGHT if column.name in in_box else 1 for column in pairs.columns]
    nearest = np.argsort(np.dot(weights, distance.terms(state, slice(None))), kind="stable")[:NEAREST]
    return bool((pairs.action.at(nearest) == pairs.action.feature.code(action)).mean() >= MIN_AGREEMENT)
