"""A bookmark, as a report shows it."""

from dataclasses import dataclass

from mimica.core.bookmarks import Bookmark
from mimica.core.errors import MimicError, Progress
from mimica.evaluation.comparison import Comparison, compare
from mimica.export.ignored import NOT_SHOWN, IgnoredColumns
from mimica.export.report.maps import Map, map_of, picture_of
from mimica.export.report.withholding import withheld
from mimica.session import Session
from mimica.session.moments import Moments
from mimica.session.points import Side, side_at, taught_words
from mimica.session.telling import Telling, tell
from mimica.session.tour import place_of, teller_of


@dataclass(frozen=True)
class Exhibit:
    caption: str
    remark: str
    """Which companion it is, or why none can be shown."""
    tellings: tuple[Telling, ...] = ()
    """Two for a comparison."""
    comparison: Comparison | None = None
    map: Map | None = None
    picture: str = ""

    @property
    def actions(self) -> list[str]:
        told = [action for each in self.tellings for action in (each.action, *(p.action for p in each.paths)) if action]
        return [*told, *(self.comparison.actions if self.comparison else ())]


def exhibit_of(bookmark: Bookmark, session: Session, reported: Side, moments: Moments, progress: Progress) -> Exhibit:
    if (place := place_of(bookmark, moments)) is None:
        return Exhibit(bookmark.caption, "The recording no longer has this moment.")
    if reported.companion.standing.reading != session.companion.standing.reading:
        return Exhibit(bookmark.caption, "It is left out, since this report reads the columns in another way.")
    (row, edits), ignored = place, IgnoredColumns(reported.companion)
    try:
        side = teller_of(bookmark, session, moments.decided(row))
        before = bookmark.before and side_at(session, bookmark.before, bookmark.before.learner)
    except MimicError as error:
        return Exhibit(bookmark.caption, str(error))
    if before:
        comparison = compare(before, side, moments, progress)
        both = zip(comparison.tellings(row), comparison.sides, strict=True)
        return Exhibit(bookmark.caption, "", tuple(withheld(*each, ignored) for each in both), comparison)
    side.companion.train(progress, [side.learner])
    decision = moments.decide(side.companion, side.learner, row, edits)
    shown = {name: NOT_SHOWN if ignored.covers(name) else value for name, value in edits.items()}
    told = (withheld(tell(decision, side.companion, moments, row, shown, as_acted=side.point is None), side, ignored),)
    unseen = bool(side.point and side.point.held_out is not None)
    which = taught_words(side.companion.standing, reported.companion.standing, side.learner, reported.learner, unseen)
    which = which if side.point else side.title
    remark = f"Shown {which[0].lower()}{which[1:]}."
    at = moments.scenes.place_for(row, float(moments.played.t[row])) if moments.scenes else None
    if at is None:
        return Exhibit(bookmark.caption, remark, told)
    if picture := picture_of((scene := moments.scenes[at]).image or b""):
        return Exhibit(bookmark.caption, remark, told, picture=picture)
    return Exhibit(bookmark.caption, remark, told, map=map_of(scene, moments, row))
