"""Exports of an action that has parts."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from scipy.io import arff as scipy_arff

from mimica.export import export
from mimica.readers import read_log
from mimica.readers.teaching_file import read_teaching
from mimica.util.errors import MimicError
from tests.export.checks import FORMATS, assert_reads_back, cells_in, kinds, opened, taught
from tests.made import session_of
from tests.made_axes import BEND, racing

SHAPES = {
    "object": lambda n, x: {"stick": {"x": x, "y": -x}, "keys": ["fire", "jump"][: n % 3], "gear": n % 3},
    "list": lambda n, x: [x, n % 2, x * x],
    "number": lambda n, x: x,
    "number or word": lambda n, x: x if n % 7 else "Brake",
    "object or word": lambda n, x: {"gear": "ab"[n % 2], "steer": x} if n % 7 else "Respawn",
    "only what moves": lambda n, x: ({"steer": x} if n % 2 else {}) | ({"fire": True} if n % 3 else {}),
    "held keys": lambda n, x: ["A", "W"][: n % 3],
    "buttons": lambda n, x: {"left": n % 2 == 0, "fire": n % 3 == 0},
    "a bar in a name": lambda n, x: {"mode": "a|b" if n % 2 else "c", "x|y": x, "": n % 5},
    "codes": lambda n, x: n % 4,
}


def corrected():
    session = session_of(racing(60), ignore=["email"])
    session.reject(BEND, "steer=0.6", instead="steer=-0.4", reach="bend > 0.7")
    session.reject(BEND | {"bend": -0.2}, "fire=true", instead="fire=false", reach="state")
    session.approve(BEND | {"bend": 0.1}, racing(1)[0][1], reach="state")
    return session


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_of_action_reads_back_and_json_has_it_as_it_was_sent(tmp_path, shape):
    rows = [({"n": n, "steer": n % 5, "action": n % 2}, SHAPES[shape](n, (n - 20) / 32)) for n in range(1, 45)]
    companion = session_of(rows).companion
    for suffix in FORMATS:
        back = assert_reads_back(companion, tmp_path / f"out{suffix}").companion
        ours, theirs = (each.layout.cells(each.decide_whole(rows[8][0]).action) for each in (companion, back))
        assert ours == theirs
    lines = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [line["action"] for line in lines] == [action for _, action in rows]
    assert back.decide_whole(rows[8][0]).value == companion.decide_whole(rows[8][0]).value


def test_a_table_warns_that_it_cannot_nest_and_a_null_vector_reads_back(tmp_path):
    rows = [({"n": n}, {"aim": {"x": n / 64} if n % 3 else None, "fire": n > 9}) for n in range(40)]
    companion = session_of(rows).companion
    for suffix in FORMATS:
        assert_reads_back(companion, path := tmp_path / f"out{suffix}")
        assert any("“aim.x”" in each for each in export(companion, path).warnings) == (suffix != ".jsonl")


@pytest.mark.parametrize(
    ("actions", "loss"), [(["1", "2"], '"1" from 1'), ([{"1": True, "2": False}, {"1": False, "2": True}], "key “1”")]
)
def test_a_table_warns_that_text_of_digits_comes_back_as_a_number(tmp_path, actions, loss):
    companion = session_of(({"n": n}, actions[n % 2]) for n in range(10)).companion
    assert loss in export(companion, tmp_path / "out.csv").warnings[0]
    assert not export(companion, tmp_path / "out.jsonl").warnings


def test_a_table_has_a_column_for_each_part_and_a_verdict_s_pair_has_only_what_it_teaches(tmp_path):
    companion = corrected().companion
    export(companion, tmp_path / "out.csv")
    header, *_, steered, unfired, approved = (row[-5:] for row in cells_in(tmp_path / "out.csv"))
    assert header == ["steer [axis]", "wobble [axis]", "gear [choice]", "fire [button]", "honk [button]"]
    assert steered == ["-0.4", "", "", "", ""] and unfired[:4] == ["", "", "high", "false"] and all(approved)
    for suffix in FORMATS:
        assert_reads_back(companion, tmp_path / f"out{suffix}")
        export(companion, only := tmp_path / f"only{suffix}", "reinforcement")
        assert taught(opened(only).companion) == [each[60:] for each in taught(companion)]
        assert kinds(opened(only).companion) == kinds(companion)
    assert scipy_arff.loadarff(tmp_path / "out.arff")[1].types()[-5:] == ["numeric"] * 2 + ["nominal"] * 3


def test_a_verdict_s_pair_does_not_teach_rest_to_an_axis_that_is_often_left_out(tmp_path):
    session = session_of([({"n": n}, SHAPES["only what moves"](n, n / 64)) for n in range(60)])
    session.reject({"n": 7}, "fire=true", instead="fire=false", reach="state")
    for suffix in FORMATS:
        back = assert_reads_back(session.companion, tmp_path / f"out{suffix}").companion
        assert [len(back.for_part(part).tree().training) for part in ("steer", "fire")] == [60, 61]


def test_kinds_that_were_chosen_read_back(tmp_path):
    session = session_of([({"n": n}, {"lane": n % 2, "pedal": n % 3, "tilt": n / 8}) for n in range(30)])
    for tilt in ("axis", "choice"):
        session.choose_columns(kinds={"lane": "choice", "pedal": tilt, "tilt": tilt})
        for suffix in FORMATS:
            assert_reads_back(session.companion, tmp_path / f"out{suffix}")


@pytest.mark.parametrize("name", ["action-vector-cell.csv", "keys-held.jsonl"])
def test_reported_cases_read_back(tmp_path, name):
    log = Path(__file__).parents[1] / "fixtures" / "cases" / "reported" / name
    for suffix in FORMATS:
        assert_reads_back(opened(log).companion, tmp_path / f"out{suffix}")


def test_declared_parts_survive_a_spreadsheet_and_bad_ones_are_named(tmp_path):
    (log := tmp_path / "saved.csv").write_text("hp;steer [Axis];fire [button]\n1;0,5;TRUE\n2;-1;FALSE\n")
    assert read_log(log).pairs.action.texts() == ["0.5|TRUE", "-1|FALSE"]
    log.write_text("tilt [axis],action\n1,Go\n")
    assert list(read_log(log).pairs.by_name) == ["tilt [axis]"]
    line = {"state": {"x": 1}, "action": [1], "mimic": {"parts": [{"name": "a", "kind": "dial", "path": [0]}]}}
    (log := tmp_path / "bad.jsonl").write_text(json.dumps(line) + "\n")
    with pytest.raises(MimicError, match="“a” must be a choice"):
        read_log(log)


@pytest.mark.parametrize("suffix", FORMATS)
def test_verdicts_on_every_part_import_once_even_where_the_parts_are_in_another_order(tmp_path, suffix):
    ours = corrected()
    file = tmp_path / f"verdicts{suffix}"
    assert export(ours.companion, file, "verdicts").counts == {"verdicts": 3}
    assert "example.com" not in file.read_text(encoding="utf-8")
    theirs = session_of([(state, dict(reversed(action.items()))) for state, action in racing(60)], ignore=["email"])
    done = [theirs.merge(read_teaching(file)) for _ in range(2)]
    assert [(each.verdicts, each.warnings) for each in done] == [(3, []), (0, [])]
    for one, other in zip(ours.companion.config.verdicts, theirs.companion.config.verdicts, strict=True):
        assert theirs.companion.decide_whole(one.state).value == ours.companion.decide_whole(one.state).value
        assert theirs.companion.layout.value(other.within) == ours.companion.layout.value(one.within)


def test_the_drawing_has_each_output_s_tree_with_its_own_teaching_or_one_part_s(tmp_path):
    session, target = corrected(), tmp_path / "trees.dot"
    session.add_rule("never", "wobble>5", "email is p1@example.com")
    export(session.companion, target)
    steer, wobble, buttons = (text := target.read_text(encoding="utf-8")).split("subgraph")[1:]
    assert "steer −0.4, not steer 0.6" in steer and "never wobble over 5" in wobble and "entropy" in buttons
    assert "example.com" not in text and "entropy" not in steer
    tree = session.companion.tree()
    drawn = {float(number.replace("−", "-")) for number in re.findall(r'label="steer ([−\d.]+)\\n', steer)}
    assert drawn == set(tree.amounts[tree.leaves].tolist())
    if dot := shutil.which("dot"):
        assert not subprocess.run([dot, "-Tsvg", target], capture_output=True, check=True).stderr
    export(session.companion, target, part="wobble")
    text = target.read_text(encoding="utf-8")
    assert "for wobble" in text and "for steer" not in text
    with pytest.raises(MimicError, match="Leave out --part"):
        export(session.companion, tmp_path / "out.csv", part="wobble")
