"""The learners against the textbook, scikit-learn, and slow versions written from the definitions."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from mimica import Session
from mimica.data.bins import count_table
from mimica.data.pair_table import Mark, Pair, PairTable
from mimica.data.schema import Column, Feature, Kind
from mimica.learners.statistics import information_gain
from tests.made import fit, reinforce
from tests.shared import shared_log


@pytest.fixture
def weather():
    session = Session()
    session.import_log(shared_log("weather.arff")[0])
    session.configure(preset="paper")
    return session


def test_textbook_gains(weather):
    pairs = weather.companion.recorded
    gains = {column.name: information_gain(count_table(column, None, pairs.action)) for column in pairs.columns}
    expected = {"outlook": 0.2467, "humidity": 0.1518, "windy": 0.0481, "temperature": 0.0292}
    assert gains == pytest.approx(expected, abs=6e-5)


def test_textbook_tree(weather):
    root, second = weather.explain({"outlook": "sunny", "humidity": "high"}).as_json()["path"]
    assert (root["feature"], second["feature"]) == ("outlook", "humidity")
    assert (root["entropy"], root["gain"]) == pytest.approx((0.9403, 0.2467), abs=6e-5)
    assert len(weather.companion.model("tree").leaves) == 5


def test_textbook_bayes(weather):
    state = {"outlook": "sunny", "temperature": "cool", "humidity": "high", "windy": True}
    best = weather.explain(state, "bayes").as_json()["ranked"][0]
    assert (best["action"], best["score"]) == ("no", pytest.approx(0.7954, abs=5e-5))
    assert best["log_probability"] == pytest.approx(math.log(5 / 14 * 3 / 5 * 1 / 5 * 4 / 5 * 3 / 5))


def rows_of(table, actions):
    return [
        ({f"f{i}": value for i, value in enumerate(row)}, str(action))
        for row, action in zip(table.tolist(), actions, strict=True)
    ]


@pytest.mark.parametrize("seed", range(4))
def test_splits_and_gains_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    table = rng.integers(0, 60, (1500, 4)).astype(float)
    actions = (table @ rng.uniform(0.3, 1, 4) + rng.normal(0, 6, 1500)) // 35
    tree = fit("tree", rows_of(table, actions), depth=4)
    inner = [node for node in range(len(tree)) if tree.splits[node]]
    assert len(inner) > 5
    for node in inner:
        rows = tree.rows_at(node)
        stump = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(table[rows], actions[rows]).tree_
        left_over = (stump.impurity[1:] * stump.n_node_samples[1:]).sum() / len(rows)
        assert (tree.entropy[node], tree.gain[node]) == pytest.approx(
            (stump.impurity[0], stump.impurity[0] - left_over)
        )
        left = rows[table[rows, stump.feature[0]] <= stump.threshold[0]]
        assert tree.rows_at(tree.children[node][0]).tolist() == left.tolist()


def test_binning_many_values_costs_almost_no_gain():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(4000, 3))
    actions = table[:, 1] + rng.normal(0, 0.5, 4000) > 0.3
    stump = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(table, actions).tree_
    best = stump.impurity[0] - (stump.impurity[1:] * stump.n_node_samples[1:]).sum() / 4000
    assert fit("tree", rows_of(table, actions), depth=1).gain[0] == pytest.approx(best, rel=0.005)


@pytest.mark.parametrize("smoothing", [0.01, 1.0, 7.5])
def test_bayes_is_categorical_nb(smoothing):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, [2, 3, 5], (300, 3))
    actions = (codes.sum(axis=1) + rng.integers(0, 2, 300)) // 3
    theirs = CategoricalNB(alpha=smoothing).fit(codes, actions)
    for table in (np.array(list("abcde"))[codes], codes.astype(float)):
        rows = rows_of(table, actions)
        model = fit("bayes", rows, smoothing=smoothing)
        for (state, _), expected in zip(rows[:30], theirs.predict_joint_log_proba(codes[:30]), strict=True):
            ours = {entry["action"]: entry["log_probability"] for entry in model.decide(state).as_json()["ranked"]}
            assert ours == pytest.approx(dict(zip(map(str, theirs.classes_), expected, strict=True)))


def test_paper_bayes_returns_five_and_says_when_all_are_impossible():
    model = fit("bayes", [({"x": 1.5}, action) for action in "AABCDEFG"], "paper")
    assert [entry.action for entry in model.decide({"x": 1.5}).ranked] == list("ABCDE")
    evidence = model.decide({"x": 1.6})
    assert evidence.ranked == ()
    assert "probability zero" in evidence.reason(str)


@pytest.mark.parametrize("k", [1, 5, 12])
def test_neighbours_are_scikit_learns_on_the_scaled_data(k):
    rng = np.random.default_rng(k)
    table = rng.normal(size=(330, 3)) * [1, 100, 0.01]
    actions = (table[:, 0] > 0).astype(int) + (table[:, 1] > 50)
    rows = rows_of(table, actions)
    model = fit("knn", rows[:300], k=k, by_stretch=False)
    scaled = (table - table[:300].mean(axis=0)) / table[:300].std(axis=0) * np.sqrt(model.distance.weights)
    theirs = KNeighborsClassifier(k, weights="distance").fit(scaled[:300], actions[:300])
    found = zip(rows[300:], *theirs.kneighbors(scaled[300:]), theirs.predict_proba(scaled[300:]), strict=True)
    for (state, _), distances, near, shares in found:
        evidence = model.decide(state)
        assert evidence.rows == near.tolist()
        assert evidence.distances == pytest.approx(distances)
        assert dict(evidence.ranked) == pytest.approx(dict(zip("012", shares, strict=True)))
    assert model.distance.weights[2] < 0.1 * model.distance.weights[:2].min()


RANKS = ("low", "mid", "high")


def slow_paper_distance(query, stored):
    def as_list(state):
        return [state["a"], state["b"], float(state["flag"]), RANKS.index(state["rank"]), 0.0]

    ours, theirs = as_list(query), as_list(stored)
    largest = max(ours + theirs) or 1.0
    if query["name"] != stored["name"]:
        theirs[-1] = largest
    return math.sqrt(sum((a / largest - b / largest) ** 2 for a, b in zip(ours, theirs, strict=True)) / len(ours))


paper_states = st.fixed_dictionaries(
    {
        "a": st.integers(-50, 50).map(float),
        "b": st.integers(-8, 8).map(lambda n: n / 4),
        "flag": st.booleans(),
        "rank": st.sampled_from(RANKS),
        "name": st.sampled_from(["orc", "elf"]),
    }
)


@given(st.lists(paper_states, min_size=1, max_size=12), paper_states)
def test_the_papers_distance(stored, query):
    pairs = PairTable.from_pairs([Pair(state, str(row)) for row, state in enumerate(stored)])
    ranks = Column(Feature("rank", Kind.CATEGORY, RANKS, True), np.array([RANKS.index(s["rank"]) for s in stored]))
    pairs = PairTable.of([*pairs.without(["rank"]).columns, ranks], pairs.action)
    evidence = fit("knn", pairs, "paper").decide(query)
    expected = [slow_paper_distance(query, state) for state in stored]
    assert evidence.distances == pytest.approx(sorted(expected)[:5])
    assert evidence.distances == pytest.approx([expected[row] for row in evidence.rows])
    assert evidence.ranked[0] == (str(evidence.rows[0]), 1.0)


def slow_stretches(pairs):
    latest, starts = {}, []
    for row, pair in enumerate(pairs):
        if pair.marks & Mark.REINFORCEMENT:
            starts.append(row)
            continue
        who = pair.agent, pair.marks & Mark.COMPANION
        if who not in latest or latest[who][0] != pair.action or pair.marks & Mark.STARTS_EPISODE:
            latest[who] = pair.action, row
        starts.append(latest[who][1])
    return starts


@given(
    st.lists(
        st.builds(
            Pair,
            state=st.just({}),
            action=st.sampled_from("AAB"),
            agent=st.sampled_from([None, "ann", "bob"]),
            marks=st.sampled_from([0, 0, 0, 0, 1, 2, 4, 8, 9]),
        ),
        max_size=40,
    )
)
def test_stretches_with_interleaved_agents_and_episodes(pairs):
    assert PairTable.from_pairs(pairs).stretch_start.tolist() == slow_stretches(pairs)


@given(
    st.lists(st.tuples(st.integers(0, 4), st.sampled_from("AB"), st.sampled_from([1, 2, 90])), min_size=1, max_size=12),
    st.lists(st.integers(0, 4), max_size=3),
    st.integers(0, 4),
    st.integers(1, 6),
    st.booleans(),
)
def test_neighbours_by_stretch_and_their_ties(runs, taught, x, k, by_stretch):
    pairs = [Pair({"x": float(at + step % 2)}, action) for at, action, length in runs for step in range(length)]
    model = fit("knn", PairTable.from_pairs(pairs), k=k, by_stretch=by_stretch)
    model = reinforce(model, [({"x": float(at)}, "C") for at in taught])
    stretches = [*slow_stretches(pairs), *range(len(pairs), len(pairs) + len(taught))]
    squared = model.distance.squared({"x": float(x)})
    newest_taught_then_oldest_played = [*reversed(range(len(pairs), len(stretches))), *range(len(pairs))]
    found = {}
    for row in sorted(newest_taught_then_oldest_played, key=lambda row: squared[row]):
        found.setdefault(stretches[row] if by_stretch else row, row)
    assert model.decide({"x": float(x)}).rows == list(itertools.islice(found.values(), k))
