"""Short names for weighted sums, whose formulas would fill a sentence or a card."""

import re
from collections.abc import Collection, Iterable, Mapping

from mimica.data.derived import DerivedFeature

LONGEST_FORMULA = 28
"""In letters. A formula that is no longer is its own short name."""


def short_names(sums: Iterable[DerivedFeature], ignored: Collection[str] = ()) -> dict[str, str]:
    """What to call each sum, by its full name: its title, or else "adjusted height" after its first term.

    A sum of an ignored column keeps its formula, which is how a copied picture knows to hide its value.
    """
    names, by_first_term = dict[str, str](), dict[str, list[str]]()
    for each in sums:
        is_private = any(part in ignored for part in each.of)
        names[each.name] = each.name if is_private else each.title or each.formula
        if not (is_private or each.title or each.is_difference) and len(each.formula) > LONGEST_FORMULA:
            by_first_term.setdefault(each.of[0], []).append(each.name)
    for first, alike in by_first_term.items():
        for number, name in enumerate(alike, 1):
            names[name] = f"adjusted {first}" + f" #{number}" * (len(alike) > 1)
    return names


def shortened(text: str, names: Mapping[str, str]) -> str:
    """The text with each sum's short name in place of its full one. Part of a longer formula is left alone."""
    if not names:
        return text
    any_name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?<![+−×] )(?:{any_name})(?!\w| [+−] )", lambda found: names[found[0]], text)
