"""A session: pairs and the changes made to them, in memory or in a file."""

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from mimica.analysis.checks import CheckResult, check
from mimica.analysis.timeline import Timeline, TimelineBuilder
from mimica.companion.answer import Answer
from mimica.companion.companion import Companion
from mimica.companion.config import CompanionConfig
from mimica.companion.fit_cache import FitCache, SharedModels
from mimica.data.action_shape import ActionShape
from mimica.data.bookmarks import Bookmark
from mimica.data.column_mapping import ColumnMapping
from mimica.data.events import (
    DRAFT,
    Change,
    Directive,
    Mute,
    Redo,
    Removal,
    Retrain,
    Rule,
    RuleKind,
    SettingsChange,
    SourceChange,
    Teaching,
    Undo,
    Verdict,
)
from mimica.data.labels import recorded_by_name
from mimica.data.pair_table import Mark, Pair
from mimica.data.play_events import DecisionRecord, Episode
from mimica.data.settings import Settings
from mimica.data.values import action_text, seconds
from mimica.ingest.added_pairs import AddedPairs
from mimica.learners import DEFAULT_LEARNER
from mimica.readers.column_choices import ColumnChoices
from mimica.session import default_ignores, drafts
from mimica.session.agent import Agent
from mimica.session.backends import Backend, LocalBackend, RemoteBackend
from mimica.session.history import History
from mimica.session.importing.log_events import imports_of, mapping_change_for
from mimica.session.importing.sources import Tables, read_tables
from mimica.session.sources import Source, removal_of, source_named, sources_of
from mimica.session.store import AnyPath, Store
from mimica.session.summary import Summary
from mimica.storage import recovery
from mimica.teaching.parts import require_known_parts
from mimica.util.errors import MimicError, Progress, silent

_Made = TypeVar("_Made", bound=Teaching)


class Session(Store):
    """Pairs, and all that was taught about them. `Session()` lives in memory, and `Session.open(path)` in a file.

    Each change is stored before it takes effect, by the host if one serves the file. Where a method takes
    `progress`, passing one trains every learner first, so that cancelling leaves the session as it was.
    """

    def __init__(self) -> None:
        super().__init__()
        self.in_use: tuple[str, ...] = ()
        """The learners that `progress` trains, besides those that always are."""
        self._fitted = FitCache()
        self._latest: tuple[History, Companion] | None = None
        self._added_pairs = AddedPairs()
        self._turns = itertools.count()
        """Numbers its agents' decisions, so that no two share a random draw."""
        self._character_fits: dict[str, FitCache] = {}

    def _forget_models(self) -> None:
        self._fitted, self._character_fits = FitCache(), {}

    @property
    def companion(self) -> Companion:
        if self._latest is None or self._latest[0] is not self.history:
            self._latest = self.history, self._companion_of(self.history, self.history.change_log.config())
        return self._latest[1]

    def companion_for(self, character: str) -> Companion:
        """One character's companion: it has the changes that name that character, and those that name none."""
        fits = self._character_fits.setdefault(character, FitCache())
        return self._companion_of(self.history, self.history.change_log.config(character), fits)

    @property
    def settings(self) -> Settings:
        return self.history.change_log.config().settings

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return self.history.change_log.config().verdicts

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.history.change_log.config().rules

    @property
    def mutes(self) -> tuple[Mute, ...]:
        return self.history.change_log.config().mutes

    def summary(self) -> Summary:
        return Summary.of(self.companion, self.history)

    def view(self, choices: ColumnChoices | None = None, **settings: Any) -> Companion:
        """The companion trained on every pair unless it is frozen, read or set otherwise if asked. Stores nothing."""
        config = self.companion.config
        wanted = default_ignores.config_with_pending(self.history)
        wanted = wanted if wanted.settings.frozen else wanted.trained_to(self.history.recording.extent)
        if choices and (change := mapping_change_for(choices, self.history)):
            wanted = wanted.with_change(change)
        if settings:
            changes = drafts.settings(self._companion_of(self.history, wanted), settings)
            wanted = wanted.with_change(SettingsChange(DRAFT, changes))
        return self.companion if wanted == config else self._companion_of(self.history, wanted)

    def acting(self) -> Companion:
        """The companion that a game would be answered by."""
        return self.companion if self.host else self.view()

    def companion_at(self, model: int, fitted: FitCache | None = None) -> Companion:
        """The companion that made the decisions with this `model`. Pass `fitted` to share fits between calls."""
        return self.companion_with_config(self.config_at(model), fitted)

    def companion_with_config(self, config: CompanionConfig, fitted: FitCache | None = None) -> Companion:
        return self._companion_of(self.history, config, self._fitted.copy() if fitted is None else fitted)

    def config_at(self, model: int, as_acted: bool = True) -> CompanionConfig:
        """The config at a version of the change log, with features and actions under the names that they have now.

        Only `as_acted` does it learn from what has been removed since.
        """
        change_log = self.history.change_log
        then = change_log.at(model) if as_acted else change_log.at(model).without(change_log.removed)
        return self.named_like(then.config(), change_log.config().mapping)

    def named_like(self, then: CompanionConfig, now: ColumnMapping) -> CompanionConfig:
        labels = replace(self.companion.label, names=then.mapping.action_names)
        renamed = then.renamed(now, labels.changed_to(now.action_names, self.history.recording.outline.by_name))
        return then if renamed is then else replace(renamed, mapping_then=then.mapping)

    def decided(self, number: int) -> DecisionRecord:
        if (decided := self.history.decisions.numbered(number)) is None:
            decisions = self.history.decisions
            known = f"Its latest is {decisions.last_number}" if decisions else "No game has asked yet"
            raise MimicError(f"There is no decision {number} in this session. {known}.")
        return decided

    def explain_decision(self, number: int) -> Answer:
        """A live decision, worked out again by the model that made it."""
        decided = self.decided(number)
        return self.companion_at(decided.model).decide_whole_again(decided)

    def add_pair(
        self,
        state: Mapping[str, Any],
        action: object,
        *,
        t: float | None = None,
        agent: str | None = None,
        context: str | None = None,
    ) -> None:
        """Record what the player did. It is learned at the next `train`."""
        self._backend().for_pairs()
        shape, text = self._read_action(action)
        named = self._recorded_action(text)
        recording, who = self.history.recording, action_text(agent)
        marks = Mark.STARTS_EPISODE.value * recording.is_between_episodes(who)
        pair = Pair({}, named, seconds(t), who, action_text(context), marks, as_sent=True)
        shapes = [shape] if shape != recording.shape and shape.fields else []
        events = [
            *default_ignores.initial_steps(self.history),
            *shapes,
            *self._added_pairs.events(recording, state, pair),
        ]
        self.append(events)
        self.history.apply(events)
        self._latest = None

    def end_episode(self, agent: str | None = None) -> None:
        """End the episode of the pairs that `add_pair` recorded for this agent. Its next pair starts another."""
        self._backend().for_pairs().commit([Episode(action_text(agent), self.history.pair_count)])

    def _recorded_action(self, action: object) -> str:
        """An action as the session records it, whether it is given as a value, by its parts or by its new name."""
        mapping = self.history.change_log.config().mapping
        is_ordered = not isinstance(action, str) and self.history.recording.shape_under(mapping).is_nested
        text = self._read_action(action)[1] if is_ordered else self._with_parts_in_order(action)
        names = mapping.action_names
        return drafts.action_named(text, recorded_by_name(names, self.history.recording.actions))

    def _read_action(self, action: object) -> tuple[ActionShape, object]:
        """The session's shape with whatever is new in an action, and the action's text if it has one."""
        recording = self.history.recording
        try:
            shape, text = recording.shape_under(self.history.change_log.config().mapping).read(
                action, recording.actions
            )
        except MimicError as error:
            raise MimicError(f"That action cannot be used: {error}.") from None
        return shape, text or action

    def _with_parts_in_order(self, action: object) -> object:
        """Join an action's parts as text, in the session's order. The order of new parts is stored."""
        if action is None or isinstance(action, str):
            return action
        backend, (shape, text) = self._backend(), self._read_action(action)
        known = self.history.recording.shape_under(self.history.change_log.config().mapping)
        if known.is_nested:
            require_known_parts(action, self.acting().layout, known)
        if shape.is_nested and len(shape.fields) > len(known.fields) and isinstance(backend, LocalBackend):
            backend.commit([shape])
        return text

    def import_log(self, path: AnyPath, *others: AnyPath, **choices: Any) -> list[str]:
        """Add what is new in some logs or folders of them, and train. Returns notes on what was not new."""
        chosen = ColumnChoices.of(**choices)
        return self.add_tables(read_tables([*map(Path, (path, *others))], chosen), chosen)

    def add_tables(self, tables: Tables, choices: ColumnChoices) -> list[str]:
        """Import logs that have been read, storing all of them or none. Returns notes on what was not new."""
        backend = self._backend().for_pairs()
        use = tuple(tables.largest.find([name])[0] if name.isdecimal() else name for name in choices.use)
        events, notes = imports_of(tables, msgspec.structs.replace(choices, use=use), self.history)
        if events:
            backend.commit([*events, *default_ignores.initial_steps(self.history)], use=use)
        return notes

    def store_default_ignores(self) -> None:
        """Store which columns are ignored by default in the pairs that are not learned yet. A host does so itself."""
        if isinstance(backend := self._backend(), LocalBackend) and (steps := default_ignores.pending(self.history)):
            backend.commit(steps)

    def keep_in_use(self, columns: Sequence[str]) -> None:
        """Learn from these columns and never ignore them by default, even if no pair has them yet."""
        backend = self._backend().for_pairs()
        if ignored := default_ignores.named_among(columns, self.view().settings.ignore):
            self.choose_columns(use=ignored)
        if steps := default_ignores.steps_to_keep(columns, self.history):
            backend.commit(steps)

    def choose_columns(self, progress: Progress | None = None, **choices: Any) -> None:
        """Change how the recorded columns are mapped to features and actions. No verdict is lost."""
        self.claim()
        if change := mapping_change_for(ColumnChoices.of(**choices), self.history):
            self.apply(change, progress)

    def train(self, progress: Progress | None = None) -> None:
        """Learn from every pair. Reinforcement pairs may now move bins, scales and splits."""
        self._backend(progress).change([Retrain(DRAFT, tunes=True)])

    def explain(self, state: Mapping[str, Any], learner: str = DEFAULT_LEARNER) -> Answer:
        return self.companion.decide_whole(self.companion.parse_state(state), learner)

    def classify(self, state: Mapping[str, Any], learner: str = DEFAULT_LEARNER) -> str | None:
        return self.explain(state, learner).action

    def agent(self, learner: str = DEFAULT_LEARNER) -> Agent:
        """A character for the companion to play, one decision after another."""
        return Agent(lambda: self.companion, self._recorded_action, learner, self._turns)

    def approve(
        self,
        state: Mapping[str, Any],
        action: object,
        *,
        reach: str = "proposed",
        row: int | None = None,
        learner: str | None = None,
        decision: int | None = None,
        progress: Progress | None = None,
    ) -> Verdict:
        """Make `action` the answer in this state and close by, and add a reinforcement pair."""
        where = {"row": row, "learner": learner, "decision": decision}
        action = self._with_parts_in_order(action)
        return self._make(progress, drafts.verdict, "approve", state, action, None, reach, where, progress or silent)

    def reject(
        self,
        state: Mapping[str, Any],
        action: object,
        *,
        instead: object = None,
        reach: str = "proposed",
        row: int | None = None,
        learner: str | None = None,
        decision: int | None = None,
        progress: Progress | None = None,
    ) -> Verdict:
        """Bar `action` here. `reach` is "proposed", "state", "everywhere", or conditions such as "gold < 50"."""
        where = {"row": row, "learner": learner, "decision": decision}
        action, instead = map(self._with_parts_in_order, (action, instead))
        return self._make(progress, drafts.verdict, "reject", state, action, instead, reach, where, progress or silent)

    def add_rule(self, kind: RuleKind, action: object = None, when: str = "") -> Rule:
        """Add a rule. It goes last, so the rules before it win."""
        return self._make(None, drafts.rule, kind, self._with_parts_in_order(action), when)

    def edit_rule(self, rule: int, *, on: bool | None = None, place: int | None = None) -> Rule:
        """Switch a rule on or off, or move it. The result has a new id."""
        return self._make(None, drafts.edited_rule, rule, on, place)

    def edit(self, change: int, *, reach: str | None = None, note: str | None = None) -> Directive:
        """Give a verdict or rule another reach, or a note. A verdict keeps its id, and a rule gets a new one."""
        return self._make(None, drafts.edited, int(change), reach, note, silent)

    def mute(self, *, rows: Iterable[int] = (), log: str | None = None, player: str | None = None) -> Mute:
        """Stop learning from the stretches that hold some rows, from an imported log, or from a player."""
        return self._make(None, lambda acting: drafts.mute(acting, sources_of(self.history), rows, log, player))

    def sources(self) -> list[Source]:
        """What it learned from: each log and live run, with its size, date, actions and skipped lines."""
        return sources_of(self.history, self.companion)

    def remove_log(self, name: str, progress: Progress | None = None) -> SourceChange:
        """Take out a log or a live run, as if it had never come. `undo`, or importing the log again, brings it back."""
        backend = self._backend(progress)
        change = removal_of(source_named(name, sources_of(self.history)), self.history, self.host is not None)
        return msgspec.structs.replace(change, id=backend.change([change])[0])

    def remove(self, change: int, progress: Progress | None = None) -> None:
        """Take away one verdict, rule or mute, and keep the later ones."""
        self.apply(Removal(DRAFT, int(change)), progress)

    def _make(self, progress: Progress | None, draft: Callable[..., _Made], *arguments: object) -> _Made:
        self.claim()
        return self.apply(draft(self.acting(), *arguments), progress)

    def apply(self, draft: _Made, progress: Progress | None = None) -> _Made:
        """Make a change just as it was drafted."""
        backend = self._backend(progress)
        if self.history.change_log.config().lacks_target_of(draft):
            raise MimicError("No such verdict, rule or mute is in force. It may have been undone, changed or removed.")
        (change,) = backend.change([draft])
        if isinstance(draft, Verdict) and draft.replaces is not None:
            return msgspec.structs.replace(draft, id=draft.replaces, replaces=None)
        return msgspec.structs.replace(draft, id=change)

    def apply_all(self, changes: Sequence[Change], progress: Progress | None = None) -> None:
        """Make several changes. All are stored or none, except that a host takes them one at a time."""
        self._backend(progress).change(changes)

    def save_bookmark(self, bookmark: Bookmark) -> None:
        """Add a bookmark, or change, move or remove the one with its key."""
        self._backend().save_bookmark(bookmark)

    def check(self, learner: str = DEFAULT_LEARNER) -> list[CheckResult]:
        """Whether each verdict still holds, and after them any rule that is broken."""
        return check(self.acting(), self.timeline(learner), learner)

    def timeline(self, learner: str = DEFAULT_LEARNER, part: str | None = None) -> Timeline:
        """The session's moments as a part's output sees them, with the derived features that the learner uses."""
        acting = self.acting().for_part(part)
        return TimelineBuilder().build(acting, self.history, acting.derived(learner))

    def configure(self, progress: Progress | None = None, **settings: Any) -> None:
        """Change any of the fields of `Settings`."""
        if not drafts.settings(self.companion, settings):
            return
        backend = self._backend(progress)
        backend.change([SettingsChange(DRAFT, drafts.settings(self.companion, settings))])

    def undo(self, progress: Progress | None = None) -> Change:
        """Take back the latest verdict, rule, mute, removal, setting or training."""
        backend = self._backend(progress)
        if not self.history.change_log.undoable:
            raise MimicError("There is nothing to undo: no verdict or other change is in force.")
        (change,) = backend.change([Undo(self.history.change_log.undoable[-1])])
        return self.history.change_log.changes[change]

    def redo(self, progress: Progress | None = None) -> Change:
        backend = self._backend(progress)
        if not self.history.change_log.redoable:
            raise MimicError("There is nothing to redo: nothing was undone since the last change.")
        (change,) = backend.change([Redo(self.history.change_log.redoable[-1])])
        return self.history.change_log.changes[change]

    def _companion_of(self, history: History, config: CompanionConfig, fitted: FitCache | None = None) -> Companion:
        recording = history.recording.without(config.trained.removed)
        served = self.path if self.host else None
        self._fitted.shared = SharedModels(recovery.models_folder(served), writes=False) if served else None
        recorded = recording.count, functools.partial(recording.pairs, recording.extent)
        return Companion(config, recording.pairs(config.trained), self._fitted if fitted is None else fitted, recorded)

    def _backend(self, progress: Progress | None = None) -> Backend:
        """Catch up with the file, and give the backend that may write it now."""
        self.claim()
        if self.host:
            return RemoteBackend(self, self.host, progress or silent)
        return LocalBackend(self, progress and functools.partial(self._train_ahead, progress))

    def _train_ahead(self, progress: Progress, history: History) -> None:
        companion = self._companion_of(history, history.change_log.config())
        companion.train(progress, self.in_use)
        self._latest = history, companion
