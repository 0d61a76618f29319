"""What a companion had been taught when it played, and how that differs from another's, in words."""

from collections.abc import Collection, Hashable, Iterable
from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np

from mimica.companion.config import CompanionConfig
from mimica.data.characters import OwnRows, with_characters
from mimica.data.events import Extent, LogImported, Retrain, Step
from mimica.data.schema import Ints
from mimica.data.spans import spans_as_stored
from mimica.data.wording import count, listing
from mimica.learners import LEARNERS
from mimica.session.change_log import ChangeLog
from mimica.session.history import History


class TeachingKey(NamedTuple):
    """All that makes one companion play otherwise than another, apart from the player's pairs."""

    learner: str
    verdicts: tuple[Hashable, ...]
    rules: tuple[Hashable, ...]
    mutes: tuple[int, ...]
    settings: Hashable
    retrained: tuple[int, ...]
    """The verdicts whose pairs were trained on."""
    other_pairs: frozenset[int] = frozenset()
    """The edges of the runs of pairs that it had and that are removed now, or that it lacked and that are back."""

    @staticmethod
    def of(config: CompanionConfig, learner: str) -> "TeachingKey":
        """A new name, a note, a pause rule and freezing change no answer, so they leave it the same."""
        mapping, settings = config.mapping, config.settings
        ignore = tuple(sorted(config.ignored_columns))
        derive = tuple(map(mapping.column_of, settings.derive))
        return TeachingKey(
            learner,
            tuple((each.id, each.barred, each.wanted, each.reach) for each in config.recorded_verdicts),
            tuple((each.kind, each.action, each.when) for each in config.recorded_rules if each.affects_answers),
            tuple(each.id for each in config.mutes),
            (
                msgspec.structs.replace(settings, frozen=False, ignore=ignore, derive=derive),
                msgspec.structs.replace(mapping, names=(), action_names=()),
            ),
            config.trained_verdicts,
        )

    @property
    def title(self) -> str:
        return LEARNERS[self.learner].title if self.learner in LEARNERS else self.learner

    @property
    def _lists(self) -> dict[str, tuple[Hashable, ...]]:
        return {"verdict": self.verdicts, "rule": self.rules, "mute": self.mutes}

    def words(self, least: int, most: int) -> str:
        """As in "Decision tree, 300 pairs, 2 verdicts", given the fewest and the most pairs that it had learned."""
        pairs = f"{least:,} to " * (least != most) + count(most, "pair")
        return ", ".join([self.title, pairs, *(count(len(ids), noun) for noun, ids in self._lists.items() if ids)])

    def change_words(self, before: "TeachingKey", more_pairs: int) -> str:
        """As in "2 more verdicts and 40 more pairs"."""
        changes = [self.title] * (self.learner != before.learner)
        for (noun, ids), old in zip(self._lists.items(), before._lists.values(), strict=True):
            if len(ids) != len(old):
                changes.append(_more(len(ids) - len(old), noun) if old else count(len(ids), noun))
            elif ids != old:
                changes.append(f"other {noun}s")
        changes += ["other settings"] * (self.settings != before.settings)
        changes += (
            [_more(more_pairs, "pair")] if more_pairs else ["other pairs"] * (self.other_pairs != before.other_pairs)
        )
        return listing(changes) or "retrained"


def _more(n: int, noun: str) -> str:
    return count(abs(n), f"{'more' if n > 0 else 'fewer'} {noun}")


class Stage(NamedTuple):
    """The companion at one version of the change log."""

    taught: TeachingKey
    trained: int
    """How far the recording went at its last training."""
    trainings: int
    """How often the designer had imported a log or asked for a retraining."""
    more_pairs: int
    """How many more pairs it had learned than there now are up to `trained`, since logs were removed or put back."""


def trainings_in(steps: Iterable[tuple[Step, Extent]]) -> int:
    return sum(isinstance(step, LogImported | Retrain) for step, _ in steps)


def stages_at(
    history: History, wanted: Collection[tuple[int, str]], now: CompanionConfig
) -> dict[tuple[int, str], Stage]:
    """The stage of `now`'s character for each version and learner, in one pass over the change log."""
    change_log = history.change_log
    log, stages, trainings = change_log.at(0), {}, 0

    @cache
    def teaching_rows() -> Ints:
        pairs = with_characters(history.recording.whole.pairs(), now.mapping)
        rows, own = np.flatnonzero(pairs.teaches()), OwnRows.of(pairs, now.character).rows
        return rows if own is None else np.intersect1d(rows, own)

    def learned_by(own: ChangeLog) -> tuple[int, frozenset[int]]:
        """How many pairs, and the edges of their runs among all those that were ever stored."""
        spans = teaching_rows().searchsorted(spans_as_stored(((0, own.config().trained.pairs),), own.removed.rows))
        edges, times = np.unique(spans, return_counts=True)
        return int(np.diff(spans).sum()), frozenset(edges[times % 2 == 1].tolist())

    for version, learner in sorted(wanted):
        trainings += trainings_in(steps := change_log.steps[log.version : version])
        for step, extent in steps:
            log.apply(step, extent)
        shown = log if log.removed == change_log.removed else log.without(change_log.removed)
        config = shown.config().for_character(now.character)
        taught, more = TeachingKey.of(config, learner), 0
        if log.removed.rows != shown.removed.rows:
            (had, edges), (has, edges_now) = learned_by(log), learned_by(shown)
            taught, more = taught._replace(other_pairs=edges ^ edges_now), had - has
        stages[version, learner] = Stage(taught, config.trained.pairs, trainings, more)
    return stages
