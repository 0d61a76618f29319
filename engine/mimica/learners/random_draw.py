"""Drawing an action by lot. The same seed and turn always give the same roll, so a draw can be explained later."""

import itertools
from collections.abc import Sequence

from mimica.data.decision import Draw, Ranked
from mimica.data.values import total_in_order

WORD = 2**32
OFFSET, FACTORS = 0x6A09E667, (0x3C6EF373, 0x510E527F, 0x5BE0CD19)
"""The factors are odd, and small enough that no product needs more than GDScript's 63 bits."""


def _hash32(number: int) -> int:
    number = (number + OFFSET) % WORD
    for factor in FACTORS:
        number = (number ^ number >> 15) * factor % WORD
    return number ^ number >> 16


def roll(seed: int, turn: int) -> float:
    """A pseudo-random number from 0 up to 1. The shipped runtimes roll the same."""
    return _hash32(_hash32(seed) + turn) / WORD


def draw(options: Sequence[Ranked], variety: float, seed: int, turn: int) -> Draw | None:
    """Pick an option at random. At a variety of 1 each one's chance is its share: Soni's drawing by fitness."""
    if not (top := variety and max((score for _, score in options), default=0)):
        return None
    weights = {action: (score / top) ** (1 / variety) for action, score in options}
    total, rolled = total_in_order(weights.values()), roll(seed, turn)
    chances = {action: weight / total for action, weight in weights.items() if weight}
    ends = zip(chances, itertools.accumulate(chances.values()), strict=True)
    return Draw(chances, rolled, next((action for action, end in ends if rolled < end), options[0].action))
