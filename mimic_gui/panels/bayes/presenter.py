"""The Bayes panel's tables."""

import math
from collections.abc import Mapping

import numpy as np

from mimic_gui.presenters.cells import Cell, Sheet, about_feature
from mimic_gui.presenters.ranges import first_heading
from mimic_gui.state.workspace import Workspace
from mimica.data.derived import DerivedFeature
from mimica.data.switches import Switches
from mimica.data.wording import count, feature_value_words, percent, signed
from mimica.learners.bayes import BayesEvidence

PRIOR = "how often each is done"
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
            bar, share = Cell(bar=shares[action], action=action), Cell(percent(max(shares[action], 1e-9)), right=True)
        elif total == -math.inf:
            bar, share = Cell("probability zero", "muted", "It was never done with one of these exact values."), Cell()
        else:
            bar, share = Cell("not in the best five", "muted"), Cell()
        rows.append((name, bar, Cell(_log(total, 1), "muted", f"{total:.6f}", right=True), share))
    return Sheet.of((first_heading(workspace), *RANKING_HEADER), rows)


def contrast_sheet(workspace: Workspace, evidence: BayesEvidence, action: str, other: str, most: int) -> Sheet:
    """The strongest pushes either way and the rest as one row, so that the rows sum to the whole gap."""
    prior, pushes = evidence.contrast(action, other)
    entries = [(-1, prior), *((place, float(pushes[place])) for place in np.flatnonzero(evidence.counted).tolist())]
    # However few rows fit, the strongest push each way is among them.
    leading = {pick(entries, key=lambda entry: entry[1])[0] for pick in (max, min)}
    entries.sort(key=lambda entry: (entry[0] not in leading, -abs(entry[1])))
    shown, rest = (entries, []) if len(entries) <= most else (entries[: most - 1], entries[most - 1 :])
    named = [
        (PRIOR if place < 0 else evidence.clause(place), push) for place, push in sorted(shown, key=lambda e: -e[1])
    ]
    if rest:
        named.append((count(len(rest), "other term"), sum(push for _, push in rest)))
    widest = max((abs(push) for _, push in named if math.isfinite(push)), default=0) or 1.0
    rows = []
    for words, push in named:
        favoured, against = (action, other) if push > 0 else (other, action)
        if math.isfinite(push):
            bar = Cell(bar=push / widest, action=favoured, centred=True, tip=f"Favours {workspace.doc.label(favoured)}")
        else:
            bar = Cell("rules out both" if math.isnan(push) else f"rules out {workspace.doc.label(against)}", "muted")
        figure = Cell("" if math.isnan(push) else signed(push), "muted", right=True)
        rows.append((about_feature(words, workspace.shown.sums, "muted"), bar, figure))
    return Sheet.of((Cell(),) * 3, rows)


def _term_name(evidence: BayesEvidence, place: int, sums: Mapping[str, DerivedFeature]) -> Cell:
    name = evidence.model.training.pairs.columns[place].name
    value = feature_value_words(name, evidence.values[place], Switches(evidence.model.training.pairs))
    return about_feature(f"{name}{' is' * (name in sums)} {value}", sums, "muted", evidence.clause(place))


def terms_sheet(workspace: Workspace, evidence: BayesEvidence) -> Sheet:
    """Every number in the sum, by action: the total, ln prior, then each feature's term."""
    actions, sums = ordered_actions(evidence), workspace.shown.sums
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
