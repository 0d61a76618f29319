"""The Network panel's tables."""

from mimic_gui.presenters.cells import Cell, Sheet, about_feature
from mimic_gui.presenters.ranges import first_heading
from mimic_gui.state.workspace import Workspace
from mimica.data.decision import Decision, Draw
from mimica.data.wording import count, percent, signed
from mimica.learners.network import NetworkEvidence

USUAL = "its bias, in any state"


def outputs_sheet(workspace: Workspace, evidence: NetworkEvidence, draw: Draw | None) -> Sheet:
    shares, rows = draw.chances if draw else dict(evidence.ranked), []
    for action, output in evidence.outputs.items():
        share = percent(shares[action]) if action in shares else "–"
        rows.append(
            (
                Cell(workspace.doc.brief(action), action=action, keep_end=True),
                Cell(bar=output, action=action),
                Cell(f"{output:.2f}", "muted", f"{output:.6f}", right=True),
                Cell(share, tip="" if action in shares else "It cannot be picked here.", right=True),
            )
        )
    level = Cell("Output", tip="From 0 to 1: how strongly the network's unit for this action fires.", right=True)
    last = ("Chance", "Its chance of being picked.") if draw else ("Share", "Its share of all the outputs.")
    return Sheet.of((first_heading(workspace), Cell(), level, Cell(last[0], tip=last[1], right=True)), rows)


def draw_words(workspace: Workspace, decision: Decision) -> str:
    if decision.draw:
        return f"The random pick was {workspace.doc.label(decision.draw.action)}"
    return (
        "No random pick: you named the answer"
        if decision.resolution.named_by
        else "No random pick: it takes the highest output"
    )


def pushes_sheet(workspace: Workspace, evidence: NetworkEvidence, action: str, other: str, most: int) -> Sheet:
    """The strongest pushes and the rest as one row, so that the rows sum to the whole gap between the two."""
    usual, pushes = evidence.contributions(action, other)
    entries = [(USUAL, usual), *((evidence.clause(name), push) for name, push in pushes.items())]
    # However few rows fit, the sentence's reasons come first.
    named = set(map(evidence.clause, evidence.top_features()[:3]))
    entries.sort(key=lambda entry: (entry[0] not in named, -abs(entry[1])))
    shown, rest = (entries, []) if len(entries) <= most else (entries[: most - 1], entries[most - 1 :])
    shown.sort(key=lambda entry: -entry[1])
    if rest:
        shown.append((count(len(rest), "other input"), sum(push for _, push in rest)))
    widest, rows = max(abs(push) for _, push in shown) or 1.0, []
    for words, push in shown:
        favoured = action if push > 0 else other
        bar = Cell(
            bar=push / widest, action=favoured, centred=True, tip=f"Pushes toward {workspace.doc.label(favoured)}"
        )
        amount = Cell(signed(push, 1), "muted", f"{push:.6f}", right=True)
        rows.append((about_feature(words, workspace.shown.sum_names, "muted"), bar, amount))
    return Sheet.of((Cell(),) * 3, rows)
