"""The derived features that are worth offering for some play."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from mimica.data.derived import ACTION_HISTORY_FEATURES, DerivedFeature, can_derive
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column

MAX_DIFFERENCES = 16
PLAYER_WORDS = {"own", "self", "my", "me", "player", "agent", "hero", "avatar", "companion"}
RATES = {"v", "vel", "velocity", "speed", "dir", "direction", "rot", "rotation", "d", "delta", "rel", "abs"}
"""Words that mark a rate or a size. A speed along x is not to be subtracted from a position along x."""
RATES |= {"size", "dim", "scale", "max", "min"}
AXES = {"x", "y", "z", "row", "col"}
AMOUNTS = {"health", "hp", "life", "lives", "shield", "armor", "armour", "ammo", "score", "level", "angle", "heading"}


def histories(pairs: PairTable) -> list[DerivedFeature]:
    """The agent's earlier actions, and how long it has kept at one."""
    has_times = np.isfinite(pairs.t).any()
    return _derivable((f for f in ACTION_HISTORY_FEATURES.values() if has_times or f.kind != "seconds"), pairs)


def changes(pairs: PairTable) -> list[DerivedFeature]:
    """The change in each number that varies."""
    return _derivable((DerivedFeature.change(column.name) for column in varying(pairs)), pairs)


def _derivable(derived: Iterable[DerivedFeature], pairs: PairTable) -> list[DerivedFeature]:
    return [feature for feature in derived if can_derive(feature, pairs.by_name)]


def varying(pairs: PairTable) -> list[Column]:
    numbers = (column for column in pairs.columns if column.is_number and len(column))
    return [column for column in numbers if np.fmin.reduce(column.data) < np.fmax.reduce(column.data)]


def related_differences(pairs: PairTable) -> list[DerivedFeature]:
    """Differences between numbers whose names say that they measure one thing, each less the player's own."""
    groups = defaultdict(list)
    for column in varying(pairs):
        words = _words(column.name)
        if measure := frozenset(words) & (AXES | AMOUNTS):
            groups[measure, frozenset(words) & RATES].append(column.name)
    differences = []
    for group in groups.values():
        players = min(group, key=lambda name: not _names_the_player(name))
        differences += [DerivedFeature.difference(name, players) for name in group if name != players]
    return _derivable(differences, pairs)[:MAX_DIFFERENCES]


def _names_the_player(name: str) -> bool:
    words = set(_words(name))
    return bool(PLAYER_WORDS & words) or words <= AXES | AMOUNTS | RATES | {"pos", "position"}


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return re.findall(
        r"[^\W\d_]+", re.sub(r"(?<![a-z])(pos|position|coord|loc|vel|v|d)([xyz])(?![a-z])", r"\1 \2", spaced)
    )
