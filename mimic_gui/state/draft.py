"""A change that the designer is shaping, and has not yet applied."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import msgspec

from mimic_gui.state.selection import Selection
from mimic_gui.state.signal import Signal
from mimica.analysis.preview import PreviewResult
from mimica.analysis.timeline import NO_ROW
from mimica.companion import Companion
from mimica.companion.verdicts import draft_edit, propose_reach
from mimica.data.conditions import Conditions
from mimica.data.events import DRAFT, Rule, SettingsChange, Teaching, Verdict
from mimica.data.reach import Reach
from mimica.teaching.proposal import Proposal, ReachOption, Replacement
from mimica.util.errors import Progress


class Shape(NamedTuple):
    """A verdict's reach as the designer has set it."""

    scope: Conditions
    unless: tuple[Conditions, ...]
    replacement: Replacement = "next"


def _shape_of(reach: Reach, verdict: Verdict) -> Shape:
    if reach.stand_in:
        return Shape(reach.scope, reach.unless, "next" if verdict.with_reach(reach).has_next_choice else "played")
    return Shape(reach.scope, reach.unless, "named" if verdict.wanted else "next")


@dataclass(frozen=True, eq=False)
class Draft:
    """An immutable verdict, rule, mute or setting, with as much of its preview as has been worked out."""

    base: Teaching
    """For a verdict, with no reach beyond its own state."""
    when: str = ""
    proposal: Proposal | None = None
    shape: Shape | None = None
    """None while the proposal stands as it is."""
    stop: int = 0
    """Where the slider is."""
    change: Teaching | None = None
    """What Apply would store, once that has been worked out."""
    effect: PreviewResult | None = None
    is_current: bool = False
    """Otherwise `effect` is that of the draft before its last edit."""
    lineage: object = field(default_factory=object)
    """The same through all its edits."""
    feature: str | None = None
    """For a setting, the feature that it stops or starts using."""
    own: tuple[int, Shape] | None = None
    """The designer's own conditions, which the slider comes back to at the stop where they were made."""
    picked: Replacement | None = None
    """What takes a rejected action's place, once the designer has said. It holds at every stop."""
    earlier: Reach | None = None
    """For an edit of a verdict: the reach that it has. It stays just as it is until its shape is changed."""

    @classmethod
    def editing(cls, verdict: Verdict, companion: Companion) -> "Draft":
        return cls(draft_edit(companion, verdict), shape=_shape_of(verdict.reach, verdict), earlier=verdict.reach)

    @classmethod
    def ignoring(cls, feature: str, ignore: bool, companion: Companion) -> "Draft":
        others = tuple(name for name in companion.settings.ignore if name != feature)
        return cls(SettingsChange(DRAFT, {"ignore": (*others, feature) if ignore else others}), feature=feature)

    @property
    def ignores(self) -> bool:
        return isinstance(self.base, SettingsChange) and self.feature in self.base.changes["ignore"]

    def rebased(self, companion: Companion) -> "Draft":
        """The draft with the same meaning, whatever has been applied or undone since it was begun."""
        base = self.base
        if self.feature is not None:
            base = self.ignoring(self.feature, self.ignores, companion).base
        elif companion.config.lacks_target_of(base):
            base = msgspec.structs.replace(base, replaces=None)
        return self if base == self.base else self.edited(base=base)

    @property
    def at_stop(self) -> ReachOption | None:
        """The slider's stop, or None if the conditions have been edited since it was moved."""
        if self.proposal is None:
            return None
        stop = self.proposal.options[self.stop]
        return stop if self.shape is None or self.shape[:2] == stop.outline else None

    @property
    def shown(self) -> Shape | None:
        if isinstance(self.base, Rule):
            return Shape(self.base.when, ())
        if self.shape or not self.proposal:
            return self.shape
        return Shape(*self.proposal.proposed.outline, self.proposal.proposed_replacement)

    def edited(self, **fields: object) -> "Draft":
        return replace(self, change=None, is_current=False, **fields)  # type: ignore[arg-type]

    def slid_to(self, place: int) -> "Draft":
        assert self.proposal
        stop = self.proposal.options[place := min(max(place, 0), len(self.proposal.options) - 1)]
        if self.own and self.own[0] == place:
            shape = self.own[1]
        elif stop == self.proposal.proposed and self.picked in (None, self.proposal.proposed_replacement):
            return self.edited(stop=place, shape=None)
        else:
            # An action that was named with the verdict stays, unless the proposal itself went beyond it.
            keeps_named = self.proposal.proposed_replacement == "named"
            shape = Shape(*stop.outline, "named" if keeps_named else self.proposal.replacement(stop))
        if self.picked and stop.basis != "state":
            shape = shape._replace(replacement=self.picked)
        return self.edited(stop=place, shape=shape)

    def replaced_by(self, wanted: Replacement) -> "Draft":
        return self.edited(shape=self.shown._replace(replacement=wanted), picked=wanted) if self.shown else self

    def with_instead(self, instead: str) -> "Draft":
        """The verdict with another Instead. Its reach is proposed afresh, unless the designer has set that."""
        return self.edited(base=msgspec.structs.replace(self.base, instead=instead), proposal=None)

    def with_conditions(self, scope: Conditions, unless: tuple[Conditions, ...]) -> "Draft":
        if isinstance(self.base, Rule):
            return self.edited(base=msgspec.structs.replace(self.base, when=scope))
        shape = Shape(scope, unless, self.shown.replacement if self.shown else "named")
        return self.edited(shape=shape, own=(self.stop, shape))

    def resolved(self, companion: Companion, progress: Progress) -> "Draft":
        """The draft with its `change`. A proposal on show is kept, so that what was seen is what is stored."""
        if self.change or not isinstance(self.base, Verdict):
            return replace(self, change=self.change or self.base)
        proposal = self.proposal or propose_reach(companion, self.base, progress)
        kept = (option for option in proposal.options if self.shape and option.outline == self.shape[:2])
        stop = self.stop if self.proposal else proposal.options.index(next(kept, proposal.proposed))
        own = self.own
        if self.earlier and self.shape and self.shape == _shape_of(self.earlier, self.base):
            reach, own = self.earlier, (stop, self.shape)
        else:
            reach = proposal.reach if self.shape is None else proposal.reach_of(*self.shape, progress)
        return replace(self, proposal=proposal, stop=stop, own=own, change=self.base.with_reach(reach))


class DraftState:
    """The draft that is being previewed, if any."""

    def __init__(self, selection: Selection) -> None:
        self._selection, self._begun_at, self.changed = selection, NO_ROW, Signal[()]()
        self.current: Draft | None = None
        self.was_following = False
        """Whether the window was following a live game when the draft was begun."""
        self.revision = 0
        """It goes up at each edit, but not when a preview is worked out."""

    @property
    def is_at_selection(self) -> bool:
        """There is a draft, and it was begun on the selected row."""
        return self.current is not None and self._selection.row == self._begun_at

    def begin(self, draft: Draft) -> None:
        self._begun_at, self.was_following = self._selection.row, self._selection.following is not None
        self._selection.stop_following()
        self.set(draft)

    def set(self, draft: Draft | None) -> None:
        """Take an edit of the draft, or drop it."""
        self.revision += 1
        self.set_preview(draft)

    def set_preview(self, draft: Draft | None) -> None:
        """Take the same draft, with more of it worked out."""
        self.current = draft
        self.changed.emit()
