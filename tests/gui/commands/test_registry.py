"""One declaration is enough for a command, and for a learner."""

import dataclasses
import runpy

from mimic_gui.commands import go, learner
from mimic_gui.commands.command import Command
from mimica.learners import LEARNERS, TITLES
from tests.gui.designer import texts
from tests.made import play, write_log


def test_a_declared_command_is_in_the_search_and_the_list_of_keys(launch, monkeypatch, tmp_path):
    added = Command(go.STEP, "seventh", "Seventh pair", "F2", lambda app: app.workspace.selection.select(7))
    monkeypatch.setattr(go, "COMMANDS", (*go.COMMANDS, added))
    designer = launch()
    assert not designer.window.commands["seventh"].isEnabled()
    designer.drop(write_log(tmp_path / "play.jsonl", play()))
    designer.press("F1")
    assert ["Seventh pair", "F2"] in texts(designer.dialog.keys)
    designer.press("Esc", "Ctrl+Shift+P")
    designer.type("seventh")
    designer.press("Return")
    designer.until(lambda: designer.workspace.selection.row == 7)


def test_a_learner_with_no_panel_is_picked_answers_and_is_tested(launch, monkeypatch, tmp_path):
    added = dataclasses.replace(LEARNERS["bayes"], name="extra", title="Extra", always_trained=False)
    monkeypatch.setitem(LEARNERS, "extra", added)
    monkeypatch.setitem(TITLES, "extra", "Extra")
    monkeypatch.setattr(learner, "COMMANDS", runpy.run_path(learner.__file__)["COMMANDS"])
    designer = launch()
    designer.drop(write_log(tmp_path / "play.jsonl", play()))
    designer.press(str(len(LEARNERS)))
    assert designer.workspace.shown.decision().learner == "extra"
    assert designer.answer.sentence.text == designer.workspace.shown.decision().sentence
    designer.press("Q")
    designer.until(lambda: ("", "extra") in designer.window.app.views.quality.quality.results)
    assert any(name.startswith("Extra") for name in texts(designer.window.app.views.quality.scores, 0))
