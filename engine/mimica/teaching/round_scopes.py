"""Rounder thresholds for a proposed scope.

A tree's threshold had to split all the pairs at its test. Among the few inside a scope, fewer digits do the same.
"""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np
from msgspec.structs import replace

from mimica.data.conditions import Conditions, Range, all_hold, rows_where
from mimica.data.events import Verdict
from mimica.data.pair_table import PairTable
from mimica.data.wording import FEWEST_DIGITS, shortest


def rounded_outward(scope: Conditions, pairs: PairTable, verdicts: Sequence[Verdict]) -> Conditions:
    """Round each threshold outward, as far as that lets in no other pair, and no state that has a verdict.

    A threshold that a verdict shares is kept, so that the two still meet exactly.
    """
    taught = (c for verdict in verdicts for part in (verdict.scope, *verdict.unless) for c in part)
    shared = {(c.feature, end) for c in taught if isinstance(c, Range) for end in (c.low, c.high)}
    conditions = list(scope)
    for place, own in enumerate(scope):
        if not isinstance(own, Range) or own.low == own.high:
            continue
        ends = own.low, own.high
        if all(shortest(end) == end for end in ends):
            continue
        rest = (*conditions[:place], *conditions[place + 1 :])
        judged = [v.state.get(own.feature) for v in verdicts if all_hold(rest, v.state)]
        recorded = pairs.by_name[own.feature].data[rows_where(rest, pairs)]
        numbers = np.append(recorded, [value for value in judged if isinstance(value, float)])
        above = numbers > own.high if own.closed else numbers >= own.high
        limits = numbers[numbers < own.low].max(initial=-math.inf), numbers[above].min(initial=math.inf)
        low, high = (
            end if (own.feature, end) in shared else _toward(end, float(limit))
            for end, limit in zip(ends, limits, strict=True)
        )
        conditions[place] = replace(own, low=low, high=high)
    return tuple(conditions)


def _toward(end: float, limit: float) -> float:
    """Round `end` toward `limit`, to the fewest digits that stop short of it."""
    if shortest(end) == end:
        return end
    way = ROUND_CEILING if limit > end else ROUND_FLOOR
    for digits in range(max(FEWEST_DIGITS, len(str(int(abs(end))))), 18):
        short = float(Context(digits, way).plus(Decimal(repr(float(end)))))
        if min(end, limit) < short < max(end, limit):
            return short
    return end
