"""Print the tables of speed in docs/figures.md. Linux only, since it reads memory from /proc.

- The generated log has 20 numbers, 6 booleans and 6 categories, and 8 actions from a rule with 10% noise.
- Mimic and its peer take turns, each with one thread for linear algebra.
- A decision is the learner's own, from a dict, with its evidence. The peer's includes its one-hot encoding.
- For acknowledged pairs, the peer parses each line, appends it to a file, and syncs every 100 lines. A host also writes
  its recovery copy, which costs about a tenth.
- An ask goes over a real socket while 60 pairs a second arrive and the host retrains without rest. Every ask is stored.
- The window is 1440x900 on Qt's offscreen platform, in a process of its own. A stall is the longest gap between the
  ticks of a 2 ms timer. Finding a log's encoding reads every byte in one call, which is the stall in loading.
- How far the window is behind is the age of its newest pair, taken every 0.1 s for a minute, at 120 pairs and 60 asks a
  second. Its memory peaks at a Retrain, while it has the old models and the new.
"""

import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import compileall
import json
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np

import mimic_gui
import mimica
from tests.benchmarks.speed import files, learners, live, starting, under_load
from tests.benchmarks.speed.play import Play
from tests.benchmarks.speed.timing import Figure, figures, print_table, words

ENGINE = {"files": files, "learners": learners, "live": live}
PARTS = (*ENGINE, "load", "window", "soak")
SIZES, HEADLINE = (10_000, 100_000, 1_000_000), "100,000"
MOST_GROWTH = 12
WAITS = {
    "select": ("A new selection, every panel painted", 0.05),
    "slide": ("A slider's move, likewise", 0.05),
    "preview": ("A verdict's proposed reach and its preview", 0.3),
    "lag": ("Behind a live game, with the tree", 1),
    "auto": ("The same with Auto, at 20,000 pairs", 1),
}
LONGEST_STALL, MOST_MEMORY = 0.1, 1.5e9


def marked(text, is_missed):
    return f"**{text}**" if is_missed else text


def in_a_window(*arguments):
    command = [sys.executable, "-m", "tests.benchmarks.speed.window", *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def print_against_peers(measured):
    rows = []
    for each in measured:
        target = "" if each.target is None else f"{each.target:g}{' or more' * each.wants_more}"
        both = words(each.ours, each.unit), words(each.theirs, each.unit)
        rows.append([f"{each.job}, against {each.peer}", *both, marked(each.ratio_words, each.is_missed), target])
    print_table(["Job", "Mimic", "Peer", "Ratio", "Target"], rows)


def print_by_size(by_play, generated):
    rows = []
    for same in zip(*by_play.values(), strict=True):
        steps = pairwise(same[: len(generated)])
        growth = [larger.ours / smaller.ours if smaller.unit == "s" else None for smaller, larger in steps]
        costs = [marked(f"{figures(times)}×", times > MOST_GROWTH) if times else "" for times in growth]
        rows.append([same[0].job, *(each.ratio_words for each in same), *costs])
    print_table(["Ratio to the peer", *by_play, *(f"Time, up to {name}" for name in generated[1:])], rows)


def print_window(name, seen):
    rows = [
        [job, marked(words(middle), middle > most), marked(words(slowest), slowest > most), words(most)]
        for (job, most), (middle, slowest) in zip(WAITS.values(), map(seen["times"].get, WAITS), strict=True)
    ]
    for during, stall in seen["stalls"].items():
        rows.append([f"The event loop's stall, in {during}", "", marked(words(stall), stall > LONGEST_STALL), "100 ms"])
    for process, peak in seen["memory"].items():
        rows.append([f"The {process}'s memory", "", marked(words(peak, "B"), peak > MOST_MEMORY), "1,500 MB"])
    print_table([f"In the window, at {name} pairs", "Median", "Most", "Target"], rows)


def print_soak(minutes, samples):
    quarters, rows = np.array_split(np.arange(len(samples)), 4), []
    for name in samples[0]:
        cells = (np.median([samples[place][name] for place in quarter]) for quarter in quarters)
        named = "Pairs and decisions stored" if name == "rows" else f"The {name}'s memory"
        rows.append([named, *(words(cell, "/s" if name == "rows" else "B") for cell in cells)])
    print_table([f"A live run of {minutes:g} minutes", "First quarter", "Second", "Third", "Last"], rows)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--pairs", nargs="+", type=int, default=SIZES, help="The window gets the last.")
    parser.add_argument("--shared", type=int, default=2, help="How many of the largest public logs.")
    parser.add_argument("--minutes", type=float, default=20, help="Of the soak.")
    asked = parser.parse_args()
    # The peers were compiled when they were installed, which a checkout never is.
    for package in (mimica, mimic_gui):
        compileall.compile_dir(package.__path__[0], quiet=1)
    with tempfile.TemporaryDirectory() as name:
        os.environ["MIMIC_DATA_DIR"], folder, by_play = name, Path(name), {}
        generated = [Play.generated(folder, pairs) for pairs in asked.pairs]
        for play in [*generated, *Play.largest_shared(folder, asked.shared)]:
            print(f"Measuring {play.name}", file=sys.stderr)
            by_play[play.name] = [each for part in ENGINE if part in asked.only for each in ENGINE[part].measure(play)]
            vars(play).pop("session", None)
        largest, headline = generated[-1], list(by_play.get(HEADLINE, by_play[generated[-1].name]))
        if seen := "window" in asked.only and in_a_window("inspect", largest.log, largest.later_log):
            headline += [Figure(f"A timeline frame at {largest.name}", "an empty plot", *seen["frames"], 4)]
            headline += starting.measure()
            seen["times"]["auto"] = in_a_window("behind_auto", Play.generated(folder, 20_000).log, largest.later_log)
        if "load" in asked.only:
            headline += under_load.measure(folder)
        print_against_peers(headline)
        print_by_size(by_play, [play.name for play in generated])
        if seen:
            print_window(largest.name, seen)
        if "soak" in asked.only:
            print_soak(asked.minutes, in_a_window("soak", largest.later_log, asked.minutes))


if __name__ == "__main__":
    main()
