"""Carrying what was taught on a log over to an edited copy of that log."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import asdict, replace

from mimica.companion.companion import Companion
from mimica.companion.config import CompanionConfig
from mimica.data.apply_mapping import apply_mapping, every_column, recorded_action
from mimica.data.column_mapping import ColumnMapping, Cuts
from mimica.data.derived import derived_among
from mimica.data.events import (
    DRAFT,
    Change,
    Directive,
    MappingChange,
    Mute,
    Retrain,
    Rule,
    SettingsChange,
    Verdict,
    VideoChange,
)
from mimica.data.schema import Ints
from mimica.data.values import MAX_ACTIONS
from mimica.data.wording import change_words, count, listing, rule_words
from mimica.session import default_ignores, drafts, locations
from mimica.session.importing.row_matching import NO_MATCH, matching_rows
from mimica.session.session import Session
from mimica.teaching.muting import spans_of
from mimica.util.errors import MimicError, Progress, silent

MOST_LISTED = 4
MAX_OPENED = 10
"""How many sessions with the log's name are tried, and as many others. Each takes time to open."""


class EarlierSession(NamedTuple):
    """The session of an earlier version of a log."""

    path: Path
    has: str
    """What was taught in it, in words."""
    log: str
    """The name of the log that it was begun from."""


class CarryOverResult(NamedTuple):
    """What was carried over, as a sentence, and what was not."""

    sentence: str
    left_behind: list[str]
    """Each thing that could not be carried, with the reason."""

    @property
    def words(self) -> str:
        if not self.left_behind:
            return self.sentence
        shown, more = self.left_behind[:MOST_LISTED], len(self.left_behind[MOST_LISTED:])
        return f"{self.sentence} Not carried: {'; '.join(shown)}{f'; and {more:,} more' * bool(more)}."


def teaching_words(config: CompanionConfig) -> str:
    """As in "3 verdicts and 1 rule"."""
    numbers = {"verdict": len(config.verdicts), "rule": len(config.rules), "mute": len(config.mutes)}
    return listing([count(n, noun) for noun, n in numbers.items() if n]) or "settings and choices of columns"


def earlier_session(session: Session, progress: Progress = silent) -> EarlierSession | None:
    """For an untaught session of a log: the latest session of a log with mostly the same pairs, whatever its name.

    One with verdicts, rules or mutes comes before one with only settings, and then one of the same name comes first.
    """
    if _is_taught(session):
        return None
    found, is_unchanged = None, not _has_changes(session)
    similar = locations.sessions_of_similar_logs(session.history.imports, MAX_OPENED)
    paths = [path for path in similar if path != session.path]
    for place, path in enumerate(paths):
        progress("Looking for earlier teaching", place / len(paths))
        try:
            other = Session.open(path)
        except MimicError:
            continue  # That another log's session is damaged must not keep this log from opening.
        is_taught = _is_taught(other)
        has_more = is_taught or (not found and _has_changes(other) and is_unchanged)
        if has_more and matching_rows(other.history.recording.pairs(), session.history.recording.pairs()) is not None:
            found = EarlierSession(
                path, teaching_words(other.history.change_log.config()), other.history.imports[0].name
            )
            if is_taught:
                break
    return found


def _has_changes(session: Session) -> bool:
    """Whether any change is in force but those to its videos, which are not carried over."""
    log = session.history.change_log
    return not all(isinstance(log.changes[change], VideoChange) for change in log.undoable)


def _is_taught(session: Session) -> bool:
    return bool(session.verdicts or session.rules or session.mutes)


def carry_over(earlier: Session, session: Session, progress: Progress | None = None) -> CarryOverResult:
    """Add the earlier session's teaching to one with no verdict, rule or mute. The earlier one is only read."""
    session.claim()
    if _is_taught(session):
        raise MimicError("This session has been taught meanwhile. Undo that, then open the log again.")
    plan = _Plan(earlier, session)
    if not (changes := plan.changes()):
        return CarryOverResult("There was nothing that could be carried over.", plan.left_behind)
    session.apply_all(changes, progress)
    config = session.history.change_log.config()
    also = ", with the settings and choices of columns" * _is_taught(session)
    return CarryOverResult(f"Carried over {teaching_words(config)}{also}.", plan.left_behind)


def _whole(session: Session) -> Companion:
    return session.of_every_character() if session.characters else session.companion


class _Plan:
    """Works out the changes that repeat an earlier session's teaching in a new one, and what must be left behind."""

    def __init__(self, earlier: Session, session: Session) -> None:
        self._earlier, self._session, self.left_behind = earlier, session, list[str]()
        self._old, self._sent = _whole(earlier), session.history.recording.pairs()
        self._columns = every_column(self._sent)
        matched = matching_rows(self._old.as_sent, self._sent)
        self._rows = np.full(self._old.pair_count, NO_MATCH) if matched is None else matched
        self._mapping_change = self._choose_columns()
        self._new = _whole(session).with_change(self._mapping_change)

    def changes(self) -> list[Change]:
        then, now = self._old.config, _whole(self._session).config
        is_remapped = (self._mapping_change.mapping, set(self._mapping_change.ignore)) != (
            now.mapping,
            set(now.settings.ignore),
        )
        in_effect = {verdict.id: verdict for verdict in then.verdicts_in_effect}
        verdicts = [self._with_new_row(verdict) for verdict in then.verdicts if self._fits(in_effect[verdict.id])]
        trained = max((place + 1 for place, each in enumerate(verdicts) if each.id in then.trained_verdicts), default=0)
        changes: list[Change] = [self._mapping_change] if is_remapped or self._mapping_change.screened else []
        changes += [*verdicts[:trained], *[Retrain(DRAFT, tunes=True)] * bool(trained), *verdicts[trained:]]
        changes += [replace(rule, replaces=None, place=None) for rule in then.rules if self._fits(rule)]
        changes += filter(None, map(self._mute, then.mutes))
        changes += [SettingsChange(DRAFT, settings)] if (settings := self._settings()) else []
        self._note_the_rest()
        return changes

    def _choose_columns(self) -> MappingChange:
        """The change that restores the earlier session's mapping, for the columns that this log still has."""
        then, now = self._old.config, _whole(self._session).config
        columns = {*self._columns, *(part.name for part in _whole(self._session).layout.parts)}
        columns |= {each.name for each in derived_among(then.mapping.titles, self._sent.by_name)}
        chosen = dict.fromkeys([*then.mapping.roles, *dict(then.mapping.kinds), *dict(then.mapping.names)])
        lacking = (name for name in chosen if name not in columns)
        self.left_behind += [f"the choices for “{name}”, which this log lacks" for name in lacking]
        roles = {role: getattr(then.mapping, role) for role in ("time", "agent", "episode", "character")}
        mapping = replace(
            self._action_as_before(),
            parts=then.mapping.parts,
            default_character=then.mapping.default_character,
            merged=then.mapping.merged,
            merged_actions=then.mapping.merged_actions,
            ends=(then if then.mapping.episode in columns else now).mapping.ends,
            starts=(then if then.mapping.episode in columns else now).mapping.starts,
            kinds=tuple((name, kind) for name, kind in then.mapping.kinds if name in columns),
            names=tuple((name, new) for name, new in then.mapping.names if name in columns and new not in columns),
            **{role: name if name in columns else getattr(now.mapping, role) for role, name in roles.items()},
        )
        read = apply_mapping(self._sent, mapping)
        action_names = tuple(each for each in then.mapping.action_names if each[0] in read.actions)
        used = set(map(then.mapping.column_of, self._old.recorded.by_name)) - set(then.ignored_columns)
        ignored = [*then.ignored_columns, *(name for name in now.ignored_columns if name not in used)]
        names = list(dict.fromkeys(map(mapping.name_of, ignored)))
        known = {*read.by_name, *(each.name for each in derived_among(names, read.by_name))}
        ignore = tuple(name for name in names if name in known)
        change = MappingChange(DRAFT, replace(mapping, action_names=action_names), ignore, read.actions[:MAX_ACTIONS])
        return self._keeping_in_use(change, used)

    def _keeping_in_use(self, change: MappingChange, used: set[str]) -> MappingChange:
        """Extend a change so that no later training ignores a column that the earlier session used."""
        history = self._session.history
        found = dict(default_ignores.find(history.recording, history.change_log.config().with_change(change)))
        kept = used.intersection(found) | default_ignores.chosen_columns(self._earlier.history.change_log, used)
        return default_ignores.with_default_ignores(change, history, sorted(kept))

    def _action_as_before(self) -> ColumnMapping:
        """The earlier action's columns and ranges, or this session's own if the log no longer has them."""
        action, cuts = _action_of(self._earlier)
        if (action, cuts) != _action_of(self._session):
            if all(name in self._columns for name in action):
                return ColumnMapping(action, cuts, axes=self._earlier.companion.config.mapping.axes)
            self.left_behind.append(f"the choice of “{listing(action)}” as the action, which this log lacks")
        now = self._session.companion.config.mapping
        return ColumnMapping(now.action, now.cuts, axes=now.axes)

    def _fits(self, directive: Directive) -> bool:
        """Whether this log has the features that it tests and the actions that it asks for. If not, that is noted."""
        old, new = self._old.recorded, self._new.recorded
        tested = [each.feature for part in directive.condition_lists for each in part]
        known = {*new.by_name, *(each.name for each in self._new.derived_among(tested))}
        lacking = [name for name in tested if name not in known]
        lacking += [self._old.label(a) for a in _asked_for(directive) if a in old.actions and a not in new.actions]
        if lacking:
            if isinstance(directive, Rule):
                what = f"the rule “{rule_words(directive, self._old.label)}”"
            else:
                what = f"the verdict “{change_words(directive, self._old.label)}”"
            self.left_behind.append(f"{what}, as this log has no “{lacking[0]}”")
        return not lacking

    def _with_new_row(self, verdict: Verdict) -> Verdict:
        """The verdict with the row that its pair has in this log, or with none."""
        is_known = verdict.row is not None and verdict.row < len(self._rows)
        row = int(self._rows[verdict.row]) if is_known else NO_MATCH
        return replace(verdict, row=None if row == NO_MATCH else row, decision=None, provisional=False)

    def _mute(self, mute: Mute) -> Mute | None:
        if mute.players:
            if set(mute.players) <= set(drafts.players(self._new)):
                return mute
            self.left_behind.append(f"the mute of {mute.title}, who is not in this log")
            return None
        old = np.concatenate([np.arange(first, min(end, len(self._rows))) for first, end in mute.spans])
        rows = (matched := self._rows[old])[matched != NO_MATCH]
        if lost := len(old) - len(rows):
            self.left_behind.append(f"the mute of {mute.title}, for {count(lost, 'pair')} that changed or went")
        return (
            Mute(DRAFT, _title(mute, self._new, rows), spans_of(rows), character=mute.character) if len(rows) else None
        )

    def _settings(self) -> dict[str, Any]:
        then, now = self._old.settings, asdict(self._new.settings)
        derive = tuple(each.name for each in self._new.derived_among(then.derive))
        self.left_behind += [f"the derived feature “{name}”" for name in then.derive if name not in derive]
        wanted = asdict(then) | {"derive": derive, "ignore": now["ignore"]}
        return {name: value for name, value in wanted.items() if value != now[name]}

    def _note_the_rest(self) -> None:
        history = self._earlier.history
        if aside := len(self._old.config.set_aside):
            self.left_behind.append(f"{aside:,} of the verdicts and rules, which were for other action columns")
        if history.tour:
            self.left_behind.append(count(len(history.tour), "bookmark"))
        spans, is_left = history.imported_spans(), self._rows == NO_MATCH
        for span in (each for each in spans if each.name == spans[0].name):
            is_left[span.first : span.end] = False
        if others := int(is_left.sum()):
            self.left_behind.append(f"{count(others, 'pair')} from other logs or live play")


def _action_of(session: Session) -> tuple[tuple[str, ...], Cuts]:
    """The columns that its action is made of, and their ranges."""
    mapping, sent = session.companion.config.mapping, session.history.recording.pairs()
    if mapping.action:
        return mapping.action, mapping.cuts
    return recorded_action(sent), next((each.cuts for each in session.history.imports if each.cuts), ())


def _asked_for(directive: Directive) -> list[str]:
    """The actions that it may make the companion do."""
    if isinstance(directive, Rule):
        return directive.actions_named if directive.kind == "always" else []
    return [*filter(None, [directive.wanted]), *(branch.action for branch in directive.stand_in)]


def _title(mute: Mute, companion: Companion, rows: Ints) -> str:
    """A mute's title in this log. A stretch's title says where it is, which an edit may have changed."""
    return mute.title if mute.logs else drafts.mute_stretches(companion, rows.tolist()).title
