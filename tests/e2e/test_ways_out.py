"""What a message says to run or add is taken from the message, and must work as it is written."""

import contextlib
import json
import os
import re
import shlex
import sqlite3
import subprocess
from pathlib import Path

import numpy as np
import pytest

from mimica.readers import limits
from tests.e2e.test_cli import STATE, mimica  # noqa: F401
from tests.live import serving
from tests.made import play, write_log
from tests.session.test_columns import write_csv

# ruff: noqa: F811
pytestmark = pytest.mark.skipif(os.name == "nt", reason="pastes into a POSIX shell")


@pytest.fixture
def odd(mimica):
    """A folder other than the current one, whose name a shell would take apart."""
    (folder := Path('Ann\'s $HOME "runs" (old)')).mkdir()
    return folder


def offered(message, pattern):
    """The words that a shell makes of the part of a message that `pattern` finds."""
    found = re.search(pattern, message, re.MULTILINE)
    assert found, message
    words = subprocess.run(["sh", "-c", f"printf '%s\\0' {found[0]}"], capture_output=True, text=True, check=True)
    return words.stdout.split("\0")[:-1]


def command_in(result, **placeholders):
    assert result.code == 2
    return [placeholders.get(word, word) for word in offered(result.err, r"(?<=: )mimica .*$")[1:]]


def test_rescuing_a_damaged_session_twice(mimica, odd):
    (odd / "cut.mimic").write_bytes(Path("s.mimic").read_bytes()[:-2000])
    for _ in range(2):
        assert mimica(*command_in(mimica("inspect", odd / "cut.mimic"))).code == 0


def test_verdicts_given_in_place_of_a_log_or_with_no_session(mimica, odd):
    assert mimica("verdict", "s.mimic", "approve", "--state", STATE, "--action", "Wait").code == 0
    assert mimica("export", "s.mimic", "--verdicts", "--to", verdicts := odd / "my verdicts.csv").code == 0
    assert "Added 1 verdict" in mimica(*command_in(mimica("import", verdicts, odd / "new.mimic"), LOG="play.jsonl")).out
    assert mimica(*command_in(mimica("inspect", verdicts), **{"SESSION.mimic": "s.mimic"})).code == 0


def test_a_log_given_in_place_of_a_session_and_the_reverse(mimica):
    assert mimica(*command_in(mimica("undo", "play.jsonl"), LOG="play.jsonl")).code == 0
    assert mimica(*command_in(mimica("import", "s.mimic", "ask.jsonl"), LOG="ask.jsonl", SESSION="s.mimic")).code == 0


def test_a_session_that_is_being_served(mimica, odd):
    with serving(session := odd.resolve() / "live.mimic"):
        assert "Played 2 pairs" in mimica(*command_in(mimica("import", "ask.jsonl", session), LOG="ask.jsonl")).out
        assert mimica(*command_in(mimica("serve", session, "--port", 0))).code == 0


@pytest.mark.parametrize("command", [["inspect"], ["import", "new.mimic"]])
def test_the_sample_that_is_offered(mimica, monkeypatch, command):
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    arguments = command[0], "play.jsonl", *command[1:]
    assert mimica(*arguments, *offered(mimica(*arguments).err, r"--sample \d+"), "--json").json["pairs"]


def test_no_sample_is_offered_of_the_states_to_answer(mimica, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    refusal = mimica("predict", "s.mimic", "--on", "play.jsonl").err
    assert "Split it" in refusal and "--sample" not in refusal


@pytest.mark.parametrize(("axes", "flags"), [(1, ["--ranges", 0]), (3, ["--ranges", 20]), (14, ["--ranges", 2])])
def test_the_way_to_fewer_actions(mimica, axes, flags):
    actions = np.random.default_rng(0).random((1500, axes)).tolist()
    Path("robot.json").write_text(json.dumps([[[[step] for step in range(1500)], actions]]))
    refusal = mimica("inspect", "robot.json", *flags)
    assert "the limit is 1,024 actions" in refusal.err
    assert "Leave out --ranges" in refusal.err and mimica("inspect", "robot.json", "--json").json["pairs"] == 1500


def test_naming_the_action_after_another_was_assumed(mimica):
    write_csv(Path("t.csv"), [{"move": "ab"[n % 2], "hp": n % 7, "lane": n % 3} for n in range(12)])
    assert "name the right one with --action" in mimica("import", "t.csv", "t.mimic").out
    again = mimica("import", "t.csv", "t.mimic", "--action", "move", "--json").json
    assert again["actions"] == {"a": 6, "b": 6} and not any("--action" in each for each in again["warnings"])


def test_naming_a_later_logs_own_action(mimica):
    for name, action in (("a.csv", "move"), ("b.csv", "key")):
        write_csv(Path(name), [{"hp": n % 7, action: "ab"[n % 2]} for n in range(12)])
    assert mimica("import", "a.csv", "t.mimic").code == 0
    assert "Name its own with --action" in mimica("import", "b.csv", "t.mimic").err
    assert mimica("import", "b.csv", "t.mimic", "--action", "key", "--json").json["actions"] == {"a": 12, "b": 12}


@pytest.mark.parametrize("name", ["copy", "-a $copy", 'the "copy", again'])
@pytest.mark.parametrize("command", [["inspect"], ["import", "new.mimic"]])
def test_using_a_column_that_was_ignored_by_default(mimica, name, command):
    write_csv(Path("t.csv"), [state | {name: action, "action": action} for state, action in play(200)])
    arguments = command[0], "t.csv", *command[1:], "--json"
    first = mimica(*arguments).json
    assert first["ignored"] == [name]
    assert mimica(*arguments, *offered("\n".join(first["warnings"]), r"--use .*$")).json["ignored"] == []


def test_ignoring_a_column_that_cannot_be_read_or_is_one_too_many(mimica, monkeypatch):
    Path("t.csv").write_text('"gold, total",hp,action\n"1,234",1,a\n"2,345",2,b\n')
    assert "ignore the column" in mimica("inspect", "t.csv").err
    assert mimica("inspect", "t.csv", *shlex.split("""--ignore '"gold, total"'""")).code == 0
    monkeypatch.setattr(limits, "MAX_COLUMNS_IN_USE", 5)
    write_csv(Path("wide.csv"), [{f"pixel.{n}": "1" * 500 for n in range(9)} | {"hp": 1, "action": "a"}])
    assert "--ignore" in mimica("inspect", "wide.csv").err
    assert len(mimica("inspect", "wide.csv", "--ignore", "pixel", "--json").json["features"]) == 1


def test_teaching_a_new_action(mimica):
    for command in (["verdict", "s.mimic", "approve", "--state", STATE], ["rule", "s.mimic", "never"]):
        arguments = *command, "--action", f"New {command[0]}"
        assert mimica(*arguments, *offered(mimica(*arguments).err, r"--[\w-]+(?=\.$)")).code == 0


def test_another_programs_database_is_not_told_to_change_its_name(mimica):
    with contextlib.closing(sqlite3.connect("play.db")) as database:
        database.execute("create table play (hp, action)")
    assert "has no table with rows" in mimica("inspect", "play.db").err
    assert "is not a session" in mimica("undo", "play.db").err
    assert "does not end in .mimic" in mimica("inspect", Path("play.db").rename("play.mimic")).err
    write_log(Path("log.mimic"), play(9))
    assert "does not end in .mimic" in mimica("inspect", "log.mimic").err
    assert mimica("import", Path("log.mimic").rename("log"), "new.mimic").code == 0
