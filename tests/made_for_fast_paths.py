import numpy as np

from mimica import Session
from mimica.data.pair_table import Pair, PairTable
from tests.shared import shared_log


def messy_play(n, seed=0):
    """Two agents who hold their keys, with ties, gaps, a far outlier, and a category of many values."""
    rng, pairs = np.random.default_rng(seed), []
    while len(pairs) < n:
        x, unit, agent = float(rng.uniform(0, 100)), f"u{rng.zipf(1.3) % 90}", "pq"[rng.integers(2)]
        for _ in range(rng.geometric(0.3)):
            state = {
                "x": (x := round(x + rng.normal(), 1)),
                "steps": float(rng.integers(4)),
                "range": None if rng.random() < 0.3 else float(rng.exponential()) if rng.random() < 0.99 else 1e9,
                "unit": unit,
                "zone": [None, "north", "south", "east"][rng.integers(4)],
                "p": bool(rng.integers(2)),
                "q": bool(rng.integers(2)),
                "armed": [None, True, False][rng.integers(3)],
            }
            tests = [x < 20, unit in ("u1", "u4", "u7"), state["range"] is None, state["p"] != state["q"], True]
            pairs.append(
                Pair(state, "ABCDE"[tests.index(True) if rng.random() < 0.9 else rng.integers(5)], agent=agent)
            )
    return PairTable.from_pairs(pairs[:n])


def real_play(name, n):
    (log, entry), session = shared_log(name), Session()
    session.import_log(log, action=entry["action"], ignore=entry["ignore"])
    return session.companion.recorded.without(session.settings.ignore).take(slice(n))
