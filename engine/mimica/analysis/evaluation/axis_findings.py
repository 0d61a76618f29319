"""What stands out in the test of an axis."""

from collections.abc import Iterator

import numpy as np

from mimica.analysis.evaluation.diagnostics import CurvePoint
from mimica.analysis.evaluation.holdout import HoldoutResult
from mimica.analysis.evaluation.measures import ERRORS, Finding
from mimica.data.wording import percent, rounded

CLEAR_SAVING, NOTABLE_SAVING = 0.05, 0.15
"""Shares of an error. To save less than the first is to do no better."""
NEGLIGIBLE = 0.25
"""An error under this share of the tolerance is not worth recording more play for."""
TIMID, JITTERY, LEANING, NOTABLE_SHARE = 0.6, 3, 0.5, 0.15
ERROR, _, CHANGE_ERROR = ERRORS
NO_USE_IN_MORE = (
    "More of the same play is unlikely to help: the second half added little. Have the game log more of what the "
    "player looks at before acting."
)


def headline(result: HoldoutResult) -> Finding:
    own, constant = result.scores, result.baselines["majority"]
    whom = "the player's, as corrected," if result.overruled else "the player's"
    off = f"Its {result.holdout.title} is off {whom} by {ERROR.words(own)} on average"
    if not ERROR.of(constant):
        return Finding(f"{off}, but the test says little: {result.always_words} would be exactly right.", "warn")
    if result.saved < CLEAR_SAVING:
        verdict = "worse" if result.saved < -CLEAR_SAVING else "no better"
        return Finding(f"{off}, which is {verdict} than {result.always_words} ({ERROR.words(constant)}).", "warn")
    return Finding(f"{off}, against {ERROR.words(constant)} for {result.always_words}.", "good")


def change_findings(result: HoldoutResult, first: Finding) -> Iterator[Finding]:
    own, constant = result.scores, result.baselines["majority"]
    if first.tone == "good" and CHANGE_ERROR.of(own) > (1 - CLEAR_SAVING) * CHANGE_ERROR.of(constant):
        yield Finding(
            f"It misses the player's sudden moves: there it is off by {CHANGE_ERROR.words(own)}, and "
            f"{result.always_words} would be off by {CHANGE_ERROR.words(constant)}.",
            "warn",
        )


def movement_findings(result: HoldoutResult) -> Iterator[Finding]:
    """How its numbers differ from the player's, beyond their mean error."""
    axis, answered, rate = result.holdout.axis, result.chosen >= 0, result.scores.change_rate
    assert axis
    done, given = result.wanted.numbers[answered], result.given.numbers[answered]
    if not len(done):
        return
    players, own = (float(np.abs(each - np.median(each)).mean()) for each in (done, given))
    if own < TIMID * players:
        yield Finding(
            f"It is timid: its moves are only {percent(own / players)} as large as the player's, on average.",
            "warn",
        )
    elif rate > JITTERY:
        yield Finding(f"It is jittery: from step to step it moves {rate:.0f} times as far as the player.", "warn")
    lean = float((given - done).mean())
    if abs(lean) > max(LEANING * ERROR.of(result.scores), axis.tolerance / 2):
        yield Finding(
            f"Its numbers are {rounded(abs(lean))} {'higher' if lean > 0 else 'lower'} than the player's, on average."
        )
    is_pushed, resting = np.abs(done) > axis.tolerance, done == 0
    opposite = is_pushed & (np.abs(given) > axis.tolerance) & (np.sign(given) != np.sign(done))
    if opposite.sum() > NOTABLE_SHARE * is_pushed.sum():
        share = percent(opposite.sum() / is_pushed.sum())
        yield Finding(f"When the player moved, it went the opposite way {share} of the time.", "warn")
    if resting.mean() > NOTABLE_SHARE and (moving := float((given[resting] != 0).mean())) > NOTABLE_SHARE:
        by = rounded(float(np.abs(given[resting & (given != 0)]).mean()))
        yield Finding(f"When the player was at rest, it moved {percent(moving)} of the time, by {by} on average.")


def curve_findings(result: HoldoutResult, curve: list[CurvePoint] | None) -> Iterator[Finding]:
    if not curve or len(curve) < 3 or not result.holdout.axis:
        return
    *early, _, whole = (ERROR.of(point.scores) for point in curve)
    if whole < NEGLIGIBLE * result.holdout.axis.tolerance:
        return
    errors = (
        f"it was off by {rounded(min(early))} after learning from half of the play or less, and by {rounded(whole)} "
        "after all of it"
    )
    if whole < (1 - CLEAR_SAVING) * min(early):
        yield Finding(f"More play would help: {errors}.")
    elif min(early) < (1 - NOTABLE_SAVING) * whole:
        yield Finding(f"It did better with less play, so the player's style may have changed: {errors}.")
    else:
        yield Finding(NO_USE_IN_MORE)
