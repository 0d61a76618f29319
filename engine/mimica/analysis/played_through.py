"""What a companion does when it meets recorded states in turn, where that is not what it does at each one alone.

The window explains and corrects one moment at a time, with the player's own past. In a game, and in a test, a
companion also has its habits and its own earlier actions.
"""

import numpy as np

from mimica.analysis.timeline import Timeline
from mimica.companion.companion import Companion
from mimica.companion.play import play_recording
from mimica.data.schema import Column, Ints
from mimica.util.errors import Progress, silent

WITH_HABITS, WITH_MEMORY = "With habits", "With memory"
MOST_PLAYED = 20_000
"""Pairs are met one by one, some hundred times slower than in bulk. So of more than this, the latest are played."""


def recalls_actions(companion: Companion, learner: str) -> bool:
    return any(each.follows_actions for each in companion.derived(learner))


def played_title(companion: Companion, learner: str) -> str:
    """What to call its answers in turn. Blank if they can only be those that it gives at each moment alone."""
    return WITH_MEMORY if recalls_actions(companion, learner) else WITH_HABITS if companion.habits(learner) else ""


def played_through(
    companion: Companion, timeline: Timeline, learner: str, rows: Ints, progress: Progress = silent
) -> Column:
    """Its answers at some of the timeline's pairs, in order. Each draw is the one that the timeline makes there."""
    turns = np.searchsorted(timeline.pair_rows, rows)
    return play_recording(companion, timeline.played.only(rows), learner, progress, turns).answers
