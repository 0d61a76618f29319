"""What a companion has before any model is fitted: its pairs, features, verdicts and rules."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mimica.companion.config import CompanionConfig
from mimica.companion.models import reinforcement_pairs
from mimica.data.action_kinds import layout_of, output_table
from mimica.data.action_layout import ActionLayout, Output
from mimica.data.action_shape import NO_SHAPE, is_word
from mimica.data.apply_mapping import apply_mapping
from mimica.data.characters import ALL_ROWS, OwnRows, with_characters
from mimica.data.conditions import rows_equal_to
from mimica.data.derived import DerivedFeature, derived_among
from mimica.data.events import Verdict
from mimica.data.labels import Labels
from mimica.data.lists import list_names, state_with_lists
from mimica.data.pair_table import PairTable
from mimica.data.schema import Feature
from mimica.data.switches import Switches
from mimica.data.values import State, flatten, parse_number
from mimica.teaching.muting import apply_mutes
from mimica.util.errors import MimicError


class Recorded(NamedTuple):
    """A session's pairs, where there may be more than a companion was trained on."""

    total: int
    pairs: Callable[[], PairTable]
    has_characters: bool


class CompanionPairs:
    """A session's pairs and teaching as one output of one character sees them, with the mapping and mutes applied."""

    def __init__(
        self, config: CompanionConfig, trained: PairTable, recorded: Recorded | None, part: str | None
    ) -> None:
        self.config, self.settings = config, config.settings
        self._as_recorded, self._recorded, self._part = trained, recorded, part

    @cached_property
    def _whole_trained(self) -> PairTable:
        return self._mapped_and_muted(self._as_recorded)

    def _mapped_and_muted(self, pairs: PairTable) -> PairTable:
        pairs = apply_mutes(apply_mapping(pairs, self.config.mapping), self.config.mutes)
        return OwnRows.of(pairs, self.config.character).select(pairs)

    @property
    def session_pairs(self) -> PairTable:
        """Every character's recorded pairs, in the names and kinds that they came in."""
        return self._recorded.pairs() if self._recorded else self._as_recorded

    @cached_property
    def rows(self) -> OwnRows:
        """Which of the session's pairs it has."""
        mapping = self.config.mapping
        if self._recorded and not (self._recorded.has_characters or mapping.names_characters):
            return ALL_ROWS
        return OwnRows.of(with_characters(self.session_pairs, mapping), self.config.character)

    @cached_property
    def as_sent(self) -> PairTable:
        """Its own among the `session_pairs`."""
        return self.rows.select(self.session_pairs)

    @cached_property
    def pair_count(self) -> int:
        if self.rows.rows is not None:
            return len(self.rows.rows)
        return self._recorded.total if self._recorded else len(self._as_recorded)

    @property
    def trained_count(self) -> int:
        """How many of its recorded pairs came before the last training."""
        return self.rows.before(self.config.trained.pairs)

    @property
    def is_of_every_character(self) -> bool:
        return self.config.character is None and self._whole_trained.character is not None

    @cached_property
    def whole(self) -> PairTable:
        """All of its pairs with their whole actions, and with the mapping and mutes applied."""
        sent = self.session_pairs
        return self._whole_trained if sent is self._as_recorded else self._mapped_and_muted(sent)

    @cached_property
    def layout(self) -> ActionLayout:
        """The action's parts, as the pairs up to the last training show them."""
        return self._with_taught_values(layout_of(self._whole_trained, self.config.mapping))

    def _with_taught_values(self, layout: ActionLayout) -> ActionLayout:
        """With no pairs, its only answers are those of verdicts and rules, each in the shape that it was given in."""
        if len(self._whole_trained):
            return layout
        taught = [(each.wanted, each.sent) for each in self.config.directives if each.wanted]
        words = [(text, json.dumps(text)) for text, _ in taught if is_word(text)]
        return replace(layout, taught=(*words, *(each for each in taught if each[1])))

    def action_meant(self, text: str) -> str:
        """Its action for one that a game or a designer names, whether by a merged name or by its value."""
        return self.layout.as_written(self.config.mapping.merged_action(text))

    def sent(self, action: object) -> str:
        """The `sent` of a verdict or rule that asks for this action."""
        if len(self._whole_trained) or action is None or isinstance(action, str):
            return ""
        shape, text = NO_SHAPE.read(action)
        return json.dumps(shape.value(text)) if text else ""

    @cached_property
    def output(self) -> Output:
        return self.layout.output(self._part)

    @cached_property
    def trained(self) -> PairTable:
        """As `recorded`, up to the last training."""
        return output_table(self._whole_trained, self.output)

    @cached_property
    def recorded(self) -> PairTable:
        """As `whole`, with this output's actions."""
        return self.trained if self.whole is self._whole_trained else output_table(self.whole, self.output)

    @cached_property
    def own_config(self) -> CompanionConfig:
        """The config, with the verdicts and rules as they bear on this output."""
        return self.config.for_output(self.output)

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return self.own_config.verdicts_in_effect

    @property
    def reinforcing(self) -> tuple[Verdict, ...]:
        return self.own_config.reinforcing

    @property
    def reinforcement_pairs(self) -> PairTable:
        return reinforcement_pairs(self.reinforcing, self.output)

    @cached_property
    def pairs(self) -> PairTable:
        """The recorded pairs, and after them the reinforcement pairs."""
        if not self.reinforcing:
            return self.recorded
        pairs = self.recorded.concat_view(self.reinforcement_pairs.with_features(self.recorded.features))
        if (own := self.rows.rows) is None:
            return pairs
        return replace(pairs, session_rows=np.concatenate([own, self.rows.total + np.arange(len(self.reinforcing))]))

    @property
    def untrained_count(self) -> int:
        """How many reinforcement pairs came after the last training."""
        return len(self.reinforcing) - len(self.own_config.trained_verdicts)

    @property
    def actions_named(self) -> list[str]:
        """The actions of this output that verdicts and rules name."""
        named = self.own_config.actions_named
        if self.layout.is_plain:
            return named
        whole = (text for text in named if self.output.part or not self.layout.setting(text))
        return [*filter(None, map(self.output.action_of, whole)), *self.reinforcement_pairs.actions]

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """The features that the learners see: all but the ignored."""
        return self.trained.without(self.settings.ignore).features

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @cached_property
    def lists(self) -> list[str]:
        """The recorded names of the lists whose length varies."""
        return list_names(self._as_recorded.by_name)

    @cached_property
    def label(self) -> Labels:
        pairs = self._whole_trained
        return Labels(self.config.mapping.action_names, pairs.action.name, self.layout, Switches(pairs))

    def derived_among(self, names: Iterable[str]) -> tuple[DerivedFeature, ...]:
        return derived_among(names, self.trained.by_name)

    def require_row(self, row: int) -> int:
        """Its own number for a row of the session."""
        total = self.rows.total or self.pair_count
        if not 0 <= row < total:
            rows = f"its rows run from 0 to {total - 1}" if total else "it has no pairs"
            raise MimicError(f"There is no row {row} in this recording: {rows}.")
        if (own := self.rows.own(row)) is None:
            raise MimicError(f"Row {row} is a pair of “{self.character_at(row)}”. Choose that character.")
        return own

    def character_at(self, row: int) -> str:
        """Whose a row of the session is."""
        pair = with_characters(self.session_pairs.take(slice(row, row + 1)), self.config.mapping)
        return str(pair.character.value(0) or "") if pair.character else ""

    def row_of(self, state: State) -> int | None:
        """The session's row of the first pair that the learners could not tell from this state."""
        rows = rows_equal_to({name: state.get(name) for name in self.feature_names}, self.recorded)
        return self.rows.in_session(int(rows[0])) if len(rows) and self.features else None

    def parse_state(self, state: Mapping[str, Any], strict: bool = True) -> State:
        """A state made flat, in the features' kinds. A word for a number is an error if `strict`, and else missing."""
        mapping, flat = self.config.mapping, flatten(state)
        if self.lists:
            flat = state_with_lists({mapping.column_of(name): value for name, value in flat.items()}, self.lists)
        name_of, flat = mapping.name_of, mapping.named(flat)
        # Text that looks like a vector stays whole where a feature holds it as a category.
        flat |= {
            name_of(name): text
            for name, text in state.items()
            if isinstance(text, str) and text and name_of(name) in self.trained.by_name
        }
        coerced = self.trained.coerce_state(flat)
        for feature in self.features if strict else ():
            text = flat.get(feature.name)
            is_lost = isinstance(text, str) and coerced[feature.name] is None and parse_number(text) is None
            # A feature that has never had a value is held as numbers, but may be anything.
            if is_lost and not self.trained.by_name[feature.name].missing().all():
                raise MimicError(f"“{feature.name}” is a number, and “{text}” is not one. Give a number, or null.")
        return coerced
