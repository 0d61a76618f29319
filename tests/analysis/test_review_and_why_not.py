"""What a designer can ask of a companion: what to review, and why it did not do something else."""

import pytest
from hypothesis import given, settings

from mimica import Session
from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.review import QUEUE_LENGTH, review
from mimica.analysis.why_not import find_counterfactuals, obstacle
from mimica.data.play_events import DecisionRecord, Outcome, Participant
from mimica.learners import LEARNERS
from tests.made import EVERY_MODEL, HURT, RICH, awkward_rows, awkward_states, play, session_of
from tests.shared import shared_log
from tests.sizes import size

ROWS = play()


def asked(session, states):
    """As if a game had asked about each."""
    version = session.history.change_log.version
    for number, state in enumerate(states, 1):
        decision = session.explain(state)
        session.history.apply([DecisionRecord(number, len(ROWS), version, "tree", decision.state, decision.action, ())])
    return session


def queue(session):
    timeline = session.timeline()
    items = review(session.companion, timeline, "tree")
    return {item.reason: (item, timeline.decided(item.row)) for item in reversed(items)}


def test_each_kind_of_odd_decision_is_found_once_with_its_reason():
    poor = RICH | {"gold": 10}
    ordinary = [state for state in (HURT, poor, RICH) for _ in range(3)]
    odd = [HURT] * 30, [RICH, poor] * 5, [RICH | {"gold": 9000}], [HURT | {"zone": "east"}], [HURT] * 12
    session = session_of(ROWS)
    for action in ("Heal", "Wait", "Build"):
        session.add_rule("never", action, "zone = east and health = 12.5")
    found = queue(
        asked(session, [state for part in odd for state in (*part, poor, poor, poor, *ordinary[3:], poor, poor, poor)])
    )
    assert {reason: item.words for reason, (item, _) in found.items()} == {
        "too long": "same choice 30 times in a row",
        "flicker": "switches to and from Build 8 times",
        "unlike": "it has never seen gold over 190",
        "no answer": "it had no answer",
    }
    item, decided = found["too long"]
    assert (item.action, item.alike) == ("Heal", 1)
    session.approve(decided.state, "Heal", decision=decided.number)
    assert queue(session)["too long"][0].action != "Heal"


def test_what_poor_episodes_ended_in_leads_the_list_with_the_latest_novelty_first():
    usual, hoarding = [RICH] * 30, [RICH | {"gold": 9000}] * 9
    fading = [RICH | {"gold": 9000, "health": -health} for health in (10, 20, 30, 40, 50)]
    recovered = [RICH | {"gold": -500}] * 3
    episodes = {5: [*recovered, *usual, *hoarding, *fading], 90: [*usual, *recovered]}
    session, asks = asked(session_of(ROWS), [state for states in episodes.values() for state in states]), 0
    assert "ended" not in queue(session)
    for outcome, states in episodes.items():
        asks += len(states)
        session.history.apply([Outcome(outcome, len(ROWS), (Participant(None, True, len(ROWS), len(states)),), asks)])
    timeline = session.timeline()
    first, second, *rest = review(session.companion, timeline, "tree")
    assert first.words.startswith("it had never seen health under") and timeline.state(first.row)["health"] == -30
    assert second.words == "it had never seen gold over 190, and an episode ended there"
    assert "ended" not in [item.reason for item in rest]
    decided = timeline.decided(first.row)
    session.approve(decided.state, decided.action, decision=decided.number, reach="state")
    assert first.row not in [item.row for item in review(session.companion, session.timeline(), "tree")]


def test_a_tie_is_found():
    session = session_of(([({"x": 0}, "A"), ({"x": 0}, "B")] + [({"x": 1}, "C")] * 3) * 3)
    assert "a tie with B" in [item.words for item in review(session.companion, session.timeline(), "tree")]


@pytest.mark.parametrize("name", ["lander.csv", "pacman-1.arff"])
def test_a_real_log_gives_a_short_list_that_leads_with_what_the_whole_companion_does(name):
    (path, entry), session = shared_log(name), Session()
    session.import_log(path, action=entry["action"], ignore=entry["ignore"])
    timeline, held_out = session.timeline(), HeldOutCompanions(session.companion)
    items = review(session.companion, timeline, "tree")
    assert 5 <= len(items) <= QUEUE_LENGTH and len({item.row for item in items}) == len(items)
    marks = [item.says.startswith("only if not trained on this pair: ") for item in items]
    assert marks == sorted(marks) and not marks[0] and items[0].reason == "mistake"
    assert marks[-1] or name != "lander.csv", "Its tree repeats nearly every pair that it learned from."
    for item, is_marked in zip(items, marks, strict=True):
        assert item.action == held_out.decide(timeline, "tree", item.row).action
        is_shared = item.action == timeline.decide(session.companion, "tree", item.row).action
        assert is_shared or is_marked
        assert item.reason != "mistake" or (is_shared != is_marked and item.action != timeline.action(item.row))


def dodging_play():
    """The player switches to Run one pair late at every turn, and in two stretches hides, which no feature explains."""
    rows = [({"near": row % 20 >= 10}, "Run" if row % 20 > 10 else "Walk") for row in range(400)]
    for row in (*range(42, 47), *range(243, 247)):
        rows[row] = rows[row][0], "Hide"
    return rows


def test_mistakes_that_recur_lead_the_list_and_slips_of_timing_are_left_out():
    session = session_of(dodging_play())
    items = review(session.companion, session.timeline(), "tree")
    (mistake,) = (item for item in items if item.reason == "mistake")
    assert items[0] is mistake and (mistake.action, mistake.words) == ("Walk", "the player did Hide (2 times)")
    assert mistake.rows.tolist() in (list(range(42, 47)), list(range(243, 247)))


@pytest.mark.parametrize(("health", "is_own"), [("hp", True), ("player.hitPoints", True), ("enemy_hp", False)])
def test_a_copied_action_that_costs_much_health_leads_the_list_until_it_is_corrected(health, is_own):
    walk = [({health: 100, "foe": "none"}, "Walk")] * 10
    small = [({health: 100 - 2 * step, "foe": "small"}, "Fight") for step in range(6)]
    big = [({health: 100 - 18 * step, "foe": "big"}, "Fight") for step in range(6)]
    session = session_of((walk + small + walk + big) * 6)

    def hurt():
        items = review(session.companion, session.timeline(), "tree")
        return [(place, i.action, i.words, i.row % 32, i.alike) for place, i in enumerate(items) if i.reason == "hurt"]

    assert hurt() == [(0, "Fight", f"{health} fell from 100 to 10", 26, 5)] * is_own
    session.add_rule("never", "Fight")
    assert not hurt()


@pytest.mark.parametrize("overrule", ["approve", "rule"])
def test_a_difference_that_the_designer_wants_is_no_mistake(overrule):
    session = session_of(dodging_play())
    if overrule == "rule":
        session.add_rule("never", "Hide")
    else:
        session.approve({"near": False}, "Walk", row=44, reach="state")
    assert "mistake" not in {item.reason for item in review(session.companion, session.timeline(), "tree")}


def ways(session, state, action, learner="tree"):
    return find_counterfactuals(action, session.explain(state, learner), session.companion)


def test_why_not_gives_the_smallest_change():
    session = session_of(ROWS)
    assert ways(session, RICH, "Wait") == [{"gold": 94.0}]
    (both,) = ways(session, HURT, "Build")
    assert both["gold"] == 95 and 29.5 < both["health"] <= 30.5
    assert session.classify(HURT | both | {"health": both["health"] - 0.1}) != "Build"


def test_why_not_knows_of_rules_verdicts_and_what_the_game_allowed():
    session = session_of(ROWS)
    session.add_rule("never", "Build", "zone = south")
    session.add_rule("always", "Dance", "gold >= 500 and armed = true")
    barred = obstacle("Build", session.explain(RICH), session.companion)
    assert barred == "Your rule says never Build when zone is south."
    assert [set(way) for way in ways(session, RICH, "Build")] == [{"zone"}]
    assert ways(session, RICH, "Dance") == [{"gold": 500.0, "armed": True}]
    withheld = session.companion.decide(HURT, allowed=("Heal",))
    assert find_counterfactuals("Wait", withheld, session.companion) == [] and "did not allow" in obstacle(
        "Wait", withheld, session.companion
    )


@pytest.mark.parametrize(("learner", "preset"), EVERY_MODEL)
def test_every_way_works_and_needs_all_its_changes(learner, preset):
    session, seen = session_of(ROWS, preset=preset), next(state for state, action in ROWS if action == "Heal")
    found = ways(session, seen, "Build", learner)
    assert found
    for way in found:
        assert session.classify(seen | way, learner) == "Build"
        assert all(session.classify(seen | way | {name: seen[name]}, learner) != "Build" for name in way)


@settings(max_examples=size(10, 25))
@given(awkward_rows, awkward_states)
def test_awkward_play_can_be_reviewed_and_asked_why_not(rows, states):
    session = session_of(rows)
    for learner in LEARNERS:
        assert len(review(session.companion, session.timeline(), learner)) <= QUEUE_LENGTH
        assert all(session.classify(states[0] | way, learner) == "B" for way in ways(session, states[0], "B", learner))


def test_what_no_companion_learned_from_is_unlike_for_the_whole_one_too():
    hoard, rows = RICH | {"gold": 9000.0}, ([(HURT, "Heal")] * 3 + [(RICH, "Build")] * 3) * 5
    asking = asked(session_of([*rows, (HURT, "Heal")]), [hoard])
    muting = session_of([*rows, (HURT, "Heal"), (hoard, "Build")])
    muting.mute(rows=[31])
    for session in (asking, muting):
        assert queue(session)["unlike"][0].says == "it has never seen gold over 180"
