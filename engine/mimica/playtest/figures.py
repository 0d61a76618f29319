"""The results' numbers as a person reads them, for the window and the command line."""

from collections.abc import Iterator

from mimica.data.wording import percent, signed
from mimica.playtest.results import Estimate, QuestionResult, Test, VoteResult

HEADER = ("Compared", "People", "Estimate (95% interval)", "Test", "p", "Corrected p", "Reading")
METHODS = (
    "p is how often luck alone would give a gap this large. * marks a safer p, used where answers are few or alike. "
    "Corrected p allows for the number of tests of its kind, by Holm's method. Clear means a corrected p under 0.05, "
    "and a hint means that only the plain p is."
)


def estimate_words(estimate: Estimate, is_share: bool = False) -> str:
    if estimate.value is None:
        return "–"
    value, low, high = (
        None if each is None else percent(each) if is_share else signed(each, 1)
        for each in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value} ({low} to {high})" if low else str(value)


def _p_words(p: float | None) -> str:
    return "–" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def _test_words(test: Test) -> tuple[str, ...]:
    letter = {"paired t": "t", "chi-square": "χ²"}.get(test.name, test.name) + (f"({test.df})" if test.df else "")
    statistic = "–" if test.statistic is None else f"{letter} = {test.statistic:.2f}".replace("-", "−")
    p = _p_words(test.p_used) + "*" * (test.p_small_sample is not None)
    return statistic, p, _p_words(test.p_corrected), test.strength


def comparisons(result: QuestionResult | VoteResult) -> Iterator[tuple[str, ...]]:
    """The table of a statement's or a vote's tests, as rows under `HEADER`."""
    if isinstance(result, QuestionResult):
        for each in result.differences:
            yield f"{each.variant} − {each.minus}", str(each.mean.n), estimate_words(each.mean), *_test_words(each.test)
        return
    n = str(result.tallies[0].share.n)
    yield "All, against an even split", n, "", *_test_words(result.test)
    for tally in result.tallies:
        yield tally.variant, n, estimate_words(tally.share, True), *_test_words(tally.test)
