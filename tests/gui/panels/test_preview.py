"""Nothing changes until Enter, and then just what the preview said."""

import threading

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from mimic_gui.state.opening import Request
from mimica.companion.verdicts import propose_reach
from mimica.samples import sample_session
from tests.gui.designer import texts
from tests.gui.disk_full import full_disk
from tests.made import play
from tests.shared import small_log

HEALS = next(row for row, (state, _) in enumerate(play()) if 10 < state["health"] < 20)


def apply_as_previewed(designer):
    """Gives the rows that changed."""
    before, marked, number = designer.would_do(), designer.marked, designer.preview.number.text
    designer.press("Return")
    changed = [row for row, (old, new) in enumerate(zip(before, designer.would_do(), strict=True)) if old != new]
    assert changed and (changed, f"{len(changed):,}") == (marked, number)
    assert not designer.preview.isVisible()
    return changed


def ignore_the_top_feature(designer):
    view = designer.state.list
    designer.click(view, QPoint(15, 8))
    QApplication.sendEvent(view, QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, QPoint(15, 8), QPoint(50, 50)))
    designer.press("Up", "Return")


def test_a_verdict_changes_what_was_previewed_after_every_kind_of_edit(taught):
    preview, untouched = taught.preview, taught.would_do()
    taught.go_to(HEALS)
    taught.press("I")
    taught.pick_from_menu("Wait")
    taught.press(*"-" * preview.slider.maximum())
    assert preview.heading.text == "In exactly this state" and HEALS in taught.marked
    taught.click(preview.slider, QPoint(preview.slider.width() - 3, preview.slider.height() // 2))
    assert preview.slider.value() > 0
    taught.press(*"=" * preview.slider.maximum())
    assert preview.heading.text == "In every state" and len(taught.marked) >= untouched.count("Heal")
    for condition in (("gold", "is under", 50), ("health", "is under", 25)):
        taught.press("C")
        taught.fill_condition(*condition)
    assert texts(preview.conditions, 0) == ["gold is under 50", "health is under 25"]
    narrow = taught.marked
    taught.click_row(preview.conditions, 0, 1)
    assert set(narrow) < set(taught.marked)
    taught.click_row(preview.conditions, 0)
    taught.type("22")
    taught.press("Return")
    assert taught.would_do() == untouched and not taught.workspace.doc.companion.verdicts
    assert apply_as_previewed(taught) == [row for row, (state, _) in enumerate(play()) if state["health"] < 22]


@pytest.mark.parametrize("learner", "13")
def test_an_approval_a_rule_a_mute_and_an_ignored_feature_change_what_was_previewed(taught, learner):
    taught.press(learner)
    taught.go_to(HEALS)
    taught.press("A", *"=" * 8, "C")
    taught.fill_condition("gold", "is under", 20)
    apply_as_previewed(taught)
    taught.press("Ctrl+N")
    taught.pick(taught.preview.action, "Build")
    taught.press("C")
    taught.fill_condition("gold", "is over", 170)
    apply_as_previewed(taught)
    taught.press("X")
    taught.pick_from_menu("Mute all")
    apply_as_previewed(taught)
    ignore_the_top_feature(taught)
    apply_as_previewed(taught)


def test_enter_before_the_proposal_is_ready_stores_that_proposal(taught, monkeypatch, qtbot):
    taught.go_to(HEALS)
    taught.press("R")
    proposed, marked, ready = taught.workspace.draft.current.change, taught.marked, threading.Event()
    taught.press("Esc")
    assert marked and not (taught.marked or taught.preview.isVisible() or taught.workspace.doc.companion.verdicts)
    monkeypatch.setattr("mimic_gui.state.draft.propose_reach", lambda *given: ready.wait(60) and propose_reach(*given))
    try:
        taught.press("R", wait=False)
        qtbot.waitUntil(taught.preview.isVisible)
        assert taught.preview.about.text().startswith("Working out")
        taught.press("Return", wait=False)
    finally:
        ready.set()
    taught.settle()
    (stored,) = taught.workspace.doc.companion.verdicts
    assert stored.reach == proposed.reach and not taught.preview.isVisible()


def test_a_draft_survives_a_refused_save_with_its_edits(taught, monkeypatch):
    taught.go_to(HEALS)
    taught.press("R", "C")
    taught.fill_condition("gold", "is at most", 190)
    conditions = texts(taught.preview.conditions, 0)
    with full_disk(monkeypatch):
        taught.press("Return")
    assert "not saved" in taught.alarm and taught.action == "Heal"
    assert taught.preview.isVisible() and texts(taught.preview.conditions, 0) == conditions
    apply_as_previewed(taught)
    assert texts(taught.verdicts.scope, 0)[: len(conditions)] == conditions


def test_an_overturned_verdict_is_named_beforehand_and_then_shown_as_broken(taught):
    taught.go_to(HEALS)
    taught.press("A", "Return")
    taught.wait_for_findings()
    assert taught.verdicts.summary.text == "it holds"
    taught.press("Ctrl+N")
    assert "It overturns “Approved Heal”" in taught.preview.conflicts.text()
    taught.press("Return", "Ctrl+End")
    taught.wait_for_findings()
    taught.press("V")
    assert taught.workspace.selection.row == HEALS and taught.verdicts.summary.text == "1 broken"
    assert texts(taught.verdicts.list, 2) == ["broken"] and "never Heal" in taught.verdicts.checked.text()
    taught.press("Ctrl+Z")
    taught.wait_for_findings()
    assert taught.verdicts.summary.text == "it holds"


def test_barring_every_action_is_announced_and_leaves_no_answer(taught):
    taught.press("Ctrl+N", "Return", "Ctrl+N")
    assert "barred" not in taught.preview.conflicts.text()
    taught.press("Return", "Ctrl+N")
    assert "In 400 decisions it is left with no answer" in taught.preview.conflicts.text()
    assert texts(taught.preview.switches, 2) == ["no answer"]
    apply_as_previewed(taught)
    assert taught.action == "No answer" and set(taught.would_do()) == {None}


def test_enter_in_a_text_box_is_for_that_box_and_apply_can_still_be_clicked(taught):
    taught.press("R", "Ctrl+F")
    taught.type("gold")
    taught.press("Return", "Ctrl+F")
    assert taught.preview.isVisible() and not taught.workspace.doc.companion.verdicts
    taught.click(taught.preview.apply)
    assert len(taught.workspace.doc.companion.verdicts) == 1


def test_a_draft_keeps_its_meaning_when_what_it_rests_on_is_undone(taught):
    taught.go_to(HEALS)
    taught.press("X")
    taught.pick_from_menu("Stop using health")
    taught.press("Return", "X")
    taught.pick_from_menu("Stop using gold")
    taught.press("Ctrl+Z")
    assert taught.preview.title.text == "Preview: Stop using gold"
    apply_as_previewed(taught)
    assert taught.workspace.doc.companion.settings.ignore == ("gold",)

    taught.press("Ctrl+N", "Return", "E", "Ctrl+Z")
    assert taught.preview.title.text == "Preview: New rule"
    apply_as_previewed(taught)
    taught.press("E", "O", "Up")
    apply_as_previewed(taught)
    assert texts(taught.rules.list) == [["on", "Always Heal"]]


@pytest.mark.parametrize("keys", [["I"], ["R", "C"]])
def test_a_menu_or_dialog_about_one_log_closes_when_another_opens(taught, keys):
    taught.press(*keys)
    assert QApplication.activePopupWidget() or taught.dialog
    taught.window.app.editor.open(Request(small_log()))
    taught.settle()
    assert not (QApplication.activePopupWidget() or taught.dialog or taught.preview.isVisible())


def test_the_whole_habit_keeps_the_action_that_was_picked(designer):
    designer.drop(sample_session("panic"))
    designer.wait_for_findings()
    designer.press("N", "I")
    designer.pick_from_menu("Wait")
    designer.press("H")
    assert {after for (_, after), _ in designer.workspace.draft.current.effect.switches} == {"Wait"}
    designer.pick(designer.preview.replacement, "What the player does elsewhere")
    designer.press("-", "+", "+")
    assert len({after for (_, after), _ in designer.workspace.draft.current.effect.switches}) > 1
