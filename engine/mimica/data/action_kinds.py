"""Telling an action's parts and their kinds from the recorded values, and splitting recorded actions into outputs.

A part is an axis if it has over 12 different numbers and some are fractions. Whole numbers are an axis with over 40
values that move gradually or go down to -20, or with over 1,024. So are two or more parts of over 12 whole numbers each
in over 40 combinations, such as a cursor's x and y. If the choices and buttons make too many actions, the numeric parts
with most values become axes. Words among an axis's numbers, such as Brake, stay actions of their own.
"""

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from mimica.data.action_layout import OFF, ON, ActionLayout, Output, Part, is_axis_word, is_on, unpacked
from mimica.data.action_ranges import MAX_DISCRETE_CODES, MAX_DISCRETE_FRACTIONS, is_continuous
from mimica.data.action_shape import ActionShape, Field, PartKind, as_sent_back, is_word
from mimica.data.actions import NO_ACTION, NO_KEY, Action, ActionSchema, cell_columns, split_keys
from mimica.data.axes import Axis
from mimica.data.column_mapping import ColumnMapping
from mimica.data.inference import BLANKS
from mimica.data.pair_table import Mark, PairTable
from mimica.data.rows import combined
from mimica.data.schema import MISSING, Column, Feature, Floats, Ints, Kind, Mask
from mimica.data.values import MAX_ACTIONS, as_number, component_names, parse_boolean, parse_written_list
from mimica.data.wording import is_range, listing
from mimica.util.errors import MimicError
from mimica.util.shell import quoted_column

MAX_KEYS = 128
"""A list of names with more different ones than this is no set of keys."""
OFTEN_BLANK = 0.1
"""Where this share of a part's values is blank, a blank means at rest, or no key. If fewer are, they were lost."""


class _Cells(NamedTuple):
    """One place of some actions: the text there in each, and the number that it spells."""

    texts: Column
    numbers: Floats


def layout_of(pairs: PairTable, mapping: ColumnMapping) -> ActionLayout:
    """The layout of some pairs' actions, once the mapping has been applied to them."""
    action, names = pairs.action, ActionSchema.parse(pairs.action.name).names
    shape, texts = pairs.shape, action.feature.values
    declared = dict(shape.kinds) | dict(mapping.parts)
    tells_axes = mapping.axes if mapping.action else bool(shape.fields)
    if not shape.fields and len(names) > 1:
        shape = ActionShape.of_columns(names)
    plain = ActionLayout((Part(action.name, PartKind.CHOICE, 0, mapping.name_of(action.name), ()),), shape)
    if not (shape.fields and texts):
        return plain
    if shape.from_columns and shape.is_nested:
        shape = structs.replace(shape, words=tuple(filter(is_word, texts)))
    # An export's reinforcement pairs leave out the parts that they do not teach, which says nothing of the player.
    if (is_taught := pairs.marked(Mark.REINFORCEMENT)).any() and not is_taught.all():
        action = action.take(~is_taught)
    is_some = pairs.session_rows is not None or pairs.lacks_removed
    if (layout := _PartFinder(action, shape, declared, tells_axes).layout(is_some)) is None:
        return plain
    parts = tuple(replace(part, title=mapping.name_of(part.name)) for part in layout.parts)
    return replace(layout, parts=parts, is_assumed=not tells_axes and len(names) > 1)


class _PartFinder:
    """Works out the parts of one column of actions."""

    def __init__(self, action: Column, shape: ActionShape, declared: Mapping[str, PartKind], tells_axes: bool) -> None:
        self._action, self._shape, self._declared, self._tells_axes = action, shape, declared, tells_axes
        words = {*shape.words, NO_ACTION}
        self._counts = action.value_counts()
        self._is_usual = np.array([text not in words for text in action.feature.values]) & (self._counts > 0)
        self._rows = action.data[self._is_usual[action.data]]
        """The code of each action that has parts, in recorded order."""
        self._unpacks = False

    def layout(self, is_some: bool) -> ActionLayout | None:
        """None if the actions do not fit their shape. With `is_some` of the pairs, a field never filled is no part."""
        texts = self._action.feature.values
        if keys := self._key_set([text for text, usual in zip(texts, self._is_usual, strict=True) if usual]):
            buttons = tuple(Part(key, PartKind.BUTTON, 0, key=key) for key in keys)
            return ActionLayout(buttons, self._shape, is_key_set=True, unpacks=self._unpacks)
        places = _cells_of(texts, len(self._shape.fields), False) if self._shape.is_nested else _whole(texts)
        if len(places) > len(self._shape.fields):
            return None
        if self._tells_axes and any(vectors := list(map(self._vector_length, places))):
            self._shape, self._unpacks = _with_vectors(self._shape, vectors, self._action.name), True
            places = _cells_of(texts, len(self._shape.fields), True)
        fields = self._shape.fields
        names = [field.name or self._action.name for field in fields]
        axes, parts = self._axes(names, places[: len(fields)]), list[Part]()
        may_lack = is_some and self._shape.is_nested and not self._shape.is_flat_list
        lacking = {place for place, cells in enumerate(places) if may_lack and not any(self._used(cells))}
        lacking = lacking if len(lacking) < len(fields) else set()
        axes = {place for place in axes if place not in lacking}
        # Such a field keeps its place in the actions' text, and loses its name.
        fields = tuple(Field(f"#{place}", (f"#{place}",)) if place in lacking else f for place, f in enumerate(fields))
        for place, (name, field, cells) in enumerate(zip(names, fields, places, strict=False)):
            if place in lacking:
                continue
            if place in axes:
                parts.append(self._axis(name, place, cells))
            elif any(used := self._used(cells)) or not any(other.startswith(f"{name}.") for other in names):
                # What is only ever null, in place of an object or a list, is no part beside those within it.
                parts += self._discrete(name, field, place, used, names, bool(axes))
        has_words = bool(axes) and (
            bool(self._shape.words) or any(is_axis_word(text) for p in axes for text in self._non_numbers(places[p]))
        )
        unquoted = (structs.replace(f, quoted=False) if place in axes else f for place, f in enumerate(fields))
        shape = structs.replace(self._shape, fields=tuple(unquoted))
        others = tuple((place, names[place]) for place in sorted(lacking))
        layout = ActionLayout(
            tuple(parts), shape, len(fields), unpacks=self._unpacks, has_words=has_words, lacking=others
        )
        return self._with_spellings(layout, places)

    def _with_spellings(self, layout: ActionLayout, places: Sequence[_Cells]) -> ActionLayout:
        """The layout in which each value of a choice or a button names its own cell when it is sent back."""
        fields, spellings = list(layout.shape.fields), dict[tuple[int, str], str]()
        for place, field in enumerate(fields):
            if field.quoted or place in layout.booleans or any(part.place == place for part in layout.axes):
                continue
            used = set(self._used(places[place]))
            for cell in sorted(used):
                sent = as_sent_back(cell)
                if sent != cell and (sent in used or spellings.setdefault((place, sent), cell) != cell):
                    fields[place] = structs.replace(field, texts=(*fields[place].texts, cell))
        shape = structs.replace(layout.shape, fields=tuple(fields))
        return replace(layout, shape=shape, spellings=tuple((*key, cell) for key, cell in spellings.items()))

    def _axis(self, name: str, place: int, cells: _Cells) -> Part:
        is_blank = (cells.texts.data == cells.texts.feature.code(""))[self._rows]
        rests = bool(is_blank.mean() >= OFTEN_BLANK)
        numbers = np.where(is_blank & rests, 0.0, cells.numbers[self._rows])
        return Part(name, PartKind.AXIS, place, values=(), axis=Axis.of(numbers), may_be_absent=rests)

    def _key_set(self, texts: Sequence[str]) -> list[str]:
        """The keys, if the whole action is a list of held keys: one of names or codes, whose length varies."""
        shape = self._shape
        if len(texts) > 16 * MAX_ACTIONS or not (shape.is_flat_list or not shape.is_nested):
            return []
        if shape.is_nested:
            lists = [() if text == NO_KEY else Action.parse(text).values for text in texts]
        elif all(text == NO_KEY or parse_written_list(text) is not None for text in texts):
            lists, self._unpacks = [tuple(split_keys(*unpacked(text)[:1])) for text in texts], True
            if any(len(unpacked(text)) > 1 for text in texts):
                lists, self._unpacks = [], False
        else:
            return []
        keys = sorted({key for held in lists for key in held})
        are_names = all(key and parse_boolean(key) is None and not as_number(key) % 1 > 0 for key in keys)
        is_set = len(set(map(len, lists))) > 1 and all(len(set(held)) == len(held) for held in lists)
        if is_set and are_names and len(keys) <= MAX_KEYS and PartKind.CHOICE not in self._declared.values():
            return keys
        self._unpacks = False
        return []

    def _vector_length(self, cells: _Cells) -> int:
        """If a place holds many different written vectors of one length, such as `(0.5, 1)`: that length."""
        if len(used := self._non_numbers(cells)) <= MAX_DISCRETE_FRACTIONS or not parse_written_list(used[0]):
            return 0
        kinds = {(len(items), type(items[0])) if (items := parse_written_list(text)) else (0, str) for text in used}
        length, kind = kinds.pop()
        return length if not kinds and kind is float else 0

    def _non_numbers(self, cells: _Cells) -> list[str]:
        codes = np.unique(cells.texts.data[self._is_usual & np.isnan(cells.numbers)])
        return [text for code in codes.tolist() if (text := cells.texts.feature.values[code])]

    def _used(self, cells: _Cells) -> list[str]:
        """The texts that are at a place, the commonest first."""
        totals = np.bincount(cells.texts.data, self._counts * self._is_usual, len(cells.texts.feature.values))
        return [cells.texts.feature.values[code] for code in np.argsort(-totals, kind="stable") if totals[code]]

    def _axes(self, names: Sequence[str], places: Sequence[_Cells]) -> set[int]:
        """The places that hold a measurement, and not a code."""
        sizes: dict[int, int] = {}
        axes = set[int]()
        for place, (name, cells) in enumerate(zip(names, places, strict=True)):
            numbers = cells.numbers[self._rows]
            numbers = numbers[np.isfinite(numbers)]
            if not (self._tells_axes and len(numbers)) or any(map(is_range, self._non_numbers(cells))):
                continue
            if (kind := self._declared.get(name)) is PartKind.AXIS or (
                kind is None and is_continuous(Column.of_numbers(name, numbers))
            ):
                axes.add(place)
            elif kind is None:
                sizes[place] = len(np.unique(numbers))

        def combinations(among: Sequence[int]) -> int:
            return len(np.unique(combined([places[place].texts.data[self._is_usual] for place in among])))

        # Whole numbers that vary widely side by side, such as a cursor's x and y.
        wide = [place for place, size in sizes.items() if size > MAX_DISCRETE_FRACTIONS]
        if len(wide) > 1 and combinations(wide) > MAX_DISCRETE_CODES:
            axes.update(wide)
        for place in sorted(sizes.keys() - axes, key=lambda place: -sizes[place]):
            if combinations([other for other in range(len(places)) if other not in axes]) <= MAX_ACTIONS:
                break
            axes.add(place)
        return axes

    def _discrete(
        self, name: str, field: Field, place: int, used: list[str], names: Sequence[str], has_axes: bool
    ) -> list[Part]:
        """The choice or the buttons at one place."""
        kind = self._declared.get(name)
        if field.is_list and kind is not PartKind.CHOICE:
            lists = list(map(split_keys, used))
            keys = sorted({key for held in lists for key in held})
            if 0 < len(keys) <= MAX_KEYS and len(set(map(len, lists))) > 1:
                return [
                    Part(f"{name}.{k}" if k in names else k, PartKind.BUTTON, place, key=k, may_be_absent="" in used)
                    for k in keys
                ]
        given = [text for text in used if text]
        are_booleans = all(parse_boolean(text) is not None for text in given)
        are_flags = (len(names) > 1 or kind is PartKind.BUTTON) and all(as_number(text) in (0, 1) for text in given)
        if kind is not PartKind.CHOICE and given and (are_booleans or are_flags):
            usual = (OFF, ON) if are_booleans else ("0", "1")
            off, on = (next((text for text in used if is_on(text) == state), usual[state]) for state in (False, True))
            # A table of buttons alone keeps its cells as written, and a list keeps its length.
            is_object = not (self._shape.from_columns or self._shape.is_flat_list)
            spelled = next((text for text in given if not is_on(text)), None) if has_axes or is_object else None
            is_absent, values = "" in used, (spelled or off, on)
            fills = is_absent and spelled is not None
            return [Part(name, PartKind.BUTTON, place, values=values, may_be_absent=is_absent, fills_blank=fills)]
        return [Part(name, PartKind.CHOICE, place, values=tuple(used), may_be_absent="" in used)]


def _with_vectors(shape: ActionShape, lengths: Sequence[int], column: str) -> ActionShape:
    """The shape with a field for each number of its written vectors."""
    fields: list[Field] = []
    for field, length in zip(shape.fields, lengths, strict=True):
        names = (f"{field.name or column}.{name}" for name in component_names(length))
        fields += [Field(name, (*field.path, index)) for index, name in enumerate(names)] or [field]
    return structs.replace(shape, fields=tuple(fields))


@functools.lru_cache(1)
def _whole(texts: tuple[str, ...]) -> list[_Cells]:
    return [_with_numbers(Column(Feature("", Kind.CATEGORY, texts), np.arange(len(texts))))]


@functools.lru_cache(2)
def _cells_of(texts: tuple[str, ...], width: int, unpacks: bool) -> list[_Cells]:
    """Each place of some actions, and at least `width` places."""
    spelled = [Action(tuple(unpacked(text))).text for text in texts] if unpacks else texts
    spelled = ["" if text == NO_KEY else text for text in spelled] if NO_KEY in texts else spelled
    return [_with_numbers(Column.of_texts("", cells)) for cells in cell_columns(spelled, width)]


def _with_numbers(texts: Column) -> _Cells:
    values = texts.feature.values
    try:
        # NumPy is quicker, but would also take `3_4` and other scripts' digits for numbers.
        if "_" in (letters := "".join(values)) or not letters.isascii():
            raise ValueError
        numbers = np.array([text or "nan" for text in values], np.float64)
    except ValueError:
        numbers = np.array(list(map(as_number, values)), np.float64)
    return _Cells(texts, np.where(np.isfinite(numbers), numbers, np.nan)[texts.data])


def _places_and_words(action: Column, layout: ActionLayout) -> tuple[list[_Cells], Mask]:
    """Each place of the different actions, and which of those are one word with no parts."""
    texts = action.feature.values
    places = _cells_of(texts, layout.width, layout.unpacks) if layout.width > 1 or layout.unpacks else _whole(texts)
    words = [action.feature.code(word) for word in (*layout.shape.words, NO_ACTION)]
    return places, np.isin(np.arange(len(texts)), words)


def unread_numbers(pairs: PairTable, layout: ActionLayout) -> Iterator[tuple[Part, Ints, str]]:
    """Each axis with cells that are no number, word or blank, such as `0.7-`: their rows, and the first one's text."""
    for part in layout.axes:
        places, is_word = _places_and_words(pairs.action, layout)
        texts, numbers = places[part.place]
        others = np.unique(texts.data[np.isnan(numbers) & ~is_word]).tolist()
        cells = ((code, texts.feature.values[code].strip().lower()) for code in others)
        odd = [code for code, text in cells if text not in BLANKS and not is_axis_word(text)]
        is_odd = np.isin(texts.data, odd) & ~is_word
        if odd and len(rows := np.flatnonzero(pairs.action.map_codes(is_odd, False, np.bool_) & pairs.teaches())):
            yield part, rows, str(texts.value(pairs.action.cell(rows[0])))


def output_column(action: Column, output: Output) -> Column:
    """Whole actions as one output's. A row with no number for an axis is `NO_ACTION`."""
    layout, texts = output.layout, action.feature.values
    if layout.is_plain:
        return action
    feature = Feature(output.name or action.name, Kind.CATEGORY)
    if not layout.axes:
        return action.recoded(feature, list(map(output.action_of, texts)))
    places, is_word = _places_and_words(action, layout)
    if output.part is None:
        numbers = {part.place for part in layout.axes}
        codes = [
            np.where(np.isnan(cells.numbers), cells.texts.data, MISSING) if place in numbers else cells.texts.data
            for place, cells in enumerate(places)
        ]
        _, firsts, kinds = np.unique(combined([*codes, is_word.astype(int)]), return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        own = [output.action_of(texts[first]) for first in firsts[order].tolist()]
        by_kind = Column(feature, action.map_codes(np.argsort(order)[kinds], MISSING, np.int32))
        return by_kind.recoded(feature, own)
    cells, axis = places[output.part.place], output.part.axis
    assert axis
    is_blank = (cells.texts.data == cells.texts.feature.code("")) & ~is_word
    rests = output.part.may_be_absent
    amounts = axis.settled(np.where(is_word, np.nan, np.where(is_blank & rests, 0.0, cells.numbers)))
    ranges = output.part.ranges
    codes_of_texts = np.where(np.isnan(amounts), len(ranges), axis.ranges_of(amounts))
    values = (*ranges, *[NO_ACTION] * bool(np.isnan(amounts).any()))
    return Column(
        replace(feature, values=values, enumerated=True),
        action.map_codes(codes_of_texts, MISSING, np.int32),
        amounts=action.map_codes(amounts, math.nan, np.float64),
    )


def output_table(pairs: PairTable, output: Output) -> PairTable:
    """Pairs with one output's actions in place of the whole ones. Those that have none for it teach it nothing."""
    if (action := output_column(pairs.action, output)) is pairs.action:
        return pairs
    lost = np.zeros(len(pairs), bool) if action.amounts is None else np.isnan(action.amounts) & ~action.missing()
    for row in np.flatnonzero(pairs.marked(Mark.REINFORCEMENT)).tolist() if output.layout.axes else ():
        lost[row] |= _leaves_out(pairs.action_at(row), output)
    marks = pairs.marks | lost * np.uint8(Mark.MUTED.value)
    return replace(pairs, action=action, marks=marks, axis=output.part.axis if output.part else None)


def _leaves_out(text: str, output: Output) -> bool:
    """Whether a whole action says nothing of an output."""
    layout = output.layout
    if layout.is_word(text) or text == NO_KEY:
        return False
    cells = Action(tuple(unpacked(text)) if layout.unpacks else Action.parse(text).values).padded(layout.width).values
    has_word = output.part is None and any(is_axis_word(cells[part.place]) for part in layout.axes)
    return not (has_word or any(cells[part.place] for part in output.parts))


def with_own_ranges(pairs: PairTable, output: Output) -> tuple[PairTable, ActionLayout]:
    """Some of an axis's pairs, and its layout, with the ranges and limits that just these pairs would give it."""
    assert output.part
    numbers = pairs.action.numbers
    part = replace(output.part, axis=(axis := Axis.of(numbers)))
    layout = replace(output.layout, parts=tuple(part if each == output.part else each for each in output.layout.parts))
    is_lost = np.isnan(numbers)
    feature = replace(pairs.action.feature, values=(*part.ranges, *[NO_ACTION] * bool(is_lost.any())))
    codes = np.where(is_lost, len(part.ranges), axis.ranges_of(numbers)).astype(np.int32)
    return replace(pairs, action=Column(feature, codes, amounts=numbers), axis=axis), layout


def counts_in_ranges(pairs: PairTable, layout: ActionLayout) -> dict[str, int]:
    """How many pairs have each whole action, with each axis in its ranges. The commonest come first."""
    if not layout.axes:
        return output_table(pairs, layout.output()).action_counts()
    joined = output_column(pairs.action, Output(layout))
    axes = [output_column(pairs.action, Output(layout, part)) for part in layout.axes]
    _, rows, totals = np.unique(combined([c.data for c in (joined, *axes)]), return_index=True, return_counts=True)
    counts: dict[str, int] = {}
    for row, total in zip(rows.tolist(), totals.tolist(), strict=True):
        cells = layout.cells(text := str(joined.value(row)))
        for part, column in zip(layout.axes, axes, strict=True):
            if not is_axis_word(cells[part.place]):
                cells[part.place] = str(column.value(row)).removeprefix(f"{part.name} ")
        text = text if layout.is_word(text) else layout.text(cells)
        counts[text] = counts.get(text, 0) + total
    return dict(sorted(counts.items(), key=lambda each: -each[1]))


def require_few_actions(pairs: PairTable, mapping: ColumnMapping, source: str, has_columns: bool = True) -> None:
    """Raise if the choices and buttons make too many actions. `has_columns`: the parts can be chosen one by one."""
    if len(pairs.actions) <= MAX_ACTIONS:
        return
    layout = layout_of(pairs, mapping)
    if (actions := len(output_column(pairs.action, Output(layout)).feature.values)) <= MAX_ACTIONS:
        return
    parts = [part for part in layout.parts if not part.axis] or list(layout.parts)
    few = [part.name for part in parts if len(part.values) <= MAX_ACTIONS]
    texts = (text for part in parts for text in part.values or pairs.actions)
    if any(is_range(text) or math.isfinite(as_number(text)) for text in texts if len(text) > 1):
        way_out = "Leave out --ranges, and its numbers will be axes."
    elif few and has_columns and len(parts) > 1:
        way_out = f"Learn from fewer of its columns, for example with --action {quoted_column(few[0])}"
    else:
        way_out = "Name another column as the action with --action, or log fewer different actions."
    names = listing([f"“{part.name}”" for part in parts], most=3)
    raise MimicError(
        f"The action in {source} ({names}) has {actions:,} different values, and the limit is {MAX_ACTIONS:,} "
        f"actions. {way_out}"
    )
