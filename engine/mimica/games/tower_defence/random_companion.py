"""A companion that learns nothing, to measure the others against."""

import os
import random
from typing import Any

from mimica.client import Answer, Client
from mimica.games.tower_defence.board import SECTORS


class RandomCompanion(Client):
    """Answers with any allowed action in any sector."""

    def __init__(self, seed: int) -> None:
        super().__init__(record_to=os.devnull)
        self._rng = random.Random(f"companion {seed}")

    def ask(self, state: object, **options: Any) -> Answer:
        answer = super().ask(state, **options)
        answer.action, answer.context = self._rng.choice(options["allowed"]), self._rng.choice(SECTORS)
        return answer
