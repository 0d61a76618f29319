"""A whole action, put together from the decision of each of its outputs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from mimica.data.action_layout import ActionLayout, Output
from mimica.data.decision import Decision, Evidence, Ranked
from mimica.data.derived import DerivedFeature
from mimica.data.events import Directive
from mimica.data.play_events import DecisionRecord, HabitState


@dataclass(frozen=True, eq=False)
class WholeDecision:
    """What the companion does where the action has axes. It has a `Decision`'s public members."""

    layout: ActionLayout
    decisions: dict[str, Decision]
    """By the name of the output, in the layout's order."""

    @property
    def _first(self) -> Decision:
        return self.decisions.get("") or next(iter(self.decisions.values()))

    @property
    def evidence(self) -> Evidence:
        """That of the choices and buttons, or with none, of the first axis."""
        return self._first.evidence

    def _with_axes(self, ranked: Sequence[Ranked], amount: Callable[[Decision], float | None]) -> tuple[Ranked, ...]:
        """A ranking of the choices and buttons as one of whole actions, with each axis's `amount` filled in."""
        has_joined = "" in self.decisions
        joined: Sequence[str | None] = [each.action for each in ranked] if has_joined else [None]
        scores = [each.score for each in ranked] if has_joined else [1.0]
        actions = self.layout.compose_each(joined, [amount(self.decisions[part.name]) for part in self.layout.axes])
        return tuple([Ranked(action, score) for action, score in zip(actions, scores, strict=True) if action])

    @property
    def action(self) -> str | None:
        return self.options[0].action if self.options else None

    @property
    def value(self) -> Any:
        return self.layout.value(self.action)

    @property
    def parts(self) -> dict[str, Decision]:
        """The decision behind each part. The choices and buttons share one."""
        return {part.title: self.decisions[part.name if part.axis else ""] for part in self.layout.parts}

    @property
    def unaided(self) -> str | None:
        joined = self.decisions[""].unaided if "" in self.decisions else None
        axes = (self.decisions[part.name] for part in self.layout.axes)
        return self.layout.compose(joined, [each.output.amount_of(each.unaided_answer) for each in axes])

    @property
    def ranked(self) -> tuple[Ranked, ...]:
        """The learner's own ranking of the choices and buttons, each with its own numbers for the axes."""
        return self._with_axes(self._first.ranked, lambda each: each.own_amount)

    @cached_property
    def options(self) -> tuple[Ranked, ...]:
        return self._with_axes(self._first.options, lambda each: each.amount)

    @property
    def learner(self) -> str:
        return self._first.learner

    @property
    def state(self) -> Any:
        return self._first.state

    @property
    def turn(self) -> int:
        return self._first.turn

    @property
    def sums(self) -> list[DerivedFeature]:
        return list(dict.fromkeys(own for each in self.decisions.values() for own in each.sums))

    @property
    def context(self) -> str | None:
        return self._first.context

    @property
    def overruled(self) -> bool:
        return any(each.overruled for each in self.decisions.values())

    @property
    def directives(self) -> list[Directive]:
        return list({each.id: each for decision in self.decisions.values() for each in decision.directives}.values())

    @property
    def sentence(self) -> str:
        """Each output's answer and its reason, a line for each."""
        answers = (
            (each, each.label(each.answer) if each.answer else each.output.title) for each in self.decisions.values()
        )
        return "\n".join(f"{answer}: {each.sentence}" for each, answer in answers)

    def as_json(self) -> dict[str, Any]:
        """The first output's evidence under the whole action, and under `parts` each part's own."""
        own = {name: each.as_json() for name, each in self.decisions.items()}
        parts = {part.title: own[part.name if part.axis else ""] for part in self.layout.parts}
        whole = {"action": self.action, "value": self.value, "sentence": self.sentence, "unaided": self.unaided}
        taught = {
            key: list(dict.fromkeys(n for each in own.values() for n in each[key])) for key in ("verdicts", "rules")
        }
        return next(iter(own.values())) | whole | taught | {"parts": parts}


Answer = Decision | WholeDecision
"""A `Decision` for an action with no axis."""


def decide_each(
    layout: ActionLayout,
    allowed: tuple[str, ...] | None,
    decide: Callable[[Output, tuple[str, ...] | None], Decision],
) -> Answer:
    """Decide each output in turn, with what it is allowed once the earlier ones are settled."""
    if not layout.axes:
        return decide(only := layout.output(""), _allowed_of(only, allowed))
    decisions: dict[str, Decision] = {}
    for output in _in_turn(layout):
        decision = decisions[output.name] = decide(output, _allowed_of(output, allowed))
        allowed = allowed and _agreeing(allowed, output, decision.answer)
    return WholeDecision(layout, {name: decisions[name] for name in layout.output_names})


def record_for(record: DecisionRecord, output: Output) -> DecisionRecord:
    """A live decision with the inputs that one output had. Its action stays the whole one."""
    layout, allowed = output.layout, record.allowed
    for earlier in _in_turn(layout) if allowed else ():
        if earlier.name == output.name:
            break
        allowed = allowed and _agreeing(allowed, earlier, record.action and earlier.named(record.action))
    if layout.is_plain:
        return record
    if output.part is None:
        return replace(record, allowed=_allowed_of(output, allowed))
    derived = record.derived_by_axis.get(output.name, {})
    memory = HabitState(rested=record.rested_by_axis.get(output.name, 0))
    return replace(record, allowed=_allowed_of(output, allowed), derived=derived, memory=memory)


def _in_turn(layout: ActionLayout) -> Iterator[Output]:
    return iter(sorted(layout.outputs.values(), key=lambda output: output.part is not None))


def _allowed_of(output: Output, allowed: tuple[str, ...] | None) -> tuple[str, ...] | None:
    """What some whole actions allow of one output. An axis is free if any of them leaves it out."""
    layout = output.layout
    if allowed is None or layout.is_plain:
        return allowed
    if output.part and any(layout.is_word(text) or not layout.cells(text)[output.part.place] for text in allowed):
        return None
    return tuple(dict.fromkeys(filter(None, map(output.named, allowed))))


def _agreeing(allowed: tuple[str, ...], output: Output, answer: str | None) -> tuple[str, ...]:
    if not output.layout.axes or _allowed_of(output, allowed) is None:
        return allowed
    if output.part or answer is None:
        return tuple(text for text in allowed if output.named(text) == answer)
    return tuple(text for text in allowed if (own := output.named(text)) and output.allowing([own])(answer))
