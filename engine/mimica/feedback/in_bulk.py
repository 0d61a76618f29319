"""Many states answered at once, just as each would be alone."""

import numpy as np

from mimica.core.cases import Cases
from mimica.core.decision import Ranked
from mimica.core.rows import grouped
from mimica.feedback.directives import Directives, apply
from mimica.learners.base import Model


def answers_in_bulk(cases: Cases, model: Model, directives: Directives) -> list[str | None]:
    names, chosen = [*model.lessons.cases.actions, None], model.choose(cases)
    actions = np.array(names, object)[chosen]
    told = directives.groups(cases)
    # Most often the first choice settles it. Only where that is barred does the rest of the ranking matter.
    for rows in grouped(np.flatnonzero(told), told * len(names) + chosen % len(names)):
        state, first = cases.state(rows[0]), names[chosen[rows[0]]]
        speakers = directives.speakers(state)
        actions[rows] = action = apply(speakers, state, [Ranked(first, 1)] if first else []).action
        for same in grouped(np.arange(len(rows)), model.groups(cases.take(rows))) if action is None else ():
            state = cases.state(rows[same[0]])
            actions[rows[same]] = apply(speakers, state, model.decide(state).ranked).action
    return list(actions)
