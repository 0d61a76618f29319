"""What the game tells Mimic: an avatar's state, and the scene."""

from typing import Any

from mimica.games.tower_defence.board import BASE, COLUMNS, GATE, SECTOR_COLUMNS, SECTOR_ROWS, SECTORS
from mimica.games.tower_defence.pieces import NEEDS_REPAIR, Action, Avatar
from mimica.games.tower_defence.world import World

FAR = 2 * COLUMNS
"""The distance to an enemy when there is none."""
FEATURES = [{"name": "last action", "kind": "category", "values": [action.value for action in Action]}]


def state_of(world: World, avatar: Avatar) -> dict[str, Any]:
    """The features as seen from one avatar, so that what the player does carries over to a companion."""
    enemies, buildings = world.enemies, world.buildings.values()
    return {
        "gold": int(world.gold),
        "last action": avatar.last_action and avatar.last_action.value,
        "seconds since last action": round(world.time - avatar.last_finished),
        "own health": round(avatar.health),
        "base health": round(world.base_health),
        "enemies": len(enemies),
        "enemy distance to base": min([FAR, *(world.paths.steps[enemy.heading] for enemy in enemies)]),
        "enemy distance to me": round(min([FAR, *(avatar.distance_to(enemy.x, enemy.y) for enemy in enemies)])),
        "damaged buildings": sum(building.health < NEEDS_REPAIR for building in buildings),
        "towers": len(world.of_kind("tower")),
        "walls": len(world.of_kind("wall")),
        "trenches": len(world.of_kind("trench")),
    }


def entities_of(world: World, player: Avatar) -> list[dict[str, Any]]:
    """The entities of a `scene` message."""
    centres = ((place % 3 * SECTOR_COLUMNS + 3, place // 3 * (2 * SECTOR_ROWS - 1)) for place in range(len(SECTORS)))
    things: list[tuple[object, str, float, float]] = [
        *((name, "label", *centre) for name, centre in zip(SECTORS, centres, strict=True)),
        ("base", "base", *BASE),
        ("gate", "gate", *GATE),
        *((f"{cell[0]},{cell[1]}", building.kind, *cell) for cell, building in world.buildings.items()),
        *((enemy.number, "enemy", enemy.x, enemy.y) for enemy in world.enemies),
        *(
            (each.name, "player" if each is player else "companion", each.x, each.y)
            for each in world.avatars
            if each.alive
        ),
    ]
    return [{"id": name, "kind": kind, "x": round(x, 1), "y": round(y, 1)} for name, kind, x, y in things]
