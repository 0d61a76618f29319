"""Rules and mutes, and conditions as they are typed."""

import pytest

from mimica import MimicError, Session
from mimica.analysis.origins import origin
from mimica.data.pair_table import Mark
from mimica.data.play_events import HabitState
from mimica.data.wording import conditions_words
from mimica.learners import LEARNERS
from mimica.teaching.condition_parser import parse_conditions, parse_search
from tests.made import EVERY_MODEL, HURT, RICH, answers, play, predict, session_of, states_of, table_of, write_log

ROWS = play()


@pytest.mark.parametrize(("learner", "preset"), EVERY_MODEL)
def test_a_rule_comes_before_verdicts_and_learning_and_says_so(learner, preset):
    session, seen = session_of(ROWS, preset=preset), next(state for state, action in ROWS if action == "Heal")
    session.approve(seen, "Heal")
    rule = session.add_rule("always", "Protect", "health < 30")
    decision = session.explain(seen, learner)
    assert (decision.action, decision.directives, decision.as_json()["rules"]) == ("Protect", [rule], [rule.id])
    assert decision.sentence == (
        "Because your rule says always Protect when health is under 30. By itself, it would choose Heal."
    )
    assert predict(session.companion, states_of([seen]), learner) == ["Protect"]
    assert not session.explain(RICH, learner).directives


def test_the_higher_rule_wins_and_one_that_is_off_has_no_say():
    session = session_of(ROWS)
    always, never = session.add_rule("always", "Build", "health < 30"), session.add_rule("never", "Build", "gold < 50")
    assert session.classify(HURT) == "Build"
    never = session.edit_rule(never.id, place=0)
    assert (session.classify(HURT), session.classify(HURT | {"gold": 60})) == ("Heal", "Build")
    session.edit_rule(never.id, on=False)
    assert [(rule.kind, rule.on) for rule in session.rules] == [("never", False), ("always", True)]
    assert session.classify(HURT) == "Build"
    session.remove(always.id)
    assert session.classify(HURT) == "Heal"


def test_the_games_allowed_comes_before_a_rule():
    session = session_of(ROWS)
    session.add_rule("always", "Build")
    decision = session.companion.decide(HURT, allowed=("Heal", "Wait"))
    assert decision.sentence == (
        "Because the game did not allow Build, although your rule says always Build, and this is its next choice."
    )
    assert (decision.action, len(decision.directives)) == ("Heal", 1)
    assert session.companion.decide(HURT, allowed=()).sentence == (
        "The game allowed no action, although your rule says always Build. By itself, it would choose Heal."
    )


def test_a_muted_log_stays_muted_as_it_grows_and_its_namesake_is_not(tmp_path):
    session, odd = Session(), [(HURT, "Dance")] * 40
    for folder, rows in (("good", ROWS), ("odd", odd)):
        (tmp_path / folder).mkdir()
        session.import_log(write_log(tmp_path / folder / "log.jsonl", rows))
    session.mute(log="log.jsonl (2)")
    session.import_log(write_log(tmp_path / "odd" / "log.jsonl", odd * 3))
    assert (session.summary().pairs, session.classify(HURT)) == (len(ROWS) + 120, "Heal")


def test_with_every_action_barred_there_is_no_answer():
    session = session_of(ROWS)
    session.add_rule("never", "Wait")
    session.add_rule("never", "Build", "health < 30")
    session.reject(HURT, "Heal")
    decision = session.explain(HURT)
    assert decision.action is None and predict(session.companion, states_of([HURT, RICH])) == [None, "Build"]
    assert all(words in decision.sentence for words in ("never Wait", "rejected Heal", "no other action"))


def test_a_rule_that_only_stops_a_habit_is_named():
    steps = [("Wait", 0), ("Wait", 0), ("Wait", 0), ("Build", 1), ("Repair", 0)]
    session = session_of([({"rich": rich}, action) for action, rich in steps] * 30)
    after_building = {"state": {"rich": 0.0}, "habit_state": HabitState("Build")}
    assert session.companion.decide(**after_building).action == "Repair"
    session.add_rule("never", "Repair")
    assert session.companion.decide(**after_building).sentence == (
        "Because your rule says never Repair, and this is its next choice. By itself, it would choose Repair."
    )


def test_a_muted_log_or_player_teaches_as_if_never_recorded(tmp_path):
    good, odd = write_log(tmp_path / "good.jsonl", ROWS), write_log(tmp_path / "odd.jsonl", [(HURT, "Dance")] * 40)
    clean, session = Session(), Session()
    clean.import_log(good)
    session.import_log(good)
    session.import_log(odd)
    session.add_pair(RICH, "Sing", agent="ann")
    session.mute(player="ann")
    session.add_pair(RICH, "Sing", agent="ann")
    session.train()
    assert session.classify(HURT) == "Dance"
    mute = session.mute(log="odd.jsonl")
    assert [each["ranked"] for each in answers(session)] == [each["ranked"] for each in answers(clean)]
    assert session.summary().pairs == len(ROWS) + 42
    session.remove(mute.id)
    assert session.classify(HURT) == "Dance"


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_decision_leads_to_the_stretch_that_taught_it_and_muting_that_mends_it(learner):
    session = Session()
    for state, action in ROWS[:200]:
        session.add_pair(state, action, agent="ann")
    for state, action in ROWS[200:260]:
        session.add_pair(HURT, "Dance", agent="bob")
        session.add_pair(state, action, agent="ann")
    session.train()
    found = origin(session.explain(HURT, learner), session.companion)
    assert (
        found.action == "Dance"
        and found.first_rows.tolist() == [200]
        and found.stretch(0).tolist() == list(range(200, 320, 2))
    )
    session.mute(rows=[206])
    assert session.companion.recorded.marked(Mark.MUTED).nonzero()[0].tolist() == found.rows.tolist()
    assert session.classify(HURT, learner) == "Heal"


CASES = table_of([({"health": 1.5, "hit and run": True, "a<b": 2.0, "Zone": "North"}, "Wait"), ({}, "Build wall")])


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("health<20", "health is under 20"),
        ("HEALTH is over 0, health is at most 2,5", "health is over 0 and health is at most 2.5"),
        ("health > 20.5 and zone is not north", "health is over 20.5 and Zone is not North"),
        ("hit and run = true and a<b ≥ −1", "hit and run is true and a<b is −1 or more"),
        ("health is missing", "health is missing"),
        ("health >= 0", "health is 0 or more"),
    ],
)
def test_typed_conditions_read_back_as_they_were_meant(typed, words):
    assert conditions_words(parse_conditions(typed, CASES)) == words


def test_a_search_may_be_a_sentence():
    search = parse_search("waits while health is under 20", CASES, str)
    assert search.actions == ("Wait",) and search.mask(CASES).tolist() == [True, False]
    with pytest.raises(MimicError, match="is not an action"):
        parse_search("sings while health is under 20", CASES, str)
