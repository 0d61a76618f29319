"""What a table's header may say of a column beyond its name. Exports use this wherever guessing would go wrong.

- `lane [category]`, `[number]` or `[boolean]` is a feature of that kind.
- `steer [action]` is the action, whose numbers are no axis.
- `steer [axis]`, `[choice]`, `[button]` or `[keys]` is a part of the action. `action [word]` has actions with no parts.
- `mimic:` and then `t`, `agent`, `context`, `character`, `role`, `reinforcement`, `muted` or `starts_episode` is that
  field of the pair.
"""

import contextlib
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from mimica.data.action_shape import PartKind
from mimica.data.pair_table import FLAGS
from mimica.data.schema import Kind

OWN = "mimic:"
"""Begins the name of a column that is no feature."""
FIELDS = ("t", "agent", "context", "character", "role", *FLAGS)
ACTION, FIELD = "action", "field"
KEYS, WORD = "keys", "word"
PARTS = (*PartKind, KEYS)
"""The tags of the columns that are the action's parts. One tagged `WORD` has the actions that have no parts."""
UNORDERED = f"% {OWN} unordered"
"""In ARFF, above a list of labels whose order means nothing."""

TAGGED = re.compile(rf"(.+) \[({'|'.join([*Kind, ACTION, *PARTS, WORD])})\]", re.IGNORECASE | re.ASCII | re.DOTALL)


class Heading(NamedTuple):
    name: str
    tag: str = ""
    """A kind, `ACTION`, one of `PARTS`, `WORD` or `FIELD`. Under any tag, a cell may be a JSON string."""

    @property
    def is_feature(self) -> bool:
        return self.tag not in (ACTION, FIELD) and not self.is_part

    @property
    def is_part(self) -> bool:
        return self.tag in (*PARTS, WORD)

    @property
    def holds_text(self) -> bool:
        if self.is_part:
            return self.tag != PartKind.AXIS
        return self.tag in (Kind.CATEGORY, ACTION) or (self.tag == FIELD and self.name != "t")


def headings_of(names: Sequence[str]) -> list[Heading]:
    """Parses a header. A column that would take another's name or role stays a feature, named as written."""
    headings = list(map(_heading, names))
    has_whole_action = any(each.tag == ACTION or (not each.tag and each.name.casefold() == ACTION) for each in headings)
    if has_whole_action or not any(each.tag in PARTS for each in headings):
        headings = [Heading(name) if each.is_part else each for name, each in zip(names, headings, strict=True)]
    taken = {Heading(each.name) for each in headings if not each.tag}
    for place, each in enumerate(headings):
        claim = Heading(each.name) if each.is_feature else Heading("", ACTION) if each.tag == ACTION else each
        claim = Heading(each.name, PARTS[0]) if each.tag in PARTS else Heading("", WORD) if each.is_part else claim
        if each.tag and claim in taken:
            headings[place] = claim = Heading(names[place])
        taken.add(claim)
    return headings


def _heading(name: str) -> Heading:
    if match := TAGGED.fullmatch(name):
        return Heading(meant(match[1]), match[2].lower())
    field = name.lower().removeprefix(OWN)
    return Heading(field, FIELD) if name.lower().startswith(OWN) and field in FIELDS else Heading(name)


def meant(text: str) -> str:
    """What a JSON string holds. Any other text means itself."""
    if text.startswith('"'):
        with contextlib.suppress(msgspec.DecodeError):
            return msgspec.json.decode(text, type=str)
    return text


def is_surely_header(cells: Iterable[str]) -> bool:
    """Whether a row names the action, one of its parts or a `mimic:` column."""
    endings = tuple(f" [{tag}]" for tag in (ACTION, *PARTS))
    return any(cell == ACTION or cell.endswith(endings) or cell.startswith(OWN) for cell in map(str.casefold, cells))
