"""The pairs to export, whatever the format."""

from dataclasses import dataclass, replace

import numpy as np

from mimica.companion import Companion
from mimica.data.action_forms import values_by_position
from mimica.data.pair_table import FLAGS, Mark, PairTable
from mimica.data.schema import Column, Feature, Kind
from mimica.data.wording import listing
from mimica.export.actions import ExportedActions, whole_pairs
from mimica.export.ignored import IgnoredColumns
from mimica.export.job import PairSelection
from mimica.util.errors import MimicError
from mimica.util.shell import quoted_column


@dataclass(frozen=True)
class PairExport:
    """The columns to write, under the names that the file gives them."""

    features: tuple[Column, ...]
    actions: ExportedActions
    fields: list[Column]
    """Of the time, the agent, the context, the character, the role and the flags, those that some pair has."""
    warnings: list[str]
    unnamed: dict[int, object]
    """By row: the actions that came as lists or single values, beside other characters' that did not."""

    def __len__(self) -> int:
        return len(self.actions.column)


def pairs_of(companion: Companion, which: PairSelection) -> PairExport:
    """Select a companion's pairs for export, without its ignored columns."""
    split = companion.pair_count
    rows = {"all": slice(None), "recorded": slice(split), "reinforcement": slice(split, None)}[which]
    pairs = whole_pairs(companion).without(companion.settings.ignore).take(rows)
    if not len(pairs):
        way_out = "Approve, or reject with Instead, to make reinforcement pairs."
        raise MimicError(
            f"There are no such pairs to export. {way_out if which == 'reinforcement' else 'Record some play first.'}"
        )
    action, warnings = pairs.action.trimmed(), []
    if renamed := [f"“{part.title}”" for part in companion.layout.parts if part.title != part.name]:
        warnings.append(
            f"The action's parts are written as they were recorded, without your names ({listing(renamed, most=4)}). "
            "Give those again with --rename when you open the file."
        )
    if named := [f"“{name}”" for code, name in companion.config.mapping.action_names if code in action.seen]:
        warnings.append(
            f"Actions are written as the game knows them, without your names for them ({listing(named, most=4)}). "
            "Give those again with --name-action when you open the file."
        )
    if aliases := (ignored := IgnoredColumns(companion)).agent_aliases:
        names = [aliases[name] for name in pairs.agent.feature.values]
        pairs = replace(pairs, agent=pairs.agent.recoded(Feature("agent", Kind.CATEGORY), names))
        warnings.append(
            f"Agents are numbered, since their names are in “{ignored.agent_column}”, which is ignored. "
            f"To write the names, add --use {quoted_column(str(ignored.agent_column))}"
        )
    unnamed = values_by_position(companion.whole.take(rows)) if companion.is_of_every_character else {}
    return PairExport(pairs.columns, ExportedActions(action, companion.layout), _fields(pairs), warnings, unnamed)


def _fields(pairs: PairTable) -> list[Column]:
    marks = pairs.marks.copy()
    # A reader starts an episode at each agent's first pair without being told.
    marks[pairs.actor_starts()] &= ~np.uint8(Mark.STARTS_EPISODE)
    given = [Column.of_numbers("t", pairs.t), _named("agent", pairs.agent), _named("context", pairs.context)]
    given += [_named("character", pairs.character)] if pairs.character else []
    marked = {Feature("role", Kind.CATEGORY, ("player", "companion")): Mark.COMPANION}
    marked |= {Feature.boolean(name): mark for name, mark in FLAGS.items()}
    flags = (Column(feature, ((marks & mark.value) != 0).astype(np.int32)) for feature, mark in marked.items())
    return [*(column for column in given if not column.missing().all()), *(flag for flag in flags if flag.data.any())]


def _named(name: str, column: Column) -> Column:
    return Column(Feature(name, Kind.CATEGORY, column.feature.values), column.data)
