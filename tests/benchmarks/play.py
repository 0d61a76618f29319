"""Print how much better verdicts make a companion play. Run it as `python -m tests.benchmarks.play`.

Every pair, ask and verdict goes through a real host. The games need the `bench` extra.
"""

import argparse
import functools
import random
import tempfile
from pathlib import Path
from statistics import fmean, median, stdev

from tests.benchmarks.planted import generated_world
from tests.benchmarks.public_games import DISCRETE, GAMES, Teacher
from tests.benchmarks.teaching import INSTEAD, THESIS, print_head, print_row, score_worlds
from tests.live import Wire, serving

VERDICT, PAIR, TAKEOVER = "A verdict, as proposed", "The same as a plain pair", "The teacher takes over for ten frames"
WAYS, COUNTS = (VERDICT, PAIR, TAKEOVER), (5, 10, 20)
TAKEOVER_FRAMES, BIG_LOSS, PLANTED_WORLDS = 10, 0.2, 21
SCORED_FROM, CORRECTED_FROM = 1_000_000, 2_000_000
"""The first seeds of the episodes that are scored and corrected. Those that are taught count from 0."""


def mean_return(game, seeds, choose):
    """The episodes are played side by side. `choose` is given their states by seed, and gives an action for each."""
    worlds = {seed: game.make() for seed in seeds}
    states, total = {seed: world.reset(seed) for seed, world in worlds.items()}, 0.0
    for _ in range(game.steps):
        for seed, action in zip(list(states), choose(states), strict=True):
            states[seed], reward, is_over = worlds[seed].step(action)
            total += reward
            if is_over:
                del states[seed]
    return total / len(seeds)


@functools.cache
def yardsticks(name, is_human, seeds):
    """The returns of random play and of the teacher, which are scored as 0 and 1."""
    game, dice = GAMES[name], random.Random(0)
    teachers = {seed: Teacher(game, is_human, seed) for seed in seeds}
    return (
        mean_return(game, seeds, lambda states: [game.random_action(dice) for _ in states]),
        mean_return(game, seeds, lambda states: [teachers[seed](state) for seed, state in states.items()]),
    )


class Run:
    """One companion, taught one episode. In every other run the teacher of that episode is human-like."""

    def __init__(self, name, number, wire, episodes):
        self.name, self.game, self.number, self.wire = name, GAMES[name], number, wire
        self.is_human, self.seeds = number % 2 == 1, range(SCORED_FROM, SCORED_FROM + episodes)
        world = self.game.make()
        self.demonstrate(world, world.reset(number), Teacher(self.game, self.is_human, number), self.game.steps)

    def named(self, state):
        return dict(zip(self.game.features, state, strict=True))

    def demonstrate(self, world, state, teacher, frames):
        for _ in range(frames):
            action = teacher(state)
            self.wire.send({"state": self.named(state), "action": self.game.actions[action]})
            state, _, is_over = world.step(action)
            if is_over:
                break
        self.end_episodes()

    def end_episodes(self):
        self.wire.send({"type": "episode"})
        self.wire.sync()

    def decisions(self, states):
        self.wire.send(*({"type": "ask", "id": n, "agent": n, "state": self.named(s)} for n, s in states.items()))
        return [self.wire.until("decision") for _ in states]

    def key_of(self, decision):
        return self.game.actions.index(decision["action"]) if decision["action"] else 0

    def score(self):
        total = mean_return(self.game, self.seeds, lambda states: list(map(self.key_of, self.decisions(states))))
        self.end_episodes()
        at_random, by_teacher = yardsticks(self.name, self.is_human, self.seeds)
        return (total - at_random) / (by_teacher - at_random)

    def correct_first_mistake(self, way, episode):
        """In a fresh episode. A mistake is any answer but the one that the teacher's rule gives."""
        world = self.game.make()
        state = world.reset(CORRECTED_FROM + 1000 * self.number + episode)
        for _ in range(self.game.steps):
            (decision,), right = self.decisions({0: state}), self.game.teach(state)
            if self.key_of(decision) != right:
                if way == VERDICT:
                    instead = self.game.actions[right]
                    self.wire.send(
                        {"type": "verdict", "verdict": "reject", "decision": decision["decision"], "instead": instead}
                    )
                else:
                    self.demonstrate(world, state, self.game.teach, TAKEOVER_FRAMES if way == TAKEOVER else 1)
                break
            state, _, is_over = world.step(right)
            if is_over:
                break
        self.end_episodes()


def scores(name, number, way, counts, episodes):
    """One run's score after each of `counts` corrections."""
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder, "play.mimic")) as host, Wire(host.port) as wire:
        run, found = Run(name, number, wire, episodes), []
        for corrections in range(max(counts) + 1):
            if corrections:
                run.correct_first_mistake(way, corrections)
            if corrections in counts:
                found.append(run.score())
        assert not [reply for reply in wire.passed if reply["type"] == "error"]
        return found


def planted_habit_removed():
    worlds = map(generated_world, range(3000, 3000 + PLANTED_WORLDS))
    results = score_worlds(worlds, counts=[2], ways=(INSTEAD, THESIS))
    return {way: median(each[own, 2].right for each in results) for way, own in ((VERDICT, INSTEAD), (PAIR, THESIS))}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", nargs="+", default=DISCRETE, choices=DISCRETE)
    parser.add_argument("--runs", type=int, default=5, metavar="N", help="for each game")
    parser.add_argument("--first-run", type=int, default=100, metavar="N")
    parser.add_argument("--episodes", type=int, default=20, metavar="N", help="for each score")
    options = parser.parse_args()
    runs = [(name, options.first_run + n) for name in options.games for n in range(options.runs)]
    table = {VERDICT: [scores(*run, VERDICT, (0, *COUNTS), options.episodes) for run in runs]}
    for way in WAYS[1:]:
        befores = (each[0] for each in table[VERDICT])
        table[way] = [
            [before, *scores(*run, way, COUNTS, options.episodes)] for run, before in zip(runs, befores, strict=True)
        ]

    planted = planted_habit_removed()
    print_head("Verdicts in play", "Correction", "Before", *COUNTS, f"Runs that lose over {BIG_LOSS}", "Planted habit")
    for way, rows in table.items():
        means, losses = map(fmean, zip(*rows, strict=True)), sum(row[-1] < row[0] - BIG_LOSS for row in rows)
        print_row(way, *(f"{mean:.2f}" for mean in means), f"{losses} of {len(rows)}", planted.get(way, ""))
    leads = [own[-1] - other[-1] for own, other in zip(table[VERDICT], table[PAIR], strict=True)]
    margin = f" ± {1.96 * stdev(leads) / len(leads) ** 0.5:.2f} (paired, 95%)" if len(leads) > 1 else ""
    print(f"\n{COUNTS[-1]} verdicts lead as many pairs by {fmean(leads):+.2f}{margin}.")
    print_head(f"After {COUNTS[-1]}, by game", "Game", "Before", *WAYS)
    for name in options.games:
        own = {way: [row for run, row in zip(runs, rows, strict=True) if run[0] == name] for way, rows in table.items()}
        before = fmean(row[0] for row in own[VERDICT])
        print_row(name, f"{before:.2f}", *(f"{fmean(row[-1] for row in own[way]):.2f}" for way in WAYS))


if __name__ == "__main__":
    main()
