"""Following through and keeping pace, on play where the state alone does not say what to do."""

import itertools

import numpy as np
import pytest

from mimica.data.play_events import HabitState
from tests.made import play, play_recorded, predict, session_of, states_of

LEARNERS = ["tree", "knn", "bayes"]


def builder(n=600, seed=0, hold=1):
    """Builds when rich and repairs straight after, in a state that shows nothing of the building."""
    rng, rows = np.random.default_rng(seed), []
    while len(rows) < n:
        if (gold := float(rng.integers(0, 100))) >= 85:
            rows += [({"gold": gold}, "Build")] * hold + [({"gold": float(rng.integers(0, 85))}, "Repair")]
        else:
            rows.append(({"gold": gold}, "Patrol"))
    return rows


def hesitant(n=1500, seed=0, hold=1):
    """Acts at one chance in five, whatever the state."""
    rng, rows = np.random.default_rng(seed), []
    while len(rows) < n:
        action = "Attack" if rng.random() < 0.2 / hold else "Wait"
        rows += [
            ({"zone": str(rng.choice(["north", "south"]))}, action) for _ in range(1 + (action != "Wait") * (hold - 1))
        ]
    return rows


def played(session, rows, learner="tree"):
    return play_recorded(session.view(), states_of([state for state, _ in rows]), learner)


def after_builds(actions):
    return [then for first, then in itertools.pairwise(actions) if first == "Build" and then != "Build"]


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("hold", [1, 4])
def test_a_build_is_followed_by_a_repair_as_the_players_was(learner, hold):
    session, later = session_of(builder(hold=hold)), builder(200, seed=1, hold=hold)
    assert set(after_builds(played(session, later, learner))) == {"Repair"}
    session.configure(follow_through=False)
    assert "Patrol" in after_builds(played(session, later, learner))


def test_allowed_and_verdicts_outrank_a_habit_and_the_sentence_names_it():
    session, poor, just_built = session_of(builder()), {"gold": 10.0}, HabitState("Build")
    decision = session.view().decide(poor, habit_state=just_built)
    assert (decision.action, decision.options[0].action) == ("Repair", "Repair")
    assert "its last action was Build" in decision.sentence and "it would choose Patrol" in decision.sentence
    assert session.view().decide(poor, allowed=("Patrol", "Build"), habit_state=just_built).action == "Patrol"
    session.reject(poor, "Repair")
    assert session.view().decide(poor, habit_state=just_built).action == "Patrol"
    session.approve(poor, "Build")
    assert session.view().decide(poor, habit_state=just_built).action == "Build"


@pytest.mark.parametrize("learner", ["tree", "bayes"])
@pytest.mark.parametrize("hold", [1, 6])
def test_it_waits_about_as_much_as_the_player(learner, hold):
    taught, later = hesitant(hold=hold), hesitant(3000, seed=1)
    session, share = session_of(taught), np.mean([action == "Wait" for _, action in taught])
    actions = played(session, later, learner)
    assert actions.count("Wait") / len(actions) == pytest.approx(share, abs=0.04)
    assert np.median([len(list(run)) for action, run in itertools.groupby(actions) if action == "Attack"]) == hold
    for settings in ({"keep_pace": False}, {"keep_pace": True, "preset": "paper"}):
        session.configure(**settings)
        assert set(played(session, later, learner)) == {"Wait"}


def test_it_does_not_freeze_in_a_state_where_the_player_never_waited():
    rows = [
        ({"gold": float(gold), "night": night}, "Build" if gold == 40 and not night else "Wait")
        for night in (False, True, False)
        for _ in range(8)
        for gold in (0, 10, 20, 30, 40)
    ]
    companion, habit_state, sentences = session_of(rows).view(), HabitState(), []
    for _ in range(200):
        decision = companion.decide({"gold": 900.0, "night": True}, habit_state=habit_state)
        habit_state = decision.habit_state
        sentences += [decision.sentence] * (decision.action == "Build")
    assert len(sentences) > 10 and "never waited with gold over 40" in sentences[0]
    assert set(played(session_of(rows), [({"gold": 20.0, "night": True}, None)] * 500)) == {"Wait"}


def test_the_action_that_means_waiting_can_be_named():
    session = session_of([(state, {"Wait": "0", "Attack": "1"}[action]) for state, action in hesitant()])
    assert set(played(session, hesitant(500, seed=1))) == {"0"}
    session.configure(idle="0")
    assert set(played(session, hesitant(500, seed=1))) == {"0", "1"}


def test_no_habit_meddles_where_the_state_says_it_all():
    in_turn = [({"health": 10.0 + 40 * (n % 3)}, ["Heal", "Guard", "Attack"][n % 3]) for n in range(90)]
    for rows, later in ((in_turn, in_turn[::3]), (play(600), play(600, seed=1))):
        session = session_of(rows)
        assert played(session, later) == predict(session.view(), states_of([state for state, _ in later]))


def test_a_rising_score_is_no_reason_to_act():
    rng = np.random.default_rng(0)
    states = [
        {"enemy": bool(rng.random() < 0.1 + n / 2000), "hp": float(rng.integers(100)), "score": float(n)}
        for n in range(600)
    ]
    session = session_of([(s, "Shoot" if s["enemy"] else "Drink" if s["hp"] < 15 else "Wait") for s in states])
    assert set(played(session, [({"enemy": False, "hp": 150.0, "score": 5000.0}, None)] * 300)) == {"Wait"}


def test_following_through_yields_to_an_emergency():
    rows = [(state | {"hp": 100.0}, action) for state, action in builder()]
    rows += [({"gold": 10.0, "hp": 5.0}, "Flee")] * 30
    companion = session_of(rows).view()
    answers = [
        companion.decide({"gold": 10.0, "hp": hp}, habit_state=HabitState("Build")).action for hp in (100.0, 5.0)
    ]
    assert answers == ["Repair", "Flee"]


def test_a_player_who_walked_away_once_does_not_slow_the_pace():
    plain, away = (session_of(hesitant() + [({"zone": "west"}, "Wait")] * spell) for spell in (0, 600))
    first, delayed = (played(session, hesitant(900, seed=1)).index("Attack") for session in (plain, away))
    assert delayed < 2 * first


def test_a_rejection_outlasts_the_rise_that_spurred_the_action():
    opening = [({"gold": gold, "built": 0.0}, "Build") for gold in (150.0, 120.0, 140.0, 115.0) * 4]
    opening += [({"gold": gold, "built": 0.0}, "Dig") for gold in (70.0, 90.0, 65.0, 85.0)]
    saving = [({"gold": float(gold), "built": 1.0}, "Wait") for _ in range(3) for gold in (60, 80, 99)]
    session = session_of(opening + saving)
    assert "Build" in played(session, [({"gold": 101.0, "built": 1.0}, None)] * 50)
    session.reject({"gold": 101.0, "built": 1.0}, "Build")
    assert "Build" not in played(session, [({"gold": 101.0 + n, "built": 1.0}, None) for n in range(50)])
    assert session.classify({"gold": 150.0, "built": 0.0}) == "Build"


def test_the_rows_of_waiting_follow_the_setting():
    session = session_of([({"x": 1.0}, action) for action in ("Stand", "Go", "Stand")], idle="Stand")
    assert session.timeline().is_idle.tolist() == [True, False, True]
