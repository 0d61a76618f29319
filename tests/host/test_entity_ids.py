"""States with a dictionary that is keyed by entity id."""

import hashlib

import pytest

from mimica import Session
from mimica.data.entity_ids import IdFinder
from mimica.data.events import SettingsChange
from mimica.data.pair_table import Pair
from mimica.data.values import flatten
from mimica.storage import write_unshared
from tests.live import Wire, recorded, serving
from tests.made import differing_decisions, write_log


def state(n):
    """Three foes at a time, and a new one in every state."""
    return {"hp": n % 100, "foes": {str(n + k): {"hp": k, "at": [n, k]} for k in range(3)}}


def play(count):
    return [(state(n), "Heal" if n % 100 < 30 else "Fight") for n in range(count)]


MENDED = [({"hp": 50, "foes": [{"hp": n}], "near": n}, "Flee" if n > 9 else "Fight") for n in range(20)]


def stored_states(path):
    return [
        {name: value for name, value in part.state(row).items() if value is not None} | keyed
        for part in Session.open(path).history.recording.parts
        for row, keyed in enumerate(part.keyed_values())
    ]


def said(path):
    return [warning for warning in Session.open(path).summary().warnings if "“foes” is keyed by id" in warning]


def test_a_host_warns_early_keeps_every_value_and_lets_the_mended_game_carry_on(path):
    sent = play(2000)
    with serving(path) as host, Wire(host.port) as wire:
        wire.teach(sent[:40])
        wire.ask(state(39))
        wire.teach(sent[40:100])
        assert "“foes” is keyed by id" in host.said and "list" in host.said
        wire.teach(sent[100:1000])
    with serving(path) as host, Wire(host.port) as wire:
        assert wire.errors({"type": "hello"}, *({"state": s, "action": a} for s, a in sent[1000:])) == []
        assert wire.ask(state(2010))["action"] == "Heal"
        assert list(recorded(path).by_name) == ["hp"]
        wire.teach(MENDED)
        assert wire.ask(MENDED[-1][0])["action"] == "Flee"
    session = Session.open(path)
    assert list(session.timeline().played.by_name) == ["hp", "foes.0.hp", "near"]
    assert (~recorded(path).by_name["foes.0.hp"].missing()).sum() == len(MENDED)
    assert stored_states(path) == [flatten(state) for state, _ in sent + MENDED]
    assert len(said(path)) == 1 and list(differing_decisions(session)) == []


def test_a_session_that_ids_had_filled_takes_new_names(path):
    pairs = [Pair({f"foes.{64 * n + k}": 1.0 for k in range(64)}, "Fight") for n in range(64)]
    write_unshared(path, [SettingsChange(1, {"frozen": True}), *pairs])
    with serving(path) as host, Wire(host.port) as wire:
        assert wire.errors({"type": "hello"}, *({"state": s, "action": a} for s, a in MENDED)) == []
    assert list(recorded(path).by_name) == ["hp", "foes.0.hp", "near"] and said(path)


def test_a_log_and_add_pair_leave_the_ids_out_too(path, tmp_path):
    with Session.open(path, create=True) as session:
        session.import_log(write_log(tmp_path / "play.jsonl", play(2000) + MENDED))
    with Session.open(other := tmp_path / "other.mimic", create=True) as session:
        for row in play(100) + MENDED:
            session.add_pair(*row)
    for each, pairs in ((path, 2020), (other, 120)):
        assert (len(recorded(each)), set(recorded(each).by_name)) == (pairs, {"hp", "foes.0.hp", "near"})
        assert len(said(each)) == 1
    assert stored_states(other) == [flatten(state) for state, _ in play(100) + MENDED]


def digest(n):
    return hashlib.sha256(str(n).encode()).hexdigest()


def word(n):
    return "".join(chr(ord("a") + int(digit)) for digit in str(n))


def features_after(states, declared=()):
    finder = IdFinder()
    finder.declare(declared)
    return [finder.flatten(state, {}).features for state in states][-1]


@pytest.mark.parametrize(
    "ids",
    [
        lambda n: {"foes": {digest(n): 1}},
        lambda n: {"foes": {word(n): 1}},
        lambda n: {"foes": {str(k): 1 for k in range(min(n, 300))}} if n < 301 or n == 1099 else {},
        lambda n: {"squads": [{"members": {f"orc {n}": {"hp": 1}}}]},
        lambda n: {f"foe_{n}_hp": 1},
        lambda n: {str(n): {"hp": 1}},
    ],
    ids=["hex", "words", "never removed", "in a list", "in a name", "in the state itself"],
)
def test_ids_are_found(ids):
    assert features_after({"hp": 1, "obs_0": 2} | ids(n) for n in range(1100)) == {"hp": 1, "obs_0": 2}


def test_fixed_names_in_the_same_dictionary_are_features():
    mended = {"foes": {"count": 2, "slot1": {"hp": 5}}}
    assert features_after([*map(state, range(100)), mended]) == flatten(mended)


@pytest.mark.parametrize(
    ("make", "declared"),
    [
        (lambda n: {"rays": {str(k): n for k in range(300)}}, []),
        (lambda n: {"snake": [{"x": k} for k in range(n)]}, []),
        (lambda n: {"bag": {word(n): 1}}, []),
        (lambda n: {"cells": {str(n): 1}}, [f"cells.{n}" for n in range(300)]),
    ],
    ids=["always the same keys", "a growing list", "kinds of item", "declared"],
)
def test_other_wide_states_stay_features(make, declared):
    assert features_after(map(make, range(300)), declared) == flatten(make(299))
