"""What verdicts and rules do to a learner's ranking."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mimica.data.action_layout import OFF, ON, ONLY_OUTPUT, Output
from mimica.data.action_shape import PartKind
from mimica.data.conditions import all_hold, rows_equal_to, rows_where
from mimica.data.decision import ActiveDirective, Ranked, Resolution
from mimica.data.events import Directive, Rule, Verdict
from mimica.data.pair_table import PairTable
from mimica.data.schema import Ints
from mimica.data.values import State, Value
from mimica.teaching.scope_index import ScopeIndex

_ByState = dict[tuple[str, ...], dict[tuple[Value, ...], list[Verdict]]]
"""Verdicts by the names of their state's features, and then by the values."""


class _Candidate(NamedTuple):
    action: str
    named_by: ActiveDirective | None = None
    struck_by: ActiveDirective | None = None
    amount: float | None = None
    also_named_by: tuple[ActiveDirective, ...] = ()


class Directives:
    """The verdicts and rules in force."""

    def __init__(
        self,
        verdicts: Sequence[Verdict],
        rules: Sequence[Rule],
        features: Sequence[str],
        coerce: Callable[[State], State],
        output: Output = ONLY_OUTPUT,
    ) -> None:
        """`features` tell two states apart, and `coerce` converts a state to their present kinds."""
        self._verdicts, self._features = verdicts, dict.fromkeys(features)
        self.output = output
        # `coerce` is not kept. It holds the companion, whose arrays would then wait for the cycle collector.
        self.own_states = [(verdict, self._own_state(verdict, coerce(verdict.state))) for verdict in verdicts]
        """Each verdict, with the values that identify the state that it was given in."""
        self.rules = [rule for rule in rules if rule.affects_answers]
        """The rules that bear on an answer, the highest first."""
        self._rules = self.rules[::-1]
        self._known_protectors: dict[int, frozenset[int]] = {}

    def __bool__(self) -> bool:
        return bool(self._verdicts or self._rules)

    def _own_state(self, verdict: Verdict, state: State) -> State:
        """The values that identify a verdict's state. A feature added later counts only if it has no other."""
        named = {condition.feature for condition in verdict.scope}
        names = [n for n in verdict.state if n in self._features or n in named]
        return {name: state.get(name) for name in names or self._features}

    @cached_property
    def _by_state(self) -> _ByState:
        index: _ByState = defaultdict(dict)
        for verdict, own_state in self.own_states:
            index[tuple(own_state)].setdefault(tuple(own_state.values()), []).append(verdict)
        return index

    @cached_property
    def _scopes(self) -> ScopeIndex:
        return ScopeIndex([verdict.scope for verdict in self._verdicts])

    def given_in(self, state: State) -> list[Verdict]:
        """The verdicts on this very state, the oldest first."""
        found = (index.get(tuple(map(state.get, names)), ()) for names, index in self._by_state.items())
        return sorted((verdict for verdicts in found for verdict in verdicts), key=lambda verdict: verdict.id)

    def active(self, state: State) -> list[ActiveDirective]:
        """The directives that apply to a state, weakest first: verdicts that reach it, those given in it, rules."""
        if not self:
            return []
        given_here = self.given_in(state)
        given_ids, in_scope = {v.id for v in given_here}, map(self._verdicts.__getitem__, self._scopes.holding(state))
        with_reach = [
            v
            for v in in_scope
            if v.id not in given_ids and not (v.unless and any(all_hold(p, state) for p in v.unless))
        ]
        present = given_ids.union([verdict.id for verdict in with_reach])
        active = [
            ActiveDirective(v) for v in with_reach if v.verdict == "approve" or present.isdisjoint(self._protectors(v))
        ]
        active += [ActiveDirective(verdict, given_here=True) for verdict in given_here]
        return active + [ActiveDirective(rule) for rule in self._rules if all_hold(rule.when, state)]

    def _protectors(self, verdict: Verdict) -> frozenset[int]:
        """The ids of the approvals that a rejection gives way to, computed when it first applies."""
        if (found := self._known_protectors.get(verdict.id)) is None:
            approvals = (v for v in self._verdicts if v.verdict == "approve")
            found = frozenset(approval.id for approval in approvals if protects(approval, verdict, self.output))
            self._known_protectors[verdict.id] = found
        return found

    def reached(self, directive: Directive, pairs: PairTable, coerce: Callable[[State], State]) -> Ints:
        """The rows to which a directive may apply."""
        if isinstance(directive, Rule):
            return np.flatnonzero(rows_where(directive.when, pairs))
        mask = directive.reach.mask(pairs)
        mask[rows_equal_to(self._own_state(directive, coerce(directive.state)), pairs)] = True
        return np.flatnonzero(mask)

    def groups(self, pairs: PairTable) -> Ints:
        """A number for every row. The same directives apply to rows with the same number, and none to 0."""
        groups, used = np.zeros(len(pairs), np.int64), 1
        for rows, branch in self._matches(pairs):
            kinds = groups[rows] * (branch.max(initial=0) + 1) + branch
            numbers = (np.bincount(kinds, minlength=1) > 0).cumsum()
            groups[rows], used = used - 1 + numbers[kinds], used + int(numbers[-1])
        return groups

    def _matches(self, pairs: PairTable) -> Iterator[tuple[Ints, Ints]]:
        for verdict, own_state in self.own_states:
            rows: Ints = np.flatnonzero(verdict.reach.mask(pairs))
            yield rows, verdict.reach.branches(pairs.take_view(rows)) if verdict.stand_in else np.zeros_like(rows)
            rows = rows_equal_to(own_state, pairs)
            yield rows, np.zeros_like(rows)
        for rule in self._rules:
            rows = np.flatnonzero(rows_where(rule.when, pairs))
            yield rows, np.zeros_like(rows)


def protects(approval: Verdict, other: Verdict, output: Output = ONLY_OUTPUT) -> bool:
    """Whether a later rejection gives way to an approval. It does, unless given within that approval's reach."""
    is_same = output.action_of(other.barred) == output.action_of(approval.action)
    return is_same and approval.id < other.id and not approval.reach.holds(other.state)


def apply_directives(
    active: Sequence[ActiveDirective],
    state: State,
    ranked: Sequence[Ranked],
    allowed: Collection[str] | None = None,
    output: Output = ONLY_OUTPUT,
) -> Resolution:
    """Let each directive in turn rearrange the ranking. The game's `allowed` has the last word."""
    if ranked and not active and allowed is None:
        return Resolution(ranked[0].action, None, (), tuple(ranked), None, None, {})
    candidates, bars = [_Candidate(entry.action) for entry in ranked], dict[str, ActiveDirective]()
    scores = dict(ranked)
    for source in active:
        barred, wanted = barred_by(source.directive), _forced_action(source)
        if not output.part and output.layout.setting(source.directive.action or ""):
            candidates = _with_part_changed(candidates, source, state, bars, scores, output)
            continue
        if barred is not None and not (output.part and (limit := output.layout.setting(barred)) and limit.sign != "="):
            bars[barred := str(output.action_of(barred))] = source
            candidates = _strike_out(candidates, barred, source, _replacement(source, state, bars, output))
        if wanted is not None:
            candidates.insert(0, _named(wanted, source, output))
            bars.pop(candidates[0].action, None)
    (unhindered, requester, *_), passed = _winner(candidates)
    allows = output.allowing(allowed)
    candidates = [candidate for candidate in candidates if allows(candidate.action)]
    (action, named_by, _, amount, also_named_by), struck = _winner(candidates)
    left = dict.fromkeys(candidate.action for candidate in candidates if not candidate.struck_by)
    is_withheld = not allows(unhindered)
    return Resolution(
        action or None,
        named_by,
        tuple((passed | struck).values()),
        tuple(Ranked(option, scores.get(option, 0.0)) for option in left),
        unhindered or None if is_withheld else None,
        requester if is_withheld else None,
        {barred: source for barred, source in bars.items() if barred not in left},
        amount,
        also_named_by,
    )


def _winner(candidates: Sequence[_Candidate]) -> tuple[_Candidate, dict[str, ActiveDirective]]:
    """The first candidate left, or a blank one, and the directive that barred each action before it."""
    struck: dict[str, ActiveDirective] = {}
    for candidate in candidates:
        if candidate.struck_by is None:
            return candidate, struck
        struck[candidate.action] = candidate.struck_by
    return _Candidate(""), struck


def _named(text: str, source: ActiveDirective, output: Output) -> _Candidate:
    return _Candidate(str(output.action_of(text)), source, amount=output.amount_of(text))


def _with_part_changed(
    candidates: Sequence[_Candidate],
    source: ActiveDirective,
    state: State,
    bars: dict[str, ActiveDirective],
    scores: dict[str, float],
    output: Output,
) -> list[_Candidate]:
    """Apply a directive that is about one choice or button. Each action that it changes keeps its other parts.

    A barred action's score moves to what it becomes, so that a draw gives the other parts the same chances.
    """

    def changed(candidate: _Candidate, setting: str, by: ActiveDirective | None) -> _Candidate:
        earlier = filter(None, (candidate.named_by, *candidate.also_named_by))
        first, *others = (*filter(None, [by]), *(each for each in earlier if each.directive != source.directive)) or (
            None,
        )
        action = str(output.with_named(setting, candidate.action))
        return _Candidate(action, first, also_named_by=tuple(filter(None, others)))

    result = list(candidates)
    if (barred := barred_by(source.directive)) is not None:
        setting, by = _other_setting(barred, candidates, source, state, output)
        for place, candidate in reversed(list(enumerate(candidates))):
            if candidate.struck_by is None and output.matches(barred, candidate.action):
                bars[candidate.action] = source
                replacement = [changed(candidate, setting, by)] if setting else []
                for each in replacement:
                    scores[each.action] = scores.pop(candidate.action, 0.0) + scores.get(each.action, 0.0)
                result[place : place + 1] = [candidate._replace(struck_by=source), *replacement]
    if (wanted := _forced_action(source)) is not None:
        firsts: dict[tuple[str, int], _Candidate] = {}
        # A repeat can never win, and with repeats the list would double for each verdict that applies.
        for each in (*(each if each.struck_by else changed(each, wanted, source) for each in result), *result):
            firsts.setdefault((each.action, id(each.struck_by)), each)
        result = list(firsts.values())
    return result


def _other_setting(
    barred: str, candidates: Sequence[_Candidate], source: ActiveDirective, state: State, output: Output
) -> tuple[str | None, ActiveDirective | None]:
    """What a barred part becomes, and the directive if it names that. Else it is the next value in the ranking."""
    if replacement := _replacement(source, state, {}, output):
        return replacement.action, replacement.named_by
    setting, layout = output.layout.setting(barred), output.layout
    assert setting
    if setting.part.kind is PartKind.BUTTON:
        return setting.part.setting(OFF if setting.value == ON else ON), None
    actions = (each.action for each in candidates if not (each.struck_by or layout.is_word(each.action)))
    values = (setting.part.get(layout.cells(action)) for action in actions)
    return next((setting.part.setting(value) for value in values if value != setting.value), None), None


def barred_by(directive: Directive) -> str | None:
    if isinstance(directive, Verdict):
        return directive.barred
    return directive.action if directive.kind == "never" else None


def _forced_action(source: ActiveDirective) -> str | None:
    directive = source.directive
    if isinstance(directive, Rule):
        return directive.action if directive.kind == "always" else None
    return directive.wanted if source.given_here or directive.verdict == "approve" else None


def _replacement(
    source: ActiveDirective, state: State, bars: dict[str, ActiveDirective], output: Output
) -> _Candidate | None:
    """What takes a barred action's place. The designer's pick may lift an earlier bar; the stand-in's may not."""
    if not isinstance(verdict := source.directive, Verdict):
        return None
    if branch := verdict.reach.standing_in(state):
        barrer = bars.get(str(output.action_of(branch.action)))
        # An axis's stand-in may give another number in the very range that this verdict bars.
        if branch.named or barrer is None or (output.part and barrer is source):
            return _named(branch.action, source._replace(stands_in=not branch.named), output)
    return None if verdict.stand_in or verdict.instead is None else _named(verdict.instead, source, output)


def _strike_out(
    candidates: Sequence[_Candidate], barred: str, source: ActiveDirective, replacement: _Candidate | None
) -> list[_Candidate]:
    """Strike an action out. The replacement takes its place, so it acts only where that would have."""
    result = list(candidates)
    for place in reversed([place for place, candidate in enumerate(candidates) if candidate.action == barred]):
        struck = _Candidate(barred, candidates[place].named_by, source)
        result[place : place + 1] = (struck, replacement) if replacement else (struck,)
    return result
