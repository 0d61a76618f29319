"""Godot RL Agents demonstrations: `[[observations, actions], …]`, with an entry for each episode."""

import math
import re
from typing import Any

from mimica.data.events import SkippedLine
from mimica.data.lenient_json import parse_json
from mimica.readers.json_records import BRACKETED, COMMAS, COMMAS_AND_LISTS, SPACE, after
from mimica.readers.reader import DocumentReader
from mimica.readers.steps import Steps
from mimica.readers.table import CUT_OFF, Table
from mimica.readers.text import Text
from mimica.util.errors import MimicError, Progress

_START = re.compile(r"\[\s*+\[\s*+\[\s*+[\[\]{]")
# Only an episode opens two lists and then an observation. The lookahead passes over a file's own bracket.
_EPISODE = re.compile(r"\[\s*+\[\s*+(?:\[(?!\s*\[)|\{|\]\s*,\s*\[\s*\]\s*\])")


def recognises(suffix: str, text: str) -> bool:
    return bool(_START.match(text, after(SPACE, text, 0)))


def read(log: Text, name: str, progress: Progress) -> Table:
    text, steps, record, episode = log.whole(), Steps(name), 1, 0
    at = after(COMMAS, text, after(SPACE, text, 0) + 1)
    if not _EPISODE.match(text, at):
        raise MimicError(
            f"{name} is nested JSON lists, but not a Godot RL Agents recording whose observations are lists of "
            'numbers. Save it as a list of records, such as [{"health": 82, "action": "Repair"}].'
        )
    while not COMMAS_AND_LISTS.fullmatch(text, at):
        progress("Reading the log", at / len(text))
        episode, whole = episode + 1, BRACKETED.match(text, at)
        # A cut-off episode has all its observations, if it has any action.
        entry = _episode(whole[0] if whole else text[at : text.rfind("]") + 1] + "]]")
        if entry is None if whole else _EPISODE.search(text, at + 1):
            raise MimicError(f"{name}: episode {episode} is not valid JSON. Mend or delete it, or record again.")
        observations, actions = entry or ([], [])
        if len(actions) > len(observations) or (whole and len(actions) < len(observations) - 1):
            found = f"{len(observations):,} observations and {len(actions):,} actions"
            steps.skipped.append(SkippedLine(record, f"episode {episode} has {found}, which do not pair up"))
        else:
            for step, (observation, action) in enumerate(zip(observations, actions, strict=False), record):
                steps.add(step, episode, _numbers(observation), _numbers(action))
        record += max(1, len(observations))
        if not whole:
            steps.skipped.append(SkippedLine(record - (entry is None), CUT_OFF))
        at = after(COMMAS, text, whole.end()) if whole else len(text)
    table = steps.table()
    if not table.skipped and text.count("[") > text.count("]"):
        table.warnings.append("The list of episodes is never closed, so the file may have been cut off.")
    return table


# A step opens a list for its observation and one for its action, and each episode opens a few more.
READER = DocumentReader((".json",), recognises, read, lambda head: (b"[", 2.1))


def _episode(text: str) -> list[list[Any]] | None:
    """The observations and the actions, or None if the text is not those two lists."""
    try:
        entry = parse_json(text)
    except MimicError:
        return None
    return entry if isinstance(entry, list) and list(map(type, entry)) == [list, list] else None


def _numbers(value: Any) -> list[Any]:
    """An observation or action as a list. Godot writes an undefined number as null."""
    if isinstance(value, dict) and value.keys() == {"obs"}:
        value = value["obs"]
    parts = value if isinstance(value, list) else [value]
    return [math.nan if part is None else part for part in parts] if None in parts else parts
