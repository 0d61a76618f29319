"""JSON as game engines write it."""

import json
import re
from typing import Any

import msgspec

from mimica.core.errors import MimicError

_WORD = r"(?<![\w.])[-+]?(?:nan|inf(?:inity)?|true|false|none|nil)\b"
# All that comes before a bare word is one match, so that a line costs a call for each word and not each string.
_UP_TO_WORD = re.compile(rf'((?:"(?:[^"\\]++|\\.)*+"?|[\d\s:,.]++|(?!{_WORD})[^"])*+)({_WORD})?', re.IGNORECASE)
_WORDS = {"nan": "NaN", "-nan": "NaN", "none": "null", "nil": "null", "inf": "Infinity", "-inf": "-Infinity"}
_WORDS |= {"infinity": "Infinity", "-infinity": "-Infinity", "true": "true", "false": "false"}


def _standard_word(match: re.Match[str]) -> str:
    word = match[2] or ""
    return match[1] + _WORDS.get(word.lower().lstrip("+"), word)


def parse_json(text: str) -> Any:
    """Takes bare `nan`, `inf`, `True` and the like. Raises `MimicError` with a reason to follow a colon."""
    try:
        try:
            return msgspec.json.decode(text)
        except msgspec.DecodeError:
            mended = _UP_TO_WORD.sub(_standard_word, text)
            value = json.loads(mended.lstrip("\ufeff"))
            msgspec.json.encode(value)  # Refuses half a surrogate pair, which nothing could store or print.
            return value
    except json.JSONDecodeError as error:
        raise MimicError(
            f"it is not valid JSON ({error.msg.removesuffix(' at').lower()} at column {error.colno})"
        ) from None
    except RecursionError:
        raise MimicError("it is nested too deeply") from None
    except ValueError:
        raise MimicError("it holds a broken character or an endless number") from None
