"""Features that the engine works out."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mimica import MimicError, Session
from mimica.analysis.why_not import find_counterfactuals
from mimica.data.derived import ACTIONS, SECONDS, STEPS, AgentHistory, derived_among, sum_values, with_derived
from mimica.data.pair_table import Mark, Pair, PairTable
from mimica.export import export
from mimica.learners.derived_candidates import related_differences
from tests.made import numbers, play_recorded, session_of, states_of, table_of

EVERY = (*ACTIONS, STEPS, SECONDS, "change in x", "y minus x")
ROUND = [({"x": 1.0}, "123"[n % 3]) for n in range(90)]
CHASE = [({"x": float(n * 7 % 23), "enemy x": float(n * 5 % 19)}, None) for n in range(400)]
CHASE = [(state, "Right" if state["enemy x"] > state["x"] else "Left") for state, _ in CHASE]


def derived_rows(pairs):
    table = PairTable.from_pairs(pairs)
    described = with_derived(table, derived_among(EVERY, table.by_name), str)
    return [[described.state(row)[name] for name in EVERY] for row in range(len(table))]


def test_each_agent_has_its_own_history_and_an_episode_ends_it():
    assert derived_rows(
        [
            Pair({"x": 0.1, "y": 5}, "A", 0, "p"),
            Pair({"x": 9}, "C", 0.5, "q"),
            Pair({"x": 0.3}, "A", 1, "p"),
            Pair({"x": 1}, "B", 3, "p"),
            Pair({"x": 7}, "D", 3, "p", marks=Mark.COMPANION.value),
            Pair({}, "B", 4, "p"),
            Pair({"x": 2}, "B", 5, "p", marks=Mark.STARTS_EPISODE.value),
        ]
    ) == [
        [None, None, None, None, None, None, 4.9],
        [None] * 7,
        ["A", None, None, 1, 1, 0.2, None],
        ["A", "A", None, 2, 3, 0.7, None],
        [None] * 7,
        ["B", "A", "A", 1, 1, None, None],
        [None] * 7,
    ]


pairs = st.builds(
    Pair,
    st.fixed_dictionaries({"x": st.none() | numbers, "y": numbers}),
    st.sampled_from("AB"),
    st.none() | st.floats(0, 99),
    st.sampled_from([None, "p"]),
    marks=st.sampled_from([0, 0, 0, Mark.STARTS_EPISODE.value]),
)


@settings(max_examples=100)
@given(st.lists(pairs, max_size=15))
def test_a_trail_recalls_just_what_the_columns_hold(rest):
    played, trails = [Pair({"x": 0.0, "y": 0.0}, "A"), *rest], {}
    derived = derived_among(EVERY, PairTable.from_pairs(played).by_name)
    for pair, wanted in zip(played, derived_rows(played), strict=True):
        trail = AgentHistory() if pair.marks else trails.get(pair.agent, AgentHistory())
        values = trail.recall(derived, pair.state, pair.t) | sum_values(derived, pair.state)
        assert [values[name] for name in EVERY] == wanted
        trails[pair.agent] = trail.after(pair.action, pair.state, pair.t)


@pytest.mark.parametrize("learner", ["tree", "knn", "bayes", "mlp"])
def test_in_play_the_previous_action_is_its_own_and_never_the_logs(learner):
    companion = session_of(ROUND, derive=["previous action"], follow_through=False).companion
    played = "".join(play_recorded(companion, table_of([({"x": 1.0}, "1")] * 9), learner))
    assert played in "123" * 4 and played == "".join(
        play_recorded(companion, table_of([({"x": 1.0}, "3")] * 9), learner)
    )


def test_a_difference_is_explained_like_any_feature_and_follows_its_parts():
    session = session_of(CHASE, derive=["enemy x minus x"])
    decision = session.explain({"x": 100, "enemy x": 103, "enemy x minus x": -5})
    assert decision.action == "Right" and decision.sentence.startswith("Because enemy x minus x is 1 or more.")
    for way in (ways := find_counterfactuals("Left", decision, session.companion)):
        assert set(way) <= {"x", "enemy x"} and session.classify(decision.state | way) == "Left"
    assert {"enemy x": 100} in ways


def test_ignoring_a_feature_also_drops_what_is_made_of_it():
    session = session_of(CHASE, derive=["enemy x minus x", "change in x"], ignore=["enemy x"])
    assert list(session.companion.model("tree").training.pairs.by_name) == ["x", "change in x"]
    session.configure(ignore=["change in x"])
    assert list(session.companion.model("tree").training.pairs.by_name) == ["x", "enemy x", "enemy x minus x"]


def test_a_verdict_with_a_history_holds_for_that_history_and_outlives_the_setting_and_new_names():
    session = session_of(ROUND, derive=["previous action", "change in x"])
    after = [{"x": 1, "previous action": code, "change in x": 0} for code in (1, 2, 3)]
    assert session.explain(after[0]).sentence.startswith("Because previous action is Action 1.")
    session.reject(after[0], 2, instead="Jump")
    assert [session.classify(state) for state in after] == ["Jump", "3", "1"]
    session.choose_columns(names={"x": "across"}, action_names={"1": "Fire"})
    assert session.settings.derive == ("previous action", "change in across")
    assert [session.classify(state) for state in after] == ["Jump", "3", "1"]
    assert session.classify({"across": 1, "previous action": "Fire", "change in across": 0}) == "Jump"
    session.configure(derive=[], follow_through=False)
    assert play_recorded(session.companion, states_of([{"across": 1.0}] * 3)) == ["1", "Jump", "1"]


def test_a_verdict_without_a_history_holds_whatever_the_history():
    session = session_of(ROUND, derive=["previous action"])
    session.reject({"x": 1}, 2, learner="mlp-recurrent")
    for learner in ("tree", "mlp-recurrent"):
        assert "2" not in play_recorded(session.companion, states_of([{"x": 1.0}] * 30), learner)


def test_a_rule_can_name_a_derived_feature():
    session = session_of([(state, "Left") for state, _ in CHASE], derive=[STEPS])
    session.add_rule("always", "Rest", f"{STEPS} >= 3")
    assert play_recorded(session.companion, states_of([CHASE[0][0]] * 5)) == ["Left", "Left", "Left", "Rest", "Left"]


def test_derived_features_are_neither_exported_nor_counted_as_recorded(tmp_path):
    session = session_of(CHASE, derive=["change in x"])
    export(session.companion, tmp_path / "out.jsonl")
    assert "change" not in (tmp_path / "out.jsonl").read_text() and len(session.summary().features) == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("previos action", "Did you mean “previous action”"),
        ("change in enemy_x", "no number is called “enemy_x”. Did you mean “enemy x”"),
        ("x minus mood", "no number is called “mood”"),
        ("x", "the game's own"),
    ],
)
def test_a_name_that_describes_nothing_is_refused(name, message):
    session = Session()
    session.add_pair({"x": 1, "enemy x": 2, "mood": "calm"}, "A")
    with pytest.raises(MimicError, match=message):
        session.configure(derive=[name])


@pytest.mark.parametrize(
    ("names", "wanted"),
    [
        (["enemy.x", "enemy.y", "x", "y"], ["enemy.x minus x", "enemy.y minus y"]),
        (["bossPosX", "playerPosX", "playerVelX", "mapSizeX"], ["bossPosX minus playerPosX"]),
        (["foe_posx", "own_posx", "foe hp", "own hp"], ["foe_posx minus own_posx", "foe hp minus own hp"]),
        (["obs_0", "obs_1", "column 1", "column 2", "max", "box"], []),
    ],
)
def test_related_features_are_found_by_their_names(names, wanted):
    found = related_differences(table_of((dict.fromkeys(names, float(n)), "A") for n in range(3)))
    assert [each.name for each in found] == wanted


def test_a_games_own_previous_action_keeps_its_rules_under_new_names():
    session = session_of([({"previous action": "AB"[n % 2]}, "BA"[n % 2]) for n in range(20)])
    session.add_rule("never", "B", "previous action = A")
    for choices in ({"action_names": {"A": "Attack"}}, {"names": {"previous action": "last"}}):
        session.choose_columns(**choices)
        assert session.classify({"previous action": "A"}) == "A"


def test_an_action_may_be_given_the_name_that_another_was_recorded_with():
    session = session_of(
        [({"x": 1.0}, "ABC"[n % 3]) for n in range(60)], derive=["previous action"], follow_through=False
    )
    session.choose_columns(action_names={"A": "B", "B": "Block"})
    assert [session.timeline().decide(session.companion, "tree", row).action for row in (1, 2, 3)] == ["B", "C", "A"]
    assert "".join(play_recorded(session.companion, states_of([{"x": 1.0}] * 6))) in "ABC" * 3
