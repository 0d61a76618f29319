"""The `mimica` command. Most cases run its `main` in this process, which spares half a second each."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from mimica.cli import main
from mimica.samples import sample_session
from tests.made import EVERY_MODEL, HURT, RICH, play, write_log
from tests.session.test_columns import rows_of, write_csv
from tests.session.test_merges import day, write
from tests.shared import shared_log, small_log
from tests.sizes import size

STATE = json.dumps(HURT)
ROWS = play(120)


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


def spawn(*arguments, **environment):
    command = [sys.executable, "-c", "from mimica.cli import main; main()", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=os.environ | environment)
    return Result(done.returncode, done.stdout, done.stderr)


@pytest.fixture
def mimica(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds play.jsonl, ask.jsonl and s.mimic."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["mimica", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code, *capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # Typer replaces it.
    write_log(Path("play.jsonl"), ROWS)
    write_log(Path("ask.jsonl"), [(HURT, "unread"), (RICH, "unread")])
    assert run("import", "play.jsonl", "s.mimic").code == 0
    return run


def test_the_main_job_in_separate_processes(mimica):
    assert spawn("import", "play.jsonl", "new.mimic", "--json").json["pairs"] == 120
    reject = ("verdict", "new.mimic", "reject", "--state", STATE, "--action", "Heal", "--instead", "Wait", "--json")
    verdict = spawn(*reject).json["verdict"]
    assert spawn("predict", "new.mimic", "--on", "ask.jsonl", "--json").json == ["Wait", "Build"]
    explain = ("explain", "new.mimic", "--at", 3, "--json")
    assert spawn(*explain, PYTHONHASHSEED="1").json == spawn(*explain, PYTHONHASHSEED="2").json
    assert spawn("undo", "new.mimic", "--json").json == {"undone": verdict}
    refused = spawn("undo", "new.mimic", "--json")
    assert (refused.code, refused.out) == (2, "")
    assert refused.err.startswith("mimica: There is nothing to undo")


def test_the_command_needs_no_qt_and_no_unicode_terminal(mimica):
    write_log(Path("odd.jsonl"), [({"体力": -1.5}, "回復"), ({"体力": 9}, "待つ")])
    result = spawn("explain", "odd.jsonl", "--at", 0, PYTHONIOENCODING="ascii", PYTHONPROFILEIMPORTTIME="1")
    assert result.code == 0 and "Decision tree" in result.out
    assert "numpy" in result.err and "PySide6" not in result.err


def test_inspect_and_import(mimica):
    with open("play.jsonl", "a") as log:
        log.write("oops\n" + json.dumps({"state": HURT, "action": 3.0}) + "\n")
    of_log = mimica("inspect", "play.jsonl", "--json").json
    kinds = {"health": "number", "gold": "number", "zone": "category", "armed": "boolean"}
    assert of_log["features"] == [{"name": name, "kind": kind} for name, kind in kinds.items()]
    assert (of_log["pairs"], sum(of_log["actions"].values()), of_log["actions"]["3"]) == (121, 121, 1)
    assert [(entry["line"], bool(entry["reason"])) for entry in of_log["skipped"]] == [(121, True)]
    assert of_log["warnings"] == [] and "reinforcement_pairs" not in of_log
    for note in ("1 new pair", "nothing was added"):
        result = mimica("import", "play.jsonl", "s.mimic", "--json").json
        assert note in result["warnings"][0]
        assert result | {"warnings": []} == of_log | {"reinforcement_pairs": 0, "decisions": 0}
    mimica("verdict", "s.mimic", "approve", "--state", STATE, "--action", "3.0")
    assert mimica("inspect", "s.mimic", "--json").json == of_log | {"reinforcement_pairs": 1, "decisions": 0}


def test_read_flags_by_name_and_number(mimica):
    Path("named.csv").write_text("up,fire,hp,frame\nTRUE,FALSE,1,0\nFALSE,FALSE,9,1\n")
    Path("bare.csv").write_text("1,0.5,7\n2,0.25,8\n")
    named = mimica("inspect", "named.csv", "--action", "up,fire", "--ignore", "frame", "--json").json
    assert (named["actions"], len(named["features"])) == ({"TRUE|FALSE": 1, "FALSE|FALSE": 1}, 1)
    read = ("--action", "1", "--ignore", "3", "--json")
    assert mimica("import", "bare.csv", "bare.mimic", *read).json["actions"] == {"1": 1, "2": 1}
    for source in ("bare.csv", "bare.mimic"):
        assert mimica("predict", source, "--on", "bare.csv", *read).json == ["1", "2"]
    assert "last" in mimica("inspect", "named.csv", "--json").json["warnings"][0]
    assert "last" in mimica("explain", "named.csv", "--at", 0, "--json").err


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_explain(mimica, preset):
    result = mimica("explain", "play.jsonl", "--at", 5, "--preset", preset, "--json").json
    assert result == mimica("explain", "s.mimic", "--state", json.dumps(ROWS[5][0]), "--preset", preset, "--json").json
    for learner in ("tree", "knn", "bayes"):
        assert result[learner]["ranked"][0]["action"] == ROWS[5][1]
        assert sum(entry["score"] for entry in result[learner]["ranked"]) == pytest.approx(1)
    assert result["tree"]["path"][0].keys() >= {"feature", "test", "entropy", "gain"}
    assert result["bayes"]["ranked"][0]["log_probability"] < 0
    neighbours = result["knn"]["neighbours"]
    assert (len(neighbours), neighbours[0]["row"], neighbours[0]["distance"]) == (5, 5, 0)
    assert [entry["action"] for entry in neighbours] == [ROWS[entry["row"]][1] for entry in neighbours]


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("state", ["{}", '{"health": inf, "gold": -1e308, "zone": "moon"}', '{"health": NaN}'])
def test_extreme_states_give_strict_json_and_text(mimica, state, preset):
    assert mimica("explain", "s.mimic", "--state", state, "--preset", preset, "--json").json["tree"]["ranked"]
    assert "Naive Bayes" in mimica("explain", "s.mimic", "--state", state, "--preset", preset).out


def test_a_typed_state_is_read_as_a_games_is(mimica):
    foes = ([], [3], [3, 4], [3, 4, 5]) * 5
    write_log(Path("foes.jsonl"), [({"foes": each}, "Run" if len(each) == 2 else "Stay") for each in foes])
    explained = mimica("explain", "foes.jsonl", "--state", '{"foes": [3, 4]}', "--json")
    assert explained.json["tree"]["action"] == "Run" and "no feature" not in explained.err

    Path("party.csv").write_text("class,x,action\n" + "healer,1,Heal\nfighter,1,Hit\nfighter,2,Wait\n" * 3)
    mimica("import", "party.csv", "party.mimic", "--character-column", "class")
    state = ["--state", '{"class": "healer", "x": 1}']
    assert mimica("explain", "party.mimic", *state, "--json").json["tree"]["action"] == "Heal"
    taught = mimica("verdict", "party.mimic", "approve", *state, "--action", "Heal", "--json")
    assert (taught.json["reach"], taught.err) == (3, "")
    assert (
        "“Hit” is not an action of “healer”" in mimica("verdict", "party.mimic", "approve", *state, "--action=Hit").err
    )


def test_reading_commands_write_nothing(mimica, data_folder):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for source in ("play.jsonl", "s.mimic"):
        result = mimica("explain", source, "--at", 0, "--preset", "paper", "--ignore", "health", "--json")
        assert result.code == 0 and "health" not in result.out
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(("learner", "preset"), EVERY_MODEL)
def test_a_verdict_binds_predict(mimica, learner, preset):
    mimica(
        "verdict", "s.mimic", "reject", "--state", STATE, "--action", "Heal", "--instead", "Build", "--learner", "knn"
    )
    predicted = mimica("predict", "s.mimic", "--on", "ask.jsonl", "--learner", learner, "--preset", preset, "--json")
    assert predicted.json[0] == "Build"


def test_predict_never_reads_actions_and_gives_null_for_no_answer(mimica):
    Path("bare.csv").write_text("gold,health\n40,12.5\n180,90.5\n")
    Path("bare.jsonl").write_text("".join(json.dumps({"state": state}) + "\n" for state in (HURT, RICH)))
    for log in ("ask.jsonl", "bare.csv", "bare.jsonl"):
        assert mimica("predict", "play.jsonl", "--on", log, "--json").json == ["Heal", "Build"]
    assert mimica("predict", "play.jsonl", "--on", "s.mimic", "--json").json == [action for _, action in ROWS]
    for action in ("Heal", "Wait", "Build"):
        mimica("verdict", "s.mimic", "reject", "--state", STATE, "--action", action)
    assert mimica("predict", "s.mimic", "--on", "ask.jsonl", "--json").json == [None, "Build"]
    assert mimica("predict", "s.mimic", "--on", "ask.jsonl").out == "0\t(no answer)\n1\tBuild\n"


def test_undo_redo_export_and_salvage(mimica):
    given = mimica(
        "verdict", "s.mimic", "approve", "--state", STATE, "--action", "Dance", "--new-action", "--json"
    ).json
    assert "undone: approve Dance" in mimica("undo", "s.mimic").out
    assert mimica("redo", "s.mimic", "--json").json == {"redone": given["verdict"]}
    assert mimica("export", "s.mimic", "--to", "out.jsonl", "--ignore", "zone", "--json").json["pairs"] == 121
    lines = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert lines[0] == {"state": {k: v for k, v in ROWS[0][0].items() if k != "zone"}, "action": ROWS[0][1]}
    assert (lines[-1]["action"], lines[-1]["reinforcement"]) == ("Dance", True)
    Path("cut.mimic").write_bytes(Path("s.mimic").read_bytes() + b"torn")
    assert "mimica salvage" in mimica("inspect", "cut.mimic").err
    rescued = mimica("salvage", "cut.mimic", "new.mimic", "--json").json
    assert (rescued["pairs"], rescued["reinforcement_pairs"]) == (120, 1)


def test_markup_in_names_stays_text(mimica):
    write_log(Path("odd.jsonl"), [({"[/b]:smile:": n}, "[red]<b>Go" if n else "[/]") for n in (0, 1, 0, 1)])
    for command in (["import", "odd.jsonl", "odd.mimic"], ["explain", "odd.mimic", "--at", 1]):
        shown = mimica(*command)
        assert shown.code == 0 and all(name in shown.out for name in ("[/b]:smile:", "[red]<b>Go", "[/]"))
    assert "approve [/]" in mimica("verdict", "odd.mimic", "approve", "--state", "{}", "--action", "[/]").out


def test_a_printed_test_is_true_of_the_value_beside_it(mimica):
    write_log(Path("fine.jsonl"), [({"x": 0.12341}, "A"), ({"x": 0.12349}, "B")])
    line = next(
        line for line in mimica("explain", "fine.jsonl", "--at", 0).out.splitlines() if line.startswith("  x is")
    )
    bound, value = map(float, line.split()[3:5])
    assert "is under" in line and value < bound


VERDICT = ["verdict", "s.mimic", "reject", "--state", STATE, "--action"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["inspect", "absent.csv"], "absent.csv"),
        (["inspect", "absent.mimic"], "no session"),
        (["inspect", "empty.csv"], "empty"),
        (["inspect", "binary.dat"], "binary.dat"),
        (["inspect", "text.mimic"], "not a Mimic session"),
        (["inspect", "x" * 300 + ".mimic"], "xxx"),
        (["inspect", "play.jsonl", "--ignore", "helth"], "health"),
        (["inspect", "s.mimic", "--ignore", "helth"], "health"),
        (["inspect", "s.mimic", "--action", "zoen"], "Did you mean “zone”"),
        (["import", "empty.csv", "new.mimic"], "empty"),
        (["import", "s.mimic", "play.jsonl"], "The order is"),
        (["import", "play.jsonl", "ask.jsonl"], "never written to"),
        (["import", "play.jsonl", "text.mimic"], "not a Mimic session"),
        (["import", "play.jsonl", "nowhere/new.mimic"], "no folder"),
        (["explain", "s.mimic"], "--at"),
        (["explain", "s.mimic", "--at", "0", "--state", "{}"], "--at"),
        (["explain", "s.mimic", "--at", "120"], "0 to 119"),
        (["explain", "s.mimic", "--at", "-1"], "0 to 119"),
        (["explain", "s.mimic", "--at", "[/x]"], "--at"),
        (["explain", "s.mimic", "--at", "0", "--preset", "best"], "paper"),
        (["explain", "s.mimic", "--state", "{oops"], "not valid JSON"),
        (["explain", "s.mimic", "--state", "[1]"], "named features"),
        (["explain", "s.mimic", "--state", '{"helth": 1}'], "health"),
        (["explain", "s.mimic", "--state", '{"health": "low"}'], "is a number"),
        (["explain", "s.mimic", "--state", '{"zone": "\udcff"}'], "broken character"),
        (["predict", "s.mimic", "--on", "absent.csv"], "absent.csv"),
        (["predict", "s.mimic", "--on", "ask.jsonl", "--learner", "nope"], "tree"),
        ([*VERDICT, "Hael"], "Heal"),
        ([*VERDICT, "Heal", "--instead", "Heal"], "itself"),
        ([*VERDICT, "Heal", "--instead", ""], "not an action"),
        ([*VERDICT, "\udcff", "--new-action"], "broken character"),
        (["verdict", "s.mimic", "approve", "--state", STATE, "--action", "Heal", "--instead", "Wait"], "with reject"),
        (["verdict", "play.jsonl", "approve", "--state", STATE, "--action", "Heal"], "never written to"),
        (["undo", "absent.mimic"], "no session"),
        (["redo", "s.mimic"], "nothing to redo"),
        (["export", "play.jsonl", "--to", "play.jsonl"], "source itself"),
        (["export", "play.jsonl", "--to", "out.xyz"], ".jsonl"),
        (["export", "play.jsonl", "--to", "nowhere/out.jsonl"], "cannot be written"),
        (["salvage", "text.mimic", "new.mimic"], "not a Mimic session"),
        (["nonsense"], "nonsense"),
    ],
)
def test_bad_input_exits_2_with_a_message_and_changes_nothing(mimica, arguments, words):
    Path("empty.csv").touch()
    Path("binary.dat").write_bytes(bytes(range(256)) * 8)
    Path("text.mimic").write_text("health,action\n1,Heal\n")
    names, summary = set(os.listdir()), mimica("inspect", "s.mimic", "--json")
    result = mimica(*arguments, "--json")
    assert (result.code, result.out) == (2, "")
    assert words in result.err
    assert (set(os.listdir()), mimica("inspect", "s.mimic", "--json")) == (names, summary)


def test_the_sample_explains_in_plain_text(mimica):
    shown = mimica("explain", small_log(), "--at", 100).out
    assert all(title in shown for title in ("Recorded at row 100", "Decision tree: ", "Because", "Distance", "Share"))


@pytest.mark.parametrize("name", ["pacman-1.arff", *size([], ["lander.csv", "torcs.csv"])])
def test_a_real_log_can_be_corrected(mimica, name):
    log, entry = shared_log(name)
    read = [f"--{flag}={','.join(map(str, entry[flag]))}" for flag in ("action", "ignore") if entry.get(flag)]
    summary = mimica("import", log, "real.mimic", *read, "--json").json
    assert summary["pairs"] == entry["pairs"]
    mimica("export", "real.mimic", "--to", "real.jsonl")
    state = json.dumps(json.loads(Path("real.jsonl").read_text(encoding="utf-8").splitlines()[50])["state"])
    chosen = mimica("predict", "real.mimic", "--on", log, "--json").json[50]
    other = next(action for action in summary["actions"] if action != chosen)
    mimica("verdict", "real.mimic", "reject", "--state", state, "--action", chosen, "--instead", other)
    assert mimica("predict", "real.mimic", "--on", log, "--json").json[50] == other
    assert {shown["action"] for shown in mimica("explain", "real.mimic", "--at", 50, "--json").json.values()} == {other}


def test_a_preview_stores_nothing_and_names_the_rows_that_then_change(mimica):
    def answers():
        return mimica("predict", "s.mimic", "--on", "play.jsonl", "--json").json

    for command in (
        ("verdict", "s.mimic", "reject", "--state", STATE, "--action", "Heal", "--reach", "gold >= 100"),
        ("rule", "s.mimic", "always", "--action", "Wait", "--when", "zone = north"),
        ("mute", "s.mimic", *(f"--at={row}" for row, (_, action) in enumerate(ROWS) if action == "Build")),
    ):
        before, preview = answers(), mimica(*command, "--preview", "--json").json
        assert preview[command[0]] is None and answers() == before
        assert f"{preview['changed']} of 120 past decisions change" in mimica(*command, "--preview").out
        assert mimica(*command, "--json").json[command[0]]
        assert preview["rows"] == [row for row, answer in enumerate(answers()) if answer != before[row]] != []


def test_check_fails_while_a_rule_breaks_a_verdict(mimica):
    assert mimica("check", "s.mimic", "--json").json == {"held": 0, "broken": [], "learned": []}
    verdict = mimica("verdict", "s.mimic", "approve", "--state", STATE, "--action", "Heal", "--json").json["verdict"]
    rule = mimica("rule", "s.mimic", "never", "--action", "Heal", "--json").json["rule"]
    result = mimica("check", "s.mimic", "--json")
    assert result.code == 1 and json.loads(result.out)["held"] == 0
    assert [(each["verdict"], "never Heal" in each["reason"]) for each in json.loads(result.out)["broken"]] == [
        (verdict, True)
    ]
    assert "is broken" in mimica("check", "s.mimic").out
    (listed,) = mimica("rules", "s.mimic", "--off", rule, "--json").json["rules"]
    assert (listed["on"], listed["says"]) == (False, "never Heal")
    assert mimica("check", "s.mimic", "--json").json == {"held": 1, "broken": [], "learned": [verdict]}
    assert mimica("remove", "s.mimic", listed["rule"]).code == 0 and "no rules" in mimica("rules", "s.mimic").out
    assert mimica("remove", "s.mimic", listed["rule"]).code == 2


def test_review_gives_states_that_a_verdict_can_take(mimica):
    first = mimica("review", sample_session("panic"), "--json").json[0]
    assert (first["action"], first["reason"]) == ("Go heal", "too long")
    assert (
        first["state"]["enemy distance to base"] <= 13
        and first["says"] in mimica("review", sample_session("panic")).out
    )


def test_columns_are_chosen_by_flags_and_changed_later(mimica):
    for name, seed in (("a.csv", 0), ("b.csv", 1)):
        write_csv(Path(name), rows_of(200, seed))
    flags = ("--action", "code", "--ignore", "move,plan", "--time", "clock", "--agent", "who", "--episode", "round")
    flags += ("--kind", "lane=category", "--rename", "hp=health", "--name-action", "0=Heal")
    summary = mimica("import", "a.csv", "b.csv", "c.mimic", *flags, "--json").json
    assert summary["logs"] == {"a.csv": 200, "b.csv": 200} and summary["warnings"] == []
    assert [(f["name"], f["kind"]) for f in summary["features"]][::2] == [("health", "number"), ("lane", "category")]
    assert "Decision tree: Heal\n  Because health is" in mimica("explain", "c.mimic", "--state", '{"hp": 3}').out
    before = mimica("predict", "c.mimic", "--on", "a.csv", "--json").json
    assert before == [str(row["code"]) for row in rows_of(200)]
    mimica("verdict", "c.mimic", "reject", "--state", '{"health": 3}', "--action", "Heal", "--reach", "everywhere")
    assert mimica("columns", "c.mimic", "--rename", "health=life", "--json").json["features"][0]["name"] == "life"
    assert "0" not in mimica("predict", "c.mimic", "--on", "a.csv", "--json").json
    assert set(mimica("inspect", "c.mimic", "--action", "move", "--json").json["actions"]) == {"Heal", "Build", "Wait"}
    assert "with = between" in mimica("inspect", "a.csv", "--rename", "hp").err


def test_a_changed_game_is_warned_of_previewed_merged_and_removed(mimica, tmp_path):
    monday, tuesday = (
        write(tmp_path / "mon.jsonl", day("hp", "Attack")),
        write(tmp_path / "tue.jsonl", day("health", "Atack", 1)),
    )
    session, flags = tmp_path / "week.mimic", ("--rename", "hp=health", "--merge-action", "Atack=Attack")
    mimica("import", monday, session)
    warnings = " ".join(mimica("import", tuesday, session, "--json").json["warnings"])
    assert " ".join(flags[:2]) in warnings and " ".join(flags[2:]) in warnings
    assert "Not saved" in mimica("columns", session, *flags, "--preview").out
    assert "merge" not in " ".join(mimica("columns", session, *flags, "--json").json["warnings"])
    for log in (monday, tuesday):
        answers = mimica("predict", session, "--on", log, "--json")
        assert answers.json == ["Heal"] * 15 + ["Attack"] * 35 and not answers.err
    assert mimica("explain", session, "--state", '{"hp": 3}', "--json").json["tree"]["ranked"][0]["action"] == "Heal"
    assert mimica("remove", session, "--log", monday, "--json").json == {
        "removed": "mon.jsonl",
        "change": 2,
        "pairs": 50,
    }
    (left,) = mimica("inspect", session, "--json").json["sources"]
    assert (left["name"], left["kind"], left["actions"]) == ("tue.jsonl", "log", {"Attack": 35, "Heal": 15})
    assert "remove mon.jsonl" in mimica("undo", session).out
