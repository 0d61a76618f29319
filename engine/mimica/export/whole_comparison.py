"""Two companions compared in every output of the action."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from mimica.analysis.preview import Switch
from mimica.analysis.timeline import Timeline
from mimica.analysis.versions import ComparedCompanion
from mimica.data.schema import Ints
from mimica.data.wording import listing
from mimica.presentation.comparison import Comparison, changed_words, compare
from mimica.util.errors import MimicError, Progress, silent

Timelines = Mapping[str, Timeline]
"""By the name of the output."""


@dataclass(frozen=True, eq=False)
class WholeComparison:
    """A decision has changed if any of its parts has."""

    outputs: Sequence[Comparison]
    lacking: Sequence[str] = ()
    """The titles of the outputs that one of the two does not have."""

    @cached_property
    def rows(self) -> Ints:
        """The rows at which every output was asked."""
        return reduce(np.intersect1d, (each.rows for each in self.outputs))

    @cached_property
    def changed(self) -> Ints:
        return np.intersect1d(self.rows, np.concatenate([each.changed for each in self.outputs]))

    @property
    def share(self) -> float:
        return len(self.changed) / max(len(self.rows), 1)

    @cached_property
    def switches(self) -> list[tuple[Switch, int]]:
        """The commonest first. An axis's has the middle numbers of those that go from one range to another."""
        return sorted((switch for each in self.outputs for switch in each.switches), key=lambda each: -each[1])

    @property
    def actions(self) -> list[str]:
        return [action for each in self.outputs if not each.timeline.output.part for action in each.actions]

    @property
    def titles(self) -> tuple[str, str]:
        return self.outputs[0].titles

    @property
    def headline(self) -> str:
        parts = [each.timeline.output.title for each in self.outputs if len(each.changed)]
        where = f", in {listing(parts, most=4)}" * (len(self.outputs[0].timeline.output.layout.output_names) > 1)
        return changed_words(len(self.changed), len(self.rows)) + where * bool(len(self.changed))

    @property
    def caveats(self) -> list[str]:
        notes = list(dict.fromkeys(note for each in self.outputs for note in each.caveats))
        lacking = f"This leaves out {listing(self.lacking, most=4)}, which only one of the two has."
        return notes + [lacking] * bool(self.lacking)


def compare_whole(
    before: ComparedCompanion,
    after: ComparedCompanion,
    timelines: Timelines,
    progress: Progress = silent,
    previous: WholeComparison | None = None,
) -> WholeComparison:
    """`compare` each output that has a timeline. A `previous` one that ended with `before` saves asking that again."""
    asked = {each.sides[1].companion: each for each in previous.outputs} if previous else {}
    outputs, lacking = [], []
    for name, timeline in timelines.items():
        if any(name not in side.companion.layout.output_names for side in (before, after)):
            lacking.append(timeline.output.title)
            continue
        first, second = (side._replace(companion=side.companion.for_part(name)) for side in (before, after))
        earlier = asked.get(first.companion)
        outputs.append(compare(earlier.sides[1] if earlier else first, second, timeline, progress, earlier))
    if not outputs:
        raise MimicError(
            f"The two companions' actions have no part in common: one lacks {listing(lacking, most=4)}. "
            "Choose a session of the same game."
        )
    return WholeComparison(outputs, lacking)
