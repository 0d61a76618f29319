"""Checking that each recorded decision is what its model gives."""

import itertools
from collections.abc import Iterator

from mimica.core.decision import Decision
from mimica.core.play import Decided
from mimica.session.models import Fitted
from mimica.session.session import Session

REBUILT_DIFFERS = (
    "The model, rebuilt here, does not give what was recorded, as can happen after an upgrade. "
    "The evidence below is the rebuilt model's."
)


def agrees(decided: Decided, rebuilt: Decision) -> bool:
    return (decided.action, decided.ranked, decided.context) == (rebuilt.action, rebuilt.ranked, rebuilt.context)


def differing_decisions(session: Session) -> Iterator[int]:
    fitted: Fitted = {}
    for model, run in itertools.groupby(session.history.decisions.since(), key=lambda decided: decided.model):
        companion = session.as_it_was(model, fitted)
        yield from (d.number for d in run if not agrees(d, companion.decide_again(d)))
