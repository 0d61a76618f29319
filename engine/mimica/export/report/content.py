"""What goes into a report."""

import contextlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mimica.analysis.evaluation import Holdout, HoldoutResult
from mimica.analysis.evaluation.findings import findings, small_test_words
from mimica.analysis.timeline import Timeline, TimelineBuilder
from mimica.analysis.versions import ComparedCompanion, companion_at
from mimica.companion import Companion
from mimica.companion.play import play_recorded
from mimica.data.actions import ActionSchema
from mimica.data.wording import count, listing, percent
from mimica.export.ignored import IgnoredColumns
from mimica.export.report.bookmarks import BookmarkSection, bookmark_section
from mimica.export.report.corrections import Corrections, corrections_in
from mimica.export.report.learned_rules import LearnedRule, main_rules
from mimica.learners import AUTO, LEARNERS
from mimica.learners.scoring import Scores
from mimica.presentation.action_styles import ActionStyle, action_styles_of
from mimica.presentation.tour import locate_bookmark
from mimica.readers.suspects import CONSTANT, warnings_of
from mimica.session import Session
from mimica.session.summary import Summary, suspects_in
from mimica.util.errors import MimicError, Progress


class TrainingSummary(NamedTuple):
    examples: int
    left_out: int
    source: str
    actions: list[tuple[str, int]]
    facts: list[str]


class Likeness(NamedTuple):
    """The report's section on how like the player the companion is."""

    result: HoldoutResult
    headline: str
    rows: list[tuple[str, Scores]]
    """The scores of the companion, and then of the two baselines."""
    is_rough: bool
    remarks: list[str]
    before_and_after: list[tuple[str, Scores]]
    """If it was corrected: its scores then and now, both against what the player really did."""


@dataclass(frozen=True)
class Report:
    """The variables of the report's template."""

    styles: dict[str, ActionStyle]
    method: str
    goes_by_rules: bool
    habits: list[str]
    cautions: list[str]
    training: TrainingSummary
    rules: list[LearnedRule]
    rule_count: int
    likeness: Likeness | None
    corrections: Corrections
    tried: Corrections | None
    """The corrections that bookmarks show, and that were taken back since."""
    bookmarks: list[BookmarkSection]
    skipped: int
    """How many lines of the logs and games could not be used."""


def build_report(session: Session, companion: Companion, learner: str, progress: Progress) -> Report:
    companion.train(progress, [learner])
    timeline = TimelineBuilder().build(companion, session.history, companion.derived(learner))
    if not (training := _training_summary(companion, timeline, learner)).examples:
        raise MimicError("The companion has learned from no pairs, so there is nothing to report. Record some play.")
    reported = ComparedCompanion(companion, learner, "", None)
    bookmarks = [bookmark_section(bookmark, session, reported, timeline, progress) for bookmark in session.history.tour]
    made, ignored = companion.config.interventions, IgnoredColumns(companion)
    corrections = corrections_in(companion, made, timeline, learner, ignored, progress)
    tried = _undone_corrections(session, companion, timeline, progress)
    named = [action for each in (*bookmarks, corrections, tried) if each for action in each.actions]
    parts = companion.choice().recipe.learners if learner == AUTO else (learner,)
    method = LEARNERS[parts[0]].method if len(parts) == 1 else f"by a vote among {len(parts)} ways of judging"
    rules, rule_count = main_rules(companion, learner)
    return Report(
        action_styles_of(companion, timeline, {}, named),
        method,
        parts == ("tree",),
        _habit_phrases(companion, learner),
        list(warnings_of([each for each in suspects_in(companion, session.history) if each.reason != CONSTANT])),
        training,
        rules,
        rule_count,
        _likeness(companion, learner, progress),
        corrections,
        tried,
        bookmarks,
        Summary.of(companion, session.history).skipped_count,
    )


def _training_summary(companion: Companion, timeline: Timeline, learner: str) -> TrainingSummary:
    training = companion.components(learner).model("tree").training
    totals, examples = training.played_totals, int(training.played_totals.sum())
    actions = [(training.pairs.actions[code], int(totals[code])) for code in np.argsort(-totals, kind="stable")]
    logs = list(dict.fromkeys(span.name for span in timeline.logs))
    sources = [listing(logs, most=4)] * bool(logs)
    sources += ["a running game"] * (sum(span.end - span.first for span in timeline.logs) < companion.pair_count)
    recorded = companion.recorded
    players = len(np.unique(recorded.actor[recorded.teaches()]))
    source = f"They were recorded from {count(players, 'player')}, in {listing(sources)}."
    if logs and (column := recorded.action.name).lower() != "action":
        source += f" What the player did was read from “{listing(ActionSchema.parse(column).names, most=3)}”."
    facts = [feature.name for feature in training.pairs.features]
    return TrainingSummary(
        examples, companion.pair_count - examples, source, [each for each in actions if each[1]], facts
    )


def _likeness(companion: Companion, learner: str, progress: Progress) -> Likeness | None:
    try:
        holdout = Holdout(companion)
    except MimicError:
        return None
    result = holdout.evaluate(learner, progress)
    rows = [
        ("The companion", result.scores),
        (f"Always choosing {companion.label(holdout.actions[result.best_single])}", result.baselines["majority"]),
        ("Copying the player's last action", result.baselines["repeat_previous"]),
    ]
    before_and_after = []
    if companion.config.interventions:
        as_learned = companion.with_config(companion.config.without_interventions())
        before_and_after = [
            ("The companion before it was corrected", _scored_like(result.as_recorded, Holdout(as_learned), progress)),
            ("The companion now", result.as_recorded.scores),
        ]
    rough = small_test_words(result)
    remarks = [rough] * bool(rough) + _remarks(result)
    return Likeness(result, findings(result)[0].words, rows, bool(rough), remarks, before_and_after)


def _scored_like(result: HoldoutResult, other: Holdout, progress: Progress) -> Scores:
    """Score another companion's play of the same later pairs, against the same right answers."""
    holdout, played = result.holdout, play_recorded(other.trained, other.later, result.learner, progress)
    return holdout.score(holdout.codes(played)[holdout.rows - holdout.first], result.done)


def _remarks(result: HoldoutResult) -> list[str]:
    """What a good score might hide."""
    labels = {code: result.holdout.companion.label(result.holdout.actions[code]) for code in result.order}
    remarks, most = [], result.best_single
    if not result.overruled and result.baselines["majority"].accuracy > result.holdout.baselines["majority"].accuracy:
        share = percent(result.mix(most)[0])
        remarks.append(f"The later play was unlike the earlier: {share} of it was {labels[most]}.")
    if never := [label for code, label in labels.items() if not result.mix(code)[1]]:
        remarks.append(f"In the test it never chose {listing(never, 'or', most=4)}, which the player did.")
    return remarks


def _habit_phrases(companion: Companion, learner: str) -> list[str]:
    habits, label = companion.habits(learner), companion.label
    phrases = [f"after {label(first)} it tends to {label(then.action)}" for first, then in habits.follow_ups.items()][
        :3
    ]
    if habits.pace:
        phrases.append(
            f"where it would choose {label(habits.pace.idle)} more than the player, it takes its next choice"
        )
    return phrases + ["it draws lots, for variety"] * bool(companion.variety(learner))


def _undone_corrections(session: Session, now: Companion, timeline: Timeline, progress: Progress) -> Corrections | None:
    """The corrections, since taken back, of the latest bookmark that shows any."""
    for version in (
        each.point for each in reversed(session.history.tour) if each.point and locate_bookmark(each, timeline)
    ):
        with contextlib.suppress(MimicError):
            then = companion_at(session, version)
            if (made := then.config.interventions_not_in(now.config)) and then.config.mapping == timeline.mapping:
                return corrections_in(then, made, timeline, version.learner, IgnoredColumns(now), progress)
    return None
