"""How work fails, reports progress and is stopped."""

import difflib
from collections.abc import Callable, Iterable


class MimicError(Exception):
    """A problem that the user can fix. The message names the cause, the place and the way out."""


class Cancelled(Exception):
    """Raised by a `Progress` callback to stop the work that called it."""


Progress = Callable[[str, float], None]
"""Called with what is being done and how much of that is finished, from 0 to 1."""


def silent(stage: str, done: float) -> None:
    """The `Progress` of a caller that is not watching."""


def near_miss(name: str, known: Iterable[str]) -> str:
    """A question that names the known name closest to a mistyped one. Blank if none is close."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    close = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.7)
    return f"Did you mean “{by_folded[close[0]]}”?" if close else ""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence for a mistyped name: the closest known one, or else what there is to pick from."""
    if question := near_miss(name, names := list(known)):
        return question
    more = f" and {len(names) - 20} more" if len(names) > 20 else ""
    return f"Choose from: {', '.join(names[:20])}{more}." if names else "There are none to choose from."
