"""What the export tests share."""

import csv

import numpy as np

from mimica import Session
from mimica.data.pair_table import Mark
from mimica.export import export
from mimica.export.actions import whole_pairs

FORMATS = (".csv", ".arff", ".jsonl")


def opened(path, **choices):
    session = Session()
    session.import_log(path, **choices)
    return session


def cells_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, strict=True))


def contents(pairs, label, with_order=True):
    """All that a companion could learn from, in a form that compares."""
    return {
        "features": [(each.name, each.kind) for each in pairs.features],
        "declared": [each.values for each in pairs.features if each.enumerated and with_order],
        "values": [_values(column) for column in pairs.columns],
        "actions": pairs.action.texts(),
        "labels": {action: label(action) for action in pairs.action.seen},
        "times": np.where(np.isnan(pairs.t), None, pairs.t).tolist(),
        "agents": pairs.agent.texts(),
        "contexts": pairs.context.texts(),
        "episodes": pairs.previous.tolist(),
        "marks": (pairs.marks & ~np.uint8(Mark.STARTS_EPISODE | Mark.NAMED | Mark.LISTED | Mark.QUOTED)).tolist(),
    }


def kinds(companion):
    return [(part.name, part.kind) for part in companion.layout.parts]


def taught(companion):
    """What each output learns from, in a form that compares."""
    layout = companion.layout

    def parts(text, output):
        return text if layout.is_word(text) else [part.get(layout.cells(text)) for part in output.parts] or text

    actions = ((own.pairs.action.take(own.pairs.teaches()), own.output) for own in companion.outputs)
    return [each.numbers.tolist() if its.part else [parts(text, its) for text in each.texts()] for each, its in actions]


def _values(column):
    return np.where(column.missing(), None, column.data).tolist() if column.is_number else column.texts()


def assert_reads_back(companion, target):
    done = export(companion, target)
    back, with_order = opened(target), target.suffix != ".csv"
    pairs = whole_pairs(companion).without(companion.settings.ignore)
    assert not back.history.imports[0].skipped and not back.settings.ignore
    theirs, ours = (
        contents(back.companion.whole, back.companion.label, with_order),
        contents(pairs, companion.label, with_order),
    )
    if companion.layout.axes:
        # A number may be spelled otherwise, as 0.5 for 0.50.
        theirs, ours = (each | {"actions": None, "labels": None} for each in (theirs, ours))
    assert theirs == ours and taught(back.companion) == taught(companion)
    assert companion.layout.is_plain or kinds(back.companion) == kinds(companion)
    assert any("order" in warning for warning in done.warnings) == (
        not with_order and any(each.enumerated for each in pairs.features)
    )
    return back
