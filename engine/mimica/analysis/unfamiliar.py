"""Which states are unlike anything that the player has shown, and what to show next.

A state is unfamiliar if one of its values was never shown, or if it is much farther from the nearest shown state than
one part of the player's own play lies from the rest. The distance is the one that the nearest neighbours use.
"""

import math
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mimica.analysis.timeline import Timeline
from mimica.companion import Companion
from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import MISSING, Column, Floats, Ints, Mask
from mimica.data.wording import feature_value_words, listing, percent, rounded
from mimica.learners.distance import WeightedDistance
from mimica.util.errors import Progress, silent

MARGIN = 0.05
"""The share of its shown span by which a number may pass the least or the greatest that was shown."""
FAR, USUAL, YARDSTICKS = 1.25, 0.95, 400
"""A state is far at this many times the distance within which the `USUAL` share of the player's own lie."""
MOST_SHOWN, MOST_VALUES, BATCH = 16_000, 2_000_000, 64
"""Of a longer recording, distances are measured to the latest pairs and an even sample of the rest."""
LATEST_PLAY, MOST_JUDGED = 20_000, 1500
NOTABLE, LEAST_GAP, MOST_GAPS = 0.1, 0.01, 3
NO_BLOCK = -2
"""To skip this block is to skip nothing, not even the pairs of verdicts, whose block is -1."""
BRIEF_RETURN = 3
"""Steps among shown states that do not end a stay outside them."""


class Gap(NamedTuple):
    """Something that was never shown, and the rows that have it."""

    words: str
    """As in "health under 40"."""
    rows: Ints


def spread(rows: Ints, most: int) -> Ints:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]


class ShownStates:
    """The states that a companion learned from: the player's pairs, and those of verdicts."""

    def __init__(self, companion: Companion, until: int | None = None, progress: Progress = silent) -> None:
        """With `until`, it has only the player's pairs before that row."""
        trained, self._progress = companion.trained.without(companion.settings.ignore), progress
        rows = np.flatnonzero(trained.teaches()[:until])
        taught = companion.reinforcement_pairs.with_features(trained.features)
        self._all = (trained if len(rows) == len(trained) else trained.take_view(rows)).concat_view(taught)
        self._switches = companion.label.switches
        most = max(min(MOST_SHOWN, MOST_VALUES // max(len(trained.columns), 1)), BATCH)
        places = np.arange(len(self._all))
        places = np.concatenate([spread(places[: -most // 4], most * 3 // 4), places[-most // 4 :]])
        self._pairs, self._companion_blocks = self._all.take(places), companion.blocks
        self._blocks = np.concatenate([companion.blocks[rows], np.full(len(taught), -1)])[places]

    def __len__(self) -> int:
        return len(self._all)

    @cached_property
    def _distance(self) -> WeightedDistance:
        return WeightedDistance.fit(self._pairs, self._progress)

    @cached_property
    def _stored(self) -> Floats:
        return self._distance.of_rows(slice(None))

    @cached_property
    def _far(self) -> float:
        """The distance from which a state is far. With one block of play, nothing says what is usual."""
        places = spread(np.flatnonzero(self._blocks >= 0), YARDSTICKS)
        gaps = self._nearest(self._stored[:, places], self._blocks[places])[0]
        return max(FAR * float(np.quantile(gaps, USUAL, method="higher")), 1e-6) if len(gaps) else math.inf

    def _nearest(self, queries: Floats, without: Ints | None = None) -> tuple[Floats, Ints]:
        """Each query's distance to the nearest shown state, and that state. `without` is a block for each to skip."""
        distance, stored, nearest = self._distance, self._stored, np.zeros(queries.shape[1], int)
        numbers = np.nan_to_num(stored[distance.is_number])
        squares, has_gaps = (numbers * numbers).sum(axis=0), np.isnan(stored).sum(axis=1) > 0
        is_alone = np.zeros(len(nearest), bool)
        for start in range(0, len(nearest), BATCH):
            self._progress("Looking for unfamiliar states", start / len(nearest))
            part = queries[:, (batch := slice(start, start + BATCH))]
            # The squared distances less a constant for each query, which is enough to find the least.
            rough = np.nan_to_num(-2 * part[distance.is_number]).T @ numbers
            rough += squares
            for line in np.flatnonzero(~distance.is_number | has_gaps).tolist():
                own, theirs = (np.isnan(each[line]) if has_gaps[line] else each[line] for each in (part, stored))
                rough += (own[:, None] != theirs) * distance.mismatch[line]
            if without is not None:
                rough[without[batch, None] == self._blocks] = np.inf
            nearest[batch] = rough.argmin(axis=1)
            is_alone[batch] = np.isinf(rough.min(axis=1))
        gaps = np.sqrt(distance.between(queries, stored[:, nearest]).sum(axis=0))
        return np.where(is_alone, np.inf, gaps), nearest

    def gaps(self, pairs: PairTable) -> list[Gap]:
        """The values in some states that were never shown."""
        columns = pairs.with_features(self._all.features).columns
        return [gap for own in columns for gap in _gaps(own, self._all.by_name[own.name]) if len(gap.rows)]

    def judge(self, pairs: PairTable, recorded: Ints | None = None) -> "Unfamiliarity":
        """Judge some states. Each that has a `recorded` row, and not -1, is held against the other blocks."""
        pairs = pairs.with_features(self._all.features)
        if not len(self) or not len(pairs):
            return Unfamiliarity(pairs, np.full(len(pairs), np.inf), [], {})
        without = None if recorded is None else np.append(self._companion_blocks, NO_BLOCK)[recorded]
        queries = self._distance.of_rows(slice(None), pairs)
        gaps, nearest = self._nearest(queries, without)
        strangeness = gaps / self._far if math.isfinite(self._far) else np.zeros(len(pairs))
        far = np.flatnonzero(strangeness > 1)
        terms, names = self._distance.between(queries[:, far], self._stored[:, nearest[far]]), self._distance.measured
        causes = {
            row: [names[n].name for n in np.argsort(-own)[:2]] for row, own in zip(far.tolist(), terms.T, strict=True)
        }
        for gap in (unseen := self.gaps(pairs)):
            strangeness[gap.rows] += 2
        return Unfamiliarity(pairs, strangeness, sorted(unseen, key=lambda gap: -len(gap.rows)), causes, self._switches)


def _gaps(own: Column, shown: Column) -> Iterator[Gap]:
    name = own.name
    if not shown.has_missing:
        yield Gap(f"{name} missing", np.flatnonzero(own.missing()))
    if own.is_number:
        low, high, _ = shown.limits
        if low <= high:
            margin, numbers = MARGIN * (high - low), np.where(np.isfinite(own.data), own.data, np.nan)
            yield Gap(f"{name} under {rounded(low)}", np.flatnonzero(numbers < low - margin))
            yield Gap(f"{name} over {rounded(high)}", np.flatnonzero(numbers > high + margin))
        return
    seen = set(shown.seen)
    is_new = own.map_codes((value not in seen for value in own.feature.values), False, np.bool_)
    codes, times = np.unique(own.data[is_new & (own.data != MISSING)], return_counts=True)
    values = [own.feature.values[code] for code in codes[np.argsort(-times, kind="stable")]]
    yield Gap(f"{name} being {listing(values, 'or', most=3)}", np.flatnonzero(is_new))


@dataclass(frozen=True, eq=False)
class Unfamiliarity:
    """Some states, and how unlike the shown ones each is."""

    pairs: PairTable
    strangeness: Floats
    """Over 1 where a state is unfamiliar."""
    gaps: list[Gap]
    """The values that were never shown, the commonest first."""
    causes: dict[int, list[str]]
    """For each state that is far from all those shown: the one or two features in which it is farthest."""
    switches: Container[str] = ()

    @property
    def is_unfamiliar(self) -> Mask:
        return self.strangeness > 1

    def never_seen(self, place: int) -> str:
        """What is new in an unfamiliar state, to follow "It has never seen"."""
        if gap := next((gap for gap in self.gaps if place in gap.rows), None):
            return gap.words
        values = {name: self.pairs.by_name[name].value(place) for name in self.causes.get(place, [])}
        said = {name: feature_value_words(name, value, self.switches) for name, value in values.items()}
        joined = (f"{name} {words}" if words in ("on", "off") else f"{name} at {words}" for name, words in said.items())
        # It is the whole state that is far. The two values may well have been seen together in quite other play.
        elsewhere = " in otherwise similar play" * (len(self.pairs.columns) > len(values))
        return " with ".join(joined) + elsewhere if values else "any play"

    def worth_showing(self) -> list[Gap]:
        """The commonest gaps. They may overlap, since either of two that come together may be the one that matters."""
        alike: dict[frozenset[str], list[int]] = {}
        unseen = set[int]().union(*(gap.rows.tolist() for gap in self.gaps))
        for place in self.causes.keys() - unseen:
            alike.setdefault(frozenset(self.causes[place]), []).append(place)
        gaps = list(self.gaps)
        for places in map(sorted, alike.values()):
            typical = sorted(places, key=self.strangeness.__getitem__)[len(places) // 2]
            gaps.append(Gap(self.never_seen(typical), np.array(places)))
        common = (gap for gap in gaps if len(gap.rows) >= LEAST_GAP * len(self.pairs))
        return sorted(common, key=lambda gap: -len(gap.rows))[:MOST_GAPS]


@dataclass(frozen=True, eq=False)
class UnfamiliarPlay:
    """How much of the companion's latest play is unlike anything that it has been shown."""

    judged: int = 0
    """How many of its moments were looked at."""
    share: float = 0.0
    gaps: list[Gap] = field(default_factory=list)
    """What to show it next, with rows of the timeline."""

    @property
    def is_notable(self) -> bool:
        return self.share >= NOTABLE

    @property
    def words(self) -> str:
        if not self.share:
            return "All of its latest play is like something that it has been shown."
        return f"{percent(self.share)} of its latest play is unlike anything that it has been shown."

    def gap_words(self, gap: Gap) -> str:
        return f"It has never seen {gap.words} ({percent(len(gap.rows) / self.judged)} of its play)."


def unfamiliar_play(companion: Companion, timeline: Timeline, progress: Progress = silent) -> UnfamiliarPlay | None:
    """Hold the companion's latest play against all that it has been shown by now. None if it has not played."""
    rows = spread(np.flatnonzero(timeline.played.marked(Mark.COMPANION))[-LATEST_PLAY:], MOST_JUDGED)
    if not len(rows):
        return None
    judged = ShownStates(companion, progress=progress).judge(timeline.played.take(rows))
    gaps = [gap._replace(rows=rows[gap.rows]) for gap in judged.worth_showing()]
    return UnfamiliarPlay(len(rows), float(judged.is_unfamiliar.mean()), gaps)


def gaps_at_end(shown: ShownStates, timeline: Timeline, rows: Ints) -> Iterator[Gap]:
    """What was never shown in the last of one agent's rows, each with the rows since that began."""
    for words, places in shown.gaps(timeline.played.take(rows)):
        if places[-1] == len(rows) - 1:
            yield Gap(words, rows[np.split(places, np.flatnonzero(np.diff(places) > BRIEF_RETURN + 1) + 1)[-1]])


class Departure(NamedTuple):
    """The moment to look at in an episode."""

    row: int
    never_seen: str | None
    """What was new there. None if it never left the shown states, and `row` is then its last."""


def departure(shown: ShownStates, timeline: Timeline, rows: Ints) -> Departure:
    """Where an episode left the shown states: the start of its longest stay outside them."""
    sample = spread(rows, MOST_JUDGED)
    sample = sample[np.argsort(timeline.played.actor[sample], kind="stable")]
    actors = timeline.played.actor[sample]
    outside = np.flatnonzero(shown.judge(timeline.played.take(sample)).is_unfamiliar)
    if not len(outside):
        return Departure(int(rows[-1]), None)
    breaks = (np.diff(outside) > BRIEF_RETURN + 1) | (np.diff(actors[outside]) != 0)
    first = int(max(np.split(outside, np.flatnonzero(breaks) + 1), key=len)[0])
    # It left at that row, or at one that the sample skipped just before it.
    after = sample[first - 1] if first and actors[first - 1] == actors[first] else -1
    is_near = (rows > after) & (rows <= sample[first]) & (timeline.played.actor[rows] == actors[first])
    near = rows[is_near][-MOST_JUDGED:]
    judged = shown.judge(timeline.played.take(near))
    place = int(judged.is_unfamiliar.argmax())
    return Departure(int(near[place]), judged.never_seen(place))
