"""The playtest file, and `mimica playtest`."""

import contextlib
import csv
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from mimica.playtest import home
from mimica.playtest.file import PlaytestFile
from mimica.playtest.plan import Start, Variant
from mimica.playtest.record import Answered, LeftOut, Played, Voted
from mimica.samples import sample_session
from mimica.util.errors import MimicError
from tests.e2e.test_cli import mimica  # noqa: F401
from tests.playtest.made import file_of, plan_of

FROZEN = Path(__file__).parents[1] / "fixtures" / "playtests" / "made-up-format-1.playtest"
OPENS = "import os, sys, pathlib; from mimica.playtest.file import *; file = PlaytestFile(pathlib.Path(sys.argv[1]))\n"


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(FROZEN, tmp_path / "s.playtest"))


def sql(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


def test_a_file_of_the_first_format_opens_and_carries_on(path):
    file = PlaytestFile(path)
    playtest = file.playtest
    assert (
        playtest.plan.variants[1] == Variant("B", "knn", "paper", "taught.mimic") and playtest.plan.start.port == 7500
    )
    assert [playtest.status(each) for each in playtest.participants.values()] == ["finished", "left out", "unfinished"]
    assert [playtest.participants[1].answer(variant, 0) for variant in (0, 1)] == [2, -1]
    assert file.session("taught.mimic").startswith(b"SQLite") and playtest.next_step(playtest.participants[3]) == (
        "answer",
        0,
    )
    file.add(Answered(3, 0, 0, None))
    playtest = PlaytestFile(path).playtest
    assert playtest.next_step(playtest.participants[3]) == ("play", 1)


def test_a_kill_loses_no_answer_and_leaves_no_half_change(path):
    script = """from mimica.playtest.record import Answered
file.add(Answered(3, 0, 0, 1))
db = sqlite3.connect(file.path)
db.execute("PRAGMA cache_size=1")
db.execute("UPDATE events SET body = zeroblob(50000)")
os._exit(9)"""
    assert subprocess.run([sys.executable, "-c", OPENS + script, path], check=False).returncode == 9
    assert path.stat().st_size > FROZEN.stat().st_size
    assert PlaytestFile(path).playtest.participants[3].answers == {(0, 0): 1}


def test_two_windows_share_the_numbers_and_the_balance_but_not_a_round(tmp_path):
    one = file_of(tmp_path / "s.playtest")
    others = [
        subprocess.Popen([sys.executable, "-c", OPENS + "[file.join() for _ in range(6)]", one.path]) for _ in "ab"
    ]
    assert [each.wait(60) for each in others] == [0, 0]
    assert [each.joined.order for each in one.read().participants.values()].count((0, 1)) == 6
    two = PlaytestFile(one.path)
    one.add(Played(12, 0, 1.0))
    for event in (Played(12, 0, 2.0), Voted(12, 0, 0), Answered(12, 0, 0, 3), Answered(13, 0, 0, 1)):
        with pytest.raises(MimicError, match="Not saved"):
            two.add(event)
    assert two.read() == one.playtest


def test_code_names_go_with_no_variant_or_place_and_a_left_out_order_is_used_again(tmp_path):
    file, dice = file_of(tmp_path / "s.playtest", plan=plan_of("ABC")), random.Random(0)
    joined = [file.join(dice).joined for _ in range(24)]
    assert all(len(set(each.code_names)) == 3 for each in joined)
    assert len({each.code_names[0] for each in joined}) > 6 < len({j.code_names[j.order.index(0)] for j in joined})
    for number in (5, 8, 15):
        file.add(LeftOut(number, True))
        assert file.join(dice).joined.order == joined[number - 1].order


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: sql(path, "PRAGMA user_version=2"), "newer version of Mimic"),
        (lambda path: os.truncate(path, path.stat().st_size - 100), "is damaged"),
        (lambda path: os.truncate(path, 4096), "is damaged"),
        (lambda path: sql(path, "UPDATE events SET body = replace(body, '-1', '1')"), "fails its check"),
        (lambda path: sql(path, "DELETE FROM events WHERE id = 4"), "entry 4 fails its check"),
        (lambda path: path.write_bytes(b""), "is not a playtest"),
        (lambda path: shutil.copy(sample_session("maze"), path), "is not a playtest"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_left_alone(path, spoil, said):
    opened = PlaytestFile(path)
    spoil(path)
    before = path.read_bytes()
    for use in (lambda: PlaytestFile(path), opened.join):
        with pytest.raises(MimicError, match=f"s.playtest.*{said}"):
            use()
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("plan", "said"),
    [
        (plan_of("A"), "2 to 6 variants"),
        (plan_of("AA"), "“A” is there 2 times"),
        (plan_of(questions=(), votes=()), "nothing to ask"),
        (plan_of(game="shooter"), "“A” needs a session"),
        (plan_of(variants=(Variant("A"), Variant("B", baseline="random"))), "baseline that this game lacks"),
        (plan_of(start=Start(command='"game')), "open quotation mark"),
        (plan_of(variants=(Variant("A"), Variant("B", session="gone.mimic"))), "“B” cannot be used.*no session at"),
        (plan_of(variants=(Variant("A"), Variant("B", session=str(sample_session("maze"))))), "of another game"),
    ],
)
def test_a_plan_that_cannot_work_is_refused_before_anybody_comes(plan, said):
    with pytest.raises(MimicError, match=said):
        home.create(plan, ["Hunting"])
    assert not home.saved_playtests()


def test_a_new_playtest_never_replaces_an_old_one():
    home.create(plan_of(title="../a/b")).join()
    with pytest.raises(MimicError, match="already a playtest"):
        home.create(plan_of(title="../a/b"))
    assert [len(PlaytestFile(each).playtest.participants) for each in home.saved_playtests()] == [1]


def test_the_command_gives_json_words_and_tables_in_which_text_stays_text(mimica, tmp_path):  # noqa: F811
    plan = plan_of(["=1+1", "b;@c"], ["[b]Fun, é"])
    path = file_of(tmp_path / "s.playtest", [((2, -2), 0), ((1, None), None), ((0, -1), 0)], plan).path
    found = mimica("playtest", path, "--json", "--answers", "a.csv", "--results", "r.csv").json
    assert found["finished"] == 3 and found["questions"][0]["differences"][0]["mean"]["value"] == 2.5
    answers, results = (
        list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines())) for name in ("a.csv", "r.csv")
    )
    assert [(row["round"], row["variant"], row["value"], row["answer"]) for row in answers[:6]] == [
        ("1", "b;'@c", "-2", "Strongly disagree"),
        ("2", "'=1+1", "2", "Strongly agree"),
        ("2", "'=1+1", "", "'=1+1"),
        ("1", "'=1+1", "1", "Agree"),
        ("2", "b;'@c", "", "Cannot say"),
        ("", "", "", "No preference"),
    ]
    (difference,) = (row for row in results if row["kind"] == "difference")
    assert (difference["question"], difference["n"], difference["estimate"]) == ("[b]Fun, é", "2", "2.5")
    assert float(difference["statistic"]) == pytest.approx(2.5 / 1.5)
    assert "[b]Fun, é\n  These answers do not tell the variants apart." in mimica("playtest", path).out
    before = path.read_bytes()
    os.link(path, "same.csv")
    for target, said in (
        ("same.csv", "the source itself"),
        (path, "must end in .csv"),
        ("no/a.csv", "cannot be written"),
    ):
        refused = mimica("playtest", path, "--answers", target)
        assert refused.code == 2 and said in refused.err
    assert path.read_bytes() == before


def test_neither_command_pays_for_scipy_at_its_start():
    script = "import sys, mimica.cli, mimic_gui.window; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
