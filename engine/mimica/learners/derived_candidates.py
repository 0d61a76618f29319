"""The derived features that are worth offering for some play."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from mimica.data.derived import OF_ACTIONS, DerivedFeature, can_derive, with_derived
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column
from mimica.learners.statistics import information

MOST_CHANGES, MOST_DIFFERENCES = 8, 16
OWN = {"own", "self", "my", "me", "player", "agent", "hero", "avatar", "companion"}
RATES = {"v", "vel", "velocity", "speed", "dir", "direction", "rot", "rotation", "d", "delta", "rel", "abs"}
RATES |= {"size", "dim", "scale", "max", "min"}
"""A speed or a size along x is not to be taken from a place along x."""
AXES = {"x", "y", "z", "row", "col"}
AMOUNTS = {"health", "hp", "life", "lives", "shield", "armor", "armour", "ammo", "score", "level", "angle", "heading"}


def histories(pairs: PairTable) -> list[DerivedFeature]:
    """The agent's earlier actions, and how long it has kept at one."""
    has_times = np.isfinite(pairs.t).any()
    return _possible((each for each in OF_ACTIONS.values() if has_times or each.kind != "seconds"), pairs)


def changes(pairs: PairTable) -> list[DerivedFeature]:
    """The change in each number that varies."""
    return _possible((DerivedFeature.change(column.name) for column in varying(pairs)), pairs)


def _possible(derived: Iterable[DerivedFeature], pairs: PairTable) -> list[DerivedFeature]:
    return [each for each in derived if can_derive(each, pairs.by_name)]


def varying(pairs: PairTable) -> list[Column]:
    numbers = (column for column in pairs.columns if column.is_number and len(column))
    return [column for column in numbers if np.fmin.reduce(column.data) < np.fmax.reduce(column.data)]


def informative_changes(pairs: PairTable) -> list[DerivedFeature]:
    """The changes that say most about the action."""
    gain = {each: information(with_derived(pairs, [each], str).by_name[each.name], pairs)[0] for each in changes(pairs)}
    return [each for each in sorted(gain, key=lambda each: -gain[each])[:MOST_CHANGES] if gain[each] > 0]


def related_differences(pairs: PairTable) -> list[DerivedFeature]:
    """Numbers whose names say that they measure one thing, each less the one that seems the player's own."""
    groups = defaultdict(list)
    for column in varying(pairs):
        words = _words(column.name)
        if measure := frozenset(words) & (AXES | AMOUNTS):
            groups[measure, frozenset(words) & RATES].append(column.name)
    differences = []
    for group in groups.values():
        own = min(group, key=lambda name: not _is_own(_words(name)))
        differences += [DerivedFeature.difference(name, own) for name in group if name != own]
    return _possible(differences, pairs)[:MOST_DIFFERENCES]


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return re.findall(
        r"[^\W\d_]+", re.sub(r"(?<![a-z])(pos|position|coord|loc|vel|v|d)([xyz])(?![a-z])", r"\1 \2", spaced)
    )


def _is_own(words: list[str]) -> bool:
    return bool(OWN & set(words)) or set(words) <= AXES | AMOUNTS | RATES | {"pos", "position"}
