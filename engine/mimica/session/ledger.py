"""Everything that shaped the companion, in order, and what of it is in force."""

import copy
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

import msgspec

from mimica.core.events import (
    Change,
    Extent,
    Imported,
    Learned,
    Mute,
    Redo,
    Removal,
    Retrain,
    Rule,
    Scoped,
    Setting,
    Step,
    Teaching,
    Undo,
    Verdict,
)
from mimica.core.reach import Reach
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
    rules: tuple[Rule, ...] = ()
    """In order of precedence, with those that are switched off."""
    mutes: tuple[Mute, ...] = ()

    @cached_property
    def settled(self) -> tuple[int, ...]:
        """The verdicts whose reinforcement pairs were trained on."""
        return tuple(v.id for v in self.verdicts if v.wanted is not None and v.id <= self.trained_through)

    @property
    def basis(self) -> Hashable:
        """Standings with the same basis share their models, so going from one to the other takes no training."""
        return self.trained, self.settled, self.muted, msgspec.structs.replace(self.settings, frozen=False)

    @property
    def muted(self) -> Hashable:
        return tuple((mute.spans, mute.players) for mute in self.mutes)

    def after(self, change: Teaching | Scoped) -> "Standing":
        match change:
            case Verdict():
                return replace(self, verdicts=(*self.verdicts, change))
            case Scoped():
                reach = Reach(change.scope, change.unless, change.stand_in)
                verdicts = tuple(v.reaching(reach) if v.id == change.verdict else v for v in self.verdicts)
                return replace(self, verdicts=verdicts)
            case Rule():
                return replace(self, rules=_placed(change, self.rules))
            case Mute():
                return replace(self, mutes=(*self.mutes, change))
            case Setting():
                return replace(self, settings=self.settings.changed(change.changes))
        return replace(
            self,
            verdicts=tuple(verdict for verdict in self.verdicts if verdict.id != change.target),
            rules=tuple(rule for rule in self.rules if rule.id != change.target),
            mutes=tuple(mute for mute in self.mutes if mute.id != change.target),
        )

    def lacks_what_is_changed_by(self, change: object) -> bool:
        """Whether a removal or an edit is of something that is no longer in force."""
        target = change.target if isinstance(change, Removal) else change.replaces if isinstance(change, Rule) else None
        return target is not None and self.in_force(target) is None

    def in_force(self, change: int) -> Verdict | Rule | Mute | None:
        taught: list[Verdict | Rule | Mute] = [*self.verdicts, *self.rules, *self.mutes]
        return next((each for each in taught if each.id == change), None)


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

    def after(self, step: Step, extent: Extent) -> "Ledger":
        other = self.copy()
        other.apply(step, extent)
        return other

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
        active = set(self.undoable)
        for step, extent in self.steps[done:]:
            if isinstance(step, Change):
                if step.id not in active:
                    continue
                latest = step.id
            match step:
                case Learned():
                    standing = replace(standing, trained=step.extent)
                case Imported():
                    ignore = tuple(dict.fromkeys(standing.settings.ignore + step.ignore))
                    standing = standing.after(Setting(0, {"ignore": ignore}))
                    mutes = tuple(_with_tail(mute, step, extent) for mute in standing.mutes)
                    standing = replace(standing, trained=extent, trained_through=latest, mutes=mutes)
                case Retrain():
                    through = latest if step.through is None else step.through
                    standing = replace(standing, trained=step.extent or extent, trained_through=through)
                case Verdict() | Rule() | Mute() | Removal() | Setting() | Scoped():
                    standing = standing.after(step)
        self._worked_out = self.version, latest, standing
        return standing


def _with_tail(mute: Mute, imported: Imported, extent: Extent) -> Mute:
    if imported.grew_from not in mute.logs:
        return mute
    span = extent.pairs - imported.pairs, extent.pairs
    return msgspec.structs.replace(mute, spans=(*mute.spans, span), logs=(*mute.logs, imported.sha256))


def _placed(rule: Rule, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    before = next((place for place, each in enumerate(rules) if each.id == rule.replaces), len(rules))
    others, place = rules[:before] + rules[before + 1 :], before if rule.place is None else rule.place
    return (*others[:place], rule, *others[place:])


def _move(change: int, source: list[int], target: list[int]) -> None:
    # A salvaged session may have lost the change itself.
    if change in source:
        source.remove(change)
        target.append(change)
