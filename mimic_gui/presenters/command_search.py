"""Which commands match what was typed into the search, best first."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

FILLER = frozenset(
    {"a", "an", "the", "to", "of", "for", "in", "on", "my", "i", "it", "its", "this", "how", "do", "can", "is", "as"}
)
"""These decide nothing, except between commands that match the other words alike."""
ALIKE = (
    ("remove", "delete", "erase"),
    ("previous", "back", "last"),
    ("enlarge", "maximise", "maximize", "bigger", "expand"),
    ("settings", "options", "preferences"),
    ("picture", "image", "screenshot"),
    ("neighbours", "neighbors", "knn"),
    ("companion", "bot", "ai", "npc", "agent", "model"),
    ("pair", "row", "frame", "moment"),
    ("feature", "column", "input", "variable"),
    ("log", "file", "recording", "data"),
    ("find", "search", "filter"),
    ("save", "export", "write"),
    ("colours", "colors", "theme"),
    ("edit", "change"),
)
"""Any word of a group finds the others."""
IN_TITLE, IN_OTHER_WORDS, IN_TIP = 4, 3, 1.5
BY_START, BY_ALIKE, BY_SPELLING = 0.8, 0.6, 0.4


class Searchable(NamedTuple):
    """What a command can be found by."""

    title: str
    other_words: str
    tip: str
    keys: tuple[str, ...]
    is_enabled: bool


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(ing|ed|es|e|(?<!s)s)$", "", word)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", text.casefold()))


def _stems(text: str) -> set[str]:
    return {form for word in _words(text) for form in (word, _stem(word))}


def _readings(word: str, known: set[str]) -> dict[str, float]:
    """The known words that a typed one may mean, each with how surely."""
    stem = _stem(word)
    found = {_stem(other): BY_ALIKE for group in ALIKE if stem in map(_stem, group) for other in group}
    found |= {each: BY_START for each in known if each.startswith(word)}
    found |= {stem: 1} if stem in known else {}
    return found or dict.fromkeys(get_close_matches(word, known, cutoff=0.75), BY_SPELLING)


def find_commands(typed: str, commands: Sequence[Searchable]) -> list[int]:
    """The places of the commands that have the typed key, or else as many of the typed words as any command has."""
    if not typed.strip():
        return sorted(range(len(commands)), key=lambda place: not commands[place].is_enabled)
    chord = typed.casefold().replace(" ", "")
    by_key = [place for place, each in enumerate(commands) if chord in map(str.casefold, each.keys)]
    if by_key and "+" in chord:
        return by_key
    fields = [
        ((_stems(each.title), IN_TITLE), (_stems(each.other_words), IN_OTHER_WORDS), (_stems(each.tip), IN_TIP))
        for each in commands
    ]
    known = {word for each in fields for words, _ in each for word in words}
    words = _words(typed)
    wanted = [_readings(word, known) for word in [word for word in words if word not in FILLER] or words]
    scores = [
        [
            max((weight * sure for has, weight in each for word, sure in readings.items() if word in has), default=0)
            for readings in wanted
        ]
        for each in fields
    ]
    matched = [sum(map(bool, each)) for each in scores]
    most = max(matched, default=0)

    def rank(place: int) -> tuple[bool, float, bool, int]:
        title = _words(commands[place].title)
        return title != words, -sum(scores[place]), not commands[place].is_enabled, len(set(title) ^ set(words))

    by_words = sorted((place for place, count in enumerate(matched) if count == most > 0), key=rank)
    return list(dict.fromkeys([*by_key, *by_words]))
