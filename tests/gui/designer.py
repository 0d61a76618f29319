"""Drives the window as a person does: by clicks and keys."""

import time

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QDialog

from mimic_gui.window import MainWindow

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE_MS = 60_000


class Designer:
    def __init__(self, qtbot, size):
        self.qtbot, self.window = qtbot, MainWindow()
        self.workspace, self.banner = self.window.workspace, self.window.app.banner
        for name, panel in self.window.app.docks.panels.items():
            setattr(self, name, panel)
        self.window.showNormal()
        self.window.resize(*size)
        self.settle()

    def wait_for(self, check):
        """As `qtbot.waitUntil`, but it looks every millisecond at first, and not every ten."""
        began = time.monotonic()
        while not check():
            waited = 1000 * (time.monotonic() - began)
            assert waited < PATIENCE_MS, "the window never got there"
            self.qtbot.wait(min(1 + int(waited / 10), 10))

    def settle(self):
        self.wait_for(lambda: self.window.settled)
        self.qtbot.wait(1)
        if not (QApplication.activeModalWidget() or QApplication.activePopupWidget() or self.window.isActiveWindow()):
            self.window.activateWindow()
            self.wait_for(self.window.isActiveWindow)

    def wait_until_idle(self):
        """Until the low-priority jobs have finished too, so that what comes next cannot depend on timing."""
        self.until(lambda: self.window.settled and self.window.app.scheduler.is_idle)

    def until(self, check):
        self.wait_for(check)
        self.settle()

    def attach(self, port=0, address=None, log=None, carry_on=False):
        self.press("Ctrl+K")
        self.dialog.port.setValue(port)
        self.dialog.carry_on.setChecked(carry_on)
        if address:
            self.dialog.ways["connect"].click()
            self.dialog.address.setText(address)
        if log:
            self.dialog.log.setText(str(log))
        self.press("Return")

    @property
    def port(self):
        return self.workspace.live.status.port

    @property
    def headline(self):
        return self.window.top_bar.connection.words.headline

    def wait_for_lane(self):
        self.until(lambda: self.window.settled and not self.window.app.answers_job.busy)

    def wait_for_findings(self):
        def is_found():
            question = self.workspace.findings.question
            return not self.window.app.checks_job.queue.busy and (question is None or question.ways is not None)

        self.until(lambda: self.window.settled and is_found())

    @property
    def marked(self):
        return self.timeline.plot.lanes.scene_shown.highlight.tolist()

    def would_do(self):
        """The timeline's lane of answers, once it is filled."""
        self.wait_for_lane()
        actions, lanes = self.workspace.doc.pairs.actions, self.timeline.plot.lanes.scene_shown.lanes
        lane = lanes[-2 if self.workspace.answers.played else -1]
        return [actions[code] if 0 <= code < len(actions) else None for code in lane.codes]

    def pick(self, dropdown, text):
        self.click(dropdown)
        place = dropdown.findText(text)
        assert place >= 0
        self.press("Home", *["Down"] * place, "Return")

    def pick_from_menu(self, words):
        entries = [action.text() for action in QApplication.activePopupWidget().actions()]
        (place,) = (place for place, entry in enumerate(entries) if words in entry)
        self.press(*["Down"] * place, "Return")

    def fill_condition(self, feature, test, number):
        dialog = self.dialog
        self.pick(dialog.feature, feature)
        self.pick(dialog.test, test)
        self.click(dialog.number)
        self.press("Ctrl+A")
        self.type(str(number))
        self.press("Return")

    def drop(self, *paths, wait=True):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        for kind, point in ((QDragEnterEvent, QPoint(50, 50)), (QDropEvent, QPointF(50, 50))):
            QApplication.sendEvent(self.window, kind(point, Qt.DropAction.CopyAction, data, LEFT, PLAIN))
        if wait:
            self.settle()
            self.until(lambda: not (self.window.app.held_out_job.busy or self.window.app.other_outputs_job.busy))

    def _focused(self):
        # PySide disowns a child once its parent's wrapper is collected, so the popup is held on to.
        self._popup = QApplication.activePopupWidget()
        if self._popup:
            return self._popup.focusWidget() or self._popup
        return QApplication.focusWidget() or self.window

    def press(self, *keys, wait=True):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self._focused(), combination.key(), combination.keyboardModifiers())
            if wait:
                self.settle()

    def type(self, text):
        QTest.keyClicks(self._focused(), text)
        self.settle()

    def click(self, widget, point=None):
        assert widget.isVisible() and widget.isEnabled()
        target = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
        point = target.rect().center() if point is None else QPointF(point).toPoint()
        assert target.rect().contains(point)
        QTest.mouseClick(target, LEFT, PLAIN, point)
        self.settle()

    def click_row(self, view, row, column=0):
        self.click(view, view.visualRect(view.model().index(row, column)).center())

    def tick(self, view, row, column=0):
        index = view.model().index(row, column)
        view.scrollTo(index)
        self.click(view, view.visualRect(index).topLeft() + QPoint(9, view.visualRect(index).height() // 2))

    def go_to(self, row):
        self.press("Ctrl+G")
        self.dialog.setIntValue(row)
        self.press("Return")
        assert self.workspace.selection.row == row

    def choose_file(self, path):
        self.dialog.selectFile(str(path))
        self.dialog.findChild(object, "fileNameEdit").setText(str(path))
        self.dialog.accept()
        self.settle()

    @property
    def dialog(self):
        return next((each for each in self.window.findChildren(QDialog) if each.isVisible()), None)

    @property
    def action(self):
        return self.answer.action.text

    @property
    def message(self):
        return self.banner.message.text() if self.banner.isVisible() else ""

    @property
    def host_message(self):
        banner = self.window.app.hosting.banner
        return banner.message.text() if banner.isVisible() else ""

    @property
    def alarm(self):
        return self.window.app.alarm.message.text() if self.window.app.alarm.isVisible() else ""

    @property
    def status(self):
        return self.window.top_bar.status.text

    def quit(self):
        self.press("Ctrl+Q", wait=False)
        self.qtbot.waitUntil(self.window.isHidden, timeout=PATIENCE_MS)


def texts(view, column=None):
    """What a table shows, as its model gives it to Qt."""
    model = view.model()
    rows = [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]
    return rows if column is None else [row[column] for row in rows]
