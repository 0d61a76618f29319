"""The decisions most worth a look."""

from mimic_gui.components.panel import Actions, Panel, PanelSpec, Place
from mimic_gui.components.thumbnails import THUMBNAIL_WIDTH, PicturedSheet
from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import command_link
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, stretched
from mimica.analysis.review import ReviewItem
from mimica.data.wording import count

HELP = "Likely mistakes first. Similar moments are listed once. N goes to the next; judge it with A, R or I."
HELD_OUT_ONLY = (
    "The companion that a game gets has learned from this pair, so this is not true of it here. "
    "It may be in play that it has not seen. M switches between the two."
)


class ReviewPanel(Panel):
    """Lists the review queue, and steps through it."""

    spec = PanelSpec("review", "To review", HELP, Place("first", order=0))

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands)
        self.watch(workspace.findings.changed)
        self.list, self.empty = (
            PicturedSheet("To review", workspace),
            Paragraph(tone="muted"),
        )
        self.about = Line(tone="muted", size=11)
        self.next = command_link(commands["next_review"], "Next")
        self.items: list[ReviewItem] = []
        self._place = -1
        """The item that was last visited. If it has left the list, the one that moved up is next."""
        self.list.picked.connect(self._visit)
        body = stretched(column(self.about, self.empty, self.list, STRETCH, spacing=2), 0, 0, 100)
        self.arrange([STRETCH, self.next], body)

    def reset(self) -> None:
        super().reset()
        self.items, self._place = [], -1

    def _selected(self) -> int:
        return next((place for place, item in enumerate(self.items) if item.row == self.selection.target_row), -1)

    def step(self, direction: int) -> None:
        self.items = self.workspace.findings.review or []
        if self.items:
            place = self._selected()
            if self.selection.bookmark and place != self._place:
                # A bookmark may be of an entry's moment, but with another companion.
                place = -1
            self._visit((max(self._place, 0) - (direction < 0) if place < 0 else place + direction) % len(self.items))

    def _visit(self, place: int) -> None:
        self._place = place
        self.workspace.highlight.clear()
        self.raise_()
        # These are found in today's model, so the one that acted might not show them.
        self.selection.select(self.items[place].row, now=self.items[place].reason in ("disagree", "tie"))

    def refresh(self) -> None:
        review = self.workspace.findings.review
        width = THUMBNAIL_WIDTH * bool(self.workspace.pictures.index)
        if is_new := review is not self._filled_from or review is None or width != self.list.columnWidth(0):
            self._filled_from, self.items = review, review or []
            self.empty.setText(
                "Looking through the decisions…"
                if review is None
                else "Nothing stands out among the decisions that it would still make."
            )
            self.empty.setVisible(not review)
            self.list.setVisible(bool(review))
            self.next.setText(f"{len(self.items)} left · next: N" if review else "")
            self.about.set_text(f"For {self.doc.output.title} only")
            self.about.setVisible(len(self.doc.current.timelines) > 1)
            self.list.moments = [item.row for item in self.items]
            self.list.show_sheet(
                Sheet.of([Cell()] * 2, [[Cell(), self._cell(item)] for item in self.items]), (width, 1)
            )
        self.list.mark(self._selected() if self.doc.has_rows else -1)
        if is_new and self.selection.following:
            self.list.scrollToTop()

    def _cell(self, item: ReviewItem) -> Cell:
        name = "No answer" if item.action is None else self.doc.brief(item.action)
        alike = f" {count(item.alike, 'more moment is', 'more moments are')} like it." if item.alike else ""
        who = self.doc.timeline.is_decision[item.row] and self.doc.timeline.played.agent.value(item.row)
        when = self.doc.timeline.when(item.row).replace("decision", "◆")
        return Cell(
            name,
            action=item.action,
            tip=f"{who or 'The companion'}, {name}: {item.says}.{alike}" + f"\n\n{HELD_OUT_ONLY}" * item.held_out_only,
            detail=item.says,
            aside=when,
        )
