"""Joining the parts of each log's action in the session's order, whichever order the log has them in."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mimica.data.action_columns import action_objects
from mimica.data.action_parts import PartOrder
from mimica.data.actions import ActionSchema
from mimica.data.schema import Column
from mimica.readers import Log, Table
from mimica.session.history import History
from mimica.session.importing.sources import Tables
from mimica.util.errors import MimicError


def objects_in_order(tables: Tables, history: History) -> tuple[Tables, PartOrder]:
    """Rejoin the logs' object actions in the session's order. Returns the logs, and that order with any new parts.

    This comes before a continuous part is put into ranges, which go by its place.
    """
    order, columns = history.recording.part_order, history.recording.action_columns(history.change_log.config().mapping)
    for table in tables.read:
        try:
            for action in table.action_objects.values():
                order = order.including(action, columns)
        except MimicError as error:
            raise MimicError(f"With {table.name}, {error}.") from None

    def in_order(table: Table) -> Table:
        if not table.action_objects:
            return table
        action = _joined_again(table.pairs.action, table.action_objects, order, history)
        return replace(table, pairs=replace(table.pairs, action=action), action_objects={})

    return tables._replace(read=list(map(in_order, tables.read))), order


def columns_in_order(log: Log, history: History, order: PartOrder) -> Log:
    """Rejoin a log's action columns in the session's order, if each of them is a part of the session's action."""
    known = order.names.get("") or tuple(history.recording.action_columns(history.change_log.config().mapping))
    names = ActionSchema.parse(log.pairs.action.name).keys
    if not names or names == known or not set(names) <= set(known):
        return log
    action = _joined_again(log.pairs.action, action_objects(log.pairs.action), PartOrder({"": known}), history)
    return replace(log, pairs=replace(log.pairs, action=action.renamed(ActionSchema(known).column_name)))


def _joined_again(action: Column, objects: Mapping[str, Any], order: PartOrder, history: History) -> Column:
    known, values = history.recording.actions, action.feature.values
    texts = [order.text(objects[text], known, padded=True) if text in objects else text for text in values]
    return action.recoded(replace(action.feature, values=()), texts)
