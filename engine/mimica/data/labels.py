"""What actions are called."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from mimica.data.column_mapping import Names
from mimica.data.derived import ACTIONS, PREVIOUS
from mimica.data.values import State
from mimica.data.wording import action_label


def recorded_by_name(names: Names, actions: Collection[str]) -> dict[str, str]:
    """The recorded action that each given name stands for. A name that is among `actions` stands for itself."""
    return {name: action for action, name in names if name not in actions}


@dataclass(frozen=True)
class Labels:
    """A session's `Label`, with the names that the designer gave."""

    names: Names
    columns: str

    @cached_property
    def _given(self) -> dict[str, str]:
        return dict(self.names)

    def __call__(self, action: str) -> str:
        if given := self._given.get(action):
            return given
        label = action_label(action, self.columns)
        # An action may have been recorded under this name while no other had it, as between an undo and a redo.
        return f"{label} (as recorded)" if label in self._given.values() else label

    def recalled(self, derived: State) -> State:
        """Replace each earlier action among some derived features' values with its label."""
        return {name: self(v) if name in ACTIONS and isinstance(v, str) else v for name, v in derived.items()}

    def once(self, text: str) -> str:
        """Label a text unless it is a label already. An action may have the name that another was recorded with."""
        return text if text in self._given.values() else self(text)

    def changed_to(self, names: Names, recorded: Collection[str]) -> Names:
        """Each label that other names would change, and what to. A game's own "previous action" holds no labels."""
        if PREVIOUS in recorded:
            return ()
        other = Labels(names, self.columns)
        return tuple(
            (self(action), other(action)) for action in self._given | other._given if self(action) != other(action)
        )
