"""The Results view: how the companion's episodes went, beside the player's own. It takes the whole window."""

from PySide6.QtWidgets import QWidget

from mimic_gui.components.panel import Actions
from mimic_gui.panels.results.presenter import dot_row, gaps_sheet
from mimic_gui.state.highlight import Highlight
from mimic_gui.state.view import View
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import CommandButton, command_link
from mimic_gui.widgets.dot_plot import DotPlot
from mimic_gui.widgets.labels import Line, Paragraph, show_if_any
from mimic_gui.widgets.layouts import GAP, STRETCH, card, column, framed, row, scrolling, stretched
from mimic_gui.widgets.sheet_view import SheetView
from mimica.analysis.results import Group, InPlay, PlayedEpisode
from mimica.analysis.results.findings import HOW_TO_GET_RESULTS, INTERVAL_NOTE, NOT_PROOF
from mimica.analysis.unfamiliar import MOST_GAPS
from mimica.data.wording import rounded

MOST_NOTES, MOST_VERSIONS = 4, 30
TRY_IT = "Try it has the companion play some episodes, with no display."
SHOW_IT = " Click a line to go there, then take over or give a verdict."


class ResultsPage(QWidget):
    """Shows each episode as a dot, the worst one, and what the companion has never been shown."""

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__()
        self.workspace = workspace
        self.in_play: InPlay | None = None
        self.headline, self.notes = Paragraph(size=20, bold=True), [Paragraph(size=14) for _ in range(MOST_NOTES)]
        self.try_it, self.try_note = CommandButton(commands["try_it"], "Try it"), Line(tone="accent", size=13)
        self._has_game = False
        tools = row(Line("Results in play", size=15, bold=True), self.try_it, self.try_note, spacing=12)
        links = (
            command_link(commands["quality"], "How like the player? (Q)"),
            command_link(commands["results"], "Back to the moments (Shift+R)"),
        )
        top = column(row(tools, STRETCH, *links), self.headline, *self.notes)
        top.setContentsMargins(11, 8, 9, 9)
        self.plot, self.worst, self.unfamiliar = DotPlot(), Paragraph(size=14), Paragraph(size=14)
        self.go = CommandButton(commands["worst_episode"], "Go to the worst episode")
        self.gaps = SheetView("What to show it next. Enter goes to such a moment", header=False)
        self.gaps.setFixedHeight(self.gaps.height_for(MOST_GAPS))
        hint = f"Each dot is an episode, and further right is better. Click one to go to it. {INTERVAL_NOTE}"
        self.plot_card = card("The episodes", hint, scrolling(self.plot))
        self.worst_card = card("The worst episode", self.worst, column(STRETCH, row(self.go, STRETCH)))
        self.gaps_card = card("What to show it next", self.unfamiliar, column(self.gaps, STRETCH))
        lower = stretched(row(self.worst_card, self.gaps_card, spacing=GAP), 1, 1)
        self.setLayout(
            stretched(column(framed(top, "card"), self.plot_card, lower, STRETCH, spacing=GAP), 0, 1000, 0, 1)
        )
        self.plot.picked.connect(lambda row, place: self._go_to(self._groups[row].episodes[place]))
        self.gaps.picked.connect(self._go_to_gap)
        self._groups: list[Group] = []
        self._fill()

    def reset(self) -> None:
        self.show_results(None)

    def show_results(self, in_play: InPlay | None) -> None:
        if in_play is not self.in_play:
            self.in_play = in_play
            self._fill()

    def show_try(self, can_try: bool, has_game: bool, is_trying: bool, note: str) -> None:
        """`has_game` says that the session is known to be of a Gymnasium game."""
        self.try_it.setVisible(can_try)
        self.try_it.setText("Stop" if is_trying else "Try it" if has_game else "Try it in a Gymnasium game…")
        self.try_note.set_text(note)
        if has_game != self._has_game:
            self._has_game = has_game
            self._fill()

    def _fill(self) -> None:
        in_play = self.in_play
        first, *notes = in_play.findings if in_play else [("Working it out…", "muted")]
        if in_play and not in_play.results.latest:
            notes += [(NOT_PROOF, "text"), (TRY_IT if self._has_game else HOW_TO_GET_RESULTS, "text")]
        self.headline.set_text(*first)
        for label, (words, tone) in zip(self.notes, [*notes, *[("", "text")] * MOST_NOTES], strict=False):
            label.set_text(words, tone)
            label.setVisible(bool(words))
        self._groups = in_play.results.listed(MOST_VERSIONS) if in_play else []
        self.plot.show_rows([dot_row(group, in_play.results) for group in self._groups] if in_play else [])
        self.plot_card.setVisible(bool(self._groups))
        show_if_any(self.worst, in_play.worst_words if in_play else "")
        self.worst_card.setVisible(bool(self.worst.text()))
        self.go.setVisible(bool(in_play and in_play.worst_at))
        self.gaps_card.setVisible(bool(in_play and in_play.unfamiliar))
        self.gaps.clear()
        if in_play and (play := in_play.unfamiliar):
            self.unfamiliar.set_text(play.words + SHOW_IT * bool(play.gaps), "warn" if play.is_notable else "text")
            self.gaps.show_sheet(sheet := gaps_sheet(play), (1, self.gaps.widest(sheet, 1)))
            self.gaps.setVisible(bool(play.gaps))

    def go_to_worst(self, in_play: InPlay) -> None:
        assert in_play.results.latest and in_play.worst_at
        worst, (at, never_seen) = in_play.results.latest.worst, in_play.worst_at
        astray = f". It had never seen {never_seen}" if never_seen else ""
        self._show(Highlight(_episode_words(worst) + astray, worst.rows), at)

    def _go_to(self, episode: PlayedEpisode) -> None:
        assert self.in_play
        if self.in_play.worst_at and (latest := self.in_play.results.latest) and episode is latest.worst:
            self.go_to_worst(self.in_play)
        elif len(episode.rows):
            self._show(Highlight(_episode_words(episode), episode.rows), int(episode.rows[0]))

    def _go_to_gap(self, place: int) -> None:
        assert self.in_play and self.in_play.unfamiliar
        gap = self.in_play.unfamiliar.gaps[place]
        self._show(Highlight(f"It has never seen {gap.words}", gap.rows), int(gap.rows[-1]))

    def _show(self, highlight: Highlight, at: int) -> None:
        self.workspace.highlight.set(highlight)
        self.workspace.selection.select(at)
        self.workspace.view.show(View.PANELS)


def _episode_words(episode: PlayedEpisode) -> str:
    return f"Episode {episode.number:,}, which scored {rounded(episode.outcome)}"
