"""What actions are called."""

from collections.abc import Collection, Container
from dataclasses import dataclass, field
from functools import cached_property

from mimica.data.action_layout import ON, PLAIN, ActionLayout, Part, is_axis_word
from mimica.data.action_shape import PartKind
from mimica.data.actions import NO_KEY, NUMBER, Action
from mimica.data.column_mapping import Names
from mimica.data.derived import ACTIONS, PREVIOUS
from mimica.data.values import State, as_number
from mimica.data.wording import action_label, is_range, rounded, shared_prefix


def recorded_by_name(names: Names, actions: Collection[str]) -> dict[str, str]:
    """The recorded action that each given name stands for. A name that is among `actions` stands for itself."""
    return {name: action for action, name in names if name not in actions}


@dataclass(frozen=True)
class Labels:
    """A session's `Label`, with the names that the designer gave."""

    names: Names
    columns: str
    layout: ActionLayout = PLAIN
    switches: Container[str] = field(default=(), compare=False)
    """The features that are said to be off or on."""

    @cached_property
    def _given(self) -> dict[str, str]:
        return dict(self.names)

    @cached_property
    def _respelled(self) -> dict[str, str]:
        """The names by how their actions are written now. Later play can show that a list is a set of held keys."""
        layout = self.layout
        whole = (each for each in self.names if not (layout.is_word(each[0]) or layout.setting(each[0])))
        return {} if layout.is_plain else {layout.text(layout.cells(action)): name for action, name in whole}

    def __call__(self, action: str) -> str:
        if given := self._given.get(action) or self._respelled.get(action):
            return given
        label = action_label(action, self.columns) if self.layout.is_plain else self._by_parts(action)
        # An action may have been recorded under this name while no other had it, as between an undo and a redo.
        return f"{label} (as recorded)" if label in self._given.values() else label

    @cached_property
    def _ranges(self) -> dict[str, str]:
        named = ((part, text) for part in self.layout.axes for text in part.ranges)
        return {text: part.title + text.removeprefix(part.name).replace("-", "−") for part, text in named}

    @cached_property
    def _prefix(self) -> str:
        """What the buttons' names all begin with, such as "key_", which a label leaves out."""
        titles = [part.title for part in self.layout.parts if part.kind is PartKind.BUTTON]
        is_numbered = any(title.rstrip("0123456789") != title for title in titles)
        return shared_prefix(titles) if len(titles) > 1 and not is_numbered else ""

    def _by_parts(self, action: str) -> str:
        """The label of a range, a setting or a whole action, such as "steer −0.3, fire + jump"."""
        layout = self.layout
        if action in self._ranges:
            return self._ranges[action]
        if setting := layout.setting(action):
            return self.of_part(setting.part, setting.value, setting.sign)
        cells, buttons = layout.cells(action), [part for part in layout.parts if part.kind is PartKind.BUTTON]
        if (
            layout.is_word(action)
            or len(cells) > layout.width
            or not (layout.axes or (buttons and not layout.is_assumed))
        ):
            return action_label(action, self.columns)
        held = " + ".join(self.of_part(part, ON) for part in buttons if part.get(cells) == ON)
        others = (part for part in layout.parts if part not in buttons and cells[part.place] not in ("", NUMBER))
        words = [*(self.of_part(part, cells[part.place]) for part in others), *filter(None, [held])]
        return ", ".join(words) or (NO_KEY if layout.is_key_set else "No button" if buttons else "A number")

    def of_part(self, part: Part, value: str, sign: str = "=") -> str:
        """One part with a value, such as "fire", "no fire" or "steer over 0.5"."""
        if part.kind is PartKind.BUTTON and self.layout.axes and part.title[-1].isdigit():
            return f"{part.title} {'on' if value == ON else 'off'}"
        if part.kind is PartKind.BUTTON:
            return ("" if value == ON else "no ") + part.title.removeprefix(self._prefix)
        if not part.axis or is_axis_word(value):
            return action_label(value, part.title) if is_range(value) else f"{part.title} {value or 'absent'}"
        return f"{part.title} { {'=': '', '<': 'under ', '>': 'over '}[sign] }{rounded(as_number(value))}"

    def recalled(self, derived: State) -> State:
        """Replace each earlier action among some derived features' values with its label."""
        return {name: self(v) if name in ACTIONS and isinstance(v, str) else v for name, v in derived.items()}

    def once(self, text: str, actions: Collection[str]) -> str:
        """Label a text unless it is a label already. An action may have the name that another was recorded with."""
        may_be_action = self.layout.is_plain or text in actions or len(Action.parse(text).values) > 1
        return self(text) if may_be_action and text not in self._given.values() else text

    def changed_to(self, names: Names, recorded: Collection[str]) -> Names:
        """Each label that other names would change, and what to. A game's own "previous action" holds no labels."""
        if PREVIOUS in recorded:
            return ()
        other = Labels(names, self.columns, self.layout)
        return tuple(
            (self(action), other(action)) for action in self._given | other._given if self(action) != other(action)
        )
