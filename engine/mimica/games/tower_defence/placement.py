"""Choosing the cell for an action in a sector. Scripted players and every kind of companion use just this."""

import math
from collections.abc import Iterator

from mimica.games.tower_defence.board import BASE, CELLS, SECTORS, Cell, cells_in, is_buildable, sector_of
from mimica.games.tower_defence.pieces import (
    BUILDS,
    NEEDS_REPAIR,
    PRICES,
    TOP_LEVEL,
    UPGRADES,
    Action,
    Avatar,
    Building,
    Order,
)
from mimica.games.tower_defence.world import IN_RANGE, World

SAFE_DISTANCE, STROLL = 2, 3


def possible_actions(world: World, avatar: Avatar) -> list[Action]:
    """The actions that the avatar can pay for, and that have something to be done to."""
    needs_target = (*UPGRADES, Action.REPAIR)
    affordable = (action for action in Action if world.gold >= PRICES.get(action, 0))
    return [action for action in affordable if action not in needs_target or _targets(world, avatar, action)]


def place(world: World, avatar: Avatar, action: Action, sector: str | None) -> Order | None:
    """An order for the best cell in the sector, or failing that for the best anywhere."""
    sector = sector if sector in SECTORS else sector_of(avatar.cell)
    assert sector
    for cell in _candidates(world, avatar, action, sector):
        if not world.objection(order := Order(action, cell, protects_maze=True)):
            return order
    return None


def _claimed(world: World, avatar: Avatar) -> set[Cell]:
    return {other.order.cell for other in world.avatars if other is not avatar and other.order}


def _targets(world: World, avatar: Avatar, action: Action) -> list[Building]:
    if action in UPGRADES:
        return [tower for tower in world.of_kind("tower") if tower.levels[action] < TOP_LEVEL]
    claimed = _claimed(world, avatar)
    return [each for each in world.buildings.values() if each.health < NEEDS_REPAIR and each.cell not in claimed]


def _candidates(world: World, avatar: Avatar, action: Action, sector: str) -> Iterator[Cell]:
    route = frozenset(world.paths.route)
    if world.gold < PRICES.get(action, 0):
        return
    if action in BUILDS:
        claimed = _claimed(world, avatar)
        free = [cell for cell in CELLS if is_buildable(cell) and cell not in world.buildings and cell not in claimed]
        for here in (True, False):
            worths = [
                (_worth(world, action, cell, route), cell) for cell in free if (sector_of(cell) == sector) == here
            ]
            useful = [(-worth, avatar.distance_to(*cell), cell) for worth, cell in worths if worth > 0]
            yield from (cell for _, _, cell in sorted(useful))
    elif action in UPGRADES:
        towers = (tower.cell for tower in _targets(world, avatar, action))
        yield from sorted(towers, key=lambda cell: (sector_of(cell) != sector, -len(IN_RANGE[cell] & route)))
    elif action is Action.REPAIR:
        damaged = sorted(_targets(world, avatar, action), key=lambda building: building.health)
        cells = (building.cell for building in damaged)
        yield from sorted(cells, key=lambda cell: (cell != avatar.last_cell, sector_of(cell) != sector))
    elif action is Action.MOVE:
        safe = (cell for cell in cells_in(sector) if all(math.dist(cell, step) >= SAFE_DISTANCE for step in route))
        yield from sorted(safe, key=lambda cell: abs(avatar.distance_to(*cell) - STROLL))
    else:
        yield BASE if action is Action.HEAL else avatar.cell


def _worth(world: World, action: Action, cell: Cell, route: frozenset[Cell]) -> float:
    """How useful it would be to build in a cell. 0 for not at all."""
    if action is Action.TOWER:
        return 0 if cell in route else len(IN_RANGE[cell] & route)
    if action is Action.TRENCH:
        return 1 + world.crossing([cell])[1] if cell in route else 0
    # One wall is only stepped round. It takes a line across the way, and a second line hard by it adds nothing.
    (x, y), line = cell, [*_line(world, cell, 1), *_line(world, cell, -1)]
    if any((beside := world.buildings.get((x + side, y))) and beside.kind == "wall" for side in (-1, 1)):
        return 0
    if cell in route:
        return 1 + len(line) + len(world.paths_with(cell).route) - len(route)
    turns_the_way = any((x + side, row) in route for _, row in line for side in (-1, 1))
    return len(line) / 2 if turns_the_way else 0


def _line(world: World, cell: Cell, direction: int) -> Iterator[Cell]:
    while (next_to := world.buildings.get(cell := (cell[0], cell[1] + direction))) and next_to.blocks:
        yield cell
