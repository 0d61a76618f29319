"""One moment, explained for people who have never seen Mimic. The window presents this, and the report prints it."""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from mimica.analysis.audit import matches_record
from mimica.analysis.timeline import Timeline
from mimica.companion.companion import Companion
from mimica.data.conditions import Condition, Conditions, Range, exactly
from mimica.data.decision import Decision
from mimica.data.events import Directive, Rule
from mimica.data.pair_table import Mark
from mimica.data.play_events import DecisionRecord
from mimica.data.values import State
from mimica.data.wording import clock, condition_words, count, feature_value_words, listing, switches_of
from mimica.learners.tree import TreeEvidence
from mimica.presentation.parts import recorded_answer
from mimica.teaching.small_scopes import is_exact

NOT_REBUILT = "This version of Mimic cannot work out again what was recorded here, so it gives no reason."


class ReasonStep(NamedTuple):
    words: str
    here: str = ""
    """The value at this moment, unless the words give it."""


class ReasonPath(NamedTuple):
    """A chain of conditions that leads to an action."""

    title: str
    steps: list[ReasonStep]
    action: str | None
    is_followed: bool
    """False if something overruled it."""


@dataclass(frozen=True)
class SlideContent:
    """The words of one slide."""

    when: str
    heading: str
    action: str | None
    sentence: str
    beside: str
    """What was really done, if that is known."""
    paths: list[ReasonPath]


def describe_moment(
    decision: Decision, companion: Companion, timeline: Timeline, row: int, edits: State, as_acted: bool
) -> SlideContent:
    """Explain a decision as a slide. `edits` are a what-if, and `as_acted` means that it is shown as it happened."""
    record, when = timeline.decided(row), moment_words(timeline, row)
    heading = _heading(timeline, row, edits, as_acted)
    if record and as_acted and not edits and not _repeats(record, decision, companion):
        return SlideContent(when, heading, recorded_answer(timeline, row), NOT_REBUILT, "", [])
    beside = "" if edits else _actual_action_words(decision, timeline, row, as_acted)
    if not (edits or record) and row < len(timeline) and decision.answer == recorded_answer(timeline, row):
        heading, beside = f"{when.capitalize()} {_actor(timeline, row)} did this, and so would the companion", ""
    return SlideContent(when, heading, decision.answer, decision.plain_sentence, beside, _paths(decision, companion))


def _repeats(record: DecisionRecord, decision: Decision, companion: Companion) -> bool:
    """Whether the companion gives the whole action that was recorded."""
    return matches_record(record, companion.decide_whole_again(record) if companion.layout.axes else decision)


def moment_words(timeline: Timeline, row: int) -> str:
    """When a moment was, as in "at 03:12", with no word of pairs."""
    if row >= len(timeline):
        return "in a corrected situation"
    if abs(t := float(timeline.played.t[row])) < 1e9:
        return f"at {clock(t)}"
    return f"at {timeline.name(row)}" if timeline.decided(row) else f"at step {timeline.session_row(row):,}"


def _heading(timeline: Timeline, row: int, edits: State, as_acted: bool) -> str:
    when, record = moment_words(timeline, row), timeline.decided(row)
    who = (record and record.agent) or "the companion"
    if edits:
        switches = switches_of(timeline.label)
        changed = listing([f"{n} were {feature_value_words(n, value, switches)}" for n, value in edits.items()], most=3)
        return f"If {changed} {when}, {who} would choose"
    place = "" if record or row >= len(timeline) else f"in {_actor(timeline, row)}'s place, "
    return f"{when.capitalize()}, {place}{who} {'chose' if as_acted else 'would choose'}"


def _actor(timeline: Timeline, row: int) -> str:
    return "a companion" if timeline.played.has_mark(row, Mark.COMPANION) else "the player"


def _actual_action_words(decision: Decision, timeline: Timeline, row: int, as_acted: bool) -> str:
    if row >= len(timeline):
        return ""
    record, done = timeline.decided(row), recorded_answer(timeline, row)
    if record and as_acted and (taken := timeline.actions_taken.get(record.number)):
        done = timeline.output.named(taken)
    words = "nothing" if done is None else timeline.label(done)
    if not record:
        return f"{_actor(timeline, row).capitalize()} did {words}."
    if done == decision.answer:
        return ""
    return f"It then did {words}." if as_acted else f"In the game it chose {words}."


def _paths(decision: Decision, companion: Companion) -> list[ReasonPath]:
    """What it learned, and under that whatever changed its answer."""
    evidence, state, paths = decision.evidence, decision.state, []
    switches = companion.label.switches
    if isinstance(evidence, TreeEvidence):
        rule = evidence.tree.shown_rule(evidence.path[-1], state)
        title, steps = "What it learned", [_step(condition, state, evidence.tree.switches) for condition in rule]
    else:
        values = (f"{n} is {feature_value_words(n, state.get(n), switches)}" for n in evidence.top_features())
        title, steps = "What counted most", [ReasonStep(words) for words in evidence.top_facts() or values]
    if evidence.action is not None:
        paths.append(
            ReasonPath(
                title, steps or [ReasonStep("whatever the situation")], decision.own_answer, not decision.overruled
            )
        )
    return [*paths, _overruling_path(decision, companion)] if decision.overruled else paths


def _overruling_path(decision: Decision, companion: Companion) -> ReasonPath:
    if decision.override:
        is_drawn = decision.draw and decision.draw.action == decision.action
        how = "it picks at random, for variety" if is_drawn else "it follows the player's rhythm"
        return ReasonPath("What decided it", [ReasonStep(how)], decision.answer, True)
    if decision.withheld is not None:
        banned = dict.fromkeys(decision.label(str(each.directive.action)) for each in decision.resolution.struck_by)
        steps = [ReasonStep(f"not {label}", "as the designer said") for label in banned]
        steps.append(ReasonStep(f"not {decision.label(decision.withheld)}", "the game does not allow it now"))
        return ReasonPath("What decided it", steps, decision.answer, True)
    return _correction_path(decision.directives[0], decision, companion)


def _correction_path(directive: Directive, decision: Decision, companion: Companion) -> ReasonPath:
    def steps(conditions: Conditions) -> list[ReasonStep]:
        own = [_step(condition, decision.state, companion.label.switches) for condition in conditions]
        return own or [ReasonStep("whatever the situation")]

    if isinstance(directive, Rule):
        title, where = "The designer's rule", steps(directive.when)
    elif is_exact(directive, companion.features) or not directive.reach.holds(decision.state):
        title, where = "The correction", [ReasonStep("in this very situation")]
    else:
        spared = [ReasonStep(f"outside its {count(len(directive.unless), 'exception')}")] * bool(directive.unless)
        title, where = "The correction", steps(directive.scope) + spared
    namer, setting = decision.resolution.named_by, decision.output.layout.setting(directive.action or "")
    if setting and setting.sign != "=":
        where.append(ReasonStep(f"not {decision.label(setting.text)}", "so it stops at the limit"))
    elif namer is None or namer.stands_in:
        instead = "so it does as the player does elsewhere" if namer else "so it takes its next choice"
        where.append(ReasonStep(f"not {decision.label(str(directive.action))}", instead))
    return ReasonPath(title, where, decision.answer, True)


def _step(condition: Condition, state: State, switches: Container[str]) -> ReasonStep:
    value = state.get(condition.feature)
    if isinstance(value, bool):
        condition = exactly(condition.feature, value)
    bounds = (condition.low, condition.high) if isinstance(condition, Range) else ()
    here = feature_value_words(condition.feature, value, switches, bounds)
    words = condition_words(condition, value is None, value, switches)
    return ReasonStep(words, "" if words.endswith(f" is {here}") else f"here: {here}")
