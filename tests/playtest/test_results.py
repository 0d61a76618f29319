"""The order, the statistics and the reading. Expected values are worked by hand, or from printed tables."""

import itertools
import random
from collections import Counter

import pytest
from pytest import approx

from mimica.playtest import blinding, statistics
from mimica.playtest import results as shapes
from mimica.playtest.analysis import analyse
from mimica.playtest.record import LeftOut
from tests.playtest.made import events_of, plan_of, study_of


@pytest.mark.parametrize("variants", range(2, 7))
def test_each_block_of_participants_balances_places_and_what_follows_what(variants):
    block, taken, dice = variants * (1 + variants % 2), [], random.Random(0)
    for _ in range(2 * block):
        taken.append(blinding.next_order(variants, taken, dice))
        assert blinding.short_of_balance(variants, taken) == -len(taken) % block
    places = Counter(each for order in taken for each in enumerate(order))
    follows = Counter(pair for order in taken for pair in itertools.pairwise(order))
    assert len(places) == variants**2 and len(follows) == variants * (variants - 1)
    assert len({*places.values(), *follows.values()}) == 1


def test_the_paired_t_test_and_its_interval():
    # The differences are 1 1 1 1 1 1 2 2 -1 -1: mean 0.8, squares about it 9.6, standard error √(9.6 / 90) = 0.3266.
    first, second = [1, 2, 0, 1, 2, 1, 2, 1, 0, -1], [0, 1, -1, 0, 1, 0, 0, -1, 1, 0]
    (difference,) = analyse(study_of([(pair, 0) for pair in zip(first, second, strict=True)])).questions[0].differences
    test, mean = difference.test, difference.mean
    assert (test.statistic, test.df, test.p) == (approx(6**0.5), 9, approx(0.0368, abs=1e-4))
    margin = 2.2622 * 0.3266
    assert (mean.value, mean.low, mean.high) == approx((0.8, 0.8 - margin, 0.8 + margin), abs=1e-3)
    assert test.p_small_sample is None and test.strength == "clear"


def test_votes_get_chi_square_z_and_wilson_intervals():
    # 18, 6 and 6 against 10 each: χ² = 9.6, and with two degrees of freedom p = e^-4.8. z = 8 / √(30 · 2/9).
    choices = [0] * 18 + [1] * 6 + [2] * 6 + [None] * 2
    (vote,) = analyse(study_of([((0, 0, 0), choice) for choice in choices], plan_of("ABC"))).votes
    assert (vote.test.statistic, vote.test.df, vote.test.p_used) == approx((9.6, 2, 0.008230), abs=1e-6)
    best = vote.tallies[0]
    assert (best.test.statistic, best.test.p, best.test.p_corrected) == approx((3.0984, 0.00195, 0.00584), abs=1e-4)
    assert (best.share.value, best.share.low, best.share.high) == approx((0.6, 0.4232, 0.7541), abs=1e-4)
    assert vote.reading == (
        "“A” got 18 of 30 votes (60%), more than an even share. That is unlikely to be luck. 2 had no preference."
    )


@pytest.mark.parametrize("winner", [0, 1])
def test_a_clear_vote_between_two_names_its_winner(winner):
    (vote,) = analyse(study_of([((0, 0), winner)] * 6)).votes
    assert [each.test.p_corrected for each in (vote, *vote.tallies)] == approx([2 / 64] * 3)
    assert vote.reading.startswith(f"“{'AB'[winner]}” got 6 of 6 votes") and vote.strength == "clear"


def test_a_clear_statement_is_not_said_to_be_impossible():
    results = analyse(study_of([(([1, None], [0, None]), None)] * 6, plan_of(questions="12")))
    assert results.questions[0].strength == "clear" and "No statement can" not in " ".join(results.cautions)


def test_small_counts_get_exact_chances():
    # Five like votes of five: the curves say p = 0.025, but two coins in 32 fall so.
    for test in (statistics.chi_square([5, 0]), statistics.z_of_share(5, 5, 2)):
        assert test.p < 0.05 and test.p_used == approx(2 / 32)
    # Of 81 ways to cast four votes, 3 give 4-0-0 and 24 give 3-1-0.
    assert statistics.chi_square([1, 3, 0]).p_used == approx(27 / 81)
    assert statistics.chi_square([5] * 5 + [4]).p_used == approx(1)


def test_holm_steps_down_and_never_falls():
    tests = [shapes.Test("z", p=p) for p in (0.04, 0.01, None, 0.03, 0.005)]
    statistics.holm_correct(tests)
    assert [test.p_corrected for test in tests] == approx([0.06, 0.03, None, 0.06, 0.02])
    assert [test.strength for test in tests] == ["hint", "clear", "too few", "hint", "clear"]


@pytest.mark.parametrize(
    ("answers", "p", "strength"),
    [
        ([], None, "too few"),
        ([(2, -2)], None, "too few"),
        ([(2, -2)] * 2, 0.5, "unclear"),
        ([(2, -2), (2, -2), (2, -1)], 0.25, "unclear"),
        ([(1, 1)] * 8, 1, "unclear"),
        ([(1, 0)] * 6, 2 / 64, "clear"),
        ([(2, None), (None, -2), (2, -2)], None, "too few"),
    ],
)
def test_few_or_like_answers_claim_no_more_than_they_can(answers, p, strength):
    (question,) = analyse(study_of([(pair, None) for pair in answers])).questions
    (difference,) = question.differences
    assert (difference.test.p_used, question.strength) == (p, strength)
    assert (difference.mean.low is None) == (p != 0.25)
    assert ("unlikely to be luck" in question.reading) == (strength == "clear")


def test_among_many_comparisons_one_small_p_is_only_a_hint():
    plan = plan_of(questions="123")
    results = analyse(study_of([(([0, 0, 0], [1, 0, 0]), None)] * 6, plan))
    assert results.questions[0].reading.startswith("There is a hint of more agreement for “B” than for “A”, by 1.0")
    assert "no difference between the variants is clear. There is only a hint on 1 of 3 statements" in results.reading
    assert "under 7 participants" in " ".join(results.cautions)
    assert analyse(study_of([(([0, 0, 0], [1, 0, 0]), None)] * 7, plan)).questions[0].strength == "clear"


def test_like_variants_are_seldom_called_different():
    dice, plan = random.Random(1), plan_of("ABC", "12", ())
    people = ([([[dice.randint(-2, 2) for _ in "12"] for _ in "ABC"], 0) for _ in range(12)] for _ in range(60))
    found = [{question.strength for question in analyse(study_of(each, plan)).questions} for each in people]
    assert sum("clear" in each for each in found) <= 6 < sum("hint" in each for each in found)


def test_only_those_who_finished_and_were_kept_count():
    playtest = study_of([((2, 0), 0), ((-2, 0), 1)])
    playtest.apply(LeftOut(2, True))
    for event in list(events_of(playtest.plan, 3, (-2, 0), 1))[:-1]:
        playtest.apply(event)
    results = analyse(playtest)
    assert results.questions[0].ratings[0].counts == [0, 0, 0, 0, 1]
    assert results.cautions[0] == "Not counted: 1 unfinished and 1 left out." and "not balanced" in results.cautions[1]
