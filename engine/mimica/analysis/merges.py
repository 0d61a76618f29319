"""Finding features and actions that may be one under two names, and previewing what merging them would do."""

import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from mimica.analysis.missing_features import LatestPlay
from mimica.analysis.preview import affordable_rows
from mimica.analysis.timeline import Timeline, TimelineBuilder, timeline_of
from mimica.companion.companion import Companion
from mimica.data.actions import split_keys
from mimica.data.column_names import folded
from mimica.data.events import Directive, MappingChange, Rule
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Ints, Mask
from mimica.data.wording import change_words, count, quoted_listing, rule_words
from mimica.readers.merge_choices import LikelyMerge, mergeable_values
from mimica.session.history import History
from mimica.util.errors import Progress, silent

SHORTEST_WORD, SHORTEST_TO_SWAP_A_LETTER = 4, 6
"""Shorter words differ by a letter too often: "N" and "NE", or "Walk" and "Talk"."""
RARE = 0.25
"""A spelling with less than this share of the other's rows looks like a slip."""


def likely_merges(companion: Companion, history: History, timeline: Timeline | None = None) -> list[LikelyMerge]:
    """The features that stop as a like one starts, and then the actions that look like a misspelling of another.

    They are every character's, whichever the companion is. Its `timeline`, if at hand, saves making one.
    """
    config, each_character = companion.config, [companion]
    if characters := list(filter(None, history.characters(config.mapping))):
        # Each by itself, since one character's feature may well stop where another's starts.
        each_character, timeline = [companion.with_config(config.for_character(name)) for name in characters], None
    whole = companion.with_config(config.for_character(None)) if characters else companion
    found = (
        merge
        for each in each_character
        for merge in _renamed_features(timeline or timeline_of(each, history))
        if not _is_only_anothers(merge.old, each.config.character, whole.whole)
    )
    return [*dict.fromkeys(found), *_misspelt_actions(whole)]


def _is_only_anothers(feature: str, character: str | None, pairs: PairTable) -> bool:
    """Whether other characters send a feature that this one has only from shared play."""
    if pairs.character is None or feature not in pairs.by_name:
        return False
    senders = pairs.character.take(np.flatnonzero(~pairs.by_name[feature].missing())).seen
    return bool(senders) and character not in senders


def _renamed_features(timeline: Timeline) -> list[LikelyMerge]:
    played, derived = timeline.played, {each.name for each in timeline.derived}
    if not len(played) or all(column.value(0) is not None for column in played.columns if column.name not in derived):
        return []
    latest, ends = LatestPlay(timeline), [len(played) - 1, *timeline.decision_rows[-1:].tolist()]
    absent = (c.name for c in played.columns if c.name not in derived and any(c.value(row) is None for row in ends))
    lost = sorted(filter(None, map(latest.lost, absent)), key=lambda each: -each.likeness)
    best = {each.replacement: each.feature for each in reversed(lost) if each.replacement and each.likeness}
    return [LikelyMerge(old, new) for new, old in reversed(best.items())]


def _misspelt_actions(companion: Companion) -> Iterator[LikelyMerge]:
    layout, pairs = companion.layout, companion.for_part("").recorded
    parts = mergeable_values(layout)
    if layout.is_plain:
        groups = [(None, pairs.action.seen)]
    else:
        places = dict.fromkeys(part.place for part in parts)
        groups = [(at, tuple(v for part, own in parts.items() if part.place == at for v in own)) for at in places]  # type: ignore[misc]

    def rows_with(value: str, place: int | None) -> Ints:
        has = (
            text == value if place is None else value in split_keys(layout.cells(text)[place]) for text in pairs.actions
        )
        return np.flatnonzero(pairs.action.map_codes(has, False, np.bool_))

    for place, values in groups:
        for first, second in _close_spellings(values):
            (old, own), (new, other) = sorted(
                ((v, rows_with(v, place)) for v in (first, second)), key=lambda e: len(e[1])
            )
            if not len(own):
                continue
            is_rare, is_apart = len(own) < RARE * len(other), own[-1] < other[0] or other[-1] < own[0]
            if is_rare or is_apart or _plain(old) == _plain(new):
                # A letter is more often left out than put in. Failing that, the first spelling is kept.
                is_right = not is_rare and (len(_plain(old)), -own[0]) > (len(_plain(new)), -other[0])
                yield LikelyMerge(*((new, old) if is_right else (old, new)), is_action=True)


def _plain(text: str) -> str:
    return folded(unicodedata.normalize("NFKC", text))


@lru_cache(maxsize=32)
def _close_spellings(texts: tuple[str, ...]) -> list[tuple[str, str]]:
    """The pairs that differ only in letter case and spaces, or by one slip in one word."""
    by_shorter: dict[str, dict[str, None]] = {}
    for text in texts:
        plain = _plain(text)
        for key in (plain, *(plain[:at] + plain[at + 1 :] for at in range(len(plain)) if plain[at].isalpha())):
            by_shorter.setdefault(key, {})[text] = None
    pairs = dict.fromkeys(pair for same in by_shorter.values() for pair in itertools.combinations(same, 2))
    return [(a, b) for a, b in pairs if _plain(a) == _plain(b) or _is_a_slip(a, b)]


def _is_a_slip(first: str, second: str) -> bool:
    words = [
        re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()) for text in (first, second)
    ]
    if (
        len(words[0]) != len(words[1])
        or len(odd := [each for each in zip(*words, strict=True) if each[0] != each[1]]) != 1
    ):
        return False
    a, b = odd[0]
    swaps_a_letter = len(a) == len(b) and sorted(a) != sorted(b)
    is_one_slip = not swaps_a_letter or sum(x != y for x, y in zip(a, b, strict=True)) == 1
    return is_one_slip and max(len(a), len(b)) >= (SHORTEST_TO_SWAP_A_LETTER if swaps_a_letter else SHORTEST_WORD)


class MergePreview(NamedTuple):
    """What a choice of columns would do, above all one that merges."""

    sentences: list[str]
    asked: int = 0
    changed: int = 0
    """At how many of the `asked` moments it would act otherwise, apart from an action's name."""
    following: tuple[int, ...] = ()
    """The ids of the verdicts and rules that would be reworded."""
    conflicting: int = 0
    """How many pairs have different values for two features that become one."""

    def as_json(self) -> dict[str, Any]:
        fields = {name: value for name, value in self._asdict().items() if name != "sentences"}
        return fields | {"says": self.sentences}


def preview_merge(
    companion: Companion,
    acting: Sequence[Companion],
    history: History,
    change: MappingChange,
    learner: str,
    progress: Progress = silent,
) -> MergePreview:
    """`companion` has all the pairs and teaching, and `acting` are the companions of each character."""
    after = companion.with_change(change)
    sentences, conflicting = _sizes(companion, after)
    was = {each.id: _names_in(each) for each in companion.config.directives}
    following = [each for each in after.config.directives if was.get(each.id) != _names_in(each)]
    if following:
        words = [rule_words(e, after.label) if isinstance(e, Rule) else change_words(e, after.label) for e in following]
        reads = quoted_listing(words, most=3)
        sentences.append(f"{len(following):,} of your verdicts and rules will follow, as {reads}.")
    differs = np.concatenate([_differs(each, history, change, learner, progress) for each in acting])
    if asked := len(differs):
        # A shared pair is a decision of every character.
        among = count(asked, "recorded moment") if len(acting) == 1 else f"its characters' {count(asked, 'decision')}"
        sentences.append(f"Once retrained, it acts differently at {int(differs.sum()):,} of {among}.")
    return MergePreview(sentences, asked, int(differs.sum()), tuple(each.id for each in following), conflicting)


def _names_in(directive: Directive) -> object:
    return directive.actions_named, directive.condition_lists


def _sizes(before: Companion, after: Companion) -> tuple[list[str], int]:
    """A sentence for each feature and action that goes, and how many pairs lose a value."""
    sentences, conflicting, mapping = [], np.zeros(len(before.whole), bool), after.config.mapping
    for name, column in before.whole.by_name.items():
        kept = mapping.name_of(before.config.mapping.column_of(name))
        if kept != name and (other := before.whole.by_name.get(kept)) is not None:
            has, both = ~column.missing(), ~column.missing() & ~other.missing()
            differs = both & (column.coerced(other.feature).data != other.data)
            conflicting |= differs
            sizes = f"{count(int(has.sum()), 'pair')} with “{name}” and {int((~other.missing()).sum()):,} with “{kept}”"
            lost = f" {int(differs.sum()):,} have both, with different values, and “{kept}” is kept."
            sentences.append(f"{sizes} will share one feature, “{kept}”.{lost if differs.any() else ''}")
    for merge in mapping.merged_actions:
        if merge not in before.config.mapping.merged_actions:
            moved = sum(n for text, n in before.whole.action_counts().items() if merge.applied_to(text) != text)
            sentences.append(
                f"“{merge.old}” becomes “{merge.new}” in {count(moved, 'pair')}, and in the answers that a game gets."
            )
    return sentences, int(conflicting.sum())


def _differs(before: Companion, history: History, change: MappingChange, learner: str, progress: Progress) -> Mask:
    """For each moment that is asked, whether any part of the answer changes by more than its name."""
    after, builder = before.with_change(change), TimelineBuilder()
    if (after.layout.output_names, after.pair_count) != (before.layout.output_names, before.pair_count):
        return np.zeros(0, bool)
    most = min(each.row_budget(learner, progress) for each in before.outputs)
    rows = affordable_rows(builder.build(before, history, ()), most)

    def answers(companion: Companion) -> Column:
        companion.model(learner, progress)
        timeline = builder.build(companion, history, companion.derived(learner))
        return timeline.answers_with_progress(companion, learner, rows, progress)

    differs = np.zeros(len(rows), bool)
    for was, now in zip(map(answers, before.outputs), map(answers, after.outputs), strict=True):
        differs |= now.differs_from(
            was.recoded(now.feature, list(map(change.mapping.merged_action, was.feature.values)))
        )
    return differs
