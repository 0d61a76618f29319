"""The report's section on how like the player the companion is."""

from typing import NamedTuple

from mimica.analysis.evaluation import Holdout, HoldoutResult, holdouts_of, with_parts
from mimica.analysis.evaluation.axis_findings import movement_findings
from mimica.analysis.evaluation.findings import habit_findings, headline_of, hindsight_words, small_test_words
from mimica.analysis.evaluation.measures import AnyScores, brief_words, measures_of
from mimica.analysis.evaluation.overview import does_better, overview, saved_words, single_parts
from mimica.companion import Companion
from mimica.companion.play import play_recording
from mimica.data.wording import listing, percent
from mimica.util.errors import MimicError, Progress


class ScoreRow(NamedTuple):
    who: str
    scores: AnyScores

    @property
    def figures(self) -> list[tuple[float, str]]:
        """Each measure, with its words."""
        return [(each.of(self.scores), each.words(self.scores)) for each in measures_of(self.scores)]


class OutputLikeness(NamedTuple):
    """The test of an action that is one output."""

    result: HoldoutResult
    rows: list[ScoreRow]
    """The scores of the companion, and then of the two baselines."""
    before_and_after: list[ScoreRow]
    """If it was corrected: its scores then and now, both against what the player really did."""


class PartRow(NamedTuple):
    """One part's scores in words."""

    title: str
    own: str
    single: str
    repeating: str
    saved: str
    does_better: bool
    before_and_after: tuple[str, str] | None


class Likeness(NamedTuple):
    learned: int
    tested: int
    overruled: int
    headline: str
    is_rough: bool
    remarks: list[str]
    whole: OutputLikeness | None
    """None where the action has several outputs."""
    parts: list[PartRow]
    """Empty where the action has one part."""
    better_parts: tuple[int, int]
    """In how many parts it clearly beats the best single answer, and how many there are."""


def likeness_of(companion: Companion, learner: str, progress: Progress) -> Likeness | None:
    try:
        holdouts, problems = holdouts_of(companion)
    except MimicError:
        return None
    results = [holdout.evaluate(learner, progress) for holdout in holdouts]
    untaught = [_before_corrections(result, progress) for result in results if companion.config.interventions]
    before = dict(zip(with_parts(results), (each.as_recorded.scores for each in with_parts(untaught)), strict=False))
    first, singles = results[0], single_parts(results)
    rough = next(filter(None, map(small_test_words, results)), "")
    hindsight = next(filter(None, map(hindsight_words, results)), "")
    is_whole = len(results) == 1
    return Likeness(
        first.holdout.learned,
        len(first.rows),
        max(each.overruled for each in results),
        (headline_of(first) if is_whole else overview(results)).words,
        bool(rough),
        [*filter(None, (rough, hindsight))] + (_remarks(first) if is_whole else []) + problems,
        _output_likeness(first, before.get(first)) if is_whole else None,
        [_part_row(each, before.get(each)) for each in with_parts(results) if len(singles) > 1],
        (sum(map(does_better, singles)), len(singles)),
    )


def _before_corrections(result: HoldoutResult, progress: Progress) -> HoldoutResult:
    """The play of the same later pairs by the companion as it was with no corrections."""
    companion = result.holdout.companion
    if not companion.own_config.interventions:
        return result
    other = Holdout(companion.with_config(companion.config.without_interventions()))
    return result.holdout.result_of(
        result.learner, play_recording(other.trained, other.later, result.learner, progress)
    )


def _output_likeness(result: HoldoutResult, before: AnyScores | None) -> OutputLikeness:
    always, noun = result.always_words, "number" if result.holdout.axis else "action"
    rows = [
        ScoreRow("The companion", result.scores),
        ScoreRow(always[0].upper() + always[1:], result.baselines["majority"]),
        ScoreRow(f"Copying the player's last {noun}", result.baselines["repeat_previous"]),
    ]
    now = ScoreRow("The companion now", result.as_recorded.scores)
    return OutputLikeness(
        result, rows, [ScoreRow("The companion before it was corrected", before), now] if before else []
    )


def _part_row(result: HoldoutResult, before: AnyScores | None) -> PartRow:
    own, single, repeating = map(brief_words, (result.scores, *result.baselines.values()))
    then = (brief_words(before), brief_words(result.as_recorded.scores)) if before else None
    return PartRow(result.holdout.title, own, single, repeating, saved_words(result), does_better(result), then)


def _remarks(result: HoldoutResult) -> list[str]:
    """What a good score might hide."""
    if not isinstance(most := result.best_single, str):
        return [finding.words for finding in (*movement_findings(result), *habit_findings(result))]
    label, remarks = result.holdout.companion.label, []
    if not result.overruled and result.baselines["majority"].accuracy > result.holdout.baselines["majority"].accuracy:
        share = percent(result.mix(result.actions.index(most))[0])
        remarks.append(f"The later play was unlike the earlier: {share} of it was {label(most)}.")
    if never := [label(result.actions[code]) for code in result.order if not result.mix(code)[1]]:
        remarks.append(f"In the test it never chose {listing(never, 'or', most=4)}, which the player did.")
    return remarks + [finding.words for finding in habit_findings(result)]
