"""A seeded walk over the window's commands, on logs at the edge of making sense."""

import json
import os
import random

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFileDialog, QToolTip

from mimic_gui.dialogs.base import LineDialog
from mimic_gui.dialogs.condition import ConditionDialog
from mimic_gui.dialogs.line_up import LineUpDialog
from mimic_gui.dialogs.settings import SettingsDialog
from mimica import Session
from mimica.analysis.held_out import HeldOutCompanions
from mimica.client import Client
from mimica.games.tower_defence.styles import STYLES
from mimica.learners import ALWAYS_TRAINED
from mimica.samples import RECORDINGS
from tests.filmed import film
from tests.gui.designer import LEFT, PLAIN
from tests.made import differing_decisions, play, shorten_paper_networks
from tests.shared import small_log
from tests.sizes import size

STEPS = int(os.environ.get("MIMIC_WALK_STEPS", size(80, 250)))
TURNS_PER_STEP, STEPS_PER_BURST = 2, 10
SEEDS = [int(seed) for seed in os.environ.get("MIMIC_WALK_SEEDS", size("1", "1 2")).split()]
NEEDS_A_PERSON = {
    "open",
    "quit",
    "save_copy",
    "export_all",
    "export_reinforcement",
    "plot",
    "theme_light",
    "theme_dark",
}
NEEDS_A_PERSON |= {"export_verdicts", "export_tree", "export_companion", "report", "save_picture", "playtest"}
NEEDS_A_PERSON |= {"find_command", "add_kit", "play_lander", "play_gym", "try_it"}
NEEDS_A_PERSON |= {"attach", "play_game", "play_shooter", "watch_shooter", *(f"watch_{style}" for style in STYLES)}
LEAVES_THE_GAME = {"detach", "close", "take_tour", "sample_shooter", *(f"sample_{style}" for style in RECORDINGS)}
FAVOURITES = ["approve", "reject", "instead", "undo", "tree_view", "bayes_view", "settings"]
FAVOURITES += [
    "new_rule",
    "mute",
    "why_not",
    "next_review",
    "next_rule",
    "edit",
    "use_mlp-recurrent",
    "use_auto",
    "use_tree",
    "bookmark",
    "next_bookmark",
    "present",
    "compare",
    "next_part",
    "line_up_video",
    "map_picture",
    "play",
]
SHAPING = ["apply"] * 4 + ["narrower", "wider", "wider", "whole_habit", "add_condition", "next_marked", "undo", "clear"]
SEARCHES = [
    "",
    "x",
    "a < 2",
    "Heal",
    "gold > 50",
    "Wait and health < 40",
    "c is",
    "<b>",
    "companion heal",
    "companion x",
    "x > 0 and no fire",
]
KEYS = [Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_Return, Qt.Key.Key_Plus, Qt.Key.Key_Z, Qt.Key.Key_Delete]
KEYS += [Qt.Key.Key_Space, Qt.Key.Key_Tab, Qt.Key.Key_Backtab, Qt.Key.Key_End]


def odd_logs(folder, rng):
    """What may be dropped on the window: a log, a video, or both."""
    mixed = [
        {
            "state": {"a": rng.choice([None, 1, 3.5, 1e308]), "c": rng.choice(["u", "<b>v", None]), "z": None}
            | {f"{thing}_{axis}": rng.choice([None, -1, row]) for thing in ("player", "<i>foe") for axis in "xy"},
            "action": rng.choice("xyz"),
            "t": row / 10,
            "agent": rng.choice("pq"),
            "role": rng.choice(["player", "companion"]),
        }
        for row in range(60)
    ]
    steered = [
        {
            "state": {"a": rng.random(), "c": rng.choice(["u", None])},
            "action": "Respawn" if row % 19 == 18 else {
                "x": rng.uniform(-1, 1), "<b>y": rng.choice([None, rng.random()]), "fire": row % 3 == 0,
                "gun": rng.choice("gh"),
            },
            "role": rng.choice(["player"] * 5 + ["companion"]),
        }
        for row in range(60)
    ]  # fmt: skip
    logs = {
        "steered": steered,
        "mixed": mixed,
        "single": [{"state": {"a": 1}, "action": "x"}],
        "featureless": [{"state": {}, "action": action} for action in "xy"],
        "untaught": [{"state": {"b": True}, "action": action, "role": "companion"} for action in "vw"],
        "empty": [],
    }
    for name, lines in logs.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    (start := folder / "start.jsonl").write_text("".join(small_log().read_text().splitlines(keepends=True)[:240]))
    video = film(folder / "capture.mp4", [n / 4 for n in range(100)])
    alone = [[path] for path in (start, video, *(folder / f"{name}.jsonl" for name in logs))]
    return [*alone, [start, video], [folder / "mixed.jsonl", video]]


def poke(designer, rng):
    views = [designer.state.list, designer.tree.path, designer.tree.whole, designer.tree.rules, designer.knn.table]
    views += [designer.knn.resemblance, designer.bayes.ranking, designer.pairs.table, designer.verdicts.list]
    views += [designer.map.scene, designer.map.trail, designer.review.list, designer.rules.list, designer.origin.list]
    views += [designer.why_not.list, designer.why_not.action, designer.pairs.add, designer.pairs.conditions]
    views += [designer.bayes.contrast, designer.knn.pictures, designer.map.picture, designer.map.action]
    quality = designer.window.app.views.quality
    views += [designer.network.outputs, designer.auto.vote, quality.scores, quality.confusion]
    compared, slides = designer.window.app.views.comparison, designer.window.app.views.slides
    views += [designer.tour.list, compared.strip, compared.switches, compared.spells, slides.strip, slides.map.scene]
    views += [designer.answer.whole, designer.timeline.plot, compared.part, slides.whole]
    views += [*compared.points, *[compared.go] * (rng.random() < 0.3)]
    if designer.workspace.draft.current and rng.random() < 0.7:
        preview = designer.preview
        views = [preview.conditions, preview.slider, preview.kind, preview.action, preview.replacement]
        views += [preview.amount.slider, preview.amount.box]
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
    roll, commands, workspace = rng.random(), designer.window.commands, designer.workspace
    if popup := QApplication.activePopupWidget():
        designer.press(*["Down"] * rng.randrange(5), "Return", wait=False)
        popup.close()
    elif isinstance(dialog := designer.dialog, ConditionDialog):
        for choice in (dialog.feature, dialog.test):
            choice.setCurrentIndex(rng.randrange(choice.count()))
        for field in (dialog.number, dialog.upper):
            field.setText(rng.choice(["0", "2.5", "50", "-1e308", "inf", "nan", "", "many"]))
        designer.press("Return", wait=False)
        dialog.reject()
    elif isinstance(dialog, QFileDialog):
        dialog.reject()
    elif dialog:
        if isinstance(dialog, LineDialog):
            dialog.line.setText(rng.choice(["Look", "<b>odd</b> & " * 20]))
        if isinstance(dialog, LineUpDialog):
            for button in rng.choices([*dialog.video_buttons, *dialog.log_buttons], k=4):
                button.click()
        if isinstance(dialog, SettingsDialog):
            dialog.preset.setCurrentIndex(rng.randrange(2 if logs or workspace.learner.picked in ALWAYS_TRAINED else 1))
            dialog.k.setValue(rng.choice([1, 5, 25]))
            for choice in (dialog.equalise, dialog.variety):
                choice.setCurrentIndex(rng.randrange(choice.count()))
            for ticks in (dialog.ignore, dialog.derive):
                for row in range(ticks.count()):
                    ticks.item(row).setCheckState(rng.choice([Qt.CheckState.Checked, Qt.CheckState.Unchecked]))
        dialog.accept()
    elif logs and (roll < 0.06 or not designer.workspace.doc.snapshot):
        designer.drop(*rng.choice(logs), wait=False)
    elif roll < 0.35:
        poke(designer, rng)
    elif roll < 0.38:
        designer.pairs.filter.clear()
        designer.pairs.filter.insert(rng.choice(SEARCHES))
    elif roll < 0.7 and designer.workspace.draft.current:
        commands[rng.choice(SHAPING)].trigger()
    else:
        left_out = set(NEEDS_A_PERSON) if logs else NEEDS_A_PERSON | LEAVES_THE_GAME
        if not logs:
            # The host would train these slow learners again and again.
            may_be_paper = workspace.doc.companion.settings.paper or designer.window.app.editor.queue.busy
            left_out |= {"use_auto", *["use_mlp", "use_mlp-recurrent"] * may_be_paper}
        commands[rng.choice([name for name in sorted(commands) + FAVOURITES * 3 if name not in left_out])].trigger()


@pytest.mark.parametrize("seed", SEEDS)
def test_no_step_raises_and_the_answer_is_always_the_engines(designer, tmp_path, seed, monkeypatch):
    shorten_paper_networks(monkeypatch)
    rng, workspace = random.Random(seed), designer.workspace
    logs = odd_logs(tmp_path, rng)
    for _ in range(STEPS):
        take_a_step(designer, logs, rng)
        if rng.random() < 0.15:
            # No event is handled before the next step, so it always finds this one's work unfinished.
            continue
        workspace.selection.set_playing(False)
        designer.wait_until_idle()
        if (
            workspace.doc.snapshot
            and designer.answer.isVisible()
            and not (workspace.selection.decided or workspace.selection.version)
        ):
            turn = workspace.doc.timeline.pair_number(workspace.selection.row) or 0
            shown = workspace.doc.companion
            if workspace.shown.is_held_out:
                shown = HeldOutCompanions(shown).at(workspace.doc.timeline, workspace.selection.row)
            fresh = shown.decide(workspace.selection.state, workspace.learner.active, turn=turn)
            said = designer.answer.sentence.text
            assert said.endswith(fresh.sentence) if workspace.doc.part else said == fresh.sentence
        if designer.window.app.views.slides.isVisible():
            assert designer.window.app.views.slides.slide.content.action == workspace.shown.decision().answer


def turns_of_play(game):
    """New features, actions and agents keep appearing, and companions ask before anything is learned."""
    rng = random.Random(3)
    for turn, (state, action) in enumerate(play(TURNS_PER_STEP * (STEPS + STEPS_PER_BURST) + 1)):
        state |= {f"late {turn // 75}": rng.choice([1, 2.5, None])}
        allowed = rng.choice([None, None, ["Wait"], []])
        answer = game.ask(state | {"asked": "<i>only"}, agent=f"bot {rng.randrange(7)}", allowed=allowed)
        if turn > 40:
            game.pair(state, action if rng.random() < 0.97 else f"rare {turn // 50}", t=turn / 100, context="camp")
        if rng.random() < 0.04 and answer.wait(5):
            rng.choice([game.reject, game.approve, lambda made: game.did(made, "Trip")])(answer)
        if rng.random() < 0.02:
            game.episode(discard=rng.random() < 0.3)
        yield


def test_no_step_raises_on_a_live_game_and_each_decision_shows_as_it_was_made(designer):
    workspace = designer.workspace
    designer.attach()
    with Client(port=designer.port) as game:
        turns = turns_of_play(game)
        next(turns)
        designer.until(lambda: workspace.doc.has_rows)
        for step in range(STEPS):
            plays = step % STEPS_PER_BURST == 0
            for _ in range(TURNS_PER_STEP * STEPS_PER_BURST * plays):
                next(turns)
            # The host trains by its own clock. With a generator for each step, that cannot shift the later ones.
            take_a_step(designer, [], random.Random(f"{SEEDS[0]} {step}"))
            if plays:
                assert game.sync().wait(60)
                designer.window.app.editor.catch_up(then=lambda: None)
            workspace.selection.set_playing(False)
            if workspace.draft.current:
                # The next step may meet a preview that is still being worked out.
                designer.wait_for(lambda: not designer.window.app.editor.queue.busy)
            else:
                designer.settle()
            assert workspace.doc.is_live, designer.host_message
            if workspace.shown.is_as_acted and not workspace.selection.edits:
                assert workspace.shown.decision().action == workspace.selection.decided.action
                assert not workspace.shown.rebuilt_differs
    assert list(differing_decisions(Session.open(workspace.doc.snapshot.saved_at))) == []
