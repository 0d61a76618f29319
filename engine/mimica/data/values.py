"""Single values as games send them, and the flattening of nested states."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from mimica.data.actions import Action
from mimica.util.errors import MimicError

Value = float | bool | str | None
State = dict[str, Value]
Label = Callable[[str], str]
"""Gives an action's name as it should be read."""

MAX_NESTING = 32
MAX_FEATURES = 4096
MAX_ACTIONS = 1024
VARIES = -1
"""In place of the length of a list that has had several."""

_Lengths = dict[str, tuple[int, bool]]
"""For each list of numbers in a state: its length, and whether it was written as text."""

# Digits match in one way only, or a long vector that fails at its end would take exponential time.
_NUMBER = r"[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf(?:inity)?|nan)"
_ANY_CASE = re.IGNORECASE | re.ASCII
_IS_NUMBER = re.compile(_NUMBER, _ANY_CASE)
_GODOT_VECTOR = re.compile(rf"\(\s*{_NUMBER}(?:\s*,\s*{_NUMBER})+\s*\)", _ANY_CASE)
_NAMED_COMPONENT = re.compile(r"""\s*["']?([xyzw])["']?\s*:(.*)""", re.IGNORECASE)
_QUOTED_NAME = "'[^']*'|" + '"[^"]*"'
_NAMES = rf"\s*(?:(?:{_QUOTED_NAME})\s*(?:,\s*)?)*"
_LIST_OF_NAMES = re.compile(rf"\[{_NAMES}\]|\({_NAMES}\)|\{{{_NAMES}\}}|(?:frozen)?set\((?:\{{{_NAMES}\}})?\)")
_UNREAL_MEMBER = re.compile(rf"([a-z]+)=({_NUMBER})", _ANY_CASE)
_UNREAL_VECTORS = ("x y", "x y z", "x y w", "x y z w")
_UNREAL_ROTATORS = ("p y r", "pitch yaw roll")
_UNREAL_COMPACT = re.compile(r"([VR])\((0|[XYZPR]=[^()]*)\)")
_NUMPY_SCALAR = re.compile(r"(?:np|numpy)\.(?:float|u?int)\d+\(([^()]*)\)")
_NUMPY_ARRAY = re.compile(r"(?:(?:np\.)?array|tensor)\((\[[^()]*\])(?:,\s*\w+=[^\[\]]*)?\)")
_VECTOR_STARTS = "([XxPpant"


def parse_number(text: str) -> float | None:
    text = text.strip().replace("−", "-").replace("∞", "inf")
    return float(text) if _IS_NUMBER.fullmatch(text) else None


def parse_boolean(text: str) -> bool | None:
    return {"true": True, "false": False}.get(text.strip().lower())


def without_numpy(text: str) -> str:
    """Text without what NumPy prints round its numbers, as in `np.float64(1.5)` or `array([1, 2], dtype=int8)`."""
    if not text.endswith((")", "]")):
        return text
    return array[1] if (array := _NUMPY_ARRAY.fullmatch(text)) else _NUMPY_SCALAR.sub(r"\1", text)


def _unreal_members(text: str, layouts: Sequence[str]) -> list[float] | None:
    """The numbers of `X=1 Y=2` or `(X=1,Y=2)`, if their names are those of one of the `layouts`."""
    if "=" not in text:
        return None
    inner = text[1:-1] if text[0] + text[-1] == "()" else text if text[0] in "XxPp" else ""
    members = [_UNREAL_MEMBER.fullmatch(part) for part in inner.replace(",", " ").split(" ") if part]
    names = " ".join(member[1].lower() if member else "?" for member in members)
    return [float(member[2]) for member in members if member] if names in layouts else None


def _numbers_in(parts: Sequence[str]) -> list[float] | None:
    numbers = [number for part in parts if (number := parse_number(part)) is not None]
    return numbers if len(numbers) == len(parts) else None


def parse_vector(text: str) -> list[float] | None:
    """The numbers of `(1, 2)`, of Unreal's `X=1 Y=2` or `(X=1,Y=2)`, or of an array as only NumPy prints one."""
    plain = without_numpy(text)
    if _GODOT_VECTOR.fullmatch(plain):
        return list(map(float, plain[1:-1].split(",")))
    if plain[:1] + plain[-1:] == "[]" and (plain != text or "," not in text):
        parts = re.findall(r"[^\s,\[\]]+", plain)
        return _numbers_in(parts) if len(parts) > (plain == text) else None
    return _unreal_members(text, _UNREAL_VECTORS)


def parse_rotator(text: str) -> dict[str, float] | None:
    """The angles of Unreal's `P=1 Y=2 R=3` or `(Pitch=1,Yaw=2,Roll=3)`."""
    angles = _unreal_members(text, _UNREAL_ROTATORS)
    return dict(zip(("pitch", "yaw", "roll"), angles, strict=True)) if angles else None


def parse_nested(text: str) -> list[float] | dict[str, float] | None:
    """What a text in a state stands for, if that is several numbers."""
    return parse_vector(text) or parse_rotator(text) if text[:1] in _VECTOR_STARTS else None


def in_full_from_compact(text: str) -> str:
    """Unreal's `V(X=1, Z=3)`, `R(Y=90)` or `V(0)` with the zeros that it leaves out. Any other text is kept."""
    if not (match := _UNREAL_COMPACT.fullmatch(text)):
        return text
    given = dict(_UNREAL_MEMBER.findall(match[2]))
    return " ".join(f"{name}={given.get(name, 0)}" for name in {"V": "XYZ", "R": "PYR"}[match[1]])


def parse_written_vector(text: str) -> list[float] | None:
    """As `parse_vector`, and also for `[1, 2]`, `{"x": 1, "y": 2}` and a rotator."""
    if nested := parse_nested(text):
        return list(nested.values()) if isinstance(nested, dict) else nested
    if text[:1] + text[-1:] == "[]":
        return _numbers_in(text[1:-1].split("," if "," in text else None))
    if text[:1] + text[-1:] != "{}":
        return None
    matches = list(map(_NAMED_COMPONENT.fullmatch, text[1:-1].split(",")))
    named = {match[1].lower(): match[2] for match in matches if match}
    return _numbers_in([named.get(name, "") for name in component_names(len(matches))])


def parse_written_list(text: str) -> list[float] | list[str] | None:
    """The numbers of a written vector, or the names in a written list, tuple or set such as `['w', 'a']`."""
    if _LIST_OF_NAMES.fullmatch(text):
        return [name[1:-1] for name in re.findall(_QUOTED_NAME, text)]
    return parse_written_vector(text)


def as_text(value: float | bool | str) -> str:
    """A value as text, with one spelling for each, so that `3` and `3.0` are the same."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(float(value))
    return str(value)


def as_number(value: Value) -> float:
    """A value as a number, or NaN where it is missing or is not one."""
    number = parse_number(value) if isinstance(value, str) else value
    return math.nan if number is None else float(number)


def total_in_order(numbers: Iterable[float]) -> float:
    """The sum, rounded at each step as in a shipped runtime. From Python 3.12, `sum` is not."""
    total = 0.0
    for number in numbers:
        total += number
    return total


def action_text(action: object, depth: int = 0) -> str | None:
    """An action as text, its parts joined with `|`. None if there is no action."""
    if action is None:
        return None
    if type(action) is not str and isinstance(action, np.ndarray | np.generic):
        action = action.tolist()
    if isinstance(action, str):
        return action if action.strip() else None
    if isinstance(action, int | float):
        return as_text(action) if action == action else None
    if isinstance(action, Mapping):
        action = list(action.values())
    if isinstance(action, Sequence) and depth < MAX_NESTING:
        return Action.of(action_text(part, depth + 1) for part in action).text_if_any
    return None


def seconds(t: float | None) -> float | None:
    """A time that was passed from Python, or an error if it is no number."""
    try:
        return None if t is None else float(t)
    except (TypeError, ValueError, OverflowError):
        raise MimicError(f"t is {t!r}. Give a number of seconds, or leave it out.") from None


def component_names(length: int) -> list[str]:
    """The names of a list's items: x, y, z and w for a short vector, as engines have it, or else numbers."""
    return list("xyzw"[:length]) if 2 <= length <= 4 else [str(index) for index in range(length)]


def stems_of(names: Iterable[str]) -> set[str]:
    """What nested features are nested in: `a` and `a.b`, for `a.b.c`."""
    return {name[:place] for name in names for place, letter in enumerate(name) if letter == "."}


def named_state(state: object) -> dict[str, Any] | None:
    """A line's state as an object. A bare list is one vector, or if empty, Lua's empty table."""
    if isinstance(state, list):
        return {"state": state} if state else {}
    return state if isinstance(state, dict) else None


def require_state(state: Mapping[str, Any]) -> Mapping[str, Any]:
    if type(state) is not dict and not isinstance(state, Mapping):
        raise MimicError('a state must be an object of named features, such as {"health": 80}')
    return state


def flatten(state: Mapping[str, Any], vectors: dict[str, int] | None = None) -> State:
    """Turn nested objects and vectors into features such as `position.x`.

    `vectors` remembers each vector's length from call to call. A list whose length changes is noted there as `VARIES`.
    Text such as "(1, 2)" is refused if its length changes, since the cause is nearly always a decimal comma.
    """
    flat: State = {}
    lengths: _Lengths = {}
    _flatten_members(flat, lengths, "", require_state(state), 1)
    if len(flat) > MAX_FEATURES:
        raise MimicError(f"the state has {len(flat):,} features, and the limit is {MAX_FEATURES:,}")
    if vectors is not None:
        for name, (length, is_text) in lengths.items():
            if is_text and vectors.get(name, length) not in (length, VARIES):
                raise MimicError(changed_length(name, length, vectors[name]))
        for name, (length, _) in lengths.items():
            note_length(vectors, name, length)
    return flat


def note_length(vectors: dict[str, int], name: str, length: int) -> None:
    vectors[name] = length if vectors.get(name, length) == length else VARIES


def varying_lists(vectors: Mapping[str, int]) -> list[str]:
    return [name for name, length in vectors.items() if length == VARIES]


def changed_length(name: str, length: int, before: int) -> str:
    return (
        f"“{name}” has {length} numbers here and had {before} before; the usual cause "
        "is a game that writes decimal commas, so have it write decimal points"
    )


def name_clash(name: str) -> str:
    return f"two features are both called “{name}”; rename one"


def _flatten_members(flat: State, lengths: _Lengths, stem: str, members: Mapping[Any, Any], depth: int) -> None:
    """Add an object's members to `flat`, with a fast path for plain values since a game is waiting."""
    is_shallow = depth <= MAX_NESTING
    for key, value in members.items():
        name, kind = key if type(key) is str and not stem else stem + str(key), type(value)
        if kind is int and abs(value) < 2**53:
            value, kind = float(value), float
        is_plain = value == value if kind is float else _is_plain_text(value) if kind is str else kind is bool
        if is_plain and is_shallow and name not in flat:
            flat[name] = value
        else:
            _flatten_into(flat, lengths, name, value, depth)


def _is_plain_text(text: str) -> bool:
    return bool(text) and text[-1] not in ")]" and "=" not in text


def _flatten_into(flat: State, lengths: _Lengths, name: str, value: Any, depth: int) -> None:
    if depth > MAX_NESTING:
        raise MimicError(f"the state is nested more than {MAX_NESTING} levels deep")
    if is_text := isinstance(value, str):
        value = parse_nested(value) or value
    elif isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        if all(part is None for part in value):
            return
        # Strict JSON writers turn NaN into null, which must not rename the other components.
        if all(part is None or _is_number(part) for part in value):
            lengths[name] = len(value), is_text
            value = dict(zip(component_names(len(value)), value, strict=True))
        else:
            value = dict(enumerate(value))
    if isinstance(value, Mapping):
        _flatten_members(flat, lengths, f"{name}.", value, depth + 1)
    elif name in flat:
        raise MimicError(name_clash(name))
    else:
        flat[name] = _scalar(name, value)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


def _scalar(name: str, value: object) -> Value:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str(value) or None
    if isinstance(value, int) and value.bit_length() > 1023:
        return math.inf if value > 0 else -math.inf
    if isinstance(value, int | float):
        return float(value) if value == value else None
    raise MimicError(f"“{name}” is a {type(value).__name__}; use a number, a boolean, text, a list or a dict")
