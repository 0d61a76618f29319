"""How recorded columns are understood. The pairs are stored as they came, so all of this can be changed later."""

import msgspec

from mimica.data.action_merges import ActionMerge
from mimica.data.action_shape import PartKinds
from mimica.data.derived import renamed_feature, title_in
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
    merged: Names = ()
    """Each column that was merged into another, with that other, which is itself merged into none."""
    merged_actions: tuple[ActionMerge, ...] = ()
    """In the order that they apply."""
    character: str | None = None
    """The column that says whose each pair is."""
    default_character: str = ""
    """Whose the pairs, asks, verdicts and rules are that name no character. If blank, they are shared."""
    ends: tuple[str, ...] = ()
    """Where `episode` is a flag and no number: the flags that are true in an episode's last pair."""
    starts: tuple[str, ...] = ()
    """Likewise, those that are true in its first."""

    @property
    def actions_key(self) -> tuple[object, ...]:
        """A key that is equal for mappings that give the same actions."""
        return self.action, self.cuts, self.axes

    @property
    def roles(self) -> tuple[str, ...]:
        roles = self.time, self.agent, self.episode, self.character, *self.ends, *self.starts
        return tuple(filter(None, dict.fromkeys(roles)))

    @property
    def names_characters(self) -> bool:
        return bool(self.character or self.default_character)

    @property
    def titles(self) -> dict[str, str]:
        """The titles that sums were given, by their recorded formulas."""
        return {formula: title for formula, name in self.names if (title := title_in(name, formula))}

    def respelled(self, name: str) -> str:
        """A name on show, with its title if it is the formula of a sum that has one."""
        return self.name_of(self.column_of(name))

    @property
    def _shown(self) -> dict[str, str]:
        names = dict(self.names)
        for old, new in self.merged:
            names |= dict.fromkeys((old, names.get(old, old)), names.get(new, new))
        return names

    def name_of(self, column: str) -> str:
        return renamed_feature(column, self._shown) if self.names or self.merged else column

    def column_of(self, name: str) -> str:
        return renamed_feature(name, {shown: column for column, shown in self.names})

    def columns_of(self, name: str) -> list[str]:
        """A feature's column and those that were merged into it. Where several have a value, the first one's counts."""
        column = self.column_of(name)
        return [column, *(old for old, new in self.merged if new == column)]

    def precedence(self, name: str) -> int:
        """The order of `columns_of`, for a column by its recorded or its given name. A merged one's is above 0."""
        olds = (old for old, _ in self.merged)
        return next((place for place, old in enumerate(olds, 1) if old == self.column_of(name)), 0)

    def merged_action(self, text: str) -> str:
        """An action, or a setting of one part, under the name that it was merged into."""
        for merge in self.merged_actions:
            text = merge.applied_to(text)
        return text

    def named(self, state: State) -> State:
        """Rename a state's features. No new name is another column's, so doing it twice changes nothing."""
        if not (names := self._shown):
            return state
        named = {renamed_feature(column, names): value for column, value in state.items()}
        if len(named) < len(state):
            given = sorted((column for column in state if state[column] is not None), key=self.precedence)
            named |= {renamed_feature(column, names): state[column] for column in reversed(given)}
        return named
