"""What the Quality view shows, which comes in a part at a time."""

import math
from dataclasses import replace

import numpy as np

from mimic_gui.presenters.cells import Cell, Sheet, Tone
from mimic_gui.state.highlight import Highlight
from mimic_gui.state.quality import Quality
from mimic_gui.state.workspace import Workspace
from mimica.analysis.evaluation import Diagnostics, HoldoutResult
from mimica.analysis.evaluation.confusion import Confusion
from mimica.analysis.evaluation.findings import (
    MEASURES,
    REPEAT_BASELINE_NOTE,
    TEN_FOLD_NOTE,
    Finding,
    best_words,
    findings,
    small_test_words,
)
from mimica.analysis.evaluation.holdout import BASELINES
from mimica.data.wording import count, percent
from mimica.learners import AUTO, LEARNERS, TITLES
from mimica.learners.scoring import Scores


def findings_of(quality: Quality, learner: str) -> list[Finding]:
    result, more = quality.results[learner], quality.insights.get(learner)
    found = findings(result, more.curve if more else None)
    after_headline = 2 if small_test_words(result) else 1
    if learner == AUTO:
        found.insert(
            after_headline,
            Finding(f"For this test Auto chose afresh, from the earlier play. {result.holdout.trained.choice().what}"),
        )
    if len(quality.results) == len(LEARNERS):
        found.insert(after_headline, Finding(best_words(quality.results.values())))
    return found


def _score_row(name: Cell, scores: Scores | None, tone: Tone, bold: bool = False) -> list[Cell]:
    if scores is None:
        return [name, Cell(), *[Cell("…", "muted", "Not tested yet", right=True)] * len(MEASURES)]
    shares = (getattr(scores, measure) for measure in MEASURES)
    cells = [Cell("–" if math.isnan(share) else percent(share), tone, right=True, bold=bold) for share in shares]
    if scores.is_frozen and tone == "text":
        name = replace(name, text=f"{name.text} (repeats itself)")
    return [name, Cell(bar=scores.balanced_accuracy), *cells]


def scores_sheet(quality: Quality, acting: str) -> Sheet:
    """The learners in their usual order, and then what to hold them against."""
    tested, rows = quality.results[acting], []
    for learner, title in TITLES.items():
        result, acts = quality.results.get(learner), learner == acting
        name = Cell(title, "text" if acts else "accent", "It acts now." if acts else "Click to have it act.", bold=acts)
        rows.append(_score_row(name, result.scores if result else None, "text", acts))
    best = tested.holdout.companion.label(tested.actions[tested.best_single])
    tips = {
        "majority": f"Always {best}, which would match most often in this test.",
        "repeat_previous": REPEAT_BASELINE_NOTE,
    }
    rows += [_score_row(Cell(BASELINES[n], "muted", tips[n]), own, "muted") for n, own in tested.baselines.items()]
    if quality.wants_shuffled:
        rows.append(
            _score_row(Cell("Ten-fold, which flatters", "warn", TEN_FOLD_NOTE), quality.shuffled.get(acting), "warn")
        )
    return Sheet.of(
        [Cell("Learner"), Cell(), *(Cell(title, tip=tip, right=True) for title, tip in MEASURES.values())], rows
    )


def _name(workspace: Workspace, result: Confusion, code: int) -> str:
    return workspace.doc.label(result.actions[code]) if code < len(result.actions) else "no answer"


def confusion_words(workspace: Workspace, result: Confusion) -> str:
    asked = len(result.rows) + result.overruled
    is_sample = asked < np.count_nonzero(workspace.doc.timeline.played.teaches()) and not workspace.doc.is_live
    pairs = f"{'A sample of' if is_sample else 'All'} {count(asked, 'pair')}"
    but = f" but the {result.overruled:,} that you overruled" * bool(result.overruled)
    return f"{pairs}{but}, each answered without training on its part. Click a number to go there."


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
                name,
                action=actions[done],
                keep_end=True,
                tip=f"{name}: {count(total, 'pair')}. Click for those that it missed.",
            )
        ]
        for chosen in across:
            n, other = int(result.confusion[done, chosen]), _name(workspace, result, chosen)
            tip = f"The player did {name}, and it chose {other}: {n:,} of {count(total, 'pair')}."
            wash: tuple[Tone, float] = ("good" if done == chosen else "bad", n / total)
            row.append(Cell(f"{n:,}", tip=f"{tip} Click to go there.", right=True, wash=wash) if n else Cell(tip=tip))
        rows.append(row)
    heads = (
        Cell("" if actions[c] else "none", action=actions[c], tip=_name(workspace, result, c), right=True)
        for c in across
    )
    return Sheet.of([Cell("Player ↓   It chose →"), *heads], rows)


def cell_highlight(workspace: Workspace, result: Confusion, row: int, column: int) -> Highlight:
    """The pairs behind a cell of the confusion matrix. The first column stands for all of its row's misses."""
    down, across = confusion_axes(result)
    done = down[row]
    chosen = [across[column - 1]] if column else [code for code in across if code != done]
    pairs = np.sort(np.concatenate([result.rows[:0], *(result.rows_where(done, code) for code in chosen)]))
    instead = _name(workspace, result, chosen[0]) if column else "something else"
    title = f"It chose {instead} where the player did {_name(workspace, result, done)}"
    return Highlight(title, workspace.doc.timeline.pair_rows[pairs])


def mix_sheet(workspace: Workspace, result: HoldoutResult) -> Sheet:
    rows, most = [], max(max(result.mix(code)) for code in result.order)
    for code in result.order:
        action, (player, own) = result.holdout.actions[code], result.mix(code)
        row = [Cell(workspace.doc.label(action), action=action, keep_end=True)]
        for share in (player, own):
            row += [Cell(percent(share), right=True), Cell(bar=share / most, action=action)]
        rows.append(row)
    return Sheet.of([Cell("Action"), Cell("Player", right=True), Cell(), Cell("It", right=True), Cell()], rows)


def features_sheet(more: Diagnostics) -> Sheet:
    rows = []
    for feature, changed, lost in (weight for weight in more.features if weight.changed):
        matches = f"{abs(lost) * 100:.1f} points {'less' if lost >= 0 else 'more'}"
        tip = f"With {feature} shuffled, {percent(changed)} of its answers change, and it matches the player {matches}."
        bar = Cell(bar=changed / more.features[0].changed, tip=tip)
        rows.append((Cell(feature, tip=tip, keep_end=True), bar, Cell(percent(changed), "muted", tip, right=True)))
    return Sheet.of((Cell(),) * 3, rows)
