"""The verdicts to export, whatever the format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from mimica.companion import Companion
from mimica.data.column_mapping import ColumnMapping
from mimica.data.conditions import OneOf
from mimica.data.derived import comes_from
from mimica.data.events import Verdict, actions_named, features_tested
from mimica.data.values import State
from mimica.data.wording import count, listing, reach_words
from mimica.readers.verdict_file import VERSION, VerdictRecord, checksum
from mimica.session.sharing.saving import shareable_verdicts
from mimica.teaching.small_scopes import was_exact
from mimica.util.errors import MimicError


class VerdictRow(NamedTuple):
    """One verdict: its cells under the reader's `WORDS`, its state, and the record that restores it exactly."""

    words: tuple[str | None, ...]
    state: State
    record: dict[str, Any]


@dataclass(frozen=True)
class VerdictExport:
    rows: list[VerdictRow]
    warnings: list[str]

    def __len__(self) -> int:
        return len(self.rows)


def verdicts_of(companion: Companion) -> VerdictExport:
    """Prepare a companion's verdicts for export, without conditions on ignored columns."""
    config = companion.config
    if not config.verdicts:
        raise MimicError(
            "There are no verdicts to export. They are kept in a session, never in a log: give the session's name, "
            "or approve or reject an action first."
        )
    verdicts, warnings = shareable_verdicts(companion)
    others = {"rule": len(config.rules), "mute": len(config.mutes)}
    if left_out := [count(n, noun) for noun, n in others.items() if n]:
        warnings.insert(0, f"This leaves out {listing(left_out)}. To pass on everything, save the teaching.")
    names = _own_names(verdicts, companion)
    return VerdictExport([_row(verdict, companion, names) for verdict in verdicts], warnings)


def _own_names(verdicts: Sequence[Verdict], companion: Companion) -> ColumnMapping:
    """The names that were given, less those of features and actions that only other characters have."""
    mapping = companion.config.mapping
    if not companion.rows.is_subset:
        return mapping
    features = {*companion.recorded.by_name, *features_tested(verdicts), *(n for v in verdicts for n in v.state)}
    actions = {*companion.as_sent.actions, *companion.for_part("").recorded.actions, *actions_named(verdicts)}
    tests = (each for verdict in verdicts for some in verdict.condition_lists for each in some)
    labels = {text for each in tests if isinstance(each, OneOf) for text in each.values}
    labels |= {text for verdict in verdicts for text in verdict.state.values() if isinstance(text, str)}
    return ColumnMapping(
        names=tuple(
            (column, name)
            for column, name in mapping.names
            if any(comes_from(each, {name}) for each in features) or companion.derived_among([name])
        ),
        action_names=tuple(
            (action, name) for action, name in mapping.action_names if action in actions or name in labels
        ),
    )


def _row(verdict: Verdict, companion: Companion, names: ColumnMapping) -> VerdictRow:
    config, label = companion.config, companion.label
    words = (
        verdict.verdict,
        label(verdict.action),
        verdict.instead and label(verdict.instead),
        _reach(verdict, companion),
    )
    record = VerdictRecord(
        VERSION,
        msgspec.structs.replace(verdict, row=None, decision=None, provisional=False),
        checksum(words),
        verdict.id in config.trained_verdicts,
        names.names,
        names.action_names,
        companion.layout.cell_names,
    )
    return VerdictRow(words, verdict.state, msgspec.to_builtins(record))


def _reach(verdict: Verdict, companion: Companion) -> str:
    if was_exact(verdict, companion.features):
        return "in this state"
    where = reach_words(verdict.reach, companion.label.switches)
    if verdict.has_next_choice:
        return f"{where}; away from this state it takes its next choice instead"
    actions = list(dict.fromkeys(companion.label(branch.action) for branch in reversed(verdict.stand_in)))
    return where + f"; there it does {listing(actions, 'or')} instead" * bool(actions)
