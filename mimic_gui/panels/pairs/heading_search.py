"""Finding pairs by the table's own columns, as in "would heal and who is Ann and when > 1:30"."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mimic_gui.panels.pairs.part_search import rows_with, split_settings
from mimic_gui.state.workspace import Workspace
from mimica.data.number_formats import typed_number
from mimica.data.pair_table import Mark
from mimica.data.schema import Floats, Mask
from mimica.teaching.condition_parser import PairFilter, parse_search, split_sign
from mimica.util.errors import MimicError, suggest

EXAMPLES = {
    "would": "would heal",
    "action": "action is not wait",
    "who": "who is player",
    "when": "when > 1:30",
    "pair": "pair < 200",
    "file": "file is monday",
}
"""One for each heading."""
_JOINER = re.compile(r"(\s+(?:and|while)\s+|\s+when\s+(?![<>=!≤≥≠]|is\s)|,\s+|;)", re.IGNORECASE)
_HEADING = re.compile(rf"\s*(?:(?:it|(?:the )?companion) (?=would))?({'|'.join(EXAMPLES)})\b(.*)", re.IGNORECASE)
_TESTS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "=": np.equal,
    "!=": np.not_equal,
}


class Clause(NamedTuple):
    """What a search asks of one column."""

    heading: str
    sign: str
    value: str

    @property
    def names_action(self) -> bool:
        return self.heading in ("would", "action") and self.sign == "="

    def refusal(self) -> MimicError:
        return MimicError(f"To search the {self.heading.title()} column, type it as in “{EXAMPLES[self.heading]}”.")


def split_headings(text: str, workspace: Workspace) -> tuple[list[Clause], str]:
    """The clauses that begin with a heading, and the rest of the text. A feature or action of that name comes first."""
    clauses, rest, pieces = [], "", ["", *_JOINER.split(text)]
    for joiner, piece in zip(pieces[::2], pieces[1::2], strict=True):
        if (found := _HEADING.fullmatch(piece)) and not _has_other_meaning(piece, workspace):
            sign, value = split_sign(re.sub(r"^\s*not\s", "!= ", found[2], flags=re.IGNORECASE))
            clauses.append(Clause(found[1].lower(), sign or "=", value))
        else:
            rest += joiner * bool(rest) + piece
    return clauses, rest


def _parse(text: str, workspace: Workspace) -> PairFilter:
    doc = workspace.doc
    return parse_search(text, doc.pairs, doc.label, doc.companion.config.mapping.names)


def _has_other_meaning(piece: str, workspace: Workspace) -> bool:
    said = piece.strip().casefold()
    names = (name.casefold() for name in workspace.doc.pairs.by_name)
    if any(said.startswith(name) and split_sign(said[len(name) :])[0] for name in names):
        return True
    try:
        _parse(split_settings(piece, workspace.doc)[1], workspace)
    except MimicError:
        return False
    return True


def actions_named(clause: Clause, workspace: Workspace) -> list[str]:
    """The actions, or the settings of a part, that a clause about Action or Would names."""
    doc = workspace.doc
    if settings := split_settings(clause.value, doc)[0]:
        return [each.text for each in settings]
    return [doc.output.named(each) or each for each in _parse(clause.value, workspace).actions or ()]


def rows_for(clause: Clause, workspace: Workspace) -> Mask:
    """The rows that fit a clause. One that makes no sense raises, with an example."""
    if not clause.value:
        raise clause.refusal()
    found = _FINDERS[clause.heading](clause, workspace)
    return np.pad(found, (0, len(workspace.doc.pairs) - len(found)))


def _number(text: str) -> float:
    try:
        return typed_number(text)
    except MimicError:
        return math.nan


def _compared(values: Floats, clause: Clause, number: float) -> Mask:
    if not math.isfinite(number):
        raise clause.refusal()
    found: Mask = _TESTS[clause.sign](values, number) & ~np.isnan(values)
    return found


def _or_not(found: Mask, clause: Clause) -> Mask:
    if clause.sign not in ("=", "!="):
        raise clause.refusal()
    return found if clause.sign == "=" else ~found


def _by_action(clause: Clause, workspace: Workspace) -> Mask:
    """While a game is attached, Would goes by what the companion did."""
    doc, answers = workspace.doc, workspace.answers
    by_answer = clause.heading == "would" and not doc.is_live
    column = answers.column(doc.output.name) if by_answer else doc.pairs.action
    known = np.arange(len(column.data)) < answers.count if by_answer else np.ones(len(column.data), bool)
    if clause.heading == "would" and doc.is_live:
        known &= doc.timeline.is_decision
    if by_answer and clause.value.casefold() == "action":
        return _or_not(~answers.differs(), clause) & known
    if column.amounts is not None and math.isfinite(number := _number(clause.value)):
        return _compared(column.amounts, clause, number) & known
    if settings := split_settings(clause.value, doc)[0]:
        return _or_not(rows_with(settings, workspace, by_answer)[: len(known)], clause) & known
    if (actions := _parse(clause.value, workspace).actions) is None:
        raise clause.refusal()
    codes = [code for code, action in enumerate(doc.pairs.actions) if action in actions]
    return _or_not(np.isin(column.data, codes), clause) & known


def _by_name(clause: Clause, names: Sequence[str]) -> list[int]:
    """The places of the names that are what was typed, or failing that, of those that contain it."""
    wanted, folded = clause.value.casefold(), [name.casefold() for name in names]
    is_whole = wanted in folded
    if places := [place for place, name in enumerate(folded) if (name == wanted if is_whole else wanted in name)]:
        return places
    raise MimicError(f"The {clause.heading.title()} column has no “{clause.value}”. {suggest(clause.value, names)}")


def _by_who(clause: Clause, workspace: Workspace) -> Mask:
    played = workspace.doc.timeline.played
    places = _by_name(clause, ["Player", "Companion", *played.agent.feature.values])
    roles = played.marked(Mark.COMPANION).astype(int)
    agents = [place - 2 for place in places if place >= 2]
    return _or_not(np.isin(roles, places) | np.isin(played.agent.data, agents), clause)


def _by_file(clause: Clause, workspace: Workspace) -> Mask:
    timeline = workspace.doc.timeline
    logs, sources = timeline.own_logs, np.full(len(timeline), -1)
    sources[timeline.pair_rows] = len(logs)
    for place, log in enumerate(logs):
        sources[timeline.pair_rows[log.first : log.end]] = place
    return _or_not(np.isin(sources, _by_name(clause, [*(log.name for log in logs), "live play"])), clause)


def _by_pair(clause: Clause, workspace: Workspace) -> Mask:
    timeline = workspace.doc.timeline
    numbers = np.full(len(timeline), np.nan)
    numbers[timeline.pair_rows] = timeline.own.all_in_session(np.arange(len(timeline.pair_rows)))
    return _compared(numbers, clause, _number(clause.value.replace(",", "")))


def _by_time(clause: Clause, workspace: Workspace) -> Mask:
    """A whole number of seconds is compared with the times as they are shown, which have no fractions."""
    times = workspace.doc.timeline.played.t
    if not np.isfinite(times).any():
        raise MimicError(f"This recording has no times. Search by number, as in “{EXAMPLES['pair']}”.")
    seconds = 0.0
    for part in clause.value.split(":"):
        seconds = 60 * seconds + _number(part)
    return _compared(np.trunc(times) if seconds.is_integer() else times, clause, seconds)


_FINDERS: dict[str, Callable[[Clause, Workspace], Mask]] = {
    "would": _by_action,
    "action": _by_action,
    "who": _by_who,
    "when": _by_time,
    "pair": _by_pair,
    "file": _by_file,
}
