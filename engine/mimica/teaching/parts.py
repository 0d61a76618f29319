"""Verdicts and rules about the parts of an action: which outputs each concerns, and what it says to each."""

import math
from collections.abc import Callable, Mapping
from typing import TypeVar

from msgspec.structs import replace

from mimica.data.action_layout import OFF, ActionLayout, Output, Part, Setting, is_axis_word
from mimica.data.action_shape import ActionShape, PartKind, is_word
from mimica.data.actions import NUMBER, Action
from mimica.data.events import Directive, Rule, Verdict
from mimica.data.values import parse_boolean
from mimica.data.wording import listing
from mimica.util.errors import MimicError, suggest

_Directive = TypeVar("_Directive", bound=Directive)


def for_output(directive: _Directive, output: Output) -> _Directive | None:
    """A verdict or rule as it bears on one output, or None if it leaves that one alone.

    Of a whole action, a rejection concerns the outputs that its Instead changes, or with none, those not at rest.
    """
    if directive.action is None:
        return directive
    if any(map(output.layout.is_about_a_lacking_part, directive.actions_named)):
        return None
    layout, action = output.layout, output.named(directive.action)
    is_whole = len(layout.output_names) > 1 and layout.setting(directive.action) is None
    if isinstance(directive, Rule):
        is_spared = is_whole and directive.kind == "never" and output.name not in _in_use(directive.action, layout)
        return None if action is None or is_spared else replace(directive, action=action)
    assert isinstance(directive, Verdict)
    instead = directive.instead and output.named(directive.instead)
    if action is None:
        return replace(directive, verdict="approve", action=instead, instead=None, stand_in=()) if instead else None
    if directive.instead is not None and instead in (None, action):
        return None
    if is_whole and directive.wanted is None and output.name not in _in_use(directive.action, layout):
        return None
    branches = (replace(b, action=named) for b in directive.stand_in if (named := output.named(b.action)))
    return replace(directive, action=action, instead=instead, stand_in=tuple(branches))


def _in_use(text: str, layout: ActionLayout) -> list[str]:
    """The outputs that a whole action does not leave at rest, or if it leaves them all, every one."""
    if layout.is_word(text):
        return [""]
    cells = layout.cells(text)
    moving = [part.name for part in layout.axes if Output(layout, part).amount_of(text)]
    is_held = any(part.get(cells) != OFF for part in layout.parts if not part.axis)
    return [*moving, *[""] * is_held] or list(layout.output_names)


def outputs_concerned(directive: Directive, layout: ActionLayout) -> list[str]:
    return [name for name in layout.output_names if for_output(directive, layout.output(name))]


def part_named(directive: Directive, layout: ActionLayout) -> Part | None:
    """The one part that a verdict or rule is about, if it names one."""
    return setting.part if directive.action and (setting := layout.setting(directive.action)) else None


def setting_in(text: str, part: Part, layout: ActionLayout) -> str | None:
    """One part of a whole action, as a setting. None if the action has no value for it."""
    if setting := layout.setting(text):
        return setting.text if setting.part == part else None
    if part.axis:
        return Output(layout, part).named(text)
    return None if layout.is_word(text) else part.setting(part.get(layout.cells(text)))


def settings_given(text: str, layout: ActionLayout) -> list[Setting]:
    """The parts that an action names, if it leaves out some that the player's actions always have. Else nothing."""
    if layout.is_plain or layout.is_key_set or layout.is_word(text):
        return []
    if setting := layout.setting(text):
        return [setting]
    cells = layout.cells(text)
    written = Action.parse(text).padded(layout.width).values
    absent = [part for part in layout.parts if not (cells if layout.unpacks else written)[part.place]]
    if all(part.may_be_absent for part in absent):
        return []
    return [
        Setting(part, part.get(cells)) for part in layout.parts if part not in absent and cells[part.place] != NUMBER
    ]


def about_parts(
    action: str, instead: str | None, answer: Callable[[], str | None], layout: ActionLayout
) -> tuple[str, str | None, str | None]:
    """A verdict's action, Instead and `within`, where either may name only some parts. `answer` gives the companion's.

    Naming one part makes it a verdict on that part. Naming several changes those in the whole action.
    """
    for text in filter(None, (action, instead)):
        require_sound(text, layout)
    action, instead, within = _completed(action, instead, answer, layout)
    if instead is not None and not outputs_concerned(Verdict(0, "reject", {}, action, (), instead), layout):
        raise MimicError(f"“{instead}” cannot be done instead of itself. Pick another action, or approve it.")
    return action, instead, within


def _completed(
    action: str, instead: str | None, answer: Callable[[], str | None], layout: ActionLayout
) -> tuple[str, str | None, str | None]:
    judged, better = settings_given(action, layout), settings_given(instead, layout) if instead else []
    if not (judged or better):
        return action, instead, None
    whole = layout.with_settings(answer(), judged) if judged else action
    if len(parts := list(dict.fromkeys(each.part for each in (*judged, *better)))) == 1:
        (part,) = parts
        own, other = (text and setting_in(text, part, layout) for text in (whole, instead))
        if own and (other or not instead):
            return own, other, None if part.kind is PartKind.AXIS else whole
    return whole, layout.with_settings(whole, better) if better else instead, None


def require_known_parts(action: object, layout: ActionLayout, known: ActionShape) -> None:
    """Raise if a verdict's or a rule's object has a part that an action with axes does not, as from a typo.

    `known` is the shape of the actions so far, which may have parts that are not learned yet.
    """
    if not (layout.axes and known.is_nested and isinstance(action, Mapping)):
        return
    shape, text = known.read(action)
    for field in shape.fields[len(known.fields) :]:
        advice = suggest(field.name, [part.name for part in layout.parts])
        raise MimicError(f"The action has no part called “{field.name}”. {advice}")
    # As text, a word for the first part alone would pass for an action with no parts.
    if text and is_word(text) and layout.parts[0].kind is not PartKind.CHOICE and not layout.has_words:
        require_sound(layout.parts[0].setting(text), layout)


def require_sound(text: str, layout: ActionLayout, may_limit: bool = False) -> None:
    """Raise if an action names a part with a value that it cannot have, or has too many parts."""
    if layout.is_plain or (layout.is_word(text) and "" in layout.output_names):
        return
    if (setting := layout.setting(text)) is None:
        if len(layout.cells(text)) > layout.width and layout.axes:
            parts = listing([f"“{part.title}”" for part in layout.parts], most=6)
            raise MimicError(f"“{text}” has parts that the action does not. Its parts are {parts}.")
        if layout.axes and not any(output.named(text) for output in layout.outputs.values()):
            raise MimicError(f"“{layout.parts[0].title}” is an axis, and “{text}” is not a number. Give a number.")
        cells = [""] * layout.width if layout.is_word(text) else layout.cells(text)
        for part in layout.axes:
            is_recorded_kind = layout.has_words and is_axis_word(cells[part.place])
            if cells[part.place] not in ("", NUMBER) and not is_recorded_kind:
                require_sound(part.setting(cells[part.place]), layout)
        return
    part, typed = setting.part, text.rpartition(setting.sign)[2].strip()
    if setting.sign != "=" and not (may_limit and part.axis):
        raise MimicError(f"“{text}” gives a limit, which only a never or pause rule on an axis can have. Use =.")
    if part.axis and not math.isfinite(setting.number):
        raise MimicError(f"“{part.title}” is an axis, and “{typed}” is not a number. Write it as “{part.title}=0.5”.")
    if part.kind is PartKind.BUTTON and parse_boolean(typed) is None and typed not in ("0", "1"):
        raise MimicError(f"“{part.title}” is a button, so it cannot be “{typed}”. Give true or false.")
