"""The parts of an action are matched by name, whichever way it comes in."""

import pyarrow as pa
import pyarrow.parquet
import pytest

from mimica import Session
from mimica.data.action_shape import NO_SHAPE
from mimica.data.values import action_text
from tests.live import Wire, eventually, run, serving
from tests.made import write_log

LEFT, RIGHT = "true|false", "false|true"


def buttons(x, order):
    return {name: (x < 5) == (name == "left") for name in order}


def rows(*order):
    return [({"x": x}, buttons(x, order)) for x in range(8)]


def actions(path):
    return Session.open(path).view().recorded.action.texts()


def write(path, *order):
    """Returns the choices that it needs."""
    if path.suffix == ".csv":
        cells = [",".join(str(cell).lower() for cell in (state["x"], *parts.values())) for state, parts in rows(*order)]
        path.write_text("\n".join([",".join(["x", *order]), *cells, ""]))
        return {"action": order}
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pa.Table.from_pylist([{"state": s, "action": a} for s, a in rows(*order)]), path)
    else:
        write_log(path, rows(*order))
    return {}


PLAYED = [LEFT] * 5 + [RIGHT] * 3


@pytest.mark.parametrize("first", ["a.jsonl", "a.csv", "a.parquet"])
@pytest.mark.parametrize("second", ["b.jsonl", "b.csv", "b.parquet"])
def test_a_later_import(path, tmp_path, first, second):
    for name, order in ((first, ("left", "right")), (second, ("right", "left"))):
        with Session.open(path, create=True) as session:
            session.import_log(tmp_path / name, **write(tmp_path / name, *order))
    assert actions(path) == PLAYED * 2


def test_a_folder_with_a_continuous_part_and_an_absent_one(tmp_path):
    steering = [n / 100 for n in range(100)]
    write_log(tmp_path / "1.jsonl", [({"x": x}, {"steer": x, "gear": "low", "horn": True}) for x in steering])
    write_log(tmp_path / "2.jsonl", [({"x": x}, {"horn": True, "steer": x}) for x in steering])
    session = Session()
    session.import_log(tmp_path, ranges=5)
    texts = session.companion.recorded.action.texts()
    assert len(set(texts)) == 10 and texts[100:] == [text.replace("|low|", "||") for text in texts[:100]]


def test_every_message_of_a_game_and_of_the_next_host(path):
    left, right = buttons(0, ["right", "left"]), buttons(9, ["right", "left"])
    with serving(path) as host, Wire(host.port) as wire:
        wire.teach(rows("left", "right") + rows("right", "left"))
        host.kill()
    with Session.open(path) as session:
        session.choose_columns(action_names={LEFT: "Left"})
    with serving(path) as host, Wire(host.port) as wire:
        wire.hello(actions=[left, right])
        wire.teach(rows("right", "left"))
        assert wire.ask({"x": 1}, allowed=[right])["action"] == RIGHT
        wire.send({"type": "did", "decision": wire.ask({"x": 1})["decision"], "action": right})
        wire.send({"type": "verdict", "verdict": "reject", "state": {"x": 1}, "action": left, "instead": right})
        assert wire.ask({"x": 1})["action"] == RIGHT
    session = Session.open(path)
    assert actions(path) == PLAYED * 3 and list(session.history.actions_taken.values()) == [RIGHT]
    assert (session.verdicts[0].action, session.summary().warnings) == (LEFT, ())


def test_a_followed_table_and_a_replayed_log(path, tmp_path):
    write(first := tmp_path / "a.jsonl", "left", "right")
    write(replayed := tmp_path / "b.jsonl", "right", "left")
    write(followed := tmp_path / "c.csv", "right", "left")
    with Session.open(path, create=True) as session:
        session.import_log(first)
    with serving(path, "--follow", followed, "--action", "right,left") as host, Wire(host.port) as wire:
        eventually(lambda: wire.sync()["pairs"] == 16)
        assert run("replay", replayed, "--to", f"127.0.0.1:{host.port}").returncode == 0
    assert actions(path) == PLAYED * 3


def test_the_library(path):
    for order in (("left", "right"), ("right", "left")):
        with Session.open(path, create=True) as session:
            for row in rows(*order):
                session.add_pair(*row)
    left, right = buttons(0, order), buttons(9, order)
    with Session.open(path) as session:
        rejected = session.reject({"x": 1}, left, instead=right)
        named = rejected.action, rejected.instead, session.approve({"x": 2}, left).action
        assert (*named, session.add_rule("never", right).action) == (LEFT, RIGHT, LEFT, RIGHT)
    assert actions(path) == PLAYED * 2


def test_parts_that_are_sometimes_absent(path, tmp_path):
    sent = [{"left": True}, {"right": True}, {"left": True, "right": None}, {"right": True, "left": True}]
    with Session.open(path, create=True) as session:
        for action in sent:
            session.add_pair({"x": 1}, action)
        session.import_log(write_log(tmp_path / "a.jsonl", [({"x": 1}, action) for action in sent[::-1]]))
    texts = ["true", "|true", "true", "true|true"]
    assert actions(path) == texts + texts[::-1]


@pytest.mark.parametrize(
    "sent",
    [
        [{"verb": "go"}, {"verb": "go", "to": "north"}, {"verb": "wait"}, {"verb": "hit", "to": None}],
        [{"at": [1, 2], "verb": "wait"}, {"at": [3, 4.0], "verb": "go"}],
        [[{"a": 1, "b": 2}, "x"], "Wait"],
    ],
)
def test_one_order_gives_the_values_joined_as_they_came(sent):
    shape = NO_SHAPE
    for action in sent:
        shape, text = shape.read(action)
        assert text == action_text(action)


@pytest.mark.parametrize("idle", [{"keys": []}, {"keys": [], "aim": None}])
def test_an_empty_list_is_no_key_even_after_lists_of_numbers(idle):
    shape, _ = NO_SHAPE.read({"keys": [65, 87]})
    assert shape.read(idle)[1] == "no key" and shape.read({"keys": None})[1] is None


def test_nested_parts_are_matched_too():
    shape, _ = NO_SHAPE.read({"move": {"x": 1, "y": 2}, "fire": True})
    assert shape.read({"fire": True, "move": {"y": 2, "x": 1}}) == (shape, "1|2|true")
    assert shape.read({"fire": True, "move": {"x": 1}}) == (shape, "1||true")
    assert shape.read({"move": {"x": 1, "y": 2, "z": 3}, "fire": True})[1] == "1|2|true|3"
