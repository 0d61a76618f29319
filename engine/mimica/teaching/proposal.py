"""The reach that is proposed for a verdict, and the narrower and wider ones beside it. docs/methods.md explains."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace

from mimica.data.conditions import Condition, Conditions, all_hold, merge, rows_where
from mimica.data.events import Verdict
from mimica.data.reach import Branch, Reach
from mimica.data.rows import at_most, distinct
from mimica.data.schema import Column, Ints, Kind, Mask
from mimica.data.values import State
from mimica.learners.distance import WeightedDistance
from mimica.learners.pace import Spur
from mimica.learners.tree import Tree
from mimica.teaching.bad_habit import BadHabit, find_habit
from mimica.teaching.mistake_scopes import Mending
from mimica.teaching.never_done import NeverDone, NeverDoneSearch
from mimica.teaching.precedent import done_in, is_inside
from mimica.teaching.small_scopes import box_round, edge_strips, opened, small_box
from mimica.teaching.stand_in import StandIn
from mimica.util.errors import Progress, silent

NEAR_SHARE, FEWEST_NEAR = 0.0045, 6
TRUSTED = {2: 0.15, 3: 0.25, 4: 0.45, 5: 1.0}
"""The share of all play that a habit may hold and still be taken whole, by how many signs say that it is wrong."""
MOST_PAIRS, MOST_CELLS = 20_000, 400_000
EDGE_SHARE, OVERLAP = 0.04, 0.25
STEP = 2.5
"""How many times more pairs each stop of the slider holds than the last."""

HABIT_STRETCHES, HABIT_PAIRS = 12, 60
"""With fewer stretches, the pairs say little of what the player does between them. Such a habit is taken whole only
with this many pairs, and three signs."""

Basis = Literal["state", "small", "near", "edge", "mending", "never", "reason", "habit", "wider", "everywhere"]
Cause = Literal["player", "never shown", "earlier verdict"]
CAUSES: dict[Cause, str] = {
    "player": "The player did this here.",
    "never shown": "It was never shown this.",
    "earlier verdict": "An earlier verdict led to this.",
}
"""The kinds of mistake that a rejection can be about, each as it is said to the designer."""
LEARNS = "It is learned at once, so other answers can change."
Replacement = Literal["named", "next", "played"]
"""What takes a rejected action's place: the designer's pick, the learner's next choice, or the player's other play."""


class Stop(NamedTuple):
    basis: Basis
    scope: Conditions
    unless: tuple[Conditions, ...] = ()

    @property
    def outline(self) -> tuple[Conditions, tuple[Conditions, ...]]:
        return self.scope, self.unless


@dataclass(frozen=True)
class Guide:
    """What a proposal is drawn from, whichever learner or preset acts."""

    tree: Tree
    distance: WeightedDistance
    verdicts: Sequence[Verdict]
    unseen_answers: Callable[[Ints, str], tuple[Column, Column]]
    """At some recorded pairs: the answers of a companion that did not learn them, and those with an action barred."""
    may_learn: bool
    """False while the model is frozen, and in the paper preset, which learns only on request."""
    spurs: Sequence[Spur] = ()
    """The numbers that have stirred it from waiting in this state."""


class Proposal:
    """For a verdict whose scope is still its own state."""

    def __init__(self, verdict: Verdict, guide: Guide, progress: Progress = silent) -> None:
        self.verdict, self._guide, self._state = verdict, guide, verdict.state
        self._sample, self._progress = _sample(guide.tree), progress
        self._cases = guide.tree.training.pairs.take(self._sample)
        self._stretch = guide.tree.training.stretch[self._sample]
        self._features = [self._cases.columns[n].name for n in np.argsort(-guide.distance.weights, kind="stable")]
        """Those that say most about the action first."""
        self._earlier = [v for v in guide.verdicts if v.barred == verdict.action and v.id < verdict.id]
        self._has_play = bool(len(self._cases) and self._features)
        done = done_in(self._state, guide.tree.training) if self._has_play else []
        self.player_did_it = self._has_play and self._did_it(self._state)
        self.agrees_with_player = bool(done) and not self.player_did_it and verdict.instead in (None, *done)
        """For a rejection: this very state was recorded, and the player did as the verdict says."""
        self._is_recorded = bool(done)
        self._is_news = verdict.wanted is not None and verdict.wanted not in done
        """Whether its reinforcement pair is not among the recorded ones already."""
        self.never_done: NeverDone | None = None
        """A condition of the state under which the player never did the rejected action, for a rule to forbid it."""
        if self.cause == "never shown" and self._has_play:
            self.never_done = NeverDoneSearch(guide.tree.training, self._sample, verdict.action).in_state(self._state)
        self.proposed = self._choose() if self._has_play else self._this_state
        self._progress = silent

    @property
    def cause(self) -> Cause | None:
        """Where the rejected action came from. None for an approval."""
        if self.verdict.barred is None:
            return None
        if self.player_did_it:
            return "player"
        return "earlier verdict" if self._has_play and self._left_by_earlier is not None else "never shown"

    @cached_property
    def reach(self) -> Reach:
        return self.reach_of(*self.proposed.outline, self.replacement(self.proposed))

    @cached_property
    def proposed_replacement(self) -> Replacement:
        """As `replacement`, but "named" where the player's other play is just what the designer named."""
        replacement = self.replacement(self.proposed)
        return "named" if self.verdict.instead and not self.reach.stand_in else replacement

    def replacement(self, stop: Stop) -> Replacement:
        """What suits a stop. Over a whole habit no one action is likely to be right, so the player's other play is."""
        narrower = self.stops[: self.stops.index(stop)] if stop.basis == "reason" else []
        if self.verdict.barred and any(each.basis in ("habit", "wider", "everywhere") for each in (stop, *narrower)):
            return "played"
        if stop.basis in ("mending", "never"):
            return "named" if self._mending.prefers_named(stop.scope) else "next"
        return "next" if self.verdict.barred and self.verdict.instead is None else "named"

    def reach_of(
        self, scope: Conditions, unless: tuple[Conditions, ...], replacement: Replacement, progress: Progress = silent
    ) -> Reach:
        """The reach for some conditions. With "next", an action that the designer named still holds close by."""
        reach, instead = Reach(scope, unless), self.verdict.instead
        if replacement == "played":
            reach = self.standing_in(scope, unless, progress)
        elif replacement == "next" and instead is not None and self._has_play:
            reach = Reach(scope, unless, (Branch(self._small.scope, instead, named=True),))
        is_small = self.proposed.basis == "small" and (scope, unless) == self.proposed.outline
        return replace(
            reach,
            learns=is_small and self._is_news and self._guide.may_learn,
            is_close=self._is_close(scope, unless),
            repeats=instead is not None and self.agrees_with_player,
        )

    def _is_close(self, scope: Conditions, unless: tuple[Conditions, ...]) -> bool:
        """Whether these are the conditions of this state alone, or of one of the two narrowest boxes round it."""
        if (scope, unless) == self.proposed.outline:
            return self.proposed.basis in ("state", "small", "near", "edge")
        boxes = map(self._near, self._rungs[:2]) if self._has_play else ()
        return any(stop.outline == (scope, unless) for stop in (self._this_state, *boxes))

    def left_out(self, scope: Conditions, unless: tuple[Conditions, ...]) -> float:
        """Of the pairs in which the tree has the same reason as in this state, the share that this does not reach."""
        alike = rows_where(self._leaf, self._cases) if self.verdict.barred and self._habit else None
        return (
            float(1 - Reach(scope, unless).mask(self._cases)[alike].mean()) if alike is not None and alike.any() else 0
        )

    def standing_in(self, scope: Conditions, unless: tuple[Conditions, ...], progress: Progress = silent) -> Reach:
        """With what the player does elsewhere in place of the rejected action."""
        if not self._has_play:
            return Reach(scope, unless)
        pairs, action, habit = self._cases, self.verdict.action, self._habit
        left_out = rows_where(scope, pairs) & self._bearing
        if habit and not (left_out & ~habit.pairs).any():
            stand_in = habit.stand_in
        else:
            stand_in = StandIn(pairs, left_out | habit.pairs if habit else left_out, action, progress)
        taught = [verdict for verdict in (*self._earlier, self.verdict) if all_hold(scope, verdict.state)]
        branches = stand_in.branches(scope, taught)
        return Reach(
            scope, unless, () if {branch.action for branch in branches} == {self.verdict.instead} else branches
        )

    @cached_property
    def stops(self) -> list[Stop]:
        """From just this state to everywhere, with the proposed one among them."""
        stops, pairs = [self._this_state], self._cases
        if self._has_play:
            stops += map(self._near, self._rungs)
            if self.proposed.basis in ("edge", "small"):
                stops[1] = self.proposed
            stops.append(self._whole)
            while len(scope := stops[-1].scope) > 1:
                fewer = (scope[:place] + scope[place + 1 :] for place in range(len(scope)))
                stops.append(
                    Stop("wider", min(fewer, key=lambda each: rows_where(each, pairs).sum()), self._whole.unless)
                )
            if self.verdict.barred and self._habit:
                # A habit is found in the player's play, and may be far wider than the tree's reason, or leave some.
                self._insert(stops, self._stop("reason", self._leaf))
            if self.proposed.basis in ("mending", "never"):
                self._insert(stops, self.proposed)
        by_outline = {stop.outline: stop for stop in (*stops, Stop("everywhere", ()))}
        return list((by_outline | {self.proposed.outline: self.proposed}).values())

    def _insert(self, stops: list[Stop], new: Stop) -> None:
        """By its number of pairs. Unless it is the proposed one, it is left out where another holds the same pairs."""
        own, *others = (Reach(*stop.outline).mask(self._cases) for stop in (new, *stops[1:]))
        if new == self.proposed or not any((own == other).all() for other in others):
            stops.insert(1 + sum(other.sum() <= own.sum() for other in others), new)

    @property
    def _this_state(self) -> Stop:
        return Stop("state", self.verdict.scope)

    @property
    def _near_pairs(self) -> int:
        return max(round(NEAR_SHARE * len(self._cases)), min(FEWEST_NEAR, len(self._cases) // 8), 1)

    @cached_property
    def _rungs(self) -> list[int]:
        """How many pairs each stop holds, short of the whole region. The second is what "close" means."""
        rungs, whole = [int(self._near_pairs / STEP), self._near_pairs], rows_where(self._region, self._cases).sum()
        while rungs[-1] * STEP * math.sqrt(STEP) < whole:
            rungs.append(int(rungs[-1] * STEP))
        return rungs

    def _near(self, pairs: int, within: Conditions | None = None) -> Stop:
        features = dict.fromkeys([*(condition.feature for condition in self._region), *self._features])
        scope = box_round(self._state, within or self._region, list(features), self._cases, pairs)
        # Such a number, like gold, goes on rising, and would soon undo the verdict.
        for spur in self._guide.spurs if self.verdict.barred else ():
            scope = opened(scope, spur.feature, spur.direction, self._cases)
        return self._stop("near", scope) if scope else self._this_state

    def _choose(self) -> Stop:
        if self.verdict.barred is None:
            is_usual = self._guide.tree.decide(self._state).action == self.verdict.action
            return self._near(self._near_pairs) if is_usual else self._small
        if self._left_by_earlier is not None:
            # The pairs here are all of the habit, and say nothing of how far this goes.
            return self._near(self._rungs[min(1 + len(self._agreeing), len(self._rungs) - 1)])
        if self.agrees_with_player and (mending := self._most_mending()):
            return mending
        if self.player_did_it and (self._strip() is None or self._was_judged_within) and self._is_trusted():
            return self._whole
        can_learn = self._guide.may_learn and not (self.player_did_it and self._is_recorded)
        if self.verdict.instead is not None and (can_learn or self.agrees_with_player):
            return self._small
        # Nothing is learned, or the player's own pair would contradict it, so the reach must do it all.
        near = self._near(self._near_pairs, strip := self._strip())
        return near if strip is None else near._replace(basis="edge")

    @cached_property
    def _small(self) -> Stop:
        """Round the state, without any pair in which the player did what the verdict would change."""
        was_done = self._cases.action.data == self._cases.action.feature.code(self.verdict.action)
        spared = was_done if self.verdict.barred else ~was_done
        return Stop("small", small_box(self._state, self._features, self._cases, spared))

    def _did_it(self, state: State) -> bool:
        """Whether the player does the judged action in a state: by its own pairs, or else by the habit round it."""
        action = self.verdict.action
        if done := done_in(state, self._guide.tree.training):
            return 2 * done.count(action) > len(done)
        return bool(self.verdict.barred and self._habit and is_inside(state, action, self._habit, self._guide.distance))

    @cached_property
    def _mending(self) -> Mending:
        action, rows = self.verdict.action, self._guide.tree.training.row[self._sample]
        now, barred = (each.coerced(self._cases.action.feature) for each in self._guide.unseen_answers(rows, action))
        return Mending(self.verdict, self._cases, self._stretch, now.data == now.feature.code(action), barred.data)

    def _most_mending(self) -> Stop | None:
        """For a rejection that agrees with the player: a reach that mends more mistakes than a small one would."""
        stops = [self._stop("never", (never.condition,))] if (never := self.never_done) else []
        if never and not never.is_threshold:
            return stops[0]
        if box := self._mending.best_box([(), self._leaf, *(stop.scope for stop in stops)]):
            stops.append(self._stop("mending", box))
        to_beat = max(self._mending.worth(self._small.scope), 0)
        better = (stop for stop in stops if self._mending.worth(stop.scope) > to_beat)
        return max(better, key=lambda stop: self._mending.worth(stop.scope), default=None)

    @property
    def _was_judged_within(self) -> bool:
        """And so narrowly that this is no leftover at the edge of that verdict."""
        covered = (verdict.reach.mask(self._cases).sum() for verdict in self._agreeing)
        return (
            bool(self._agreeing)
            and max(covered) <= self._near_pairs
            and not any(self._strip(verdict.state) for verdict in self._agreeing)
        )

    def _strip(self, state: State | None = None) -> Conditions | None:
        """Where a threshold is only a little out of place, what lies behind it is no habit."""
        if not self._habit:
            return None
        state, tree = state or self._state, self._guide.tree
        wide = [verdict for verdict in self._earlier if verdict.reach.mask(self._cases).sum() > self._near_pairs]
        borders = [c for verdict in wide for part in (verdict.scope, *verdict.unless) for c in part]
        for box, more in ((self._region, borders), (tuple(tree.rule(tree.walk(state)[-1])), [])):
            for strip, across in edge_strips(state, box, self._cases, EDGE_SHARE, more):
                if tree.decide(across).action != self.verdict.action or any(v.reach.holds(across) for v in wide):
                    return strip
        return None

    def _is_trusted(self) -> bool:
        habit, instead, signs = self._habit, self.verdict.instead, 1 + len(self._agreeing)
        if not (self._region and habit and habit.is_clear):
            return False
        if instead is not None:
            # With two actions the stand-in has no other to choose. Verdicts that pull both ways mark a boundary.
            signs += len(self._cases.action.seen) > 2 and habit.stand_in.says(instead, self._state)
            signs -= sum((v.barred, v.wanted) == (instead, self.verdict.action) for v in self._guide.verdicts)
        if distinct(self._stretch[habit.pairs]) < HABIT_STRETCHES and (signs < 3 or habit.pairs.sum() < HABIT_PAIRS):
            return False
        affected = habit.uncovered
        # A habit of holding one action swells its own share of the pairs, so several verdicts go by stretches.
        share = affected.mean() if signs < 3 else affected[self._cases.starts_stretch()].mean()
        return bool(min(share, affected.mean()) <= TRUSTED.get(min(signs, max(TRUSTED)), -1))

    @cached_property
    def _agreeing(self) -> list[Verdict]:
        """Earlier rejections of the action in the same region, or in one that it largely overlaps."""
        inside = rows_where(self._region, self._cases)
        others = ((v, v.reach.mask(self._cases)) for v in self._earlier if v.state != self._state)
        overlapping = OVERLAP if self._habit else 1
        within = (
            v for v, own in others if all_hold(self._region, v.state) or (own & inside).sum() > overlapping * own.sum()
        )
        return [verdict for verdict in within if not self._habit or self._did_it(verdict.state)]

    @cached_property
    def _habit(self) -> BadHabit | None:
        """If the action is what the player does here, and not only what some learner or verdict makes of it."""
        if self._left_by_earlier is not None or self._guide.tree.decide(self._state).action != self.verdict.action:
            return None
        leaf = tuple(self._guide.tree.rule(self._guide.tree.walk(self._state)[-1]))
        return find_habit(self._cases, self._bearing, leaf, self.verdict, self._earlier, self._progress)

    @cached_property
    def _bearing(self) -> Mask:
        """The pairs in which the player did the action, or slipped while in the habit of it."""
        tree, action = self._guide.tree, self._cases.action
        code = action.feature.code(self.verdict.action)
        mask: Mask = (action.data == code) | (tree.first[tree.stop[self._sample]] == code)
        return mask

    @cached_property
    def _left_by_earlier(self) -> Conditions | None:
        """The part of an earlier rejection's scope that put the action here, or that spared it."""
        action, state = self.verdict.action, self._state
        for earlier in reversed(self._guide.verdicts):
            if not (earlier.barred and earlier.id < self.verdict.id and all_hold(earlier.scope, state)):
                continue
            if not self._overrules_play(earlier):
                continue
            spared = next((part for part in earlier.unless if all_hold(part, state)), None)
            if spared is None:
                branch = earlier.reach.standing_in(state)
                if (branch.action if branch else earlier.instead) != action:
                    return None
                part = branch.when if branch else ()
            elif earlier.barred == action:
                part = spared
            else:
                continue
            return tuple(c for c in merge([*earlier.scope, *part]) if c.feature in self._cases.by_name)
        return None

    def _overrules_play(self, rejection: Verdict) -> bool:
        """Whether its scope takes in a habit: many pairs, in most of which the player did what it bars."""
        done = self._cases.action.data[rows_where(rejection.scope, self._cases)]
        barred = int(np.count_nonzero(done == self._cases.action.feature.code(rejection.barred)))
        return not rejection.learns and barred > max(len(done) / 2, 2 * self._near_pairs)

    @cached_property
    def _whole(self) -> Stop:
        """Everywhere that the action is chosen for the same reason as here."""
        if self.verdict.barred and self._habit:
            return self._stop("habit", *self._habit.outline())
        return self._stop("habit", self._region)

    @cached_property
    def _region(self) -> Conditions:
        if self._left_by_earlier is not None:
            return self._left_by_earlier
        return self._habit.box if self.verdict.barred and self._habit else self._leaf

    @cached_property
    def _leaf(self) -> Conditions:
        tree = self._guide.tree
        return tuple(tree.plainly(condition, self._state) for condition in tree.rule(tree.walk(self._state)[-1]))

    def _stop(self, basis: Basis, scope: Conditions, unless: tuple[Conditions, ...] = ()) -> Stop:
        plain = [tuple(map(self._plain, conditions)) for conditions in (scope, *unless)]
        return Stop(basis, plain[0], tuple(plain[1:]))

    def _plain(self, condition: Condition) -> Condition:
        """Without "or missing" for a feature that never is, and with "true" for a boolean that is "not false"."""
        column = self._cases.by_name[condition.feature]
        if column.feature.kind is Kind.BOOLEAN:
            condition = self._guide.tree.plainly(condition, self._state)
        may_be_missing = column.has_gaps or self._state.get(condition.feature) is None
        return condition if may_be_missing else replace(condition, missing=False)


def _sample(tree: Tree) -> Ints:
    """The player's own pairs, or of very many, as many as can be searched at once."""
    training = tree.training
    rows = np.flatnonzero(~training.reinforcement)
    most = min(MOST_PAIRS, max(MOST_CELLS // max(len(training.pairs.columns), 1), 2000))
    return at_most(rows, most)
