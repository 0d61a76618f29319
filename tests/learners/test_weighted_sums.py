"""Weighted sums: when they are found, how they read, and what they do for play."""

import numpy as np
import pytest

from mimica import MimicError, Session
from mimica.analysis.why_not import find_counterfactuals
from mimica.data.derived import derived_named, renamed_feature, require_derived
from mimica.learners.tuning import tuned_on
from tests.made import play, session_of, table_of
from tests.made_momentum import flight, flights, flown, pilot

AHEAD = "height + 8 × rise"


def sums_of(companion):
    return [each.name for each in companion.derived()]


def test_it_finds_where_the_craft_will_be_and_is_right_where_the_player_never_went():
    session = flown()
    assert sums_of(session.companion) == [AHEAD] and len(session.companion.tree().leaves) <= 4
    assert f"Because {AHEAD} is" in session.explain({"height": 5, "rise": -2}).sentence
    far = [state for seed in range(50, 55) for state, _ in flight(pilot, seed, 40, start=60)]

    def errors():
        return sum(session.classify(state) != pilot(state) for state in far)

    with_sums = errors()
    session.configure(sums=False)
    assert not sums_of(session.companion) and errors() > 10 + with_sums


def test_a_plain_difference_is_preferred():
    places = np.random.default_rng(0).uniform(0, 100, (400, 3)).round(1).tolist()
    rows = [({"a": a, "b": b, "c": c}, "Left" if a < b else "Right") for a, b, c in places]
    assert sums_of(session_of(rows).companion) in (["a minus b"], ["b minus a"])


@pytest.mark.parametrize("noise", [0, 0.1, 1])
def test_plain_rules_and_noise_get_none(noise):
    rng = np.random.default_rng(0)
    rows = [(s, str(rng.choice(["Heal", "Build", "Wait"])) if rng.random() < noise else a) for s, a in play(1000)]
    assert not sums_of(session_of(rows).companion)


def test_the_paper_preset_has_none_and_an_ignored_number_or_a_clock_is_in_none():
    assert not sums_of(flown(preset="paper").companion)
    assert not any("rise" in name for name in sums_of(flown(ignore=["rise"]).companion))
    drifting = [({"frame": n, "x": n + n * 7 % 19}, "A" if n * 7 % 19 < 9 else "B") for n in range(300)]
    assert not sums_of(session_of(drifting).companion)


def test_a_held_out_companion_owes_its_sums_nothing_from_its_own_block():
    rows, companions = flights(5), []
    for flipped in (False, True):
        session = Session()
        for row, (state, action) in enumerate(rows):
            gusted = "Climb" if state["rise"] + 0.3 * state["wind"] > 0 else "Dive"
            session.add_pair(state, gusted if flipped and row < 100 else action)
            if row % 100 == 99:
                session.end_episode()
        session.train()
        companions.append(session.companion)
    assert sums_of(companions[0]) != sums_of(companions[1])
    assert sums_of(companions[0].holding_out(0)) == sums_of(companions[1].holding_out(0)) != []


def test_a_long_recordings_sums_are_found_again_only_now_and_then():
    counts = [tuned_on(pairs) for pairs in range(1, 5000)]
    assert all(pairs / 1.13 < used <= pairs for pairs, used in enumerate(counts, 1))
    assert len(set(counts[1000:])) < 15


def test_a_verdict_keeps_its_sum_when_the_learners_have_dropped_it():
    session, state = flown(), {"height": -4, "rise": -1, "wind": 0}
    session.reject(state, "Thrust", instead="Coast", reach=f"{AHEAD} < -10")
    session.configure(sums=False)
    assert [session.classify({"height": -30, "rise": rise}) for rise in (2, -2)] == ["Coast", "Coast"]
    assert session.classify({"height": -2, "rise": -0.5}) == "Thrust"


def test_why_not_changes_the_games_own_numbers():
    session = flown()
    ways = find_counterfactuals("Coast", session.explain({"height": -9, "rise": 0, "wind": 0}), session.companion)
    assert ways and all(way.keys() <= {"height", "rise"} for way in ways)
    assert all(session.classify({"height": -9, "rise": 0} | way) == "Coast" for way in ways)


def test_a_sum_can_be_typed_and_a_slip_is_named():
    columns = table_of(flights(1)).by_name
    assert require_derived("height + 8*rise - 0.50 * wind", columns) == "height + 8 × rise − 0.5 × wind"
    assert require_derived("height - rise", columns) == "height minus rise"
    with pytest.raises(MimicError, match="no number is called “rize”"):
        require_derived("height + 8 * rize", columns)


def test_a_sum_follows_its_numbers_names_and_can_have_a_title():
    names = {"height": "y", AHEAD: f"Ahead ({AHEAD})"}
    shown = renamed_feature(AHEAD, names)
    assert (shown, renamed_feature(shown, names)) == ("Ahead (y + 8 × rise)",) * 2
    assert renamed_feature(shown, {now: first for first, now in names.items()}) == AHEAD
    assert derived_named(f"Ahead ({AHEAD})", table_of(flights(1)).by_name).weights == (1, 8)


def test_a_companion_that_steers_by_sums_is_left_to_coast():
    session = flown(idle="Coast")
    assert session.companion.habits("tree").pace is None
    session.configure(sums=False)
    assert session.companion.habits("tree").pace.idle == "Coast"
