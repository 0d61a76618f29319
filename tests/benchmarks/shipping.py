"""Exported companions of every shared log: whether the runtimes agree with the engine, their size and their speed."""

import json
import random
import statistics
import sys
import tempfile
from pathlib import Path

from mimica import Mute, Session
from mimica.data.events import DRAFT
from mimica.learners import LEARNERS
from tests.runtimes.players import LANGUAGES, Trial, answers_in, ask, assert_same, opening, played
from tests.shared import LOGS

ASKS = 300
FEWEST_TIMED = 100
"""With fewer, a median would be of Mono compiling."""


def taught(entry):
    """A companion of the first four fifths, with two verdicts, and states from the rest."""
    session, rng = Session(), random.Random(0)
    session.import_log(LOGS / entry["file"], action=entry["action"], ignore=entry["ignore"])
    pairs = session.companion.recorded
    first = len(pairs) * 4 // 5
    session.apply(Mute(DRAFT, "Later play", ((first, len(pairs)),)))

    def state(row):
        # Godot reads this script's decimals, and is only sure of so many digits.
        values = pairs.state(row).items()
        return {name: float(f"{own:.12g}") if isinstance(own, float) else own for name, own in values}

    states = [state(row) for row in range(first, min(first + ASKS, len(pairs)))]
    session.reject(states[0], session.classify(states[0]))
    session.approve(states[-1], pairs.action_at(0))
    for each in states[1::10]:
        each[rng.choice(list(each))] = rng.choice([None, "unseen", 12345.5])
    return session, [ask(each, t=row / 10) for row, each in enumerate(states)]


def measure(companion, learner, script, folder):
    """Kilobytes, and then for each language the milliseconds to load and the median to decide."""
    trial = Trial(companion, learner, script, folder)
    figures = [trial.path.stat().st_size / 1000]
    for language in LANGUAGES:
        lines = played(language, [opening(trial.path), *script])
        assert_same(answers := answers_in(lines), trial.expected, script, f"{language}, {trial.title}")
        figures += [lines[0][1] / 1000, statistics.median(each.microseconds for each in answers) / 1000]
    return figures


def main(preset="default"):
    rows = {learner: [] for learner in LEARNERS}
    for entry in json.loads((LOGS / "manifest.json").read_text(encoding="utf-8")):
        session, script = taught(entry)
        companion = session.view(preset=preset)
        for learner, own in rows.items():
            with tempfile.TemporaryDirectory() as folder:
                figures = measure(companion, learner, script, Path(folder))
            print(entry["file"], learner, *(f"{each:.2f}" for each in figures), file=sys.stderr)
            own += [figures] if len(script) >= FEWEST_TIMED else []
    print("Every answer was the engine's. Each cell is the median over the logs, and the most.\n")
    print("| Learner | File, kB | C# load, ms | C# decision, ms | GDScript load, ms | GDScript decision, ms |")
    print("|---" * 6 + "|")
    for learner, own in rows.items():
        columns = zip(zip(*own, strict=True), (0, 0, 2, 0, 2), strict=True)
        cells = (f"{statistics.median(each):,.{places}f} ({max(each):,.{places}f})" for each, places in columns)
        print(f"| `{learner}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
