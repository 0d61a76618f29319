"""Measuring whether a companion helps, and whether it plays like its teacher."""

import contextlib
import statistics
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mimica.client import Client
from mimica.games.hosting import hosted_client, in_parallel
from mimica.games.tower_defence.match import HELLO, Match
from mimica.games.tower_defence.pieces import Action
from mimica.games.tower_defence.random_companion import RandomCompanion
from mimica.games.tower_defence.styles import STYLES, PlayerScript
from mimica.session import Session
from mimica.util.errors import Progress, silent

COMPANIONS = ("none", "random", "paper", "mimic")
TEACHERS = ("towers", "maze", "upgrades")
"""The scripted player's styles, which seeds take in turn."""
PLAYER_DIES_AT, LONGEST_GAME = 120.0, 1800.0


class Trial(NamedTuple):
    """How long the base stood, and how often the player and the companion did each action."""

    survival: float
    shown: Counter[Action]
    copied: Counter[Action]


def trial(companion: str, seed: int, style: str, **settings: Any) -> Trial:
    """Play one game of tower defence, in which the scripted player dies and leaves the base to the companion."""
    with contextlib.ExitStack() as stack:
        if companion in ("none", "random"):
            mimic: Client = stack.enter_context(RandomCompanion(seed))
        else:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)), "trial.mimic")
            with Session.open(path, create=True) as session:
                session.configure(preset="paper" if companion == "paper" else "default", **settings)
            mimic = stack.enter_context(hosted_client(path, HELLO))
        match = Match(mimic, seed, PlayerScript(STYLES[style], seed))
        match.most_companions, match.scene_every = int(companion != "none"), 0
        while not match.world.is_over and match.world.time < LONGEST_GAME:
            if match.world.time == PLAYER_DIES_AT:
                match.world.kill(match.player)
            match.step()
        return Trial(match.world.time, match.shown, match.copied)


def mix_overlap(one: Mapping[Any, float], other: Mapping[Any, float]) -> float:
    """The share that two mixes of actions have in common: 1 if they are the same, 0 if no action is in both."""
    totals = sum(one.values()) or 1, sum(other.values()) or 1
    return sum(min(one.get(action, 0) / totals[0], other.get(action, 0) / totals[1]) for action in one)


def _without_waits(mix: Counter[Action]) -> Counter[Action]:
    return mix - Counter({Action.WAIT: mix[Action.WAIT]})


def _told_apart(trials: Sequence[Trial], styles: Sequence[str]) -> list[bool]:
    """Whether each companion's actions, waits aside, are nearer to its own teacher's style than to any other."""
    taught = {
        style: sum((t.shown for t, s in zip(trials, styles, strict=True) if s == style), Counter[Action]())
        for style in styles
    }
    nearness = [
        {style: mix_overlap(_without_waits(each.copied), _without_waits(mix)) for style, mix in taught.items()}
        for each in trials
    ]
    return [
        all(near[own] > near[other] for other in near if other != own)
        for near, own in zip(nearness, styles, strict=True)
    ]


def simulate(seeds: Sequence[int], progress: Progress = silent) -> dict[str, Any]:
    """Play each kind of companion at each seed, and return the figures of `mimica simulate`."""
    styles = [TEACHERS[seed % len(TEACHERS)] for seed in seeds]
    jobs = [(companion, seed, style) for companion in COMPANIONS for seed, style in zip(seeds, styles, strict=True)]
    trials: dict[str, list[Trial]] = {companion: [] for companion in COMPANIONS}
    for (companion, _, _), result in zip(jobs, in_parallel(trial, jobs, progress), strict=True):
        trials[companion].append(result)
    helped = {name: trials[name] for name in COMPANIONS[1:]}
    medians = {name: statistics.median(each.survival for each in played) for name, played in trials.items()}
    waiting = {name: [_waiting_share(each.copied) for each in played] for name, played in helped.items()}
    return {
        "survival": {name: [each.survival for each in played] for name, played in trials.items()},
        "median": medians,
        "styles": styles,
        "likeness": {
            name: [mix_overlap(each.shown, each.copied) for each in played] for name, played in helped.items()
        },
        "waiting": waiting | {"player": [_waiting_share(each.shown) for each in trials["mimic"]]},
        "told_apart": {
            name: _told_apart(played, styles) if len(set(styles)) > 1 else None for name, played in helped.items()
        },
    }


def _waiting_share(mix: Counter[Action]) -> float:
    return mix[Action.WAIT] / (mix.total() or 1)
