import dataclasses
import json
import threading

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from mimica import MimicError, Session
from mimica.learners import LEARNERS
from tests.gui.designer import texts
from tests.gui.disk_full import full_disk
from tests.shared import small_log


@pytest.fixture
def slow_tree(monkeypatch):
    """Makes the tree's next fits last until they are cancelled. Set the event to begin."""
    real, slow, tick = LEARNERS["tree"], threading.Event(), threading.Event()

    def fit(training, settings, progress):
        while slow.is_set():
            progress("Growing the decision tree", 0.5)
            tick.wait(0.01)
        return real.fit(training, settings, progress)

    monkeypatch.setitem(LEARNERS, "tree", dataclasses.replace(real, fit=fit))
    yield slow
    slow.clear()


def test_instead_binds_every_learner_shows_its_reach_and_is_undone(sampled):
    sampled.go_to(400)
    before = sampled.action
    sampled.click(sampled.answer.instead)
    sampled.press("Down", "Down", "Return", "Return")
    (verdict,) = sampled.workspace.doc.companion.verdicts
    for key in "321":
        sampled.press(key)
        assert sampled.action == verdict.instead != before
    assert sampled.tree.stance.text == "overruled"
    *reach, taught = sampled.timeline.plot.lanes.scene_shown.highlight.tolist()
    assert 400 in reach and [*reach, taught] == sampled.pairs.rows.tolist() and taught == 1200
    assert f"It bars {before} in {len(reach)} of" in sampled.verdicts.reach.text()
    sampled.click(sampled.verdicts.undo)
    assert sampled.action == before and sampled.verdicts.empty.isVisible()
    sampled.press("Ctrl+Shift+Z")
    assert sampled.action == verdict.instead


def test_reinforcement_pairs_are_marked_everywhere_and_exported(sampled, tmp_path):
    sampled.go_to(400)
    state, action = sampled.workspace.selection.state, sampled.action
    sampled.click(sampled.answer.approve)
    sampled.click(sampled.preview.apply)
    assert texts(sampled.knn.table, 0)[0] == "★ yours"
    assert "★ 1" in sampled.tree.path.card(sampled.tree.evidence.path[-1], "answer").detail
    assert "1 pair from your verdicts" in sampled.answer.sentence.text
    sampled.press("Esc")
    assert texts(sampled.pairs.table, 0)[-1] == "★ yours"
    sampled.press("Ctrl+E")
    sampled.choose_file(target := tmp_path / "taught.jsonl")
    assert json.loads(target.read_text()) == {"state": state, "action": action, "reinforcement": True}

    sampled.click_row(sampled.knn.table, 0)
    assert sampled.answer.actor.text == "You reinforced"
    sampled.press("Ctrl+Z")
    assert sampled.workspace.selection.row == 400


def test_an_older_verdict_can_be_visited_and_removed(sampled):
    sampled.go_to(400)
    before = sampled.action
    sampled.press("R", "Return")
    sampled.go_to(900)
    sampled.press("A", "Return")
    sampled.click_row(sampled.verdicts.list, 1, 1)
    assert sampled.workspace.selection.row == 400
    sampled.click(sampled.verdicts.remove)
    assert sampled.action == before
    assert [verdict.row for verdict in sampled.workspace.doc.companion.verdicts] == [900]


def test_a_verdict_on_a_what_if_is_about_the_edited_state(sampled):
    sampled.go_to(400)
    recorded = sampled.action
    sampled.workspace.selection.edit("own health", 5.0)
    sampled.settle()
    sampled.press("R", "Return", "Esc")
    assert sampled.action == recorded
    assert texts(sampled.verdicts.list, 3) == ["what-if"]
    sampled.click_row(sampled.verdicts.list, 0, 1)
    assert sampled.workspace.selection.edits == {"own health": 5.0}


def test_rejecting_everything_leaves_no_answer_and_a_way_out(sampled):
    sampled.press(*["R", "Return"] * 6)
    assert sampled.action == "No answer" and "no other action" in sampled.answer.sentence.text
    assert not sampled.answer.reject.isEnabled()
    sampled.press("I", "1", "Return")
    assert (sampled.action, sampled.answer.recorded.text) == (sampled.workspace.doc.pairs.action_at(0), "the same")


def test_keys_pressed_faster_than_the_disk_all_count_even_at_closing(sampled, data_folder):
    sampled.press("A", "Return", "Right", "A", "Return", "Right", "A", "Return", wait=False)
    sampled.quit()
    (path,) = data_folder.glob("sessions/*.mimic")
    assert [verdict.row for verdict in Session.open(path).verdicts] == [0, 1, 2]


def test_a_verdict_that_cannot_be_saved_is_not_shown_and_the_message_stays(sampled, monkeypatch):
    before = sampled.action
    with full_disk(monkeypatch):
        sampled.press("R", "Return")
    assert sampled.alarm.startswith("Your verdict at 00:00 was not saved") and "disk is full" in sampled.alarm
    assert (sampled.action, sampled.status) == (before, "1,200 pairs · no verdicts")
    sampled.press("Right", "A", "Return")
    sampled.drop(small_log())
    assert sampled.status == "Saved · 1,200 pairs · 1 verdict" and "not saved" in sampled.alarm


def test_a_failed_save_keeps_the_window_open_and_calls_off_the_undo_behind_it(sampled, monkeypatch):
    def refuse(*arguments, **options):
        raise MimicError("Not saved: no room.")

    sampled.press("A", "Return")
    monkeypatch.setattr(Session, "apply", refuse)
    for command in ("reject", "apply", "undo", "quit"):
        sampled.window.commands[command].trigger()
    sampled.settle()
    assert sampled.window.isVisible() and "no room" in sampled.alarm
    assert sampled.status.endswith("1 verdict")


def test_a_session_that_another_mimic_holds_is_shown_but_not_changed(sampled, monkeypatch):
    monkeypatch.setattr("mimica.storage.lock.LOCK_PATIENCE", 0)
    # This is about a window that has not yet looked for news, which it would otherwise do every second.
    monkeypatch.setattr("mimic_gui.jobs.document_editor.IDLE_EVERY_MS", 600_000)
    sampled.press("A", "Return")
    sampled.drop(path := sampled.workspace.doc.snapshot.saved_at)
    with Session.open(path) as other:
        other.approve({"gold": 1}, "Wait")
        sampled.press("R", "Return")
    assert "another Mimic" in sampled.alarm and sampled.status.endswith("1 verdict")
    sampled.press("Ctrl+Z")
    assert "Look over the verdicts" in sampled.alarm and sampled.status.endswith("2 verdicts")


def test_a_double_press_is_one_verdict_and_a_half_typed_value_is_none(sampled):
    sampled.press("R", "R", "Return", "Return", wait=False)
    sampled.settle()
    assert len(sampled.workspace.doc.companion.verdicts) == 1
    sampled.press("Ctrl+F")
    sampled.type("gold")
    sampled.press("Return", "Down", "Return")
    sampled.type("777")
    assert not sampled.answer.reject.isEnabled()
    sampled.press("Return")
    assert sampled.answer.reject.isEnabled() and sampled.workspace.selection.edits == {"gold": 777}


def test_applying_unchanged_settings_keeps_the_companions_lane(sampled):
    sampled.wait_for_lane()
    sampled.press("Ctrl+,")
    sampled.click(sampled.dialog.confirm)
    assert sampled.workspace.answers.count == 1200


def test_a_setting_that_its_box_rounds_is_kept_as_it_was(sampled):
    sampled.window.app.editor.change("It", lambda session, progress: session.configure(progress, smoothing=0.125))
    sampled.settle()
    sampled.press("Ctrl+,", "Return")
    assert not sampled.dialog and sampled.workspace.doc.companion.settings.smoothing == 0.125


def test_settings_retrain_and_are_undone(sampled):
    sampled.press("Ctrl+,")
    dialog = sampled.dialog
    dialog.k.setValue(3)
    dialog.depth_limit.setValue(1)
    dialog.smoothing.setValue(5)
    sampled.tick(dialog.ignore, 0)
    sampled.click(dialog.confirm)
    assert len(texts(sampled.knn.table)) == 3
    assert len(sampled.tree.evidence.tree) == 3
    assert sampled.workspace.doc.companion.model("bayes").smoothing == 5
    assert [row.feature.name for row in sampled.state.list.rows if row.ignored] == ["enemy distance to base"]
    sampled.press("Ctrl+Z")
    assert len(texts(sampled.knn.table)) == 5


def test_the_papers_bayes_says_when_every_action_is_impossible(sampled):
    sampled.press("3", "Ctrl+,")
    sampled.dialog.preset.setCurrentIndex(1)
    sampled.click(sampled.dialog.confirm)
    sampled.workspace.selection.edit("gold", 12.345)
    sampled.settle()
    assert sampled.action == "No answer" and "paper preset" in sampled.answer.model.text
    assert "probability zero" in sampled.bayes.note.text()
    assert set(texts(sampled.bayes.ranking, 3)) == {""}


def test_retrain_is_offered_once_there_is_something_to_settle(sampled):
    retrain = sampled.window.top_bar.retrain
    assert not retrain.isVisible()
    sampled.press("A", "Return")
    sampled.click(retrain)
    assert not retrain.isVisible() and sampled.workspace.doc.snapshot.undo == "retrain"


def test_training_shows_progress_leaves_the_window_usable_and_can_be_cancelled(sampled, slow_tree, qtbot):
    bar = sampled.window.top_bar
    sampled.press("Ctrl+,")
    sampled.dialog.depth_limit.setValue(2)
    slow_tree.set()
    sampled.dialog.confirm.click()
    qtbot.waitUntil(lambda: bar.cancel.isVisible() and bar.bar.value() == 50)
    sampled.timeline.buttons["next"].click()
    qtbot.waitUntil(lambda: sampled.timeline.place.text == "pair 1")
    sampled.click(bar.cancel)
    assert sampled.workspace.doc.companion.settings.depth == 16
    assert sampled.status == "1,200 pairs · no verdicts" and not bar.cancel.isVisible()


def test_cancelling_a_load_keeps_what_was_open(sampled, slow_tree, qtbot, tmp_path):
    (other := tmp_path / "other.csv").write_text("hp,action\n1,Heal\n9,Wait\n")
    slow_tree.set()
    sampled.drop(other, wait=False)
    qtbot.waitUntil(sampled.window.top_bar.cancel.isVisible)
    assert not sampled.answer.approve.isEnabled()
    sampled.press("Ctrl+.", "A", "Return")
    assert sampled.status == "Saved · 1,200 pairs · 1 verdict"


def test_the_chosen_verdict_stays_in_view_beside_its_reach(launch):
    designer = launch((1280, 720))
    designer.drop(small_log())
    designer.press(*["Shift+Right", "R", "Return"] * 5, "Esc")
    view = designer.verdicts.list
    designer.click_row(view, 4, 1)
    assert view.marked == 4 and view.viewport().rect().contains(view.visualRect(view.model().index(4, 1)))


def test_a_feature_is_ignored_from_its_own_menu(sampled):
    view = sampled.state.list
    sampled.click(view, QPoint(15, 8))
    name = view.rows[0].feature.name
    QApplication.sendEvent(view, QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, QPoint(15, 8), QPoint(50, 50)))
    sampled.press("Up", "Return")
    assert (
        sampled.preview.title.text == f"Preview: Stop using {name}"
        and not sampled.workspace.doc.companion.settings.ignore
    )
    sampled.press("Return")
    assert sampled.workspace.doc.companion.settings.ignore == (name,)
    assert name not in sampled.answer.sentence.text
