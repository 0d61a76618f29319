"""Measuring whether a companion helps, and whether it plays like its teacher.

The waves, the rules, the allowed actions and the code that picks a cell are the same for every companion. For the
corrected one, the teacher goes down To review in other games, and judges by its own rules without the hesitation that
it has in play. It passes over what it would do at least one time in twenty.
"""

import contextlib
import statistics
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mimica.analysis.review import review
from mimica.client import Client
from mimica.games.hosting import TIMEOUT, hosted_client, in_parallel
from mimica.games.tower_defence.match import HELLO, Match
from mimica.games.tower_defence.pieces import Action
from mimica.games.tower_defence.random_companion import RandomCompanion
from mimica.games.tower_defence.styles import STYLES, PlayerScript, correction
from mimica.learners import DEFAULT_LEARNER
from mimica.session import Session
from mimica.util.errors import Progress, silent

COMPANIONS = ("none", "random", "paper", "mimic", "corrected")
TEACHERS = ("towers", "maze", "upgrades")
"""The scripted player's styles, which seeds take in turn."""
PLAYER_DIES_AT, LONGEST_GAME = 120.0, 1800.0
CORRECTIONS, MOST_PRACTICE_GAMES, PRACTICE_FROM = 10, 12, 1_000_000


class Trial(NamedTuple):
    """How long the base stood, and how often the player and the companion did each action."""

    survival: float
    shown: Counter[Action]
    copied: Counter[Action]
    corrections: int


def trial(companion: str, seed: int, style: str, **settings: Any) -> Trial:
    """Play one game of tower defence, in which the scripted player dies and leaves the base to the companion."""
    corrections = 0
    with contextlib.ExitStack() as stack:
        if companion in ("none", "random"):
            mimic: Client = stack.enter_context(RandomCompanion(seed))
        else:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)), "trial.mimic")
            with Session.open(path, create=True) as session:
                session.configure(preset="paper" if companion == "paper" else "default", **settings)
            mimic = stack.enter_context(hosted_client(path, HELLO))
            if companion == "corrected":
                with Session.open(path) as session:
                    corrections = practise(mimic, session, seed, style)
        match = _play(mimic, seed, style, LONGEST_GAME, companions=int(companion != "none"))
        return Trial(match.world.time, match.shown, match.copied, corrections)


def _play(mimic: Client, seed: int, style: str, seconds: float, companions: int = 1, teaches: bool = True) -> Match:
    match = Match(mimic, seed, PlayerScript(STYLES[style], seed))
    match.most_companions, match.scene_every, match.teaches = companions, 0, teaches
    while not match.world.is_over and match.world.time < seconds:
        if match.world.time == PLAYER_DIES_AT:
            match.world.kill(match.player)
        match.step()
    return match


def practise(mimic: Client, session: Session, seed: int, style: str) -> int:
    """Have the teacher correct a companion in games with other seeds than `seed`. Returns how many times it did.

    The play that the companion learned from for those games is then muted, so that only the verdicts carry over.
    """
    first = PRACTICE_FROM + seed * (MOST_PRACTICE_GAMES + 1)
    _play(mimic, first, style, PLAYER_DIES_AT, companions=0)
    mimic.episode()
    for game in range(1, MOST_PRACTICE_GAMES + 1):
        _play(mimic, first + game, style, LONGEST_GAME, teaches=False)
        mimic.episode()
        mimic.sync().wait(TIMEOUT)
        session.catch_up()
        while len(session.verdicts) < CORRECTIONS and _correct_one(session, style):
            pass
        if len(session.verdicts) == CORRECTIONS:
            break
    session.mute(rows=range(session.history.pair_count))
    return len(session.verdicts)


def _correct_one(session: Session, style: str) -> bool:
    """Give an Instead, with the proposed reach, at the first entry of To review where the teacher disagrees."""
    timeline = session.timeline()
    for item in review(session.acting(), timeline, DEFAULT_LEARNER):
        if not (item.action and (decided := timeline.decided(item.row))):
            continue
        state = timeline.state(item.row)
        if instead := correction(STYLES[style], state, decided.allowed or (), item.action):
            session.reject(state, item.action, instead=instead.value, decision=decided.number)
            return True
    return False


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
        "corrections": [each.corrections for each in trials["corrected"]],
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
