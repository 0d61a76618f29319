"""At a recorded pair, the window shows a companion that was not trained on that part of the recording."""

import dataclasses
import threading

import numpy as np
import pytest

from mimica.analysis.evaluation.confusion import held_out_confusion
from mimica.analysis.evaluation.findings import habit_findings, timeline_findings
from mimica.analysis.evaluation.holdout import Holdout
from mimica.analysis.review import review
from mimica.data.wording import percent
from mimica.learners import LEARNERS
from tests.e2e.test_cli import mimica  # noqa: F401
from tests.gui.designer import texts
from tests.gui.panels.test_presenting import bookmark, slide
from tests.gui.panels.test_quality import assessed
from tests.learners.test_auto import muddled
from tests.live import Wire
from tests.made import play, write_log

# ruff: noqa: F811

DANCES = 90
"""The player dances only in the middle fifth of the recording, where `mana` is high."""


def dancing():
    rows = [(state | {"mana": 0}, action) for state, action in play(200)]
    rows[85:100] = [(state | {"mana": 9}, "Dance") for state, _ in rows[85:100]]
    return rows


@pytest.fixture
def opened(designer, tmp_path):
    designer.drop(write_log(tmp_path / "dancing.jsonl", dancing()))
    designer.go_to(DANCES)
    return designer


def chosen_tab(designer):
    return designer.answer.times.buttons[designer.answer.times.current].text()


def test_the_answer_every_panel_and_the_lane_have_not_seen_the_pair_until_a_key_shows_it_as_it_is_now(opened, mimica):
    mistake = opened.action
    assert mistake != "Dance" and "Dance" not in texts(opened.knn.table, 1) + opened.would_do()
    assert (chosen_tab(opened), opened.answer.model.text) == (
        "Not trained on this pair",
        "As it is now: Dance",
    )
    assert opened.would_do() == mimica("predict", "dancing.jsonl", "--unseen", "--json").json
    opened.press("M")
    assert opened.action == opened.would_do()[DANCES] == texts(opened.knn.table, 1)[0] == "Dance"
    assert (chosen_tab(opened), opened.answer.model.text) == (
        "As it is now",
        f"If not trained on this pair: {mistake}",
    )
    opened.click(opened.answer.times.buttons[0])
    opened.go_to(1)
    first_block = np.flatnonzero(opened.workspace.doc.held_out.blocks == 0)
    assert opened.answer.model.text == f"Trained without pairs 0 to {first_block[-1]}"


def test_to_review_says_whose_mistake_it_is_and_keeps_the_chosen_companion_and_its_place(opened):
    opened.press("M", "Home")
    opened.wait_until_idle()
    opened.press("N")
    items, listed = opened.review.items, opened.review.list
    assert (chosen_tab(opened), opened.action) == ("As it is now", items[0].action)
    bookmark(opened, "Look at this")
    opened.wait_until_idle()
    assert opened.review.is_on_show
    opened.press("N")
    assert opened.workspace.selection.row == items[1].row
    place = next(place for place, item in enumerate(items) if item.reason == "mistake")
    opened.press(*"N" * (place - 1))
    mistake, detail = items[place].action, listed.sheet.cell(place, 1).detail
    assert detail.startswith("only if not trained on this pair: the player did Dance")
    assert listed.rowHeight(place) > listed.rowHeight(0), "A long reason is wrapped."
    assert (opened.action, opened.answer.model.text) == ("Dance", f"If not trained on this pair: {mistake}")
    opened.press("M")
    assert opened.action == mistake
    opened.press("R", "Return")
    assert opened.workspace.doc.companion.verdicts[0].action == mistake != opened.action
    assert chosen_tab(opened) == "Not trained on this pair"


def test_until_it_is_trained_the_whole_companion_is_shown_under_its_own_name(designer, tmp_path, monkeypatch, qtbot):
    tree, may_train = LEARNERS["tree"], threading.Event()

    def fit(training, settings, progress):
        while len(training) < 200 and not may_train.wait(0.01):
            progress("Waiting", 0)
        return tree.fit(training, settings, progress)

    monkeypatch.setitem(LEARNERS, "tree", dataclasses.replace(tree, fit=fit))
    designer.drop(write_log(tmp_path / "dancing.jsonl", dancing()), wait=False)
    qtbot.waitUntil(lambda: designer.workspace.doc.has_rows)
    designer.workspace.selection.select(DANCES)
    qtbot.waitUntil(lambda: designer.action == "Dance")
    assert (chosen_tab(designer), designer.answer.model.text) == ("As it is now", "Training without this pair…")
    assert not designer.window.settled and designer.workspace.answers.count == 0
    may_train.set()
    designer.settle()
    assert designer.action != "Dance" and chosen_tab(designer) == "Not trained on this pair"


def test_a_bookmark_keeps_the_companion_that_was_on_show_and_its_slide_and_report_say_which(opened, mimica, tmp_path):
    mistake = opened.action
    bookmark(opened, "Unseen")
    opened.go_to(DANCES + 1)
    opened.press("M")
    bookmark(opened, "Whole")
    opened.press("F")
    assert (slide(opened).content.action, slide(opened).which) == (
        mistake,
        "Trained without this part of the recording",
    )
    opened.press("J")
    assert (slide(opened).content.action, slide(opened).which) == ("Dance", "As it is now")
    assert mimica("report", opened.workspace.doc.snapshot.saved_at, "--to", "r.html").code == 0
    assert (tmp_path / "r.html").read_text(encoding="utf-8").count("trained without this part of the recording") == 1


def test_a_cell_in_quality_leads_to_rows_that_show_that_very_answer(designer, tmp_path):
    designer.drop(write_log(tmp_path / "muddled.jsonl", muddled(100)))
    designer.press("M", "Q")
    page = assessed(designer)
    (done, _, missed, *_), (chosen, *_) = texts(page.confusion)[:2]
    designer.click_row(page.confusion, 0, 2)
    rows = designer.marked
    assert len(rows) == int(missed) > 1
    for row in rows:
        designer.workspace.selection.select(row)
        designer.settle()
        assert (designer.workspace.doc.timeline.action(row), designer.action) == (done, chosen)


def test_live_play_does_not_move_the_blocks_and_a_decision_is_the_whole_companions(opened):
    opened.attach(carry_on=True)
    workspace = opened.workspace
    opened.go_to(DANCES)
    shown = workspace.shown.companion
    with Wire(opened.port) as wire:
        for state, action in dancing()[:20]:
            wire.send({"state": state, "action": action})
        wire.sync()
        assert wire.ask(dancing()[DANCES][0])["action"] == "Dance"
        opened.until(lambda: workspace.doc.timeline.decisions and workspace.doc.companion.config.trained.pairs == 220)
    assert workspace.shown.companion.model("tree") is shown.model("tree") and opened.action != "Dance"
    opened.go_to(219)
    assert workspace.shown.is_held_out and 219 not in workspace.shown.companion.model("tree").training.row
    workspace.selection.select(workspace.doc.timeline.decision_rows[0])
    opened.settle()
    assert (opened.action, chosen_tab(opened)) == ("Dance", "As it acted")


def test_the_timeline_quality_and_the_queue_agree_on_a_companion_that_only_a_habit_moves(
    designer, tmp_path, monkeypatch
):
    jabs = np.random.default_rng(0).random(200) < 0.3
    jabs[159:161] = False, True
    rows = [({"level": 1}, "Jab" if jab else "Wait") for jab in jabs]
    designer.drop(write_log(tmp_path / "jabs.jsonl", rows))
    assert set(designer.would_do()) == {"Wait"}
    lane, actions = designer.timeline.plot.lanes.scene_shown.lanes[-1], designer.workspace.doc.pairs.actions
    in_turn = [actions[code] for code in lane.codes]
    designer.go_to(in_turn.index("Jab"))
    assert (lane.name, designer.action, designer.answer.model.text) == ("With habits", "Wait", "With habits: Jab")
    snapshot = designer.workspace.doc.current
    result = Holdout(snapshot.companion).evaluate("tree")
    assert result.played.answers.texts() == in_turn[160:]
    assert f"habits chose {percent(in_turn[160:].count('Jab') / 40)}" in next(habit_findings(result)).words
    shown = held_out_confusion(snapshot.held_out, designer.workspace.doc.timeline, "tree")
    assert not list(timeline_findings(result, shown))
    (unlike,) = timeline_findings(result, dataclasses.replace(shown, chosen=1 - shown.chosen))
    assert percent(in_turn[160:].count("Wait") / 40) in unlike.words
    queue = review(snapshot.companion, designer.workspace.doc.timeline, "tree")
    (wait,) = (item for item in queue if item.reason == "too long")
    assert {in_turn[row] for row in wait.rows} == {"Wait"} and wait.words.startswith(f"with habits, {len(wait.rows)} ")

    monkeypatch.setattr("mimic_gui.jobs.timeline_answers.MOST_PLAYED", 50)
    designer.press("M")
    designer.wait_for_lane()
    assert np.flatnonzero(designer.workspace.answers.played.codes >= 0).tolist() == list(range(150, 200))
