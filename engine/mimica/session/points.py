"""The companion at other points than now: before a change, before all teaching, or in another session."""

from typing import Literal, NamedTuple

import msgspec

from mimica.core.bookmarks import Point
from mimica.core.errors import MimicError
from mimica.core.events import Change, Extent
from mimica.core.wording import change_words, count
from mimica.learners import LEARNERS
from mimica.session.companion import Companion
from mimica.session.session import Session
from mimica.session.standing import Standing

MOST_LISTED = 20
BEFORE_TEACHING, AS_IT_IS_NOW = "Before teaching", "As it is now"
UNSEEN = "trained without this part of the recording"
OTHER_ACTIONS = (
    "That companion is from when other columns were the action, so its answers mean nothing here. Choose those "
    "columns again to see it."
)

When = Literal["now", "untaught"] | int | Point
"""A number stands for just before the change with that id."""


class Side(NamedTuple):
    """One of two companions to compare."""

    companion: Companion
    learner: str
    title: str
    point: Point | None
    """None for another session's."""
    is_taken_back: bool = False
    """None of its corrections is in force now."""


def present_point(session: Session, learner: str) -> Point:
    trained = session.acting().standing.trained
    return Point(session.history.ledger.version, trained.pairs, trained.discards, learner)


def standing_of(session: Session, point: Point) -> Standing:
    then, now = session.standing_at(point.model), session.acting().standing
    recorded = session.history.recording.extent
    # A rescued session may have lost some of the pairs.
    learned = Extent(min(point.pairs, recorded.pairs), min(point.discards, recorded.discards))
    if (then.reading.action, then.reading.cuts) != (now.reading.action, now.reading.cuts):
        raise MimicError(OTHER_ACTIONS)
    if then.trained != learned:
        then = then.having_learned(learned)
    return then.uncorrected() if point.untaught else then


def companion_at(session: Session, point: Point) -> Companion:
    standing, acting = standing_of(session, point), session.acting()
    whole = acting.under(standing) if standing.trained == acting.standing.trained else session.companion_under(standing)
    return held_out_at(whole, point)


def held_out_at(whole: Companion, point: Point) -> Companion:
    """The whole companion of a point, or if the point says so, its held-out one."""
    if point.held_out is None or point.held_out >= len(whole.blocks):
        return whole
    return whole.holding_out(int(whole.blocks[point.held_out]))


def latest_changes(session: Session) -> dict[int, str]:
    """Of those in force: in words, the latest first."""
    ledger, label = session.history.ledger, session.companion.label
    return {change: change_words(ledger.changes[change], label) for change in ledger.undoable[: -MOST_LISTED - 1 : -1]}


def side_at(session: Session, when: When, learner: str) -> Side:
    if isinstance(when, Point):
        companion, now = companion_at(session, when), session.acting().standing
        title = BEFORE_TEACHING if when.untaught else _point_words(companion.standing, now)
        return Side(companion, when.learner, title, when, _is_taken_back(companion.standing, now))
    if isinstance(when, int):
        point, title = _before(session, when, learner)
    else:
        point = msgspec.structs.replace(present_point(session, learner), untaught=when == "untaught")
        title = BEFORE_TEACHING if point.untaught else "Now"
    return Side(companion_at(session, point), learner, title, point)


def _before(session: Session, change: int, learner: str) -> tuple[Point, str]:
    ledger = session.history.ledger
    for model, (step, recorded) in enumerate(ledger.steps):
        if isinstance(step, Change) and step.id == change:
            standing = ledger.at(model).standing()
            learned = standing.trained if standing.settings.frozen else recorded
            title = f"Before “{change_words(step, session.companion.label)}”"
            return Point(model, learned.pairs, learned.discards, learner), title
    latest = f"Its latest is {ledger.next_id - 1}" if ledger.changes else "Nothing has been changed yet"
    raise MimicError(f"There is no change {change} in this session. {latest}.")


def side_elsewhere(other: Session, name: str, learner: str, like: Companion) -> Side:
    """Another session's companion, under the names that features and actions have in this one."""
    companion = other.companion_under(other.named_like(other.acting().standing, like.standing.reading))
    if not companion.pair_count:
        raise MimicError(f"{name} holds no pairs, so it has no companion to compare. Choose another session.")
    if companion.features and like.recorded.by_name.keys().isdisjoint(each.name for each in companion.features):
        raise MimicError(f"{name} shares no feature with this recording. Choose a session of the same game.")
    return Side(companion, learner, name, None)


def taught_words(shown: Standing, now: Standing, learner: str, learner_now: str, unseen: bool = False) -> str:
    """Which companion it is, for someone who has never seen Mimic."""
    words = _point_words(shown, now) + ", since taken back" * _is_taken_back(shown, now)
    if unseen:
        words = UNSEEN.capitalize() if words == AS_IT_IS_NOW else f"{words}, {UNSEEN}"
    return words if learner == learner_now else f"{words}, but using {LEARNERS[learner]}"


def _is_taken_back(shown: Standing, now: Standing) -> bool:
    return len(shown.corrections_not_in(now)) == len(shown.corrections) > 0


def _point_words(shown: Standing, now: Standing) -> str:
    if (shown.teaching, shown.basis) == (now.teaching, now.basis):
        return AS_IT_IS_NOW
    if not (made := shown.corrections):
        return BEFORE_TEACHING if now.corrections else "As it was when bookmarked"
    return f"After {count(len(made), 'correction')}"
