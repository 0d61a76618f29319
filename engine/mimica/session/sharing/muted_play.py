"""Naming muted pairs by their values, and finding them again in a session whose rows are in another order.

The checksums are part of the teaching file's format. They leave out the columns' names and order, and the kinds that
the values were read as, since all of those can depend on which log came first.
"""

import zlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from mimica.companion.companion import Companion
from mimica.data.actions import Action
from mimica.data.apply_mapping import apply_mapping
from mimica.data.events import DRAFT, Mute
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Floats, Ints
from mimica.data.values import parse_boolean, parse_number
from mimica.data.wording import count, is_range
from mimica.readers.teaching_file import MutedPlay, Run
from mimica.session import drafts
from mimica.session.history import History
from mimica.session.sources import source_named, sources_of
from mimica.teaching.muting import spans_of

FIRST_PAIRS = 20
"""A log is known by this many, which stay the same as it grows."""

Hashes = NDArray[np.uint64]


class _HashedLog(NamedTuple):
    """A log with its tails, or with no name, the pairs that came from no log."""

    name: str | None
    rows: Ints
    totals: Hashes
    """The running sum of its pairs' hashes, from 0."""

    def checksum(self, first: int, end: int) -> str:
        return f"{(int(self.totals[end]) - int(self.totals[first])) % 2**64:016x}"

    @property
    def begins(self) -> str:
        return self.checksum(0, min(FIRST_PAIRS, len(self.rows))) if self.name else ""

    def places(self, run: Run) -> Ints:
        """Where a run with these values begins."""
        try:
            wanted = np.uint64(int(run.checksum, 16))
        except (ValueError, OverflowError):
            return self.rows[:0]
        return np.flatnonzero(self.totals[run.pairs :] - self.totals[: -run.pairs] == wanted)


class MuteFinder:
    """Translates between one session's mutes and those of a file."""

    def __init__(self, history: History, companion: Companion) -> None:
        self._history, self._companion = history, companion

    @cached_property
    def _sources(self) -> list[_HashedLog]:
        hashes = _pair_hashes(self._history.recording.pairs())
        is_live, logs = np.ones(len(hashes), bool), dict[str | None, list[Ints]]()
        for span in self._history.imported_spans():
            logs.setdefault(span.name, []).append(np.arange(span.first, span.end))
            is_live[span.first : span.end] = False
        rows = {name: np.concatenate(parts) for name, parts in logs.items()} | {None: np.flatnonzero(is_live)}
        return [_HashedLog(name, own, np.insert(hashes[own].cumsum(), 0, 0)) for name, own in rows.items() if len(own)]

    @cached_property
    def _pairs(self) -> PairTable:
        return apply_mapping(self._history.recording.pairs(), self._companion.config.mapping)

    def described(self, mute: Mute) -> Iterator[MutedPlay]:
        """A mute as a file has it: an entry for each of its players and logs."""
        yield from (MutedPlay("player", player, mute.character) for player in mute.players)
        muted = np.zeros(self._history.pair_count, bool)
        for first, end in mute.spans:
            muted[first:end] = True
        for source in self._sources if mute.spans else ():
            if not (own := muted[source.rows]).any():
                continue
            if mute.logs and source.name and own.all():
                whole = Run(len(own), source.checksum(0, len(own)))
                yield MutedPlay("log", source.name, mute.character, source.begins, (whole,))
            else:
                runs = tuple(self._run(source, first, end) for first, end in spans_of(np.flatnonzero(own)))
                yield MutedPlay("stretches", source.name, mute.character, source.begins, runs)

    def _run(self, source: _HashedLog, first: int, end: int) -> Run:
        action = self._companion.label(self._pairs.action_at(int(source.rows[first])))
        run = Run(end - first, source.checksum(first, end), action)
        return replace(run, skip=int(np.count_nonzero(source.places(run) < first)))

    def found(self, muted: MutedPlay) -> tuple[Mute | None, str | None]:
        """The mute of as much of that play as this session has, and a warning if that is not all."""
        if muted.mute == "player":
            mute = drafts.mute_player(muted.name)
            is_here = muted.name in drafts.players(self._companion)
            warning = None if is_here else f"No pairs here are by {mute.title}. Any that come later will be muted."
            return replace(mute, character=muted.character), warning
        alike = [source for source in self._sources if source.begins == muted.begins]
        alike = [source for source in alike if source.name == muted.name] or alike
        if muted.mute == "log":
            same = [each for each in self._sources if each.name and 0 in each.places(muted.runs[0])]
            same = [each for each in (*same, *alike) if each.name == muted.name][:1] or same
            if len(same) != 1:
                return None, f"The mute of {muted.name} was left out, as this session has no such log. {_ADD_IT}"
            mute = source_named(str(same[0].name), sources_of(self._history)).mute()
            return replace(mute, character=muted.character), None
        found = [rows for run in muted.runs if (rows := self._rows_of(run, alike)) is not None]
        warning = None
        if lost := len(muted.runs) - len(found):
            warning = (
                f"The mute of {count(lost, 'stretch', 'stretches')} of {muted.name or 'live play'} was left out, as "
                f"this session lacks those pairs or cannot tell which they are. {_ADD_IT}"
            )
        if not found:
            return None, warning
        title = drafts.mute_stretches(self._companion, (every := np.concatenate(found)).tolist()).title
        return Mute(DRAFT, title, spans_of(every), character=muted.character), warning

    def _rows_of(self, run: Run, alike: Iterable[_HashedLog]) -> Ints | None:
        """A run's rows in its own log, or failing that, in the one place that has such pairs."""
        found = [(each, at) for each in alike if each.name for at in each.places(run)[run.skip :][:1]]
        if not found:
            live = [(each, at) for each in alike if not each.name for at in each.places(run)[run.skip :][:1]]
            found = live or [(each, at) for each in self._sources for at in each.places(run)[:2]]
        return found[0][0].rows[found[0][1] :][: run.pairs] if len(found) == 1 else None


_ADD_IT = "Add that play, and merge again."


def _pair_hashes(pairs: PairTable) -> Hashes:
    """A hash of each pair's values, time and action."""
    # A range's bounds depend on the other logs, and its number is among the features.
    cells = ([c for c in Action.parse(text).values if c and not is_range(c)] for text in pairs.actions)
    actions = [_mixed(_number_hashes(np.array(list(map(_as_number, own)), float))).sum() for own in cells]
    hashes = _number_hashes(pairs.t) + np.array([*actions, 0], np.uint64)[pairs.action.data]
    for column in pairs.columns:
        hashes += _number_hashes(_numbers(column))
    return _mixed(hashes)


def _numbers(column: Column) -> Floats:
    return column.data if column.is_number else column.map_codes(map(_as_number, column.feature.values), np.nan, float)


def _as_number(text: str) -> float:
    if (number := parse_number(text)) is not None:
        return number
    return float(zlib.crc32(text.encode()) if (flag := parse_boolean(text)) is None else flag)


def _number_hashes(numbers: Floats) -> Hashes:
    """0 for a missing one, so that a column which another log brought adds nothing."""
    return np.where(np.isnan(numbers), np.uint64(0), _mixed((numbers + 0.0).view(np.uint64)))


def _mixed(bits: Hashes) -> Hashes:
    """SplitMix64's output function."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
