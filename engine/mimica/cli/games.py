"""The commands that play games: Mimic's own, and Gymnasium's."""

import contextlib
import statistics
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import typer

from mimica.cli import printing
from mimica.cli.inputs import (
    AsJson,
    CharacterName,
    LearnerName,
    Source,
    open_source,
    with_learning_flags,
)
from mimica.data.wording import count, percent, rounded
from mimica.flags import with_column_flags
from mimica.games import gym
from mimica.learners import DEFAULT_LEARNER
from mimica.readers.column_choices import ColumnChoices
from mimica.util.errors import MimicError, Progress

app = typer.Typer()

COMPANION_TITLES = {
    "none": "None",
    "random": "Random",
    "paper": "The paper's",
    "mimic": "Mimic's",
    "corrected": "Mimic's, corrected",
}
BOT_TITLES = {
    "script": "Static script",
    "random": "Random",
    "tree": "Tree",
    "mlp": "Feedforward",
    "mlp-recurrent": "Recurrent",
}


@contextlib.contextmanager
def _progress() -> Iterator[Progress]:
    import rich.progress
    from rich.console import Console

    console = Console(stderr=True)
    with rich.progress.Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Playing", total=1)
        yield lambda stage, done: bar.update(task, description=stage, completed=done)


@app.command()
@with_column_flags
@with_learning_flags
def play(
    source: Source,
    choices: ColumnChoices,
    settings: dict[str, Any],
    game_id: Annotated[str, typer.Option("--gym", metavar="ID", help=f"The game, such as {gym.LANDER}.")],
    episodes: Annotated[int, typer.Option(min=1, metavar="N", help="How many episodes to play.")] = gym.EPISODES,
    first_seed: Annotated[
        int, typer.Option(min=0, metavar="N", help="The first episode's seed. Change it for other episodes.")
    ] = gym.FIRST_SEED,
    learner: LearnerName = DEFAULT_LEARNER,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """Let the companion play a Gymnasium game, and give each episode's total reward.

    It plays with its verdicts and rules, and needs no display. SOURCE is never changed.

    With --json it prints the episodes' "outcomes".

    Example: `mimica play lander.mimic --gym LunarLander-v3`
    """
    if problem := gym.install_hint():
        raise MimicError(problem)
    from mimica.games import gym_play

    _, companion = open_source(source, choices, settings, character, "ask")
    seeds = range(first_seed, first_seed + episodes)
    with _progress() as progress:
        outcomes = gym_play.play(companion, learner, game_id, seeds, progress)
    if json:
        printing.print_json({"outcomes": outcomes})
        return
    rows = [[str(seed), rounded(outcome)] for seed, outcome in zip(seeds, outcomes, strict=True)]
    printing.print_table(("Seed", "Return"), rows)
    print(f"The mean over {count(episodes, 'episode')} is {rounded(statistics.fmean(outcomes))}.")


@app.command()
def simulate(
    seeds: Annotated[int, typer.Option(min=1, metavar="N", help="How many games each companion plays.")] = 12,
    first_seed: Annotated[
        int, typer.Option(min=0, metavar="N", help="The first game's seed. Change it for other games.")
    ] = 0,
    json: AsJson = False,
) -> None:
    """Measure how much each kind of companion helps in the tower defence game.

    It times how long the base stands after the scripted player dies. Each seed takes about twelve seconds on two cores.

    With --json, "survival" has the seconds for each seed under "none", "random", "paper", "mimic" and "corrected", and
    "median" sums them up. For each seed it also gives the "styles", the number of "corrections", the "likeness" of the
    mix of actions to the teacher's, the share of "waiting", and whether the style was "told_apart".
    """
    from mimica.games import trials

    with _progress() as progress:
        result = trials.simulate(range(first_seed, first_seed + seeds), progress)
    if json:
        printing.print_json(result)
        return
    waits = percent(statistics.median(result["waiting"]["player"]))
    dies = f"dies at {trials.PLAYER_DIES_AT:.0f} s"
    print(f"Medians over {count(seeds, 'seed')}. The scripted player waits in {waits} of its pairs, and {dies}.")
    header = ("Companion", "Base stands", "Against none", "Waits", "Mix like its teacher's", "Style recognised")
    printing.print_table(header, [_row(name, result) for name in trials.COMPANIONS])
    given = count(statistics.median_low(result["corrections"]), "correction")
    print(f"The last had {given} from its teacher, in other games, at moments that To review picked.")


def _row(name: str, result: dict[str, Any]) -> list[str]:
    median = result["median"][name]
    row = [
        COMPANION_TITLES[name],
        f"{median:.0f} s",
        "" if name == "none" else f"{median / result['median']['none']:.2f}×",
    ]
    if name == "none":
        return row
    shares = (percent(statistics.median(result[figure][name])) for figure in ("waiting", "likeness"))
    told_apart = result["told_apart"][name]
    return [*row, *shares, f"{sum(told_apart)} of {len(told_apart)}" if told_apart else ""]


@app.command()
def duel(
    seeds: Annotated[int, typer.Option(min=1, metavar="N", help="How many matches each bot plays.")] = 5,
    first_seed: Annotated[
        int,
        typer.Option(
            min=0, metavar="N", help="The first match's seed. Change it for another teacher and other matches."
        ),
    ] = 0,
    seconds: Annotated[
        int, typer.Option(min=5, metavar="N", help="The length of a match, in seconds of game time.")
    ] = 90,
    teach: Annotated[
        int, typer.Option(min=30, metavar="N", help="For how many seconds of game time the teacher is recorded.")
    ] = 360,
    json: AsJson = False,
) -> None:
    """Teach bots from a scripted player in ViZDoom, and compare them with a fixed script and a random bot.

    With --json it prints these keys. The bots are "script", "random", "tree", "mlp" and "mlp-recurrent".

    - "frags" and "deaths" have each bot's number for each seed. "teacher" has the scripted player's, and its "pairs".
    - "intervals" has the 95% intervals of "frags", "deaths" and "lead_over_random", or null if every seed gave the
      same. That of the lead allows for picking the best of three.
    - "likeness" has the shares of the same "choices" and the same "mix". "predictability" is how often a watcher
      guesses right.
    - "ten_fold" and "thesis_ten_fold" have each learner's accuracy, and that of "repeat_previous".
    """
    from mimica.games import shooter

    if problem := shooter.install_hint():
        raise MimicError(problem)
    from mimica.games import duel

    with _progress() as progress:
        result = duel.duel(range(first_seed, first_seed + seeds), seconds, teach, progress)
    if json:
        printing.print_json(result)
        return
    teacher, intervals = result["teacher"], result["intervals"]
    print(
        f"The teacher was scripted, not a person. The bots learned from {count(teacher['pairs'], 'pair')} of its play."
    )
    print(f"Means over {count(seeds, 'match', 'matches')} of {seconds} s{', with 95% intervals' * (seeds > 1)}.\n")
    rows = [
        [
            title,
            *(_mean_words(result[n][bot], intervals[n][bot]) for n in ("frags", "deaths")),
            *map(percent, (*result["likeness"][bot].values(), result["predictability"][bot])),
        ]
        for bot, title in BOT_TITLES.items()
    ]
    own = [_mean_words(teacher[n], intervals[n]["teacher"]) for n in ("frags", "deaths")]
    rows.append(["The teacher", *own, "", "", percent(result["predictability"]["teacher"])])
    printing.print_table(("Bot", "Frags", "Deaths", "Same choice", "Same mix", "Predictable"), rows)
    print(f"\n{_lead_sentence(result)}\n")
    thesis, titles = result["thesis_ten_fold"], BOT_TITLES | {"repeat_previous": "Repeat the previous action"}
    rows = [
        [titles[n], percent(own), percent(thesis[n]) if n in thesis else ""] for n, own in result["ten_fold"].items()
    ]
    printing.print_table(("Ten-fold accuracy", "Here", "The thesis, on a person's play"), rows)


def _mean_words(values: Sequence[float], interval: Sequence[float] | None) -> str:
    return f"{statistics.mean(values):.1f}" + (f" ± {(interval[1] - interval[0]) / 2:.1f}" if interval else "")


def _lead_sentence(result: dict[str, Any]) -> str:
    """A sentence on how far the best taught bot leads the random one."""
    frags, intervals = result["frags"], result["intervals"]["lead_over_random"]
    best = max(intervals, key=lambda bot: sum(frags[bot]))
    leads = [own - other for own, other in zip(frags[best], frags["random"], strict=True)]
    if sum(leads) <= 0:
        return "No taught bot scored more than the random one."
    is_clear = intervals[best] and intervals[best][0] > 0
    doubt = "" if is_clear else " That could be luck: more seeds would tell."
    lead = _mean_words(leads, intervals[best])
    return f"The best taught bot, {BOT_TITLES[best]}, leads the random one by {lead} frags.{doubt}"
