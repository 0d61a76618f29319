"""What the columns dialog is about: a log that is being opened, or the pairs of a session."""

import hashlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

import msgspec

from mimica.core.cases import Cases
from mimica.core.reading import Reading
from mimica.core.schema import Column
from mimica.readers import Table
from mimica.readers.as_read import as_read, every_column, recorded_action
from mimica.readers.names import folded
from mimica.readers.reading import Choices, chosen_reading
from mimica.readers.suspects import likely_action
from mimica.session import screening
from mimica.session.history import History
from mimica.session.importing import rereading


def columns_key(names: Iterable[str]) -> str:
    """The same for logs with the same columns. A game's own action is no column of theirs."""
    plain = sorted(name for name in map(folded, names) if name.partition(".")[0] != "action")
    return hashlib.sha256("\n".join(plain).encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True)
class Outcome:
    cases: Cases
    """With the features under their recorded names."""
    ranged: bool
    set_aside: int = 0
    """How many verdicts and rules would be."""
    screened: Collection[str] | None = None
    """The columns that a session would come to ignore by default. In a new log, all that are no input are."""


@dataclass(frozen=True)
class Subject:
    title: str
    columns: dict[str, Column]
    choices: Choices
    """As things stand, or as they are guessed to be."""
    outcome: Callable[[Choices], Outcome]
    """Raises `MimicError` for choices that cannot be used."""
    is_new: bool
    can_change_action: bool = True


def _unnamed(cases: Cases, reading: Reading) -> Cases:
    return as_read(cases, msgspec.structs.replace(reading, names=()))


def of_table(table: Table, choices: Choices) -> Subject:
    """For a table with no column that is plainly the action."""

    def outcome(chosen: Choices) -> Outcome:
        log = table.to_log(chosen.action, chosen.ignore, chosen.ranges)
        details = msgspec.structs.replace(chosen, action=(), ranges=None)
        return Outcome(
            _unnamed(log.cases, chosen_reading(details, log.cases, Reading(), (), table.name)[0]), bool(log.cuts)
        )

    found = {"ignore": table.find(choices.ignore), "use": table.find(choices.use)}
    guess = msgspec.structs.replace(choices, action=likely_action(table.cases), **found)
    return Subject(table.name, table.cases.by_name, guess, outcome, is_new=True)


def of_session(title: str, history: History, is_live: bool) -> Subject:
    cases, standing = history.recording.cases(), screening.screened_standing(history)
    now, imported_cuts = standing.reading, any(each.cuts for each in history.imports)

    def outcome(chosen: Choices) -> Outcome:
        change = rereading(chosen, history, afresh=True)
        after = standing.after(change) if change else standing
        reading, lost = after.reading, len({*standing.verdicts_and_rules} - {*after.verdicts_and_rules})
        screened = dict(change.screened.ignore if change and change.screened else ())
        ranged = bool(reading.cuts or (imported_cuts and not reading.action))
        return Outcome(_unnamed(cases, reading), ranged, lost, screened)

    action = now.action or recorded_action(cases)
    choices = Choices(
        action,
        tuple(name for name in map(now.column_of, standing.settings.ignore) if name not in action),
        (),
        now.time,
        now.agent,
        now.episode,
        tuple((name, kind.value) for name, kind in now.kinds),
        now.names,
        now.action_names,
    )
    return Subject(title, every_column(cases), choices, outcome, False, not (is_live or len(history.decisions)))
