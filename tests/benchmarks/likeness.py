"""Every learner in both presets against the baselines and a random forest, on every shared log.

A learner is trained on the first four fifths, and plays the last with its own history. † marks one that changed action
under a quarter as often as the player. The means leave out the 14-row table `weather`. No model predicts `fighter`'s
bot, and the last fifths of `godot-car` and `unity-hallway` have so few changes that their scores swing widely.
"""

import json
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from mimica import Session
from mimica.analysis.evaluation import Holdout
from mimica.data.schema import Column
from mimica.learners import LEARNERS
from tests.shared import LOGS

FOREST = "Random forest"


def forest(holdout, ignored):
    """scikit-learn's defaults, on the same states, with categories one-hot."""
    columns = []
    for column in holdout.pairs.without(ignored).columns:
        codes = range(len(column.feature.values))
        columns += [column.data] if column.is_number else [column.data == code for code in codes]
    states, done = np.array(columns, float).T, holdout.recorded.data
    model = RandomForestClassifier(random_state=0).fit(states[: holdout.first], done[: holdout.first])
    later = holdout.recorded.take(holdout.rows)
    return holdout.score(Column(later.feature, model.predict(states[holdout.rows])), later)


def measure(entry):
    """Scores by row of the table, and the seconds that `auto` and the forest took."""
    session = Session()
    session.import_log(LOGS / entry["file"], action=entry["action"], ignore=entry["ignore"])
    rows, seconds, holdout = {}, {}, Holdout(session.view())

    def timed(name, work):
        began = time.perf_counter()
        rows[name] = work()
        seconds[name] = time.perf_counter() - began

    for learner in LEARNERS:
        timed(f"`{learner}`", lambda learner=learner: Holdout(session.view()).evaluate(learner).scores)
    for learner in LEARNERS:
        rows[f"`{learner}`, paper"] = Holdout(session.view(preset="paper")).evaluate(learner).scores
    timed(FOREST, lambda: forest(holdout, session.settings.ignore))
    rows["The commonest action"], rows["Repeat the previous action"] = holdout.baselines.values()
    return rows, seconds


def main():
    if not (LOGS / "manifest.json").is_file():
        sys.exit("The public logs are not in ../shared/logs.")
    entries = json.loads((LOGS / "manifest.json").read_text(encoding="utf-8"))
    with ProcessPoolExecutor(2) as pool:
        measured = list(pool.map(measure, entries))
    played = [rows for entry, (rows, _) in zip(entries, measured, strict=True) if entry["file"] != "weather.arff"]
    names = [entry["file"].rpartition(".")[0] for entry in entries]
    header = ["", *names, "Mean", "Accuracy", "At a change", "Frozen"]
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for name in measured[0][0]:
        cells = [f"{100 * rows[name].balanced_accuracy:.0f}{'†' * rows[name].is_frozen}" for rows, _ in measured]
        balanced, accuracy, change = (100 * np.mean([rows[name][place] for rows in played]) for place in (1, 0, 2))
        frozen = sum(rows[name].is_frozen for rows in played)
        print(f"| {name} | {' | '.join(cells)} | **{balanced:.1f}** | {accuracy:.1f} | {change:.1f} | {frozen} |")
    largest = max(range(len(entries)), key=lambda place: entries[place]["pairs"])
    seconds = measured[largest][1]
    print(f"\nOn {entries[largest]['file']}, to train and then play the last fifth:")
    for name, took in seconds.items():
        print(f"{name}: {took:.1f} s, {took / seconds[FOREST]:.1f} times the forest")


if __name__ == "__main__":
    main()
