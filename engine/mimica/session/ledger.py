"""Everything that shaped the companion, in order."""

import copy
from collections.abc import Iterator
from dataclasses import replace

import msgspec

from mimica.core.events import (
    Change,
    Extent,
    Imported,
    Learned,
    Mute,
    Redo,
    Removal,
    Reread,
    Retrain,
    Rule,
    Scoped,
    Screened,
    Setting,
    Step,
    Undo,
    Verdict,
)
from mimica.session.standing import Standing


class Ledger:
    def __init__(self) -> None:
        self.steps: list[tuple[Step, Extent]] = []
        """Each with how far the recording went when it was taken."""
        self.imports: list[Imported] = []
        self.changes: dict[int, Change] = {}
        self.undoable: list[int] = []
        self.redoable: list[int] = []
        self._undo_screening: set[int] = set()
        """The changes that take their `Screened` steps with them when they are undone."""
        self._worked_out = 0, 0, Standing()
        """A number of steps, the last change in force among them, and what they come to."""

    def copy(self) -> "Ledger":
        other = Ledger()
        other.__dict__ = {name: copy.copy(value) for name, value in self.__dict__.items()}
        return other

    @property
    def version(self) -> int:
        return len(self.steps)

    @property
    def next_id(self) -> int:
        return max(self.changes, default=0) + 1

    def at(self, version: int) -> "Ledger":
        earlier = Ledger()
        for step, extent in self.steps[:version]:
            earlier.apply(step, extent)
        return earlier

    def after(self, step: Step, extent: Extent) -> "Ledger":
        other = self.copy()
        other.apply(step, extent)
        return other

    def apply(self, step: Step, extent: Extent) -> None:
        self.steps.append((step, extent))
        if isinstance(step, Screened) and step.change is not None:
            self._undo_screening.add(step.change)
        elif isinstance(step, Imported | Learned) and self._undo_screening:
            # Undo does not unlearn these pairs, and the columns must not be learned from with them.
            self._undo_screening.difference_update(self.undoable)
        if isinstance(step, Undo | Redo) or (isinstance(step, Change) and step.id in self._undo_screening):
            self._worked_out = 0, 0, Standing()
        if isinstance(step, Undo):
            _move(step.change, self.undoable, self.redoable)
        elif isinstance(step, Redo):
            _move(step.change, self.redoable, self.undoable)
        elif isinstance(step, Imported):
            self.imports.append(step)
        elif isinstance(step, Change):
            self.changes[step.id] = step
            self.undoable.append(step.id)
            self.redoable.clear()

    def in_force(self, first: int = 0) -> Iterator[tuple[Step, Extent]]:
        """The steps from one place on, without those that are undone."""
        active = set(self.undoable)
        lapsed = self._undo_screening - active
        for step, extent in self.steps[first:]:
            is_undone = isinstance(step, Change) and step.id not in active
            if not (is_undone or (isinstance(step, Screened) and step.change in lapsed)):
                yield step, extent

    def standing(self) -> Standing:
        """Built on from the last one that was asked for, unless something was undone or redone since."""
        done, latest, standing = self._worked_out
        for step, extent in self.in_force(done):
            if isinstance(step, Change):
                latest = step.id
            match step:
                case Learned():
                    standing = standing.having_learned(step.extent)
                case Imported():
                    standing = standing.after(Reread(0, step.reading, ())) if step.reading else standing
                    if step.recut:
                        ranged = {"action": step.recut.action, "cuts": step.recut.cuts}
                        standing = replace(standing, reading=msgspec.structs.replace(standing.reading, **ranged))
                    ignore = tuple(
                        dict.fromkeys([*standing.settings.ignore, *map(standing.reading.name_of, step.ignore)])
                    )
                    standing = standing.after(Setting(0, {"ignore": ignore}))
                    mutes = tuple(_with_tail(mute, step, extent) for mute in standing.mutes)
                    standing = replace(
                        standing, trained=extent, trained_through=latest, mutes=mutes, chosen_at=extent.pairs
                    )
                case Retrain():
                    through = latest if step.through is None else step.through
                    trained = step.extent or extent
                    standing = replace(standing, trained=trained, trained_through=through, chosen_at=trained.pairs)
                case Verdict() | Rule() | Mute() | Removal() | Setting() | Reread() | Scoped() | Screened():
                    standing = standing.after(step)
        self._worked_out = self.version, latest, standing
        return standing


def _with_tail(mute: Mute, imported: Imported, extent: Extent) -> Mute:
    if imported.grew_from not in mute.logs:
        return mute
    span = extent.pairs - imported.pairs, extent.pairs
    return msgspec.structs.replace(mute, spans=(*mute.spans, span), logs=(*mute.logs, imported.sha256))


def _move(change: int, source: list[int], target: list[int]) -> None:
    # A salvaged session may have lost the change itself.
    if change in source:
        source.remove(change)
        target.append(change)
