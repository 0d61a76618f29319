"""The log of every step that altered a companion, with undo and redo."""

import copy
from collections.abc import Iterator
from dataclasses import replace

import msgspec

from mimica.companion.config import CompanionConfig
from mimica.data.events import (
    Change,
    DefaultIgnores,
    Extent,
    LogImported,
    MappingChange,
    Merge,
    ModelUpdated,
    Mute,
    Redo,
    Retrain,
    Rule,
    SettingsChange,
    Step,
    Undo,
    Verdict,
    parts_of,
)
from mimica.data.lists import numbered_names


class ChangeLog:
    """A session's steps in order, from which the config at any version is worked out."""

    def __init__(self) -> None:
        self.steps: list[tuple[Step, Extent]] = []
        """Each step, with how far the recording went when it was taken."""
        self.imports: list[LogImported] = []
        self.changes: dict[int, Change] = {}
        self.undoable: list[int] = []
        self.redoable: list[int] = []
        self.lists: dict[str, int] = {}
        """As `Recording.lists`. Teaching follows a list's new names from the first training that has them."""
        self._changes_with_ignores: set[int] = set()
        """The changes that take their `DefaultIgnores` steps with them when they are undone."""
        self._config_cache: dict[str, tuple[int, int, CompanionConfig]] = {}
        """By character: a number of steps, the last change in force among them, and what they come to."""

    def copy(self) -> "ChangeLog":
        other = ChangeLog()
        other.__dict__ = {name: copy.copy(value) for name, value in self.__dict__.items()}
        return other

    @property
    def version(self) -> int:
        return len(self.steps)

    @property
    def next_id(self) -> int:
        return max(self.changes, default=0) + 1

    def at(self, version: int) -> "ChangeLog":
        earlier = ChangeLog()
        earlier.lists = dict(self.lists)
        for step, extent in self.steps[:version]:
            earlier.apply(step, extent)
        return earlier

    def with_step(self, step: Step, extent: Extent) -> "ChangeLog":
        other = self.copy()
        other.apply(step, extent)
        return other

    def apply(self, step: Step, extent: Extent) -> None:
        self.steps.append((step, extent))
        if isinstance(step, DefaultIgnores) and step.change is not None:
            self._changes_with_ignores.add(step.change)
        elif isinstance(step, LogImported | ModelUpdated) and self._changes_with_ignores:
            # Undo does not unlearn these pairs, and the columns must not be learned from with them.
            self._changes_with_ignores.difference_update(self.undoable)
        if isinstance(step, Undo | Redo) or (isinstance(step, Change) and step.id in self._changes_with_ignores):
            self._config_cache = {}
        if isinstance(step, Undo):
            _move(step.change, self.undoable, self.redoable)
        elif isinstance(step, Redo):
            _move(step.change, self.redoable, self.undoable)
        elif isinstance(step, LogImported):
            self.imports.append(step)
        elif isinstance(step, Change):
            self.changes[step.id] = step
            self.undoable.append(step.id)
            self.redoable.clear()

    def in_force(self, first: int = 0) -> Iterator[tuple[Step, Extent]]:
        """The steps from one place on, without those that are undone, and with each merge's changes in its place."""
        active = set(self.undoable)
        lapsed = self._changes_with_ignores - active
        for step, extent in self.steps[first:]:
            is_undone = isinstance(step, Change) and step.id not in active
            if not (is_undone or (isinstance(step, DefaultIgnores) and step.change in lapsed)):
                yield from ((part, extent) for part in parts_of(step))

    def config(self, character: str = "") -> CompanionConfig:
        """What is in force for one character's companion, or with none, for the session's usual one.

        It is built on from the last one that was asked for, unless something was undone or redone since.
        """
        done, latest, config = self._config_cache.get(character) or (0, 0, CompanionConfig())
        for step, extent in self.in_force(done):
            if isinstance(step, Change):
                latest = step.id
            before = config.trained.pairs
            match step:
                case Verdict() | Rule() | Mute() | SettingsChange() if step.character not in ("", character):
                    pass
                case ModelUpdated():
                    config = config.trained_to(step.extent)
                case LogImported():
                    config = config.with_change(MappingChange(0, step.mapping, ())) if step.mapping else config
                    if step.recut:
                        ranged = {"action": step.recut.action, "cuts": step.recut.cuts}
                        config = replace(config, mapping=msgspec.structs.replace(config.mapping, **ranged))
                    config = config.ignoring(step.ignore)
                    mutes = tuple(_with_tail(mute, step, extent) for mute in config.mutes)
                    config = replace(
                        config, trained=extent, trained_through=latest, mutes=mutes, chosen_at=extent.pairs
                    )
                case Retrain():
                    through = latest if step.through is None else step.through
                    trained = step.extent or extent
                    config = replace(config, trained=trained, trained_through=through, chosen_at=trained.pairs)
                case Undo() | Redo() | Merge():
                    pass
                case _:
                    config = config.with_change(step)
            if isinstance(step, LogImported | Retrain):
                config = replace(config, kept_sums=tuple(config.mapping.titles))
            if isinstance(step, ModelUpdated | LogImported | Retrain) and step.tunes != config.tunes:
                config = replace(config, tunes=step.tunes)
            for name, row in self.lists.items():
                if before <= row < config.trained.pairs:
                    config = config.with_recorded_names(numbered_names(name))
        self._config_cache[character] = self.version, latest, config
        return config


def _with_tail(mute: Mute, imported: LogImported, extent: Extent) -> Mute:
    if imported.grew_from not in mute.logs:
        return mute
    span = extent.pairs - imported.pairs, extent.pairs
    return msgspec.structs.replace(mute, spans=(*mute.spans, span), logs=(*mute.logs, imported.sha256))


def _move(change: int, source: list[int], target: list[int]) -> None:
    # A salvaged session may have lost the change itself.
    if change in source:
        source.remove(change)
        target.append(change)
