"""What has been taken out of a session, and events renumbered to and from the rows that are left."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from mimica.data.bookmarks import Bookmark
from mimica.data.events import Extent, Merge, ModelUpdated, Mute, Retrain, Verdict
from mimica.data.play_events import DecisionRecord, Episode, Outcome, Scene
from mimica.data.spans import Spans, as_shown, as_stored, row_as_shown, spans_as_shown, spans_as_stored

_Event = TypeVar("_Event")
_Renumber = Callable[[int, Spans], int]


class Removed(NamedTuple):
    """The logs and live runs that are out of a session, with their stored rows and the places of their decisions."""

    keys: frozenset[str] = frozenset()
    rows: Spans = ()
    decisions: Spans = ()

    def shown(self, event: _Event) -> _Event:
        """A stored event, with its rows as they are counted on show. One that names a removed row then names none."""
        return self._renumbered(event, as_shown, row_as_shown, spans_as_shown) if any(self) else event

    def stored(self, event: _Event) -> _Event:
        """An event that counts rows as they are on show, as it is to be stored."""
        return self._renumbered(event, as_stored, _row_as_stored, spans_as_stored) if any(self) else event

    def _renumbered(
        self,
        event: Any,
        count: _Renumber,
        row: Callable[[int | None, Spans], int | None],
        spans: Callable[[Spans, Spans], Spans],
    ) -> Any:
        rows = self.rows
        match event:
            case Extent():
                return Extent(count(event.pairs, rows), event.discards, rows if count is as_shown else ())
            case ModelUpdated() | Retrain():
                return replace(event, extent=self._renumbered(event.extent, count, row, spans))
            case Merge():
                return replace(
                    event, changes=tuple(self._renumbered(each, count, row, spans) for each in event.changes)
                )
            case Verdict():
                return replace(event, row=row(event.row, rows))
            case Mute():
                return replace(event, spans=spans(event.spans, rows))
            case DecisionRecord():
                return replace(event, at=count(event.at, rows))
            case Scene():
                return replace(event, at=count(event.at, rows), asked=count(event.asked, self.decisions))
            case Outcome():
                return replace(event.with_rows(lambda at: count(at, rows)), asked=count(event.asked, self.decisions))
            case Episode():
                began = event.muted_from
                if began is not None and (muted := spans(((began, event.at),), rows)):
                    return replace(event, at=muted[-1][1], muted_from=muted[0][0])
                return replace(
                    event, at=count(event.at, rows), muted_from=None if began is None else count(began, rows)
                )
            case Bookmark():
                point, before = (
                    each and replace(each, pairs=count(each.pairs, rows), held_out=row(each.held_out, rows))
                    for each in (event.point, event.before)
                )
                return replace(event, row=row(event.row, rows), point=point, before=before)
        return event


NOTHING_REMOVED = Removed()


def run_key(row: int, asked: int) -> str:
    """What a live run is known by: how many pairs and decisions were stored before it."""
    return f"run {row} {asked}"


def run_start(key: str) -> list[int] | None:
    """The two numbers in a live run's key. None for a log's."""
    return list(map(int, key.split()[1:])) if key.startswith("run ") else None


def _row_as_stored(shown: int | None, removed: Spans) -> int | None:
    return None if shown is None else as_stored(shown, removed)
