"""`mimica evaluate`, `configure`, and the flags for learning."""

from pathlib import Path

import numpy as np
import pytest

from mimica.learners import LEARNERS
from tests.e2e.test_cli import STATE, mimica  # noqa: F401
from tests.learners.test_auto import muddled
from tests.made import write_log

# ruff: noqa: F811

pytestmark = pytest.mark.usefixtures("brief_paper_networks")

MEASURES = {"accuracy", "balanced_accuracy", "change_accuracy"}


@pytest.mark.parametrize("flags", [(), ("--preset", "paper"), ("--derive", "previous action", "--variety", 0.5)])
def test_it_scores_what_predict_answers_for_the_last_fifth(mimica, flags):
    rows = muddled(153)
    for name, part in (("whole", rows), ("first", rows[:122]), ("last", rows[122:])):
        write_log(Path(f"{name}.jsonl"), part)
    result = mimica("evaluate", "whole.jsonl", *flags, "--json").json
    assert list(result["learners"]) == list(LEARNERS) and list(result["baselines"]) == ["majority", "repeat_previous"]
    for learner, scores in result["learners"].items():
        answers = mimica("predict", "first.jsonl", "--on", "last.jsonl", "--learner", learner, *flags, "--json").json
        right = [answer == action for answer, (_, action) in zip(answers, rows[122:], strict=True)]
        assert set(scores) == MEASURES and scores["accuracy"] == pytest.approx(np.mean(right))


def test_one_learner_is_told_in_detail_and_the_ten_fold_figure_is_labelled(mimica):
    flags = ("evaluate", "s.mimic", "--learner", "auto", "--holdout", 0.5, "--ten-fold")
    result = mimica(*flags, "--json").json
    details = result["details"]["auto"]
    assert (
        list(result["learners"]) == ["auto"] and result["tested_on"] == 60 and "flatters" in result["ten_fold"]["note"]
    )
    assert sum(cell["pairs"] for cell in details["confusion"]) == 60 and details["curve"][-1]["pairs"] == 60
    said = mimica(*flags).out
    for words in (
        "Always the same action",
        "Repeat the previous action",
        "flatters",
        "It chose",
        "Learning curve",
        "health",
    ):
        assert words in said


def test_a_measure_with_nothing_to_count_is_null(mimica):
    write_log(Path("still.jsonl"), [({"x": n}, "Wait") for n in range(20)])
    assert (
        mimica("evaluate", "still.jsonl", "--learner", "mlp", "--json").json["learners"]["mlp"]["change_accuracy"]
        is None
    )
    assert "nan" not in mimica("evaluate", "still.jsonl").out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--holdout", 0), "between 0 and 1"),
        (("--holdout", "nan"), "between 0 and 1"),
        (("--learner", "mpl"), "no learner called"),
        (("--derive", "change in helth"), "Did you mean “health”"),
        (("--variety", 2), "--variety"),
    ],
)
def test_bad_flags_are_named(mimica, flags, message):
    result = mimica("evaluate", "play.jsonl", *flags)
    assert result.code == 2 and message in result.err and not result.out


def test_configure_stores_settings_that_undo_takes_back(mimica):
    stored = mimica("configure", "s.mimic", "--derive", "gold minus health", "--equalise", 1, "--json").json
    assert (stored["derive"], stored["equalise"]) == (["gold minus health"], 1)
    assert "gold minus health" in mimica("explain", "s.mimic", "--at", 3, "--json").json["bayes"]["ranked"][0]["terms"]
    assert mimica("configure", "s.mimic", "--derive", "none", "--json").json["derive"] == []
    mimica("undo", "s.mimic")
    assert "gold minus health" in mimica("configure", "s.mimic").out


@pytest.mark.parametrize("learner", ["mlp", "mlp-recurrent", "auto"])
def test_explain_adds_the_learner_that_is_named(mimica, learner):
    shown = mimica("explain", "s.mimic", "--state", STATE, "--learner", learner, "--json").json
    assert list(shown) == ["tree", "knn", "bayes", learner] and shown[learner]["ranked"][0]["action"] == "Heal"
    assert f"{LEARNERS[learner].title}: " in mimica("explain", "s.mimic", "--at", 5, "--learner", learner).out
