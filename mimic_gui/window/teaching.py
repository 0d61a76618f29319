"""The commands that change the companion."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from mimic_gui.widgets.dialogs import SettingsDialog
from mimic_gui.widgets.paint import chip_icon, literal
from mimic_gui.widgets.panel import Commands
from mimic_gui.window.editing import Editor

LONGEST_ENTRY = 48


class Teaching:
    def __init__(self, window: QWidget, editor: Editor, commands: Commands, instead_button: QWidget) -> None:
        self.window, self.editor, self.commands, self.workspace = window, editor, commands, editor.workspace
        self.instead_button = instead_button

    def handlers(self) -> dict[str, Callable[[], object]]:
        return {
            "approve": partial(self._judge, approve=True),
            "reject": partial(self._judge, approve=False),
            "instead": self._offer_instead,
            "undo": partial(self.editor.step, back=True),
            "redo": partial(self.editor.step, back=False),
            "remove": self._remove_verdict,
            "settings": self._ask_for_settings,
            "retrain": lambda: self.editor.change("Retraining", lambda session, progress: session.train(progress)),
            "freeze": lambda: self._configure(frozen=not self.workspace.companion.settings.frozen),
        }

    def able(self) -> dict[str, bool]:
        """Which commands can be given now. Also names what Undo and Redo would do."""
        workspace, snapshot, spotlight = self.workspace, self.workspace.snapshot, self.workspace.spotlight
        assert snapshot
        for name, change in (("undo", snapshot.undo), ("redo", snapshot.redo)):
            self.commands[name].setText(literal(f"{name.title()}: {change}") if change else name.title())
        self.commands["freeze"].setChecked(snapshot.companion.settings.frozen)
        ready = workspace.has_moments and not workspace.typing
        has_answer = ready and workspace.answer is not None
        return {
            "approve": ready and has_answer,
            "reject": ready and has_answer,
            "instead": ready and len(workspace.looks) > has_answer,
            "undo": bool(snapshot.undo) or self.editor.worker.busy,
            "redo": bool(snapshot.redo),
            "settings": True,
            "freeze": True,
            "remove": bool(spotlight and spotlight.verdict),
        }

    def _judge(self, approve: bool) -> None:
        self.commands["play"].setChecked(False)
        if (action := self.workspace.answer) is not None:
            self.editor.judge(approve, action)

    def _offer_instead(self) -> None:
        self.commands["play"].setChecked(False)
        workspace, answer = self.workspace, self.workspace.answer
        workspace.hold_still()
        recorded = workspace.moments.action(workspace.row)
        others = dict.fromkeys(filter(None, [recorded, *dict(workspace.decision().ranked), *workspace.looks]))
        menu = QMenu(self.window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # Where actions are themselves numbers, a second set of numbers would pick the wrong one.
        coded = any(look.glyph[-1].isdigit() for look in workspace.looks.values())
        for number, action in enumerate((action for action in others if action != answer), 1):
            look = workspace.looks[action]
            name = literal(look.label if len(look.label) <= LONGEST_ENTRY else f"{look.label[:LONGEST_ENTRY]}…")
            if not coded and number < 10:
                name = f"&{number}   {name}"
            elif coded and len(look.glyph) == 1:
                name = name.replace(look.glyph, f"&{look.glyph}", 1)
            note = f"  ({workspace.actor(workspace.row).lower()})" if action == recorded else ""
            entry = menu.addAction(chip_icon(look), name + literal(note))
            entry.setIconVisibleInMenu(True)
            # With no answer there is nothing to bar, so the pick is simply approved.
            verdict = (True, action) if answer is None else (False, answer, action)
            entry.triggered.connect(lambda _=False, verdict=verdict: self.editor.judge(*verdict))
        menu.popup(self.instead_button.mapToGlobal(self.instead_button.rect().bottomLeft()))
        if menu.actions():
            menu.setActiveAction(menu.actions()[0])

    def _remove_verdict(self) -> None:
        if (spotlight := self.workspace.spotlight) and (verdict := spotlight.verdict):
            self.editor.change("The removal", lambda session, progress: session.remove_verdict(verdict, progress))

    def _configure(self, **settings: Any) -> None:
        self.editor.change("The change of settings", lambda session, progress: session.configure(progress, **settings))

    def toggle_ignored(self, feature: str) -> None:
        ignored = self.workspace.companion.settings.ignore
        self._configure(ignore=[name for name in ignored if name != feature] + [feature] * (feature not in ignored))

    def _ask_for_settings(self) -> None:
        snapshot = self.workspace.snapshot
        assert snapshot
        settings, used = snapshot.companion.settings, {feature.name for feature in snapshot.summary.features}
        names = [name for name in self.workspace.pairs.by_name if name in used or name in settings.ignore]
        dialog = SettingsDialog(
            self.window, settings, names, {a: self.workspace.label(a) for a in snapshot.summary.actions}
        )
        dialog.accepted.connect(lambda: self._configure(**dialog.chosen()))
        dialog.open()
