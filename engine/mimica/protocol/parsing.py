"""Parsing one line into its message."""

import base64
import math
import re
from collections.abc import Callable
from typing import Any

from mimica.data.action_shape import PartKind, PartKinds, is_action
from mimica.data.inference import declared_features
from mimica.data.lenient_json import parse_json
from mimica.data.pair_table import FLAGS, Mark
from mimica.data.play_events import Entity
from mimica.data.values import (
    MAX_ACTIONS,
    MAX_FEATURES,
    MAX_NESTING,
    action_text,
    as_number,
    named_state,
    parse_boolean,
)
from mimica.protocol import VERSION
from mimica.protocol.framing import Line
from mimica.protocol.messages import (
    Action,
    AskMessage,
    ControlMessage,
    DidMessage,
    EpisodeMessage,
    HelloMessage,
    Id,
    InvalidMessage,
    Message,
    PairMessage,
    ParsedLine,
    Refusal,
    SceneMessage,
    SyncMessage,
    VerdictMessage,
)
from mimica.util.errors import MimicError, suggest

NUMBERED = ("pair", "verdict", "episode")
"""The types whose `seq` counts."""
MAX_NAME_LENGTH = 256

Fields = dict[str, Any]
_SEQ = re.compile(rb'"seq"\s*:\s*(\d{1,15})(?:\.0*)?\s*(?:[,}]|$)')
# One byte of the length may have been a newline. Zeros alone are a crash's padding.
_LENGTH_PREFIX = re.compile(rb"(?!\0+\{)..?[\0-\x0f]\0\{", re.DOTALL)
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff")


def parse(line: Line) -> ParsedLine | None:
    """Parse a line, or return None if it is blank. A bad line gives an `InvalidMessage`."""
    try:
        fields = _fields(line)
    except Refusal as refusal:
        # A line that broke off was never wholly sent, so its seq is still to come.
        seq = None if line.flaw == "unfinished" else _seq_in(line.data)
        return ParsedLine(InvalidMessage(refusal.code, refusal.reason), seq=seq)
    return None if fields is None else parse_fields(fields)


def _seq_in(broken: bytes) -> int | None:
    """Find the `seq` in broken JSON: one level down from either end, so that it is not a feature of that name."""
    found = list(_SEQ.finditer(broken))
    for match in found[:1] + found[-1:]:
        before, after = broken[: match.start()], broken[match.start() :]
        if 1 in (before.count(b"{") - before.count(b"}"), after.count(b"}") - after.count(b"{")):
            return int(match[1]) or None
    return None


def parse_fields(fields: Fields) -> ParsedLine:
    kind, seq, id_ = fields.get("type"), None, fields.get("id")
    kind = "pair" if kind is None else kind if isinstance(kind, str) else ""
    message: Message
    try:
        if kind in NUMBERED or kind not in _TYPES:
            seq = _count(fields, "seq")
        if kind.startswith("x-"):
            message = ControlMessage(kind[2:], action_text(fields.get("token")), fields)
        elif kind in _TYPES:
            message = _TYPES[kind](fields)
        else:
            name = action_text(fields["type"]) or ""
            advice = suggest(name[:40], _TYPES).rstrip(".")
            raise Refusal("unknown_type", f"“{name[:40]}” is not a type of message. {advice}")
    except Refusal as refusal:
        message = InvalidMessage(refusal.code, refusal.reason)
    return ParsedLine(message, kind, seq, id_ if isinstance(id_, Id) else None)


def _fields(line: Line) -> Fields | None:
    if _LENGTH_PREFIX.match(line.data):
        raise Refusal(
            "length_prefix",
            "it begins with a four-byte length, as Godot's put_utf8_string writes; "
            "send the text's bytes and a newline with put_data instead",
        )
    if line.flaw == "too_long":
        raise Refusal("too_long", "it is longer than the limit of 1 MiB; send fewer features or a smaller image")
    # Some engines end each string they send with a zero byte.
    if not (data := line.data.strip(b"\0 \t\r").removeprefix(b"\xef\xbb\xbf")):
        return None
    try:
        fields = parse_json(data.decode().removesuffix(","))
    except (UnicodeDecodeError, MimicError) as error:
        if line.flaw:
            raise Refusal("cut_off", "it broke off in the middle, as happens when a game is killed") from None
        if isinstance(error, UnicodeDecodeError) or b"\0" in data:
            raise Refusal("encoding", "it is not UTF-8 text; have the game send UTF-8") from None
        raise Refusal("bad_json", str(error)) from None
    if not isinstance(fields, dict):
        raise Refusal("bad_json", 'it is not a JSON object, such as {"state": {"health": 82}, "action": "Repair"}')
    return fields


def _bad(reason: str) -> Refusal:
    return Refusal("bad_field", reason)


def _count(fields: Fields, name: str) -> int | None:
    if (value := fields.get(name)) is None:
        return None
    number = value if type(value) is int else as_number(action_text(value))
    if not (1 <= number < 2**53 and number == int(number)):
        raise _bad(f"its “{name}” is not a whole number from 1 up")
    return int(number)


def _name(fields: Fields, name: str) -> str | None:
    if (text := action_text(fields.get(name))) and len(text) > MAX_NAME_LENGTH:
        raise Refusal("limit", f"its “{name}” is longer than the limit of {MAX_NAME_LENGTH} letters")
    return text


def _number(fields: Fields, name: str) -> float | None:
    if (value := fields.get(name)) is None:
        return None
    number = value if type(value) is float else as_number(action_text(value))
    return None if math.isnan(number) else number


def _is_too_deep(holder: Any, levels: int = MAX_NESTING) -> bool:
    inner = (each for each in (holder.values() if type(holder) is dict else holder) if type(each) in (dict, list))
    return not levels or any(_is_too_deep(each, levels - 1) for each in inner)


def _as_action(value: Any) -> Action | None:
    if type(value) in (dict, list) and _is_too_deep(value):
        raise Refusal("limit", f"an action in it is nested more than {MAX_NESTING} levels deep; send a flatter one")
    return value if is_action(value) else None


def _action(fields: Fields) -> Action:
    if (action := _as_action(fields.get("action"))) is None:
        raise _bad("it has no “action”")
    return action


def _actions(fields: Fields, name: str) -> tuple[Action, ...] | None:
    # An empty Lua table may be written either way.
    if (entries := [] if fields.get(name) == {} else fields.get(name)) is None:
        return None
    if not isinstance(entries, list):
        raise _bad(f'its “{name}” is not a list of actions, such as ["Repair", "Wait"]')
    if len(entries) > MAX_ACTIONS:
        raise Refusal("limit", f"its “{name}” has {len(entries):,} actions, and the limit is {MAX_ACTIONS:,}")
    return tuple(action for action in map(_as_action, entries) if action is not None)


def _state(fields: Fields) -> dict[str, Any]:
    if (state := named_state(fields.get("state"))) is None:
        raise _bad("it has no “state” object")
    return state


def _id(fields: Fields) -> Id:
    if not isinstance(id_ := fields.get("id"), Id) or len(str(id_)) > MAX_NAME_LENGTH:
        raise _bad("it needs an “id”, a number or a short text, for its reply to carry")
    return id_


def is_true(value: object) -> bool:
    """Whether a flag is set. Some engines write true as 1, or as text."""
    return bool(parse_boolean(value)) if isinstance(value, str) else value == 1


def _hello(fields: Fields) -> HelloMessage:
    if (version := action_text(fields.get("protocol"))) not in (None, str(VERSION)):
        raise Refusal(
            "protocol", f"it asks for protocol {version[:20]}, and this Mimic speaks {VERSION}; upgrade Mimic"
        )
    try:
        features = tuple(declared_features(fields.get("features") or []))
    except MimicError as error:
        raise _bad(str(error)) from None
    if len(features) > MAX_FEATURES:
        raise Refusal("limit", f"it declares {len(features):,} features, and the limit is {MAX_FEATURES:,}")
    actions, token = _actions(fields, "actions") or (), action_text(fields.get("token"))
    return HelloMessage(_name(fields, "client"), _name(fields, "game"), features, actions, token, _parts(fields))


def _parts(fields: Fields) -> PartKinds:
    try:
        kinds = tuple((str(entry["name"]), PartKind(entry["kind"])) for entry in fields.get("parts") or [])
    except (KeyError, TypeError, ValueError):
        raise _bad("each of its parts needs a name and a kind: choice, button or axis") from None
    if len(kinds) > MAX_ACTIONS:
        raise Refusal("limit", f"it declares {len(kinds):,} parts, and the limit is {MAX_ACTIONS:,}")
    return kinds


def _pair(fields: Fields) -> PairMessage:
    if (role := fields.get("role")) not in (None, "player", "companion"):
        raise _bad("its role is neither “player” nor “companion”")
    marks = 0 if FLAGS.keys().isdisjoint(fields) else sum(m.value for n, m in FLAGS.items() if is_true(fields.get(n)))
    marks |= Mark.COMPANION.value if role == "companion" else 0
    agent, context = _name(fields, "agent"), _name(fields, "context")
    whose = _name(fields, "character") or "", _name(fields, "character_column")
    return PairMessage(_state(fields), _action(fields), _number(fields, "t"), agent, context, marks, *whose)


def _ask(fields: Fields) -> AskMessage:
    agent, learner = _name(fields, "agent"), _name(fields, "learner")
    asked = _id(fields), _state(fields), agent, _number(fields, "t"), _actions(fields, "allowed")
    return AskMessage(*asked, learner, _name(fields, "character") or "", is_true(fields.get("explain")))


def _did(fields: Fields) -> DidMessage:
    if (decision := _count(fields, "decision")) is None:
        raise _bad("it needs the number of its “decision”")
    return DidMessage(decision, _action(fields))


def _verdict(fields: Fields) -> VerdictMessage:
    if (kind := fields.get("verdict")) not in ("approve", "reject"):
        raise _bad("its “verdict” is neither “approve” nor “reject”")
    decision, state = _count(fields, "decision"), named_state(fields.get("state"))
    action, instead = _as_action(fields.get("action")), _as_action(fields.get("instead"))
    if decision is None and (state is None or action is None):
        raise _bad("it needs a “decision”, or else a “state” and an “action”")
    if instead is not None and kind == "approve":
        raise _bad("“instead” goes with reject; to approve an action, leave it out")
    return VerdictMessage(kind, decision, state, action, instead, _name(fields, "character") or "")


def _episode(fields: Fields) -> EpisodeMessage:
    return EpisodeMessage(_name(fields, "agent"), _name(fields, "outcome"), is_true(fields.get("discard")))


def _scene(fields: Fields) -> SceneMessage:
    if (t := _number(fields, "t")) is None:
        raise _bad("it has no time “t”")
    entities, image = fields.get("entities") or [], fields.get("image") or ""
    if not isinstance(entities, list):
        raise _bad("its “entities” is not a list")
    try:
        picture = base64.b64decode(image)
    except (ValueError, TypeError):
        picture = b""
    if image and not picture.startswith(_PICTURES):
        raise _bad("its “image” is not a PNG or a JPEG in base64")
    return SceneMessage(t, tuple(map(_entity, entities)), picture)


def _entity(fields: Any) -> Entity:
    if not isinstance(fields, dict) or (x := _number(fields, "x")) is None or (y := _number(fields, "y")) is None:
        raise _bad("each of its entities needs numbers “x” and “y”")
    return Entity(_name(fields, "id") or "", _name(fields, "kind") or "", x, y)


_TYPES: dict[str, Callable[[Fields], Message]] = {
    "hello": _hello,
    "pair": _pair,
    "ask": _ask,
    "did": _did,
    "verdict": _verdict,
    "episode": _episode,
    "scene": _scene,
    "sync": lambda fields: SyncMessage(_id(fields)),
}
