"""A shipped companion that goes on learning. Each language plays all the scripts once, in one process."""

import functools
import json
import math
import random
from pathlib import Path

import pytest

from mimica import Session
from tests.clients.godot import godot_command
from tests.made import play
from tests.runtimes.learning import (
    FINISH,
    HOLD,
    LOAD,
    SAVE,
    actions_in,
    asks,
    at_once,
    exported,
    held,
    match,
    pairs,
    results,
    saved_pairs,
    session_from,
    start,
)
from tests.runtimes.players import LANGUAGES, run

FROZEN = Path(__file__).parents[1] / "fixtures" / "companions"
LEARNERS = ("tree", "knn", "bayes", "mlp")
EXPLAINED = ("format-1", "format-1-paper", "format-2-axes")
PROBLEMS = {"type": "problems"}


def restyled(rows):
    """Another player, who goes by the two features that the first did not, and has an action of their own."""
    return [(s, "Taunt" if s["zone"] == "east" else "Build" if s["armed"] else "Heal") for s, _ in rows]


def padded(count, seed, turn):
    """A stick that follows x, one way or the other, and a button that goes by a slanted line."""
    dice = random.Random(seed)
    states = [{name: round(dice.uniform(-1, 1), 3) for name in "xyz"} for _ in range(count)]
    return [(s, {"steer": round(turn * s["x"] ** 3, 2), "fire": s["y"] + turn * 2 * s["z"] > 0}) for s in states]


def with_more_parts(rows):
    """The same play, with a button and an axis that the shipped companion never saw."""
    return [(state, {"dash": state["x"] > 0.3, **action, "aim": state["z"]}) for state, action in rows]


def zigzag(count, actions):
    """Nothing in the state says what comes next. Only the previous action does."""
    return [({"noise": place % 5}, actions[place % 3]) for place in range(count)]


def leaning(count, reach):
    """A cart that moves smoothly, with a pole that leans up to so far."""
    dice = random.Random(count)
    draws = ((dice.uniform(-reach, reach), dice.uniform(0, 100)) for _ in range(count))
    return [
        {"x": round(math.sin(at / 10), 3), "lean": round(lean, 3), "health": round(health)}
        for at, (lean, health) in enumerate(draws)
    ]


FIRST, OTHER, FRESH = play(600), restyled(play(300, 1)), restyled(play(60, 2))
USUAL = play(60, 2)
HEALTHY = [row for row in play(150, 3) if row[0]["health"] > 50]
HURT = [row for row in play(100, 3) if row[0]["health"] < 42]
DANCES = [(state | {"health": 90 + state["health"] / 10}, "Dance") for state, _ in play(66, 4)]
JUDGED = {"health": 80.5, "gold": 150.0, "zone": "north", "armed": True}
PAD = padded(60, 2, -1)
STEERED = [
    (state, "Heal" if state["health"] < 30 else "Left" if state["lean"] < 0 else "Right") for state in leaning(300, 1)
]
CONTRARY = [(state, "Right" if state["lean"] < 0 else "Left") for state in leaning(150, 0.2) if state["health"] > 40]
TILTED = [({"x": 0.5, "lean": 0.9, "health": 80.0}, "Left"), ({"x": 0.5, "lean": 0.1, "health": 5.0}, "Heal")]
SLIPS = [(state, "Wait" if place % 3 == 0 else action) for place, (state, action) in enumerate(play(100, 6))]
MORE_PARTS = with_more_parts(padded(200, 1, 1))
CORNERS = [({"x": x, "y": y, "z": 0.0}, None) for x in (0.5, -0.5) for y in (0.5, -0.5)]
SCOUTED = [(state | {"noise": place % 7}, action) for place, (state, action) in enumerate(FRESH)]
COUNTED = [({"keys": keys}, "Open" if keys == 3 else "Look" if keys < 7 else "Go") for keys in list(range(1, 9)) * 12]


def sticks(x, z):
    return {"steer": round(x**3, 2), "aim": round(z**3, 2)}


def playing(choose, count=80):
    return [(state, choose(**state)) for state, _ in padded(count, 3, 1)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learning")
    secrets = [(state | {"name": f"secret {place % 2}"}, action) for place, (state, action) in enumerate(FIRST)]
    session = session_from(secrets, folder, ignore=["name"])
    made = {learner: exported(session, learner, folder) for learner in LEARNERS}
    session.add_rule("never", "Taunt", "health < 20")
    made["ruled"] = exported(session, "tree", folder)
    session = session_from(padded(300, 0, 1), folder)
    made["pad"] = exported(session, "tree", folder)
    session.add_rule("never", "fire=true", "x > 0.6")
    made["ruled pad"] = exported(session, "tree", folder)
    made["steered"] = exported(session_from(STEERED, folder), "tree", folder)
    made["updated"] = exported(
        session_from([(s | {"noise": n % 7}, a) for n, (s, a) in enumerate(FIRST)], folder), "tree", folder
    )
    made["sticks"] = exported(session_from(playing(lambda x, y, z: sticks(x, z)), folder), "tree", folder)
    session = session_from(playing(lambda x, y, z: {"move": "Hit" if x > 0 else "Run", "slot": int(y > 0)}), folder)
    session.add_rule("never", "Hit|1", "x > 0")
    made["slots"] = exported(session, "tree", folder)
    made["counted"] = exported(session_from(COUNTED, folder), "tree", folder)
    by_others = [(state | {"noise": place % 5}, "AB"[place % 5 > 2]) for place, (state, _) in enumerate(COUNTED)]
    for name, rows in (("coded", COUNTED), ("uncoded", by_others)):
        made[name] = exported(session_from(rows, folder, kinds={"keys": "category"}), "tree", folder)
    made["keys"] = exported(session_from(playing(lambda x, y, z: ["A", "W"][x > 0 :]), folder), "tree", folder)
    listed = [({"foes": [1.5] * (place % 3)}, "Hit") for place in range(12)]
    made["listed"] = exported(session_from(listed, folder), "tree", folder)
    session = session_from(zigzag(60, "ABC"), folder)
    session.configure(derive=["previous action"])
    return made | {"history": exported(session, "tree", folder)}


def explained(name):
    messages = map(json.loads, (FROZEN / f"{name}-play.jsonl").read_bytes().splitlines())
    return [message | {"explain": True} for message in messages if message["type"] == "ask"][:60]


def scripts(files):
    frozen = (FROZEN / "learned-1.jsonl").read_text(encoding="utf-8")
    with_secret = [(state | {"name": "secret 0"}, action) for state, action in OTHER]
    ask = {"type": "ask", "state": JUDGED, "explain": True}
    hurt, near = ask | {"state": JUDGED | {"health": 5}}, ask | {"state": JUDGED | {"health": 80.6}}
    taught = at_once(pairs(OTHER))
    jumps = playing(lambda x, y, z: "Respawn" if x > 0 else sticks(x, z) | {"jump": y > 0})
    crowds = [({"foes": [1.5] * count}, "Run" if count > 5 else "Hide") for count in (4, 7) * 20]
    lone, flee = ask | {"state": {"health": 80.5}}, {"type": "reject", "instead": "Flee"}
    # A script with no start goes on from the one before.
    return {
        **{name: start(files[name]) + taught + asks(FRESH, explain=True) for name in ("knn", "bayes", "mlp")},
        "tree": start(files["tree"]) + pairs(with_secret) + asks(FRESH, explain=True),
        "save": [FINISH, SAVE, *asks(FRESH + USUAL)],
        "load": [*start(files["tree"]), LOAD, PROBLEMS, SAVE, *asks(FRESH + USUAL)],
        "forget": [{"type": "forget"}, *asks(USUAL, explain=True)],
        "other export": [*start(files["bayes"]), HOLD, LOAD, *asks(FRESH)],
        "while loading": [*pairs(FRESH[:1]), SAVE],
        "other game": [*start(files["steered"]), *at_once(pairs(CONTRARY)), SAVE, LOAD | {"text": frozen}, SAVE],
        "contrary": asks(TILTED),
        "slips": [*start(), *at_once(pairs(FIRST[:100] + SLIPS)), {"type": "episode"}, SAVE],
        "new style": [*at_once(pairs(OTHER[:110])), SAVE, *asks(FRESH)],
        "discarded": [{"type": "episode", "discard": True}, SAVE],
        "no file": start() + asks(FRESH[:1]) + taught + asks(FRESH),
        "version 1": start(FROZEN / "format-1.json") + at_once(pairs(OTHER[:100])) + asks(FRESH),
        "same": start(files["tree"]) + at_once(pairs(play(50, 5))) + asks(USUAL, explain=True),
        "unshown": start(files["tree"]) + at_once(pairs(restyled(HEALTHY))) + asks(HEALTHY + HURT),
        "new action": start(files["bayes"]) + at_once(pairs(FIRST + DANCES[:36])) + asks(DANCES[36:] + HURT),
        "history": start(files["history"]) + at_once(pairs(zigzag(60, "CBA"))) + asks(zigzag(9, "CBA")),
        "pad": start(files["pad"]) + at_once(pairs(padded(400, 1, -1))) + asks(PAD, explain=True),
        "pad, no file": [*start(), *held(pairs(padded(400, 1, -1))), SAVE, *start(), LOAD, *asks(PAD)],
        "pad verdict": [*asks(PAD[:1]), {"type": "reject", "instead": {"steer": 0.125}}, *asks(PAD[:1])],
        "new parts": [
            *(*start(files["ruled pad"]), PROBLEMS, *held(pairs(MORE_PARTS)), PROBLEMS, SAVE),
            *(*start(files["ruled pad"]), LOAD, *asks(PAD, explain=True)),
        ],
        "new part verdict": [*asks(PAD[:1]), {"type": "reject", "instead": {"dash": True}}, *asks(PAD[:1])],
        "renamed": [
            *(*start(files["ruled pad"]), PROBLEMS, *asks([({"x": None, "y": 0, "z": 0, "w": 0}, 0)] * 100)),
            *(*start(files["ruled pad"]), *asks([({"across": 1, "y": 0, "z": 0}, 0)] * 110), PROBLEMS),
        ],
        "verdicts": [
            *(*start(files["ruled"]), ask, {"type": "reject", "instead": "Taunt"}, ask, near, SAVE),
            *(hurt, {"type": "reject", "instead": "Taunt"}, hurt, *start(files["ruled"]), LOAD, ask),
            *({"type": "reject"}, ask),
        ],
        "ruled": start(files["ruled"]) + taught + asks([(JUDGED | {"zone": "east", "health": 9}, 0)], explain=True),
        "updated": [
            *(*start(files["tree"]), *taught, ask, flee, SAVE, *start(files["updated"]), LOAD, SAVE),
            *(*start(files["updated"]), LOAD, ask | {"state": JUDGED | {"noise": 2}}, *asks(SCOUTED)),
        ],
        "coded": [
            *(*start(files["coded"]), *held(pairs(COUNTED)), *asks(COUNTED[:1]), flee, SAVE),
            *(*start(files["uncoded"]), LOAD, *asks(COUNTED[:8])),
        ],
        "lone": [*start(), *at_once(pairs(FIRST[:60])), lone, flee, lone, ask, SAVE, *start(), LOAD, lone, ask],
        "sticks": [*start(files["sticks"]), *asks(CORNERS), *at_once(pairs(jumps)), *asks(CORNERS), SAVE],
        "sticks again": [LOAD, *asks(CORNERS), {"type": "forget"}, *asks(CORNERS)],
        "slots": [
            *start(files["slots"]),
            *at_once(pairs(playing(lambda x, y, z: {"move": "Hit", "slot": 1 if y > 0 else 2, "dash": True}))),
            *asks(CORNERS),
        ],
        "listed": [
            *start(files["listed"]),
            *held(pairs(crowds, t=1.7e9 + 0.125)),
            SAVE,
            LOAD,
            FINISH,
            *asks(crowds[:2]),
        ],
        **{
            name: [*opening, *asks([*COUNTED[2:4], COUNTED[7], ({"keys": 3.25}, None)], explain=True)]
            for name, opening in (
                ("counted", start(files["counted"])),
                ("counted, no file", start() + at_once(pairs(COUNTED))),
            )
        },
        "keys": start(files["keys"]) + asks(CORNERS[-1:], explain=True),
        "capped": [*start(), {"type": "max_pairs", "pairs": 40}, *held(pairs(FIRST[:60] + OTHER[:40])), SAVE],
        **{name: start(FROZEN / f"{name}.json") + explained(name) for name in EXPLAINED},
        "frozen": [*start(), LOAD | {"text": frozen}, *asks(FRESH)],
        "damaged": [PROBLEMS, LOAD | {"text": "\x01 no save"}, *asks(FRESH)],
        "cut": [LOAD | {"text": frozen[: len(frozen) * 2 // 3]}, PROBLEMS, *asks(FRESH)],
    }


@pytest.fixture(scope="module")
def played_in(files):
    return functools.cache(lambda language: results(language, scripts(files)))


@pytest.fixture
def ran(language, played_in):
    return played_in(language)


def reasons(own, count):
    return [each.value[2] for each in own[-count:]]


@pytest.mark.parametrize(
    ("learner", "words"),
    [("tree", "zone is east"), ("knn", "of the 5 most similar"), ("bayes", "the likeliest"), ("mlp", "zone is east")],
)
def test_it_takes_up_another_style_and_says_so(ran, learner, words):
    assert match(ran[learner], FRESH) >= 0.95
    taunts = [reason for reason in reasons(ran[learner], len(FRESH)) if reason.startswith("Taunt")]
    assert taunts and all("learned in this game" in reason and words in reason for reason in taunts)


@pytest.mark.parametrize("name", ["no file", "version 1", "other export", "frozen", "damaged", "cut"])
def test_it_learns_whatever_it_starts_from(ran, name):
    # The frozen companion has rules and verdicts of its own.
    assert match(ran[name], FRESH) >= (0.7 if name == "version 1" else 0.95)


def test_with_nothing_learned_it_has_no_answer(ran):
    assert ran["no file"][1].value[0] is None


@pytest.mark.parametrize("name", ["same", "forget"])
def test_the_shipped_learner_answers_unless_the_player_differs(ran, name):
    assert match(ran[name], USUAL) == 1
    assert "Heal, because health is under 29.8." in (said := reasons(ran[name], len(USUAL)))
    assert not any("this game" in reason for reason in said)


def test_what_the_player_never_showed_stays_as_shipped(ran):
    assert match(ran["unshown"], HURT) >= 0.97
    assert match(ran["unshown"][: -len(HURT)], restyled(HEALTHY)) >= 0.95


def test_a_few_dozen_pairs_of_a_new_action_outweigh_older_ones(ran):
    assert match(ran["new action"][: -len(HURT)], DANCES[36:]) >= 0.8
    assert "Dance" not in actions_in(ran["new action"], len(HURT))


def test_it_learns_from_the_players_own_history(ran):
    assert "".join(actions_in(ran["history"], 6)) in "CBACBACBA"


@pytest.mark.parametrize("name", ["pad", "pad, no file"])
def test_it_learns_a_stick_and_a_button(ran, name):
    both = list(zip((each.value[1] for each in ran[name][-len(PAD) :]), (action for _, action in PAD), strict=True))
    assert sum(abs(got["steer"] - wanted["steer"]) for got, wanted in both) / len(PAD) < 0.05
    assert sum(got["fire"] is wanted["fire"] for got, wanted in both) >= len(PAD) - 2


def test_a_part_that_the_file_lacks_keeps_the_actions_shape_and_the_designers_rule(ran):
    values = [each.value[1] for each in ran["new parts"][-len(PAD) :]]
    both = list(zip(values, (state["x"] for state, _ in PAD), strict=True))
    assert all(set(value) == {"steer", "fire", "dash"} for value in values)
    assert sum(value["dash"] is (x > 0.3) for value, x in both) >= len(PAD) - 3
    assert {value["fire"] for value, x in both if x > 0.6} == {False}
    [problem], save = (each.value for each in ran["new parts"][-len(PAD) - 4 :][:2])
    assert "no axis for aim" in problem
    assert [json.loads(line)["action"] for line in save.splitlines()[1:]] == [action for _, action in MORE_PARTS]
    before, _, after = (each.value for each in ran["new part verdict"])
    assert after[1] == before[1] | {"dash": True}


def values_in(own):
    return [each.value[1] for each in own if type(each.value) is list]


def test_a_file_of_only_axes_learns_a_button_and_a_word_and_forgets_them(ran):
    shipped, learned = values_in(ran["sticks"])[:4], values_in(ran["sticks"])[4:]
    assert learned == ["Respawn", "Respawn", shipped[2] | {"jump": True}, shipped[3] | {"jump": False}]
    assert values_in(ran["sticks again"]) == learned + shipped


def test_a_barred_action_stays_barred_with_a_new_part_and_a_third_value_is_no_button(ran):
    barred, *others = values_in(ran["slots"])
    assert (barred["move"], barred["slot"]) != ("Hit", 1)
    assert others == [{"move": "Hit", "slot": slot, "dash": True} for slot in (2, 1, 2)]


def test_pairs_and_verdicts_outlast_an_export_with_a_new_feature(ran):
    assert ran["updated"][-len(SCOUTED) - 1].value[2].endswith("because the player rejected Build here.")
    assert match(ran["updated"], SCOUTED) >= 0.95


def test_they_outlast_an_export_that_reads_a_code_as_a_number(ran):
    assert actions_in(ran["coded"], 8) == ["Flee", *(action for _, action in COUNTED[1:8])]


def test_a_verdict_where_a_feature_is_missing_holds_only_there(ran):
    assert values_in(ran["lone"])[1:] == ["Flee", "Build"] * 2


def test_a_save_keeps_the_length_of_a_long_list_and_the_time_of_day(ran):
    assert values_in(ran["listed"]) == ["Hide", "Run"]
    assert json.loads(ran["listed"][-5].value.splitlines()[1])["t"] == 1.7e9 + 0.125


@pytest.mark.parametrize("name", ["counted", "counted, no file"])
def test_a_reason_gives_whole_numbers_as_the_window_does(ran, name):
    *said, fraction = (reason.partition("because keys is ")[2] for reason in reasons(ran[name], 4))
    assert said == ["3.", "from 4 to 6.", "at least 7."] and " to under " in fraction


def test_a_reason_names_held_keys(ran):
    assert ran["keys"][-1].value[2].startswith("A + W, because")


def test_a_renamed_feature_is_reported_once_and_a_blank_one_is_not(ran):
    [problem] = ran["renamed"][-1].value
    assert problem.startswith("The companion uses x, which no state has had, and does not know across.")


def test_it_finds_a_weighted_sum(ran):
    assert any(" × y is " in reason for reason in reasons(ran["pad"], len(PAD)))


def test_a_players_verdict_holds_in_its_state_below_the_designers_rules(ran):
    answers = [each.value for each in ran["verdicts"] if isinstance(each.value, list)]
    assert [each[0] for each in answers[:6]] == ["Build", "Taunt", "Build", "Heal", "Build", "Taunt"]
    assert answers[1][2] == "Taunt, because the player rejected Build here."
    assert answers[6][0] not in ("Taunt", "Build")
    assert "because of the designer's rule: never Taunt when health" in ran["ruled"][-1].value[2]
    before, _, after = (each.value for each in ran["pad verdict"])
    assert after[1] == before[1] | {"steer": 0.125}


def test_a_save_gives_the_same_decisions_and_the_same_save(ran):
    count = len(FRESH + USUAL)
    assert actions_in(ran["load"], count) == actions_in(ran["save"], count)
    assert [each.value for each in ran["load"][1:4]] == ["", [], ran["save"][1].value]


def test_a_save_opens_in_mimic_and_has_no_ignored_column(ran, files, tmp_path):
    (tmp_path / "learned.jsonl").write_text(text := ran["save"][1].value, encoding="utf-8")
    session = Session()
    assert session.import_log(tmp_path / "learned.jsonl") == []
    table = session.companion.recorded
    assert [(table.state(row), table.action_at(row)) for row in range(len(table))] == OTHER
    assert "secret" not in text and "north" not in (shipped := files["tree"].read_text(encoding="utf-8"))
    assert "secret" not in shipped and '"sent_name":"name"' not in shipped


def test_a_damaged_save_is_reported(ran):
    assert "keeps what it had learned" in ran["damaged"][1].value
    [problem] = ran["cut"][1].value
    assert ran["cut"][0].value == "" and "is damaged at line" in problem and "The rest were loaded" in problem


def test_a_change_of_style_sets_older_pairs_aside_unless_its_episode_is_discarded(ran):
    assert saved_pairs(ran["slips"][-1]) == FIRST[:100] + SLIPS
    kept = saved_pairs(ran["new style"][-len(FRESH) - 1])
    assert 100 <= len(kept) <= 115 and kept[-100:] == OTHER[10:110]
    assert match(ran["new style"], FRESH) == 1
    assert ran["discarded"][-1].value == ran["slips"][-1].value


def test_a_contrary_way_of_steering_gives_way_but_a_choice_for_another_situation_stays(ran):
    assert match(ran["contrary"], TILTED) == 1


def test_a_pair_and_a_save_that_come_while_it_loads_lose_nothing(ran):
    assert saved_pairs(ran["while loading"][-1]) == OTHER + FRESH[:1]


def test_another_games_save_changes_nothing(ran):
    before, refusal, after = (each.value for each in ran["other game"][-3:])
    assert refusal.startswith("That save is from another game") and after == before


def test_it_keeps_only_the_latest_pairs(ran):
    assert saved_pairs(ran["capped"][-1]) == OTHER[:40]


def test_both_languages_learn_and_say_the_same(played_in):
    for name in ("knn", "bayes", "mlp", "load", "pad", "pad, no file", "new action", "verdicts", *EXPLAINED):
        csharp, godot = ([each.value for each in played_in(own)[name] if type(each.value) is list] for own in LANGUAGES)
        assert [each[::2] for each in csharp] == [each[::2] for each in godot], name
    for name, place in (("capped", -1), ("new style", -len(FRESH) - 1)):
        assert played_in("csharp")[name][place].value == played_in("godot4")[name][place].value


def test_the_gdscript_runtime_still_plays_as_one_file(files, tmp_path):
    calls = f'companion.open("{files["tree"].as_posix()}")\n\tvar decision = companion.decide({{"health": 5}})'
    script = (
        f'var companion = load("mimic_companion.gd").new()\n\t{calls}\n\tprint(decision.action, decision.explanation)'
    )
    (tmp_path / "alone.gd").write_text(f"extends SceneTree\nfunc _init():\n\tquit()\n\t{script}\n")
    command = godot_command(tmp_path, "alone.gd")
    for path in set(tmp_path.glob("mimic*.gd")) - {tmp_path / "mimic_companion.gd"}:
        path.unlink()
    assert "HealTo learn or to explain, the runtime needs" in run(command, tmp_path)


def test_godot_3_learns_too(files):
    own, added = scripts(files), ("new parts", "new part verdict", "renamed", "slips", "new style", "discarded")
    added += ("sticks", "sticks again", "coded")
    ran = results("godot3", {name: own[name] for name in ("knn", "bayes", "pad, no file", "pad verdict", *added)})
    assert match(ran["knn"], FRESH) >= 0.95 and match(ran["bayes"], FRESH) >= 0.95
    assert "learned in this game" in ran["knn"][-1].value[2] + ran["knn"][-2].value[2]
    test_it_learns_a_stick_and_a_button(ran, "pad, no file")
    test_a_part_that_the_file_lacks_keeps_the_actions_shape_and_the_designers_rule(ran)
    test_a_renamed_feature_is_reported_once_and_a_blank_one_is_not(ran)
    test_a_change_of_style_sets_older_pairs_aside_unless_its_episode_is_discarded(ran)
    test_a_file_of_only_axes_learns_a_button_and_a_word_and_forgets_them(ran)
    test_they_outlast_an_export_that_reads_a_code_as_a_number(ran)
