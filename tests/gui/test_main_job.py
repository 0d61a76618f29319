"""Open a real log, see why, correct it, close, and find the corrections again."""

import shutil

import pytest

from mimic_gui.state.sum_names import shortened
from mimica import Session
from tests.gui.designer import texts
from tests.shared import shared_log, small_log
from tests.sizes import size


def open_as_the_manifest_says(designer, path, entry):
    designer.drop(path)
    if dialog := designer.dialog:
        assert dialog.ticked(dialog.ACTION) == tuple(entry["action"])
        assert dialog.ticked(dialog.IGNORE) == tuple(entry["ignore"])
        designer.click(dialog.confirm)
    assert designer.workspace.doc.companion.settings.ignore == tuple(entry["ignore"])


@pytest.mark.parametrize("name", ["pacman-1.arff", "sample", *size([], ["lander.csv"])])
def test_a_log_is_explained_corrected_and_reopened(launch, tmp_path, name):
    source, entry = (small_log(), {"pairs": 1200, "ignore": []}) if name == "sample" else shared_log(name)
    path = shutil.copyfile(source, tmp_path / source.name)
    designer = launch()
    open_as_the_manifest_says(designer, path, entry)
    assert f"{entry['pairs']:,} pairs" in designer.status
    designer.wait_for_lane()

    designer.press("D")
    played = designer.answer.recorded.text
    assert designer.action != played
    assert designer.answer.sentence.text.startswith("Because ")
    assert len(texts(designer.knn.table)) == 5
    designer.press("I", played[-1] if name == "lander.csv" else "1", "Return")
    assert designer.action == played
    corrected = {designer.workspace.selection.row: played}

    designer.go_to(400)
    rejected = designer.action
    designer.click(designer.answer.reject)
    designer.click(designer.preview.apply)
    assert designer.action != rejected
    assert f"you rejected {rejected}" in designer.answer.sentence.text
    corrected[400] = designer.action

    designer.go_to(800)
    corrected[800] = designer.action
    designer.press("A", "Return")
    assert designer.status.startswith("Saved") and designer.status.endswith("3 verdicts")
    listed, saved_at = texts(designer.verdicts.list), designer.workspace.doc.snapshot.saved_at
    designer.quit()
    assert path.read_bytes() == source.read_bytes()

    again = launch()
    again.click_row(again.window.start.recent, 0)
    assert again.dialog is None
    assert texts(again.verdicts.list) == listed
    assert again.workspace.doc.companion.settings.ignore == tuple(entry["ignore"])
    stored = Session.open(saved_at)
    again.press("M")
    for row, action in corrected.items():
        again.go_to(row)
        assert again.action == action
        sentence = stored.explain(again.workspace.selection.state).sentence
        assert again.answer.sentence.text == shortened(sentence, again.workspace.shown.sum_names)
    again.press("Ctrl+Z")
    assert texts(again.verdicts.list) == listed[1:]


def test_a_renamed_or_grown_log_finds_its_verdicts(designer, tmp_path):
    lines = small_log().read_text().splitlines(keepends=True)
    (first := tmp_path / "first.jsonl").write_text("".join(lines[:600]))
    designer.drop(first)
    designer.press("R", "Return")
    (later := tmp_path / "later.jsonl").write_text("".join(lines))
    designer.drop(later)
    assert designer.status == "Saved · 1,200 pairs · 1 verdict"
    designer.press("A", "Return")
    assert designer.status == "Saved · 1,200 pairs · 2 verdicts"


@pytest.mark.parametrize("size", [(1280, 720), (1440, 900)])
def test_the_deepest_path_of_a_real_tree_is_all_in_view(launch, size):
    path, entry = shared_log("torcs.csv")
    designer = launch(size)
    open_as_the_manifest_says(designer, path, entry)
    designer.press("M")
    tree = designer.tree.evidence.tree
    deepest = max(tree.leaves.tolist(), key=lambda leaf: len(tree.path_to(leaf)))
    designer.go_to(int(tree.rows_at(deepest)[0]))
    canvas = designer.tree.path
    assert len(designer.tree.evidence.path) > 14
    assert [box.node for box in canvas.plan.boxes if box.role != "side"] == tree.path_to(deepest)
    assert canvas.plan.width <= canvas.parentWidget().width()
    assert canvas.plan.height <= canvas.parentWidget().height()
    assert designer.window.size().toTuple() == size


def test_logs_that_begin_alike_never_get_each_others_pairs(designer, tmp_path):
    def show(name, *ranges):
        rows = "".join(f"{hp:03},{'Heal' if hp % 2 else 'Wait'}\n" for each in ranges for hp in each)
        (tmp_path / name).write_text("hp,action\n" + rows)
        designer.drop(tmp_path / name)
        return designer.workspace.doc.companion.recorded.by_name["hp"].data.tolist()

    show("start.csv", range(10))
    designer.press("A", "Return")
    assert show("whole.csv", range(30)) == [*range(30)] and "has grown" in designer.message
    assert show("part.csv", range(20)) == [*range(20)] and "Those verdicts stay" in designer.message
    designer.press("A", "Return")
    assert show("other.csv", range(10), range(100, 120)) == [*range(10), *range(100, 120)]
    assert show("whole.csv", range(30)) == [*range(30)] and designer.status.endswith("1 verdict")
