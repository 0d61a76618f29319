"""Finding where a JSON object or list ends without parsing it, so that a fault elsewhere costs nothing."""

import re

from mimica.data.values import MAX_NESTING

STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'


def _bracketed(depth: int) -> str:
    """The bound on depth also keeps many unclosed brackets from each searching the rest of the file."""
    plain, inner = r'[^"\[\]{}]*+', f"|{_bracketed(depth - 1)}" if depth else ""
    return rf"[\[{{]{plain}(?:(?:{STRING}{inner}){plain})*+[\]}}]"


BRACKETED = re.compile(_bracketed(MAX_NESTING + 2))
