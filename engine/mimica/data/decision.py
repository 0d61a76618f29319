"""An answer, with everything that produced it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mimica.data.action_layout import ONLY_OUTPUT, Output
from mimica.data.derived import DerivedFeature
from mimica.data.events import Directive, Rule, Verdict
from mimica.data.pair_table import PairTable
from mimica.data.play_events import HabitState
from mimica.data.schema import Ints
from mimica.data.values import Label, State
from mimica.data.wording import count, exact, listing, percent, reach_words, rule_words, switches_of

MAX_SPELLED_CONDITIONS = 2
"""The most conditions of a scope that a sentence has room for."""


class Audience(NamedTuple):
    """Whom a sentence is for: whether to avoid jargon, and what to call the designer and a state."""

    plain: bool
    you: str
    state: str


FOR_DESIGNER, FOR_LAYPERSON = Audience(False, "you", "state"), Audience(True, "the designer", "situation")


class Ranked(NamedTuple):
    """An action and its score, which is a share of 1."""

    action: str
    score: float


class Override(NamedTuple):
    """An action that a habit or a draw puts before the learner's first choice."""

    action: str
    reason: str


class Draw(NamedTuple):
    """A random choice of action. The chances lie end to end from 0 to 1, and the roll falls in one of them."""

    chances: dict[str, float]
    roll: float
    action: str

    @property
    def override(self) -> Override:
        chance = percent(self.chances[self.action])
        return Override(
            self.action, f"Because it picks at random for variety, and this action came up, with a chance of {chance}."
        )


class ActiveDirective(NamedTuple):
    """A verdict or rule, as it bears on one state."""

    directive: Directive
    given_here: bool = False
    """Whether the verdict was given in this very state."""
    stands_in: bool = False
    """Whether it offers what the player does elsewhere, and not what the designer named."""


class Resolution(NamedTuple):
    """The result of applying verdicts, rules and the game's `allowed` to a ranking."""

    action: str | None
    named_by: ActiveDirective | None
    struck_by: tuple[ActiveDirective, ...]
    """The directives that barred higher-ranked actions."""
    options: tuple[Ranked, ...]
    withheld: str | None
    """What the answer would have been, where the game did not allow that."""
    withheld_from: ActiveDirective | None
    """The directive that named the withheld action."""
    bars: Mapping[str, ActiveDirective]
    amount: float | None = None
    """For an axis: its number."""
    also_named_by: tuple[ActiveDirective, ...] = ()
    """The directives that set other choices or buttons of the action."""


class TextTable(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    """Sentences that go under the table."""


@dataclass(frozen=True, eq=False)
class Evidence(ABC):
    """One learner's ranking for one state, before any verdict."""

    ranked: tuple[Ranked, ...]

    @property
    def action(self) -> str | None:
        return self.ranked[0].action if self.ranked else None

    @property
    def amount(self) -> float | None:
        """For an axis: the learner's own number, unless it only ranks ranges."""
        return None

    @property
    def tied(self) -> list[str]:
        """The other actions that score the same as the first."""
        return [entry.action for entry in self.ranked[1:] if entry.score == self.ranked[0].score]

    @abstractmethod
    def reason(self, label: Label, audience: Audience = FOR_DESIGNER) -> str:
        """Why the first action is first, or why there is none, as whole sentences. `label` names an action."""

    def top_features(self) -> list[str]:
        """The features behind the first action, the most important first."""
        return []

    def top_facts(self) -> list[str]:
        """What it is about each of `top_features` that counts, where that is more than the feature's value."""
        return []

    def context(self, action: str) -> str | None:
        """The commonest context among the pairs behind an action."""
        return None

    def supporting_rows(self, action: str) -> Ints:
        """The session's rows of the pairs that support an action in this state."""
        return np.array([], int)

    def table(self, label: Label, pairs: PairTable) -> TextTable:
        """The evidence as `mimica explain` prints it. `pairs` are the session's."""
        return TextTable(("Action", "Share"), [(label(action), percent(score)) for action, score in self.ranked])

    def as_json(self) -> dict[str, Any]:
        return {"ranked": [entry._asdict() for entry in self.ranked]}


@dataclass(frozen=True, eq=False)
class Decision:
    """What one output does in a state: the learner's ranking, with rules, verdicts and habits applied.

    An axis's `action` is a range, and its `amount` the number. Its `answer` names that number as a verdict would.
    """

    learner: str
    state: State
    evidence: Evidence
    resolution: Resolution
    allowed: tuple[str, ...] | None
    """The only actions that the game would take, if it said."""
    label: Label
    without_directives: str | None
    """The answer that this evidence would give, with no verdict or rule above it."""
    compute_unaided: Callable[[], str | None]
    """Computes `unaided_answer` on demand, since that takes a second model and a game is waiting."""
    override: Override | None = None
    habit_state: HabitState | None = None
    """The habit state to pass to the same agent's next decision."""
    draw: Draw | None = None
    turn: int = 0
    output: Output = ONLY_OUTPUT
    own_amount: float | None = None
    """For an axis: the number that the learner alone gives."""
    derived: tuple[DerivedFeature, ...] = ()
    """The features of `state` that Mimic worked out."""
    reaction: int = 0
    """How many steps after each state the player took the action that the evidence has for it."""
    audience: Audience = FOR_DESIGNER

    @property
    def sums(self) -> list[DerivedFeature]:
        """The weighted sums that it goes by. Each has a `name`, a `title`, a `formula` and `parts(state)`."""
        return [each for each in self.derived if each.kind == "sum"]

    @property
    def action(self) -> str | None:
        """The answer after rules and verdicts, as text with its parts joined by `|`, or None."""
        return self.override.action if self.override else self.resolution.action

    @property
    def amount(self) -> float | None:
        return self.resolution.amount

    @property
    def answer(self) -> str | None:
        return self.output.answer(self.action, self.amount)

    @property
    def own_answer(self) -> str | None:
        """The learner's own first choice."""
        return self.output.answer(self.evidence.action, self.own_amount)

    @property
    def value(self) -> Any:
        """An axis's number, or else the action in the shape that the game sends. Beside axes, each part's value."""
        layout, action = self.output.layout, self.action
        if self.output.part or action is None:
            return self.amount
        if not layout.axes or layout.is_word(action):
            return layout.value(action)
        return {part.title: part.value(layout.cells(action)) for part in self.output.parts}

    @property
    def parts(self) -> dict[str, "Decision"]:
        """The decision behind each part, by the part's name. The choices and buttons share one."""
        return {part.title: self for part in self.output.parts}

    @cached_property
    def unaided_answer(self) -> str | None:
        """The answer with no rule or verdict, nor the reinforcement pairs that have not yet been trained on."""
        return self.compute_unaided()

    @property
    def unaided(self) -> str | None:
        """The action without rules and verdicts."""
        return self.output.action_of(self.unaided_answer)

    @property
    def options(self) -> tuple[Ranked, ...]:
        """What a game may do: the answer first, then the rest that are allowed and not barred."""
        action, options = self.action, self.resolution.options
        return tuple(sorted(options, key=lambda entry: entry.action != action)) if self.override else options

    @property
    def withheld(self) -> str | None:
        return self.resolution.withheld

    @property
    def context(self) -> str | None:
        """The commonest context among the pairs behind the action, or None."""
        return None if self.action is None else self.evidence.context(self.action)

    @property
    def ranked(self) -> tuple[Ranked, ...]:
        """The learner's own `(action, score)` list before verdicts, best first. The scores sum to 1."""
        return self.evidence.ranked

    @property
    def overruled(self) -> bool:
        """Whether a rule, a verdict, a habit, a draw or `allowed` changed the learner's first choice."""
        return self.answer != self.own_answer

    @property
    def directives(self) -> list[Directive]:
        """The verdicts and rules that shaped the answer, first any that named it."""
        active = (self._named_by, *self.resolution.also_named_by, self.resolution.withheld_from, *self._barring)
        return list({source.directive.id: source.directive for source in active if source}.values())

    @property
    def _named_by(self) -> ActiveDirective | None:
        return None if self.override else self.resolution.named_by

    @property
    def _naming(self) -> tuple[ActiveDirective | None, ...]:
        return (self._named_by, *self.resolution.also_named_by) if self.resolution.also_named_by else ()

    @property
    def _barring(self) -> list[ActiveDirective]:
        """The directives that barred a better choice, or what a habit would have done."""
        against_habit = self.resolution.bars.get(self.without_directives or "")
        active = (*self.resolution.struck_by, *filter(None, [against_habit]))
        return list({source.directive.id: source for source in active}.values())

    @property
    def plain_sentence(self) -> str:
        """`sentence`, worded for someone who has never seen Mimic."""
        return replace(self, audience=FOR_LAYPERSON).sentence

    @cached_property
    def sentence(self) -> str:
        """Why it chose this, in plain text. With axes, the whole decision has a line for each."""
        label, top, chooser, audience = self.label, self.own_answer, self._named_by, self.audience
        struck = self._describe_all(self._barring)
        unaided = self.unaided_answer
        alone = f"By itself, it would choose {label(unaided)}." if unaided else "By itself, it has no answer."
        if self.override and top is not None:
            aside = f" {_capitalised(struck)}." if struck else ""
            if self.draw and self.draw.action == self.action:
                return f"{self.override.reason}{aside} Its first choice is {label(str(self.resolution.action))}."
            return f"{self.override.reason}{aside} On this {audience.state} alone, it would choose {label(top)}."
        if self.withheld is not None:
            return self._withheld_sentence(self.withheld, struck)
        if self.answer == top and (self.without_directives == self.evidence.action or not (chooser or struck)):
            is_lost = audience.plain and top is None
            reason = "It has not learned what to do here." if is_lost else self.evidence.reason(label, audience)
            if self.amount is not None and self.evidence.amount is None:
                reason += (
                    f" {exact(self.amount)} is the middle value recorded in that range ({label(str(self.action))})."
                )
            if self.reaction and top is not None:
                reason += f" It goes by what the player did {count(self.reaction, 'step')} later."
            if (tied := self.evidence.tied) and not chooser:
                reason += f" It is a tie with {listing([label(action) for action in tied], most=4)}."
            if self.draw and len(self.draw.chances) > 1:
                reason += (
                    " It picks at random for variety, and this came up, with a chance of "
                    f"{percent(self.draw.chances[self.draw.action])}."
                )
            if chooser:
                reason += f" {_capitalised(self._describe(chooser, spelled_out=False))}."
            if unaided != top:
                tipping = "Corrections made elsewhere" if audience.plain else "Verdicts that you gave elsewhere"
                reason += f" {alone}" if chooser else f" {tipping} tip the balance. {alone}"
            return reason
        if chooser and chooser.stands_in:
            return f"Because {struck}, and elsewhere the player does {label(str(self.answer))}. {alone}"
        if chooser:
            others = [
                each for each in self._barring if self._is_about_a_part(each) and each.directive != chooser.directive
            ]
            return f"Because {self._describe_all([chooser, *self.resolution.also_named_by, *others])}. {alone}"
        if self.action is None:
            return f"{_capitalised(struck)}, and it has no other action to offer. {alone}"
        if self._barring and all(map(self._is_about_a_part, self._barring)):
            return f"Because {struck}. The rest is its own choice. {alone}"
        return f"Because {struck}, and this is its next choice. {alone}"

    def _is_about_a_part(self, source: ActiveDirective) -> bool:
        """Whether a directive names one choice or button among several."""
        return len(self.output.parts) > 1 and self.output.layout.setting(source.directive.action or "") is not None

    def as_json(self) -> dict[str, Any]:
        """One learner's entry of `mimica explain --json`."""
        return {
            "action": self.action,
            "value": self.value,
            "sentence": self.sentence,
            "verdicts": [source.id for source in self.directives if isinstance(source, Verdict)],
            "rules": [source.id for source in self.directives if isinstance(source, Rule)],
            "unaided": self.unaided,
            **({"sums": [each.as_json(self.state) for each in self.sums]} if self.sums else {}),
            **({"draw": self.draw._asdict()} if self.draw else {}),
        } | self.evidence.as_json()

    def _withheld_sentence(self, first: str, struck: str) -> str:
        label, chooser, requester = self.label, self._named_by, self.resolution.withheld_from
        request = self._describe(requester, first) if requester and not requester.stands_in else ""
        also = "".join(f", {clause}" for clause in (request and f"although {request}", struck) if clause)
        top = self.own_answer
        alone = f" By itself, it would choose {label(top)}." if top and (self.action is None or top != first) else ""
        if self.action is None:
            allowed = f"only {listing([label(a) for a in self.allowed], most=5)}" if self.allowed else "no action"
            unknown = ", which it has not learned to do here" if self.allowed and not struck else ""
            also = f", although {request}" * bool(request) + f". {_capitalised(struck)}" * bool(struck)
            return f"The game allowed {allowed}{unknown}{also}.{alone}"
        then = self._describe_all([chooser]) if chooser and not chooser.stands_in else "this is its next choice"
        return f"Because the game did not allow {label(first)}{also}, and {then}.{alone * (top != self.answer)}"

    def _describe_all(self, active: list[ActiveDirective]) -> str:
        """A phrase for what the designer did. Several rejections share one clause, or the sentence would not fit."""
        verdicts = [s for s in active if isinstance(s.directive, Verdict) and s not in self._naming]
        clauses = [self._describe(source) for source in active if len(verdicts) < 2 or source not in verdicts]
        if len(verdicts) > 1:
            actions = listing([self.label(str(source.directive.action)) for source in verdicts], most=5)
            clauses.append(f"{self.audience.you} rejected {actions} {self._where(all(v.given_here for v in verdicts))}")
        return listing(clauses)

    def _own_part(self, source: ActiveDirective) -> str | None:
        """The answer, or just that part of it which a directive is about."""
        setting = self.output.layout.setting(source.directive.action or "")
        if setting is None or self.output.part or self.action is None:
            return self.answer
        return setting.part.setting(setting.part.get(self.output.layout.cells(self.action)))

    def _where(self, given_here: bool) -> str:
        return f"in this {self.audience.state}" if given_here else f"in {self.audience.state}s like this"

    def _describe(self, source: ActiveDirective, named: str | None = None, spelled_out: bool = True) -> str:
        directive, label, you = source.directive, self.label, self.audience.you
        if isinstance(directive, Rule):
            whose = "the designer's" if self.audience.plain else "your"
            return f"{whose} rule says {rule_words(directive, label)}"
        where = self._where(source.given_here)
        if (
            spelled_out
            and not (source.given_here or directive.unless)
            and len(directive.scope) <= MAX_SPELLED_CONDITIONS
        ):
            where = reach_words(directive.reach, switches_of(label))
        if directive.verdict == "approve":
            return f"{you} approved {label(directive.action)} {where}"
        if named := named or (self._own_part(source) if source in (self._named_by, *self._naming) else None):
            return f"{you} chose {label(named)} over {label(directive.action)} {where}"
        return f"{you} rejected {label(directive.action)} {where}"


def _capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]
