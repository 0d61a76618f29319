"""Players with a wrong habit planted in them: generated ones, real recordings, and the tower defence game's."""

import copy
import random
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mimica.data.pair_table import Pair, PairTable
from mimica.games.tower_defence.match import Match
from mimica.games.tower_defence.pieces import Action
from mimica.games.tower_defence.styles import PANIC_DISTANCE, STYLES, PlayerScript, seen_by

SMALLEST_REGION, LARGEST_REGION, LEAST_WRONG, ATTEMPTS = 0.03, 0.12, 0.75, 2000
MET, SCORED = 1500, 4000
BLOCKS = 30
GAMES_EACH, LONGEST_GAME, DRAWS, LIKELY = 3, 600, 30, 0.1


@dataclass
class Play:
    pairs: list[Pair]
    """With the action that the player would take without the habit."""
    in_region: np.ndarray
    right: list[set[str]] | None = None
    """Where more than that one action is right."""

    @cached_property
    def table(self):
        return PairTable.from_pairs(self.pairs)

    def is_right(self, actions):
        right = self.right or [{pair.action} for pair in self.pairs]
        return np.array([action in good for action, good in zip(actions, right, strict=True)])

    def take(self, rows):
        return Play([self.pairs[row] for row in rows], self.in_region[rows])


@dataclass
class World:
    habit: str
    taught: list[Pair]
    met: Play
    """Verdicts are given on these states."""
    scored: Play
    is_predictable: bool = False
    """Whether the state alone settles the right action, so that any wrong decision deserves a verdict."""


def _condition(column, rng):
    if column.dtype.kind != "f":
        return (column == rng.choice(column)) ^ (rng.random() < 0.25)
    threshold = np.nanquantile(column, rng.uniform(0.05, 0.95))
    return column <= threshold if rng.random() < 0.5 else column > threshold


def box(columns, rng, size):
    chosen = rng.permutation(len(columns))[:size]
    return np.logical_and.reduce([_condition(columns[index], rng) for index in chosen])


def diagonal(columns, rng, _size):
    """One side of a slanted line through two numbers, which no few thresholds can match."""
    numbers = [column for column in columns if column.dtype.kind == "f" and len(np.unique(column)) > 3]
    if len(numbers) < 2:
        return np.zeros(len(columns[0]), bool)
    two = [numbers[index] for index in rng.permutation(len(numbers))[:2]]
    height = sum(column / np.nanstd(column) * rng.choice([-1, 1]) * rng.uniform(0.6, 1) for column in two)
    return height > np.nanquantile(height, 1 - rng.uniform(SMALLEST_REGION, LARGEST_REGION))


def _plant(shape, columns, actions, habits, rng):
    """A region, and one of `habits` that is wrong in most of it. None if no such region turns up."""
    for attempt in range(ATTEMPTS):
        # The size is held for a while, or the sizes that most easily fit would crowd out the rest.
        if attempt % 200 == 0:
            size = rng.integers(1, 4)
        region, habit = shape(columns, rng, size), str(rng.choice(habits))
        if SMALLEST_REGION <= region.mean() <= LARGEST_REGION and (actions[region] != habit).mean() >= LEAST_WRONG:
            return region, habit
    return None


def _feature(earlier, rows, rng):
    numbers = [column for column in earlier if column.dtype.kind == "f"]
    # The first two are numbers, so that there is always something to correlate with.
    kind = rng.choice(["even", "bell", "skewed", "count", "echo", "flag", "category"][: 7 if len(earlier) > 1 else 3])
    if kind == "flag":
        return rng.random(rows) < rng.uniform(0.2, 0.8)
    if kind == "category":
        values = list("abcdef")[: rng.integers(3, 7)]
        return rng.choice(values, rows, p=rng.dirichlet([4] * len(values)))
    if kind == "count":
        return rng.poisson(rng.uniform(1, 8), rows).astype(float)
    if kind == "echo":
        source = numbers[rng.integers(len(numbers))]
        values = source / source.std() + rng.normal(0, rng.uniform(0.3, 1), rows)
    else:
        values = {"even": rng.random, "bell": rng.standard_normal, "skewed": rng.standard_exponential}[kind](rows)
    return (values * 10.0 ** rng.integers(0, 4)).round(3)


def _rule_list(columns, names, rng):
    actions = np.full(len(columns[0]), names[0])
    for rule in range(1, len(names) + rng.integers(0, 4)):
        applies = box(columns, rng, rng.integers(1, 4))
        if applies.mean() < 0.6:
            actions[applies] = names[rule % len(names)]
    return actions


def _random_tree(columns, names, rng, depth=0):
    if depth == 4 or (depth > 1 and rng.random() < 0.3):
        return np.full(len(columns[0]), rng.choice(names))
    return np.where(box(columns, rng, 1), *(_random_tree(columns, names, rng, depth + 1) for _ in range(2)))


def generated_world(seed):
    rng = np.random.default_rng(seed)
    taught, noise = rng.integers(1500, 5001), rng.uniform(0, 0.1)
    rows, columns = taught + MET + SCORED, []
    for _ in range(rng.integers(5, 13)):
        columns.append(_feature(columns, rows, rng))
    relevant = [columns[index] for index in rng.permutation(len(columns))[: rng.integers(3, len(columns))]]
    names = [f"action {number}" for number in range(rng.integers(3, 7))]
    is_own_action, planted = rng.random() < 0.15, None
    while not planted:
        right = (_random_tree if seed % 2 else _rule_list)(relevant, names, rng)
        if len(used := np.unique(right)) >= 3:
            planted = _plant(box, columns, right, ["action X"] if is_own_action else used, rng)
    region, habit = planted
    played = np.where(rng.random(rows) < noise, rng.choice(names, rows), np.where(region, habit, right)).tolist()
    features = [f"feature {number}" for number in range(len(columns))]
    states = [dict(zip(features, row, strict=True)) for row in zip(*(c.tolist() for c in columns), strict=True)]
    play = Play(list(map(Pair, states, right.tolist())), region)
    met, scored = play.take(range(taught, taught + MET)), play.take(range(taught + MET, rows))
    return World(habit, list(map(Pair, states[:taught], played)), met, scored, is_predictable=True)


def recorded_worlds(table, shape, seeds):
    """A world for each seed, or None where the shape does not fit in the recording.

    Neighbouring frames are nearly copies, so whole blocks are dealt out: 60% taught, 20% met and 20% scored.
    """
    rows = np.arange(len(table))
    block = rows * BLOCKS // len(table)
    # Each block has its own agent, so that nothing seems to follow on across a cut.
    pairs = [Pair(table.state(row), table.action_at(row), agent=f"block {block[row]}") for row in rows]
    actions = np.array([pair.action for pair in pairs])
    columns = [column.data for column in table.columns if len(np.unique(column.data)) > 1]
    for seed in seeds:
        rng = np.random.default_rng([seed, len(table), shape is box])
        if not (planted := _plant(shape, columns, actions, np.unique(actions), rng)):
            yield None
            continue
        (region, habit), part = planted, (rng.permutation(BLOCKS) % 5)[block]
        taught = [Pair(p.state, habit if region[row] else p.action, agent=p.agent) for row, p in enumerate(pairs)]
        play = Play(pairs, region)
        yield World(habit, [taught[row] for row in rows[part > 1]], *(play.take(rows[part == n]) for n in (0, 1)))


class _Panicker(PlayerScript):
    """Plays the panic style, stands in for the game's client, and notes what it would have done if calm."""

    def __init__(self, seed):
        super().__init__(STYLES["panic"], seed)
        self.seed, self.pairs, self.calm_choices = seed, [], []
        self._calm_dice = random.Random(f"calm {seed}")

    def order(self, world, avatar):
        calm = copy.copy(self)
        calm.style, calm._rng = replace(self.style, panics=False), self._calm_dice
        draws = (copy.copy(calm).choose(*seen_by(world, avatar)) or Action.WAIT for _ in range(DRAWS))
        self.calm_choices.append(Counter(action.value for action in draws))
        return super().order(world, avatar)

    def pair(self, state, action, t, agent, context):
        self.pairs.append(Pair(state, action, t, f"{agent} {self.seed}", context))

    def episode(self, agent=None, outcome=None):
        pass


def _panicked(seed):
    player = _Panicker(seed)
    match = Match(player, seed, player)
    match.most_companions = match.scene_every = 0
    while not match.world.is_over and match.world.time < LONGEST_GAME:
        match.step()
    return list(zip(player.pairs, player.calm_choices, strict=True))


def _judged(timeline):
    """Right is whatever the calm script does at least one time in ten there. Its likeliest choice is the `instead`."""
    return Play(
        [Pair(pair.state, calm.most_common(1)[0][0], pair.t, pair.agent) for pair, calm in timeline],
        np.array([pair.state["enemy distance to base"] <= PANIC_DISTANCE for pair, _ in timeline]),
        [{action for action, times in calm.items() if times >= LIKELY * DRAWS} for _, calm in timeline],
    )


def game_worlds(seeds):
    """Each world is taught by its own games, and meets and is scored on those of the next two worlds."""
    played = [[moment for game in range(GAMES_EACH) for moment in _panicked(GAMES_EACH * s + game)] for s in seeds]
    assert len(played) >= 3
    for place, timeline in enumerate(played):
        met, scored = (_judged(played[(place + step) % len(played)]) for step in (1, 2))
        yield World(Action.HEAL.value, [pair for pair, _ in timeline], met, scored)
