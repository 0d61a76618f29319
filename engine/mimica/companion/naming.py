"""Translating a verdict or a rule between the names that were recorded and those that the designer gave."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from mimica.data.column_mapping import ColumnMapping, Names
from mimica.data.conditions import Condition, Conditions, OneOf, all_hold, exactly
from mimica.data.derived import ACTIONS
from mimica.data.events import Directive, Rule, Verdict
from mimica.data.values import Value
from mimica.data.wording import action_label

_Directive = TypeVar("_Directive", bound=Directive)


class Naming(NamedTuple):
    """The names on show, for features and for actions."""

    mapping: ColumnMapping
    labels: Names = ()
    """Each renamed action's first label, and its label now. A condition on an earlier action tests labels."""

    def shown(self, directive: _Directive) -> _Directive:
        """Translate a directive from recorded names to those on show."""
        labels, mapping = self._labels_now(), self.mapping
        labels = {old: labels.get(new, new) for old, new in _long_labels(directive).items()} | labels
        if mapping.merged:
            directive = _for_merged_features(directive, mapping)
        directive = self._translated(directive, mapping.name_of, labels)
        return with_actions(directive, mapping.merged_action) if mapping.merged_actions else directive

    def _labels_now(self) -> dict[str, str]:
        """By an action's first label: its label now, or that of the action which it was merged into."""
        labels = dict(self.labels)
        for merge in reversed(self.mapping.merged_actions):
            labels |= {old: labels.get(new, new) for old, new in merge.labels}
        return labels

    def merged_labels(self) -> dict[str, str]:
        """By a merged action's own label: that of the action which it was merged into."""
        own, now = dict(self.labels), self._labels_now()
        return {own.get(old, old): now[old] for merge in self.mapping.merged_actions for old, _ in merge.labels}

    def recorded(self, directive: _Directive) -> _Directive:
        """Translate a directive from the names on show to recorded ones."""
        return self._translated(directive, self.mapping.column_of, {now: first for first, now in self.labels})

    def labels_after(self, relabelled: Names) -> Names:
        """`labels`, once each of these actions has gone from its present label to a new one."""
        firsts = {now: first for first, now in self.labels}
        labels = dict(self.labels) | {firsts.get(old, old): new for old, new in relabelled}
        return tuple(sorted((first, now) for first, now in labels.items() if first != now))

    def _translated(self, directive: _Directive, name: Callable[[str], str], labels: Mapping[str, str]) -> _Directive:
        if not (self.mapping.names or self.mapping.merged or labels):
            return directive

        def value(feature: str, own: Value) -> Value:
            return labels.get(own, own) if feature in ACTIONS and isinstance(own, str) else own

        def condition(each: Condition) -> Condition:
            if isinstance(each, OneOf) and each.feature in ACTIONS:
                each = replace(each, values=tuple(labels.get(own, own) for own in each.values))
            return replace(each, feature=name(each.feature))

        def conditions(some: Conditions) -> Conditions:
            return tuple(map(condition, some))

        if isinstance(directive, Rule):
            return replace(directive, when=conditions(directive.when))
        assert isinstance(directive, Verdict)
        return replace(
            directive,
            state={name(feature): value(feature, own) for feature, own in directive.state.items()},
            scope=conditions(directive.scope),
            unless=tuple(map(conditions, directive.unless)),
            stand_in=tuple(replace(branch, when=conditions(branch.when)) for branch in directive.stand_in),
        )


def _long_labels(directive: Directive) -> dict[str, str]:
    """Labels such as "Action 1.000000000000000000e+00" that format 4 stored, each with what it now is."""
    tests = (each for some in directive.condition_lists for each in some if each.feature in ACTIONS)
    texts = [text for each in tests if isinstance(each, OneOf) for text in each.values]
    texts += [str(directive.state.get(name)) for name in ACTIONS] if isinstance(directive, Verdict) else []
    codes = {text: found[1] for text in texts if (found := re.fullmatch(r"Action (-?\d\.\d{18}e[-+]\d+)", text))}
    return {text: action_label(code, "") for text, code in codes.items()}


def _for_merged_features(directive: _Directive, mapping: ColumnMapping) -> _Directive:
    """A directive without what only told merged features apart, such as "hp is 5 and health is missing"."""
    name = mapping.name_of

    def tidied(some: Conditions) -> Conditions:
        absent = [each for each in some if each == exactly(each.feature, None)]
        tested = {name(each.feature): each.feature for each in some if each not in absent}
        return tuple(c for c in some if c not in absent or tested.get(name(c.feature), c.feature) == c.feature)

    if isinstance(directive, Rule):
        return replace(directive, when=tidied(directive.when))
    assert isinstance(directive, Verdict)
    before, named = directive.state, mapping.named(directive.state)
    after = before | {feature: named[name(feature)] for feature in before}
    after |= {c.feature: named.get(name(c.feature)) for some in directive.condition_lists for c in some}
    # It must still hold in its own state, where a feature that was missing may now have the other's value.
    scope = (c for c in directive.scope if all_hold([c], after) or not all_hold([c], before))
    unless = (tidied(some) for some in directive.unless)
    return replace(
        directive,
        state={feature: after[feature] for feature in before},
        scope=tidied(tuple(scope)),
        unless=tuple(some for some in unless if not all_hold(some, after) or all_hold(some, before)),
        stand_in=tuple(replace(branch, when=tidied(branch.when)) for branch in directive.stand_in),
    )


def with_actions(directive: _Directive, rename: Callable[[str], str]) -> _Directive:
    """A directive with each action that it names renamed."""
    if isinstance(directive, Rule):
        return replace(directive, action=directive.action and rename(directive.action))
    assert isinstance(directive, Verdict)
    action, instead, within = (
        each and rename(each) for each in (directive.action, directive.instead, directive.within)
    )
    if action == instead:
        # "Attack instead of Atack" now only asks for Attack.
        return replace(directive, verdict="approve", action=action, instead=None, stand_in=(), within=within)
    stand_in = tuple(replace(each, action=each.action and rename(each.action)) for each in directive.stand_in)
    return replace(directive, action=action, instead=instead, stand_in=stand_in, within=within)
