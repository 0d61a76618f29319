"""The tests and intervals. SciPy takes about a second to import, so only `analysis.analyse` imports this."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from scipy import stats

from mimica.playtest.results import Estimate, Test

FEWEST_EXPECTED = 5
"""Below this many in a cell, the chi-square and normal curves are poor stand-ins for the true chances."""


def mean(values: Sequence[int], limit: float) -> Estimate:
    """The mean and its t interval, cut to ±`limit`. Values that are all alike say nothing of spread, and get none."""
    centre = sum(values) / len(values) if values else None
    if len(set(values)) < 2:
        return Estimate(len(values), centre)
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    return Estimate(len(values), centre, max(float(low), -limit), min(float(high), limit))


def share(hits: int, n: int) -> Estimate:
    """A proportion, with its Wilson interval."""
    if not n:
        return Estimate(0)
    low, high = stats.binomtest(hits, n).proportion_ci(method="wilson")
    return Estimate(n, hits / n, float(low), float(high))


def paired_t(first: Sequence[int], second: Sequence[int]) -> Test:
    differences = [a - b for a, b in zip(first, second, strict=True)]
    if len(differences) < 2:
        return Test("paired t")
    # The chance that all who told the two apart lean one way by luck. A few like answers can take t's p far below it.
    floor = min(2 * 0.5 ** sum(map(bool, differences)), 1.0)
    if len(set(differences)) == 1:
        return Test("paired t", p_small_sample=floor)
    t = stats.ttest_rel(first, second)
    return Test("paired t", float(t.statistic), int(t.df), float(t.pvalue), floor if floor > t.pvalue else None)


def z_of_share(hits: int, n: int, options: int) -> Test:
    """Test a share of the votes against an even share among the options."""
    if n < 2:
        return Test("z")
    chance = 1 / options
    z = (hits / n - chance) / math.sqrt(chance * (1 - chance) / n)
    exact = float(stats.binomtest(hits, n, chance).pvalue) if n < FEWEST_EXPECTED * options else None
    return Test("z", z, None, float(2 * stats.norm.sf(abs(z))), exact)


def chi_square(counts: Sequence[int]) -> Test:
    """Test the votes against an even split."""
    if sum(counts) < 2:
        return Test("chi-square")
    statistic, p = stats.chisquare(counts)
    exact = _exact_chi_square_p(counts) if sum(counts) < FEWEST_EXPECTED * len(counts) else None
    return Test("chi-square", float(statistic), len(counts) - 1, float(p), exact)


def _exact_chi_square_p(counts: Sequence[int]) -> float:
    """The exact chance of a chi-square at least this large, which for an even split goes by the sum of squares."""
    n, cells, seen = sum(counts), len(counts), sum(each**2 for each in counts)
    splits = [split for split in _partitions(n, cells, n) if sum(each**2 for each in split) >= seen]
    ways = [math.factorial(cells) // math.prod(map(math.factorial, Counter(split).values())) for split in splits]
    return min(float(stats.multinomial.pmf(splits, n, [1 / cells] * cells) @ ways), 1.0)


def _partitions(n: int, cells: int, most: int) -> Iterator[tuple[int, ...]]:
    """Each way to split `n` among `cells`, in falling order and with at most `most` in one."""
    if cells == 1:
        yield (n,)
        return
    for first in range(math.ceil(n / cells), min(n, most) + 1):
        yield from ((first, *rest) for rest in _partitions(n - first, cells - 1, first))


def holm_correct(family: Sequence[Test]) -> None:
    """Set each `p_corrected` by Holm's method, which holds for dependent tests, and which SciPy lacks."""
    ranked = sorted(((p, test) for test in family if (p := test.p_used) is not None), key=lambda each: each[0])
    highest = 0.0
    for rank, (p, test) in enumerate(ranked):
        test.p_corrected = highest = max(highest, min(p * (len(ranked) - rank), 1.0))


def holm_correct_shares(votes: Sequence[Sequence[Test]]) -> None:
    """Correct the tests of shares. Of two variants, the second's is the first's over again, so it counts once."""
    holm_correct([test for shares in votes for test in (shares[:1] if len(shares) == 2 else shares)])
    for first, second in (shares for shares in votes if len(shares) == 2):
        second.p_corrected = first.p_corrected
