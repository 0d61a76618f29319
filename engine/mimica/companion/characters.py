"""Every character's companion at one point in a session."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from mimica.companion.companion import Companion
from mimica.companion.config import CompanionConfig
from mimica.companion.fit_cache import FitCache
from mimica.data.characters import SHARED, character_counts
from mimica.data.labels import recorded_by_name
from mimica.data.pair_table import PairTable


@dataclass(frozen=True, eq=False)
class Companions:
    """A companion for each character. One with no pairs of its own uses the models of the shared pairs."""

    config: CompanionConfig
    """With the teaching of them all."""
    _by_name: dict[str, Companion]

    @staticmethod
    def of(config: CompanionConfig, trained: PairTable, fitted: FitCache) -> "Companions":
        names = [SHARED, *character_counts(trained, config.mapping), *config.characters]
        return Companions(config, {name: Companion(config.for_character(name), trained, fitted) for name in names})

    def __getitem__(self, character: str) -> Companion:
        return self._by_name.get(character) or self._by_name[SHARED]

    def __iter__(self) -> Iterator[Companion]:
        return iter(self._by_name.values())

    @property
    def names(self) -> list[str]:
        return list(filter(None, self._by_name))

    @cached_property
    def actions_by_given_name(self) -> dict[str, str]:
        """The recorded action that each given name stands for. One that any character recorded stands for itself."""
        if not (names := self.config.mapping.action_names):
            return {}
        return recorded_by_name(names, {action for each in self for action in each.for_part("").recorded.actions})

    def with_config(self, config: CompanionConfig) -> "Companions":
        """As `Companion.with_config`. A character's first verdict so holds at once, with no training."""

        def changed(name: str) -> Companion:
            own, now = config.for_character(name), self[name]
            return now.with_config(own if own.character == now.config.character else replace(own, character=SHARED))

        return Companions(config, {name: changed(name) for name in dict.fromkeys([*self._by_name, *config.characters])})

    def train(self, learners: Iterable[str]) -> None:
        learners = list(learners)
        for companion in self:
            companion.train(others=learners)

    def is_trained(self, learner: str) -> bool:
        return all(companion.is_trained(learner) for companion in self)
