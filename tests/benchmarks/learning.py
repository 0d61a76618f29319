"""How well a shipped companion learns another player, beside Mimic trained on the same pairs.

Run it as `python -m tests.benchmarks.learning [csharp | godot4] [WORLDS]`. It never calls `learn`.
"""

import json
import sys
import tempfile
from collections import defaultdict
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from mimica import Session
from tests.benchmarks.planted import _feature, _random_tree, _rule_list
from tests.runtimes.learning import actions_in, asks, exported, match, pairs, results, session_from, start
from tests.shared import LOGS

LEARNERS, PAIRS, FRESH, LESSON = ("tree", "knn", "bayes"), 3000, 500, 36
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


def recorded(entry):
    """The recorded player is the new one. The shipped style is theirs, with each action swapped for the next."""
    session = Session()
    session.import_log(LOGS / entry["file"], action=entry["action"], ignore=entry["ignore"])
    table, ignored = session.companion.recorded, session.settings.ignore
    states = ({k: v for k, v in table.state(row).items() if k not in ignored} for row in range(len(table)))
    rows = [(state, f"do {table.action_at(row)}".replace("|", " ")) for row, state in enumerate(states)]
    end, names = min(len(rows) * 4 // 5, 2 * PAIRS), sorted({action for _, action in rows})
    swapped = dict(zip(names, names[1:] + names[:1], strict=True))
    other, fresh = rows[max(end - PAIRS, 0) : end], rows[end : end + FRESH]
    shipped = [(state, swapped[action]) for state, action in rows[: min(end, PAIRS)]]
    return World(entry["file"], shipped, other, fresh, rows[: end // 2], rows[end // 2 : end], fresh)


def files_of(world, folder):
    """For each learner: what is shipped, and Mimic's own companions to compare with."""
    taught = {"shipped": world.shipped, "other": world.other, "both": world.shipped + world.other}
    sessions = {name: session_from(rows, folder) for name, rows in taught.items()}
    sessions["first"] = sessions["shipped"] if world.first is world.shipped else session_from(world.first, folder)
    return {learner: {name: exported(own, learner, folder) for name, own in sessions.items()} for learner in LEARNERS}


def measure(world, files, language):
    """Figures in points, and the microseconds of each pair and each ask while it learned the other style."""
    other, same = asks(world.fresh_other), asks(world.fresh_same)
    scripts = {name: start(files[name]) + other for name in ("other", "both")}
    scripts["learned"] = start(files["shipped"]) + pairs(world.other) + other
    scripts |= {n: start(files["first"]) + pairs(world.same[:n]) + same for n in (0, 50, 300, PAIRS)}
    if is_generated := world.first is world.shipped:
        low, high = np.quantile([state["feature 0"] for state, _ in world.other], [0.5, 0.9])
        unshown, rare = ([row for row in world.fresh_same if row[0]["feature 0"] > edge] for edge in (low, high))
        lesson = [(state, "new") for state, _ in world.other if state["feature 0"] > high][:LESSON]
        shown = [row for row in world.other if row[0]["feature 0"] <= low]
        scripts["as shipped"] = start(files["first"]) + asks(unshown)
        scripts["unshown"] = start(files["first"]) + pairs(shown) + asks(unshown)
        scripts["new"] = start(files["first"]) + pairs(world.same[:1000] + lesson) + asks(rare)
    own = results(language, scripts)
    learned, before = match(own["learned"], world.fresh_other), match(own[0], world.fresh_same)
    figures = {"Match with the other style": learned}
    figures["Less Mimic's, trained on those pairs"] = learned - match(own["other"], world.fresh_other)
    figures["Less Mimic's, trained on both styles"] = learned - match(own["both"], world.fresh_other)
    for n in (50, 300, PAIRS):
        figures[f"Change after {n:,} more pairs of the same style"] = match(own[n], world.fresh_same) - before
    if is_generated:
        kept = zip(*(actions_in(own[name], len(unshown)) for name in ("as shipped", "unshown")), strict=True)
        figures["Answers kept where the player never was"] = fmean(one == two for one, two in kept)
        figures[f"A new action taken up, after {LESSON} pairs"] = match(own["new"], [(s, "new") for s, _ in rare])
    times = [each.microseconds for each in own["learned"][1:]]
    return {name: 100 * share for name, share in figures.items()}, times[: -len(other)], times[-len(other) :]


def main(language="csharp", worlds="9"):
    entries = json.loads((LOGS / "manifest.json").read_text(encoding="utf-8")) if LOGS.exists() else []
    groups = {
        "generated": map(generated, range(int(worlds))),
        "recorded": (recorded(entry) for entry in entries if entry["file"] in RECORDINGS),
    }
    cells, times = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    for group, world in ((group, world) for group, own in groups.items() for world in own):
        with tempfile.TemporaryDirectory() as folder:
            for learner, files in files_of(world, folder).items():
                figures, pairing, asking = measure(world, files, language)
                print(world.name, learner, *(f"{each:.1f}" for each in figures.values()), file=sys.stderr)
                for name, figure in figures.items():
                    cells[f"{name}: {group}"][learner].append(figure)
                times["pair"] += pairing[10:]
                times["decide"] += asking[10:]
    print(
        "| Points: the mean, and the worst | " + " | ".join(f"`{each}`" for each in LEARNERS) + " |\n|---|---|---|---|"
    )
    for name, row in sorted(cells.items()):
        print(f"| {name} | " + " | ".join(f"{fmean(own):.1f} ({min(own):.1f})" for own in row.values()) + " |")
    for call, own in times.items():
        print(f"{call}, ms: median {median(own) / 1e3}, 99% {np.quantile(own, 0.99) / 1e3:.2f}, most {max(own) / 1e3}")


if __name__ == "__main__":
    main(*sys.argv[1:])
