"""Print how well each learner plays public games. Run it as `python -m tests.benchmarks.companions`.

The games and the forest need the `bench` extra.

A scripted teacher plays 1, 3 or 10 episodes, either exactly or like a person: it then reacts late, holds keys and
slips. A score is the mean return of other episodes, where 0 is random play and 1 is that recording's teacher. The
forest has scikit-learn's defaults. The method was worked out on other seeds of these games, and on six other games.
"""

import argparse
import itertools
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import fmean, stdev

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from mimica import Session
from tests.benchmarks.play import SCORED_FROM, mean_return, yardsticks
from tests.benchmarks.public_games import DISCRETE, GAMES, Teacher
from tests.benchmarks.teaching import print_head, print_row

SIZES, FOREST = (1, 3, 10), "scikit-learn's forest"
WAYS = {
    "tree": ("tree", {}),
    "tree, no sums": ("tree", {"sums": False}),
    "tree, no habits": ("tree", {"keep_pace": False, "follow_through": False}),
    "tree, true reaction time": ("tree", {"reaction": None}),
    "knn": ("knn", {}),
    "bayes": ("bayes", {}),
    "mlp": ("mlp", {}),
    "auto": ("auto", {}),
}


def record(game, is_human, seeds):
    """Each episode's states and actions."""
    episodes = []
    for seed in seeds:
        world, teacher, steps = game.make(), Teacher(game, is_human, seed), []
        state, is_over = world.reset(seed), False
        while not is_over and len(steps) < game.steps:
            steps.append((state, teacher(state)))
            state, _, is_over = world.step(steps[-1][1])
        episodes.append(steps)
    return episodes


def taught(game, episodes):
    session = Session()
    for steps in episodes:
        for state, action in steps:
            session.add_pair(dict(zip(game.features, state, strict=True)), game.actions[action])
        session.end_episode()
    session.train()
    return session


def as_companion(game, session, learner, seeds):
    agents = {seed: session.agent(learner) for seed in seeds}

    def choose(states):
        answers = (agents[seed].act(dict(zip(game.features, s, strict=True))) for seed, s in states.items())
        return [game.actions.index(answer.action) for answer in answers]

    return choose


def as_forest(episodes):
    forest = RandomForestClassifier(random_state=0).fit(*zip(*itertools.chain(*episodes), strict=True))

    def choose(states):
        # The forest's own answer, without the checks that `predict` repeats for each tree.
        rows = np.float32(list(states.values())).reshape(len(states), forest.n_features_in_)
        shares = sum(tree.tree_.predict(rows) for tree in forest.estimators_)
        return forest.classes_[shares.reshape(len(rows), forest.n_classes_).argmax(axis=1)].tolist()

    return choose


def scores(ways, played, recording):
    name, is_human, size, run = recording
    game, seeds, first = GAMES[name], range(SCORED_FROM, SCORED_FROM + played), 1000 * run + 20 * size
    episodes, found = record(game, is_human, range(first, first + size)), {}
    at_random, by_teacher = yardsticks(name, is_human, seeds)
    session = taught(game, episodes)
    for way in ways:
        if way == FOREST:
            choose = as_forest(episodes)
        else:
            learner, changes = WAYS[way]
            changes = changes | {"reaction": game.delay * is_human} if "reaction" in changes else changes
            session.configure(**{"sums": True, "keep_pace": True, "follow_through": True, "reaction": 0} | changes)
            choose = as_companion(game, session, learner, seeds)
        found[way] = (mean_return(game, seeds, choose) - at_random) / (by_teacher - at_random)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ways", nargs="+", default=list(WAYS), choices=WAYS)
    parser.add_argument("--games", nargs="+", default=DISCRETE, choices=DISCRETE)
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="for each game, teacher and size")
    parser.add_argument("--first-run", type=int, default=200, metavar="N")
    parser.add_argument("--episodes", type=int, default=10, metavar="N", help="for each score")
    parser.add_argument("--workers", type=int, metavar="N")
    options = parser.parse_args()
    ways, runs = [*options.ways, FOREST], range(options.first_run, options.first_run + options.runs)
    recordings = list(itertools.product(options.games, (False, True), SIZES, runs))
    with ProcessPoolExecutor(options.workers) as pool:
        table = dict(zip(recordings, pool.map(partial(scores, ways, options.episodes), recordings), strict=True))

    def means(way, place, values):
        return (f"{fmean(row[way] for key, row in table.items() if key[place] == value):.2f}" for value in values)

    print_head("Companions in play", "Companion", *options.games, "Mean", "Lead over the forest")
    for way in ways:
        leads = [row[way] - row[FOREST] for row in table.values()]
        lead = "" if way == FOREST else f"{fmean(leads):+.2f} ± {1.96 * stdev(leads) / len(leads) ** 0.5:.2f}"
        print_row(way, *means(way, 0, options.games), f"{fmean(row[way] for row in table.values()):.2f}", lead)
    print_head("By teacher and by episodes taught", "Companion", "Exact", "Human-like", *SIZES)
    for way in ways:
        print_row(way, *means(way, 1, (False, True)), *means(way, 2, SIZES))


if __name__ == "__main__":
    main()
