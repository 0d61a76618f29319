"""Actions, or values of one part of an action, that a designer has said are the same."""

import msgspec

from mimica.data.actions import Action, join_keys, split_keys


class ActionMerge(msgspec.Struct, frozen=True, omit_defaults=True):
    """`old` counts as `new`: a whole action, or with `part`, a value of that choice or a key of that set."""

    old: str
    new: str
    part: str = ""
    cell: int | None = None
    """Which of an action's cells holds the part. None where the whole action is one set of keys."""
    labels: tuple[tuple[str, str], ...] = ()
    """The first labels of the actions that it changes, and of those that they become. See `Naming.labels`."""

    @property
    def is_of_a_key(self) -> bool:
        """Whether `old` is a held key, which is a part of its own and gives that its name."""
        return f".{self.part}".endswith(f".{self.old}")

    def applied_to(self, text: str) -> str:
        """An action, or a setting such as `weapon=Axe`, once this merge is made."""
        if not self.part:
            return self.new if text == self.old else text
        if self.old not in text:
            return text
        if text == f"{self.part}={self.old}":
            return f"{self.part}={self.new}"
        if self.is_of_a_key and text in (f"{self.part}=true", f"{self.part}=false"):
            return self.new + text.removeprefix(self.part)
        cells = list(Action.parse(text).values)
        for place, cell in enumerate(cells):
            if self.cell in (None, place) and self.old in (keys := split_keys(cell)):
                cells[place] = join_keys(dict.fromkeys(self.new if key == self.old else key for key in keys))
        return Action.of(dict.fromkeys(cells) if self.cell is None else cells).text
