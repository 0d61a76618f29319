"""The choices that a designer makes about columns, checked and made into a `ColumnMapping`.

A column is given by its name, by its number from 1 in a log, or by a stem such as `position`. An action that is chosen
after import differs in two ways from one chosen at import. Its numbers are spelled plainly, so `01` and `1` are one
action, and a row where it is blank stays, muted, as `(no action)`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from mimica.data.action_kinds import layout_of, require_few_actions
from mimica.data.action_layout import ActionLayout
from mimica.data.action_ranges import MAX_RANGES, cuts_for
from mimica.data.action_shape import PartKind, PartKinds
from mimica.data.actions import Action
from mimica.data.apply_mapping import apply_mapping, as_kind, as_seconds, every_column, recorded_action
from mimica.data.characters import MAX_CHARACTERS, OwnRows, character_counts
from mimica.data.column_mapping import ColumnMapping, Cuts, Names
from mimica.data.column_names import find_columns
from mimica.data.derived import derived_named, find_sum, parse_derived_name, require_title, title_in
from mimica.data.episode_flags import ends_and_starts
from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import MISSING, Column, Kind
from mimica.data.values import MAX_ACTIONS
from mimica.data.wording import action_label, is_range
from mimica.readers.merge_choices import add_action_merges, add_feature_merges
from mimica.util.errors import MimicError, near_miss, suggest

NONE = ""
"""In place of a column's name: there is to be no such column."""


class ColumnChoices(msgspec.Struct, frozen=True, omit_defaults=True):
    """What was asked for. Names may be in any letter case, and whatever is left out stays as it is."""

    action: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    use: tuple[str, ...] = ()
    """Columns to ignore no longer."""
    time: str | None = None
    agent: str | None = None
    episode: str | None = None
    kinds: Names = ()
    names: Names = ()
    """A feature that is given another's name is merged into that one."""
    action_names: Names = ()
    ranges: int | None = None
    sample: int | None = None
    merge_actions: Names = ()
    character_column: str | None = None
    default_character: str | None = None
    table: str | None = None
    """Which table or sheet to read, of a file that has several."""

    @property
    def rows_only(self) -> "ColumnChoices":
        """Just the choices of which rows to read, which say nothing of the columns."""
        return ColumnChoices(sample=self.sample, table=self.table)

    @staticmethod
    def of(**fields: Any) -> "ColumnChoices":
        """Makes choices from keyword arguments, where a dict will do for pairs of names."""
        listed = {
            name: [(str(k), v) for k, v in each.items()] for name, each in fields.items() if isinstance(each, Mapping)
        }
        if unknown := [name for name in fields if name not in ColumnChoices.__struct_fields__]:
            raise MimicError(
                f"There is no choice called “{unknown[0]}”. {suggest(unknown[0], ColumnChoices.__struct_fields__)}"
            )
        try:
            return msgspec.convert(fields | listed, ColumnChoices)
        except msgspec.ValidationError as error:
            raise MimicError(f"That choice of columns cannot be used: {error}.") from None

    def __post_init__(self) -> None:
        if self.ranges is not None and (self.ranges == 1 or not 0 <= self.ranges <= MAX_RANGES):
            raise MimicError(f"An action can be put into 2 to {MAX_RANGES} ranges, or 0 for none, not {self.ranges}.")


def chosen_mapping(
    choices: ColumnChoices,
    pairs: PairTable,
    mapping: ColumnMapping,
    ignored: Sequence[str],
    source: str,
    usual_cuts: Cuts = (),
    may_merge: bool = True,
) -> tuple[ColumnMapping, tuple[str, ...]]:
    """`mapping` and its `ignored` features, with some choices made on top.

    `pairs` are the pairs as recorded. `usual_cuts` are for the recorded action, if not those that it is stored under.
    """
    columns = every_column(pairs)

    def find(wanted: Sequence[str]) -> tuple[str, ...]:
        return find_columns([mapping.column_of(name) for name in wanted], list(columns), source, by_place=False)

    def one(wanted: str | None, otherwise: str | None) -> str | None:
        return otherwise if wanted is None else None if wanted == NONE else find([wanted])[0]

    recorded, before = recorded_action(pairs), mapping.action or recorded_action(pairs)
    action = (
        recorded
        if [name.casefold() for name in choices.action] == [pairs.action.name.casefold()]
        else find(choices.action)
    )
    new, action = mapping, next((same for same in (before, recorded) if set(same) == set(action)), action or before)
    part_kinds = tuple((name, PartKind(kind.lower())) for name, kind in choices.kinds if kind.lower() in list(PartKind))
    if action != before or choices.ranges is not None:
        is_as_recorded = action == recorded and choices.ranges is None
        cuts = usual_cuts if is_as_recorded else cuts_for([columns[name] for name in action], choices.ranges or 0)
        chosen = () if is_as_recorded and not cuts else action
        axes = choices.ranges is None and not is_as_recorded
        new = msgspec.structs.replace(mapping, action=chosen, cuts=cuts, axes=axes, action_names=(), parts=())
    if PartKind.AXIS in dict(part_kinds).values() and not _may_have_axes(pairs, new):
        new = msgspec.structs.replace(new, action=action, cuts=(), axes=True, action_names=())
    if new.actions_key != mapping.actions_key:
        new = msgspec.structs.replace(new, merged_actions=())
    own_parts = _part_names(pairs, new) if part_kinds or choices.names else []
    new = msgspec.structs.replace(new, parts=_with_part_kinds(new, part_kinds, own_parts, source))
    feature_kinds = ((wanted, kind) for wanted, kind in choices.kinds if kind.lower() not in list(PartKind))
    kinds = dict(new.kinds) | {name: _kind(kind) for wanted, kind in feature_kinds for name in find([wanted])}
    new = msgspec.structs.replace(new, kinds=tuple(kinds.items()))
    sums = {wanted: _sum_meant(wanted, mapping, columns) for wanted, _ in choices.names if wanted not in own_parts}
    titles = {formula: _titled(formula, name) for wanted, name in choices.names if (formula := sums.get(wanted))}
    renames = tuple(each for each in choices.names if not sums.get(each[0]))
    new, renames = add_feature_merges(new, renames, pairs) if may_merge else (new, renames)
    names = dict(new.names) | titles
    names |= {
        own if (own := mapping.column_of(wanted)) in own_parts else find([wanted])[0]: " ".join(name.split())
        for wanted, name in renames
    }
    new = msgspec.structs.replace(
        new,
        time=one(choices.time, new.time),
        agent=one(choices.agent, new.agent),
        character=one(choices.character_column, new.character),
        default_character=_default_character(choices.default_character, pairs, mapping),
        kinds=tuple(
            (name, kind)
            for name, kind in kinds.items()
            if name not in columns or kind is not columns[name].feature.kind
        ),
        names=tuple((column, name) for column, name in names.items() if name not in ("", column)),
    )
    if choices.episode is not None:
        listed = [choices.episode] if mapping.column_of(choices.episode) in columns else choices.episode.split(",")
        marking = find([name.strip() for name in listed if name])
        ends, starts = ends_and_starts(marking, pairs)
        new = msgspec.structs.replace(new, episode=next(iter(marking), None), ends=ends, starts=starts)
    _validate(new, columns)
    new = add_action_merges(new, choices.merge_actions, pairs)
    read = apply_mapping(pairs, new)
    require_few_actions(read, new, source)
    _require_kinds(read, new, [new.column_of(name) for name, _ in part_kinds])
    if new.action and read.marked(Mark.MUTED).all():
        raise MimicError(f"“{action[0]}” has no values, so it cannot be the action. Choose another column.")
    new = msgspec.structs.replace(new, action_names=_action_names(choices, new, read.action))
    # What the player did, and who and when, must not be learned from as if it were the state.
    unfit = (*(before if action != before else ()), *action, *(role for role in new.roles if role not in mapping.roles))
    wanted = dict.fromkeys([*map(mapping.column_of, ignored), *unfit, *find(choices.ignore)])
    used = set(map(new.name_of, set(find(choices.use)) - set(action)))
    shown = (name for name in dict.fromkeys(map(new.name_of, wanted)) if name not in used)
    return new, tuple(name for name in shown if name in read.by_name or derived_named(name, read.by_name))


def absent_choices(mapping: ColumnMapping, pairs: PairTable) -> ColumnMapping:
    """Just the choices about columns, parts and actions that the pairs lack, as when their log has been removed."""
    columns = every_column(pairs)
    known = {*columns, *(_part_names(pairs, mapping) if mapping.names or mapping.parts else ())}
    actions = apply_mapping(pairs, mapping).actions if mapping.action_names else ()
    roles = {role: getattr(mapping, role) for role in ("time", "agent", "episode", "character")}
    return ColumnMapping(
        kinds=tuple(each for each in mapping.kinds if each[0] not in known),
        names=tuple(each for each in mapping.names if not (each[0] in known or _sum_meant(each[0], mapping, columns))),
        action_names=tuple(each for each in mapping.action_names if mapping.merged_action(each[0]) not in actions),
        parts=tuple(each for each in mapping.parts if each[0] not in known),
        **{role: name for role, name in roles.items() if name not in columns},
    )


def _default_character(wanted: str | None, pairs: PairTable, mapping: ColumnMapping) -> str:
    if wanted is None:
        return mapping.default_character
    known = list(character_counts(pairs, mapping))
    if (name := wanted.strip()) and name not in known and near_miss(name, known):
        raise MimicError(f"There is no character called “{name}”. {suggest(name, known)}")
    return name


def _titled(formula: str, given: str) -> str:
    """A sum's name with the given title, or nothing if that is empty or its own formula."""
    title = title_in(given, formula) or " ".join(given.split())
    if title in ("", formula):
        return ""
    require_title(title, ())
    return f"{title} ({formula})"


def _sum_meant(wanted: str, mapping: ColumnMapping, columns: Mapping[str, Column]) -> str | None:
    """The recorded formula of the sum that a name stands for, unless it is a column's."""
    if mapping.column_of(wanted) in columns:
        return None
    kinds = dict(mapping.kinds)
    recorded = {name: as_kind(column, kinds[name]) if name in kinds else column for name, column in columns.items()}
    shown = recorded | {mapping.name_of(name): column for name, column in recorded.items()}
    found = find_sum(wanted, shown, map(mapping.name_of, mapping.titles))
    # A sum keeps its title while one of its features is not a number.
    found = found or next((f for f in parse_derived_name(wanted) if f.kind == "sum" and {*f.of} <= {*columns}), None)
    if found is None:
        return None
    formula = found._replace(of=tuple(map(mapping.column_of, found.of)), title="").name
    # It may have been given its title while it was made of a feature that is now merged into another.
    merged = ColumnMapping(merged=mapping.merged).name_of
    return next((each for each in mapping.titles if merged(each) == merged(formula)), formula)


def _may_have_axes(pairs: PairTable, mapping: ColumnMapping) -> bool:
    """False where the action's numbers are in ranges, or each an action as sessions of format 4 have them."""
    if mapping.action:
        return mapping.axes
    cells = (cell for text in pairs.actions[:MAX_ACTIONS] for cell in Action.parse(text).values)
    return bool(pairs.shape.fields) and not any(map(is_range, cells))


def _part_names(pairs: PairTable, mapping: ColumnMapping) -> list[str]:
    """The names of the action's parts, and of any set of keys among them."""
    layouts = _layouts(read := apply_mapping(pairs, mapping), mapping)
    keyed = (each.shape.fields[part.place] for each in layouts for part in each.parts if part.key is not None)
    sets = (field.name or read.action.name for field in keyed)
    return list(dict.fromkeys([*(part.name for each in layouts for part in each.parts), *sets]))


def _layouts(pairs: PairTable, mapping: ColumnMapping) -> list[ActionLayout]:
    """The layout of all the pairs, and then each character's."""
    actions = pairs.without(pairs.by_name)
    own = (OwnRows.of(actions, name).select(actions) for name in character_counts(pairs, ColumnMapping()))
    return [layout_of(each, mapping) for each in (pairs, *own)]


def _with_part_kinds(mapping: ColumnMapping, wanted: PartKinds, parts: Sequence[str], source: str) -> PartKinds:
    kinds = dict(mapping.parts)
    for name, kind in wanted:
        if (own := mapping.column_of(name)) not in parts:
            raise MimicError(f"The action of {source} has no part called “{name}”. {suggest(name, parts)}")
        kinds[own] = kind
    return tuple(kinds.items())


def _require_kinds(pairs: PairTable, mapping: ColumnMapping, names: Sequence[str]) -> None:
    """Raise if a part's values do not allow the kind that it was given."""
    layouts = _layouts(pairs, mapping) if names else []
    for name, kind in mapping.parts:
        kinds = {each.by_name[name].kind for each in layouts if name in names and name in each.by_name}
        if kinds and kind not in kinds:
            needs = {PartKind.AXIS: "numbers", PartKind.BUTTON: "true and false, or 0 and 1"}.get(kind, "names")
            raise MimicError(f"“{name}” cannot be {'an' if kind is PartKind.AXIS else 'a'} {kind}: that takes {needs}.")


def _kind(text: str) -> Kind:
    if text.lower() not in list(Kind):
        raise MimicError(
            f"“{text}” is no kind of feature, nor of an action's part. {suggest(text, [*Kind, *PartKind])}"
        )
    return Kind(text.lower())


def _validate(mapping: ColumnMapping, columns: Mapping[str, Column]) -> None:
    taken = {name.casefold(): name for name in columns}
    for recorded, name in mapping.names:
        if taken.setdefault(name.casefold(), recorded) != recorded:
            raise MimicError(f"“{recorded}” cannot be called “{name}”, another column's name. Pick another, or merge.")
    titles = mapping.titles
    for formula, title in titles.items():
        require_title(title, [*taken, *(other for its, other in titles.items() if its != formula)])
    for name, kind in mapping.kinds:
        if (column := columns.get(name)) is None:  # Its log was removed.
            continue
        changed = as_kind(column, kind)
        known = ~column.missing()
        may_lose = known.sum() / 2 if kind is Kind.NUMBER else 0
        if len(lost := np.flatnonzero(changed.missing() & known)) > may_lose:
            raise MimicError(f"“{name}” cannot be a {kind}: it has values such as “{column.coded().value(lost[0])}”.")
        if len(changed.feature.values) > MAX_ACTIONS:
            raise MimicError(
                f"“{name}” has too many different values to be a category. Leave it a number, or ignore it."
            )
    if mapping.time and mapping.time in columns and not np.isfinite(as_seconds(columns[mapping.time])).any():
        raise MimicError(
            f"“{mapping.time}” cannot be the time. That takes seconds, a clock such as 1:02, or ISO dates."
        )
    if mapping.agent and mapping.agent in columns and (columns[mapping.agent].coded().data == MISSING).all():
        raise MimicError(f"“{mapping.agent}” has no values, so it cannot say who acted.")
    whose = columns.get(mapping.character or "")
    if whose is not None and not 0 < (n := len(whose.coded().seen)) <= MAX_CHARACTERS:
        raise MimicError(
            f"“{mapping.character}” has {n:,} different values, so it cannot name the characters. That takes 1 to "
            f"{MAX_CHARACTERS}, one for each kind of companion."
        )


def _action_names(choices: ColumnChoices, mapping: ColumnMapping, action: Column) -> Names:
    names = dict(mapping.action_names)
    for wanted, name in choices.action_names:
        if mapping.merged_action(str(code := action.feature.coerce(wanted))) not in action.feature.values:
            raise MimicError(f"There is no action “{wanted}” to name. {suggest(wanted, action.feature.values)}")
        names[str(code)] = " ".join(name.split())
    names = {code: name for code, name in names.items() if name not in ("", action_label(code, action.name))}
    labels = [names.get(code) or action_label(code, action.name) for code in action.feature.values]
    if twice := next((name for name in names.values() if labels.count(name) > 1), None):
        raise MimicError(f"Two actions would be called “{twice}”. Give each a name of its own.")
    return tuple(names.items())
