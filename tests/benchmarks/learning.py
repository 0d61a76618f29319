"""How well a shipped companion learns another player, beside Mimic trained on the same pairs.

Run it as `python -m tests.benchmarks.learning [match] [along] [change] [play] [time]`.
The games need the `bench` extra.

`match`, `along` and `play` give the pairs in a tight loop with no call of `learn`, so the last few hundred
are not yet learned. `change` finishes learning after every 50 pairs, as a controller does between them.
"""

import functools
import json
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np

from mimica import Session
from tests.benchmarks.planted import _feature, _random_tree, _rule_list
from tests.clients.csharp import PLAIN, csharp_command
from tests.runtimes.learning import (
    FINISH,
    HOLD,
    LOAD,
    SAVE,
    actions_in,
    asks,
    at_once,
    exported,
    match,
    pairs,
    results,
    saved_pairs,
    session_from,
    start,
)
from tests.runtimes.players import LANGUAGES, PROGRAMS
from tests.shared import LOGS

LEARNERS, PAIRS, FRESH, LESSON = ("tree", "knn", "bayes"), 3000, 500, 36
WORLDS, EPISODES, TIMINGS, PLACES = 6, 10, 2, 6
BEFORE, SINCE, FEWER = 1500, 300, 150
RECORDINGS = ("fighter.csv", "godot-car.json", "lander.csv", "pacman-2.arff", "torcs.csv", "unity-button.demo")


class World(NamedTuple):
    """Each list has (state, action) rows."""

    name: str
    shipped: list
    other: list
    fresh_other: list
    first: list
    """What the companion is shipped with, before more of the `same` style."""
    same: list
    fresh_same: list


def _slanted(columns, names, rng):
    """The action with the highest weighted sum of a few numbers."""
    numbers = np.array([(each - each.mean()) / each.std() for each in columns if each.dtype.kind == "f"][:4])
    return np.array(names)[(rng.normal(size=(len(names), len(numbers))) @ numbers).argmax(axis=0)]


def generated(seed):
    """Two styles that go by different features, with up to a tenth of slips. The second has an action of its own."""
    rng, rows, columns = np.random.default_rng(seed), 3 * PAIRS + FRESH, []
    for _ in range(rng.integers(5, 13)):
        columns.append(_feature(columns, rows, rng))
    values = zip(*(column.tolist() for column in columns), strict=True)
    states = [{f"feature {place}": own for place, own in enumerate(row)} for row in values]
    names, slips = [f"action {number}" for number in range(rng.integers(3, 7))], rng.uniform(0, 0.1)

    def style(make, names):
        while True:
            relevant = [columns[place] for place in rng.permutation(len(columns))[:5]]
            if sum(each.dtype.kind == "f" for each in relevant) < 2:
                continue
            right = make(relevant, names, rng)
            if np.unique(right, return_counts=True)[1].max() < 0.7 * rows:
                played = np.where(rng.random(rows) < slips, rng.choice(names, rows), right)
                return list(zip(states, [*played[:-FRESH].tolist(), *right[-FRESH:].tolist()], strict=True))

    makers = (_rule_list, _random_tree, _slanted)
    one, two = style(makers[seed // 3 % 3], names), style(makers[seed % 3], [*names[1:], "action X"])
    first, same = one[:PAIRS], one[PAIRS : 2 * PAIRS]
    return World(f"world {seed}", first, two[2 * PAIRS : -FRESH], two[-FRESH:], first, same, one[-FRESH:])


def _rows_of(entry):
    session = Session()
    session.import_log(LOGS / entry["file"], action=entry["action"], ignore=entry["ignore"])
    table, ignored = session.companion.recorded, session.settings.ignore
    states = ({k: v for k, v in table.state(row).items() if k not in ignored} for row in range(len(table)))
    return [(state, f"do {table.action_at(row)}".replace("|", " ")) for row, state in enumerate(states)]


def recorded(entry, rows):
    """The recorded player is the new one. The shipped style is theirs, with each action swapped for the next."""
    end, names = min(len(rows) * 4 // 5, 2 * PAIRS), sorted({action for _, action in rows})
    swapped = dict(zip(names, names[1:] + names[:1], strict=True))
    other, fresh = rows[max(end - PAIRS, 0) : end], rows[end : end + FRESH]
    shipped = [(state, swapped[action]) for state, action in rows[: min(end, PAIRS)]]
    return World(entry["file"], shipped, other, fresh, rows[: end // 2], rows[end // 2 : end], fresh)


def files_of(world, folder):
    """For each learner: what is shipped, and Mimic's own companions to compare with."""
    taught = {"shipped": world.shipped, "other": world.other, "fewer": world.other[:-FEWER]}
    sessions = {name: session_from(rows, folder) for name, rows in taught.items()}
    sessions["first"] = sessions["shipped"] if world.first is world.shipped else session_from(world.first, folder)
    return {learner: {name: exported(own, learner, folder) for name, own in sessions.items()} for learner in LEARNERS}


def measure(world, files):
    """Figures in points. The runtime gets its pairs in a tight loop, and `learn` is never called."""
    other, same = asks(world.fresh_other), asks(world.fresh_same)
    scripts = {name: start(files[name]) + other for name in ("other", "fewer")}
    scripts["learned"] = start(files["shipped"]) + pairs(world.other) + other
    scripts["finished"] = [FINISH, {"type": "episode"}, *other]
    scripts |= {n: start(files["first"]) + pairs(world.same[:n]) + same for n in (0, 50, 300, PAIRS)}
    if is_generated := world.first is world.shipped:
        low, high = np.quantile([state["feature 0"] for state, _ in world.other], [0.5, 0.9])
        unshown, rare = ([row for row in world.fresh_same if row[0]["feature 0"] > edge] for edge in (low, high))
        lesson = [(state, "new") for state, _ in world.other if state["feature 0"] > high][:LESSON]
        shown = [row for row in world.other if row[0]["feature 0"] <= low]
        scripts["as shipped"] = start(files["first"]) + asks(unshown)
        scripts["unshown"] = start(files["first"]) + pairs(shown) + asks(unshown)
        scripts["new"] = start(files["first"]) + pairs(world.same[:1000] + lesson) + asks(rare)
    own = results("csharp", scripts)
    learned, before = match(own["learned"], world.fresh_other), match(own[0], world.fresh_same)
    figures = {"Match with the other style": learned}
    figures["Less Mimic's, trained on those pairs"] = learned - match(own["other"], world.fresh_other)
    finished = match(own["finished"], world.fresh_other)
    figures["The same, once learning has finished"] = finished - match(own["other"], world.fresh_other)
    # How far the measure moves by chance. The last frames of a log are only a few held keys.
    drift = match(own["fewer"], world.fresh_other) - match(own["other"], world.fresh_other)
    figures[f"Mimic's own match with {FEWER} fewer pairs, up or down"] = -abs(drift)
    for n in (50, 300, PAIRS):
        figures[f"Change after {n:,} more pairs of the same style"] = match(own[n], world.fresh_same) - before
    if is_generated:
        kept = zip(*(actions_in(own[name], len(unshown)) for name in ("as shipped", "unshown")), strict=True)
        figures["Answers kept where the player never was"] = fmean(one == two for one, two in kept)
        figures[f"A new action taken up, after {LESSON} pairs"] = match(own["new"], [(s, "new") for s, _ in rare])
    return {name: 100 * share for name, share in figures.items()}


def print_table(title, columns, rows):
    print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def _entries():
    entries = json.loads((LOGS / "manifest.json").read_text(encoding="utf-8")) if LOGS.exists() else []
    return [entry for entry in entries if entry["file"] in RECORDINGS]


def _groups():
    return {
        "Generated worlds": map(generated, range(WORLDS)),
        "Public logs": (recorded(entry, _rows_of(entry)) for entry in _entries()),
    }


def by_match(folder):
    for group, worlds in _groups().items():
        cells = defaultdict(lambda: defaultdict(list))
        for world in worlds:
            for learner, files in files_of(world, folder).items():
                figures = measure(world, files)
                print(world.name, learner, *(f"{each:.1f}" for each in figures.values()), file=sys.stderr)
                for name, figure in figures.items():
                    cells[name][learner].append(figure)
        rows = {name: [f"{fmean(own):.1f} ({min(own):.1f})" for own in row.values()] for name, row in cells.items()}
        print_table(f"{group}: mean (worst)", LEARNERS, rows)


def by_place(folder):
    """The tree less Mimic's, at several places along each log. The frames after one place are only a few held keys."""
    gaps = defaultdict(list)
    for entry in _entries():
        rows = _rows_of(entry)
        shipped = exported(session_from(recorded(entry, rows).shipped, folder), "tree", folder)
        rows = rows[: 3 * PAIRS]
        first = min(PAIRS, len(rows) // 2)
        step = (len(rows) - first) // PLACES
        for end in range(first, first + PLACES * step, step):
            taught, fresh = rows[max(end - PAIRS, 0) : end], rows[end : end + min(step, FRESH)]
            scripts = {
                "Mimic": start(exported(session_from(taught, folder), "tree", folder)) + asks(fresh),
                "Straight after the pairs": start(shipped) + pairs(taught) + asks(fresh),
                "Once learning has finished": [FINISH, {"type": "episode"}, *asks(fresh)],
            }
            matches = {name: 100 * match(own, fresh) for name, own in results("csharp", scripts).items()}
            engine = matches.pop("Mimic")
            for name, own in matches.items():
                gaps[name].append(own - engine)
    figures = {n: (fmean(own), stdev(own) / len(own) ** 0.5, min(own), max(own)) for n, own in gaps.items()}
    rows = {name: [f"{figure:.1f}" for figure in own] for name, own in figures.items()}
    print_table(f"{PLACES} places in each public log", ("Mean", "Standard error", "Worst", "Best"), rows)


def _gradually(rows):
    return [message for at in range(0, len(rows), 50) for message in at_once(pairs(rows[at : at + 50]))]


def measure_change(world):
    """Figures in points, for a companion with no file, which has only its pairs to go by."""
    figures, scripts = {}, {}
    if world.first is world.shipped:
        older, newer, fresh = world.same[:BEFORE], world.other[:SINCE], world.fresh_other
        dice, names = random.Random(0), sorted({action for _, action in older})
        slips = [(s, dice.choice(names) if dice.random() < 0.4 else a) for s, a in world.same[BEFORE:][: 2 * SINCE]]
        middle = np.median([state["feature 0"] for state, _ in world.same])
        here, there = ([row for row in world.same if (row[0]["feature 0"] > middle) == side] for side in (False, True))
        unchanged = {"with slips in 40% of pairs": (older, slips), "in a new place": (here, there[: 2 * SINCE])}
    else:
        older = world.shipped[: len(world.other) // 2]
        newer, fresh = world.other[len(older) :][:SINCE], world.other[len(older) + SINCE :][:FRESH]
        unchanged = {"in the player's own log": ([], world.other)}
    scripts["changed"] = start() + at_once(pairs(older)) + _gradually(newer) + asks(fresh)
    scripts["newer"] = start() + at_once(pairs(newer)) + asks(fresh)
    for name, (first, then) in unchanged.items():
        scripts[name] = [*start(), *at_once(pairs(first)), *_gradually(then), SAVE]
    own = results("csharp", scripts)
    figures[f"Match, {SINCE} pairs after a change of style"] = match(own["changed"], fresh)
    figures["The same from those pairs alone"] = match(own["newer"], fresh)
    for name, (first, then) in unchanged.items():
        figures[f"Pairs kept {name}"] = len(saved_pairs(own[name][-1])) / len(first + then)
    return {name: 100 * share for name, share in figures.items()}


def by_change(_folder):
    for group, worlds in _groups().items():
        each = [measure_change(world) for world in worlds]
        columns = {name: [figures[name] for figures in each] for name in (each[0] if each else ())}
        print_table(
            group, ("Mean", "Worst"), {n: [f"{fmean(own):.1f}", f"{min(own):.1f}"] for n, own in columns.items()}
        )


def _demonstration(game, teach):
    rows, seed = [], 0
    while len(rows) < PAIRS:
        world, seed = game.make(), seed + 1
        state, is_over, end = world.reset(seed), False, len(rows) + game.steps
        while not is_over and len(rows) < end:
            action = teach(state)
            named = dict(zip(game.actions, action, strict=True)) if game.limit else game.actions[action]
            rows.append((dict(zip(game.features, state, strict=True)), named))
            state, _, is_over = world.step(action)
    return rows[:PAIRS]


def _return_after(game, script):
    """The mean return of the C# runtime, once it has had a script."""
    from tests.benchmarks.play import SCORED_FROM, mean_return

    command = [*csharp_command(*PLAIN, PROGRAMS / "Learner.cs"), "piped"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as runtime:

        def call(message):
            print(json.dumps(message), file=runtime.stdin, flush=True)
            return json.loads(runtime.stdout.readline())[0]

        def choose(seed, state):
            value = call({"type": "ask", "state": dict(zip(game.features, state, strict=True)), "agent": seed})[1]
            return tuple(value[axis] for axis in game.actions) if game.limit else game.actions.index(value)

        for message in script:
            call(message)
        seeds = range(SCORED_FROM, SCORED_FROM + EPISODES)
        return mean_return(game, seeds, lambda states: [choose(*each) for each in states.items()])


def _contrary(game, state):
    """A script that turns the sign of each axis, or with keys, of each number that it sees."""
    return tuple(-each for each in game.teach(state)) if game.limit else game.teach([-each for each in state])


def by_play(folder):
    """A tree is shipped with a contrary script's play, and then watches the right one."""
    from tests.benchmarks.public_games import GAMES

    rows = {}
    for name in ("cartpole", "lander", "lander-axes", "breakout"):
        game = GAMES[name]
        poor = _demonstration(game, functools.partial(_contrary, game))
        good = _demonstration(game, game.teach)
        kinds = dict.fromkeys(game.actions if game.limit else (), "axis")
        shipped, own = (exported(session_from(each, folder, kinds=kinds), "tree", folder) for each in (poor, good))
        scripts = (start(shipped), start(shipped) + pairs(good), start() + pairs(good), start(own))
        rows[name] = [f"{_return_after(game, script):.0f}" for script in scripts]
    print_table("Mean return", ("As shipped", "After the pairs", "With no file", "Mimic's, from those pairs"), rows)


def by_time(folder):
    """On Linux, less any wait for a core. A call does the same work in each run, so its least time counts."""
    world, rows = generated(2), {}
    shipped = exported(session_from(world.shipped, folder), "tree", folder)
    for language in LANGUAGES:
        scripts = {
            "open": start(shipped) + pairs(world.other[:10]) + asks(world.fresh_other[:1]),
            "pair": pairs(world.other[10:]),
            "decide": asks(world.fresh_other[:100]),
            "learn": pairs(world.same[:1]) + [{"type": "learn", "milliseconds": 1}] * 10,
            "save": [SAVE],
            "load": [HOLD, LOAD],
            "rest": [FINISH],
        }
        scripts = {name: [each | {"timed": True} for each in own] for name, own in scripts.items()}
        with ThreadPoolExecutor(TIMINGS) as pool:
            runs = list(pool.map(results, [language] * TIMINGS, [scripts] * TIMINGS))
        times = {
            name: np.min([[each.microseconds for each in run[name]] for run in runs], 0) / 1000 for name in scripts
        }
        usual = (
            f"{np.median(own):.2f} ({own.max():.1f})" for own in (times["pair"], times["decide"], times["learn"][1:])
        )
        rows[language] = [*usual, *(f"{times[name][-1]:.0f}" for name in ("save", "load", "rest"))]
    columns = ("`pair`", "`decide`", "`learn(1)`", "Save", "Load", "Left to later frames")
    print_table("Milliseconds: median (longest)", columns, rows)


if __name__ == "__main__":
    parts = {"match": by_match, "along": by_place, "change": by_change, "play": by_play, "time": by_time}
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or parts:
            parts[part](scratch)
