"""Made-up games whose actions have parts, companions taught every kind of thing in them, and play that tries it all."""

import math
import random

from mimica import Session
from mimica.companion.verdicts import draft_verdict
from mimica.data.conditions import OneOf, Range
from mimica.data.events import DRAFT, Rule
from mimica.data.reach import Branch, Reach
from tests.runtimes.players import ask

KEYS = ("w", "a", "Shift|L", "é")


def some_state(rng):
    return {"x": rng.randrange(-50, 50) / 10, "y": rng.randrange(4), "zone": rng.choice(["p", "q", "r", None])}


def _stick(state, rng):
    """At rest in the middle, and either way round in one zone."""
    if abs(state["x"]) < 1:
        return 0
    side = rng.choice([-1, 1]) if state["zone"] == "r" else 1
    return round(side * math.tanh(state["x"] / 2) + rng.gauss(0, 0.05), 4)


def _keys(state, rng):
    return rng.sample(held := [k for n, k in enumerate(KEYS) if (state["y"] == n) != (rng.random() < 0.15)], len(held))


def pad(state, rng):
    if rng.random() < 0.05:
        return "Respawn"
    move = {"x": _stick(state, rng), "y": round(state["y"] / 3 * rng.random(), 3)}
    weapon = rng.choice(["bow", "bow", "axe", "sling"])
    return {"move": move, "fire": state["x"] + rng.gauss(0, 1) > 1, "jump": rng.random() < 0.2, "weapon": weapon}


def sparse(state, rng):
    """What is at rest is left out, and an axis may have a word in place of its number."""
    action = {
        "steer": _stick(state, rng),
        "gas": "Brake" if state["y"] == 0 else rng.randrange(300),
        "horn": state["x"] > 3,
    }
    return {name: value for name, value in action.items() if value}


def lever(state, rng):
    return round(_stick(state, rng) / 5000, 10)


def joints(state, rng):
    return [_stick(state, rng), round(state["y"] + rng.random(), 2), round(rng.uniform(100, 101), 6)]


def mouse_and_keys(state, rng):
    return {
        "keys": _keys(state, rng),
        "look": [_stick(state, rng), round(rng.random(), 3)],
        "slot": str(rng.randrange(2, 5)),
    } | rng.choice([{}, {"duck": state["y"] > 1}])


def buttons(state, rng):
    return {
        "fire": state["x"] > 0,
        "pad": {"up": int(rng.random() < 0.3), "gear": rng.choice([1, 2.5, "07", "+3", "a|b"])},
    }


def held_keys(state, rng):
    return _keys(state, rng)


GAMES = (pad, sparse, lever, joints, mouse_and_keys, buttons, held_keys)


def recorded(game, pairs=150, **settings):
    rng, session = random.Random(0), Session()
    for step in range(pairs):
        state = some_state(rng)
        session.add_pair(state, game(state, rng), t=step / 4, context=state["zone"])
    session.train()
    session.configure(**settings)
    return session


def _conditions(rng):
    """Always with x under 2, so that the learner has some states to itself."""
    low = rng.randrange(-5, 0)
    others = (OneOf("zone", tuple(rng.sample("pqr", 2))), Range("y", 0, rng.randrange(1, 4)))
    return (Range("x", low, low + 3), *rng.sample(others, rng.choice([0, 1, 1])))


def _setting(part, rng, sign="="):
    if part.axis:
        return part.setting(rng.uniform(part.axis.low, part.axis.high) * rng.choice([0, 1, 1, 1, 1.1]), sign)
    return part.setting(rng.choice(part.values))


def taught(game, seed, **settings):
    """A session with verdicts and rules that overlap at random, and the states that were judged."""
    rng, session, judged = random.Random(seed), recorded(game, **settings), []
    layout = session.companion.layout
    for number in range(10):
        kind, state, part = rng.choice(["approve", "reject", "reject"]), some_state(rng), rng.choice(layout.parts)
        answer, is_whole = session.companion.decide_whole(state).action, rng.random() < 0.3

        def named(part=part, is_whole=is_whole):
            return rng.choice(session.companion.whole.actions) if is_whole else _setting(part, rng)

        action, other = named(), named()
        instead = other if kind == "reject" and other != action and rng.random() < 0.6 else None
        draft = draft_verdict(
            session.companion, kind, session.companion.parse_state(state), action, instead, within=answer
        )
        branches = (Branch(_conditions(rng), named(), rng.random() < 0.3) for _ in range(rng.randrange(3)))
        session.apply(draft.with_reach(Reach(_conditions(rng), (), tuple(branches) if kind == "reject" else ())))
        judged.append(state)
        if number == 5:
            session.train()
    for _ in range(5):
        kind, part = rng.choice(["always", "never", "never"]), rng.choice(layout.parts)
        sign = rng.choice("<>=") if part.axis and kind == "never" else "="
        session.apply(Rule(DRAFT, kind, _setting(part, rng, sign), _conditions(rng)))
    return session, judged


def _as_a_game_might(action, rng):
    """With its parts in another order, and now and then one left out."""
    if not isinstance(action, dict):
        return action
    names = rng.sample(list(action), max(len(action) - (rng.random() < 0.25), 1))
    return {name: _as_a_game_might(action[name], rng) for name in names}


def script(game, judged, asks, seed=1):
    rng, messages = random.Random(seed), []
    for number in range(1, asks + 1):
        state = rng.choice(judged) if judged and rng.random() < 0.1 else some_state(rng)
        state = state | rng.choice([{}, {}, {"x": rng.randrange(-600, 600) / 100}, {"x": None}, {"zone": "moon"}])
        more = {"agent": rng.choice([None, "Ann"]), "t": number / 10}
        if rng.random() < 0.25:
            more["allowed"] = [_as_a_game_might(game(some_state(rng), rng), rng) for _ in range(rng.randrange(7))]
        messages.append(ask(state, **more))
        if (event := rng.random()) < 0.2:
            done = _as_a_game_might(game(some_state(rng), rng), rng)
            messages.append({"type": "did", "decision": number, "action": done})
        elif event < 0.22:
            messages.append({"type": "episode", "agent": more["agent"]})
    return messages
