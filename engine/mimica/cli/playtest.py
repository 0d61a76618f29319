"""The command for a blind playtest's results."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from mimica.cli import printing
from mimica.cli.inputs import AsJson
from mimica.playtest import figures, tables
from mimica.playtest.analysis import analyse
from mimica.playtest.file import PlaytestFile
from mimica.playtest.results import QuestionResult, Results, VoteResult
from mimica.util.errors import MimicError

app = typer.Typer()


@app.command()
def playtest(
    playtest: Annotated[Path, typer.Argument(metavar="FILE.playtest", help="Made with Game > Blind playtest.")],
    answers: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write every answer and vote.")] = None,
    results: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write every estimate and test.")] = None,
    json: AsJson = False,
) -> None:
    """Say what a blind playtest's answers show.

    The playtest's own file is never changed. An existing CSV file is replaced.

    With --json it prints an object with these keys:

    - "title", "reading" and "cautions" give the results in words.
    - "finished", "unfinished" and "left_out" count participants. Only those who finished are in the results.
    - "questions" each have a "text", "strength" and "reading". Their "ratings" have a "variant", "counts" and "mean",
      and their "differences" a "variant", "minus", "mean" and "test".
    - "votes" each have a "text", "strength", "reading", "no_preference" and "test". Their "tallies" have a "variant",
      "votes", "share" and "test".

    A mean or a share has "n", "value", "low" and "high". A test has "name", "statistic", "df", "p", "p_small_sample"
    and "p_corrected". A strength is clear, hint, unclear or too few.
    """
    # On Windows and macOS, names that differ only in case are one file.
    if answers and results and str(answers.resolve()).casefold() == str(results.resolve()).casefold():
        raise MimicError(f"--answers and --results both name {answers}. Give each a file of its own.")
    file = PlaytestFile(playtest)
    outcome = analyse(file.playtest)
    wanted = ((answers, tables.answer_rows(file.playtest)), (results, tables.result_rows(outcome)))
    written = [(target, rows) for target, rows in wanted if target]
    for target, rows in written:
        tables.write_csv(rows, target, file.path)
    if json:
        printing.print_json(msgspec.to_builtins(outcome))
        return
    _print_results(outcome)
    for target, _ in written:
        print(f"Wrote {target}.")


def _print_results(outcome: Results) -> None:
    print("\n".join([outcome.title, outcome.reading, *outcome.cautions]))
    if not outcome.finished:
        return
    parts: list[VoteResult | QuestionResult] = [*outcome.votes, *outcome.questions]
    for part in parts:
        print(f"\n{part.text}\n  {part.reading}")
        if isinstance(part, QuestionResult):
            means = [(each.variant, str(each.mean.n), figures.estimate_words(each.mean)) for each in part.ratings]
            printing.print_table(("Variant", "People", "Mean, from −2 to +2 (95% interval)"), means)
        printing.print_table(figures.HEADER, figures.comparisons(part))
    print(f"\n{figures.METHODS}")
