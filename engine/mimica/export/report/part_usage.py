"""How the player used each part of the action."""

from typing import NamedTuple

import numpy as np

from mimica.analysis.evaluation.confusion import of_part
from mimica.companion import Companion
from mimica.data.action_layout import ON, Part
from mimica.data.action_shape import PartKind
from mimica.data.wording import listing, percent, rounded


class PartUsage(NamedTuple):
    title: str
    kind: PartKind
    words: str
    shares: list[tuple[str, float]]
    """Each of its ranges or settings, with its share of the examples."""


def usage_of(part: Part, companion: Companion) -> PartUsage:
    recorded = companion.for_part(part.name).trained
    used = recorded.action.take(recorded.teaches())
    used = used if part.axis else of_part(used, part, companion.layout)
    totals = zip(used.feature.values, used.value_counts().tolist(), strict=True)
    shares = [(action, total / len(used)) for action, total in totals if total]
    if not shares:
        words = "never given"
    elif part.axis:
        words = f"from {rounded(used.numbers.min())} to {rounded(used.numbers.max())}"
        words += f", and at rest in {percent(resting)}" if (resting := float(np.mean(used.numbers == 0))) else ""
    elif part.kind is PartKind.BUTTON:
        shares.sort(key=lambda each: each[0] != part.setting(ON))
        words = f"pressed in {percent(dict(shares).get(part.setting(ON), 0))}"
    else:
        shares.sort(key=lambda each: -each[1])
        words = listing([f"{companion.label(action)} in {percent(share)}" for action, share in shares], most=4)
    return PartUsage(part.title, part.kind, words, shares)
