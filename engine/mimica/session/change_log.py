"""The log of every step that altered a companion, with undo and redo."""

import copy
from collections.abc import Iterable, Iterator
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
    SourceChange,
    Step,
    Undo,
    VideoChange,
    parts_of,
)
from mimica.data.lists import numbered_names
from mimica.data.removed import NOTHING_REMOVED, Removed
from mimica.data.spans import in_order, row_as_shown


class ChangeLog:
    """A session's steps in order, from which the config at any version is worked out."""

    def __init__(self) -> None:
        self.steps: list[tuple[Step, Extent]] = []
        """Each step, with how far the recording went when it was taken. They count removed rows, as configs do not."""
        self.every_import: list[LogImported] = []
        self.log_keys: dict[str, str] = {}
        """By an import's `sha256`: that of the log before it ever grew."""
        self.log_rows: dict[str, tuple[int, int]] = {}
        """By an import's `sha256`: its stored rows."""
        self.removed = NOTHING_REMOVED
        self.changes: dict[int, Change] = {}
        self.undoable: list[int] = []
        self.redoable: list[int] = []
        self.lists: dict[str, tuple[int, ...]] = {}
        """As `Recording.lists`. Teaching follows a list's new names from the first training that has them."""
        self._changes_with_ignores: set[int] = set()
        """The changes that take their `DefaultIgnores` steps with them when they are undone."""
        self._config_cache: tuple[int, int, CompanionConfig] | None = None
        """A number of steps, the last change in force among them, and what they come to."""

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

    @property
    def imports(self) -> list[LogImported]:
        """Those that are not removed."""
        return [each for each in self.every_import if self.log_keys[each.sha256] not in self.removed.keys]

    @property
    def videos(self) -> dict[str, VideoChange]:
        """The videos in force, by the key of their log or live run."""
        changes = (each for each in map(self.changes.get, sorted(self.undoable)) if isinstance(each, VideoChange))
        return {key: each for key, each in {each.key: each for each in changes}.items() if each.video}

    def came_beside_removed(self, imported: LogImported) -> bool:
        """Whether the earlier pairs that an import was compared with had any that are now removed."""
        if not any(first < self.log_rows[imported.sha256][0] for first, _ in self.removed.rows):
            return False
        version = next(place for place, (step, _) in enumerate(self.steps) if step is imported)
        return not self.removed.keys <= self.at(version).removed.keys

    def without(self, removed: Removed) -> "ChangeLog":
        """The same steps, with other logs and live runs removed."""
        other = self.copy()
        other.removed, other._config_cache = removed, None
        return other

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
            self._config_cache = None
        if isinstance(step, Undo):
            _move(step.change, self.undoable, self.redoable)
            if step.final:
                self.redoable.clear()
        elif isinstance(step, Redo):
            _move(step.change, self.redoable, self.undoable)
        elif isinstance(step, LogImported):
            self.every_import.append(step)
            self.log_keys[step.sha256] = self.log_keys.get(step.grew_from or step.sha256, step.sha256)
            self.log_rows[step.sha256] = max(extent.pairs - step.pairs, 0), extent.pairs
        elif isinstance(step, Change):
            self.changes[step.id] = step
            self.undoable.append(step.id)
            self.redoable.clear()
        if isinstance(self.changes.get(step.change) if isinstance(step, Undo | Redo) else step, SourceChange):
            self.removed, self._config_cache = self._find_removed(), None

    def _find_removed(self) -> Removed:
        changes = [each for each in map(self.changes.get, sorted(self.undoable)) if isinstance(each, SourceChange)]
        out = {key: each for key, each in {each.key: each for each in changes}.items() if not each.restores}
        logs = (rows for sha256, rows in self.log_rows.items() if self.log_keys[sha256] in out)
        rows = in_order([*logs, *(span for each in out.values() for span in each.rows)])
        return Removed(frozenset(out), rows, in_order(span for each in out.values() for span in each.decisions))

    def in_force(self, first: int = 0) -> Iterator[tuple[Step, Extent]]:
        """The steps from one place on, without those that are undone, and with each merge's changes in its place."""
        active = set(self.undoable)
        lapsed = self._changes_with_ignores - active
        for step, extent in self.steps[first:]:
            is_undone = isinstance(step, Change) and step.id not in active
            if not (is_undone or (isinstance(step, DefaultIgnores) and step.change in lapsed)):
                yield from ((part, extent) for part in parts_of(step))

    def config(self) -> CompanionConfig:
        """What is in force, for all the characters together. `for_character` gives one's share.

        It is built on from the last one that was asked for, unless something was undone or redone since.
        """
        done, latest, config = self._config_cache or (0, 0, CompanionConfig(trained=self.removed.shown(Extent())))
        lists = {name: self._first_left(rows) for name, rows in self.lists.items()}
        for step, extent in self.in_force(done):
            if isinstance(step, Change):
                latest = step.id
            before, step, extent = config.trained.pairs, self.removed.shown(step), self.removed.shown(extent)
            match step:
                case Mute() if not (step.spans or step.players):
                    pass
                case SourceChange():
                    config = config.without_columns(step.columns) if step.key in self.removed.keys else config
                case ModelUpdated():
                    config = config.trained_to(step.extent)
                case LogImported():
                    config = config.with_change(MappingChange(0, step.mapping, ())) if step.mapping else config
                    if step.recut:
                        ranged = {"action": step.recut.action, "cuts": step.recut.cuts}
                        config = replace(config, mapping=msgspec.structs.replace(config.mapping, **ranged))
                    config = config.ignoring(step.ignore)
                    if self.log_keys[step.sha256] not in self.removed.keys:
                        mutes = tuple(_with_tail(mute, step, extent) for mute in config.mutes)
                        config = replace(
                            config, trained=extent, trained_through=latest, mutes=mutes, chosen_at=extent.pairs
                        )
                case Retrain():
                    through = latest if step.through is None else step.through
                    trained = step.extent or extent
                    config = replace(config, trained=trained, trained_through=through, chosen_at=trained.pairs)
                case Undo() | Redo() | Merge() | VideoChange():
                    pass
                case _:
                    config = config.with_change(step)
            if isinstance(step, LogImported | Retrain):
                config = replace(config, kept_sums=tuple(config.mapping.titles))
            if isinstance(step, ModelUpdated | LogImported | Retrain) and step.tunes != config.tunes:
                config = replace(config, tunes=step.tunes)
            for name, row in lists.items():
                if row is not None and before <= row < config.trained.pairs:
                    config = config.with_recorded_names(numbered_names(name))
        self._config_cache = self.version, latest, config
        return config

    def _first_left(self, rows: Iterable[int]) -> int | None:
        """The number on show of the first of some stored rows that is not removed."""
        return next((shown for row in rows if (shown := row_as_shown(row, self.removed.rows)) is not None), None)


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
