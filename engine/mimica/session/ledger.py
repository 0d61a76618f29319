"""Everything that shaped the companion, in order, and what of it is in force."""

import copy
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from mimica.core.events import (
    Change,
    Extent,
    Imported,
    Learned,
    Redo,
    Removal,
    Retrain,
    Scoped,
    Setting,
    Step,
    Undo,
    Verdict,
)
from mimica.core.settings import Settings


@dataclass(frozen=True)
class Standing:
    """What is in force, once undone changes are left out. The companion follows from this and the pairs."""

    settings: Settings = field(default_factory=Settings)
    verdicts: tuple[Verdict, ...] = ()
    trained: Extent = field(default_factory=Extent)
    """How far the recording went at the last training."""
    trained_through: int = 0
    """Reinforcement pairs of later changes than this count, but move no bin, scale or split."""

    @cached_property
    def settled(self) -> tuple[int, ...]:
        """The verdicts whose reinforcement pairs were trained on."""
        return tuple(v.id for v in self.verdicts if v.wanted is not None and v.id <= self.trained_through)

    @property
    def basis(self) -> Hashable:
        """Standings with the same basis share their models, so going from one to the other takes no training."""
        return self.trained, self.settled, replace(self.settings, frozen=False)


class Ledger:
    def __init__(self) -> None:
        self.steps: list[tuple[Step, Extent]] = []
        """Each with how far the recording went when it was taken."""
        self.imports: list[Imported] = []
        self.changes: dict[int, Change] = {}
        self.undoable: list[int] = []
        self.redoable: list[int] = []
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

    def apply(self, step: Step, extent: Extent) -> None:
        self.steps.append((step, extent))
        if isinstance(step, Undo | Redo):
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

    def standing(self) -> Standing:
        """Built on from the last one that was asked for, unless something was undone or redone since."""
        done, latest, standing = self._worked_out
        settings, trained, through = standing.settings, standing.trained, standing.trained_through
        verdicts, active = {verdict.id: verdict for verdict in standing.verdicts}, set(self.undoable)
        for step, extent in self.steps[done:]:
            if isinstance(step, Change):
                if step.id not in active:
                    continue
                latest = step.id
            match step:
                case Learned():
                    trained = step.extent
                case Imported():
                    settings = settings.changed({"ignore": tuple(dict.fromkeys(settings.ignore + step.ignore))})
                    trained, through = extent, latest
                case Retrain():
                    trained, through = step.extent or extent, latest if step.through is None else step.through
                case Verdict():
                    verdicts[step.id] = step
                case Scoped() if step.verdict in verdicts:
                    verdicts[step.verdict] = replace(verdicts[step.verdict], scope=step.scope, provisional=False)
                case Removal():
                    verdicts.pop(step.verdict, None)
                case Setting():
                    settings = settings.changed(step.changes)
        self._worked_out = self.version, latest, Standing(settings, tuple(verdicts.values()), trained, through)
        return self._worked_out[2]


def _move(change: int, source: list[int], target: list[int]) -> None:
    # A salvaged session may have lost the change itself.
    if change in source:
        source.remove(change)
        target.append(change)
