"""The derived features that are worth offering for some play."""

import re
from collections import defaultdict

import numpy as np

from mimica.data.derived import ACTIONS, CHANGE, MINUS, SECONDS, STEPS, derived_among, with_derived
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


def histories(pairs: PairTable) -> list[str]:
    return [*ACTIONS, STEPS, *[SECONDS] * bool(np.isfinite(pairs.t).any())]


def varying(pairs: PairTable) -> list[Column]:
    numbers = (column for column in pairs.columns if column.is_number and len(column))
    return [column for column in numbers if np.fmin.reduce(column.data) < np.fmax.reduce(column.data)]


def telling_changes(pairs: PairTable) -> list[str]:
    """The changes that say most about the action."""
    told = {}
    for change in derived_among((CHANGE + column.name for column in varying(pairs)), pairs.by_name):
        told[change.name] = information(with_derived(pairs, [change], str).by_name[change.name], pairs)[0]
    return [name for name in sorted(told, key=lambda name: -told[name])[:MOST_CHANGES] if told[name] > 0]


def related_differences(pairs: PairTable) -> list[str]:
    """Numbers whose names say that they measure one thing, each less the one that seems the player's own."""
    groups = defaultdict(list)
    for column in varying(pairs):
        words = _words(column.name)
        if measure := frozenset(words) & (AXES | AMOUNTS):
            groups[measure, frozenset(words) & RATES].append(column.name)
    names = []
    for group in groups.values():
        own = min(group, key=lambda name: not _is_own(_words(name)))
        names += [f"{name}{MINUS}{own}" for name in group if name != own]
    return [each.name for each in derived_among(names, pairs.by_name)][:MOST_DIFFERENCES]


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return re.findall(
        r"[^\W\d_]+", re.sub(r"(?<![a-z])(pos|position|coord|loc|vel|v|d)([xyz])(?![a-z])", r"\1 \2", spaced)
    )


def _is_own(words: list[str]) -> bool:
    return bool(OWN & set(words)) or set(words) <= AXES | AMOUNTS | RATES | {"pos", "position"}
