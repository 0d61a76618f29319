"""The answers and the results as tables, and as CSV."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from mimica.playtest.plan import NO_ANSWER, NO_VOTE, SCALE
from mimica.playtest.record import Playtest
from mimica.playtest.results import Estimate, Results, Test
from mimica.util.errors import MimicError
from mimica.util.files import atomic_write
from mimica.util.formulas import escape_formula

Row = Sequence[str | float | None]

ANSWERS = ("participant", "status", "kind", "question", "round", "code_name", "variant", "value", "answer")
ROUND = ("round_seconds", "round_trouble")
RESULTS = ("kind", "question", "variant", "minus", "n", "estimate", "low_95", "high_95")
TEST = ("test", "statistic", "df", "p", "p_small_sample", "p_corrected", "reading")


def answer_rows(playtest: Playtest) -> Iterator[Row]:
    """A header, and a row for every answer and vote, with the status that says whether it counts."""
    plan = playtest.plan
    yield (*ANSWERS, *ROUND)
    for each in playtest.participants.values():
        who, joined = (each.number, playtest.status(each)), each.joined
        met = [(r + 1, joined.code_names[r], plan.variants[variant].name) for r, variant in enumerate(joined.order)]
        for (round_, question), value in sorted(each.answers.items()):
            played, said = each.rounds[round_], NO_ANSWER if value is None else SCALE[value]
            yield *who, "statement", plan.questions[question], *met[round_], value, said, played.seconds, played.trouble
        for vote, chosen in sorted(each.votes.items()):
            choice = (None, None, None, None, NO_VOTE) if chosen is None else (*met[chosen], None, met[chosen][2])
            yield *who, "vote", plan.votes[vote], *choice, None, None


def _cells(estimate: Estimate, test: Test | None = None) -> Row:
    numbers = estimate.n, estimate.value, estimate.low, estimate.high
    if test is None:
        return *numbers, *[None] * len(TEST)
    return *numbers, test.name, test.statistic, test.df, test.p, test.p_small_sample, test.p_corrected, test.strength


def result_rows(results: Results) -> Iterator[Row]:
    yield (*RESULTS, *TEST)
    for question in results.questions:
        for rating in question.ratings:
            yield "mean", question.text, rating.variant, None, *_cells(rating.mean)
        for each in question.differences:
            yield "difference", question.text, each.variant, each.minus, *_cells(each.mean, each.test)
    for vote in results.votes:
        yield "split", vote.text, None, None, *_cells(Estimate(vote.tallies[0].share.n), vote.test)
        for tally in vote.tallies:
            yield "share", vote.text, tally.variant, None, *_cells(tally.share, tally.test)


def _guarded_cell(cell: str) -> str:
    """Guard a cell against running as a formula, after each semicolon too, where some spreadsheets begin a cell."""
    return ";".join(map(escape_formula, cell.split(";")))


def write_csv(rows: Iterable[Row], target: Path, playtest_file: Path) -> None:
    if target.suffix.lower() != ".csv":
        raise MimicError(f"A table's name must end in .csv, unlike {target.name}.")
    # Excel takes a file without the byte-order mark to be in the machine's old encoding.
    with atomic_write(target, [playtest_file]) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(
            [_guarded_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )
