"""A sentence must be true of the state and the pairs that it describes."""

import itertools
import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mimica.data.conditions import OneOf, Range, all_hold, merge
from mimica.data.values import parse_number
from mimica.data.wording import action_label, condition_words, listing, percent, rounded
from tests.made import EVERY_MODEL, fit, play, reinforce, session_of

NUMBER = r"(−?[\d.]*\d(?:e[+−]\d+)?)"
CLAIMS = {
    rf"(\w+) is under {NUMBER}": lambda value, high: value < high,
    rf"(\w+) is {NUMBER} or more": lambda value, low: value >= low,
    rf"(\w+) is {NUMBER} to under {NUMBER}": lambda value, low, high: low <= value < high,
}


def claims_in(sentence, state):
    """Whether each claim about a number holds."""
    return [
        holds(state[name], *map(parse_number, bounds))
        for pattern, holds in CLAIMS.items()
        for name, *bounds in re.findall(pattern, sentence)
    ]


def test_a_range_of_whole_numbers_is_worded_by_the_numbers_in_it():
    session = session_of([({"ammo": n % 9, "speed": n % 7 / 2}, "AB"[n % 9 == 3]) for n in range(180)])
    switches = session.companion.label.switches

    def words(name, low, high, value=None):
        return condition_words(Range(name, low, high, closed=False), value=value, switches=switches)

    assert session.explain({"ammo": 3, "speed": 1}).sentence.startswith("Because ammo is 3. ")
    assert words("ammo", 3, 6) == words("ammo", 2.5, 5.5) == "ammo is 3 to 5"
    assert words("ammo", 3, 4, value=3.5) == "ammo is 3 to under 4"
    assert words("ammo", 3.2, 3.8) == "ammo is 3.2 to under 3.8"
    assert words("speed", 1, 2) == "speed is 1 to under 2"


@pytest.mark.parametrize(("learner", "preset"), [("tree", "default"), ("tree", "paper"), ("bayes", "default")])
def test_rounding_never_puts_a_value_on_the_wrong_side(learner, preset):
    rows = [({"x": 0.12 + n / 77777}, "ABC"[n // 100]) for n in range(300)]
    model = fit(learner, rows, preset)
    for state, _ in rows:
        claims = claims_in(model.decide(state).reason(str), state)
        assert claims and all(claims), model.decide(state).reason(str)


def test_not_true_is_false_only_for_a_boolean():
    moods = ["true", "false", "maybe", "false"] * 5
    tree = fit("tree", [({"ready": mood}, "Go" if mood == "true" else "Wait") for mood in moods])
    assert "ready is false or maybe" in tree.decide({"ready": "maybe"}).reason(str)
    tree = fit("tree", [({"ready": mood == "true"}, "Go" if mood == "true" else "Wait") for mood in moods])
    assert "ready is false" in tree.decide({"ready": False}).reason(str)
    assert "ready is true" in tree.decide({"ready": True}).reason(str)


def test_the_tree_counts_stretches_not_frames():
    runs = [(10.0, "Heal", 50), (90.0, "Wait", 30), (10.0, "Heal", 40), (90.0, "Wait", 30), (10.0, "Wait", 1)]
    tree = fit("tree", [({"health": health}, action) for health, action, n in runs for _ in range(n)])
    assert (
        tree.decide({"health": 12.0}).reason(str)
        == "Because health is under 50. The player chose Heal there 99% of the time, on 2 occasions."
    )


def test_missing_and_unseen_values_are_said_in_words():
    rows = [({"zone": zone}, zone.upper()) for zone in "ab" * 10]
    assert "zone is missing" in fit("tree", rows).decide({}).reason(str)
    assert "zone is z (never seen before)" in fit("tree", rows).decide({"zone": "z"}).reason(str)
    assert "no branch for when zone is z" in fit("tree", rows, "paper").decide({"zone": "z"}).reason(str)
    assert "never seen: zone" in fit("bayes", rows).decide({"zone": "z"}).reason(str)


@pytest.mark.parametrize("learner", ["tree", "knn", "bayes"])
def test_a_tie_is_called_a_tie(learner):
    assert "tie with B" in session_of([({"x": 1}, "A"), ({"x": 1}, "B")]).explain({"x": 1}, learner).sentence


@pytest.mark.parametrize(("learner", "preset"), EVERY_MODEL)
def test_the_player_is_not_credited_with_reinforcement(learner, preset):
    model = reinforce(fit(learner, [({"x": 1.0}, "Wait")], preset), [({"x": 1.0}, "Heal")] * 3)
    evidence = model.decide({"x": 1.0})
    assert evidence.action == "Heal"
    assert "the player" not in evidence.reason(str)


def test_this_very_state_means_equal():
    model = fit("knn", [({"x": float(n), "level": 1.0}, "AB"[n % 2]) for n in range(2)])
    assert model.decide({"x": 0.0, "level": 1.0}).reason(str) == (
        "Because the player chose A in this very state. The next closest moment differs."
    )
    assert "this very state" not in model.decide({"x": 0.0, "level": 2.0}).reason(str)


def test_the_neighbours_tally_is_right():
    model = fit("knn", play())
    for state, _ in play(40, seed=1):
        evidence = model.decide(state)
        if evidence.distances[0]:
            assert f"in {evidence.actions.count(evidence.action)} of the 5 most" in evidence.reason(str)


def test_a_bayes_contrast_sums_to_the_difference():
    model = fit("bayes", play())
    evidence = model.decide({"health": 20.0, "gold": 150.0, "zone": "moon"})
    for one, other in itertools.permutations(["Heal", "Build", "Wait"], 2):
        prior, contributions = evidence.contrast(one, other)
        difference = evidence.totals[evidence.code(one)] - evidence.totals[evidence.code(other)]
        assert prior + contributions.sum() == pytest.approx(difference)


bounds = st.sampled_from([-math.inf, 0.0, 1.0, 2.0, math.inf])
ranges = st.builds(Range, st.just("x"), bounds, bounds, st.booleans(), st.booleans())
groups = st.builds(OneOf, st.just("x"), st.lists(st.sampled_from("012")).map(tuple), st.booleans(), st.booleans())
presence = st.builds(OneOf, st.just("x"), st.just(()), st.booleans(), st.booleans())


@given(st.lists(ranges | presence, max_size=4) | st.lists(groups, max_size=4))
def test_merging_conditions_keeps_their_meaning(conditions):
    merged = merge(conditions)
    assert len(merged) <= 1
    for value in (None, -math.inf, -1.0, 0.0, 0.5, 1.0, 2.0, 3.0, math.inf):
        assert all_hold(merged, {"x": value}) == all_hold(conditions, {"x": value})


def test_small_wording():
    assert [percent(share) for share in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]
    assert [rounded(49.996), rounded(49.996, [50]), rounded(123456.7)] == ["50", "49.996", "123457"]
    assert listing(list("abcd"), most=3) == "a, b and 2 more"
    assert condition_words(Range("gold", 5, 9, closed=False, missing=True), True) == "gold is 5 to under 9 (or missing)"
    assert action_label("TRUE|false|true", "p1_up|p1_down|p1_fire") == "up + fire"
    assert action_label("3") == "Action 3"
