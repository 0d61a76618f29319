"""What the columns dialog is about: a log that is being opened, or the pairs of a session."""

import hashlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import msgspec

from mimica.data.action_kinds import layout_of
from mimica.data.action_layout import ActionLayout
from mimica.data.apply_mapping import apply_mapping, every_column, recorded_action
from mimica.data.column_mapping import ColumnMapping
from mimica.data.column_names import folded
from mimica.data.episode_flags import evident_flags
from mimica.data.labels import Labels
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column
from mimica.readers import Table
from mimica.readers.column_choices import ColumnChoices, absent_choices, chosen_mapping
from mimica.readers.suspects import likely_action
from mimica.session import default_ignores
from mimica.session.history import History
from mimica.session.mapping_changes import mapping_change_for


def columns_key(names: Iterable[str]) -> str:
    """A hash that is the same for logs with the same columns, not counting a game's own action."""
    plain = sorted(name for name in map(folded, names) if name.partition(".")[0] != "action")
    return hashlib.sha256("\n".join(plain).encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True)
class ColumnPreview:
    """The pairs that some choice of columns would give."""

    pairs: PairTable
    """With the features under their recorded names."""
    mapping: ColumnMapping
    ranged: bool
    """A measurement in the action is put into ranges, each of which is an action."""
    set_aside: int = 0
    """How many verdicts and rules would be."""
    screened: Collection[str] | None = None
    """The columns that a session would come to ignore by default. In a new log, all that are no input are."""

    @cached_property
    def layout(self) -> ActionLayout:
        return layout_of(self.pairs, self.mapping)

    @property
    def label(self) -> Labels:
        """What the actions are called until the designer names them."""
        return Labels((), self.pairs.action.name, self.layout)


@dataclass(frozen=True)
class ColumnSource:
    """The columns to choose from, and a way to preview a choice."""

    title: str
    columns: dict[str, Column]
    choices: ColumnChoices
    """As things stand, or as they are guessed to be."""
    outcome: Callable[[ColumnChoices], ColumnPreview]
    """Raises `MimicError` for choices that cannot be used."""
    is_new: bool
    can_change_action: bool = True


def _unnamed(pairs: PairTable, mapping: ColumnMapping) -> PairTable:
    return apply_mapping(pairs, msgspec.structs.replace(mapping, names=(), merged=()))


def source_of_table(table: Table, choices: ColumnChoices) -> ColumnSource:
    """The columns of a table that has none that is plainly the action."""

    def outcome(chosen: ColumnChoices) -> ColumnPreview:
        log = table.to_log(table.by_stem(chosen.action), chosen.ignore, chosen.ranges)
        details = msgspec.structs.replace(chosen, action=(), ranges=None)
        mapping = chosen_mapping(details, log.pairs, ColumnMapping(), (), table.name, may_merge=False)[0]
        return ColumnPreview(_unnamed(log.pairs, mapping), mapping, bool(log.cuts) and not mapping.axes)

    flags, use = evident_flags(table.pairs) if choices.episode is None else (), table.find(choices.use)
    action = table.likely_action or likely_action(table.pairs.without([*table.unused, *flags]))
    unfit = (name for name in (*table.unused, *flags) if name not in (*action, *use))
    ignore, episode = tuple(dict.fromkeys([*table.find(choices.ignore), *unfit])), next(iter(flags), choices.episode)
    guess = msgspec.structs.replace(choices, action=action, ignore=ignore, use=use, episode=episode)
    if choices.character_column is None and (
        column := table.character_column([*guess.action, *guess.ignore, *guess.use])
    ):
        guess = msgspec.structs.replace(guess, character_column=column, ignore=(*guess.ignore, column))
    return ColumnSource(table.name, table.pairs.by_name, guess, outcome, is_new=True)


def source_of_session(title: str, history: History, is_live: bool) -> ColumnSource:
    pairs, config = history.recording.pairs(), default_ignores.config_with_pending(history)
    now, imported_cuts = config.mapping, any(each.cuts for each in history.imports)

    def outcome(chosen: ColumnChoices) -> ColumnPreview:
        change = mapping_change_for(chosen, history, afresh=True)
        after = config.with_change(change) if change else config
        mapping, lost = after.mapping, len({*config.directive_ids} - {*after.directive_ids})
        screened = dict(change.screened.ignore if change and change.screened else ())
        ranged = bool(mapping.cuts or (imported_cuts and not mapping.action))
        return ColumnPreview(_unnamed(pairs, mapping), mapping, ranged, lost, screened)

    columns, absent = every_column(pairs), absent_choices(now, pairs)
    action = now.action if now.action and {*now.action} <= {*columns} else recorded_action(pairs)
    roles = now.time, now.agent, now.episode, now.character
    time, agent, episode, character = (name if name in columns else None for name in roles)
    choices = ColumnChoices(
        action,
        tuple(name for name in map(now.column_of, config.settings.ignore) if name not in action),
        (),
        time,
        agent,
        episode,
        tuple((each[0], each[1].value) for each in (*now.kinds, *now.parts) if each not in absent.kinds + absent.parts),
        tuple(each for each in now.names if each not in absent.names),
        tuple(each for each in now.action_names if each not in absent.action_names),
        character_column=character,
    )
    return ColumnSource(title, columns, choices, outcome, False, not (is_live or len(history.decisions)))
