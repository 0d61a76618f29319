"""Scores and the review queue where the action has axes and buttons."""

import numpy as np
import pytest

from mimica.analysis.evaluation import Holdout, cross_validate, diagnose, holdouts_of
from mimica.analysis.evaluation.findings import findings
from mimica.analysis.evaluation.overview import overview
from mimica.analysis.mistakes import find_mistakes
from mimica.analysis.review import MISTAKE, review
from mimica.companion.play import play_recording
from mimica.util.errors import silent
from tests.made import session_of, states_of
from tests.made_axes import racing


def result_of(session, part, learner="tree"):
    return Holdout(session.companion.for_part(part)).evaluate(learner).for_part(part)


def said(result):
    return " ".join(finding.words for finding in findings(result, diagnose(result).curve))


@pytest.mark.parametrize("learner", ["tree", "knn", "bayes"])
def test_an_axis_is_scored_by_the_numbers_of_a_companion_that_never_saw_the_later_play(learner):
    rows = racing()
    rows[240:] = [(state, action | {"steer": 3 * action["steer"]}) for state, action in rows[240:]]
    result, done = result_of(session_of(rows), "steer", learner), np.array([action["steer"] for _, action in rows])
    earlier = session_of(rows[:240]).companion.for_part("steer")
    errors = np.abs(
        play_recording(earlier, states_of(state for state, _ in rows[240:]), learner).answers.numbers - done[240:]
    )
    assert result.scores.error == pytest.approx(errors.mean())
    assert result.scores.accuracy == pytest.approx(np.mean(errors <= result.holdout.axis.tolerance))
    assert result.baselines["majority"].error == pytest.approx(np.abs(done[240:] - np.median(done[240:])).mean())
    assert result.baselines["repeat_previous"].error == pytest.approx(np.abs(np.diff(done[239:])).mean())


def test_each_part_is_said_to_be_learned_only_if_it_is():
    session = session_of(racing(500))
    steer, wobble, fire, honk = (result_of(session, part) for part in ("steer", "wobble", "fire", "honk"))
    assert [findings(each)[0].tone for each in (steer, wobble, fire, honk)] == ["good", "warn", "good", "warn"]
    assert said(steer).startswith("Its steer is off the player's by 0.0") and "timid" not in said(steer)
    assert "than always giving" in said(wobble) and "timid" in said(wobble)
    assert fire.scores.accuracy == 1 > 0.9 > result_of(session, "").scores.accuracy
    assert [diagnose(each).features[0].feature for each in (steer, fire)] == ["bend", "foe"]
    assert diagnose(steer).features[0].changed == pytest.approx(0.53, abs=0.1)
    assert cross_validate(steer).error < 0.05 and cross_validate(fire).accuracy == 1
    results = [each.evaluate("tree") for each in holdouts_of(session.companion)[0]]
    assert overview(results).words.endswith("3 of the 5 parts, but not in wobble and honk.")


def test_a_correction_excuses_only_what_it_asks_for():
    session = session_of(racing())
    honk = result_of(session, "honk").scores.accuracy
    session.add_rule("never", "fire=true")
    session.add_rule("never", "wobble>0")
    fire, wobble = result_of(session, "fire"), result_of(session, "wobble")
    assert fire.scores.accuracy == 1 > 0.8 > fire.as_recorded.scores.accuracy
    assert result_of(session, "honk").overruled == 0
    assert result_of(session, "").scores.accuracy <= result_of(session, "honk").scores.accuracy == pytest.approx(honk)
    limited = np.minimum([action["wobble"] for _, action in racing()[240:]], 0)
    assert wobble.scores.error == pytest.approx(np.abs(wobble.given.numbers - limited).mean())


def test_an_axis_that_the_later_play_lacks_does_not_stop_the_test_of_the_others():
    rows = [(state, action | {"wobble": "NaN"} if n >= 240 else action) for n, (state, action) in enumerate(racing())]
    holdouts, problems = holdouts_of(session_of(rows).companion)
    assert [each.title for each in holdouts] == ["steer", "choices and buttons together"] and "wobble" in problems[0]


def test_an_axis_s_mistakes_go_by_the_size_of_the_error_and_not_by_its_ranges():
    session = session_of([({"turn": turn}, {"steer": round(turn, 3)}) for turn in np.sin(np.arange(600) / 9).tolist()])
    companion, errors = session.companion, np.full(600, 0.08)

    def mistakes():
        amounts = companion.recorded.action.numbers + errors
        answers = companion.column_of([(companion.output.range_of(amount), amount) for amount in amounts])
        assert (np.array(answers.texts()) != companion.recorded.action.texts()).sum() > 30
        return find_mistakes(companion, session.timeline(), np.arange(600), answers, silent)

    assert not mistakes()
    errors[95:103], errors[325:328] = 0.3, 1.5
    wide, *slight = mistakes()
    assert wide.row == 326 and wide.words(companion.label) == "gave 0.504 where the player gave −0.996"
    assert slight and all(95 <= each.row < 103 for each in slight)


def test_an_axis_that_trembles_across_a_boundary_is_not_queued():
    rng = np.random.default_rng(0)
    turns = [turn + rng.normal(0, 0.01) for turn in rng.choice([-1, 0, 1], 30).repeat(20).tolist()]
    session = session_of([({"turn": turn}, {"steer": round(turn + rng.normal(0, 0.01), 3)}) for turn in turns])
    assert not [
        each for each in review(session.companion, session.timeline(), "knn") if each.reason in (MISTAKE, "flicker")
    ]


def test_to_bar_what_the_player_did_does_not_make_a_guess_look_learned():
    rng = np.random.default_rng(0)
    noise = [({"x": rng.random()}, str(rng.choice(list("ABC"))), bool(rng.integers(2))) for _ in range(300)]
    session = session_of([(state, move) for state, move, _ in noise])
    session.add_rule("never", "A")
    result, done = Holdout(session.companion).evaluate("knn"), [move for _, move, _ in noise[240:]]
    assert result.baselines["majority"].accuracy == (done.count("A") + max(map(done.count, "BC"))) / 60

    session = session_of([(state, {"move": move, "fire": fire}) for state, move, fire in noise])
    session.add_rule("never", "move=A")
    parts = (together := Holdout(session.companion).evaluate("knn")).parts
    singles = [sum(move in ("A", one) and fire == on for _, move, fire in noise[240:]) for one in "BC" for on in (0, 1)]
    assert together.baselines["majority"].accuracy == max(singles) / 60
    assert (parts["move"].overruled, parts["fire"].overruled) == (done.count("A"), 0)
    assert parts["move"].baselines["majority"].accuracy == result.baselines["majority"].accuracy

    session = session_of([(state, {"steer": round(rng.uniform(-1, 1), 3)}) for state, *_ in noise])
    session.reject({"x": 0.5}, "steer=0.9", reach="everywhere")
    result = Holdout(session.companion).evaluate("knn")
    counted = result.wanted.numbers[~result.is_open]
    assert result.overruled
    assert result.baselines["majority"].error == pytest.approx(np.abs(counted - np.median(counted)).sum() / 60)
