"""Everything that a command can reach."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from PySide6.QtWidgets import QMainWindow

from mimic_gui import theme
from mimic_gui.components.game_pane import GameAndPages
from mimic_gui.components.panel import Actions
from mimic_gui.controllers.carry_over_offer import CarryOverOffer
from mimic_gui.controllers.column_notices import ColumnNotices
from mimic_gui.controllers.default_character import DefaultCharacterController
from mimic_gui.controllers.docks import Docks
from mimic_gui.controllers.exports import ExportController
from mimic_gui.controllers.files import FileController
from mimic_gui.controllers.game_launcher import GameLauncher
from mimic_gui.controllers.game_view import GameView
from mimic_gui.controllers.gym import GymController
from mimic_gui.controllers.host_process import HostProcess
from mimic_gui.controllers.judging_pause import JudgingPause
from mimic_gui.controllers.live import LiveNotices
from mimic_gui.controllers.mended_habit import MendedHabit
from mimic_gui.controllers.merges import MergeController
from mimic_gui.controllers.pictures import PictureController
from mimic_gui.controllers.presentation import PresentationController
from mimic_gui.controllers.videos import VideoController
from mimic_gui.controllers.views import Views
from mimic_gui.dialogs.help import ListedCommand
from mimic_gui.jobs.document_editor import DocumentEditor
from mimic_gui.jobs.draft_preview import PreviewJob
from mimic_gui.jobs.findings import ChecksJob, ReviewJob, WhyNotJob
from mimic_gui.jobs.held_out import HeldOutJob, OtherOutputsJob
from mimic_gui.jobs.host_status import HostConnection
from mimic_gui.jobs.model_loader import ModelLoader
from mimic_gui.jobs.picture_loader import PictureLoader
from mimic_gui.jobs.scheduler import Priority, Queue, Scheduler
from mimic_gui.jobs.timeline_answers import AnswersJob
from mimic_gui.playtest.window import PlaytestLauncher
from mimic_gui.state.preferences import Appearance, Preferences
from mimic_gui.state.signal import Signal
from mimic_gui.state.view import View
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.banner import Banner


class App:
    """Makes the state, the jobs and the controllers of one window, and connects them to each other."""

    def __init__(
        self,
        window: QMainWindow,
        area: GameAndPages,
        actions: Actions,
        listed: Sequence[ListedCommand],
        preferences: Preferences | None,
    ) -> None:
        """With no `preferences`, it starts from the default layout and stores nothing of its own."""
        self.window, self.actions, self.listed, self._remembers = window, actions, listed, preferences is not None
        self.preferences = preferences or msgspec.structs.replace(
            Preferences.load(), docks=b"", columns={}, selections={}
        )
        pages = area.pages
        self.refresh_needed = Signal[()]()
        self.workspace = workspace = Workspace()
        workspace.plots.positions = self.preferences.positions
        self.banner, self.alarm = Banner(), Banner()

        self.scheduler = scheduler = Scheduler(window)
        self.editor = editor = DocumentEditor(
            scheduler, workspace, self.preferences.columns, self.preferences.selections
        )
        self.host = HostConnection(scheduler, workspace)
        self.held_out_job, self.answers_job = HeldOutJob(scheduler, workspace), AnswersJob(scheduler, workspace)
        self.other_outputs_job = OtherOutputsJob(scheduler, workspace)
        self.checks_job = ChecksJob(Queue(scheduler, Priority.IDLE), workspace)
        # These are kept alive by the signals that they follow.
        ReviewJob(self.checks_job.queue, workspace)
        WhyNotJob(scheduler, workspace.findings)
        PreviewJob(scheduler, workspace)
        ModelLoader(editor)
        self.picture_loaders = [PictureLoader(scheduler, cache) for cache in workspace.pictures.caches]

        self.files = FileController(window, editor, self.banner, self.save_preferences)
        self.carry_over = CarryOverOffer(editor)
        self.habit = MendedHabit(window, scheduler, workspace)
        self.merges = MergeController(window, editor)
        self.default_character = DefaultCharacterController(pages, editor)
        self.ignored = ColumnNotices(editor, self.banner, actions["columns"].trigger)
        self.docks = Docks(pages, workspace, actions, self.preferences.docks)
        self.videos = VideoController(self.files, self.docks)
        self.hosting = HostProcess(window, editor, self.preferences)
        self.live = LiveNotices(self.hosting, actions)
        self.games = GameLauncher(window, self.hosting, self.banner)
        self.judging = JudgingPause(editor, self.host)
        self.game_view = GameView(area, self.games, self.docks, self.judging)
        self.games.changed.connect(self.refresh_needed.emit)
        self.gym = GymController(self.games)
        self.gym.changed.connect(self.refresh_needed.emit)
        self.views = Views(self.files, actions, self.gym)
        self.presentation = PresentationController(window, editor, self.views, self.banner)
        self.exports = ExportController(editor, self.files, self.banner)
        self.playtests = PlaytestLauncher(lambda: workspace.doc.snapshot.saved_at if workspace.doc.snapshot else None)
        for page in (self.docks, *self.views.pages.values()):
            pages.addWidget(page)
        self.pictures = PictureController(pages, self.files)

        scheduler.failed.connect(self.files.report)
        editor.leaving.connect(self.docks.reset)
        editor.changed.connect(self.banner.hide)
        editor.stepped.connect(lambda words: self.banner.show_message(words, "accent"))
        editor.not_saved.connect(self._raise_alarm)
        self.hosting.listening.connect(lambda _: self.banner.hide())
        self.hosting.discarded.connect(self._forget_recent)

    def _raise_alarm(self, message: str) -> None:
        """Add a message to the alarm, which unlike the banner stays until it is dismissed."""
        earlier = self.alarm.message.text().splitlines() if self.alarm.isVisible() else []
        self.alarm.show_message("\n".join(dict.fromkeys([*earlier[-2:], message])))

    def _forget_recent(self, path: Path | None) -> None:
        if path:
            self.preferences.forget(path)
            self.refresh_needed.emit()

    def set_appearance(self, appearance: Appearance) -> None:
        self.preferences.appearance = appearance
        theme.apply(appearance)
        for panel in self.docks.panels.values():
            panel.invalidate()
        self.refresh_needed.emit()

    def save_preferences(self) -> None:
        if self._remembers:
            self.editor.note_selection()
            self.preferences.geometry = bytes(self.window.saveGeometry().data())
            self.preferences.docks = self.docks.saved_layout()
            self.preferences.save()

    def shutdown(self) -> None:
        """Stop the threads, the game and the host, and store the preferences."""
        self.workspace.view.show(View.PANELS)
        self.games.stop()
        self.gym.stop_trying()
        self.scheduler.shutdown()
        for loader in self.picture_loaders:
            loader.reader.close()
        self.host.close()
        self._forget_recent(self.hosting.stop_now())
        self.save_preferences()
