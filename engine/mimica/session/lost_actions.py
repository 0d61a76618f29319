"""Finding the actions that a change would leave with nowhere to happen."""

from collections.abc import Iterable, Sequence

import numpy as np

from mimica.core.errors import Progress, silent
from mimica.core.rows import at_most
from mimica.core.schema import Ints
from mimica.core.values import Label
from mimica.core.wording import listing
from mimica.session.companion import Companion
from mimica.session.moments import Moments

QUICK_LOOK = 40
"""An action is first looked for at this many of the rows where it was done, which usually finds it."""


def lost_actions(
    suspects: Iterable[str],
    before: Companion,
    after: Companion,
    moments: Moments,
    learner: str,
    rows: Ints,
    progress: Progress = silent,
) -> list[str]:
    """Those of the `suspects` that the companion chose at some of these rows, and would choose at none."""

    def chosen_by(companion: Companion, actions: list[str]) -> set[str]:
        done = moments.played.action.take(rows)
        likely = [at_most(rows[done.data == done.feature.code(action)], QUICK_LOOK) for action in actions]
        chosen = set[str]()
        for part in (np.sort(np.concatenate([rows[:0], *likely])), rows):
            if not chosen.issuperset(actions):
                chosen.update(moments.answers_in_turn(companion, learner, part, progress).seen)
        return chosen

    still_chosen = chosen_by(after, suspects := list(dict.fromkeys(suspects)))
    was_chosen = chosen_by(before, gone := [action for action in suspects if action not in still_chosen])
    return [action for action in gone if action in was_chosen]


def lost_words(lost: Sequence[str], label: Label) -> str:
    if not lost:
        return ""
    actions = listing(list(map(label, lost)), "or", most=3)
    return f"It would never choose {actions} anywhere in this recording. If it sometimes should, add a rule."
