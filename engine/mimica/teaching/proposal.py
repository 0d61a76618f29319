"""The reach that is proposed for a verdict, and the narrower and wider ones beside it.

For a rejection:

1. If the default tree gives the action here, `bad_habit` finds the box round the state in which the player does it.
2. `precedent` says whether the player did it here: by this state's own pairs, or else by the nearest ones.
3. `stand_in` grows a tree from all other play. Where that gives the action too, the box gets an exception.
4. The whole habit is proposed if enough signs say that it is wrong, for its size: see `Proposal._is_trusted`.
5. If the verdict agrees with a recorded pair, `never_done` and `mistake_scopes` offer wider reaches, which are scored
   on held-out answers. Its own pair is then muted, since counted twice it would tip its leaf.
6. Otherwise it stays close. An Instead that can be learned at once gets a small box. Any other gets the nearest part of
   the habit's box, or just the strip up to a threshold that is a little out of place.

Within the reach of an earlier verdict on a habit, each further rejection reaches `SIZE_RATIO` times as far. An approval
stays close, or where the tree does not give its action, gets a small box and is learned at once.
"""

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
from mimica.data.rows import count_distinct, subsample
from mimica.data.schema import Column, Ints, Kind, Mask
from mimica.data.values import State
from mimica.learners.base import TrainingSet
from mimica.learners.distance import WeightedDistance
from mimica.learners.pace import PaceTrigger
from mimica.learners.tree import Tree
from mimica.teaching.bad_habit import BadHabit, find_habit
from mimica.teaching.mistake_scopes import MistakeScorer
from mimica.teaching.never_done import NeverDone, NeverDoneSearch, is_threshold
from mimica.teaching.precedent import is_inside_habit, recorded_actions_in
from mimica.teaching.round_scopes import rounded_outward
from mimica.teaching.small_scopes import box_round, edge_strips, open_bound, small_box
from mimica.teaching.stand_in import StandIn
from mimica.util.errors import Progress, silent

NEAR_SHARE, MIN_NEAR = 0.0045, 6
MAX_HABIT_SHARE = {2: 0.15, 3: 0.25, 4: 0.45, 5: 1.0}
"""The share of all play that a habit may hold and still be taken whole, by how many signs say that it is wrong."""
MAX_PAIRS, MAX_CELLS = 20_000, 400_000
EDGE_SHARE, OVERLAP = 0.04, 0.25
SIZE_RATIO = 2.5
"""How many times more pairs each option on the slider holds than the last."""

HABIT_STRETCHES, HABIT_PAIRS = 12, 60
"""With fewer stretches, the pairs say little of what the player does between them. Such a habit is taken whole only
with this many pairs, and three signs."""

Basis = Literal["state", "small", "near", "edge", "mending", "never", "reason", "habit", "wider", "everywhere"]
Cause = Literal["player", "never shown", "earlier verdict"]
CAUSES: dict[Cause, str] = {
    "player": "The player did this here.",
    "never shown": "It is guessing from other moments: it was not shown this here.",
    "earlier verdict": "An earlier verdict led to this.",
}
"""The kinds of mistake that a rejection can be about, each as it is said to the designer."""
LEARNS = "It also learns from this at once, so answers elsewhere can change."
Replacement = Literal["named", "next", "played"]
"""What takes a rejected action's place: the designer's pick, the learner's next choice, or the player's other play."""


class ReachOption(NamedTuple):
    """One reach on the slider: its conditions, and how they were arrived at."""

    basis: Basis
    scope: Conditions
    unless: tuple[Conditions, ...] = ()

    @property
    def outline(self) -> tuple[Conditions, tuple[Conditions, ...]]:
        return self.scope, self.unless


@dataclass(frozen=True)
class ProposalContext:
    """The models and verdicts that a proposal is drawn from, whichever learner or preset acts."""

    tree: Tree
    distance: WeightedDistance
    verdicts: Sequence[Verdict]
    held_out_answers: Callable[[Ints, str], tuple[Column, Column]]
    """At some recorded pairs: the answers of a companion that did not learn them, and those with an action barred."""
    may_learn: bool
    """False while the model is frozen, and in the paper preset, which learns only on request."""
    triggers: Sequence[PaceTrigger] = ()
    """The pace triggers that have made it stop waiting in this state."""
    as_named: Callable[[str], str] = str
    """Gives an action as a verdict names it: for an axis, the setting of a number or of a range's median."""
    stays_close: bool = False
    """Whether no habit is looked for: the verdict moves an axis within its range, or is about several outputs."""
    has_characters: bool = False
    """Whether the pairs are several characters', so that what one of them does may not stand in for them all."""


class Proposal:
    """Proposes a reach for a verdict whose scope is still its own state, and lists the other options.

    Its verdicts name the actions of the context's tree: ranges for an axis, and settings for one choice or button.
    """

    def __init__(self, verdict: Verdict, context: ProposalContext, progress: Progress = silent) -> None:
        self.verdict, self._context, self._state = verdict, context, verdict.state
        self._sample, self._progress = _sample(context.tree.training), progress
        self._pairs = context.tree.training.pairs.take(self._sample)
        self._stretch = context.tree.training.stretch[self._sample]
        self._features = [self._pairs.columns[n].name for n in np.argsort(-context.distance.weights, kind="stable")]
        """The features' names, those that say most about the action first."""
        self._earlier = [v for v in context.verdicts if v.barred == verdict.action and v.id < verdict.id]
        self._has_play = bool(len(self._pairs) and self._features)
        done = recorded_actions_in(self._state, context.tree.training) if self._has_play else []
        self.player_did_it = self._has_play and self._did_it(self._state)
        done = [] if context.stays_close and not self.player_did_it else done
        self.agrees_with_player = bool(done) and not self.player_did_it and verdict.instead in (None, *done)
        """For a rejection: this very state was recorded, and the player did as the verdict says."""
        self._is_recorded = bool(done)
        self._is_new_pair = verdict.wanted is not None and (context.stays_close or verdict.wanted not in done)
        """Whether its reinforcement pair is not among the recorded ones already."""
        self.never_done: NeverDone | None = None
        """A condition of the state under which the player never did the rejected action, for a rule to forbid it."""
        if self.cause == "never shown" and self._has_play and not (context.stays_close or self._pairs.axis):
            self.never_done = NeverDoneSearch(context.tree.training, self._sample, verdict.action).in_state(self._state)
        self.proposed = self._choose() if self._has_play else self._this_state
        self._progress = silent

    @property
    def cause(self) -> Cause | None:
        """Where the rejected action came from. None for an approval."""
        if self.verdict.barred is None:
            return None
        if self.player_did_it or (self._has_play and self._context.stays_close and self._did_it(self._state, True)):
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

    def replacement(self, option: ReachOption) -> Replacement:
        """The replacement that suits an option. Over a whole habit no one action is right, so it is "played"."""
        narrower = self.options[: self.options.index(option)] if option.basis == "reason" else []
        may_stand_in = self.verdict.barred and not self._context.stays_close
        if may_stand_in and any(o.basis in ("habit", "wider", "everywhere") for o in (option, *narrower)):
            return "played"
        if option.basis in ("mending", "never"):
            return "named" if self._mistakes.prefers_named(option.scope) else "next"
        return "next" if self.verdict.barred and self.verdict.instead is None else "named"

    def reach_of(
        self, scope: Conditions, unless: tuple[Conditions, ...], replacement: Replacement, progress: Progress = silent
    ) -> Reach:
        """The reach for some conditions. With "next", an action that the designer named still holds close by."""
        reach, instead = Reach(scope, unless), self.verdict.instead
        if replacement == "played":
            reach = self.standing_in(scope, unless, progress)
        elif replacement == "next" and instead is not None and self._has_play:
            reach = Reach(scope, unless, (Branch(self._small.scope, self._context.as_named(instead), named=True),))
        is_small = self.proposed.basis == "small" and (scope, unless) == self.proposed.outline
        return replace(
            reach,
            learns=is_small and self._is_new_pair and self._context.may_learn,
            is_close=self._is_close(scope, unless),
            repeats=instead is not None and self.agrees_with_player,
        )

    def _is_close(self, scope: Conditions, unless: tuple[Conditions, ...]) -> bool:
        """Whether these are the conditions of this state alone, or of one of the two narrowest boxes round it."""
        if (scope, unless) == self.proposed.outline:
            return self.proposed.basis in ("state", "small", "near", "edge")
        boxes = map(self._near, self._sizes[:2]) if self._has_play else ()
        return any(option.outline == (scope, unless) for option in (self._this_state, *boxes))

    def left_out(self, scope: Conditions, unless: tuple[Conditions, ...]) -> float:
        """Of the pairs in which the tree has the same reason as in this state, the share that this does not reach."""
        if not (self.verdict.barred and self._habit and (alike := rows_where(self._leaf, self._pairs)).any()):
            return 0
        return float(1 - Reach(scope, unless).mask(self._pairs)[alike].mean())

    def standing_in(self, scope: Conditions, unless: tuple[Conditions, ...], progress: Progress = silent) -> Reach:
        """A reach in which what the player does elsewhere replaces the rejected action."""
        if not self._has_play or self._context.has_characters:
            return Reach(scope, unless)
        pairs, action, habit = self._pairs, self.verdict.action, self._habit
        left_out = rows_where(scope, pairs) & self._relevant
        if habit and not (left_out & ~habit.pairs).any():
            stand_in = habit.stand_in
        else:
            stand_in = StandIn.of(pairs, left_out | habit.pairs if habit else left_out, action, progress)
        taught = [verdict for verdict in (*self._earlier, self.verdict) if all_hold(scope, verdict.state)]
        branches = stand_in.branches(scope, taught)
        is_just_instead = {branch.action for branch in branches} == {self.verdict.instead}
        named = (replace(branch, action=self._context.as_named(branch.action)) for branch in branches)
        return Reach(scope, unless, () if is_just_instead else tuple(named))

    @cached_property
    def options(self) -> list[ReachOption]:
        """The reaches from just this state to everywhere, with the proposed one among them."""
        options, pairs = [self._this_state], self._pairs
        if self._has_play:
            options += map(self._near, self._sizes)
            if self.proposed.basis in ("edge", "small"):
                options[1] = self.proposed
            options.append(self._whole)
            while len(scope := options[-1].scope) > 1:
                fewer = (scope[:place] + scope[place + 1 :] for place in range(len(scope)))
                narrowest = min(fewer, key=lambda conditions: rows_where(conditions, pairs).sum())
                options.append(ReachOption("wider", narrowest, self._whole.unless))
            if self.verdict.barred and self._habit:
                # A habit is found in the player's play, and may be far wider than the tree's reason, or leave some.
                self._insert(options, self._option("reason", self._leaf))
            if self.proposed.basis in ("mending", "never"):
                self._insert(options, self.proposed)
        by_outline = {option.outline: option for option in (*options, ReachOption("everywhere", ()))}
        return list((by_outline | {self.proposed.outline: self.proposed}).values())

    def _insert(self, options: list[ReachOption], new: ReachOption) -> None:
        """Insert an option by its number of pairs. Unless it is proposed, skip it if another holds the same pairs."""
        mask, *others = (Reach(*option.outline).mask(self._pairs) for option in (new, *options[1:]))
        if new == self.proposed or not any((mask == other).all() for other in others):
            options.insert(1 + sum(other.sum() <= mask.sum() for other in others), new)

    @property
    def _this_state(self) -> ReachOption:
        return ReachOption("state", self.verdict.scope)

    @property
    def _near_pairs(self) -> int:
        return max(round(NEAR_SHARE * len(self._pairs)), min(MIN_NEAR, len(self._pairs) // 8), 1)

    @cached_property
    def _sizes(self) -> list[int]:
        """How many pairs each option holds, short of the whole region. The second is what "close" means."""
        sizes = [int(self._near_pairs / SIZE_RATIO), self._near_pairs]
        whole = rows_where(self._region, self._pairs).sum()
        while sizes[-1] * SIZE_RATIO * math.sqrt(SIZE_RATIO) < whole:
            sizes.append(int(sizes[-1] * SIZE_RATIO))
        return sizes

    def _near(self, pairs: int, within: Conditions | None = None) -> ReachOption:
        features = dict.fromkeys([*(condition.feature for condition in self._region), *self._features])
        scope = box_round(self._state, within or self._region, list(features), self._pairs, pairs)
        # Such a number, like gold, goes on rising, and would soon undo the verdict.
        for trigger in self._context.triggers if self.verdict.barred else ():
            scope = open_bound(scope, trigger.feature, trigger.direction, self._pairs)
        return self._option("near", scope) if scope else self._this_state

    def _choose(self) -> ReachOption:
        if self.verdict.barred is None:
            is_usual = self._context.tree.decide(self._state).action == self.verdict.action
            return self._near(self._near_pairs) if is_usual else self._small
        if self._left_by_earlier is not None:
            # The pairs here are all of the habit, and say nothing of how far this goes.
            return self._near(self._sizes[min(1 + len(self._agreeing), len(self._sizes) - 1)])
        if self.agrees_with_player and (fix := self._best_fix()):
            return fix
        if self.player_did_it and (self._strip() is None or self._was_judged_within) and self._is_trusted():
            return self._whole
        can_learn = self._context.may_learn and not (self.player_did_it and self._is_recorded)
        if self.verdict.instead is not None and (can_learn or self.agrees_with_player):
            return self._small
        # Nothing is learned, or the player's own pair would contradict it, so the reach must do it all.
        near = self._near(self._near_pairs, strip := self._strip())
        return near if strip is None else near._replace(basis="edge")

    @cached_property
    def _small(self) -> ReachOption:
        """A small box round the state, without any pair in which the player did what the verdict would change."""
        was_done = self._pairs.has_action(self.verdict.action)
        spared = was_done if self.verdict.barred else ~was_done
        return ReachOption("small", small_box(self._state, self._features, self._pairs, spared))

    def _did_it(self, state: State, by_any_habit: bool = False) -> bool:
        """Whether the player does the judged action in a state: by its own pairs, or else by the habit round it.

        With `by_any_habit`, a habit counts even where the verdict is to stay close.
        """
        action = self.verdict.action
        if done := recorded_actions_in(state, self._context.tree.training):
            return 2 * done.count(action) > len(done)
        habit = (self._habit_here if by_any_habit else self._habit) if self.verdict.barred else None
        return bool(habit and is_inside_habit(state, action, habit, self._context.distance))

    @cached_property
    def _mistakes(self) -> MistakeScorer:
        action, rows = self.verdict.action, self._context.tree.training.row[self._sample]
        answers = self._context.held_out_answers(rows, action)
        now, barred = (column.coerced(self._pairs.action.feature) for column in answers)
        chosen = now.data == now.feature.code(action)
        return MistakeScorer(self.verdict, self._pairs, self._stretch, chosen, barred.data)

    def _best_fix(self) -> ReachOption | None:
        """For a rejection that agrees with the player: a reach that fixes more mistakes than a small one would."""
        options = [self._option("never", (never.condition,))] if (never := self.never_done) else []
        if never and not is_threshold(never.condition):
            return options[0]
        if box := self._mistakes.best_box([(), self._leaf, *(option.scope for option in options)]):
            options.append(self._option("mending", box))
        to_beat = max(self._mistakes.score(self._small.scope), 0)
        better = (option for option in options if self._mistakes.score(option.scope) > to_beat)
        return max(better, key=lambda option: self._mistakes.score(option.scope), default=None)

    @property
    def _was_judged_within(self) -> bool:
        """Whether it was rejected in this region before, so narrowly that this is no leftover at that one's edge."""
        covered = (verdict.reach.mask(self._pairs).sum() for verdict in self._agreeing)
        return (
            bool(self._agreeing)
            and max(covered) <= self._near_pairs
            and not any(self._strip(verdict.state) for verdict in self._agreeing)
        )

    def _strip(self, state: State | None = None) -> Conditions | None:
        """The strip between the state and a threshold that is only a little out of place. Such a strip is no habit."""
        if not self._habit:
            return None
        state, tree = state or self._state, self._context.tree
        wide = [verdict for verdict in self._earlier if verdict.reach.mask(self._pairs).sum() > self._near_pairs]
        borders = [c for verdict in wide for part in (verdict.scope, *verdict.unless) for c in part]
        for box, more in ((self._region, borders), (tuple(tree.rule(tree.walk(state)[-1])), [])):
            for strip, across in edge_strips(state, box, self._pairs, EDGE_SHARE, more):
                if tree.decide(across).action != self.verdict.action or any(v.reach.holds(across) for v in wide):
                    return strip
        return None

    def _is_trusted(self) -> bool:
        """Whether there are enough signs that the habit is wrong, for its size, to reject all of it."""
        habit, instead, signs = self._habit, self.verdict.instead, 1 + len(self._agreeing)
        if not (self._region and habit and habit.is_clear):
            return False
        if instead is not None:
            # With two actions the stand-in has no other to choose. Verdicts that pull both ways mark a boundary.
            signs += len(self._pairs.action.seen) > 2 and habit.stand_in.says(instead, self._state)
            signs -= sum((v.barred, v.wanted) == (instead, self.verdict.action) for v in self._context.verdicts)
        stretches = count_distinct(self._stretch[habit.pairs])
        if stretches < HABIT_STRETCHES and (signs < 3 or habit.pairs.sum() < HABIT_PAIRS):
            return False
        affected = habit.pairs & ~habit.covered
        # A habit of holding one action swells its own share of the pairs, so several verdicts go by stretches.
        share = affected.mean() if signs < 3 else affected[self._pairs.starts_stretch()].mean()
        return bool(min(share, affected.mean()) <= MAX_HABIT_SHARE.get(min(signs, max(MAX_HABIT_SHARE)), -1))

    @cached_property
    def _agreeing(self) -> list[Verdict]:
        """Earlier rejections of the action in the same region, or in one that it largely overlaps."""
        inside = rows_where(self._region, self._pairs)
        others = ((v, v.reach.mask(self._pairs)) for v in self._earlier if v.state != self._state)
        overlapping = OVERLAP if self._habit else 1
        within = (
            v
            for v, mask in others
            if all_hold(self._region, v.state) or (mask & inside).sum() > overlapping * mask.sum()
        )
        return [verdict for verdict in within if not self._habit or self._did_it(verdict.state)]

    @cached_property
    def _habit(self) -> BadHabit | None:
        """The habit that the verdict may reach across."""
        return None if self._context.stays_close else self._habit_here

    @cached_property
    def _habit_here(self) -> BadHabit | None:
        """The player's habit of the action here. None if only some learner or verdict leads to the action."""
        if self._left_by_earlier is not None:
            return None
        if self._context.tree.decide(self._state).action != self.verdict.action:
            return None
        leaf = tuple(self._context.tree.rule(self._context.tree.walk(self._state)[-1]))
        return find_habit(self._pairs, self._relevant, leaf, self.verdict, self._earlier, self._progress)

    @cached_property
    def _relevant(self) -> Mask:
        """The pairs in which the player did the action, or slipped while in the habit of it."""
        tree, action = self._context.tree, self._pairs.action
        code = action.feature.code(self.verdict.action)
        mask: Mask = (action.data == code) | (tree.first[tree.final_node[self._sample]] == code)
        return mask

    @cached_property
    def _left_by_earlier(self) -> Conditions | None:
        """The part of an earlier rejection's scope that put the action here, or that spared it."""
        action, state = self.verdict.action, self._state
        for earlier in reversed(self._context.verdicts):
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
            return tuple(c for c in merge([*earlier.scope, *part]) if c.feature in self._pairs.by_name)
        return None

    def _overrules_play(self, rejection: Verdict) -> bool:
        """Whether its scope takes in a habit: many pairs, in most of which the player did what it bars."""
        done = self._pairs.has_action(rejection.barred)[rows_where(rejection.scope, self._pairs)]
        barred = int(np.count_nonzero(done))
        return not rejection.learns and barred > max(len(done) / 2, 2 * self._near_pairs)

    @cached_property
    def _whole(self) -> ReachOption:
        """Everywhere that the action is chosen for the same reason as here."""
        if self.verdict.barred and self._habit:
            return self._option("habit", *self._habit.outline())
        return self._option("habit", self._region)

    @cached_property
    def _region(self) -> Conditions:
        if self._left_by_earlier is not None:
            return self._left_by_earlier
        return self._habit.box if self.verdict.barred and self._habit else self._leaf

    @cached_property
    def _leaf(self) -> Conditions:
        tree = self._context.tree
        return tuple(tree.simplified(condition, self._state) for condition in tree.rule(tree.walk(self._state)[-1]))

    def _option(self, basis: Basis, scope: Conditions, unless: tuple[Conditions, ...] = ()) -> ReachOption:
        plain = [tuple(map(self._plain, conditions)) for conditions in (scope, *unless)]
        # What the player never did is also offered as a rule, and the two must read alike.
        scope = plain[0] if basis == "never" else rounded_outward(plain[0], self._pairs, self._context.verdicts)
        return ReachOption(basis, scope, tuple(plain[1:]))

    def _plain(self, condition: Condition) -> Condition:
        """Simplify a condition: no "or missing" for a feature that never is, and "true" for "not false"."""
        column = self._pairs.by_name[condition.feature]
        if column.feature.kind is Kind.BOOLEAN:
            condition = self._context.tree.simplified(condition, self._state)
        may_be_missing = column.has_missing or self._state.get(condition.feature) is None
        return condition if may_be_missing else replace(condition, missing=False)


def _sample(training: TrainingSet) -> Ints:
    """The player's own pairs, or of very many, as many as can be searched at once."""
    most = min(MAX_PAIRS, max(MAX_CELLS // max(len(training.pairs.columns), 1), 2000))
    return subsample(np.flatnonzero(~training.reinforcement), most)
