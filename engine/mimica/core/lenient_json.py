"""JSON as game engines write it."""

import json
import re
from typing import Any

import msgspec

from mimica.core.errors import MimicError

_STRING_OR_WORD = re.compile(r'"(?:[^"\\]|\\.)*"?|(?<![\w.])[-+]?(?:nan|inf(?:inity)?|true|false|none|nil)\b', re.I)
_WORDS = {"nan": "NaN", "-nan": "NaN", "none": "null", "nil": "null", "inf": "Infinity", "-inf": "-Infinity"}
_WORDS |= {"infinity": "Infinity", "-infinity": "-Infinity", "true": "true", "false": "false"}


def parse_json(text: str) -> Any:
    """Takes bare `nan`, `inf`, `True` and the like. Raises `MimicError` with a reason to follow a colon."""
    try:
        try:
            return msgspec.json.decode(text)
        except msgspec.DecodeError:
            mended = _STRING_OR_WORD.sub(lambda m: _WORDS.get(m[0].lower().lstrip("+"), m[0]), text)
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
