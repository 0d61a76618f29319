"""From a file to pairs, and on to answers."""

import subprocess
import sys

import pandas as pd

from mimica import Session
from mimica.readers import read_log
from tests.benchmarks.speed.timing import Figure, in_turn
from tests.live import MIMICA

THREE_ANSWERS = """
import sys
import pandas as pd
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

lines = pd.read_json(sys.argv[1], lines=True)
table = pd.get_dummies(pd.DataFrame(lines["state"].tolist())).fillna(0).to_numpy("float32")
for learner in (DecisionTreeClassifier(criterion="entropy", max_depth=12), KNeighborsClassifier(), GaussianNB()):
    print(learner.fit(table, lines["action"].to_numpy(str)).predict(table[:1]))
"""


def process(*command):
    return lambda: subprocess.run(list(map(str, command)), check=True, capture_output=True)


def pandas_loads(log):
    lines = pd.read_json(log, lines=True)
    return pd.DataFrame(lines["state"].tolist()), lines["action"]


def as_csv(log):
    states, actions = pandas_loads(log)
    states.assign(action=actions).to_csv(path := log.with_suffix(".csv"), index=False)
    return path


def measure(play):
    log, session = play.log, play.session_file
    ours, peer = (
        process(*MIMICA, "explain", log, "--at", 0, "--json"),
        process(sys.executable, "-c", THREE_ANSWERS, log),
    )
    yield Figure("JSON Lines to three answers, whole process", "pandas with scikit-learn", *in_turn(ours, peer), 0.25)
    yield Figure("Load JSON Lines", "pandas", *in_turn(lambda: read_log(log), lambda: pandas_loads(log)), 0.5)
    table = as_csv(log)
    yield Figure("Load a clean CSV", "pandas", *in_turn(lambda: read_log(table), lambda: pd.read_csv(table)), 3)
    both = in_turn(lambda: Session.open(session).companion.recorded, lambda: read_log(log))
    yield Figure("Reopen a session", "loading its JSON Lines", *both, 0.2)
    yield Figure("A session's size", "its JSON Lines", session.stat().st_size, log.stat().st_size, 0.25, "B")
