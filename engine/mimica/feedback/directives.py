"""What verdicts and rules do to a learner's ranking."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mimica.core.cases import Cases
from mimica.core.conditions import all_hold, rows_equal_to, rows_where
from mimica.core.decision import Ranked, Ruling, Speaker
from mimica.core.events import Directive, Rule, Verdict
from mimica.core.schema import Ints
from mimica.core.values import State, Value, as_text


class _Candidate(NamedTuple):
    action: str
    named_by: Speaker | None = None
    struck_by: Speaker | None = None


class Directives:
    """The verdicts and rules in force."""

    def __init__(self, verdicts: Sequence[Verdict], rules: Sequence[Rule], features: Collection[str]) -> None:
        """`features` are those by which two states are told apart."""
        self._verdicts, self._features = verdicts, features
        self._rules = [rule for rule in reversed(rules) if rule.on and rule.kind != "pause"]

    def __bool__(self) -> bool:
        return bool(self._verdicts or self._rules)

    def telling(self, verdict: Verdict) -> tuple[str, ...]:
        """The features of a verdict's own state. One that came into use later does not take that state from it."""
        named = {condition.feature for condition in verdict.scope}
        return tuple(name for name in verdict.state if name in self._features or name in named)

    @cached_property
    def _by_state(self) -> dict[tuple[str, ...], dict[tuple[str | None, ...], list[Verdict]]]:
        index: dict[tuple[str, ...], dict[tuple[str | None, ...], list[Verdict]]] = defaultdict(dict)
        for verdict in self._verdicts:
            names = self.telling(verdict)
            index[names].setdefault(_key(verdict.state, names), []).append(verdict)
        return index

    def given_in(self, state: State) -> list[Verdict]:
        """The verdicts on this very state, the oldest first."""
        found = (index.get(_key(state, names), ()) for names, index in self._by_state.items())
        return sorted((verdict for verdicts in found for verdict in verdicts), key=lambda verdict: verdict.id)

    def speakers(self, state: State) -> list[Speaker]:
        """Those with a say in a state, the weakest first: verdicts that reach it, verdicts given in it, then rules."""
        if not self:
            return []
        own = self.given_in(state)
        reaching = [v for v in self._verdicts if all_hold(v.scope, state) and v.reach.holds(state) and v not in own]
        approvals = [verdict for verdict in (*reaching, *own) if verdict.verdict == "approve"]
        return [
            *(Speaker(v) for v in reaching if not any(_protects(approval, v) for approval in approvals)),
            *(Speaker(verdict, is_own=True) for verdict in own),
            *(Speaker(rule) for rule in self._rules if all_hold(rule.when, state)),
        ]

    def reached(self, directive: Directive, cases: Cases) -> Ints:
        """The rows where it may have a say."""
        if isinstance(directive, Rule):
            return np.flatnonzero(rows_where(directive.when, cases))
        mask = directive.reach.mask(cases)
        mask[rows_equal_to(directive.state, self.telling(directive), cases)] = True
        return np.flatnonzero(mask)

    def alike(self, cases: Cases) -> Ints:
        """A number for every row. Rows with the same number are told the same, and those with 0 nothing."""
        groups, used = np.zeros(len(cases), np.int64), 1
        for rows, told in self._tellings(cases):
            kinds, kind_of_row = np.unique(groups[rows] * (told.max(initial=0) + 1) + told, return_inverse=True)
            groups[rows], used = used + kind_of_row, used + len(kinds)
        return groups

    def _tellings(self, cases: Cases) -> Iterator[tuple[Ints, Ints]]:
        for verdict in self._verdicts:
            rows: Ints = np.flatnonzero(verdict.reach.mask(cases))
            yield rows, verdict.reach.branches(cases.take(rows)) if verdict.stand_in else np.zeros_like(rows)
            rows = rows_equal_to(verdict.state, self.telling(verdict), cases)
            yield rows, np.zeros_like(rows)
        for rule in self._rules:
            rows = self.reached(rule, cases)
            yield rows, np.zeros_like(rows)


def _key(state: State, names: Sequence[str]) -> tuple[str | None, ...]:
    """As text, so that a feature which has since changed its kind still matches."""
    return tuple(_spelled(state.get(name)) for name in names)


def _spelled(value: Value) -> str | None:
    return None if value is None else as_text(value + 0.0 if isinstance(value, float) else value)


def _protects(approval: Verdict, other: Verdict) -> bool:
    """A later rejection gives way to an approval, unless it was given within that approval's reach."""
    return other.barred == approval.action and approval.id < other.id and not approval.reach.holds(other.state)


def apply(
    speakers: Sequence[Speaker], state: State, ranked: Sequence[Ranked], allowed: Collection[str] | None = None
) -> Ruling:
    """Each speaker in turn rearranges the ranking. The game's `allowed` has the last word."""
    candidates, bars = [_Candidate(entry.action) for entry in ranked], dict[str, Speaker]()
    for speaker in speakers:
        directive = speaker.directive
        if (barred := _barred(directive)) is not None:
            bars[barred] = speaker
            candidates = list(_struck(candidates, barred, speaker, _replacement(speaker, state, bars)))
        if (wanted := _insisted_on(speaker)) is not None:
            bars.pop(wanted, None)
            candidates.insert(0, _Candidate(wanted, speaker))
    unhindered = next((each.action for each in candidates if not each.struck_by), None)
    candidates = [each for each in candidates if allowed is None or each.action in allowed]
    first = next((place for place, each in enumerate(candidates) if not each.struck_by), len(candidates))
    scores, left = dict(ranked), dict.fromkeys(each.action for each in candidates if not each.struck_by)
    action, named_by, _ = candidates[first] if left else (None, None, None)
    return Ruling(
        action,
        named_by,
        tuple({each.action: each.struck_by for each in candidates[:first] if each.struck_by}.values()),
        tuple(Ranked(option, scores.get(option, 0.0)) for option in left),
        None if allowed is None or unhindered in allowed else unhindered,
        bars,
    )


def _barred(directive: Directive) -> str | None:
    if isinstance(directive, Verdict):
        return directive.barred
    return directive.action if directive.kind == "never" else None


def _insisted_on(speaker: Speaker) -> str | None:
    directive = speaker.directive
    if isinstance(directive, Rule):
        return directive.action if directive.kind == "always" else None
    return directive.wanted if speaker.is_own or directive.verdict == "approve" else None


def _replacement(speaker: Speaker, state: State, bars: dict[str, Speaker]) -> _Candidate | None:
    """What the designer named may lift an earlier bar. What the stand-in suggests may not."""
    if not isinstance(verdict := speaker.directive, Verdict):
        return None
    if (branch := verdict.reach.standing_in(state)) and (branch.named or branch.action not in bars):
        return _Candidate(branch.action, speaker._replace(stands_in=not branch.named))
    return None if verdict.stand_in or verdict.instead is None else _Candidate(verdict.instead, speaker)


def _struck(
    candidates: Sequence[_Candidate], barred: str, speaker: Speaker, replacement: _Candidate | None
) -> Iterator[_Candidate]:
    """The replacement takes the barred action's place, so it acts only where that would have."""
    for candidate in candidates:
        if candidate.action != barred:
            yield candidate
            continue
        yield candidate._replace(struck_by=speaker)
        if replacement:
            yield replacement
