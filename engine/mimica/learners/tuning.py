"""Choosing by a test on held-out play: whether to derive weighted sums, and a reaction time."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mimica.data.derived import DerivedFeature, with_derived
from mimica.data.pair_table import PairTable
from mimica.data.rows import subsample
from mimica.data.settings import Settings
from mimica.learners import tree
from mimica.learners.base import TrainingSet
from mimica.learners.reaction import with_reaction
from mimica.learners.statistics import information
from mimica.learners.tree import Tree
from mimica.learners.weighted_sums import find_positions, find_sums
from mimica.util.errors import Progress, silent

Sums = tuple[DerivedFeature, ...]

MIN_PAIRS, MAX_PAIRS, MAX_FEATURES = 40, 3000, 48
ALWAYS_RETUNED, RETUNE_FACTOR = 1000, 1.125
BLOCKS, FOLDS = 12, 3
LIGHT_PRUNING, MAX_LIGHTLY_PRUNED = 0.5, 10_000
"""With momentum and sums, a finer tree plays better. From a longer recording it would be too large to read."""
MIN_THRESHOLDS = 3
"""A tree that follows a slanted boundary cuts the same number again and again. With fewer cuts, no sum is tried."""
COST_WITH_MOMENTUM, COST_WITHOUT = 1.5, 0.8
"""Sums are kept if the tree with them costs under this share of the one without. See `_sums_pay`."""
CLEAR_MARGIN = 1.5
"""Once the cost is over or under that by this factor, the other folds are not tried."""
REACTIONS = (1, 2, 3, 4, 6, 8, 11, 15, 20)
CLEAR_GAIN = 0.85
"""A reaction time, or sums in a game without momentum, must leave at most this share of the errors."""


class Tuning(NamedTuple):
    """The sums that some play bears out, and the settings that go with them."""

    sums: Sums = ()
    pruning: float | None = None
    has_momentum: bool = False
    """A companion that steers by sums coasts on purpose, and plays worse if it is kept from waiting."""

    def applied_to(self, settings: Settings) -> Settings:
        """Settings that derive these sums, but for any that the designer has already."""
        if not self.sums:
            return settings
        derive = dict.fromkeys([*settings.derive, *(feature.name for feature in self.sums)])
        pruning, keep_pace = settings.pruning or self.pruning, settings.keep_pace and not self.has_momentum
        return settings.changed({"derive": tuple(derive), "pruning": pruning, "keep_pace": keep_pace})

    def refitted(self, pairs: PairTable) -> "Tuning":
        """The same choice, with its sums found on these pairs alone. A held-out score must owe nothing to the rest."""
        return self._replace(sums=_Trees(pairs, self.pruning).tested_sums()) if self.sums else self


def tuned_on(pairs: int) -> int:
    """How many of a recording's first pairs are tuned on. It rises in steps, so a live game's sums seldom change."""
    if pairs <= ALWAYS_RETUNED:
        return pairs
    return int(ALWAYS_RETUNED * RETUNE_FACTOR ** int(np.log(pairs / ALWAYS_RETUNED) / np.log(RETUNE_FACTOR)))


def tune(pairs: PairTable, progress: Progress = silent) -> Tuning:
    """Find sums in the pairs that teach, and keep them if they pay on held-out play."""
    taught = int(pairs.teaches().sum())
    if taught < MIN_PAIRS or sum(column.is_number for column in pairs.columns) < 2:
        return Tuning()
    trees = _Trees(pairs)
    if trees.positions and taught <= MAX_LIGHTLY_PRUNED:
        trees.pruning = LIGHT_PRUNING
    if not (_has_staircase(trees.grow(trees.sample)) and _sums_pay(trees, progress)):
        return Tuning()
    # An axis's tree tests its own pruning.
    return Tuning(trees.tested_sums(), None if pairs.axis else trees.pruning, bool(trees.positions))


def reaction_time(pairs: PairTable, with_sums: bool, progress: Progress = silent) -> int:
    """The number of steps after a state at which the player's action is clearly easiest to foretell, or else 0."""

    def errors(steps: int) -> float:
        progress("Looking for a reaction time", 0)
        trees = _Trees(with_reaction(pairs, steps), LIGHT_PRUNING)
        if len(trees.sample) < MIN_PAIRS:
            return np.inf
        sums = find_sums(trees.sample, trees.positions) if with_sums else ()
        total = sum(_errors(trees.grow(learned, sums), tested, sums) for learned, tested in trees.folds())
        return total / len(trees.sample)

    at_once = least = errors(best := 0)
    for steps in REACTIONS:
        if (own := errors(steps)) >= least:
            break
        best, least = steps, own
    return best if least < CLEAR_GAIN * at_once else 0


class _Trees:
    """Grows trial trees on a sample of the pairs that teach, with the features that say most about the action."""

    def __init__(self, pairs: PairTable, pruning: float | None = None) -> None:
        self.positions, self.pruning = find_positions(pairs), pruning
        self.sample = sample = pairs.take(subsample(np.flatnonzero(pairs.teaches()), MAX_PAIRS))
        if len(sample.columns) > MAX_FEATURES and len(sample):
            by_gain = sorted(sample.columns, key=lambda column: -information(column, sample)[0])
            self.sample = sample.without({column.name for column in by_gain[MAX_FEATURES:]})

    def grow(self, pairs: PairTable, sums: Sums = ()) -> Tree:
        return tree.fit(TrainingSet.of(with_derived(pairs, sums, str)), Settings(pruning=self.pruning or 1))

    def tested_sums(self) -> Sums:
        """The sums that a tree tests when it is offered them."""
        if len(self.sample) < MIN_PAIRS // 2:
            return ()
        grown = self.grow(self.sample, sums := find_sums(self.sample, self.positions))
        tested = {grown.feature(node).name for node, split in enumerate(grown.splits) if split}
        return tuple(feature for feature in sums if feature.name in tested)

    def folds(self) -> Iterator[tuple[PairTable, PairTable]]:
        """Pairs to learn from and to test on. They are cut in runs, since neighbouring frames are nearly the same."""
        fold = np.arange(len(self.sample)) * BLOCKS // len(self.sample) % FOLDS
        return ((self.sample.take(fold != each), self.sample.take(fold == each)) for each in range(FOLDS))


def _has_staircase(grown: Tree) -> bool:
    cuts = {(split.column, split.cuts) for split in grown.splits if split and split.cuts}
    return max(Counter(column for column, _ in cuts).values(), default=0) >= MIN_THRESHOLDS


def _errors(grown: Tree, tested: PairTable, sums: Sums) -> float:
    """How many pairs it gets wrong, or for an axis, its errors as shares of the span."""
    states = with_derived(tested, sums, str)
    if tested.axis:
        return float(np.abs(grown.choose_amounts(states)[1] - tested.action.numbers).sum() / tested.axis.span)
    return int((grown.choose(states) != tested.action.data).sum())


def _sums_pay(trees: _Trees, progress: Progress) -> bool:
    """Compare trees with sums and without. A tree's cost is its held-out errors times the square of its leaves.

    Errors alone are a poor guide: a slanted rule and its staircase differ mostly where the player never went. In play,
    sums win in games of momentum and lose on grids, so only the first get the benefit of the doubt.
    """
    errors, leaves = np.full(2, 3.0), np.zeros(2)
    limit = COST_WITH_MOMENTUM if trees.positions else COST_WITHOUT
    for place, (learned, tested) in enumerate(trees.folds()):
        progress("Testing weighted sums", place / FOLDS)
        for way, sums in enumerate(((), find_sums(learned, trees.positions))):
            grown = trees.grow(learned, sums)
            errors[way] += _errors(grown, tested, sums)
            leaves[way] += len(grown.leaves)
        without, with_sums = errors * leaves**2
        share = with_sums / without / limit
        is_clear_win = share < 1 / CLEAR_MARGIN and (trees.positions or CLEAR_MARGIN * errors[1] < errors[0])
        if is_clear_win or share > CLEAR_MARGIN:
            break
    return bool(with_sums < limit * without and (trees.positions or errors[1] < CLEAR_GAIN * errors[0]))
