"""The rules. The same seed and the same orders give the same game."""

import math
import random
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from mimica.games.tower_defence.board import BASE, CELLS, GATE, Cell, Paths, is_buildable
from mimica.games.tower_defence.pieces import (
    BUILDS,
    DURATIONS,
    FULL_HEALTH,
    PRICES,
    TOP_LEVEL,
    TOWER_RANGE,
    UPGRADES,
    Action,
    Avatar,
    Building,
    Enemy,
    Order,
)

STEP = 0.1
STARTING_GOLD, INCOME, BOUNTY = 150, 3.0, 3
FIRST_WAVE, WAVE_EVERY, SPAWN_EVERY = 20.0, 20.0, 0.8
WALK_SPEED, REACH = 4.5, 1.0
TRENCH_PACE = 0.35
ATTACK_RANGE, AVATAR_DAMAGE, BASE_DAMAGE = 1.1, 6.0, 10.0
BUILDING_DAMAGE = {"wall": 0.6, "trench": 1.0, "tower": 2.5}
SHOT_DAMAGE, RELOAD = 10.0, 0.8
ENEMY_KINDS = {"grunt": (1.0, 1.4), "runner": (0.55, 2.4), "brute": (2.2, 0.95)}
"""Health, as a multiple of the wave's, and speed."""

IN_RANGE = {cell: frozenset(other for other in CELLS if math.dist(cell, other) <= TOWER_RANGE) for cell in CELLS}


class Shot(NamedTuple):
    tower: Cell
    at: tuple[float, float]
    killed: bool


class World:
    def __init__(self, seed: int) -> None:
        self.ticks, self.wave = 0, 0
        self.gold, self.base_health = float(STARTING_GOLD), FULL_HEALTH
        self.buildings: dict[Cell, Building] = {}
        self.enemies: list[Enemy] = []
        self.avatars: list[Avatar] = []
        self.shots: list[Shot] = []
        """The shots of the last step."""
        self.paths = Paths(())
        # The waves have a generator of their own, so that what the defenders do cannot change them.
        self._rng, self._spawn_queue, self._spawned = random.Random(seed), deque[tuple[float, str]](), 0

    @property
    def time(self) -> float:
        return round(self.ticks * STEP, 3)

    @property
    def is_over(self) -> bool:
        return self.base_health <= 0

    @property
    def next_wave_in(self) -> float:
        return FIRST_WAVE + self.wave * WAVE_EVERY - self.time

    def of_kind(self, kind: str) -> list[Building]:
        return [building for building in self.buildings.values() if building.kind == kind]

    def join(self, name: str) -> Avatar:
        avatar = Avatar(BASE[0] + 1, BASE[1] + (0, -1, 1, -2)[len(self.avatars) % 4], name, last_finished=self.time)
        self.avatars.append(avatar)
        return avatar

    def paths_with(self, *cells: Cell) -> Paths:
        return Paths({*cells, *(cell for cell, building in self.buildings.items() if building.blocks)})

    def objection(self, order: Order, paid: bool = False) -> str | None:
        """Why the rules do not allow an order, or None if they do."""
        action, cell, there = order.action, order.cell, self.buildings.get(order.cell)
        if not paid and self.gold < PRICES.get(action, 0):
            return f"{action} costs {PRICES[action]} gold."
        if action in BUILDS:
            if there or not is_buildable(cell):
                return "Something is already there." if there else "The base and the gate stay clear."
            if action is not Action.TRENCH and not self._leaves_a_way(cell):
                return "That would close the way to the base."
            if action is not Action.TRENCH and order.protects_maze and self.spoils_maze(cell):
                return "That would spoil the maze."
        elif action in UPGRADES:
            if not there or there.kind != "tower":
                return "Pick a tower to upgrade."
            if there.levels[action] == TOP_LEVEL:
                return "That tower has all of those upgrades."
        elif action is Action.REPAIR and not (there and (paid or there.health < FULL_HEALTH)):
            return "Pick a damaged building to repair."
        return None

    def _leaves_a_way(self, cell: Cell) -> bool:
        steps = self.paths_with(cell).steps
        return GATE in steps and all(enemy.heading in steps for enemy in self.enemies if enemy.heading != cell)

    def crossing(self, route: Sequence[Cell]) -> tuple[float, float]:
        """How long a route takes, and how long it is under fire, counted once for each tower."""
        times = {cell: 1 / TRENCH_PACE if cell in self.buildings else 1.0 for cell in route}
        under_fire = (times.get(cell, 0) for tower in self.of_kind("tower") for cell in IN_RANGE[tower.cell])
        return sum(times.values()), math.fsum(under_fire)

    def spoils_maze(self, cell: Cell) -> bool:
        """Whether blocking a cell would close the way, make it quicker, or lead it away from the towers."""
        before, after = self.crossing(self.paths.route), self.crossing(self.paths_with(cell).route)
        return any(now < then - 1e-9 for now, then in zip(after, before, strict=True))

    def give(self, avatar: Avatar, order: Order) -> None:
        """Give an avatar an order. It is paid for now, and refunded if it comes to nothing."""
        self.cancel_order(avatar)
        self.gold -= PRICES.get(order.action, 0)
        avatar.order, avatar.worked = order, 0.0

    def cancel_order(self, avatar: Avatar) -> None:
        if avatar.order:
            self.gold += PRICES.get(avatar.order.action, 0)
        avatar.order = None

    def kill(self, avatar: Avatar) -> None:
        self.cancel_order(avatar)
        avatar.health = 0

    def step(self) -> None:
        self.ticks += 1
        self.gold += INCOME * STEP
        for body in (*self.enemies, *self.avatars):
            body.before = body.x, body.y
        self._spawn_enemies()
        for avatar in self.avatars:
            if avatar.order:
                self._work(avatar, avatar.order)
        for enemy in self.enemies:
            self._advance(enemy)
            self._attack(enemy)
        self._shoot()
        self.enemies = [enemy for enemy in self.enemies if enemy.health > 0]

    def _spawn_enemies(self) -> None:
        if self.next_wave_in <= 0:
            self.wave += 1
            kinds = self._rng.choices(
                list(ENEMY_KINDS), [6, min(self.wave - 1, 3), min(self.wave // 3, 2)], k=3 + self.wave
            )
            self._spawn_queue += [(self.time + place * SPAWN_EVERY, kind) for place, kind in enumerate(kinds)]
        while self._spawn_queue and self._spawn_queue[0][0] <= self.time:
            kind, self._spawned = self._spawn_queue.popleft()[1], self._spawned + 1
            health = ENEMY_KINDS[kind][0] * (20 + 8 * self.wave)
            self.enemies.append(
                Enemy(GATE[0] + 1, GATE[1], self._spawned, kind, health, health, ENEMY_KINDS[kind][1], GATE)
            )

    def _work(self, avatar: Avatar, order: Order) -> None:
        reach = 0.0 if order.action is Action.MOVE else REACH
        if order.action is not Action.WAIT and (distance := avatar.distance_to(*order.cell)) > reach + 1e-9:
            avatar.walk(order.cell, min(WALK_SPEED * STEP, distance - reach))
            return
        avatar.worked = round(avatar.worked + STEP, 3)
        is_trodden = order.action in (Action.WALL, Action.TOWER) and any(
            order.cell in (enemy.cell, enemy.heading) for enemy in self.enemies
        )
        if avatar.worked < DURATIONS[order.action] or is_trodden:
            return
        if self.objection(order, paid=True):
            self.cancel_order(avatar)
            return
        self._finish(avatar, order)
        avatar.order = None
        if order.action is not Action.WAIT:
            avatar.last_action, avatar.last_cell, avatar.last_finished = order.action, order.cell, self.time

    def _finish(self, avatar: Avatar, order: Order) -> None:
        if order.action in BUILDS:
            self.buildings[order.cell] = Building(BUILDS[order.action], order.cell)
            self.paths = self.paths_with()
        elif order.action in UPGRADES:
            self.buildings[order.cell].levels[order.action] += 1
        elif order.action is Action.REPAIR:
            self.buildings[order.cell].health = FULL_HEALTH
        elif order.action is Action.HEAL:
            avatar.health = FULL_HEALTH

    def _advance(self, enemy: Enemy) -> None:
        stride = enemy.speed * STEP * (TRENCH_PACE if enemy.cell in self.buildings else 1)
        while stride := enemy.walk(enemy.heading, stride):
            if enemy.heading == BASE:
                self.base_health, enemy.health = max(self.base_health - BASE_DAMAGE, 0), 0
                return
            enemy.heading = self.paths.onward(enemy.heading)

    def _attack(self, enemy: Enemy) -> None:
        """Damage whatever an enemy passes."""
        x, y = enemy.cell
        for cell in ((x, y), (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
            if (building := self.buildings.get(cell)) and building.blocks != (cell == (x, y)):
                building.health -= BUILDING_DAMAGE[building.kind] * STEP
                if building.health <= 0:
                    del self.buildings[cell]
                    self.paths = self.paths_with()
        for avatar in self.avatars:
            if avatar.alive and enemy.distance_to(avatar.x, avatar.y) <= ATTACK_RANGE:
                avatar.health -= AVATAR_DAMAGE * STEP
                if not avatar.alive:
                    self.kill(avatar)

    def _shoot(self) -> None:
        self.shots = []
        leading = sorted(self.enemies, key=lambda enemy: self.paths.steps[enemy.heading])
        for tower in self.of_kind("tower"):
            # A damaged tower is slow, which is what makes a new one worth repairing.
            tower.reload -= STEP * (1 + 0.5 * tower.levels[Action.SPEED]) * (0.3 + 0.7 * tower.health / FULL_HEALTH)
            if tower.reload > 0:
                continue
            x, y = tower.cell
            target = next((e for e in leading if e.health > 0 and math.hypot(e.x - x, e.y - y) <= TOWER_RANGE), None)
            tower.reload = tower.reload + RELOAD if target else 0.0
            if target:
                target.health -= SHOT_DAMAGE * (1 + 0.6 * tower.levels[Action.DAMAGE])
                tower.aim = target.x - x, target.y - y
                self.gold += BOUNTY * (target.health <= 0)
                self.shots.append(Shot(tower.cell, (target.x, target.y), target.health <= 0))
