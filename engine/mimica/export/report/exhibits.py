"""A bookmark, as a report shows it."""

from dataclasses import dataclass

from mimica.analysis.timeline import Timeline
from mimica.analysis.versions import ComparedCompanion, side_at, taught_words
from mimica.data.bookmarks import Bookmark
from mimica.export.ignored import NOT_SHOWN, IgnoredColumns
from mimica.export.report.maps import Map, map_of, picture_of
from mimica.export.report.withholding import withheld
from mimica.presentation.comparison import Comparison, compare
from mimica.presentation.slide_content import SlideContent, describe_moment
from mimica.presentation.tour import place_of, teller_of
from mimica.session import Session
from mimica.util.errors import MimicError, Progress


@dataclass(frozen=True)
class Exhibit:
    caption: str
    remark: str
    """Which companion it is, or why none can be shown."""
    tellings: tuple[SlideContent, ...] = ()
    """Two for a comparison."""
    comparison: Comparison | None = None
    map: Map | None = None
    picture: str = ""

    @property
    def actions(self) -> list[str]:
        told = [action for each in self.tellings for action in (each.action, *(p.action for p in each.paths)) if action]
        return [*told, *(self.comparison.actions if self.comparison else ())]


def exhibit_of(
    bookmark: Bookmark, session: Session, reported: ComparedCompanion, timeline: Timeline, progress: Progress
) -> Exhibit:
    if (place := place_of(bookmark, timeline)) is None:
        return Exhibit(bookmark.caption, "The recording no longer has this moment.")
    if reported.companion.config.mapping != session.companion.config.mapping:
        return Exhibit(bookmark.caption, "It is left out, since this report reads the columns in another way.")
    (row, edits), ignored = place, IgnoredColumns(reported.companion)
    try:
        side = teller_of(bookmark, session, timeline.decided(row))
        before = bookmark.before and side_at(session, bookmark.before, bookmark.before.learner)
    except MimicError as error:
        return Exhibit(bookmark.caption, str(error))
    if before:
        comparison = compare(before, side, timeline, progress)
        both = zip(comparison.tellings(row), comparison.sides, strict=True)
        return Exhibit(bookmark.caption, "", tuple(withheld(*each, ignored) for each in both), comparison)
    side.companion.train(progress, [side.learner])
    decision = timeline.decide(side.companion, side.learner, row, edits)
    shown = {name: NOT_SHOWN if ignored.covers(name) else value for name, value in edits.items()}
    told = (
        withheld(
            describe_moment(decision, side.companion, timeline, row, shown, as_acted=side.point is None), side, ignored
        ),
    )
    unseen = bool(side.point and side.point.held_out is not None)
    which = taught_words(side.companion.config, reported.companion.config, side.learner, reported.learner, unseen)
    which = which if side.point else side.title
    remark = f"Shown {which[0].lower()}{which[1:]}."
    at = timeline.scenes.place_for(row, float(timeline.played.t[row])) if timeline.scenes else None
    if at is None:
        return Exhibit(bookmark.caption, remark, told)
    if picture := picture_of((scene := timeline.scenes[at]).image or b""):
        return Exhibit(bookmark.caption, remark, told, picture=picture)
    return Exhibit(bookmark.caption, remark, told, map=map_of(scene, timeline, row))
