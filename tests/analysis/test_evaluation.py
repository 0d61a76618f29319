"""Scores on later play: that they are right, honest, and put into the right words."""

import itertools

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, confusion_matrix

from mimica import MimicError, Session
from mimica.analysis.evaluation import Holdout, cross_validate, diagnose
from mimica.analysis.evaluation.findings import findings, method_words
from mimica.learners import LEARNERS
from mimica.samples import sample_session
from tests.learners.test_auto import muddled
from tests.made import RICH, play, session_of
from tests.shared import shared_log


def words(rows, learner="tree", **settings):
    result = Holdout(session_of(rows, **settings).companion).evaluate(learner)
    return " ".join(finding.words for finding in findings(result, diagnose(result).curve))


def held_keys(stretches=60):
    """A clock tells the stretches apart, and says nothing of the next one."""
    held = np.repeat(np.random.default_rng(0).choice(list("ABC"), stretches), 15).tolist()
    return [({"clock": float(n)}, action) for n, action in enumerate(held)]


def test_the_measures_are_scikit_learns():
    rows = muddled(503)
    holdout = Holdout(session_of(rows).companion)
    result, done = holdout.evaluate("tree"), [action for _, action in rows[402:]]
    chosen = [holdout.actions[code] for code in result.chosen]
    assert holdout.first == 402 and result.scores.balanced_accuracy == pytest.approx(
        balanced_accuracy_score(done, chosen)
    )
    assert result.confusion[:, :-1].tolist() == confusion_matrix(done, chosen, labels=holdout.actions).tolist()
    changes = [n for n in range(101) if done[n] != rows[401 + n][1]]
    assert result.scores.change_accuracy == pytest.approx(np.mean([done[n] == chosen[n] for n in changes]))
    assert holdout.baselines["repeat_previous"][::2] == pytest.approx((1 - len(changes) / 101, 0))
    wrong = [402 + n for n in range(101) if (done[n], chosen[n]) == holdout.actions[:2]]
    assert wrong and result.rows_where(0, 1).tolist() == wrong


@pytest.mark.parametrize("name", ["lander.csv", "mario.arff", "unity-button.demo", "vacuum.txt", "fighter.csv"])
def test_the_baselines_are_the_manifests(name):
    (log, entry), session = shared_log(name), Session()
    session.import_log(log, action=entry["action"], ignore=entry["ignore"])
    for baseline, scores in Holdout(session.companion).baselines.items():
        assert scores.accuracy == pytest.approx(entry["last_fifth_accuracy"][baseline], abs=1e-4)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_nothing_that_is_fitted_sees_the_later_play(preset):
    """Whatever follows the first tested states, and whatever the player did in them, the answers there are the same."""
    rows = muddled(200)
    other = [(state, "Dance") for state, _ in rows[160:180]] + [({"a": 1e6, "b": -1e6, "new": "x"}, "Sing")] * 20
    holdouts = [
        Holdout(session_of(each, preset=preset, equalise=1, derive=["previous action", "change in a"]).companion)
        for each in (rows, rows[:160] + other)
    ]
    for learner in LEARNERS:
        assert holdouts[0].evaluate(learner).chosen[:20].tolist() == holdouts[1].evaluate(learner).chosen[:20].tolist()
    assert [t.objectives for t in holdouts[0].trained.choice().trials] == [
        t.objectives for t in holdouts[1].trained.choice().trials
    ]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_on_pure_chance_every_learner_scores_chance(preset):
    rng = np.random.default_rng(0)
    rows = [
        ({"a": float(rng.integers(6)), "b": str(rng.integers(3))}, str(rng.choice(list("AABC")))) for _ in range(1500)
    ]
    holdout = Holdout(session_of(rows, preset=preset, equalise=1).companion, holdout=0.6)
    for learner in LEARNERS:
        assert holdout.evaluate(learner).scores.balanced_accuracy == pytest.approx(1 / 3, abs=0.05)


def test_the_ten_fold_figure_flatters_where_keys_are_held():
    holdout = Holdout(session_of(held_keys()).companion)
    for learner in ("knn", "mlp-recurrent"):
        result = holdout.evaluate(learner)
        assert cross_validate(result).accuracy > 0.8 > 0.6 > result.scores.accuracy


def test_the_features_that_matter_are_the_ones_that_the_player_goes_by():
    more = diagnose(result := Holdout(session_of(play(1000)).companion).evaluate("tree"))
    assert {weight.feature for weight in more.features if weight.changed > 0.05} == {"health", "gold"}
    assert [point.pairs for point in more.curve] == [100, 200, 400, 600, 800] and more.curve[-1].scores == result.scores


def test_it_says_what_stands_out_and_nothing_else():
    assert (
        words(play(1000)).startswith("It matches the player 100% of the time, against")
        and words(play(1000)).count(".") == 1
    )
    assert "It mostly repeats itself" in words(held_keys(), derive=["previous action"])
    assert "no better than always choosing" in words([({"x": 1.0}, "AAB"[n % 3]) for n in range(300)])
    rare = [(state, "Flee" if n in (5, 6, 50, 90, 130) else action) for n, (state, action) in enumerate(play())]
    assert "It has seen the player choose Flee only 4 separate times." in words(rare)
    rooms = np.random.default_rng(0).integers(150, size=500).tolist()
    assert "only a rough figure" in words(play(20)) and "More play" not in words(play(20))
    assert "More play would help" in words([({"room": f"r{room}"}, "ABC"[room % 3]) for room in rooms], "knn")


def test_muted_play_is_not_scored_and_rules_are_in_force():
    session = session_of(play(100))
    session.mute(rows=range(90, 100))
    session.add_rule("always", "Dance")
    result = Holdout(session.companion).evaluate("tree").as_recorded
    assert result.holdout.rows.max() < 90 and result.scores.accuracy == 0
    assert result.mix(result.holdout.actions.index("Dance")) == (0, 1)


@pytest.mark.parametrize(
    ("pairs", "holdout", "message"), [(1, 0.2, "to learn from"), (0, 0.2, "0 pairs"), (9, 1, "between")]
)
def test_a_test_that_cannot_be_held_says_why(pairs, holdout, message):
    with pytest.raises(MimicError, match=message):
        Holdout(session_of(play(pairs)).companion, holdout)


def test_a_score_that_comes_from_carrying_on_is_said_to():
    held = [action for _, action in held_keys(400)]
    facing = [({"facing": before}, action) for before, action in itertools.pairwise(held)]
    assert "When the player changed action it matched 0%" in words(facing)


def test_what_the_designer_overruled_is_no_miss_but_the_recorded_score_stays():
    session = Session.open(sample_session("panic")).detached()
    before = Holdout(session.acting()).evaluate("tree")
    session.add_rule("never", "Go heal", "own health > 50")
    session.add_rule("always", "Repair", "own health > 50 and enemy distance to base < 9")
    after = Holdout(session.acting()).evaluate("tree")
    assert after.as_recorded.scores.accuracy < 0.2 < before.scores.accuracy <= after.scores.accuracy
    said = " ".join(finding.words for finding in findings(after))
    assert "as corrected" in said and "too much" not in said and "never chose" not in said
    assert f"overruled the player in {after.overruled}" in method_words(after)


def test_the_baseline_is_the_single_action_that_would_match_most_in_the_test():
    rows = [({"x": float(n % 10)}, "Wait" if n % 10 < (7 if n < 400 else 1) else "Build") for n in range(500)]
    session = session_of(rows)
    result = Holdout(session.companion).evaluate("tree")
    assert result.holdout.baselines["majority"].accuracy == pytest.approx(0.1)
    assert "always choosing Build" in findings(result)[0].words and "90%" in findings(result)[0].words
    session.add_rule("always", "Dance", "x > 1")
    assert "against 80% for always choosing Dance" in findings(Holdout(session.companion).evaluate("tree"))[0].words


def test_success_in_a_small_test_looks_like_success_and_the_size_is_said_apart():
    headline, size, *_ = findings(Holdout(session_of(play(100)).companion).evaluate("tree"))
    assert (headline.tone, size.tone) == ("good", "muted") and "rough" in size.words and "rough" not in headline.words


def test_a_verdict_that_sides_with_the_player_excuses_nothing_that_it_spoils():
    rows = play()
    row = next(row for row, (_, action) in enumerate(rows) if action == "Wait")
    session = session_of(rows)
    session.reject(rows[row][0], "Build", instead="Wait", row=row, reach="everywhere")
    result = Holdout(session.companion).evaluate("tree")
    assert result.overruled == 0 and result.scores.accuracy < 0.8
    assert "with the tested play in view" in findings(result)[-1].words
    session.undo()
    assert "in view" not in findings(Holdout(session.companion).evaluate("tree"))[-1].words
    session.reject(RICH, "Build", instead="Wait", reach="everywhere")
    assert Holdout(session.companion).evaluate("tree").scores.accuracy > 0.95


def test_to_be_left_with_no_answer_is_a_miss_whoever_barred_the_actions():
    session = session_of(play())
    for action in ("Heal", "Build", "Wait"):
        session.add_rule("never", action)
    assert Holdout(session.companion).evaluate("tree").scores.accuracy == 0


@pytest.mark.parametrize(("right", "held", "tone"), [(22, 1, "warn"), (24, 10, "warn"), (32, 1, "good")])
def test_a_lead_that_a_coin_could_give_is_no_success_however_long_each_key_is_held(right, held, tone):
    tested = [({"x": (n + (n >= right)) % 2}, "AB"[n % 2]) for n in range(40)]
    rows = [({"x": n % 2}, "AB"[n % 2]) for n in range(160)] + tested
    result = Holdout(session_of([row for row in rows for _ in range(held)]).companion).evaluate("tree")
    headline = findings(result)[0]
    assert (result.scores.accuracy, result.baselines["majority"].accuracy) == (right / 40, 0.5)
    assert (headline.tone, "could be luck" in headline.words) == (tone, tone == "warn")
