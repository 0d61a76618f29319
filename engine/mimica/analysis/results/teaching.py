"""What a companion had been taught when it played, and how that differs from another's, in words."""

from collections.abc import Collection, Hashable
from typing import NamedTuple

import msgspec

from mimica.companion.config import CompanionConfig
from mimica.data.events import LogImported, Retrain
from mimica.data.wording import count, listing
from mimica.learners import LEARNERS
from mimica.session.change_log import ChangeLog


class TeachingKey(NamedTuple):
    """All that makes one companion play otherwise than another, apart from the player's pairs."""

    learner: str
    verdicts: tuple[Hashable, ...]
    rules: tuple[Hashable, ...]
    mutes: tuple[int, ...]
    settings: Hashable
    retrained: tuple[int, ...]
    """The verdicts whose pairs were trained on."""

    @staticmethod
    def of(config: CompanionConfig, learner: str) -> "TeachingKey":
        """A new name, a note, a pause rule and freezing change no answer, so they leave it the same."""
        mapping, settings = config.mapping, config.settings
        ignore = tuple(sorted(config.ignored_columns))
        derive = tuple(map(mapping.column_of, settings.derive))
        return TeachingKey(
            learner,
            tuple((each.id, each.reach) for each in config.recorded_verdicts),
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
        changes += [_more(more_pairs, "pair")] * bool(more_pairs)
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


def stages_at(
    change_log: ChangeLog, wanted: Collection[tuple[int, str]], character: str | None
) -> dict[tuple[int, str], Stage]:
    """The stage for each version and learner, in one pass over the change log."""
    log, stages, trainings = change_log.at(0), {}, 0
    for version, learner in sorted(wanted):
        for step, extent in change_log.steps[log.version : version]:
            log.apply(step, extent)
            trainings += isinstance(step, LogImported | Retrain)
        config = (log if log.removed == change_log.removed else log.without(change_log.removed)).config()
        config = config.for_character(character)
        stages[version, learner] = Stage(TeachingKey.of(config, learner), config.trained.pairs, trainings)
    return stages
