"""What verdicts and rules do to a learner's ranking."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mimica.data.conditions import all_hold, rows_equal_to, rows_where
from mimica.data.decision import ActiveDirective, Ranked, Resolution
from mimica.data.events import Directive, Rule, Verdict
from mimica.data.pair_table import PairTable
from mimica.data.schema import Ints
from mimica.data.values import State, Value
from mimica.teaching.scope_index import ScopeIndex

_ByState = dict[tuple[str, ...], dict[tuple[Value, ...], list[Verdict]]]
"""By the names of the features, and then by their values."""


class _Candidate(NamedTuple):
    action: str
    named_by: ActiveDirective | None = None
    struck_by: ActiveDirective | None = None


class Directives:
    """The verdicts and rules in force."""

    def __init__(
        self,
        verdicts: Sequence[Verdict],
        rules: Sequence[Rule],
        features: Sequence[str],
        conform: Callable[[State], State],
    ) -> None:
        """`features` tell two states apart, and `conform` gives a state in their present kinds."""
        self._verdicts, self._features = verdicts, dict.fromkeys(features)
        # `conform` is not kept. It holds the companion, whose arrays would then wait for the cycle collector.
        self._own = [(verdict, self._own_state(verdict, conform(verdict.state))) for verdict in verdicts]
        self.rules = [rule for rule in rules if rule.bears_on_answers]
        """Those that bear on an answer, the highest first."""
        self._rules = self.rules[::-1]
        self._known_protectors: dict[int, frozenset[int]] = {}

    def __bool__(self) -> bool:
        return bool(self._verdicts or self._rules)

    def _own_state(self, verdict: Verdict, state: State) -> State:
        """By the features in use. One that came later does not take its state from it, unless it has no other."""
        named = {condition.feature for condition in verdict.scope}
        names = [n for n in verdict.state if n in self._features or n in named]
        return {name: state.get(name) for name in names or self._features}

    @property
    def own_states(self) -> Sequence[tuple[Verdict, State]]:
        """Each verdict, with the values by which a state is the one that it was given in."""
        return self._own

    @cached_property
    def _by_state(self) -> _ByState:
        index: _ByState = defaultdict(dict)
        for verdict, own in self._own:
            index[tuple(own)].setdefault(tuple(own.values()), []).append(verdict)
        return index

    @cached_property
    def _scopes(self) -> ScopeIndex:
        return ScopeIndex([verdict.scope for verdict in self._verdicts])

    def given_in(self, state: State) -> list[Verdict]:
        """The verdicts on this very state, the oldest first."""
        found = (index.get(tuple(map(state.get, names)), ()) for names, index in self._by_state.items())
        return sorted((verdict for verdicts in found for verdict in verdicts), key=lambda verdict: verdict.id)

    def active(self, state: State) -> list[ActiveDirective]:
        """Those with a say in a state, the weakest first: verdicts that reach it, verdicts given in it, then rules."""
        if not self:
            return []
        own = self.given_in(state)
        own_ids, in_scope = {v.id for v in own}, map(self._verdicts.__getitem__, self._scopes.holding(state))
        reaching = [
            v for v in in_scope if v.id not in own_ids and not (v.unless and any(all_hold(p, state) for p in v.unless))
        ]
        present = own_ids.union([verdict.id for verdict in reaching])
        active = [
            ActiveDirective(v) for v in reaching if v.verdict == "approve" or present.isdisjoint(self._protectors(v))
        ]
        active += [ActiveDirective(verdict, is_own=True) for verdict in own]
        return active + [ActiveDirective(rule) for rule in self._rules if all_hold(rule.when, state)]

    def _protectors(self, verdict: Verdict) -> frozenset[int]:
        """The ids of the approvals that a rejection gives way to. They are worked out when it first has a say."""
        if (found := self._known_protectors.get(verdict.id)) is None:
            approvals = (each for each in self._verdicts if each.verdict == "approve" and each.action == verdict.barred)
            found = frozenset(approval.id for approval in approvals if protects(approval, verdict))
            self._known_protectors[verdict.id] = found
        return found

    def reached(self, directive: Directive, pairs: PairTable, conform: Callable[[State], State]) -> Ints:
        """The rows where it may have a say."""
        if isinstance(directive, Rule):
            return np.flatnonzero(rows_where(directive.when, pairs))
        mask = directive.reach.mask(pairs)
        mask[rows_equal_to(self._own_state(directive, conform(directive.state)), pairs)] = True
        return np.flatnonzero(mask)

    def groups(self, pairs: PairTable) -> Ints:
        """A number for every row. Rows with the same number are told the same, and those with 0 nothing."""
        groups, used = np.zeros(len(pairs), np.int64), 1
        for rows, told in self._tellings(pairs):
            kinds = groups[rows] * (told.max(initial=0) + 1) + told
            numbers = (np.bincount(kinds, minlength=1) > 0).cumsum()
            groups[rows], used = used - 1 + numbers[kinds], used + int(numbers[-1])
        return groups

    def _tellings(self, pairs: PairTable) -> Iterator[tuple[Ints, Ints]]:
        for verdict, own in self._own:
            rows: Ints = np.flatnonzero(verdict.reach.mask(pairs))
            yield rows, verdict.reach.branches(pairs.picked(rows)) if verdict.stand_in else np.zeros_like(rows)
            rows = rows_equal_to(own, pairs)
            yield rows, np.zeros_like(rows)
        for rule in self._rules:
            rows = np.flatnonzero(rows_where(rule.when, pairs))
            yield rows, np.zeros_like(rows)


def protects(approval: Verdict, other: Verdict) -> bool:
    """A later rejection gives way to an approval, unless it was given within that approval's reach."""
    return other.barred == approval.action and approval.id < other.id and not approval.reach.holds(other.state)


def apply(
    active: Sequence[ActiveDirective], state: State, ranked: Sequence[Ranked], allowed: Collection[str] | None = None
) -> Resolution:
    """Each speaker in turn rearranges the ranking. The game's `allowed` has the last word."""
    if ranked and not active and allowed is None:
        return Resolution(ranked[0].action, None, (), tuple(ranked), None, None, {})
    candidates, bars = [_Candidate(entry.action) for entry in ranked], dict[str, ActiveDirective]()
    for speaker in active:
        directive = speaker.directive
        if (barred := barred_by(directive)) is not None:
            bars[barred] = speaker
            candidates = _struck(candidates, barred, speaker, _replacement(speaker, state, bars))
        if (wanted := _insisted_on(speaker)) is not None:
            bars.pop(wanted, None)
            candidates.insert(0, _Candidate(wanted, speaker))
    unhindered, wisher, passed = _first(candidates)
    candidates = [each for each in candidates if allowed is None or each.action in allowed]
    action, named_by, struck = _first(candidates)
    scores, left = dict(ranked), dict.fromkeys(each.action for each in candidates if not each.struck_by)
    is_withheld = allowed is not None and unhindered not in allowed
    return Resolution(
        action,
        named_by,
        tuple((passed | struck).values()),
        tuple(Ranked(option, scores.get(option, 0.0)) for option in left),
        unhindered if is_withheld else None,
        wisher if is_withheld else None,
        {barred: speaker for barred, speaker in bars.items() if barred not in left},
    )


def _first(candidates: Sequence[_Candidate]) -> tuple[str | None, ActiveDirective | None, dict[str, ActiveDirective]]:
    """The first that is left, whoever named it, and whoever struck out each action before it."""
    struck: dict[str, ActiveDirective] = {}
    for action, named_by, struck_by in candidates:
        if struck_by is None:
            return action, named_by, struck
        struck[action] = struck_by
    return None, None, struck


def barred_by(directive: Directive) -> str | None:
    if isinstance(directive, Verdict):
        return directive.barred
    return directive.action if directive.kind == "never" else None


def _insisted_on(speaker: ActiveDirective) -> str | None:
    directive = speaker.directive
    if isinstance(directive, Rule):
        return directive.action if directive.kind == "always" else None
    return directive.wanted if speaker.is_own or directive.verdict == "approve" else None


def _replacement(speaker: ActiveDirective, state: State, bars: dict[str, ActiveDirective]) -> _Candidate | None:
    """What the designer named may lift an earlier bar. What the stand-in suggests may not."""
    if not isinstance(verdict := speaker.directive, Verdict):
        return None
    if (branch := verdict.reach.standing_in(state)) and (branch.named or branch.action not in bars):
        return _Candidate(branch.action, speaker._replace(stands_in=not branch.named))
    return None if verdict.stand_in or verdict.instead is None else _Candidate(verdict.instead, speaker)


def _struck(
    candidates: Sequence[_Candidate], barred: str, speaker: ActiveDirective, replacement: _Candidate | None
) -> list[_Candidate]:
    """With an action struck out. The replacement takes its place, so it acts only where that would have."""
    result = list(candidates)
    for place in reversed([place for place, candidate in enumerate(candidates) if candidate.action == barred]):
        struck = _Candidate(barred, candidates[place].named_by, speaker)
        result[place : place + 1] = (struck, replacement) if replacement else (struck,)
    return result
