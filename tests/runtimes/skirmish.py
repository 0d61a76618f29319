"""A made-up game, a companion that has been taught every kind of thing in it, and play that tries them all."""

import random

from mimica import Session
from mimica.learners.auto.choice import Choice, Recipe
from tests.runtimes.players import ask

ACTIONS = ("Wait", "Fire", "Reload", "Heal", "Build", "Flee")
AGENTS = (None, "Ann", "Bob", 7)
ZONES = ("north", "south", "7", "True")
DERIVED = ("enemy.x minus at.x", "change in health")
RECALLED = ("steps since the action changed", "seconds since the action changed", "action 3 steps ago")
STRANGE = {
    "health": [None, "12.5", " 1e1 ", "n/a", "high", True, -1e300, 1e300, "Infinity", "−∞", 3e-30, ""],
    "gold": [None, 5000, -3, "40", "4O", False, [1, 2]],
    "zone": [None, "moon", "NORTH", 7, 7.5, "7.0", True, False, "TRUE", "ünseen 🐉", "(1, 2)"],
    "armed": [None, 1, 0, 2, "TRUE", "0", "maybe"],
    "at": [None, [None, 2], "(1.5, -2)", "X=3 Y=0.7", "(X=-2,Y=1.5)", "(x=1, y=?)", {"x": 4}, 5, []],
    "enemy": [None, {}, "P=1 Y=2 R=3", {"x": None}, {"x": 99.5, "name": "orc"}],
}
JUDGED = [
    {"health": 80.5, "gold": 20, "zone": "south", "armed": False, "at": [1, 1], "enemy": {"x": 9}},
    {"health": 15.5, "gold": 60, "zone": "north", "armed": True, "at": [2.5, 0], "enemy": {"x": 8}},
    {"health": 70.1, "gold": 160, "zone": "7", "armed": False, "at": [3, 2], "enemy": {"x": 0.3}},
    {"gold": 40, "zone": "moon", "at": [5, 1], "enemy": {"x": 5.5}},
    {"health": 0.7, "gold": 0, "zone": "True", "armed": True, "at": [0.1, 0], "enemy": {"x": 0.3}},
]


def some_state(rng):
    return {
        "health": rng.randrange(1000) / 10,
        "gold": rng.randrange(10) * 20,
        "zone": rng.choice(ZONES),
        "armed": rng.random() < 0.5,
        "at": [rng.randrange(100) / 10, rng.randrange(3)],
        "enemy": {"x": rng.randrange(100) / 10},
        "frame": rng.randrange(10**6),
    }


def _choice(state, previous, rng):
    if previous == "Fire":
        return "Reload"
    if previous == "Build" and rng.random() < 0.6:
        return "Build"
    if state["health"] < 20:
        return "Heal" if rng.random() < 0.9 else "Flee"
    if state["armed"] and abs(state["enemy"]["x"] - state["at"][0]) < 2:
        return "Fire"
    return "Build" if rng.random() < state["gold"] / 600 else "Wait"


def recorded(pairs=240, seed=0):
    """A player who reloads after firing, keeps at building, and mostly waits."""
    rng, session, action = random.Random(seed), Session(), None
    for step in range(pairs):
        state = some_state(rng)
        action, context = _choice(state, action, rng), state["zone"] if rng.random() < 0.6 else None
        state |= {name: None for name in ("health", "zone") if rng.random() < 0.05}
        session.add_pair(state, action, t=step / 4, context=context)
    session.train()
    return session


def taught(pairs=240, **settings):
    session = recorded(pairs)
    session.configure(ignore=["frame"], derive=DERIVED, **settings)
    calm, hurt, rich, lost, dying = JUDGED
    session.approve(calm, "Wait", reach="gold < 40 and health > 70")
    session.reject(hurt, "Heal", instead="Flee", reach="health < 20 and zone = north")
    session.train()
    session.reject(rich, "Wait", reach="health > 60 and armed = false")
    session.reject(rich, "Build", reach="gold >= 140 and at.y = 2")
    session.reject(lost, "Wait", instead="Dance", reach="state")
    session.reject(dying, "Heal", instead="Fire")
    session.add_rule("never", "Fire", "armed = false")
    session.add_rule("always", "Flee", "change in health < -75")
    # These go on using their features after the learners have stopped.
    session.configure(derive=RECALLED)
    session.add_rule("always", "Taunt", "steps since the action changed >= 3 and action 3 steps ago = Wait")
    session.add_rule("never", "Build", "seconds since the action changed > 0.7 and zone = 7")
    session.configure(derive=DERIVED)
    session.add_rule("always", "Heal", "enemy.x minus at.x = 0.2")
    session.add_rule("pause", "Heal")
    session.edit_rule(session.add_rule("never", "Wait").id, on=False)
    return session


def voting(session):
    """Its companion, had `auto` chosen a vote of all four learners. Its own search may well choose one."""
    settings = {"k": 15, "by_stretch": False, "equalise": 0.5, "derive": [*DERIVED, *RECALLED, "previous action"]}
    recipe = Recipe(("tree", "knn", "bayes", "mlp"), session.settings).but(**settings)
    session.companion.models.adopt(Choice(recipe, 0, 0, ()))
    return session.companion


def script(companion, asks, seed=1):
    """Several agents, in states that are new, recorded, judged, repeated or strange."""
    rng, messages, state = random.Random(seed), [], {}
    for number in range(1, asks + 1):
        kind = rng.random()
        if kind < 0.05:
            state = rng.choice(JUDGED)
        elif kind < 0.15:
            state = companion.recorded.state(rng.randrange(companion.pair_count))
        elif kind > 0.2:
            state = some_state(rng)
            if kind > 0.65:
                state |= {
                    name: rng.choice(STRANGE[name]) for name in rng.sample(list(STRANGE), rng.choice([1, 1, 2, 6]))
                }
                state = {name: value for name, value in state.items() if value is not None or rng.random() < 0.5}
        more = {"agent": rng.choice(AGENTS), "t": number / 10 if rng.random() < 0.95 else None}
        if rng.random() < 0.15:
            more["allowed"] = rng.sample([*ACTIONS, "Dance", "Fly"], rng.randrange(7))
        messages.append(ask(state, **more))
        if (event := rng.random()) < 0.08:
            done = rng.choice([*ACTIONS, "Sing", 3])
            messages.append({"type": "did", "decision": max(number - rng.choice([0, 0, 0, 2]), 1), "action": done})
        elif event < 0.09:
            messages.append({"type": "episode", "agent": rng.choice(AGENTS)})
    return messages


def lull(asks, seed=2):
    """One companion's long wait, with now and then an enemy, or more gold than the player ever had."""
    rng, messages = random.Random(seed), []
    for number in range(1, asks + 1):
        state = some_state(rng) | {"gold": rng.choice([0, 40, 80, 900])}
        messages.append(ask(state if rng.random() < 0.15 else state | {"health": 90, "armed": False}))
        if rng.random() < 0.05:
            messages.append(
                {"type": "did", "decision": number, "action": rng.choice(["Fire", "Build", "Wait", "Heal"])}
            )
    return messages
