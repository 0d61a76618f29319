"""The JSON of what stands between the learner and the answer: rules, verdicts and habits."""

import itertools
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from mimica.companion import Companion
from mimica.data.conditions import Conditions, exactly
from mimica.data.events import Verdict
from mimica.data.values import State
from mimica.data.wording import count, quoted_listing, rule_words, verdict_words
from mimica.export.companion_file.features import FeatureTable
from mimica.export.companion_file.packing import Json, packed
from mimica.export.ignored import IgnoredColumns
from mimica.learners.habits import Habits
from mimica.learners.patience import Patience
from mimica.teaching.directives import protects
from mimica.teaching.ignoring import without_columns
from mimica.util.errors import MimicError


def require_no_ignored_values(companion: Companion) -> None:
    """Refuse a rule that tests for a value of an ignored column, since the file would have to hold that value."""
    ignored = IgnoredColumns(companion)
    for rule in companion.directives.rules:
        if quoting := next(filter(ignored.quoted_by, rule.when), None):
            raise MimicError(
                f"The companion was not exported: rule {rule.id} tests for a value of “{quoting.feature}”, "
                "which is ignored, and the file would have to hold that value. Stop ignoring the column, or take the "
                f"rule away with: mimica remove SESSION {rule.id}"
            )


def with_shippable_verdicts(outputs: Sequence[Companion]) -> tuple[list[Companion], list[str]]:
    """Each output's companion with no value of an ignored column in its verdicts, and a warning if that alters any."""
    shippable, quoted = list[Companion](), dict[int, list[str]]()
    for companion in outputs:
        ignored = IgnoredColumns(companion)
        cleaned = [_without_values(verdict, own, ignored) for verdict, own in companion.directives.own_states]
        quoted |= (own := {verdict.id: columns for verdict, columns in cleaned if columns})
        verdicts = [verdict for verdict, _ in cleaned]
        shippable.append(companion.with_config(companion.config.with_verdicts(verdicts)) if own else companion)
    if not quoted:
        return shippable, []
    names = quoted_listing(dict.fromkeys(itertools.chain(*quoted.values())), "or", most=5)
    warning = (
        f"The file holds no value of {names}, which Mimic ignores. That changes where {count(len(quoted), 'verdict')} "
        "can apply, so some answers may differ from Mimic's."
    )
    return shippable, [warning]


def _without_values(verdict: Verdict, own_state: State, ignored: IgnoredColumns) -> tuple[Verdict, list[str]]:
    """A verdict that quotes no value of an ignored column, and the columns that it did quote."""
    if in_reach := [each.feature for part in verdict.condition_lists for each in part if ignored.quoted_by(each)]:
        return without_columns(verdict, ignored.names), in_reach
    in_state = [name for name, value in own_state.items() if ignored.quoted_by(exactly(name, value))]
    return replace(verdict, state={name: v for name, v in verdict.state.items() if name not in in_state}), in_state


def texts_named(companion: Companion) -> Iterator[str | None]:
    """Every action or setting that one output's rules and verdicts name."""
    yield from (rule.action for rule in companion.directives.rules)
    for verdict in companion.verdicts:
        yield from (verdict.action, verdict.instead, *(branch.action for branch in verdict.stand_in))


def rules_json(companion: Companion, features: FeatureTable) -> list[Json]:
    return [
        {
            "says": rule_words(rule, companion.label),
            "kind": rule.kind,
            "action": rule.action,
            "when": _conditions(rule.when, features),
        }
        for rule in companion.directives.rules
    ]


def verdicts_json(companion: Companion, features: FeatureTable) -> list[Json]:
    approvals = [(place, each) for place, each in enumerate(companion.verdicts) if each.verdict == "approve"]
    return [
        {
            "says": verdict_words(verdict, companion.label),
            "kind": verdict.verdict,
            "action": verdict.action,
            "instead": verdict.instead,
            "own": [features.equal_to(name, value) for name, value in own.items()],
            "scope": _conditions(verdict.scope, features),
            "unless": [_conditions(part, features) for part in verdict.unless],
            "stand_in": [
                {"when": _conditions(branch.when, features), "action": branch.action, "named": branch.named}
                for branch in verdict.stand_in
            ],
            "yields_to": [place for place, approval in approvals if protects(approval, verdict, companion.output)],
        }
        for verdict, own in companion.directives.own_states
    ]


def _conditions(conditions: Conditions, features: FeatureTable) -> list[Json]:
    return list(map(features.condition, conditions))


def follow_ups_json(habits: Habits) -> Json:
    return {
        after: {"action": follow_up.action, "outranks": sorted(follow_up.outranks)}
        for after, follow_up in habits.follow_ups.items()
    }


def pace_json(habits: Habits, features: FeatureTable) -> Json | None:
    if (pace := habits.pace) is None:
        return None
    triggers = [
        {
            "feature": features.place(trigger.feature),
            "direction": trigger.direction,
            "bound": packed([trigger.bound]),
            "spread": packed([trigger.spread]),
            "actions": list(trigger.actions),
        }
        for trigger in pace.triggers
    ]
    shares = {"acting": packed([pace.acting]), "most_owed": packed([pace.most_owed])}
    return {"idle": pace.idle, **shares, "lengths": pace.lengths, "spurs": triggers}


def patience_json(patience: Patience, features: FeatureTable) -> Json:
    watched = [{"feature": features.place(name), "most": packed([most])} for name, most in patience.watched.items()]
    return {"rest": patience.rest, "steps": patience.steps, "length": patience.length, "watched": watched}
