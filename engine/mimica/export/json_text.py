"""Strict JSON that no reader of text alters."""

import json
import math
import re
from collections.abc import Mapping, Sequence

from mimica.data.values import as_text
from mimica.readers.headings import OWN

INFINITIES = ("1e999", "-1e999")
"""Strict JSON has no infinity, but parsers read these as one."""

# Spaces other than single ones are merged or trimmed, a byte-order mark is dropped, a semicolon may be taken for
# a separator, and Mimic's own prefix would make a log look like a file of verdicts.
_FRAGILE = re.compile(rf"(?<= ) |[^\S ]|[\x7f-\x9f\ufeff;]|(?<={OWN[:-1]}):", re.IGNORECASE)


def json_text(value: object, only_ascii: bool = False) -> str:
    """Encode a value as JSON, escaping whatever a spreadsheet or a log reader would change."""
    if isinstance(value, str):
        return _FRAGILE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=only_ascii))
    if isinstance(value, float):
        return INFINITIES[value < 0] if math.isinf(value) else "-0.0" if repr(value) == "-0.0" else as_text(value)
    if isinstance(value, Mapping):
        members = (f"{json_text(key, only_ascii)}: {json_text(its, only_ascii)}" for key, its in value.items())
        return "{" + ", ".join(members) + "}"
    if isinstance(value, Sequence):
        return "[" + ", ".join(json_text(each, only_ascii) for each in value) + "]"
    return json.dumps(value)
