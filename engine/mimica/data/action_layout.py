"""An action's parts, and the outputs that a companion learns them in.

Each axis is an output with models of its own. The choices and buttons together are one more, so that a companion
never presses what the player never pressed together. An action with no axis is thus a single output.

A verdict or rule names a whole action by its text, or one part by a setting such as `fire=true`, `steer=-0.4` or
`steer>0.5`. Only this module reads a setting's text.
"""

import json
import math
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from mimica.data.action_shape import NO_SHAPE, ActionShape, PartKind, is_word
from mimica.data.actions import NO_ACTION, NO_KEY, NUMBER, Action, as_cell, from_cell, join_keys, split_keys
from mimica.data.axes import Axis
from mimica.data.values import as_number, as_text, parse_boolean, parse_written_list

_SIGN = re.compile("[=<>]")
ON, OFF = "true", "false"


@dataclass(frozen=True)
class Part:
    """A choice, a button or an axis."""

    name: str
    kind: PartKind
    place: int
    """Which of an action's cells holds it."""
    title: str = ""
    """Its name on show."""
    values: tuple[str, ...] = (OFF, ON)
    """A choice's values, the commonest first, or how a button is written when it is off and on."""
    key: str | None = None
    """For a button in a set of held keys: the key."""
    axis: Axis | None = None
    may_be_absent: bool = False
    """Whether the player's actions often leave it out. An axis is then at zero, and a button is off."""
    fills_blank: bool = False
    """For a button that is sometimes left out and sometimes sent as off: both are written as off."""

    def get(self, cells: Sequence[str]) -> str:
        """Its value in an action. A button's is `ON` or `OFF`."""
        cell = cells[self.place]
        if self.kind is not PartKind.BUTTON:
            return cell
        return ON if (is_on(cell) if self.key is None else self.key in split_keys(cell)) else OFF

    def value(self, cells: Sequence[str]) -> str | bool:
        return self.get(cells) == ON if self.kind is PartKind.BUTTON else self.get(cells)

    def put(self, cells: list[str], value: str) -> None:
        if self.key is not None:
            others = set(split_keys(cells[self.place])) - {self.key}
            value = join_keys(sorted(others | {self.key} if value == ON else others))
        elif self.kind is PartKind.BUTTON:
            value = self.values[value == ON]
        cells[self.place] = value

    def setting(self, value: str | float | bool, sign: str = "=") -> str:
        """The text by which a verdict or rule names this part with a value."""
        return f"{self.name}{sign}{as_text(value)}"

    @cached_property
    def ranges(self) -> tuple[str, ...]:
        """An axis's ranges, each named as an action of its output."""
        return tuple(f"{self.name} {words}" for words in self.axis.range_words) if self.axis else ()


class Setting(NamedTuple):
    """One part with one value, or with `sign` of `<` or `>`, an axis beyond a number."""

    part: Part
    value: str
    sign: str = "="

    @property
    def text(self) -> str:
        return self.part.setting(self.value, self.sign)

    @property
    def number(self) -> float:
        return as_number(self.value)


def is_on(cell: str) -> bool:
    return bool(parse_boolean(cell) or (cell and as_number(cell) > 0))


@dataclass(frozen=True)
class ActionLayout:
    """The parts of a session's actions, with the ways between an action's text, its cells and its value."""

    parts: tuple[Part, ...] = (Part("action", PartKind.CHOICE, 0, "action", ()),)
    shape: ActionShape = NO_SHAPE
    width: int = 1
    """How many cells an action has."""
    is_key_set: bool = False
    """The whole action is one set of held keys."""
    unpacks: bool = False
    """Some cells are written as a vector or a list, such as `(0.5, 1)`."""
    has_words: bool = False
    """Some actions have a word where others have an axis's number."""
    is_assumed: bool = False
    """The session stores no shape, as one of format 4. Its actions keep the labels that its conditions test."""
    lacking: tuple[tuple[int, str], ...] = ()
    """The place and name of each field that only other characters fill."""
    spellings: tuple[tuple[int, str, str], ...] = ()
    """The place of each cell that a table wrote otherwise than a game does, the game's spelling, and the table's."""
    taught: tuple[tuple[str, str], ...] = ()
    """With no pairs: each action that a verdict or rule asks for, and its value as JSON."""

    def is_about_a_lacking_part(self, text: str) -> bool:
        """Whether an action or a setting is about a part that only other characters have."""
        is_whole = self.lacking and not self.is_word(text) and not self.setting(text)
        return any(
            _SIGN.split(text)[0].strip() == name or (is_whole and self.cells(text)[place])
            for place, name in self.lacking
        )

    @cached_property
    def axes(self) -> tuple[Part, ...]:
        return tuple(part for part in self.parts if part.axis)

    @cached_property
    def is_plain(self) -> bool:
        """Whether an action is a single choice or button, and so just its text."""
        return self.width == 1 and not (self.axes or self.is_key_set)

    @cached_property
    def by_name(self) -> dict[str, Part]:
        """The parts, by their recorded names and by those on show."""
        return {part.title: part for part in self.parts} | {part.name: part for part in self.parts}

    @cached_property
    def _by_trimmed_name(self) -> dict[str, Part]:
        return {name.strip(): part for name, part in self.by_name.items()} | self.by_name

    @property
    def cell_names(self) -> tuple[str, ...]:
        """The recorded names of an action's cells in order, if it has several."""
        return tuple(field.name for field in self.shape.fields) if self.width > 1 else ()

    @cached_property
    def output_names(self) -> tuple[str, ...]:
        """In the order of their first parts. The output of choices and buttons has a blank name."""
        return tuple(dict.fromkeys([*(part.name if part.axis else "" for part in self.parts), *[""] * self.has_words]))

    @property
    def outputs(self) -> dict[str, "Output"]:
        return {name: self.output(name) for name in self.output_names}

    def output(self, name: str | None = None) -> "Output":
        """The output with this name, or that answers for the part with this name. Failing those, the first."""
        part = self.by_name.get(name or "") or (None if name == "" and "" in self.output_names else self.parts[0])
        return Output(self, part if part and part.axis else None)

    @cached_property
    def _key_sets(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(part.place for part in self.parts if part.key is not None))

    @cached_property
    def fillers(self) -> dict[int, str]:
        """By place: what a blank cell is written as, where that is not blank."""
        return {part.place: part.values[0] for part in self.parts if part.fills_blank}

    @cached_property
    def booleans(self) -> dict[int, dict[str, str]]:
        """By a button's place: how it writes `ON` and `OFF`, which mean the same in any letter case."""
        buttons = (part for part in self.parts if part.kind is PartKind.BUTTON and part.key is None)
        own = {part.place: {v.lower(): v for v in part.values if v.lower() in (ON, OFF)} for part in buttons}
        return {} if self.is_plain or self.is_assumed else {place: each for place, each in own.items() if each}

    @cached_property
    def usual_cells(self) -> tuple[int, ...]:
        """The places of the choices and buttons that the player's actions always have."""
        usual = (part for part in self.parts if not (part.axis or part.may_be_absent) and part.key is None)
        return () if self.is_plain else tuple(part.place for part in usual)

    def is_word(self, text: str) -> bool:
        """Whether an action is one word with no parts, such as Respawn among sticks and buttons."""
        if text in self.shape.words or text == NO_ACTION:
            return True
        return self.takes_any_word and is_word(text) and self.setting(text) is None

    @cached_property
    def takes_any_word(self) -> bool:
        """Whether a word alone cannot be the first part's value, with the rest absent."""
        return self.width > 1 and (self.shape.from_columns or self.parts[0].kind is not PartKind.CHOICE)

    def cells(self, text: str) -> list[str]:
        """An action's cells, as many as the layout has, with each set of keys in alphabetical order."""
        if self.is_plain:
            return [text]
        cells = unpacked(text) if self.unpacks else [] if text == NO_KEY else list(Action.parse(text).values)
        cells = [join_keys(key for cell in cells for key in split_keys(cell))] if self.is_key_set else cells
        cells += [""] * (self.width - len(cells))
        for place in self._key_sets:
            cells[place] = join_keys(sorted(set(split_keys(cells[place]))))
        for place, spellings in self.booleans.items():
            cells[place] = spellings.get(cells[place].lower(), cells[place])
        for place, filler in self.fillers.items():
            cells[place] = cells[place] or filler
        return cells

    def text(self, cells: Sequence[str]) -> str:
        """The text of these cells. An object's absent parts are left off its end, so a new part renames no action."""
        action = Action(tuple(split_keys(cells[0]) if self.is_key_set else cells))
        is_sent = self.shape.is_nested and not self.shape.from_columns
        return (action.trimmed() if is_sent else action).text_if_any or NO_KEY

    def value(self, text: str | None) -> Any:
        """An action as the game would send it."""
        if text and (sent := dict(self.taught).get(text)):
            return json.loads(sent)
        if text is None or self.is_word(text):
            return text
        if self.is_key_set:
            quoted = any(field.quoted for field in self.shape.fields) or not self.shape.is_nested
            keys = split_keys(self.cells(text)[0])
            return list(map(from_cell if quoted else ActionShape.of_columns(["key"]).value, keys))
        return self.shape.value(text)

    def as_written(self, text: str) -> str:
        """An action that a game sent, as the pairs have it: a table's 2.0 is given as 2, and so comes back as 2."""
        if not self.spellings:
            return text
        cells = Action.parse(text).values
        return Action(tuple(self._written.get(each, each[1]) for each in enumerate(cells))).text

    @cached_property
    def _written(self) -> dict[tuple[int, str], str]:
        return {(place, sent): written for place, sent, written in self.spellings}

    @cached_property
    def _ranges(self) -> dict[str, Setting]:
        ranges = ((part, part.axis, *each) for part in self.axes if part.axis for each in enumerate(part.ranges))
        return {text: Setting(part, as_text(axis.middle(place))) for part, axis, place, text in ranges}

    def setting(self, text: str) -> Setting | None:
        """The setting that a text spells, if it is one. An axis's range stands for a number in it."""
        if text in self._ranges:
            return self._ranges[text]
        for found in () if self.is_plain else _SIGN.finditer(text):
            if part := self._by_trimmed_name.get(text[: found.start()].strip()):
                sign, value = found[0], as_cell(text[found.end() :].strip())
                if part.kind is PartKind.BUTTON:
                    value = ON if is_on(value) else OFF
                return Setting(part, value, sign)
        return None

    def with_settings(self, text: str | None, settings: Iterable[Setting]) -> str:
        """An action with some of its parts changed. No action, or one with no parts, counts as one that is at rest."""
        cells = self.cells(NO_KEY if text is None or self.is_word(text) else text)
        for part in self.parts if text is None or self.is_word(text) else ():
            part.put(cells, "0" if part.axis else OFF if part.kind is PartKind.BUTTON else part.values[0])
        for part, value, _ in settings:
            part.put(cells, value)
        return self.text(cells)

    def matches(self, named: str, text: str | None) -> bool:
        """Whether a whole action is one that a verdict or rule names, in every output that it names."""
        if text is None or self.is_plain:
            return named == text
        outputs = [output for output in self.outputs.values() if output.named(named)]
        return bool(outputs) and all(
            each.matches(named, each.action_of(text), each.amount_of(text)) for each in outputs
        )

    def compose(self, joined: str | None, numbers: Sequence[float | None]) -> str | None:
        """A whole action, from the action of the choices and buttons and a number for each axis."""
        return self.compose_each([joined], numbers)[0]

    def compose_each(self, joined: Sequence[str | None], numbers: Sequence[float | None]) -> list[str | None]:
        """As `compose`, for several actions of the choices and buttons with the same numbers."""
        texts = [None if number is None else number_text(number) for number in numbers]
        templates = (self._templates[each] if each in self._templates else self._template(each) for each in joined)
        is_whole = None not in texts
        return [form.format(*texts) if form and (is_whole or not has_axes) else None for form, has_axes in templates]

    @cached_property
    def _templates(self) -> dict[str | None, tuple[str | None, bool]]:
        return {}

    def _template(self, joined: str | None) -> tuple[str | None, bool]:
        """A format string that takes the axes' numbers, and whether it has a place for any."""
        form, has_axes = joined and joined.replace("{", "{{").replace("}", "}}"), False
        if self.axes and not (self.is_word(joined) if joined else "" in self.output_names):
            cells = self.cells(form) if form else [""] * self.width
            for index, part in enumerate(self.axes):
                if not form or cells[part.place] == NUMBER:
                    cells[part.place], has_axes = f"{{{index}}}", True
            form = self.text(cells)
        return self._templates.setdefault(joined, (form, has_axes))


PLAIN = ActionLayout()
"""The layout of actions that are just names."""


def number_text(number: float) -> str:
    """An axis's number in an action's text: in full, with no exponent."""
    text = as_text(number)
    return f"{number:.15f}".rstrip("0").rstrip(".") if "e-" in text else text


def unpacked(text: str) -> list[str]:
    """An action's cells, with each written vector made a cell for each number, and each written list a set of keys."""
    cells: list[str] = []
    for cell in Action.parse(text).values:
        if (items := parse_written_list(cell)) is None:
            cells.append(cell)
        else:
            cells += map(as_text, items) if items and type(items[0]) is float else [join_keys(map(str, items))]
    return cells


@dataclass(frozen=True)
class Output:
    """What one set of models answers for: an axis, or all the choices and buttons.

    An axis's actions are its ranges, and each answer also has an amount. Beside axes, an action of the choices and
    buttons has `NUMBER` in each axis's cell.
    """

    layout: ActionLayout = PLAIN
    part: Part | None = None
    """Its axis, if it is one."""

    @property
    def name(self) -> str:
        return self.part.name if self.part else ""

    @property
    def parts(self) -> tuple[Part, ...]:
        return (self.part,) if self.part else tuple(part for part in self.layout.parts if not part.axis)

    @property
    def title(self) -> str:
        if len(self.parts) == 1:
            return self.parts[0].title
        return " and ".join(sorted({f"{part.kind}s" for part in self.parts}, reverse=True)) or "action"

    def named(self, text: str) -> str | None:
        """What a verdict's or a rule's action says of this output: a setting, an action, or nothing."""
        if self.layout.is_plain:
            return text
        if setting := self.layout.setting(text):
            is_sound = math.isfinite(setting.number) if self.part else setting.sign == "="
            return setting.text if setting.part in self.parts and is_sound else None
        if self.part:
            return None if (amount := self.amount_of(text)) is None else self.part.setting(amount)
        return self.action_of(text)

    def amount_of(self, text: str | None) -> float | None:
        """An axis's number in a setting or a whole action."""
        if self.part is None or text is None:
            return None
        if setting := self.layout.setting(text):
            return setting.number if setting.part == self.part and math.isfinite(setting.number) else None
        if self.layout.is_word(text):
            return None
        if not (cell := self.layout.cells(text)[self.part.place]):
            return 0.0 if self.part.may_be_absent else None
        return number if math.isfinite(number := as_number(cell)) else None

    def answer(self, action: str | None, amount: float | None) -> str | None:
        """One of its answers as a verdict would name it: for an axis, the setting of its number."""
        return action if self.part is None or amount is None else self.part.setting(amount)

    def range_of(self, amount: float) -> str:
        assert self.part and self.part.axis
        return self.part.ranges[self.part.axis.range_of(amount)]

    def action_of(self, text: str | None) -> str | None:
        """This output's action in a whole action. An axis's setting gives its range, and any other stays as it is."""
        layout = self.layout
        if text is None or layout.is_plain or (self.part and text in self.part.ranges):
            return text
        if self.part:
            return None if (amount := self.amount_of(text)) is None else self.range_of(amount)
        if layout.setting(text) or layout.is_word(text):
            return text
        cells = layout.cells(text)
        for part in layout.axes:
            cells[part.place] = cell if is_axis_word(cell := cells[part.place]) else NUMBER
        return layout.text(cells)

    def matches(self, named: str, action: str | None, amount: float | None = None) -> bool:
        """Whether one of its actions is what a verdict or rule names. For an axis, that is to be in the same range."""
        if action is None or self.layout.is_plain:
            return named == action
        if (setting := self.layout.setting(named)) is None or (self.part and setting.sign == "="):
            return self.action_of(named) == action
        if self.part:
            return amount is not None and (amount > setting.number if setting.sign == ">" else amount < setting.number)
        return not self.layout.is_word(action) and setting.part.get(self.layout.cells(action)) == setting.value

    def allowing(self, allowed: Collection[str] | None) -> Callable[[str], bool]:
        """A test of whether the game allows one of its actions. `allowed` has them as `named` gives them.

        One that leaves out a part which the player's actions always have allows any value of that part.
        """
        if allowed is None:
            return lambda _: True
        if self.part:
            return set(map(self.action_of, allowed)).__contains__
        layout, usual = self.layout, self.layout.usual_cells
        given = (layout.cells(text) for text in allowed if usual and not layout.is_word(text))
        if not (partial := [cells for cells in given if not all(cells[place] for place in usual)]):
            return allowed.__contains__

        def allows(action: str) -> bool:
            own = [] if layout.is_word(action) else layout.cells(action)
            return action in allowed or any(
                len(cells) == len(own)
                and all(cell == own[place] or (not cell and place in usual) for place, cell in enumerate(cells))
                for cells in partial
            )

        return allows

    def with_named(self, named: str, action: str | None) -> str | None:
        """The action that a verdict or rule asks for. One that names a choice or a button sets that in `action`."""
        if self.part or (setting := self.layout.setting(named)) is None:
            return self.action_of(named)
        return self.action_of(self.layout.with_settings(action, [setting]))


ONLY_OUTPUT = Output()


def is_axis_word(cell: str) -> bool:
    """Whether an axis's cell holds a word, such as Brake, and neither a number nor a blank."""
    return cell[:1].isalpha() and not cell[-1].isdigit() and cell.lower() not in _NO_NUMBER


_NO_NUMBER = frozenset(["na", "n/a", "nan", "nan(ind)", "null", "none", "nil", "undefined", "inf", "infinity"])
