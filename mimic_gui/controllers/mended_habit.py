"""Telling a designer who has mended the sample's bad habit so, and what that is worth in play."""

from dataclasses import replace
from functools import partial

import numpy as np
from msgspec.structs import replace as replace_fields
from PySide6.QtWidgets import QSizePolicy, QWidget

from mimic_gui.dialogs.base import Dialog
from mimic_gui.jobs.job import Job
from mimic_gui.jobs.scheduler import Priority, Queue, Scheduler, Task, Work
from mimic_gui.state.draft import Draft
from mimic_gui.state.view import View
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.banner import Banner
from mimic_gui.widgets.tower_defence.replay import HEIGHT, WIDTH, RematchReplay
from mimica.analysis.timeline import Timeline
from mimica.analysis.versions import BEFORE_TEACHING, ComparedCompanion
from mimica.companion import Companion
from mimica.games.rematch import HEALTH, Rematch, Rematches, has_the_habit, needless_heals
from mimica.games.tower_defence.pieces import Action
from mimica.games.tower_defence.styles import HURT
from mimica.session import drafts
from mimica.util.errors import Progress

WORTH_PLAYING = 0.75
"""Games are played once no more than this share of the recorded panics is left."""


class MendedHabit(Job[Rematch | None]):
    """Goes by what the companion now does, whichever verdicts, rules, mutes or ignored features brought that about."""

    def __init__(self, window: QWidget, scheduler: Scheduler, workspace: Workspace) -> None:
        super().__init__(Queue(scheduler, Priority.IDLE), workspace.doc.changed, workspace.learner.changed)
        workspace.view.switched.connect(lambda *_: self.invalidate())
        self.window, self.workspace, self.banner = window, workspace, Banner()
        self._rematches, self._shown_for = Rematches(), object()
        self._source: object = None
        self.queue.failed.connect(lambda _: self.banner.hide())

    def inputs(self) -> object:
        snapshot = self.workspace.doc.snapshot
        if not snapshot or snapshot.host or not has_the_habit(snapshot.game, snapshot.timeline):
            return None
        config = snapshot.companion.config
        is_taught = config.interventions or config.settings.ignore
        return (snapshot.source, config.teaching, self.workspace.learner.active) if is_taught else None

    def update(self) -> None:
        if self.inputs() != self._shown_for or self.workspace.view.current is View.SLIDES:
            self.banner.hide()
        if (source := self.workspace.doc.source) != self._source:
            self._rematches, self._source = Rematches(), source
        super().update()

    def prepare(self) -> Work[Rematch | None]:
        now, rematches, learner = self.workspace.doc.current, self._rematches, self.workspace.learner.active

        def work(task: Task) -> Rematch | None:
            if not _is_worth_playing(now.companion, now.timeline, learner, task):
                return None
            task.post(self._say_playing)
            return _rematch(rematches, now.companion, learner, task)

        return work

    def _say_playing(self) -> None:
        if self.workspace.view.current is not View.SLIDES:
            self._shown_for = self.inputs()
            self.banner.show_message("Playing games with the old companions and with the new…", "accent")

    def finish(self, rematch: Rematch | None) -> None:
        if rematch is None or self.workspace.view.current is View.SLIDES:
            return
        self._shown_for, watch = self.inputs(), partial(self._watch, rematch)
        found = "You found the bad habit." if rematch.is_mended else "You are on to the bad habit."
        if rematch.is_won:
            message = f"{found} {rematch.habit_words} {rematch.headline}: {rematch.figures}."
            self.banner.show_message(message, "good", "Watch before and after", watch)
            if not rematch.after.heals:
                self.banner.also_offer("Let them heal when hurt, too", self._allow_healing)
        elif rematch.is_mended and not rematch.after.heals:
            message = f"{found} But now they never heal, even when hurt. {rematch.headline}."
            self.banner.show_message(message, "accent", "Let them heal when hurt", self._allow_healing)
            self.banner.also_offer("Watch before and after", watch)
        else:
            message = f"{found} {rematch.habit_words} {rematch.headline}, so look at what they do in its place."
            self.banner.show_message(message, "accent", "Watch before and after", watch)

    def _allow_healing(self) -> None:
        companion = self.workspace.doc.companion
        health = companion.config.mapping.name_of(HEALTH)
        rule = drafts.rule(companion, "always", Action.HEAL.value, f"{health} < {HURT}")
        self.workspace.draft.begin(Draft(rule))
        self._offer_again()

    def _watch(self, rematch: Rematch) -> None:
        dialog, replay = Dialog(self.window, "Before and after, in play", None), RematchReplay()
        scale = min((self.window.width() - 80) / WIDTH, 1)
        replay.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        dialog.fill(replay, width=int(WIDTH * scale) + 32, height=int(HEIGHT * scale) + 70)
        dialog.open()
        replay.play(rematch)
        self._offer_again()

    def _offer_again(self) -> None:
        """Taking an offer hides the banner, which stays true until the teaching changes."""
        self.banner.show()


def _is_worth_playing(now: Companion, timeline: Timeline, learner: str, progress: Progress) -> bool:
    now.train(progress, [learner])
    answers = timeline.answers_with_progress(now, learner, np.flatnonzero(needless_heals(timeline)), progress)
    return answers.texts().count(Action.HEAL.value) <= WORTH_PLAYING * len(answers)


def _rematch(rematches: Rematches, now: Companion, learner: str, progress: Progress) -> Rematch:
    config = now.config.without_interventions()
    untaught = now.with_config(replace(config, settings=replace_fields(config.settings, ignore=())))
    before, after = (
        ComparedCompanion(untaught, learner, BEFORE_TEACHING, None),
        ComparedCompanion(now, learner, "After your corrections", None),
    )
    return rematches.between(before, after, progress)
