"""What the neighbours are said to share, and how Bayes's terms are grouped."""

import numpy as np
import pytest

from mimica.data.values import parse_number
from mimica.learners.bayes_reasons import figures, fold
from tests.made import fit


def test_neighbours_share_what_made_them_close_and_not_what_is_always_so():
    rng = np.random.default_rng(0)
    rows = [
        ({"health": float(health), "noise": float(rng.integers(1000)), "alive": n % 50 > 0}, "AB"[int(health < 30)])
        for n, health in enumerate(rng.integers(100, size=400))
    ]
    state = {"health": 10.0, "noise": 500.0, "alive": True}
    evidence = fit("knn", rows).decide(state)
    shared, differences = evidence.resemblance
    assert [each.feature for each in shared] == ["health", "noise"]
    healths = [10.0, *(rows[row][0]["health"] for row in evidence.rows)]
    assert shared[0].words == f"health is {min(healths):g} to {max(healths):g}"
    assert shared[0].common == np.mean([min(healths) <= each["health"] <= max(healths) for each, _ in rows])
    assert shared[0].words in evidence.reason(str) and evidence.top_facts()[0] == shared[0].words
    assert abs(sum(each.share for each in differences) - 1) < 1e-9
    # The paper's distance does not scale, so the feature with the largest numbers picks the neighbours.
    assert fit("knn", rows, "paper").decide(state).resemblance.shared[0].feature == "noise"


def crowded():
    """Four ghosts' distances each say a little, and three features with unlike names are one number in disguise."""
    rng, rows = np.random.default_rng(0), []
    for flees in rng.integers(2, size=600).tolist():
        danger = rng.normal(flees)
        state = {f"ghost{n}_dist": rng.normal(-flees) for n in range(4)}
        state |= {"heat": danger, "calm": -danger, "pulse": 60 + danger} | {name: rng.normal() for name in "abcdefgh"}
        rows.append((state, ("Eat", "Flee")[flees]))
    state = rows[0][0] | {f"ghost{n}_dist": -2.0 for n in range(4)} | {"heat": 2.0, "calm": -2.0, "pulse": 62.0}
    return fit("bayes", rows).decide(state)


def test_bayes_groups_like_features_and_its_figures_add_up():
    evidence = crowded()
    reasons, gap = evidence.reasons("Flee", "Eat"), evidence.gap("Flee", "Eat")
    assert {each.places and tuple(sorted(each.places)) for each in reasons[:2]} == {(0, 1, 2, 3), (4, 5, 6)}
    assert "ghost*_dist (4 features)" in [each.title for each in reasons[:2]]
    assert sorted(place for each in reasons for place in each.places) == list(range(15))
    assert all(each.words in evidence.reason(str) and each.words in evidence.top_facts() for each in reasons[:2])
    shown, rest = fold(reasons, 3)
    assert rest.against < 0 < rest.in_favour < min(each.amount for each in shown)
    for amounts in ([each.amount for each in reasons], [*(each.amount for each in shown), rest.amount]):
        assert sum(amounts) == pytest.approx(gap)
        assert sum(map(parse_number, figures(amounts, gap))) == pytest.approx(round(gap, 2))
    assert figures([0.334, 0.333, 0.333], 1) == ["+0.34", "+0.33", "+0.33"]


def test_features_that_rule_an_action_out_are_one_reason():
    rows = [({"a": n, "b": n, "c": 1.0}, action) for n, action in ((1.0, "Eat"), (2.0, "Flee"))]
    first, *_ = fit("bayes", rows, "paper").decide(rows[0][0]).reasons("Eat", "Flee")
    assert (first.words, first.amount) == ("a is 1 (with 1 more)", np.inf)
