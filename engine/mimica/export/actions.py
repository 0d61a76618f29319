"""Whole actions as they are exported: in the shape that the game sent, or as a column for each part.

A table has a column for each part where there are axes or held keys, or where a part's kind would be mistaken.
Otherwise the parts share one column, joined with `|`. A table loses nesting: `{"stick": {"x": 1}}` reads back as
`{"stick.x": 1}`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mimica.companion import Companion
from mimica.data.action_columns import infer_kind, split_action
from mimica.data.action_layout import OFF, ActionLayout, Part, number_text
from mimica.data.action_ranges import cuts_for
from mimica.data.action_shape import PartKind
from mimica.data.actions import NO_KEY, NUMBER, Action, ActionSchema, cell_columns
from mimica.data.events import Verdict
from mimica.data.pair_table import Pair, PairTable
from mimica.data.schema import Column, Feature, Kind
from mimica.data.values import as_number, parse_boolean
from mimica.data.wording import action_label
from mimica.readers.declared_parts import DeclaredPart
from mimica.readers.headings import KEYS, WORD
from mimica.teaching.parts import for_output


def whole_pairs(companion: Companion) -> PairTable:
    """The recorded pairs with their whole actions, and after them one pair for each verdict that reinforces."""
    layout, config = companion.layout, companion.config
    if layout.axes:
        recorded, taught = companion.whole, [(v, _taught_action(v, layout)) for v in config.reinforcing]
    else:
        actions = companion.reinforcement_pairs.action.texts()
        recorded, taught = companion.recorded, list(zip(companion.reinforcing, actions, strict=True))
    whose = ((config.with_its_character(verdict), action) for verdict, action in taught if action)
    pairs = PairTable.from_pairs(
        [Pair(v.state, action, marks=v.pair_marks, character=v.character or None) for v, action in whose]
    )
    return recorded.concat_view(pairs.with_features(recorded.features)) if len(pairs) else recorded


def _taught_action(verdict: Verdict, layout: ActionLayout) -> str | None:
    """The action of a verdict's reinforcement pair. The parts of an output that it does not teach are left out."""
    cells = [""] * layout.width
    for output in layout.outputs.values():
        if not ((own := for_output(verdict, output)) and own.wanted):
            continue
        if output.part is None:
            if layout.is_word(action := str(output.with_named(own.wanted, own.within))):
                return action
            joined = layout.cells(action)
            if not any(joined[part.place] for part in output.parts):
                # All left out would teach nothing, so that no button is pressed must be spelled out.
                for part in (part for part in output.parts if part.kind is PartKind.BUTTON):
                    joined[part.place] = NO_KEY if part.key is not None else part.values[0] or OFF
            cells = [mine or cell * (cell != NUMBER) for mine, cell in zip(cells, joined, strict=True)]
        elif (amount := output.amount_of(own.wanted)) is not None:
            cells[output.part.place] = number_text(amount)
    return Action(tuple(cells)).text_if_any


@dataclass(frozen=True, eq=False)
class ExportedActions:
    """The actions of some pairs."""

    column: Column
    layout: ActionLayout

    @cached_property
    def by_part(self) -> bool:
        """Whether a reader must be told the parts, which it could not tell from one column of the actions' texts."""
        parts = self.layout.parts
        return len({part.place for part in parts}) < self.layout.width or any(map(self._is_mistaken, parts))

    def _is_mistaken(self, part: Part) -> bool:
        are_booleans = bool(part.values) and all(parse_boolean(text) is not None for text in part.values if text)
        are_flags = self.layout.width > 1 and all(as_number(text) in (0, 1) for text in part.values if text)
        return bool(part.axis) or part.key is not None or (part.kind is PartKind.BUTTON) != (are_booleans or are_flags)

    @cached_property
    def named(self) -> Column:
        """The texts, under a name that gives their parts."""
        names = [part.name for part in self.layout.parts]
        return self.column.renamed(ActionSchema(tuple(names)).column_name) if len(names) > 1 else self.column

    @cached_property
    def needs_name(self) -> bool:
        """Whether a reader needs that name: it labels parts and ranges by it, and would take numbers for an axis."""
        action = self.named
        has_labels = any(action_label(value, action.name) != action_label(value) for value in action.seen)
        return self.layout.width > 1 or has_labels or bool(cuts_for(list(map(infer_kind, split_action(action))), None))

    @cached_property
    def declared(self) -> dict[int, DeclaredPart]:
        """Each cell of an action by its place, less those that only other pairs fill. A set of keys is one cell."""
        if self.layout.is_key_set:
            return {0: DeclaredPart("action", KEYS)}
        kinds = {part.place: KEYS if part.key is not None else part.kind.value for part in self.layout.parts}
        names = {part.place: part.name for part in self.layout.parts}
        return {
            place: DeclaredPart(field.name or names[place], kinds.get(place, PartKind.CHOICE.value), field.path)
            for place, field in enumerate(self.layout.shape.fields)
            if place not in dict(self.layout.lacking)
        }

    @property
    def lost_in_a_table(self) -> list[str]:
        """A warning, if the actions would be read back from a table in another shape."""
        fields = self.layout.shape.fields
        losses = [
            f"nest the action's parts, so a companion that learns from it answers with “{field.name}” as one name"
            for field in fields
            if len(field.path) > 1
        ]
        losses += [
            f"tell the key “{key}” from a place in a list, so a companion that learns from it may answer with a list"
            for field in fields
            for key in field.path
            if isinstance(key, str) and key.isdecimal()
        ]
        if any(field.quoted for field in fields) and not self.layout.shape.from_columns:
            losses.append('tell "1" from 1, so a companion that learns from it answers without the quotation marks')
        return [f"A table cannot {loss}. To keep the shape, export to .jsonl." for loss in losses[:1]]

    @property
    def are_values(self) -> bool:
        """Whether JSON has them as values. It has the joined columns of a table as text, unless they go `by_part`."""
        shape = self.layout.shape
        fits = self.layout.width == len(shape.fields)
        return self.by_part or (fits and not (shape.from_columns and shape.is_nested))

    def value(self, text: str) -> Any:
        """An action for a JSON line."""
        layout = self.layout
        if not self.by_part:
            return layout.shape.value(text, as_written=True) if self.are_values else text
        return layout.value(layout.text(layout.cells(text)) if layout.unpacks and not layout.is_word(text) else text)

    def columns(self) -> list[tuple[str, Column]]:
        """Each cell as a column, with its tag. An action that has no parts goes in one more."""
        layout, texts = self.layout, self.column.feature.values
        is_empty = NO_KEY if not layout.is_key_set else None
        words = [text if text == is_empty or layout.is_word(text) else None for text in texts]
        spelled = ["" if word else self._cells_text(text) for text, word in zip(texts, words, strict=True)]
        cells = cell_columns(spelled, layout.width)
        columns = [(part.kind, self._column(part, cells[place])) for place, part in self.declared.items()]
        return columns + [(WORD, self.column.recoded(Feature("action", Kind.CATEGORY), words))] * any(words)

    def _cells_text(self, text: str) -> str:
        layout = self.layout
        return Action(tuple(layout.cells(text))).text if layout.unpacks or layout.is_key_set else text

    def _column(self, part: DeclaredPart, cells: list[str]) -> Column:
        if part.kind == PartKind.AXIS:
            numbers = np.array(list(map(as_number, cells)))
            if np.count_nonzero(np.isfinite(numbers)) == len(cells) - cells.count(""):
                return Column.of_numbers(part.name, self.column.map_codes(numbers, np.nan, np.float64))
        return self.column.recoded(Feature(part.name, Kind.CATEGORY), [cell or None for cell in cells])
