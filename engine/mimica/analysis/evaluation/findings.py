"""A result in words: how good it is, what is wrong, and what to record next."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from mimica.analysis.evaluation import axis_findings
from mimica.analysis.evaluation.confusion import Confusion
from mimica.analysis.evaluation.diagnostics import CurvePoint
from mimica.analysis.evaluation.holdout import HoldoutResult
from mimica.analysis.evaluation.measures import Finding, loss
from mimica.analysis.overruled import sides_with_the_player
from mimica.analysis.played_through import recalls_actions
from mimica.data.wording import count, listing, percent
from mimica.learners import LEARNERS

RARE_STRETCHES, SMALL_TEST_STRETCHES = 10, 30
"""Under how many stretches an action is rare, and a test is too small to go by."""
CLEAR_MARGIN, RESTLESS_RATE, TIMES_AS_OFTEN, NOTABLE_MARGIN = 0.02, 3, 2, 0.05

REPEAT_BASELINE_NOTE = "Repeating is only a yardstick: it copies the player's last action, which no companion can see."
TEN_FOLD_NOTE = (
    "The ten-fold figure, which research papers often give, flatters. It tests on moments that lie right "
    "beside those that were learned from, and it tells the companion the player's previous actions."
)


def method_words(result: HoldoutResult) -> str:
    """A sentence on what was trained on and what was tested on."""
    holdout = result.holdout
    learned = count(holdout.learned, "pair")
    method = f"Trained on the first {learned}, then left to play the last {len(holdout.rows):,} by itself."
    counted = "it is measured against what you taught" if holdout.axis else "doing as you taught counts as a match"
    excused = f" You overruled the player in {result.overruled:,} of those, where {counted}."
    return method + excused * bool(result.overruled)


def small_test_words(result: HoldoutResult) -> str:
    """A caveat that the test is too small to go by, or else an empty string."""
    stretches = int(result.holdout.stretches.max()) + 1
    made = count(stretches, "distinct move" if result.holdout.axis else "choice")
    rough = f"That is only a rough figure, since the player made only {made} in the test."
    return rough if stretches < SMALL_TEST_STRETCHES else ""


def findings(result: HoldoutResult, curve: list[CurvePoint] | None = None) -> list[Finding]:
    """Describe a result in sentences. The first sums it up, and if the test is small, the second says so."""
    headline, rare, rough = headline_of(result), list(_rare_action_findings(result)), small_test_words(result)
    if result.holdout.axis:
        return [
            headline,
            *([Finding(rough, "muted")] if rough else axis_findings.change_findings(result, headline)),
            *axis_findings.movement_findings(result),
            *habit_findings(result),
            *_unanswered_findings(result),
            *axis_findings.curve_findings(result, None if rough else curve),
            *rare,
            *_caveats(result),
        ]
    return [
        headline,
        *([Finding(rough, "muted")] if rough else _change_accuracy_findings(result, headline)),
        *_change_rate_findings(result),
        *habit_findings(result),
        *_unanswered_findings(result),
        *_curve_findings(None if rough else curve, bool(rare)),
        *rare,
        *_action_mix_findings(result),
        *_caveats(result),
    ]


def best_words(results: Collection[HoldoutResult]) -> str:
    """A sentence that names the best learner, by balanced accuracy or by an axis's mean error."""
    if (nearest := min(results, key=lambda result: loss(result.scores))).holdout.axis:
        if not nearest.saved >= axis_findings.CLEAR_SAVING:
            return f"No learner does clearly better here than {nearest.always_words}."
        return f"Of the learners, {LEARNERS[nearest.learner].title} came nearest to the player here."
    best = max(results, key=lambda result: (not result.scores.is_frozen, result.scores.balanced_accuracy))
    among = " that do not repeat themselves" * any(result.scores.is_frozen for result in results)
    if best.scores.is_frozen:
        return "Every learner mostly repeats itself here."
    return (
        f"Of the learners{among}, {LEARNERS[best.learner].title} did best here, when rare actions count as much as "
        "common ones."
    )


def _label(result: HoldoutResult, code: int) -> str:
    return result.holdout.companion.label(result.actions[code])


def headline_of(result: HoldoutResult) -> Finding:
    found = axis_findings.headline(result) if result.holdout.axis else _match_headline(result)
    if found.tone == "good" and result.could_be_luck:
        return Finding(f"{found.words} That lead could be luck.", "warn")
    return found


def _match_headline(result: HoldoutResult) -> Finding:
    own, baseline, always = result.scores, result.baselines["majority"], result.always_words
    whom = "the player, as corrected," if result.overruled else "the player"
    is_whole = not (result.holdout.part or result.holdout.companion.layout.axes)
    subject = "It" if is_whole else f"In {result.holdout.title}, it"
    matches = f"{subject} matches {whom} {percent(own.accuracy)} of the time"
    if (
        own.balanced_accuracy < baseline.balanced_accuracy + CLEAR_MARGIN
        and own.accuracy < baseline.accuracy + CLEAR_MARGIN
    ):
        return Finding(f"{matches}, which is no better than {always} ({percent(baseline.accuracy)}).", "warn")
    if own.accuracy < baseline.accuracy + CLEAR_MARGIN:
        return Finding(
            f"{matches}. Simply {always} would match {percent(baseline.accuracy)}, though it would miss all the other "
            "actions.",
            "warn",
        )
    return Finding(f"{matches}, against {percent(baseline.accuracy)} for {always}.", "good")


def _change_accuracy_findings(result: HoldoutResult, headline: Finding) -> Iterator[Finding]:
    own, baseline = result.scores.change_accuracy, result.baselines["majority"].change_accuracy
    if headline.tone == "good" and own < baseline + CLEAR_MARGIN:
        yield Finding(
            "It mostly matches while the player keeps doing the same thing. When the player changed action it matched "
            f"{percent(own)}, "
            f"and {result.always_words} would match {percent(baseline)}.",
            "warn",
        )


def _change_rate_findings(result: HoldoutResult) -> Iterator[Finding]:
    rate = result.scores.change_rate
    if result.scores.is_frozen:
        how = f"{percent(rate)} as often as the player" if rate else "not once"
        recalls = recalls_actions(result.holdout.trained, result.learner)
        advice = (
            "In the learner settings, untick its previous actions, or add variety"
            if recalls
            else "In the learner settings, favour rare actions (--equalise) or add variety"
        )
        yield Finding(f"It mostly repeats itself: it changed action {how}. {advice}.", "warn")
    elif rate > RESTLESS_RATE:
        yield Finding(f"It is restless: it changed action {rate:.0f} times as often as the player.", "warn")


def habit_findings(result: HoldoutResult) -> Iterator[Finding]:
    """Say how much of the test's play a habit chose, since no one moment's explanation shows that."""
    if (share := float(result.by_habit.mean())) >= CLEAR_MARGIN:
        most = _label(result, int(np.bincount(result.chosen[result.by_habit]).argmax()))
        yield Finding(
            f"Its habits chose {percent(share)} of its answers in this test, most often {most}. Habits build up "
            "during play, so it answers otherwise when asked about one of those moments alone."
        )


def timeline_findings(result: HoldoutResult, on_timeline: Confusion) -> Iterator[Finding]:
    """Say how far and why the test's answers are not the held-out ones at the same pairs, other than by habit."""
    _, own, theirs = np.intersect1d(result.rows, on_timeline.rows, return_indices=True)
    tested, shown = (np.array([*each.actions, None], object)[each.chosen] for each in (result, on_timeline))
    differs = (tested[own] != shown[theirs]) & ~result.by_habit[own]
    if len(own) and (share := float(differs.mean())) >= CLEAR_MARGIN:
        trained, causes = result.holdout.trained, ["was trained on a slightly different share of the recording"]
        causes += ["is told the player's earlier actions in place of its own"] * recalls_actions(
            trained, result.learner
        )
        causes += ["makes other random draws"] * bool(trained.variety(result.learner))
        yield Finding(
            f"The timeline shows another answer at {percent(share)} of the pairs in this test, because the companion "
            f"there {listing(causes)}."
        )


def _unanswered_findings(result: HoldoutResult) -> Iterator[Finding]:
    if unanswered := int(result.confusion[:, -1].sum()):
        yield Finding(f"It had no answer in {percent(unanswered / len(result.chosen))} of the pairs.", "warn")


def _curve_findings(curve: list[CurvePoint] | None, has_rare: bool) -> Iterator[Finding]:
    if not curve or len(curve) < 3:
        return
    *early, _, whole = (point.scores.balanced_accuracy for point in curve)
    scores = (
        f"its average match per action was {percent(max(early))} after half of the play or less, and {percent(whole)} "
        "after all of it"
    )
    if whole - max(early) >= CLEAR_MARGIN:
        yield Finding(f"More play would help: {scores}.")
    elif max(early) - whole >= NOTABLE_MARGIN:
        yield Finding(f"It did better with less play, so the player's style may have changed: {scores}.")
    elif whole < 1 - NOTABLE_MARGIN and not has_rare:
        yield Finding(axis_findings.NO_USE_IN_MORE)


def _rare_action_findings(result: HoldoutResult) -> Iterator[Finding]:
    """Name the actions to record more of. The later play counts too, since the real companion learns from it."""
    table = replace(result.holdout.pairs, action=result.holdout.recorded)
    times = np.bincount(
        table.action.data[table.starts_stretch() & result.holdout.teaches], minlength=len(table.actions)
    )
    rare = [code for code in np.argsort(times, kind="stable").tolist() if 0 < times[code] < RARE_STRETCHES]
    if rare:
        first, *others = (_label(result, code) for code in rare)
        seen = {1: "once", 2: "twice"}.get(int(times[rare[0]]), f"{times[rare[0]]} separate times")
        also = f" Also rare: {listing(others, most=4)}." * bool(others)
        yield Finding(
            f"It has seen the player choose {first} only {seen}.{also} Record more of {'those' if others else 'that'}.",
            "warn",
        )


def _action_mix_findings(result: HoldoutResult) -> Iterator[Finding]:
    mixes = {code: result.mix(code) for code in result.order}
    if never := [_label(result, code) for code, (player, own) in mixes.items() if player and not own]:
        yield Finding(f"In this test it never chose {listing(never, 'or', most=4)}, which the player did.", "warn")
    code = max(mixes, key=lambda code: mixes[code][1] - mixes[code][0])
    if (own := mixes[code][1]) > max(TIMES_AS_OFTEN * (player := mixes[code][0]), player + NOTABLE_MARGIN):
        yield Finding(
            f"It chooses {_label(result, code)} too often: {percent(own)} of the time, against the player's "
            f"{percent(player)}."
        )
    misses = result.confusion[:, :-1] * (1 - np.eye(len(result.confusion), dtype=int))
    done, chosen = divmod(int(misses.argmax()), len(misses))
    if misses.max() >= NOTABLE_MARGIN * len(result.chosen):
        yield Finding(f"Its commonest mistake is {_label(result, chosen)} where the player did {_label(result, done)}.")


def hindsight_words(result: HoldoutResult) -> str:
    """A caveat that verdicts brought some of the right answers into the test, or else an empty string."""
    companion = result.holdout.companion
    return (
        "Verdicts that agree with the player count in this test, though they were given with the tested play in view. "
        "Expect them to gain less in new play."
    ) * any(sides_with_the_player(verdict, companion) for verdict in companion.verdicts)


def _caveats(result: HoldoutResult) -> Iterator[Finding]:
    holdout = result.holdout
    if hindsight := hindsight_words(result):
        yield Finding(hindsight, "muted")
    if reaction := holdout.trained.reaction(result.learner):
        who = "It allows for" if holdout.trained.settings.reaction else "Auto chose"
        yield Finding(
            f"{who} a reaction time of {count(reaction, 'step')}, so it acts that much sooner than the player did. "
            "That lowers its match with the recording, even where it plays better. Judge it by its results in play."
        )
    if any(each.kind == "change" for each in holdout.trained.derived(result.learner)):
        yield Finding(
            "Its “change in …” features can give away what the player was just doing, so expect a lower match in a "
            "game. The “At a change” score does not have that advantage.",
            "muted",
        )
