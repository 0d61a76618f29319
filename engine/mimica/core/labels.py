"""What actions are called."""

from dataclasses import dataclass
from functools import cached_property

from mimica.core.reading import Names
from mimica.core.wording import action_label


@dataclass(frozen=True)
class Labels:
    """Gives an action's name as it should be read."""

    names: Names
    columns: str

    @cached_property
    def _given(self) -> dict[str, str]:
        return dict(self.names)

    def __call__(self, action: str) -> str:
        return self._given.get(action) or action_label(action, self.columns)

    def changed_to(self, names: Names) -> Names:
        """Each label that other names would change, and what to."""
        other = Labels(names, self.columns)
        return tuple(
            (self(action), other(action)) for action in self._given | other._given if self(action) != other(action)
        )
