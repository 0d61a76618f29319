"""The sample's bad habit, found and mended as a new user would."""

import numpy as np

from mimica.games.tower_defence.pieces import Action
from mimica.games.tower_defence.styles import HURT, PANIC_DISTANCE


def test_the_samples_bad_habit_is_found_and_mended_by_keyboard_alone(designer):
    designer.press("Ctrl+Shift+O")
    workspace, before = designer.workspace, np.array(designer.would_do())
    health, distance = (workspace.doc.timeline.played.by_name[n].data for n in ("own health", "enemy distance to base"))
    panics = (before == Action.HEAL) & (health >= HURT) & (distance <= PANIC_DISTANCE)
    assert panics.sum() > 50
    assert not (designer.window.commands["undo"].isEnabled() or designer.window.commands["redo"].isEnabled())
    after = before
    for _ in range(5):
        designer.wait_for_findings()
        for _ in designer.review.items:
            designer.press("N")
            if designer.action == Action.HEAL and panics[workspace.selection.row]:
                designer.press("R", "Return")
                after = np.array(designer.would_do())
                break
        if np.mean(after[panics] == Action.HEAL) <= 0.05:
            break
    assert np.mean(after[panics] == Action.HEAL) <= 0.05
    assert np.mean(after[~panics] != before[~panics]) <= 0.01


def test_the_keys_go_on_working_through_a_run_of_verdicts_and_conditions(designer):
    designer.press("Ctrl+Shift+O")
    designer.wait_for_findings()
    designer.press("N", "R")
    proposed = designer.workspace.draft.current.shown.scope
    designer.press("Delete")
    assert designer.workspace.draft.current.shown.scope == proposed[1:]
    designer.press("-", "+")
    assert designer.workspace.draft.current.shown.scope == proposed[1:]
    designer.press("Return", "Right", "A")
    designer.preview.apply.setFocus()
    designer.press("Return", "Ctrl+N", "A")
    assert len(designer.workspace.doc.companion.verdicts) == 2 and not designer.state.search.text()
    assert designer.workspace.draft.current.base.kind == "always"
