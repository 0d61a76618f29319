"""The real window, in a process of its own so that its memory is its own. It prints its figures as JSON."""

import itertools
import json
import os
import statistics
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from mimic_gui.state.judging import judge
from mimic_gui.state.opening import Request
from mimic_gui.window import MainWindow
from mimica.host.endpoints import Endpoint
from tests.benchmarks.speed.live import game
from tests.benchmarks.speed.timing import in_turn, timed
from tests.live import Wire

MOVES, PREVIEWS, BETWEEN_MOVES = 60, 21, 0.1
STREAM_SECONDS, STREAM_RATE, LAG_SECONDS = 30, 5000, 60
SOAK_PAIRS, SOAK_ASKS = 120, 60
"""A second."""


def memory(pid, which="VmHWM"):
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{which}:")[2].split()[0]) * 1024


class Bench:
    def __init__(self):
        self.app, self.window = QApplication([]), MainWindow(remember=False)
        self.workspace, self.rng = self.window.workspace, np.random.default_rng(0)
        self.window.app.editor.queue.failed.connect(lambda error: sys.exit(str(error)))
        self.window.show()
        self.wait(0.2)

    def until(self, is_done):
        """Run the event loop, and give the longest time for which a timer was kept waiting."""
        loop, timer, ticks = QEventLoop(), QTimer(interval=2), [time.perf_counter()]
        timer.setTimerType(Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), is_done() and loop.quit()))
        timer.start()
        loop.exec()
        timer.stop()
        return float(np.diff(ticks).max())

    def wait(self, seconds):
        end = time.monotonic() + seconds
        return self.until(lambda: time.monotonic() > end)

    def at_rest(self):
        window = self.window
        return max(
            self.until(lambda: window.settled),
            self.wait(0.1),
            self.until(lambda: not (window.app.checks_job.queue.busy or window.app.answers_job.busy)),
        )

    def paint(self):
        """Layouts and plots each put their work off by a turn of the loop."""
        for _ in range(4):
            self.app.processEvents()

    def open(self, path):
        self.window.app.editor.open(Request(path))
        return self.at_rest()

    def select(self):
        self.workspace.selection.select(self.rng.integers(len(self.workspace.doc.pairs)))

    def slide(self):
        self.workspace.selection.edit("number_0", float(self.rng.uniform(0, 100)))

    def moves(self, move):
        times = []
        for _ in range(MOVES):
            times.append(timed(lambda: (move(), self.window.refresh(), self.paint())))
            self.wait(BETWEEN_MOVES)
        return times

    def previews(self):
        workspace, times = self.workspace, []
        for kind in itertools.islice(itertools.cycle(("reject", "instead", "approve")), PREVIEWS):
            self.select()
            self.wait(BETWEEN_MOVES)
            other = next(action for action in workspace.doc.styles if action != workspace.shown.answer)
            began = time.perf_counter()
            judge(
                self.window.workspace, kind == "approve", workspace.shown.answer, other if kind == "instead" else None
            )
            self.until(lambda: workspace.draft.current.is_current)
            self.paint()
            times.append(time.perf_counter() - began)
            workspace.draft.set(None)
        return times

    def timeline_frames(self):
        view, empty = self.window.app.docks.panels["timeline"].plot, pg.PlotWidget()
        empty.resize(view.size())
        empty.show()

        def pan(plot):
            length = len(self.workspace.doc.pairs)
            plot.setXRange(*(self.rng.uniform(0, 0.05) * length, self.rng.uniform(0.95, 1) * length), padding=0)
            self.paint()

        both = in_turn(lambda: pan(view.view), lambda: pan(empty), most_rounds=MOVES)
        empty.close()
        return both

    def teach(self):
        self.select()
        self.wait(BETWEEN_MOVES)
        other = next(action for action in self.workspace.doc.styles if action != self.workspace.shown.answer)
        judge(self.window.workspace, False, self.workspace.shown.answer, other)
        self.window.commands["apply"].trigger()
        stall = self.at_rest()
        self.window.commands["retrain"].trigger()
        return max(stall, self.at_rest())

    def attach(self, carry_on):
        """The processes, by what they do."""
        self.window.app.hosting.attach(Endpoint(port=0), carry_on)
        self.until(lambda: self.workspace.live.status is not None)
        host = self.window.app.hosting.own.process.pid
        trainer = int(Path(f"/proc/{host}/task/{host}/children").read_text().split()[0])
        return {"window": os.getpid(), "host": host, "trainer": trainer}

    def while_playing(self, log, rates, work):
        with game(self.workspace.live.status.port, log, *rates) as playing:
            try:
                return work()
            finally:
                playing.kill()

    def lags(self, later):
        """While a game plays: how old the newest pair in the window is, every tenth of a second."""
        pair, stop = json.loads(Path(later).read_text().partition("\n")[0]), threading.Event()

        def send_the_time(port):
            with Wire(port) as wire:
                while not stop.wait(0.02):
                    wire.send(pair | {"t": time.time(), "agent": "clock"})

        def sample():
            self.wait(0.1)
            return time.time() - np.nanmax([began, *self.workspace.doc.timeline.played.t[-100:]])

        def measure():
            return [
                sample() for _ in itertools.takewhile(lambda _: time.time() < began + LAG_SECONDS, itertools.count())
            ]

        began = time.time()
        threading.Thread(target=send_the_time, args=[self.workspace.live.status.port], daemon=True).start()
        try:
            lags = self.while_playing(later, (SOAK_PAIRS, SOAK_ASKS), measure)
        finally:
            stop.set()
        return statistics.median(lags), max(lags)


def behind_auto(bench, log, later):
    bench.open(log)
    bench.window.commands["use_auto"].trigger()
    bench.until(lambda: bench.workspace.learner.active == "auto")
    bench.attach(carry_on=True)
    return bench.lags(later)


def inspect(bench, log, later):
    stalls = {"loading and training": bench.open(log)}
    times = {"select": bench.moves(bench.select), "slide": bench.moves(bench.slide), "preview": bench.previews()}
    frames = bench.timeline_frames()
    stalls["a verdict and retraining"] = bench.teach()
    processes = bench.attach(carry_on=True)
    lag, before = bench.lags(later), len(bench.workspace.doc.timeline)
    stalls[f"a stream of {STREAM_RATE:,} pairs a second"] = bench.while_playing(
        later, (STREAM_RATE, SOAK_ASKS), lambda: bench.wait(STREAM_SECONDS)
    )
    return {
        "times": {job: (statistics.median(own), max(own)) for job, own in times.items()} | {"lag": lag},
        "frames": frames,
        "stalls": stalls,
        "streamed": len(bench.workspace.doc.timeline) - before,
        "memory": {name: memory(pid) for name, pid in processes.items()},
    }


def soak(bench, later, minutes):
    """Rows stored and each process's memory, every few seconds."""
    processes = bench.attach(carry_on=False)

    def sample():
        bench.wait(float(minutes) * 60 / 200)
        return {"rows": len(bench.workspace.doc.timeline)} | {
            name: memory(pid, "VmRSS") for name, pid in processes.items()
        }

    return bench.while_playing(later, (SOAK_PAIRS, SOAK_ASKS), lambda: [sample() for _ in range(200)])


def main(job, first, second):
    bench = Bench()
    try:
        print(
            json.dumps({"inspect": inspect, "behind_auto": behind_auto, "soak": soak}[job](bench, Path(first), second))
        )
    finally:
        bench.until(lambda: bench.window.close())


if __name__ == "__main__":
    main(*sys.argv[1:])
