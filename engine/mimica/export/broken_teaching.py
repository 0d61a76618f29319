"""Warnings about the verdicts and rules that a shipped companion will not follow."""

from mimica.analysis.checks import check
from mimica.analysis.timeline import timeline_of
from mimica.companion import Companion
from mimica.data.events import Rule
from mimica.data.wording import change_words, rule_words
from mimica.session.history import History
from mimica.util.errors import Progress


def broken_teaching(companion: Companion, history: History, learner: str, progress: Progress) -> list[str]:
    """One warning for each reason that `mimica check` gives, naming the first verdict or rule that it breaks."""
    if not companion.config.directive_ids:
        return []
    broken: dict[str, list[str]] = {}
    for directive, reason, _ in check(companion, timeline_of(companion, history), learner, progress):
        if reason is None:
            continue
        if not isinstance(directive, Rule):
            broken.setdefault(reason, []).append(f"verdict “{change_words(directive, companion.label)}”")
        elif directive.affects_answers:
            broken.setdefault(reason, []).append(f"rule “{rule_words(directive, companion.label)}”")
    return [
        f"The {first} is broken. {reason}" + f" The same goes for {len(others):,} more." * bool(others)
        for reason, (first, *others) in broken.items()
    ]
