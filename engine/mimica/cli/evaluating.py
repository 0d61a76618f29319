"""The command that measures the learners."""

import math
from typing import Annotated, Any

import typer

from mimica.analysis.evaluation import DEFAULT_TEST_SHARE, Diagnostics, Holdout, HoldoutResult, cross_validate, diagnose
from mimica.analysis.evaluation.findings import (
    MEASURES,
    REPEAT_BASELINE_NOTE,
    TEN_FOLD_NOTE,
    best_words,
    findings,
    method_words,
)
from mimica.analysis.evaluation.holdout import BASELINES
from mimica.cli import printing
from mimica.cli.inputs import AsJson, Source, open_source, warn, with_learning_flags
from mimica.data.wording import percent
from mimica.flags import with_column_flags
from mimica.learners import AUTO, LEARNERS, require_learner
from mimica.learners.scoring import Scores
from mimica.readers.column_choices import ColumnChoices
from mimica.readers.suspects import CONSTANT, warnings_of
from mimica.session.summary import suspects_in

app = typer.Typer()

MOST_LISTED = 10


@app.command()
@with_column_flags
@with_learning_flags
def evaluate(
    source: Source,
    choices: ColumnChoices,
    settings: dict[str, Any],
    holdout: Annotated[
        float, typer.Option(metavar="SHARE", help="How much of the end to test on.")
    ] = DEFAULT_TEST_SHARE,
    learner: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"Just one, in detail: {', '.join(LEARNERS)}.")
    ] = None,
    ten_fold: Annotated[bool, typer.Option("--ten-fold", help="Add the ten-fold figure, which flatters.")] = False,
    json: AsJson = False,
) -> None:
    """Score how like the player each learner is, on later play that it has not seen."""
    for name in (names := list(LEARNERS) if learner is None else [learner]):
        require_learner(name)
    session, companion = open_source(source, choices, settings)
    if session.path:
        # A leak flatters the score, and a live game's pairs came in with no warnings.
        warn(list(warnings_of([each for each in suspects_in(companion, session.history) if each.reason != CONSTANT])))
    split = Holdout(companion, holdout)
    results = [split.evaluate(name) for name in names]
    shuffled = {result.learner: cross_validate(result) for result in results if ten_fold}
    diagnosis = None if learner is None else diagnose(results[0])
    if json:
        printing.print_json(_as_json(results, shuffled, diagnosis))
        return
    _print_scores(results, shuffled)
    if AUTO in names:
        printing.print_choice(split.trained.choice(), "Auto, on the earlier play alone")
    if diagnosis:
        _print_details(results[0], diagnosis)
    else:
        print("\nAdd --learner NAME for its mistakes, its learning curve and the features that matter.")


def _measures(scores: Scores) -> dict[str, float]:
    return {name: getattr(scores, name) for name in MEASURES}


def _as_json(
    results: list[HoldoutResult], shuffled: dict[str, Scores], diagnosis: Diagnostics | None
) -> dict[str, Any]:
    holdout, details = results[0].holdout, {result.learner: _details(result, diagnosis) for result in results}
    if AUTO in details:
        details[AUTO]["choice"] = holdout.trained.choice().as_json()
    ten_fold = {"note": TEN_FOLD_NOTE, "learners": {name: _measures(scores) for name, scores in shuffled.items()}}
    return {
        "learners": {result.learner: _measures(result.as_recorded.scores) for result in results},
        "baselines": {name: _measures(scores) for name, scores in holdout.baselines.items()},
        "overruled": int(holdout.overruled.sum()),
        "as_corrected": {result.learner: _measures(result.scores) for result in results},
        "trained_on": holdout.first,
        "tested_on": len(holdout.rows),
        "details": details,
    } | ({"ten_fold": ten_fold} if shuffled else {})


def _details(result: HoldoutResult, diagnosis: Diagnostics | None) -> dict[str, Any]:
    sentences = [finding.words for finding in findings(result, diagnosis.curve if diagnosis else None)]
    best_single = {"action": result.actions[result.best_single]} | _measures(result.baselines["majority"])
    result, actions = result.as_recorded, [*result.holdout.actions, None]
    cells = ((done, chosen, int(n)) for done in result.order for chosen, n in enumerate(result.confusion[done]) if n)
    details = {
        "says": sentences,
        "best_single_action": best_single,
        "change_rate": result.scores.change_rate,
        "mix": {
            actions[code]: dict(zip(("player", "companion"), result.mix(code), strict=True)) for code in result.order
        },
        "confusion": [
            {"player": actions[done], "companion": actions[chosen], "pairs": n}
            | {"rows": result.rows_where(done, chosen)[:MOST_LISTED].tolist()}
            for done, chosen, n in cells
        ],
    }
    if diagnosis:
        details["curve"] = [{"pairs": pairs} | _measures(scores) for pairs, scores in diagnosis.curve]
        details["features"] = [weight._asdict() for weight in diagnosis.features]
    return details


def _row(name: str, scores: Scores) -> list[str]:
    return [name, *("–" if math.isnan(share) else percent(share) for share in _measures(scores).values())]


def _print_scores(results: list[HoldoutResult], shuffled: dict[str, Scores]) -> None:
    header = ["", *(title for title, _ in MEASURES.values())]
    rows = [[*_row(LEARNERS[r.learner].title, r.scores), "repeats itself" * r.scores.is_frozen] for r in results]
    rows += [[*_row(BASELINES[name], scores), ""] for name, scores in results[0].baselines.items()]
    print(method_words(results[0]))
    printing.print_table([*header, ""], rows)
    print(REPEAT_BASELINE_NOTE)
    if len(results) > 1:
        print(best_words(results))
    if shuffled:
        print(f"\n{TEN_FOLD_NOTE}")
        printing.print_table(header, [_row(LEARNERS[name].title, scores) for name, scores in shuffled.items()])


def _print_details(result: HoldoutResult, diagnosis: Diagnostics) -> None:
    labels = [*map(result.holdout.companion.label, result.holdout.actions), "no answer"]
    print("", *(finding.words for finding in findings(result, diagnosis.curve)), sep="\n")
    rows = []
    for code in result.order:
        counts = result.confusion[code].tolist()
        confused = sorted(
            (other for other, n in enumerate(counts) if n and other != code), key=lambda other: -counts[other]
        )
        instead = (f"{labels[o]} {counts[o]:,} (row {result.rows_where(code, o)[0]})" for o in confused[:3])
        matched = f"{counts[code]:,} of {sum(counts):,}"
        rows.append((labels[code], *map(percent, result.mix(code)), matched, ", ".join(instead)))
    print()
    printing.print_table(("Action", "Player", "Companion", "Matched", "Did instead"), rows)
    print("\nLearning curve")
    printing.print_table(("Pairs", *(t for t, _ in MEASURES.values())), [_row(f"{n:,}", s) for n, s in diagnosis.curve])
    if weights := [(w.feature, percent(w.changed)) for w in diagnosis.features[:MOST_LISTED] if w.changed]:
        print("\nFeatures that matter")
        printing.print_table(("Feature", "Answers that change if it is shuffled"), weights)
