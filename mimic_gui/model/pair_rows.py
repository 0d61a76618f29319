"""The table of pairs, and its filter."""

import math
import re
from collections import Counter

import numpy as np

from mimic_gui.model.cells import Cell, Sheet
from mimic_gui.model.state_rows import typed_number
from mimic_gui.model.workspace import Workspace
from mimica.core.cases import Cases, Mark
from mimica.core.conditions import Condition, OneOf, Range, rows_where
from mimica.core.errors import MimicError, suggest
from mimica.core.schema import Column, Ints, Mask
from mimica.core.values import as_text
from mimica.core.wording import value_words
from mimica.learners.tree import Tree

EXAMPLE = "Type an action, or a condition such as “health < 20”. Join several with “and”."
_COMPARISON = re.compile(r"\s*(<=|>=|!=|==|=|<|>|≤|≥|≠|\sis not\s|\sis\s)\s*", re.IGNORECASE)
_SAME = {"≤": "<=", "≥": ">=", "≠": "!=", "==": "=", "is": "=", "is not": "!="}


def matching(workspace: Workspace, text: str) -> Mask:
    """The pairs that a typed filter lets through."""
    pairs = workspace.pairs
    mask = np.ones(len(pairs), bool)
    for clause in filter(None, map(str.strip, re.split(r"\s+and\s+|,\s+|;", text, flags=re.IGNORECASE))):
        wanted, names = clause.casefold(), [(a.casefold(), workspace.label(a).casefold()) for a in pairs.actions]
        whole, partly = [wanted in both for both in names], [wanted in label for _, label in names]
        if not any(whole) and (condition := _condition(pairs, clause)):
            mask &= rows_where([condition], pairs)
        elif any(whole + partly):
            mask &= pairs.action.looked_up(whole if any(whole) else partly, False, np.bool_)
        else:
            raise MimicError(f"“{clause}” is not an action. {EXAMPLE}")
    return mask


def _condition(pairs: Cases, clause: str) -> Condition | None:
    by_folded = {name.casefold(): column for name, column in pairs.by_name.items()}
    # A feature's own name may hold a sign, so each sign is tried as the comparison.
    signs = list(_COMPARISON.finditer(clause))
    sign = next((sign for sign in signs if clause[: sign.start()].casefold() in by_folded), None)
    if sign is None:
        if not signs:
            return None
        name = clause[: signs[0].start()]
        raise MimicError(f"There is no feature called “{name}”. {suggest(name, pairs.by_name)}")
    column, text = by_folded[clause[: sign.start()].casefold()], clause[sign.end() :]
    name, operator = column.name, _SAME.get(sign[1].strip().lower(), sign[1])
    if text.lower() == "missing" and operator in ("=", "!="):
        return OneOf(name, negated=operator == "!=", missing=operator == "=")
    if not column.is_number:
        values = {value.casefold(): value for value in column.feature.values}
        if operator not in ("=", "!="):
            raise MimicError(f"“{name}” is not a number, so compare it with = or !=.")
        if text.casefold() not in values:
            raise MimicError(f"“{name}” is never “{text}”. {suggest(text, column.feature.values)}")
        return OneOf(name, (values[text.casefold()],), negated=operator == "!=")
    number = typed_number(text)
    conditions: dict[str, Condition] = {
        "<": Range(name, high=number, closed=False),
        "<=": Range(name, high=number),
        ">": Range(name, low=math.nextafter(number, math.inf)),
        ">=": Range(name, low=number),
        "=": Range(name, number, number),
        "!=": OneOf(name, (as_text(number + 0.0),), negated=True),
    }
    return conditions[operator]


def _telling_first(workspace: Workspace, typed: str) -> list[Column]:
    """Few columns fit: those asked about lead, then those that the tree leans on most."""
    tree, weight = workspace.companion.model("tree"), Counter[str]()
    assert isinstance(tree, Tree)
    for split, bits in zip(tree.splits, (tree.gain * tree.counts.sum(axis=1)).tolist(), strict=True):
        if split:
            weight[tree.lessons.cases.columns[split.column].name] += round(bits)
    ranked = sorted(workspace.pairs.without(workspace.companion.settings.ignore).columns, key=lambda c: -weight[c.name])
    asked = f"{typed} {workspace.plotted or ''}".casefold()
    return sorted(ranked, key=lambda column: column.name.casefold() not in asked)


def pairs_sheet(workspace: Workspace, rows: Ints, typed: str) -> Sheet:
    pairs, looks, moments = workspace.pairs, workspace.looks, workspace.moments
    columns = (*((pairs.agent,) if pairs.agent.feature.values else ()), *_telling_first(workspace, typed))

    def cell(place: int, column: int) -> Cell:
        row = int(rows[place])
        if column == 0:
            if pairs.has_mark(row, Mark.REINFORCEMENT):
                return Cell("★ yours", "warn", "A reinforcement pair, from a verdict.")
            when = moments.when(row).removeprefix("pair ").replace("decision ", "")
            return Cell(f"◆ {when}" if moments.is_decision[row] else when, "accent", moments.name(row).capitalize())
        if column == 1:
            action = moments.action(row)
            return Cell("no answer", "muted") if action is None else Cell(looks[action].label, action=action)
        value = columns[column - 2].value(row)
        if columns[column - 2] is pairs.agent:
            role = "Companion" if pairs.has_mark(row, Mark.COMPANION) else "" if row >= len(moments) else "Player"
            return Cell(str(value or role), "muted", keep_end=True)
        return Cell(value_words(value), "muted", "" if value is None else as_text(value))

    first = "When" if len(pairs) and math.isfinite(pairs.t[0]) else "Pair"
    return Sheet(
        [Cell(first), Cell("Action"), *(Cell("Who" if c is pairs.agent else c.name) for c in columns)], len(rows), cell
    )
