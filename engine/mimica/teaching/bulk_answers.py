"""Many states answered at once, just as each would be alone."""

import numpy as np

from mimica.data.decision import ActiveDirective, Ranked, Resolution
from mimica.data.pair_table import PairTable
from mimica.data.rows import group_rows
from mimica.data.schema import Column, Floats, Ints
from mimica.learners.base import Model
from mimica.teaching.axis_answer import limits
from mimica.teaching.directives import Directives, apply_directives


def answers_in_bulk(pairs: PairTable, model: Model, directives: Directives) -> Column:
    output, feature = directives.output, model.training.pairs.action.feature
    codes, amounts = model.choose_amounts(pairs) if output.part else (model.choose(pairs), None)
    chosen = Column(feature, codes.astype(np.int32), amounts=amounts)
    if not directives:
        return chosen
    groups, changes = directives.groups(pairs), list[tuple[Ints, str | None]]()
    numbers: list[Floats | float | None] = []

    def note(rows: Ints, active: list[ActiveDirective], resolution: Resolution) -> None:
        if amounts is None or resolution.action is None:
            changes.append((rows, resolution.action))
            numbers.append(None)
            return
        if (amount := resolution.amount) is None and resolution.action != chosen.value(rows[0]):
            amount = model.training.typical[feature.code(resolution.action)]
        own = unlimited = amounts[rows] if amount is None else np.full(len(rows), amount)
        for low, high, _ in limits(active, resolution.named_by, output):
            own = np.clip(own, low, high)
        changes.append((rows, resolution.action))
        numbers.append(own)
        for limit in np.unique(own[own != unlimited]).tolist():
            changes.append((rows[(own == limit) & (own != unlimited)], output.range_of(limit)))
            numbers.append(limit)

    # Most often the first choice settles it. Only where that is barred does the rest of the ranking matter.
    for rows in group_rows(np.flatnonzero(groups), groups * (len(feature.values) + 1) + chosen.data):
        state, first = pairs.state(rows[0]), chosen.value(rows[0])
        active = directives.active(state)
        resolution = apply_directives(active, state, [Ranked(str(first), 1)] if first else [], None, output)
        if resolution.action is not None:
            note(rows, active, resolution)
            continue
        for same in group_rows(np.arange(len(rows)), model.groups(pairs.take_view(rows))):
            state = pairs.state(rows[same[0]])
            note(rows[same], active, apply_directives(active, state, model.decide(state).ranked, None, output))
    return chosen.overwritten(changes, numbers)
