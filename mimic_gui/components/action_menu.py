"""A menu of the actions other than the answer, each with a key."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from mimic_gui import theme
from mimic_gui.presenters.cells import Cell
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import DropDown
from mimic_gui.widgets.menus import new_menu, pop_up
from mimic_gui.widgets.paint import chip_icon, literal
from mimic_gui.widgets.sheet_view import cell_width

LONGEST_ENTRY = 48


def offer_actions(workspace: Workspace, under: QWidget, pick: Callable[[str], object]) -> None:
    """Pop up a menu of the actions other than the answer, the likeliest first."""
    recorded, answer = workspace.doc.timeline.action(workspace.selection.row), workspace.shown.answer
    others = dict.fromkeys(filter(None, [recorded, *dict(workspace.shown.decision().ranked), *workspace.doc.styles]))
    menu = new_menu(under.window())
    menu.setFont(theme.font(max(under.font().pixelSize(), 12)))
    # Where actions are themselves numbers, a second set of numbers would pick the wrong one.
    coded = any(style.glyph[-1].isdigit() for style in workspace.doc.styles.values())
    for number, action in enumerate((action for action in others if action != answer), 1):
        style = workspace.doc.styles[action]
        name = literal(style.label if len(style.label) <= LONGEST_ENTRY else f"{style.label[:LONGEST_ENTRY]}…")
        if not coded and number < 10:
            name = f"&{number}   {name}"
        elif coded and len(style.glyph) == 1:
            name = name.replace(style.glyph, f"&{style.glyph}", 1)
        note = f"  ({workspace.doc.actor(workspace.selection.row).lower()})" if action == recorded else ""
        menu.addAction(chip_icon(style), name + literal(note), partial(pick, action)).setIconVisibleInMenu(True)
    pop_up(menu, under)


def list_actions(workspace: Workspace, dropdown: DropDown, current: str | None, none: str = "") -> None:
    """Fill a drop-down with the actions. With `none`, a first entry in those words stands for no action."""
    entries: list[tuple[QIcon, str, str | None]] = [(QIcon(), none, None)] if none else []
    entries += [(chip_icon(style), style.label, action) for action, style in workspace.doc.styles.items()]
    dropdown.offer(entries, next((place for place, entry in enumerate(entries) if entry[2] == current), 0))


def actions_width(workspace: Workspace) -> int:
    """The width for a column that may hold any action."""
    return min(
        max(
            [
                76 if workspace.doc.timeline.decisions else 56,
                *(cell_width(Cell(style.label, action="")) for style in workspace.doc.styles.values()),
            ]
        ),
        150,
    )
