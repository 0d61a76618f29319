"""Checking a request to merge two features or two actions, and adding it to a `ColumnMapping`.

A merged feature has the kept one's kind, and the merge is refused if that would lose a value. If either is ignored, so
is the result. A game is answered with an action's kept name, even if it allowed only the other. `weapon=Swrod=Sword`
merges a value in just one part.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from mimica.data.action_kinds import layout_of
from mimica.data.action_layout import ActionLayout, Part
from mimica.data.action_merges import ActionMerge
from mimica.data.action_shape import PartKind, is_word
from mimica.data.actions import as_cell
from mimica.data.apply_mapping import apply_mapping, as_kind, recorded_action
from mimica.data.column_mapping import ColumnMapping, Names
from mimica.data.column_names import folded
from mimica.data.labels import recorded_by_name
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Feature, Kind
from mimica.data.values import MAX_ACTIONS
from mimica.util.errors import MimicError, suggest
from mimica.util.shell import quoted


class LikelyMerge(NamedTuple):
    """Two features, or two actions, that may be one."""

    old: str
    new: str
    is_action: bool = False

    @property
    def choices(self) -> dict[str, Any]:
        """The arguments of `Session.choose_columns` that merge them."""
        return {"merge_actions" if self.is_action else "names": {self.old: self.new}}

    @property
    def words(self) -> str:
        if self.is_action:
            return f"“{self.old}” and “{self.new}” count as different actions, and one may be a misspelling."
        return f"“{self.old}” stops as “{self.new}” starts, so the game may have renamed it."

    @property
    def warning(self) -> str:
        flag = f"{'--merge-action' if self.is_action else '--rename'} {quoted(f'{self.old}={self.new}')}"
        return f"{self.words} If they are one, merge them: mimica columns SESSION {flag}"


def add_feature_merges(mapping: ColumnMapping, wanted: Names, pairs: PairTable) -> tuple[ColumnMapping, Names]:
    """The mapping with each rename to another feature's name made a merge, and the renames that are left.

    A merged feature that is renamed to its own name is separate again.
    """
    renames: list[tuple[str, str]] = []
    spellings = {folded(each): name for name in pairs.by_name for each in (name, dict(mapping.names).get(name, name))}

    def column(name: str) -> str | None:
        return name if name in pairs.by_name else spellings.get(folded(name))

    def columns_meant(old: str, new: str) -> list[tuple[str | None, str | None]]:
        """A vector is merged by its stem, one component at a time."""
        endings = [""] if column(old) else [name[len(old) :] for name in pairs.by_name if name.startswith(f"{old}.")]
        return [(column(old + ending), column(new + ending)) for ending in endings]

    for old, new in wanted:
        if old != new and (new, old) in wanted and column(old) and column(new):
            raise MimicError(f"“{old}” and “{new}” cannot swap names in one step. Give one a spare name first.")
        merged = dict(mapping.merged)
        found = [(own, other) for own, other in columns_meant(old, new) if own and other]
        if not (found := [(own, other) for own, other in found if own != other or own in merged]):
            renames.append((merged.get(column(old) or "", old), new))
        for own, other in found:
            merged.pop(own, None)
            if merged.get(other) == own:
                del merged[other]
            if own != (other := merged.get(other, other)):
                _require_mergeable(own, other, mapping, pairs)
                merged = {name: other if into == own else into for name, into in merged.items()} | {own: other}
        mapping = replace(mapping, merged=tuple(merged.items()))
    return mapping, tuple(renames)


def _require_mergeable(old: str, new: str, mapping: ColumnMapping, pairs: PairTable) -> None:
    refusal = f"“{old}” cannot be merged into “{new}”"
    if taken := {old, new} & {*(mapping.action or recorded_action(pairs)), *mapping.roles}:
        raise MimicError(f"{refusal}: “{min(taken)}” is the action, the time, the agent, the episode or the character.")
    own, other = (_as_read(pairs.by_name[name], dict(mapping.kinds)) for name in (old, new))
    if other.missing().all() or own.feature.kind is (kind := other.feature.kind):
        return
    converted = as_kind(own, kind)
    if len(lost := np.flatnonzero(converted.missing() & ~own.missing())) or len(converted.feature.values) > MAX_ACTIONS:
        raise MimicError(
            f"{refusal}: that is a {kind}, and “{old}” is a {own.feature.kind} with values such as "
            f"“{own.coded().value(lost[0] if len(lost) else int(own.missing().argmin()))}”. Give both one kind first."
        )


def _as_read(column: Column, kinds: Mapping[str, Kind]) -> Column:
    return as_kind(column, kinds.get(column.name, column.feature.kind))


def add_action_merges(mapping: ColumnMapping, wanted: Names, pairs: PairTable) -> ColumnMapping:
    """The mapping with some actions, or values of their parts, merged. One merged into itself is separate again."""
    for old, new in wanted:
        if not (new := " ".join(new.split())):
            raise MimicError(f"Say which action “{old}” is to be merged into.")
        earlier = {each: (each.old, f"{each.part}={each.old}") for each in mapping.merged_actions}
        # Merging back the other way only changes which name is kept.
        kept = (
            each for each, own in earlier.items() if old not in own and not (each.old == new and old.endswith(each.new))
        )
        mapping = replace(mapping, merged_actions=tuple(kept))
        if not (len(mapping.merged_actions) < len(earlier) and old.rpartition("=")[2] == new):
            merges = _action_merges(old, new, mapping, apply_mapping(pairs, mapping))
            mapping = replace(mapping, merged_actions=(*mapping.merged_actions, *merges))
    return mapping


def _action_merges(old: str, new: str, mapping: ColumnMapping, pairs: PairTable) -> list[ActionMerge]:
    layout, feature = layout_of(pairs, mapping), pairs.action.feature
    meant = recorded_by_name(mapping.action_names, feature.values)
    own, other = (_spelled(meant.get(name, name), feature) for name in (old, new))
    values = mergeable_values(layout)
    if own in feature.values and (layout.is_plain or layout.is_word(own) or not any(old in v for v in values.values())):
        other = mapping.merged_action(other)
        if layout.axes and not (is_word(own) and is_word(other)):
            raise MimicError(f"“{old}” has an axis's number in it. Merge a value of one of its choices instead.")
        if not layout.is_plain and other not in feature.values and not layout.is_word(own):
            raise MimicError(f"There is no action “{new}” to merge into. {suggest(new, feature.values)}")
        merges = [ActionMerge(own, other)]
    else:
        setting = layout.setting(old)
        value = setting.value if setting else as_cell(old)
        parts = [part for part, its in values.items() if value in its and (not setting or setting.part == part)]
        if not parts:
            known = feature.values if layout.is_plain else [each for its in values.values() for each in its]
            raise MimicError(f"There is no action “{old}” to merge. {suggest(old, known)}")
        merges = [_part_merge(part, value, as_cell(new), layout, mapping) for part in parts]
    return [each for each in merges if each.old != each.new]


def _spelled(text: str, feature: Feature) -> str:
    return str(feature.coerce(text))


def _part_merge(part: Part, old: str, new: str, layout: ActionLayout, mapping: ColumnMapping) -> ActionMerge:
    for earlier in mapping.merged_actions:
        new = earlier.new if earlier.part and earlier.old == new and earlier.cell in (None, part.place) else new
    return ActionMerge(old, new, part.name, None if layout.is_key_set else part.place)


def mergeable_values(layout: ActionLayout) -> dict[Part, tuple[str, ...]]:
    """Each choice of an action in parts with its values, and each held key."""
    parts = () if layout.is_plain else layout.parts
    return {
        part: (part.key,) if part.key else tuple(filter(None, part.values))
        for part in parts
        if part.key or part.kind is PartKind.CHOICE
    }


def merges_made(before: ColumnMapping, after: ColumnMapping) -> Names:
    """The features and actions that one mapping merges and an earlier one does not, by the names that they had."""
    features = (
        (before.name_of(old), after.name_of(old)) for old, new in after.merged if (old, new) not in before.merged
    )
    actions = ((each.old, each.new) for each in after.merged_actions if each not in before.merged_actions)
    return tuple(dict.fromkeys(each for each in (*features, *actions) if each[0] != each[1]))
