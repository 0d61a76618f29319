"""Changing a session: adding pairs, teaching and undo. `queries` has all that only reads it."""

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from mimica.data.action_forms import form_of
from mimica.data.action_shape import ActionShape
from mimica.data.bookmarks import Bookmark
from mimica.data.characters import SHARED
from mimica.data.events import (
    DRAFT,
    Change,
    Directive,
    LogImported,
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
from mimica.data.play_events import Episode
from mimica.data.values import action_text, seconds
from mimica.ingest.added_pairs import AddedPairs
from mimica.learners import DEFAULT_LEARNER
from mimica.readers.column_choices import ColumnChoices
from mimica.readers.teaching_file import TeachingFile, read_teaching
from mimica.session import default_ignores, drafts
from mimica.session.agent import Agent
from mimica.session.backends import Backend, LocalBackend, RemoteBackend
from mimica.session.history import History
from mimica.session.importing.log_events import imports_of
from mimica.session.importing.sources import Tables, read_tables
from mimica.session.mapping_changes import mapping_change_for
from mimica.session.queries import SessionQueries
from mimica.session.sharing.clashes import Keep, Side
from mimica.session.sharing.merging import MergeResult, plan_merge
from mimica.session.sources import removal_of, source_named, sources_of
from mimica.session.store import AnyPath
from mimica.teaching.parts import require_known_parts
from mimica.util.errors import MimicError, Progress, silent

_Made = TypeVar("_Made", bound=Teaching)


class Session(SessionQueries):
    """Pairs, and all that was taught about them. `Session()` lives in memory, and `Session.open(path)` in a file.

    Each change is stored before it takes effect, by the host if one serves the file. Where a method takes
    `progress`, passing one trains every learner first, so that cancelling leaves the session as it was.
    Where one takes `character`, that stands in for the session's own `character` during the call.

    `progress` is called with a stage's name and a share from 0 to 1, and may raise `Cancelled`. While a host serves the
    file, `add_pair` and `import_log` are refused.
    """

    def __init__(self) -> None:
        super().__init__()
        self.in_use: tuple[str, ...] = ()
        """The learners that `progress` trains, besides those that always are."""
        self._added_pairs = AddedPairs()
        self._turns = itertools.count()
        """Numbers its agents' decisions, so that no two share a random draw."""

    def add_pair(
        self,
        state: Mapping[str, Any],
        action: object,
        *,
        t: float | None = None,
        agent: str | None = None,
        context: str | None = None,
        character: str | None = None,
    ) -> None:
        """Record what the player did. It is learned at the next `train`.

        `state` holds numbers, booleans, text, lists and dicts. An absent key, None and NaN all mean missing. `action`
        is a name, a number, a list or a dict. `t` is in seconds. On a file each call waits for the disk, so import a
        log for bulk data.
        """
        self._backend().for_pairs()
        shape, text = self._read_action(action)
        named = self._recorded_action(text)
        whose = action_text(self.character if character is None else character)
        recording, who = self.history.recording, action_text(agent) or whose
        marks = Mark.STARTS_EPISODE.value * recording.is_between_episodes(who) | form_of(action)
        pair = Pair({}, named, seconds(t), who, action_text(context), marks, as_sent=True, character=whose)
        shapes = [shape] if shape != recording.shape and shape.fields else []
        events = [
            *default_ignores.initial_steps(self.history),
            *shapes,
            *self._added_pairs.events(recording, state, pair, self.history.change_log.config().mapping),
        ]
        self.append(events)
        self.history.apply(events)
        self._latest = None

    def end_episode(self, agent: str | None = None) -> None:
        """End the episode of the pairs that `add_pair` recorded for this agent. Its next pair starts another."""
        who = action_text(agent) or action_text(self.character)
        self._backend().for_pairs().commit([Episode(who, self.history.pair_count)])

    def _recorded_action(self, action: object) -> str:
        """An action as the session records it, whether it is given as a value, by its parts or by its new name."""
        mapping = self.history.change_log.config().mapping
        is_ordered = not isinstance(action, str) and self.history.recording.shape_under(mapping).is_nested
        text = self._read_action(action)[1] if is_ordered else self.with_parts_in_order(action)
        return drafts.action_named(text, recorded_by_name(mapping.action_names, self.history.recording.actions))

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

    def with_parts_in_order(self, action: object) -> object:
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

    def import_log(self, path: AnyPath, *others: AnyPath, character: str = SHARED, **choices: Any) -> list[str]:
        """Add what is new in some logs or folders of them, and train. Returns notes on what was not new.

        `character` is for the pairs that name none. `choices` are those of `choose_columns`, and also `sample`, a
        number of rows, and `table`, the name of a sheet or a table.
        """
        chosen = ColumnChoices.of(**choices)
        return self.add_tables(read_tables([*map(Path, (path, *others))], chosen), chosen, character)

    def add_tables(self, tables: Tables, choices: ColumnChoices, character: str = SHARED) -> list[str]:
        """Import logs that have been read, storing all of them or none. Returns notes on what was not new.

        Their pairs that name no character are given `character`.
        """
        backend = self._backend().for_pairs()
        for table in tables.read if character else ():
            table.pairs = table.pairs.as_character(character)
        use = tuple(tables.largest.find([name])[0] if name.isdecimal() else name for name in choices.use)
        events, notes = imports_of(tables, msgspec.structs.replace(choices, use=use), self.history)
        if character and not any(isinstance(event, LogImported) for event in events):
            notes.append(
                "Pairs that were added before keep their characters. To give all that name none to "
                f"“{character}”, choose it as the default character."
            )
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
        """Change how the recorded columns are mapped to features and actions. No verdict is lost.

        - `action`, `ignore` and `use` are lists of columns.
        - `time`, `agent`, `episode` and `character_column` are one column each, or "" for none.
        - `kinds`, `names`, `action_names` and `merge_actions` are dicts, as in `names={"hp": "health"}`. Giving a
          feature another's name merges the two. A weighted sum is named by its formula, and "" takes that name away.
        - `ranges` is how many ranges to split a numeric action into.
        - `default_character` gets the pairs and teaching that name none.
        """
        self.claim()
        if change := mapping_change_for(ColumnChoices.of(**choices), self.history):
            self.apply(change, progress)

    def train(self, progress: Progress | None = None) -> None:
        """Learn from every pair. Reinforcement pairs may now move bins, scales and splits.

        Without `progress`, each learner is fitted when it is first asked.
        """
        self._backend(progress).change([Retrain(DRAFT, tunes=True)])

    def agent(self, learner: str = DEFAULT_LEARNER, *, character: str | None = None) -> Agent:
        """One agent for the companion to play, one decision after another."""
        companion = functools.partial(self.companion_for, self.character if character is None else character)
        return Agent(companion, self._recorded_action, learner, self._turns)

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
        character: str | None = None,
    ) -> Verdict:
        """Make `action` the answer within a reach, and add a reinforcement pair. The rest is as in `reject`."""
        where = {"row": row, "learner": learner, "decision": decision}
        with self._as(character):
            text = self.with_parts_in_order(action)
            return self._make(
                progress, drafts.verdict, "approve", state, text, None, reach, where, progress or silent, wanted=action
            )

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
        character: str | None = None,
    ) -> Verdict:
        """Bar `action` within a reach, and do `instead` if that is given. Returns the verdict.

        `reach` is "proposed", "state", "everywhere", or conditions such as "gold < 50 and enemies >= 3". An action that
        names one part, such as `{"steer": -0.5}`, leaves the other parts alone.
        """
        where = {"row": row, "learner": learner, "decision": decision}
        with self._as(character):
            texts = map(self.with_parts_in_order, (action, instead))
            return self._make(
                progress, drafts.verdict, "reject", state, *texts, reach, where, progress or silent, wanted=instead
            )

    def add_rule(self, kind: RuleKind, action: object = None, when: str = "", *, character: str | None = None) -> Rule:
        """Add an "always", "never" or "pause" rule. It goes last, so the rules before it win.

        `when` is conditions such as "health < 30". `action` may name one part, such as `{"fire": True}`. A never or
        pause rule may give an axis a limit, such as "steer<-0.8".
        """
        with self._as(character):
            return self._make(None, drafts.rule, kind, self.with_parts_in_order(action), when, wanted=action)

    def edit_rule(self, rule: int, *, on: bool | None = None, place: int | None = None) -> Rule:
        """Switch the rule with this id on or off, or move it to a place counted from 0. The result has a new id."""
        return self._make(None, drafts.edited_rule, rule, on, place)

    def edit(self, change: int, *, reach: str | None = None, note: str | None = None) -> Directive:
        """Give a verdict or rule another reach, or a note. A verdict keeps its id, and a rule gets a new one."""
        with self._as(self.character_of(int(change))):
            return self._make(None, drafts.edited, int(change), reach, note, silent)

    def mute(self, *, rows: Iterable[int] = (), log: str | None = None, player: str | None = None) -> Mute:
        """Stop learning from the stretches that hold some rows, from an imported log, or from a player."""
        return self._make(None, lambda acting: drafts.mute(acting, sources_of(self.history), rows, log, player))

    def remove_log(self, name: str, progress: Progress | None = None) -> SourceChange:
        """Take out a log or a live run, as if it had never come. `undo`, or importing the log again, brings it back."""
        backend = self._backend(progress)
        change = removal_of(source_named(name, sources_of(self.history)), self.history, self.host is not None)
        return msgspec.structs.replace(change, id=backend.change([change])[0])

    def remove(self, change: int, progress: Progress | None = None) -> None:
        """Take away the verdict, rule or mute with this id, and keep the later ones."""
        self.apply(Removal(DRAFT, int(change)), progress)

    def _make(
        self, progress: Progress | None, draft: Callable[..., _Made], *arguments: object, wanted: object = None
    ) -> _Made:
        """`wanted` is the action that a verdict or rule asks for, as it was given."""
        self.claim()
        made = draft(companion := self.to_teach(), *arguments)
        if isinstance(made, Verdict | Rule) and (sent := companion.sent(wanted)):
            made = msgspec.structs.replace(made, sent=sent)
        with self._set_to(companion.config.character):
            return self.apply(made, progress)

    def apply(self, draft: _Made, progress: Progress | None = None) -> _Made:
        """Make a change just as it was drafted. A new verdict or rule is for the session's `character`."""
        backend = self._backend(progress)
        draft = drafts.for_character(draft, self.character, self.history.change_log.config())
        if self.history.change_log.config().lacks_target_of(draft):
            raise MimicError("No such verdict, rule or mute is in force. It may have been undone, changed or removed.")
        (change,) = backend.change([draft])
        if isinstance(draft, Verdict) and draft.replaces is not None:
            return msgspec.structs.replace(draft, id=draft.replaces, replaces=None)
        return msgspec.structs.replace(draft, id=change)

    def apply_all(self, changes: Sequence[Change], progress: Progress | None = None) -> None:
        """Make several changes. All are stored or none, except that a host takes them one at a time."""
        self._backend(progress).change(changes)

    def merge_teaching(self, path: AnyPath, keep: Side | Mapping[int, Side] | None = None) -> list[str]:
        """Merge a file of teaching or of exported verdicts, as one change. Returns notes on what it did.

        `keep` is "mine", "theirs" or "both" for every clash, or a dict of those by number. If a clash is left
        unsettled, it raises a `MimicError` that lists them by number.
        """
        sides = {None: keep} if isinstance(keep, str) else keep or {}
        merged = self.merge(read_teaching(Path(path)), dict(sides.items()))
        return [merged.sentence, *merged.warnings]

    def merge(self, file: TeachingFile, keep: Keep | None = None, progress: Progress | None = None) -> MergeResult:
        """As `merge_teaching`, for a file that has been read. Raises `Unsettled` if a clash has no side chosen."""
        backend = self._backend(progress)
        with self._set_to(None):
            merged = plan_merge(file, self.history, self.acting(), keep or {})
        if merged.change:
            backend.change([merged.change])
        return merged

    def save_bookmark(self, bookmark: Bookmark) -> None:
        """Add a bookmark, or change, move or remove the one with its key."""
        self._backend().save_bookmark(bookmark)

    def configure(self, progress: Progress | None = None, **settings: Any) -> None:
        """Change any of the fields of `Settings`, which every character shares."""

        def changes() -> dict[str, Any]:
            return drafts.settings(self.of_every_character() if self.characters else self.companion, settings)

        self.catch_up()
        if changes():
            backend = self._backend(progress)
            backend.change([SettingsChange(DRAFT, changes())])

    def undo(self, progress: Progress | None = None, *, final: bool = False) -> Change:
        """Take back the latest change. Pairs and imports stay. If it is `final`, nothing is left to redo.

        A change is a verdict, rule, mute, removal, setting, choice of columns, merge of teaching or call of `train`.
        """
        backend = self._backend(progress)
        if not self.history.change_log.undoable:
            raise MimicError("There is nothing to undo: no verdict or other change is in force.")
        (change,) = backend.change([Undo(self.history.change_log.undoable[-1], final)])
        return self.history.change_log.changes[change]

    def redo(self, progress: Progress | None = None) -> Change:
        """Bring back the change that was last undone."""
        backend = self._backend(progress)
        if not self.history.change_log.redoable:
            raise MimicError("There is nothing to redo: nothing was undone since the last change.")
        (change,) = backend.change([Redo(self.history.change_log.redoable[-1])])
        return self.history.change_log.changes[change]

    def _backend(self, progress: Progress | None = None) -> Backend:
        """Catch up with the file, and give the backend that may write it now."""
        self.claim()
        if self.host:
            return RemoteBackend(self, self.host, progress or silent)
        return LocalBackend(self, progress and functools.partial(self._train_ahead, progress))

    def _train_ahead(self, progress: Progress, history: History) -> None:
        companion = self._companion_of(history, history.change_log.config())
        companion.train(progress, self.in_use)
        self._latest = history, {self.character: companion}
