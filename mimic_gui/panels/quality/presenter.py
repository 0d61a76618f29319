"""What the Quality view shows, which comes in a part at a time."""

from dataclasses import replace

import numpy as np

from mimic_gui.presenters.cells import Cell, Sheet, Tone
from mimic_gui.state.highlight import Highlight
from mimic_gui.state.quality import Quality
from mimic_gui.state.workspace import Workspace
from mimica.analysis.evaluation import Diagnostics, HoldoutResult
from mimica.analysis.evaluation.confusion import Confusion
from mimica.analysis.evaluation.findings import (
    REPEAT_BASELINE_NOTE,
    TEN_FOLD_NOTE,
    best_words,
    findings,
    small_test_words,
    timeline_findings,
)
from mimica.analysis.evaluation.measures import AnyScores, Finding, brief_words, measures_of
from mimica.analysis.evaluation.overview import does_better, overview, saved_words
from mimica.analysis.played_through import played_title
from mimica.analysis.results import InPlay
from mimica.data.axes import Axis
from mimica.data.wording import count, listing, percent, rounded
from mimica.learners import AUTO, LEARNERS, TITLES

TOGETHER = "All but the axes"
NOT_YET = Cell("…", "muted", "Not tested yet", right=True)


def findings_of(
    results: dict[str, HoldoutResult], learner: str, more: Diagnostics | None, on_timeline: Confusion | None
) -> list[Finding]:
    """`results` are those of one part, by learner."""
    result = results[learner]
    found = findings(result, more.curve if more else None)
    after_headline = 2 if small_test_words(result) else 1
    if learner == AUTO:
        found.insert(
            after_headline,
            Finding(f"For this test Auto chose afresh, from the earlier play. {result.holdout.trained.choice().what}"),
        )
    if len(results) == len(LEARNERS):
        found.insert(after_headline, Finding(best_words(results.values())))
    return found + list(timeline_findings(result, on_timeline) if on_timeline else ())


def parts_words(workspace: Workspace, quality: Quality) -> str:
    names = [name for name in workspace.doc.layout.output_names if name not in quality.problems]
    results = [own for name in names if (own := quality.results.get((name, workspace.learner.active)))]
    return f"{overview(results).words} " * (0 < len(results) == len(names)) + "Click a part for its details."


def parts_sheet(workspace: Workspace, quality: Quality) -> tuple[Sheet, list[str]]:
    """The acting learner's score in each part beside the baselines', and the part that each row picks."""
    layout, pickable, rows, names = workspace.doc.layout, workspace.doc.pickable, [], []
    for output in layout.outputs.values():
        result = quality.results.get((output.name, workspace.learner.active))
        together = [""] * (len(output.parts) != 1)
        names_here = [part.name for part in output.parts]
        for name in (*names_here, *together) if layout.axes else (*together, *names_here):
            own = result and result.for_part(name)
            title = pickable.get(name, TOGETHER)
            waiting = (
                Cell("–", "muted", problem, right=True) if (problem := quality.problems.get(output.name)) else NOT_YET
            )
            cells = _part_cells(own) if own else [waiting] * 4
            tip = own.holdout.title if own else title
            rows.append([Cell(title, "accent" if name in pickable else "text", tip, keep_end=True), *cells])
            names.append(name)
    header = (
        ("It", "An axis's mean error in its own units, or how often a button or choice matches."),
        ("Fixed answer", "The score for always giving the same answer, whichever does best."),
        ("Its error", "How much less error it has than the fixed answer, or how much more."),
        ("Repeating", REPEAT_BASELINE_NOTE),
    )
    return Sheet.of([Cell("Part"), *(Cell(title, tip=tip, right=True) for title, tip in header)], rows), names


def _part_cells(result: HoldoutResult) -> list[Cell]:
    single, repeating = (
        Cell(measures_of(each)[0].words(each), "muted", right=True) for each in result.baselines.values()
    )
    saved = Cell(saved_words(result), "text" if does_better(result) else "warn", right=True)
    return [Cell(brief_words(result.scores), right=True), single, saved, repeating]


def _score_row(name: Cell, scores: AnyScores | None, tone: Tone, worst: float | None, bold: bool = False) -> list[Cell]:
    """For an axis, the bar is the error as a share of the `worst`."""
    if scores is None:
        return [name, Cell(), *[NOT_YET] * 3]
    measures = measures_of(scores)
    cells = [Cell(each.words(scores), tone, right=True, bold=bold) for each in measures]
    if scores.is_frozen and tone == "text":
        name = replace(name, text=f"{name.text} ({'repeats itself' if worst is None else 'barely moves'})")
    bar = scores.balanced_accuracy if worst is None else min(measures[0].of(scores) / (worst or 1), 1)
    return [name, Cell(bar=bar), *cells]


def scores_sheet(results: dict[str, HoldoutResult], acting: str, quality: Quality, part: str) -> Sheet:
    """The learners in their usual order, and then what to hold them against."""
    tested, rows = results[acting], []
    measures, every = measures_of(tested.scores), [*(r.scores for r in results.values()), *tested.baselines.values()]
    worst = max(map(measures[0].of, every)) if tested.holdout.axis else None
    for learner, title in TITLES.items():
        result, acts = results.get(learner), learner == acting
        name = Cell(
            title,
            "text" if acts else "accent",
            "This is the learner in use." if acts else "Click to use this learner.",
            bold=acts,
        )
        rows.append(_score_row(name, result.scores if result else None, "text", worst, acts))
    titles = tested.holdout.baseline_titles
    tips = {"majority": f"That is {tested.always_words}.", "repeat_previous": REPEAT_BASELINE_NOTE}
    rows += [_score_row(Cell(titles[n], "muted", tips[n]), own, "muted", worst) for n, own in tested.baselines.items()]
    if quality.wants_shuffled:
        name = Cell("Ten-fold, which flatters", "warn", TEN_FOLD_NOTE)
        rows.append(_score_row(name, quality.shuffled.get((part, acting)), "warn", worst))
    return Sheet.of([Cell("Learner"), Cell(), *(Cell(each.title, tip=each.tip, right=True) for each in measures)], rows)


def _name(workspace: Workspace, result: Confusion, code: int) -> str:
    return workspace.doc.label(result.actions[code]) if code < len(result.actions) else "no answer"


def _short(workspace: Workspace, result: Confusion, label: str) -> str:
    """A range without its axis's name, which every row would repeat."""
    return label.removeprefix(f"{workspace.doc.output.title} ") if result.are_ranges else label


def confusion_words(workspace: Workspace, result: Confusion) -> str:
    asked = len(result.rows) + result.overruled
    is_sample = asked < np.count_nonzero(workspace.doc.timeline.played.teaches()) and not workspace.doc.is_live
    pairs = f"{'A sample of' if is_sample else 'All'} {count(asked, 'pair')}"
    but = f" but the {result.overruled:,} that you overruled" * bool(result.overruled)
    how = "each taken alone, by a companion that had not learned from it"
    return f"{pairs}{but}, as on the timeline: {how}. Click a number to go there."


def confusion_axes(result: Confusion) -> tuple[list[int], list[int]]:
    """The player's actions, and the companion's."""
    unanswered = [len(result.actions)] * bool(result.confusion[:, -1].any())
    return [code for code in result.order if result.confusion[code].any()], [*result.order, *unanswered]


def confusion_sheet(workspace: Workspace, result: Confusion) -> Sheet:
    (down, across), actions, rows = confusion_axes(result), [*result.actions, None], []
    for done in down:
        name, total = _name(workspace, result, done), int(result.confusion[done].sum())
        row = [
            Cell(
                _short(workspace, result, name),
                action=actions[done],
                keep_end=True,
                tip=f"{name}: {count(total, 'pair')}. Click for those that it missed.",
            )
        ]
        for chosen in across:
            n, other = int(result.confusion[done, chosen]), _name(workspace, result, chosen)
            tip = f"The player did {name}, and it chose {other}: {n:,} of {count(total, 'pair')}."
            wash: tuple[Tone, float] = (_tone(workspace.doc.timeline.pairs.axis, done, chosen), n / total)
            row.append(Cell(f"{n:,}", tip=f"{tip} Click to go there.", right=True, wash=wash) if n else Cell(tip=tip))
        rows.append(row)
    heads = (
        Cell("" if actions[c] else "none", action=actions[c], tip=_name(workspace, result, c), right=True)
        for c in across
    )
    return Sheet.of([Cell("Player ↓   It chose →"), *heads], rows)


def _tone(axis: Axis | None, done: int, chosen: int) -> Tone:
    """An answer in a range that comes close to the player's may be no miss, so it is not shown as one."""
    low, high = sorted((done, chosen))
    if low == high:
        return "good"
    is_close = axis and high <= len(axis.edges) and axis.edges[high - 1] - axis.edges[low] <= axis.tolerance
    return "muted" if is_close else "bad"


def cell_highlight(workspace: Workspace, result: Confusion, row: int, column: int) -> Highlight:
    """The pairs behind a cell of the confusion matrix. The first column stands for all of its row's misses."""
    down, across = confusion_axes(result)
    done = down[row]
    chosen = [across[column - 1]] if column else [code for code in across if code != done]
    pairs = np.sort(np.concatenate([result.rows[:0], *(result.rows_where(done, code) for code in chosen)]))
    instead = _name(workspace, result, chosen[0]) if column else "something else"
    title = f"It chose {instead} where the player did {_name(workspace, result, done)}"
    return Highlight(title, workspace.doc.timeline.pair_rows[pairs])


def mix_words(result: HoldoutResult) -> str:
    """What the mix counts. Beside it is the matrix of the timeline's answers, which may be quite unlike it."""
    words = f"In the test's {count(len(result.rows), 'pair')}"
    words += ", with the player as you corrected them." if result.overruled else "."
    if share := float(result.by_habit.mean()):
        lane = played_title(result.holdout.trained, result.learner)
        where = (
            ", which the timeline leaves out" if result.holdout.companion.layout.axes else f": see the lane “{lane}”"
        )
        words += f" Habits chose {percent(share)}{where}."
    return words


def mix_sheet(workspace: Workspace, result: HoldoutResult) -> Sheet:
    rows, most = [], max(max(result.mix(code)) for code in result.order)
    for code in result.order:
        action, (player, own) = result.actions[code], result.mix(code)
        row = [Cell(_short(workspace, result, workspace.doc.label(action)), action=action, keep_end=True)]
        for share in (player, own):
            row += [Cell(percent(share), right=True), Cell(bar=share / most, action=action)]
        rows.append(row)
    return Sheet.of(
        [
            Cell("Range" if result.are_ranges else "Action"),
            Cell("Player", right=True),
            Cell(),
            Cell("It", right=True),
            Cell(),
        ],
        rows,
    )


def features_sheet(more: Diagnostics, result: HoldoutResult) -> Sheet:
    rows, measure = [], measures_of(result.scores)[0]
    for feature, changed, lost in (weight for weight in more.features if weight.changed):
        matches = f"{abs(lost) * 100:.1f} points {'less' if lost >= 0 else 'more'}"
        tip = f"With {feature} shuffled, {percent(changed)} of its answers change, and it matches the player {matches}."
        if result.holdout.axis:
            off = f"{rounded(abs(lost))} {'further from' if lost >= 0 else 'nearer to'}"
            tip = f"With {feature} shuffled, its answers move by {rounded(changed)}, and are {off} the player's."
        bar = Cell(bar=changed / more.features[0].changed, tip=tip)
        rows.append(
            (Cell(feature, tip=tip, keep_end=True), bar, Cell(measure.format(changed), "muted", tip, right=True))
        )
    return Sheet.of((Cell(),) * 3, rows)


def summary_of(in_play: InPlay) -> list[Finding]:
    """At most three lines: the results, how much of its play is unfamiliar, and that a match is not proof."""
    lines = []
    if in_play.results.latest:
        first, *rest = in_play.findings[: 1 + bool(in_play.results.before or in_play.results.player)]
        lines.append(Finding(" ".join(each.words for each in (first, *rest)), (rest or [first])[0].tone))
    if play := in_play.unfamiliar:
        gaps = f" It has never seen {listing([gap.words for gap in play.gaps], 'or')}." * bool(play.gaps)
        lines.append(Finding(play.words + gaps, "warn" if play.is_notable else "text"))
    return lines + [Finding(in_play.caveat, "warn")] * bool(in_play.caveat)
