"""A host trains and answers each of a game's characters."""

import pytest

from mimica import Session
from mimica.analysis.audit import audit
from mimica.analysis.results import InPlay
from mimica.client import Client
from tests.live import Wire, eventually, serving
from tests.made import party
from tests.session.test_characters import HURT, write_lines, write_table


def test_each_is_answered_taught_and_audited_by_itself(path, host, wire):
    def answers(*names, **fields):
        return [wire.ask(HURT, character=name, **fields)["action"] for name in names]

    wire.send(*party()[:80])
    wire.sync()
    assert answers("healer", "fighter", "rogue") == ["Heal", "Attack", None]
    assert "healer or fighter" in wire.ask(HURT)["reason"]
    wire.send(*party()[80:])
    wire.sync()
    assert answers("healer", "fighter", "heeler", None, agent="one") == ["Heal", "Attack", "Dance", "Dance"]

    decision = wire.ask(HURT, character="healer")["decision"]
    wire.send({"type": "verdict", "verdict": "reject", "decision": decision, "instead": "Follow"})
    rogues = {"state": HURT, "action": "Dance", "instead": "Hide", "character": "rogue"}
    wire.send({"type": "verdict", "verdict": "reject"} | rogues)
    for _ in range(2):
        assert answers("healer", "fighter", "rogue", None) == ["Follow", "Attack", "Hide", "Dance"]
        wire.sync()
    with Client(port=host.port) as game:
        game.pair(HURT, "Sing", character="bard")
        assert game.sync().wait(60)
        answer = game.ask(HURT, character="bard")
        assert answer.wait(60) and answer.action in ("Sing", "Dance")
        answer.decision = None
        game.reject(answer, "Hum")
        assert game.sync().wait(60)
    with Session.open(path) as session:
        session.add_rule("always", "Block", character="fighter")
        assert answers("healer", "fighter", "bard") == ["Follow", "Block", "Hum"]
        wire.send({"type": "episode", "outcome": 1})
        for name, outcome in (("healer", 5), ("fighter", 7)):
            answers(name)
            wire.send({"type": "episode", "agent": name, "outcome": outcome})
        wire.sync()
    session = Session.open(path)
    assert audit(session) == (len(session.history.decisions), [])
    assert [each.character for each in session.verdicts] == ["healer", "rogue", "bard"]
    assert "rage" not in str(session.verdicts[0]) and not any(each.reason for each in session.check())
    assert any("Did you mean “healer”?" in each for each in session.summary().warnings)
    session.character = "fighter"
    timeline = session.timeline()
    assert {each.character for each in timeline.decisions.since()} == {"fighter"}
    results = InPlay.of(session.history, session.acting(), timeline, "tree").results
    assert results.latest.outcomes.tolist() == [7]


@pytest.mark.parametrize("kind", ["lines", "table"])
def test_a_followed_log_names_them_as_a_file_does(path, tmp_path, kind):
    log = write_lines(tmp_path / "party.jsonl", party()) if kind == "lines" else write_table(tmp_path / "party.csv")
    with serving(path, "--follow", str(log), "--port", "0") as host, Wire(host.port) as wire:
        eventually(lambda: wire.sync()["pairs"] == 100)
        assert [wire.ask(HURT, character=name)["action"] for name in ("healer", "fighter")] == ["Heal", "Attack"]
    assert Session.open(path).history.characters() == {"healer": 40, "fighter": 40, "": 20}


def test_the_character_column_comes_before_the_field_in_every_message(path, tmp_path):
    with Session.open(path, create=True) as session:
        session.import_log(write_table(tmp_path / "party.csv", "class"), character_column="class")
    state = HURT | {"class": "healer"}
    with serving(path, "--port", "0") as host, Wire(host.port) as wire:
        wire.send({"state": state, "action": "Heal", "character": "fighter"})
        wire.sync()
        assert wire.ask(state, character="fighter")["action"] == "Heal"
        wire.send({"type": "verdict", "verdict": "reject", "state": state, "action": "Heal", "character": "fighter"})
        wire.sync()
    session = Session.open(path)
    assert session.history.characters()["healer"] == 41
    assert [len(session.companion_for(name).verdicts) for name in ("healer", "fighter")] == [1, 0]
