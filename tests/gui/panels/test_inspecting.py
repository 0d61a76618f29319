import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mimic_gui.panels.state.feature_list import track_of
from mimica.learners import ALWAYS_TRAINED
from mimica.samples import sample_session
from tests.gui.designer import LEFT, PLAIN, texts
from tests.made import play
from tests.shared import small_log


def number(text):
    return float(text.replace("−", "-"))


def state_rect(designer, name):
    view = designer.state.list
    return view.visualRect(view.model().index([row.feature.name for row in view.rows].index(name)))


def assert_panels_agree_with_the_engine(designer):
    workspace = designer.workspace
    shown = (
        workspace.doc.held_out.at(workspace.doc.timeline, workspace.selection.row)
        if workspace.shown.prefers_held_out
        else workspace.doc.companion
    )
    fresh = {name: shown.decide(workspace.selection.state, name) for name in ALWAYS_TRAINED}
    assert designer.action == fresh[workspace.learner.active].action
    assert designer.answer.sentence.text == fresh[workspace.learner.active].sentence
    assert designer.tree.path.plan.boxes[0].node == 0
    assert designer.tree.path.cards.evidence.path == fresh["tree"].evidence.path
    assert texts(designer.knn.table, 1) == fresh["knn"].evidence.actions
    assert texts(designer.bayes.ranking, 0) == [entry.action for entry in fresh["bayes"].ranked]
    assert {row.feature.name: row.value for row in designer.state.list.rows} == workspace.selection.state


def test_the_start_page_opens_the_sample(designer):
    assert "scripted" in designer.window.start.sample.detail
    designer.click(designer.window.start.sample)
    assert designer.status.endswith("pairs · no verdicts") and "bad habit" in designer.message
    assert designer.workspace.selection.decided and designer.action != "Wait"
    designer.press("Ctrl+W")
    assert texts(designer.window.start.recent, 0) == ["scripted-bad-habit.mimic"]


def test_one_selection_drives_every_panel_for_each_learner(sampled):
    for key, learner in zip("123", ALWAYS_TRAINED, strict=True):
        sampled.press(key, "Shift+Right", "Shift+Right", "Right")
        assert sampled.workspace.learner.active == learner
        assert_panels_agree_with_the_engine(sampled)
        assert sampled.pairs.table.marked == sampled.workspace.selection.row > 0
        assert sampled.timeline.plot.cursors[0].value() == sampled.workspace.selection.row + 0.5


def test_stepping_by_stretch_lands_where_the_action_changes(sampled):
    action = sampled.workspace.doc.pairs.action.data
    changes = (np.flatnonzero(np.diff(action)) + 1).tolist()
    sampled.press("Shift+Right", "Shift+Right")
    assert sampled.workspace.selection.row == changes[1]
    sampled.click(sampled.timeline.buttons["previous_stretch"])
    assert sampled.workspace.selection.row == changes[0]
    sampled.press("Ctrl+End", "Right")
    assert sampled.workspace.selection.row == 1199


def test_playback_runs_and_stops_at_the_end(sampled, qtbot):
    sampled.go_to(1197)
    sampled.press("Space")
    qtbot.waitUntil(lambda: not sampled.window.commands["play"].isChecked(), timeout=20_000)
    assert sampled.workspace.selection.row == 1199


def test_the_timeline_selects_zooms_follows_and_plots(sampled):
    plot = sampled.timeline.plot
    sampled.click(plot, plot.mapFromScene(plot.view.mapViewToScene(QPointF(600.5, 0.5))))
    assert abs(sampled.workspace.selection.row - 600) <= 1
    sampled.press("Ctrl+=", "Ctrl+=")
    first, last = plot.view.viewRange()[0]
    assert last - first == pytest.approx(300) and first < 600 < last
    sampled.press("Ctrl+Home", "P", "Down", "Down", "Down", "Return")
    assert plot.view.viewRange()[0] == pytest.approx([0, 300])
    assert sampled.workspace.plots.feature == "gold"
    assert plot.curve.getData()[1][:300].tolist() == sampled.workspace.doc.pairs.by_name["gold"].data[:300].tolist()


def test_the_companions_lane_is_what_it_would_do(sampled):
    workspace = sampled.workspace
    sampled.press("M", "3", "R", "Return")
    decided = [workspace.doc.companion.decide(workspace.doc.pairs.state(row), "bayes").action for row in range(1200)]
    assert sampled.would_do() == decided


def test_dragging_a_slider_asks_what_if_as_it_moves(sampled):
    sampled.go_to(400)
    sampled.press("M")
    view, recorded = sampled.state.list, sampled.action
    order, track = [row.feature.name for row in view.rows], track_of(state_rect(sampled, "own health"))
    QTest.mousePress(view.viewport(), LEFT, PLAIN, track.center().toPoint())
    QTest.mouseMove(view.viewport(), QPoint(int(track.left()), int(track.center().y())))
    sampled.settle()
    assert sampled.workspace.selection.edits == {
        "own health": sampled.workspace.doc.pairs.by_name["own health"].data.min()
    }
    assert sampled.action == "Go heal" != recorded
    assert sampled.answer.title.text.startswith("What if")
    assert_panels_agree_with_the_engine(sampled)
    QTest.mouseRelease(view.viewport(), LEFT, PLAIN, track.center().toPoint())
    assert [row.feature.name for row in view.rows] == order
    sampled.press("Esc")
    assert (sampled.action, sampled.workspace.selection.edits) == (recorded, {})


@pytest.mark.parametrize(("typed", "value"), [("12,5", 12.5), ("−3", -3.0), ("missing", None)])
def test_a_value_can_be_typed(sampled, typed, value):
    sampled.press("Ctrl+F")
    sampled.type("GOLD")
    assert [row.feature.name for row in sampled.state.list.rows] == ["gold"]
    sampled.click(sampled.state.list, state_rect(sampled, "gold").topRight() + QPoint(-12, 8))
    QApplication.focusWidget().setText(typed)
    sampled.press("Return")
    assert sampled.workspace.selection.edits == {"gold": value}


def test_typing_nonsense_says_so_and_gives_no_verdict(sampled):
    sampled.click(sampled.state.list, state_rect(sampled, "gold").topRight() + QPoint(-12, 8))
    sampled.type("a r i")
    sampled.press("Return")
    assert "“a r i” is not a number" in sampled.state.note.text()
    assert (sampled.workspace.selection.edits, sampled.workspace.doc.companion.verdicts) == ({}, ())


def test_escape_leaves_an_editor_without_a_change(sampled):
    sampled.click(sampled.state.list, state_rect(sampled, "gold").topRight() + QPoint(-12, 8))
    sampled.type("999")
    sampled.press("Esc")
    assert sampled.workspace.selection.edits == {}


def test_a_boolean_is_picked_from_a_menu(sampled):
    sampled.click(sampled.state.list, state_rect(sampled, "under attack").topRight() + QPoint(-12, 8))
    sampled.press("Down", "Return")
    assert sampled.workspace.selection.edits == {"under attack": True}


def test_state_leads_with_what_mattered_and_marks_what_changed(sampled):
    sampled.go_to(500)
    workspace, rows = sampled.workspace, sampled.state.list.rows
    mattered = workspace.shown.decision().evidence.top_features()
    assert mattered and [row.feature.name for row in rows[: len(mattered)]] == mattered
    changed = {
        name for name, value in workspace.doc.pairs.state(499).items() if value != workspace.selection.state[name]
    }
    assert changed and {row.feature.name for row in rows if row.change} == changed


def test_a_node_leads_to_its_pairs(sampled):
    sampled.go_to(400)
    canvas, tree = sampled.tree.path, sampled.tree.evidence.tree
    box = canvas.plan.boxes[1]
    assert f"Entropy {tree.entropy[box.node]:.3f}" in canvas.tip(box)
    assert f"Gain {tree.gain[box.node]:.3f}" in canvas.tip(box)
    sampled.click(canvas, canvas.centre_of(box))
    assert sampled.pairs.rows.tolist() == tree.training.row[tree.rows_at(box.node)].tolist()
    assert len(sampled.pairs.rows) == tree.counts[box.node].sum() < 1200
    sampled.click(sampled.pairs.clear_highlight)
    assert len(sampled.pairs.rows) == 1200


def test_the_whole_tree_folds_pans_and_zooms(sampled):
    sampled.press("T")
    canvas, tree = sampled.tree.whole, sampled.tree.evidence.tree
    assert not sampled.knn.isVisible()
    on_path = len(canvas.plan.boxes)
    assert on_path == 2 * len(sampled.tree.evidence.path) - 1
    sampled.click(sampled.tree.unfold)
    assert len(canvas.plan.boxes) == len(tree)
    sampled.click(canvas, canvas.knob_of(canvas.box_of(0)))
    assert len(canvas.plan.boxes) == 1
    sampled.press("Shift+Right")
    assert len(canvas.plan.boxes) == 1, "a new selection must not undo a fold"

    origin, scale = QPointF(canvas.origin), canvas.scale
    QTest.mousePress(canvas, LEFT, PLAIN, QPoint(5, 5))
    QTest.mouseMove(canvas, QPoint(45, 25))
    QTest.mouseRelease(canvas, LEFT, PLAIN, QPoint(45, 25))
    assert canvas.origin - origin == QPointF(40, 20)
    turn = (QPoint(), QPoint(0, -120), Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(canvas, QWheelEvent(QPointF(9, 9), QPointF(9, 9), *turn))
    assert canvas.scale < scale
    sampled.press("Shift+T")
    assert sampled.knn.isVisible()


def test_the_rules_are_the_leaves_with_this_states_marked(sampled):
    sampled.go_to(400)
    sampled.click(sampled.tree.tabs.buttons[2])
    rules, tree = sampled.tree.rules, sampled.tree.evidence.tree
    assert len(texts(rules)) == len(tree.leaves)
    assert texts(rules, 0)[rules.marked] == sampled.action
    sampled.click_row(rules, rules.marked)
    assert len(sampled.pairs.rows) == tree.counts[sampled.tree.evidence.path[-1]].sum()


def test_neighbours_are_different_moments_and_a_click_goes_there(sampled):
    sampled.go_to(400)
    rows = sampled.knn.evidence.rows
    assert len(set(sampled.workspace.doc.pairs.stretch_start[rows])) == 5
    shown = {title: words for title, words, _ in texts(sampled.knn.resemblance)}
    shared, differences = sampled.knn.evidence.resemblance
    assert (shown["Alike"], shown["Differ"]) == (shared[0].words, differences[0].words)
    sampled.click_row(sampled.knn.table, 2)
    assert sampled.workspace.selection.row == rows[2]


def test_a_small_screen_shows_four_totals_and_the_bars_follow_the_figures(launch):
    designer = launch((1280, 720))
    assert designer.window.start.lander.isVisible()
    designer.drop(small_log())
    designer.go_to(300)
    ranking, sheet = designer.bayes.ranking, designer.bayes.contrast.sheet
    assert ranking.height() >= ranking.height_for(4) and sheet.length == 5
    assert designer.bayes.contrast.height() >= designer.bayes.contrast.height_for(5)
    amounts = np.array([number(text) for text in texts(designer.bayes.contrast, 2)])
    assert [sheet.cell(row, 1).bar for row in range(5)] == pytest.approx(amounts / abs(amounts).max(), abs=0.02)


def test_the_bayes_numbers_on_show_add_up(sampled):
    sampled.go_to(400)
    evidence, bayes = sampled.workspace.shown.decision("bayes").evidence, sampled.bayes
    sampled.click_row(bayes.ranking, 2)
    first, third = evidence.ranked[0].action, evidence.ranked[2].action
    assert (bayes.this.currentText(), bayes.that.currentText()) == (first, third)
    gap = evidence.totals[evidence.code(first)] - evidence.totals[evidence.code(third)]
    closed = list(map(number, texts(bayes.contrast, 2)))
    assert sum(closed) == pytest.approx(number(bayes.gap.text)) == round(gap, 2)
    sampled.click_row(bayes.contrast, len(closed) - 1)
    parts = list(map(number, texts(bayes.contrast, 2)))[len(closed) :]
    assert len(parts) > 1 and sum(parts) == pytest.approx(closed[-1])
    sampled.press("B")
    for column in range(1, 7):
        total, *terms = map(number, texts(bayes.terms, column))
        assert len(terms) == 12 and sum(terms) == pytest.approx(total, abs=0.07)


def test_the_pairs_can_be_filtered_and_picked(sampled):
    pairs = sampled.workspace.doc.pairs
    sampled.press("Ctrl+Shift+F")
    sampled.type("wait and Gold > 150, under attack is FALSE")
    wanted = [
        row
        for row in range(1200)
        if pairs.action_at(row) == "Wait" and pairs.state(row)["gold"] > 150 and not pairs.state(row)["under attack"]
    ]
    assert sampled.pairs.rows.tolist() == wanted
    sampled.click_row(sampled.pairs.table, 3)
    assert sampled.workspace.selection.row == wanted[3]
    sampled.press("Ctrl+Shift+F")
    sampled.type("glod > 3")
    assert "Did you mean “gold”?" in sampled.pairs.note.text()


def test_shrinking_the_window_keeps_all_five_neighbours_in_view(sampled):
    sampled.window.resize(1280, 720)
    sampled.settle()
    sampled.settle()
    assert sampled.knn.table.verticalScrollBar().maximum() == 0
    assert abs(sampled.knn.width() - sampled.bayes.width()) < 60


def test_a_search_can_go_by_the_companion_and_is_not_narrowed_by_the_last_verdict(taught):
    taught.go_to(next(row for row, (_, action) in enumerate(play()) if action == "Heal"))
    taught.press("R", "Return")
    would_do = taught.would_do()
    taught.press("Ctrl+Shift+F")
    taught.type("companion heals")
    by_player = [row for row, (_, action) in enumerate(play()) if action == "Heal"]
    assert taught.pairs.rows.tolist() == [row for row, action in enumerate(would_do) if action == "Heal"] != by_player
    taught.press("Ctrl+A")
    taught.type("heals")
    assert taught.pairs.rows.tolist() == by_player
    assert [taught.pairs.table.sheet.cell(place, 2).action for place in range(len(by_player))] == [
        would_do[row] for row in by_player
    ]


def test_in_a_recorded_game_a_search_by_the_companion_follows_a_verdict(designer):
    designer.drop(sample_session("panic"))
    designer.wait_for_findings()
    designer.press("N", "R", "H", "Return")
    would_do = designer.would_do()
    designer.press("Ctrl+Shift+F")
    designer.type("companion go heal")
    assert len(designer.pairs.rows) == would_do.count("Go heal") < 10
