"""Counterfactuals: the smallest change to a state that makes the companion choose another action."""

import itertools
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from mimica.companion.companion import Companion
from mimica.data.conditions import Condition, OneOf, Range
from mimica.data.decision import ActiveDirective, Decision
from mimica.data.derived import resolve_edits, with_derived
from mimica.data.events import Directive, Rule
from mimica.data.play_events import HabitState
from mimica.data.values import State, Value
from mimica.data.wording import rule_words, switches_of
from mimica.learners.statistics import mean_and_std
from mimica.teaching.axis_answer import limits
from mimica.util.errors import Progress, silent

MOST_WAYS, MOST_TRIES, FEWEST_TRIES = 3, 6000, 400
QUANTILES, MOST_VALUES, MOST_LEAVES, MOST_PAIRS = 12, 16, 24, 8
EXTRA_PLACES = 4


class _OutOfTries(Exception):
    pass


def find_counterfactuals(
    action: str,
    decision: Decision,
    companion: Companion,
    habit_state: HabitState | None = None,
    progress: Progress = silent,
) -> list[State]:
    """Edits to the state that were tried, and make the companion choose `action`. Fewer, then nearer, come first."""
    if action == decision.action or not decision.output.allowing(decision.allowed)(action):
        return []
    search = _Search(action, decision, companion, habit_state, progress)
    found, switches = dict[frozenset[str], State](), switches_of(companion.label)
    with suppress(_OutOfTries):
        for edits in map(search.without_sums, itertools.chain(search.from_likely_states(), search.by_one_value())):
            # To move a sum moves its first number, which may be one that is only ever on or off.
            if all(value in (0, 1, None) for name, value in edits.items() if name in switches):
                found[frozenset(edits)] = min(found.get(frozenset(edits), edits), edits, key=search.size)
    longest = min(map(len, found), default=0) + 1
    needed = (edits for names, edits in found.items() if len(names) <= longest and not any(o < names for o in found))
    return sorted(needed, key=search.size)[:MOST_WAYS]


def obstacle(action: str, decision: Decision, companion: Companion) -> str | None:
    """A sentence on what keeps an action out here, other than the learner."""
    label, bar = decision.label, decision.resolution.bars.get(action) or _limit_against(action, decision, companion)
    if not decision.output.allowing(decision.allowed)(action):
        return f"The game did not allow {label(action)} at this moment."
    if bar and isinstance(bar.directive, Rule):
        return f"Your rule says {rule_words(bar.directive, label)}."
    return f"You rejected {label(action)} here." if bar else None


def _limit_against(action: str, decision: Decision, companion: Companion) -> ActiveDirective | None:
    """The rule, such as "never steer over 0.5", that leaves no number in one of an axis's ranges."""
    output, against = decision.output, None
    if output.part is None or (amount := output.amount_of(action)) is None:
        return None
    for low, high, source in limits(companion.for_part(output.name).directives.active(decision.state), None, output):
        if not low <= amount <= high:
            amount, against = min(max(amount, low), high), source
    return None if output.range_of(amount) == action else against


class _Search:
    """Looks for counterfactual edits, within a budget of decisions."""

    def __init__(
        self, action: str, decision: Decision, companion: Companion, habit_state: HabitState | None, progress: Progress
    ) -> None:
        self._action, self._decision, self._companion, self._memory = action, decision, companion, habit_state
        self._state, self._progress, self._tried = decision.state, progress, 0
        self._tries = min(max(companion.row_budget(decision.learner), FEWEST_TRIES), MOST_TRIES)
        components = companion.components(decision.learner)
        tree, neighbours = components.tree(), components.neighbours()
        self._tree, self._neighbours = tree, neighbours
        self._derived = {each.name: each for each in companion.derived(decision.learner)}
        self._columns = with_derived(companion.recorded, [*self._derived.values()], companion.label).by_name
        self._scales: dict[str, tuple[float, int]] = {}

    def _works(self, edits: State) -> bool:
        if (tried := self._tried + 1) > self._tries:
            raise _OutOfTries
        self._tried, decision = tried, self._decision
        self._progress("Looking for the smallest change", tried / self._tries)
        state = self._state | resolve_edits(edits, self._derived.values(), self._state)
        answer = self._companion.decide(state, decision.learner, decision.allowed, self._memory, decision.turn)
        return answer.action == self._action

    def without_sums(self, edits: State) -> State:
        """Edits that work, as changes to the game's own numbers."""
        if (own := resolve_edits(edits, self._derived.values(), self._state)) == edits:
            return edits
        return self._tightened(self._pruned(own))

    def _scale(self, name: str) -> tuple[float, int]:
        """A number's spread, and the decimal places that it is worth changing it by."""
        if name not in self._scales:
            numbers = self._columns[name].data[np.isfinite(self._columns[name].data)]
            spread = mean_and_std(numbers)[1] or 1.0
            places = 0 if (numbers == np.floor(numbers)).all() else min(2 - math.floor(math.log10(spread)), 300)
            self._scales[name] = spread, places
        return self._scales[name]

    def _distance(self, name: str, value: Value) -> float:
        own = self._state.get(name)
        is_number = isinstance(own, float) and isinstance(value, float) and self._columns[name].is_number
        return abs(value - own) / self._scale(name)[0] if is_number else 1.0  # type: ignore[operator]

    def size(self, edits: State) -> tuple[int, float]:
        return len(edits), sum(self._distance(name, value) for name, value in edits.items())

    def by_one_value(self) -> Iterator[State]:
        """For each feature, the nearest value that gives the action by itself."""
        tested = (
            c.feature for conditions in self._directive_conditions() for c in conditions if c.feature in self._columns
        )
        used = [*(feature.name for feature in self._companion.features), *self._derived]
        for name in dict.fromkeys([*self._decision.evidence.top_features(), *tested, *used]):
            values = sorted(self._candidate_values(name), key=lambda value: self._distance(name, value))
            hit = next((value for value in values if self._works({name: value})), None)
            if hit is not None:
                yield self._tightened({name: hit})

    def _candidate_values(self, name: str) -> set[Value]:
        column = self._columns[name]
        if not column.is_number:
            return {column.feature.coerce(value) for value in column.seen[:MOST_VALUES]} - {self._state.get(name)}
        numbers = column.data[np.isfinite(column.data)]
        levels = np.quantile(numbers, np.linspace(0, 1, QUANTILES), method="nearest").tolist() if len(numbers) else []
        path = self._tree.rule(self._tree.walk(self._state)[-1])
        ranges = (
            c
            for c in itertools.chain(path, *self._directive_conditions())
            if isinstance(c, Range) and c.feature == name
        )
        step = 10.0 ** -self._scale(name)[1]
        edges = (edge + side for c in ranges for edge in (c.low, c.high) for side in (-step, step))
        rounded = (round(edge, self._scale(name)[1]) for edge in edges if math.isfinite(edge))
        return {*levels, *rounded} - {self._state.get(name)}

    def _directive_conditions(self) -> Iterator[Iterable[Condition]]:
        """The conditions of the verdicts and rules that bear on this answer or on the wanted one."""
        directives: list[Directive] = [*self._companion.verdicts[-MOST_LEAVES:], *self._companion.own_config.rules]
        output = self._companion.output
        for each in directives:
            named = filter(None, (each.action, getattr(each, "instead", None)))
            if (
                any(output.matches(text, self._action, output.amount_of(self._action)) for text in named)
                or each in self._decision.directives
            ):
                yield each.when if isinstance(each, Rule) else each.scope

    def from_likely_states(self) -> Iterator[State]:
        """Start from states where it may well do the action, and put back all that makes no difference."""
        tree, training = self._tree, self._neighbours.training
        code = tree.training.pairs.action.feature.code(self._action)
        leaves = [leaf for leaf in tree.leaves.tolist() if tree.counts.shape[1] and tree.order(leaf)[0] == code]
        goals = sorted(
            map(self._edits_to_meet, [*map(tree.rule, leaves), *self._directive_conditions()]), key=self.size
        )[:MOST_LEAVES]
        done = np.flatnonzero(training.pairs.action.data == training.pairs.action.feature.code(self._action))
        if len(done):
            done = done[np.argsort(self._neighbours.distance.squared(self._state, done), kind="stable")]
            apart = done[np.sort(np.unique(training.stretch[done], return_index=True)[1])]
            goals += map(training.pairs.state, apart[: MOST_PAIRS * QUANTILES].tolist())
        reached = 0
        for goal in goals:
            edits = {name: value for name, value in goal.items() if value != self._state.get(name)}
            if reached < MOST_PAIRS and self._tried < self._tries / 2 and edits and self._works(edits):
                reached += 1
                yield self._tightened(self._pruned(edits))

    def _edits_to_meet(self, conditions: Iterable[Condition]) -> State:
        """The nearest values that meet some conditions."""
        edits: State = {}
        for condition in (c for c in conditions if c.feature in self._columns):
            own, column = self._state.get(condition.feature), self._columns[condition.feature]
            if condition.holds(own):
                continue
            values = self._candidate_values(column.name) if isinstance(condition, OneOf) else self._edges(condition)
            fitting = sorted(filter(condition.holds, values), key=lambda v: (self._distance(column.name, v), str(v)))
            edits[column.name] = fitting[0] if fitting else None
        return edits

    def _edges(self, condition: Range) -> set[Value]:
        places = self._scale(condition.feature)[1] if self._columns[condition.feature].is_number else 0
        ends = [end for end in (condition.low, condition.high) if math.isfinite(end)]
        near = {round(end + side * 10.0**-places, places) for end in ends for side in (-1, 0, 1)}
        return {*near} if any(map(condition.holds, near)) else {*ends}

    def _pruned(self, edits: State) -> State:
        """The edits, less those that are not needed."""
        mattered = self._decision.evidence.top_features()
        for name in sorted(edits, key=lambda name: (name in mattered, -self._distance(name, edits[name]))):
            fewer = {other: value for other, value in edits.items() if other != name}
            edits = fewer if fewer and self._works(fewer) else edits
        return edits

    def _tightened(self, edits: State) -> State:
        """The edits, with each number moved by bisection as near to the state's own as still works."""
        for name, far in edits.items():
            near = self._state.get(name)
            while isinstance(near, float) and isinstance(far, float) and math.isfinite(near - far):
                middle = round(near / 2 + far / 2, self._scale(name)[1]) + 0.0
                if not min(near, far) < middle < max(near, far):
                    break
                near, far = (near, middle) if self._works(edits | {name: middle}) else (middle, far)
            edits = self._rounded(edits | {name: far}, name)
        return edits

    def _rounded(self, edits: State, name: str) -> State:
        """The edits, with one number rounded away from the state's own to as few places as still work."""
        value, own = edits[name], self._state.get(name)
        if not (isinstance(value, float) and math.isfinite(value) and self._columns[name].is_number):
            return edits
        away = value - own if isinstance(own, float) else 1.0
        for places in range(first := self._scale(name)[1], first + EXTRA_PLACES):
            if round(value, places) == value:
                break
            shorter = edits | {name: round(value + math.copysign(10.0**-places / 2, away), places) + 0.0}
            if self._works(shorter):
                return shorter
        return edits
