"""Soni's comparison: bots that learned from one scripted player, beside a static script and chance."""

import contextlib
import itertools
import os
import shutil
import statistics
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from mimica.analysis.evaluation import Holdout, cross_validate
from mimica.client import Client
from mimica.games.hosting import hosted_client, in_parallel, managed_process
from mimica.games.shooter.arena import Arena
from mimica.games.shooter.encounter import State, range_of
from mimica.games.shooter.match import HELLO, Match, Pilot
from mimica.games.shooter.policies import ScriptedPlayer, mimic_policy, random_policy, static_script
from mimica.games.shooter.recorder import Action
from mimica.games.trials import mix_overlap
from mimica.learners.scoring import actions_before
from mimica.session import Session
from mimica.util.errors import Progress, silent

PRESETS = {"tree": "default", "mlp": "paper", "mlp-recurrent": "paper"}
"""The preset of each taught bot. The networks are the thesis's own."""
BOTS = ("script", "random", *PRESETS)
TEACHER = "teacher"
THESIS_ACCURACIES = {"mlp": 0.72, "mlp-recurrent": 0.94}
"""The thesis's ten-fold accuracies, on a person's play in another game."""
TICS_PER_STEP, TEACHERS_SEED = 2, 1_000_000

Encounters = list[list[tuple[State, Action]]]


class Outcome(NamedTuple):
    frags: int
    deaths: int
    encounters: Encounters


def play(mimic: Client, pilot: Pilot, seed: int, seconds: float) -> Outcome:
    with managed_process(lambda: Arena(seed), Arena.close) as arena:
        match = Match(mimic, arena, seed, pilot)
        while match.t < seconds:
            match.step(TICS_PER_STEP)
        match.hand_to(None)
        return Outcome(arena.sight.frags, arena.sight.deaths, match.encounters)


def _untaught_pilot(bot: str, seed: int) -> Pilot:
    return ScriptedPlayer(seed) if bot == TEACHER else static_script if bot == "script" else random_policy(seed)


def _play_bot(bot: str, seed: int, seconds: float, folder: Path) -> Outcome:
    with contextlib.ExitStack() as stack:
        if bot not in PRESETS:
            return play(stack.enter_context(Client(record_to=os.devnull)), _untaught_pilot(bot, seed), seed, seconds)
        session = Path(shutil.copy(folder / f"{bot}.mimic", folder / f"{bot}-{seed}.mimic"))
        mimic = stack.enter_context(hosted_client(session, HELLO, bot))
        return play(mimic, mimic_policy(mimic), seed, seconds)


def _accuracies(bot: str, folder: Path) -> tuple[float, float]:
    """A bot's accuracy on the teacher's last fifth, with its own previous choices, and by ten folds."""
    result = Holdout(Session.open(folder / f"{bot}.mimic").acting()).evaluate(bot)
    return result.scores.accuracy, cross_validate(result).accuracy


def _job(bot: str, seed: int | None, seconds: float, folder: Path) -> Outcome | tuple[float, float]:
    return _accuracies(bot, folder) if seed is None else _play_bot(bot, seed, seconds, folder)


def _teach(folder: Path, seed: int, seconds: float) -> Encounters:
    """Record the scripted player, and make a session of that for each taught bot."""
    with Client(record_to=(log := folder / "teacher.jsonl"), **HELLO) as recorder:
        training = play(recorder, ScriptedPlayer(seed), seed, seconds).encounters
    for bot, preset in PRESETS.items():
        with Session.open(folder / f"{bot}.mimic", create=True) as session:
            session.import_log(log)
            session.configure(preset=preset)
    return training


def interval(values: Sequence[float], among: int = 1) -> list[float] | None:
    """The mean's 95% confidence interval, which holds even if it is picked as the best `among` several."""
    if len(set(values)) < 2:
        return None
    margin = float(stats.t.ppf(1 - 0.025 / among, len(values) - 1) * stats.sem(values))
    return [statistics.mean(values) - margin, statistics.mean(values) + margin]


def predictability(encounters: Encounters) -> float:
    """How often a watcher guesses a choice from the range and the last one, having seen all the other choices."""
    followers: dict[object, Counter[Action]] = defaultdict(Counter)
    for choices in encounters:
        for (_, last), (state, action) in itertools.pairwise(choices):
            followers[last, range_of(state)][action] += 1
    right = 0.0
    for seen in followers.values():
        for action, times in seen.items():
            others = {each: seen[each] - (each == action) for each in Action}
            guesses = [each for each, n in others.items() if n == max(others.values())]
            right += times * (action in guesses) / len(guesses)
    return right / max(sum(each.total() for each in followers.values()), 1)


def _mix(encounters: Encounters) -> Counter[Action]:
    return Counter(action for choices in encounters for _, action in choices)


def duel(seeds: Sequence[int], seconds: float, teaching: float, progress: Progress = silent) -> dict[str, Any]:
    """Record the teacher for `teaching` seconds, then play every bot for `seconds` at each seed, and measure them."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        progress("Recording the scripted player", 0)
        # In a worker too, which ends its game if this process is killed.
        (training,) = in_parallel(_teach, [(folder := Path(name), TEACHERS_SEED + seeds[0], teaching)], silent)
        holdout = Holdout(Session.open(folder / "tree.mimic").acting())
        jobs: list[tuple[str, int | None]] = [(bot, None) for bot in reversed(PRESETS)]
        jobs += [(bot, seed) for bot in (*reversed(BOTS), TEACHER) for seed in seeds]
        done: dict[Any, Any] = dict(
            zip(jobs, in_parallel(_job, [(*job, seconds, folder) for job in jobs], progress), strict=True)
        )
    outcomes: dict[str, list[Outcome]] = {bot: [done[bot, seed] for seed in seeds] for bot in (*BOTS, TEACHER)}
    frags = {bot: [each.frags for each in own] for bot, own in outcomes.items()}
    deaths = {bot: [each.deaths for each in own] for bot, own in outcomes.items()}
    chosen = {bot: [choices for each in own for choices in each.encounters] for bot, own in outcomes.items()}
    later = [pair for choices in training for pair in choices][holdout.first :]
    matches = {bot: done[bot, None][0] for bot in PRESETS} | {"random": 1 / len(Action)}
    matches["script"] = statistics.mean(static_script(state, 0) == action for state, action in later)
    leads = {bot: [own - other for own, other in zip(frags[bot], frags["random"], strict=True)] for bot in PRESETS}
    return {
        "frags": {bot: frags[bot] for bot in BOTS},
        "deaths": {bot: deaths[bot] for bot in BOTS},
        "teacher": {"scripted": True, "pairs": len(holdout.pairs), "frags": frags[TEACHER], "deaths": deaths[TEACHER]},
        "seconds": seconds,
        "intervals": {
            figure: {bot: interval(values, len(leads) if by_bot is leads else 1) for bot, values in by_bot.items()}
            for figure, by_bot in (("frags", frags), ("deaths", deaths), ("lead_over_random", leads))
        },
        "likeness": {
            bot: {"choices": matches[bot], "mix": mix_overlap(_mix(training), _mix(chosen[bot]))} for bot in BOTS
        },
        "predictability": {bot: predictability(encounters) for bot, encounters in chosen.items()},
        "ten_fold": {bot: done[bot, None][1] for bot in PRESETS}
        | {"repeat_previous": float(np.mean(actions_before(holdout.pairs) == holdout.pairs.action.data))},
        "thesis_ten_fold": THESIS_ACCURACIES,
    }
