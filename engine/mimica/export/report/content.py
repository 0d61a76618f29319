"""What goes into a report."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mimica.analysis.results import InPlay
from mimica.analysis.timeline import Timeline, TimelineBuilder
from mimica.analysis.versions import ComparedCompanion, companion_at
from mimica.companion import Companion
from mimica.data.actions import ActionSchema
from mimica.data.wording import count, listing
from mimica.export.ignored import IgnoredColumns
from mimica.export.report.bookmarks import BookmarkSection, bookmark_section
from mimica.export.report.corrections import Corrections, corrections_in
from mimica.export.report.in_play import PlaySection, play_section
from mimica.export.report.learned_rules import LearnedRule, main_rules
from mimica.export.report.likeness import Likeness, likeness_of
from mimica.export.report.part_usage import PartUsage, usage_of
from mimica.export.report.pictures import ReportPictures
from mimica.export.report.rematch import RematchSections, rematch_sections
from mimica.export.whole_comparison import Timelines
from mimica.learners import AUTO, LEARNERS
from mimica.pictures.index import PictureIndex
from mimica.presentation.action_styles import ActionStyle, action_styles_of
from mimica.presentation.tour import locate_bookmark
from mimica.readers.suspects import CONSTANT, warnings_of
from mimica.session import Session
from mimica.session.summary import Summary, suspects_in
from mimica.util.errors import MimicError, Progress

MOST_RULES, FEWEST_RULES, ALL_RULES = 10, 3, 21
"""How many rules are shown for one output, and about how many for all of them."""
MOST_PICTURED = 20
"""How many of the latest corrections show their moments."""


class TrainingSummary(NamedTuple):
    examples: int
    left_out: int
    source: str
    actions: list[tuple[str, int]]
    """Those of the choices and buttons."""
    parts: list[PartUsage]
    facts: list[str]
    sums: list[str]
    reaction: int


class LearnedSection(NamedTuple):
    """How one output decides."""

    title: str
    is_axis: bool
    method: str
    goes_by_rules: bool
    habits: list[str]
    rules: list[LearnedRule]
    rule_count: int


@dataclass(frozen=True)
class Report:
    """The variables of the report's template."""

    styles: dict[str, ActionStyle]
    cautions: list[str]
    play: PlaySection
    training: TrainingSummary
    learned: list[LearnedSection]
    likeness: Likeness | None
    corrections: Corrections
    tried: Corrections | None
    """The corrections that bookmarks show, and that are not in force."""
    rematches: RematchSections
    bookmarks: list[BookmarkSection]
    skipped: int
    """How many lines of the logs and games could not be used."""
    example_pictures: dict[int, str]
    """By the pair that is a rule's example."""
    judged_pictures: dict[int, str]
    """By the row at which a correction was given."""
    lost_videos: list[str]
    lacks_images: bool


def build_report(
    session: Session, companion: Companion, learner: str, opened: Sequence[Path], progress: Progress
) -> Report:
    companion.train(progress, [learner])
    builder, joined = TimelineBuilder(), companion.for_part("")
    timelines = {
        own.output.name: builder.build(own, session.history, own.derived(learner)) for own in companion.outputs
    }
    timeline = timelines[joined.output.name]
    if not (training := _training_summary(joined, timeline, learner)).examples:
        raise MimicError("The companion has learned from no pairs, so there is nothing to report. Record some play.")
    reported = ComparedCompanion(companion, learner, "", None)
    tour = (each for each in session.history.tour if not session.characters or locate_bookmark(each, timeline))
    made, ignored = companion.config.interventions, IgnoredColumns(companion)
    corrections = corrections_in(companion, made, timelines, learner, ignored, progress)
    tried = _undone_corrections(session, companion, timelines, progress)
    learned = [_learned_section(own, learner) for own in companion.outputs]
    with ReportPictures(PictureIndex(timeline, companion, session.history, opened)) as pictures:
        bookmarks = [bookmark_section(each, session, reported, timelines, pictures, progress) for each in tour]
        examples = (rule.example for own in learned for rule in own.rules if pictures.index.has_files)
        of_examples = {pair: pictures.at(int(timeline.pair_rows[pair])) for pair in examples if pair is not None}
        judged = {
            each.row: pictures.at(each.row) for each in corrections.entries[-MOST_PICTURED:] if each.row is not None
        }
    named = [action for each in (*bookmarks, corrections, tried) if each for action in each.actions]
    return Report(
        action_styles_of(joined, timeline, {}, [action for action in named if not companion.layout.setting(action)]),
        list(warnings_of([each for each in suspects_in(companion, session.history) if each.reason != CONSTANT])),
        play_section(InPlay.of(session.history, companion, timelines[companion.output.name], learner, progress)),
        training,
        learned,
        likeness_of(companion, learner, progress),
        corrections,
        tried,
        rematch_sections(session.history.recording.game, reported, bookmarks, timeline, progress),
        bookmarks,
        Summary.of(companion, session.history).skipped_count,
        of_examples,
        judged,
        list(pictures.lost),
        pictures.lacks_images,
    )


def _training_summary(companion: Companion, timeline: Timeline, learner: str) -> TrainingSummary:
    training = companion.components(learner).model("tree").training
    totals, examples = training.played_totals, int(training.played_totals.sum())
    actions = [(training.pairs.actions[code], int(totals[code])) for code in np.argsort(-totals, kind="stable")]
    logs = list(dict.fromkeys(span.name for span in timeline.own_logs if span.first < span.end))
    sources = [listing(logs, most=4)] * bool(logs)
    sources += ["a running game"] * (sum(span.end - span.first for span in timeline.own_logs) < companion.pair_count)
    recorded = companion.recorded
    players = len(np.unique(recorded.actor[recorded.teaches()]))
    source = f"They were recorded from {count(players, 'player')}, in {listing(sources)}."
    if logs and (column := companion.whole.action.name).lower() != "action":
        source += f" What the player did was read from “{listing(ActionSchema.parse(column).names, most=3)}”."
    derived = (each for own in companion.outputs for each in own.models.derived(own.models.settings(learner)))
    sums = list(dict.fromkeys(each.name for each in derived if each.kind == "sum"))
    facts = [feature.name for feature in training.pairs.features if feature.name not in sums]
    taken = [] if companion.output.part else [each for each in actions if each[1]]
    parts = [] if companion.layout.is_plain else [usage_of(part, companion) for part in companion.layout.parts]
    left_out, reaction = companion.pair_count - examples, companion.reaction(learner)
    return TrainingSummary(examples, left_out, source, taken, parts, facts, sums, reaction)


def _learned_section(companion: Companion, learner: str) -> LearnedSection:
    voters = companion.choice().recipe.learners if learner == AUTO else (learner,)
    method = LEARNERS[voters[0]].method if len(voters) == 1 else f"by a vote among {len(voters)} ways of judging"
    most = max(min(MOST_RULES, ALL_RULES // len(companion.layout.output_names)), FEWEST_RULES)
    output, habits = companion.output, _habit_phrases(companion, learner)
    title = output.title if len(output.parts) < 2 else listing([part.title for part in output.parts], most=6)
    rules, rule_count = main_rules(companion, learner, most)
    return LearnedSection(title, bool(output.part), method, voters == ("tree",), habits, rules, rule_count)


def _habit_phrases(companion: Companion, learner: str) -> list[str]:
    habits, label = companion.habits(learner), companion.label
    phrases = [f"after {label(first)} it tends to {label(then.action)}" for first, then in habits.follow_ups.items()][
        :3
    ]
    if habits.pace:
        phrases.append(
            f"where it would choose {label(habits.pace.idle)} more than the player, it takes its next choice"
        )
    if habits.patience:
        phrases.append("it moves off if it has stood still for longer than the player ever did")
    return phrases + ["it picks at random, for variety"] * bool(companion.variety(learner))


def _undone_corrections(
    session: Session, now: Companion, timelines: Timelines, progress: Progress
) -> Corrections | None:
    """The corrections, since taken back, of the latest bookmark that shows any."""
    timeline = timelines[now.output.name]
    for version in (
        each.point for each in reversed(session.history.tour) if each.point and locate_bookmark(each, timeline)
    ):
        with contextlib.suppress(MimicError):
            then = companion_at(session, version)
            if (made := then.config.interventions_not_in(now.config)) and then.config.mapping == timeline.mapping:
                return corrections_in(then, made, timelines, version.learner, IgnoredColumns(now), progress)
    return None
