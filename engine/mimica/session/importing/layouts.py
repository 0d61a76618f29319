"""Checking logs whose values go by position, which cannot be matched with another's when their number differs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from mimica.data.events import LogImported
from mimica.data.wording import count, listing
from mimica.util.errors import MimicError

_UNNAMED = {"obs_": "observation", "action_": "action value", "column ": "column"}
"""How the readers of recordings, and of tables with no header, begin their columns' names."""
_NUMBERED = re.compile(r"(obs_|action_|column |.+\.)(?:[0-9]+|(?<=\.)[xyzw])")


def _lengths(names: Iterable[str]) -> Counter[str]:
    """How many numbered columns there are of each stem."""
    return Counter(match[1] for name in set(names) if (match := _NUMBERED.fullmatch(name)))


def require_same_layout(name: str, columns: Iterable[str], other: str, others: Iterable[str]) -> None:
    """Refuse a log that has no names for its values, if it has another number of them than `other` has."""
    columns = set(columns)
    own, known = _lengths(columns), _lengths(others)
    if sum(own[stem] for stem in _UNNAMED) < len(columns):
        return
    for stem, noun in _UNNAMED.items():
        if own[stem] and known[stem] and own[stem] != known[stem]:
            raise MimicError(
                f"{name} has {count(own[stem], noun)} where {other} has {known[stem]:,}. They have no names, so "
                "there is no telling which is which. Open it in a session of its own."
            )


def sensor_warnings(name: str, sensors: Sequence[str], imports: Sequence[LogImported]) -> list[str]:
    """A warning if a recording's sensors are not those of the first that named its own."""
    first = next((each for each in imports if each.sensors), None)
    if not (sensors and first) or first.sensors == tuple(sensors):
        return []
    return [
        f"{name} has the sensors {listing(sensors, most=5)} where {first.name} has {listing(first.sensors, most=5)}, "
        "and their values were matched by position. If they measure other things, open the recordings separately."
    ]


def layout_warnings(name: str, columns: Iterable[str], others: Iterable[str]) -> list[str]:
    """A warning for each named vector whose length is not that of the earlier pairs."""
    own, known = _lengths(columns), _lengths(others)
    return [
        f"“{stem[:-1]}” has {count(length, 'value')} in {name} but {known[stem]:,} in earlier pairs, and they were "
        "matched by position. If their order has changed, open the logs separately."
        for stem, length in own.items()
        if known[stem] not in (0, length)
    ]
