"""Features that a game has stopped sending, as when it renames one.

A feature can also be absent because it is only sometimes present, or because another kind of agent is playing. So one
counts as gone only on evidence: a new feature has taken its place, or it is absent for far longer than ever before.
"""

import difflib
import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mimica.analysis.timeline import Timeline
from mimica.data.pair_table import Mark
from mimica.data.schema import Column, Ints, Kind, Mask

GAPS_IF_REPLACED, GAPS_IF_NOT = 2, 10
"""How many times its longest earlier gap a feature must be absent for, with and without a replacement."""
FEWEST_LIVE_ROWS = 30
"""With no replacement, a few states from a game may only be incomplete."""
USUAL_PRESENCE = 0.9
RECENT_ROWS = 100
LIKE_NAMES = 0.7


class LostFeature(NamedTuple):
    """A feature that the game no longer sends."""

    feature: str
    replacement: str | None
    """A new feature that may be the same one under another name."""
    likeness: float = 0
    """Above 0 if that has like values or a like name. The likelier it is to be the same, the higher."""


class LatestPlay:
    """Says which features the latest pairs and asks have lost."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._played = timeline, timeline.played
        self._present: dict[str, Mask] = {}
        self._lost: dict[str, LostFeature | None] = {}

    def lost(self, feature: str) -> LostFeature | None:
        """Evidence that the game has stopped sending `feature`, or None. It does not apply to derived features."""
        if feature not in self._lost:
            self._lost[feature] = self._detect(feature) if len(self._played) else None
        return self._lost[feature]

    def _detect(self, feature: str) -> LostFeature | None:
        if feature not in self._played.by_name:
            return LostFeature(feature, None)
        if not self._presence(feature).any():
            return None
        found = (self._lost_in(rows, feature) for rows in self._row_sets(feature))
        return next(filter(None, found), None)

    def _presence(self, feature: str) -> Mask:
        if feature not in self._present:
            self._present[feature] = ~self._played.by_name[feature].missing()
        return self._present[feature]

    def _row_sets(self, feature: str) -> Iterator[Ints]:
        """The rows to judge by: all of them, and then, if a game is asking without the feature while its pairs go on
        having it, all but those pairs."""
        rows, asks, has = np.arange(len(self._played)), self._timeline.decision_rows, self._presence(feature)
        yield rows
        if len(asks) and asks[-1] >= max(len(rows) - RECENT_ROWS, *(end for _, end in self._logs), 0):
            lacking = asks[asks > asks[has[asks]].max(initial=-1)]
            if len(lacking) and has[lacking[0] : lacking[-1]].any():
                yield np.concatenate([rows[: lacking[0]], lacking])

    @cached_property
    def _logs(self) -> list[tuple[int, int]]:
        """Each imported log's first row, and the row after its last."""
        rows = self._timeline.pair_rows
        spans = (span for span in self._timeline.own_logs if span.first < span.end <= len(rows))
        return [(int(rows[span.first]), int(rows[span.end - 1]) + 1) for span in spans]

    def _lost_in(self, rows: Ints, feature: str) -> LostFeature | None:
        """Whether the feature has stopped coming within these rows."""
        has, agents = self._presence(feature), self._played.agent.data
        having = rows[has[rows]]
        if not len(having) or (last := having[-1]) == rows[-1]:
            return None
        log_end = next((end for first, end in self._logs if first <= last < end), last + 1)
        owners = np.unique(agents[having])
        is_owner = np.isin(agents[rows], owners)
        # An agent that played beside the feature's owners and never had it is of another kind.
        is_newcomer = ~is_owner & ~np.isin(agents[rows], agents[rows[rows < log_end]])
        before, after = rows[is_owner & (rows <= last)], rows[(is_owner | is_newcomer) & (rows > last)]
        # Logs from before the game first sent it say nothing of how often it is there.
        start = max((edge for span in self._logs for edge in span if edge <= having[0]), default=0)
        before, after = before[before >= start], self._without_other_kinds(after, before, rows[rows <= last], owners)
        if not len(after):
            return None
        is_stranger = ~np.isin(agents[after], owners) & ~self._played.marked(Mark.COMPANION)[after]
        if replacement := self._replacement(feature, before, after, must_look_alike=bool(is_stranger.all())):
            return replacement
        after = after[~is_stranger]
        if has[before].mean() < USUAL_PRESENCE or not len(after) or after[-1] < log_end:
            return None
        fewest = 1 if any(first > last and first <= after[-1] < end for first, end in self._logs) else FEWEST_LIVE_ROWS
        return (
            LostFeature(feature, None) if len(after) >= max(fewest, GAPS_IF_NOT * _longest_gap(has[before])) else None
        )

    def _without_other_kinds(self, after: Ints, before: Ints, earlier: Ints, owners: Ints) -> Ints:
        """Leaves out a newcomer's rows if they have a feature that only agents of other kinds had."""
        if len(before) == len(earlier):
            return after
        is_owner = np.isin(self._played.agent.data[after], owners)
        is_other = np.zeros(len(after), bool)
        for has in map(self._presence, self._sent_features):
            if has[earlier].any() and not has[before].any():
                is_other |= has[after]
        kept: Ints = after[is_owner | ~is_other]
        return kept

    @cached_property
    def _sent_features(self) -> list[str]:
        derived = {each.name for each in self._timeline.derived}
        return [name for name in self._played.by_name if name not in derived]

    def _replacement(self, feature: str, before: Ints, after: Ints, must_look_alike: bool) -> LostFeature | None:
        """A feature of the same kind that first came after this one's last row, and is there about as often."""
        old, had, found = self._played.by_name[feature], self._presence(feature)[before], []
        for name in self._sent_features:
            new, has = self._played.by_name[name], self._presence(name)
            if new.feature.kind is not old.feature.kind or has.argmax() <= before[-1] or not has[after].any():
                continue
            # Where the new one follows at once, the old one's first row may have been as sudden.
            history = had[had.argmax() :] if has[after[0]] else had
            is_as_often = history.mean() / 2 <= has[after].mean() <= history.mean() * 2
            if is_as_often and len(after) > GAPS_IF_REPLACED * _longest_gap(history):
                found.append(LostFeature(feature, name, _likeness(old.take(before[had]), new.take(after[has[after]]))))
        best = max(found, key=lambda each: each.likeness, default=None)
        return best if best and (best.likeness >= 1 or not must_look_alike) else None


def _longest_gap(present: Mask) -> int:
    return int(np.diff(np.flatnonzero(present), prepend=-1).max()) - 1


def _likeness(old: Column, new: Column) -> float:
    """At least 1 if their values are alike, and otherwise 0 unless their names are."""
    names = difflib.SequenceMatcher(None, old.name.casefold(), new.name.casefold()).ratio()
    if not _look_alike(old, new):
        return names if names >= LIKE_NAMES else 0
    if not old.is_number:
        return 1 + names
    (low, high), (start, end) = (np.quantile(each.data, [0.1, 0.9], method="nearest").tolist() for each in (old, new))
    span = max(high, end) - min(low, start)
    return float(1 + names + ((min(high, end) - max(low, start)) / span if 0 < span < math.inf else 1))


def _look_alike(old: Column, new: Column) -> bool:
    """Whether two columns of one kind, with no gaps, have similar values."""
    if old.feature.kind is not Kind.NUMBER:
        return not set(old.seen).isdisjoint(new.seen)
    low, high = np.quantile(old.data, [0.1, 0.9], method="nearest")
    return bool(low <= np.quantile(new.data, 0.5, method="nearest") <= high)
