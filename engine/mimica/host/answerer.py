"""Answering games' asks, and recording each decision.

One connection's asks for one learner are answered in order, and before its next `synced`. The scores in a reply are the
learner's own shares, before any action was left out, but an action with a barred part gives its share to what it
becomes. Where there are axes, they rank the choices and buttons.
"""

import asyncio
import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from mimica.companion import Companion
from mimica.companion.play import AgentStates, Move, move, with_action_taken
from mimica.data.characters import character_in
from mimica.data.play_events import ActionTaken, DecisionRecord, HabitState, ranking_to_store
from mimica.data.values import State, stems_of
from mimica.data.wording import listing
from mimica.host.breakpoints import Breakpoints
from mimica.host.peer import Peer
from mimica.host.recorder import Recorder
from mimica.host.training_scheduler import TrainingScheduler
from mimica.ingest.agent_registry import AgentRegistry
from mimica.ingest.states import Warn
from mimica.ingest.validator import Validator
from mimica.learners import require_learner
from mimica.protocol.messages import AskMessage, DidMessage, Refusal
from mimica.session.decisions import Decisions
from mimica.util.errors import MimicError

MAX_QUEUED_ASKS = 4096
QUICK_ROW_BUDGET = 1500
"""A model with a smaller `row_budget` takes about a millisecond or more for one answer."""


class Asker(NamedTuple):
    """Where an ask came from, and the ways to respond to it."""

    peer: Peer
    size: int
    """The length of its line, in bytes."""
    warn: Warn
    reply: Callable[[dict[str, Any]], None]
    refuse: Callable[[Exception], None]
    run: Callable[[Coroutine[Any, Any, None]], None]
    """Starts a task, and keeps the connection open until that ends."""


@dataclass
class _Episode:
    """One agent's episode so far: the number of its latest decision, and its state after that."""

    decision: int = 0
    agent: AgentStates = field(default_factory=dict)
    character: str = ""


class _CheckedAsk(NamedTuple):
    """An ask that has been checked, and placed in its agent's episode."""

    ask: AskMessage
    asker: Asker
    state: State
    allowed: tuple[str, ...] | None
    agent: str | None
    episode: _Episode
    starts_episode: bool


class _Work(NamedTuple):
    """One decision that is ready to be worked out, on any thread."""

    step: Callable[[], Move]
    companion: Companion
    model: int
    agent: AgentStates


def _foreign_state_warning(sent: Mapping[str, Any], state: State, companion: Companion) -> str | None:
    """What to tell a game whose state has values, but names none of the companion's features, even as missing."""
    names, mapping = companion.feature_names, companion.config.mapping
    if not names or not state.keys().isdisjoint(names) or all(value is None for value in state.values()):
        return None
    columns = {column for name in names for column in mapping.columns_of(name)}
    if not (columns.isdisjoint(state) and (columns | stems_of(columns)).isdisjoint(sent)):
        return None
    given, known = listing(list(state), most=5), listing(names, most=5)
    return (
        f"A state shares no feature with the companion. It has {given}, and the companion knows {known}. "
        "Use the names that it was taught with."
    )


class Answerer:
    """Runs the companion for each ask, at once or on a thread, and keeps each agent's state between asks."""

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
        self._episodes: defaultdict[str | None, _Episode] = defaultdict(_Episode)
        """By agent. A queued ask keeps the one that it was sent in."""
        self._turns = itertools.count(next_decision)
        self._queues: dict[tuple[Peer, str | None], deque[_CheckedAsk | asyncio.Event]] = {}
        """By connection and named learner. An event is set when all before it are answered."""
        self._thread, self._is_stopped = ThreadPoolExecutor(1), False

    def ask(self, ask: AskMessage, asker: Asker) -> None:
        """Answer now if that is quick. An ask for a slow or untrained learner joins a queue, so others go ahead."""
        key, is_trained = (asker.peer, ask.learner), self._is_trained(ask.learner)
        queue = self._queues.get(key)
        if queue and len(queue) >= MAX_QUEUED_ASKS and not is_trained:
            raise Refusal("limit", f"{MAX_QUEUED_ASKS:,} asks are waiting for {ask.learner} to be trained; ask later")
        question = self._check_ask(ask, asker)
        if (
            queue is None
            and is_trained
            and not self._is_slow(ask.learner or self._scheduler.acting, question.episode.character)
        ):
            self._finish(question, work := self._work_for(question), work.step())
            return
        if queue is None:
            queue = self._queues[key] = deque()
            asker.run(self._answer_queue(key))
        queue.append(question)
        if len(queue) >= MAX_QUEUED_ASKS and is_trained:
            asker.peer.hold_reading(key)

    async def finish_queued(self, peer: Peer) -> None:
        """Wait until every ask that a game has sent so far is answered."""
        # All are marked before any wait, during which a queue may end.
        markers = [(queue, asyncio.Event()) for (asker, _), queue in self._queues.items() if asker is peer]
        for queue, reached in markers:
            queue.append(reached)
        for _, reached in markers:
            await reached.wait()

    def stop(self) -> None:
        """Answer no more queued asks. They would not be stored, and the next host would reuse their numbers."""
        self._is_stopped = True

    def waiting(self, agent: str | None) -> int:
        """How many of an agent's asks are still to be answered."""
        return sum(
            isinstance(each, _CheckedAsk) and each.agent == agent for own in self._queues.values() for each in own
        )

    def _is_slow(self, learner: str, character: str) -> bool:
        budgets = [each.model(learner).row_budget for each in self._scheduler.companions[character].outputs]
        return min(budgets) < QUICK_ROW_BUDGET * len(budgets)

    def _is_trained(self, learner: str | None) -> bool:
        """Whether the named learner, if any, is trained. If it is not, the scheduler trains it next."""
        if not learner:
            return True
        try:
            require_learner(learner)
        except MimicError as error:
            raise Refusal("bad_field", f"t{str(error)[1:].rstrip('.')}") from None
        self._scheduler.asked_for[learner] = None
        return self._scheduler.companions.is_trained(learner)

    def _check_ask(self, ask: AskMessage, asker: Asker) -> _CheckedAsk:
        """Check an ask and assign its episode now, since that may end while the ask waits for a learner."""
        companion = self._scheduler.companion
        state = self._validator.query(ask.state, companion.config.mapping, companion.lists, asker.warn)
        character = character_in(state, companion.config.mapping, ask.character)
        state = self.as_asked(state, character)
        self._validator.warn_if_unknown(character, asker.warn)
        allowed = None if ask.allowed is None else self._validator.allowed(ask.allowed, asker.warn)
        allowed = allowed and tuple(dict.fromkeys(map(self._scheduler.companions[character].action_meant, allowed)))
        agent, starts = self._agents.note_ask(asker.peer.game, ask.agent or character or None, self._scheduler.pairs)
        # An agent that becomes another character must not remember the last one's actions.
        if starts := starts or self._episodes[agent].character != character:
            self._episodes[agent] = _Episode(character=character)
        return _CheckedAsk(ask, asker, state, allowed, agent, self._episodes[agent], starts)

    def as_asked(self, state: State, character: str) -> State:
        """The state with any boolean that is neither true nor false made missing, as in a shipped companion."""
        companion = self._scheduler.companions[character]
        mapping, features = companion.config.mapping, companion.trained.features
        booleans = (each for each in features if each.native is bool)
        own = ((name, each) for each in booleans for name in mapping.columns_of(each.name))
        odd = {name: None for name, feature in own if type(feature.coerce(state.get(name))) is str}
        return state | odd if odd else state

    async def _answer_queue(self, key: tuple[Peer, str | None]) -> None:
        """Answer one game's queued asks in order, each worked out on a thread."""
        (peer, learner), queue = key, self._queues[key]
        try:
            while queue and not self._is_stopped:
                if isinstance(question := queue[0], _CheckedAsk):
                    if not self._is_trained(learner):
                        await self._scheduler.train_named()
                    await self._answer_on_thread(question)
                else:
                    question.set()
                queue.popleft()
        except MimicError as error:
            # Training it again and again would hold up the learning of new pairs.
            self._scheduler.asked_for.pop(learner or "", None)
            for question in queue:
                if isinstance(question, _CheckedAsk):
                    question.asker.refuse(Refusal("not_learned", str(error).rstrip(".")))
        finally:
            for marker in queue:
                if isinstance(marker, asyncio.Event):
                    marker.set()
            del self._queues[key]
            peer.release_reading(key)

    async def _answer_on_thread(self, question: _CheckedAsk) -> None:
        work = self._work_for(question)
        try:
            result = await asyncio.get_running_loop().run_in_executor(self._thread, work.step)
            if not self._is_stopped:
                self._finish(question, work, result)
        except Exception as error:
            question.asker.refuse(error)

    def _work_for(self, question: _CheckedAsk) -> _Work:
        """Takes the model and the agent as they are now, so that a change meanwhile does not alter the answer."""
        scheduler, turn = self._scheduler, next(self._turns)
        companion, learner, agent = (
            scheduler.companions[question.episode.character],
            question.ask.learner or scheduler.acting,
            question.episode.agent,
        )
        call = partial(move, companion, learner, agent, question.state, question.ask.t, question.allowed, turn)
        return _Work(call, companion, scheduler.change_log.version, agent)

    def _finish(self, question: _CheckedAsk, work: _Work, result: Move) -> None:
        """Number a decision, send it and record it."""
        ask, asker, state, allowed, name, episode, starts = question
        (_, companion, model, agent), (decision, after, derived) = work, result
        scheduler, number, context = self._scheduler, self.next_decision, decision.context
        self.next_decision += 1
        if starts:
            self.breakpoints.forget((name, True))
        if rules := companion.config.rules:
            self.breakpoints.note(rules, (name, True), companion.layout, decision.state, decision.action, None, number)
        reply = {
            "type": "decision",
            "id": ask.id,
            "decision": number,
            "action": decision.action,
            "value": decision.value,
            "ranked": [{"action": action, "score": score} for action, score in decision.options],
            "context": context,
            "model": str(model),
        }
        if not ask.learner and decision.learner != scheduler.learner:
            reply["stand_in"] = decision.learner
        if decision.action is None:
            reply["reason"] = decision.sentence
            if not companion.pair_count and (names := scheduler.companions.names):
                reply["reason"] = f"Every pair so far is for {listing(names, 'or', most=5)}, and this ask is not."
        if ask.explain:
            reply["explanation"] = reply.get("reason") or decision.sentence
        if warning := _foreign_state_warning(ask.state, state, companion):
            reply["warning"] = warning
        asker.reply(reply)
        # The game need not wait for what follows.
        episode.decision, episode.agent = number, after
        if not self._recorder.full:
            ranked, checksum = ranking_to_store(decision.evidence.ranked)
            column_of = companion.config.mapping.column_of
            recalled = {n: {column_of(f): value for f, value in own.items()} for n, own in derived.items() if own}
            record = DecisionRecord(
                number=number,
                at=scheduler.pairs,
                model=model,
                learner=decision.learner,
                state=state,
                action=decision.action,
                ranked=ranked,
                ranked_checksum=checksum,
                turn=None if decision.turn == number else decision.turn,
                allowed=allowed,
                context=context,
                agent=name,
                t=ask.t,
                starts_episode=starts,
                memory=agent[""].habits if "" in agent else HabitState(),
                named_learner=ask.learner is not None,
                derived=recalled.pop("", {}),
                derived_by_axis=recalled,
                character=episode.character,
                rested_by_axis={part: own.habits.rested for part, own in agent.items() if part and own.habits.rested},
            )
            self.decisions.add(record)
            self._recorder.add(record, asker.size)

    def note_action_taken(self, did: DidMessage) -> None:
        """Record what a companion really did, and if that was after its latest decision, have it remember so."""
        decided = self.decision_numbered(did.decision)
        companion = self._scheduler.companions[decided.character]
        action = companion.layout.as_written(self._validator.action_text(did.action))
        if (episode := self._episodes[decided.agent]).decision == did.decision:
            episode.agent = with_action_taken(episode.agent, companion.layout, companion.action_meant(action))
        self._recorder.add(ActionTaken(did.decision, action), 50 + len(action))

    def decision_numbered(self, number: int) -> DecisionRecord:
        if (record := self.decisions.numbered(number)) is None:
            raise Refusal("no_decision", f"there is no decision {number} in this session; use the number from a reply")
        return record
