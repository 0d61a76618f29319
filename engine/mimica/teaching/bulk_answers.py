"""Many states answered at once, just as each would be alone."""

import numpy as np

from mimica.data.decision import Ranked
from mimica.data.pair_table import PairTable
from mimica.data.rows import group_rows
from mimica.data.schema import Column, Ints
from mimica.learners.base import Model
from mimica.teaching.directives import Directives, apply_directives


def answers_in_bulk(pairs: PairTable, model: Model, directives: Directives) -> Column:
    chosen = Column(model.training.pairs.action.feature, model.choose(pairs).astype(np.int32))
    if not directives:
        return chosen
    groups, changes = directives.groups(pairs), list[tuple[Ints, str | None]]()
    # Most often the first choice settles it. Only where that is barred does the rest of the ranking matter.
    for rows in group_rows(np.flatnonzero(groups), groups * (len(chosen.feature.values) + 1) + chosen.data):
        state, first = pairs.state(rows[0]), chosen.value(rows[0])
        active = directives.active(state)
        if (action := apply_directives(active, state, [Ranked(str(first), 1)] if first else []).action) is not None:
            changes.append((rows, action))
            continue
        for same in group_rows(np.arange(len(rows)), model.groups(pairs.take_view(rows))):
            state = pairs.state(rows[same[0]])
            changes.append((rows[same], apply_directives(active, state, model.decide(state).ranked).action))
    return chosen.overwritten(changes)
