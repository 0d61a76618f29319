"""What an export is asked for, and what it says when it is done."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from mimica.companion import Companion
from mimica.session.history import History
from mimica.util.errors import Progress

PairSelection = Literal["all", "recorded", "reinforcement"]
ExportContent = Literal[PairSelection, "verdicts", "teaching"]
"""Some pairs, the verdicts, or all that was taught."""


class ExportJob(NamedTuple):
    """What to export, and where. `sources` are the files that must not be written over."""

    companion: Companion
    learner: str
    target: Path
    sources: tuple[Path, ...]
    progress: Progress
    what: ExportContent
    history: History | None
    """The play that verdicts and rules are checked against, if any."""
    part: str | None = None
    """For a tree: the one part of the action to draw it for."""


@dataclass(frozen=True)
class ExportResult:
    """What was written: a sentence, warnings of what the file could not carry, and counts of its contents."""

    sentence: str
    warnings: tuple[str, ...] = ()
    counts: Mapping[str, int] = field(default_factory=dict)
    """Keyed by "pairs", "verdicts", "rules" or "mutes"."""
