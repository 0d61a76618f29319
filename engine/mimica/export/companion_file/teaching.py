"""What stands between the learner and the answer: rules, verdicts and habits."""

from mimica.core.conditions import Conditions
from mimica.core.errors import MimicError
from mimica.core.events import Directive
from mimica.core.wording import rule_words, verdict_words
from mimica.export.companion_file.features import Features
from mimica.export.companion_file.packing import Json, packed
from mimica.export.ignored import IgnoredColumns
from mimica.feedback.directives import protects
from mimica.learners.habits import Habits
from mimica.session import Companion


def require_no_ignored_values(companion: Companion) -> None:
    """A runtime could not follow a condition on a value of an ignored column unless the file held that value."""
    ignored = IgnoredColumns(companion)
    directives: list[Directive] = [*companion.directives.rules, *companion.verdicts]
    for directive in directives:
        conditions = (condition for part in directive.condition_lists for condition in part)
        if quoting := next(filter(ignored.quoted_by, conditions), None):
            noun = type(directive).__name__.lower()
            raise MimicError(
                f"The companion was not exported: {noun} {directive.id} tests for a value of “{quoting.feature}”, "
                "which is ignored, and the file would have to hold that value. Stop ignoring the column, or take the "
                f"{noun} away with: mimica remove SESSION {directive.id}"
            )


def rules_json(companion: Companion, features: Features) -> list[Json]:
    return [
        {
            "says": rule_words(rule, companion.label),
            "kind": rule.kind,
            "action": rule.action,
            "when": _conditions(rule.when, features),
        }
        for rule in companion.directives.rules
    ]


def verdicts_json(companion: Companion, features: Features) -> list[Json]:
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
            "yields_to": [place for place, approval in approvals if protects(approval, verdict)],
        }
        for verdict, own in companion.directives.own_states
    ]


def _conditions(conditions: Conditions, features: Features) -> list[Json]:
    return list(map(features.condition, conditions))


def follow_ups_json(habits: Habits) -> Json:
    return {
        after: {"action": follow_up.action, "outranks": sorted(follow_up.outranks)}
        for after, follow_up in habits.follow_ups.items()
    }


def pace_json(habits: Habits, features: Features) -> Json | None:
    if (pace := habits.pace) is None:
        return None
    spurs = [
        {
            "feature": features.place(spur.feature),
            "direction": spur.direction,
            "bound": packed([spur.bound]),
            "spread": packed([spur.spread]),
            "actions": list(spur.actions),
        }
        for spur in pace.spurs
    ]
    shares = {"acting": packed([pace.acting]), "most_owed": packed([pace.most_owed])}
    return {"idle": pace.idle, **shares, "lengths": pace.lengths, "spurs": spurs}
