"""The confusion matrix: what the player did at some pairs, against what a companion chose there."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.overruled import Overruling, overruling
from mimica.analysis.timeline import Timeline
from mimica.data.action_layout import ActionLayout, Part
from mimica.data.rows import subsample
from mimica.data.schema import Column, Feature, Ints, Kind, Mask
from mimica.teaching.parts import setting_in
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
    """At how many pairs the designer overruled the player, so that to differ from the player is no miss."""
    are_ranges: bool
    """Whether the actions are an axis's ranges, from the lowest."""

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
        """The actions that either took, the player's commonest first. Ranges keep their order."""
        players, own = self.confusion.sum(axis=1), self.confusion.sum(axis=0)[:-1]
        order = range(len(own)) if self.are_ranges else np.lexsort((-own, -players)).tolist()
        return [code for code in order if players[code] or own[code]]

    def mix(self, code: int) -> tuple[float, float]:
        """The share of the player's pairs with an action, and of the companion's."""
        return float((self.done == code).mean()), float((self.chosen == code).mean())


def of_part(actions: Column, part: Part | None, layout: ActionLayout) -> Column:
    """Actions of the choices and buttons, as the settings of one of them if that is given."""
    if part is None:
        return actions
    settings = [setting_in(action, part, layout) or action for action in actions.feature.values]
    return actions.recoded(Feature(part.name, Kind.CATEGORY), settings)


def compared(
    done: Column, answers: Column, overruled: Overruling | None, as_scored: Callable[[Column], Column]
) -> tuple[Column, Column, Mask]:
    """The right answers and a companion's, in the same codes, and the rows where the designer gave the right one.

    `done` is the player's actions as they are scored, and `as_scored` makes an output's actions so.
    """
    chosen = (chosen := as_scored(answers)).recoded(done.feature, chosen.feature.values)
    if overruled is None:
        return replace(done, feature=chosen.feature), chosen, np.zeros(len(done), bool)
    wanted = (wanted := as_scored(overruled.wanted_of(answers))).recoded(chosen.feature, wanted.feature.values)
    excused = overruled.rows & ~chosen.missing() & wanted.differs_from(done)
    choices = [~excused, wanted.missing()]
    codes = np.select(choices, [done.data, chosen.data], wanted.data)
    amounts = None if done.amounts is None else np.select(choices, [done.numbers, chosen.numbers], wanted.numbers)
    return Column(wanted.feature, codes, amounts=amounts), replace(chosen, feature=wanted.feature), excused


def held_out_confusion(
    held_out: HeldOutCompanions, timeline: Timeline, learner: str, progress: Progress = silent, part: Part | None = None
) -> Confusion:
    """Compare the held-out answers with the player's pairs, or with an even sample of very many.

    Pairs at which the designer overruled the player are counted, and left out. `part` is one choice or button.
    """
    companion = held_out.companion
    pairs = subsample(
        np.flatnonzero(timeline.played.teaches()[timeline.pair_rows]), companion.row_budget(learner, progress)
    )
    rows, as_scored = timeline.pair_rows[pairs], partial(of_part, part=part, layout=companion.layout)
    asked = companion.prepare_table(timeline.described(companion, learner).take_view(rows))
    answers = held_out.answers(timeline, learner, rows, progress)
    done, chosen, excused = compared(as_scored(asked.action), answers, overruling(companion, asked), as_scored)
    kept = pairs[~excused], done.data[~excused], chosen.data[~excused]
    return Confusion(chosen.feature.values, *kept, int(excused.sum()), bool(companion.output.part))
