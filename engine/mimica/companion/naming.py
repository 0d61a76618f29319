"""Translating a verdict or a rule between the names that were recorded and those that the designer gave."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from mimica.data.column_mapping import ColumnMapping, Names
from mimica.data.conditions import Condition, Conditions, OneOf
from mimica.data.derived import ACTIONS
from mimica.data.events import Directive, Rule, Verdict
from mimica.data.values import Value

_Directive = TypeVar("_Directive", bound=Directive)


class Naming(NamedTuple):
    """The names on show, for features and for actions."""

    mapping: ColumnMapping
    labels: Names = ()
    """Each renamed action's first label, and its label now. A condition on an earlier action tests labels."""

    def shown(self, directive: _Directive) -> _Directive:
        """Translate a directive from recorded names to those on show."""
        return self._translated(directive, self.mapping.name_of, dict(self.labels))

    def recorded(self, directive: _Directive) -> _Directive:
        """Translate a directive from the names on show to recorded ones."""
        return self._translated(directive, self.mapping.column_of, {now: first for first, now in self.labels})

    def labels_after(self, relabelled: Names) -> Names:
        """`labels`, once each of these actions has gone from its present label to a new one."""
        firsts = {now: first for first, now in self.labels}
        labels = dict(self.labels) | {firsts.get(old, old): new for old, new in relabelled}
        return tuple(sorted((first, now) for first, now in labels.items() if first != now))

    def _translated(self, directive: _Directive, name: Callable[[str], str], labels: Mapping[str, str]) -> _Directive:
        if not (self.mapping.names or labels):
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
