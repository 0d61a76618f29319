"""A feature of only 0 and 1 is said to be off or on."""

import pytest

from mimica import Session
from mimica.data.conditions import Range
from mimica.data.wording import condition_words, rule_words
from mimica.teaching.condition_parser import parse_search
from mimica.util.errors import MimicError


@pytest.fixture
def session(tmp_path):
    rows = "".join(f"{n % 2},{n % 3},{'Fire' if n % 2 else 'Hide'}\n" for n in range(60))
    (log := tmp_path / "log.csv").write_text("armed,foes,action\n" + rows, encoding="utf-8")
    (session := Session()).import_log(log)
    return session


@pytest.mark.parametrize("learner", ["tree", "bayes", "mlp"])
@pytest.mark.parametrize(("value", "words"), [(1.0, "armed is on"), (0.0, "armed is off")])
def test_a_learners_reason_says_on_or_off(session, learner, value, words):
    decision = session.companion.decide({"armed": value, "foes": 1.0}, learner)
    assert words in decision.evidence.reason(decision.label)


def test_other_features_and_other_values_keep_their_numbers(session):
    switches = session.companion.label.switches
    assert condition_words(Range("foes", 1), switches=switches) == "foes is 1 or more"
    assert condition_words(Range("armed", 1), value=2.0, switches=switches) == "armed is 1 or more"
    assert condition_words(Range("armed", 2), switches=switches) == "armed is 2 or more"


@pytest.mark.parametrize(("typed", "said"), [("armed is on", "on"), ("armed is not ON", "off"), ("armed < 1", "off")])
def test_the_words_can_be_typed_back(session, typed, said):
    session.add_rule("never", "Fire", when=typed)
    label, pairs = session.companion.label, session.companion.whole
    assert rule_words(session.rules[0], label) == f"never Fire when armed is {said}"
    assert parse_search(typed, pairs, label).mask(pairs)[:2].tolist() == [said == "off", said == "on"]
    with pytest.raises(MimicError, match="“on” is not a number"):
        parse_search("foes is on", pairs, label)
