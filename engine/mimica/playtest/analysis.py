"""Analysing the answers of the participants who finished.

Two variants are compared on a statement by a two-sided paired t-test, which takes the five points as evenly spaced.
A vote's split gets a chi-square test, and each share a z-test. Holm's method corrects p within each of those three
kinds. A result is clear if its corrected p is under 0.05, and a hint if only its plain p is. Intervals are not
corrected.
"""

import itertools
from collections.abc import Sequence

from mimica.playtest import interpretation
from mimica.playtest.plan import SCALE
from mimica.playtest.record import Participant, Playtest
from mimica.playtest.results import Difference, QuestionResult, Rating, Results, Tally, VoteResult

SCALE_MAX = max(SCALE)


def analyse(playtest: Playtest) -> Results:
    from mimica.playtest import statistics

    plan, people = playtest.plan, playtest.with_status("finished")
    names = [variant.name for variant in plan.variants]

    def answers(question: int, *variants: int) -> list[list[int]]:
        return _complete_answers(people, question, variants)

    def rating(question: int, variant: int) -> Rating:
        (given,) = answers(question, variant)
        return Rating(names[variant], [given.count(value) for value in SCALE], statistics.mean(given, SCALE_MAX))

    def difference(question: int, one: int, other: int) -> Difference:
        first, second = answers(question, one, other)
        mean = statistics.mean([a - b for a, b in zip(first, second, strict=True)], 2 * SCALE_MAX)
        return Difference(names[one], names[other], mean, statistics.paired_t(first, second))

    def vote_result(vote: int, text: str) -> VoteResult:
        choices = [each.choice(vote) for each in people]
        counts = [choices.count(variant) for variant in range(len(names))]
        n = sum(counts)
        tallies = [
            Tally(name, hits, statistics.share(hits, n), statistics.z_of_share(hits, n, len(names)))
            for name, hits in zip(names, counts, strict=True)
        ]
        return VoteResult(text, tallies, choices.count(None), statistics.chi_square(counts))

    pairs = list(itertools.combinations(range(len(names)), 2))
    questions = [
        QuestionResult(text, [rating(q, v) for v in range(len(names))], [difference(q, *pair) for pair in pairs])
        for q, text in enumerate(plan.questions)
    ]
    votes = [vote_result(*each) for each in enumerate(plan.votes)]
    statistics.holm_correct([each.test for question in questions for each in question.differences])
    statistics.holm_correct([vote.test for vote in votes])
    statistics.holm_correct_shares([[each.test for each in vote.tallies] for vote in votes])
    for question in questions:
        question.strength, question.reading = interpretation.interpret_question(question)
    for vote in votes:
        vote.strength, vote.reading = interpretation.interpret_vote(vote)
    unfinished, left_out = len(playtest.with_status("unfinished")), len(playtest.with_status("left out"))
    results = Results(plan.title, len(people), unfinished, left_out, questions, votes)
    results.reading, results.cautions = interpretation.summarise(results), interpretation.cautions(playtest, results)
    return results


def _complete_answers(people: Sequence[Participant], question: int, variants: Sequence[int]) -> list[list[int]]:
    """Each variant's answers to a question, from those who answered it for all of `variants`."""
    rows = ([a for variant in variants if (a := each.answer(variant, question)) is not None] for each in people)
    whole = [row for row in rows if len(row) == len(variants)]
    return [[row[place] for row in whole] for place in range(len(variants))]
