"""Conditions as a person types them, such as "Wait while health is under 20"."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mimica.data.column_mapping import Names
from mimica.data.conditions import Condition, Conditions, OneOf, Range, can_hold, rows_where
from mimica.data.derived import derived_among, find_sum, with_derived
from mimica.data.number_formats import typed_number
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Feature, Kind, Mask
from mimica.data.values import Label, as_text
from mimica.util.errors import MimicError, suggest

EXAMPLE = "Type an action, or a condition such as “health < 20”. Join several with “and”."
SIGNS = {
    "<=": ("≤", "is at most"),
    ">=": ("≥", "is at least"),
    "!=": ("≠", "is not"),
    "<": ("is under", "is below"),
    ">": ("is over", "is above"),
    "=": ("==", "is"),
}
POSITIONS = {"on": True, "off": False}
_SIGN_OF = {spelling: sign for sign, others in SIGNS.items() for spelling in (sign, *others)}
_SPELLINGS = (rf"(?<=\s){s}(?=\s)" if s[0] == "i" else s for s in sorted(_SIGN_OF, key=len, reverse=True))
_COMPARISON = re.compile("|".join(_SPELLINGS), re.IGNORECASE)
_JOINER = re.compile(r"(\s+(?:and|while|when)\s+|,\s+|;)", re.IGNORECASE)


class PairFilter(NamedTuple):
    """A filter on pairs: some actions, and some conditions."""

    actions: tuple[str, ...] | None
    """None matches any action."""
    conditions: Conditions

    def mask(self, pairs: PairTable) -> Mask:
        mask = rows_where(self.conditions, with_sums(pairs, (each.feature for each in self.conditions)))
        if self.actions is not None:
            mask &= pairs.action.map_codes((action in self.actions for action in pairs.actions), False, np.bool_)
        return mask


def with_sums(pairs: PairTable, names: Iterable[str]) -> PairTable:
    """The pairs, with any sums among these names that they lack."""
    return with_derived(pairs, [each for each in derived_among(names, pairs.by_name) if each.kind == "sum"], str)


def parse_search(text: str, pairs: PairTable, label: Label, names: Names = ()) -> PairFilter:
    """`names` are those given to recorded features, which may be typed in either way."""
    actions, conditions = None, []
    spellings = {action: (action.casefold(), label(action).casefold()) for action in pairs.actions}
    for clause in _clauses(text, pairs):
        wanted = clause.casefold()
        whole = [action for action, both in spellings.items() if wanted in both]
        if not whole and _COMPARISON.search(clause):
            conditions.append(_condition(clause, pairs, names))
            continue
        partly = (action for action, (_, said) in spellings.items() if wanted in said or _is_verb_of(wanted, said))
        if not (found := whole or list(partly)):
            raise MimicError(f"“{clause}” is not an action. {suggest(clause, map(label, pairs.actions))} {EXAMPLE}")
        actions = tuple(action for action in found if actions is None or action in actions)
    return PairFilter(actions, tuple(conditions))


def split_sign(text: str) -> tuple[str | None, str]:
    """The comparison that a text begins with, as its key in `SIGNS`, and what follows."""
    padded = f" {text.strip()} "
    sign = _COMPARISON.match(padded, 1)
    return (_SIGN_OF[sign[0].lower()], padded[sign.end() :].strip()) if sign else (None, text.strip())


def _is_verb_of(wanted: str, name: str) -> bool:
    """Whether every word is in a name, apart from a final "s", as "heals" is in "Go heal"."""
    words = [word.removesuffix("s") for word in name.split()]
    return all(word.removesuffix("s") in words for word in wanted.split())


def parse_conditions(text: str, pairs: PairTable, names: Names = ()) -> Conditions:
    conditions = tuple(_condition(clause, pairs, names) for clause in _clauses(text, pairs))
    if text.strip() and not conditions:
        raise MimicError(f"“{text}” holds no condition. Write one such as “health < 20”.")
    if not can_hold(conditions):
        raise MimicError(f"“{text}” can never be true. Check its signs and numbers.")
    return conditions


def _clauses(text: str, pairs: PairTable) -> Iterator[str]:
    """Split text at its joining words. One within a feature's name, as in "hit and run", joins nothing."""
    names, clause = [name.casefold() for name in pairs.by_name], ""
    for place, part in enumerate(_JOINER.split(text)):
        if place % 2 == 0 or any(name.startswith((clause + part).lstrip().casefold()) for name in names):
            clause += part
            continue
        yield from filter(None, [clause.strip()])
        clause = ""
    yield from filter(None, [clause.strip()])


def _condition(clause: str, pairs: PairTable, names: Names) -> Condition:
    by_name = {recorded.casefold(): pairs.by_name[name] for recorded, name in names if name in pairs.by_name}
    by_name |= {name.casefold(): column for name, column in pairs.by_name.items()}
    # A feature's own name may hold a sign, so each sign is tried as the comparison.
    if not (signs := list(_COMPARISON.finditer(clause))):
        raise MimicError(f"“{clause}” is not a condition. Write one such as “health < 20”, and join them with “and”.")
    for sign in signs:
        name = clause[: sign.start()].strip()
        test, text = _SIGN_OF[sign[0].lower()], clause[sign.end() :].strip()
        if (column := pairs.by_name.get(name, by_name.get(name.casefold()))) is not None:
            if text.lower() in POSITIONS and test in ("=", "!=") and _may_be_switch(column):
                return switched(column.feature, POSITIONS[text.lower()] == (test == "="))
            return comparison(column.feature, test, text)
        if found := find_sum(name, pairs.by_name, pairs.by_name):
            return comparison(Feature(found.name, Kind.NUMBER), test, text)
    name = clause[: signs[0].start()].strip()
    raise MimicError(f"There is no feature called “{name}”. {suggest(name, pairs.by_name)}")


def _may_be_switch(column: Column) -> bool:
    if not column.is_number:
        return column.feature.kind is Kind.BOOLEAN
    low, high, is_whole = column.limits
    return is_whole and low >= 0 and high <= 1


def switched(feature: Feature, is_on: bool) -> Condition:
    """That a boolean, or a number of only 0 and 1, is on or off."""
    if feature.kind is Kind.BOOLEAN:
        return OneOf(feature.name, (as_text(is_on),))
    return Range(feature.name, low=1.0) if is_on else Range(feature.name, high=1.0, closed=False)


def comparison(feature: Feature, sign: str, text: str) -> Condition:
    name = feature.name
    if text.lower() == "missing" and sign in ("=", "!=") and text not in feature.values:
        return OneOf(name, negated=sign == "!=", missing=sign == "=")
    if feature.kind is not Kind.NUMBER:
        values = {value.casefold(): value for value in feature.values} | {value: value for value in feature.values}
        if sign not in ("=", "!="):
            raise MimicError(f"“{name}” is not a number, so compare it with = or !=.")
        if (value := values.get(text, values.get(text.casefold()))) is None:
            raise MimicError(f"“{name}” is never “{text}”. {suggest(text, feature.values)}")
        return OneOf(name, (value,), negated=sign == "!=")
    if not math.isfinite(number := typed_number(text)) and (sign not in ("=", "!=") or math.isnan(number)):
        raise MimicError(f"“{name}” cannot be compared with “{text}”. Type a number, or write “{name} is missing”.")
    conditions: dict[str, Condition] = {
        "<": Range(name, high=number, closed=False),
        "<=": Range(name, high=number),
        ">": Range(name, low=math.nextafter(number, math.inf)),
        ">=": Range(name, low=number),
        "=": Range(name, number, number),
        "!=": OneOf(name, (as_text(number + 0.0),), negated=True),
    }
    return conditions[sign]
