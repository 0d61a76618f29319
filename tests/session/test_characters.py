"""Several characters in one session: each has its own pairs, models, verdicts and rules."""

import csv
import json

import pytest
from msgspec.structs import replace

from mimica import MimicError, Session
from mimica.analysis.overruled import overruled
from mimica.analysis.timeline import TimelineBuilder
from mimica.analysis.versions import companion_at, current_version
from mimica.cli import main
from mimica.export import export
from mimica.presentation.slide_content import moment_words
from mimica.session.drafts import mute_player
from tests.live import Wire, serving
from tests.made import party

HURT = {"health": 10}


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def write_table(path, column="character"):
    with path.open("w", newline="") as file:
        table = csv.DictWriter(file, [column, "health", "mana", "rage", "stance", "action"])
        table.writeheader()
        table.writerows(each["state"] | {column: each.get("character"), "action": each["action"]} for each in party())
    return path


@pytest.fixture
def log(tmp_path):
    return write_lines(tmp_path / "party.jsonl", party())


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as ended:
            main([*map(str, arguments), "--json"])
        out, err = capsys.readouterr()
        assert ended.value.code == status, err
        return err if status == 2 else json.loads(out)

    return run


def answers(session, state=HURT):
    return [session.classify(state, character=name) for name in ("healer", "fighter")]


@pytest.mark.parametrize("way", ["field", "column", "picked", "python", ".csv", ".jsonl", ".arff"])
def test_each_character_learns_from_its_own_pairs_and_the_shared_ones(way, log, tmp_path):
    session = Session.open(tmp_path / "s.mimic", create=True)
    if way == "python":
        for each in party():
            session.add_pair(each["state"], each["action"], character=each.get("character"))
        session.train()
    elif way.startswith("."):
        (first := Session()).import_log(write_table(tmp_path / "first.csv"))
        export(first.of_every_character(), tmp_path / f"out{way}")
        session.import_log(tmp_path / f"out{way}")
    elif way == "picked":
        session.import_log(write_table(tmp_path / "party.csv", "class"), character_column="class")
    else:
        session.import_log(log if way == "field" else write_table(tmp_path / "party.csv"))
    session.close()
    session = Session.open(tmp_path / "s.mimic")
    assert session.history.characters() == {"healer": 40, "fighter": 40, "": 20}
    assert answers(session) == ["Heal", "Attack"] and answers(session, {"health": 500}) == ["Dance"] * 2
    assert session.classify(HURT) == session.classify(HURT, character="rogue") == "Dance"
    healer = session.companion_for("healer")
    assert set(healer.feature_names) == {"health", "mana", "stance"}
    assert set(healer.pairs.actions) == {"Heal", "Follow", "Dance"}


@pytest.mark.parametrize("learner", ["tree", "knn", "bayes"])
def test_a_shipped_character_has_nothing_of_the_other(learner, log, run, tmp_path):
    run("import", log, session := tmp_path / "s.mimic")
    reject = ["verdict", session, "reject", "--state", '{"health": 10, "rage": 3}', "--action", "Attack"]
    run(*reject, "--instead", "Block", "--character", "fighter")
    run("export", session, "--to", tmp_path / "healer.json", "--character", "healer", "--learner", learner)
    text = (tmp_path / "healer.json").read_text()
    assert "Heal" in text and not [word for word in ("Attack", "Block", "rage", "berserk", "fighter") if word in text]


def test_parts_that_only_the_fighter_has_are_not_the_healers(tmp_path):
    session = Session()
    for n in range(60):
        session.add_pair({"health": n}, {"heal": n < 30}, character="healer")
        session.add_pair({"health": n}, {"swing": n < 30, "aim": n / 61}, character="fighter")
    session.train()
    session.add_rule("always", "swing=true")
    session.reject(HURT, {"swing": True, "aim": 0.2}, instead={"swing": True, "aim": 0.9}, reach="everywhere")
    assert session.explain(HURT, character="fighter").value == {"swing": True, "aim": 0.9}
    assert session.explain(HURT, character="healer").value == {"heal": True}
    assert not any(each.reason for each in session.check())
    export(session.companion_for("healer"), tmp_path / "healer.json")
    assert not any(word in (tmp_path / "healer.json").read_text() for word in ("swing", '"aim'))


def test_teaching_is_for_one_character_or_for_all(log):
    (session := Session()).import_log(log)
    verdict = session.reject(
        {"health": 10, "rage": 2}, "Attack", instead="Block", reach="everywhere", character="fighter"
    )
    assert answers(session) == ["Heal", "Block"] and verdict.character == "fighter"
    fighters = session.add_rule("always", "Attack", "health < 20", character="fighter")
    shared = session.add_rule("always", "Dance", "health < 15")
    assert answers(session) == ["Dance", "Attack"]
    session.character = "healer"
    session.add_rule("always", "Follow", "health < 15")
    moved = session.edit_rule(session.rules[-1].id, place=0)
    assert [each.id for each in session.rules] == [fighters.id, moved.id, shared.id]
    assert answers(session) == ["Follow", "Attack"]
    assert session.edit_rule(shared.id, on=False).character == ""


def test_stored_and_printed_rows_are_the_sessions(log, run, tmp_path):
    run("import", log, path := tmp_path / "s.mimic")
    neighbours = run("explain", path, "--at", 11)["knn"]["neighbours"]
    assert neighbours[0]["row"] == 11 and {party()[each["row"]].get("character") for each in neighbours} <= {
        "fighter",
        None,
    }
    assert "“fighter”" in run("explain", path, "--at", 11, "--character", "healer", status=2)
    with Session.open(path) as session:
        session.character = "fighter"
        verdict = session.approve(party()[11]["state"], "Attack")
        timeline = TimelineBuilder().build(session.companion, session.history, ())
        assert verdict.row == 11 and timeline.name(timeline.judged_row(verdict)) == "pair 11"
        assert all(party()[first]["action"] == "Attack" for first, _ in session.mute(rows=[11]).spans)
        assert session.companion_for("healer").whole.teaches().all()


def test_the_command_line_with_and_without_a_name(log, run, tmp_path):
    own = write_lines(tmp_path / "own.jsonl", party()[:80])
    asked = write_lines(tmp_path / "asked.jsonl", [{"state": HURT, "action": "?"}])
    assert run("inspect", log)["characters"] == {"healer": 40, "fighter": 40} and run("inspect", log)["pairs"] == 100
    assert run("predict", log, "--on", log) == [each["action"] for each in party()]
    assert set(run("predict", own, "--unseen")[::2]) == {"Heal", "Follow"}
    assert run("predict", log, "--on", asked, "--character", "healer") == ["Heal"]
    assert run("predict", log, "--on", asked) == ["Dance"]
    assert "healer or fighter" in run("predict", own, "--on", asked, status=2)
    assert "healer or fighter" in run("export", own, "--to", tmp_path / "c.json", status=2)
    assert "Did you mean “healer”?" in run("predict", log, "--on", asked, "--character", "heeler", status=2)
    run("import", own, session := tmp_path / "s.mimic")
    run("import", asked, session, "--character", "scout")
    assert run("predict", session, "--on", asked, "--character", "scout") == ["?"]
    run("verdict", session, "approve", "--state", json.dumps(HURT), "--action", "Heal", "--character", "healer")
    run("verdict", session, "approve", "--state", '{"health": 90}', "--action", "Block", "--character", "fighter")
    run("rule", session, "never", "--action", "Block")
    checked = run("check", session, status=1)
    assert checked["held"] == 1 and [each["verdict"] for each in checked["broken"]] == [2]
    assert run("check", session, "--character", "healer")["held"] == 1
    for command in (
        ["review"],
        ["compare"],
        ["evaluate", "--learner", "tree"],
        ["report", "--to", tmp_path / "r.html"],
    ):
        run(command[0], session, *command[1:], "--character", "healer")
    assert "Attack" not in (tmp_path / "r.html").read_text()


def test_a_feature_called_character_stays_one(tmp_path):
    (session := Session()).import_log(write_table(tmp_path / "monday.csv"), use=["character"])
    (tmp_path / "tuesday.csv").write_text("character,health,action\nhealer,5,Heal\n")
    session.import_log(tmp_path / "tuesday.csv")
    export(session.companion, tmp_path / "out.csv")
    (again := Session()).import_log(tmp_path / "out.csv")
    for each in (session, again):
        assert not each.characters and "character" in each.companion.feature_names


def test_a_verdict_from_before_the_column_was_picked_goes_to_its_character(tmp_path):
    (session := Session()).import_log(write_table(tmp_path / "party.csv", "class"))
    session.reject(HURT | {"class": "fighter"}, "Attack", instead="Block", reach="health < 20")
    session.choose_columns(character_column="class")
    assert answers(session) == ["Heal", "Block"]


def test_a_shared_verdict_brings_in_nothing_of_another_character(log, tmp_path):
    (session := Session()).import_log(log)
    verdict = session.reject(HURT | {"mana": 4}, "Heal", reach="everywhere")
    assert not verdict.character and answers(session, HURT | {"rage": 4})[0] in ("Follow", "Dance")
    export(session.companion_for("healer"), tmp_path / "healer.json")
    assert not any(word in (tmp_path / "healer.json").read_text() for word in ("Attack", "Block", "rage"))


def test_a_feature_that_the_others_lack_breaks_nothing(log):
    (session := Session()).import_log(log)
    session.add_rule("never", "Heal", "mana < 1", character="healer")
    session.add_rule("never", "Attack", "rage < 1")
    assert session.check() == []


def test_a_week_with_merged_names_a_removed_log_and_a_teammate(run, tmp_path):
    monday = write_lines(tmp_path / "monday.jsonl", [{**each, "character": None} for each in party()[:80:2]])
    idle = write_lines(tmp_path / "idle.jsonl", [{"state": HURT, "action": "Wait", "character": "tester"}] * 9)
    text = "".join(json.dumps(each) + "\n" for each in party()[1:80:2]).replace("health", "hp")
    (tuesday := tmp_path / "tuesday.jsonl").write_text(text.replace("Attack", "Atack", 3))
    for path in (ours := tmp_path / "ours.mimic", theirs := tmp_path / "theirs.mimic"):
        run("import", monday, path, "--character", "healer")
        run("import", *[idle] * (path == ours), tuesday, path)
    run("columns", ours, "--rename", "hp=health", "--merge-action", "Atack=Attack")
    run("remove", ours, "--log", "idle.jsonl")
    run("rule", theirs, "always", "--action", "Block", "--when", "rage > 8", "--character", "fighter")
    run("export", theirs, "--teaching", "--to", tmp_path / "teaching.jsonl")
    assert run("import", tmp_path / "teaching.jsonl", ours)["characters"] == {"healer": 40, "fighter": 40}
    with Session.open(ours) as session:
        assert answers(session, {"health": 1}) == ["Heal", "Attack"]
        assert answers(session, HURT | {"rage": 9}) == ["Heal", "Block"]
        assert session.approve(party()[11]["state"], "Attack", character="fighter").row == 45
    for name, others in (
        ("healer", ("Atack", "Attack", "Block", "rage", "Wait")),
        ("fighter", ("Heal", "mana", "Wait")),
    ):
        run("export", ours, "--character", name, "--to", shipped := tmp_path / f"{name}.json")
        assert not [word for word in others if word in shipped.read_text()]


def test_a_default_character_takes_what_names_none_and_reaches_a_teammate(run, tmp_path):
    monday = write_lines(tmp_path / "monday.jsonl", party()[80:])
    tuesday, dancing = write_lines(tmp_path / "tuesday.jsonl", party()[:80]), {"health": 500}
    mine, theirs = (Session.open(tmp_path / f"{name}.mimic", create=True) for name in ("mine", "theirs"))
    for session in (mine, theirs):
        session.import_log(monday)
        session.approve({"health": 77}, "Dance", reach="state")
        session.add_rule("always", "Dance", "health < 1")
        session.import_log(tuesday)
    theirs.save_teaching(shared := tmp_path / "theirs.jsonl")
    states = dancing, {"health": 77}, {"health": 0}
    assert [answers(mine, state) for state in states] == [["Dance", "Dance"]] * 3
    assert "default character" in mine.import_log(monday, character="fighter")[-1]
    mine.choose_columns(default_character="fighter")
    assert "nothing new" in mine.merge_teaching(shared)[0]
    theirs.add_rule("never", "Block", "health > 900")
    theirs.save_teaching(shared)
    assert "went to “fighter”" in mine.merge_teaching(shared)[1]
    mine.undo()
    theirs.undo()
    mine.save_teaching(given := tmp_path / "mine.jsonl")
    theirs.merge_teaching(given)
    for session in (mine, theirs):
        assert [answers(session, state)[0] for state in states] == ["Follow", "Follow", "Heal"]
        assert [session.classify(state) for state in states] == ["Dance"] * 3
        assert (len(session.verdicts), len(session.rules)) == (1, 1)
        session.close()
    assert run("inspect", mine.path)["characters"] == {"fighter": 60, "healer": 40}
    assert set(run("predict", mine.path, "--on", monday)) == {"Dance"}
    assert "fighter" in run("columns", mine.path, "--default-character", "figter", status=2)
    run("undo", mine.path)
    assert answers(Session.open(mine.path), dancing) == ["Dance", "Dance"]


def test_a_verdict_that_sides_with_a_characters_player_excuses_no_mistake():
    session = Session()
    for character in ("fighter", "healer"):
        for health in range(20):
            session.add_pair({"health": health}, "Heal" if health < 10 else "Wait", character=character)
    session.train()
    session.approve({"health": 3}, "Heal", reach="everywhere", row=23, character="healer")
    healer = session.companion_for("healer")
    assert not overruled(healer, healer.recorded).any()


def test_evaluate_gives_the_sessions_rows(log, run):
    cells = run("evaluate", log, "--character", "fighter", "--learner", "tree")["details"]["tree"]["confusion"]
    lines = party()
    assert all(lines[row]["action"] == cell["player"] for cell in cells for row in cell["rows"])
    assert all(lines[row].get("character") != "healer" for cell in cells for row in cell["rows"])


def test_an_axis_lists_its_neighbours_by_the_sessions_rows():
    session = Session()
    for n in range(60):
        session.add_pair({"x": n}, n / 100 - 0.3, character=("healer", "fighter")[n % 2])
    session.train()
    fighter = session.companion_for("fighter")
    table = fighter.decide({"x": 41.0}, "knn").evidence.table(fighter.label, fighter.pairs)
    assert table.rows[0][:2] == ("41", "pair 41")


def test_a_bookmark_holds_out_the_block_of_the_sessions_row(log):
    (session := Session()).import_log(log)
    session.character = "fighter"
    version = replace(current_version(session, "tree"), held_out=79)
    assert companion_at(session, version).held_out_block == session.companion.blocks[39]


def test_choosing_characters_does_not_end_the_mute_of_the_unnamed_player(log):
    (session := Session()).import_log(log)
    session.apply(mute_player(None))
    with pytest.raises(MimicError, match="You have muted the unnamed player"):
        session.choose_columns(default_character="fighter")
    session.undo()
    session.mute(player="healer")
    session.choose_columns(default_character="fighter")


def test_a_shipped_character_has_no_name_of_anothers_action(log, tmp_path):
    (session := Session()).import_log(log, action_names={"Attack": "Smash", "Heal": "Mend"})
    session.configure(derive=["previous action"])
    session.add_rule("never", "Heal", "previous action is Mend", character="healer")
    export(session.companion_for("healer"), shipped := tmp_path / "healer.json")
    assert json.loads(shipped.read_text())["labels"]["Heal"] == "Mend" and "Smash" not in shipped.read_text()


def test_an_exported_reinforcement_pair_is_its_verdicts_characters(tmp_path):
    (session := Session()).import_log(write_table(tmp_path / "party.csv", "class"))
    session.reject(HURT | {"class": "fighter"}, "Attack", instead="Block")
    session.choose_columns(character_column="class")
    session.character = None
    export(session.view(), pairs := tmp_path / "pairs.jsonl", "reinforcement")
    assert json.loads(pairs.read_text())["character"] == "fighter"


def test_a_slide_names_a_step_by_the_sessions_row(log):
    (session := Session()).import_log(log)
    session.character = "fighter"
    assert moment_words(session.timeline(), 25) == "at step 51"


def test_a_verdicts_pair_has_one_number_as_text_and_as_json(log):
    (session := Session()).import_log(log)
    session.approve(HURT | {"rage": 99}, "Block", reach="state", character="fighter")
    fighter = session.companion_for("fighter")
    table = fighter.decide(HURT | {"rage": 99}, "knn").evidence.table(fighter.label, fighter.pairs)
    assert table.rows[0][:2] == ("100", "reinforcement")


def test_a_characters_exported_verdicts_have_no_name_of_anothers(log, tmp_path):
    names = {"action_names": {"Attack": "Smash", "Heal": "Mend"}, "names": {"rage": "fury", "mana": "magic"}}
    (session := Session()).import_log(log, **names)
    session.reject(HURT, "Heal", reach="magic < 3", character="healer")
    export(session.companion_for("healer"), file := tmp_path / "verdicts.jsonl", "verdicts")
    assert not [word for word in ("Attack", "Smash", "rage", "fury") if word in file.read_text()]
    (other := Session()).import_log(log)
    other.merge_teaching(file)
    assert other.verdicts[0].scope[0].feature == "mana"


def test_a_shared_rule_is_previewed_on_each_characters_own_companion(run, tmp_path):
    lines = [each | {"state": {"health": each["state"]["health"]}} for each in party()[:80]]
    run("import", write_lines(tmp_path / "party.jsonl", lines), path := tmp_path / "s.mimic")
    previewed = run("rule", path, "never", "--action", "Attack", "--preview")
    assert previewed["rows"] == [row for row, each in enumerate(lines) if each["action"] == "Attack"]
    assert (previewed["changed"], previewed["asked"], previewed["lost"]) == (20, 80, ["Attack"])


def test_a_merged_verdict_is_at_a_pair_of_its_own_character(tmp_path):
    mine, theirs = Session(), Session()
    for session in (mine, theirs):
        for n in range(20):
            session.add_pair({"health": n // 2}, "Wait", character=("healer", "fighter")[n % 2])
        session.train()
    given = theirs.approve({"health": 3}, "Block", reach="state", character="fighter")
    theirs.save_teaching(file := tmp_path / "theirs.jsonl")
    mine.merge_teaching(file)
    assert mine.verdicts[0].row == given.row == 7


def test_a_host_takes_a_characters_recorded_action_as_itself_though_another_now_has_its_name(log, tmp_path):
    with Session.open(path := tmp_path / "s.mimic", create=True) as session:
        session.import_log(log)
        session.choose_columns(action_names={"Heal": "Mend", "Follow": "Heal"}, default_character="healer")
    with serving(path) as host, Wire(host.port) as wire:
        wire.teach([(HURT, "Heal")])
    assert Session.open(path).history.recording.pairs().action_at(100) == "Heal"


def test_a_characters_summary_counts_only_its_own_pairs_as_not_learned_from(tmp_path):
    lines = [line | {"role": "companion"} if place == 1 else line for place, line in enumerate(party())]
    (log := tmp_path / "party.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    (session := Session()).import_log(log)
    for session.character, is_said in (("", True), ("fighter", True), ("healer", False)):
        assert ("1 pair, a companion's own acts" in " ".join(session.summary().warnings)) == is_said
