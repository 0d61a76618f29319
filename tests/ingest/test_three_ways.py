"""Any stream gives the same pairs, kinds and answers from a socket, a followed log and a file."""

import json
import random

import pytest

from mimica import Session
from mimica.data.pair_table import Mark
from tests.live import Wire, eventually, recorded, rows, run, serving
from tests.made import differing_decisions, session_of, write_log
from tests.sizes import size

LAST = {"state": {"last": 1}, "action": "Stop", "agent": "last"}


def value_maker(rng):
    """Draws one feature's values. Each style is a way in which real games send them."""

    def number():
        return round(rng.uniform(0, 10), rng.choice([0, 2]))

    styles = [
        number,
        lambda: rng.choice(["none", None, "n/a"]) if rng.random() < 0.05 else number(),
        lambda: rng.choice(["bow", "axe", 3]),
        lambda: rng.choice([True, False, "True", 0]),
        lambda: [number(), number()],
        lambda: f"({number()}, {number()})",
        lambda: [number() for _ in range(rng.choice([2, 2, 2, 2, 3, 0, 1, 6]))],
        lambda: [number() for _ in range(rng.choice([3] * 20 + [4]))],
        lambda: {"ammo": number(), "kind": rng.choice("ab")},
        lambda: [{"hp": number()} for _ in range(rng.randint(1, 3))],
        lambda: rng.choice([None, None, number()]),
        lambda: rng.choice([None, {"range": number()}, {"range": number(), "aim": {"up": number()}}]),
    ]
    return rng.choice(styles)


def stream(seed):
    """Lines from several runs of a game, with episodes, resends and lines that are no good. Also states to ask."""
    rng = random.Random(seed)
    makers = {f"f{place}": value_maker(rng) for place in range(6)}

    def state():
        return {"hp": rng.randrange(100)} | {name: make() for name, make in makers.items()}

    lines = []
    for number in range(3):
        hello, numbered = {"type": "hello", "client": f"run {number}"}, []
        lines.append(hello)
        for _ in range(rng.randint(30, 70)):
            own, roll = state(), rng.random()
            action = "Heal" if own["hp"] < 30 else rng.choice(["Wait", 3, 3.0, ["left", True]])
            message = {"state": own, "action": action, "agent": rng.choice([None, "Ann", 7]), "t": len(lines)}
            if roll < 0.06:
                message = {"type": "episode", "agent": message["agent"], "discard": rng.choice([False, False, 1])}
            elif roll < 0.16:
                message |= rng.choice([{"role": "companion"}, {"muted": "true"}, {"starts_episode": 1}])
            elif roll < 0.2:
                message |= rng.choice([{"role": "boss"}, {"state": 5}, {"type": "pear"}])
            numbered.append(message | {"seq": len(numbered) + 1})
            lines.append(numbered[-1])
            if roll > 0.95:
                lines += [hello, *numbered[-3:], numbered[0] | {"state": state(), "type": "pair", "action": "Other"}]
    return [*lines, LAST], [state() for _ in range(25)]


def described(path, states):
    pairs, session = recorded(path), Session.open(path)
    session.train()
    agents = map(session.agent, ("tree", "knn", "bayes"))
    answers = [[agent.act(state).ranked for state in states] for agent in agents]
    flags = [pairs.marked(mark).tolist() for mark in (Mark.MUTED, Mark.COMPANION)]
    return (
        [(feature.name, feature.kind) for feature in pairs.features],
        rows(pairs),
        pairs.t[:-1].tolist(),
        pairs.agent.texts(),
        pairs.previous.tolist(),
        flags,
        answers,
    )


@pytest.mark.parametrize("seed", size([3, 5, 14], range(50)))
def test_a_socket_a_followed_log_and_a_file_agree(tmp_path, seed):
    (lines, states), log = stream(seed), tmp_path / "play.jsonl"
    log.write_text("".join(json.dumps(line) + "\n" for line in lines))
    live, followed, imported = (tmp_path / f"{way}.mimic" for way in ("live", "followed", "imported"))
    with Session.open(imported, create=True) as session:
        session.import_log(log)
    with serving(followed, "--follow", log), serving(live) as host, Wire(host.port) as wire:
        wire.errors(*lines)
        eventually(lambda: "Stop" in recorded(followed).actions)
    expected = described(imported, states)
    assert len(expected[1]) > 80
    for way in (live, followed):
        for part, wanted in zip(described(way, states), expected, strict=True):
            assert part == wanted, way.stem


def foes(n, seed):
    """A player who flees from three or more, and fights one who is close."""
    rng = random.Random(seed)
    lists = [sorted(round(rng.uniform(0, 9), 1) for _ in range(rng.choice([0, 1, 2, 3, 5]))) for _ in range(n)]
    return [({"foes": own}, "Flee" if len(own) > 2 else "Fight" if own and own[0] < 4 else "Walk") for own in lists]


def test_a_list_whose_length_varies_keeps_every_pair_and_teaches_by_its_length(tmp_path):
    path, taught, later = tmp_path / "live.mimic", [({"foes": [1, 2]}, "Fight")] * 3 + foes(300, 0), foes(40, 1)
    with serving(path) as host, Wire(host.port) as wire:
        wire.teach(taught[:3])
        wire.ask({"foes": [1, 2]})
        wire.teach(taught[3:150])
    with serving(path) as host, Wire(host.port) as wire:
        assert wire.teach(taught[150:])["pairs"] == len(taught)
        assert [wire.ask(state)["action"] for state, _ in later] == [action for _, action in later]
    session = Session.open(path)
    assert list(recorded(path).by_name) == ["foes.length", *(f"foes.{place}" for place in range(5))]
    assert rows(recorded(path))[0][0] == {"foes.0": 1, "foes.1": 2, "foes.length": 2}
    assert list(session.timeline().played.by_name) == list(recorded(path).by_name)
    assert "varies in length" in session.history.refused[0].message and differing_decisions(session) == []
    session.choose_columns(names={"foes.0": "nearest"})
    assert session.explain({"foes": [7, 8, 9]}).sentence.startswith("Because foes.length is 3 or more.")
    assert [session.classify(state) for state, _ in later] == [action for _, action in later]


def test_add_pair_and_predict_read_such_a_list_alike(tmp_path):
    session, later = session_of(foes(300, 0)), [row for row in foes(60, 1) if len(row[0]["foes"]) == 2]
    session.save_copy(path := tmp_path / "taught.mimic")
    predicted = run("predict", path, "--on", write_log(tmp_path / "pairs-of-foes.jsonl", later), "--json")
    assert json.loads(predicted.stdout) == [action for _, action in later]


def test_teaching_follows_a_vector_that_proves_to_be_a_list(tmp_path):
    path, odd = tmp_path / "live.mimic", {"d": [95, 1], "hp": 1}
    taught = [({"d": [n, n % 7], "hp": n % 2}, "High" if n > 50 else "Low") for n in range(100)]
    session = session_of(taught, ignore=["d.y"], derive=["change in d.x"])
    session.add_rule("always", "Flee", "d.x > 90")
    session.reject({"d": [5, 5], "hp": 1}, "Low", instead="Hide", reach="d.x < 10")
    session.save_copy(path)
    with serving(path) as host, Wire(host.port) as wire:
        wire.send({"state": {"d": [1, 2, 3], "hp": 0}, "action": "Low"})
        before = wire.ask(odd)["action"]
        wire.sync()
        assert [before, wire.ask(odd)["action"], wire.ask({"d": [3]})["action"]] == ["Flee", "Flee", "Hide"]
    session = Session.open(path)
    assert (session.settings.ignore, session.settings.derive) == (("d.1",), ("change in d.0",))
    assert [each.reason for each in session.check()] == [None] and differing_decisions(session) == []
