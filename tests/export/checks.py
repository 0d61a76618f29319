"""What the export tests share."""

import csv

import numpy as np

from mimica import Session
from mimica.data.pair_table import Mark
from mimica.export import export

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
        "marks": (pairs.marks & ~np.uint8(Mark.STARTS_EPISODE)).tolist(),
    }


def _values(column):
    return np.where(column.missing(), None, column.data).tolist() if column.is_number else column.texts()


def assert_reads_back(companion, target):
    done = export(companion, target)
    back, with_order = opened(target), target.suffix != ".csv"
    pairs = companion.pairs.without(companion.settings.ignore)
    assert not back.history.imports[0].skipped and not back.settings.ignore
    assert contents(back.companion.recorded, back.companion.label, with_order) == contents(
        pairs, companion.label, with_order
    )
    assert any("order" in warning for warning in done.warnings) == (
        not with_order and any(each.enumerated for each in pairs.features)
    )
    return back
