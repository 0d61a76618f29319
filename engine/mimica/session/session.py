"""A session: pairs and the changes made to them, in memory or in a file."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from mimica.core.action_parts import has_named_parts
from mimica.core.bookmarks import Bookmark
from mimica.core.cases import Pair
from mimica.core.decision import Decision
from mimica.core.entity_ids import KEPT_APART, IdFinder
from mimica.core.errors import MimicError, Progress, silent
from mimica.core.events import (
    DRAFT,
    Change,
    ChangeRequest,
    Cut,
    Event,
    Imported,
    Learned,
    Mute,
    Redo,
    Removal,
    Retrain,
    Rule,
    RuleKind,
    Screened,
    Setting,
    Teaching,
    Undo,
    Verdict,
)
from mimica.core.labels import Labels, recorded_by_name
from mimica.core.play import Decided, Refused
from mimica.core.reading import Reading
from mimica.core.settings import Settings
from mimica.core.values import action_text
from mimica.learners import DEFAULT_LEARNER
from mimica.readers.reading import Choices
from mimica.session import drafts, screening
from mimica.session.checking import Checked, check
from mimica.session.companion import Companion
from mimica.session.history import History
from mimica.session.importing import imports_of, rereading
from mimica.session.models import Fitted
from mimica.session.moments import Moments, Weaver
from mimica.session.owner import Owner
from mimica.session.sources import Tables, read_tables
from mimica.session.standing import Standing
from mimica.session.store import AnyPath, Store
from mimica.session.summary import Summary

_Made = TypeVar("_Made", bound=Teaching)


class Session(Store):
    """`Session()` lives in memory. `Session.open(path)` stores each change before it takes effect.

    Where a method takes `progress`, passing one trains every learner before the change is stored,
    so that cancelling leaves the session as it was. While a host serves the file, changes are sent to that host.
    """

    def __init__(self) -> None:
        super().__init__()
        self.in_use: tuple[str, ...] = ()
        """The learners that `progress` trains, besides those that always are."""
        self._fitted: Fitted = {}
        self._latest: tuple[History, Companion] | None = None
        self._vectors: dict[str, int] = {}
        self._ids = IdFinder()

    def _forget_models(self) -> None:
        self._fitted = {}

    @property
    def companion(self) -> Companion:
        if self._latest is None or self._latest[0] is not self.history:
            self._latest = self.history, self._companion_of(self.history, self.history.ledger.standing())
        return self._latest[1]

    @property
    def settings(self) -> Settings:
        return self.history.ledger.standing().settings

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return self.history.ledger.standing().verdicts

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.history.ledger.standing().rules

    @property
    def mutes(self) -> tuple[Mute, ...]:
        return self.history.ledger.standing().mutes

    def summary(self) -> Summary:
        return Summary.of(self.companion, self.history)

    def view(self, choices: Choices | None = None, **settings: Any) -> Companion:
        """The companion trained on every pair unless it is frozen, read or set otherwise if asked. Stores nothing."""
        standing = self.companion.standing
        wanted = screening.screened_standing(self.history)
        wanted = wanted if wanted.settings.frozen else wanted.having_learned(self.history.recording.extent)
        if choices and (change := rereading(choices, self.history)):
            wanted = wanted.after(change)
        if settings:
            wanted = wanted.after(Setting(DRAFT, drafts.settings(self._companion_of(self.history, wanted), settings)))
        return self.companion if wanted == standing else self._companion_of(self.history, wanted)

    def acting(self) -> Companion:
        """The companion that a game would be answered by."""
        return self.companion if self.host else self.view()

    def as_it_was(self, model: int, fitted: Fitted | None = None) -> Companion:
        """The companion that made the decisions with this `model`. Pass `fitted` to share fits between calls."""
        return self.companion_under(self.standing_at(model), fitted)

    def companion_under(self, standing: Standing, fitted: Fitted | None = None) -> Companion:
        return self._companion_of(self.history, standing, dict(self._fitted) if fitted is None else fitted)

    def standing_at(self, model: int) -> Standing:
        """With its features and actions under the names that they have now."""
        ledger = self.history.ledger
        return self.named_like(ledger.at(model).standing(), ledger.standing().reading)

    def named_like(self, then: Standing, now: Reading) -> Standing:
        labels = Labels(then.reading.action_names, self.companion.label.columns)
        renamed = then.renamed(now, labels.changed_to(now.action_names, self.history.recording.outline.by_name))
        return then if renamed is then else replace(renamed, read_then=then.reading)

    def decided(self, number: int) -> Decided:
        if (decided := self.history.decisions.numbered(number)) is None:
            decisions = self.history.decisions
            known = f"Its latest is {decisions.last_number}" if decisions else "No game has asked yet"
            raise MimicError(f"There is no decision {number} in this session. {known}.")
        return decided

    def explain_decision(self, number: int) -> Decision:
        """A live decision, worked out again by the model that made it."""
        decided = self.decided(number)
        return self.as_it_was(decided.model).decide_again(decided)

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
        self._claim_for_pairs()
        recording = self.history.recording
        stored = [ids for _, ids in recording.keyed]
        if any(ids not in self._ids.found for ids in stored):
            self._ids = IdFinder(stored)
            self._ids.declare(recording.declared())
        try:
            flat, keyed = self._ids.flatten(state, self._vectors)
        except MimicError as error:
            raise MimicError(f"The pair was not added: {error}.") from None
        names = self.history.ledger.standing().reading.action_names
        named = drafts.action_named(self._with_parts_in_order(action), recorded_by_name(names, recording.actions))
        events: list[Event] = [*screening.opening_steps(self.history)]
        for ids in (ids for ids in self._ids.found if ids not in stored):
            events += [ids, Refused("add_pair", recording.count + 1, "kind", ids.warning(KEPT_APART), kept=True)]
        events.append(Pair(flat, named, _seconds(t), action_text(agent), action_text(context), 0, True, keyed))
        self._store(events)
        self.history.apply(events)
        self._latest = None

    def _with_parts_in_order(self, action: object) -> object:
        """An action that has named parts as text, joined in the session's order. The order of new parts is stored."""
        if not has_named_parts(action):
            return action
        self.claim()
        recording = self.history.recording
        try:
            order = recording.part_order.including(
                action, recording.action_columns(self.history.ledger.standing().reading)
            )
        except MimicError as error:
            raise MimicError(f"That action cannot be used: {error}.") from None
        if order is not recording.part_order and not self.host:
            self._commit([order])
        return order.text(action, recording.actions) or action

    def import_log(self, path: AnyPath, **choices: Any) -> list[str]:
        """Add what is new in a log or a folder of them, and train. Returns notes on what was not new."""
        chosen = Choices.of(**choices)
        return self.add_tables(read_tables([Path(path)], chosen.sample, may_ignore=bool(chosen.ignore)), chosen)

    def add_tables(self, tables: Tables, choices: Choices) -> list[str]:
        """All of them are stored, or none."""
        self._claim_for_pairs()
        use = tuple(tables.largest.find([name])[0] if name.isdecimal() else name for name in choices.use)
        events, notes = imports_of(tables, msgspec.structs.replace(choices, use=use), self.history)
        if events:
            self._commit([*events, *screening.opening_steps(self.history)], use=use)
        return notes

    def store_screening(self) -> None:
        """Store which columns are ignored by default in the pairs that are not learned yet. A host does so itself."""
        self.claim()
        if steps := self._pending_screening():
            self._commit(steps)

    def _pending_screening(self, change: int | None = None) -> list[Screened]:
        return [] if self.host else screening.undone_with(change, screening.pending(self.history))

    def keep_in_use(self, columns: Sequence[str]) -> None:
        """Learn from these columns and never ignore them by default, even if no pair has them yet."""
        self._claim_for_pairs()
        if ignored := screening.named_among(columns, self.view().settings.ignore):
            self.choose_columns(use=ignored)
        if steps := screening.keeping(columns, self.history):
            self._commit(steps)

    def choose_columns(self, progress: Progress | None = None, **choices: Any) -> None:
        """Understand the recorded columns in another way. No verdict is lost."""
        self.claim()
        if change := rereading(Choices.of(**choices), self.history):
            self.apply(change, progress)

    def train(self, progress: Progress | None = None) -> None:
        """Learn from every pair. Reinforcement pairs may now move bins, scales and splits."""
        self.claim()
        self._change(Retrain(self.history.ledger.next_id), progress)

    def explain(self, state: Mapping[str, Any], learner: str = DEFAULT_LEARNER) -> Decision:
        return self.companion.decide(self.companion.understand(state), learner)

    def classify(self, state: Mapping[str, Any], learner: str = DEFAULT_LEARNER) -> str | None:
        return self.explain(state, learner).action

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
        """It goes last, so the rules before it win."""
        return self._make(None, drafts.rule, kind, self._with_parts_in_order(action), when)

    def edit_rule(self, rule: int, *, on: bool | None = None, place: int | None = None) -> Rule:
        """Switch a rule on or off, or move it. The result has a new id."""
        return self._make(None, drafts.edited_rule, rule, on, place)

    def mute(self, *, rows: Iterable[int] = (), log: str | None = None, player: str | None = None) -> Mute:
        """Stop learning from the stretches that hold some rows, from an imported log, or from a player."""
        return self._make(
            None, lambda companion: drafts.mute(companion, self.history.imported_spans(), rows, log, player)
        )

    def remove(self, change: int, progress: Progress | None = None) -> None:
        """Take away one verdict, rule or mute, and keep the later ones."""
        self.apply(Removal(DRAFT, int(change)), progress)

    def _make(self, progress: Progress | None, draft: Callable[..., _Made], *arguments: object) -> _Made:
        self.claim()
        return self.apply(draft(self.acting(), *arguments), progress)

    def apply(self, draft: _Made, progress: Progress | None = None) -> _Made:
        """Make a change just as it was drafted."""
        self.claim()
        if self.history.ledger.standing().lacks_what_is_changed_by(draft):
            raise MimicError("No such verdict, rule or mute is in force. It may have been undone, changed or removed.")
        change = msgspec.structs.replace(draft, id=self.history.ledger.next_id)
        made = self._change(change, progress, self._pending_screening(change.id))
        return msgspec.structs.replace(draft, id=made)

    def keep(self, bookmark: Bookmark) -> None:
        """Add a bookmark, or change, move or remove the one with its key."""
        self.store_screening()
        if not self.host:
            self._commit([bookmark])
            return
        with contextlib.closing(Owner(self.host)) as owner:
            owner.keep(bookmark)
        self.catch_up()

    def apply_all(self, changes: Sequence[Change], progress: Progress | None = None) -> None:
        """All are stored or none, except that a host takes them one at a time."""
        self.claim()
        numbered = [msgspec.structs.replace(each, id=n) for n, each in enumerate(changes, self.history.ledger.next_id)]
        if not self.host:
            self._commit([*self._pending_screening(numbered[0].id if numbered else None), *numbered], progress)
            return
        for change in numbered:
            self._change(change, progress)

    def check(self, learner: str = DEFAULT_LEARNER) -> list[Checked]:
        """Whether each verdict still holds, and after them any rule that is broken."""
        return check(self.acting(), self.moments(learner), learner)

    def moments(self, learner: str = DEFAULT_LEARNER) -> Moments:
        """With the derived features that the learner uses."""
        acting = self.acting()
        return Weaver().weave(acting, self.history, acting.derived(learner))

    def configure(self, progress: Progress | None = None, **settings: Any) -> None:
        """Change any of the fields of `Settings`."""
        if not drafts.settings(self.companion, settings):
            return
        self.claim()
        change = Setting(self.history.ledger.next_id, drafts.settings(self.companion, settings))
        extent = self.history.recording.extent
        if change.changes.get("frozen") and not self.host and self.companion.standing.trained != extent:
            # What is frozen is the model on show, which has the pairs that the last host had no time to learn.
            self._commit([Cut(), Learned(extent), change], progress)
        else:
            self._change(change, progress)

    def undo(self, progress: Progress | None = None) -> Change:
        """Take back the latest verdict, rule, mute, removal, setting or training."""
        self.claim()
        if not self.history.ledger.undoable:
            raise MimicError("There is nothing to undo: no verdict or other change is in force.")
        change = self._change(Undo(self.history.ledger.undoable[-1]), progress)
        return self.history.ledger.changes[change]

    def redo(self, progress: Progress | None = None) -> Change:
        self.claim()
        if not self.history.ledger.redoable:
            raise MimicError("There is nothing to redo: nothing was undone since the last change.")
        change = self._change(Redo(self.history.ledger.redoable[-1]), progress)
        return self.history.ledger.changes[change]

    def _companion_of(self, history: History, standing: Standing, fitted: Fitted | None = None) -> Companion:
        recording = history.recording
        recorded = recording.count, functools.partial(recording.cases, recording.extent)
        return Companion(
            standing, recording.cases(standing.trained), self._fitted if fitted is None else fitted, recorded
        )

    def _change(self, request: ChangeRequest, progress: Progress | None, screened: Sequence[Screened] = ()) -> int:
        """Returns the id of the change. A host may give it a later one than was asked for."""
        if not self.host:
            self._commit([*screened, request], progress)
            return request.change if isinstance(request, Undo | Redo) else request.id
        with contextlib.closing(Owner(self.host)) as owner:
            change = owner.change(request, progress or silent)
        self.catch_up()
        return change

    def _commit(self, events: Sequence[Event], progress: Progress | None = None, use: Sequence[str] = ()) -> None:
        """Pairs that the events learn are screened, and the columns in `use` are never ignored for it."""
        history, companion = self.history.copy(), None
        history.apply(events)
        if trainings := [event for event in events if isinstance(event, Imported | Retrain | Learned)]:
            change = trainings[0].id if isinstance(trainings[0], Retrain) else None
            history.apply(screened := screening.undone_with(change, screening.screen(history, use)))
            events = [*events, *screened]
        if progress:
            companion = self._companion_of(history, history.ledger.standing())
            companion.train(progress, self.in_use)
        self._store(events)
        self.history, self._latest = history, (history, companion) if companion else None


def _seconds(t: float | None) -> float | None:
    try:
        return None if t is None else float(t)
    except (TypeError, ValueError, OverflowError):
        raise MimicError(f"The pair was not added: t is {t!r}. Give a number of seconds, or leave it out.") from None
