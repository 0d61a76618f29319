"""The selected state, which can be edited to ask "what if"."""

from functools import partial

from mimic_gui.components.panel import Actions, Panel, PanelSpec, Place
from mimic_gui.panels.state.feature_list import StateList
from mimic_gui.panels.state.presenter import columns_shown, feature_order, state_rows
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import SearchBox
from mimic_gui.widgets.labels import Line, Paragraph, show_if_any
from mimic_gui.widgets.layouts import STRETCH, column
from mimica.data.wording import count

HELP = "Features that mattered come first, with a blue bar. ▲ ▼ ● mark those that just changed."


class StatePanel(Panel):
    """Shows the selected state's features, with a search box."""

    spec = PanelSpec("state", "State", HELP, Place("below", "review", 3))

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands)
        self.list, self.note = StateList(workspace), Paragraph(tone="warn", size=11)
        self.search = SearchBox("Search the features", self.list)
        self._order: list[str] = []
        self.list.naming.connect(commands["name_sum"].trigger)
        self.search.textEdited.connect(self.refresh)
        self.list.refused.connect(partial(show_if_any, self.note))
        hint = Line("edit a value to ask “what if”", "muted", 11)
        self.arrange([STRETCH, hint], column(self.search, self.note, self.list))

    def start_search(self) -> None:
        self.show()
        self.search.start()

    def reset(self) -> None:
        super().reset()
        self._order, self.list.sliding = [], None
        self.list.show_rows([])
        self.search.clear()

    def refresh(self) -> None:
        workspace, wanted = self.workspace, self.search.text().strip().casefold()
        if self._filled_from == (self.shown.decision(), wanted):
            return
        self._filled_from = (self.shown.decision(), wanted)
        # Rows hold still during a what-if, or a slider would jump from under the pointer.
        if not (self.selection.edits or self.list.sliding) or set(self._order) != set(columns_shown(workspace)):
            self._order = feature_order(workspace)
        sums = self.shown.sum_names
        names = [name for name in self._order if wanted in name.casefold() or wanted in sums.get(name, "").casefold()]
        self.search.setPlaceholderText(f"Search {count(len(self._order), 'feature')}")
        self.search.has_found = bool(names or not wanted)
        show_if_any(self.note, "" if self.search.has_found else "No feature's name has that in it.")
        self.list.show_rows(state_rows(workspace, names))
