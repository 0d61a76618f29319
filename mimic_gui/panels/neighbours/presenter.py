"""The Neighbours panel's tables."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from mimic_gui.presenters.cells import Cell, Sheet, about_feature, in_full
from mimic_gui.state.workspace import Workspace
from mimica.analysis.timeline import NO_ROW
from mimica.companion import Companion
from mimica.data.values import Value
from mimica.data.wording import count, feature_value_words, percent, rounded, value_words
from mimica.learners.knn import AxisNeighbourEvidence, NeighbourEvidence

DISTANCE = Cell("Distance", tip="0 is the same state. Closer moments count for more.")
SAME_STATE = "The same state as this one. Where there are any such, only they vote."
SHARED = Cell(
    "Alike",
    tip="What made these moments the closest, the weightiest first. What is true of most moments is left out.",
    bold=True,
)
DIFFERENT = Cell("Differ", tip="What adds most to their distance from this moment.", bold=True)
WEIGHT = Cell("Weight", tip="The answer is the sum of each value times its weight.", right=True)
LEFT_OUT = (
    "It has no say in the number. A value with most of the weight, or one from this very state, stands alone. And of "
    "two ways of playing, such as left and right, only the heavier is averaged."
)


def neighbour_rows(workspace: Workspace, evidence: NeighbourEvidence, companion: Companion) -> list[int]:
    rows: list[int] = workspace.doc.timeline.rows_of(np.array(evidence.rows, int), companion).tolist()
    return rows


def neighbour_sheet(workspace: Workspace, evidence: NeighbourEvidence) -> Sheet:
    pairs, rows, timeline = evidence.model.training.pairs, [], workspace.doc.timeline
    reaction = workspace.shown.companion.reaction(workspace.shown.learner)
    later = f"What the player did {count(reaction, 'step')} later, which is the reaction time." * bool(reaction)
    farthest = float(evidence.distances.max(initial=0)) or 1.0
    for place, (row, action) in enumerate(
        zip(neighbour_rows(workspace, evidence, workspace.shown.companion), evidence.actions, strict=True)
    ):
        distance, shares, index = float(evidence.distances[place]), evidence.shares[place], evidence.indices[place]
        differing = [pairs.columns[c] for c in np.argsort(-shares, kind="stable")[:3] if shares[c] > 0]
        parts = [
            f"{c.name}: {_beside(c.value(index), evidence.state.get(c.name))} there, "
            f"{_beside(evidence.state.get(c.name), c.value(index))} here "
            f"({percent(shares[pairs.columns.index(c)] / distance)} of the distance)"
            for c in differing
        ]
        differs = Cell(f"same · {percent(evidence.votes[place])} of vote", "muted", SAME_STATE)
        if differing:
            most = differing[0]
            there = _beside(most.value(index), evidence.state.get(most.name))
            if most.name in (switches := workspace.doc.switches):
                there = feature_value_words(most.name, most.value(index), switches)
            sums = workspace.shown.sum_names
            differs = about_feature(f"{most.name}{' is' * (most.name in sums)} {there}", sums, "text", "\n".join(parts))
        taught = bool(evidence.model.training.reinforcement[index])
        when = (
            "★ yours"
            if taught
            else "removed"
            if row == NO_ROW
            else "this one"
            if row == workspace.selection.row and not workspace.selection.edits
            else timeline.when(row)
        )
        where = "A reinforcement pair, from one of your verdicts." if taught else f"{timeline.name(row).capitalize()}."
        is_gone = row == NO_ROW and not taught
        where = "Its log or live run has been removed since." if is_gone else f"{where} Click to go there."
        vote = f"Distance {distance:.6g}. It has {percent(evidence.votes[place])} of the vote."
        rows.append(
            (
                Cell(when, "warn" if taught else "accent", where),
                Cell(workspace.doc.label(action), tip="" if taught else later, action=action),
                Cell(bar=distance / farthest, tip=vote),
                Cell(
                    f"{distance:.2f}" if 0.01 <= distance < 100 else rounded(float(f"{distance:.1g}")),
                    "muted",
                    vote,
                    right=True,
                ),
                differs,
            )
        )
    done = Cell("Did next" if reaction else "Action", tip=later)
    sheet = Sheet.of((Cell("When"), done, DISTANCE, Cell(), Cell("Differs most in")), rows)
    return _with_values(without_bars(sheet), evidence) if isinstance(evidence, AxisNeighbourEvidence) else sheet


def _with_values(sheet: Sheet, evidence: AxisNeighbourEvidence) -> Sheet:
    """The sheet with each neighbour's number in place of its action, and its weight in place of the bar."""

    def cell(row: int, column: int) -> Cell:
        own, value, weight = sheet.cell(row, column), float(evidence.average.values[row]), float(evidence.votes[row])
        if column == 1:
            return replace(own, text=rounded(value), tone="text" if weight else "muted", tip=in_full(value))
        if column == 2:
            return Cell(percent(weight), right=True) if weight else Cell("left out", "muted", LEFT_OUT, right=True)
        return own

    return Sheet((sheet.header[0], Cell("Value"), WEIGHT, *sheet.header[3:]), sheet.length, cell)


def without_bars(sheet: Sheet) -> Sheet:
    """The same sheet for when the bars' column has no width, with its heading over the numbers."""
    return replace(sheet, header=(*sheet.header[:2], Cell(), replace(DISTANCE, right=True), sheet.header[4]))


def _beside(value: Value, other: Value) -> str:
    return value_words(value, [other] if isinstance(other, float) else [])


def resemblance_sheet(
    evidence: NeighbourEvidence, lines: int, sums: Mapping[str, str], fits: Callable[[Cell], bool]
) -> Sheet:
    """What the neighbours share with this state, and then where they differ, in so many lines."""
    (shared, differences), total = evidence.resemblance, len(evidence.indices)
    if not total:
        return Sheet.of((Cell(),) * 3, [(Cell(), Cell("It has no pairs to look in.", "muted"), Cell())])

    def fact(feature: str, words: str, tip: str) -> Cell:
        cell = about_feature(words, sums, "text", tip)
        return cell if feature in sums else replace(cell, keep_end=words.removeprefix(feature))

    alike, apart = [], []
    for each in shared:
        tip = (
            f"{each.words} here and in {each.neighbours} of the {count(total, 'closest moment')}.\n"
            f"That is true of about {percent(each.common)} of all the play that it learned from."
        )
        figure = Cell(f"{each.neighbours} of {total}", "muted", tip, right=True)
        alike.append((fact(each.feature, each.words, tip), figure))
    for other in differences:
        tip = (
            f"{other.words}.\nIt differs in {other.neighbours} of the {count(total, 'closest moment')}, "
            f"and makes up {percent(other.share)} of their distance from this one."
        )
        figure = Cell(f"{other.neighbours} of {total}", "muted", tip, right=True)
        full = fact(other.feature, other.words, tip)
        apart.append((full if fits(full) else fact(other.feature, other.brief, tip), figure))
    usual = "in nothing that stands out" if differences else "in all that it measures"
    alike = alike or [(Cell(usual, "muted", SHARED.tip), Cell())]
    apart = apart or [(Cell("in nothing that it measures", "muted", DIFFERENT.tip), Cell())]
    alike = alike[: max(lines - min(len(apart), lines // 2), 1)]
    apart = apart[: max(lines - len(alike), 1)]
    sections = ((SHARED, alike), (DIFFERENT, apart))
    rows = [(Cell() if place else title, *cells) for title, own in sections for place, cells in enumerate(own)]
    return Sheet.of((Cell(),) * 3, rows)
