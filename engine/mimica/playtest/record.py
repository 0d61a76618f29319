"""What has happened in a playtest: its events, and the participants that follow from them."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

import msgspec

from mimica.playtest.blinding import Order
from mimica.playtest.plan import Plan, Start
from mimica.util.errors import MimicError

Index = Annotated[int, msgspec.Meta(ge=0)]
Status = Literal["finished", "unfinished", "left out"]


class Joined(msgspec.Struct, frozen=True, tag="joined"):
    participant: int
    order: Order
    """The variant of each round."""
    code_names: tuple[str, ...]
    seed: int
    """The game's seed, in every round of theirs."""


class Played(msgspec.Struct, frozen=True, tag="played"):
    participant: int
    round: Index
    seconds: float
    trouble: str = ""
    """What went wrong in a round that was rated all the same."""


class Answered(msgspec.Struct, frozen=True, tag="answered"):
    participant: int
    round: Index
    question: Index
    value: Annotated[int, msgspec.Meta(ge=-2, le=2)] | None


class Voted(msgspec.Struct, frozen=True, tag="voted"):
    participant: int
    vote: Index
    round: Index | None


class LeftOut(msgspec.Struct, frozen=True, tag="left-out"):
    participant: int
    is_out: bool


Event = Plan | Start | Joined | Played | Answered | Voted | LeftOut


@dataclass
class Participant:
    """One person's rounds, answers and votes so far."""

    joined: Joined
    rounds: list[Played] = field(default_factory=list)
    answers: dict[tuple[int, int], int | None] = field(default_factory=dict)
    """By round and question."""
    votes: dict[int, int | None] = field(default_factory=dict)
    """The round that each vote went to."""
    is_out: bool = False

    @property
    def number(self) -> int:
        return self.joined.participant

    def answer(self, variant: int, question: int) -> int | None:
        return self.answers.get((self.joined.order.index(variant), question))

    def choice(self, vote: int) -> int | None:
        """The variant that they voted for."""
        return None if (round_ := self.votes.get(vote)) is None else self.joined.order[round_]


Step = tuple[Literal["play", "answer", "vote", "done"], int]
"""What a participant does next, and in which round."""


@dataclass
class Playtest:
    """A plan, and the participants that its events have built up."""

    plan: Plan
    participants: dict[int, Participant] = field(default_factory=dict)

    def next_step(self, participant: Participant) -> Step:
        plan, played = self.plan, len(participant.rounds)
        if len(participant.answers) < played * len(plan.questions):
            return "answer", played - 1
        if played < len(plan.variants):
            return "play", played
        return "vote" if len(participant.votes) < len(plan.votes) else "done", played - 1

    def status(self, participant: Participant) -> Status:
        if participant.is_out:
            return "left out"
        return "finished" if self.next_step(participant)[0] == "done" else "unfinished"

    def with_status(self, *statuses: Status) -> list[Participant]:
        return [each for each in self.participants.values() if self.status(each) in statuses]

    def apply(self, event: Event) -> None:
        """Apply an event, or refuse one that cannot come next, as when two windows run the same participant."""
        plan = self.plan
        match event:
            case Plan():
                raise MimicError("A playtest has only one plan.")
            case Start():
                event.check()
                self.plan = msgspec.structs.replace(plan, start=event)
                return
            case Joined():
                is_whole = sorted(event.order) == list(range(len(plan.variants)))
                if event.participant in self.participants or not is_whole or len(event.code_names) != len(event.order):
                    raise MimicError(f"Participant {event.participant} does not fit the plan.")
                self.participants[event.participant] = Participant(event)
                return
        if (who := self.participants.get(event.participant)) is None:
            raise MimicError(f"There is no participant {event.participant}.")
        step, rounds = self.next_step(who), len(who.rounds)
        match event:
            case LeftOut():
                who.is_out = event.is_out
            case Played() if step == ("play", event.round):
                who.rounds.append(event)
            case Answered() if event.round == rounds - 1 and event.question < len(plan.questions) and not who.votes:
                who.answers[event.round, event.question] = event.value
            case Voted() if (
                step[0] in ("vote", "done") and event.vote < len(plan.votes) and (event.round or 0) < rounds
            ):
                who.votes[event.vote] = event.round
            case _:
                raise MimicError(f"Participant {who.number} is not at that step. Another window may be running them.")
