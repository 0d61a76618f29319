"""An action's parts as they are drawn: each one's values, when two differ, and which axes make a stick."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mimica.analysis.timeline import Timeline
from mimica.data.action_layout import OFF, ON, ActionLayout, Part, Setting
from mimica.data.action_shape import PartKind
from mimica.data.labels import Labels
from mimica.data.schema import Column, Floats, Mask
from mimica.teaching.parts import setting_in

_ACROSS_AND_UP = (("x", "y"), ("x", "z"), ("horizontal", "vertical"), ("yaw", "pitch"), ("strafe", "forward"))


def choices_of(part: Part) -> tuple[str, ...]:
    """The values of a choice or a button, as its settings spell them."""
    return (OFF, ON) if part.kind is PartKind.BUTTON else tuple(sorted(part.values))


def part_values(actions: Column, part: Part, layout: ActionLayout) -> Floats:
    """One part of its output's actions: an axis's numbers, or else places in `choices_of`. NaN where it has none."""
    if part.axis:
        return np.full(len(actions), np.nan) if actions.amounts is None else actions.amounts
    places = {value: place for place, value in enumerate(choices_of(part))}
    own = (None if layout.is_word(text) else part.get(layout.cells(text)) for text in actions.feature.values)
    return actions.map_codes((np.nan if each is None else places.get(each, np.nan) for each in own), np.nan, np.float64)


def values_differ(part: Part, first: Floats, second: Floats) -> Mask:
    """Where two runs of `part_values` are not much the same."""
    differ: Mask = np.abs(first - second) > (part.axis.tolerance if part.axis else 0)
    differ |= np.isnan(first) != np.isnan(second)
    return differ


def answers_differ(first: str | None, second: str | None, layout: ActionLayout) -> bool:
    """Whether two actions or settings are not much the same."""
    one, other = (layout.setting(text) if text else None for text in (first, second))
    if one and other and one.part == other.part and one.part.axis:
        return abs(one.number - other.number) > one.part.axis.tolerance
    return first != second


def recorded_answer(timeline: Timeline, row: int) -> str | None:
    """What was done at a row, in the timeline's output. For an axis that is its number, as a setting."""
    amount = timeline.pairs.action.amount(row)
    return None if timeline.output.part and amount is None else timeline.output.answer(timeline.action(row), amount)


class PartAnswer(NamedTuple):
    """One part of an answer, beside that part of what was really done."""

    part: Part
    own: Setting | None
    done: Setting | None


def briefly_titled(layout: ActionLayout) -> list[Part]:
    """The parts, less what all the buttons' titles begin with, such as "key_", as their labels are."""
    label = Labels((), "", layout)
    is_brief = (part.kind is PartKind.BUTTON and not part.title[-1:].isdigit() for part in layout.parts)
    return [
        replace(part, title=label.of_part(part, ON)) if brief else part
        for part, brief in zip(layout.parts, is_brief, strict=True)
    ]


def part_answers(layout: ActionLayout, answers: Sequence[str | None], done: str | None) -> list[PartAnswer]:
    """`answers` are a whole action, or those of some of its outputs."""

    def of(part: Part, texts: Sequence[str | None]) -> Setting | None:
        own = next(filter(None, (setting_in(text, part, layout) for text in texts if text)), None)
        return layout.setting(own) if own else None

    titled = zip(layout.parts, briefly_titled(layout), strict=True)
    return [PartAnswer(brief, of(part, answers), of(part, [done])) for part, brief in titled]


def sticks(layout: ActionLayout) -> list[tuple[Part, Part]]:
    """The axes that belong together, each two as across and up: by their names, or as the two numbers of a vector."""
    found: list[tuple[Part, Part]] = []
    stems = [re.sub(r"\d+$", "", part.name) for part in layout.axes]
    for (across, stem), (up, other_stem) in itertools.permutations(zip(layout.axes, stems, strict=True), 2):
        is_vector = stem == other_stem and stems.count(stem) == 2 and across.place < up.place
        is_named = any(_are_twins(getattr(across, key), getattr(up, key)) for key in ("name", "title"))
        if (is_vector or is_named) and not any(part in stick for stick in found for part in (across, up)):
            found.append((across, up))
    return found


def _are_twins(across: str, up: str) -> bool:
    first, second = (re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", n).lower()) for n in (across, up))
    if len(first) != len(second):
        return False
    differing = [(one, other) for one, other in zip(first, second, strict=True) if one != other]
    return len(differing) == 1 and any(
        differing[0] == (differing[0][0].removesuffix(a) + a, differing[0][0].removesuffix(a) + b)
        for a, b in _ACROSS_AND_UP
    )
