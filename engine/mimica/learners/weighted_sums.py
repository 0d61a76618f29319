"""Finding weighted sums of a few numbers that tell two actions apart, such as "height + 8 × rise".

A tree can test only one feature at a time, so without these it must follow a slanted boundary in many small steps.

For each two of the commonest actions, a logistic regression is fitted on z-scores. Its weakest terms are dropped, and
its weights are rounded. `tuning` then tests whether the sums are worth keeping.
"""

import itertools
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from mimica.data.derived import DerivedFeature, derived_named, parse_derived_name
from mimica.data.pair_table import PairTable
from mimica.data.rows import subsample
from mimica.data.schema import Column, Floats, Mask
from mimica.learners.statistics import information, is_one_way, mean_and_std

MAX_NUMBERS, MAX_ACTIONS, MAX_TERMS = 24, 5, 5
MIN_PAIRS_OF_ACTION = 3
MAX_MISSING_SHARE, MAX_Z = 0.1, 8.0
RIDGE = 0.1
SLIP_RATE = 0.03
"""The share of pairs that are taken to be slips, so that one far on the wrong side does not tilt the boundary."""
TERM_PRICE, ROUNDING_PRICE = 3.0, 1.0
"""In nats: what a term must save to stay, and what a rounder weight may lose."""
MAX_ITERATIONS, CONVERGED = 15, 0.05
SAME_DIRECTION = 0.999
"""Two sums that are correlated this much are as good as one."""
JUMPS = 0.03
RATE_CORRELATION, MIN_STEPS, MAX_STEPS, MAX_POSITIONS = 0.8, 30, 1000, 256
"""A number is a position if its change from one step to the next is correlated this much with another number."""


class _Fit(NamedTuple):
    """A logistic regression on some of the numbers."""

    numbers: list[int]
    weights: Floats
    """On z-scores, with the constant last."""
    loss: float
    covariance: Floats


def _summable_numbers(pairs: PairTable) -> list[Column]:
    """The numbers that a sum may use: those that say most about the action, but no clocks, scores or sums."""
    numbers = [
        column
        for column in pairs.columns
        if column.is_number
        and not any(each.kind == "sum" for each in parse_derived_name(column.name))
        and (~np.isfinite(column.data)).mean() <= MAX_MISSING_SHARE
        and not is_one_way(column.data[np.isfinite(column.data)])
    ]
    if len(numbers) <= MAX_NUMBERS:
        return numbers
    best = sorted(numbers, key=lambda column: -information(column, pairs)[0])[:MAX_NUMBERS]
    return [column for column in numbers if column in best]


def find_sums(pairs: PairTable, positions: Collection[str]) -> tuple[DerivedFeature, ...]:
    """A sum for each two of the commonest actions, wherever more than one number helps to tell them apart."""
    if len(columns := _summable_numbers(pairs)) < 2:
        return ()
    z_scores, spreads = _z_scores(np.array([column.data for column in columns]))
    is_position, found = np.array([column.name in positions for column in columns]), dict[DerivedFeature, Floats]()
    for first, second in _action_pairs(pairs):
        own = z_scores[first | second]
        scales = own.std(axis=0)
        varies = np.flatnonzero(scales > 1e-9)
        if (fit := _few_terms((own - own.mean(axis=0))[:, varies] / scales[varies], first[first | second])) is None:
            continue
        used = varies[fit.numbers]
        order, weights = _rounded(fit, (spreads * scales)[used], is_position[used])
        feature = DerivedFeature("sum", tuple(columns[place].name for place in used[order]), weights=weights)
        if derived_named(feature.name, pairs.by_name) != feature:
            continue
        values = z_scores[:, used[order]] @ (spreads[used[order]] / spreads[used[order[0]]] * weights)
        values /= np.linalg.norm(values) or 1
        if all(abs(values @ other) < SAME_DIRECTION for other in found.values()):
            found[feature] = values
    return tuple(found)


def _action_pairs(pairs: PairTable) -> Iterator[tuple[Mask, Mask]]:
    totals = pairs.action_totals
    common = [code for code in np.argsort(-totals, kind="stable")[:MAX_ACTIONS] if totals[code] >= MIN_PAIRS_OF_ACTION]
    return itertools.combinations([pairs.action.data == code for code in common], 2)


def find_positions(pairs: PairTable) -> frozenset[str]:
    """The numbers that have another as their rate of change, as a height has its rise. Such a game has momentum."""
    rows = subsample(np.flatnonzero((pairs.previous >= 0) & pairs.teaches()), MAX_STEPS)
    columns = [column for column in pairs.columns if column.is_number][:MAX_POSITIONS]
    if len(rows) < MIN_STEPS or len(columns) < 2:
        return frozenset()
    now, before = (np.array([column.at(each) for column in columns]) for each in (rows, pairs.previous[rows]))
    with np.errstate(over="ignore", invalid="ignore"):
        steps = np.nan_to_num(now - before)
        # A log may not mark its episodes, and the jump to a new one is no motion.
        limits = np.quantile(steps, [JUMPS, 1 - JUMPS], axis=1, keepdims=True, method="nearest")
        steps, _ = _z_scores(steps.clip(*limits))
    # A game may move things by the rate before it updates that, or after.
    products = np.maximum(*(np.abs(steps.T @ _z_scores(each)[0]) for each in (now, before)))
    is_rate = products > RATE_CORRELATION * len(rows)
    np.fill_diagonal(is_rate, False)
    return frozenset(column.name for column, rates in zip(columns, is_rate, strict=True) if rates.any())


def _z_scores(numbers: Floats) -> tuple[Floats, Floats]:
    """From numbers by feature: their z-scores by row, with 0 for the missing, and each feature's spread."""
    centres, spreads = np.array(list(map(mean_and_std, numbers))).T
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        return np.nan_to_num((numbers.T - centres) / spreads).clip(-MAX_Z, MAX_Z), spreads


def _few_terms(z_scores: Floats, is_first: Mask) -> _Fit | None:
    """Fit on every number, and drop the weakest until each one left is worth its price. None if one is enough."""
    signed = np.column_stack([z_scores, np.ones(len(z_scores))]) * np.where(is_first, 1, -1)[:, None]
    numbers = list(range(z_scores.shape[1]))
    fit = _logistic(signed, numbers, np.zeros(len(numbers) + 1))
    while len(fit.numbers) > 1:
        certainty = fit.weights[:-1] ** 2 / np.diag(fit.covariance)[:-1]
        weakest = np.argsort(certainty, kind="stable")[: max(len(fit.numbers) // 2 - MAX_TERMS, 1)]
        # Where the other weights would move to, were these held at zero.
        shared = fit.covariance[:, weakest]
        start = np.delete(fit.weights - shared @ np.linalg.solve(shared[weakest], fit.weights[weakest]), weakest)
        fewer = _logistic(signed, np.delete(fit.numbers, weakest).tolist(), start)
        if len(fit.numbers) <= MAX_TERMS and fewer.loss - fit.loss > TERM_PRICE:
            return fit
        fit = fewer
    return None


def _logistic(signed: Floats, numbers: list[int], weights: Floats) -> _Fit:
    """Newton's method, from some first weights. Each row has been turned so that its sum should be above zero."""
    rows, ridge = signed[:, [*numbers, -1]], np.append(np.full(len(numbers), RIDGE), 1e-6)

    def measure(tried: Floats) -> tuple[Floats, Floats, float]:
        if_meant = 0.5 + 0.5 * np.tanh(rows @ tried / 2)
        chances = SLIP_RATE + (1 - 2 * SLIP_RATE) * if_meant
        return if_meant, chances, float(ridge @ tried**2 / 2 - np.log(chances).sum())

    if_meant, chances, loss = measure(weights)
    for _ in range(MAX_ITERATIONS):
        pull = (1 - 2 * SLIP_RATE) * if_meant * (1 - if_meant) / chances
        curvature = (rows.T * (pull * if_meant + 1e-9)) @ rows + np.diag(ridge)
        step, before = np.linalg.solve(curvature, pull @ rows - ridge * weights), loss
        for size in (1, 0.5, 0.25, 0.125):
            if (measured := measure(weights + size * step))[2] <= loss:
                weights, (if_meant, chances, loss) = weights + size * step, measured
                break
        if before - loss < CONVERGED:
            break
    return _Fit(numbers, weights, loss, np.linalg.inv(curvature).astype(float))


def _rounded(fit: _Fit, units: Floats, is_position: Mask) -> tuple[list[int], tuple[float, ...]]:
    """The terms in order, and their weights in the numbers' own units, each as round as the pairs allow.

    The strongest term comes first and has a weight of 1. A position is preferred, so that it reads "where it will be".
    """
    weights, covariance = fit.weights[:-1], fit.covariance[:-1, :-1]
    order = np.argsort(-np.abs(weights) * np.where(is_position, 3, 1), kind="stable").tolist()
    lead, rounded = order[0], [1.0]
    for term in order[1:]:
        scale = units[lead] / units[term]
        exact = float(weights[term] / weights[lead] * scale)
        for simple in (float(np.sign(exact)), float(f"{exact:.1g}"), float(f"{exact:.2g}")):
            constraint = np.zeros(len(weights))
            constraint[[term, lead]] = 1, -simple / scale
            shift, miss = covariance @ constraint, constraint @ weights
            if miss**2 < 2 * ROUNDING_PRICE * (variance := constraint @ shift):
                break
        rounded.append(simple)
        weights, covariance = weights - shift * miss / variance, covariance - np.outer(shift, shift) / variance
    return order, tuple(rounded)
