"""Odd things that are typed into dialogs."""

from PySide6.QtWidgets import QWidget

from mimic_gui.dialogs.attach import AttachDialog
from mimic_gui.dialogs.condition import ConditionDialog
from mimic_gui.state.preferences import AttachSettings
from mimica.data.conditions import Range
from tests.made import play, table_of


def test_a_range_takes_only_ordinary_numbers(qtbot):
    qtbot.addWidget(parent := QWidget())
    dialog = ConditionDialog(parent, table_of(play(9)).by_name, {}, Range("gold", 1.5, 9.5))
    for typed, is_taken in {"nan": False, "inf": False, "20": True}.items():
        dialog.upper.setText(typed)
        assert dialog.confirm.isEnabled() == is_taken


def test_a_log_to_follow_may_begin_with_a_tilde(qtbot):
    qtbot.addWidget(parent := QWidget())
    dialog = AttachDialog(parent, AttachSettings("follow", log="~play.jsonl"), None, False)
    assert dialog.live().follow.name == "~play.jsonl"
