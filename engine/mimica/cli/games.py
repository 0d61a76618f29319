"""The commands that play Mimic's own games."""

import statistics
from typing import Annotated, Any

import typer
from rich.console import Console

from mimica.cli import printing
from mimica.cli.inputs import AsJson
from mimica.core.wording import count, percent

app = typer.Typer()

TITLES = {"none": "None", "random": "Random", "paper": "The paper's", "mimic": "Mimic's"}


@app.command()
def simulate(
    seeds: Annotated[int, typer.Option(min=1, metavar="N", help="How many games each companion plays.")] = 20,
    first_seed: Annotated[int, typer.Option(min=0, metavar="N", help="For another set of games.")] = 0,
    json: AsJson = False,
) -> None:
    """Measure how long the base stands in the tower defence game, after its scripted player dies."""
    # Imported only now, so that other commands do not pay for them.
    from rich.progress import Progress

    from mimica.games import trials

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Playing", total=1)
        result = trials.simulate(
            range(first_seed, first_seed + seeds), lambda _, done: bar.update(task, completed=done)
        )
    if json:
        printing.print_json(result)
        return
    waits = percent(statistics.median(result["waiting"]["player"]))
    dies = f"dies at {trials.PLAYER_DIES_AT:.0f} s"
    print(f"Medians over {count(seeds, 'seed')}. The scripted player waits in {waits} of its pairs, and {dies}.")
    header = ("Companion", "Base stands", "Mimic's is", "Waits", "Mix like its teacher's", "Style told apart")
    printing.print_table(header, [_row(name, result) for name in trials.COMPANIONS])


def _row(name: str, result: dict[str, Any]) -> list[str]:
    median = result["median"][name]
    row = [TITLES[name], f"{median:.0f} s", "" if name == "mimic" else f"{result['median']['mimic'] / median:.2f}×"]
    if name == "none":
        return row
    shares = (percent(statistics.median(result[figure][name])) for figure in ("waiting", "likeness"))
    told = result["told_apart"][name]
    return [*row, *shares, f"{sum(told)} of {len(told)}" if told else ""]
