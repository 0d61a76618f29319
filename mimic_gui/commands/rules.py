"""Commands that make and change rules."""

from functools import partial
from typing import Any

from mimic_gui.commands.command import Command, Section
from mimic_gui.controllers.app import App
from mimic_gui.panels.pairs.panel import PairsPanel
from mimic_gui.panels.rules.panel import RulesPanel
from mimic_gui.state.draft import Draft
from mimic_gui.state.judging import rule_action
from mimic_gui.state.view import View
from mimica.data.events import DRAFT, Rule

RULES = Section("Rules", View.PANELS)
ORDER_TIP = "Where two rules clash, the higher one wins"


def _draft_rule(app: App) -> None:
    workspace = app.workspace
    workspace.draft.begin(Draft(Rule(DRAFT, "never", rule_action(workspace))))


def _chosen(app: App) -> Rule:
    rule = app.workspace.highlight.chosen
    assert isinstance(rule, Rule)
    return rule


def _can_edit(app: App) -> bool:
    """An edit gives a rule a new id, so a second one must wait for that."""
    draft = app.workspace.draft.current
    is_editing = draft and isinstance(draft.base, Rule) and draft.base.replaces is not None
    return isinstance(app.workspace.highlight.chosen, Rule) and not (app.editor.queue.busy or is_editing)


def _change(app: App, **edit: Any) -> None:
    rule = _chosen(app).id
    app.editor.change("The change to the rule", lambda session, _: session.edit_rule(rule, **edit))


def _move(places: int, app: App) -> None:
    _change(app, place=app.workspace.doc.companion.config.rules.index(_chosen(app)) + places)


def _is_not_at(end: int, app: App) -> bool:
    return _can_edit(app) and _chosen(app) != app.workspace.doc.companion.config.rules[end]


COMMANDS = (
    Command(RULES, "new_rule", "New rule", "Ctrl+N", _draft_rule,
        tip="Always or never do something, under conditions", enabled=lambda app: app.workspace.doc.styles,
        words="add create forbid ban"),
    Command(RULES, "rule_from_find", "Make a rule from the search", "Ctrl+Alt+B",
        lambda app: app.docks[PairsPanel].draft_rule("never"),
        tip="Always or never do what the search finds"),
    Command(RULES, "pause_on_find", "Pause the game on what is found", "Ctrl+B",
        lambda app: app.docks[PairsPanel].draft_rule("pause"), tip="Stop a live game as this comes true",
        words="breakpoint"),
    Command(RULES, "next_rule", "Choose the next rule or mute", "U", lambda app: app.docks[RulesPanel].choose_next()),
    Command(RULES, "switch_rule", "Switch the rule on or off", "O", lambda app: _change(app, on=not _chosen(app).on),
        enabled=_can_edit, words="enable disable"),
    Command(RULES, "rule_up", "Move the rule up", "Ctrl+Up", partial(_move, -1), tip=ORDER_TIP,
        enabled=partial(_is_not_at, 0)),
    Command(RULES, "rule_down", "Move the rule down", "Ctrl+Down", partial(_move, 1), tip=ORDER_TIP,
        enabled=partial(_is_not_at, -1)),
)  # fmt: skip
