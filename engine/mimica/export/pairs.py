"""The pairs to export, whatever the format."""

from dataclasses import dataclass, replace

import numpy as np

from mimica.core.cases import FLAGS, Cases, Mark
from mimica.core.errors import MimicError
from mimica.core.schema import Column, Feature, Kind
from mimica.core.shell import quoted_column
from mimica.core.wording import action_label, listing
from mimica.export.ignored import IgnoredColumns
from mimica.export.job import Which
from mimica.readers.actions import parts_of, typed
from mimica.readers.ranges import cuts_for
from mimica.session import Companion


@dataclass(frozen=True)
class Pairs:
    features: tuple[Column, ...]
    action: Column
    declares_action: bool
    """Whether a plain column called "action" would be read back as something else."""
    fields: list[Column]
    """Of the time, the agent, the context, the role and the flags, those that some pair has."""
    warnings: list[str]

    def __len__(self) -> int:
        return len(self.action)


def pairs_of(companion: Companion, which: Which) -> Pairs:
    split = companion.pair_count
    rows = {"all": slice(None), "recorded": slice(split), "reinforcement": slice(split, None)}[which]
    cases = companion.pairs.without(companion.settings.ignore).take(rows)
    if not len(cases):
        way_out = "Approve, or reject with Instead, to make reinforcement pairs."
        raise MimicError(
            f"There are no such pairs to export. {way_out if which == 'reinforcement' else 'Record some play first.'}"
        )
    action, warnings = cases.action.trimmed(), []
    if named := [f"“{name}”" for code, name in companion.standing.reading.action_names if code in action.seen]:
        warnings.append(
            f"Actions are written as the game knows them, without your names for them ({listing(named, most=4)}). "
            "Give those again with --name-action when you open the file."
        )
    if aliases := (ignored := IgnoredColumns(companion)).agent_aliases:
        names = [aliases[name] for name in cases.agent.feature.values]
        cases = replace(cases, agent=cases.agent.recoded(Feature("agent", Kind.CATEGORY), names))
        warnings.append(
            f"Agents are numbered, since their names are in “{ignored.agent_column}”, which is ignored. "
            f"To write the names, add --use {quoted_column(str(ignored.agent_column))}"
        )
    return Pairs(cases.columns, action, _must_declare(action), _fields(cases), warnings)


def _must_declare(action: Column) -> bool:
    """Buttons and ranges are labelled by their columns' names, and many numbers would be put into ranges."""
    has_labels = any(action_label(value, action.name) != action_label(value) for value in action.seen)
    return has_labels or bool(cuts_for(list(map(typed, parts_of(action))), None))


def _fields(cases: Cases) -> list[Column]:
    marks = cases.marks.copy()
    # A reader starts an episode at each agent's first pair without being told.
    marks[cases.lane_starts()] &= ~np.uint8(Mark.STARTS_EPISODE)
    given = [Column.of_numbers("t", cases.t), _named("agent", cases.agent), _named("context", cases.context)]
    marked = {Feature("role", Kind.CATEGORY, ("player", "companion")): Mark.COMPANION}
    marked |= {Feature.boolean(name): mark for name, mark in FLAGS.items()}
    flags = (Column(feature, ((marks & mark.value) != 0).astype(np.int32)) for feature, mark in marked.items())
    return [*(column for column in given if not column.missing().all()), *(flag for flag in flags if flag.data.any())]


def _named(name: str, column: Column) -> Column:
    return Column(Feature(name, Kind.CATEGORY, column.feature.values), column.data)
