"""Made-up play for the engine's tests."""

import json

import numpy as np
from hypothesis import strategies as st

from mimica import Session, Settings
from mimica.analysis.audit import audit
from mimica.companion.play import play_recording
from mimica.data.pair_table import Mark, Pair, PairTable
from mimica.learners import ALWAYS_TRAINED, LEARNERS
from mimica.learners.base import TrainingSet
from mimica.util.errors import silent

EVERY_MODEL = [(learner, preset) for learner in ALWAYS_TRAINED for preset in ("default", "paper")]

HURT = {"health": 12.5, "gold": 40.0, "zone": "north", "armed": True}
RICH = {"health": 90.5, "gold": 180.0, "zone": "south", "armed": False}


def habit(state):
    if state["health"] < 30:
        return "Heal"
    return "Build" if state["gold"] >= 100 else "Wait"


def play(n=400, seed=0):
    """(state, action) rows of a player with one habit, and two features that do not matter."""
    rng = np.random.default_rng(seed)
    states = [
        {
            "health": round(float(rng.uniform(0, 100)), 1),
            "gold": float(rng.integers(0, 20) * 10),
            "zone": str(rng.choice(["north", "south", "east"])),
            "armed": bool(rng.integers(2)),
        }
        for _ in range(n)
    ]
    return [(state, habit(state)) for state in states]


def table_of(rows, marks=0):
    return PairTable.from_pairs([Pair(state, action, marks=marks) for state, action in rows])


def states_of(states):
    return table_of((state, "unread") for state in states)


def fit(learner, rows, preset="default", progress=silent, **settings):
    pairs = rows if isinstance(rows, PairTable) else table_of(rows)
    return LEARNERS[learner].fit(TrainingSet.of(pairs), Settings(preset=preset, **settings), progress)


def reinforce(model, rows):
    return model.reinforced(model.training.plus(table_of(rows, Mark.REINFORCEMENT.value), len(model.training)))


def session_of(rows, session=None, **settings):
    session = session or Session()
    for state, action in rows:
        session.add_pair(state, action)
    session.train()
    session.configure(**settings)
    return session


def write_log(path, rows):
    lines = (json.dumps({"state": state, "action": action}) + "\n" for state, action in rows)
    path.write_text("".join(lines), encoding="utf-8", newline="\n")
    return path


def answers(session, states=(HURT, RICH, {})):
    """Everything that each learner says about some states."""
    return [session.explain(state, learner).as_json() for learner in ALWAYS_TRAINED for state in states]


_EDGES = [0.0, -0.0, 5e-324, 1e-9, 0.12345, 0.12346, 1e16, 1e300, 1.79e308, -1.79e308, np.inf, -np.inf]
numbers = st.integers(-3, 6).map(float) | st.sampled_from(_EDGES) | st.floats(allow_nan=False)
_TYPED = {
    "x": st.none() | numbers,
    "y": st.integers(0, 3).map(float),
    "kind": st.sampled_from([None, "a", "b", "c", "true", "3"]),
    "flag": st.none() | st.booleans(),
}
awkward_rows = st.lists(
    st.tuples(st.fixed_dictionaries({}, optional=_TYPED), st.sampled_from("ABC")), min_size=4, max_size=30
)
awkward_states = st.lists(
    st.fixed_dictionaries(
        {},
        optional=_TYPED
        | {"y": numbers, "kind": _TYPED["kind"] | st.sampled_from(["unseen", "other"]), "extra": st.booleans()},
    ),
    min_size=1,
    max_size=6,
)


def shorten_paper_networks(patch):
    """The thesis's way takes seconds for each network, and tests fit hundreds. Another process would not share this."""
    patch.setattr("mimica.learners.network.training.MAX_EXAMPLES", 4000)
    patch.setattr("mimica.learners.network.training.MAX_EPOCHS", 150)


def party():
    """The lines of a log: a healer and a fighter in turn, and then 20 pairs that name no character."""
    lines = []
    for n in range(40):
        health = n * 2.5
        healer, fighter = {"mana": n % 7, "stance": "calm"}, {"rage": n % 5, "stance": "berserk"}
        lines += [
            {
                "character": "healer",
                "state": {"health": health} | healer,
                "action": "Heal" if health < 50 else "Follow",
            },
            {
                "character": "fighter",
                "state": {"health": health} | fighter,
                "action": "Attack" if health < 50 else "Block",
            },
        ]
    return lines + [{"state": {"health": 400 + 10 * n}, "action": "Dance"} for n in range(20)]


def predict(companion, pairs, learner="tree", turns=None):
    """Its action for each row, taken alone."""
    return companion.answers(pairs, learner, turns).texts()


def play_recorded(companion, pairs, learner="tree"):
    """Its action for each row, as each agent meets them in turn."""
    return play_recording(companion, pairs, learner).answers.texts()


def differing_decisions(session):
    return audit(session).differing
