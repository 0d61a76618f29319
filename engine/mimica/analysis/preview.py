"""What a change would do to the past, worked out by the very companion that it would make."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from mimica.analysis.checks import why_broken
from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.lost_actions import lost_actions
from mimica.analysis.timeline import Timeline
from mimica.companion.companion import Companion
from mimica.companion.play import play_recording
from mimica.data.action_layout import ONLY_OUTPUT, Output
from mimica.data.conditions import OneOf, rows_where
from mimica.data.events import Directive, Rule, Teaching, Verdict
from mimica.data.pair_table import PairTable
from mimica.data.rows import group_rows, subsample
from mimica.data.schema import Column, Feature, Floats, Ints, Kind, Mask
from mimica.data.wording import count, rounded
from mimica.teaching.parts import outputs_concerned
from mimica.util.errors import Progress, silent

MOST_DECISIONS = 3000
_NOWHERE = (OneOf(""),)
"""A scope that no state is in, since it has no value to match."""
MOST_PLAYED = 2000
UNASKED = -2

Switch = tuple[str | None, str | None]
"""An answer before a change, and after it. For an axis, each is the median of those in one range."""


@dataclasses.dataclass(frozen=True, eq=False)
class PreviewResult:
    """What a draft verdict, rule or mute would change."""

    rows: Ints
    """The moments at which the answer changes."""
    asked: int
    total: int
    """How many moments there are. Where `asked` is fewer, an even sample stood for them."""
    switches: list[tuple[Switch, int]]
    """How often each answer gives way to each other, the commonest first."""
    overturned: list[Verdict]
    """The verdicts that would no longer hold in their own states."""
    narrowed: list[Verdict]
    """The verdicts that would still hold there, but in less of their scopes."""
    in_play: tuple[int, int] | None = None
    """If habits make it another number: how many answers change as it plays the recording through, of how many."""
    pauses: bool = False
    """The change is a pause rule, and `rows` are where it would have paused a game."""
    closer: Ints = dataclasses.field(default_factory=lambda: np.array([], int))
    further: Ints = dataclasses.field(default_factory=lambda: np.array([], int))
    """The player's pairs among `rows` where the answer comes nearer to the player's, and where it goes further."""
    is_held_out: bool = False
    """Each recorded pair was answered by a companion that did not learn from it."""
    lost: Sequence[str] = ()
    """The actions that it would no longer choose anywhere."""
    mean_shift: float | None = None
    """For an axis: how far its number moves at those moments, on average."""

    @staticmethod
    def joined(results: Sequence["PreviewResult"]) -> "PreviewResult":
        """One result from those of several outputs. A moment changes if any of them does."""
        first, *others = results
        if not others:
            return first
        overturned, narrowed = (
            {v.id: v for each in results for v in getattr(each, name)} for name in ("overturned", "narrowed")
        )
        return dataclasses.replace(
            first,
            rows=np.unique(np.concatenate([each.rows for each in results])),
            switches=sorted((switch for each in results for switch in each.switches), key=lambda each: -each[1]),
            overturned=list(overturned.values()),
            narrowed=list(narrowed.values()),
            closer=np.unique(np.concatenate([each.closer for each in results])),
            further=np.unique(np.concatenate([each.further for each in results])),
            lost=[action for each in results for action in each.lost],
            in_play=None,
            mean_shift=None,
        )

    @property
    def more_like(self) -> int:
        return len(self.closer)

    @property
    def less_like(self) -> int:
        return len(self.further)

    @property
    def shift_words(self) -> str:
        return "" if self.mean_shift is None else f"The number moves by {rounded(self.mean_shift)} there, on average."

    @property
    def likeness_words(self) -> str:
        if not (self.more_like or self.less_like):
            return ""
        ways = (self.more_like, "more"), (self.less_like, "less")
        changes = " and ".join(f"{way} like the player at {count(n, 'moment')}" for n, way in ways if n)
        return f"{'On play it has not seen, it' if self.is_held_out else 'It'} acts {changes}."

    @property
    def among(self) -> str:
        """The headline's words after its number."""
        sampled = "" if self.asked == self.total else f", sampled from {self.total:,},"
        if self.pauses:
            return f"{'time' if len(self.rows) == 1 else 'times'} it would have paused in this recording"
        return f"of {count(self.asked, 'past decision')}{sampled} {'changes' if len(self.rows) == 1 else 'change'}"

    @property
    def in_play_words(self) -> str:
        if self.in_play is None:
            return ""
        return "In a game one answer affects the next: played in order, {:,} of {:,} decisions change.".format(
            *self.in_play
        )

    @property
    def headline(self) -> str:
        return f"{len(self.rows):,} {self.among}"


class Previewer:
    """Works out a draft's effect, caching across its edits. Only moments whose answers could change are asked."""

    def __init__(
        self, companion: Companion, timeline: Timeline, learner: str, held_out: HeldOutCompanions | None = None
    ) -> None:
        """With `held_out`, each recorded pair is answered by the companion that did not learn from it."""
        self.companion, self.timeline, self.learner, self.held_out = companion, timeline, learner, held_out
        self._rows = np.array([], int)
        self._actions = Feature("action", Kind.CATEGORY)
        """Every answer so far, so that those of two companions have the same codes."""
        self._before: Ints | None = None
        self._played: Column | None = None
        self._without_reach: tuple[Teaching, Companion, Ints, Ints] | None = None

    def effect(
        self,
        change: Teaching,
        progress: Progress = silent,
        on_partial: Callable[[PreviewResult], object] = lambda _: None,
        find_lost: bool = True,
    ) -> PreviewResult:
        """Preview a change. `on_partial` is given all but `in_play` and `lost`, which take longer than the rest."""
        if isinstance(change, Rule) and change.kind == "pause":
            played = self.timeline.described(self.companion.with_change(change), self.learner)
            rows = pauses(change, self.companion, self.timeline, played)
            return PreviewResult(rows, len(played), len(played), [], [], [], pauses=True)
        if self._before is None:
            self._rows = affordable_rows(self.timeline, self.companion.row_budget(self.learner, progress))
            self._before = np.full(len(self._rows), UNASKED, np.int32)
        after, places, answers = self._after(change, progress)
        unasked = places[self._before[places] == UNASKED]
        self._before[unasked] = self._answers(self.companion, unasked, progress)
        differ = np.flatnonzero(answers != (before := self._before[places]))
        was, becomes = (self._column(codes[differ]) for codes in (before, answers))
        switches = count_switches(was, becomes, self.companion.output)
        own = change.id, change.replaces if isinstance(change, Verdict) else None
        overturned = [
            verdict
            for verdict in after.verdicts
            if verdict.id not in own
            and why_broken(verdict, after, [self.learner])
            and not why_broken(verdict, self.companion, [self.learner])
        ]
        rows = self._rows[places[differ]]
        others = (v for v in self.companion.verdicts if v not in overturned and v.id not in own)
        narrowed = [v for v in others if self._narrows(change, v, rows)]
        done = self.timeline.played.action.take(rows)
        by_player = self.timeline.played.teaches()[rows]
        errors = [_errors(each, done) for each in (becomes, was)]
        more, less = (rows[by_player & (own < other)] for own, other in (errors, errors[::-1]))
        effect = PreviewResult(rows, len(self._rows), len(self.timeline), switches, overturned, narrowed)
        effect = dataclasses.replace(effect, closer=more, further=less, is_held_out=bool(self.held_out))
        if was.amounts is not None and np.isfinite(shifts := np.abs(was.amounts - becomes.numbers)).any():
            effect = dataclasses.replace(effect, mean_shift=float(np.nanmean(shifts)))
        on_partial(effect)
        losing = filter(None, (self.companion.output.action_of(action) for (action, _), _ in switches))
        if find_lost:
            lost = lost_actions(losing, self.companion, after, self.timeline, self.learner, self._rows, progress)
            effect = dataclasses.replace(effect, lost=lost)
        return dataclasses.replace(effect, in_play=self._in_play(after, rows))

    def _in_play(self, after: Companion, changed: Ints) -> tuple[int, int] | None:
        """How many answers change, of how many, when habits act too. None if that adds nothing to `changed`.

        A recorded state is asked alone, and habits act only in a run of them. A live decision has its own memory.
        """
        habits = self.companion.habits(self.learner), after.habits(self.learner)
        if self.held_out or len(self.timeline.decision_rows) or len(self._rows) < len(self.timeline) or not any(habits):
            return None
        pairs = self.timeline.played.take(slice(min(MOST_PLAYED, len(self._rows))))
        self._played = self._played or play_recording(self.companion, pairs, self.learner).answers
        differing = int(self._played.differs_from(play_recording(after, pairs, self.learner).answers).sum())
        is_different = differing != np.count_nonzero(changed < len(pairs))
        return (differing, len(pairs)) if is_different else None

    def _after(self, change: Teaching, progress: Progress) -> tuple[Companion, Ints, Ints]:
        """The changed companion, the indices of the rows where it could answer otherwise, and its answers there."""
        if not isinstance(change, Verdict) or change.replaces is not None:
            after, places = self.companion.with_change(change), np.arange(len(self._rows))
            after.model(self.learner, progress)
            if isinstance(change, Directive) and _marks(after) == _marks(self.companion):
                taught: list[Directive] = [*self.companion.own_config.rules, *self.companion.verdicts]
                edited = [each for each in taught if each.id == change.replaces]
                places = np.flatnonzero(self._reached(after, [change]) | self._reached(self.companion, edited))
            return after, places, self._answers(after, places, progress)
        # What its reinforcement pair sways is worked out once, whatever its reach.
        reachless = replace(change, scope=_NOWHERE, unless=(), stand_in=())
        if self._without_reach is None or self._without_reach[0] != reachless:
            base = self.companion.with_change(reachless)
            swayed: Ints = np.flatnonzero(self._swayed(base, change) | self._reached(base, [reachless]))
            self._without_reach = reachless, base, swayed, self._answers(base, swayed, progress)
        _, base, swayed, answers_there = self._without_reach
        after = base.with_config(self.companion.config.with_change(change))
        answers = np.full(len(self._rows), UNASKED, np.int32)
        answers[swayed] = answers_there
        reached = np.flatnonzero(self._reached(after, [change]))
        answers[reached] = self._answers(after, reached, progress)
        return after, (places := np.flatnonzero(answers != UNASKED)), answers[places]

    def _reached(self, companion: Companion, directives: Sequence[Directive]) -> Mask:
        """Which of the rows are within the reach of any of `directives`."""
        asked = self.timeline.described(companion, self.learner)
        # A live decision keeps what it recalled at the time, and a late `did` makes the columns say otherwise.
        mask = self.timeline.is_decision[self._rows] if self.timeline.derived else np.zeros(len(self._rows), bool)
        for directive in directives:
            mask[companion.reach(directive, asked if len(mask) == len(asked) else asked.take_view(self._rows))] = True
        return mask

    def _swayed(self, reinforced: Companion, verdict: Verdict) -> Mask:
        """The rows whose answers the verdict's reinforcement pair may change."""
        mask, model = np.full(len(self.timeline), bool(verdict.wanted)), self.companion.model(self.learner)
        # On an axis, one more pair moves the number that stands for its range, wherever that is the answer.
        is_local = verdict.wanted and not (reinforced.variety(self.learner) or self.companion.output.part)
        if is_local and self.held_out:
            mask[self._steady_held_out(self.held_out, self.held_out.updated_to(reinforced))] = False
        elif is_local:
            steady = model.training.row[~model.affected_rows(reinforced.model(self.learner))]
            mask[self.timeline.pair_rows[steady[steady < self.companion.pair_count]]] = False
        return mask if len(mask) == len(self._rows) else mask[self._rows]

    def _steady_held_out(self, before: HeldOutCompanions, after: HeldOutCompanions) -> Ints:
        """The recorded pairs at which the held-out companion's model keeps its order of the actions."""
        rows, steady = self.timeline.pair_rows, [self.timeline.pair_rows[:0]]
        pairs = self.companion.prepare_table(self.timeline.described(self.companion, self.learner), self.learner)
        for block, places in before.split(self.timeline, rows):
            old, new = (each.of_block(block).model(self.learner) for each in (before, after))
            own, is_swayed = pairs.take_view(rows[places]), np.zeros(len(places), bool)
            for region in old.affected_regions(new):
                is_swayed |= rows_where(region, own)
            steady.append(rows[places[~is_swayed]])
        return np.concatenate(steady)

    def _answers(self, companion: Companion, places: Ints, progress: Progress) -> Ints:
        rows = self._rows[places]
        if self.held_out:
            answers = self.held_out.updated_to(companion).answers(self.timeline, self.learner, rows, progress)
        else:
            answers = self.timeline.answers_with_progress(companion, self.learner, rows, progress)
        if (part := self.companion.output.part) and answers.amounts is not None:
            numbers = Column.of_numbers(part.name, answers.amounts).coded()
            answers = numbers.recoded(self._actions, list(map(part.setting, numbers.feature.values)))
        else:
            answers = answers.recoded(self._actions, answers.feature.values)
        self._actions = answers.feature
        return answers.data

    def _column(self, codes: Ints) -> Column:
        """Answers by their codes, as the output's actions and amounts."""
        answers, output = Column(self._actions, codes), self.companion.output
        if output.part is None:
            return answers
        amounts = answers.map_codes(map(output.amount_of, self._actions.values), np.nan, np.float64)
        ranges = answers.recoded(Feature("action", Kind.CATEGORY), list(map(output.action_of, self._actions.values)))
        return dataclasses.replace(ranges, amounts=amounts)

    def _answering(self, row: int) -> Companion:
        return self.held_out.at(self.timeline, row) if self.held_out else self.companion

    def _narrows(self, change: Teaching, verdict: Verdict, changed: Ints) -> bool:
        only_bars_the_same = isinstance(change, Verdict) and change.barred == verdict.barred and not verdict.wanted
        if only_bars_the_same or not isinstance(change, Verdict | Rule):
            return False
        within = changed[verdict.reach.mask(self.companion.prepare_table(self.timeline.played.take_view(changed)))]
        decisions = (self.timeline.decide(self._answering(row), self.learner, row) for row in within[:5].tolist())
        return any(verdict in decision.directives for decision in decisions)


def _marks(companion: Companion) -> list[int]:
    """How each reinforcement pair is learned, which an edit of a verdict's reach can change."""
    return [verdict.pair_marks for verdict in companion.reinforcing]


def _errors(answers: Column, done: Column) -> Floats:
    """How far each answer is from what was done: for an axis by their numbers, and else 0 or 1."""
    if answers.amounts is None or done.amounts is None:
        return answers.differs_from(done).astype(float)
    return np.nan_to_num(np.abs(answers.amounts - done.amounts), nan=np.inf)


def count_switches(before: Column, after: Column, output: Output = ONLY_OUTPUT) -> list[tuple[Switch, int]]:
    """Count each change of answer, the commonest first. Of two that are as common, the earlier comes first."""

    def answer(column: Column, rows: Ints) -> str | None:
        middle = rows[0] if column.amounts is None else rows[np.argsort(column.amounts[rows])[len(rows) // 2]]
        return output.answer(column.take(middle[None]).texts()[0], column.amount(middle))

    groups = group_rows(np.arange(len(before)), (before.data + 1) * (len(after.feature.values) + 1) + after.data + 1)
    groups.sort(key=lambda rows: (-len(rows), rows[0]))
    return [((answer(before, rows), answer(after, rows)), len(rows)) for rows in groups]


def pauses(rule: Rule, companion: Companion, timeline: Timeline, played: PairTable) -> Ints:
    """The rows where a pause rule comes true. `played` is the timeline's, with the features that the rule tests."""
    true, layout = rows_where(rule.when, played), companion.layout
    if rule.action:
        true = true & _does(rule.action, played.action, timeline.output)
        others = [name for name in outputs_concerned(rule, layout) if name != timeline.output.name]
        for other in map(companion.for_part, others):
            true[timeline.pair_rows] &= _does(rule.action, other.recorded.action, other.output)
        for place in np.flatnonzero(true[timeline.decision_rows]).tolist() if others else ():
            done = timeline.decisions[place].action
            done = done and timeline.mapping.merged_action(done)
            true[timeline.decision_rows[place]] = layout.matches(rule.action, done)
    return np.flatnonzero(played.rising_edges(true))


def _does(text: str, done: Column, output: Output) -> Mask:
    """Where one output's action is what a rule names."""
    named = output.named(text) or text
    setting = output.layout.setting(named)
    if setting and setting.sign != "=" and done.amounts is not None:
        return done.amounts > setting.number if setting.sign == ">" else done.amounts < setting.number
    return done.map_codes((output.matches(named, own) for own in done.feature.values), False, np.bool_)


def affordable_rows(timeline: Timeline, most: int) -> Ints:
    """Every row, or a sample if there are more than `most` or too many live decisions, which cost more.

    Both are sampled at one rate, or a share of the sample would not be a share of the recording.
    """
    rate = min(most / max(len(timeline), 1), MOST_DECISIONS / max(len(timeline.decision_rows), 1))
    decisions, pairs = (
        subsample(rows, round(rate * len(rows))) for rows in (timeline.decision_rows, timeline.pair_rows)
    )
    return np.sort(np.concatenate([decisions, pairs]), kind="stable") if len(decisions) else pairs
