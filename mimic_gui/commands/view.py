"""Commands for the panels, their layout and the theme."""

from mimic_gui.commands.command import Command, Needs, Section
from mimic_gui.components.panel import Enlarge, LearnerPanel, PanelSpec
from mimic_gui.controllers.app import App
from mimic_gui.dialogs.position import PositionDialog
from mimic_gui.panels.auto.panel import AutoPanel
from mimic_gui.panels.bayes.panel import BayesPanel
from mimic_gui.panels.registry import PANELS
from mimic_gui.panels.timeline.panel import TimelinePanel
from mimic_gui.panels.tree.panel import TreePanel
from mimic_gui.presenters.map import numbers_of
from mimic_gui.state.preferences import Appearance
from mimic_gui.state.view import View

CONTENT, LAYOUT, THEME = Section("What panels show", View.PANELS), Section("Layout", View.PANELS), Section("Theme")
ENLARGEABLE = [panel.spec for panel in sorted(PANELS, key=lambda each: not issubclass(each, LearnerPanel))]


def _enlarge(spec: PanelSpec, enlarge: Enlarge) -> Command:
    return Command(LAYOUT, f"enlarge_{spec.name}", enlarge.title, enlarge.keys,
        lambda app: app.docks.toggle_enlarged(spec.name), enabled=lambda app: spec.is_available(app.workspace),
        checked=lambda app: app.docks.enlarged == spec.name)  # fmt: skip


def _toggle(spec: PanelSpec, place: int) -> Command:
    keys = f"{('Ctrl', 'Alt')[place // 9]}+{place % 9 + 1}" if place < 18 else ""
    return Command(LAYOUT, f"panel_{spec.name}", f"{spec.title} panel", keys, lambda app: app.docks.toggle(spec.name),
        tip=spec.help, words="show hide", enabled=lambda app: spec.is_available(app.workspace),
        checked=lambda app: not app.docks.panels[spec.name].isHidden())  # fmt: skip


def _theme(name: Appearance, title: str, keys: str, tip: str = "", also_in: View | None = None) -> Command:
    return Command(THEME, f"theme_{name}", title, keys, lambda app: app.set_appearance(name), tip=tip,
        needs=Needs.NOTHING, also_in=also_in, checked=lambda app: app.preferences.appearance == name)  # fmt: skip


def _ask_for_position(app: App) -> None:
    dialog = PositionDialog(app.window, app.workspace.doc.timeline.played, app.workspace.plots.position)
    dialog.accepted.connect(lambda: app.workspace.plots.set_position(dialog.chosen()))
    dialog.open()


def _can_choose_position(app: App) -> bool:
    timeline = app.workspace.doc.timeline
    return not timeline.scenes and len(numbers_of(timeline.played)) > 1


PANEL_TOGGLES = tuple(
    _toggle(spec, place) for place, spec in enumerate(each.spec for each in PANELS if each.spec.name != "preview")
)
COMMANDS = (
    Command(CONTENT, "tree_view", "Tree: path, whole or rules", "T",
        lambda app: app.docks[TreePanel].tabs.choose_next()),
    Command(CONTENT, "bayes_view", "Bayes: why or terms", "B", lambda app: app.docks[BayesPanel].tabs.choose_next()),
    Command(CONTENT, "auto_view", "Auto: what it chose, or the vote", "Shift+A",
        lambda app: app.docks[AutoPanel].tabs.choose_next(),
        enabled=lambda app: AutoPanel.spec.is_available(app.workspace)),
    Command(CONTENT, "plot", "Plot a feature…", "P", lambda app: app.docks[TimelinePanel].feature.showPopup(),
        words="graph chart"),
    Command(CONTENT, "map", "Map two features…", "Ctrl+M", _ask_for_position,
        tip="See the trail, and where each action happens", enabled=_can_choose_position),
    Command(CONTENT, "map_flip", "Flip the map", "Ctrl+Shift+M", lambda app: app.workspace.plots.flip_map(),
        tip="Turn the map upside down", also_in=View.SLIDES, enabled=lambda app: app.workspace.plots.has_map),
    Command(CONTENT, "map_picture", "Map: the game's own picture", "Ctrl+Alt+M",
        lambda app: app.workspace.plots.show_picture(not app.workspace.plots.prefers_picture),
        tip="Otherwise the map", also_in=View.SLIDES,
        enabled=lambda app: app.workspace.plots.has_map, checked=lambda app: app.workspace.plots.prefers_picture),
    Command(CONTENT, "zoom_in", "Zoom the timeline in", "Ctrl++; Ctrl+=",
        lambda app: app.docks[TimelinePanel].plot.zoom(2)),
    Command(CONTENT, "zoom_out", "Zoom the timeline out", "Ctrl+-",
        lambda app: app.docks[TimelinePanel].plot.zoom(0.5)),
    Command(CONTENT, "zoom_all", "Show the whole timeline", "Ctrl+0",
        lambda app: app.docks[TimelinePanel].plot.show_all(), words="fit zoom"),
    *(_enlarge(spec, spec.enlarge) for spec in ENLARGEABLE if spec.enlarge),
    *PANEL_TOGGLES,
    Command(LAYOUT, "reset_layout", "Reset the layout", "Ctrl+Alt+R", lambda app: app.docks.reset_layout(),
        words="restore default panels windows"),
    _theme("system", "The system's theme", "Ctrl+Alt+S"),
    _theme("light", "Light theme", "Ctrl+Shift+W", "Colours that suit a projector", View.SLIDES),
    _theme("dark", "Dark theme", "Ctrl+Shift+D", also_in=View.SLIDES),
)  # fmt: skip
