"""Joining the parts of each log's action in the session's order, whichever order the log has them in."""

from dataclasses import replace

import numpy as np

from mimica.data.action_columns import fill_missing, padded
from mimica.data.action_forms import by_position, with_assumed_forms
from mimica.data.action_shape import ActionShape, TooManyParts, placed
from mimica.data.actions import NO_KEY, Action, ActionSchema
from mimica.data.pair_table import PairTable
from mimica.data.schema import MISSING, Column
from mimica.session.history import History
from mimica.session.importing.sources import Tables
from mimica.util.errors import MimicError


def objects_in_order(tables: Tables, history: History) -> tuple[Tables, ActionShape]:
    """Rejoin the logs' own actions in the session's order. Returns the logs, and the session's shape with theirs.

    This comes before a measurement is put into ranges, which go by its place.
    """
    shape = history.recording.shape_under(history.change_log.config().mapping)
    for table in tables.read:
        shape = in_order(table.pairs, shape, table.name)[1]
    read = [replace(table, pairs=in_order(table.pairs, shape, table.name)[0]) for table in tables.read]
    return tables._replace(read=read), shape


def in_order(pairs: PairTable, shape: ActionShape, source: str) -> tuple[PairTable, ActionShape]:
    """Some pairs with their actions' parts in a shape's order, and that shape with any new parts."""
    own, action = pairs.shape, pairs.action
    try:
        merged, places = shape.merged(own)
    except TooManyParts as error:
        raise MimicError(f"With {source}, {error}.") from None
    merged = merged.declaring(own.kinds)
    if not own.is_nested:
        return pairs, merged
    if places != list(range(len(places))):
        whole = {*own.words, NO_KEY}
        texts = [t if t in whole else placed(Action.parse(t).values, places) for t in action.feature.values]
        action = action.recoded(replace(action.feature, values=()), texts)
        if (stays := by_position(with_assumed_forms(pairs))).any():
            action = fill_missing(Column(action.feature, np.where(stays, MISSING, action.data)), pairs.action)
        if own.from_columns:
            action = action.renamed(ActionSchema(tuple(field.name for field in merged.fields)).column_name)
    return replace(pairs, action=padded(action, merged), shape=merged), merged
