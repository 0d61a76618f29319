"""The gap between two actions' log-probabilities, as a few reasons that add up to it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from mimica.data.wording import count, signed

PRIOR = "how often each is done"


class Reason(NamedTuple):
    """The prior, one feature's term, or the sum of some like features' terms."""

    title: str
    """As in "gold is 50 or more" or "legal_* (4 features)"."""
    words: str
    """For a sentence, as in "legal_East is true (with 3 more of legal_*)"."""
    amount: float
    """How far it favours the first action. It is infinite if it rules one of them out."""
    places: tuple[int, ...] = ()
    """Its features, with the leading one first."""
    how: str = ""
    """Why several are taken together."""


class Leftover(NamedTuple):
    """The reasons that there is no room for. What counts each way is kept apart, so that neither hides the other."""

    reasons: Sequence[Reason]

    @property
    def in_favour(self) -> float:
        return sum(each.amount for each in self.reasons if each.amount > 0)

    @property
    def against(self) -> float:
        return sum(each.amount for each in self.reasons if each.amount < 0)

    @property
    def amount(self) -> float:
        return self.in_favour + self.against

    @property
    def title(self) -> str:
        """As in "12 others: +3.1, −0.4"."""
        sides = ", ".join(signed(side, 1) for side in (self.in_favour, self.against))
        others = count(sum(len(each.places) or 1 for each in self.reasons), "other")
        return f"{others}: {sides}" if round(self.in_favour, 1) and round(self.against, 1) else others


def fold(reasons: Sequence[Reason], most: int) -> tuple[list[Reason], Leftover]:
    """Fit reasons, which come largest first, into so many lines. Those shown run from most for to most against."""
    kept = len(reasons) if len(reasons) <= most else most - 1
    # However few lines there are, the strongest reason for the side that wins is among them.
    gap = sum(each.amount for each in reasons)
    strongest = next((each for each in reasons if each.amount * gap > 0), None)
    ordered = sorted(reasons, key=lambda each: each is not strongest)
    return sorted(ordered[:kept], key=lambda each: -each.amount), Leftover(ordered[kept:])


def figures(amounts: Sequence[float], total: float) -> list[str]:
    """Amounts to two places, each rounded up or down so that as written they add up to their total as written."""
    if not all(map(math.isfinite, (*amounts, total))):
        return ["" if math.isnan(amount) else signed(amount) for amount in amounts]
    cents = [math.floor(100 * amount) for amount in amounts]
    short = max(round(100 * round(total, 2)) - sum(cents), 0)
    for place in sorted(range(len(cents)), key=lambda place: cents[place] - 100 * amounts[place])[:short]:
        cents[place] += 1
    return [signed(each / 100) for each in cents]
