"""An axis of an action, such as steering: its named ranges, and the one number that stands for many."""

import bisect
import itertools
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mimica.data.bins import quantile_cuts
from mimica.data.schema import Floats, Ints, Mask
from mimica.data.values import total_in_order

RANGES_A_SIDE, RANGES_OF_ONE_SIDE = 3, 6
"""How many ranges lie on each side of zero, where the axis goes both ways and where it goes one way."""
RARE_SIDE = 0.05
"""A side of zero with under this share of the movement gets one range."""
DIGITS, REST_DIGITS = 3, 6
"""An answer is rounded this many digits below the axis's span, and a value this many below is at rest."""
SPARSE_MIDDLE = 0.6
"""Two sides are two ways of playing if the values half way between them weigh under this share of either side's."""
SMALL_GAP = 1 / 8
"""Two sides whose means are nearer than this share of the span are always one way of playing."""
CLOSE = 0.05
"""An answer within this share of the span from the player's number is as good as the same."""


@dataclass(frozen=True)
class Axis:
    """The scale of one axis, and the ranges that people and the classifiers see it in."""

    cuts: tuple[float, ...]
    """Where the ranges part. If zero is among them, it is a range of its own."""
    low: float
    high: float
    """The least and the greatest that the player gave."""
    span: float
    """From least to greatest, without the outliers."""
    is_whole: bool

    @staticmethod
    def of(numbers: Floats) -> "Axis":
        numbers = numbers[np.isfinite(numbers)]
        if not len(numbers):
            return Axis((), 0.0, 0.0, 1.0, False)
        low, high = float(numbers.min()), float(numbers.max())
        bottom, top = np.quantile(np.unique(numbers), [0.01, 0.99], method="nearest").tolist()
        span = min(top - bottom or abs(high) or 1.0, 1e300)
        moving = numbers[np.abs(numbers) >= span * 10.0**-REST_DIGITS]
        if len(moving) == len(numbers) and not low < 0 < high:
            cuts = quantile_cuts(numbers, RANGES_OF_ONE_SIDE).tolist()
        else:
            cuts = cuts_round_zero(moving, RANGES_A_SIDE, RANGES_OF_ONE_SIDE - 1)
        return Axis(tuple(cuts), low, high, span, bool((numbers == np.floor(numbers)).all()))

    @cached_property
    def decimals(self) -> int:
        """How many decimal places an answer has."""
        return 0 if self.is_whole else min(max(DIGITS - math.floor(math.log10(self.span)), 0), 15)

    @property
    def tolerance(self) -> float:
        """How far apart two numbers may be and still match."""
        return CLOSE * self.span

    def rounded(self, number: float) -> float:
        """A number to the places of an answer, as a shipped runtime rounds it."""
        if abs(number) >= 1e15:
            return number
        scale = 10.0**self.decimals
        steps = math.floor(number * scale + 0.5)
        # Rounding must not take it past the most that the player gave.
        steps += (steps / scale < self.low <= number) - (number <= self.high < steps / scale)
        return steps / scale + 0.0

    def settled(self, numbers: Floats) -> Floats:
        """The numbers with a stick's drift about zero made exactly zero."""
        return np.where(np.abs(numbers) < self.span * 10.0**-REST_DIGITS, 0.0, numbers) if 0 in self.cuts else numbers

    @cached_property
    def edges(self) -> tuple[float, ...]:
        """Where each range but the first begins."""
        return tuple(sorted([*self.cuts, *[math.ulp(0)] * (0 in self.cuts)]))

    @cached_property
    def range_words(self) -> tuple[str, ...]:
        """Each range in words, from the lowest, such as "under -0.5", "0" and "0 to 0.5"."""
        if not self.cuts:
            return ("any",)
        ends = [f"{edge:.12g}" if abs(edge) > math.ulp(0) else "0" for edge in self.edges]
        inner = (low if low == high else f"{low} to {high}" for low, high in itertools.pairwise(ends))
        return f"under {ends[0]}", *inner, "over 0" if ends[-1] == "0" else f"{ends[-1]} or more"

    def range_of(self, number: float) -> int:
        return bisect.bisect_right(self.edges, number)

    def ranges_of(self, numbers: Floats) -> Ints:
        return np.searchsorted(self.edges, numbers, "right")

    def middle(self, place: int) -> float:
        """A number in a range, for one that no pair is in."""
        bounds = (min(self.low, *self.edges[:1], self.high), *self.edges, max(self.high, *self.edges[-1:], self.low))
        return self.rounded(bounds[place] / 2 + bounds[place + 1] / 2)


def cuts_round_zero(moving: Floats, a_side: int, of_one_side: int) -> list[float]:
    """Round cuts for numbers that are not zero: one at zero, and the same on each side that is in common use."""
    is_common = [share >= RARE_SIDE for share in (np.mean(moving < 0), np.mean(moving > 0))] if len(moving) else []
    sizes = quantile_cuts(np.abs(moving), a_side if all(is_common) else of_one_side).tolist() if is_common else []
    below = [-size for size in sizes if is_common[0] and -size > moving.min()]
    return sorted([*below, 0.0, *(size for size in sizes if is_common[1] and size <= moving.max())])


def pooled(values: Floats, weights: Floats, span: float) -> Mask:
    """Which of some values of an axis are to be averaged into one answer.

    A value with over half the weight stands alone, so a stick at rest stays exactly at rest. Otherwise they are split
    at their mean. Where few lie between the two sides, those are two ways of playing, such as left and right round an
    obstacle, and only the heavier counts.
    """
    kept = weights > 0
    while True:
        own, heavy = values[kept], weights[kept]
        distinct, places = np.unique(own, return_inverse=True)
        totals = np.bincount(places, heavy)
        if len(distinct) == 1 or totals.max() > (whole := _total(heavy)) / 2:
            return np.where(values == distinct[totals.argmax()], kept, False)
        is_low = own < (mean := _total(own * heavy) / whole)
        if is_low.all() or not is_low.any():
            return kept
        below, above = (_total((own * heavy)[side]) / _total(heavy[side]) for side in (is_low, ~is_low))
        centres, gap = (below / 2 + above / 2, below, above), above - below
        middle, *sides = (_total(heavy[np.abs(own - centre) <= gap / 4]) for centre in centres)
        if gap < SMALL_GAP * span or middle > SPARSE_MIDDLE * min(sides):
            return kept
        low, high = _total(heavy[is_low]), _total(heavy[~is_low])
        kept = kept & ((values < mean) == (is_low[0] if low == high else low > high))


def weighted_mean(values: Floats, weights: Floats) -> float:
    """The mean, which is exactly the value where all that have weight are the same."""
    values, weights = values[weights > 0], weights[weights > 0]
    return float(values[0]) if (values == values[0]).all() else _total(values * weights) / _total(weights)


def _total(numbers: Floats) -> float:
    """The sum, added in order as a shipped runtime adds it."""
    return total_in_order(numbers.tolist()) if len(numbers) < 32 else float(numbers.cumsum()[-1])
