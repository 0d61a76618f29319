"""The acting companion: when it is retrained, and how changes reach it."""

import asyncio
import time
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import asdict, replace

from mimica.companion import Companion
from mimica.data.column_mapping import Names
from mimica.data.events import (
    ChangeRequest,
    DefaultIgnores,
    Extent,
    ModelUpdated,
    Redo,
    Retrain,
    Step,
    TrainingStarted,
    Undo,
    Verdict,
    VerdictScoped,
)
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
    """What has not been learned. Times are seconds ago."""

    pairs: int
    learned: int
    oldest: float
    newest: float
    last_training: float
    last_took: float

    def is_due(self) -> bool:
        """The rule for retraining, which docs/live.md explains."""
        if self.last_training < max(SHORTEST_REST, REST_FACTOR * self.last_took):
            return False
        return self.pairs >= GROWTH * self.learned or self.newest >= QUIET or self.oldest >= LONGEST_WAIT


class TrainingScheduler:
    """A step is stored and takes effect in one turn of the loop, so each decision can name its model by a number."""

    def __init__(
        self,
        change_log: ChangeLog,
        companion: Companion,
        extent: Extent,
        recorder: Recorder,
        trainer: Trainer,
        learner: str,
    ) -> None:
        self.learner = learner
        """The one that should act."""
        self.acting = learner
        """The one that does: until `learner` is trained, the one before it."""
        self.asked_for: dict[str, None] = {}
        """The learners that games have named."""
        self.change_log, self.companion = change_log, companion
        self.pairs, self.discards = extent.pairs, extent.discards
        self.problem: str | None = None
        self._recorder, self._trainer, self._turn = recorder, trainer, asyncio.Lock()
        self._last_lesson = extent.pairs
        """One past the last pair that teaches."""
        self._oldest = self._newest = self._trained_at = self._took = 0.0
        self.on_screened: Callable[[], None] = lambda: None
        self._is_screening = default_ignores.is_on(change_log)
        self._chosen: set[str] = set()
        """Columns that the designer has had a say about, remembered since it takes every step to find that out."""

    @property
    def training(self) -> bool:
        return self._turn.locked()

    def switch_to(self, learner: str) -> None:
        self.learner = learner
        self._hand_over()

    def _put_to_work(self, companion: Companion) -> None:
        self.companion = companion
        self._hand_over()

    def _hand_over(self) -> None:
        if self.companion.is_trained(self.learner):
            self.acting = self.learner

    @property
    def _learners(self) -> list[str]:
        return [self.acting, self.learner, *self.asked_for]

    def _lacks_a_learner(self) -> bool:
        return not all(map(self.companion.is_trained, self._learners))

    @property
    def behind(self) -> bool:
        trained = self.companion.config.trained
        return self._last_lesson > trained.pairs or self.discards > trained.discards

    def count_pair(self, teaches: bool) -> None:
        self.pairs += 1
        if teaches:
            self._last_lesson = self.pairs
            self._note_news()

    def count_discard(self) -> None:
        self.discards += 1
        self._note_news()

    def _note_news(self) -> None:
        self._newest = time.monotonic()
        self._oldest = self._oldest or self._newest

    async def run(self) -> None:
        while True:
            await asyncio.sleep(TICK)
            now, learned = time.monotonic(), self.companion.config.trained.pairs
            ages = (now - self._oldest, now - self._newest, now - self._trained_at)
            is_due = self._should_learn() and Backlog(self._last_lesson - learned, learned, *ages, self._took).is_due()
            if (is_due or self._unscoped() or self._lacks_a_learner()) and not self._recorder.problem:
                try:
                    await self.learn_and_scope()
                except MimicError:
                    await asyncio.sleep(QUIET)

    def _should_learn(self) -> bool:
        return self.behind and not self.companion.settings.frozen

    def _unscoped(self) -> list[Verdict]:
        return [verdict for verdict in self.companion.verdicts if verdict.provisional]

    async def learn_and_scope(self) -> None:
        """Learn every pair so far, unless frozen, and give each verdict from a game its scope."""
        wanted, unscoped = Extent(self._last_lesson, self.discards), self._unscoped()
        async with self._turn:
            trained = self.companion.config.trained
            try:
                if self._should_learn() and (wanted.pairs > trained.pairs or wanted.discards > trained.discards):
                    await self._learn()
                await self._train_what_lacks()
                for verdict in unscoped:
                    if verdict in self.companion.verdicts:
                        await self._give_scope(verdict)
            except MimicError as error:
                self.problem = (
                    self._recorder.problem or f"{error} Mimic answers with the last model, and will try again."
                )
                raise
            self.problem = None

    async def train_named(self) -> None:
        async with self._turn:
            await self._train_what_lacks()

    async def _train_what_lacks(self) -> None:
        while self._lacks_a_learner():
            await self._recorder.flush()
            companion = await self._trainer.fit(self.companion.config, self._learners)
            self._put_to_work(companion.with_config(self.companion.config))

    def _cut(self) -> Extent:
        self._recorder.add(TrainingStarted())
        self._oldest = 0.0
        return Extent(self.pairs, self.discards)

    async def _learn(self) -> None:
        began, step = time.monotonic(), ModelUpdated(self._cut())
        found = await self._non_inputs(step)
        companion = await self._prepared(step, found)
        self._trained_at = time.monotonic()
        self._took = self._trained_at - began
        if not self.companion.settings.frozen:
            self._take(step, companion, found)

    async def _non_inputs(self, step: Step) -> Names:
        """Among the pairs that a step will learn. The training process looks for them, so that no ask waits."""
        if not self._is_screening:
            return ()
        await self._recorder.flush()
        found = await self._trainer.screen(self._after(self._numbered(step)).config())
        if new := {name for name, _ in found} - self._chosen:
            new -= default_ignores.columns_taught_on(self.change_log, self.companion.as_sent)
            self._chosen |= default_ignores.chosen_columns(self.change_log, new) if new else set()
        return tuple(each for each in found if each[0] in new - self._chosen)

    def _screened(self, found: Names) -> DefaultIgnores | None:
        """Worked out anew after each wait, since a verdict may have named one of the columns meanwhile."""
        return default_ignores.step_for(found, self.change_log, self.companion.as_sent)

    async def _give_scope(self, verdict: Verdict) -> None:
        reach = verdict.reach
        if self.companion.features:
            await self._recorder.flush()
            reach = await self._trainer.propose(self.companion.config, verdict)
        step = VerdictScoped(verdict.id, **asdict(reach))
        await self._learn_corrections(step)
        # A retrain may have come in between, and weighed its pair as no correction.
        self._take(step, await self._prepared(step))

    async def _learn_corrections(self, step: Step) -> None:
        """Have the models learn the corrections that will be in force, on a thread, so that no ask waits for that."""
        config, companion = self._after(self._numbered(step)).config(), self.companion
        if config.model_key == companion.config.model_key and any(verdict.learns for verdict in config.verdicts):
            for learner in filter(companion.is_trained, set(self._learners)):
                await asyncio.to_thread(companion.with_config(config).model, learner)

    def _after(self, *steps: Step | None) -> ChangeLog:
        change_log = self.change_log
        for step in filter(None, steps):
            change_log = change_log.with_step(step, Extent(self.pairs, self.discards))
        return change_log

    async def _prepared(self, step: Step, found: Names = ()) -> Companion:
        """A companion with the models that this step calls for, without the non-inputs that were `found`."""
        companion = self.companion
        while True:
            config = self._after(self._screened(found), self._numbered(step)).config()
            if config.model_key == companion.config.model_key and companion.is_trained(self.acting):
                return companion
            await self._recorder.flush()
            companion = await self._trainer.fit(config, self._learners)

    def _numbered(self, step: Step) -> Step:
        return replace(step, id=self.change_log.next_id) if hasattr(step, "id") else step

    def take(self, step: Step) -> None:
        """A step that needs no training."""
        self._take(step, self.companion)

    def _take(self, step: Step, prepared: Companion, found: Names = ()) -> None:
        step, screened = self._numbered(step), self._screened(found)
        if screened and isinstance(step, Retrain):
            screened = replace(screened, change=step.id)
        elif isinstance(step, Undo):
            self._chosen.clear()
        self.change_log = self._after(screened, step)
        config = self.change_log.config()
        self._put_to_work(prepared if config == prepared.config else prepared.with_config(config))
        if screened:
            self._recorder.add(screened)
            self.on_screened()
        self._recorder.add(step)

    async def change(self, request: ChangeRequest) -> int:
        """A designer's change. Only one that needs training waits for the training under way."""
        self._require_possible(request)
        await self._learn_corrections(request)
        self._require_possible(request)
        basis = self._after(self._numbered(request)).config().model_key
        if not isinstance(request, Retrain) and basis == self.companion.config.model_key:
            self.take(request)
        else:
            async with self._turn:
                found: Names = ()
                if isinstance(request, Retrain):
                    request = Retrain(0, self._cut(), self.change_log.next_id - 1)
                    found = await self._non_inputs(request)
                companion = await self._prepared(request, found)
                self._require_possible(request)
                self._take(request, companion, found)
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
            or self.companion.config.lacks_what_is_changed_by(request)
        ):
            raise MimicError("The session was changed meanwhile. Look over the verdicts, then try again.")
