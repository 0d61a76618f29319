"""Print the table in docs/figures.md. Run it as `python -m tests.benchmarks [PAIRS]`."""

import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtWidgets import QApplication
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from mimic_gui.app import settle
from mimic_gui.model.opening import Request, open_document
from mimic_gui.window import MainWindow
from mimica.core.errors import silent
from tests.benchmarks.workload import write_log

OPENINGS, SELECTIONS = 3, 100


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(job, peer_name, ours, peer, rounds):
    """Ours and the peer take turns, so that both meet the same load on the machine."""
    own, theirs = zip(*((timed(ours), timed(peer)) for _ in range(rounds)), strict=True)
    middle, peer_middle = statistics.median(own), statistics.median(theirs)
    cells = [f"{1000 * seconds:,.0f} ms" for seconds in (middle, max(own), peer_middle)]
    print(f"| {job} | {cells[0]} | {cells[1]} | {peer_name} | {cells[2]} | {middle / peer_middle:.2f} |", flush=True)


def peer_opens(path):
    if path.suffix == ".csv":
        frame = pd.read_csv(path)
        actions = frame.pop("action")
    else:
        lines = pd.read_json(path, lines=True)
        frame, actions = pd.DataFrame(lines["state"].tolist()), lines["action"]
    table = pd.get_dummies(frame).to_numpy(np.float32)
    for learner in (DecisionTreeClassifier(criterion="entropy", max_depth=12), KNeighborsClassifier(), GaussianNB()):
        learner.fit(table, actions.to_numpy(str))


def window_figures(log):
    app, window, empty = QApplication([]), MainWindow(remember=False), pg.PlotWidget()
    window.show()
    empty.resize(window.size())
    empty.show()
    window.editor.open(Request(log))
    settle(window)
    workspace, rng = window.workspace, np.random.default_rng(0)

    def paint():
        """Layouts and plots each put their work off by a turn of the loop."""
        for _ in range(4):
            app.processEvents()

    def painted(change):
        def work():
            change()
            window.refresh()
            paint()

        return work

    def peer():
        empty.setXRange(0, rng.uniform(1, 100))
        paint()

    select = painted(lambda: workspace.select(rng.integers(len(workspace.pairs))))
    slide = painted(lambda: workspace.edit("number_0", float(rng.uniform(0, 100))))
    for job, work in (("A new selection, every panel painted", select), ("A slider's move, likewise", slide)):
        compare(job, "an empty pyqtgraph plot", work, peer, SELECTIONS)
    window.close()


def main(pairs):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MIMIC_DATA_DIR"] = folder
        print(f"| At {pairs:,} pairs | Median | Slowest | Peer | Its median | Ratio |\n|---|---|---|---|---|---|")
        for name, suffix in (("CSV", ".csv"), ("JSON Lines", ".jsonl")):
            log = write_log(Path(folder, f"workload{suffix}"), pairs)
            compare(
                f"Open {name} and train three learners",
                "pandas with scikit-learn",
                lambda log=log: open_document(Request(log), {}, silent).snapshot(silent),
                lambda log=log: peer_opens(log),
                OPENINGS,
            )
        window_figures(log)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
