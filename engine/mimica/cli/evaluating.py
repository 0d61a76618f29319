"""The command that measures the learners."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from mimica.analysis.evaluation import (
    DEFAULT_TEST_SHARE,
    Diagnostics,
    Holdout,
    HoldoutResult,
    cross_validate,
    diagnose,
    holdouts_of,
    with_parts,
)
from mimica.analysis.evaluation.findings import REPEAT_BASELINE_NOTE, TEN_FOLD_NOTE, best_words, findings, method_words
from mimica.analysis.evaluation.measures import MATCHES, AnyScores, brief_words, measures_of
from mimica.analysis.evaluation.overview import mean_scores, overview
from mimica.analysis.results import InPlay
from mimica.analysis.results.findings import interval_words
from mimica.analysis.timeline import Timeline, timeline_of
from mimica.cli import printing
from mimica.cli.inputs import (
    AsJson,
    CharacterName,
    PartName,
    Source,
    open_source,
    parse_part,
    warn,
    with_learning_flags,
)
from mimica.data.schema import Ints
from mimica.data.wording import percent, rounded, score_words
from mimica.flags import with_column_flags
from mimica.learners import AUTO, LEARNERS, require_learner
from mimica.readers.column_choices import ColumnChoices
from mimica.readers.suspects import CONSTANT, warnings_of
from mimica.session.summary import suspects_in

app = typer.Typer()

MOST_LISTED = 10

Results = dict[str, list[HoldoutResult]]
"""By learner: a result for each output, or for the one part that was asked for."""


@app.command()
@with_column_flags
@with_learning_flags
def evaluate(
    source: Source,
    choices: ColumnChoices,
    settings: dict[str, Any],
    holdout: Annotated[
        float,
        typer.Option(
            metavar="SHARE", help="The share of the pairs to test on, between 0 and 1. They are taken from the end."
        ),
    ] = DEFAULT_TEST_SHARE,
    learner: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Test just one, and add its mistakes, its learning curve and the features that matter: "
            f"{', '.join(LEARNERS)}. By default all are tested.",
        ),
    ] = None,
    part: PartName = None,
    ten_fold: Annotated[
        bool,
        typer.Option(
            "--ten-fold",
            help="Add the ten-fold figure that research papers give. It flatters, since it shuffles the rows.",
        ),
    ] = False,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """Score how like the player each learner is, on play that it has not learned from.

    It trains on the earlier pairs, and tests on the rest. If a game has scored the companion's episodes, those results
    come first.

    With --json it prints an object with these keys:

    - "learners" and "baselines" give each one's "accuracy", "balanced_accuracy" and "change_accuracy". The baselines
      are "majority" and "repeat_previous".
    - "trained_on" and "tested_on" count pairs.
    - "overruled" counts the tested pairs that your teaching overrules, and "as_corrected" has the scores with those as
      matches. Only the printed table, "says" and "best_single_action" go by these.
    - "details" has what each learner "says", the "best_single_action", the "mix" of actions, the "confusion" with the
      first "rows" of each cell, and its "change_rate" for each change of the player's. Auto has its "choice". --learner
      adds the "curve" and the "features".
    - "parts" has each part's "name", "kind", "learners", "baselines", "as_corrected" and "says". "together" has the
      same for several choices and buttons at once, or is null. An axis adds its "tolerance", within which an answer
      matches, and each of its scores adds "error", "balanced_error" and "change_error". With axes, the scores at the
      top are means over every axis, and the choices and buttons as one.
    - "ten_fold" has the "learners" and a "note", if it was asked for.
    - "in_play" has the results in play, and what it "says".

    Within "in_play", each of these is null if there is no play to go by:

    - "player", "mixed" and each of the "versions", latest last, are groups of episodes. A group has its "name",
      "change", "teaching", "episodes", "mean", "interval" and "outcomes", and whether it is "current".
    - "against_before" and "against_player" have the latest version's "gain", its "interval" and "within_luck".
    - "worst" has that episode's "outcome", its "row" or "decision", and what it had "never_seen".
    - "unfamiliar" has its "share" of the play, and "never_seen", where each item has "what", "share", "row" and
      "decision".

    Example: `mimica evaluate play.mimic --learner tree`
    """
    for name in (names := list(LEARNERS) if learner is None else [learner]):
        require_learner(name)
    session, companion = open_source(source, choices, settings, character, "look")
    if session.path:
        # A leak flatters the score, and a live game's pairs came in with no warnings.
        warn(list(warnings_of([each for each in suspects_in(companion, session.history) if each.reason != CONSTANT])))
    part = parse_part(part, companion)
    splits, problems = ([Holdout(companion.for_part(part), holdout)], []) if part else holdouts_of(companion, holdout)
    warn(problems)
    results = {name: [split.evaluate(name).for_part(part) for split in splits] for name in names}
    shuffled = {name: list(map(cross_validate, each)) for name, each in results.items() if ten_fold}
    diagnosis = diagnose(results[learner][0]) if learner and len(splits) == 1 else None
    timeline = timeline_of(companion, session.history)
    in_play = InPlay.of(session.history, companion, timeline, learner)
    if json:
        printing.print_json(_as_json(results, shuffled, diagnosis) | {"in_play": in_play.as_json(timeline)})
        return
    _print_in_play(in_play, timeline)
    if len(splits) > 1:
        _print_parts(results, shuffled)
        print("\nAdd --part NAME and --learner NAME for one part's mistakes, learning curve and features that matter.")
        return
    _print_scores([only for (only,) in results.values()], {name: only for name, (only,) in shuffled.items()})
    if results[names[0]][0].parts:
        print()
        _print_parts(results, {})
    if AUTO in names:
        printing.print_choice(splits[0].trained.choice(), "Auto, on the earlier play alone")
    if diagnosis:
        _print_details(results[names[0]][0], diagnosis)
    else:
        print("\nAdd --learner NAME for its mistakes, its learning curve and the features that matter.")


def _measures(scores: AnyScores) -> dict[str, float]:
    return {each.name: each.of(scores) for each in (*MATCHES, *measures_of(scores))}


def _mean_measures(scores: Sequence[AnyScores]) -> dict[str, float]:
    return _measures(mean_scores(scores))


def _as_json(results: Results, shuffled: dict[str, list[AnyScores]], diagnosis: Diagnostics | None) -> dict[str, Any]:
    first = next(iter(results.values()))
    baselines, holdout = [each.holdout.baselines for each in first], first[0].holdout
    by_part = [_part_as_json(same) for same in zip(*map(with_parts, results.values()), strict=True)]
    ten_fold = {"note": TEN_FOLD_NOTE, "learners": {name: _mean_measures(own) for name, own in shuffled.items()}}
    overruled = (each.holdout.rows[found.rows].tolist() for each in first if (found := each.holdout.overruling))
    return {
        "learners": {name: _mean_measures([r.as_recorded.scores for r in own]) for name, own in results.items()},
        "baselines": {name: _mean_measures([each[name] for each in baselines]) for name in baselines[0]},
        "overruled": len(set[int]().union(*overruled)),
        "as_corrected": {name: _mean_measures([each.scores for each in own]) for name, own in results.items()},
        "trained_on": holdout.first,
        "tested_on": max(len(each.rows) for each in first),
        "parts": [each for each in by_part if each["kind"]],
        "together": next((each for each in by_part if not each["kind"]), None),
        "details": {
            name: _details(own[0], diagnosis) if len(own) == 1 else {"says": [overview(own).words]}
            for name, own in results.items()
        },
    } | ({"ten_fold": ten_fold} if shuffled else {})


def _part_as_json(results: Sequence[HoldoutResult]) -> dict[str, Any]:
    """Every learner's scores for one part, or with no kind, for the choices and buttons together."""
    holdout = results[0].holdout
    parts = [holdout.part] if holdout.part else holdout.companion.output.parts
    return {
        "name": holdout.title,
        "kind": parts[0].kind.value if len(parts) == 1 else None,
        **({"tolerance": holdout.axis.tolerance} if holdout.axis else {}),
        "learners": {each.learner: _measures(each.as_recorded.scores) for each in results},
        "baselines": {name: _measures(scores) for name, scores in holdout.baselines.items()},
        "as_corrected": {each.learner: _measures(each.scores) for each in results},
        "says": {each.learner: [finding.words for finding in findings(each)] for each in results},
    }


def _details(result: HoldoutResult, diagnosis: Diagnostics | None) -> dict[str, Any]:
    sentences = [finding.words for finding in findings(result, diagnosis.curve if diagnosis else None)]
    best_single = {"action": result.best_single} | _measures(result.baselines["majority"])
    result = result.as_recorded
    actions = [*result.actions, None]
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
            | {"rows": _in_session(result, result.rows_where(done, chosen)[:MOST_LISTED])}
            for done, chosen, n in cells
        ],
    }
    if diagnosis:
        details["curve"] = [{"pairs": pairs} | _measures(scores) for pairs, scores in diagnosis.curve]
        details["features"] = [weight._asdict() for weight in diagnosis.features]
    if result.learner == AUTO:
        details["choice"] = result.holdout.trained.choice().as_json()
    return details


def _in_session(result: HoldoutResult, rows: Ints) -> list[int]:
    """A character's rows by the session's numbers, which are those that `--at` takes."""
    in_session: list[int] = result.holdout.companion.rows.all_in_session(rows).tolist()
    return in_session


def _row(name: str, scores: AnyScores) -> list[str]:
    return [name, *(each.words(scores) for each in measures_of(scores))]


def _header(first: str, result: HoldoutResult) -> list[str]:
    return [first, *(each.title for each in measures_of(result.scores))]


def _print_in_play(in_play: InPlay, timeline: Timeline) -> None:
    if in_play.results:
        print(*(each.words for each in in_play.findings), sep="\n")
        rows = [
            (g.title, f"{len(g.episodes):,}", score_words(g.mean, g.outcomes), interval_words(g))
            for g in in_play.results.listed(MOST_LISTED)
        ]
        printing.print_table(("", "Episodes", "Mean", "95% interval"), rows)
    at = f" See {timeline.name(in_play.worst_at.row)}." if in_play.worst_at else ""
    lines = in_play.worst_words + at, *(each.words for each in in_play.unfamiliar_findings), in_play.caveat
    print(*filter(None, lines), "", sep="\n")


def _print_scores(results: list[HoldoutResult], shuffled: dict[str, AnyScores]) -> None:
    header, titles = _header("", results[0]), results[0].holdout.baseline_titles
    frozen = "barely moves" if results[0].holdout.axis else "repeats itself"
    rows = [[*_row(LEARNERS[r.learner].title, r.scores), frozen * r.scores.is_frozen] for r in results]
    rows += [[*_row(titles[name], scores), ""] for name, scores in results[0].baselines.items()]
    print(method_words(results[0]))
    printing.print_table([*header, ""], rows)
    print(REPEAT_BASELINE_NOTE)
    if len(results) > 1:
        print(best_words(results))
    if shuffled:
        print(f"\n{TEN_FOLD_NOTE}")
        printing.print_table(header, [_row(LEARNERS[name].title, scores) for name, scores in shuffled.items()])


def _print_parts(results: Results, shuffled: dict[str, list[AnyScores]]) -> None:
    """A row for each part, and a column for each learner."""
    first, rows = next(iter(results.values())), []
    for same in zip(*map(with_parts, results.values()), strict=True):
        scores = [*(each.scores for each in same), *same[0].baselines.values()]
        rows.append([same[0].holdout.title, *map(measures_of(scores[0])[0].words, scores)])
    if len(first) > 1:
        print(method_words(max(first, key=lambda each: each.overruled)))
    printing.print_table(
        ["Part", *(name.replace("-", "-\n") for name in results), "Always\nthe same", "Repeat\nprevious"], rows
    )
    if len(first) > 1:
        print(
            "A number is how far an axis is off, on average and in its own units. A percentage is how often it matches."
        )
        print(REPEAT_BASELINE_NOTE)
        print(*(f"{LEARNERS[name].title}: {overview(own).words}" for name, own in results.items()), sep="\n")
    if shuffled:
        print(f"\n{TEN_FOLD_NOTE}")
        by_output = zip(first, *shuffled.values(), strict=True)
        printing.print_table(["Part", *shuffled], [[r.holdout.title, *map(brief_words, s)] for r, *s in by_output])


def _print_details(result: HoldoutResult, diagnosis: Diagnostics) -> None:
    print("", *(finding.words for finding in findings(result, diagnosis.curve)), "", sep="\n")
    (_print_ranges if result.holdout.axis else _print_actions)(result)
    print("\nLearning curve")
    printing.print_table(_header("Pairs", result), [_row(f"{n:,}", scores) for n, scores in diagnosis.curve])
    measure = measures_of(result.scores)[0]
    if weights := [(w.feature, measure.format(w.changed)) for w in diagnosis.features[:MOST_LISTED] if w.changed]:
        print("\nFeatures that matter")
        effect = "How far its answers move" if result.holdout.axis else "Answers that change"
        printing.print_table(("Feature", f"{effect} if it is shuffled"), weights)


def _print_actions(result: HoldoutResult) -> None:
    labels, rows = [*map(result.holdout.companion.label, result.actions), "no answer"], []
    for code in result.order:
        counts = result.confusion[code].tolist()
        confused = sorted(
            (other for other, n in enumerate(counts) if n and other != code), key=lambda other: -counts[other]
        )
        firsts = {other: _in_session(result, result.rows_where(code, other)[:1])[0] for other in confused[:3]}
        instead = (f"{labels[other]} {counts[other]:,} (row {row})" for other, row in firsts.items())
        matched = f"{counts[code]:,} of {sum(counts):,}"
        rows.append((labels[code], *map(percent, result.mix(code)), matched, ", ".join(instead)))
    printing.print_table(("Action", "Player", "Companion", "Matched", "Did instead"), rows)


def _print_ranges(result: HoldoutResult) -> None:
    rows = []
    for code in result.order:
        errors, places = result.errors[result.done == code], _in_session(result, result.rows[result.done == code])
        worst = (
            [rounded(errors.mean()), f"{rounded(errors.max())} (row {places[errors.argmax()]})"] if len(errors) else []
        )
        label = result.holdout.companion.label(result.actions[code])
        rows.append((label, *map(percent, result.mix(code)), *(worst or ["–", "–"])))
    printing.print_table(("Range", "Player", "Companion", "Off by", "At worst"), rows)
