"""A menu of the actions other than the answer, each with a key."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from mimic_gui import theme
from mimic_gui.presenters.cells import Cell
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.amount_editor import AmountPopup
from mimic_gui.widgets.controls import DropDown
from mimic_gui.widgets.menus import new_menu, pop_up
from mimic_gui.widgets.paint import chip_icon, literal
from mimic_gui.widgets.sheet_view import cell_width
from mimica.data.action_layout import Part
from mimica.data.action_shape import PartKind
from mimica.presentation.parts import choices_of

LONGEST_ENTRY = 48


def offer_actions(workspace: Workspace, under: QWidget, pick: Callable[[str], object]) -> None:
    """Pop up a menu of the actions other than the answer, the likeliest first."""
    recorded, decision = workspace.doc.timeline.action(workspace.selection.row), workspace.shown.decision()
    answer = decision.action if workspace.doc.part else workspace.shown.answer
    others = filter(None, [recorded, *dict(decision.ranked), *workspace.doc.styles])
    _offer(workspace, (action for action in dict.fromkeys(others) if action != answer), recorded, under, pick)


def offer_instead(workspace: Workspace, under: QWidget, pick: Callable[[str], object]) -> None:
    """Pop up what the picked part could be in the answer's place: a slider for an axis, and else a menu."""
    doc, answer = workspace.doc, workspace.shown.answer
    part, done = doc.part, doc.done(workspace.selection.row)
    if part is None:
        offer_actions(workspace, under, pick)
    elif part.axis:
        popup = AmountPopup(under, part, doc.output.amount_of(answer), doc.output.amount_of(done))
        popup.chosen.connect(lambda number: pick(part.setting(number)))
        popup.pop_up()
    else:
        others = sorted((each for each in _settings_of(part) if each != answer), key=lambda each: each != done)
        _offer(workspace, others, done, under, pick)


def _settings_of(part: Part) -> list[str]:
    """A button's two settings, with pressed first, or a choice's."""
    settings = list(map(part.setting, choices_of(part)))
    return settings[::-1] if part.kind is PartKind.BUTTON else settings


def _offer(
    workspace: Workspace, actions: Iterable[str], recorded: str | None, under: QWidget, pick: Callable[[str], object]
) -> None:
    menu = new_menu(under.window())
    menu.setFont(theme.font(max(under.font().pixelSize(), 12)))
    # Where actions are themselves numbers, a second set of numbers would pick the wrong one.
    coded = not workspace.doc.layout.axes and any(each.glyph[-1].isdigit() for each in workspace.doc.styles.values())
    for number, action in enumerate(actions, 1):
        style = workspace.doc.styles[action]
        name = literal(style.label if len(style.label) <= LONGEST_ENTRY else f"{style.label[:LONGEST_ENTRY]}…")
        if not coded and number < 10:
            name = f"&{number}   {name}"
        elif coded and len(style.glyph) == 1:
            is_last = workspace.doc.part is not None and name.endswith(style.glyph)
            name = f"{name[:-1]}&{style.glyph}" if is_last else name.replace(style.glyph, f"&{style.glyph}", 1)
        note = f"  ({workspace.doc.actor(workspace.selection.row).lower()})" if action == recorded else ""
        menu.addAction(chip_icon(style), name + literal(note), partial(pick, action)).setIconVisibleInMenu(True)
    pop_up(menu, under)


def list_actions(workspace: Workspace, dropdown: DropDown, current: str | None, none: str = "") -> None:
    """Fill a drop-down with the actions. With `none`, a first entry in those words stands for no action."""
    entries: list[tuple[QIcon, str, str | None]] = [(QIcon(), none, None)] if none else []
    entries += [(chip_icon(style), style.label, action) for action, style in workspace.doc.styles.items()]
    dropdown.offer(entries, next((place for place, entry in enumerate(entries) if entry[2] == current), 0))


def list_rule_actions(workspace: Workspace, dropdown: DropDown, current: str | None, kind: str) -> None:
    """Fill a drop-down with what a rule can be about: whole actions, and each part's settings."""
    doc, layout = workspace.doc, workspace.doc.layout
    own = layout.setting(current) if current else None
    actions = [*layout.shape.words] if layout.axes else [*doc.styles]
    words = {action: doc.label(action) for action in actions}
    for part in () if layout.is_plain else layout.parts:
        if not part.axis:
            words |= {setting: doc.label(setting) for setting in _settings_of(part)}
            continue
        number = own.number if own and own.part == part else 0.0
        signs = {"=": "at"} if kind == "always" else {">": "over", "<": "under", "=": "about"}
        words |= {part.setting(number, sign): f"{part.title} {word}…" for sign, word in signs.items()}
    if current := own.text if own else current:
        words.setdefault(current, doc.label(current))
    entries: list[tuple[QIcon, str, str | None]] = [(QIcon(), "any action", None)] if kind == "pause" else []
    entries += [(chip_icon(doc.styles[action]), text, action) for action, text in words.items()]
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
