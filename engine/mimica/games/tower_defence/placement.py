"""From an action and a sector to a cell. Scripted players and every kind of companion use just this."""

import math
from collections.abc import Iterator, Sequence

from mimica.games.tower_defence.board import (
    BASE,
    CELLS,
    SECTORS,
    Cell,
    cells_in,
    is_buildable,
    sector_of,
)
from mimica.games.tower_defence.pieces import (
    BUILDS,
    NEEDS_REPAIR,
    PRICES,
    TOP_LEVEL,
    TOWER_RANGE,
    UPGRADES,
    Action,
    Avatar,
    Building,
    Order,
)
from mimica.games.tower_defence.world import TRENCH_PACE, World

SAFE_DISTANCE, STROLL = 2, 3

_IN_RANGE = {cell: frozenset(other for other in CELLS if math.dist(cell, other) <= TOWER_RANGE) for cell in CELLS}


def _crossing(world: World, route: Sequence[Cell]) -> tuple[float, float]:
    """How long a route takes, and how long it is under fire, counted once for each tower."""
    times = {cell: 1 / TRENCH_PACE if cell in world.buildings else 1.0 for cell in route}
    towers = world.of_kind("tower")
    return sum(times.values()), math.fsum(times.get(cell, 0) for tower in towers for cell in _IN_RANGE[tower.cell])


def spoils_maze(world: World, cell: Cell) -> bool:
    """Whether blocking a cell would close the way, make it quicker, or lead it away from the towers."""
    before, after = _crossing(world, world.paths.route), _crossing(world, world.paths_with(cell).route)
    return any(now < then - 1e-9 for now, then in zip(after, before, strict=True))


def possible_actions(world: World, avatar: Avatar) -> list[Action]:
    """Those that it can pay for, and that have something to be done to."""
    needs_target = (*UPGRADES, Action.REPAIR)
    affordable = (action for action in Action if world.gold >= PRICES.get(action, 0))
    return [action for action in affordable if action not in needs_target or _targets(world, avatar, action)]


def place(world: World, avatar: Avatar, action: Action, sector: str | None) -> Order | None:
    """The best cell in the sector, or failing that the best anywhere."""
    sector = sector if sector in SECTORS else sector_of(avatar.cell)
    assert sector
    for cell in _candidates(world, avatar, action, sector):
        order, blocks = Order(action, cell), action in (Action.WALL, Action.TOWER)
        if not (world.objection(order) or (blocks and spoils_maze(world, cell))):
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
        yield from sorted(towers, key=lambda cell: (sector_of(cell) != sector, -len(_IN_RANGE[cell] & route)))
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
    if action is Action.TOWER:
        return 0 if cell in route else len(_IN_RANGE[cell] & route)
    if action is Action.TRENCH:
        return 1 + _crossing(world, [cell])[1] if cell in route else 0
    # One wall is only stepped round. It takes a line across the way, so lengthening one is worth more.
    line = _line_length(world, cell, 1) + _line_length(world, cell, -1)
    if cell not in route:
        return line / 2
    return 1 + line + len(world.paths_with(cell).route) - len(route)


def _line_length(world: World, cell: Cell, direction: int) -> int:
    length = 0
    while (next_to := world.buildings.get((cell[0], cell[1] + direction * (length + 1)))) and next_to.blocks:
        length += 1
    return length
