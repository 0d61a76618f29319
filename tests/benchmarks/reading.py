"""Time and peak memory of reading each format. Run it as `python -m tests.benchmarks.reading [ROWS…]`.

Every reading has a fresh process, whose imports are not timed but do count towards its memory. Unix only.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = (100_000, 1_000_000)
FILES = {"CSV": "log.csv", "JSON Lines": "log.jsonl", "ARFF": "log.arff", "JSON array": "log.json"}
FILES["Parquet"] = "log.parquet"
FEATURES = [*(f"number_{i}" for i in range(8)), "flag_0", "flag_1", "kind_0", "kind_1"]


def write_logs(folder, rows):
    import pandas as pd

    from tests.benchmarks.workload import columns

    features, actions = columns(int(rows))
    frame = pd.DataFrame({name: features[name] for name in FEATURES} | {"action": actions})
    frame.to_csv(folder / "log.csv", index=False)
    frame.to_json(folder / "log.jsonl", orient="records", lines=True)
    frame.to_json(folder / "log.json", orient="records")
    frame.to_parquet(folder / "log.parquet")
    with (folder / "log.arff").open("w", encoding="utf-8", newline="") as file:
        file.write("@relation log\n")
        for name, cells in frame.items():
            kind = "numeric" if name.startswith("number") else "{" + ",".join(map(str, cells.unique())) + "}"
            file.write(f"@attribute {name} {kind}\n")
        file.write("@data\n")
        frame.to_csv(file, index=False, header=False)


def mimic_reader():
    import pyarrow.compute
    import pyarrow.csv
    import pyarrow.parquet

    from mimica.readers import read_log

    pyarrow.array([0])  # Its first array imports pandas, where that is installed.
    return lambda path: len(read_log(path).pairs)


def pandas_reader():
    import pandas as pd

    readers = {
        ".csv": pd.read_csv,
        ".jsonl": lambda path: pd.read_json(path, lines=True),
        # pandas has no reader for ARFF, so it gets the rows alone.
        ".arff": lambda path: pd.read_csv(path, skiprows=len(FEATURES) + 3, header=None),
        ".json": pd.read_json,
        ".parquet": pd.read_parquet,
    }
    return lambda path: len(readers[path.suffix](path))


def measure(path, who):
    read = mimic_reader() if who == "mimic" else pandas_reader()
    start = time.perf_counter()
    rows = read(path)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return rows, seconds, peak / 1e6


def in_fresh_process(job, path, argument):
    """The files are written in one too, since a child's peak memory starts from its parent's."""
    command = [sys.executable, "-m", "tests.benchmarks.reading", job.__name__, str(path), str(argument)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main(sizes):
    print("| Format | Rows | File | Time | pandas | Ratio | Peak memory | pandas | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for rows in sizes:
        with tempfile.TemporaryDirectory() as folder:
            in_fresh_process(write_logs, folder, rows)
            for label, name in FILES.items():
                path = Path(folder, name)
                read, seconds, peak = in_fresh_process(measure, path, "mimic")
                peer_read, peer_seconds, peer_peak = in_fresh_process(measure, path, "pandas")
                assert read == peer_read == rows
                print(
                    f"| {label} | {rows:,} | {path.stat().st_size / 1e6:,.0f} MB "
                    f"| {seconds:.2f} s | {peer_seconds:.2f} s | {seconds / peer_seconds:.1f} "
                    f"| {peak:,.0f} MB | {peer_peak:,.0f} MB | {peak / peer_peak:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (write_logs, measure)}
    if sys.argv[1:] and sys.argv[1] in jobs:
        print(json.dumps(jobs[sys.argv[1]](Path(sys.argv[2]), sys.argv[3])))
    else:
        main([int(rows) for rows in sys.argv[1:]] or SIZES)
