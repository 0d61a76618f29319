"""JSON Lines: the wire protocol's messages in a file, or one flat record a line.

An export adds the flags `reinforcement`, `muted` and `starts_episode` to its pairs. If needed, its first pair has a
`mimic` field, with `features` as in a hello and the declared `action`. A hello from a new client, or from none, ends
every episode. A line whose `seq` came before counts once, and is skipped if its content differs. If no line has a
`state` object or list, every key but `action` is a feature.
"""

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec.structs import astuple

from mimica.data.action_columns import action_from_values
from mimica.data.action_forms import with_forms
from mimica.data.action_shape import NO_SHAPE, ActionShape, TooManyParts
from mimica.data.actions import ActionSchema
from mimica.data.entity_ids import MANY_NUMBERED, IdFinder
from mimica.data.episode_flags import is_flag_name
from mimica.data.events import SkippedLine
from mimica.data.inference import declared_features
from mimica.data.lenient_json import parse_json_line
from mimica.data.pair_table import FLAGS, Mark, PairTable
from mimica.data.play_events import Scene
from mimica.data.schema import Column, Feature, Ints, Kind
from mimica.data.values import MAX_FEATURES, action_text, as_number, named_state
from mimica.data.wording import count, listing
from mimica.ingest.episodes import Boundary, mark_episodes
from mimica.ingest.resends import SeqScan, find_resends
from mimica.protocol.messages import AskMessage, EpisodeMessage, HelloMessage, InvalidMessage, SceneMessage
from mimica.protocol.parsing import is_true, parse_fields
from mimica.readers import beside_state
from mimica.readers.declared_parts import declared_shape
from mimica.readers.limits import limit_skipped, limit_values
from mimica.readers.reader import LineReader, LineStructure, row_share
from mimica.readers.states import Cells, States, TooManyFeatures, limit_features
from mimica.readers.suspects import likely_action
from mimica.readers.table import BLOCK, CUT_OFF, Table
from mimica.readers.text import DAMAGE_MARK, DAMAGED, SNIFF_LENGTH, Text, line_numbers
from mimica.util.errors import MimicError, Progress, silent

EXTENSIONS = (".jsonl", ".ndjson", ".json")
VERDICT_IN_LOG = "a verdict is not applied when a log is opened; `mimica replay` gives it to a host"
LEFT_OUT = "Left out, since they hold no pair"
DECLARATION = "mimic"
"""The field of an export's first pair that says what could not be guessed. Every line is then still a pair."""
WITHOUT_PAIRS = ("ask", "did", "sync")
FIELDS = ("action", "t", "agent", "context", "character", *FLAGS, "role")
"""What a pair holds beside its state."""
_OWN_KEYS = frozenset(("state", "type", DECLARATION, *FIELDS))
_Pair = tuple[int, Cells, Cells]
"""Its line, its state's values and its fields."""
LINES_AT_ONCE = 1024
"""Few enough for their values to stay in the processor's cache while they become columns."""
LONGEST_LINE = 1 << 21
"""Twice what the wire protocol allows."""

_STATE = re.compile(r'"state"\s*:\s*[\[{]')
_HELLO = re.compile(r'"type"\s*:\s*"hello"')
_STATELESS = re.compile(r'"type"\s*:\s*"(?:episode|scene|sync)"')
_CONTROL_LINE = re.compile(rb'"type"\s*:\s*"(?:hello|episode)"')


def recognises(suffix: str, text: str) -> bool:
    head = text[:SNIFF_LENGTH]
    is_named = suffix in EXTENSIONS
    return (is_named and head.lstrip().startswith(("{", "["))) or bool(re.search(r'(?:^|[\r\n])[ \t]*\{\s*"', head))


def holds_messages(suffix: str, head: str) -> bool:
    """Whether a log that begins so is lines of the wire protocol, and not a table or flat records."""
    return recognises(suffix, head) and (has_states(head) or bool(_STATELESS.search(head)))


def has_states(text: str) -> bool:
    return bool(_STATE.search(text) or _HELLO.search(text))


def structure(head: str, name: str) -> LineStructure:
    lines = head.split("\n" if "\n" in head else "\r")[:-1]
    share = row_share(lines, lambda line: line.strip() and not _STATELESS.search(line))
    first = "\n".join(lines[:20])
    width = len(read(Text(first.encode(), name, "utf-8"), name, silent).names) if first.strip() else 1
    return LineStructure(
        0, share, width, b'"type"', lambda line: bool(_CONTROL_LINE.search(line)), breaks_at_returns=False
    )


def read(text: Text, name: str, progress: Progress, true_numbers: Ints | None = None) -> Table:
    feed = "\n" if "\n" in text.start(1) else "\r"
    prescan = _Prescan(text.pieces(), feed)

    def lines() -> Iterator[str]:
        # Whole JSON shows that a truncated log's last line lost nothing.
        pieces = (piece.removesuffix(feed).removesuffix(DAMAGE_MARK) for piece in text.pieces())
        return chain.from_iterable(piece.split(feed) for piece in pieces)

    return _read(lines, prescan, prescan.lines, name, progress, true_numbers, can_sample=True)


READER = LineReader(EXTENSIONS, recognises, read, structure)


def read_list(objects: list[str], text: str, name: str, progress: Progress, numbers: Ints) -> Table:
    """Reads the objects of the JSON list `text` as if each were a line."""
    prescan = _Prescan([text, "\n"], "\n")
    return _read(lambda: objects, prescan, len(objects), name, progress, numbers, can_sample=False)


class _Prescan:
    """What must be known of all the lines before the first is read."""

    def __init__(self, pieces: Iterable[str], feed: str) -> None:
        self.lines, self.has_states, self.seqs, piece = 0, False, SeqScan(), feed
        for piece in pieces:
            self.lines += piece.count(feed)
            self.has_states = self.has_states or has_states(piece)
            self.seqs.note(piece)
        self.last_is_open = not piece.endswith(feed)
        self.lines += self.last_is_open


def _read(
    records: Callable[[], Iterable[str]],
    prescan: _Prescan,
    total: int,
    name: str,
    progress: Progress,
    true_numbers: Ints | None,
    can_sample: bool,
) -> Table:
    numbers = line_numbers(total, true_numbers)
    resent, ids = find_resends(records()) if prescan.seqs.repeat() else {}, IdFinder()
    has_states = prescan.has_states and not _are_flat(list(islice(records(), 20)))

    def read_all() -> Table:
        reader, texts = _Reader(has_states, numbers[-1] if prescan.last_is_open else 0, ids), iter(records())
        reader.skipped += [SkippedLine(numbers[place - 1], reason) for place, reason in resent.items() if reason]
        if resent:
            texts = ("" if place in resent else text for place, text in enumerate(texts, 1))
        for start in range(0, total, LINES_AT_ONCE):
            progress("Reading the log", start / total)
            reader.read_block(list(islice(texts, LINES_AT_ONCE)), numbers[start : start + LINES_AT_ONCE])
            limit_skipped(name, reader.skipped, len(reader.lines))
            limit_values(name, total - len(reader.skipped), reader.states.width, can_sample)
        keys = tuple(key for key in reader.beside if key != "seq")
        return _with_keys_beside(reader.table(), keys, partial(beside_state.read_keys, records, numbers))

    table = None
    while table is None:
        try:
            table = read_all()
        except _FoundIds:
            continue
        except TooManyParts as error:
            raise MimicError(f"In {name}, {error}.") from None
        except TooManyFeatures:
            raise MimicError(
                f"{name} has more than {MAX_FEATURES:,} features, which is the limit. Log fewer: each number in a "
                "list is a feature, and so is each name that holds an id."
            ) from None
    table.warnings[:0] = dict.fromkeys(f"In {name}, {each.warning('left out')}." for each in ids.found)
    if repeats := list(resent.values()).count(None):
        table.warnings.append(f"Read once, though sent again under the same “seq”: {count(repeats, 'line')}.")
    return table


def _are_flat(texts: list[str]) -> bool:
    """Whether these are flat records that have a “state” only within a feature, as in `{"boss": {"state": {…}}}`."""
    records = list(_objects(texts))
    return any(map(_STATE.search, texts)) and bool(records) and all("action" in r and "state" not in r for r in records)


def _with_keys_beside(table: Table, keys: tuple[str, ...], read_keys: Any) -> Table:
    """Make columns of the keys beside the states that flag episodes, or of all that may be a missing action."""
    if not keys:
        return table
    table.beside, table.read_keys = keys, read_keys
    if table.pairs.actions:
        return table.with_keys(filter(is_flag_name, keys))
    table = table.with_keys(key for key in keys if not key.casefold().startswith("next"))
    others = [name for name in table.unused if not is_flag_name(name) and "reward" not in name.casefold()]
    if others and len(table.lines):
        candidates = replace(table.pairs, columns=tuple(table.pairs.by_name[name] for name in others))
        table.has_own_action, table.likely_action = False, likely_action(candidates)[-1:]
    return table


def _pair_decoder(names: Sequence[str], has_states: bool, beside: Collection[str] = ()) -> Callable[[str], Any] | None:
    """Decodes a strict JSON pair of these features at twice the speed of a dict, and refuses any other line."""
    keys = {f"f{place}": name for place, name in enumerate(names)}
    features = [(key, Any, None) for key in keys]
    options: dict[str, Any] = {"rename": keys, "gc": False}
    try:
        if has_states:
            state = msgspec.defstruct("State", features, forbid_unknown_fields=True, **options)
            fields = [(name, Any, None) for name in FIELDS[:-1]]
            checked = [("role", Literal["player", "companion"] | None, None), ("type", Literal["pair"], "pair")]
            others = {f"k{place}": key for place, key in enumerate(beside)}
            unread = [(key, msgspec.Raw, None) for key in others]
            pair = msgspec.defstruct(
                "Pair",
                [("state", state), *fields, *checked, *unread],
                rename=others,
                forbid_unknown_fields=len(others) < beside_state.MOST_KEYS,
                gc=False,
            )
        else:
            pair = msgspec.defstruct(
                "Record", [("action", Any, None), *features], forbid_unknown_fields=True, **options
            )
    except ValueError:
        return None  # A struct cannot have a name with a quotation mark or a control character.
    return msgspec.json.Decoder(pair).decode


class _FoundIds(Exception):
    """A dictionary has turned out to be keyed by id, so the log must be read again without it."""


class _Reader:
    def __init__(self, has_states: bool, unended_line: int, ids: IdFinder) -> None:
        self.has_states, self.unended_line, self.ids = has_states, unended_line, ids
        self.unwatched: list[str] = []
        """The lines of the blocks that brought new features. They are searched for ids once there are many features."""
        self.names: dict[str, None] = {}
        """The states' own keys, as first seen."""
        self.beside: dict[str, None] = {}
        """The keys beside the states that are no field of a pair."""
        self.decode: Callable[[str], Any] | None = None
        self.states = States()
        self.lines: list[int] = []
        self.fields: dict[str, list[Any]] = {name: [] for name in FIELDS}
        self.skipped: list[SkippedLine] = []
        self.boundaries: list[Boundary] = []
        """The hello and episode messages and each agent's first ask after one, with their lines."""
        self.askers: set[str | None] = set()
        self.declared: dict[str, Feature] = {}
        self.action_name: str | None = None
        self.shape = NO_SHAPE
        """What a hello or an export has declared of the actions."""
        self.names_are_final = False
        self.scenes: list[tuple[int, Scene]] = []
        self.others: Counter[str] = Counter()

    def read_block(self, texts: list[str], lines: Sequence[int]) -> None:
        width = self.states.width
        try:
            self._add_block(texts, lines)
        except TooManyFeatures:
            self.unwatched += texts
            self._look_for_ids()
            raise
        if self.states.width > width:
            self.unwatched += texts
            if self.states.width > MANY_NUMBERED:
                self._look_for_ids()

    def _look_for_ids(self) -> None:
        self.ids.declare(self.declared)
        texts, self.unwatched, known = self.unwatched, [], len(self.ids.found)
        for message in _objects(texts):
            if state := named_state(message.get("state")) if self.has_states else message | {"action": None}:
                self.ids.watch(self.ids.split(state)[0])
        if len(self.ids.found) > known:
            raise _FoundIds

    def _add_block(self, texts: list[str], lines: Sequence[int]) -> None:
        known = len(self.names) + len(self.beside)
        pairs = self._known_pairs(texts, lines) or list(self._line_by_line(texts, lines))
        if len(self.names) + len(self.beside) > known and not self.ids.found:
            self.decode = _pair_decoder(list(self.names), self.has_states, self.beside)
        if faults := self.states.add(list(self.names), [state for _, state, _ in pairs]):
            self.skipped += [SkippedLine(pairs[place][0], reason) for place, reason in faults.items()]
            pairs = [pair for place, pair in enumerate(pairs) if place not in faults]
        self.lines += [line for line, _, _ in pairs]
        for cells, more in zip(self.fields.values(), zip(*(rest for _, _, rest in pairs), strict=False), strict=False):
            cells += more

    def _line_by_line(self, texts: list[str], lines: Sequence[int]) -> Iterator[_Pair]:
        for line, text in zip(lines, texts, strict=True):
            try:
                if known := self._known_pairs([text], [line]):
                    yield known[0]
                elif pair := self._any_message(text, line):
                    yield pair
            except MimicError as error:
                torn = line == self.unended_line and text.lstrip().startswith("{") and not text.rstrip().endswith("}")
                self.skipped.append(SkippedLine(line, CUT_OFF if torn else str(error)))

    def _known_pairs(self, texts: list[str], lines: Sequence[int]) -> list[_Pair]:
        """The lines' pairs if every one is strict JSON with only the features seen so far, and else none."""
        if self.decode is None:
            return []
        try:
            decoded = zip(lines, list(map(astuple, map(self.decode, texts))), strict=True)
        except (msgspec.DecodeError, ValueError, RecursionError):
            return []
        if self.has_states:
            return [(line, astuple(values[0]), values[1:]) for line, values in decoded]
        return [(line, values[1:], values[:1]) for line, values in decoded]

    def _any_message(self, text: str, line: int) -> _Pair | None:
        if not text.strip():
            return None
        if DAMAGE_MARK in text:
            raise MimicError(DAMAGED)
        message = parse_json_line(text)
        if type(message) is not dict:
            raise MimicError("it is not a JSON object")
        if not self.has_states:
            action = message.pop("action", None)
            return line, self._in_order(message), (action,)
        if message.get("type") not in (None, "pair"):
            self._other_message(message, line)
            return None
        if message.get("role") not in (None, "player", "companion"):
            raise MimicError("its role is neither “player” nor “companion”")
        if (state := named_state(message.get("state"))) is None:
            if any(is_flag_name(key) and is_true(value) for key, value in message.items()) and "action" not in message:
                self._other_message({"type": "episode", "agent": message.get("agent")}, line)
                return None
            raise MimicError("it has no “state” object")
        if len(self.beside) < beside_state.MOST_KEYS:
            self.beside |= dict.fromkeys(key for key in message if key not in _OWN_KEYS)
        if isinstance(declaration := message.get(DECLARATION), dict):
            self._declare(declaration)
        return line, self._in_order(state), tuple(map(message.get, FIELDS))

    def _declare(self, declaration: dict[str, Any]) -> None:
        features = {feature.name: feature for feature in declared_features(declaration.get("features") or [])}
        self.declared |= features
        self.states.flat.update(features)
        if isinstance(name := declaration.get("action"), str):
            self.action_name, self.names_are_final = name, "parts" not in declaration
        if "parts" in declaration:
            self.shape = declared_shape(declaration["parts"])

    def _in_order(self, whole: dict[str, Any]) -> Cells:
        state = self.ids.split(whole)[0]
        if not state.keys() <= self.names.keys():
            self.names |= dict.fromkeys(state)
            limit_features(len(self.names))
        return tuple(map(state.get, self.names))

    def _other_message(self, fields: dict[str, Any], line: int) -> None:
        """Takes a line that is no pair. A log is read as protocol 1, whatever its hello says."""
        if (kind := fields["type"]) in WITHOUT_PAIRS:
            self.others[kind] += 1
            is_new = kind == "ask" and action_text(fields.get("agent")) not in self.askers
            if is_new and isinstance(ask := parse_fields(fields).message, AskMessage):
                self.askers.add(ask.agent)
                self.boundaries.append((line, ask))
            return
        if kind in ("hello", "episode"):
            self.askers.clear()
        if kind == "verdict":
            raise MimicError(VERDICT_IN_LOG)
        match message := parse_fields(fields | {"protocol": None}).message:
            case HelloMessage():
                self.declared |= {feature.name: feature for feature in message.features}
                self.shape = self.shape.declaring(message.parts)
                self.boundaries.append((line, message))
            case EpisodeMessage():
                self.boundaries.append((line, message))
            case SceneMessage():
                self.scenes.append((line, Scene(0, message.t, message.entities, message.image)))
            case InvalidMessage():
                raise MimicError(message.reason)
            case _:
                raise MimicError(f"“{kind}” is not a type of message that a log can have")

    def table(self) -> Table:
        lines = np.array(self.lines, int)
        columns, warnings = self.states.columns(self.declared, lines)
        action, shape = _actions(self.action_name or "action", self.fields["action"], self.shape)
        pairs = with_forms(replace(PairTable.of(columns, action), shape=shape), self.fields["action"])
        pairs = self._with_fields(pairs, lines)
        outcomes = mark_episodes(pairs, lines, self.boundaries)
        has_action = self.has_states or bool(pairs.actions)
        table = Table(pairs, lines, has_own_action=has_action, skipped=self.skipped, column_warnings=warnings)
        table.scenes, table.outcomes, table.action_is_final = self.scenes, outcomes, self.names_are_final
        table.names_features = self.has_states
        if not has_action:
            stems = [name for name in self.names if name.casefold() == "action" and name not in pairs.by_name]
            table.action_columns = table.columns_of(stems)
        if self.others:
            kinds = listing([count(n, f"“{kind}” line") for kind, n in self.others.items()])
            table.warnings.append(f"{LEFT_OUT}: {kinds}.")
        return table

    def _with_fields(self, pairs: PairTable, lines: Ints) -> PairTable:
        fields = self.fields
        if not self.has_states:
            return pairs
        agent, context = (_texts(name, fields[name]) for name in ("agent", "context"))
        pairs = replace(pairs, agent=agent, context=context).with_character(_texts("character", fields["character"]))
        for start in range(0, len(lines), BLOCK):
            times = fields["t"][start : start + BLOCK]
            if times.count(None) < len(times):
                seconds = [t if t is None or type(t) is float else as_number(action_text(t)) for t in times]
                pairs.t[start : start + BLOCK] = seconds
        for name, mark in FLAGS.items():
            if any(fields[name]):
                pairs.marks[list(map(is_true, fields[name]))] |= mark.value
        if any(fields["role"]):
            pairs.marks[[role == "companion" for role in fields["role"]]] |= Mark.COMPANION.value
        return pairs


def _objects(texts: Iterable[str]) -> Iterator[dict[str, Any]]:
    for text in texts:
        with contextlib.suppress(MimicError):
            if type(message := parse_json_line(text)) is dict:
                yield message


def _types(cells: Cells) -> set[type]:
    blocks = (set(map(type, cells[start : start + BLOCK])) for start in range(0, len(cells), BLOCK))
    return set[type]().union(*blocks) - {type(None)}


def _texts(name: str, cells: Cells, types: set[type] | None = None) -> Column:
    if not (types := types or _types(cells)):
        return Column.empty(Feature(name, Kind.CATEGORY), len(cells))
    if not types <= {str, int, float}:
        return Column.of_texts(name, list(map(action_text, cells)))
    column = Column.of_texts(name, cells)
    return column.recoded(Feature(name, Kind.CATEGORY), list(map(action_text, column.feature.values)))


def _actions(name: str, cells: Cells, shape: ActionShape) -> tuple[Column, ActionShape]:
    """As `action_from_values`, and quicker where there are no lists or objects."""
    if not (types := _types(cells)) <= {str, int, float}:
        return action_from_values(name, cells, shape)
    column = _texts(name, cells, types)
    if len(ActionSchema.parse(name).names) > 1:
        return column, shape  # An export's, whose name says which columns these were.
    for value in (
        column.feature.values if types == {str} else dict.fromkeys(cells) if str in types else [0] * bool(types)
    ):
        shape = shape.read(value)[0]
    return column, shape
