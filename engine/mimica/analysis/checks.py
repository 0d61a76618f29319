"""Whether verdicts and rules still work: the game sends what they test, and a verdict is obeyed in its own state."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mimica.analysis.missing_features import LatestPlay
from mimica.analysis.timeline import Timeline
from mimica.companion.companion import Companion
from mimica.data.action_layout import Output
from mimica.data.conditions import exactly
from mimica.data.decision import Decision
from mimica.data.events import DRAFT, Directive, Rule, Verdict
from mimica.data.wording import change_words, listing, rule_words
from mimica.learners import ALWAYS_TRAINED, DEFAULT_LEARNER
from mimica.teaching.parts import for_output
from mimica.util.errors import Progress, silent


class CheckResult(NamedTuple):
    """Whether one verdict or rule still works."""

    verdict: Directive
    """A verdict, or a rule that is broken."""
    reason: str | None
    """Why it is broken. None if it holds, under every learner."""
    is_learned: bool
    """Whether the learner would now obey it unaided."""


def check(
    companion: Companion, timeline: Timeline, learner: str = DEFAULT_LEARNER, progress: Progress = silent
) -> list[CheckResult]:
    """Check each verdict, and then list each rule that is switched on and broken."""
    latest, results = LatestPlay(timeline), []
    for place, verdict in enumerate(verdicts := companion.config.verdicts_in_effect):
        progress("Checking the verdicts", place / len(verdicts))
        reason = lost_features_reason(verdict, companion, latest) or why_broken(verdict, companion)
        is_learned = not _is_about_nothing(verdict, companion) and all(
            _obeys(own, each.output, each.base_model(learner).decide(each.prepare_state(own.state, learner)).action)
            for each, own in _by_output(verdict, companion)
        )
        results.append(CheckResult(verdict, reason, is_learned))
    for rule in companion.config.rules:
        if rule.on and (reason := lost_features_reason(rule, companion, latest)):
            results.append(CheckResult(rule, reason, False))
    return results


def combined(by_character: Mapping[str, Sequence[CheckResult]]) -> list[CheckResult]:
    """Each character's results as one list, in which a shared verdict or rule is broken if it is for any of them."""
    if len(by_character) == 1:
        return list(next(iter(by_character.values())))
    results: dict[int, CheckResult] = {}
    for name, own in by_character.items():
        for directive, reason, is_learned in own:
            earlier = results.get(directive.id) or CheckResult(directive, None, True)
            reason = f"For {name}: {reason}" if reason and name and not directive.character else reason
            results[directive.id] = CheckResult(directive, earlier.reason or reason, earlier.is_learned and is_learned)
    return sorted(results.values(), key=lambda each: (isinstance(each.verdict, Rule), each.verdict.id))


def lost_features_reason(directive: Directive, companion: Companion, latest: LatestPlay) -> str | None:
    """Why a verdict or rule is broken, if it tests features that the latest play no longer has."""
    conditions = (each for part in directive.condition_lists for each in part)
    tested = [each.feature for each in conditions if each != exactly(each.feature, None)]
    sources = {each.name: each.of for each in companion.derived_among(tested)}
    sent = dict.fromkeys(source for name in tested for source in sources.get(name, (name,)))
    if companion.rows.is_subset:
        # What only other characters have was never this one's to lose.
        anyones = set(map(companion.config.mapping.name_of, companion.session_pairs.by_name))
        sent = dict.fromkeys(name for name in sent if name in companion.whole.by_name or name not in anyones)
    if not (lost := list(filter(None, map(latest.lost, sent)))):
        return None
    names = listing([f"“{each.feature}”" for each in lost], most=5)
    new = list(dict.fromkeys(f"“{each.replacement}”" for each in lost if each.replacement))
    hint = f" The game has begun to send {listing(new, most=5)} instead." if new else ""
    return f"It tests {names}, which the latest play no longer has.{hint}"


def why_broken(verdict: Verdict, companion: Companion, learners: Sequence[str] = ALWAYS_TRAINED) -> str | None:
    """Why some learner's companion disobeys a verdict in its own state. None if all obey it."""
    if _is_about_nothing(verdict, companion):
        return (
            f"It names “{verdict.action}”, but the action here is a number, so it changes nothing. Remove it and give "
            "it again."
        )
    for each, own in _by_output(verdict, companion):
        active = each.directives.active(each.prepare_state(own.state))
        if active and active[-1].directive.id == own.id:
            continue
        for decision in (each.decide(own.state, learner) for learner in learners):
            has_amount = own.wanted is None or decision.amount == each.output.amount_of(own.wanted)
            if not (has_amount and _obeys(own, each.output, decision.action)):
                return _reason(own, decision)
    return None


def _is_about_nothing(verdict: Verdict, companion: Companion) -> bool:
    """Whether it names only words, such as another session's ranges, where there are only axes.

    Such words may be another character's actions.
    """
    layout = companion.layout
    if companion.rows.is_subset or "" in layout.output_names:
        return False
    return not any(output.named(action) for output in layout.outputs.values() for action in verdict.actions_named)


def _by_output(verdict: Verdict, companion: Companion) -> list[tuple[Companion, Verdict]]:
    """The companion of each output that a verdict bears on, with the verdict as it does."""
    if companion.layout.is_plain:
        return [(companion, verdict)]
    return [(each, own) for each in companion.outputs if (own := for_output(verdict, each.output))]


def _obeys(verdict: Verdict, output: Output, action: str | None) -> bool:
    return output.matches(verdict.wanted, action) if verdict.wanted else not output.matches(verdict.action, action)


def _reason(verdict: Verdict, decision: Decision) -> str:
    label = decision.label
    does = "has no answer" if decision.answer is None else f"does {label(decision.answer)}"
    bar = decision.resolution.bars.get(decision.output.action_of(verdict.wanted) or "")
    cause = bar.directive if bar else next((each for each in decision.directives if each.id != verdict.id), None)
    if cause is None:
        return f"Where this verdict was given, the companion {does}."
    if isinstance(cause, Rule):
        return f"Where this verdict was given, the companion {does}, because of the rule “{rule_words(cause, label)}”."
    name = "the new verdict" if cause.id == DRAFT else f"the later verdict “{change_words(cause, label)}”"
    apart = "" if cause.state == verdict.state else " With the features that it uses, the two states look the same."
    return f"Where this verdict was given, the companion {does}, because of {name}.{apart}"
