"""A bookmark, as a report shows it."""

from dataclasses import dataclass

from mimica.analysis.timeline import Timeline
from mimica.analysis.versions import ComparedCompanion, compared_at, version_words
from mimica.data.bookmarks import Bookmark
from mimica.export.ignored import NOT_SHOWN, IgnoredColumns
from mimica.export.report.maps import SceneMap, data_uri, map_of
from mimica.export.report.redaction import redacted
from mimica.presentation.comparison import Comparison, compare
from mimica.presentation.slide_content import SlideContent, describe_moment
from mimica.presentation.tour import bookmarked_companion, locate_bookmark
from mimica.session import Session
from mimica.util.errors import MimicError, Progress


@dataclass(frozen=True)
class BookmarkSection:
    """What the report shows of one bookmark."""

    caption: str
    remark: str
    """Which companion it is, or why none can be shown."""
    slides: tuple[SlideContent, ...] = ()
    """One slide, or two for a comparison."""
    comparison: Comparison | None = None
    map: SceneMap | None = None
    picture: str = ""

    @property
    def actions(self) -> list[str]:
        shown = [action for each in self.slides for action in (each.action, *(p.action for p in each.paths)) if action]
        return [*shown, *(self.comparison.actions if self.comparison else ())]


def bookmark_section(
    bookmark: Bookmark, session: Session, reported: ComparedCompanion, timeline: Timeline, progress: Progress
) -> BookmarkSection:
    if (place := locate_bookmark(bookmark, timeline)) is None:
        return BookmarkSection(bookmark.caption, "The recording no longer has this moment.")
    if reported.companion.config.mapping != session.companion.config.mapping:
        return BookmarkSection(bookmark.caption, "It is left out, since this report reads the columns in another way.")
    (row, edits), ignored = place, IgnoredColumns(reported.companion)
    try:
        side = bookmarked_companion(bookmark, session, timeline.decided(row))
        before = bookmark.before and compared_at(session, bookmark.before, bookmark.before.learner)
    except MimicError as error:
        return BookmarkSection(bookmark.caption, str(error))
    if before:
        comparison = compare(before, side, timeline, progress)
        both = zip(comparison.slides(row), comparison.sides, strict=True)
        return BookmarkSection(bookmark.caption, "", tuple(redacted(*each, ignored) for each in both), comparison)
    side.companion.train(progress, [side.learner])
    decision = timeline.decide(side.companion, side.learner, row, edits)
    shown = {name: NOT_SHOWN if ignored.covers(name) else value for name, value in edits.items()}
    slide = describe_moment(decision, side.companion, timeline, row, shown, as_acted=side.point is None)
    slides = (redacted(slide, side, ignored),)
    unseen = bool(side.point and side.point.held_out is not None)
    which = version_words(side.companion.config, reported.companion.config, side.learner, reported.learner, unseen)
    which = which if side.point else side.title
    remark = f"Shown {which[0].lower()}{which[1:]}."
    scene_index = timeline.scenes.place_for(row, float(timeline.played.t[row])) if timeline.scenes else None
    if scene_index is None:
        return BookmarkSection(bookmark.caption, remark, slides)
    if picture := data_uri((scene := timeline.scenes[scene_index]).image or b""):
        return BookmarkSection(bookmark.caption, remark, slides, picture=picture)
    return BookmarkSection(bookmark.caption, remark, slides, map=map_of(scene, timeline, row))
