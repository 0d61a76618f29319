"""The latest snapshot of the open document, and the part of the action that is picked in it."""

from collections.abc import Container
from pathlib import Path

from mimic_gui.state.document import Snapshot
from mimic_gui.state.signal import Signal
from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.timeline import Timeline
from mimica.companion import Companion
from mimica.data.action_layout import ActionLayout, Output, Part
from mimica.data.events import Directive, Verdict
from mimica.data.pair_table import Mark, PairTable
from mimica.presentation.action_styles import ActionStyle, ActionStyles, action_styles_of, range_styles
from mimica.presentation.parts import recorded_answer
from mimica.teaching.parts import outputs_concerned, part_named, setting_in


class DocumentState:
    """The snapshot as the picked part's output sees it. Most properties may be read only while a document is open."""

    def __init__(self) -> None:
        self.changed = Signal[()]()
        """There is a new snapshot, or none. Any other part of the workspace may have changed with it."""
        self.snapshot: Snapshot | None = None
        self.part_picked = Signal[Timeline]()
        """With the timeline that was on show until then."""
        self._picked: str | None = None
        self._styles: dict[str, ActionStyles] = {}
        """By output."""

    def take(self, snapshot: Snapshot | None) -> bool:
        """Go on to a later snapshot, or to none. Says whether the action still has the same parts."""
        kinds = [[(p.name, p.kind) for p in each.companion.layout.parts] for each in (self.snapshot, snapshot) if each]
        self.snapshot, same_parts = snapshot, len(kinds) == 2 and kinds[0] == kinds[1]
        if snapshot is None:
            self._picked, self._styles = None, {}
            return False
        known = {action: style for own in self._styles.values() for action, style in (own.others | own).items()}
        earlier, self._styles = self._styles if same_parts else {}, {}
        for name, timeline in snapshot.timelines.items():
            self._styles[name] = action_styles_of(snapshot.companion.for_part(name), timeline, earlier.get(name, {}))
        for own in self._styles.values():
            known |= own
        for own in self._styles.values():
            own.others = known
        return same_parts

    @property
    def layout(self) -> ActionLayout:
        return self.current.companion.layout

    @property
    def pickable(self) -> dict[str, str]:
        """The title of each thing that can be picked, by its name. A blank is the whole action, less any axes."""
        layout = self.layout
        whole = {"": "Other actions" if layout.axes else "Whole action"} if layout.has_words or not layout.axes else {}
        parts = {} if layout.is_plain else {part.name: part.title for part in layout.parts}
        return parts | whole if layout.axes else whole | parts

    @property
    def picked(self) -> str:
        """The name of the picked part, or a blank."""
        names = self.pickable
        return self._picked if self._picked is not None and self._picked in names else next(iter(names))

    @property
    def part(self) -> Part | None:
        """The part that is explained and judged. None for the whole action."""
        return self.layout.by_name[name] if (name := self.picked) else None

    @property
    def output(self) -> Output:
        return self.layout.output(self.picked)

    def pick(self, name: str) -> None:
        if name in self.pickable and name != self.picked:
            before, self._picked = self.timeline, name
            self.part_picked.emit(before)
            self.changed.emit()

    def pick_next(self, direction: int) -> None:
        names = list(self.pickable)
        self.pick(names[(names.index(self.picked) + direction) % len(names)])

    def pick_subject_of(self, directive: Directive) -> None:
        """Pick the part that a verdict or rule is about."""
        if part := part_named(directive, self.layout):
            self.pick(part.name)
        else:
            self.pick(self.output_for(directive))

    def output_for(self, directive: Directive) -> str:
        """An output that a verdict or rule bears on: the picked one, if it does."""
        concerned = outputs_concerned(directive, self.layout)
        return concerned[0] if concerned and self.output.name not in concerned else self.output.name

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        """Those on every part."""
        return self.current.companion.config.verdicts_in_effect

    @property
    def styles(self) -> ActionStyles:
        """Those of the picked output."""
        return self._styles[self.output.name]

    @property
    def current(self) -> Snapshot:
        """The snapshot, where one must be open."""
        assert self.snapshot, "nothing is open"
        return self.snapshot

    @property
    def companion(self) -> Companion:
        """The companion as it is now, trained on the whole recording."""
        return self.current.companion.for_part(self.picked)

    @property
    def latest(self) -> Companion:
        """A companion that acts the same, and lists every pair that has come since it was trained."""
        return self.current.latest.for_part(self.picked)

    @property
    def held_out(self) -> HeldOutCompanions:
        return self.current.held_out.for_part(self.picked)

    @property
    def timeline(self) -> Timeline:
        return self.current.timelines[self.output.name]

    @property
    def pairs(self) -> PairTable:
        return self.timeline.pairs

    @property
    def has_rows(self) -> bool:
        return bool(self.snapshot and len(self.snapshot.timeline))

    @property
    def is_live(self) -> bool:
        return bool(self.snapshot and self.snapshot.host)

    @property
    def source(self) -> Path | None:
        return self.snapshot.source if self.snapshot else None

    def label(self, action: str) -> str:
        return self.styles[action].label

    @property
    def switches(self) -> Container[str]:
        """The features that are said to be off or on."""
        return self.companion.label.switches

    def brief(self, action: str) -> str:
        """The label, less the name of its axis, for where that is plain from what is round it."""
        setting = self.layout.setting(action)
        part = setting.part if setting else self.output.part
        return self.label(action).removeprefix(f"{part.title} ") if part and part.axis else self.label(action)

    def style_of(self, action: str) -> ActionStyle | None:
        return self.styles[action] if self.snapshot else None

    def add_styles(self, companion: Companion) -> None:
        """Give a style to each of an earlier companion's actions that lacks one."""
        known = self.styles.others
        for each in companion.outputs:
            if not (each.layout.axes or self.layout.axes):
                self._styles[""] = action_styles_of(each, self.timeline, self.styles)
                self._styles[""].others = known
            else:
                named = range_styles(each) or {own: ActionStyles(each.label, {}, {})[own] for own in each.pairs.actions}
                known |= {action: style for action, style in named.items() if action not in known}

    def whole_action(self, row: int) -> str | None:
        """What was done at a row. For a reinforcement pair, that is whatever its verdict names."""
        timeline = self.timeline
        if verdict := timeline.verdict_of(row):
            return verdict.wanted
        if decided := timeline.decided(row):
            return decided.action
        return self.current.latest.whole.action_at(timeline.pair_number(row) or 0)

    def narrowed(self, whole: str | None) -> str | None:
        """The picked part of an action, as a verdict would name it."""
        if whole is None or self.layout.is_word(whole):
            return whole
        return setting_in(whole, self.part, self.layout) if self.part else self.output.action_of(whole)

    def done(self, row: int) -> str | None:
        """The picked part of what was done at a row."""
        if self.output.part and self.timeline.pairs.action.amount(row) is None:
            return None
        own = recorded_answer(self.timeline, row)
        return self.narrowed(own) if self.part else own

    def actor(self, row: int) -> str:
        """Who acted at `row`, as the start of a sentence."""
        pairs = self.pairs
        if pairs.has_mark(row, Mark.REINFORCEMENT):
            return "You reinforced"
        if self.timeline.is_decision[row]:
            return "It chose"
        if agent := pairs.agent.value(row):
            return f"{agent} did"
        return "A companion did" if pairs.has_mark(row, Mark.COMPANION) else "The player did"
