"""A session's names, settings and choices of columns as a flat list, and the changes that make such choices."""

import dataclasses
from collections.abc import Callable
from typing import Any

from msgspec.structs import asdict, replace

from mimica.companion.companion import Companion
from mimica.data.action_kinds import layout_of
from mimica.data.action_merges import ActionMerge
from mimica.data.action_ranges import MAX_DISCRETE_FRACTIONS
from mimica.data.action_shape import ActionShape, PartKind, PartKinds
from mimica.data.actions import ActionSchema
from mimica.data.apply_mapping import apply_mapping, every_column, recorded_action
from mimica.data.column_mapping import ColumnMapping
from mimica.data.column_names import folded
from mimica.data.episode_flags import evident_flags
from mimica.data.events import DRAFT, MappingChange, SettingsChange
from mimica.data.pair_table import PairTable
from mimica.data.settings import Settings
from mimica.data.values import MAX_ACTIONS, action_text
from mimica.data.wording import exact, listing, quoted_listing
from mimica.readers.column_choices import ColumnChoices
from mimica.readers.teaching_file import ROLES, ActionChoice, Choices, Topic
from mimica.session import default_ignores
from mimica.session.history import History
from mimica.session.mapping_changes import mapping_change_for
from mimica.util.errors import MimicError

NAMES = ("feature name", "action name")
MERGES = ("merged feature", "merged action")


def choices_in(history: History, companion: Companion) -> Choices:
    """All that was chosen, under the recorded names. A setting at its default counts only if it was once changed."""
    config, change_log, sent = companion.config, history.change_log, history.recording.outline
    mapping, settings = config.mapping, asdict(config.settings)
    changed = {name for step, _ in change_log.in_force() if isinstance(step, SettingsChange) for name in step.changes}
    changed |= {name for name, value in asdict(Settings()).items() if settings[name] != value}
    in_use = default_ignores.chosen_columns(change_log, sent.by_name)
    roles = {role: getattr(mapping, role) for role in ROLES}
    roles["episode"] = ",".join(filter(None, dict.fromkeys([mapping.episode, *mapping.ends, *mapping.starts])))
    action, usual = action_in(history, companion), _roles_by_name(pairs := history.recording.pairs())
    in_use.update(*usual.values())
    part_kinds = *_numbers_as_names(pairs, mapping), *mapping.parts
    listed: dict[str, dict[str, Any]] = {
        "action": {"": action} if action.columns != ("action",) or action.ranges else {},
        "role": {role: column or "" for role, column in roles.items() if column or usual.get(role)},
        "default character": {"": mapping.default_character} if mapping.default_character else {},
        "kind": {name: kind.value for name, kind in (*mapping.kinds, *part_kinds)},
        "merged feature": dict(mapping.merged),
        "merged action": {_merged_away(each): each.new for each in mapping.merged_actions},
        "feature name": {column: name for column, name in mapping.names if column not in dict(mapping.merged)},
        "action name": dict(mapping.action_names),
        "ignored": dict.fromkeys(in_use - dict(mapping.merged).keys(), False)
        | dict.fromkeys(config.ignored_columns, True),
        "derived": dict.fromkeys(map(mapping.column_of, config.settings.derive), True),
        "setting": {name: settings[name] for name in changed - {"ignore", "derive"}},
    }
    return {Topic(about, of): value for about, own in listed.items() for of, value in own.items()}


def _roles_by_name(pairs: PairTable) -> dict[str, tuple[str, ...]]:
    """The columns that a new session would give a role unasked. To do without that is a choice too."""
    named = () if pairs.character else tuple(name for name in pairs.by_name if folded(name) == "character")
    return {"episode": evident_flags(pairs), "character": named}


def _numbers_as_names(pairs: PairTable, mapping: ColumnMapping) -> PartKinds:
    """The action's parts that a new session would take for axes, and this one does not, as after `--ranges 0`."""
    read = apply_mapping(pairs, mapping)
    if len(read.actions) <= MAX_DISCRETE_FRACTIONS:
        return ()
    names, axes = ActionSchema.parse(read.action.name).names, {part.name for part in layout_of(read, mapping).axes}
    shape = replace(read.shape, kinds=()) if read.shape.fields else ActionShape.of_columns(names)
    usual = layout_of(dataclasses.replace(read, shape=shape), ColumnMapping())
    return tuple((part.name, PartKind.CHOICE) for part in usual.axes if part.name not in axes)


def _merged_away(merge: ActionMerge) -> str:
    return f"{merge.part}={merge.old}" if merge.part and not merge.is_of_a_key else merge.old


def rivals_of(topic: Topic, value: Any, ours: Choices, theirs: Choices) -> list[Topic]:
    """Our other choices that one of theirs cannot stand beside, such as the same name for another feature."""
    if topic.about not in (*NAMES, *MERGES):
        return []
    if topic.about in NAMES:
        rivals = [own for own in ours if own.about == topic.about and ours[own] == value and own not in theirs]
    else:
        # The same merge the other way round. A choice's value goes by its setting, as in "weapon=Swrod".
        old = unchosen(topic)
        reverses = Topic(topic.about, value), Topic(topic.about, f"{topic.of.removesuffix(old)}{value}")
        rivals = [own for own in dict.fromkeys(reverses) if ours.get(own) in (old, topic.of)]
    counterpart = {"feature name": "merged feature", "merged feature": "feature name"}.get(topic.about, "")
    return rivals + [own for own in [Topic(counterpart, topic.of)] if ours.get(own, value) != value]


def unchosen(topic: Topic) -> str:
    """The value that takes back a name or a merge."""
    return topic.of.rpartition("=")[2] if topic.about == "merged action" else topic.of * (topic.about in MERGES)


def action_in(history: History, companion: Companion) -> ActionChoice:
    """The action's columns. A game's own action is "action", whatever parts it has come to have."""
    mapping, sent = companion.config.mapping, history.recording.pairs()
    if mapping.action:
        is_later = set(mapping.action) != set(recorded_action(sent))
        return ActionChoice(mapping.action, dict(mapping.cuts), mapping.axes, is_later)
    cuts = next((each.cuts for each in history.imports if each.cuts), ())
    is_own = not cuts and sent.shape.is_nested and not sent.shape.from_columns
    return ActionChoice(("action",) if is_own else recorded_action(sent), dict(cuts), not cuts)


def are_same(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, ActionChoice):
        return (set(ours.columns), ours.ranges) == (set(theirs.columns), theirs.ranges)
    return bool(ours == theirs)


def choice_words(topic: Topic, value: Any) -> str:
    if isinstance(value, ActionChoice):
        ranges = (f", with “{name}” split at {listing(list(map(exact, cuts)))}" for name, cuts in value.ranges.items())
        return f"The action is {quoted_listing(value.columns)}{''.join(ranges)}"
    if topic.about in NAMES:
        return f"The {topic.about.split()[0]} “{topic.of}” is called “{value}”"
    if topic.about in MERGES:
        return f"The {topic.about.split()[1]} “{topic.of}” is merged into “{value}”"
    if topic.about in ("ignored", "derived"):
        return f"“{topic.of}” is {'' if value else 'not '}{topic.about}"
    if topic.about == "default character":
        return f"The default character is “{value}”"
    if topic.about == "setting":
        return f"The setting {topic.of} is {'not set' if value is None else action_text(value)}"
    if topic.about == "role":
        return f"The {topic.of} is “{value}”" if value else f"No column is the {topic.of}"
    return f"The kind of “{topic.of}” is {value}"


def action_change(wanted: ActionChoice, history: History) -> MappingChange:
    config, pairs = default_ignores.config_with_pending(history), history.recording.pairs()
    if lacking := [name for name in wanted.columns if name not in every_column(pairs)]:
        raise MimicError(f"This session has no column called “{lacking[0]}”.")
    if len(history.decisions):
        raise MimicError("A game has been answered with this session's actions, so they cannot be changed.")
    cuts = tuple(wanted.ranges.items())
    mapping = replace(config.mapping, action=wanted.columns, cuts=cuts, axes=wanted.axes, action_names=(), parts=())
    mapping = replace(mapping, merged_actions=())
    read = apply_mapping(pairs, mapping)
    unfit = dict.fromkeys([*config.settings.ignore, *map(mapping.name_of, wanted.columns)])
    return MappingChange(DRAFT, mapping, tuple(n for n in unfit if n in read.by_name), read.actions[:MAX_ACTIONS])


def mapping_change(
    wanted: Choices, history: History, refused: Callable[[Topic, MimicError], object]
) -> MappingChange | None:
    """The change that makes the choices about columns. Any that this session cannot take are `refused`."""

    def change(choices: Choices) -> MappingChange | None:
        def of(about: str) -> dict[str, Any]:
            return {topic.of: value for topic, value in choices.items() if topic.about == about}

        ignore, use = ([name for name, value in of("ignored").items() if value is side] for side in (True, False))
        names = {"kinds": of("kind"), "names": of("merged feature") | of("feature name")}
        names |= {"action_names": of("action name"), "merge_actions": of("merged action")}
        roles = {"character_column" if role == "character" else role: column for role, column in of("role").items()}
        roles["default_character"] = of("default character").get("")
        return mapping_change_for(ColumnChoices.of(ignore=ignore, use=use, **names, **roles), history)

    try:
        return change(wanted)
    except MimicError:
        taken, made = dict[Topic, Any](), None
    for topic, value in wanted.items():
        try:
            made = change(taken | {topic: value})
            taken[topic] = value
        except MimicError as error:
            refused(topic, error)
    return made
