"""Timing Mimic in turn with a peer, and putting figures into words."""

import statistics
import time
from typing import NamedTuple

ENOUGH_SECONDS, MOST_ROUNDS = 8, 9


class Figure(NamedTuple):
    job: str
    peer: str
    ours: float
    theirs: float
    target: float | None = None
    unit: str = "s"
    """Seconds, "B" for bytes, "/s" for a rate, or "%" for a share."""

    @property
    def ratio(self):
        return self.ours / self.theirs

    @property
    def ratio_words(self):
        return figures(self.ratio, 3 if self.unit == "%" else 2)

    @property
    def wants_more(self):
        return self.unit in ("/s", "%")

    @property
    def is_missed(self):
        return self.target is not None and (self.ratio < self.target if self.wants_more else self.ratio > self.target)


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turn(ours, peer, most_rounds=MOST_ROUNDS):
    """Median seconds of each. They take turns, so that both meet the same load on the machine."""
    rounds = []
    while len(rounds) < most_rounds and (sum(map(sum, rounds)) < ENOUGH_SECONDS * (1 if len(rounds) > 2 else 3)):
        rounds.append((timed(ours), timed(peer)))
    return tuple(map(statistics.median, zip(*rounds, strict=True)))


def per_call(ours, peer, states):
    """Seconds for one state. A round goes through them all."""
    both = in_turn(lambda: [ours(state) for state in states], lambda: [peer(state) for state in states])
    return tuple(seconds / len(states) for seconds in both)


def figures(number, digits=2):
    return f"{float(f'{number:.{digits}g}'):,g}" if abs(number) < 100 else f"{number:,.0f}"


def words(amount, unit="s"):
    if unit == "B" and amount < 1e5:
        return f"{figures(amount / 1e3)} kB"
    if unit != "s":
        return {"B": f"{figures(amount / 1e6)} MB", "%": f"{amount:.1%}", "/s": f"{round(amount, -2):,.0f}"}[unit]
    scale, name = next((each for each in ((1, "s"), (1e3, "ms")) if amount * each[0] >= 1), (1e6, "µs"))
    return f"{figures(amount * scale)} {name}"


def print_table(header, rows):
    for cells in (header, ["---", *["--:"] * (len(header) - 1)], *rows):
        print(f"| {' | '.join(cells)} |".replace(" --- ", "---").replace(" --: ", "--:"))
    print(flush=True)
