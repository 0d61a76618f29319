"""Bringing exported verdicts into a session."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mimica.companion.companion import Companion
from mimica.companion.naming import Naming
from mimica.data.actions import NO_KEY, Action
from mimica.data.column_mapping import ColumnMapping
from mimica.data.derived import comes_from
from mimica.data.events import DRAFT, Change, Retrain, SettingsChange, Verdict, actions_named, features_tested
from mimica.data.labels import Labels
from mimica.data.wording import count, listing
from mimica.readers.verdict_file import VerdictFile, VerdictRecord
from mimica.session import default_ignores
from mimica.session.drafts import actions_by_given_name
from mimica.session.session import Session
from mimica.teaching.ignoring import without_columns
from mimica.teaching.small_scopes import is_exact
from mimica.util.errors import MimicError, Progress
from mimica.util.shell import quoted_column


class VerdictImportResult(NamedTuple):
    """How many verdicts were imported, and what to tell the user."""

    verdicts: int
    sentence: str
    warnings: list[str]


def import_verdicts(session: Session, file: VerdictFile, progress: Progress | None = None) -> VerdictImportResult:
    """Add each verdict that is not in force already, with the reach that it had, as a change of its own."""
    session.claim()
    companion = session.of_every_character() if session.characters else session.acting()
    verdicts = [_in_our_names(record, companion) for record in file.records]
    warnings = [*file.warnings, *_mismatch_warnings(verdicts, companion, file.name)]
    ignored, changes, trained = companion.settings.ignore, list[Change](), 0
    in_force = Counter(_identity(verdict, ignored) for verdict in companion.config.verdicts_in_effect)
    for record, verdict in zip(file.records, verdicts, strict=True):
        in_force[identity := _identity(verdict, ignored)] -= 1
        if in_force[identity] < 0:
            changes.append(replace(verdict, row=companion.row_of(companion.prepare_state(verdict.state))))
            trained = len(changes) if record.trained else trained
    if not (added := len(changes)):
        return VerdictImportResult(
            0, f"The verdicts in {file.name} are in force already, so nothing was added.", warnings
        )
    brought_back, left_out = _ignored_but_tested(changes, session, companion)
    if left_out:
        warnings.append(
            f"Some of these verdicts test {_quoted(left_out)}, which you ignore, so they reach fewer states than they "
            f"did. To restore their reach, run: mimica columns SESSION --use {quoted_column(left_out[0])}"
        )
    retrains = bool(trained) and not companion.settings.frozen
    if retrains:
        changes.insert(trained, Retrain(DRAFT, tunes=True))
    elif trained:
        warnings.append("Some had been trained on, but this session is frozen. Retrain it to have them count as much.")
    if brought_back:
        still_ignored = tuple(name for name in ignored if name not in brought_back)
        changes.insert(0, SettingsChange(DRAFT, {"ignore": still_ignored}))
    session.apply_all(changes, progress)
    uses = f" It learns from {_quoted(brought_back)} again, which they test." if brought_back else ""
    known = f", and {len(verdicts) - added:,} had been given already" if added < len(verdicts) else ""
    retrained = " It retrained, as their own session had." * retrains
    undo = "Undo takes it back." if len(changes) == 1 else f"Undo takes that back in {len(changes):,} steps."
    return VerdictImportResult(
        added, f"Added {count(added, 'verdict')} from {file.name}{known}.{uses}{retrained} {undo}", warnings
    )


def _ignored_but_tested(added: Sequence[Change], session: Session, companion: Companion) -> tuple[list[str], list[str]]:
    """The ignored columns that new verdicts test: those ignored by default, and those that the designer ignores.

    A verdict that holds in its own state alone does so without them, and does not count.
    """
    verdicts = [
        each
        for each in added
        if isinstance(each, Verdict) and not is_exact(each, [f for f in companion.features if f.name in each.state])
    ]

    def tested(some: Iterable[Verdict]) -> list[str]:
        features = features_tested(some)
        return [name for name in companion.settings.ignore if any(comes_from(each, {name}) for each in features)]

    if not (columns := tested(verdicts)):
        return [], []
    pending = [] if session.host else default_ignores.pending(session.history)
    suspects = default_ignores.ignored_by_default(session.history.change_log, companion.config, pending)
    by_default = {each.column for each in suspects}
    # A verdict from session formats 1 to 4 goes on testing an ignored column, and so keeps its reach.
    narrowing = tested(verdict for verdict in verdicts if verdict.ignored is not None)
    return [name for name in columns if name in by_default], [name for name in narrowing if name not in by_default]


def _quoted(columns: Sequence[str]) -> str:
    return listing([f"“{name}”" for name in columns], most=5)


def _in_our_names(record: VerdictRecord, companion: Companion) -> Verdict:
    ours, recorded = companion.config.mapping, companion.recorded.by_name
    # A session that was made from an export has the new names as its recorded ones.
    columns = set(map(ours.column_of, recorded))
    names = tuple(each for each in record.names if each[1] not in columns)
    theirs = ColumnMapping(names=names, action_names=record.action_names)
    relabelled = Labels(record.action_names, companion.label.columns, companion.layout).changed_to(
        ours.action_names, recorded
    )
    verdict = Naming(ours, relabelled).shown(Naming(theirs).recorded(record.given))
    meant, layout = actions_by_given_name(companion), companion.layout

    def action(text: str) -> str:
        """With its cells in this session's order."""
        text, theirs = meant.get(text, text), record.parts
        if theirs == layout.cell_names or not theirs or not set(theirs) <= set(layout.cell_names):
            return text
        if text == NO_KEY or layout.setting(text) or layout.is_word(text):
            return text
        cells = dict(zip(theirs, Action.parse(text).values, strict=False))
        return layout.text([cells.get(name, "") for name in layout.cell_names])

    return replace(
        verdict,
        id=DRAFT,
        action=action(verdict.action),
        instead=verdict.instead and action(verdict.instead),
        within=verdict.within and action(verdict.within),
        stand_in=tuple(replace(each, action=action(each.action)) for each in verdict.stand_in),
        row=None,
        decision=None,
        provisional=False,
    )


def _identity(verdict: Verdict, ignored: Collection[str]) -> Hashable:
    """A key for what a verdict does, wherever it was given. An export holds nothing of the ignored columns."""
    verdict = without_columns(verdict, ignored)
    return (
        verdict.verdict,
        verdict.action,
        verdict.instead,
        frozenset(verdict.state.items()),
        verdict.reach,
        verdict.character,
    )


def _mismatch_warnings(verdicts: Sequence[Verdict], companion: Companion, name: str) -> list[str]:
    """Warnings of features and actions that the session lacks. One with no pairs yet gives none."""
    pairs = companion.recorded
    in_states = [feature for verdict in verdicts for feature in verdict.state]
    if not len(pairs):
        return []
    if in_states and pairs.columns and pairs.by_name.keys().isdisjoint(in_states):
        raise MimicError(
            f"The verdicts in {name} are about other features, such as “{in_states[0]}”, than this session has. "
            "Import them into a session of the same game."
        )
    known = {*pairs.by_name, *(each.name for each in companion.derived_among(features_tested(verdicts)))}
    warnings = []
    if features := [f"“{each}”" for each in features_tested(verdicts) if each not in known]:
        warnings.append(
            f"This session has no {listing(features, 'or', most=5)}, which will count as missing, so some verdicts "
            "will reach other states than they did. If it has another name here, rename it and import them again."
        )
    if actions := [f"“{each}”" for each in dict.fromkeys(actions_named(verdicts)) if not _is_known(each, companion)]:
        warnings.append(
            f"The verdicts name {listing(actions, most=5)}, which no pair here has. Check that the action is the "
            "same column."
        )
    return warnings


def _is_known(action: str, companion: Companion) -> bool:
    """Whether some pair has an action's choices and buttons, or it sets one of the action's parts."""
    own = companion.for_part("")
    return bool(companion.layout.setting(action)) or own.output.action_of(action) in own.recorded.actions
