"""All that can be asked of a session without changing it."""

import contextlib
import functools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from mimica.analysis.checks import CheckResult, check, combined
from mimica.analysis.merges import MergePreview, likely_merges, preview_merge
from mimica.analysis.timeline import Timeline, timeline_of
from mimica.companion.answer import Answer
from mimica.companion.companion import Companion
from mimica.companion.config import CompanionConfig
from mimica.companion.fit_cache import FitCache, SharedModels
from mimica.companion.pairs import Recorded
from mimica.data.characters import SHARED
from mimica.data.column_mapping import ColumnMapping
from mimica.data.events import (
    DRAFT,
    Mute,
    Rule,
    SettingsChange,
    Verdict,
)
from mimica.data.play_events import DecisionRecord
from mimica.data.settings import Settings
from mimica.learners import DEFAULT_LEARNER
from mimica.readers.column_choices import ColumnChoices
from mimica.readers.teaching_file import holds_teaching
from mimica.session import default_ignores, drafts
from mimica.session.history import History
from mimica.session.mapping_changes import mapping_change_for
from mimica.session.sharing.saving import save_teaching
from mimica.session.sources import Source, sources_of
from mimica.session.store import AnyPath, Store
from mimica.session.summary import Summary
from mimica.storage import recovery
from mimica.util.errors import MimicError, Progress, silent


class SessionQueries(Store):
    """Gives a session's companions, teaching and counts, for one character or for all. It stores nothing."""

    character: str | None = SHARED
    """Whom it asks and teaches. While it is blank, the shared pairs answer and teaching is for all, unless there is a
    default character. With None it has every character's pairs at once, to list or export them."""

    def __init__(self) -> None:
        super().__init__()
        self._fitted = FitCache()
        self._latest: tuple[History, dict[str | None, Companion]] | None = None

    def _forget_models(self) -> None:
        self._fitted = FitCache()

    def detached(self) -> Self:
        copy = super().detached()
        copy.character = self.character
        return copy

    @property
    def settings(self) -> Settings:
        """The settings in force. `configure` changes them."""
        return self.history.change_log.config().settings

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        """The verdicts in force, the oldest first."""
        return self.history.change_log.config().verdicts

    @property
    def rules(self) -> tuple[Rule, ...]:
        """The rules, in order. The earlier one wins a clash."""
        return self.history.change_log.config().rules

    @property
    def mutes(self) -> tuple[Mute, ...]:
        """The mutes in force."""
        return self.history.change_log.config().mutes

    @property
    def characters(self) -> list[str]:
        """The characters that have pairs, teaching or decisions."""
        return list(filter(None, self.history.characters()))

    def character_of(self, change: int) -> str:
        """Whom a verdict, rule or mute that is in force is for."""
        config = self.history.change_log.config()
        return next((config.character_of(each) for each in config.recorded_teaching if each.id == change), SHARED)

    def summary(self) -> Summary:
        """Of the session's `character`, or with none, of all the pairs."""
        companion = self.of_every_character() if self.characters and not self.character else self.companion
        return Summary.of(companion, self.history, merges=likely_merges(companion, self.history))

    def sources(self) -> list[Source]:
        """Each log and live run, with its `name`, `pairs`, `decisions`, `date`, `actions`, `skipped` and `muted`."""
        return sources_of(self.history, self.companion)

    @property
    def companion(self) -> Companion:
        if self._latest is None or self._latest[0] is not self.history:
            self._latest = self.history, {}
        if self.character not in (known := self._latest[1]):
            known[self.character] = self._companion_of(self.history, self.history.change_log.config())
        return known[self.character]

    def companion_for(self, character: str | None) -> Companion:
        """One character's companion: it has the pairs and teaching that name that character, or none."""
        with self._as(character):
            if self.character == SHARED:
                self.character = self.history.change_log.config().mapping.default_character
            return self.companion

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
        is_same = wanted.for_character(self.character) == config
        return self.companion if is_same else self._companion_of(self.history, wanted)

    def acting(self, character: str | None = None) -> Companion:
        """The companion that a game would be answered by."""
        with self._as(character):
            return self.companion if self.host else self.view()

    def of_every_character(self) -> Companion:
        """As `view`, with every character's pairs and teaching together. It is for listing them, and never acts."""
        with self._set_to(None):
            return self.view()

    def to_teach(self) -> Companion:
        """The companion to draft a change on. A shared change may name any character's features and actions."""
        if self.character or not self.characters:
            return self.acting()
        with self._set_to(self.history.change_log.config().mapping.default_character or None):
            return self.acting() if self.character else self.view()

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
        return self.named_like(then.config().for_character(self.character), change_log.config().mapping)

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
        with self._as(decided.character):
            return self.companion_at(decided.model).decide_whole_again(decided)

    def explain(
        self, state: Mapping[str, Any], learner: str = DEFAULT_LEARNER, *, character: str | None = None
    ) -> Answer:
        """The answer of `classify`, as a `Decision` with its reasons."""
        companion = self.companion_for(character)
        return companion.decide_whole(companion.parse_state(state), learner)

    def classify(
        self, state: Mapping[str, Any], learner: str = DEFAULT_LEARNER, *, character: str | None = None
    ) -> str | None:
        """The action in a state, with rules and verdicts applied, or None if it has no answer.

        `learner` is "tree", "knn", "bayes", "mlp", "mlp-recurrent" or "auto". The state is taken alone: habits do not
        apply, a derived feature that looks back is missing unless the state has it, and a random pick always has the
        same roll. To play a game, use `agent`.
        """
        return self.explain(state, learner, character=character).action

    def check(self, learner: str = DEFAULT_LEARNER, *, preset: str | None = None) -> list[CheckResult]:
        """Whether each verdict still holds, and after them any rule that is broken.

        Each result is `(verdict, reason, is_learned)`: why it is broken or None, and whether `learner` obeys it by
        itself. Unless the session has a `character`, that is for every one: a shared verdict must hold for them all.
        """
        results = {}
        for name in [self.character] if self.character else self.history.characters() or [SHARED]:
            with self._as(name):
                companion = self.view(preset=preset) if preset else self.acting()
            results[name] = check(companion, timeline_of(companion, self.history), learner)
        return combined(results)

    def timeline(self, learner: str = DEFAULT_LEARNER, part: str | None = None) -> Timeline:
        """The session's moments as a part's output sees them, with the derived features that the learner uses."""
        return timeline_of(self.acting().for_part(part), self.history, learner)

    def preview_columns(
        self, learner: str = DEFAULT_LEARNER, progress: Progress = silent, **choices: Any
    ) -> MergePreview:
        """What `choose_columns` would change, such as by a merge, with `sentences` that say so. Stores nothing."""
        if (change := mapping_change_for(ColumnChoices.of(**choices), self.history)) is None:
            return MergePreview(["It would change nothing."])
        acting = list(map(self.acting, self.characters or [SHARED]))
        whole = self.of_every_character() if self.characters else acting[0]
        return preview_merge(whole, acting, self.history, change, learner, progress)

    def save_teaching(self, target: AnyPath) -> list[str]:
        """Write the verdicts, rules, mutes, names and settings as text. Returns warnings of what is left out."""
        path = Path(target)
        if path.is_file() and path.stat().st_size and not holds_teaching(path):
            raise MimicError(f"{path} holds something other than teaching, and was left as it is. Choose another name.")
        self.catch_up()
        return save_teaching(self.history, self.of_every_character(), path, ()).warnings

    def _as(self, given: str | None) -> contextlib.AbstractContextManager[None]:
        return self._set_to(self.character if given is None else given)

    @contextlib.contextmanager
    def _set_to(self, character: str | None) -> Iterator[None]:
        before, self.character = self.character, character
        try:
            yield
        finally:
            self.character = before

    def _companion_of(self, history: History, config: CompanionConfig, fitted: FitCache | None = None) -> Companion:
        recording = history.recording.without(config.trained.removed)
        served = self.path if self.host else None
        self._fitted.shared = SharedModels(recovery.models_folder(served), writes=False) if served else None
        pairs, config = functools.partial(recording.pairs, recording.extent), config.for_character(self.character)
        recorded = Recorded(recording.count, pairs, recording.has_characters)
        return Companion(config, recording.pairs(config.trained), self._fitted if fitted is None else fitted, recorded)
