"""Results in play, in words."""

from mimica.analysis.evaluation.measures import Finding
from mimica.analysis.results.groups import Group, Results
from mimica.analysis.results.statistics import difference
from mimica.analysis.versions import ComparedCompanion
from mimica.data.wording import count, listing, score_words
from mimica.learners import LEARNERS

NOT_PROOF = "Matching the recording does not prove that it plays well."
HOW_TO_GET_RESULTS = (
    "Have the game end each episode with a number, where more is better, such as the score or the seconds survived: "
    'mimic.episode(outcome=score), or the line {"type": "episode", "outcome": 120}. Then let the companion play a '
    "few episodes by itself."
)
BESIDE_THE_PLAYER = (
    "If the companion plays beside the player, name it as the episode's agent, and the outcome counts as its own."
)
TAKEOVERS_FLATTER = "If the person took over where it went wrong, leaving those out flatters the companion."
INTERVAL_NOTE = "The bar is a 95% interval: where the mean would likely settle after many more episodes."


def interval_words(group: Group) -> str:
    if group.interval:
        (low, high), spread = group.interval, [*group.outcomes, *group.interval]
        return f"{score_words(low, spread, [high])} to {score_words(high, spread, [low])}"
    return "all the same" if len(group.episodes) > 1 else "too few to say"


def mean_words(group: Group) -> str:
    """As in "120 on average over 10 episodes (likely 90 to 150)"."""
    mean, n = score_words(group.mean, group.outcomes), len(group.episodes)
    if group.interval:
        return f"{mean} on average over {n:,} episodes (likely {interval_words(group)})"
    return f"{mean} in each of {n:,} episodes" if n > 1 else f"{mean} in its only episode"


def comparison(after: Group, before: Group, other: str = "") -> Finding:
    """One group against another, which `other` may name."""
    gain, _, is_clear = difference(after.outcomes, before.outcomes)
    against = f"{other or before.name} ({score_words(before.mean, before.outcomes, [after.mean])})"
    size = score_words(abs(gain), after.outcomes)
    if not gain:
        return Finding(f"It did the same as {against}.")
    if is_clear:
        words = f"It did {size} {'better' if gain > 0 else 'worse'} than {against}"
        return Finding(f"{words}, which is unlikely to be luck.", "good" if gain > 0 else "warn")
    words = f"It scored {size} {'more' if gain > 0 else 'less'} than {against}"
    if is_clear is None:
        which = " to compare with" * (len(after.outcomes) > 1)
        return Finding(f"{words}, but with only one episode{which}, that could be luck.")
    return Finding(f"{words}, which could be luck.")


def findings(results: Results) -> list[Finding]:
    """Describe the results in sentences, of which the first sums them up."""
    latest, player = results.latest, results.player
    if latest is None:
        found = [Finding("The companion has no results in play yet.", "warn")]
        found += [Finding(f"The player scored {mean_words(player).replace('its only', 'one')}.")] if player else []
    else:
        subject = f"In play, {latest.name}" if latest.taught else latest.name
        found = [Finding(f"{subject} scored {mean_words(latest)}.")]
        found += [comparison(latest, results.before)] if results.before else []
        found += [comparison(latest, player, "the player")] if player else []
        if results.current is None:
            found.append(Finding("The companion as it is now has not played an episode yet.", "warn"))
        elif results.current is not latest:
            found.append(Finding(f"It is now {results.current.name}, which scored {mean_words(results.current)}."))
    if results.mixed:
        both = f"A person and a companion both played in {count(len(results.mixed.episodes), 'episode')}"
        advice = TAKEOVERS_FLATTER if latest else BESIDE_THE_PLAYER
        found.append(Finding(f"{both}, which cannot be counted for either. {advice}", "muted"))
    return found


def before_and_after(results: Results, first: ComparedCompanion, second: ComparedCompanion) -> Finding | None:
    """The results of two companions that are compared, or unless both have played, of the latest two versions."""
    if results.latest is None:
        return None
    (before, old), (after, new) = (_version_of(results, side, first.title == second.title) for side in (first, second))
    if before and after and before is not after:
        words, tone = comparison(after, before, old)
        return Finding(f"In play, {new}, scored {mean_words(after)}. {words}", tone)
    found = findings(results)[: 1 + bool(results.before)]
    if unplayed := list(dict.fromkeys(name for group, name in ((before, old), (after, new)) if not group)):
        found.append(Finding(f"There are no results for {listing(unplayed, 'or')}."))
    return Finding(" ".join(each.words for each in found))


def _version_of(results: Results, side: ComparedCompanion, by_learner: bool) -> tuple[Group | None, str]:
    """The version that a side played as, if any, and what to call that side."""
    name, config = LEARNERS[side.learner].title if by_learner else f"“{side.title}”", side.companion.config
    if not (side.point and (group := results.version_of(config, side.learner))):
        return None, name
    has_more = side.companion.trained.teaches()[side.companion.rows.before(max(group.trained.values())) :].any()
    return group, f"{name}, as {group.name}" + " with fewer pairs" * bool(has_more)
