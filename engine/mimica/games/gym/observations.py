"""A game's observations as named numbers."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from mimica.data.values import MAX_FEATURES, component_names
from mimica.data.wording import quoted_listing
from mimica.games.gym.known import KnownGame
from mimica.games.gym.taught_names import TaughtNames
from mimica.util.errors import MimicError

_ARRAYS = spaces.Box, spaces.MultiDiscrete, spaces.MultiBinary
_LARGEST_GRID, _WIDEST_BOARD = 1024, 100
_WAY_OUT = "Register a version of it that observes numbers, such as positions and speeds, and give that id."


def _leaves(space: spaces.Space[Any], path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Each space that holds numbers, with the keys that lead to it."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, inner in space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces):
            yield from _leaves(inner, (*path, key))
        return
    if not isinstance(space, (spaces.Discrete, *_ARRAYS)):
        raise MimicError(f"it observes a {type(space).__name__} space, which Mimic cannot read. {_WAY_OUT}")
    shape = space.shape or ()
    if (len(shape) > 2 and space.dtype == np.uint8) or (len(shape) > 1 and np.prod(shape) > _LARGEST_GRID):
        raise MimicError(f"it observes a picture ({' × '.join(map(str, shape))}), and Mimic needs numbers. {_WAY_OUT}")
    yield path, space


def _measures(space: spaces.Space[Any]) -> bool:
    """Whole numbers with a narrow range are counts or the squares of a board, and no measurements."""
    if not isinstance(space, spaces.Box):
        return False
    return space.low.dtype.kind == "f" or bool((space.high.astype(float) - space.low > _WIDEST_BOARD).any())


class Observations:
    """A flat observation is `obs_0`, `obs_1` and so on. A dictionary's numbers are named as they would be in a log."""

    def __init__(self, space: spaces.Space[Any], known: KnownGame) -> None:
        leaves, names = list(_leaves(space)), known.features
        self._paths = [path for path, _ in leaves]
        self.is_continuous = any(_measures(leaf) for _, leaf in leaves)
        keyed: list[list[str]] = []
        for path, leaf in leaves:
            stem, size = ".".join(map(str, path)) or "obs", int(np.prod(leaf.shape))
            ends = enumerate(component_names(size))
            keyed += [[*[stem] * (size == 1), f"{stem}.{end}", f"{stem}_{n}"] for n, end in ends]
        if len(keyed) > MAX_FEATURES:
            raise MimicError(f"it observes {len(keyed):,} numbers, and the limit is {MAX_FEATURES:,}. {_WAY_OUT}")
        given = [name.split("|") for name in names] if len(names) == len(keyed) else [[]] * len(keyed)
        self._spellings = [
            [*own, f"obs_{n}"] if isinstance(space, spaces.Dict) else [*given[n], f"obs_{n}", *own]
            for n, own in enumerate(keyed)
        ]
        self.names = [spellings[0] for spellings in self._spellings]
        self._booleans: Sequence[str] = known.booleans

    def fit(self, taught: TaughtNames) -> None:
        """Use the names that the companion was taught with."""
        places = {name: place for place, spellings in enumerate(self._spellings) for name in spellings}
        found: dict[int, str] = {}
        for recorded, name in (*((each, each) for each in taught.features), *taught.features.items()):
            if name in places and recorded not in found.values():
                found.setdefault(places[name], recorded)
        extra = [name for own, name in taught.features.items() if own not in (*found.values(), *taught.ignored)]
        lacking = [name for place, name in enumerate(self.names) if place not in found]
        if lacking:
            raise MimicError(
                f"the game observes {quoted_listing(lacking, most=8)}, which the companion was never shown. Its "
                f"features are {quoted_listing(taught.features.values(), most=8)}. If this is the right game, rename "
                f"them in the game's order, as obs_0 to obs_{len(self.names) - 1}: in the log, or with "
                "`mimica columns --rename`."
            )
        if extra:
            raise MimicError(
                f"the companion learned from {quoted_listing(extra, most=8)}, which the game does not observe. "
                "If this is the right game, ignore those columns."
            )
        self.names, self._booleans = [found[place] for place in range(len(found))], taught.booleans

    def state(self, observation: Any) -> dict[str, Any]:
        numbers: list[Any] = []
        for path in self._paths:
            leaf = observation
            for key in path:
                leaf = leaf[key]
            numbers += np.ravel(leaf).astype(float).tolist()
        state = dict(zip(self.names, numbers, strict=True))
        return state | {name: bool(state[name]) for name in self._booleans if name in state}
