"""What an export is asked for, and what it says when it is done."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from mimica.companion import Companion
from mimica.session.history import History
from mimica.util.errors import Progress

Which = Literal["all", "recorded", "reinforcement"]
What = Literal[Which, "verdicts"]
"""Some pairs, or the verdicts."""


class Job(NamedTuple):
    companion: Companion
    learner: str
    target: Path
    sources: tuple[Path, ...]
    progress: Progress
    what: What
    history: History | None
    """The play that verdicts and rules are checked against, if any."""


@dataclass(frozen=True)
class Exported:
    sentence: str
    warnings: tuple[str, ...] = ()
    """What the file could not carry."""
    counts: Mapping[str, int] = field(default_factory=dict)
    """Of the "pairs" or the "verdicts" in it."""
