"""Telling from their names which features are positions, and of what."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_AXES = (("col", "row"), ("column", "row"), ("lon", "lat"), ("lng", "lat"), ("longitude", "latitude"))
_PLACE = re.compile(r"pos|positions?|loc|locations?|coord|coords|coordinates?|cent(er|re)|translation|origin")
_FILLER = re.compile(r"world|global|transform|grid|tile|cell|map|screen|current|cur|state|obs|observation|of|the|is")
_RELATIVE = re.compile(r"rel|relative|offset|delta|diff|d|to|from|dist|distance")
_NO_PLACE = re.compile(
    r"v|a|vel\w*|\w*velocity|speed|spd|acc|accel\w*|rot|rotation|ang|angle|angular|euler|quat\w*|gyro|dir|direction"
    r"|heading|facing|forward|normal|look|aim|scale|size|dim|dims|dimensions?|extents?|bounds?|min|max|abs|force"
    r"|gravity|wind|input|stick|joystick|axis|move|movement|motion|action|next|prev|previous|count|num"
)
_OWN = re.compile(r"(player|self|own|me|my|agent|hero|avatar|character|p)( [01])?|")
_OTHER = re.compile(r"enem|foe|opponent|target|goal|ball|food|coin|item|pickup|obstacle|bullet|nearest|closest|mouse")
_THERE = re.compile(r"alive|living|active|visible|exists?|present|valid|seen|detected|spawned|has")
_GONE = re.compile(r"dead|gone|eaten|destroyed|collected|hidden")


class Thing(NamedTuple):
    """Something whose position the state gives."""

    name: str
    """As in "ghost 2". Empty for a plain x and y."""
    x: str
    y: str
    z: str | None = None
    is_relative: bool = False
    """Its numbers are measured from the one who acts."""
    counts_down: bool = False
    """Its second number is a row, and rows are counted from the top."""

    @property
    def kind(self) -> str:
        return " ".join(word for word in self.name.split() if not word.isdigit()) or "point"

    @property
    def number(self) -> str:
        return ".".join(word for word in self.name.split() if word.isdigit())


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _twins(name: str, names: dict[str, None]) -> Iterator[tuple[list[str], str, str | None, bool]]:
    """If a feature is the first number of a point: the rest of its words, the next two, and whether they are rows."""
    for found in _WORD.finditer(name):
        before, word, after = name[: found.start()], found[0], name[found.end() :]
        for across, up in _AXES:
            spelt = up.upper() if word.isupper() else up.title() if word.istitle() else up
            if word.lower() == across and before + spelt + after in names:
                yield _words(f"{before} {after}"), before + spelt + after, None, up == "row"
        # The letter may be run together with a word, as in "posx" and "xpos".
        for place in {found.start(), found.end() - 1}:
            start, end = name[:place], name[place + 1 :]
            is_indexed = word == "0" and not _words(end) and any(map(_PLACE.fullmatch, _words(start)))
            if letters := "123" if is_indexed else {"x": "yzw", "X": "YZW"}.get(name[place]):
                y, z, w = (twin if (twin := start + letter + end) in names else None for letter in letters)
                if (second := y or z) and not w:
                    yield _words(f"{start} {end}"), second, z if y else None, False


def _split_off_place(word: str) -> list[str]:
    """As "ghostpos" is "ghost" and "pos"."""
    found = re.fullmatch(r"(.{3,}?)(position|pos|coord)", word)
    return list(found.groups()) if found else [word]


@functools.lru_cache(maxsize=8)
def things_in(numbers: tuple[str, ...]) -> tuple[Thing, ...]:
    """Everything that has a position among features of these names."""
    names, found = dict.fromkeys(numbers), list[Thing]()
    for name in numbers:
        for joined, y, z, counts_down in _twins(name, names):
            words = [part for word in joined for part in _split_off_place(word)]
            if any(map(_NO_PLACE.fullmatch, words)):
                continue
            own = [word for word in words if not any(each.fullmatch(word) for each in (_PLACE, _FILLER, _RELATIVE))]
            if is_relative := any(map(_RELATIVE.fullmatch, words)):
                own = [word for word in own if not _OWN.fullmatch(word)]
            found.append(Thing(" ".join(own), name, y, z, is_relative, counts_down))
            break
    # A plain dx is a speed, and so is ball_dx beside ball_x.
    placed = {"", *(thing.name for thing in found if not thing.is_relative)}
    return tuple(thing for thing in found if not (thing.is_relative and thing.name in placed))


def likely_actor(things: tuple[Thing, ...]) -> Thing | None:
    """The one who acts: by its name, or else the first that is neither one of several nor plainly something else."""
    placed = [thing for thing in things if not thing.is_relative]
    named = (thing for thing in placed if _OWN.fullmatch(thing.name))
    single = (thing for thing in placed if not (thing.number or _OTHER.search(thing.name)))
    return next(named, None) or next(single, None)


def presence_flags(names: tuple[str, ...]) -> dict[frozenset[str], tuple[str, bool]]:
    """Features such as "ghost1_alive", each with the value that means it is there, by `flag_key` of its thing."""
    flags = {}
    for name in names:
        words = _words(name)
        if said := [word for word in words if _THERE.fullmatch(word) or _GONE.fullmatch(word)]:
            rest = " ".join(word for word in words if word not in said and not _FILLER.fullmatch(word))
            flags[flag_key(rest)] = name, bool(_THERE.fullmatch(said[0]))
    return flags


def flag_key(name: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in name.split())
