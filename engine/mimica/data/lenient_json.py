"""JSON as game engines write it."""

import json
import re
from typing import Any

import msgspec

from mimica.util.errors import MimicError

# All that comes before a bare word is one match, so that a line costs a call for each word and not each string.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_UP_TO_WORD = re.compile(rf'((?:{_STRING}|[^"A-Za-z,+-]++|,(?!\s*[]}}])|[-+](?![A-Za-z]))*+)([-+]?[A-Za-z]+|,)?')
_WORDS = {"nan": "NaN", "-nan": "NaN", "none": "null", "nil": "null", "inf": "Infinity", "-inf": "-Infinity"}
_WORDS |= {"infinity": "Infinity", "-infinity": "-Infinity", "true": "true", "false": "false"}
_WORDS[","] = ""  # Only one before a closing bracket is matched. Hand-built JSON often leaves it there.


def _standard_word(match: re.Match[str]) -> str:
    word = match[2] or ""
    return match[1] + _WORDS.get(word.lower().lstrip("+"), word)


def _parse_loosely(text: str) -> Any:
    try:
        return json.loads(text)  # Takes `NaN` and `Infinity` as they are.
    except json.JSONDecodeError:
        return json.loads(_UP_TO_WORD.sub(_standard_word, text))


def parse_json(text: str) -> Any:
    """Parses JSON, allowing bare `nan`, `inf`, `True` and a spare comma. A `MimicError` says what is wrong."""
    try:
        try:
            return msgspec.json.decode(text)
        except msgspec.DecodeError:
            value = _parse_loosely(text.lstrip("\ufeff"))
            msgspec.json.encode(value)  # Refuses half a surrogate pair, which nothing could store or print.
            return value
    except json.JSONDecodeError as error:
        fault = f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
        if re.fullmatch(r"\d,\d", error.doc[error.pos - 2 : error.pos + 1]):
            fault = f"the number at column {error.colno} has a decimal comma; have the game write decimal points"
        raise MimicError(f"it is not valid JSON ({fault})") from None
    except RecursionError:
        raise MimicError("it is nested too deeply") from None
    except ValueError:
        raise MimicError("it holds a broken character or an endless number") from None


def parse_json_line(text: str) -> Any:
    """As `parse_json`, but allows the comma that a game which began by writing a list leaves after each line."""
    return parse_json(text.rstrip().removesuffix(","))
