"""The Bayes panel's tables."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from mimic_gui.presenters.cells import Cell, Sheet, about_feature
from mimic_gui.presenters.ranges import first_heading
from mimic_gui.state.workspace import Workspace
from mimica.data.switches import Switches
from mimica.data.wording import feature_value_words, percent, signed
from mimica.learners.bayes import BayesEvidence
from mimica.learners.bayes_reasons import PRIOR, Leftover, Reason, figures, fold

Key = tuple[int, ...]
"""The places of a group's features."""
REST_KEY: Key = (-1, -1)
REST = "The smaller reasons, for the first action and against it. The bar is their sum. Click to see each."
RANKING_HEADER = (
    Cell(),
    Cell("ln p", tip="The log-probability: ln prior plus every feature's term. Nearer to 0 is better.", right=True),
    Cell("Share", tip="Its share of the total score. Bayes is overconfident, so this is not a chance.", right=True),
)


def ordered_actions(evidence: BayesEvidence) -> list[str]:
    """The ranked actions, then those that were ruled out or did not place."""
    return list(dict.fromkeys([*(e.action for e in evidence.ranked), *evidence.model.training.pairs.action_counts()]))


def _log(number: float, places: int = 2) -> str:
    return signed(number, places).removeprefix("+")


def ranking_sheet(workspace: Workspace, evidence: BayesEvidence) -> Sheet:
    shares, rows = dict(evidence.ranked), []
    for action in ordered_actions(evidence):
        total, name = float(evidence.totals[evidence.code(action)]), Cell(workspace.doc.brief(action), action=action)
        if action in shares:
            # A ranked action is never impossible, though its share may be too small for a float.
            shown = min(max(shares[action], 1e-9), 1 - 1e-9 * (len(shares) > 1))
            bar, share = Cell(bar=shares[action], action=action), Cell(percent(shown), right=True)
        elif total == -math.inf:
            bar, share = Cell("probability zero", "muted", "It was never done with one of these exact values."), Cell()
        else:
            bar, share = Cell("not in the best five", "muted"), Cell()
        rows.append((name, bar, Cell(_log(total, 1), "muted", f"{total:.6f}", right=True), share))
    return Sheet.of((first_heading(workspace), *RANKING_HEADER), rows)


class Contrast(NamedTuple):
    """Why one action beats another, as a sheet."""

    sheet: Sheet
    keys: list[Key | None]
    """For each row that can be opened: what it is known by."""


def contrast_sheet(
    workspace: Workspace, evidence: BayesEvidence, action: str, other: str, most: int, opened: Container[Key]
) -> Contrast:
    """The strongest reasons and then the rest, which add up to the gap. An `opened` row has its parts under it."""
    (shown, rest), terms = fold(evidence.reasons(action, other), most), evidence.contrast(action, other)[1]
    sizes = [abs(rest.amount), *(abs(each.amount) for each in shown)]
    widest = max(filter(math.isfinite, sizes), default=0) or 1.0
    label, sums, rows, keys = workspace.doc.label, workspace.shown.sum_names, [], []

    def bar(amount: float) -> Cell:
        favoured, against = (action, other) if amount > 0 else (other, action)
        if not math.isfinite(amount):
            if math.isnan(amount):
                return Cell("neither", "muted", "These rule out both actions.")
            return Cell("never", "muted", f"{label(against)} was never done with this, so it is ruled out.", against)
        return Cell(
            bar=min(max(amount / widest, -1), 1), action=favoured, centred=True, tip=f"Favours {label(favoured)}"
        )

    def name(reason: Reason) -> Cell:
        if not reason.how:
            return about_feature(reason.title, sums, "text")
        lead = evidence.model.training.pairs.columns[reason.places[0]].name
        title = reason.title.replace(lead, sums[lead], 1) if lead in sums else reason.title
        ending = reason.title.removeprefix(lead) if lead in sums else True
        return Cell(title, tip=f"{reason.words}.\n{reason.how} Click to see each.", keep_end=ending)

    def members(reason: Reason) -> list[Reason]:
        clauses = ((evidence.clause(place), place) for place in reason.places)
        return [Reason(clause, clause, float(terms[place]), (place,)) for clause, place in clauses]

    def add(entries: Sequence[Reason | Leftover], total: float, depth: int) -> None:
        for entry, figure in zip(entries, figures([each.amount for each in entries], total), strict=True):
            first, key = Cell(entry.title, "muted", REST), REST_KEY
            if isinstance(entry, Reason):
                first, key = name(entry), entry.places
            mark = "" if len(key) < 2 else "▾ " if key in opened else "▸ "
            first = replace(first, text="    " * depth + mark + first.text, tone="muted" if depth else first.tone)
            rows.append((first, bar(entry.amount), Cell(figure, "muted", right=True)))
            keys.append(key if mark else None)
            if mark and key in opened:
                parts = members(entry) if isinstance(entry, Reason) else entry.reasons
                add(parts, float(figure.replace("−", "-")) if math.isfinite(entry.amount) else math.nan, depth + 1)

    add([*shown, rest] if rest.reasons else shown, evidence.gap(action, other), 0)
    return Contrast(Sheet.of((Cell(),) * 3, rows), keys)


def _term_name(evidence: BayesEvidence, place: int, sums: Mapping[str, str]) -> Cell:
    name = evidence.model.training.pairs.columns[place].name
    value = feature_value_words(name, evidence.values[place], Switches(evidence.model.training.pairs))
    return about_feature(f"{name}{' is' * (name in sums)} {value}", sums, "muted", evidence.clause(place))


def terms_sheet(workspace: Workspace, evidence: BayesEvidence) -> Sheet:
    """Every number in the sum, by action: the total, ln prior, then each feature's term."""
    actions, sums = ordered_actions(evidence), workspace.shown.sum_names
    codes = [evidence.code(action) for action in actions]

    def cell(row: int, column: int) -> Cell:
        place = row - 2
        if not column:
            return (
                (Cell("Total", bold=True), Cell("ln prior", tip=f"The term for {PRIOR}."))[row]
                if place < 0
                else _term_name(evidence, place, sums)
            )
        if place >= 0 and not evidence.counted[place]:
            return Cell("none", "muted", "A missing value, or one that was never seen, adds no term.", right=True)
        numbers = (evidence.totals, evidence.model.prior)[row] if place < 0 else evidence.terms[place]
        number = float(numbers[codes[column - 1]])
        tip = "Never seen with this action, so its probability is zero." if number == -math.inf else f"{number:.6f}"
        return Cell(_log(number), "text" if place < 0 else "muted", tip, right=True)

    header = [Cell("Term"), *(Cell(action=action, tip=workspace.doc.label(action), right=True) for action in actions)]
    return Sheet(header, len(evidence.values) + 2, cell)
