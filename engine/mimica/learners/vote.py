"""An ensemble of learners: each action gets the mean of their shares."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from mimica.data.decision import FOR_DESIGNER, Audience, Evidence, TextTable
from mimica.data.pair_table import PairTable
from mimica.data.schema import Floats, Ints
from mimica.data.values import Label, State
from mimica.data.wording import listing, percent
from mimica.learners.base import NOTHING_LEARNED, Learner, Model, TrainingSet, first_choices

PLACES = 9
"""Decimal places kept of a share, so that a tie is a tie whatever order it was summed in."""


def mean_share(shares: list[Floats]) -> Floats:
    mean: Floats = (np.sum(shares, axis=0) / np.maximum(np.sum(shares, axis=(0, -1))[..., None], 1e-9)).round(PLACES)
    return mean


def one_or_vote(models: dict[Learner, Model]) -> Model:
    first, *others = models.values()
    return Vote(first.training, models) if others else first


@dataclass(frozen=True, eq=False)
class Vote(Model):
    training: TrainingSet
    voters: dict[Learner, Model]

    def decide(self, state: State) -> "VoteEvidence":
        votes = {learner: model.decide(state) for learner, model in self.voters.items()}
        shares = mean_share([self.training.by_code(evidence.ranked) for evidence in votes.values()])
        order = np.argsort(-shares, kind="stable")
        return VoteEvidence(self.training.ranking(order, shares), votes)

    def shares(self, pairs: PairTable) -> Floats:
        return mean_share([voter.shares(pairs) for voter in self.voters.values()])

    def choose(self, pairs: PairTable) -> Ints:
        return first_choices(self.shares(pairs))

    def warm_up(self) -> None:
        for voter in self.voters.values():
            voter.warm_up()

    def reinforced(self, training: TrainingSet) -> "Vote":
        return Vote(training, {learner: model.reinforced(training) for learner, model in self.voters.items()})

    @property
    def row_budget(self) -> int:
        return min(voter.row_budget for voter in self.voters.values())


@dataclass(frozen=True, eq=False)
class VoteEvidence(Evidence):
    """Each voter's own evidence."""

    votes: dict[Learner, Evidence]

    def share(self, voter: Learner, action: str) -> float:
        return dict(self.votes[voter].ranked).get(action, 0.0)

    def _backers(self, action: str | None) -> list[Learner]:
        """The voters that put an action first, the keenest first, or failing any, the one that gives it most."""
        keenest = sorted(self.votes, key=lambda voter: -self.share(voter, action or ""))
        return [voter for voter in keenest if self.votes[voter].action == action] or keenest[:1]

    def top_features(self) -> list[str]:
        lists = (self.votes[voter].top_features() for voter in self.votes if voter in self._backers(self.action))
        return list(dict.fromkeys(name for turn in zip_longest(*lists) for name in turn if name))[:5]

    def reason(self, label: Label, audience: Audience = FOR_DESIGNER) -> str:
        if (action := self.action) is None:
            return NOTHING_LEARNED
        shares = listing([f"{percent(self.share(voter, action))} from {voter.in_a_sentence}" for voter in self.votes])
        by = f" They look mostly at {listing(self.top_features()[:3])}." if self.top_features() else ""
        if audience.plain:
            return f"Because it came first in a vote among its {len(self.votes)} ways of judging.{by}"
        return f"Because it has the largest share of the vote: {shares}.{by}"

    def context(self, action: str) -> str | None:
        return self.votes[self._backers(action)[0]].context(action)

    def supporting_rows(self, action: str) -> Ints:
        return np.unique(np.concatenate([self.votes[voter].supporting_rows(action) for voter in self._backers(action)]))

    def table(self, label: Label, pairs: PairTable) -> TextTable:
        rows = [
            (label(action), *(percent(self.share(voter, action)) for voter in self.votes), percent(score))
            for action, score in self.ranked
        ]
        notes = [
            f"{voter.title}: {label(evidence.action) if evidence.action else 'no answer'}. {evidence.reason(label)}"
            for voter, evidence in self.votes.items()
        ]
        return TextTable(("Action", *(voter.title for voter in self.votes), "Together"), rows, notes)

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"votes": {voter.name: evidence.as_json() for voter, evidence in self.votes.items()}}
