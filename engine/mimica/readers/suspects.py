"""What to tell the designer about columns that give the answer away, or that mean nothing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from mimica.data.column_mapping import Names
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Kind
from mimica.data.wording import listing
from mimica.readers.list_columns import with_its_list
from mimica.readers.non_inputs import Suspect, find_non_inputs
from mimica.readers.non_inputs.evidence import FEWEST_ROWS_UNNAMED
from mimica.readers.packed_text import PACKED, WAY_OUT
from mimica.util.shell import quoted_column

_LATER = re.compile(r"next|future|after|(?<![a-z])new", re.IGNORECASE)
_EARLIER = re.compile(r"last|prev|since|before", re.IGNORECASE)
_BUTTON = re.compile(r"button|btn|key|press", re.IGNORECASE)
CONSTANT = "never changes"
MOST_OF_A_KIND = 3


def suspects(
    pairs: PairTable, skip: Collection[str] = (), part_names: Collection[str] = (), names: Names = ()
) -> list[Suspect]:
    """The columns that are no input, may be none, or never change, leaving out those in `skip`."""
    found = {
        each.column: each for each in find_non_inputs(pairs, skip, doubts=True, part_names=part_names, names=names)
    }
    if len(pairs) >= FEWEST_ROWS_UNNAMED:
        others = (column for column in pairs.columns if column.name not in skip and column.name not in found)
        found |= {column.name: Suspect(column.name, CONSTANT) for column in others if _is_constant(column)}
    return [found[name] for name in pairs.by_name if name in found]


def _by_reason(found: Sequence[Suspect]) -> dict[str, list[str]]:
    names = defaultdict[str, list[str]](list)
    for each in found:
        names[each.reason].append(f"“{each.column}”")
    return names


def warnings_of(found: Sequence[Suspect]) -> Iterator[str]:
    """Warnings about suspect columns that are in use."""
    for each in (each for each in found if each.reason != CONSTANT):
        advice = "It is best ignored" if each.is_certain else "Ignore it, unless the player uses it to decide"
        yield f"“{each.column}” {each.reason}. {WAY_OUT if each.reason == PACKED else advice}."
    if constant := _by_reason(found).get(CONSTANT):
        verb = "changes, so it says" if len(constant) == 1 else "change, so they say"
        yield f"{listing(constant, most=5)} never {verb} nothing, and can be ignored."


def ignored_words(ignored: Sequence[Suspect]) -> str:
    """The one line about the columns that are ignored by default."""
    if len(ignored) == 1:
        return f"Mimic ignores “{ignored[0].column}”, which {ignored[0].reason}."
    kinds = [
        f"{listing(names, most=MOST_OF_A_KIND)} ({reason.removeprefix('is ')})"
        for reason, names in _by_reason(ignored).items()
    ]
    return f"Mimic ignores {listing(kinds)}."


def ignored_note(ignored: Sequence[Suspect], command: str = "") -> str:
    """As `ignored_words`, with the flag that brings a column back, after its `command` if that is another."""
    which = "it" if len(ignored) == 1 else "the first"
    how = f"run {command}" if command else "add"
    return f"{ignored_words(ignored)} To learn from {which}, {how} --use {quoted_column(ignored[0].column)}"


def _is_constant(column: Column) -> bool:
    return bool(column.missing().all() or (column.data == column.data[0]).all())


def likely_action(pairs: PairTable) -> tuple[str, ...]:
    """The columns to offer first: one with a telling name, else a row of buttons, else the last."""
    columns = [column for column in pairs.columns if not _is_constant(column)] if len(pairs) else []
    named = [
        c.name
        for c in columns
        if not (_LATER.search(c.name) or _EARLIER.search(c.name)) and c.feature.kind is not Kind.BOOLEAN
    ]
    for word in ("action", "move", "class", "label", "command", "input"):
        if content := [name for name in named if name.lower().endswith(word)]:
            return (content[-1],)
    last = with_its_list(pairs.columns[-1].name, pairs.by_name) if pairs.columns else ()
    buttons = [c.name for c in columns if _BUTTON.search(c.name) and len(np.unique(c.data)) == 2]
    return tuple(buttons) if len(buttons) > 1 else last
