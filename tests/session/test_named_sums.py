"""Naming a weighted sum, and using it wherever a feature can be used."""

import numpy as np
import pytest

from mimica import MimicError, Session
from mimica.analysis.evaluation.diagnostics import feature_importances
from mimica.analysis.evaluation.holdout import Holdout
from mimica.analysis.origins import origin
from mimica.analysis.why_not import find_counterfactuals
from mimica.cli import main
from mimica.data.column_mapping import ColumnMapping
from mimica.export.ignored import IgnoredColumns
from mimica.teaching.condition_parser import parse_search
from tests.made_momentum import flown

STATE = {"height": 4.0, "rise": 0.5, "wind": 0.0}


def scores(session):
    companions = session.companion, session.companion.holding_out(1)
    states = [session.companion.recorded.state(row) for row in range(0, 400, 20)]
    return [
        each.decide(state, name).evidence.ranked
        for each in companions
        for state in states
        for name in ("tree", "bayes")
    ]


def names(session):
    return [each.name for each in session.explain(STATE).sums]


def test_naming_changes_no_answer_and_a_named_sum_is_learned_from_after_retraining():
    session = flown()
    before, found = scores(session), names(session)[0]
    session.choose_columns(names={found: "ahead", "height - 2 * wind": "drift"})
    assert {f"ahead ({found})", "drift (height − 2 × wind)"} <= set(names(session))
    assert scores(session) == before and session.view() is session.companion
    session.train()
    assert "drift (height − 2 × wind)" in session.companion.tree().training.pairs.by_name


def test_a_rule_follows_its_sum_through_every_renaming():
    session = flown(sums=False)
    session.add_rule("always", "Thrust", "height + 2 * rise - wind > 4")
    for change, name in [
        ({"height + 2 * rise - wind": "ahead"}, "ahead (height + 2 × rise − wind)"),
        ({"height": "up", "rise": "climb"}, "ahead (up + 2 × climb − wind)"),
        ({"ahead": "soon"}, "soon (up + 2 × climb − wind)"),
        ({"soon": ""}, "up + 2 × climb − wind"),
    ]:
        session.choose_columns(names=change)
        assert session.companion.config.rules[0].when[0].feature == name
        assert session.classify(STATE) == "Thrust"
    session.undo()
    pairs = session.companion.described
    by_title, typed = (
        parse_search(f"{text} > 4", pairs, str).mask(pairs) for text in ("Soon", "up + 2 * climb - wind")
    )
    assert by_title.any() and (by_title == typed).all()
    terms = session.explain(STATE).as_json()["sums"][0]["terms"]
    assert [term["part"] for term in terms] == [4, 1, 0]


@pytest.mark.parametrize("title", ["a (b)", "Wind", "gap", "previous action"])
def test_a_bad_title_is_refused(title):
    session = flown(1, sums=False)
    session.choose_columns(names={"height minus wind": "gap"})
    with pytest.raises(MimicError, match="cannot be called"):
        session.choose_columns(names={"height + 8 * rise": title})


def test_a_column_that_looks_like_a_sum_is_renamed_like_any_other():
    session = Session()
    session.add_pair({"a": 1, "b": 2, "a minus b": 7, "speed": 1, "speed (a + b)": 9}, "Go")
    session.train()
    session.choose_columns(names={"a minus b": "gap", "speed": "pace"})
    assert list(session.companion.recorded.by_name) == ["a", "b", "gap", "pace", "speed (a + b)"]
    assert ColumnMapping(names=(("a minus b", "gap"),)).column_of("gap") == "a minus b"


def test_why_not_offers_round_changes_to_the_games_own_numbers():
    session = flown()
    ways = find_counterfactuals("Thrust", session.explain(STATE), session.companion)
    assert {"height", "rise"} <= {name for way in ways for name in way} <= set(STATE)
    assert all(session.classify(STATE | way) == "Thrust" for way in ways)
    assert all(value == round(value, 3) for way in ways for value in way.values())


def test_why_not_never_offers_a_recorded_number_in_full_or_a_switch_half_on():
    session, rng = Session(), np.random.default_rng(0)
    for x, y, leg in zip(rng.normal(size=300), rng.normal(size=300), rng.integers(2, size=300), strict=True):
        session.add_pair({"x": x, "y": y, "leg": int(leg)}, "Up" if leg + 3 * x > 0.5 and y > 0 else "Down")
    session.train()
    session.configure(derive=["leg + 3 * x"])
    ways = []
    for state in map(session.companion.recorded.state, range(12)):
        decision = session.explain(state)
        ways += find_counterfactuals("Up" if decision.action == "Down" else "Down", decision, session.companion)
    assert ways and all(way.get("leg", 0) in (0, 1) for way in ways)
    assert all(value == round(value, 7) for way in ways for value in way.values())


def test_a_number_matters_through_the_sums_that_it_is_in():
    weights = feature_importances(Holdout(flown().companion).evaluate("tree"))
    changed = {each.feature: each.changed for each in weights}
    assert set(changed) == set(STATE) and min(changed["height"], changed["rise"]) > 0.1 > changed["wind"]


def test_the_report_tells_sums_from_facts_and_gives_the_reaction_time(tmp_path):
    flown(session=Session.open(path := tmp_path / "flown.mimic", create=True), reaction=1).close()
    with pytest.raises(SystemExit, match="0"):
        main(["report", str(path), "--to", str(page := tmp_path / "report.html")])
    text = page.read_text(encoding="utf-8")
    assert all(words in text for words in ("It knows 3 facts", "From those it works out", "did 1 step later"))


def test_origin_lists_the_pairs_where_the_player_acted():
    session = flown(reaction=3)
    for row in range(0, 400, 40):
        found = origin(session.explain(session.companion.recorded.state(row)), session.companion)
        assert set(map(session.companion.recorded.action_at, found.rows)) == {found.action}


@pytest.mark.parametrize("name", ["wind + 2 × rise", "drift (rise − 2 × wind)", "drift (rise + wind + height)"])
def test_a_picture_hides_the_value_of_a_sum_of_an_ignored_column(name):
    ignored = IgnoredColumns(flown(1, sums=False, ignore=["wind"]).companion)
    assert ignored.covers(name) and "77" not in ignored.masked_text(f"Because {name} is 77")
