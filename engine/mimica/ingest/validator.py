"""Checking what live games send against the session's limits, and warning of what looks like a slip.

Values are passed on as they came. Their features' kinds are worked out from all of them, by `Recording`.
"""

import math
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mimica.data.action_shape import ActionShape
from mimica.data.characters import MAX_CHARACTERS, character_counts
from mimica.data.column_mapping import ColumnMapping
from mimica.data.entity_ids import Flattened, KeyedById
from mimica.data.events import FeaturesDeclared, Layout
from mimica.data.inference import MOSTLY, is_blank
from mimica.data.kinds import KINDS
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Feature, Kind
from mimica.data.values import MAX_ACTIONS, MAX_FEATURES, State, Value, as_text
from mimica.ingest.recording import Recording
from mimica.ingest.states import StateFlattener, Warn
from mimica.protocol.messages import Action, HelloMessage, Refusal
from mimica.util.errors import MimicError, near_miss, suggest

_QUOTED: dict[str, Value] = dict.fromkeys(["n/a", "N/A", "NaN", "nan", "?", "undefined"])
_QUOTED |= {"Infinity": math.inf, "-Infinity": -math.inf}
"""What is written in place of a number. An ask is read so for a feature that no pair has, as in a shipped companion."""

MAX_WARNED = 20
ANOTHER_GAME = (
    "this game's first pair has no feature in common with the earlier pairs, which teach the same companion; "
    "if they are from another game, detach, and attach in a new session"
)


def _types_in(pairs: PairTable) -> dict[str, type]:
    return {c.name: c.feature.native for c in pairs.columns if c.other_kinds or not c.missing().all()}


class Validator:
    """Checks and flattens the states and actions that games send, and stores changes to their layout."""

    def __init__(
        self,
        recording: Recording,
        mapping: ColumnMapping,
        store: Callable[[Layout], object],
        ignore: Sequence[str] = (),
    ) -> None:
        """`ignore` names features to leave out, in any letter case or by the stem of nested ones."""
        recorded, self._store = recording.pairs(), store
        self._left_out = tuple(f"{name.casefold()}." for name in ignore)
        self.features = _types_in(recorded)
        """The type of each feature's values so far, or of its first if they differ."""
        self._named = set(recorded.by_name)
        """Every feature so far, even one that has only been null."""
        self._shape = recording.shape_under(mapping)
        self._part_kinds, self._has_axes = mapping.parts, mapping.axes or not mapping.action
        self._actions = set(map(self._counted, recorded.actions))
        """The actions so far, as they count towards the limit."""
        self._declared, self._game = recording.declared(), recording.game
        self._declared_actions: dict[str, None] = {}
        self._characters = dict.fromkeys(character_counts(recorded, mapping))
        """Those that pairs or verdicts have named."""
        self._unknown_characters: set[str] = set()
        self._only_asked: set[str] = set()
        self._warned_actions: set[str] = set()
        self._allowed: set[str] = set()
        self._states = StateFlattener(recording, self._store_ids)

    def replace_pairs(self, before: PairTable, after: PairTable, mapping: ColumnMapping) -> None:
        """Go by `after` in place of `before`, once some play is removed or comes back. What has come since stays."""
        self.features = _types_in(after) | {n: own for n, own in self.features.items() if n not in before.by_name}
        self._named = self._named.difference(before.by_name).union(after.by_name)
        self._actions.difference_update(map(self._counted, before.actions))
        self._actions.update(map(self._counted, (*after.actions, *self._declared_actions)))
        had, has = (character_counts(each, mapping) for each in (before, after))
        self._characters = dict.fromkeys([*has, *(name for name in self._characters if name not in had)])
        self._states.replace_pairs(before, after)

    @property
    def lists(self) -> list[str]:
        """The lists whose length has varied in the pairs so far."""
        return self._states.lists

    @property
    def shape(self) -> ActionShape:
        return self._shape

    def declare(self, hello: HelloMessage, mapping: ColumnMapping) -> PairTable | None:
        """Store a hello's declarations. Returns a table with no rows that names any new actions."""
        self._set_shape(self._shape.declaring(hello.parts))
        features, actions = hello.features, tuple(dict.fromkeys(map(self.action_text, hello.actions)))
        new = [action for action in actions if action not in self._actions]
        own = [replace(feature, name=mapping.column_of(feature.name)) for feature in features]
        self._require_room(self._declared, [feature.name for feature in own])
        self.add_actions(new)
        self._declared_actions |= dict.fromkeys(actions)
        changed = {f.name: f for f in own if self._declared.get(f.name) != f}
        if changed or hello.game not in (None, self._game):
            self._declared, self._game = self._declared | changed, hello.game or self._game
            self._states.ids.declare(changed)
            self._store(FeaturesDeclared(tuple(changed.values()), hello.game))
        return PairTable.of((), Column.of_texts("action", new).take(slice(0))) if new else None

    def action_text(self, action: Action) -> str:
        """The text of an action that is not a pair's, which changes the shape only by having new parts."""
        if type(action) is str:
            return action
        shape, text = self._read(action)
        if shape.is_nested and len(shape.fields) > len(self._shape.fields):
            self._set_shape(shape)
        return text

    def _read(self, action: Action) -> tuple[ActionShape, str]:
        try:
            shape, text = self._shape.read(action, self._actions)
        except MimicError as error:
            raise Refusal("limit", str(error)) from None
        assert text, "a message with no action is refused as it is parsed"
        return shape, text

    def _set_shape(self, shape: ActionShape) -> None:
        if shape is not self._shape:
            self._shape = shape
            self._store(shape)

    def _counted(self, action: str) -> str:
        return self._shape.without_numbers(action, self._part_kinds) if self._has_axes else action

    def _is_known(self, action: str) -> bool:
        return action in self._actions or self._counted(action) in self._actions

    def warn_if_misspelt(self, actions: Iterable[str | None], warn: Warn, is_lenient: bool = False) -> None:
        """Warn of actions that may be misspelt. If `is_lenient`, only when the game has listed its own."""
        listed = self._declared_actions
        if not listed and (is_lenient or not self._actions):
            return
        for action in actions:
            is_familiar = (
                action is None or self._is_known(action) or action in self._allowed or action in self._warned_actions
            )
            if action is None or is_familiar or len(self._warned_actions) >= MAX_WARNED:
                continue
            self._warned_actions.add(action)
            # With no list to go by, only a near miss looks like a slip.
            if advice := suggest(action, listed).rstrip(".") if listed else near_miss(action, sorted(self._actions)):
                source = "the game did not list" if listed else "no pair has"
                warn(f"action {action}", f"{source} an action “{action}”. {advice}")

    def allowed(self, sent: Sequence[Action], warn: Warn) -> tuple[str, ...]:
        """An ask's allowed actions as text. Once the action has parts they add none, so a typo leaves no trace."""
        actions = tuple(dict.fromkeys(self._allowed_text(action, warn) for action in sent))
        self.warn_if_misspelt(actions, warn, is_lenient=True)
        if len(self._allowed) < MAX_ACTIONS:
            self._allowed.update(actions)
        return actions

    def _allowed_text(self, action: Action, warn: Warn) -> str:
        if type(action) is str or not self._shape.is_nested:
            return self.action_text(action)
        (shape, text), known = self._read(action), self._shape.fields
        for field in shape.fields[len(known) :] if self._actions and not shape.is_flat_list else ():
            advice = near_miss(field.name, [each.name for each in known])
            if advice and field.name not in self._warned_actions and len(self._warned_actions) < MAX_WARNED:
                self._warned_actions.add(field.name)
                warn(f"part {field.name}", f"an allowed action has a part “{field.name}”, which no pair has. {advice}")
        return text

    def check_first_state(self, first: Mapping[str, Any], mapping: ColumnMapping, warn: Warn) -> None:
        """Warn if a game's first state has no feature in common with the session."""
        names = set(map(mapping.column_of, self._query(first, self.lists, warn)))
        if names and self.features and names.isdisjoint(self.features):
            warn("another game", ANOTHER_GAME)

    def has_feature(self, name: str) -> bool:
        return name in self._named

    def add_character(self, name: str, warn: Warn) -> None:
        if name and name not in self._characters:
            if len(self._characters) >= MAX_CHARACTERS:
                raise Refusal(
                    "limit",
                    f"the session would have more than {MAX_CHARACTERS} characters, which is the limit; "
                    "a character is a kind of companion, and each single one is an “agent”",
                )
            self.warn_if_unknown(name, warn)
            self._characters[name] = None

    def warn_if_unknown(self, character: str, warn: Warn) -> None:
        """Warn of a character that has no pairs, if its name is nearly that of one that has."""
        known, warned = self._characters, self._unknown_characters
        if character and character not in known and character not in warned and len(warned) < MAX_WARNED:
            warned.add(character)
            if advice := near_miss(character, known):
                warn(f"character {character}", f"no earlier pair has a character “{character}”. {advice}")

    def add_actions(self, actions: Iterable[str | None]) -> None:
        if new := {self._counted(action) for action in actions if action is not None} - self._actions:
            if len(self._actions) + len(new) > MAX_ACTIONS:
                raise Refusal(
                    "limit",
                    f"the session would have more than {MAX_ACTIONS:,} actions, which is the limit; "
                    "send a measurement as a number, and do not declare it a choice",
                )
            self._actions |= new

    def pair(
        self, sent: Mapping[str, Any], action: Action, mapping: ColumnMapping, warn: Warn
    ) -> tuple[Flattened, str]:
        """Check a pair against the limits. Returns its state under the recorded names, and its action's text.

        Anything new in the action's shape is stored, unless the pair is refused.
        """
        before = self._shape
        self._shape, text = (before, action) if type(action) is str and action in self._actions else self._read(action)
        try:
            flat = self._state_of_pair(sent, text, mapping, warn)
        except Exception:
            self._shape = before
            raise
        if self._shape is not before:
            self._store(self._shape)
        return flat, text

    def _state_of_pair(self, sent: Mapping[str, Any], action: str, mapping: ColumnMapping, warn: Warn) -> Flattened:
        try:
            flat = self._states.pair(sent, warn)
        except MimicError as error:
            raise Refusal("bad_state", str(error)) from None
        if not (self._is_as_usual(flat.features, mapping) and self._is_known(action)):
            flat = Flattened(self._kept(flat.features, mapping, self._named), self._kept(flat.keyed, mapping))
            self._require_room(self._named, flat.features)
            self._named.update(flat.features)
            self.warn_if_misspelt([action], warn, is_lenient=True)
            self.add_actions([action])
            for name, value in flat.features.items():
                if value is not None and self.features.setdefault(name, type(value)) is not type(value):
                    self._warn_of_kind(name, value, warn)
        self._states.accept(warn)
        return flat

    def query(self, sent: Mapping[str, Any], mapping: ColumnMapping, lists: Sequence[str], warn: Warn) -> State:
        """Check and flatten the state of an ask or a verdict, for a companion with this mapping and these lists."""
        if self._is_as_usual(flat := self._query(sent, lists, warn), mapping):
            return flat
        state = self._kept(flat, mapping)
        unknown = state.keys() - self.features.keys()
        self._require_room(self._only_asked, unknown)
        if self.features and len(self._only_asked) < MAX_WARNED:
            for name in sorted(unknown - self._only_asked - self._declared.keys())[:3]:
                advice = suggest(name, self.features).rstrip(".")
                warn(f"unknown {name}", f"no pair has a feature “{name}”, so it counts for nothing. {advice}")
        self._only_asked |= unknown
        for name, value in state.items():
            if value is not None and self.features.get(name, type(value)) is not type(value):
                self._warn_of_kind(name, value, warn)
        quoted = {name: _QUOTED[text] for name in unknown if isinstance(text := state[name], str) and text in _QUOTED}
        return state | quoted

    def _is_as_usual(self, flat: State, mapping: ColumnMapping) -> bool:
        """Whether it is to be stored as it is, and says nothing new about any feature."""
        if self._left_out or mapping.names:
            return False
        return [*map(self.features.get, flat)] == [*map(type, flat.values())]

    @staticmethod
    def _require_room(known: Mapping[str, Any] | set[str], names: Iterable[str]) -> None:
        if len(known) + sum(name not in known for name in names) > MAX_FEATURES:
            raise Refusal(
                "limit",
                f"the session would have more than {MAX_FEATURES:,} features, which is the limit; "
                "each number in a list is a feature, and so is each name that holds an id",
            )

    def _kept(self, flat: State, mapping: ColumnMapping, named: Container[str] | None = None) -> State:
        """A state under the recorded names, without what is ignored or missing.

        A missing value stays if it is not among the `named`, to give its feature the place that a log would.
        """
        own = ((mapping.column_of(name) if mapping.names else name, value) for name, value in flat.items())
        kept = (each for each in own if each[1] is not None or (named is not None and each[0] not in named))
        return {name: value for name, value in kept if not self._is_left_out(name)}

    def _is_left_out(self, name: str) -> bool:
        return bool(self._left_out) and f"{name.casefold()}.".startswith(self._left_out)

    def _warn_of_kind(self, name: str, value: float | bool | str, warn: Warn) -> None:
        declared, text = self._declared.get(name), as_text(value)
        usual = declared or Feature(name, KINDS[self.features[name]])
        if is_blank(text) or (declared and declared.kind is Kind.CATEGORY):
            return
        if usual.kind is Kind.CATEGORY or type(usual.coerce(value)) is not usual.native:
            rule = f"It is a number if {MOSTLY:.0%} of its values are, and then the rest count as missing"
            warn(
                name,
                f"“{name}” {'is declared' if declared else 'has been'} a {usual.kind}, and here it is “{text[:40]}”. "
                f"Every value is kept. {'' if declared else f'{rule}. '}"
                "Send null where it is unknown, or declare it a category in a hello",
            )

    def _query(self, sent: Mapping[str, Any], lists: Sequence[str], warn: Warn) -> State:
        try:
            return self._states.query(sent, lists, warn)
        except MimicError as error:
            raise Refusal("bad_state", str(error)) from None

    def _store_ids(self, ids: KeyedById) -> bool:
        """Store that a dictionary is keyed by id. The names that its ids had taken no longer count as features."""
        self._store(ids)
        self.features = {n: own for n, own in self.features.items() if n in self._declared or not ids.covers(n)}
        self._named = {name for name in self._named if name in self._declared or not ids.covers(name)}
        self._only_asked = {name for name in self._only_asked if not ids.covers(name)}
        return not self._is_left_out(ids.dictionary)
