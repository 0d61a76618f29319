"""Two companions asked in the same states."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mimica.analysis.preview import Switch, affordable_rows, count_switches
from mimica.analysis.timeline import Timeline
from mimica.analysis.versions import ComparedCompanion
from mimica.data.decision import Decision
from mimica.data.schema import Column, Ints, Mask
from mimica.data.wording import count, listing, percent
from mimica.learners import LEARNERS
from mimica.presentation.slide_content import SlideContent, describe_moment
from mimica.util.errors import Progress, silent


class SwitchRun(NamedTuple):
    """One agent's unbroken run of moments at which one answer gives way to another."""

    row: int
    length: int
    switch: Switch


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two companions' answers at the same moments."""

    sides: tuple[ComparedCompanion, ComparedCompanion]
    timeline: Timeline
    rows: Ints
    """The rows that were asked: all, or of a long recording an even sample."""
    before: Column
    after: Column
    """The answers at those rows, in the same codes."""

    @cached_property
    def _differs(self) -> Mask:
        return self.before.differs_from(self.after)

    @cached_property
    def changed(self) -> Ints:
        return self.rows[self._differs]

    @property
    def share(self) -> float:
        return len(self.changed) / max(len(self.rows), 1)

    @cached_property
    def switches(self) -> list[tuple[Switch, int]]:
        return count_switches(self.before.take(self._differs), self.after.take(self._differs), self.timeline.output)

    @property
    def actions(self) -> list[str]:
        """Every action that either companion may choose, at any moment."""
        known = (side.companion.pairs.actions for side in self.sides)
        named = (side.companion.actions_named for side in self.sides)
        return list(dict.fromkeys(itertools.chain(self.after.feature.values, *known, *named)))

    @property
    def titles(self) -> tuple[str, str]:
        """A title for each side, which says just what tells the two apart."""
        first, second = self.sides
        if first.learner == second.learner:
            return first.title, second.title
        if first.title == second.title:
            return LEARNERS[first.learner].title, LEARNERS[second.learner].title
        return f"{first.title}, {LEARNERS[first.learner].title}", f"{second.title}, {LEARNERS[second.learner].title}"

    @property
    def headline(self) -> str:
        return changed_words(len(self.changed), len(self.rows))

    @property
    def headline_with_part(self) -> str:
        """The headline, which names its output where there are several."""
        output = self.timeline.output
        return f"{output.title}: {self.headline}" if len(output.layout.output_names) > 1 else self.headline

    @property
    def method(self) -> str:
        """Sentences on how the two were compared, with the caveats."""
        whole = len(self.rows) == len(self.timeline)
        asked = ["Both companions were asked at every moment of the recording."] * whole
        return " ".join([*asked, "Both learned from all of their play.", *self.caveats])

    @property
    def caveats(self) -> list[str]:
        notes = []
        if len(self.rows) < len(self.timeline):
            notes.append(f"These are an even sample of the recording's {len(self.timeline):,} moments.")
        if not self.timeline.decisions and any(side.companion.habits(side.learner) for side in self.sides):
            notes.append(
                "Each moment is compared by itself. In a game one answer affects the next, so more may change."
            )
        for side in self.sides:
            known = self.timeline.described(side.companion, side.learner).by_name
            if lacking := [f.name for f in side.companion.features if f.name not in known]:
                notes.append(f"{side.title} uses {listing(lacking, most=3)}, which this recording lacks.")
        return notes

    def decisions(self, row: int) -> tuple[Decision, Decision]:
        first, second = (self.timeline.decide(side.companion, side.learner, row) for side in self.sides)
        return first, second

    def slides(self, row: int) -> tuple[SlideContent, ...]:
        each = zip(self.decisions(row), self.sides, strict=True)
        return tuple(
            describe_moment(decision, side.companion, self.timeline, row, {}, False) for decision, side in each
        )

    @cached_property
    def _runs(self) -> tuple[Ints, Ints]:
        """The index in `rows` where each `SwitchRun` begins, and its length, in the order that they happened."""
        order = np.argsort(lanes := self.timeline.played.actor[self.rows], kind="stable")
        keys = np.stack([lanes, self.before.data, self.after.data, self._differs])[:, order]
        starts = np.flatnonzero((np.diff(keys, prepend=-2) != 0).any(axis=0))
        places, lengths = order[starts], np.diff(starts, append=len(order))
        kept = np.flatnonzero(self._differs[places])
        kept = kept[np.argsort(places[kept])]
        return places[kept], lengths[kept]

    def runs_of(self, switch: Switch | None = None) -> Ints:
        """The numbers of the runs with one switch, or of all runs."""
        places = self._runs[0]
        if switch is None:
            return np.arange(len(places))
        before, after = (self.after.feature.code(self.timeline.output.action_of(each)) for each in switch)
        return np.flatnonzero((self.before.data[places] == before) & (self.after.data[places] == after))

    def first_rows(self, runs: Ints) -> Ints:
        return self.rows[self._runs[0][runs]]

    def run(self, number: int) -> SwitchRun:
        place, length = (int(each[number]) for each in self._runs)
        before, after = (
            self.timeline.output.answer(side.take(slice(place, place + 1)).texts()[0], side.amount(place))
            for side in (self.before, self.after)
        )
        return SwitchRun(int(self.rows[place]), length, (before, after))


def changed_words(changed: int, asked: int) -> str:
    decisions = count(asked, "decision")
    if not changed:
        return f"No change in {decisions}"
    return f"{changed:,} of {decisions} changed ({percent(changed / asked)})"


def compare(
    before: ComparedCompanion,
    after: ComparedCompanion,
    timeline: Timeline,
    progress: Progress = silent,
    previous: Comparison | None = None,
) -> Comparison:
    """Ask two companions at the recording's moments.

    A live decision keeps what the game allowed and what its habits remembered. A pair is asked alone.

    A `previous` comparison that ended with `before` saves asking that side again.
    """
    rows = affordable_rows(timeline, min(each.companion.row_budget(each.learner, progress) for each in (before, after)))
    if previous and previous.sides[1] is before and np.array_equal(previous.rows, rows):
        first = previous.after
    else:
        first = timeline.answers_with_progress(before.companion, before.learner, rows, progress)
    second = timeline.answers_with_progress(after.companion, after.learner, rows, progress)
    second = second.recoded(first.feature, second.feature.values)
    return Comparison((before, after), timeline, rows, replace(first, feature=second.feature), second)
