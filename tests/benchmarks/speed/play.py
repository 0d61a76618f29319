"""One body of play, in the forms that the jobs and their peers need."""

import itertools
import json
from functools import cached_property

import numpy as np

from mimica import Session
from mimica.export import export
from tests.benchmarks.workload import write_log
from tests.shared import LOGS

HELD_BACK = 2000


class Play:
    def __init__(self, name, log, later):
        """Both logs are JSON Lines. `later` holds play that nothing is trained on."""
        self.name, self.log, self.later_log = name, log, later

    @classmethod
    def generated(cls, folder, pairs):
        later = write_log(folder / "later.jsonl", 10 * HELD_BACK, seed=1)
        return cls(f"{pairs:,}", write_log(folder / f"{pairs}.jsonl", pairs), later)

    @classmethod
    def largest_shared(cls, folder, how_many):
        """None where the public logs are absent."""
        entries = json.loads((LOGS / "manifest.json").read_text(encoding="utf-8")) if LOGS.is_dir() else []
        for entry in sorted(entries, key=lambda entry: -entry["pairs"])[:how_many]:
            session, name = Session(), entry["file"].partition(".")[0]
            session.import_log(LOGS / entry["file"], action=entry["action"], ignore=entry["ignore"])
            export(session.companion, whole := folder / f"{name}.jsonl", "all")
            lines = [line for line in whole.read_bytes().splitlines(keepends=True) if b'"state"' in line]
            whole.write_bytes(b"".join(lines[:-HELD_BACK]))
            (later := folder / f"{name}-later.jsonl").write_bytes(b"".join(lines[-HELD_BACK:]))
            yield cls(name, whole, later)

    @cached_property
    def session_file(self):
        with Session.open(path := self.log.with_suffix(".mimic"), create=True) as session:
            session.import_log(self.log)
        return path

    @cached_property
    def session(self):
        return Session.open(self.session_file)

    @cached_property
    def later(self):
        session = Session()
        session.import_log(self.later_log)
        return session.companion.recorded

    @cached_property
    def lines(self):
        with self.later_log.open("rb") as file:
            return list(itertools.islice(file, HELD_BACK))

    @cached_property
    def states(self):
        return [json.loads(line)["state"] for line in self.lines]


class OneHot:
    """States as the vectors that scikit-learn and faiss take, with numbers as z-scores and 0 for what is missing."""

    def __init__(self, pairs):
        numbers = (column for column in pairs.columns if column.is_number)
        self._numbers = [(c.name, float(np.nanmean(c.data)), float(np.nanstd(c.data)) or 1) for c in numbers]
        others = [column.feature for column in pairs.columns if not column.is_number]
        self._values = [(f.name, f.value(code)) for f in others for code in range(len(f.values))[f.kind == "boolean" :]]

    def of_state(self, state):
        numbers = [(mean if state.get(name) is None else state[name]) - mean for name, mean, _ in self._numbers]
        scaled = [number / spread for number, (_, _, spread) in zip(numbers, self._numbers, strict=True)]
        return np.array([scaled + [state.get(name) == value for name, value in self._values]], np.float32)

    def of_cases(self, pairs):
        named = pairs.by_name
        numbers = [np.nan_to_num((named[name].data - mean) / spread) for name, mean, spread in self._numbers]
        flags = [named[name].data == named[name].feature.code(value) for name, value in self._values]
        return np.ascontiguousarray(np.array(numbers + flags, np.float32).T)
