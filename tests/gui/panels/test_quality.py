"""The Quality view, the Network and Auto panels, and derived features, by clicks and keys."""

import dataclasses
import threading

import pytest

from mimic_gui.panels.bayes.panel import BayesPanel
from mimic_gui.panels.pairs.panel import PairsPanel
from mimic_gui.widgets.paint import CHIP, CHIP_GAP, text_width
from mimic_gui.widgets.sheet_view import cell_width
from mimica.analysis.evaluation import Holdout
from mimica.data.wording import percent, rounded
from mimica.learners import LEARNERS
from tests.data.test_derived import CHASE
from tests.gui.designer import texts
from tests.learners.test_auto import muddled
from tests.live import Wire
from tests.made import HURT, play, write_log
from tests.made_axes import racing


@pytest.fixture
def unsure(designer, tmp_path):
    designer.drop(write_log(tmp_path / "muddled.jsonl", muddled(300)))
    return designer


def assessed(designer):
    designer.until(
        lambda: not (designer.window.app.views.quality_job.busy or designer.window.app.views.quality_job.quality.stage)
    )
    return designer.window.app.views.quality


def test_names_are_whole_in_a_small_window(launch, tmp_path):
    designer, name = launch((1280, 720)), "enemy distance to base"
    rows = [({name: state["health"], "gold": state["gold"]}, f"{action} slowly") for state, action in play()]
    designer.drop(write_log(tmp_path / "play.jsonl", rows))
    bayes = designer.window.findChild(BayesPanel)
    bayes.stance.set_text("disagrees")
    bayes.stance.setMinimumWidth(bayes.stance.sizeHint().width())
    designer.settle()
    assert bayes.choice.width() >= CHIP + CHIP_GAP + text_width(bayes.choice.text, bayes.choice.smallest)
    designer.press("Q")
    page = assessed(designer)
    assert page.features.columnWidth(0) >= cell_width(page.features.sheet.cell(texts(page.features, 0).index(name), 0))
    designer.click_row(page.confusion, 0, 1)
    (pairs := designer.window.findChild(PairsPanel)).reveal()
    designer.settle()
    assert pairs.highlight_title.text().endswith(
        "slowly"
    ) and pairs.highlight_title.height() >= pairs.highlight_title.heightForWidth(pairs.highlight_title.width())


def test_quality_shows_the_engines_scores_and_a_cell_leads_to_its_moments(unsure):
    unsure.press("Q")
    page, holdout = assessed(unsure), Holdout(unsure.workspace.doc.companion)
    wanted = [holdout.evaluate(learner).scores for learner in LEARNERS] + list(
        holdout.evaluate("tree").baselines.values()
    )
    assert [row[2:] for row in texts(page.scores)] == [list(map(percent, scores[:3])) for scores in wanted]
    assert page.headline.text().startswith(f"It matches the player {percent(wanted[0].accuracy)}")
    assert len(page.curve.series[0].points) == 5 and texts(page.features, 0)[0] == "a"
    unsure.press("A")
    assert unsure.workspace.draft.current is None
    unsure.click(page.ten_fold)
    assert texts(assessed(unsure).scores)[-1][0] == "Ten-fold, which flatters" and "%" in texts(page.scores)[-1][2]
    done, missed = texts(page.confusion, 0)[0], int(texts(page.confusion)[0][2])
    unsure.click_row(page.confusion, 0, 2)
    assert (
        unsure.answer.isVisible()
        and len(unsure.marked) == missed
        and unsure.workspace.selection.row == unsure.marked[0]
    )
    assert {unsure.workspace.doc.timeline.action(row) for row in unsure.marked} == {done}
    unsure.press("Q")
    page.confusion.start()
    unsure.press("Right", "Return")
    assert len(unsure.marked) == int(texts(page.confusion)[0][1]) and "did best here" in page.notes.sentences[0][0]
    unsure.press("Q")
    unsure.click_row(page.scores, 3)
    assert assessed(unsure).title.text.startswith("Network") and unsure.workspace.learner.active == "mlp"
    unsure.press("Esc")
    assert unsure.network.is_on_show


def test_quality_is_tested_again_after_a_change_and_says_when_it_cannot_be(unsure, tmp_path):
    unsure.press("Q")
    before = texts(assessed(unsure).scores)[0]
    unsure.press("Ctrl+,")
    unsure.dialog.depth_limit.setValue(1)
    unsure.press("Return")
    assert texts(assessed(unsure).scores)[0] != before
    unsure.window.app.editor.change("Naming", lambda session, _: session.choose_columns(names={"a": "lean"}))
    unsure.settle()
    assert texts(assessed(unsure).features, 0) == ["lean"]
    unsure.drop(write_log(tmp_path / "one.jsonl", play(1)))
    assert "Record more play" in assessed(unsure).headline.text()


def test_the_network_panel_shows_the_outputs_the_draw_and_pushes_that_add_up(unsure):
    assert not unsure.network.isVisible()
    unsure.press("5", "Right", "Right")
    decision, panel = unsure.workspace.shown.decision(), unsure.network
    assert decision.learner == "mlp-recurrent" and panel.is_on_show and panel.strip.roll == decision.draw.roll
    assert texts(panel.outputs, 2) == [f"{output:.2f}" for output in decision.evidence.outputs.values()]
    assert panel.drawn_words.text == f"The random pick was {unsure.action}" and panel.curve.series[0].points
    unsure.click_row(panel.outputs, 2)
    first, _, last = map(decision.evidence.model.output_of, decision.evidence.outputs)
    pushes = [float(panel.pushes.sheet.cell(row, 2).tip) for row in range(panel.pushes.sheet.length)]
    assert sum(pushes) == pytest.approx(decision.evidence.logits[first] - decision.evidence.logits[last], abs=1e-4)
    assert unsure.would_do()[2] == unsure.action
    assert unsure.workspace.selection.state["previous action"] == unsure.workspace.doc.timeline.action(1)
    unsure.press("1")
    assert not unsure.network.isVisible() and "previous action" not in unsure.workspace.selection.state


def test_under_auto_the_panels_show_the_models_that_voted(unsure, monkeypatch):
    # No lead is enough to move it from the vote that it starts with.
    monkeypatch.setattr("mimica.learners.auto.search.MIN_Z_SCORE", 100)
    monkeypatch.setattr("mimica.learners.auto.search.find_positions", lambda pairs: {"x"})
    plain = unsure.tree.evidence.tree
    unsure.press("6", "Shift+A")
    votes = {voter.name: own for voter, own in unsure.workspace.shown.decision().evidence.votes.items()}
    assert unsure.auto.notes.sentences[0][0].startswith("It chose a vote")
    assert (
        unsure.tree.evidence.tree is votes["tree"].tree is not plain and unsure.knn.evidence.rows == votes["knn"].rows
    )
    assert texts(unsure.auto.vote)[-1][:2] == ["Together", percent(unsure.workspace.shown.decision().ranked[0].score)]
    rejected = unsure.action
    unsure.press("R", "Return")
    assert unsure.action != rejected and unsure.workspace.learner.active == "auto"


def make_the_network_endless(monkeypatch):
    """Returns an event that is set once its training begins."""
    began = threading.Event()

    def endless(training, settings, progress):
        began.set()
        while True:
            progress("Training the network", 0)

    monkeypatch.setitem(LEARNERS, "mlp", dataclasses.replace(LEARNERS["mlp"], fit=endless))
    return began


def test_training_a_learner_can_be_cancelled(unsure, monkeypatch):
    began = make_the_network_endless(monkeypatch)
    for way_out in ("Ctrl+.", "1"):
        began.clear()
        unsure.press("4", wait=False)
        unsure.qtbot.waitUntil(began.is_set, timeout=60_000)
        unsure.press(way_out)
        assert (
            unsure.window.top_bar.learner.currentText() == "Decision tree" and unsure.workspace.learner.active == "tree"
        )


def test_cancelling_after_a_host_has_stored_a_change_shows_it_with_the_tree(designer, monkeypatch):
    designer.attach()
    with Wire(designer.port) as wire:
        wire.teach(play(100))
    designer.until(
        lambda: designer.workspace.doc.has_rows and designer.workspace.doc.companion.config.trained.pairs == 100
    )
    designer.press("4")
    designer.wait_until_idle()
    designer.press("Ctrl+,")
    # The window would otherwise take the network that the host fits, and have nothing to cancel.
    monkeypatch.setattr("mimica.companion.fit_cache.SharedModels.get", lambda self, name, inputs, fit, *_: fit())
    began = make_the_network_endless(monkeypatch)
    designer.dialog.seed.setValue(3)
    designer.press("Return", wait=False)
    designer.qtbot.waitUntil(began.is_set, timeout=60_000)
    designer.window.commands["cancel"].trigger()
    designer.settle()
    assert (designer.workspace.doc.companion.settings.seed, designer.workspace.learner.active) == (3, "tree")
    designer.until(lambda: designer.workspace.live.status.learner == "tree")


def test_a_difference_is_ticked_in_the_settings_and_follows_a_what_if(designer, tmp_path):
    designer.drop(write_log(tmp_path / "chase.jsonl", CHASE))
    designer.press("Ctrl+,")
    offered = designer.dialog.derive
    designer.tick(offered, [offered.item(row).text() for row in range(offered.count())].index("enemy x minus x"))
    designer.press("Return")
    assert designer.answer.sentence.text.startswith("Because enemy x minus x is under 1.")
    for feature, value, gap in (("x", -3.0, 3), ("enemy x minus x", 8.0, 8)):
        designer.workspace.selection.edit(feature, value)
        designer.settle()
        assert designer.action == "Right" and designer.state.list.rows[0].value == gap
    assert designer.workspace.selection.edits == {"x": -3, "enemy x": 5}
    designer.press("Ctrl+Z")
    assert not designer.workspace.doc.companion.settings.derive


def test_a_live_game_is_answered_by_the_learner_that_is_picked_and_each_draw_is_explained(designer):
    designer.attach()
    with Wire(designer.port) as wire:
        wire.teach(play(100))
        designer.until(lambda: designer.workspace.doc.has_rows)
        designer.press("5")
        designer.until(lambda: designer.workspace.live.status.learner == "mlp-recurrent")
        wire.sync()
        answer = [wire.ask(HURT) for _ in range(3)][-1]
        designer.until(
            lambda: (
                designer.workspace.selection.decided
                and designer.workspace.selection.decided.number == answer["decision"]
            )
        )
        assert (
            designer.network.is_on_show
            and designer.action == answer["action"]
            and not designer.workspace.shown.rebuilt_differs
        )
        designer.press("6")
        designer.until(lambda: designer.workspace.live.status.learner == "auto")
        wire.sync()
        answer = wire.ask(HURT)
        designer.until(lambda: designer.workspace.selection.decided.number == answer["decision"])
        assert (
            designer.auto.isVisible()
            and designer.action == answer["action"]
            and not designer.workspace.shown.rebuilt_differs
        )
        designer.press("Q")
        assert not assessed(designer).again.isVisible()
        wire.teach(play(50, seed=1))
        designer.until(designer.window.app.views.quality.again.isVisible)
        designer.click(designer.window.app.views.quality.again)
        assert "first 120 pairs" in assessed(designer).method.text()


def test_quality_lists_the_parts_and_a_click_on_one_shows_its_details(designer, tmp_path):
    designer.drop(write_log(tmp_path / "car.jsonl", racing(150)))
    designer.press("Q")
    page, doc = assessed(designer), designer.workspace.doc
    assert texts(page.parts, 0) == ["steer", "wobble", "gear", "fire", "honk", "All but the axes"]
    error = rounded(Holdout(doc.companion).evaluate("tree").scores.error)
    assert texts(page.parts, 1)[0] == f"off by {error}" and texts(page.scores)[0][2] == error
    assert texts(page.features, 0)[0] == "bend" and "not in wobble" in page.parts_hint.text()
    designer.click_row(page.parts, 3)
    assert doc.picked == "fire" and assessed(designer).headline.text().startswith("In fire, it matches")
    assert sorted(texts(page.confusion, 0)) == ["fire", "no fire"] and texts(page.features, 0)[0] == "foe"
    hits = int(texts(page.confusion)[0][1])
    designer.click_row(page.confusion, 0, 1)
    assert len(designer.workspace.highlight.current.rows) == hits
