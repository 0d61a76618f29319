"""Answering games' asks, and recording each decision."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

from mimica.companion.play import step
from mimica.data.agent_state import AgentState
from mimica.data.play_events import ActionTaken, DecisionRecord
from mimica.data.values import State
from mimica.host.agent_registry import AgentRegistry
from mimica.host.breakpoints import Breakpoints
from mimica.host.peer import Peer
from mimica.host.recorder import Recorder
from mimica.host.training_scheduler import TrainingScheduler
from mimica.host.validator import Validator, Warn
from mimica.learners import require_learner
from mimica.protocol.messages import AskMessage, DidMessage, Refusal
from mimica.session.decisions import Decisions
from mimica.util.errors import MimicError

MOST_HELD_ASKS = 4096
_NEW_AGENT = 0, AgentState()


class Asker(NamedTuple):
    """Where an ask came from, and the ways to respond to it."""

    peer: Peer
    size: int
    """Of its line, in bytes."""
    warn: Warn
    reply: Callable[[dict[str, Any]], None]
    refuse: Callable[[Refusal], None]
    run: Callable[[Coroutine[Any, Any, None]], None]
    """Starts a task, and keeps the connection open until that ends."""


class _Question(NamedTuple):
    """An ask that has been checked, and placed in its agent's episode."""

    ask: AskMessage
    asker: Asker
    state: State
    allowed: tuple[str, ...] | None
    agent: str | None
    starts_episode: bool


class Answerer:
    def __init__(
        self,
        recorder: Recorder,
        scheduler: TrainingScheduler,
        validator: Validator,
        agents: AgentRegistry,
        decisions: Decisions,
        next_decision: int,
    ) -> None:
        self.decisions, self.next_decision, self.breakpoints = decisions, next_decision, Breakpoints()
        self._recorder, self._scheduler, self._validator, self._agents = recorder, scheduler, validator, agents
        self._latest: dict[str | None, tuple[int, AgentState]] = {}
        """By agent: the number of its latest decision, and its state after that."""
        self._waiting: dict[tuple[Peer, str | None], deque[_Question]] = {}

    def ask(self, ask: AskMessage, asker: Asker) -> None:
        """Answer now, or if the ask names a learner that is not trained yet, as soon as it is."""
        waiting = self._waiting.get((asker.peer, ask.learner))
        is_ready = self._is_trained(ask.learner) and waiting is None
        if waiting and len(waiting) >= MOST_HELD_ASKS:
            raise Refusal("limit", f"{MOST_HELD_ASKS:,} asks are waiting for {ask.learner} to be trained; ask later")
        question = self._question(ask, asker)
        if is_ready:
            self._answer(question)
            return
        self._waiting.setdefault((asker.peer, ask.learner), deque()).append(question)
        if waiting is None:
            asker.run(self._answer_once_trained(asker.peer, ask.learner))

    def _is_trained(self, learner: str | None) -> bool:
        """If a learner is named and not trained, the scheduler trains it next."""
        if not learner:
            return True
        try:
            require_learner(learner)
        except MimicError as error:
            raise Refusal("bad_field", f"t{str(error)[1:].rstrip('.')}") from None
        self._scheduler.asked_for[learner] = None
        return self._scheduler.companion.is_trained(learner)

    def _question(self, ask: AskMessage, asker: Asker) -> _Question:
        """Its episode is settled now, since that may end while it waits for a learner."""
        mapping = self._scheduler.companion.config.mapping
        state = self.as_asked(self._validator.query(ask.state, mapping, asker.warn))
        allowed = None if ask.allowed is None else self._validator.action_texts(ask.allowed)
        if allowed:
            self._validator.allow(allowed, asker.warn)
        agent, starts = self._agents.acts(asker.peer.game, ask.agent, True, self._scheduler.pairs)
        return _Question(ask, asker, state, allowed, agent, starts)

    def as_asked(self, state: State) -> State:
        """With any boolean that is neither true nor false made missing, as in a shipped companion."""
        companion = self._scheduler.companion
        mapping, booleans = companion.config.mapping, (each for each in companion.every_feature if each.native is bool)
        own = ((mapping.column_of(each.name) if mapping.names else each.name, each) for each in booleans)
        odd = {name: None for name, feature in own if type(feature.coerce(state.get(name))) is str}
        return state | odd if odd else state

    async def _answer_once_trained(self, peer: Peer, learner: str | None) -> None:
        waiting = self._waiting[peer, learner]
        try:
            await self._scheduler.train_named()
            while waiting:
                self._answer(waiting.popleft())
                await asyncio.sleep(0)
        except MimicError as error:
            for question in waiting:
                question.asker.refuse(Refusal("not_learned", str(error).rstrip(".")))
        finally:
            del self._waiting[peer, learner]

    def _answer(self, question: _Question) -> None:
        ask, asker, state, allowed, name, starts = question
        scheduler, companion, number = self._scheduler, self._scheduler.companion, self.next_decision
        learner, (_, agent) = (
            ask.learner or scheduler.acting,
            _NEW_AGENT if starts else self._latest.get(name, _NEW_AGENT),
        )
        decision, after, derived = step(companion, learner, agent, state, ask.t, allowed, number)
        model, context = scheduler.change_log.version, decision.context
        self.next_decision += 1
        if starts:
            self.breakpoints.forget((name, True))
        if rules := companion.config.rules:
            self.breakpoints.note(rules, (name, True), decision.state, decision.action, None, number)
        reply = {
            "type": "decision",
            "id": ask.id,
            "decision": number,
            "action": decision.action,
            "ranked": [{"action": action, "score": score} for action, score in decision.options],
            "context": context,
            "model": str(model),
        }
        asker.reply(reply if decision.action is not None else reply | {"reason": decision.sentence})
        # The game need not wait for what follows.
        self._latest[name] = number, after
        if not self._recorder.full:
            record = DecisionRecord(
                number=number,
                at=scheduler.pairs,
                model=model,
                learner=learner,
                state=state,
                action=decision.action,
                ranked=decision.ranked,
                allowed=allowed,
                context=context,
                agent=name,
                t=ask.t,
                starts_episode=starts,
                memory=agent.habits,
                named_learner=ask.learner is not None,
                derived={companion.config.mapping.column_of(feature): value for feature, value in derived.items()},
            )
            self.decisions.add(record)
            self._recorder.add(record, asker.size)

    def note_action_taken(self, did: DidMessage) -> None:
        """Record what a companion really did, and if that was after its latest decision, have it remember so."""
        name, action = self.decision_numbered(did.decision).agent, self._validator.action_text(did.action)
        number, agent = self._latest.get(name, _NEW_AGENT)
        if number == did.decision:
            self._latest[name] = number, agent.having_done(action)
        self._recorder.add(ActionTaken(did.decision, action), 50 + len(action))

    def decision_numbered(self, number: int) -> DecisionRecord:
        if (record := self.decisions.numbered(number)) is None:
            raise Refusal("no_decision", f"there is no decision {number} in this session; use the number from a reply")
        return record
