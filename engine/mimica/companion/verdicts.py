"""Drafting a verdict on a companion's action, and proposing how far it should reach."""

import functools
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace

from mimica.companion.companion import Companion
from mimica.data.action_layout import Output
from mimica.data.derived import DerivedFeature, with_derived, without_ignored
from mimica.data.events import DRAFT, Rule, Verdict
from mimica.data.rows import group_rows
from mimica.data.schema import Column, Ints, join_columns
from mimica.data.values import State
from mimica.learners import ALWAYS_TRAINED, DEFAULT_LEARNER
from mimica.learners.distance import WeightedDistance
from mimica.learners.knn import Neighbours
from mimica.learners.tree import Tree
from mimica.teaching.parts import for_output, outputs_concerned, part_named
from mimica.teaching.proposal import Proposal, ProposalContext
from mimica.teaching.small_scopes import just_this_state
from mimica.util.errors import Progress, silent


def draft_verdict(
    companion: Companion,
    kind: Literal["approve", "reject"],
    state: State,
    action: str,
    instead: str | None = None,
    **where: Any,
) -> Verdict:
    """A verdict that is not applied yet, and holds in its own state alone. `where` is its row, decision or learner."""
    # Sums are always worked out afresh, and the learners' own may change at the next training.
    sums = {each.name for each in companion.derived_among(state) if not each.is_recalled}
    state = {name: value for name, value in state.items() if name not in sums}
    names = companion.feature_names or [name for name in state if name not in companion.settings.ignore]
    if companion.is_of_every_character:
        # It will be in each one's file, which must not come to name the features of the others.
        state = {name: value for name, value in state.items() if value is not None}
        names = [name for name in names if name in state]
    recalled = (each.name for each in _derived_in(state, companion) if each.is_recalled)
    scope = just_this_state([*names, *recalled], state)
    ignored = companion.config.ignored_columns
    return Verdict(DRAFT, kind, state, action, scope, instead, is_close=True, ignored=ignored, **where)


def draft_edit(companion: Companion, verdict: Verdict) -> Verdict:
    """An edit of a verdict that is in force, with no reach beyond its own state yet."""
    own = draft_verdict(companion, verdict.verdict, verdict.state, verdict.action)
    return replace(verdict.with_reach(own.reach), id=DRAFT, replaces=verdict.id, ignored=own.ignored)


def propose_reach(companion: Companion, verdict: Verdict, progress: Progress = silent) -> Proposal:
    """The reaches to offer for a verdict. They come from the default preset's tree and weights, whatever acts."""
    concerned, part = outputs_concerned(verdict, companion.layout), part_named(verdict, companion.layout)
    companion = companion.for_part(next(iter(concerned), None))
    verdict = for_output(verdict, companion.output) or verdict
    verdict = replace(verdict, id=verdict.replaces or verdict.id, state=companion.prepare_state(verdict.state))
    derived = _derived_in(verdict.state, companion)
    if part and not part.axis:
        companion, derived = companion.for_part_alone(part), tuple(d for d in derived if not d.follows_actions)
    output, derive = companion.output, tuple(each.name for each in derived)
    tree, neighbours = (companion.models.guide(name, derive, progress) for name in ("tree", "knn"))
    assert isinstance(tree, Tree) and isinstance(neighbours, Neighbours)
    assert isinstance(neighbours.distance, WeightedDistance)
    pace, settings = companion.habits("tree").pace, companion.settings
    waits = pace and tree.decide(verdict.state).action == pace.idle
    triggers = [trigger for trigger in pace.triggers if trigger.excess(verdict.state) > 0] if pace and waits else []
    learner = verdict.learner if verdict.learner in ALWAYS_TRAINED else DEFAULT_LEARNER
    answers = functools.partial(_held_out_answers, companion, learner, progress)
    may_learn = not (settings.frozen or settings.paper)

    def as_named(action: str) -> str:
        if output.part is None:
            return action
        if action not in output.part.ranges:
            return output.part.setting(action)
        if verdict.instead is not None and output.action_of(verdict.instead) == action:
            return verdict.instead
        return output.part.setting(tree.training.typical[output.part.ranges.index(action)])

    own, earlier = _in_ranges(verdict, output), [_in_ranges(each, output) for each in companion.verdicts]
    stays_close = len(concerned) > 1 or own.action == own.instead
    how = may_learn, triggers, as_named, stays_close, companion.is_of_every_character
    context = ProposalContext(tree, neighbours.distance, earlier, answers, *how)
    return Proposal(own, context, progress)


def _in_ranges(verdict: Verdict, output: Output) -> Verdict:
    """A verdict on an axis, with a range in place of each number."""
    if output.part is None:
        return verdict
    branches = tuple(replace(branch, action=str(output.action_of(branch.action))) for branch in verdict.stand_in)
    action, instead = map(output.action_of, (verdict.action, verdict.instead))
    return replace(verdict, action=str(action), instead=instead, stand_in=branches)


def _derived_in(state: State, companion: Companion) -> tuple[DerivedFeature, ...]:
    """The derived features that have a value in a state. So a verdict given with no history holds in any history."""
    known = (name for name, value in state.items() if value is not None)
    return without_ignored(companion.derived_among(known), companion.settings.ignore)


def _held_out_answers(
    companion: Companion, learner: str, progress: Progress, rows: Ints, barred: str
) -> tuple[Column, Column]:
    """At these pairs, in order: the held-out companions' answers, and their answers with one action barred.

    The tree answers in place of a learner that would take too long.
    """
    learner = learner if len(rows) <= companion.row_budget(learner, progress) else DEFAULT_LEARNER
    pairs = with_derived(companion.trained, companion.derived(learner), companion.label)
    parts = group_rows(rows, companion.blocks)
    others = [companion.holding_out(int(companion.blocks[own[0]])) for own in parts]
    for other in others:
        other.model(learner, progress)
    order, never = np.argsort(np.concatenate(parts)), Rule(DRAFT, "never", barred, place=0)
    now, after = (
        join_columns([c.answers(pairs.take_view(own), learner, own) for c, own in zip(each, parts, strict=True)])
        for each in (others, [other.with_change(never) for other in others])
    )
    return now.take(order), after.take(order)
