"""What each of a game's messages does to the session."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from mimica.data.column_mapping import ColumnMapping
from mimica.data.derived import AgentHistory, differences
from mimica.data.events import Verdict
from mimica.data.pair_table import Mark, Pair
from mimica.data.play_events import ActionTaken, DecisionRecord, HabitState, Scene
from mimica.data.values import State
from mimica.host.agent_registry import AgentRegistry, Game
from mimica.host.breakpoints import Breakpoints
from mimica.host.recorder import Recorder
from mimica.host.training_scheduler import TrainingScheduler
from mimica.host.validator import Validator, Warn
from mimica.learners import require_learner
from mimica.protocol.messages import (
    AskMessage,
    DidMessage,
    EpisodeMessage,
    HelloMessage,
    PairMessage,
    Refusal,
    SceneMessage,
    VerdictMessage,
)
from mimica.session.decisions import Decisions
from mimica.teaching.small_scopes import just_this_state
from mimica.util.errors import MimicError

Send = Callable[[dict[str, Any]], None]

_COMPANION, _STARTS_EPISODE = Mark.COMPANION.value, Mark.STARTS_EPISODE.value
_UNTEACHING = (Mark.COMPANION | Mark.MUTED).value


class _Mind(NamedTuple):
    """A companion after its last decision. Its trail is as it was before that, since a `did` may yet amend it."""

    decision: int = 0
    memory: HabitState = HabitState()
    before: AgentHistory = AgentHistory()
    state: State | None = None
    t: float | None = None

    @property
    def trail(self) -> AgentHistory:
        return self.before if self.state is None else self.before.after(self.memory.previous, self.state, self.t)


_NO_TRAIL, _NEW_MIND = AgentHistory(), _Mind()


class MessageHandler:
    def __init__(
        self,
        recorder: Recorder,
        scheduler: TrainingScheduler,
        validator: Validator,
        agents: AgentRegistry,
        decisions: Decisions,
        next_decision: int,
    ) -> None:
        self.next_decision = next_decision
        self._recorder, self._scheduler, self._validator, self._agents = recorder, scheduler, validator, agents
        self._decisions, self.breakpoints = decisions, Breakpoints()
        self._minds: dict[str | None, _Mind] = {}
        self._players: dict[tuple[str | None, bool], AgentHistory] = {}

    @property
    def _mapping(self) -> ColumnMapping:
        return self._scheduler.companion.config.mapping

    def declare(self, hello: HelloMessage) -> None:
        if (declaration := self._validator.declare(hello.features, hello.actions, self._mapping)) is not None:
            self._recorder.add(declaration)

    def record(self, game: Game, played: PairMessage, size: int, warn: Warn) -> None:
        if not game.has_played:
            game.has_played = True
            self._validator.meet(played.state, self._mapping, warn)
        action = self._validator.action_text(played.action)
        state, keyed = self._validator.pair(played.state, action, self._mapping, warn)
        marks = played.marks
        is_companion, anew = bool(marks & _COMPANION), bool(marks & _STARTS_EPISODE)
        agent, starts = self._agents.acts(game, played.agent, is_companion, self._scheduler.pairs, anew)
        marks |= _STARTS_EPISODE * starts
        self._recorder.add(Pair(state, action, played.t, agent, played.context, marks, True, keyed), size)
        companion, part = self._scheduler.companion, (agent, is_companion)
        if starts:
            self.breakpoints.forget(part)
        trail = _NO_TRAIL if starts else self._players.get(part, _NO_TRAIL)
        named = self._mapping.named(state)
        self._players[part] = trail.after(action, named, played.t)
        if rules := companion.config.rules:
            conformed = companion.prepare_state(
                named | companion.label.recalled(trail.recall(companion.derived(), named, played.t))
            )
            self.breakpoints.note(rules, part, conformed, action, self._scheduler.pairs, None)
        self._scheduler.count_pair(teaches=not marks & _UNTEACHING)

    def can_answer(self, ask: AskMessage) -> bool:
        """If not, the learner that it names is trained next."""
        if not ask.learner:
            return True
        try:
            require_learner(ask.learner)
        except MimicError as error:
            raise Refusal("bad_field", f"t{str(error)[1:].rstrip('.')}") from None
        self._scheduler.asked_for[ask.learner] = None
        return self._scheduler.companion.is_trained(ask.learner)

    def admit(self, game: Game, ask: AskMessage, size: int, warn: Warn, send: Send) -> Callable[[], None]:
        """Gives the way to answer it. Its episode is settled now, since that may end while it waits for a learner."""
        state = self._asked(self._validator.query(ask.state, self._mapping, warn))
        allowed = None if ask.allowed is None else self._validator.action_texts(ask.allowed)
        if allowed:
            self._validator.allow(allowed, warn)
        agent, starts = self._agents.acts(game, ask.agent, True, self._scheduler.pairs)
        return partial(self._answer, ask, state, allowed, agent, starts, size, send)

    def _asked(self, state: State) -> State:
        """As in a shipped companion, a boolean that is neither true nor false is missing."""
        booleans = (feature for feature in self._scheduler.companion.every_feature if feature.native is bool)
        own = ((self._mapping.column_of(f.name) if self._mapping.names else f.name, f) for f in booleans)
        odd = {name: None for name, feature in own if type(feature.coerce(state.get(name))) is str}
        return state | odd if odd else state

    def _answer(
        self,
        ask: AskMessage,
        state: State,
        allowed: tuple[str, ...] | None,
        agent: str | None,
        starts: bool,
        size: int,
        send: Send,
    ) -> None:
        scheduler, learner = self._scheduler, ask.learner or self._scheduler.acting
        mind, mapping = _NEW_MIND if starts else self._minds.get(agent, _NEW_MIND), self._mapping
        number, memory, trail, named = self.next_decision, mind.memory, mind.trail, mapping.named(state)
        in_use = scheduler.companion.derived(learner)
        derived = trail.recall(in_use, named, ask.t) | differences(in_use, named) if in_use else {}
        seen = named | scheduler.companion.label.recalled(derived) if derived else named
        decision = scheduler.companion.decide(seen, learner, allowed, memory, number)
        model, context = scheduler.change_log.version, decision.context
        self.next_decision += 1
        if starts:
            self.breakpoints.forget((agent, True))
        if rules := scheduler.companion.config.rules:
            self.breakpoints.note(rules, (agent, True), decision.state, decision.action, None, number)
        reply = {
            "type": "decision",
            "id": ask.id,
            "decision": number,
            "action": decision.action,
            "ranked": [{"action": action, "score": score} for action, score in decision.options],
            "context": context,
            "model": str(model),
        }
        send(reply if decision.action is not None else reply | {"reason": decision.sentence})
        # The game need not wait for what follows.
        self._minds[agent] = _Mind(number, decision.memory or memory, trail, named, ask.t)
        if not self._recorder.full:
            decided = DecisionRecord(
                number=number,
                at=scheduler.pairs,
                model=model,
                learner=learner,
                state=state,
                action=decision.action,
                ranked=decision.ranked,
                allowed=allowed,
                context=context,
                agent=agent,
                t=ask.t,
                starts_episode=starts,
                memory=memory,
                named_learner=ask.learner is not None,
                derived={mapping.column_of(name): value for name, value in derived.items()},
            )
            self._decisions.add(decided)
            self._recorder.add(decided, size)

    def note_deed(self, acted: DidMessage) -> None:
        agent, action = self._decided(acted.decision).agent, self._validator.action_text(acted.action)
        mind = self._minds.get(agent, _NEW_MIND)
        if mind.decision == acted.decision and action != mind.memory.previous:
            self._minds[agent] = mind._replace(memory=HabitState(action, mind.memory.owed))
        self._recorder.add(ActionTaken(acted.decision, action), 50 + len(action))

    def _decided(self, number: int) -> DecisionRecord:
        if (decided := self._decisions.numbered(number)) is None:
            raise Refusal("no_decision", f"there is no decision {number} in this session; use the number from a reply")
        return decided

    def judge(self, judged: VerdictMessage, warn: Warn) -> None:
        if judged.state is not None and judged.action is not None:
            # The number may be from another session, so it is believed only if the state agrees.
            state = self._validator.query(judged.state, self._mapping, warn)
            decided = self._decisions.numbered(judged.decision or 0)
            decided = decided if decided and decided.state == self._asked(state) else None
        else:
            state = (decided := self._decided(judged.decision or 0)).state
        named, instead = (
            self._validator.action_text(each) if each else None for each in (judged.action, judged.instead)
        )
        kind, action = judged.verdict, named or (decided and decided.action)
        if action is None and instead is not None:
            kind, action, instead = "approve", instead, None
        if not isinstance(action, str):
            raise Refusal("bad_field", f"decision {judged.decision} had no action to judge; name one in “instead”")
        if action == instead:
            raise Refusal("bad_field", f"“{action}” cannot be done instead of itself; name another, or approve it")
        self._validator.doubt([instead], warn)
        self._validator.take_actions([action, instead])
        companion = self._scheduler.companion
        # By the session's features and not the model's, which may not yet have learned the latest.
        sent = self._mapping.named(state)
        state = companion.prepare_state(state | companion.label.recalled(decided.derived if decided else {}))
        ignored = companion.settings.ignore
        names = map(self._mapping.name_of, self._validator.features or state)
        scope = just_this_state([name for name in names if name not in ignored], state)
        # What the feature's present kind has no place for is kept, since that kind may change.
        state |= {name: value for name, value in sent.items() if state[name] is None}
        learner, number = (decided.learner, decided.number) if decided else (None, None)
        verdict = Verdict(0, kind, state, action, scope, instead, None, learner, number, provisional=True)
        self._scheduler.take(replace(verdict, is_close=True, ignored=companion.config.ignored_columns))

    def end_episode(self, game: Game, ended: EpisodeMessage) -> None:
        for episode in self._agents.end(game, ended.agent, self._scheduler.pairs, ended.outcome, ended.discard):
            self._recorder.add(episode)
            if episode.muted_from is not None:
                self._scheduler.count_discard()

    def keep_scene(self, shown: SceneMessage, size: int) -> None:
        self._recorder.add(
            Scene(self._scheduler.pairs, shown.t, shown.entities, shown.image, len(self._decisions)), size
        )
