"""Write the sample log: a scripted player in a small model of a tower defence game.

The script has one bad habit to find: once it has six towers, it waits between waves, whatever gold it has.
"""

import json
import random
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SEED = 2016
STEP = 0.5
STEPS = 1200
FAR = 30.0
COSTS = {"Build wall": 20, "Build tower": 60, "Upgrade": 90}


@dataclass
class World:
    rng: random.Random
    gold: float = 80
    health: float = 100
    base: float = 100
    towers: int = 1
    walls: int = 2
    damaged: int = 0
    enemies: int = 0
    distance: float = FAR
    wave: int = 0

    def state(self, last_action: str | None) -> dict[str, Any]:
        return {
            "enemy distance to base": round(self.distance, 1),
            "damaged buildings": self.damaged,
            "gold": int(self.gold),
            "own health": int(self.health),
            "base health": int(self.base),
            "enemies": self.enemies,
            "towers": self.towers,
            "walls": self.walls,
            "wave": self.wave,
            "under attack": self.distance < 5,
            "last finished": last_action,
        }

    def advance(self, step: int) -> None:
        rng = self.rng
        if step % 80 == 10:
            self.wave += 1
            self.enemies += 4 + self.wave // 2 + rng.randrange(3)
        self.gold += rng.uniform(3, 8)
        if not self.enemies:
            self.distance, self.base = FAR, min(100, self.base + 0.3)
            return
        self.distance = max(0.5, self.distance - rng.uniform(0.5, 1.3))
        if self.distance < 18 and rng.random() < min(0.45, 0.08 + 0.025 * self.towers):
            self.enemies, self.gold = self.enemies - 1, self.gold + 6
            self.distance = min(FAR, self.distance + rng.uniform(0, 4))
        if self.distance < 12:
            self.health = max(5, self.health - rng.uniform(0, 4))
            self.damaged += rng.random() < 0.12
        if self.distance < 5:
            self.base = max(20, self.base - rng.uniform(0, 1))
            self.walls -= self.walls > 0 and rng.random() < 0.15
            self.towers -= self.towers > 1 and rng.random() < 0.06

    def choose(self) -> str:
        if self.rng.random() < 0.05:
            return self.rng.choice(["Wait", "Repair", "Go heal"])
        if self.health < 35:
            return "Go heal"
        if self.distance < 8 and self.gold >= 20:
            return "Build wall"
        if self.damaged >= 2:
            return "Repair"
        if self.towers >= 6 and not self.enemies:
            return "Wait"
        if self.towers < 6 and self.gold >= 60:
            return "Build tower"
        if self.gold >= 90:
            return "Upgrade"
        return "Repair" if self.damaged else "Wait"

    def finish(self, action: str) -> None:
        self.gold -= COSTS.get(action, 0)
        self.walls += action == "Build wall"
        self.towers += action == "Build tower"
        self.damaged += action == "Build tower"
        if action == "Repair":
            self.damaged = max(0, self.damaged - 2)
        if action == "Go heal":
            self.health = min(100, self.health + 55)


def play() -> str:
    world, lines = World(random.Random(SEED)), list[str]()
    last: str | None = None
    while len(lines) < STEPS:
        action = world.choose()
        for _ in range(world.rng.randint(2, 5)):
            lines.append(json.dumps({"t": len(lines) * STEP, "state": world.state(last), "action": action}))
            world.advance(len(lines))
        world.finish(action)
        last = action
    return "\n".join(lines[:STEPS]) + "\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(play(), encoding="utf-8", newline="\n")
