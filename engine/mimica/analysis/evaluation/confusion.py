"""The confusion matrix: what the player did at some pairs, against what a companion chose there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.overruled import overruled
from mimica.analysis.timeline import Timeline
from mimica.data.rows import subsample
from mimica.data.schema import Feature, Ints, Kind
from mimica.util.errors import Progress, silent


@dataclass(frozen=True, eq=False)
class Confusion:
    """The player's and a companion's actions at the same pairs, as indices into `actions`, with -1 for no answer."""

    actions: tuple[str, ...]
    rows: Ints
    """The numbers of the pairs."""
    done: Ints
    chosen: Ints
    overruled: int
    """How many pairs are no miss whatever it chose, since the designer overruled the player there."""

    @cached_property
    def confusion(self) -> Ints:
        """Counts of pairs, by the player's action and the companion's. The last column is for no answer."""
        n = len(self.actions)
        return np.bincount(self.done * (n + 1) + self.chosen % (n + 1), minlength=n * (n + 1)).reshape(n, n + 1)

    def rows_where(self, done: int, chosen: int) -> Ints:
        """The pairs behind one cell of the confusion matrix."""
        rows: Ints = self.rows[(self.done == done) & (self.chosen % self.confusion.shape[1] == chosen)]
        return rows

    @cached_property
    def order(self) -> list[int]:
        """The actions that either took, the player's commonest first."""
        players, own = self.confusion.sum(axis=1), self.confusion.sum(axis=0)[:-1]
        return [code for code in np.lexsort((-own, -players)).tolist() if players[code] or own[code]]

    def mix(self, code: int) -> tuple[float, float]:
        """The share of the player's pairs with an action, and of the companion's."""
        return float((self.done == code).mean()), float((self.chosen == code).mean())


def held_out_confusion(
    held_out: HeldOutCompanions, timeline: Timeline, learner: str, progress: Progress = silent
) -> Confusion:
    """Compare the held-out answers with the player's pairs, or with an even sample of very many.

    Pairs at which the designer overruled the player are counted, and left out.
    """
    companion = held_out.companion
    pairs = subsample(
        np.flatnonzero(timeline.played.teaches()[timeline.pair_rows]), companion.row_budget(learner, progress)
    )
    rows = timeline.pair_rows[pairs]
    answers = held_out.answers(timeline, learner, rows, progress)
    answers = answers.recoded(Feature("action", Kind.CATEGORY, timeline.played.actions), answers.feature.values)
    asked = companion.prepare_table(timeline.described(companion, learner).take_view(rows))
    is_scored = ~overruled(companion, asked) | answers.missing()
    done = timeline.played.action.at(rows)
    return Confusion(
        answers.feature.values, pairs[is_scored], done[is_scored], answers.data[is_scored], int((~is_scored).sum())
    )
