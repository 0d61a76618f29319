"""The change that some choices of columns make to a session."""

import msgspec

from mimica.companion.config import CompanionConfig
from mimica.data.action_kinds import layout_of, output_table
from mimica.data.apply_mapping import apply_mapping
from mimica.data.column_mapping import ColumnMapping
from mimica.data.derived import PREVIOUS, derived_named
from mimica.data.events import DRAFT, MappingChange
from mimica.data.labels import Labels
from mimica.data.pair_table import PairTable
from mimica.data.values import MAX_ACTIONS
from mimica.readers.column_choices import ColumnChoices, absent_choices, chosen_mapping
from mimica.readers.merge_choices import merges_made
from mimica.session import default_ignores
from mimica.session.history import History
from mimica.session.importing.shared_ranges import usual_mapping
from mimica.teaching.muting import muted_rows
from mimica.util.errors import MimicError


def mapping_change_for(choices: ColumnChoices, history: History, afresh: bool = False) -> MappingChange | None:
    """The change that some column choices make, if any.

    With `afresh`, whatever they are silent on is reset, except the action, the merges and what the pairs now lack.
    """
    if choices == choices.rows_only and not afresh:
        return None
    config, pairs = default_ignores.config_with_pending(history), history.recording.pairs()
    before, ignored = config.mapping, config.settings.ignore
    derived = tuple(
        name for name in config.ignored_columns if name not in pairs.by_name and derived_named(name, pairs.by_name)
    )
    names = "action", "cuts", "axes", "merged", "merged_actions", "default_character"
    kept = {name: getattr(before, name) for name in names}
    start = (msgspec.structs.replace(absent_choices(before, pairs), **kept), derived) if afresh else (before, ignored)
    mapping, ignore = chosen_mapping(choices, pairs, *start, "This session", usual_mapping(history).cuts, not afresh)
    if afresh and mapping.episode == before.episode:  # The dialog shows only the first of several flags.
        mapping = msgspec.structs.replace(mapping, ends=before.ends, starts=before.starts)
    if mapping.agent != before.agent and (muted := [mute.title for mute in config.mutes if mute.players]):
        raise MimicError(f"You have muted {muted[0]}. Unmute them before choosing another column for who acted.")
    _require_same_players_muted(config, mapping, pairs)
    if mapping.actions_key == before.actions_key:
        labels = Labels(before.action_names, apply_mapping(pairs.take(slice(1)), before).action.name)
        relabelled = labels.changed_to(mapping.action_names, pairs.by_name)
        mapping = _with_merged_labels(mapping, config, pairs)
        change = MappingChange(DRAFT, mapping, ignore, relabelled=relabelled, merges=merges_made(before, mapping))
        if mapping.default_character != before.default_character:
            change = msgspec.structs.replace(change, default_character=mapping.default_character)
    elif len(history.decisions):
        raise MimicError("A game has been answered with this session's actions, so they cannot be changed.")
    else:
        change = MappingChange(DRAFT, mapping, ignore, apply_mapping(pairs, mapping).actions[:MAX_ACTIONS])
    change = default_ignores.with_default_ignores(change, history, choices.use)
    return change if change.screened or (mapping, set(ignore)) != (before, set(ignored)) else None


def _require_same_players_muted(config: CompanionConfig, mapping: ColumnMapping, pairs: PairTable) -> None:
    """An agent with no name goes by its character's, so choosing characters can change whose pairs a mute covers."""
    before = config.mapping
    if (mapping.character, mapping.default_character) != (before.character, before.default_character):
        for mute in (each for each in config.mutes if each.players):
            was, now = (muted_rows(mute, apply_mapping(pairs, each)) for each in (before, mapping))
            if (was & ~now).any():
                raise MimicError(
                    f"You have muted {mute.title}, who would then go by another name. Unmute them before choosing "
                    "the characters, or mute their log instead."
                )


def _with_merged_labels(mapping: ColumnMapping, config: CompanionConfig, pairs: PairTable) -> ColumnMapping:
    """Give each new merge of actions the labels that a condition on the previous action must follow."""
    merges, firsts = list(mapping.merged_actions), {now: first for first, now in config.labels}
    for place, merge in enumerate(merges):
        if merge not in config.mapping.merged_actions and PREVIOUS not in pairs.by_name:
            before = msgspec.structs.replace(mapping, merged_actions=tuple(merges[:place]))
            layout = layout_of(read := apply_mapping(pairs, before), before)
            label = Labels(config.mapping.action_names, read.action.name, layout)
            actions = output_table(read, layout.output("")).actions
            labels = ((label(action), label(merge.applied_to(action))) for action in actions)
            changed = tuple((firsts.get(old, old), firsts.get(new, new)) for old, new in labels if old != new)
            merges[place] = msgspec.structs.replace(merge, labels=changed)
    return msgspec.structs.replace(mapping, merged_actions=tuple(merges))
