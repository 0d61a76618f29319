"""Bringing exported verdicts into a session."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mimica.core.errors import MimicError, Progress
from mimica.core.events import DRAFT, Retrain, Verdict
from mimica.core.labels import Labels
from mimica.core.reading import Reading
from mimica.core.wording import count, listing
from mimica.feedback.ignoring import without_columns
from mimica.readers.verdict_file import VerdictFile, VerdictRecord
from mimica.session.companion import Companion
from mimica.session.drafts import actions_by_given_name
from mimica.session.session import Session
from mimica.session.standing import Standing


class Added(NamedTuple):
    verdicts: int
    sentence: str
    warnings: list[str]


def import_verdicts(session: Session, file: VerdictFile, progress: Progress | None = None) -> Added:
    """Each one that is not in force already is added with the reach that it had, as a change of its own."""
    session.claim()
    companion = session.acting()
    verdicts = [_in_our_names(record, companion) for record in file.records]
    warnings = [*file.warnings, *_misfits(verdicts, companion, file.name)]
    ignored, changes, trained = companion.settings.ignore, list[Verdict | Retrain](), 0
    in_force = Counter(_identity(verdict, ignored) for verdict in companion.verdicts)
    for record, verdict in zip(file.records, verdicts, strict=True):
        in_force[identity := _identity(verdict, ignored)] -= 1
        if in_force[identity] < 0:
            changes.append(replace(verdict, row=companion.row_of(companion.conform(verdict.state))))
            trained = len(changes) if record.trained else trained
    if not (added := len(changes)):
        return Added(0, f"The verdicts in {file.name} are in force already, so nothing was added.", warnings)
    retrains = bool(trained) and not companion.settings.frozen
    if retrains:
        changes.insert(trained, Retrain(DRAFT))
    elif trained:
        warnings.append("Some had been trained on, but this session is frozen. Retrain it to have them count as much.")
    session.apply_all(changes, progress)
    known = f", and {len(verdicts) - added:,} had been given already" if added < len(verdicts) else ""
    retrained = " It retrained, as their own session had." * retrains
    undo = "Undo takes it back." if len(changes) == 1 else f"Undo takes that back in {len(changes):,} steps."
    return Added(added, f"Added {count(added, 'verdict')} from {file.name}{known}.{retrained} {undo}", warnings)


def _in_our_names(record: VerdictRecord, companion: Companion) -> Verdict:
    ours, recorded = companion.standing.reading, companion.recorded.by_name
    # A session that was made from an export has the new names as its recorded ones.
    columns = set(map(ours.column_of, recorded))
    theirs = Reading(
        names=tuple(each for each in record.names if each[1] not in columns), action_names=record.action_names
    )
    relabelled = Labels(record.action_names, companion.label.columns).changed_to(ours.action_names, recorded)
    (verdict,) = Standing(verdicts=(record.given,), reading=theirs).renamed(ours, relabelled).verdicts
    meant = actions_by_given_name(companion)
    return replace(
        verdict,
        id=DRAFT,
        action=meant.get(verdict.action, verdict.action),
        instead=verdict.instead and meant.get(verdict.instead, verdict.instead),
        stand_in=tuple(replace(each, action=meant.get(each.action, each.action)) for each in verdict.stand_in),
        row=None,
        decision=None,
        provisional=False,
    )


def _identity(verdict: Verdict, ignored: Collection[str]) -> Hashable:
    """What it does, wherever and whenever it was given. An export holds nothing of the ignored columns."""
    verdict = without_columns(verdict, ignored)
    return verdict.verdict, verdict.action, verdict.instead, frozenset(verdict.state.items()), verdict.reach


def _misfits(verdicts: Sequence[Verdict], companion: Companion, name: str) -> list[str]:
    """A session with no pairs yet cannot tell what fits it."""
    cases, named = companion.recorded, Standing(verdicts=tuple(verdicts))
    in_states = [feature for verdict in verdicts for feature in verdict.state]
    if not len(cases):
        return []
    if in_states and cases.columns and cases.by_name.keys().isdisjoint(in_states):
        raise MimicError(
            f"The verdicts in {name} are about other features, such as “{in_states[0]}”, than this session has. "
            "Import them into a session of the same game."
        )
    known = {*cases.by_name, *(each.name for each in companion.derived_among(named.features_named))}
    warnings = []
    if features := [f"“{each}”" for each in named.features_named if each not in known]:
        warnings.append(
            f"This session has no {listing(features, 'or', most=5)}, which will count as missing, so some verdicts "
            "will reach other states than they did. If it has another name here, rename it and import them again."
        )
    if actions := [f"“{each}”" for each in dict.fromkeys(named.actions_named) if each not in cases.actions]:
        warnings.append(
            f"The verdicts name {listing(actions, most=5)}, which no pair here has. Check that the action is the "
            "same column."
        )
    return warnings
