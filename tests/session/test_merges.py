"""Merging two features, or two actions, when a game has changed."""

import json

import pytest

from mimica import Session
from mimica.util.errors import MimicError


def write(path, rows):
    path.write_text("".join(json.dumps({"state": state, "action": action}) + "\n" for state, action in rows))
    return path


def day(name, attack, start=0):
    return [({name: n, "gold": n % 7}, "Heal" if n < 30 else attack) for n in range(start, 100, 2)]


@pytest.fixture
def week(tmp_path):
    """Monday has hp and Attack, and Tuesday has health and Atack."""
    with Session.open(tmp_path / "week.mimic", create=True) as session:
        session.import_log(write(tmp_path / "monday.jsonl", day("hp", "Attack")))
        session.import_log(write(tmp_path / "tuesday.jsonl", day("health", "Atack", 1)))
        yield session


def test_merged_features_are_one_under_either_name_until_undone(week):
    week.add_rule("always", "Flee", "hp < 5")
    week.configure(derive=["change in hp", "hp minus gold"])
    assert [each.verdict.id for each in week.check() if each.reason] == [1]
    week.choose_columns(names={"hp": "health"})
    assert [each.name for each in week.summary().features] == ["health", "gold"]
    assert not week.companion.recorded.by_name["health"].has_missing
    assert week.settings.derive == ("change in health", "health minus gold")
    assert not any(each.reason for each in week.check())
    states = [{"hp": 2}, {"health": 2}, {"hp": 2, "health": None}, {"health": 2, "hp": 20}, {"hp": 2, "health": 20}]
    assert [week.classify(state) for state in states] == ["Flee"] * 4 + ["Heal"]
    week.undo()
    assert [each.name for each in week.summary().features] == ["hp", "gold", "health"]
    assert week.rules[0].when[0].feature == "hp"


@pytest.mark.parametrize("reach", ["state", "proposed"])
@pytest.mark.parametrize("name", ["hp", "health"])
def test_a_verdict_given_while_they_were_apart_holds_under_both_names(week, name, reach):
    week.reject({name: 10, "gold": 3}, "Heal", instead="Flee", reach=reach)
    week.choose_columns(names={"hp": "health"})
    assert [week.classify({each: 10, "gold": 3}) for each in ("hp", "health")] == ["Flee", "Flee"]
    assert week.classify({"health": 90, "gold": 6}) != "Flee"


def test_merges_chain_turn_round_and_come_apart(week, tmp_path):
    week.import_log(write(tmp_path / "friday.jsonl", day("life", "Strike")))
    week.choose_columns(names={"hp": "health"}, merge_actions={"Atack": "Attack"})
    week.choose_columns(names={"health": "life"}, merge_actions={"Attack": "Strike"})
    assert week.companion.feature_names == ("life", "gold")
    assert week.summary().actions == {"Strike": 105, "Heal": 45}
    assert {week.classify({name: 80}) for name in ("hp", "health", "life")} == {"Strike"}
    week.choose_columns(names={"life": "health"}, merge_actions={"Strike": "Attack"})
    assert week.companion.feature_names == ("health", "gold")
    assert week.summary().actions == {"Attack": 105, "Heal": 45}
    week.choose_columns(names={"hp": "hp"}, merge_actions={"Atack": "Atack"})
    assert week.companion.feature_names == ("hp", "gold", "health") and "Atack" in week.summary().actions


def test_kinds_may_differ_only_if_no_value_is_lost(tmp_path):
    session = Session()
    session.import_log(write(tmp_path / "a.jsonl", [({"armed": n > 1, "size": "big"}, "A") for n in range(4)]))
    session.import_log(write(tmp_path / "b.jsonl", [({"weapons": n, "height": n}, "B") for n in range(4)]))
    for names, cause in (({"size": "height"}, "“big”"), ({"weapons": "armed"}, "“2”")):
        with pytest.raises(MimicError, match=f"cannot be merged.*{cause}"):
            session.choose_columns(names=names)
    session.choose_columns(names={"armed": "weapons"})
    assert session.companion.recorded.by_name["weapons"].data.tolist() == [0, 0, 1, 1, 0, 1, 2, 3]


def test_teaching_follows_a_merged_action(week):
    week.configure(derive=["previous action"])
    week.add_rule("never", "Atack", "gold > 5")
    week.add_rule("always", "Flee", "previous action = Atack and gold < 1")
    week.reject({"health": 81, "gold": 4}, "Atack", instead="Attack")
    week.choose_columns(merge_actions={"Atack": "Attack"})
    assert week.summary().actions == {"Attack": 70, "Heal": 30}
    assert week.classify({"hp": 90, "gold": 6}) == "Heal"
    assert (week.verdicts[0].verdict, week.verdicts[0].action) == ("approve", "Attack")
    week.choose_columns(action_names={"Attack": "Hit"})
    agent = week.agent()
    assert agent.act({"health": 90, "gold": 3}, allowed=["Atack", "Heal"]).action == "Attack"
    assert agent.act({"health": 90, "gold": 0}).action == "Flee"


@pytest.mark.parametrize("old", ["Swrod", "weapon=Swrod"])
def test_a_value_of_one_part_is_merged(tmp_path, old):
    weapons = ["Sword", "Swrod", "Bow"]
    rows = [({"n": n}, {"steer": n / 61, "weapon": weapons[n // 20], "fire": n % 2 == 0}) for n in range(60)]
    session = Session()
    session.import_log(write(tmp_path / "pad.jsonl", rows))
    session.add_rule("always", "weapon=Swrod", "n > 55")
    session.choose_columns(merge_actions={old: "Sword"})
    assert session.companion.layout.by_name["weapon"].values == ("Sword", "Bow")
    assert [session.explain({"n": n}).value["weapon"] for n in (30, 50, 58)] == ["Sword", "Bow", "Sword"]


def test_a_held_key_is_merged(tmp_path):
    keys = [["Jump"], ["Jmup", "Run"], ["Jump", "Run"], []]
    session = Session()
    session.import_log(write(tmp_path / "keys.jsonl", [({"n": n}, keys[n // 10]) for n in range(40)]))
    session.choose_columns(merge_actions={"Jmup": "Jump"})
    assert session.explain({"n": 15}).value == ["Jump", "Run"] and len(session.summary().actions) == 3


def test_an_unknown_action_is_refused_with_a_suggestion(week):
    with pytest.raises(MimicError, match=r"no action “Heel”.*Heal"):
        week.choose_columns(merge_actions={"Heel": "Attack"})
