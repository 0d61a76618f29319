"""How actions and a scene's entities look, the same in every panel and in the report."""

import colorsys
import itertools
import math
import re
import string
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mimica.analysis.timeline import Timeline
from mimica.companion.companion import Companion
from mimica.data.action_layout import OFF, Output, Part
from mimica.data.action_shape import PartKind
from mimica.data.labels import Labels
from mimica.data.wording import IDLE_NAMES

IDLE = -1
"""The palette index of doing nothing, which is grey so that the rest stands out."""

# The first seven are after Okabe and Ito's set for colour-blind readers.
_COLOURS = ("#e69f00", "#56b4e9", "#2bbf91", "#cc79a7", "#e8dc3f", "#ee7445", "#8f8cf2")
_GOLDEN_TURN = 0.381966
_DARKEST = 0.25
"""The least luminance on which a chip's dark letters can be read. Blues and reds are lightened to reach it."""
# An axis's ranges go from blue below zero to orange above it, and are paler near it. Their indices are below `IDLE`.
_BELOW = ("#b4d6f0", "#93c4ec", "#72b2e8", "#559fe3", "#3d8cde")
_ABOVE = ("#f3dcae", "#f0c77f", "#ecb04f", "#eb9633", "#ec7a35")

SHAPES: dict[str, list[tuple[float, float]]] = {
    "square": [(-1, -1), (1, -1), (1, 1), (-1, 1)],
    "triangle": [(0, -1.1), (1.1, 0.9), (-1.1, 0.9)],
    "diamond": [(0, -1.15), (1.15, 0), (0, 1.15), (-1.15, 0)],
    "bar": [(-1, -0.45), (1, -0.45), (1, 0.45), (-1, 0.45)],
    "circle": [(math.cos(turn * math.pi / 8), math.sin(turn * math.pi / 8)) for turn in range(16)],
    "star": [
        (reach * math.sin(turn * math.pi / 5), -reach * math.cos(turn * math.pi / 5))
        for turn, reach in enumerate([1.4, 0.6] * 5)
    ],
    "house": [(0, -1.2), (1, -0.2), (1, 1), (-1, 1), (-1, -0.2)],
    "hourglass": [(-1, -1), (1, -1), (0.25, 0), (1, 1), (-1, 1), (-0.25, 0)],
}
_KNOWN_MARKERS = {
    "enemy": ("triangle", "bad"),
    "player": ("hourglass", "text"),
    "companion": ("star", "accent"),
    "wall": ("square", "neutral"),
    "base": ("house", "good"),
}


class ActionStyle(NamedTuple):
    """How an action is drawn: its name, the letter or two on its chip, and its index in the palette."""

    label: str
    glyph: str
    place: int


def colour_of(place: int) -> str:
    """The hex colour at an index of the palette, which has no end."""
    if place < IDLE:
        return (*_BELOW, *_ABOVE)[IDLE - 1 - place]
    if place < len(_COLOURS):
        return "#8a92a3" if place == IDLE else _COLOURS[place]
    hue, lightness, saturation = place * _GOLDEN_TURN % 1, (0.66, 0.8, 0.58)[place % 3], (0.7, 0.45)[place % 2]
    while _luminance(parts := colorsys.hls_to_rgb(hue, lightness, saturation)) < _DARKEST:
        lightness += 0.02
    return "#" + bytes(round(255 * part) for part in parts).hex()


def _luminance(colour: tuple[float, float, float]) -> float:
    return float(np.dot((0.2126, 0.7152, 0.0722), np.power(colour, 2.2)))


def entity_marker(kind: str, kinds: Iterable[str]) -> tuple[str, str | int]:
    """An entity's shape, and its colour: a tone, or an index in the palette."""
    if kind.lower() in _KNOWN_MARKERS:
        return _KNOWN_MARKERS[kind.lower()]
    place = [other for other in kinds if other.lower() not in (*_KNOWN_MARKERS, "label")].index(kind)
    return ("diamond", "circle", "bar", "square", "triangle")[place % 5], (5, 1, 0, 3, 4, 6, 2)[place % 7]


class ActionStyles(dict[str, ActionStyle]):
    """The styles of one output's actions. Looking up a setting, or any other action, gives a style for that too."""

    def __init__(self, label: Labels, own: Mapping[str, ActionStyle], others: Mapping[str, ActionStyle]) -> None:
        super().__init__(own)
        self.label, self.others = label, dict(others)
        """`others` are those of other outputs and of earlier models, whose ranges were cut elsewhere."""

    def __missing__(self, action: str) -> ActionStyle:
        if action in self.others:
            return self.others[action]
        label = self.label(action)
        if (setting := self.label.layout.setting(action)) is None:
            return ActionStyle(label, _free_glyph(label, set()), IDLE)
        part = setting.part
        if part.axis and setting.sign != "=":
            return ActionStyle(label, setting.sign, IDLE)
        if part.axis:
            return range_style(part, part.axis.range_of(setting.number), label)
        usual = self._first_with.get(setting.text)
        if usual and len(self.label.layout.output("").parts) == 1:
            return usual._replace(label=label)
        if part.kind is PartKind.BUTTON:
            return ActionStyle(label, "○", IDLE) if setting.value == OFF else ActionStyle(label, "●", 1)
        place = sorted(part.values).index(setting.value) if setting.value in part.values else IDLE
        return ActionStyle(label, _free_glyph(setting.value or "·", set()), usual.place if usual else place)

    @cached_property
    def _first_with(self) -> dict[str, ActionStyle]:
        """By a choice's or a button's setting: the style of the first action that has it, so that the two agree."""
        layout, found = self.label.layout, dict[str, ActionStyle]()
        joined = Output(layout)
        for action, style in {**self, **self.others}.items():
            if not (layout.setting(action) or layout.is_word(action)) and joined.action_of(action) == action:
                cells = layout.cells(action)
                for part in joined.parts:
                    found.setdefault(part.setting(part.get(cells)), style)
        return found


def range_style(part: Part, place: int, label: str) -> ActionStyle:
    """The style of an axis's range. Its glyph is its sign, twice over in the ranges furthest from zero."""
    assert part.axis
    last = len(part.ranges) - 1
    zero = part.axis.range_of(0) if 0 in part.axis.cuts else -1 if part.axis.high > 0 else last + 1
    if place == zero:
        return ActionStyle(label, "0", IDLE)
    side = last - zero if place > zero else zero
    shade = round((abs(place - zero) - 1) * (len(_BELOW) - 1) / (side - 1)) if side > 1 else 2
    glyph = ("+" if place > zero else "−") * (2 if shade > 2 else 1)
    return ActionStyle(label, glyph, IDLE - 1 - shade - len(_BELOW) * (place > zero))


def range_styles(companion: Companion) -> dict[str, ActionStyle]:
    """The styles of the ranges of a companion's axis, from the lowest."""
    part = companion.output.part
    return {own: range_style(part, at, companion.label(own)) for at, own in enumerate(part.ranges)} if part else {}


def action_styles_of(
    companion: Companion, timeline: Timeline, earlier: Mapping[str, ActionStyle], more: Iterable[str] = ()
) -> ActionStyles:
    """Each action's style, in the legend's order, commonest first. An action keeps its `earlier` style."""
    others = earlier.others if isinstance(earlier, ActionStyles) else {}
    if companion.output.part:
        return ActionStyles(companion.label, range_styles(companion), {**others, **earlier})
    pairs = timeline.played
    totals = timeline.pair_totals
    # A live game's actions were given their colours as they came, and should have the same ones next time.
    order = np.argsort(-totals, kind="stable").tolist() if timeline.logs else range(len(totals))
    recorded = (pairs.actions[code] for code in order)
    actions = [*earlier, *recorded, *companion.actions_named, *more]
    labels = {action: companion.label(action) for action in actions}
    idle = next((action for action, label in labels.items() if label.lower() in IDLE_NAMES), None)
    styles, taken = dict(earlier), {"·", *(style.glyph for style in earlier.values())}
    places = itertools.count(sum(style.place != IDLE for style in earlier.values()))
    for action, label in itertools.islice(labels.items(), len(earlier), None):
        glyph = "·" if action == idle else _free_glyph(label, taken)
        taken.add(glyph)
        styles[action] = ActionStyle(label, glyph, IDLE if action == idle else next(places))
    return ActionStyles(companion.label, styles, others)


def _free_glyph(label: str, taken: set[str]) -> str:
    words = re.findall(r"-?\d+|[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label.removesuffix(".0"))) or [label]
    last = words[-1]
    # The last word tells "Build wall" from "Build tower", and "Action 2" from "Action 3".
    candidates = [last[-2:] if last[-1].isdigit() else last[0].upper(), words[0][0].upper()]
    candidates += [
        words[0][0].upper() + letter for letter in ([last[0].upper()] if words[1:] else []) + [*last[1:].lower()]
    ]
    # A spare number would pass for some action's code.
    spare = string.ascii_uppercase if any(map(str.isdigit, label)) else ""
    return next(
        glyph for glyph in itertools.chain(candidates, spare, map(str, itertools.count(1))) if glyph not in taken
    )
