"""Finding commands, names for screen readers, and faults."""

import threading

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QAbstractButton, QApplication, QTabBar, QWidget

from mimic_gui.dialogs.help import ErrorDialog
from mimic_gui.window.error_reports import ErrorReporter
from mimica import Session
from mimica.samples import sample_session
from mimica.session.error_log import log_path
from tests.gui.designer import texts


def test_a_command_is_found_by_its_words_and_run(taught):
    taught.press("Ctrl+Shift+P")
    taught.type("UNDO")
    taught.press("Return")
    assert "nothing to work on" in taught.dialog.about.text
    taught.press("Ctrl+A")
    taught.type("pair last")
    assert texts(taught.dialog.list)[0] == ["Last pair", "", "Ctrl+End"]
    taught.press("Return")
    taught.until(lambda: taught.workspace.selection.row == 399)


def test_the_list_of_keys_has_every_command_and_every_panels_help(designer):
    designer.press("F1")
    keys, lines = dict(texts(designer.dialog.keys)), dict(texts(designer.dialog.panels))
    assert all(keys[action.iconText()] for action in designer.window.commands.values() if action.shortcuts())
    assert len(lines) == len(designer.window.app.docks.panels) and all(20 < len(line) < 140 for line in lines.values())
    designer.press("Esc")
    assert not QApplication.windowIcon().pixmap(32).isNull()


def test_a_panels_key_brings_up_a_tab_that_is_behind_and_then_closes_it(taught):
    key = taught.window.commands["panel_rules"].shortcut().toString()
    assert not taught.rules.is_on_show
    taught.press(key)
    assert taught.rules.is_on_show
    taught.press(key)
    assert taught.rules.isHidden()


def test_enlarging_a_panel_leaves_no_tab_bar_behind(taught):
    def bars():
        docks = taught.window.app.docks
        return sum(bar.isVisible() and docks.rect().contains(bar.geometry()) for bar in docks.findChildren(QTabBar))

    before = bars()
    taught.press("Shift+T", "Shift+T", "Shift+B", "R", "Esc", "Shift+B")
    assert bars() == before == 1


def test_the_pairs_get_their_own_place_back_in_a_taller_window(taught):
    for height, has_place in ((720, False), (900, True)):
        taught.window.resize(1440, height)
        taught.until(lambda: taught.pairs.is_on_show == has_place)  # noqa: B023
    assert taught.verdicts.is_on_show and taught.timeline.height() < 160


def unnamed(window):
    """What the keyboard or the mouse can operate, and a screen reader could not name."""
    return [
        f"{type(each).__name__} in {type(each.parent()).__name__}"
        for each in window.findChildren(QWidget)
        if each.isVisible()
        and (each.focusPolicy() & Qt.FocusPolicy.TabFocus or isinstance(each, QAbstractButton))
        and not (each.focusProxy() or isinstance(each, QTabBar) or each.objectName().startswith("qt_"))
        and not any(map(str.isalnum, QAccessible.queryAccessibleInterface(each).text(QAccessible.Text.Name)))
    ]


def test_every_control_has_a_name(designer):
    designer.drop(sample_session("panic"))
    for keys in (
        "J",
        "R",
        "Ctrl+N",
        "W",
        "Y",
        "4",
        "Q",
        "Shift+C",
        "F",
        "K",
        "Ctrl+,",
        "Ctrl+L",
        "Ctrl+K",
        "Ctrl+I",
        "Ctrl+Alt+J",
        "F1",
        "Ctrl+W",
    ):
        designer.press(keys)
        assert unnamed(designer.window) == [], keys
        if designer.dialog:
            designer.dialog.reject()
            designer.settle()
        else:
            designer.press("Escape")


def test_a_fault_gets_one_dialog_and_a_log_and_loses_nothing(taught, monkeypatch):
    def fail(*unused):
        raise ZeroDivisionError("<b>odd")

    taught.press("R", "Return", "Right", "A")
    for hook in ("sys.excepthook", "threading.excepthook"):
        monkeypatch.setattr(hook, None)
    monkeypatch.setattr("faulthandler.enable", lambda file: file.close())
    ErrorReporter(taught.window).install()
    with monkeypatch.context() as broken:
        broken.setattr("mimic_gui.state.stepping.own_rows", fail)
        taught.press("Right", "Right")
    taught.until(lambda: taught.dialog)
    (dialog,) = taught.window.findChildren(ErrorDialog)
    assert str(log_path()) in dialog.words.text() and "<b>odd" in dialog.details.toPlainText()
    dialog.reject()
    (other := threading.Thread(target=lambda: [][0])).start()
    other.join()
    taught.until(lambda: taught.dialog)
    taught.dialog.reject()
    logged = log_path().read_text(encoding="utf-8")
    assert (logged.count("ZeroDivisionError: "), logged.count("IndexError: ")) == (1, 1)
    taught.settle()
    taught.press("Return")
    assert len(Session.open(taught.workspace.doc.snapshot.saved_at).verdicts) == 2
