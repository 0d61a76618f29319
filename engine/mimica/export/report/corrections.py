"""The designer's verdicts, rules and mutes, and what each changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mimica.core.errors import Progress
from mimica.core.events import Mute, Rule, Verdict
from mimica.core.wording import condition_words, conditions_words, listing
from mimica.evaluation.comparison import Comparison, compare
from mimica.export.ignored import IgnoredColumns
from mimica.feedback.nearby import is_exact
from mimica.session import Companion
from mimica.session.checking import lost_features_reason, why_broken
from mimica.session.missing_features import LatestPlay
from mimica.session.moments import Moments
from mimica.session.points import Side
from mimica.session.telling import moment_words

MOST_MEASURED = 20
"""Each may take a training."""


class Correction(NamedTuple):
    what: str
    given: str
    """At which moment, if at any."""
    where: list[str]
    changed: int | None
    """How many decisions it changed, on top of the earlier ones."""
    remark: str = ""
    broken: str | None = None
    """Why it has stopped applying, if the latest play lacks a feature that it tests."""


@dataclass(frozen=True)
class Corrections:
    entries: list[Correction]
    together: Comparison | None

    @property
    def broken(self) -> list[Correction]:
        return [entry for entry in self.entries if entry.broken]

    @property
    def actions(self) -> list[str]:
        return self.together.actions if self.together else []


def corrections_in(
    companion: Companion,
    made: Sequence[Verdict | Rule | Mute],
    moments: Moments,
    learner: str,
    ignored: IgnoredColumns,
    progress: Progress,
) -> Corrections:
    """Any others that it has count as part of the companion."""
    standing, latest = companion.standing, LatestPlay(moments)

    def after(first: int) -> Side:
        later = {each.id for each in made[first:]}
        kept = replace(
            standing,
            verdicts=tuple(each for each in standing.verdicts if each.id not in later),
            rules=tuple(each for each in standing.rules if each.id not in later),
            mutes=tuple(each for each in standing.mutes if each.id not in later),
        )
        return Side(companion.under(kept), learner, "After" if first else "Before", None)

    entries, start = [], max(len(made) - MOST_MEASURED, 0)
    earlier, step = after(start), None
    for place, change in enumerate(made):
        changed = None
        if place >= start:
            step = compare(earlier, earlier := after(place + 1), moments, progress, step)
            changed = len(step.changed)
        broken = None if isinstance(change, Mute) else lost_features_reason(change, companion, latest)
        entries.append(_told(change, companion, moments, learner, ignored)._replace(changed=changed, broken=broken))
    return Corrections(entries, compare(after(0), earlier, moments, progress) if made else None)


def _told(
    made: Verdict | Rule | Mute, companion: Companion, moments: Moments, learner: str, ignored: IgnoredColumns
) -> Correction:
    label, change = companion.label, ignored.masked(made)
    if isinstance(change, Mute):
        return Correction(f"Do not learn from {change.title}", "", [], None)
    if isinstance(change, Rule):
        when = [condition_words(each, with_missing=True) for each in change.when]
        return Correction(f"{change.kind.capitalize()} {label(str(change.action))}", "", when or ["everywhere"], None)
    assert isinstance(made, Verdict)
    what = f"Keep to {label(change.action)}" if change.verdict == "approve" else f"Do not choose {label(change.action)}"
    if change.instead is not None:
        what = f"{label(change.instead)}, not {label(change.action)}"
    where = [condition_words(each, with_missing=True) for each in change.scope] or ["everywhere"]
    where += [f"not where {conditions_words(part)}" for part in change.unless]
    remarks = []
    if change.has_next_choice:
        remarks.append("At other moments than that one, it takes its next choice.")
    elif change.stand_in:
        actions = listing(list(dict.fromkeys(label(each.action) for each in reversed(change.stand_in))), "or", most=4)
        scope = "At other moments than that one" if change.instead else "In its place"
        remarks.append(f"{scope}, it does as the player does elsewhere: {actions}.")
    if why_broken(made, companion, [learner]):
        remarks.append("Another correction overrules it.")
    given = "" if (row := moments.judged_row(change)) is None else f"given {moment_words(moments, row)}"
    exact = is_exact(made, companion.features)
    return Correction(what, given, ["in that one situation"] if exact else where, None, " ".join(remarks))
