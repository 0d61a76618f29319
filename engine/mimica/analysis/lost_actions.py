"""Finding the actions that a change would leave with nowhere to happen."""

from collections.abc import Iterable, Sequence

import numpy as np

from mimica.analysis.timeline import Timeline
from mimica.companion.companion import Companion
from mimica.data.rows import subsample
from mimica.data.schema import Ints
from mimica.data.values import Label
from mimica.data.wording import listing
from mimica.util.errors import Progress, silent

FIRST_PASS_ROWS = 40
"""An action is first looked for at this many of the rows where it was done, which usually finds it."""


def lost_actions(
    candidates: Iterable[str],
    before: Companion,
    after: Companion,
    timeline: Timeline,
    learner: str,
    rows: Ints,
    progress: Progress = silent,
) -> list[str]:
    """The `candidates` that the companion chose at some of these rows before a change, and at none after it."""

    def chosen_by(companion: Companion, actions: list[str]) -> set[str]:
        done = timeline.played.action.take(rows)
        likely = [subsample(rows[done.data == done.feature.code(action)], FIRST_PASS_ROWS) for action in actions]
        chosen = set[str]()
        for part in (np.sort(np.concatenate([rows[:0], *likely])), rows):
            if not chosen.issuperset(actions):
                chosen.update(timeline.answers_with_progress(companion, learner, part, progress).seen)
        return chosen

    still_chosen = chosen_by(after, candidates := list(dict.fromkeys(candidates)))
    was_chosen = chosen_by(before, unchosen := [action for action in candidates if action not in still_chosen])
    return [action for action in unchosen if action in was_chosen]


def lost_words(lost: Sequence[str], label: Label) -> str:
    if not lost:
        return ""
    actions = listing(list(map(label, lost)), "or", most=3)
    return f"It would never choose {actions} anywhere in this recording. If it sometimes should, add a rule."
