"""Values are stored as they came, and a feature's kind follows from all of them, whichever way they came in."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mimica import Session
from mimica.data.events import Extent, FeaturesDeclared, Retrain, TrainingStarted
from mimica.data.pair_table import Pair, PairTable
from mimica.data.schema import Feature, Kind
from mimica.ingest.recording import Recording
from mimica.readers import table_of_text
from mimica.readers.column_choices import ColumnChoices
from mimica.storage import codec, packing, write_unshared
from tests.live import Wire, eventually, recorded, serving
from tests.made import differing_decisions, write_log

NAMES = ["sword", "bow", "None"] * 100


def column(pairs, name="x"):
    """Its kind, and its values as the learners have them."""
    found = pairs.by_name[name]
    return found.feature.kind, list(map(found.value, range(len(found))))


def as_category(path):
    return column(Session.open(path).view(ColumnChoices.of(kinds={"x": "category"})).recorded)[1]


def rows(values):
    return [({"x": value}, f"do {value}" if value in NAMES else "Wait") for value in values]


@pytest.mark.parametrize("declares", [True, False])
def test_names_after_numbers_are_kept_through_a_kill_a_restart_and_packing(path, declares):
    numbers, spelled = [n % 3 for n in range(20)], [str(n % 3) for n in range(20)]
    with serving(path) as host, Wire(host.port) as wire:
        wire.teach(rows(numbers))
        wire.ask({"x": "bow"})
        wire.hello(features=[{"name": "x", "kind": "category"}] * declares)
        wire.send({"type": "verdict", "verdict": "approve", "state": {"x": "axe"}, "action": "Chop"})
        wire.teach(rows(NAMES))
        assert [wire.ask({"x": name})["action"] for name in ("bow", "axe")] == ["do bow", "Chop"]
        wire.sync()
        host.kill()
    assert column(recorded(path)) == ("category", spelled + NAMES)
    with serving(path) as host, Wire(host.port) as wire:
        wire.teach(rows(numbers * 100))
        wire.ask({"x": 1})
    assert recorded(path).by_name["x"].feature.kind == ("category" if declares else "number")
    assert as_category(path) == spelled + NAMES + spelled * 100
    assert list(differing_decisions(Session.open(path))) == []


def test_a_word_and_then_numbers_is_a_number(wire, path):
    wire.teach([({"x": "none"}, "Wait")])
    wire.teach([({"x": n}, "Hit" if n < 50 else "Wait") for n in range(100)])
    assert column(recorded(path)) == ("number", [None, *range(100)])
    assert wire.ask({"x": "10.5"})["action"] == "Hit"
    wire.sync()
    assert Session.open(path).timeline().state(101) == {"x": 10.5}


@pytest.mark.parametrize("name", ["play.csv", "play.jsonl"])
def test_a_followed_log_keeps_its_stray_text(path, tmp_path, name):
    values, log = [*range(40), "lots", "None"], tmp_path / name
    write_values(log, values)
    with serving(path, "--follow", log) as host, Wire(host.port) as wire:
        eventually(lambda: wire.sync()["pairs"] == len(values))
    assert column(recorded(path)) == ("number", [*range(40), None, None])
    assert as_category(path) == list(map(str, values))


def write_values(log, values):
    if log.suffix == ".csv":
        log.write_text("x,action\n" + "".join(f"{value},Wait\n" for value in values))
    else:
        write_log(log, rows(values))


@pytest.mark.parametrize("name", ["play.csv", "play.jsonl"])
@pytest.mark.parametrize("words", [["lots", "None"], ["None"]])
def test_an_import_keeps_its_stray_text(path, tmp_path, name, words):
    values, log = [*range(40), *words], tmp_path / name
    with Session.open(path, create=True) as session:
        for length in (30, len(values)):
            write_values(log, values[:length])
            session.import_log(log)
    assert column(recorded(path)) == ("number", [*range(40), *[None] * len(words)])
    assert as_category(path) == list(map(str, values))


def test_add_pair_keeps_its_values(path):
    values = ["True", *range(40), "lots", False]
    with Session.open(path, create=True) as session:
        for state, action in rows(values):
            session.add_pair(state, action)
            if state["x"] == "True":
                session.train()
    assert column(recorded(path)) == ("number", [None, *range(40), None, None])
    assert as_category(path) == ["True", *map(str, range(40)), "lots", "false"]


def test_an_imported_category_stays_one_and_keeps_its_spellings(tmp_path):
    write_values(log := tmp_path / "play.csv", ["01", "boss"])
    session = Session()
    session.import_log(log)
    for _ in range(50):
        session.add_pair({"x": 1}, "Wait")
    assert column(session.history.recording.pairs()) == ("category", ["01", "boss", *["01"] * 50])


def test_pairs_that_an_earlier_format_stored_keep_the_kinds_that_they_had(path):
    write_unshared(path, [*(Pair({"x": value}, "Wait") for value in ["none", *map(float, range(30))]), Retrain(1)])
    with Session.open(path) as session:
        session.add_pair({"x": 5}, "Wait")
    assert column(recorded(path)) == ("category", ["none", *map(str, range(30)), "5"])


values = st.sampled_from([0.0, 1.0, 2.5, True, False, "True", "7", "n/a", "bow", None])
runs = st.lists(
    st.lists(st.tuples(values, st.sampled_from([1, 1, 12])), min_size=1, max_size=3), min_size=1, max_size=4
)


@settings(max_examples=150)
@given(runs, st.sampled_from([None, "number", "category", "boolean"]))
def test_a_game_gives_what_a_log_does_however_it_was_trained_and_packed(tmp_path_factory, runs, kind):
    runs = [[value for value, times in run for _ in range(times)] for run in runs]
    events = (
        [FeaturesDeclared((Feature.boolean("x") if kind == "boolean" else Feature("x", Kind(kind)),))] if kind else []
    )
    for run in runs:
        events += [*(Pair({"x": value}, "Wait", as_sent=True) for value in run), TrainingStarted()]
    growing, seen = Recording(), {}
    for event in events:
        growing.apply(event)
        if isinstance(event, TrainingStarted):
            seen[growing.count] = growing.pairs().features, column(growing.pairs())
    unpacked = Recording()
    for _, body, checksum in packing.packed(events):
        unpacked.apply(*codec.decode(body, checksum))
    assert {n: (unpacked.pairs(Extent(n)).features, column(unpacked.pairs(Extent(n)))) for n in seen} == seen
    sent = [value for run in runs for value in run]
    stored = PairTable.join(unpacked.parts).by_name["x"]
    assert repr(list(map(stored.value_as_sent, range(len(sent))))) == repr(sent)
    lines = [{"type": "hello", "features": [{"name": "x", "kind": kind}] if kind else []}]
    lines += [{"state": {"x": value}, "action": "Wait"} for value in sent]
    log = table_of_text("".join(json.dumps(line) + "\n" for line in lines), tmp_path_factory.getbasetemp() / "a.jsonl")
    assert column(log.pairs) == column(growing.pairs())
