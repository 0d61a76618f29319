"""Nothing that is written for other people holds a value of an ignored column."""

import base64
import binascii
import csv
import json
import re
import shlex
import struct

import numpy as np
import pytest
from msgspec.structs import replace

from mimica import MimicError, Session
from mimica.analysis.versions import current_version
from mimica.companion.verdicts import draft_verdict
from mimica.data.conditions import OneOf, Range
from mimica.data.reach import Branch
from mimica.export import export
from mimica.export.report import write_report
from mimica.presentation.tour import bookmark_of
from mimica.readers.teaching_file import read_teaching
from tests.made import play
from tests.runtimes.players import Trial, ask, require_engine

ANN, BOB = "ann@marker.example", "bob@marker.example"
PINS = {ANN: 73519246.0, BOB: 73519247.0}
SECRET = ["email", "pin"]
TABLES = ("csv", "jsonl", "arff")


def leaks(data):
    """The markers in a file: as text, and in its base64 as text or as doubles."""
    unpacked = [data]
    for text in re.findall(rb"[A-Za-z0-9+/]{8,}={0,2}", data):
        try:
            unpacked.append(base64.b64decode(text, validate=True))
        except binascii.Error:
            continue
    markers = [b"marker", b"7351924", b"73,519,24", *(struct.pack("<d", pin) for pin in PINS.values())]
    return [marker for marker in markers if any(marker in each for each in unpacked)]


@pytest.fixture
def log(tmp_path):
    """Bob flees where Ann heals, so that every learner goes by who is playing."""
    rng, path = np.random.default_rng(0), tmp_path / "play.csv"
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["health", "gold", "email", "pin", "action"])
        for state, action in play(150):
            email = ANN if rng.random() < 0.5 else BOB
            action = "Flee" if (email, action) == (BOB, "Heal") else action
            rows.writerow([state["health"], state["gold"], email, int(PINS[email]), action])
        rows.writerows([[1, ANN], ["?!" + BOB, 0, ANN, 73519246, "Wait"]])
    return path


def opened(log, **choices):
    session = Session()
    session.import_log(log, use=[name for name in SECRET if name not in choices.get("ignore", ())], **choices)
    return session


def state_of(email, health=10.0):
    return {"health": health, "gold": 40.0, "email": email, "pin": PINS[email]}


def teach(session):
    """Verdicts with the columns in their states, scopes, exceptions and stand-ins, and a bookmark of each kind."""
    session.configure(derive=["change in pin", "pin minus gold"])
    timeline, before = session.timeline(), current_version(session, "tree")
    flees = timeline.played.action.texts().index("Flee")
    session.save_bookmark(bookmark_of("Why", timeline, flees, before))
    session.save_bookmark(bookmark_of("What if", timeline, flees, before, {"email": ANN, "pin": PINS[ANN]}))
    session.reject(state_of(ANN), "Heal", instead="Wait", reach="state")
    session.reject(state_of(BOB, 20.0), "Flee")
    session.approve(state_of(ANN, 50.0), "Build")
    session.train()
    if not session.settings.ignore:
        draft = draft_verdict(session.companion, "reject", session.companion.prepare_state(state_of(BOB, 70.0)), "Wait")
        is_ann, rich = OneOf("email", (ANN,)), Range("gold", 30)
        stand_in = Branch((Range("pin", PINS[BOB]), rich), "Flee"), Branch((), "Heal")
        session.apply(replace(draft, scope=(Range("health", 60, 80),), unless=((is_ann, rich),), stand_in=stand_in))
        session.apply(replace(draft, action="Build", scope=(OneOf("email", (BOB,)), rich)))
    session.save_bookmark(
        bookmark_of("Compared", session.timeline(), flees, current_version(session, "tree"), before=before)
    )


def written(session, companion, folder, learners=()):
    """Every export, by its file's name."""
    jobs = [(f"{what}.{kind}", what, "tree") for what in ("all", "verdicts") for kind in TABLES]
    jobs += [("tree.dot", "all", "tree"), *((f"{learner}.json", "all", learner) for learner in learners)]
    for name, what, learner in jobs:
        export(companion, folder / name, what, learner)
    write_report(session, companion, "tree", "play", folder / "report.html")
    return {name: (folder / name).read_bytes() for name in ("report.html", *(job[0] for job in jobs))}


def leaking(files):
    return {name: found for name, data in files.items() if (found := leaks(data))}


def test_the_search_finds_the_markers_in_every_file_while_the_columns_are_in_use(log, tmp_path):
    teach(session := opened(log))
    files = written(session, session.view(), tmp_path, ["tree"])
    assert leaking(files).keys() == files.keys() and struct.pack("<d", PINS[BOB]) in leaks(files["tree.json"])


@pytest.mark.parametrize("when", ["before", "after", "for one command"])
def test_no_file_holds_an_ignored_value(log, tmp_path, when):
    teach(session := opened(log, ignore=SECRET if when == "before" else []))
    if when == "after":
        session.choose_columns(ignore=SECRET)
    companion = session.view(ignore=SECRET) if when == "for one command" else session.view()
    assert leaking(written(session, companion, tmp_path, ["tree", "knn", "bayes", "mlp"])) == {}


def test_an_ignored_column_of_agents_is_written_as_numbers(log, tmp_path):
    session = Session()
    session.import_log(log, agent="email", ignore=["pin"])
    teach(session)
    session.mute(player=BOB)
    files = written(session, session.view(), tmp_path, ["knn"])
    assert leaking(files) == {} and re.search(rb"Do not learn from the player agent [12]", files["report.html"])
    (back := Session()).import_log(tmp_path / "all.csv")
    count = session.companion.pair_count
    assert back.companion.recorded.agent.data[:count].tolist() == session.companion.recorded.agent.data.tolist()


def test_a_rule_on_an_ignored_value_is_masked_and_never_shipped(log, tmp_path):
    teach(session := opened(log, ignore=SECRET))
    rule = session.add_rule("always", "Build", f"email = {BOB}")
    session.save_bookmark(
        bookmark_of("By rule", session.timeline(), 0, current_version(session, "tree"), {"email": BOB})
    )
    files = written(session, session.view(), tmp_path)
    assert leaking(files) == {} and b"email is (not shown)" in files["report.html"]
    with pytest.raises(MimicError, match=f"rule {rule.id} tests for a value of “email”"):
        export(session.view(), tmp_path / "companion.json")
    session.remove(rule.id)
    session.add_rule("never", "Heal", "email is missing")
    export(session.view(), tmp_path / "companion.json")
    assert leaks((tmp_path / "companion.json").read_bytes()) == []


def test_a_verdict_of_an_earlier_format_answers_as_it_did_and_leaks_nothing(log, tmp_path):
    session = opened(log)
    session.apply(replace(draft_verdict(session.companion, "reject", state_of(ANN), "Heal", "Dance"), ignored=None))
    session.choose_columns(ignore=SECRET)
    assert session.classify(state_of(ANN)) == "Dance" != session.classify(state_of(BOB))
    assert leaking(written(session, session.view(), tmp_path)) == {}
    (warning,) = export(session.view(), path := tmp_path / "companion.json").warnings
    assert "no value of “email” or “pin”" in warning and "1 verdict" in warning and leaks(path.read_bytes()) == []
    (shipped,) = json.loads(path.read_bytes())["verdicts"]
    assert shipped["instead"] == "Dance" and len(shipped["scope"]) == len(shipped["own"]) == 2


def test_a_verdict_with_a_threshold_on_an_ignored_column_is_shipped_without_its_own_value(log, tmp_path):
    session = opened(log, ignore=SECRET)
    session.reject(state_of(ANN), "Heal", instead="Dance", reach="pin > 5")
    (warning,) = export(session.view(), path := tmp_path / "companion.json").warnings
    assert "“pin”" in warning and leaks(path.read_bytes()) == [] and b"pin is over 5" in path.read_bytes()


def test_ignoring_a_column_never_widens_a_verdict_and_using_it_again_restores_it(log):
    session = opened(log)
    session.reject(state_of(BOB), "Flee", instead="Dance", reach=f"email = {BOB}")
    states = [state_of(BOB), state_of(ANN), state_of(BOB, 12.0)]
    assert [session.classify(state) == "Dance" for state in states] == [True, False, True]
    session.configure(ignore=SECRET)
    assert [bool(session.explain(state).directives) for state in states] == [True, True, False]
    session.configure(ignore=[])
    assert [session.classify(state) == "Dance" for state in states] == [True, False, True]


def asked_states():
    return [state_of(email, health) for email in PINS for health in (10.0, 20.0, 25.0, 50.0, 65.0, 70.0)]


@pytest.mark.parametrize("kind", TABLES)
def test_the_exported_verdicts_import_and_act_alike(log, tmp_path, kind):
    teach(session := opened(log))
    session.choose_columns(ignore=SECRET)
    export(session.view(), path := tmp_path / f"verdicts.{kind}", "verdicts")
    other, file = opened(log, ignore=SECRET), read_teaching(path)
    assert (other.merge(file).verdicts, session.merge(file).verdicts) == (5, 0)
    assert not file.warnings
    assert [other.classify(state) for state in asked_states()] == [session.classify(state) for state in asked_states()]


def test_the_shipped_companion_answers_as_the_engine_does(log, tmp_path):
    require_engine("csharp")
    teach(session := opened(log))
    session.choose_columns(ignore=SECRET)
    trial = Trial(session.view(), "tree", list(map(ask, asked_states())), tmp_path)
    assert trial.causes.keys() & {verdict.id for verdict in session.verdicts}
    trial.check("csharp")


def test_the_flag_that_brings_the_agents_names_back_can_be_pasted(log, tmp_path):
    log.write_text(log.read_text().replace("email", '"who, $id"', 1))
    (session := Session()).import_log(log, agent="who, $id", ignore=["pin"])
    warnings = export(session.companion, tmp_path / "pairs.csv").warnings
    (flag,) = (each.partition(", add ")[2] for each in warnings if each.startswith("Agents are numbered"))
    assert shlex.split(flag) == ["--use", '"who, $id"']
