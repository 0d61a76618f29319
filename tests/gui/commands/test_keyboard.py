"""Getting about with no pointer."""

import pytest
from PySide6.QtWidgets import QApplication, QTabBar

from mimic_gui.components.panel import Panel
from mimica.samples import sample_session


def panel_in_focus(designer):
    panels = designer.window.findChildren(Panel)
    return next((each for each in panels if each.isAncestorOf(QApplication.focusWidget())), None)


@pytest.mark.parametrize("view", ["N", "R", "Q", "Shift+C", "Ctrl+W"])
def test_tab_goes_all_the_way_round_and_every_stop_shows(designer, view):
    designer.drop(sample_session("panic"))
    designer.wait_for_findings()
    designer.press(view)
    designer.wait_until_idle()
    designer.press("Tab")
    seen = []
    while (stop := QApplication.focusWidget()) not in seen:
        seen.append(stop)
        with_focus = stop.grab().toImage()
        designer.press("Tab")
        assert not stop.visibleRegion().isEmpty() and stop.grab().toImage() != with_focus, stop
    assert stop is seen[0] and len(seen) > 6
    designer.press("Shift+Backtab")
    assert QApplication.focusWidget() is seen[-1]


def test_the_panels_are_visited_in_reading_order(taught):
    taught.wait_for_findings()
    visited = []
    for _ in range(7):
        taught.press("Ctrl+PgDown")
        visited.append(panel_in_focus(taught))
    start = visited.index(taught.state)
    assert visited[start : start + 5] == [taught.state, taught.answer, taught.tree, taught.knn, taught.bayes]
    taught.press("Ctrl+PgUp")
    assert panel_in_focus(taught) is visited[-2]


def test_on_a_row_of_tabs_the_arrows_bring_up_another(taught):
    while not isinstance(QApplication.focusWidget(), QTabBar):
        taught.press("Tab")
    taught.press("Right")
    assert taught.rules.is_on_show and taught.workspace.selection.row == 0


@pytest.mark.parametrize("search", ["Ctrl+F", "Ctrl+Shift+F"])
def test_retyping_a_search_that_found_nothing_gives_no_command(taught, search):
    taught.press(search)
    box = QApplication.focusWidget()
    taught.type("altitude")
    taught.press("Return")
    taught.type("armed")
    assert box.text() == "armed" and not taught.workspace.draft.current


def test_space_opens_a_drop_down_and_plays_nothing(taught):
    taught.press("Ctrl+N", "Space")
    assert taught.preview.kind.view().isVisible() and not taught.window.commands["play"].isChecked()
    taught.press("Esc")


def test_down_on_the_start_page_goes_down(designer):
    start = designer.window.start
    start.opener.setFocus()
    designer.press(*["Down"] * 2)
    assert start.lander.hasFocus()
    designer.press("Down")
    assert start.watch.hasFocus()


def test_a_command_is_found_by_what_a_newcomer_calls_it(taught):
    commands = taught.window.commands
    wanted = {
        "dark mode": "theme_dark",
        "screenshot": "copy_picture",
        "full screen": "present",
        "find the bad habit": "sample_panic",
        "how do I rename a feature": "columns",
        "delete a rule": "remove",
        "connect to my game": "attach",
        "ship": "export_companion",
        "accuracy": "quality",
        "maximize tree": "enlarge_tree",
        "hide the timeline": "panel_timeline",
        "setings": "settings",
        "ctrl+shift+z": "redo",
    }
    taught.click(taught.window.top_bar.search)
    for words, name in {**wanted, **{action.iconText(): name for name, action in commands.items()}}.items():
        taught.dialog.search.setText(words)
        assert taught.dialog.found[0] is commands[name], words
    taught.dialog.search.setText("zzzz")
    assert not taught.dialog.found
    taught.press("Esc")
