"""Columns that hold the action, a part of it, or the next row's action."""

import re
from collections.abc import Collection
from functools import cached_property

import numpy as np

from mimica.data.action_columns import infer_kind, split_action
from mimica.data.actions import Action, part_counts
from mimica.data.column_names import folded
from mimica.data.schema import Column, Feature, Floats, Ints, Kind, Mask
from mimica.data.values import parse_boolean, parse_number
from mimica.data.wording import is_range
from mimica.readers.non_inputs.evidence import (
    EARLIER,
    FEW_VALUES,
    FEWEST_CHANGES,
    FEWEST_CHANGES_UNNAMED,
    FEWEST_ROWS,
    FEWEST_ROWS_UNNAMED,
    LATER,
    NEARLY_ALL,
    Sample,
    Suspect,
    codes_of,
    decides,
    holds,
    tokens_of,
    value_count,
    vocabulary,
    words_of,
)

COPY, NEXT_ACTION = "is a copy of the action", "is the next row's action"
OTHER_PART = "is another part of the action"
GIVES_ACTION, GIVES_NEXT_ACTION = "gives the action by itself", "gives the next row's action"
FORESEEN = 0.85
"""The share of rows for the next action. It is lower, since logs often do not mark where an episode ends."""
ROUNDING = 0.02
"""How far a rounded copy of a measurement may be from it, in standard deviations."""
SAME_SCALE = 0.9999
"""The correlation of a measurement with its copy in other units."""
FIRST_LOOK = 16

_ACTION = vocabulary(
    "action actions act chosen choice decision pressed press keypress keycode input inputs move label answer output "
    "taken copy echo leak"
)
_KEY = vocabulary("key keys button buttons btn")
"""With just two values, these may be a key that was picked up, or a button on a wall."""
_BESIDE_ACTION = (
    vocabulary(
        "id code name index idx number num value text str string type raw debug info state current this selected "
        "player my user agent the of is was held down axis percent scaled x y z w control controls controller pad "
        "gamepad keyboard stick joystick"
    )
    | _KEY
    | LATER
    | EARLIER
)
_CUE = vocabulary(
    "enemy foe opponent rival boss threat danger target goal nearest closest food ball puck item exit door gap wall "
    "road track path route wind leader ally prompt cue hint arrow note beat signal sign light order command request "
    "requested required wanted desired suggested best legal allowed side dir direction heading facing bearing angle "
    "offset error distance dx dy"
)
"""Things in the world, which a player may well follow to the letter."""
_RECORDED_PART = re.compile(r"action_\d+")
_NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")


def padded(action: Column) -> Column:
    """The action with as many parts in every value, since absent ones are left off the end."""
    values = action.feature.values
    if len(widths := part_counts(values)) < 2:
        return action
    width = max(widths)
    return action.recoded(
        Feature(action.name, Kind.CATEGORY), [Action.parse(text).padded(width).text for text in values]
    )


class _Part:
    """The action or one part of it, at the sample's `later` rows and at those before them."""

    def __init__(self, written: Column, sample: Sample) -> None:
        self.written, self._sample = written, sample
        self.codes: Ints = written.data + 1
        self.changes: Mask = self.codes[sample.later] != self.codes[sample.earlier]
        self._in_ranges = any(map(is_range, written.seen))

    @cached_property
    def measured(self) -> Floats | None:
        """Its numbers, if it is a measurement. Those of one that is in ranges are kept in a column of its name."""
        column = self._sample.pairs.by_name.get(self.written.name) if self._in_ranges else infer_kind(self.written)
        return column.data if column and column.is_number and value_count(column) > FEW_VALUES else None

    @cached_property
    def tolerance(self) -> float:
        assert self.measured is not None
        return ROUNDING * float(self.measured[np.isfinite(self.measured)].std())

    @cached_property
    def jumps(self) -> Mask:
        """The changes of a measurement that are too large for its previous value to pass as a rounded copy."""
        assert self.measured is not None
        jumps: Mask = abs(self.measured[self._sample.later] - self.measured[self._sample.earlier]) > 2 * self.tolerance
        return jumps

    @cached_property
    def cuts(self) -> Floats | None:
        """Where its ranges part, if only their names are known, as when a log is replayed."""
        if not self._in_ranges or self.measured is not None:
            return None
        bounds = (_NUMBER.findall(name.partition("(")[2]) for name in self.written.seen)
        return np.unique([float(bound) for own in bounds for bound in own])

    @cached_property
    def spellings(self) -> dict[str, int]:
        """Each action's code. Empty if they are numbers or flags, which two columns often share by chance."""
        texts = [folded(text) for text in self.written.feature.values]
        if all(parse_number(t) is not None or parse_boolean(t) is not None or t in ("yes", "no") for t in texts):
            return {}
        return {text: code for code, text in enumerate(texts, 1)}

    def codes_in(self, column: Column) -> Ints | None:
        """A column's values in this part's codes, unless they cannot be the same words."""
        if column.is_number or not self.spellings or len(column.feature.values) > 2 * len(self.spellings):
            return None
        return column.map_codes((self.spellings.get(folded(text), -1) for text in column.feature.values), 0, int)


class ActionCopies:
    def __init__(self, sample: Sample, part_names: Collection[str]) -> None:
        self._sample, self._action = sample, sample.pairs.action
        parts = split_action(padded(self._action))
        self._parts = [_Part(each, sample) for each in ([self._action, *parts] if len(parts) > 1 else parts)]
        names = [*(part.name.removeprefix("action.") for part in parts), *part_names]
        self._part_names = [set(tokens_of(name)) for name in names if words_of(name)]
        own = set[str]().union(*self._part_names, *map(words_of, self._action.seen))
        self._allowed_words = own | _ACTION | _BESIDE_ACTION

    def check(self, column: Column) -> Suspect | None:
        if _RECORDED_PART.fullmatch(column.name) and _RECORDED_PART.match(self._action.name):
            return Suspect(column.name, OTHER_PART, True)
        is_named, sample = self._is_named_as_action(column), self._sample
        if len(column) < (FEWEST_ROWS if is_named else FEWEST_ROWS_UNNAMED):
            return None
        words = words_of(column.name)
        if not words & LATER and self._is_previous_action(column):
            return None
        is_certain = is_named or not words & _CUE
        fewest = FEWEST_CHANGES if is_named else FEWEST_CHANGES_UNNAMED
        tests = (self._equals, self._encodes) if is_named else (self._equals,)
        this_row = sample.later, NEARLY_ALL, COPY, GIVES_ACTION
        next_row = sample.earlier, FORESEEN, NEXT_ACTION, GIVES_NEXT_ACTION
        for test in tests:
            for rows, share, reason, doubt in (this_row,) if words & EARLIER else (this_row, next_row):
                if any(test(column, rows, part, fewest, share) for part in self._parts):
                    return Suspect(column.name, reason if is_certain else doubt, is_certain)
        return None

    def doubt(self, column: Column) -> Suspect | None:
        """A doubt about a column that gives the action under other values, and may be the player's real reason."""
        whole, later, earlier = self._parts[0], self._sample.later, self._sample.earlier
        actions = len(self._action.seen)
        if len(column) < FEWEST_ROWS_UNNAMED or actions <= 2 or value_count(column) > actions + 1:
            return None
        codes = codes_of(column)
        for rows, actions_at, reason in (
            (later, earlier, None),
            (later, later, GIVES_ACTION),
            (earlier, later, GIVES_NEXT_ACTION),
        ):
            if decides(codes[rows], whole.codes[actions_at], whole.changes, FEWEST_CHANGES_UNNAMED):
                return Suspect(column.name, reason) if reason else None
        return None

    def _is_named_as_action(self, column: Column) -> bool:
        """Whether it is named like `chosen_action` or `jump_pressed`, and not `player2_action` or `can_move`."""
        tokens, words = tokens_of(column.name), words_of(column.name)
        if not words.union(tokens[:-1]) <= self._allowed_words:
            return False
        is_part = any(name.issubset(tokens) for name in self._part_names)
        return bool(is_part or words & _ACTION or (words & _KEY and value_count(column) > 2))

    def _is_previous_action(self, column: Column) -> bool:
        """Whether it holds the previous action, which looks like a leak where two actions take turns."""
        later, earlier = self._sample.later, self._sample.earlier
        spelled = ((part, part.codes_in(column)) for part in self._parts)
        return any(
            own is not None and holds(own[later] == part.codes[earlier], part.changes, 1, FORESEEN)
            for part, own in spelled
        )

    def _equals(self, column: Column, rows: Ints, part: _Part, fewest: int, share: float) -> bool:
        """Whether the column at `rows` has the very words or measurements that the part has at the later rows."""
        later = self._sample.later
        if not column.is_number:
            if (own := part.codes_in(column)) is None:
                return False
            known = self._since_it_began(column, rows)
            return holds((own[rows] == part.codes[later])[known], part.changes[known], fewest, share)
        if part.cuts is not None:
            slots = np.searchsorted(part.cuts, column.data[rows], "right")
            return decides(slots, part.codes[later], part.changes, fewest, share)
        if part.measured is None:
            return False
        # Most columns are ruled out by a few rows, which matters with thousands of them and a score of parts.
        few = np.flatnonzero(part.jumps)[-FIRST_LOOK:]
        if 2 * (abs(column.data[rows[few]] - part.measured[later[few]]) <= part.tolerance).sum() < len(few):
            return False
        known, right = self._since_it_began(column, rows), abs(column.data[rows] - part.measured[later])
        return holds((right <= part.tolerance)[known], part.jumps[known], fewest, share)

    def _encodes(self, column: Column, rows: Ints, part: _Part, fewest: int, share: float) -> bool:
        """Whether the column at `rows` follows from the part at the later rows, in any codes or units."""
        later, earlier = self._sample.later, self._sample.earlier
        known = self._since_it_began(column, rows)
        if column.is_number and part.measured is not None and value_count(column) > FEW_VALUES:
            own, theirs = column.data[rows], part.measured[later]
            at = part.jumps & np.isfinite(own) & np.isfinite(theirs)
            return bool(at.sum() >= fewest and abs(np.corrcoef(own[at], theirs[at])[0, 1]) >= SAME_SCALE)
        codes = codes_of(column)
        changes = ((codes[later] != codes[earlier]) if rows is later else part.changes)[known]
        own_codes = codes[rows][known]
        if not decides(part.codes[later][known], own_codes, changes, fewest, share) or len(np.unique(own_codes)) < 2:
            return False
        # Where the actions go round in a fixed order, the previous one is a code for this one too.
        may_look_back = words_of(column.name) & EARLIER or (rows is earlier and not words_of(column.name) & LATER)
        return not (may_look_back and decides(part.codes[earlier][known], own_codes, changes, fewest, share))

    @staticmethod
    def _since_it_began(column: Column, rows: Ints) -> slice:
        """Of `rows`, those from its first value to its last, since a game may begin or cease to send a feature."""
        known = np.flatnonzero(~column.missing()[rows])
        return slice(known[0], known[-1] + 1) if len(known) else slice(0)
