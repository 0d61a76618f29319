"""Commands that move through the recording and between the panels."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from mimic_gui.commands.command import Command, Needs, Section
from mimic_gui.controllers.app import App
from mimic_gui.panels.pairs.panel import PairsPanel
from mimic_gui.panels.state.panel import StatePanel
from mimic_gui.panels.timeline.panel import TimelinePanel
from mimic_gui.state import stepping
from mimic_gui.state.view import View
from mimic_gui.widgets.banner import Banner

STEP, FIND = (Section(topic, View.PANELS, repeats=True) for topic in ("Moving about", "Finding"))


def _step_difference(direction: int, app: App) -> None:
    workspace = app.workspace
    if not stepping.step_difference(workspace, direction):
        side, answered = "after" if direction > 0 else "before", workspace.answers.count
        extent = "" if answered == len(workspace.doc.timeline) else f" in the {answered:,} pairs asked so far"
        message = f"The companion matches the recording at every pair {side} this one{extent}."
        if direction > 0 and answered <= workspace.selection.target_row:
            message = f"The companion has answered only the first {answered:,} pairs so far."
        app.banner.show_message(message, "accent")


def _ask_for_pair(app: App) -> None:
    rows, selection, dialog = app.workspace.doc.timeline.pair_rows, app.workspace.selection, QInputDialog(app.window)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("Go to pair")
    own = app.workspace.doc.timeline.own
    last = own.in_session(len(rows) - 1) if len(rows) else -1
    dialog.setLabelText(f"Pair, from 0 to {last:,}:")
    dialog.setIntRange(0, last)
    dialog.setIntValue(own.in_session(int(rows.searchsorted(selection.recorded_row or 0))))
    dialog.intValueSelected.connect(lambda pair: selection.select(int(rows[own.before(pair)])))
    dialog.open()


def _escape(app: App) -> None:
    """Drop the first of these that there is: a draft, a view, a what-if, a highlight, a search or a banner."""
    workspace, state_panel = app.workspace, app.docks[StatePanel]
    if workspace.draft.current:
        workspace.draft.set(None)
    elif workspace.view.current is not View.PANELS:
        workspace.view.show(View.PANELS)
    elif workspace.selection.edits:
        workspace.selection.select(workspace.selection.row)
    elif workspace.highlight.current:
        workspace.highlight.clear()
    elif state_panel.search.text():
        state_panel.search.clear()
        state_panel.invalidate()
    else:
        banners = app.banner, app.ignored.banner, app.carry_over.banner, app.alarm
        next(filter(Banner.isVisible, banners), app.hosting.banner).hide()
    (app.views.page or app.docks).setFocus()


def _is_recorded(app: App) -> bool:
    return not app.workspace.doc.is_live


def _next_character(app: App) -> None:
    shown = app.workspace.doc.current
    names = list(shown.summary.characters)
    app.editor.show_character(names[(names.index(shown.character) + 1) % len(names)])


def _has_parts(app: App) -> bool:
    return len(app.workspace.doc.pickable) > 1


def _has_marks(app: App) -> bool:
    return bool(len(app.workspace.highlight.marked))


COMMANDS = (
    Command(STEP, "play", "Play or pause", "Space",
        lambda app: app.workspace.selection.set_playing(not app.workspace.selection.is_playing),
        also_in=View.SLIDES, checked=lambda app: app.workspace.selection.is_playing, words="playback replay"),
    Command(STEP, "next", "Next pair", "Right", lambda app: stepping.step(app.workspace, 1)),
    Command(STEP, "previous", "Previous pair", "Left", lambda app: stepping.step(app.workspace, -1)),
    Command(STEP, "next_stretch", "Next change of action", "Shift+Right",
        lambda app: stepping.step_stretch(app.workspace, 1), also_in=View.SLIDES, words="stretch skip"),
    Command(STEP, "previous_stretch", "Previous change of action", "Shift+Left",
        lambda app: stepping.step_stretch(app.workspace, -1), also_in=View.SLIDES, words="stretch skip"),
    Command(STEP, "next_difference", "Next difference from the player", "D", partial(_step_difference, 1),
        tip="To where the companion next differs from the player", enabled=_is_recorded, words="mistake disagree"),
    Command(STEP, "previous_difference", "Previous difference from the player", "Shift+D",
        partial(_step_difference, -1), enabled=_is_recorded),
    Command(STEP, "next_marked", "Next marked moment", "F3", lambda app: stepping.step_marked(app.workspace, 1),
        tip="To the next of those marked on the timeline", also_in=View.SLIDES, enabled=_has_marks),
    Command(STEP, "previous_marked", "Previous marked moment", "Shift+F3",
        lambda app: stepping.step_marked(app.workspace, -1), also_in=View.SLIDES, enabled=_has_marks),
    Command(STEP, "next_lane", "Next lane", "]", lambda app: app.docks[TimelinePanel].change_lane(1),
        tip="To the same moment of the next player or companion", also_in=View.SLIDES),
    Command(STEP, "previous_lane", "Previous lane", "[", lambda app: app.docks[TimelinePanel].change_lane(-1),
        also_in=View.SLIDES),
    Command(STEP, "next_part", "Next part of the action", ".", lambda app: app.workspace.doc.pick_next(1),
        tip="The next axis, button or choice", also_in=View.REPORTS | View.SLIDES, enabled=_has_parts),
    Command(STEP, "previous_part", "Previous part of the action", ",", lambda app: app.workspace.doc.pick_next(-1),
        also_in=View.REPORTS | View.SLIDES, enabled=_has_parts),
    Command(STEP, "next_character", "Next character", "Ctrl+Alt+W", _next_character, needs=Needs.DOCUMENT,
        tip="Where a game has several kinds of companion", also_in=View.REPORTS,
        enabled=lambda app: len(app.workspace.doc.current.summary.characters) > 1),
    Command(STEP, "first", "First pair", "Ctrl+Home", lambda app: app.workspace.selection.select(0)),
    Command(STEP, "last", "Last pair", "Ctrl+End",
        lambda app: app.workspace.selection.select(len(app.workspace.doc.timeline) - 1)),
    Command(STEP, "go_to", "Go to pair…", "Ctrl+G", _ask_for_pair,
        enabled=lambda app: len(app.workspace.doc.timeline.pair_rows), words="jump"),
    Command(FIND, "next_panel", "Next panel", "Ctrl+PgDown", lambda app: app.docks.step_panel(1),
        tip="Move the keyboard to it"),
    Command(FIND, "previous_panel", "Previous panel", "Ctrl+PgUp", lambda app: app.docks.step_panel(-1)),
    Command(FIND, "find_feature", "Search the features", "Ctrl+F", lambda app: app.docks[StatePanel].start_search()),
    Command(FIND, "find_pairs", "Find pairs and decisions", "Ctrl+Shift+F",
        lambda app: app.docks[PairsPanel].start_search(), words="query"),
    Command(FIND, "find_lanes", "Filter the lanes", "Ctrl+Shift+L",
        lambda app: app.docks[TimelinePanel].start_search()),
    Command(FIND, "clear", "Back to the recording", "Esc", _escape,
        tip="Drop the preview, the what-if, or the marked pairs", also_in=View.REPORTS | View.SLIDES,
        words="cancel escape"),
)  # fmt: skip
