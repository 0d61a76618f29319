"""What is written, what is refused, and that version 1 goes on being played."""

import json
import re
from pathlib import Path

import pytest

from mimica import Cancelled, MimicError, Session
from mimica.export.companion_file import write_companion
from mimica.export.graphviz import write_tree
from mimica.learners import LEARNERS
from tests.made import play, session_of
from tests.runtimes import pads, skirmish
from tests.runtimes.learning import FINISH, actions_in, asks, pairs, results, start
from tests.runtimes.players import Answer, ask, assert_same, in_a_runtime, opening, played

FROZEN = Path(__file__).parents[1] / "fixtures" / "companions"
MANUAL = Path(__file__).parents[2] / "docs" / "companion-file.md"
either_writer = pytest.mark.parametrize("write", [write_companion, write_tree])


@pytest.mark.parametrize(
    "name", ["format-1", "format-1-paper", "format-2", "format-2-axes", "format-2-sums", "format-2-patience"]
)
def test_each_version_is_played_as_it_was(name, language):
    script = [json.loads(line) for line in (FROZEN / f"{name}-play.jsonl").read_bytes().splitlines()]
    answers = (message.pop("answer") for message in script if message["type"] == "ask")
    expected = [Answer(**{"value": answer["action"]} | answer) for answer in answers]
    assert_same(in_a_runtime(language, FROZEN / f"{name}.json", script), expected, script)


def test_a_frozen_file_learns_from_a_feature_that_only_its_learning_member_has(language):
    place = {"to_coin": {"x": 3, "y": 3}, "velocity": {"x": 0, "y": 0}}
    rows = [(place | {"weather": weather}, action) for weather, action in (("fog", "Hide"), ("sun", "Bask"))]
    script = [*start(FROZEN / "format-2-patience.json"), *pairs(rows * 40), FINISH, *asks(rows)]
    assert actions_in(results(language, {"own": script})["own"], 2) == ["Hide", "Bask"]


def test_a_file_that_cannot_be_played_says_why(language, tmp_path):
    whole = (FROZEN / "format-1.json").read_bytes()
    at = whole.index(b'"hidden":"') + 20
    files = {
        "newer": (whole.replace(b'"version": 1', b'"version": 3'), "is of version 3, and this runtime reads up to"),
        "cut": (whole[: len(whole) // 2], "is cut short"),
        "empty": (b"", "is cut short"),
        "binary": (bytes(range(1, 128)), "is no companion file"),
        "log": (b'{"state": {"health": 1}, "action": "Heal"}', "is no companion file. Make one with"),
        "list": (b"[1]", "is no companion file. Make one with"),
        "bare": (b'{"format": "mimic-companion", "version": "1", "sha256": 5}', "was damaged or edited"),
        "flipped": (whole[:at] + (b"B" if whole[at : at + 1] == b"A" else b"A") + whole[at + 1 :], "was damaged"),
        "edited": (whole.replace(b"Taunt", b"Cheer"), "was damaged or edited"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    problems = [problem for problem, _ in played(language, [opening(tmp_path / name) for name in (*files, "absent")])]
    assert str(tmp_path / "absent") in problems.pop()
    for problem, (name, (_, words)) in zip(problems, files.items(), strict=True):
        assert problem.startswith(f"{tmp_path / name} ") and words in problem


def test_windows_line_ends_and_a_byte_order_mark_are_no_damage(language, tmp_path):
    path = tmp_path / "checked-out.json"
    path.write_bytes(b"\xef\xbb\xbf" + (FROZEN / "format-1.json").read_bytes().replace(b"\n", b"\r\n"))
    assert in_a_runtime(language, path, [ask(skirmish.JUDGED[3])])[0].action == "Dance"


def members(value):
    if isinstance(value, dict):
        for name, inner in value.items():
            yield name
            if name not in ("labels", "contexts", "lengths", "by_word"):
                yield from members(list(inner.values()) if name in ("follow_ups", "settings") else inner)
    elif isinstance(value, list):
        for inner in value:
            yield from members(inner)


def strictly_read(text):
    def refuse(number):
        raise AssertionError(f"{number} is not packed")

    return json.loads(text, parse_constant=refuse, parse_float=refuse)


def named_in_the_manual():
    return set(re.findall(r'[`".](\w+)(?=[`"])', MANUAL.read_text(encoding="utf-8")))


@pytest.mark.parametrize("game", [pads.pad, pads.mouse_and_keys, pads.buttons, pads.held_keys])
def test_the_manual_names_every_member_for_parts(game, tmp_path):
    companion = pads.taught(game, 0)[0].companion
    for learner in ("tree", "knn"):
        write_companion(companion, learner, tmp_path / "c.json")
        assert set(members(strictly_read((tmp_path / "c.json").read_text(encoding="utf-8")))) <= named_in_the_manual()


@pytest.mark.usefixtures("brief_paper_networks")
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_it_is_strict_json_and_the_manual_names_every_member(preset, tmp_path):
    write_companion(skirmish.voting(skirmish.taught(preset=preset)), "auto", tmp_path / "c.json")
    text = (tmp_path / "c.json").read_text(encoding="utf-8")
    file = strictly_read(text)
    assert (file["format"], file["version"]) == ("mimic-companion", 1)
    assert set(members(file)) - named_in_the_manual() == set()
    assert "frame" not in text
    assert file["rules"][0]["says"] == "never Fire when armed is false"


@pytest.mark.parametrize("learner", [name for name in LEARNERS if name != "auto"])
def test_the_same_teaching_gives_the_same_bytes(learner, tmp_path):
    for name in "ab":
        write_companion(session_of(play(40)).companion, learner, tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@either_writer
def test_a_source_is_never_written_over(write, tmp_path):
    source = tmp_path / "log.json"
    source.write_text("[]")
    with pytest.raises(MimicError, match="is the source itself"):
        write(session_of(play(20)).companion, "tree", source, iter([source]))
    assert source.read_text() == "[]"


@either_writer
def test_cancelling_leaves_the_old_file(write, tmp_path):
    def cancel(stage, done):
        if stage.startswith(("Writing", "Drawing")) and done:
            raise Cancelled

    (tmp_path / "old").write_text("old")
    with pytest.raises(Cancelled):
        write(session_of(play(50)).companion, "tree", tmp_path / "old", (), cancel)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old": "old"}


@either_writer
def test_what_cannot_be_exported_says_why(write, tmp_path):
    companion = session_of(play(20)).companion
    with pytest.raises(MimicError, match="trained on no pairs"):
        write(Session().companion, "tree", tmp_path / "out")
    with pytest.raises(MimicError, match="Did you mean “tree”"):
        write(companion, "tre", tmp_path / "out")
    with pytest.raises(MimicError, match="cannot be written"):
        write(companion, "tree", tmp_path / "no folder" / "out")
    assert not list(tmp_path.iterdir())
