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


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence for a mistyped name: the closest known one, or else what there is to pick from."""
    names = list(known)
    by_folded = {candidate.casefold(): candidate for candidate in names}
    if close := difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.7):
        return f"Did you mean “{by_folded[close[0]]}”?"
    more = f" and {len(names) - 20} more" if len(names) > 20 else ""
    return f"Choose from: {', '.join(names[:20])}{more}." if names else "There are none to choose from."
