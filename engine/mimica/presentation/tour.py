"""Making a bookmark of a moment, and finding that moment again."""

import secrets

from mimica.analysis.timeline import Timeline, learner_of
from mimica.analysis.versions import ComparedCompanion, compared_at
from mimica.data.bookmarks import Bookmark, CompanionVersion
from mimica.data.play_events import DecisionRecord
from mimica.data.values import State
from mimica.learners import DEFAULT_LEARNER
from mimica.session.session import Session
from mimica.util.errors import MimicError

LONGEST_CAPTION = 300
AS_IT_ACTED = "As it happened in the game"


def tidy_caption(caption: str) -> str:
    if len(caption := " ".join(caption.split())) > LONGEST_CAPTION:
        raise MimicError(f"The caption has {len(caption):,} characters, and a slide has room for {LONGEST_CAPTION}.")
    if not caption:
        raise MimicError("The caption is empty. Say in a few words what this moment shows.")
    return caption


def bookmark_of(
    caption: str,
    timeline: Timeline,
    row: int,
    point: CompanionVersion | None,
    edits: State | None = None,
    before: CompanionVersion | None = None,
    part: str = "",
) -> Bookmark:
    """Make a bookmark. `point` is the version to show, or None for as it acted. `before` is for a comparison."""
    record = timeline.decided(row)
    recorded = {timeline.mapping.column_of(name): value for name, value in (edits or {}).items()}
    where = timeline.session_row(row), record.number if record else None
    key, caption = secrets.token_hex(6), tidy_caption(caption)
    return Bookmark(key, caption, *where, recorded, point, before, part=part, character=timeline.character)


def locate_bookmark(bookmark: Bookmark, timeline: Timeline) -> tuple[int, State] | None:
    """A bookmark's row and what-if. None if it is another character's, or the recording no longer has the moment."""
    if bookmark.character and timeline.character and bookmark.character != timeline.character:
        return None
    if (row := timeline.row_of(bookmark.row, bookmark.decision)) is None:
        return None
    return row, timeline.mapping.named(bookmark.edits)


def bookmarked_companion(bookmark: Bookmark, session: Session, record: DecisionRecord | None) -> ComparedCompanion:
    """The companion that a bookmark shows."""
    if bookmark.point or not record:
        return compared_at(session, bookmark.point or "now", DEFAULT_LEARNER)
    return ComparedCompanion(session.companion_at(record.model), learner_of(record), AS_IT_ACTED, None)
