"""The designer's rules in their order, and what has been muted."""

from mimic_gui.components.panel import Actions, Panel, PanelSpec, Place
from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.presenters.verdicts import why_broken
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import command_link
from mimic_gui.widgets.labels import Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, framed, row, stretched
from mimic_gui.widgets.sheet_view import SheetView
from mimica.data.events import Mute, Rule
from mimica.data.wording import note_words, rule_words

HELP = "Rules override your verdicts and anything learned. Where two clash, the higher one wins."
EMPTY = "None yet. A rule says “always” or “never” under conditions that you pick, whatever it has learned."


class RulesPanel(Panel):
    """Lists the rules and the mutes."""

    spec = PanelSpec("rules", "Rules", HELP, Place("behind", "verdicts"))

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands)
        self.watch(workspace.highlight.changed, workspace.findings.changed)
        self.list, self.empty = SheetView("Rules", header=False, wrapped=1), Paragraph(EMPTY, "muted")
        self.entries: list[Rule | Mute] = []
        names = {"edit": "Edit", "note": "Note", "rule_up": "Up", "rule_down": "Down"}
        self.links = [command_link(commands[name], text) for name, text in names.items()]
        self.remove, self._switch = command_link(commands["remove"], "Remove"), commands["switch_rule"]
        self.tools = framed(row(*self.links, STRETCH, self.remove, spacing=2))
        self.list.cell_picked.connect(self._pick)
        body = stretched(column(self.empty, self.list, STRETCH, self.tools, spacing=3), 0, 100)
        self.arrange([STRETCH, command_link(commands["new_rule"], "+ New rule")], body)

    def choose_next(self) -> None:
        self.reveal()
        self.refresh()
        if self.entries:
            self.workspace.highlight.show_reach(self.entries[(self.list.marked + 1) % len(self.entries)])

    def _pick(self, place: int, column: int) -> None:
        if isinstance(entry := self.entries[place], Rule):
            self.doc.pick_subject_of(entry)
        self.workspace.highlight.show_reach(entry)
        if column == 0 and isinstance(entry, Rule):
            self._switch.setEnabled(True)
            self._switch.trigger()

    def refresh(self) -> None:
        config, chosen = self.doc.companion.config, self.workspace.highlight.chosen
        if self._filled_from == (shown := (config.rules, config.mutes, chosen, self.workspace.findings.checks)):
            return
        self._filled_from, self.entries = shown, [*config.rules, *config.mutes]
        self.empty.setVisible(not self.entries)
        self.list.setVisible(bool(self.entries))
        self.list.show_sheet(Sheet.of([Cell()] * 2, list(map(self._cells, self.entries))), (30, 1))
        self.list.mark(self.entries.index(chosen) if isinstance(chosen, Rule | Mute) else -1)
        self.tools.setVisible(isinstance(chosen, Rule | Mute))
        self.remove.setText("Unmute" if isinstance(chosen, Mute) else "Remove")
        for each in self.links:
            each.setVisible(isinstance(chosen, Rule))

    def _cells(self, entry: Rule | Mute) -> list[Cell]:
        if isinstance(entry, Mute):
            return [Cell("⊘", "muted", "It does not learn from muted pairs."), Cell(f"Muted: {entry.title}")]
        words = rule_words(entry, self.doc.companion.label)
        switch = (
            Cell("on", "good", "Click to switch it off") if entry.on else Cell("off", "muted", "Click to switch it on")
        )
        words = words[:1].upper() + words[1:]
        note = note_words(entry)
        if reason := why_broken(self.workspace, entry):
            return [switch, Cell(f"{words}. Broken. {reason}{note}", "bad")]
        return [switch, Cell(f"{words}.{note}" if note else words, "text" if entry.on else "muted")]
