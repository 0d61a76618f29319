"""Keeping the values of ignored columns out of whatever is written for other people."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import TypeVar

from msgspec.structs import replace

from mimica.companion import Companion
from mimica.data.conditions import Condition, Conditions, OneOf, Range
from mimica.data.derived import comes_from
from mimica.data.events import Mute, Rule, Verdict
from mimica.data.schema import BOOLEAN_VALUES
from mimica.data.values import parse_number
from mimica.session.drafts import mute_player

NOT_SHOWN = "(not shown)"

_Correction = TypeVar("_Correction", bound=Verdict | Rule | Mute)


class IgnoredColumns:
    """The columns that a companion ignores, with ways to mask their values."""

    def __init__(self, companion: Companion) -> None:
        self._companion, self.names = companion, frozenset(companion.settings.ignore)

    def covers(self, feature: str) -> bool:
        """Whether a feature is ignored, or is worked out from one that is."""
        return comes_from(feature, self.names)

    def quoted_by(self, condition: Condition) -> bool:
        """Whether a condition spells out a value of an ignored column. A threshold does not, nor does true or false."""
        if isinstance(condition, Range):
            return condition.low == condition.high and self.covers(condition.feature)
        return not set(condition.values) <= set(BOOLEAN_VALUES) and self.covers(condition.feature)

    @cached_property
    def agent_column(self) -> str | None:
        """The column that says who acted, if it is ignored."""
        mapping = self._companion.config.mapping
        return mapping.name_of(mapping.agent) if mapping.agent in self._companion.config.ignored_columns else None

    @cached_property
    def agent_aliases(self) -> dict[str, str]:
        """What to call each agent, if their names are the values of an ignored column."""
        names = self._companion.recorded.agent.feature.values if self.agent_column else ()
        return {name: f"agent {number}" for number, name in enumerate(names, 1)}

    def with_aliases(self, text: str) -> str:
        """The text with agents' names replaced. Plain numbers stay, as other numbers would look the same."""
        return self._agent_names.sub(lambda found: self.agent_aliases[found[0]], text)

    @cached_property
    def _agent_names(self) -> re.Pattern[str]:
        return re.compile(_any_word(name for name in self.agent_aliases if parse_number(name) is None))

    def masked_text(self, text: str) -> str:
        """The text with agents' aliases, and cut short at "email is …" or "email were …" if email is ignored."""
        return self._statements.sub(rf"\1 {NOT_SHOWN}", self.with_aliases(text))

    @cached_property
    def _statements(self) -> re.Pattern[str]:
        return re.compile(
            rf"({_any_word(self.names)}(?: (?:minus|[+−]) .+?)?\)? (?:is|were)) .*", re.DOTALL | re.IGNORECASE
        )

    def used_by(self, companion: Companion) -> list[str]:
        """The ignored columns that another companion learned from, such as one from before they were ignored."""
        return [feature.name for feature in companion.features if feature.name in self.names]

    def masked(self, correction: _Correction) -> _Correction:
        """A copy to put into words, and never to apply, in which what it says of ignored columns is `NOT_SHOWN`."""

        def mask(conditions: Conditions) -> Conditions:
            return tuple(OneOf(c.feature, (NOT_SHOWN,)) if self.covers(c.feature) else c for c in conditions)

        if isinstance(correction, Verdict):
            return replace(correction, scope=mask(correction.scope), unless=tuple(map(mask, correction.unless)))
        if isinstance(correction, Rule):
            return replace(correction, when=mask(correction.when))
        assert isinstance(correction, Mute)
        if self.agent_column and (player := next(filter(None, correction.players), None)):
            return replace(correction, title=mute_player(self.agent_aliases.get(player, NOT_SHOWN)).title)
        return correction


def _any_word(words: Iterable[str]) -> str:
    """A pattern for any of these, whole. With none, it matches nothing."""
    options = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return rf"(?<!\w)(?:{options})(?!\w)"
