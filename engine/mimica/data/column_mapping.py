"""How recorded columns are understood. The pairs are stored as they came, so all of this can be changed later."""

import msgspec

from mimica.data.action_shape import PartKinds
from mimica.data.derived import renamed_feature
from mimica.data.schema import Kind
from mimica.data.values import State

Cuts = tuple[tuple[str, tuple[float, ...]], ...]
"""For each column of a continuous action, the numbers where its ranges part."""
Names = tuple[tuple[str, str], ...]


class ColumnMapping(msgspec.Struct, frozen=True, omit_defaults=True):
    """The choice of action, roles, kinds and display names. Columns go by the names they were recorded with."""

    action: tuple[str, ...] = ()
    """Empty for the action that was recorded."""
    cuts: Cuts = ()
    time: str | None = None
    agent: str | None = None
    episode: str | None = None
    kinds: tuple[tuple[str, Kind], ...] = ()
    names: Names = ()
    action_names: Names = ()
    axes: bool = False
    """Whether a measurement among the chosen `action` is an axis. If not, each number or range is an action."""
    parts: PartKinds = ()
    """The kinds that the designer gave the action's parts."""

    @property
    def actions_key(self) -> tuple[object, ...]:
        """A key that is equal for mappings that give the same actions."""
        return self.action, self.cuts, self.axes

    @property
    def roles(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.time, self.agent, self.episode)))

    def name_of(self, column: str) -> str:
        return renamed_feature(column, dict(self.names)) if self.names else column

    def column_of(self, name: str) -> str:
        return renamed_feature(name, {shown: column for column, shown in self.names})

    def named(self, state: State) -> State:
        """Rename a state's features. No new name is another column's, so doing it twice changes nothing."""
        if not self.names:
            return state
        names = dict(self.names)
        return {renamed_feature(column, names): value for column, value in state.items()}
