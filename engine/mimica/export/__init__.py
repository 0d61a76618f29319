"""Writing a session's pairs as a log."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import numpy as np

from mimica.core.cases import FLAGS, Cases, Mark
from mimica.core.errors import MimicError, Progress, silent
from mimica.core.files import written_whole
from mimica.core.schema import Column
from mimica.core.values import Value, as_text
from mimica.readers.table import BLOCK
from mimica.session import Companion

Which = Literal["all", "recorded", "reinforcement"]


def export_pairs(
    companion: Companion,
    target: Path,
    which: Which = "all",
    sources: Iterable[Path] = (),
    progress: Progress = silent,
) -> int:
    """Write JSON Lines, without the ignored features, and return how many pairs were written."""
    if target.suffix.lower() != ".jsonl":
        raise MimicError(f"Mimic cannot export to {target.name}. Give a name that ends in .jsonl.")
    split = companion.pair_count
    rows = {"all": slice(None), "recorded": slice(split), "reinforcement": slice(split, None)}[which]
    cases = companion.pairs.without(companion.settings.ignore).take(rows)
    if not len(cases):
        raise MimicError(
            "There are no such pairs to export. Approve, or reject with Instead, to make reinforcement pairs."
        )
    marks = cases.marks.copy()
    # A reader starts an episode at each agent's first pair without being told.
    marks[np.unique(cases.lane, return_index=True)[1]] &= ~np.uint8(Mark.STARTS_EPISODE)
    with written_whole(target, sources) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        for start in range(0, len(cases), BLOCK):
            progress("Exporting", start / len(cases))
            block = slice(start, start + BLOCK)
            file.writelines(_lines(cases.take(block), marks[block].tolist()))
    return len(cases)


def _json(value: Value) -> str:
    if not isinstance(value, float):
        return json.dumps(value, ensure_ascii=False)
    # Strict JSON has no infinity, but every parser reads this as one.
    return "null" if math.isnan(value) else as_text(value).replace("inf", "1e999")


def _cells(column: Column) -> Any:
    if column.is_number:
        return map(_json, column.data.tolist())
    texts = (_json(column.feature.value(code)) for code in range(len(column.feature.values)))
    return column.looked_up(texts, "null", object)


def _lines(cases: Cases, marks: list[int]) -> Iterable[str]:
    names = [_json(column.name) for column in cases.columns]
    fields = (cases.action, Column.of_numbers("t", cases.t), cases.agent, cases.context)
    rows = zip(marks, *map(_cells, (*fields, *cases.columns)), strict=True)
    for mark, action, t, agent, context, *cells in rows:
        state = ", ".join(f"{name}: {cell}" for name, cell in zip(names, cells, strict=True))
        extras = {"t": t, "agent": agent, "context": context}
        if mark:
            extras["role"] = '"companion"' if mark & Mark.COMPANION else "null"
            extras |= {name: "true" for name, flag in FLAGS.items() if mark & flag}
        rest = "".join(f', "{name}": {text}' for name, text in extras.items() if text != "null")
        yield f'{{"state": {{{state}}}, "action": {action}{rest}}}\n'
