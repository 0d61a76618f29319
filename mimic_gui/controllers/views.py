"""The views that replace the panels: Quality, Results, Before and after, and the slides."""

from functools import partial

from PySide6.QtWidgets import QWidget

from mimic_gui.components.panel import Actions
from mimic_gui.controllers.files import FileController
from mimic_gui.controllers.gym import GymController
from mimic_gui.jobs.comparison import ComparisonJob
from mimic_gui.jobs.quality import QualityJob
from mimic_gui.jobs.results import ResultsJob
from mimic_gui.panels.compare.panel import ComparePage
from mimic_gui.panels.present.panel import PresentPage
from mimic_gui.panels.present.presenter import slide_of
from mimic_gui.panels.quality.panel import QualityPage
from mimic_gui.panels.results.panel import ResultsPage
from mimic_gui.state.view import View


class Views:
    """Holds their pages, and fills the one that is open from its job."""

    def __init__(self, files: FileController, actions: Actions, gym: GymController) -> None:
        editor, workspace = files.editor, files.workspace
        self._gym = gym
        self.workspace, self.slides = workspace, PresentPage(workspace, actions)
        self.quality_job, self.quality = QualityJob(editor.queue.scheduler, workspace), QualityPage(workspace, actions)
        self.comparison_job, self.comparison = ComparisonJob(editor), ComparePage(workspace, actions)
        self.results_job, self.results = ResultsJob(editor.queue.scheduler, workspace), ResultsPage(workspace, actions)
        self.pages: dict[View, QWidget] = {
            View.QUALITY: self.quality,
            View.RESULTS: self.results,
            View.COMPARE: self.comparison,
            View.SLIDES: self.slides,
        }
        jobs = self.quality_job, self.results_job, self.comparison_job
        for part in (*jobs, self.results, self.comparison, self.slides):
            editor.leaving.connect(part.reset)
        self.slides.explained.connect(self.comparison_job.explain)
        self.comparison.side_chosen.connect(self.comparison_job.choose)
        self.comparison.wants_session.connect(
            lambda side: files.ask_for_session(partial(self.comparison_job.choose_session, side))
        )

    @property
    def page(self) -> QWidget | None:
        """The open view's page, or None for the panels."""
        return self.pages.get(self.workspace.view.current)

    def refresh(self) -> None:
        compared, in_play = self.comparison_job.compared, self.results_job.in_play
        if self.page is self.quality:
            self.quality.show_quality(self.quality_job.quality, in_play)
        elif self.page is self.results:
            self.results.show_try(self._gym.can_try, bool(self._gym.game_id), self._gym.is_trying, self._gym.note)
            self.results.show_results(in_play)
        elif self.page is self.comparison and compared:
            self.comparison.show_compared(compared, in_play)
        elif self.page is self.slides:
            self.slides.show_slide(slide_of(self.workspace, compared))
