"""What goes into a report."""

import contextlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mimica.core.errors import MimicError, Progress
from mimica.core.wording import count, listing, percent
from mimica.evaluation import Exam, Result
from mimica.evaluation.findings import findings, small_test_words
from mimica.export.ignored import IgnoredColumns
from mimica.export.report.corrections import Corrections, corrections_in
from mimica.export.report.exhibits import Exhibit, exhibit_of
from mimica.export.report.learned import LearnedRule, main_rules
from mimica.learners import AUTO
from mimica.learners.scoring import Scores
from mimica.readers.suspects import CONSTANT, warnings_of
from mimica.session import Companion, Session
from mimica.session.looks import Look, looks_of
from mimica.session.moments import Moments, Weaver
from mimica.session.points import Side, companion_at
from mimica.session.summary import Summary, suspects_in
from mimica.session.tour import place_of

METHODS = {
    "tree": "by a list of rules, which it worked out from the examples",
    "knn": "by looking up the examples that are most like the situation",
    "bayes": "by weighing how typical each fact is of each action",
    "mlp": "with a small neural network",
    "mlp-recurrent": "with a small neural network that also recalls its own last actions",
}


class Lessons(NamedTuple):
    examples: int
    left_out: int
    source: str
    actions: list[tuple[str, int]]
    facts: list[str]


class Likeness(NamedTuple):
    result: Result
    headline: str
    rows: list[tuple[str, Scores]]
    """The companion's first."""
    is_rough: bool
    remarks: list[str]
    before_and_after: list[tuple[str, Scores]]
    """If it was corrected: its scores then and now, both against what the player really did."""


@dataclass(frozen=True)
class Report:
    looks: dict[str, Look]
    method: str
    goes_by_rules: bool
    habits: list[str]
    cautions: list[str]
    lessons: Lessons
    rules: list[LearnedRule]
    rule_count: int
    likeness: Likeness | None
    corrections: Corrections
    tried: Corrections | None
    """Those that bookmarks show, and that were taken back since."""
    exhibits: list[Exhibit]
    skipped: int
    """How many lines of the logs and games could not be used."""


def report_on(session: Session, companion: Companion, learner: str, progress: Progress) -> Report:
    companion.train(progress, [learner])
    moments = Weaver().weave(companion, session.history, companion.derived(learner))
    if not (lessons := _lessons(companion, moments, learner)).examples:
        raise MimicError("The companion has learned from no pairs, so there is nothing to report. Record some play.")
    reported = Side(companion, learner, "", None)
    exhibits = [exhibit_of(bookmark, session, reported, moments, progress) for bookmark in session.history.tour]
    corrections, tried = (
        corrections_in(
            companion, companion.standing.corrections, moments, learner, IgnoredColumns(companion), progress
        ),
        _tried(session, companion, moments, progress),
    )
    named = [action for each in (*exhibits, corrections, tried) if each for action in each.actions]
    parts = companion.choice().recipe.learners if learner == AUTO else (learner,)
    method = METHODS[parts[0]] if len(parts) == 1 else f"by a vote among {len(parts)} ways of judging"
    rules, rule_count = main_rules(companion, learner)
    return Report(
        looks_of(companion, moments, {}, named),
        method,
        parts == ("tree",),
        _habits(companion, learner),
        list(warnings_of([each for each in suspects_in(companion, session.history) if each.reason != CONSTANT])),
        lessons,
        rules,
        rule_count,
        _likeness(companion, learner, progress),
        corrections,
        tried,
        exhibits,
        Summary.of(companion, session.history).skipped_count,
    )


def _lessons(companion: Companion, moments: Moments, learner: str) -> Lessons:
    lessons = companion.behind(learner).model("tree").lessons
    totals, examples = lessons.played_totals, int(lessons.played_totals.sum())
    actions = [(lessons.cases.actions[code], int(totals[code])) for code in np.argsort(-totals, kind="stable")]
    logs = list(dict.fromkeys(span.name for span in moments.logs))
    sources = [listing(logs, most=4)] * bool(logs)
    sources += ["a running game"] * (sum(span.end - span.first for span in moments.logs) < companion.pair_count)
    recorded = companion.recorded
    players = len(np.unique(recorded.lane[recorded.teaches()]))
    source = f"They were recorded from {count(players, 'player')}, in {listing(sources)}."
    if logs and (column := recorded.action.name).lower() != "action":
        source += f" What the player did was read from “{listing(column.split('|'), most=3)}”."
    facts = [feature.name for feature in lessons.cases.features]
    return Lessons(examples, companion.pair_count - examples, source, [each for each in actions if each[1]], facts)


def _likeness(companion: Companion, learner: str, progress: Progress) -> Likeness | None:
    try:
        exam = Exam(companion)
    except MimicError:
        return None
    result = exam.sit(learner, progress)
    rows = [
        ("The companion", result.scores),
        (f"Always choosing {companion.label(exam.actions[result.best_single])}", result.baselines["majority"]),
        ("Copying the player's last action", result.baselines["repeat_previous"]),
    ]
    before_and_after = []
    if companion.standing.corrections:
        as_learned = companion.under(companion.standing.uncorrected())
        before_and_after = [
            ("The companion before it was corrected", _scored_like(result.as_recorded, Exam(as_learned), progress)),
            ("The companion now", result.as_recorded.scores),
        ]
    rough = small_test_words(result)
    remarks = [rough] * bool(rough) + _remarks(result)
    return Likeness(result, findings(result)[0].words, rows, bool(rough), remarks, before_and_after)


def _scored_like(result: Result, other: Exam, progress: Progress) -> Scores:
    """Another companion's play of the same later pairs, held to the same right answers."""
    exam, played = result.exam, other.pupil.play(other.later, result.learner, progress)
    return exam.score(exam.codes(played)[exam.rows - exam.first], result.done)


def _remarks(result: Result) -> list[str]:
    """What a good score might hide."""
    labels = {code: result.exam.companion.label(result.exam.actions[code]) for code in result.order}
    remarks, most = [], result.best_single
    if not result.overruled and result.baselines["majority"].accuracy > result.exam.baselines["majority"].accuracy:
        share = percent(result.mix(most)[0])
        remarks.append(f"The later play was unlike the earlier: {share} of it was {labels[most]}.")
    if never := [label for code, label in labels.items() if not result.mix(code)[1]]:
        remarks.append(f"In the test it never chose {listing(never, 'or', most=4)}, which the player did.")
    return remarks


def _habits(companion: Companion, learner: str) -> list[str]:
    habits, label = companion.habits(learner), companion.label
    told = [f"after {label(first)} it tends to {label(then.action)}" for first, then in habits.follow_ups.items()][:3]
    if habits.pace:
        told.append(f"where it would choose {label(habits.pace.idle)} more than the player, it takes its next choice")
    return told + ["it draws lots, for variety"] * bool(companion.variety(learner))


def _tried(session: Session, now: Companion, moments: Moments, progress: Progress) -> Corrections | None:
    """Of the latest bookmark that shows any."""
    for point in (each.point for each in reversed(session.history.tour) if each.point and place_of(each, moments)):
        with contextlib.suppress(MimicError):
            then = companion_at(session, point)
            if (made := then.standing.corrections_not_in(now.standing)) and then.standing.reading == moments.reading:
                return corrections_in(then, made, moments, point.learner, IgnoredColumns(now), progress)
    return None
