"""The action's shape and parts as JSON: what a runtime needs to read a game's action, and to give one back."""

import math
from collections.abc import Iterable, Sequence

from mimica.data.action_layout import ActionLayout, Output, Part, Setting, number_text
from mimica.data.action_merges import ActionMerge
from mimica.data.action_shape import Field, PartKind
from mimica.data.actions import NO_ACTION
from mimica.export.companion_file.packing import Json, packed
from mimica.learners.base import TrainingSet


def layout_json(layout: ActionLayout) -> Json:
    """A flag that is false is left out."""
    shape, buttons = layout.shape, (p for p in layout.parts if p.kind is PartKind.BUTTON and p.key is None)
    flags = {
        "is_plain": layout.is_plain,
        "is_key_set": layout.is_key_set,
        "keys_quoted": layout.is_key_set and layout.value("1") == ["1"],
        "is_flat_list": shape.is_flat_list,
        "by_position": shape.from_columns or shape.is_flat_list or not shape.is_nested,
        "any_word": layout.takes_any_word or (layout.is_plain and shape.from_columns and shape.is_nested),
        "trims": shape.is_nested and not shape.from_columns,
        "unpacks": layout.unpacks,
    }
    return {
        "fields": list(map(_field, shape.fields)),
        "words": [*shape.words, NO_ACTION],
        "width": layout.width,
        "key_cells": list(dict.fromkeys(part.place for part in layout.parts if part.key is not None)),
        "usual_cells": list(layout.usual_cells),
        "fillers": [layout.fillers.get(place, "") for place in range(layout.width)] if layout.fillers else [],
        "axis_cells": [part.place for part in layout.axes],
        "buttons": [] if layout.is_plain or layout.is_assumed else list(map(_part, buttons)),
        **({} if layout.is_plain else {"at_rest": layout.with_settings(None, [])}),
    } | _those_set(flags)


def has_held_keys(layout: ActionLayout) -> bool:
    return layout.is_key_set or any(field.is_list for field in layout.shape.fields)


def _field(field: Field) -> Json:
    texts = {"texts": list(field.texts)} if field.texts else {}
    return {"path": list(field.path)} | texts | _those_set({"is_list": field.is_list, "quoted": field.quoted})


def _part(part: Part) -> Json:
    """Where a choice or a button is in an action, and how it is written there."""
    written = {"off_on": list(part.values)} if part.kind is PartKind.BUTTON else {}
    return {"cell": part.place, **written, **({} if part.key is None else {"key": part.key})}


def _those_set(flags: dict[str, bool]) -> Json:
    return {name: True for name, is_set in flags.items() if is_set}


def axis_json(output: Output, training: TrainingSet) -> Json:
    assert output.part and output.part.axis
    axis = output.part.axis
    return {
        "cell": output.part.place,
        "edges": packed(axis.edges),
        "typical": packed(training.typical),
        "taught": (training.pairs.action_totals[: len(output.part.ranges)] > 0).tolist(),
        "scale": packed([axis.span, 10.0**axis.decimals, axis.low, axis.high]),
        "may_be_absent": output.part.may_be_absent,
    }


def settings_json(output: Output, named: Iterable[str | None]) -> Json:
    """The meaning of each setting among some texts, so that no runtime has to parse one."""
    settings = {text: output.layout.setting(text) for text in named if text}
    return {text: _setting(setting, output) for text, setting in settings.items() if setting}


def _setting(setting: Setting, output: Output) -> Json:
    part, number = setting.part, setting.number
    if part.axis is None:
        return _part(part) | {"value": setting.value}
    own: Json = {"amount": packed([number]), "text": number_text(number)}
    if setting.sign == "=":
        return own | {"action": output.range_of(number)}
    return own | {"limit": packed([-math.inf, number] if setting.sign == ">" else [number, math.inf])}


def merges_json(merges: Sequence[ActionMerge]) -> list[Json]:
    return [
        {"old": each.old, "new": each.new} | ({"cell": -1 if each.cell is None else each.cell} if each.part else {})
        for each in merges
    ]
