"""The whole action on show, in the Answer panel and on a slide."""

from mimic_gui.state.judging import choose_instead
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.action_view import ActionView
from mimica.data.events import Verdict
from mimica.data.pair_table import Mark
from mimica.presentation.parts import part_answers, sticks


class WholeAction(ActionView):
    """Picks a part, or begins a verdict on an axis that is dragged. It hides while an action is just a name."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.picked.connect(workspace.doc.pick)
        self.drag_began.connect(self._hold_still)
        self.dragged.connect(self._judge)

    def _hold_still(self) -> None:
        self.workspace.selection.set_playing(False)
        self.workspace.selection.stop_following()

    def _judge(self, name: str, number: float) -> None:
        doc = self.workspace.doc
        # In a live game, the parts may have changed during the drag.
        if doc.has_rows and doc.part and doc.part.name == name and doc.part.axis:
            choose_instead(self.workspace, doc.part.setting(number))

    def refresh(self) -> None:
        doc, selection, shown = self.workspace.doc, self.workspace.selection, self.workspace.shown
        self.setVisible(not doc.layout.is_plain)
        if doc.layout.is_plain:
            return
        done, by = doc.whole_action(selection.row), "player"
        if decided := selection.decided:
            is_as_acted = shown.is_as_acted and not selection.edits
            done, by = (
                (doc.timeline.actions_taken.get(decided.number), "then did") if is_as_acted else (done, "in play")
            )
        elif doc.pairs.has_mark(selection.row, Mark.REINFORCEMENT | Mark.COMPANION):
            by = "recorded"
        draft = self.workspace.draft.current if self.workspace.draft.is_at_selection else None
        instead = draft.base.instead if draft and isinstance(draft.base, Verdict) else None
        answers, wanted = part_answers(doc.layout, shown.known_parts, done), doc.layout.setting(instead or "")
        self.show_action(answers, sticks(doc.layout), doc.picked, by if done else "", wanted)
