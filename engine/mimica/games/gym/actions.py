"""A game's actions: the keys that give them, and the values that they are sent and answered as."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from mimica.data.values import as_number, as_text, parse_written_vector
from mimica.data.wording import count, listing
from mimica.games.gym.known import KnownGame
from mimica.games.gym.taught_names import TaughtNames
from mimica.util.errors import MimicError

Numbers = tuple[float, ...]
"""An action, as one number for each of its parts."""

CHOICE_KEYS = "123456789QWERTYUIOASDFGHJKLZXCVBNM"
AXIS_KEYS = ("Left", "Right", "Down", "Up", *"ADSWJLKIFHGTZXCV")


@dataclass(frozen=True)
class Part:
    name: str
    kind: str
    low: float
    high: float
    keys: dict[str, float]
    rest: float | None
    """Its value with no key held. With None it keeps the last."""


def _parts(space: spaces.Space[Any], known: KnownGame) -> Iterator[Part]:
    if isinstance(space, spaces.Discrete):
        first, size = int(space.start), int(space.n)
        own = {key: float(first + n) for n, key in enumerate((known.keys or ("0", *CHOICE_KEYS))[:size])}
        yield Part("action", "choice", first, first + size - 1, own, own.pop("", None if known.keys else first))
    elif isinstance(space, spaces.Box):
        keys = iter(known.keys or AXIS_KEYS)
        for n, (low, high) in enumerate(zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True)):
            name = known.actions[n] if known.actions else f"action.{n}" if space.low.size > 1 else "action"
            rest = min(max(0.0, low), high)
            ends = (low if math.isfinite(low) else rest - 1, high if math.isfinite(high) else rest + 1)
            yield Part(name, "axis", low, high, {key: end for end in ends if (key := next(keys, ""))}, rest)
    elif isinstance(space, spaces.MultiDiscrete | spaces.MultiBinary):
        kind, keys = "button" if isinstance(space, spaces.MultiBinary) else "choice", iter(CHOICE_KEYS)
        starts, sizes = (np.broadcast_to(getattr(space, *each), space.shape) for each in (("start", 0), ("nvec", 2)))
        for n, (first, size) in enumerate(zip(starts.ravel().tolist(), sizes.ravel().tolist(), strict=True)):
            own = {key: value for value, key in zip(range(first + 1, first + size), keys, strict=False)}
            yield Part(f"action.{n}" if sizes.size > 1 else "action", kind, first, first + size - 1, own, first)
    else:
        raise MimicError(
            f"its actions are a {type(space).__name__} space. Register a version of it whose actions are "
            "Discrete, MultiDiscrete, MultiBinary or Box, and give that id."
        )


def _cells_of(value: Any) -> Sequence[Any]:
    if isinstance(value, dict | list):
        return [cell for each in (value.values() if isinstance(value, dict) else value) for cell in _cells_of(each)]
    return (parse_written_vector(value) or value.split("|")) if isinstance(value, str) else [value]


class Actions:
    """Turns keys and the companion's answers into actions, and actions into what the game and Mimic take."""

    def __init__(self, space: spaces.Space[Any], known: KnownGame) -> None:
        self._space, self.parts = space, list(_parts(space, known))
        self.at_rest: Numbers = tuple(part.low if part.rest is None else part.rest for part in self.parts)
        is_choice = isinstance(space, spaces.Discrete)
        self._words = {self.parts[0].low + n: word for n, word in enumerate(known.actions if is_choice else ())}
        self._meant = {word.casefold(): number for number, word in self._words.items()}
        self._sent: dict[float, Any] = dict(self._words)
        self._is_object = bool(known.actions) and not is_choice
        self._booleans = set[int]()
        """The places of the parts that were taught as true and false."""
        self.declared: dict[str, Any] = {"parts": [{"name": part.name, "kind": part.kind} for part in self.parts]}
        """For the hello."""
        if self._words:
            self.declared = {"actions": known.actions}

    def fit(self, taught: TaughtNames) -> None:
        """Spell actions as the companion was taught them."""
        values, self.declared = [value for value, _ in taught.actions], {}
        self._is_object &= isinstance(values[0], dict) and values[0].keys() == {part.name for part in self.parts}
        self._booleans = {place for place, cell in enumerate(_cells_of(values[0])) if isinstance(cell, bool)}
        if isinstance(self._space, spaces.Discrete):
            self._sent = self._sent if any(isinstance(value, str) for value in values) else {}
            for value, label in taught.actions:
                # The designer may have given it the game's name.
                if isinstance(value, str) and not self._read(value) and (meant := self._read(label)):
                    self._meant[value.casefold()] = meant[0]
                self._sent[self.answered(value)[0]] = value
        for value in values:
            if self._read(value, may_clip=taught.has_axes) is None:
                raise self._misfit(value)

    def _read(self, value: Any, may_clip: bool = True) -> Numbers | None:
        if isinstance(value, str) and value.casefold() in self._meant:
            return (self._meant[value.casefold()],)
        if self._is_object and isinstance(value, dict):
            value = [value.get(part.name) for part in self.parts]
        numbers = list(map(as_number, _cells_of(value)))
        if len(numbers) != len(self.parts) or not all(map(math.isfinite, numbers)):
            return None
        for part, number in zip(self.parts, numbers, strict=True):
            is_within = part.low <= number <= part.high
            if not ((is_within or may_clip) if part.kind == "axis" else is_within and number.is_integer()):
                return None
        return tuple(min(max(number, part.low), part.high) for part, number in zip(self.parts, numbers, strict=True))

    def _misfit(self, value: Any) -> MimicError:
        low, high = (f"{end:g}" for end in (self.parts[0].low, self.parts[0].high))
        number = f"a {'whole ' * (self.parts[0].kind != 'axis')}number from {low} to {high}"
        takes = count(len(self.parts), "number") if len(self.parts) > 1 else number
        words = f", or one of {listing(list(self._words.values()))}" if self._words else ""
        return MimicError(
            f"the companion has the action “{value}”, and the game takes {takes}{words}. "
            "If this is the right game, choose other columns as the action, or rename the actions."
        )

    def answered(self, value: Any) -> Numbers:
        """The action for a companion's answer. With no answer it does what no key would."""
        if (numbers := self.at_rest if value is None else self._read(value)) is None:
            raise self._misfit(value)
        return numbers

    def pressed(self, keys: Sequence[str], last: Numbers) -> Numbers:
        """The action for the keys that are held. Of two for one part, the later wins."""
        return tuple(
            next(
                (part.keys[key] for key in reversed(keys) if key in part.keys), was if part.rest is None else part.rest
            )
            for part, was in zip(self.parts, last, strict=True)
        )

    def for_game(self, action: Numbers) -> Any:
        if isinstance(self._space, spaces.Discrete):
            return int(action[0])
        is_whole = not np.issubdtype(self._space.dtype or float, np.floating)
        return np.array(np.rint(action) if is_whole else action, self._space.dtype).reshape(self._space.shape or ())

    def for_mimic(self, action: Numbers) -> Any:
        if self._is_object:
            return {part.name: number for part, number in zip(self.parts, action, strict=True)}
        cells = [bool(number) if place in self._booleans else number for place, number in enumerate(action)]
        return cells if len(cells) > 1 else self._sent.get(action[0], cells[0])

    def words(self, action: Numbers) -> str:
        return ", ".join(self._words.get(number) or f"{number:.3g}" for number in action)

    def key_words(self) -> list[tuple[str, str]]:
        """Each key, and what it does."""
        return [
            (key, self._words.get(value) or f"{part.name} {as_text(round(float(value), 2))}")
            for part in self.parts
            for key, value in part.keys.items()
        ]
