"""The commands that score and show a companion, where its action has axes and buttons."""

import html
import re
from pathlib import Path

import numpy as np
import pytest

from mimica import Session
from tests.e2e.test_cli import mimica  # noqa: F401
from tests.made import write_log
from tests.made_axes import BEND, racing

# ruff: noqa: F811

PARTS = ["steer", "wobble", "gear", "fire", "honk"]


@pytest.fixture
def car(mimica):
    mimica("import", write_log(Path("car.jsonl"), racing(150)), "car.mimic", "--ignore", "email")
    with Session.open(Path("car.mimic")) as session:
        session.reject(BEND, "fire=true", instead="fire=false", reach="foe < 2")
        session.add_rule("never", "wobble>-3", "email is p1@example.com")
        session.reject(BEND, "steer=0.6", instead="steer=-0.4", reach="bend > 0.7")
    return "car.mimic"


def test_evaluate_scores_each_part_of_what_predict_answers(mimica):
    rows = racing(150)
    for name, part in (("whole", rows), ("first", rows[:120]), ("last", rows[120:])):
        write_log(Path(f"{name}.jsonl"), part)
    result = mimica("evaluate", "whole.jsonl", "--learner", "knn", "--json").json
    answers = mimica("predict", "first.jsonl", "--on", "last.jsonl", "--learner", "knn", "--values", "--json").json
    both, parts = list(zip(answers, (action for _, action in rows[120:]), strict=True)), result["parts"]
    assert [part["name"] for part in parts] == PARTS
    matches = [np.mean([all(given[name] == done[name] for name in PARTS[2:]) for given, done in both])]
    for part in parts:
        name, scores = part["name"], part["learners"]["knn"]
        if part["kind"] == "axis":
            errors = np.array([abs(given[name] - done[name]) for given, done in both])
            assert scores["error"] == pytest.approx(errors.mean())
            matches.append(np.mean(errors <= part["tolerance"]))
        else:
            assert scores["accuracy"] == pytest.approx(np.mean([given[name] == done[name] for given, done in both]))
    assert result["together"]["learners"]["knn"]["accuracy"] == pytest.approx(matches[0])
    assert result["learners"]["knn"]["accuracy"] == pytest.approx(np.mean(matches))
    for scores in (result["learners"]["knn"], *result["baselines"].values()):
        assert set(scores) == {"accuracy", "balanced_accuracy", "change_accuracy"}
    assert all(name in mimica("evaluate", "whole.jsonl", "--learner", "knn").out for name in PARTS)
    assert "How far its answers move" in mimica("evaluate", "whole.jsonl", "--learner", "knn", "--part", "steer").out
    assert "In fire, it matches" in mimica("evaluate", "whole.jsonl", "--learner", "knn", "--part", "fire").out


def test_compare_check_and_review_take_in_every_part(mimica, car):
    whole, steering = (mimica("compare", car, *flags, "--json").json for flags in ((), ("--part", "steer")))
    changed = {part["name"]: part["changed"] for part in whole["parts"]}
    assert min(changed.values()) > 0 and max(changed.values()) < whole["changed"] < sum(changed.values())
    assert steering["changed"] == changed["steer"] and "steer=-0.4" in {each["after"] for each in steering["moments"]}
    assert "2 of 2 verdicts held" in mimica("check", car).out
    queue = mimica("review", car, "--json").json
    assert len(queue) <= 10 and {"wobble", "choices and buttons"} <= {item["part"] for item in queue}


def test_the_report_covers_every_part(mimica, car):
    mimica("bookmark", car, "A bend", "--at", 3, "--part", "wobble")
    assert mimica("report", car, "--to", "car.html").code == 0
    page = Path("car.html").read_text(encoding="utf-8")
    sections = dict(re.findall(r'<section id="(\w+)"(.*?)</section>', page, re.DOTALL))
    for name in ("learned", "rules", "likeness", "bookmarks"):
        assert all(part in sections[name] for part in PARTS[:3]), name
    corrections = html.unescape(sections["corrections"])
    for order in ("Do not press fire", "Keep wobble at −3 or under", "Set steer to −0.4, not 0.6"):
        assert re.search(rf'{order}</b>.*?class="figure">(\d+)<', corrections, re.DOTALL)[1] != "0"
    assert "off by" in sections["likeness"] and "Before it was corrected" in sections["likeness"]
    assert "example.com" not in page and "steer=" not in page
