"""Actions with axes, buttons and choices, in the window."""

import itertools

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mimic_gui.presenters.part_lanes import BLOCK, Track
from mimic_gui.state.opening import Request
from mimic_gui.widgets.action_view import HEIGHT, ActionView
from mimic_gui.widgets.amount_editor import AmountEditor
from mimic_gui.widgets.paint import text_width
from mimica.presentation.parts import PartAnswer, sticks
from tests.gui.designer import LEFT, texts
from tests.live import Wire
from tests.made import session_of, write_log
from tests.made_axes import driving

PLAY = driving(200)
FIRING = next(row for row, (s, _) in enumerate(PLAY) if s["foe"] < 1.5 and s["offset"] > 0.5)


@pytest.fixture
def driver(designer, tmp_path):
    designer.drop(write_log(tmp_path / "drive.jsonl", PLAY))
    designer.go_to(FIRING)
    return designer


def lanes(designer):
    designer.wait_for_lane()
    return {lane.part.title: lane for lane in designer.timeline.plot.lanes.scene_shown.parts}


def spot(designer, name):
    return next(each for each in designer.answer.whole.spots if each.answer.part.name == name)


def value(designer):
    return designer.workspace.doc.layout.value(designer.workspace.shown.whole)


def click_lane(designer, name, row):
    plot = designer.timeline.plot
    scene = plot.lanes.scene_shown
    y = scene.edges[scene.names.index(name)] + 0.3
    designer.click(plot, plot.mapFromScene(plot.view.mapViewToScene(QPointF(row + 0.5, y))))


def test_a_reinforcement_pair_can_be_exported_whichever_part_is_picked(driver):
    driver.press(".", "A", "Return", ",")
    assert driver.workspace.doc.picked == "steer" and not driver.workspace.doc.companion.reinforcing
    driver.press("Ctrl+E")
    driver.dialog.reject()


def test_every_view_gives_the_same_number_and_follows_the_picked_part(driver):
    steer, decision = lanes(driver)["steer"], driver.workspace.shown.decision()
    players, would = (track.values for track in steer.tracks)
    assert players.tolist() == [action["steer"] for _, action in PLAY]
    assert would[FIRING] == decision.amount == value(driver)["steer"] == pytest.approx(players[FIRING], abs=0.15)
    assert driver.workspace.shown.companion.held_out_block is not None
    leaf = driver.tree.path.plan.boxes[len(decision.evidence.path) - 1]
    assert driver.tree.path.card(leaf.node, leaf.role).title == driver.action == decision.label(decision.answer)
    rows = [row for row in texts(driver.knn.table) if row[2] != "left out"]
    weighted = sum(float(row[1].replace("−", "-")) * float(row[2].strip("<>%")) / 100 for row in rows)
    assert weighted == pytest.approx(driver.workspace.shown.decision("knn").amount, abs=0.02)
    assert driver.bayes.ranking.sheet.header[0].text == "Range"

    click_lane(driver, "fire", FIRING)
    assert (driver.action, driver.workspace.selection.row) == ("fire", FIRING)
    assert "foe" in driver.answer.sentence.text and driver.tree.choice.text == "fire"
    assert lanes(driver)["fire"].tracks[0].values.tolist() == [action["fire"] for _, action in PLAY]
    driver.click(driver.answer.whole, spot(driver, "jump").box.center())
    assert driver.action == "no jump"
    driver.press(".")
    assert driver.action.startswith("steer")


def test_the_picked_part_does_not_wait_for_the_others_which_never_borrow_an_answer(designer, tmp_path, monkeypatch):
    monkeypatch.setattr("mimic_gui.state.document.QUICK_TO_TRAIN", 0)
    with monkeypatch.context() as patch:
        patch.setattr("mimic_gui.jobs.held_out.OtherOutputsJob.outputs", lambda job: [])
        designer.drop(write_log(tmp_path / "drive.jsonl", PLAY))
        assert designer.workspace.shown.is_held_out
        assert [each.own is not None for each in designer.answer.whole.answers] == [True, False, False]
    designer.go_to(FIRING)
    assert [each.own.value for each in designer.answer.whole.answers[1:]] == ["true", "false"]


def test_a_drag_or_a_typed_number_corrects_one_axis_and_leaves_the_rest(driver):
    before, view, track = value(driver), driver.answer.whole, spot(driver, "steer").track
    start, end = track.center().toPoint(), QPoint(round(track.left() + 0.75 * track.width()), round(track.top()))
    QTest.mousePress(view, LEFT, pos=start)
    QTest.mouseMove(view, end)
    QTest.mouseRelease(view, LEFT, pos=end)
    driver.wait_until_idle()
    assert driver.workspace.draft.current.base.instead == "steer=0.5"
    assert "The number moves by" in driver.preview.likeness.text()
    driver.click(driver.preview.amount.box)
    driver.press("Ctrl+A")
    driver.type("lots")
    driver.press("Return")
    assert "is not a number" in driver.preview.amount.note.text() and not driver.workspace.doc.verdicts
    driver.press("Ctrl+A")
    driver.type("0.4")
    driver.wait_until_idle()
    promised, earlier = driver.marked, lanes(driver)["steer"].tracks[-1].values
    driver.press("Return")
    assert value(driver) == before | {"steer": 0.4}
    assert np.flatnonzero(lanes(driver)["steer"].tracks[-1].values != earlier).tolist() == promised

    driver.press("Shift+C")
    page = driver.window.app.views.comparison
    driver.until(lambda: page.compared and page.compared.result)
    assert page.headline.text().startswith("steer: ") and "steer 0.4" in texts(page.switches, 1)
    driver.click_row(page.switches, texts(page.switches, 1).index("steer 0.4"))
    assert "steer 0.4" in texts(page.spells, 3)
    driver.press(".")
    driver.until(lambda: "No change" in page.headline.text())
    driver.press("Esc", "Ctrl+Z")
    assert value(driver) == before


def test_a_number_that_was_refused_is_not_shown_for_the_next_draft(qtbot):
    qtbot.addWidget(editor := AmountEditor())
    steer = session_of(PLAY[:30]).companion.layout.axes[0]
    for _ in range(2):
        editor.show_number(steer, 0.5)
        editor.show()
        assert (editor.box.text(), editor.note.isVisible()) == ("0.5", False)
        QTest.keyClicks(editor.box, "lots")
        editor.enter()
        editor.hide()


def test_verdicts_on_different_parts_are_all_listed_and_lead_to_their_parts(driver):
    driver.press("I")
    editor = QApplication.activePopupWidget().editor
    driver.type(str(value(driver)["steer"]))
    driver.press("Return")
    assert "its own answer" in editor.note.text()
    driver.press("Ctrl+A")
    driver.type("0")
    driver.press("Up", "Up", "Return", "Return", ".", "R", "Return")
    assert value(driver) == {"steer": 0.1, "fire": False, "jump": False}
    driver.wait_for_findings()
    assert texts(driver.verdicts.list, 1)[0] == "Rejected fire" and driver.verdicts.summary.text == "all hold"
    assert "2 verdicts" in driver.status
    driver.go_to(0)
    driver.click_row(driver.verdicts.list, 1, 1)
    assert (driver.action, driver.workspace.selection.row) == ("steer 0.1", FIRING)


def test_a_search_on_an_axis_becomes_a_limit(driver):
    driver.press(".", "Ctrl+Shift+F")
    driver.type("steer over 0.5 and foe < 5")
    found = [row for row, (state, action) in enumerate(PLAY) if action["steer"] > 0.5 and state["foe"] < 5]
    assert driver.pairs.rows.tolist() == found
    driver.press("Ctrl+Alt+B")
    assert driver.preview.action.currentText() == "steer over…"
    driver.click(driver.preview.amount.box)
    driver.press("Down", "Down", "Return")
    would = lanes(driver)["steer"].tracks[-1].values
    assert would[found].max() == 0.4 < would.max()
    assert texts(driver.rules.list, 1) == ["Never steer over 0.4 when foe is under 5"]


def test_a_bookmark_keeps_its_part_for_the_slides(driver):
    driver.press(".", "K")
    driver.type("It fires")
    driver.press("Return", ",", "F")
    assert driver.window.app.views.slides.slide.content.action == "#|true|false"
    driver.press(",")
    assert driver.window.app.views.slides.slide.content.action == f"steer={value(driver)['steer']}"


def test_with_no_axis_the_whole_action_is_judged_until_a_button_is_picked(designer, tmp_path):
    rows = [(state, {"fire": action["fire"], "jump": action["jump"]}) for state, action in PLAY]
    designer.drop(write_log(tmp_path / "buttons.jsonl", rows))
    designer.go_to(FIRING)
    designer.press("R")
    assert designer.workspace.draft.current.base.action == "true|false"
    designer.press("Esc", ".", ".", "I", "Return", "Return")
    assert value(designer) == {"fire": True, "jump": True}
    designer.click(designer.answer.to_whole)
    assert designer.action == "fire + jump"


def test_many_axes_scroll_to_the_picked_one_and_fit_a_small_window(launch, tmp_path):
    designer = launch((1280, 720))
    rows = [(state, [round(state["offset"] * (n + 1), 3) for n in range(12)]) for state, _ in PLAY[:60]]
    designer.drop(write_log(tmp_path / "joints.jsonl", rows))
    assert designer.timeline.scroller.isVisible() and "action.11" not in lanes(designer)
    designer.press(",")
    assert lanes(designer)["action.11"].is_picked
    assert all(each.box.right() <= designer.answer.whole.width() for each in designer.answer.whole.spots)
    assert sticks(designer.workspace.doc.layout) == []
    app = designer.window.app
    for banner in (app.banner, app.merges.banner, app.ignored.banner):
        banner.show_message("Less room")
        designer.settle()
        for panel, last in ((designer.knn, designer.knn.resemblance), (designer.bayes, designer.bayes.contrast)):
            assert designer.tree.geometry().bottom() < panel.y() < panel.geometry().bottom() < designer.timeline.y()
            assert not last.isVisible() or last.visibleRegion().boundingRect() == last.rect()


@pytest.mark.parametrize(("buttons", "is_stick"), [(9, True), (15, False)])
def test_many_buttons_keep_their_names(qtbot, buttons, is_stick):
    rows = [
        (
            state,
            {"move_x": state["offset"], "move_y": state["foe"]} | {f"crouch {n}": row % 2 > 0 for n in range(buttons)},
        )
        for row, (state, _) in enumerate(PLAY[:30])
    ]
    layout = session_of(rows).acting().layout
    qtbot.addWidget(view := ActionView())
    view.resize(690, HEIGHT)
    view.show_action([PartAnswer(part, None, None) for part in layout.parts], sticks(layout), "", "", None)
    assert len(view.spots) == buttons + 2 and bool(view.spots[0].pad) == is_stick
    assert not any(a.box.intersects(b.box) for a, b in itertools.combinations(view.spots, 2))
    for answer, box, *_ in view.spots[2:]:
        assert box.width() >= text_width(answer.part.title) + 27 and view.area.contains(box)


def test_the_columns_dialog_keeps_axes_unless_told_otherwise(designer, tmp_path):
    lines = (f"{state['offset']:.3f},{state['foe']:.2f},{action['steer']}\n" for state, action in PLAY)
    (log := tmp_path / "drive.csv").write_text("offset,foe,wheel\n" + "".join(lines))
    designer.window.app.editor.open(Request(log))
    designer.until(lambda: designer.dialog)
    dialog = designer.dialog
    assert texts(dialog.parts_grid)[0][:2] == ["wheel", "axis"] and "ranges" not in dialog.status.text()
    dialog.ranges.setValue(3)
    assert texts(dialog.parts_grid)[0][1] == "choice" and "put into ranges" in dialog.status.text()
    designer.click(dialog.confirm)
    assert len(designer.workspace.doc.styles) == 3 and not designer.answer.whole.isVisible()

    designer.press("Ctrl+L")
    designer.until(lambda: designer.dialog)
    dialog = designer.dialog
    dialog.parts_grid.item(0, dialog.PART_KIND).setText("button")
    assert "cannot be a button" in dialog.status.text() and not dialog.confirm.isEnabled()
    dialog.parts_grid.item(0, dialog.PART_KIND).setText("axis")
    dialog.parts_grid.item(0, dialog.PART).setText("steering")
    designer.click(dialog.confirm)
    assert list(lanes(designer)) == ["steering"] and designer.action.startswith("steering ")


def test_a_live_games_parts_can_change_kind_and_grow_while_one_is_corrected(designer):
    designer.attach()
    doc, state = designer.workspace.doc, PLAY[FIRING][0]
    with Wire(designer.port) as wire:
        wire.hello()
        wire.teach(PLAY[:4])
        wire.ask(state)
        designer.until(lambda: doc.has_rows and designer.workspace.selection.decided)
        designer.press(".", "R")
        assert (doc.part.name, doc.part.kind) == ("steer", "choice")
        wire.teach((each, action | {"gas": round(each["foe"] / 10, 2)}) for each, action in PLAY)
        designer.until(lambda: "gas" in doc.pickable and doc.part.axis)
        assert "was not yet an axis" in designer.answer.sentence.text
        designer.press("Esc", "L")
        before = wire.ask(state)
        designer.until(lambda: designer.workspace.selection.decided.number == before["decision"])
        assert value(designer) == before["value"] and not designer.workspace.shown.rebuilt_differs
        assert lanes(designer)["steer"].tracks[-1].values[-1] == before["value"]["steer"]
        designer.press("I")
        designer.type("0.25")
        designer.press("Return", "Return")
        assert wire.ask(state)["value"] == before["value"] | {"steer": 0.25}


def test_a_long_tracks_profile_keeps_each_runs_mean_and_extremes():
    values = np.random.default_rng(0).normal(size=BLOCK * 100)
    values[::7] = np.nan
    for edges in (np.arange(0, len(values) + 1, BLOCK * 10), np.arange(5, 400, 9)):
        runs = np.split(values[edges[0] : edges[-1]], edges[1:-1] - edges[0])
        plain = [[way(run) for run in runs] for way in (np.nanmean, np.nanmin, np.nanmax)]
        assert np.allclose(Track("player", "", values).profile(edges), plain)
