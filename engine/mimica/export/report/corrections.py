"""The designer's verdicts, rules and mutes, and what each changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mimica.analysis.checks import lost_features_reason, why_broken
from mimica.analysis.missing_features import LatestPlay
from mimica.analysis.timeline import Timeline
from mimica.analysis.versions import ComparedCompanion
from mimica.companion import Companion
from mimica.data.events import Mute, Rule, Verdict
from mimica.data.wording import condition_words, conditions_words, listing
from mimica.export.ignored import IgnoredColumns
from mimica.export.report.orders import rule_order, verdict_order
from mimica.export.whole_comparison import Timelines, WholeComparison, compare_whole
from mimica.presentation.slide_content import moment_words
from mimica.teaching.parts import outputs_concerned
from mimica.teaching.small_scopes import is_exact
from mimica.util.errors import Progress

MOST_MEASURED = 20
"""How many of the latest corrections have their effects counted. Each may take a training."""


class Correction(NamedTuple):
    """One row of the report's table of corrections."""

    what: str
    given: str
    """The moment at which it was given, if any."""
    where: list[str]
    changed: int | None
    """How many decisions it changed, on top of the earlier ones."""
    remark: str = ""
    broken: str | None = None
    """Why it has stopped applying, if the latest play lacks a feature that it tests."""
    note: str = ""
    row: int | None = None
    """The row of the timeline at which it was given."""


@dataclass(frozen=True)
class Corrections:
    entries: list[Correction]
    together: WholeComparison | None

    @property
    def broken(self) -> list[Correction]:
        return [entry for entry in self.entries if entry.broken]

    @property
    def actions(self) -> list[str]:
        return self.together.actions if self.together else []


def corrections_in(
    companion: Companion,
    made: Sequence[Verdict | Rule | Mute],
    timelines: Timelines,
    learner: str,
    ignored: IgnoredColumns,
    progress: Progress,
) -> Corrections:
    """Describe the corrections `made`, and count their effects. The companion's other corrections stay in force."""
    timeline = next(iter(timelines.values()))
    config, latest = companion.config, LatestPlay(timeline)

    def after(first: int) -> ComparedCompanion:
        later = {each.id for each in made[first:]}
        kept = replace(
            config,
            recorded_verdicts=tuple(each for each in config.recorded_verdicts if each.id not in later),
            recorded_rules=tuple(each for each in config.recorded_rules if each.id not in later),
            mutes=tuple(each for each in config.mutes if each.id not in later),
        )
        return ComparedCompanion(companion.with_config(kept), learner, "After" if first else "Before", None)

    entries, start = [], max(len(made) - MOST_MEASURED, 0)
    earlier, step = after(start), None
    for place, change in enumerate(made):
        changed = None
        if place >= start:
            names = [] if isinstance(change, Mute) else outputs_concerned(change, companion.layout)
            concerned = {name: timelines[name] for name in names if name in timelines} or timelines
            step = compare_whole(earlier, earlier := after(place + 1), concerned, progress, step)
            changed = len(step.changed)
        broken = None if isinstance(change, Mute) else lost_features_reason(change, companion, latest)
        note = "" if isinstance(change, Mute) else change.note
        row = timeline.judged_row(change) if isinstance(change, Verdict) else None
        entries.append(
            _describe(change, companion, timeline, learner, ignored)._replace(
                changed=changed, broken=broken, note=note, row=row
            )
        )
    return Corrections(entries, compare_whole(after(0), earlier, timelines, progress) if made else None)


def _describe(
    made: Verdict | Rule | Mute, companion: Companion, timeline: Timeline, learner: str, ignored: IgnoredColumns
) -> Correction:
    label, change = companion.label, ignored.masked(made)
    if isinstance(change, Mute):
        return Correction(f"Do not learn from {change.title}", "", [], None)
    if isinstance(change, Rule):
        when = [condition_words(each, True, switches=label.switches) for each in change.when]
        return Correction(rule_order(change, label), "", when or ["everywhere"], None)
    assert isinstance(made, Verdict)
    what = verdict_order(change, label)
    where = [condition_words(each, True, switches=label.switches) for each in change.scope] or ["everywhere"]
    where += [f"not where {conditions_words(part, label.switches)}" for part in change.unless]
    remarks = []
    if change.has_next_choice:
        remarks.append("At other moments than that one, it takes its next choice.")
    elif change.stand_in:
        actions = listing(list(dict.fromkeys(label(each.action) for each in reversed(change.stand_in))), "or", most=4)
        scope = "At other moments than that one" if change.instead else "In its place"
        remarks.append(f"{scope}, it does as the player does elsewhere: {actions}.")
    if why_broken(made, companion, [learner]):
        remarks.append("Another correction overrules it.")
    given = "" if (row := timeline.judged_row(change)) is None else f"given {moment_words(timeline, row)}"
    exact = is_exact(made, companion.features)
    return Correction(what, given, ["in that one situation"] if exact else where, None, " ".join(remarks))
