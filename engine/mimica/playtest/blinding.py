"""The order in which a participant meets the variants, and the names that hide them."""

import random
from collections import Counter
from collections.abc import Iterable

CODE_NAMES = ("Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Juniper", "Larch", "Maple", "Pine", "Rowan", "Willow")
"""No two share a first letter, and none sounds better, faster or earlier than another."""

Order = tuple[int, ...]


def williams_orders(variants: int) -> list[Order]:
    """A Williams design: each variant takes each place, and follows each other one, equally often."""
    zigzag = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(variants)]
    orders = [tuple((step + shift) % variants for step in zigzag) for shift in range(variants)]
    return orders + [order[::-1] for order in orders] if variants % 2 else orders


def next_order(variants: int, taken: Iterable[Order], rng: random.Random) -> Order:
    """One of the least used orders. It is drawn, so that a participant's number does not give it away."""
    used, orders = Counter(taken), williams_orders(variants)
    fewest = min(used[order] for order in orders)
    return rng.choice([order for order in orders if used[order] == fewest])


def short_of_balance(variants: int, taken: Iterable[Order]) -> int:
    """How many more participants it takes to have used every order equally."""
    used, orders = Counter(taken), williams_orders(variants)
    return sum(max(used.values(), default=0) - used[order] for order in orders)


def code_names(variants: int, rng: random.Random) -> tuple[str, ...]:
    return tuple(rng.sample(CODE_NAMES, variants))
