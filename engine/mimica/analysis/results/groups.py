"""Gathering the results: the player's own, and the companion's by the teaching that was in force.

Another learner, verdict, rule, mute or setting always makes another version of the companion. More of the player's
pairs do so when they came as a lesson: by an import or a retraining, or between two tries, where a try is a few
episodes with nothing new shown. Pairs that a game sends all the time do so only once they have grown by half.
A version keeps the pairs that it played with, whatever has been removed or put back since.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mimica.analysis.results.episodes import PlayedEpisode, played_episodes
from mimica.analysis.results.statistics import Interval, interval_of
from mimica.analysis.results.teaching import TeachingKey, stages_at, trainings_in
from mimica.analysis.timeline import Timeline
from mimica.companion import Companion
from mimica.companion.config import CompanionConfig
from mimica.data.schema import Floats, Ints
from mimica.learners import DEFAULT_LEARNER
from mimica.session.history import History
from mimica.util.errors import Progress, silent

GROWTH, SHORTEST_TRY = 1.5, 3


@dataclass(frozen=True, eq=False)
class Group:
    """Episodes that count together."""

    name: str
    detail: str
    episodes: list[PlayedEpisode]
    change: str = ""
    """For a version: what it had that the version before it had not."""
    taught: TeachingKey | None = None
    trained: dict[int, int] = field(default_factory=dict)
    """For a version: how far the recording went at the last training, by the episode's number."""

    @property
    def title(self) -> str:
        return f"{self.name}: {self.change}" if self.change else self.name

    @cached_property
    def outcomes(self) -> Floats:
        return np.array([each.outcome for each in self.episodes], float)

    @cached_property
    def mean(self) -> float:
        return float(self.outcomes.mean())

    @cached_property
    def interval(self) -> Interval | None:
        return interval_of(self.outcomes)

    @property
    def worst(self) -> PlayedEpisode:
        """Of equally bad ones, the latest."""
        return min(reversed(self.episodes), key=lambda each: each.outcome)


@dataclass(frozen=True, eq=False)
class Results:
    """A session's results in play. It is false if there are none."""

    player: Group | None = None
    mixed: Group | None = None
    """The episodes in which a person and a companion both acted. They are the result of neither."""
    versions: list[Group] = field(default_factory=list)
    """The companion's, with the one that played last at the end."""
    current: Group | None = None
    """The version that the companion is now, if that has played."""

    def __bool__(self) -> bool:
        return bool(self.player or self.mixed or self.versions)

    @property
    def latest(self) -> Group | None:
        return self.versions[-1] if self.versions else None

    @property
    def before(self) -> Group | None:
        """What to hold the latest against. A single episode says too little, so it is passed over for more."""
        earlier = self.versions[-2::-1]
        return next((each for each in earlier if len(each.episodes) > 1), earlier[0] if earlier else None)

    def listed(self, most: int) -> list[Group]:
        """The player's own, then at most so many versions from the latest back, then the mixed episodes."""
        return [each for each in (self.player, *self.versions[::-1][:most], self.mixed) if each]

    def version_of(self, config: CompanionConfig, learner: str) -> Group | None:
        """The version with this teaching that had learned the most of these pairs, and none beyond them."""
        taught = TeachingKey.of(config, learner)
        alike = (g for g in self.versions if g.taught == taught and min(g.trained.values()) <= config.trained.pairs)
        return max(alike, key=lambda group: min(group.trained.values()), default=None)


class _Played(NamedTuple):
    """An episode of the companion, with how much of the player's play it had learned."""

    episode: PlayedEpisode
    trained: int
    learned: int
    """How many of the `trained` pairs teach."""
    trainings: int


class _Version(NamedTuple):
    taught: TeachingKey
    played: list[_Played]
    is_try: bool

    def takes(self, learned: int, trainings: int) -> bool:
        """Whether a companion that has learned this many pairs, after so many trainings, counts as this version."""
        first, last = self.played[0].learned, self.played[-1]
        has_drifted = not self.is_try and trainings == last.trainings and first < learned < GROWTH * first
        return has_drifted or learned in (first, last.learned)


def results_in_play(
    history: History, companion: Companion, timeline: Timeline, learner: str | None, progress: Progress = silent
) -> Results:
    """Gather a session's results. `companion` and `learner` say which version is the current one.

    With no `learner`, that is the one that played last.
    """
    if not (episodes := played_episodes(timeline.outcomes, companion, timeline)):
        return Results()
    shown = np.concatenate([[0], companion.as_sent.teaches().cumsum()])
    models, logged = dict[int, tuple[int, str]](), defaultdict[str | None, list[PlayedEpisode]](list)
    for episode in (each for each in episodes if each.whose == "companion"):
        progress("Gathering the results", episode.number / len(history.outcomes))
        asked = episode.rows[timeline.is_decision[episode.rows]]
        # An episode in which the teaching changed goes by its middle.
        if len(asked) and (decided := timeline.decided(int(asked[len(asked) // 2]))):
            models[episode.number] = decided.model, decided.learner
        else:
            logged[timeline.log_of(max(episode.at - 1, 0))].append(episode)
    stages = stages_at(history, set(models.values()), companion.config)
    alike = defaultdict[TeachingKey, list[_Played]](list)
    for episode in (each for each in episodes if each.number in models):
        taught, trained, trainings, more_pairs = stages[models[episode.number]]
        learned = int(shown.take(companion.rows.before(trained), mode="clip")) + more_pairs
        alike[taught].append(_Played(episode, trained, learned, trainings))
    versions = [each for taught, played in alike.items() for each in _by_pairs(taught, played, shown)]
    versions.sort(key=lambda each: each.played[0].episode.number)
    groups = list(_named(versions))
    learner = learner or (models[max(models)][1] if models else DEFAULT_LEARNER)
    now, learned = TeachingKey.of(companion.config, learner), int(shown.take(companion.trained_count, mode="clip"))
    trainings = trainings_in(history.change_log.steps)
    own_versions = ((group, each) for group, each in zip(groups, versions, strict=True) if each.taught == now)
    current = [group for group, each in own_versions if each.takes(learned, trainings)]
    for log, own in logged.items():
        groups.append(Group(f"The companion in {log}" if log else "The game's own companion", NOT_ASKED, own))
    player, mixed = ([each for each in episodes if each.whose == whose] for whose in ("player", "mixed"))
    return Results(
        Group("The player", "Played by a person, or a script in their place", player) if player else None,
        Group("Both played", "Counted for neither the player nor the companion", mixed) if mixed else None,
        sorted(groups, key=lambda group: group.episodes[-1].number),
        current[-1] if current else None,
    )


NOT_ASKED = "Its answers did not come from this session, so what it was taught is unknown"


def _by_pairs(taught: TeachingKey, played: list[_Played], shown: Ints) -> list[_Version]:
    """Split the episodes of one teaching by the pairs that had been learned. `shown` counts those up to each row."""
    versions: list[_Version] = []
    for learned, same in itertools.groupby(played, lambda each: each.learned):
        run = list(same)
        quiet = itertools.groupby(shown.take([(e.episode.began, e.episode.at) for e in run], mode="clip").tolist())
        is_try = any(began == ended and len(list(own)) >= SHORTEST_TRY for (began, ended), own in quiet)
        if same_pairs := [each for each in versions if each.played[0].learned == each.played[-1].learned == learned]:
            same_pairs[-1].played.extend(run)
        elif versions and not is_try and versions[-1].takes(learned, run[0].trainings):
            versions[-1].played.extend(run)
        else:
            versions.append(_Version(taught, run, is_try))
    return versions


def _named(versions: list[_Version]) -> Iterator[Group]:
    for place, (taught, played, _) in enumerate(versions):
        least, most, before = played[0].learned, played[-1].learned, versions[place - 1]
        change = taught.change_words(before.taught, least - before.played[0].learned) if place else ""
        trained = {each.episode.number: each.trained for each in played}
        episodes = [each.episode for each in played]
        yield Group(f"Version {place + 1}", taught.words(least, most), episodes, change, taught, trained)
