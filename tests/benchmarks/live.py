"""Print the live table in docs/figures.md. Run it as `python -m tests.benchmarks.live [PAIRS]`."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

from mimica import Session
from tests.benchmarks.workload import write_log
from tests.live import Wire, serving

SECONDS, PAIRS_A_SECOND, ASKS_A_SECOND, BURST = 15, 60, 500, 20_000

ECHO = """
import asyncio

class Echo(asyncio.Protocol):
    def connection_made(self, transport):
        self.data_received = transport.write

async def main():
    server = await asyncio.get_running_loop().create_server(Echo, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()

asyncio.run(main())
"""


def round_trip(wire, line):
    start = time.perf_counter()
    wire.send(line)
    wire.read()
    return 1000 * (time.perf_counter() - start)


def keep_playing(port, lines, stop):
    with Wire(port) as wire:
        for line in itertools.cycle(lines):
            if stop.wait(1 / PAIRS_A_SECOND):
                return
            wire.send(line)


def keep_retraining(port, stop, models):
    with Wire(port) as wire:
        while not stop.is_set():
            models.add(wire.sync()["model"])


def asks(host, echo_port, lines, retraining):
    """Ours and the echo take turns, so that both meet the same load on the machine."""
    stop, models = threading.Event(), set()
    jobs = [(keep_playing, (host.port, lines, stop)), (keep_retraining, (host.port, stop, models))]
    threads = [threading.Thread(target=job, args=arguments) for job, arguments in jobs if retraining]
    questions = [
        json.dumps({"type": "ask", "id": 1, "state": json.loads(line)["state"]}).encode() + b"\n" for line in lines
    ]
    for thread in threads:
        thread.start()
    times, end = [], time.monotonic() + SECONDS
    with Wire(host.port) as ours, Wire(echo_port) as echo:
        for question in itertools.takewhile(lambda _: time.monotonic() < end, itertools.cycle(questions)):
            times.append((round_trip(ours, question), round_trip(echo, question)))
            time.sleep(1 / ASKS_A_SECOND)
    stop.set()
    for thread in threads:
        thread.join()
    job = (
        f"An ask, as pairs arrive and it retrains {len(models)} times"
        if retraining
        else "An ask, with nothing else to do"
    )
    for name, share in (("median", 50), ("99th percentile", 99), ("slowest", 100)):
        own, peer = np.percentile(times, share, axis=0)
        print(f"| {job}: {name} | {own:.2f} ms | a bare asyncio echo | {peer:.2f} ms | {own / peer:.1f} |", flush=True)


def acknowledged(host, lines, folder):
    numbered = [
        line[:-2] + b', "seq": %d}\n' % seq
        for seq, line in enumerate(itertools.islice(itertools.cycle(lines), BURST), 1)
    ]
    with Wire(host.port) as wire:
        wire.hello()
        start = time.perf_counter()
        wire.send(*numbered)
        while wire.until("ack")["seq"] < BURST:
            pass
        own = BURST / (time.perf_counter() - start)
    start = time.perf_counter()
    with Path(folder, "peer.jsonl").open("ab", buffering=0) as file:
        for first in range(0, BURST, 100):
            file.write(b"".join(line for line in numbered[first : first + 100] if json.loads(line)))
            os.fsync(file.fileno())
    peer = BURST / (time.perf_counter() - start)
    print(
        f"| Acknowledged pairs a second | {own:,.0f} | parse, append and sync a file | {peer:,.0f} | {own / peer:.2f} |"
    )


def main(pairs):
    with tempfile.TemporaryDirectory() as folder:
        log, path = write_log(Path(folder, "workload.jsonl"), pairs), Path(folder, "live.mimic")
        lines = log.read_bytes().splitlines(keepends=True)[:2000]
        with Session.open(path, create=True) as session:
            session.import_log(log)
        print(f"| At {pairs:,} pairs | Mimic | Peer | Its figure | Ratio |\n|---|---|---|---|---|")
        with serving(path) as host, subprocess.Popen([sys.executable, "-c", ECHO], stdout=subprocess.PIPE) as echo:
            try:
                port = int(echo.stdout.readline())
                for retraining in (False, True):
                    asks(host, port, lines, retraining)
                acknowledged(host, lines, folder)
            finally:
                echo.kill()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
