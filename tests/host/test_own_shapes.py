"""A decision's value has the shape that its character's actions came in, and names that action when it is sent back."""

import json

import pytest

from mimica import Session
from mimica.cli import main
from mimica.host.log_messages import pair_messages
from mimica.readers import read_log
from tests.live import Wire, serving
from tests.session.test_characters import write_lines

ACTIONS = {
    "hero": [{"steer": 1, "fire": True}, {"steer": -1, "fire": False}],
    "turret": [3, 4],
    "crane": [[5, "7", 2], [6, "8", 2]],
    "walker": [{"go": "left"}, {"go": "right"}],
    "dog": ["left", "Bark"],
    "clerk": ["1", "2"],
}
PARTS = {"hero": ["steer", "fire"], "crane": ["action.0", "action.1", "action.2"], "walker": ["go"]}
FIRSTS = ["hero", "turret", "crane", "walker", "clerk"]


@pytest.fixture
def mimica(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit, match="0"):
            main([*map(str, arguments), "--json"])
        return json.loads(capsys.readouterr().out)

    return run


def lines(first):
    names = sorted(ACTIONS, key=lambda name: name != first)
    return [
        {"state": {"x": n % 2}, "action": ACTIONS[each][n % 2], "character": each} for n in range(6) for each in names
    ]


def assert_own_shapes(session):
    for name, actions in ACTIONS.items():
        agent = session.agent(character=name)
        assert json.dumps([agent.act({"x": x}).value for x in (0, 1)]) == json.dumps(actions)
        assert agent.act({"x": 0}, allowed=actions[1:]).value == actions[1]
        assert [part.name for part in session.companion_for(name).layout.parts] == PARTS.get(name, ["action"])


@pytest.mark.parametrize("first", FIRSTS)
def test_each_character_keeps_its_shape_in_python(first):
    session = Session()
    for line in lines(first):
        session.add_pair(line["state"], line["action"], character=line["character"])
    session.train()
    assert_own_shapes(session)
    session.choose_columns(kinds={"action": "axis", "steer": "axis"})
    assert [len(session.companion_for(name).layout.axes) for name in ("hero", "turret", "crane")] == [1, 1, 0]


def test_each_character_keeps_its_shape_live_and_after_a_restart(path):
    for pairs in (lines("crane")[:18], lines("crane")[18:], []):
        with serving(path) as host, Wire(host.port) as wire:
            wire.send(*pairs)
            wire.sync()
            assert {name: [wire.ask({"x": x}, character=name)["value"] for x in (0, 1)] for name in ACTIONS} == ACTIONS


@pytest.mark.parametrize("chosen", ["at import", "later"])
def test_a_column_can_say_whose_each_shape_is(chosen, tmp_path):
    rows = [
        {"state": each["state"] | {"class": each["character"]}, "action": each["action"]} for each in lines("turret")
    ]
    session, column = Session(), {"character_column": "class"}
    # The session joins the parts in another order than the log.
    session.add_pair({"x": 0, "class": "bird"}, {"height": 2, "steer": 0, "fire": True})
    session.import_log(write_lines(tmp_path / "log.jsonl", rows), **(column if chosen == "at import" else {}))
    session.choose_columns(**column)
    assert_own_shapes(session)


def test_a_table_keeps_its_shape_beside_a_games(tmp_path):
    session = Session()
    (tmp_path / "hero.csv").write_text("x,steer,fire\n0,1,true\n")
    session.import_log(tmp_path / "hero.csv", action=["steer", "fire"], character="hero")
    for name in ("turret", "crane"):
        session.add_pair({"x": 0}, ACTIONS[name][0], character=name)
    session.train()
    for name in session.characters:
        assert session.agent(character=name).act({"x": 0}).value == ACTIONS[name][0]
    assert session.companion_for("turret").layout.parts[0].name == "action"


@pytest.mark.parametrize("first", ["hero", "crane"])
def test_a_log_is_predicted_replayed_and_exported_in_each_shape(first, tmp_path, mimica):
    log, sent = write_lines(tmp_path / "log.jsonl", lines(first)), [each["action"] for each in lines(first)]
    assert mimica("predict", log, "--on", log, "--values") == sent
    assert [message["action"] for _, message in pair_messages(read_log(log))] == sent
    mimica("export", log, "--to", tmp_path / "again.jsonl")
    assert [json.loads(line)["action"] for line in (tmp_path / "again.jsonl").read_text().splitlines()] == sent
    (again := Session()).import_log(tmp_path / "again.jsonl")
    assert_own_shapes(again)


TAUGHT = [{"steer": -0.5, "fire": True}, {"fire": False}, [1, "left"], 3, "Flee"]


@pytest.mark.parametrize("others", [[], lines("hero")[:1]], ids=["no pairs", "another character's"])
def test_with_no_pairs_a_games_verdict_comes_back_as_it_was_given(others, path):
    def values():
        return [wire.ask({"x": x}, character="new")["value"] for x in range(len(TAUGHT))]

    with serving(path) as host, Wire(host.port) as wire:
        wire.send(*others)
        wire.sync()
        for x, action in enumerate(TAUGHT):
            judged = {"verdict": "reject", "action": "Wait", "instead": action} if x % 2 else {"verdict": "approve"}
            wire.send({"type": "verdict", "state": {"x": x}, "action": action, "character": "new"} | judged)
        assert values() == TAUGHT
    with serving(path) as host, Wire(host.port) as wire:
        assert values() == TAUGHT


def test_with_no_pairs_a_designers_teaching_comes_back_as_it_was_given(path, mimica):
    with Session.open(path, create=True) as session:
        session.approve({"x": 0}, TAUGHT[0], reach="state")
        session.reject({"x": 1}, TAUGHT[0], instead=TAUGHT[1], reach="state")
        assert [session.agent().act({"x": x}).value for x in (0, 1)] == TAUGHT[:2]
        session.add_rule("always", TAUGHT[2])
        assert session.agent().act({"x": 5}).value == TAUGHT[2]
        session.undo()
    mimica("verdict", path, "approve", "--state", '{"x": 2}', "--action", '{"fire": true}', "--new-action")
    assert Session.open(path).agent().act({"x": 2}, allowed=[{"fire": True}]).value == {"fire": True}


def test_teaching_keeps_its_shape_once_the_only_log_is_removed(tmp_path):
    session = Session()
    session.import_log(write_lines(tmp_path / "log.jsonl", [{"state": {"x": 0}, "action": TAUGHT[0]}]))
    session.add_rule("always", TAUGHT[0])
    session.remove_log("log.jsonl")
    assert session.agent().act({"x": 0}).value == TAUGHT[0]


WRITTEN = {
    "numbers": (["2.0", "1.50", "1e3", "01"], [2, 1.5, 1000, "01"]),
    "booleans": (["True", "False"], [True, False]),
    "parts": (["2.0,1.0", "3.50,0.0"], [{"a": 2, "b": 1}, {"a": 3.5, "b": 0}]),
    "both": (["2.0", "2", "3.0", "3.00"], ["2.0", 2, 3, "3.00"]),
    "both in a part": (["2.0,Up", "2,Up"], [{"a": "2.0", "b": "Up"}, {"a": 2, "b": "Up"}]),
}


def import_written(session, cells, folder):
    names = "a,b" if "," in cells[0] else "a"
    (folder / "log.csv").write_text(f"x,{names}\n" + "".join(f"{x},{each}\n" for x, each in enumerate(cells)) * 4)
    session.import_log(folder / "log.csv", action=names.split(","), use=["x"])


@pytest.mark.parametrize(("cells", "values"), WRITTEN.values(), ids=WRITTEN)
def test_a_value_that_is_sent_back_names_the_action_as_a_table_wrote_it(cells, values, path, tmp_path):
    texts = [each.replace(",", "|") for each in cells]
    with Session.open(path, create=True) as session:
        import_written(session, cells, tmp_path)
        answers = [session.agent().act({"x": 0}, allowed=[value]) for value in values]
        assert [(each.action, each.value) for each in answers] == list(zip(texts, values, strict=True))
        assert session.reject({"x": 0}, values[0], instead=values[1]).actions_named[:2] == texts[:2]
        assert session.add_rule("always", values[0]).action == texts[0]
        session.undo()
        session.undo()
    with serving(path) as host, Wire(host.port) as wire:
        answers = [wire.ask({"x": 0}, allowed=[value]) for value in values]
        assert [(each["action"], each["value"]) for each in answers] == list(zip(texts, values, strict=True))
        wire.send({"type": "did", "decision": answers[-1]["decision"], "action": values[0]})
        wire.send(
            {"type": "verdict", "verdict": "reject", "state": {"x": 0}, "action": values[0], "instead": values[1]}
        )
        wire.sync()
    session = Session.open(path)
    assert session.verdicts[0].actions_named[:2] == texts[:2]
    assert session.history.stored.actions_taken[answers[-1]["decision"]] == texts[0]
