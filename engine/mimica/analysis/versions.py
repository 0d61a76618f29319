"""Other versions of the companion: before a change, before all teaching, or in another session."""

import itertools
from typing import Literal, NamedTuple

import msgspec

from mimica.companion.companion import Companion
from mimica.companion.config import CompanionConfig
from mimica.data.bookmarks import CompanionVersion
from mimica.data.events import DRAFT, Change, Extent, MappingChange, SourceChange, VideoChange, parts_of
from mimica.data.wording import change_words, count
from mimica.learners import LEARNERS
from mimica.session.session import Session
from mimica.util.errors import MimicError

MOST_LISTED = 20
BEFORE_TEACHING, AS_IT_IS_NOW = "Before teaching", "As it is now"
UNSEEN = "trained without this part of the recording"
OTHER_ACTIONS = (
    "That companion is from when other columns were the action, so its answers mean nothing here. Choose those "
    "columns again to see it."
)

VersionSpec = Literal["now", "untaught"] | int | CompanionVersion
"""Names a version. A number stands for just before the change with that id."""


class ComparedCompanion(NamedTuple):
    """One of two companions to compare."""

    companion: Companion
    learner: str
    title: str
    point: CompanionVersion | None
    """None for another session's companion."""


def current_version(session: Session, learner: str) -> CompanionVersion:
    trained = session.acting().config.trained
    return CompanionVersion(session.history.change_log.version, trained.pairs, trained.discards, learner)


def config_of(session: Session, version: CompanionVersion) -> CompanionConfig:
    """The configuration of a version. Refused if other columns were the action then."""
    then, now = session.config_at(version.model, as_acted=False), session.acting().config
    recorded = session.history.recording.extent
    # A rescued session may have lost some of the pairs.
    learned = Extent(min(version.pairs, recorded.pairs), min(version.discards, recorded.discards), recorded.removed)
    if then.mapping.actions_key != now.mapping.actions_key:
        raise MimicError(OTHER_ACTIONS)
    if then.trained != learned:
        then = then.trained_to(learned)
    return then.without_interventions() if version.untaught else then


def companion_at(session: Session, version: CompanionVersion) -> Companion:
    config, acting = config_of(session, version), session.acting()
    whole = (
        acting.with_config(config) if config.trained == acting.config.trained else session.companion_with_config(config)
    )
    return held_out_at(whole, version)


def held_out_at(whole: Companion, version: CompanionVersion) -> Companion:
    """`whole`, or its held-out companion if the version names one."""
    row = None if version.held_out is None else whole.rows.own(version.held_out)
    return whole if row is None or row >= len(whole.blocks) else whole.holding_out(int(whole.blocks[row]))


def latest_changes(session: Session) -> dict[int, str]:
    """The latest changes that are in force, by id and in words, newest first."""
    change_log, label = session.history.change_log, session.companion.label
    return {
        change: change_words(change_log.changes[change], label)
        for change in change_log.undoable[: -MOST_LISTED - 1 : -1]
        if not isinstance(change_log.changes[change], SourceChange | VideoChange)
    }


def compared_at(session: Session, when: VersionSpec, learner: str) -> ComparedCompanion:
    """The companion of a version, with a title for a comparison."""
    if isinstance(when, CompanionVersion):
        companion, now = companion_at(session, when), session.acting().config
        title = BEFORE_TEACHING if when.untaught else _version_words(companion.config, now)
        return ComparedCompanion(companion, when.learner, title, when)
    if isinstance(when, int):
        version, title = _version_before(session, when, learner)
    else:
        version = msgspec.structs.replace(current_version(session, learner), untaught=when == "untaught")
        title = BEFORE_TEACHING if version.untaught else "Now"
    return ComparedCompanion(companion_at(session, version), learner, title, version)


def _version_before(session: Session, change: int, learner: str) -> tuple[CompanionVersion, str]:
    """The version from just before a change, or before the merge of teaching that brought it, and its title."""
    change_log = session.history.change_log
    for model, (step, recorded) in enumerate(change_log.steps):
        if any(isinstance(each, Change) and each.id == change for each in (step, *parts_of(step))):
            assert isinstance(step, Change)
            if isinstance(step, SourceChange):
                raise MimicError(f"Change {change} is about {step.name}. To see what a log changes, mute it instead.")
            config = change_log.at(model).without(change_log.removed).config()
            learned = config.trained if config.settings.frozen else change_log.removed.shown(recorded)
            title = f"Before “{change_words(step, session.companion.label)}”"
            return CompanionVersion(model, learned.pairs, learned.discards, learner), title
    latest = f"Its latest is {change_log.next_id - 1}" if change_log.changes else "Nothing has been changed yet"
    raise MimicError(f"There is no change {change} in this session. {latest}.")


def compared_from_session(other: Session, name: str, learner: str, like: Companion) -> ComparedCompanion:
    """Another session's companion, under the names that features and actions have in this one."""
    other.character = like.config.character
    config, ours = other.acting().config, like.config.mapping.merged
    theirs = (merge for merge in config.mapping.merged if set(merge).isdisjoint(itertools.chain(*ours)))
    mapping = msgspec.structs.replace(config.mapping, merged=(*ours, *theirs))
    config = config.with_change(MappingChange(DRAFT, mapping, tuple(map(mapping.name_of, config.ignored_columns))))
    companion = other.companion_with_config(other.named_like(config, like.config.mapping))
    if not companion.pair_count:
        raise MimicError(f"{name} holds no pairs, so it has no companion to compare. Choose another session.")
    if companion.features and like.recorded.by_name.keys().isdisjoint(each.name for each in companion.features):
        raise MimicError(f"{name} shares no feature with this recording. Choose a session of the same game.")
    return ComparedCompanion(companion, learner, name, None)


def version_words(
    shown: CompanionConfig, now: CompanionConfig, learner: str, learner_now: str, unseen: bool = False
) -> str:
    """Words that say which version is shown, for someone who has never seen Mimic."""
    words = _version_words(shown, now) + ", as bookmarked" * _is_taken_back(shown, now)
    if unseen:
        words = UNSEEN.capitalize() if words == AS_IT_IS_NOW else f"{words}, {UNSEEN}"
    return words if learner == learner_now else f"{words}, but using {LEARNERS[learner].title}"


def _is_taken_back(shown: CompanionConfig, now: CompanionConfig) -> bool:
    return len(shown.interventions_not_in(now)) == len(shown.interventions) > 0


def _version_words(shown: CompanionConfig, now: CompanionConfig) -> str:
    if (shown.teaching, shown.model_key) == (now.teaching, now.model_key):
        return AS_IT_IS_NOW
    if not (made := shown.interventions):
        return BEFORE_TEACHING if now.interventions else "As it was when bookmarked"
    return f"After {count(len(made), 'correction')}"
