import contextlib
import gc
import json
import shutil
import sqlite3
import weakref
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QTextDocumentFragment

from mimic_gui import theme
from mimic_gui.state.preferences import Preferences, Recent
from mimica import Session
from tests.gui.designer import texts
from tests.readers.test_tables import MONDAY, TUESDAY, workbook
from tests.shared import small_log
from tests.sizes import size

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture
def session_file(tmp_path):
    with Session.open(path := tmp_path / "play.mimic", create=True) as session:
        session.import_log(small_log())
        for gold in range(60):
            session.approve({"gold": gold}, "Wait")
    return path


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "There is no file"), (b"", "is empty"), (bytes(range(256)) * 9, "binary")]
)
def test_a_bad_file_gets_a_message_and_what_was_open_stays(sampled, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "bad.csv").write_bytes(content)
    sampled.drop(tmp_path / "bad.csv")
    assert cause in sampled.message and "bad.csv" in sampled.message
    assert sampled.workspace.doc.source == small_log() and sampled.answer.approve.isEnabled()


def test_a_newer_session_says_to_upgrade(designer, session_file):
    with contextlib.closing(sqlite3.connect(session_file)) as db:
        db.execute("PRAGMA user_version=99")
    designer.drop(session_file)
    assert "newer version" in designer.message and "Upgrade" in designer.message


def test_a_damaged_session_is_rescued_with_one_click(designer, session_file):
    session_file.write_bytes(damaged := session_file.read_bytes()[:-5000])
    designer.drop(session_file)
    assert "damaged" in designer.message
    designer.click(designer.banner.offer)
    assert designer.workspace.doc.source.name == "rescued-play.mimic"
    assert 0 < len(designer.workspace.doc.companion.verdicts) < 60
    assert session_file.read_bytes() == damaged


def test_one_action_opens_with_a_warning(designer, tmp_path):
    (log := tmp_path / "idle.csv").write_text("hp,action\n1,Wait\n2,Wait\n")
    designer.drop(log)
    assert designer.action == "Wait" and "only one action" in designer.message
    assert not designer.answer.instead.isEnabled()


def test_skipped_lines_are_counted_and_listed(designer):
    designer.drop(FIXTURES / "cases" / "cut-off.jsonl")
    assert designer.window.top_bar.notes.text() == "2 lines skipped"
    designer.click(designer.window.top_bar.notes)
    listed = designer.dialog.text.toPlainText()
    assert "line 2: " in listed and "line 4: " in listed


def test_a_table_with_no_action_column_asks_and_can_be_asked_again(designer, tmp_path):
    (log := tmp_path / "pad.csv").write_text(
        "hp,pad_up,pad_fire,score\n1,true,false,5\n9,true,true,6\n5,false,false,7\n"
    )
    designer.press("Ctrl+O")
    designer.choose_file(log)
    dialog = designer.dialog
    assert dialog.ticked(dialog.ACTION) == ("score",)
    for row, side in ((1, dialog.ACTION), (2, dialog.ACTION), (3, dialog.IGNORE)):
        designer.tick(dialog.grid, row, side)
    designer.click(dialog.confirm)
    assert texts(designer.pairs.table) == [
        ["0", "up", "", "1"],
        ["1", "up + fire", "", "9"],
        ["2", "No button", "", "5"],
    ]

    designer.press("Ctrl+L")
    dialog = designer.dialog
    designer.tick(dialog.grid, dialog.names.index("pad_fire"), dialog.ACTION)
    designer.click(dialog.confirm)
    assert texts(designer.pairs.table, 1) == ["true", "true", "false"]


def test_names_that_look_like_markup_stay_text(designer):
    designer.drop(FIXTURES / "cases" / "markup-in-names.jsonl")
    designer.press("M", "Right")
    assert designer.action == "</script><i>Run"
    tips = [designer.state.list.model().index(row).data(Qt.ItemDataRole.ToolTipRole) for row in range(2)]
    shown = sorted(QTextDocumentFragment.fromHtml(tip).toPlainText().split(":")[0] for tip in tips)
    assert shown == ["<img src=x>", "hp<b>max"]
    designer.press("Right", "A", "Return")
    assert designer.window.commands["undo"].iconText() == 'Undo: approve Say "hi" & wave'


def test_a_copy_holds_the_verdicts_and_an_export_never_replaces_its_source(designer, tmp_path):
    log = shutil.copyfile(small_log(), tmp_path / "play.jsonl")
    designer.drop(log)
    designer.press("R", "Return", "Ctrl+Shift+S")
    designer.choose_file(tmp_path / "copy.mimic")
    assert len(Session.open(tmp_path / "copy.mimic").verdicts) == 1
    designer.press("Ctrl+Shift+E")
    designer.dialog.setOption(designer.dialog.Option.DontConfirmOverwrite)
    designer.choose_file(log)
    assert "source itself" in designer.message and log.read_bytes() == small_log().read_bytes()


def test_the_layout_and_colours_are_remembered_and_reset(launch):
    first = launch()
    first.drop(small_log())
    first.press("Ctrl+5", "Ctrl+Shift+W")
    first.quit()
    second = launch()
    second.drop(small_log())
    assert not second.bayes.isVisible() and theme.colour("panel").name() == theme.LIGHT.panel
    second.press("Ctrl+Alt+R")
    assert second.bayes.isVisible() and texts(second.bayes.ranking)


def test_preferences_of_format_1_still_load(data_folder):
    data_folder.mkdir()
    shutil.copyfile(FIXTURES / "preferences" / "format-1.json", data_folder / "window.json")
    preferences = Preferences.load()
    assert preferences.recent == [Recent("logs/run.csv", ("move",), ("tick",))]
    assert preferences.appearance == "light"


def test_no_two_commands_share_a_key(designer):
    actions = designer.window.commands.values()
    keys = [[key.toString() for key in action.shortcuts()] for action in actions]
    every = [key for own in keys for key in own]
    assert QKeySequence().toString() not in every and len(set(every)) == len(every)
    taken = {
        "macOS, where Ctrl is Command": "Ctrl+H; Ctrl+Alt+H; Ctrl+Shift+Q; Ctrl+Alt+D; Ctrl+Space; Ctrl+Tab; Ctrl+`; "
        "Ctrl+Shift+3; Ctrl+Shift+4; Ctrl+Shift+5; Ctrl+F5; Ctrl+Alt+8; F11",
        "Windows": "Alt+F4; Alt+Tab; Alt+Space; Ctrl+Esc; Ctrl+Shift+Esc; Ctrl+Alt+Del; Ctrl+Shift+0",
        "Linux desktops": "Ctrl+Alt+T; Ctrl+Alt+L; Ctrl+Alt+Left; Ctrl+Alt+Right; Ctrl+Alt+Up; Ctrl+Alt+Down",
    }
    for system, own in taken.items():
        assert not set(own.split("; ")) & set(every), f"taken by {system}"


@pytest.mark.parametrize("preset", size([0], [0, 1]))
def test_every_view_survives_an_awkward_log(designer, tmp_path, preset):
    lines = [
        {
            "state": {"far": [1e308, -1e308, float("inf"), None, 5e-324][row % 5], "never": None, "same": 1}
            | {f"特徴 {n}": (row * n) % 7 for n in range(size(60, 200))}
            | ({"late": f"id {row}"} if row > 20 else {}),
            "action": f"A very long name for action number {row % 30}",
            "agent": f"agent {row % 6}",
            "role": "companion" if row % 6 == 5 else "player",
            "t": row % 50,
        }
        for row in range(90)
    ]
    (log := tmp_path / "awkward.jsonl").write_text("\n".join(map(json.dumps, lines)))
    designer.drop(log)
    designer.press("Ctrl+,")
    designer.dialog.preset.setCurrentIndex(preset)
    designer.click(designer.dialog.confirm)
    assert len({style.glyph for style in designer.workspace.doc.styles.values()}) == 30
    for step, feature in enumerate(["far", "never", "late", "same", "far", "late"]):
        designer.workspace.plots.set_feature(feature)
        designer.press("Right", "T", "B", "123"[step % 3])
        designer.press("RA"[step % 2], wait=step == 0)
        designer.window.grab()
        designer.press("Return")
        designer.window.grab()
        assert designer.answer.sentence.text == designer.workspace.shown.decision().sentence
    assert designer.window.size().toTuple() == (1440, 900)


def test_ignored_columns_follow_the_dialog_and_not_the_recent_list(designer, tmp_path):
    (log := tmp_path / "run.csv").write_text("hp,tick,move\n1,1,Heal\n9,2,Wait\n")

    def toggle_tick():
        designer.tick(designer.dialog.grid, 1, designer.dialog.IGNORE)
        designer.click(designer.dialog.confirm)
        return designer.workspace.doc.companion.settings.ignore

    designer.drop(log)
    assert toggle_tick() == ("tick",)
    designer.press("A", "Return", "Ctrl+L")
    assert toggle_tick() == ()
    designer.press("Ctrl+L")
    assert toggle_tick() == ("tick",)
    designer.press("Ctrl+Z", "Ctrl+W")
    designer.click_row(designer.window.start.recent, 0)
    assert designer.workspace.doc.companion.settings.ignore == () and designer.workspace.doc.snapshot.redo


def test_a_copy_never_replaces_a_session_that_is_open(sampled, session_file):
    with Session.open(session_file) as other:
        other.approve({"gold": 999}, "Wait")
        sampled.press("Ctrl+Shift+S")
        sampled.dialog.setOption(sampled.dialog.Option.DontConfirmOverwrite)
        sampled.choose_file(session_file)
        assert "is a session that is open" in sampled.message
    assert len(Session.open(session_file).verdicts) == 61


def test_a_log_that_has_a_session_is_opened_again_without_being_parsed(sampled, monkeypatch):
    sampled.press("A", "Return", "Ctrl+W")
    monkeypatch.setattr("mimic_gui.state.opening.read_tables", None)
    sampled.drop(small_log())
    assert sampled.workspace.doc.source == small_log() and len(sampled.workspace.doc.companion.verdicts) == 1


def test_what_was_closed_is_freed_at_once(sampled):
    gc.collect()
    gc.disable()
    try:
        sampled.workspace.plots.set_feature("gold")
        sampled.tree.tabs.choose(2)
        sampled.press("R", "Escape", "A", "Return")
        held = [weakref.ref(each) for each in (sampled.workspace.doc.companion, sampled.workspace.doc.timeline.played)]
        held.append(weakref.ref(sampled.workspace.doc.companion.model("tree").training))
        sampled.press("Ctrl+W")
        sampled.until(lambda: not any(each() for each in held))
    finally:
        gc.enable()


def test_a_workbook_with_several_sheets_asks_which(launch, tmp_path):
    designer, path = launch(), workbook(tmp_path, Monday=MONDAY, Tuesday=TUESDAY)
    designer.drop(path)
    designer.click_row(designer.dialog.titles, 1)
    designer.click(designer.dialog.confirm)
    designer.until(lambda: designer.workspace.doc.snapshot and len(designer.workspace.doc.timeline) == 1)
    assert designer.window.app.preferences.recent[0].request().choices.table == "Tuesday"
    designer.until(lambda: designer.window.windowTitle() == "play.xlsx (Tuesday) – Mimic")
    designer.window.app.files.add([path])
    designer.until(lambda: designer.dialog)
    designer.click(designer.dialog.confirm)
    designer.until(lambda: "Added 2 pairs" in designer.message)


def test_states_and_actions_dropped_together_are_one_log(launch, tmp_path):
    (tmp_path / "states.csv").write_text("hp,gold\n20,1\n90,2\n")
    (tmp_path / "actions.csv").write_text("key\nHeal\nFight\n")
    (designer := launch()).drop(tmp_path / "actions.csv", tmp_path / "states.csv")
    assert designer.workspace.doc.companion.recorded.action.texts() == ["Heal", "Fight"]
