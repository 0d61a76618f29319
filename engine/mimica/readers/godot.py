"""Godot RL Agents demonstrations: `[[observations, actions], …]`, with an entry for each episode."""

import math
import re
from collections.abc import Iterator
from typing import Any

from mimica.data.events import SkippedLine
from mimica.data.inference import BLANKS
from mimica.data.lenient_json import parse_json
from mimica.data.values import parse_number
from mimica.readers.brackets import BRACKETED
from mimica.readers.json_records import COMMAS_AND_LISTS, SPACE, after
from mimica.readers.steps import Steps
from mimica.readers.table import CUT_OFF, Table
from mimica.readers.text import Text
from mimica.util.errors import MimicError, Progress

_START = re.compile(r"\[\s*+\[\s*+\[\s*+[\[\]{]")
# Only an episode opens two lists and then an observation. The lookahead passes over a file's own bracket.
_EPISODE = re.compile(r"\[\s*+\[\s*+(?:\[(?!\s*\[)|\{|\]\s*,\s*\[\s*\]\s*\])")


def recognises(suffix: str, text: str) -> bool:
    return bool(_START.match(text, after(SPACE, text, 0)))


def row_marker(head: str) -> tuple[bytes, float]:
    """A step opens a list for its observation and one for its action, and each episode opens a few more."""
    return b"[", 2.1


def read(log: Text, name: str, progress: Progress) -> Table:
    text, steps, record = log.whole(), Steps(name), 1
    for episode, (start, end) in enumerate(_spans(text, name), 1):
        progress("Reading the log", start / len(text))
        whole = BRACKETED.match(text, start, end)
        is_cut = whole is None and end == len(text)
        # A cut-off episode has all its observations, if it has any action.
        entry = _entry(whole[0] if whole else text[start : text.rfind("]") + 1] + "]]" if is_cut else "")
        if entry is None:
            steps.skipped.append(
                SkippedLine(record, f"episode {episode} is {'cut off' if is_cut else 'not valid JSON'}")
            )
            record += 1
            continue
        observations, actions = entry
        if len(actions) > len(observations) or (len(actions) < len(observations) - 1 and not is_cut):
            found = f"{len(observations):,} observations and {len(actions):,} actions"
            steps.skipped.append(SkippedLine(record, f"episode {episode} has {found}, which do not pair up"))
        else:
            for step, (observation, action) in enumerate(zip(observations, actions, strict=False), record):
                steps.add(step, episode, _numbers(observation), _numbers(action))
        record += max(1, len(observations))
        if is_cut or (whole and not COMMAS_AND_LISTS.fullmatch(text, whole.end(), end)):
            steps.skipped.append(
                SkippedLine(record, CUT_OFF if is_cut else f"what follows episode {episode} is damaged")
            )
            record += 1
    table = steps.table()
    if not table.skipped and text.count("[") > text.count("]"):
        table.warnings.append("The list of episodes is never closed, so the file may have been cut off.")
    return table


def _spans(text: str, name: str) -> Iterator[tuple[int, int]]:
    """Each episode, up to where the next begins."""
    starts = [match.start() for match in _EPISODE.finditer(text)]
    if not starts or text[after(SPACE, text, 0) : starts[0]].strip() != "[":
        raise MimicError(
            f"{name} is nested JSON lists, but not a Godot RL Agents recording whose observations are lists of "
            'numbers. Save it as a list of records, such as [{"health": 82, "action": "Repair"}].'
        )
    return zip(starts, [*starts[1:], len(text)], strict=True)


def _entry(text: str) -> tuple[list[Any], list[Any]] | None:
    try:
        entry = parse_json(text)
    except MimicError:
        return None
    is_whole = isinstance(entry, list) and len(entry) == 2 and all(isinstance(part, list) for part in entry)
    return (entry[0], entry[1]) if is_whole else None


def _numbers(value: Any) -> list[Any]:
    if isinstance(value, dict) and value.keys() == {"obs"}:
        value = value["obs"]
    parts = value if isinstance(value, list) else [value]
    return parts if set(map(type, parts)) <= {int, float} else list(map(_number, parts))


def _number(part: Any) -> Any:
    """Godot writes an undefined number as null."""
    if part is None or (isinstance(part, str) and part.lower() in BLANKS):
        return math.nan
    return parse_number(part) if isinstance(part, str) else part
