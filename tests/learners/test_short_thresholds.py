"""Thresholds are shown with no more digits than matter, and never contradict the branch that was taken."""

import itertools
import math
import re

import numpy as np
import pytest

from mimica.companion.verdicts import draft_verdict, propose_reach
from mimica.data.conditions import Range, rows_where
from mimica.data.wording import shortest
from mimica.teaching.round_scopes import rounded_outward
from tests.made import session_of, states_of


@pytest.fixture(scope="module")
def companion():
    """Play with sharp, unround borders. The digits of `depth` that matter are far down."""
    numbers = np.random.default_rng(0).uniform(0, 1, (6000, 2)).tolist()
    rows = [
        ({"x": x, "depth": 500 + y / 10}, "A" if x < 0.41237 else "B" if x < 0.41488 or y < 0.63719 else "C")
        for x, y in numbers
    ]
    return session_of(rows, sums=False).companion


def ends(conditions, name):
    return [end for c in conditions if c.feature == name for end in (c.low, c.high) if math.isfinite(end)]


def test_a_shown_threshold_is_short_and_describes_the_same_play(companion):
    tree = companion.model("tree")
    exact, shown = (rule(tree.walk({"x": 0.1, "depth": 500.0})[-1]) for rule in (tree.rule, tree.shown_rule))
    assert ends(shown, "x") == [0.412] != ends(exact, "x")
    for leaf in tree.leaves.tolist():
        exact, shown = (rows_where(rule(leaf), companion.recorded) for rule in (tree.rule, tree.shown_rule))
        assert (exact != shown).mean() < 0.01 and all(c.low < c.high for c in tree.shown_rule(leaf))


def test_a_value_beside_a_threshold_is_on_the_side_that_it_took(companion):
    tree = companion.model("tree")
    cuts = [(tree.feature(node).name, split.cuts[0]) for node, split in enumerate(tree.splits) if split]
    for (name, cut), gap in itertools.product(cuts, (0, 1e-9, -1e-9, 3e-5, -3e-5, 2e-4, -2e-4)):
        state = {"x": 0.9, "depth": 500.09, name: cut + gap}
        evidence = tree.decide(state)
        assert all(each.holds(state[each.feature]) for each in tree.shown_rule(evidence.path[-1], state))
        for test, here, *_ in evidence.table(str, companion.pairs).rows:
            threshold = float(re.search(r"[\d.]+", test)[0])
            assert (float(here) < threshold) == ("under" in test), (test, here)


def test_a_proposed_scope_is_rounded_outward_and_lets_in_nothing_more(companion):
    scope, pairs = (Range("x", 0.123456, 0.654321, False),), states_of([{"x": 0.1}, {"x": 0.5}, {"x": 0.6545}])
    assert rounded_outward(scope, pairs, []) == (Range("x", 0.123, 0.6544, False),)
    judged = draft_verdict(companion, "approve", {"x": 0.1232, "depth": 500.0}, "A")
    assert rounded_outward(scope, pairs, [judged])[0].low == 0.1234
    proposal = propose_reach(companion, draft_verdict(companion, "reject", {"x": 0.9, "depth": 500.09}, "C"))
    narrow = ends(proposal.options[1].scope, "x")
    assert narrow and all(shortest(end) == end for end in narrow)
