"""A bookmark, as a report shows it."""

from dataclasses import dataclass

from mimica.analysis.versions import ComparedCompanion, compared_at, version_words
from mimica.data.bookmarks import Bookmark
from mimica.export.ignored import NOT_SHOWN, IgnoredColumns
from mimica.export.report.maps import SceneMap, map_of, map_of_state
from mimica.export.report.pictures import LARGE, ReportPictures
from mimica.export.report.redaction import redacted
from mimica.export.whole_comparison import Timelines, WholeComparison, compare_whole
from mimica.presentation.slide_content import SlideContent, describe_moment
from mimica.presentation.state_map import StateMap
from mimica.presentation.tour import bookmarked_companion, locate_bookmark
from mimica.session import Session
from mimica.util.errors import MimicError, Progress

MOST_EXPLAINED = 4
"""With more outputs than this, a bookmark gives the reason for just the one that was picked."""


@dataclass(frozen=True)
class BookmarkSection:
    """What the report shows of one bookmark."""

    caption: str
    remark: str
    """Which companion it is, or why none can be shown."""
    slides: tuple[SlideContent, ...] = ()
    """One for each output that is explained, or for a comparison, one output's before and after."""
    comparison: WholeComparison | None = None
    others: tuple[str | None, ...] = ()
    """The answers of the outputs that have no slide."""
    map: SceneMap | None = None
    picture: str = ""

    @property
    def actions(self) -> list[str]:
        shown = [action for each in self.slides for action in (each.action, *(p.action for p in each.paths)) if action]
        return [*shown, *(self.comparison.actions if self.comparison else ())]


def bookmark_section(
    bookmark: Bookmark,
    session: Session,
    reported: ComparedCompanion,
    timelines: Timelines,
    pictures: ReportPictures,
    progress: Progress,
) -> BookmarkSection:
    timeline = timelines[picked := reported.companion.layout.output(bookmark.part).name]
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
        whole = compare_whole(before, side, timelines, progress)
        comparison = max(whole.outputs, key=lambda each: (row in each.changed, each.timeline is timeline))
        both = zip(comparison.slides(row), comparison.sides, strict=True)
        shown_both = tuple(redacted(*each, ignored) for each in both)
        return BookmarkSection(bookmark.caption, "", shown_both, whole, picture=pictures.at(row))
    side.companion.train(progress, [side.learner])
    shown = {name: NOT_SHOWN if ignored.covers(name) else value for name, value in edits.items()}
    names = sorted(filter(timelines.__contains__, side.companion.layout.output_names), key=lambda name: name != picked)
    if not names:
        return BookmarkSection(bookmark.caption, "The action had other parts then.")
    sides = {name: side._replace(companion=side.companion.for_part(name)) for name in names}
    decisions = {name: timelines[name].decide(own.companion, side.learner, row, edits) for name, own in sides.items()}

    def slide(name: str) -> SlideContent:
        own, as_acted = sides[name], side.point is None
        return redacted(
            describe_moment(decisions[name], own.companion, timelines[name], row, shown, as_acted), own, ignored
        )

    slides = tuple(map(slide, names if len(names) <= MOST_EXPLAINED else names[:1]))
    others = tuple(decisions[name].answer for name in names[len(slides) :])
    unseen = bool(side.point and side.point.held_out is not None)
    which = version_words(side.companion.config, reported.companion.config, side.learner, reported.learner, unseen)
    which = which if side.point else side.title
    remark = f"Shown {which[0].lower()}{which[1:]}."
    if names[0] == picked:
        companion = reported.companion.for_part(picked)
        now = timeline.decide(companion, reported.learner, row, edits)
        if now.directives and now.answer not in (None, decisions[picked].answer):
            remark += f" As corrected, it now chooses {companion.label(str(now.answer))} here."
    scene_index = timeline.scenes.place_for(row, float(timeline.played.t[row])) if timeline.scenes else None
    picture = pictures.at(row, LARGE)
    if not picture and scene_index is not None:
        picture = pictures.of(pictures.index.of_scene(scene_index), LARGE)
    if picture:
        return BookmarkSection(bookmark.caption, remark, slides, others=others, picture=picture)
    if scene_index is None:
        drawn = map_of_state(StateMap.of(timeline.played, is_hidden=ignored.covers), timeline.state(row) | edits)
        return BookmarkSection(bookmark.caption, remark, slides, others=others, map=drawn)
    scene = timeline.scenes[scene_index]
    return BookmarkSection(bookmark.caption, remark, slides, others=others, map=map_of(scene, timeline, row))
