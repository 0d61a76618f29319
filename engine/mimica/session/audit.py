"""Checking that each recorded decision is what its model gives."""

import itertools
from collections.abc import Iterator

from mimica.core.decision import Decision
from mimica.core.play import Decided
from mimica.session.ledger import Ledger
from mimica.session.models import Fitted
from mimica.session.session import Session

REBUILT_DIFFERS = (
    "The model, rebuilt here, does not give what was recorded, as can happen after an upgrade. "
    "The evidence below is the rebuilt model's."
)


def agrees(decided: Decided, rebuilt: Decision) -> bool:
    return (decided.action, decided.ranked, decided.context) == (rebuilt.action, rebuilt.ranked, rebuilt.context)


def differing_decisions(session: Session) -> Iterator[int]:
    """The numbers of those that differ. The session's changes are gone through once, and each model is fitted once."""
    fitted: Fitted = {}
    steps, reading = session.history.ledger.steps, session.history.ledger.standing().reading
    ledger, companion = Ledger(), None
    for model, run in itertools.groupby(session.history.decisions.since(), key=lambda decided: decided.model):
        if model < ledger.version:  # Only in a session that was rescued, and then played on.
            ledger, companion = Ledger(), None
        for step, extent in steps[ledger.version : model]:
            ledger.apply(step, extent)
        standing = session.named_like(ledger.standing(), reading)
        if companion and companion.standing.basis == standing.basis:
            companion = companion.under(standing)
        else:
            companion = session.companion_under(standing, fitted)
        yield from (d.number for d in run if not agrees(d, companion.decide_again(d)))
