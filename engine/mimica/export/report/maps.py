"""A game's scene, as shapes for an SVG."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from mimica.analysis.timeline import Timeline
from mimica.data.play_events import Scene
from mimica.data.values import State
from mimica.presentation.action_styles import SHAPES, colour_of, entity_marker
from mimica.presentation.scene_agents import ROLES, rows_in_scene
from mimica.presentation.state_map import StateMap

WIDTH, TALLEST, MARGIN = 320, 240, 16
TONES = {"bad": "#c0362a", "text": "#1a1d23", "accent": "#1d5fd0", "neutral": "#a3aab8", "good": "#0b7a53"}


class Shape(NamedTuple):
    points: str
    colour: str


class SceneMap(NamedTuple):
    """A scene in SVG coordinates. `actor` is where the one who chooses stands, and `key` is the legend."""

    height: float
    shapes: list[Shape]
    labels: list[tuple[float, float, str]]
    actor: tuple[float, float] | None
    key: dict[str, Shape]


def _shape(kind: str, kinds: Iterable[str], x: float, y: float, size: float) -> Shape:
    outline, shade = entity_marker(kind, kinds)
    points = " ".join(f"{x + size * dx:.1f},{y + size * dy:.1f}" for dx, dy in SHAPES[outline])
    return Shape(points, TONES[shade] if isinstance(shade, str) else colour_of(shade))


def map_of_state(drawn: StateMap | None, state: State) -> SceneMap | None:
    """The positions in a state, for a recording with no scenes."""
    if not (drawn and ((moment := drawn.at(state)).actor or moment.others)):
        return None
    left, top, right, bottom = moment.bounds
    across, down = (WIDTH - 2 * MARGIN) / (right - left or 1), (TALLEST - 2 * MARGIN) / (bottom - top or 1)
    across, down = (min(across, down),) * 2 if drawn.keeps_shape else (across, down / 2)
    height, kinds = (bottom - top) * down + 2 * MARGIN, drawn.kinds

    def place(x: float, y: float) -> tuple[float, float]:
        from_top = bottom - y if drawn.y_is_up else y - top
        return round(WIDTH / 2 + (x - left / 2 - right / 2) * across, 1), round(MARGIN + from_top * down, 1)

    shapes, tags = [], dict[tuple[float, float], list[str]]()
    for marker in moment.others:
        shapes.append(_shape(marker.thing.kind, kinds, *(at := place(marker.x, marker.y)), 5))
        tags.setdefault(at, []).append(moment.tag(marker))
    labels = [(x, round(y - 10, 1), ", ".join(filter(None, own))) for (x, y), own in tags.items()]
    key = {drawn.title(each.thing.kind): _shape(each.thing.kind, kinds, 6, 6, 5) for each in moment.others}
    return SceneMap(round(height, 1), shapes, labels, place(*moment.actor) if moment.actor else None, key)


def map_of(scene: Scene, timeline: Timeline, row: int | None) -> SceneMap | None:
    """With no `row`, the scene is not from the recording, and nobody in it is choosing."""
    if not (entities := [each for each in scene.entities if math.isfinite(each.x + each.y)]):
        return None
    left, top, right, bottom = timeline.scenes.bounds
    scale = min((WIDTH - 2 * MARGIN) / (right - left or 1), (TALLEST - 2 * MARGIN) / (bottom - top or 1))
    height, radius = (bottom - top) * scale + 2 * MARGIN, min(max(0.42 * scale, 3), 6)

    rows = {} if row is None else rows_in_scene(timeline.played, row, scene)
    shapes, labels, actor, key = [], [], None, {}
    kinds = timeline.scenes.kinds | dict.fromkeys(each.kind for each in entities)
    for entity in sorted(entities, key=lambda each: each.kind.lower() in ROLES):
        x, y = WIDTH / 2 + (entity.x - left / 2 - right / 2) * scale, MARGIN + (entity.y - top) * scale
        if entity.kind.lower() == "label":
            labels.append((round(x, 1), round(y, 1), entity.id))
        elif entity in rows and rows[entity] == row:
            actor = round(x, 1), round(y, 1)
        else:
            shapes.append(_shape(entity.kind, kinds, x, y, radius))
            key[entity.kind] = _shape(entity.kind, kinds, 6, 6, 5)
    return SceneMap(round(height, 1), shapes, labels, actor, key)
