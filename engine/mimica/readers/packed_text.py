"""Text that has several values inside it in a form that is not read, such as `Vector2(1, 2)` or `w+a`."""

import re
from collections.abc import Sequence

from mimica.data.action_kinds import layout_of
from mimica.data.action_ranges import MAX_DISCRETE_FRACTIONS
from mimica.data.actions import Action
from mimica.data.column_mapping import ColumnMapping
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column
from mimica.data.values import MAX_ACTIONS, parse_written_list

PACKED = "is text with numbers packed inside it"
WAY_OUT = "Each text counts as a name. Log each number by itself, or a vector as (1, 2)"
_TEXTS_TRIED = 50
_BRACKETED = re.compile(r"[\w.]*+[\[({<]\D*+\d.*[\])}>]", re.DOTALL)


def is_packed(texts: Sequence[str]) -> bool:
    """Whether there are more different texts than a few codes would make, and most are such."""
    tried = texts[:: len(texts) // _TEXTS_TRIED + 1]
    return len(texts) > MAX_DISCRETE_FRACTIONS and 2 * sum(bool(_BRACKETED.fullmatch(t)) for t in tried) > len(tried)


def packed_action_warnings(action: Column) -> list[str]:
    """A warning if the actions are such texts. Vectors and lists are not, since they become axes and buttons."""
    texts = action.feature.values
    cells = {cell: None for text in texts[: 4 * _TEXTS_TRIED] for cell in Action.parse(text).values}
    unread = [cell for cell in cells if _BRACKETED.fullmatch(cell) and parse_written_list(cell) is None]
    return [f"The action {PACKED}, such as “{unread[0][:40]}”. {WAY_OUT}."] if is_packed(unread) else []


def key_order_warnings(pairs: PairTable) -> list[str]:
    """A warning if a choice has the same names in two orders. They may be held keys, or they may be a combo."""
    firsts: dict[tuple[int, tuple[str, ...]], str] = {}
    twins: dict[int, tuple[str, str]] = {}
    for text in pairs.actions[:MAX_ACTIONS]:
        for place, cell in enumerate(Action.parse(text).values):
            names = parse_written_list(cell) or [name.strip() for name in cell.split("+")]
            if len(names) > 1 and isinstance(names[0], str):
                first = firsts.setdefault((place, tuple(sorted(map(str, names)))), cell)
                twins |= {place: (first, cell)} if first != cell and place not in twins else {}
    keys = {part.place for part in layout_of(pairs, ColumnMapping()).parts if part.key is not None} if twins else ()
    return [
        f"“{first}” and “{other}” count as different actions. If they are the same keys held down, log the keys in "
        "one order, or each in a column of its own."
        for place, (first, other) in twins.items()
        if place not in keys
    ]
