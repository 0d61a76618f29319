"""Finding the columns that are no input: they give the answer away, or only say which row this is.

To ignore a real input is as bad as to learn from a leak. So a column is certain only where its values and its name
agree, and anything less is a doubt.

- A copy of the action has its very words or measurements, or follows from it and is named like `action_id`. That must
  hold in 95% of the rows and of the changes, or 85% for the next row's action. The previous action stays in use, and so
  does a category with values of its own, however well it predicts.
- A next value is named with "next", "after" or the like, and matches another column one row on. A preview such as
  `next_piece` stays.
- A reward is a number named like `total_reward`. `last_reward` and `score` stay.
- A counter rises, and is named like `frame` or is a Unix time. A position, a timer or a score stays, and so does a step
  at which the player does the same in every episode.
- An id is named like one and never goes back to a value, or is new in every row. `weapon_id` with a few values stays.
- A part of a Unity or Godot action that was not chosen as the action is no input.

Of a long recording, 10,000 pairs are looked at.
"""

import re
from collections.abc import Collection

import numpy as np

from mimica.data.column_mapping import Names
from mimica.data.pair_table import PairTable
from mimica.readers.non_inputs import bookkeeping
from mimica.readers.non_inputs.action_copies import ActionCopies
from mimica.readers.non_inputs.evidence import Sample, Suspect
from mimica.readers.non_inputs.next_values import NextValues
from mimica.readers.non_inputs.own_velocity import OwnVelocity

__all__ = ["Suspect", "find_non_inputs"]

_OBSERVATION = re.compile(r"obs_\d+")
"""What a Unity or Godot agent was given to act on, which is an input whatever it holds."""


@np.errstate(all="ignore")
def find_non_inputs(
    pairs: PairTable,
    skip: Collection[str] = (),
    doubts: bool = False,
    part_names: Collection[str] = (),
    names: Names = (),
) -> list[Suspect]:
    """The columns that are certain to be no input, and with `doubts` those that may be none, which takes longer.

    `pairs` should have its ignored columns too, since they are evidence about the others. Name them in `skip`.
    `part_names` are the keys of an action that came as an object, and `names` those given to recorded columns.
    """
    sample = Sample(pairs)
    copies, next_values = ActionCopies(sample, part_names), NextValues(sample)
    velocity = OwnVelocity(sample)
    found, recorded = [], {name: column for column, name in names}
    for column in sample.pairs.columns:
        if column.name in skip or _OBSERVATION.fullmatch(recorded.get(column.name, column.name)):
            continue
        results = [
            bookkeeping.check(column, sample),
            copies.check(column),
            next_values.check(column),
            velocity.check(column),
        ]
        suspect = max(filter(None, results), key=lambda each: each.is_certain, default=None)
        if doubts and not suspect:
            suspect = copies.doubt(column) or bookkeeping.doubt(column, sample)
        if suspect and (doubts or suspect.is_certain):
            found.append(suspect)
    return found
