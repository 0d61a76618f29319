"""A game's scene, as shapes for an SVG or as its own picture."""

import base64
import math
from typing import NamedTuple

from mimica.analysis.timeline import Timeline
from mimica.data.play_events import Scene
from mimica.presentation.action_styles import SHAPES, colour_of, entity_marker
from mimica.presentation.scene_agents import ROLES, rows_in_scene

WIDTH, TALLEST, MARGIN = 320, 240, 16
TONES = {"bad": "#c0362a", "text": "#1a1d23", "accent": "#1d5fd0", "neutral": "#a3aab8", "good": "#0b7a53"}
PICTURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg"}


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


def data_uri(image: bytes) -> str:
    """A PNG or JPEG as a data URI. Empty for anything else."""
    kind = next((kind for start, kind in PICTURES.items() if image.startswith(start)), None)
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}" if kind else ""


def map_of(scene: Scene, timeline: Timeline, row: int) -> SceneMap | None:
    if not (entities := [each for each in scene.entities if math.isfinite(each.x + each.y)]):
        return None
    left, top, right, bottom = timeline.scenes.bounds
    scale = min((WIDTH - 2 * MARGIN) / (right - left or 1), (TALLEST - 2 * MARGIN) / (bottom - top or 1))
    height, radius = (bottom - top) * scale + 2 * MARGIN, min(max(0.42 * scale, 3), 6)

    def shape(kind: str, x: float, y: float, size: float) -> Shape:
        outline, shade = entity_marker(kind, timeline.scenes.kinds)
        points = " ".join(f"{x + size * dx:.1f},{y + size * dy:.1f}" for dx, dy in SHAPES[outline])
        return Shape(points, TONES[shade] if isinstance(shade, str) else colour_of(shade))

    rows, shapes, labels, actor, key = rows_in_scene(timeline.played, row, scene), [], [], None, {}
    for entity in sorted(entities, key=lambda each: each.kind.lower() in ROLES):
        x, y = WIDTH / 2 + (entity.x - left / 2 - right / 2) * scale, MARGIN + (entity.y - top) * scale
        if entity.kind.lower() == "label":
            labels.append((round(x, 1), round(y, 1), entity.id))
        elif rows.get(entity) == row:
            actor = round(x, 1), round(y, 1)
        else:
            shapes.append(shape(entity.kind, x, y, radius))
            key[entity.kind] = shape(entity.kind, 6, 6, 5)
    return SceneMap(round(height, 1), shapes, labels, actor, key)
