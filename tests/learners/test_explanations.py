"""What the neighbours are said to share, and how Bayes's terms are grouped."""

import numpy as np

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
