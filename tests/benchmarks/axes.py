"""Print how well a companion plays games with axes. Run it as `python -m tests.benchmarks.axes`.

Every pair, ask and verdict goes through a real host. The games and the forest need the `bench` extra.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean, stdev

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from tests.benchmarks.play import CORRECTED_FROM, SCORED_FROM, mean_return, yardsticks
from tests.benchmarks.public_games import CONTINUOUS, GAMES, Teacher
from tests.benchmarks.teaching import print_head, print_row
from tests.live import Wire, serving

TAUGHT_EPISODES, VERDICTS, FOREST = 10, 20, "scikit-learn's forest"
MISTAKE = 0.5
"""A number is a mistake if it is this share of the axis's limit away from the teacher's rule."""


class Run:
    """One companion, taught live. In every other run the teacher is human-like."""

    def __init__(self, name, number, wire, episodes):
        self.name, self.game, self.number, self.wire = name, GAMES[name], number, wire
        self.is_human, self.seeds = number % 2 == 1, range(SCORED_FROM, SCORED_FROM + episodes)
        self.states, self.actions = [], []

    def named(self, state):
        return dict(zip(self.game.features, state, strict=True))

    def teach(self, episodes):
        for seed in range(100 * self.number, 100 * self.number + episodes):
            world, teacher = self.game.make(), Teacher(self.game, self.is_human, seed)
            state = world.reset(seed)
            for _ in range(self.game.steps):
                self.states.append(state)
                self.actions.append(action := teacher(state))
                self.wire.send(
                    {"state": self.named(state), "action": dict(zip(self.game.actions, action, strict=True))}
                )
                state, _, is_over = world.step(action)
                if is_over:
                    break
            self.wire.send({"type": "episode"})
        assert self.wire.sync()["pairs"] == len(self.states), "a pair was refused"

    def decisions(self, states, learner="tree"):
        asks = ({"type": "ask", "id": n, "agent": n, "state": self.named(s)} for n, s in states.items())
        self.wire.send(*(ask | {"learner": learner} for ask in asks))
        return [self.wire.until("decision") for _ in states]

    def score(self, choose):
        at_random, by_teacher = yardsticks(self.name, self.is_human, self.seeds)
        return (mean_return(self.game, self.seeds, choose) - at_random) / (by_teacher - at_random)

    def score_of(self, learner):
        def choose(states):
            return [
                tuple(each["value"][axis] for axis in self.game.actions) for each in self.decisions(states, learner)
            ]

        return self.score(choose)

    def score_of_forest(self):
        forest = RandomForestRegressor(random_state=0).fit(self.states, np.squeeze(self.actions))

        def choose(states):
            # The forest's own answer, without the checks that `predict` repeats for each tree.
            rows = np.float32(list(states.values())).reshape(len(states), len(self.game.features))
            mean = np.mean([tree.tree_.predict(rows) for tree in forest.estimators_], axis=0)
            return list(map(tuple, mean.reshape(len(states), len(self.game.actions)).tolist()))

        return self.score(choose)

    def correct_first_mistake(self, episode):
        """In a fresh episode, give the teacher's number as Instead for the first axis that is far out."""
        world = self.game.make()
        state = world.reset(CORRECTED_FROM + 1000 * self.number + episode)
        for _ in range(self.game.steps):
            (decision,), right = self.decisions({0: state}), self.game.teach(state)
            given = tuple(decision["value"][axis] for axis in self.game.actions)
            if (errors := np.abs(np.subtract(given, right))).max() > MISTAKE * self.game.limit:
                instead = {self.game.actions[errors.argmax()]: right[errors.argmax()]}
                self.wire.send(
                    {"type": "verdict", "verdict": "reject", "decision": decision["decision"], "instead": instead}
                )
                break
            state, _, is_over = world.step(given)
            if is_over:
                break
        self.wire.sync()


def scores(name, number, learners, episodes, verdicts):
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder, "play.mimic")) as host, Wire(host.port) as wire:
        run = Run(name, number, wire, episodes)
        run.teach(TAUGHT_EPISODES)
        found = {learner: run.score_of(learner) for learner in learners} | {FOREST: run.score_of_forest()}
        for episode in range(verdicts):
            run.correct_first_mistake(episode)
        if verdicts:
            found[f"tree, after {verdicts} verdicts"] = run.score_of("tree")
        assert not [reply for reply in wire.passed if reply["type"] == "error"]
        return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", nargs="+", default=["tree", "knn", "bayes"])
    parser.add_argument("--runs", type=int, default=10, metavar="N", help="for each game")
    parser.add_argument("--first-run", type=int, default=100, metavar="N")
    parser.add_argument("--episodes", type=int, default=20, metavar="N", help="for each score")
    parser.add_argument("--verdicts", type=int, default=VERDICTS, metavar="N")
    options = parser.parse_args()
    numbers = range(options.first_run, options.first_run + options.runs)
    table = {
        name: [scores(name, number, options.learners, options.episodes, options.verdicts) for number in numbers]
        for name in CONTINUOUS
    }
    runs = [run for rows in table.values() for run in rows]
    print_head("Axes in play", "Companion", *table, "Mean", "Lead over the forest")
    for way in runs[0]:
        leads = [run[way] - run[FOREST] for run in runs]
        lead = "" if way == FOREST else f"{fmean(leads):+.2f} ± {1.96 * stdev(leads) / len(leads) ** 0.5:.2f}"
        print_row(way, *(f"{fmean(run[way] for run in rows):.2f}" for rows in (*table.values(), runs)), lead)


if __name__ == "__main__":
    main()
