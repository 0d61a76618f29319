"""How actions and a scene's entities look, the same in every panel and in the report."""

import colorsys
import itertools
import math
import re
import string
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mimica.analysis.timeline import Timeline
from mimica.companion.companion import Companion
from mimica.data.wording import IDLE_NAMES

IDLE = -1
"""The palette index of doing nothing, which is grey so that the rest stands out."""

# The first seven are after Okabe and Ito's set for colour-blind readers.
_COLOURS = ("#e69f00", "#56b4e9", "#2bbf91", "#cc79a7", "#e8dc3f", "#ee7445", "#8f8cf2")
_GOLDEN_TURN = 0.381966

SHAPES: dict[str, list[tuple[float, float]]] = {
    "square": [(-1, -1), (1, -1), (1, 1), (-1, 1)],
    "triangle": [(0, -1.1), (1.1, 0.9), (-1.1, 0.9)],
    "diamond": [(0, -1.15), (1.15, 0), (0, 1.15), (-1.15, 0)],
    "bar": [(-1, -0.45), (1, -0.45), (1, 0.45), (-1, 0.45)],
    "circle": [(math.cos(turn * math.pi / 8), math.sin(turn * math.pi / 8)) for turn in range(16)],
}
_KNOWN_MARKERS = {
    "enemy": ("triangle", "bad"),
    "player": ("circle", "text"),
    "companion": ("circle", "accent"),
    "wall": ("square", "neutral"),
    "base": ("square", "good"),
}


class ActionStyle(NamedTuple):
    """How an action is drawn: its name, the letter or two on its chip, and its index in the palette."""

    label: str
    glyph: str
    place: int


def colour_of(place: int) -> str:
    """The hex colour at an index of the palette, which has no end."""
    if place < len(_COLOURS):
        return "#8a92a3" if place == IDLE else _COLOURS[place]
    parts = colorsys.hls_to_rgb(place * _GOLDEN_TURN % 1, (0.66, 0.8, 0.58)[place % 3], (0.7, 0.45)[place % 2])
    return "#" + bytes(round(255 * part) for part in parts).hex()


def entity_marker(kind: str, kinds: Iterable[str]) -> tuple[str, str | int]:
    """An entity's shape, and its colour: a tone, or an index in the palette."""
    if kind.lower() in _KNOWN_MARKERS:
        return _KNOWN_MARKERS[kind.lower()]
    place = [other for other in kinds if other.lower() not in (*_KNOWN_MARKERS, "label")].index(kind)
    return ("diamond", "circle", "bar", "square", "triangle")[place % 5], (5, 1, 0, 3, 4, 6, 2)[place % 7]


def action_styles_of(
    companion: Companion, timeline: Timeline, earlier: dict[str, ActionStyle], more: Iterable[str] = ()
) -> dict[str, ActionStyle]:
    """Each action's style, in the legend's order, commonest first. An action keeps its `earlier` style."""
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
    return styles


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
