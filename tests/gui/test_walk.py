"""A seeded walk over the window's commands, on logs at the edge of making sense."""

import json
import os
import random

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QToolTip

from mimic_gui.widgets.dialogs import SettingsDialog
from mimica.samples import sample_log
from tests.gui.designer import LEFT, PLAIN

STEPS = int(os.environ.get("MIMIC_WALK_STEPS", 250))
NEEDS_A_PERSON = {"open", "quit", "save_copy", "export_all", "export_reinforcement", "plot", "look_light", "look_dark"}
NEEDS_A_PERSON |= {"attach"}
FAVOURITES = ["approve", "reject", "instead", "undo", "tree_view", "bayes_view", "settings"]
KEYS = [Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_Return, Qt.Key.Key_Plus, Qt.Key.Key_F, Qt.Key.Key_Delete]


def odd_logs(folder, rng):
    mixed = [
        {
            "state": {"a": rng.choice([None, 1, 3.5, 1e308]), "c": rng.choice(["u", "<b>v", None]), "z": None},
            "action": rng.choice("xyz"),
            "t": row / 10,
            "agent": rng.choice("pq"),
            "role": rng.choice(["player", "companion"]),
        }
        for row in range(60)
    ]
    logs = {
        "mixed": mixed,
        "single": [{"state": {"a": 1}, "action": "x"}],
        "featureless": [{"state": {}, "action": action} for action in "xy"],
        "untaught": [{"state": {"b": True}, "action": action, "role": "companion"} for action in "vw"],
        "empty": [],
    }
    for name, lines in logs.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return [sample_log(), *(folder / f"{name}.jsonl" for name in logs)]


def poke(designer, rng):
    views = [designer.state.list, designer.tree.path, designer.tree.whole, designer.tree.rules, designer.knn.table]
    views += [designer.knn.plot, designer.bayes.ranking, designer.pairs.table, designer.verdicts.list]
    for view in rng.sample(views, len(views)):
        if view.isVisible():
            target = view.viewport() if isinstance(view, QAbstractScrollArea) else view
            point = QPoint(rng.randrange(target.width() + 1), rng.randrange(min(target.height(), 120) + 1))
            QApplication.sendEvent(target, QHelpEvent(QEvent.Type.ToolTip, point, target.mapToGlobal(point)))
            QTest.mouseClick(target, LEFT, PLAIN, point)
            QTest.keyClick(view, rng.choice(KEYS))
            QToolTip.hideText()
            return


def take_a_step(designer, logs, rng):
    roll, commands = rng.random(), designer.window.commands
    if popup := QApplication.activePopupWidget():
        rng.choice(popup.actions()).trigger()
        popup.close()
    elif dialog := designer.dialog:
        if isinstance(dialog, SettingsDialog):
            dialog.preset.setCurrentIndex(rng.randrange(2))
            dialog.k.setValue(rng.choice([1, 5, 25]))
            for row in range(dialog.ignore.count()):
                dialog.ignore.item(row).setCheckState(rng.choice([Qt.CheckState.Checked, Qt.CheckState.Unchecked]))
        dialog.accept()
    elif roll < 0.06 or not designer.workspace.snapshot:
        designer.drop(rng.choice(logs), wait=False)
    elif roll < 0.35:
        poke(designer, rng)
    else:
        commands[rng.choice(sorted(set(commands) - NEEDS_A_PERSON) + FAVOURITES * 3)].trigger()


@pytest.mark.parametrize("seed", [1, 2])
def test_no_step_raises_and_the_answer_is_always_the_engines(designer, tmp_path, seed):
    rng, workspace = random.Random(seed), designer.workspace
    logs = odd_logs(tmp_path, rng)
    for _ in range(STEPS):
        take_a_step(designer, logs, rng)
        if rng.random() < 0.15:
            continue
        designer.window.commands["play"].setChecked(False)
        designer.settle()
        if workspace.snapshot and designer.answer.isVisible():
            assert (
                designer.answer.sentence.text == workspace.companion.decide(workspace.state, workspace.learner).sentence
            )
