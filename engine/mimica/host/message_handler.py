"""What each of a game's messages does to the session."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from mimica.data.action_forms import form_of
from mimica.data.characters import character_in
from mimica.data.column_mapping import ColumnMapping
from mimica.data.derived import AgentHistory
from mimica.data.events import Verdict
from mimica.data.pair_table import Mark, Pair
from mimica.data.play_events import Scene
from mimica.data.values import action_text
from mimica.host.answerer import Answerer
from mimica.host.recorder import Recorder
from mimica.host.training_scheduler import TrainingScheduler
from mimica.ingest.agent_registry import AgentRegistry, Game
from mimica.ingest.states import Warn
from mimica.ingest.validator import Validator
from mimica.protocol.messages import (
    EpisodeMessage,
    HelloMessage,
    PairMessage,
    Refusal,
    SceneMessage,
    VerdictMessage,
)
from mimica.teaching.parts import about_parts, require_known_parts
from mimica.teaching.small_scopes import just_this_state
from mimica.util.errors import MimicError

_COMPANION, _STARTS_EPISODE = Mark.COMPANION.value, Mark.STARTS_EPISODE.value
_UNTEACHING = (Mark.COMPANION | Mark.MUTED).value


_NO_HISTORY = AgentHistory()


@contextmanager
def _as_bad_field() -> Iterator[None]:
    try:
        yield
    except MimicError as error:
        raise Refusal("bad_field", str(error).rstrip(".")) from None


class MessageHandler:
    """Turns hellos, pairs, verdicts, episodes and scenes into events. Asks go to the `Answerer`."""

    def __init__(
        self,
        recorder: Recorder,
        scheduler: TrainingScheduler,
        validator: Validator,
        agents: AgentRegistry,
        answerer: Answerer,
    ) -> None:
        self._recorder, self._scheduler, self._validator, self._agents = recorder, scheduler, validator, agents
        self._answerer, self.breakpoints = answerer, answerer.breakpoints
        self._players: dict[tuple[str | None, bool], AgentHistory] = {}

    @property
    def _mapping(self) -> ColumnMapping:
        return self._scheduler.companion.config.mapping

    def declare(self, hello: HelloMessage) -> None:
        if (declaration := self._validator.declare(hello, self._mapping)) is not None:
            self._recorder.add(declaration)

    def record_pair(self, game: Game, message: PairMessage, size: int, warn: Warn) -> None:
        if (column := message.character_column) and not self._validator.has_feature(column):
            rest = {name: value for name, value in message.state.items() if name != column}
            message = replace(
                message, state=rest, character=action_text(message.state.get(column)) or message.character
            )
        character = character_in(message.state, self._mapping, message.character)
        self._validator.add_character(character, warn)
        if not game.has_played:
            game.has_played = True
            self._validator.check_first_state(message.state, self._mapping, warn)
        (state, keyed), action = self._validator.pair(message.state, message.action, self._mapping, warn)
        for name in self._validator.lists:
            self._scheduler.note_list(name)
        marks = message.marks | form_of(message.action)
        is_companion, anew = bool(marks & _COMPANION), bool(marks & _STARTS_EPISODE)
        whose = message.character or None
        agent, starts = self._agents.note_action(
            game, message.agent or whose, is_companion, self._scheduler.pairs, anew
        )
        marks |= _STARTS_EPISODE * starts
        self._recorder.add(Pair(state, action, message.t, agent, message.context, marks, True, keyed, whose), size)
        companion, actor = self._scheduler.companions[character].for_part(""), (agent, is_companion)
        if starts:
            self.breakpoints.forget(actor)
        history = _NO_HISTORY if starts else self._players.get(actor, _NO_HISTORY)
        named, action = self._mapping.named(state), self._mapping.merged_action(action)
        self._players[actor] = history.after(companion.output.action_of(action), named, message.t)
        if rules := companion.config.rules:
            recalled = companion.label.recalled(history.recall(companion.derived(), named, message.t))
            prepared = companion.prepare_state(named | recalled)
            row = self._scheduler.as_shown(self._scheduler.pairs)
            self.breakpoints.note(rules, actor, companion.layout, prepared, action, row, None)
        self._scheduler.count_pair(teaches=not marks & _UNTEACHING)

    def record_verdict(self, message: VerdictMessage, warn: Warn) -> None:
        if message.state is not None and message.action is not None:
            # The number may be from another session, so it is believed only if the state agrees.
            state = self._validator.query(message.state, self._mapping, self._scheduler.companion.lists, warn)
            decided = self._answerer.decisions.numbered(message.decision or 0)
            decided = (
                decided if decided and decided.state == self._answerer.as_asked(state, decided.character) else None
            )
        else:
            state = (decided := self._answerer.decision_numbered(message.decision or 0)).state
        character = character_in(state, self._mapping, message.character or (decided.character if decided else ""))
        self._validator.add_character(character, warn)
        companion = self._scheduler.companions[character]
        with _as_bad_field():
            for given in (message.action, message.instead):
                require_known_parts(given, companion.layout, self._validator.shape)
        named, instead = (
            None if given is None else companion.layout.as_written(self._validator.action_text(given))
            for given in (message.action, message.instead)
        )
        kind, action = message.verdict, named or (decided and decided.action)
        # A decision that had no action has nothing to reject, so its Instead is approved.
        if action is None and instead is not None:
            kind, action, instead = "approve", instead, None
        if not isinstance(action, str):
            raise Refusal("bad_field", f"decision {message.decision} had no action to judge; name one in “instead”")
        answer = decided.action if decided else None
        with _as_bad_field():
            action, instead, within = about_parts(
                action, instead, lambda: answer or companion.decide_whole(state).action, companion.layout
            )
        if not companion.layout.setting(action):
            self._validator.warn_if_misspelt([instead], warn)
            self._validator.add_actions([action, instead])
        # By the session's features and not the model's, which may not yet have learned the latest.
        sent = self._mapping.named(state)
        state = companion.prepare_state(state | companion.label.recalled(decided.derived if decided else {}))
        ignored = companion.settings.ignore
        names: Iterator[str] = map(self._mapping.name_of, self._validator.features or state)
        names = filter(state.__contains__, names) if self._scheduler.companions.names else names
        scope = just_this_state([name for name in names if name not in ignored], state)
        # What the feature's present kind has no place for is kept, since that kind may change.
        state |= {name: value for name, value in sent.items() if state[name] is None}
        learner, number = (decided.learner, decided.number) if decided else (None, None)
        verdict = Verdict(
            0, kind, state, action, scope, instead, None, learner, number, provisional=True, character=character
        )
        wanted = message.action if message.instead is None else message.instead
        if verdict.wanted:
            wanted = companion.layout.value(verdict.wanted) if wanted is None else wanted
            verdict = replace(verdict, sent=companion.sent(wanted))
        self._scheduler.apply(replace(verdict, is_close=True, ignored=companion.config.ignored_columns, within=within))

    def end_episode(self, game: Game, message: EpisodeMessage) -> None:
        episodes, outcome = self._agents.end(game, message, self._scheduler.pairs)
        for episode in episodes:
            self._recorder.add(episode)
            if episode.muted_from is not None:
                self._scheduler.count_discard()
        if outcome:
            waiting = self._answerer.waiting
            played = tuple(
                replace(each, waiting=waiting(each.agent)) if each.asks else each for each in outcome.participants
            )
            self._recorder.add(replace(outcome, participants=played, asked=len(self._answerer.decisions)))

    def record_scene(self, message: SceneMessage, size: int) -> None:
        scene = Scene(self._scheduler.pairs, message.t, message.entities, message.image, len(self._answerer.decisions))
        self._recorder.add(scene, size)
