"""Making the events that are left of a damaged session agree with each other.

Mutes, removals and much else name pairs by their rows, so they are numbered again without the pairs that were lost. An
import says how many pairs it had, and a host's training says how many came before it. Where neither tells how many were
lost, the rows after the gap are unsure, and nothing is muted or removed by them.
"""

import sys
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from mimica.data.bookmarks import Bookmark
from mimica.data.events import (
    Change,
    Event,
    LogImported,
    Merge,
    ModelUpdated,
    Mute,
    Retrain,
    RunStarted,
    SourceChange,
    TrainingStarted,
    Verdict,
    VideoChange,
)
from mimica.data.pair_table import Pair, PairTable
from mimica.data.play_events import DecisionRecord, Episode, Outcome, RefusedLine, Scene
from mimica.data.removed import Removed, run_key, run_start
from mimica.data.spans import Spans, as_shown, covers, in_order, spans_as_shown, spans_as_stored
from mimica.data.wording import count
from mimica.storage import codec


@dataclass
class Gap:
    """One row of the file that could not be read."""

    pairs: int | None
    """How many it held, if that is known."""
    may_hold_decisions: bool


class _Losses:
    """Counts pairs, or decisions, as the damaged file did, and notes which of them are lost."""

    def __init__(self) -> None:
        self.total = 0
        self.lost: Spans = ()
        self.unsure: Spans = ()
        self._unmeasured: list[int] = []

    def lose(self, size: int | None) -> None:
        if size is None:
            self._unmeasured.append(self.total)
        else:
            self.lost, self.total = in_order([*self.lost, (self.total, self.total + size)]), self.total + size

    def measure(self, missing: int, is_exact: bool = True) -> None:
        """Note how many were lost, or at least how many, in the gaps whose size was not known."""
        if not self._unmeasured:
            return
        first, last, missing = self._unmeasured[0], self._unmeasured[-1], max(missing, 0)
        moved = ((a, b) if a < first else (a + missing, b + missing) for a, b in self.lost)
        self.lost, self.total, self._unmeasured = in_order([*moved, (first, first + missing)]), self.total + missing, []
        if not is_exact or (missing and first < last):
            self.unsure += ((first, last + missing if is_exact else sys.maxsize),)


def made_consistent(items: list[Event | Gap], name: str) -> list[Event]:
    """The events of the damaged file with this name, on the rows that are left, and with all the pairs learned."""
    digests = _mend_imports(items)
    left = [item for item in items if not isinstance(item, Gap)]
    left = left if len(left) == len(items) else _Renumbering(items, digests, name).events()
    last = next((e for e in reversed(left) if isinstance(e, Pair | PairTable | LogImported | Retrain)), None)
    if isinstance(last, Pair | PairTable):
        left.append(Retrain(max((e.id for e in left if isinstance(e, Change)), default=0) + 1, tunes=True))
    return left


def _mend_imports(items: list[Event | Gap]) -> dict[str, str]:
    """Have no import claim pairs that are gone. Returns what each one's `sha256` now is."""
    digests, losses = dict[str, str](), dict[str | None, tuple[str, ...]]()
    for place, event in enumerate(items):
        if isinstance(event, LogImported):
            kept, warnings = _pairs_before(items, place, event.pairs), losses.get(event.grew_from, ())
            if lost := event.pairs - kept:
                what = f"{count(lost, 'pair')} of {event.name}"
                warnings += (f"{what} could not be rescued. Importing it again adds all it held.",)
            # No file has this for a digest, so neither a log's remains nor its tail vouch for the whole log.
            start = digests.get(event.grew_from or "")
            sha256 = f"incomplete {place}" if lost or start != event.grew_from else event.sha256
            digests[event.sha256], losses[event.sha256] = sha256, warnings
            warnings = (*event.warnings, *warnings)
            items[place] = replace(event, sha256=sha256, grew_from=start, pairs=kept, warnings=warnings)
    return digests


def _pairs_before(items: list[Event | Gap], place: int, pairs: int) -> int:
    """How many of an import's pairs are in the rows before it. Each of those that is lost is given its size."""
    kept = 0
    while pairs > 0 and (place := place - 1) >= 0:
        if isinstance(item := items[place], PairTable):
            kept, pairs = kept + min(len(item), pairs), pairs - len(item)
        elif isinstance(item, Gap) and item.pairs is None:
            item.pairs, item.may_hold_decisions = pairs % codec.CHUNK_PAIRS or codec.CHUNK_PAIRS, False
            pairs -= item.pairs
        else:
            break
    return kept


def _losses_in(items: list[Event | Gap]) -> tuple[_Losses, _Losses]:
    """Those of pairs, and those of decisions."""
    pairs, decisions, most_pairs, most_decisions = _Losses(), _Losses(), 0, 0
    at_training: int | None = None
    for item in items:
        match item:
            case Gap():
                pairs.lose(item.pairs)
                decisions.lose(None if item.may_hold_decisions else 0)
                at_training = None
            case Pair() | PairTable():
                pairs.total += len(item) if isinstance(item, PairTable) else 1
            case TrainingStarted():
                at_training = pairs.total
            case ModelUpdated() | Retrain() if item.extent:
                if at_training is not None:
                    pairs.measure(item.extent.pairs - at_training)
                at_training, most_pairs = None, max(most_pairs, item.extent.pairs)
            case RunStarted():
                decisions.measure(item.asked - decisions.total)
            case DecisionRecord() | Episode():
                decisions.total += isinstance(item, DecisionRecord)
                most_pairs = max(most_pairs, item.at)
            case Scene() | Outcome():
                most_pairs, most_decisions = max(most_pairs, item.at), max(most_decisions, item.asked)
            case SourceChange(decisions=[(_, end)]):
                most_decisions = max(most_decisions, end)
    pairs.measure(most_pairs - pairs.total, is_exact=False)
    decisions.measure(most_decisions - decisions.total, is_exact=False)
    return pairs, decisions


class _Renumbering:
    """Numbers the events again. A change that can no longer be placed stays without effect, since steps are counted."""

    def __init__(self, items: list[Event | Gap], digests: dict[str, str], name: str) -> None:
        pairs, decisions = _losses_in(items)
        self._items, self._digests, self._name = items, digests, name
        self._lost, self._unsure = Removed(rows=pairs.lost, decisions=decisions.lost), pairs.unsure
        self._log_rows: dict[str, tuple[int, int]] = {}
        self._warnings: list[str] = []

    def events(self) -> list[Event]:
        events, rows = list[Event](), 0
        for item in self._items:
            rows += len(item) if isinstance(item, PairTable) else isinstance(item, Pair)
            if isinstance(item, LogImported):
                self._log_rows[item.sha256] = rows - item.pairs, rows
            # A step in a gap's place keeps the pairs on its two sides in separate tables. They may be of two runs.
            events.append(TrainingStarted() if isinstance(item, Gap) else self._renumbered(item))
        return [
            *(RefusedLine(self._name, 0, "lost", each, kept=True) for each in dict.fromkeys(self._warnings)),
            *events,
        ]

    def _row(self, row: int) -> int:
        return as_shown(row, self._lost.rows)

    def _asked(self, asked: int) -> int:
        return as_shown(asked, self._lost.decisions)

    def _sure(self, spans: Spans) -> Spans:
        return spans_as_stored(spans_as_shown(spans, self._unsure), self._unsure) if self._unsure else in_order(spans)

    def _key(self, key: str) -> str | None:
        """What a log or a live run is now known by. None if it cannot be told."""
        if (start := run_start(key)) is None:
            return self._digests.get(key)
        return run_key(self._row(start[0]), self._asked(start[1])) if self._is_sure_edge(start[0]) else None

    def _is_sure_edge(self, row: int) -> bool:
        return not any(first < row < end for first, end in self._unsure)

    def _renumbered(self, event: Any) -> Any:
        match event:
            case Merge():
                return replace(event, changes=tuple(map(self._renumbered, event.changes)))
            case ModelUpdated() | Retrain() if event.extent:
                return replace(event, extent=replace(event.extent, pairs=self._row(event.extent.pairs)))
            case RunStarted():
                return replace(event, asked=self._asked(event.asked))
            case Mute():
                return self._mute(event)
            case SourceChange():
                return self._removal(event)
            case VideoChange():
                marks = (each for each in event.marks if not covers(self._unsure + self._lost.rows, each.row))
                left = tuple(replace(each, row=self._row(each.row)) for each in marks)
                return replace(event, key=self._key(event.key) or "", marks=left)
            case Bookmark() if event.point:
                # Steps may be lost too, and then the same number would name another companion.
                event = replace(event, row=None, decision=None)
            case Verdict() | Bookmark() if event.row is not None and covers(self._unsure, event.row):
                event = replace(event, row=None)
            case Episode(muted_from=int(began)) if self._sure(span := ((began, event.at),)) != in_order(span):
                self._warnings.append("Some episodes that a game discarded could not be found again, and now teach.")
                event = replace(event, muted_from=event.at)
        return self._lost.shown(event)

    def _mute(self, mute: Mute) -> Mute:
        logs = tuple(self._digests.get(each, each) for each in mute.logs)
        if logs and all(each in self._log_rows for each in logs):
            return replace(mute, logs=logs, spans=in_order(self._log_rows[each] for each in logs))
        if (sure := self._sure(mute.spans)) != in_order(mute.spans):
            self._warnings.append(f"The mute of {mute.title} could not find all its pairs again. Mute them anew.")
        return replace(mute, logs=logs, spans=spans_as_shown(sure, self._lost.rows))

    def _removal(self, change: SourceChange) -> SourceChange:
        if (key := self._key(change.key)) is None or not all(self._is_sure_edge(end) for _, end in change.rows):
            if not change.restores:
                self._warnings.append(
                    f"{change.name} had been removed, and what is left of it is back. Remove it anew."
                )
            return SourceChange(change.id, change.name, change.key, restores=True)
        rows = tuple((self._row(first), self._row(end)) for first, end in change.rows)
        decisions = tuple((self._asked(first), self._asked(end)) for first, end in change.decisions)
        return replace(change, key=key, rows=rows, decisions=decisions)
