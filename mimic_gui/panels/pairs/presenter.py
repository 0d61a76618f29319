"""The table of pairs."""

import math
from collections import Counter

from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.state.workspace import Workspace
from mimica.data.pair_table import Mark
from mimica.data.schema import Column, Ints
from mimica.data.values import as_text
from mimica.data.wording import rounded, value_words
from mimica.presentation.parts import recorded_answer

WOULD = Cell("Would", tip="What the companion would do at that moment taken alone, without its habits")


def _ordered_columns(workspace: Workspace, typed: str) -> list[Column]:
    """The columns that were asked about, and then those that the tree leans on most."""
    tree, weight = workspace.doc.companion.tree(), Counter[str]()
    for split, bits in zip(tree.splits, (tree.gain * tree.counts.sum(axis=1)).tolist(), strict=True):
        if split:
            weight[tree.training.pairs.columns[split.column].name] += round(bits)
    ranked = sorted(
        workspace.doc.pairs.without(workspace.doc.companion.settings.ignore).columns, key=lambda c: -weight[c.name]
    )
    asked = f"{typed} {workspace.plots.feature or ''}".casefold()
    return sorted(ranked, key=lambda column: column.name.casefold() not in asked)


def pairs_sheet(workspace: Workspace, rows: Ints, typed: str, names_answers: bool) -> Sheet:
    """Unless it `names_answers`, Would has only their chips, to leave room for the features."""
    pairs, styles, timeline = workspace.doc.pairs, workspace.doc.styles, workspace.doc.timeline
    columns = (*((pairs.agent,) if pairs.agent.feature.values else ()), *_ordered_columns(workspace, typed))

    several = len({span.name for span in timeline.logs}) > 1

    answers = [WOULD] * (not workspace.doc.is_live)

    def answer(row: int) -> Cell:
        codes, amounts, answered = workspace.answers.of(timeline.output.name)
        if row >= answered or (code := codes[row]) < 0:
            return Cell()
        if amounts is not None:
            amount = float(amounts[row])
            return Cell(rounded(amount), "muted", f"The companion would give {as_text(amount)}", pairs.actions[code])
        label = styles[pairs.actions[code]].label
        return Cell(label * names_answers, tip=f"The companion would do {label}", action=pairs.actions[code])

    def cell(place: int, column: int) -> Cell:
        row = int(rows[place])
        if column == 0:
            if pairs.has_mark(row, Mark.REINFORCEMENT):
                return Cell("★ yours", "warn", "A reinforcement pair, from a verdict.")
            when = timeline.when(row).removeprefix("pair ").replace("decision ", "")
            return Cell(f"◆ {when}" if timeline.is_decision[row] else when, "accent", timeline.name(row).capitalize())
        if column == 1:
            action = recorded_answer(timeline, row)
            if (amount := pairs.action.amount(row)) is not None:
                return Cell(rounded(amount), tip=as_text(amount), action=action)
            return Cell("no answer", "muted") if action is None else Cell(styles[action].label, action=action)
        if column == 2 and answers:
            return answer(row)
        column -= len(answers)
        if column - 2 == len(columns):
            pair = timeline.pair_number(row)
            return Cell("" if pair is None else timeline.log_of(pair) or "live play", "muted", keep_end=True)
        value = columns[column - 2].value(row)
        if columns[column - 2] is pairs.agent:
            role = "Companion" if pairs.has_mark(row, Mark.COMPANION) else "" if row >= len(timeline) else "Player"
            return Cell(str(value or role), "muted", keep_end=True)
        return Cell(value_words(value), "muted", "" if value is None else as_text(value))

    first = "When" if len(pairs) and math.isfinite(pairs.t[0]) else "Pair"
    return Sheet(
        [
            Cell(first),
            Cell(timeline.output.title if timeline.output.part else "Action"),
            *answers,
            *(Cell("Who" if c is pairs.agent else c.name, keep_end=True) for c in columns),
            *[Cell("File")] * several,
        ],
        len(rows),
        cell,
    )
