"""The acting companion: when it is retrained, and how changes reach it."""

import asyncio
import time
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import asdict, replace

from mimica.companion import Companion
from mimica.companion.characters import Companions
from mimica.data.characters import SHARED
from mimica.data.column_mapping import ColumnMapping, Names
from mimica.data.events import (
    Change,
    ChangeRequest,
    DefaultIgnores,
    Extent,
    ModelUpdated,
    Redo,
    Retrain,
    SourceChange,
    Step,
    TrainingStarted,
    Undo,
    Verdict,
    VerdictScoped,
    numbered,
)
from mimica.data.pair_table import PairTable
from mimica.data.spans import as_shown
from mimica.host.recorder import Recorder
from mimica.host.trainer import Trainer
from mimica.session import default_ignores
from mimica.session.change_log import ChangeLog
from mimica.util.errors import MimicError

GROWTH = 0.1
QUIET = 1.0
LONGEST_WAIT = 10.0
SHORTEST_REST, REST_FACTOR = 0.5, 3
TICK = 0.05


class Backlog(NamedTuple):
    """The pairs that are not learned yet, and the last training.

    `oldest`, `newest` and `last_training` are ages in seconds, and `last_took` is how long that training lasted.
    """

    pairs: int
    learned: int
    oldest: float
    newest: float
    last_training: float
    last_took: float

    def is_due(self) -> bool:
        """Whether to retrain now.

        By `GROWTH`, it learns quickly at first, and all its training together costs about eleven times the last. By
        `QUIET`, what was just shown is learned before anyone looks. By `LONGEST_WAIT`, it is never far behind.
        """
        if self.last_training < max(SHORTEST_REST, REST_FACTOR * self.last_took):
            return False
        return self.pairs >= GROWTH * self.learned or self.newest >= QUIET or self.oldest >= LONGEST_WAIT


class TrainingScheduler:
    """Holds each character's acting companion, retrains them as pairs arrive, and applies changes to them.

    A step is stored and takes effect in one turn of the loop, so each decision can name its model by a number.
    """

    def __init__(
        self,
        change_log: ChangeLog,
        companions: Companions,
        extent: Extent,
        recorder: Recorder,
        trainer: Trainer,
        learner: str,
    ) -> None:
        self.learner = learner
        """The learner that should act."""
        self.acting = learner
        """The learner that does act: until `learner` is trained, the one before it."""
        self.asked_for: dict[str, None] = {}
        """The learners that games have named."""
        self.change_log, self.companions = change_log, companions
        self.pairs, self.discards = extent.pairs, extent.discards
        """Like all that a host stores, `pairs` counts the rows of removed logs too."""
        self.problem: str | None = None
        self._recorder, self._trainer, self._lock = recorder, trainer, asyncio.Lock()
        self._teaching_end = extent.pairs
        """One past the last pair that teaches."""
        self._oldest = self._newest = self._trained_at = self._took = 0.0
        self.on_ignored: Callable[[], None] = lambda: None
        self.on_removal: Callable[[PairTable, PairTable, ColumnMapping], None] = lambda *_: None
        """Called with the learned pairs before and after a log or a live run is removed or comes back."""
        self._lists_sent: set[str] = set()
        self._finds_non_inputs = default_ignores.is_on(change_log)
        self._chosen: set[str] = set()
        """Columns that the designer has ignored or asked for. It is cached, since finding them reads every step."""

    @property
    def companion(self) -> Companion:
        """That of the shared pairs. It has the mapping and the settings, which are the same for every character."""
        return self.companions[SHARED]

    @property
    def training(self) -> bool:
        return self._lock.locked()

    def as_shown(self, pairs: int) -> int:
        """A count of stored pairs, less those that are removed."""
        return as_shown(pairs, self.change_log.removed.rows)

    def switch_to(self, learner: str) -> None:
        self.learner = learner
        self._activate(self.companions)

    def _activate(self, companions: Companions) -> None:
        """Answer with this companion from now on, and with `learner` if it has that trained."""
        self.companions = companions
        if companions.is_trained(self.learner):
            self.acting = self.learner

    @property
    def _learners(self) -> list[str]:
        return [self.acting, self.learner, *self.asked_for]

    def _any_untrained(self) -> bool:
        return not all(map(self.companions.is_trained, self._learners))

    def count_pair(self, teaches: bool) -> None:
        self.pairs += 1
        if teaches:
            self._teaching_end = self.pairs
            self._note_arrival()

    def note_list(self, name: str) -> None:
        """Note that the next pair has a list whose length varies."""
        if name not in self._lists_sent:
            self._lists_sent.add(name)
            self.change_log.lists[name] = (*self.change_log.lists.get(name, ()), self.pairs)

    def count_discard(self) -> None:
        self.discards += 1
        self._note_arrival()

    def _note_arrival(self) -> None:
        self._newest = time.monotonic()
        self._oldest = self._oldest or self._newest

    async def run(self) -> None:
        while True:
            await asyncio.sleep(TICK)
            now, learned = time.monotonic(), self.companion.config.trained.pairs
            waiting = self.as_shown(self._teaching_end) - learned
            ages = (now - self._oldest, now - self._newest, now - self._trained_at)
            is_due = self._should_learn() and Backlog(waiting, learned, *ages, self._took).is_due()
            if (is_due or self._provisional() or self._any_untrained()) and not self._recorder.problem:
                try:
                    await self.catch_up()
                except MimicError:
                    await asyncio.sleep(QUIET)

    def _should_learn(self) -> bool:
        trained = self.companion.config.trained
        is_behind = self.as_shown(self._teaching_end) > trained.pairs or self.discards > trained.discards
        return is_behind and not self.companion.settings.frozen

    def _provisional(self) -> list[Verdict]:
        return [verdict for verdict in self.companions.config.verdicts_in_effect if verdict.provisional]

    async def catch_up(self) -> None:
        """Learn every pair so far, unless frozen, and give each verdict from a game its scope."""
        wanted, provisional = Extent(self._teaching_end, self.discards), self._provisional()
        async with self._lock:
            trained = self.companions.config.trained
            try:
                if self._should_learn() and (
                    self.as_shown(wanted.pairs) > trained.pairs or wanted.discards > trained.discards
                ):
                    await self._learn()
                await self._fit_untrained()
                for verdict in provisional:
                    if verdict in self.companions.config.verdicts_in_effect:
                        await self._assign_reach(verdict)
            except MimicError as error:
                retrying = f"{error} Mimic answers with the last model, and will try again."
                self.problem = self._recorder.problem or retrying
                raise
            self.problem = None

    async def train_named(self) -> None:
        async with self._lock:
            await self._fit_untrained()

    async def _fit_untrained(self) -> None:
        while self._any_untrained():
            await self._recorder.flush()
            companions = await self._trainer.fit(self.companions.config, self._learners)
            self._activate(companions.with_config(self.companions.config))

    def _start_training(self) -> Extent:
        self._recorder.add(TrainingStarted())
        self._oldest = 0.0
        return Extent(self.pairs, self.discards)

    async def _learn(self) -> None:
        began, step = time.monotonic(), ModelUpdated(self._start_training(), tunes=True)
        found = await self._non_inputs(step)
        companions = await self._prepare(step, found)
        self._trained_at = time.monotonic()
        self._took = self._trained_at - began
        if not self.companions.config.settings.frozen:
            self.apply(step, companions, found)

    async def _non_inputs(self, step: Step) -> Names:
        """Find the non-inputs in the pairs that a step will learn, in the training process so that no ask waits."""
        if not self._finds_non_inputs:
            return ()
        await self._recorder.flush()
        found = await self._trainer.screen(self._log_with(self._numbered(step)).config())
        if new := {name for name, _ in found} - self._chosen:
            new -= default_ignores.columns_taught_on(self.change_log, self.companion.session_pairs)
            self._chosen |= default_ignores.chosen_columns(self.change_log, new) if new else set()
        return tuple(each for each in found if each[0] in new - self._chosen)

    def _ignore_step(self, found: Names) -> DefaultIgnores | None:
        """The step that ignores what was `found`. Call it after each wait: a verdict may have named a column since."""
        return default_ignores.step_for(found, self.change_log, self.companion.session_pairs)

    async def _assign_reach(self, verdict: Verdict) -> None:
        reach, own = verdict.reach, self.companions[verdict.character]
        if own.features:
            await self._recorder.flush()
            reach = await self._trainer.propose(own.config, verdict)
        step = VerdictScoped(verdict.id, **asdict(reach))
        await self._learn_corrections(step)
        # A retrain may have come in between, and weighed its pair as no correction.
        self.apply(step, await self._prepare(step))

    async def _learn_corrections(self, step: Step) -> None:
        """Have the models learn the corrections that will be in force, on a thread, so that no ask waits for that."""
        config, companions = self._log_with(self._numbered(step)).config(), self.companions
        if config.model_key == companions.config.model_key and any(verdict.learns for verdict in config.verdicts):
            for learner in filter(companions.is_trained, set(self._learners)):
                for each in (output for own in companions.with_config(config) for output in own.outputs):
                    await asyncio.to_thread(each.model, learner)

    def _log_with(self, *steps: Step | None) -> ChangeLog:
        change_log = self.change_log
        for step in filter(None, steps):
            change_log = change_log.with_step(step, Extent(self.pairs, self.discards))
        return change_log

    async def _prepare(self, step: Step, found: Names = ()) -> Companions:
        """A companion with the models that this step calls for, without the non-inputs that were `found`."""
        companions = self.companions
        while True:
            config = self._log_with(self._ignore_step(found), self._numbered(step)).config()
            if config.model_key == companions.config.model_key and companions.is_trained(self.acting):
                return companions
            await self._recorder.flush()
            companions = await self._trainer.fit(config, self._learners)

    def _numbered(self, step: Step) -> Step:
        return numbered(step, self.change_log.next_id) if isinstance(step, Change) else step

    def apply(self, step: Step, prepared: Companions | None = None, found: Names = ()) -> None:
        """Put a step in force and store it. One that needs training comes with the companion `prepared` for it."""
        prepared = prepared or self.companions
        step, screened = self._numbered(step), self._ignore_step(found)
        if screened and isinstance(step, Retrain):
            screened = replace(screened, change=step.id)
        elif isinstance(step, Undo | Redo | SourceChange):
            self._chosen.clear()
        self.change_log = self._log_with(screened, step)
        config, before = self.change_log.config(), self.companion
        self._activate(prepared if config == prepared.config else prepared.with_config(config))
        if config.trained.removed != before.config.trained.removed:
            self.on_removal(before.session_pairs, self.companion.session_pairs, config.mapping)
        if screened:
            self._recorder.add(screened)
            self.on_ignored()
        self._recorder.add(step)

    async def change(self, request: ChangeRequest) -> int:
        """Apply and store a designer's change, and return its id. It waits for a training only if it needs one."""
        self._require_possible(request)
        await self._learn_corrections(request)
        self._require_possible(request)
        model_key = self._log_with(self._numbered(request)).config().model_key
        if not isinstance(request, Retrain) and model_key == self.companions.config.model_key:
            self.apply(request)
        else:
            async with self._lock:
                found: Names = ()
                if isinstance(request, Retrain):
                    request = Retrain(0, self._start_training(), self.change_log.next_id - 1, tunes=True)
                    found = await self._non_inputs(request)
                companions = await self._prepare(request, found)
                self._require_possible(request)
                self.apply(request, companions, found)
        change = request.change if isinstance(request, Undo | Redo) else self.change_log.next_id - 1
        try:
            await self._recorder.flush()
        except MimicError as error:
            raise MimicError(f"{error} The change is in force, and will be stored once there is room.") from None
        return change

    def _require_possible(self, request: ChangeRequest) -> None:
        if self._recorder.problem:
            raise MimicError(self._recorder.problem)
        if (
            (isinstance(request, Undo) and request.change not in self.change_log.undoable)
            or (isinstance(request, Redo) and request.change not in self.change_log.redoable)
            or self.companions.config.lacks_target_of(request)
        ):
            raise MimicError("The session was changed meanwhile. Look over the verdicts, then try again.")
