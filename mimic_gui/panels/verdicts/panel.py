"""The verdicts in force, and how far the chosen one reaches."""

from mimic_gui.components.panel import Actions, Panel, PanelSpec, Place
from mimic_gui.panels.verdicts.presenter import check_words, checks_summary, reached_words, scope_words, verdict_sheet
from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.presenters.verdicts import why_broken
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import command_link
from mimic_gui.widgets.labels import Line, Paragraph, show_if_any
from mimic_gui.widgets.layouts import STRETCH, column, divider, framed, row, stretched
from mimic_gui.widgets.paint import tooltip
from mimic_gui.widgets.sheet_view import SheetView
from mimica.data.events import Directive, Verdict
from mimica.data.wording import note_words

HELP = "Your verdicts, the newest first. Each is saved as it is made. Click one to see where it applies."
EMPTY = (
    "None yet. Press N for a decision to review, or pick any moment. Then:\n\n"
    "Approve keeps its choice.\n"
    "Reject bars it.\n"
    "Instead says what to do.\n\n"
    "You see what would change before anything does."
)


class VerdictsPanel(Panel):
    """Lists the verdicts, with the chosen one's reach and check."""

    spec = PanelSpec("verdicts", "Verdicts", HELP, Place("below", "preview", 7))

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands)
        self.watch(workspace.highlight.changed, workspace.findings.changed)
        self.list, self.scope = (SheetView("Verdicts", header=False), SheetView("Scope", header=False, wrapped=0))
        self.empty, self.reach, self.applies = Paragraph(EMPTY, "muted"), Paragraph(), Line(tone="muted", size=11)
        self.undo, self.redo = command_link(commands["undo"], "Undo"), command_link(commands["redo"], "Redo")
        self.remove = command_link(commands["remove"], "Remove")
        self.edit, self.annotate = command_link(commands["edit"], "Edit"), command_link(commands["note"], "Note")
        self.note = Paragraph()
        self.summary, self.checked = Line(size=11), Paragraph(size=11)
        self.verdicts: list[Verdict] = []
        self.list.picked.connect(lambda place: workspace.highlight.go_to_verdict(self.verdicts[place]))
        tools = row(self.applies, STRETCH, self.edit, self.annotate, self.remove, spacing=2)
        self.detail = framed(column(divider(), self.note, self.reach, self.checked, tools, self.scope, spacing=3))
        self.rest = framed(column(STRETCH))
        body = column(self.empty, self.list, self.detail, self.rest, spacing=3)
        stretched(body, 0, 0, 1, 1)
        self.arrange([self.summary, STRETCH, self.undo, self.redo], body)

    def go_to_broken(self) -> None:
        """Each broken verdict and rule in turn, or if none is broken, the first of them all."""
        workspace, companion = self.workspace, self.doc.companion
        taught: list[Directive] = [*reversed(self.doc.verdicts), *companion.config.rules]
        broken = [each for each in taught if why_broken(workspace, each)] or taught[:1]
        following = next((place + 1 for place, each in enumerate(broken) if each == workspace.highlight.chosen), 0)
        if isinstance(chosen := broken[following % len(broken)], Verdict):
            self.reveal()
            workspace.highlight.go_to_verdict(chosen)
        else:
            workspace.highlight.show_reach(chosen)

    def refresh(self) -> None:
        workspace, snapshot, highlight = self.workspace, self.doc.snapshot, self.workspace.highlight.current
        if not snapshot or self._filled_from == (
            shown := (snapshot.companion, snapshot.undo, highlight, workspace.findings.checks)
        ):
            return
        self._filled_from, self.verdicts = shown, list(reversed(self.workspace.doc.verdicts))
        self.summary.set_text(
            *checks_summary(workspace), tip="Verdicts are tests: each is tried again after every change"
        )
        self.undo.setToolTip(tooltip(f"Undo: {snapshot.undo}" if snapshot.undo else "Nothing to undo"))
        self.redo.setToolTip(tooltip(f"Redo: {snapshot.redo}" if snapshot.redo else "Nothing to redo"))
        place = next((p for p, v in enumerate(self.verdicts) if v == workspace.highlight.chosen), -1)
        self.empty.setVisible(not self.verdicts)
        self.list.setVisible(bool(self.verdicts))
        self.detail.setVisible(place >= 0)
        self.rest.setVisible(place < 0)
        sheet = verdict_sheet(workspace, self.verdicts)
        self.list.show_sheet(sheet, (19, 1, self.list.widest(sheet, 2), self.list.widest(sheet, 3)))
        self.list.want_rows(min(sheet.length, 4) if place >= 0 else sheet.length)
        self.list.mark(place)
        if highlight and place >= 0:
            verdict = self.verdicts[place]
            heading, lines = scope_words(workspace, verdict)
            show_if_any(self.note, note_words(verdict).strip())
            self.reach.setText(reached_words(workspace, verdict, highlight.rows))
            self.checked.set_text(*check_words(workspace, verdict))
            self.applies.set_text(heading)
            self.scope.show_sheet(Sheet.of([Cell()], [[Cell(line, "muted")] for line in lines]), (1,))
