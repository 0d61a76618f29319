"""The verdicts to export, whatever the format."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from mimica.companion import Companion
from mimica.data.events import Verdict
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
    return VerdictExport([_row(verdict, companion) for verdict in verdicts], warnings)


def _row(verdict: Verdict, companion: Companion) -> VerdictRow:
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
        config.mapping.names,
        config.mapping.action_names,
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
