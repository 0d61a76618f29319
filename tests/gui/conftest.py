import gc

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from tests.gui.designer import Designer
from tests.made import play, write_log
from tests.shared import small_log


@pytest.fixture(scope="package", autouse=True)
def frozen_heap():
    """The collection after each test would otherwise go through all that earlier tests have cached."""
    gc.collect()
    gc.freeze()


@pytest.fixture
def launch(qtbot, monkeypatch):
    """Starts windows, as the same user each time, and fails a test that leaves a widget behind."""
    monkeypatch.setattr("mimic_gui.jobs.scheduler.TIME_TO_PAINT", 0)
    monkeypatch.setattr("mimic_gui.jobs.document_editor.LIVE_EVERY_MS", 30)
    monkeypatch.setattr("mimic_gui.jobs.host_status.POLL_MS", 50)
    started = []

    def start(size=(1440, 900)):
        started.append(Designer(qtbot, size))
        return started[-1]

    yield start
    while started:
        window = started.pop().window
        window.close()
        qtbot.waitUntil(window.isHidden, timeout=60_000)
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    # The next window is then made as the first one is, which is quicker.
    QApplication.instance().setStyleSheet("")
    assert [w for w in QApplication.topLevelWidgets() if w.metaObject().className() != "QTipLabel"] == []


@pytest.fixture
def designer(launch):
    return launch()


@pytest.fixture
def sampled(designer):
    designer.drop(small_log())
    return designer


@pytest.fixture
def taught(designer, tmp_path):
    """On a player who heals under 30 health, and otherwise builds with 100 gold or more, or waits."""
    designer.drop(write_log(tmp_path / "play.jsonl", play()))
    return designer
