"""Where it learned an answer, and why it does not give another."""

import json

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QLabel

from mimica import Session
from tests.gui.designer import texts
from tests.made import play


def write_play(path, rows, agent):
    path.write_text("".join(json.dumps({"state": s, "action": a, "agent": agent}) + "\n" for s, a in rows))
    return path


def open_two_logs(designer, folder, log="bo.jsonl", player="Bo", action="Dance", feature="mana"):
    """The second player alone does `action`, in stretches of 30 and 20 pairs, and one of those is selected."""
    usual = [(state | {feature: 0}, act) for state, act in play(120)]
    odd = [(state | {feature: 9}, action) for state, _ in play(50, seed=1)]
    with Session.open(path := folder / "both.mimic", create=True) as session:
        session.import_log(write_play(folder / "ada.jsonl", usual[:100], "Ada"))
        session.import_log(write_play(folder / log, odd[:30] + usual[100:] + odd[30:], player))
    designer.drop(path)
    designer.go_to(110)
    designer.press("M")
    assert designer.action == action


def test_an_answer_leads_to_its_stretches_and_a_stretch_a_file_or_a_player_is_muted(designer, tmp_path):
    open_two_logs(designer, tmp_path)
    origin = designer.origin
    designer.press("W")
    assert "from 50 pairs in 2 stretches" in origin.summary.text()
    assert [row[1:3] for row in texts(origin.list)] == [["30", "Bo, bo.jsonl"], ["20", "Bo, bo.jsonl"]]
    designer.click_row(origin.list, 1)
    assert designer.workspace.selection.row == 150
    designer.click_row(origin.list, 1, 3)
    designer.press("Return")
    assert designer.marked == [*range(150, 170)]
    for offer, muted in (("largest stretch", range(100, 130)), ("file bo", range(100, 170)), ("Bo", range(100, 170))):
        designer.click(designer.rules.remove)
        assert designer.action == "Dance" and designer.rules.empty.isVisible()
        designer.press("X")
        designer.pick_from_menu(offer)
        designer.press("Return")
        assert designer.marked == [*muted] and (designer.action == "Dance") == (len(muted) == 30)


def test_why_not_finds_a_change_that_works_and_try_loads_it(taught):
    row = next(row for row, (state, _) in enumerate(play()) if state["health"] > 50 and state["gold"] == 80)
    taught.go_to(row)
    taught.press("Y")
    taught.pick_from_menu("Build")
    taught.wait_for_findings()
    assert texts(taught.why_not.list, 0)[0].startswith("gold were")
    taught.press("Return")
    assert taught.action == "Build" and list(taught.workspace.selection.edits) == ["gold"]
    assert taught.why_not.summary.text().startswith("Now it chooses Build")
    taught.press("Esc")
    assert taught.action == "Wait"
    taught.pick(taught.why_not.action, "Heal")
    taught.wait_for_findings()
    taught.click_row(taught.why_not.list, 0, 1)
    assert taught.action == "Heal" and list(taught.workspace.selection.edits) == ["health"]


def test_names_with_markup_and_ampersands_stay_text(designer, tmp_path):
    def hover(widget):
        return QTextDocumentFragment.fromHtml(widget.toolTip()).toPlainText()

    action, feature, player = "<b>Hit</b> & run", "<i>R&D", "<u>Tom&Jo"
    open_two_logs(designer, tmp_path, "a&b.jsonl", player, action, feature)
    designer.press("X")
    entries = [entry.iconText() for entry in QApplication.activePopupWidget().actions()]
    assert {"Mute the file a&b.jsonl", f"Mute the player {player}", f"Stop using {feature}"} <= {*entries}
    assert action in designer.origin.summary.text()
    designer.press("Esc", "R")
    assert hover(designer.preview.title).startswith(f"Reject {action}, at ")
    designer.press("C")
    designer.pick(designer.dialog.feature, feature)
    assert feature in designer.dialog.note.text()
    labels = designer.window.findChildren(QLabel)
    assert {label.textFormat() for label in labels if "<" in label.text()} == {Qt.TextFormat.PlainText}
    designer.press("Esc", "Ctrl+N", "Return")
    tip = designer.rules.list.model().index(0, 1).data(Qt.ItemDataRole.ToolTipRole)
    assert QTextDocumentFragment.fromHtml(tip).toPlainText() == f"Never {action}"
    assert f"never {action}" in designer.window.commands["undo"].iconText()
    designer.press("Y")
    designer.pick_from_menu("<b>Hit</b> && run")
    designer.wait_for_findings()
    summary = designer.why_not.summary
    assert action in summary.text() and summary.textFormat() == Qt.TextFormat.PlainText
