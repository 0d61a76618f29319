"""Opening the logs that people have, and saying what their columns are."""

import itertools
import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from mimic_gui.dialogs.base import CHECKED, UNCHECKED
from mimic_gui.dialogs.columns import ColumnsDialog
from mimic_gui.state.column_preview import source_of_session
from mimica.readers import limits
from mimica.session.mapping_changes import mapping_change_for
from tests.gui.designer import texts
from tests.made import write_log
from tests.made_axes import driving
from tests.session.test_columns import CODES, imported, rows_of, write_csv
from tests.shared import LOGS, shared_log
from tests.sizes import size

MANIFEST = LOGS / "manifest.json"
PUBLIC = [entry["file"] for entry in json.loads(MANIFEST.read_text("utf-8"))] if MANIFEST.is_file() else ["none"]


def edit(designer, grid, row, column, text):
    designer.click_row(grid, row, column)
    designer.type(text)
    designer.press("Return")


@pytest.mark.parametrize("name", size(["fighter.csv", "mario.arff", "unity-button.demo", "vacuum.txt"], PUBLIC))
def test_a_public_log_opens_by_dropping_it_and_taking_what_is_offered(designer, name):
    path, entry = shared_log(name)
    designer.drop(path)
    if designer.dialog:
        designer.press("Return")
    summary = designer.workspace.doc.snapshot.summary
    actions = entry["actions"] if isinstance(entry["actions"], int) else len(entry["actions"])
    assert summary.pairs == entry["pairs"]
    if name == "godot-car.json":
        assert [part.kind for part in designer.workspace.doc.layout.parts] == ["choice", "axis"]
    else:
        assert len(summary.actions) == actions
    assert designer.answer.sentence.text.startswith("Because ")
    assert not any("next" in feature.name.lower() for feature in summary.features)


def test_columns_are_named_kept_for_the_next_log_and_changed_with_no_verdict_lost(launch, tmp_path):
    designer = launch()
    designer.drop(write_csv(tmp_path / "a.csv", rows_of()))
    dialog = designer.dialog
    designer.tick(dialog.grid, dialog.names.index("code"), dialog.ACTION)
    assert dialog.ticked(dialog.IGNORE) == ("clock", "move")
    assert "⚠ gives the next row's action" in texts(dialog.grid, dialog.VALUES)[dialog.names.index("plan")]
    designer.tick(dialog.grid, dialog.names.index("plan"), dialog.IGNORE)
    edit(designer, dialog.grid, dialog.names.index("hp"), dialog.NAME, "health")
    edit(designer, dialog.actions_grid, texts(dialog.actions_grid, 0).index("Action 0"), dialog.CODE, "Heal")
    edit(designer, dialog.grid, dialog.names.index("gold"), dialog.NAME, "lane")
    assert "another column's name" in dialog.status.text() and not dialog.confirm.isEnabled()
    edit(designer, dialog.grid, dialog.names.index("gold"), dialog.NAME, "gold")
    dialog.roles["time"].setFocus()
    designer.press("Down")
    designer.click(dialog.confirm)
    hurt = next(row for row, each in enumerate(rows_of()) if each["hp"] < 20)
    designer.go_to(hurt)
    assert designer.action == "Heal" and designer.answer.sentence.text.startswith("Because health is under")
    assert designer.answer.title.text.startswith(f"At 00:{hurt:02},")

    designer.press("R", "Return", "Ctrl+L")
    dialog = designer.dialog
    edit(designer, dialog.grid, dialog.names.index("hp"), dialog.NAME, "life")
    designer.click(dialog.confirm)
    assert (
        designer.workspace.selection.row == hurt and "you rejected Heal in this state" in designer.answer.sentence.text
    )
    assert "life" in designer.workspace.doc.pairs.by_name
    designer.press("Ctrl+L")
    dialog = designer.dialog
    for name in ("code", "lane"):
        designer.tick(dialog.grid, dialog.names.index(name), dialog.ACTION)
    assert "1 of your verdicts and rules will be set aside" in dialog.status.text()
    dialog.reject()
    designer.settle()
    designer.press("Ctrl+Z")
    assert "health" in designer.workspace.doc.pairs.by_name and len(designer.workspace.doc.companion.verdicts) == 1
    designer.quit()

    designer = launch()
    designer.drop(write_csv(tmp_path / "b.csv", rows_of(seed=3)))
    assert not designer.dialog and "choices that you made" in designer.message
    assert "life" in designer.workspace.doc.pairs.by_name and designer.workspace.doc.label("0") == "Heal"


@pytest.mark.parametrize("names_an_action", [False, True])
def test_esc_gives_up_the_name_being_typed_and_never_the_others(designer, tmp_path, names_an_action):
    designer.drop(write_csv(tmp_path / "a.csv", rows_of()))
    designer.press("Esc")
    assert not designer.dialog
    designer.drop(tmp_path / "a.csv")
    dialog = designer.dialog
    grid, column = (dialog.actions_grid, dialog.CODE) if names_an_action else (dialog.grid, dialog.NAME)
    edit(designer, grid, 0, column, "kept")
    named = texts(grid, column)
    designer.click_row(grid, 1, column)
    designer.type("half")
    designer.press("Esc", "Esc", "Esc")
    assert designer.dialog is dialog and texts(grid, column) == named and named[0] == "kept"
    assert dialog.status.text().count("press Cancel") == 1
    designer.click(dialog.buttons.button(dialog.buttons.StandardButton.Cancel))
    assert not designer.dialog and not designer.workspace.doc.snapshot


@pytest.fixture
def dialog_of(qtbot):
    """Opens the dialog on a session, with no window behind it."""
    qtbot.addWidget(parent := QWidget())
    yield lambda session: ColumnsDialog(parent, source_of_session("play", session.history.copy(), False))


@pytest.mark.parametrize(
    "choices",
    [
        {"names": {"lane": "row"}, "kinds": {"lane": "category"}, "action_names": {"Hide": "Duck"}},
        {"time": "clock", "agent": "who", "episode": "round", "character_column": "lane"},
        {"names": {"hp + 2 * lane": "danger"}},
    ],
)
def test_choices_about_a_removed_log_stay_and_are_not_in_the_way(dialog_of, tmp_path, choices):
    more = [{name: row[name] for name in ("hp", "lane", "clock", "who", "round")} for row in rows_of(9)]
    session = imported(write_csv(tmp_path / "a.csv", plain(20, 0)))
    session.import_log(write_csv(tmp_path / "b.csv", [row | {"action": "Hide"} for row in more]))
    session.choose_columns(**choices)
    session.remove_log("b.csv")
    dialog = dialog_of(session)
    assert dialog.confirm.isEnabled() and mapping_change_for(dialog.chosen(), session.history, afresh=True) is None


def test_the_dialog_opens_once_a_chosen_part_or_action_has_gone_with_its_log(dialog_of, tmp_path):
    session = imported(write_log(tmp_path / "a.jsonl", driving(30)))
    session.import_log(write_log(tmp_path / "b.jsonl", [(s, a | {"duck": s["foe"] > 3}) for s, a in driving(30, 1)]))
    session.choose_columns(names={"duck": "crouch"}, kinds={"duck": "choice"})
    session.remove_log("b.jsonl")
    dialog = dialog_of(session)
    assert mapping_change_for(dialog.chosen(), session.history, afresh=True) is None
    for name, side in itertools.product(("foe", "action.0"), (dialog.NAME, dialog.KIND)):
        assert (Qt.ItemFlag.ItemIsEditable in dialog.box(dialog.names.index(name), side).flags()) == (name == "foe")

    session = imported(write_csv(tmp_path / "a.csv", plain(20, 0)))
    session.import_log(write_csv(tmp_path / "b.csv", [row | {"key": row["action"]} for row in plain(20, 1)]))
    session.choose_columns(action=["key"])
    session.remove_log("b.csv")
    dialog = dialog_of(session)
    assert dialog.ticked(dialog.ACTION) == ("action",) and dialog.confirm.isEnabled()


def test_a_tick_that_is_taken_back_costs_no_names_and_a_merged_column_counts_once(dialog_of, tmp_path):
    session = imported(write_csv(tmp_path / "a.csv", plain(20, 0)))
    session.import_log(write_csv(tmp_path / "b.csv", [{"life": n * 7 % 9, "action": "Wait"} for n in range(9)]))
    session.choose_columns(names={"life": "hp"}, action_names={"Heal": "Mend"})
    dialog = dialog_of(session)
    assert "2 features in use" in dialog.status.text()
    assert texts(dialog.grid, dialog.VALUES)[dialog.names.index("life")].startswith("merged into hp")
    for state, names in {CHECKED: (), UNCHECKED: (("Heal", "Mend"),)}.items():
        dialog.box(dialog.names.index("gold"), dialog.ACTION).setCheckState(state)
        assert dialog.chosen().action_names == names


def plain(n, seed):
    return [{"hp": row["hp"], "gold": row["gold"], "action": row["move"]} for row in rows_of(n, seed)]


def test_several_logs_make_one_session_that_is_found_again_when_more_come(designer, tmp_path):
    (folder := tmp_path / "runs").mkdir()
    logs = [write_csv(folder / f"run {n}.csv", plain(100, n)) for n in (1, 2)]
    designer.drop(*logs)
    designer.go_to(150)
    assert "from run 2.csv" in designer.answer.title.text and texts(designer.pairs.table)[0][-1] == "run 1.csv"
    designer.press("R", "Return")
    write_csv(folder / "run 0.csv", plain(200, 0))
    (folder / "run 3.csv").write_text(logs[0].read_text().replace("Heal", "Hide"), newline="\r\n")
    assert (folder / "run 3.csv").stat().st_size == logs[0].stat().st_size
    designer.drop(folder)
    assert designer.status == "Saved · 500 pairs · 1 verdict"
    designer.press("Ctrl+Shift+A")
    designer.choose_file(logs[0])
    assert "already in this session" in designer.message
    designer.drop(logs[0])
    assert designer.status == "100 pairs · no verdicts"


def test_a_log_with_a_doubtful_column_opens_and_offers_to_ignore_it(designer, tmp_path):
    rows = [{"hp": row["hp"], "then": CODES[row["plan"]], "action": row["move"]} for row in rows_of()]
    designer.drop(write_csv(tmp_path / "a.csv", rows))
    assert not designer.dialog and "“then” gives the next row's action" in designer.message
    designer.click(designer.banner.offer)
    assert (
        designer.workspace.doc.companion.settings.ignore == ("then",)
        and not designer.workspace.doc.snapshot.summary.warnings
    )


def test_a_log_past_the_limit_offers_a_sample(designer, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2500)
    designer.drop(write_csv(tmp_path / "a.csv", plain(3000, 0)))
    assert "the limit is 2,500" in designer.message and not designer.workspace.doc.snapshot
    designer.click(designer.banner.offer)
    assert 1000 < designer.workspace.doc.snapshot.summary.pairs <= 2000
