"""Merging two features, or two actions, when a game has changed."""

import json

import numpy as np
import pytest

from mimica import Session
from mimica.analysis.versions import compared_at, compared_from_session
from mimica.data.conditions import OneOf
from mimica.data.events import DRAFT, Rule
from mimica.data.play_events import DecisionRecord
from mimica.presentation.comparison import compare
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


def likely(session):
    return [tuple(each[:2]) for each in session.summary().likely_merges]


def test_two_renames_at_once_are_told_apart_and_an_unlike_newcomer_is_not_offered(tmp_path):
    session = Session()
    session.import_log(
        write(tmp_path / "a.jsonl", [({"hp": n, "gold": n * 7 % 160, "ammo": -5 - n % 3}, "A") for n in range(100)])
    )
    later = [({"coins": n * 11 % 160, "life": n * 3 % 100, "score": 9000 + n * 7 % 50}, "A") for n in range(100)]
    session.import_log(write(tmp_path / "b.jsonl", later))
    assert sorted(likely(session)) == [("gold", "coins"), ("hp", "life")]


@pytest.mark.parametrize(
    ("usual", "rare", "is_offered"),
    [
        *(("Attack", each, True) for each in ("Atack", "Attakc", "attack", "Attach", "Atttack")),
        *((*each, False) for each in (("Walk", "Talk"), ("MoveN", "MoveNE"), ("Spell 1", "Spell 11"), ("-1", "1"))),
    ],
)
def test_a_likely_typo_is_offered(usual, rare, is_offered):
    session = Session()
    for n in range(20):
        session.add_pair({"n": n % 3}, rare if n == 9 else usual)
    assert likely(session) == [(rare, usual)] * is_offered


def test_merges_and_removals_hold_for_every_character(tmp_path):
    session = Session()
    session.import_log(write(tmp_path / "monday.jsonl", day("hp", "Attack")))
    session.import_log(write(tmp_path / "idle.jsonl", [({"afk": 1}, "Idle")] * 5), character="ghost")
    session.import_log(write(tmp_path / "fighter.jsonl", day("health", "Atack", 1)), character="fighter")
    session.import_log(write(tmp_path / "healer.jsonl", day("health", "Mend", 1)), character="healer")
    session.add_rule("always", "Flee", "hp < 5", character="healer")
    session.remove_log("idle.jsonl")
    assert session.characters == ["fighter", "healer"] and likely(session) == [("hp", "health"), ("Atack", "Attack")]
    choices = {"names": {"hp": "health"}, "merge_actions": {"Atack": "Attack"}}
    preview = session.preview_columns(**choices)
    assert (preview.asked, preview.following) == (200, (1,)) and preview.changed >= 2
    session.choose_columns(**choices)
    assert [session.classify({"health": 1}, character=name) for name in session.characters] == ["Heal", "Flee"]
    assert session.classify({"hp": 91}, character="fighter") == "Attack" and not likely(session)


def test_a_feature_that_only_another_character_sends_was_not_renamed(tmp_path):
    session = Session()
    session.import_log(write(tmp_path / "monday.jsonl", day("ammo", "Attack")))
    session.import_log(write(tmp_path / "fighter.jsonl", day("ammo", "Attack", 1)), character="fighter")
    session.import_log(write(tmp_path / "healer.jsonl", day("mana", "Mend")), character="healer")
    assert likely(session) == []
    session.import_log(write(tmp_path / "later.jsonl", day("bullets", "Attack")), character="fighter")
    assert likely(session) == [("ammo", "bullets")]


def test_an_ignored_feature_that_was_renamed_is_offered_and_stays_ignored(week):
    week.choose_columns(ignore=["hp"])
    assert ("hp", "health") in likely(week)
    week.choose_columns(names={"hp": "health"})
    assert week.settings.ignore == ("health",)


def test_a_named_sum_follows(week):
    week.choose_columns(names={"hp + 2 * gold": "Worth"})
    week.add_rule("always", "Flee", "Worth < 5")
    week.choose_columns(names={"hp": "health"})
    assert week.rules[0].when[0].feature == "Worth (health + 2 × gold)"
    week.choose_columns(names={"Worth": "Value"})
    assert week.rules[0].when[0].feature == "Value (health + 2 × gold)"
    week.choose_columns(names={"Value": ""})
    assert week.rules[0].when[0].feature == "health + 2 × gold"
    assert [week.classify({name: 1, "gold": 1}) for name in ("hp", "health")] == ["Flee", "Flee"]


def test_merges_travel_with_the_teaching_and_a_removed_log_does_not(week, tmp_path):
    week.import_log(write(tmp_path / "idle.jsonl", [({"afk": n}, "Idle") for n in range(5)]))
    week.import_log(write(tmp_path / "friday.jsonl", day("health", "Attack")))
    week.mute(log="idle.jsonl")
    week.mute(rows=[105])
    week.add_rule("always", "Atack", "hp < 5")
    week.remove_log("idle.jsonl")
    week.choose_columns(names={"hp": "health"}, merge_actions={"Atack": "Attack"})
    week.save_teaching(saved := tmp_path / "teaching.jsonl")
    assert "idle" not in saved.read_text()
    other = Session()
    for name in ("idle", "monday", "tuesday", "friday"):
        other.import_log(tmp_path / f"{name}.jsonl")
    other.remove_log("idle.jsonl")
    other.merge_teaching(saved)
    assert other.summary().as_json() == week.summary().as_json() and other.classify({"health": 1}) == "Attack"
    assert [each.muted for each in other.sources()] == [0, 0, 15]
    other.import_log(tmp_path / "idle.jsonl")
    assert [each.muted for each in other.sources()] == [0, 0, 0, 15]


def test_a_rule_stored_with_a_long_label_of_the_previous_action_still_holds(tmp_path):
    (session := Session()).import_log(write(tmp_path / "play.jsonl", [({"x": n}, f"{n % 2:.18e}") for n in range(9)]))
    session.apply(Rule(DRAFT, "always", "Rest", (OneOf("previous action", (f"Action {1:.18e}",)),)))
    assert [session.classify({"x": 0, "previous action": f"{n:.18e}"}) == "Rest" for n in (0, 1)] == [False, True]


def test_a_version_from_before_a_merge_answers_as_it_did(week):
    def answers():
        before, timeline = compared_at(week, verdict.id, "tree"), week.timeline()
        rows = np.arange(len(timeline))
        alone = [timeline.decide(before.companion, "tree", row).action for row in rows.tolist()]
        assert timeline.answers(before.companion, "tree", rows).texts() == alone
        return alone

    verdict = week.reject({"hp": 10, "gold": 3}, "Heal", instead="Flee", reach="state")
    week.history.apply([DecisionRecord(1, 50, 1, "tree", {"hp": 2.0, "gold": 2.0}, "Heal", ())])
    then = answers()
    week.choose_columns(names={"hp": "health"})
    assert answers() == then
    before, timeline = compared_at(week, verdict.id, "tree"), week.timeline()
    what_if = timeline.decide(before.companion, "tree", 0, {"health": 90.0})
    assert what_if.state == {"hp": 90, "gold": 0, "health": None}
    assert not compare(before, before, timeline).caveats


@pytest.mark.parametrize("name", ["hp", "health"])
def test_another_session_is_compared_under_the_merged_name(week, tmp_path, name):
    (other := Session()).import_log(write(tmp_path / "other.jsonl", day(name, "Attack")))
    week.choose_columns(names={"hp": "health"})
    compared, timeline = compared_from_session(other, "other", "tree", week.companion), week.timeline()
    assert timeline.answers(compared.companion, "tree", np.array([0, 49, 50, 99])).texts() == ["Heal", "Attack"] * 2


def test_the_preview_of_new_names_finds_no_change(tmp_path):
    session = Session()
    session.import_log(write(tmp_path / "a.jsonl", day("hp", "Attack")))
    session.choose_columns(names={"hp": "health"})
    assert session.preview_columns(names={"health": "life"}).changed == 0


def test_a_verdict_holds_at_a_decision_that_recalled_a_merged_action(week):
    week.configure(derive=["previous action"])
    asked = {"health": 2.0, "gold": 2.0}
    week.history.apply([DecisionRecord(1, 100, 1, "tree", asked, "Heal", (), derived={"previous action": "Atack"})])
    week.choose_columns(merge_actions={"Atack": "Attack"})
    week.reject(week.timeline().state(100), "Heal", instead="Flee", reach="previous action = Attack", decision=1)
    week.reject(week.timeline().state(100), "Flee", instead="Hide", reach="state", decision=1)
    decision = week.timeline().decide(week.acting(), "tree", 100)
    assert (decision.state["previous action"], decision.action) == ("Attack", "Hide")


def test_a_rule_that_came_in_a_file_can_be_compared_with_the_time_before_it(week, tmp_path):
    week.add_rule("never", "Heal")
    week.save_teaching(tmp_path / "teaching.jsonl")
    (other := Session()).import_log(tmp_path / "monday.jsonl")
    other.merge_teaching(tmp_path / "teaching.jsonl")
    assert not compared_at(other, other.rules[0].id, "tree").companion.config.rules


def armed():
    session = Session()
    for n in range(30):
        session.add_pair({"gap": n}, {"weapon": ("fire", "flame", "ice")[n % 3], "fire": n < 9})
    session.train()
    return session


def test_merging_a_choices_value_leaves_alone_a_button_of_that_name():
    (session := armed()).add_rule("always", "fire=true")
    session.choose_columns(merge_actions={"fire": "flame"})
    assert session.explain({"gap": 27}).value["fire"] is True and session.rules[0].action == "fire=true"


def test_a_teammate_who_merged_two_values_the_other_way_round_clashes(tmp_path):
    mine, theirs = armed(), armed()
    mine.choose_columns(merge_actions={"ice": "flame"})
    theirs.choose_columns(merge_actions={"flame": "ice"})
    theirs.save_teaching(file := tmp_path / "theirs.jsonl")
    for side, kept in (("mine", "flame"), ("theirs", "ice")):
        mine.merge_teaching(file, side)
        assert set(mine.companion.layout.by_name["weapon"].values) == {"fire", kept}


def test_a_merge_is_saved_with_its_part_though_no_pair_that_has_the_part_is_left(tmp_path):
    (session := armed()).choose_columns(merge_actions={"ice": "flame"})
    session.remove_log("live run 1")
    session.save_teaching(file := tmp_path / "mine.jsonl")
    assert '"of": "weapon=ice"' in file.read_text()
