import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mimica.data.pair_table import Mark
from mimica.data.schema import Feature, Kind
from mimica.data.values import flatten
from mimica.protocol.parsing import parse_fields
from mimica.readers import jsonl, read_log, read_table
from mimica.readers.table import BLOCK
from mimica.util.errors import MimicError
from tests.readers.test_files import pairs_of, reusing_one_folder, saved, skipped_in


@pytest.fixture(params=[1, jsonl.LINES_AT_ONCE], ids=["a block a line", "one block"])
def read(request, tmp_path, monkeypatch):
    """Where a block ends must make no difference, though later blocks take a faster path."""
    monkeypatch.setattr(jsonl, "LINES_AT_ONCE", request.param)

    def read(*messages, **flags):
        lines = (message if isinstance(message, str) else json.dumps(message) for message in messages)
        return read_log(saved(tmp_path, "log.jsonl", "\n".join(lines) + "\n"), **flags)

    return read


def pair(action="Wait", **state):
    return {"state": state, "action": action}


def states_of(log):
    return [state for state, _ in pairs_of(log)]


def nested(levels):
    return 1 if not levels else {"a": nested(levels - 1)}


def test_nested_values(read):
    log = read(pair(me={"gun": {"ammo": 3}}, foes=[{"hp": 1}, {"hp": 2}]), pair(me=None, foes=[{"hp": 5}]))
    assert states_of(log) == [
        {"me.gun.ammo": 3, "foes.0.hp": 1, "foes.1.hp": 2},
        {"me.gun.ammo": None, "foes.0.hp": 5, "foes.1.hp": None},
    ]


def test_every_form_of_a_vector_gives_the_same_features(read):
    log = read(*(pair(pos=form) for form in ([1, 2.5], {"x": 1, "y": 2.5}, "(1, 2.5)", "X=1.000 Y=2.500")))
    assert states_of(log) == [{"pos.x": 1, "pos.y": 2.5}] * 4


def test_null_in_a_vector_is_a_missing_component(read):
    log = read(pair(pos=[1, 2]), pair(pos=[None, 3]), pair(pos=[None, None]), pair(pos=[]))
    assert states_of(log)[1:] == [{"pos.x": None, "pos.y": 3}, *[{"pos.x": None, "pos.y": None}] * 2]


def test_a_vector_in_text_whose_length_changed_costs_its_line(read):
    log = read(pair(pos=[1, 2]), pair("Run", pos="(1,5, 2,25)"), pair("Heal", pos=[3, 4]))
    assert pairs_of(log) == [({"pos.x": 1, "pos.y": 2}, "Wait"), ({"pos.x": 3, "pos.y": 4}, "Heal")]
    assert "decimal commas" in skipped_in(log)[2]


def test_a_dotted_name_and_a_nested_one_are_one_feature_but_not_in_one_state(read):
    log = read(pair(**{"a.b": 1}), pair(a={"b": 2}), pair(a={"b": 3}, **{"a.b": 4}))
    assert states_of(log) == [{"a.b": 1}, {"a.b": 2}]
    assert "both called “a.b”" in skipped_in(log)[3]


def test_a_state_may_be_a_list_and_an_empty_one_has_no_features(read):
    assert states_of(read({"state": [1, 2], "action": 1})) == [{"state.x": 1, "state.y": 2}]
    assert states_of(read({"state": [], "action": 1}, pair(hp=1))) == [{"hp": None}, {"hp": 1}]


def test_features_that_appear_after_many_blocks(tmp_path):
    lines = [json.dumps(pair(hp=1, item=None))] * (BLOCK + 1) + [json.dumps(pair(item="Axe", armed=True))]
    pairs = read_log(saved(tmp_path, "log.jsonl", "\n".join(lines))).pairs
    assert pairs.state(BLOCK) == {"hp": 1, "item": None, "armed": None}
    assert pairs.state(BLOCK + 1) == {"hp": None, "item": "Axe", "armed": True}
    assert [feature.kind for feature in pairs.features] == ["number", "category", "boolean"]


@pytest.mark.parametrize(
    ("cells", "kind", "expected", "warned"),
    [
        ([1, "2.5", "n/a"], "number", [1, 2.5, None], False),
        ([*[1] * 9, "lots"], "number", [*[1] * 9, None], True),
        ([7, "007", "Bond"], "category", ["7", "007", "Bond"], True),
        ([True, 5], "category", ["true", "5"], True),
        ([True, 0, 1], "boolean", [True, False, True], False),
        ([True, "FALSE", "", "n/a"], "boolean", [True, False, None, None], False),
        (["1", "2"], "category", ["1", "2"], False),
        (["True", "Maybe"], "category", ["True", "Maybe"], False),
        (["True", "false"], "boolean", [True, False], False),
        ([10**400, 1], "number", [math.inf, 1], False),
    ],
)
def test_values_of_several_kinds(read, cells, kind, expected, warned):
    log = read(*(pair(x=cell) for cell in cells))
    assert (log.pairs.features[0].kind, [state["x"] for state in states_of(log)]) == (kind, expected)
    assert bool(log.warnings) == warned


def test_numbers_that_are_all_quoted_stay_a_category_with_a_warning(read):
    log = read(pair(range="1.5"), pair(range="2.25"))
    assert log.pairs.features[0].kind == "category"
    assert "quotation marks" in log.warnings[0]


def test_bare_words_and_a_comma_after_each_line(read):
    line = '{"state": {"a": nan, "b": -inf, "c": 1e99999, "d": True, "e": "nan True"}, "action": "Wait"},'
    assert states_of(read(line, line)) == [{"a": None, "b": -math.inf, "c": math.inf, "d": True, "e": "nan True"}] * 2


def test_names_may_hold_quotation_marks_and_line_separators(read):
    line = json.dumps(pair(**{'a"b': 1, "c\u2028d": 2}), ensure_ascii=False)
    assert states_of(read(line, line)) == [{'a"b': 1, "c\u2028d": 2}] * 2


@pytest.mark.parametrize(
    ("actions", "texts"),
    [
        ([3, 3.0, "3", 0.5], ["3", "3", "3", "0.5"]),
        ([1, True, [1, False]], ["1", "true", "1|false"]),
        ([{"move": 1, "jump": 0}, {"jump": 0, "move": 1}, {"jump": 1}], ["1|0", "1|0", "|1"]),
    ],
)
def test_actions_are_text(read, actions, texts):
    assert [action for _, action in pairs_of(read(*(pair(action, hp=1) for action in actions)))] == texts


def test_flat_records(read):
    records = [{"hp": 1, "move": 3.0, "action": "Wait"}, {"action": "Heal", "move": 2, "hp": 2}]
    assert pairs_of(read(*records)) == [({"hp": 1, "move": 3}, "Wait"), ({"hp": 2, "move": 2}, "Heal")]
    assert pairs_of(read(*records, action=["move"])) == [({"hp": 1}, "3"), ({"hp": 2}, "2")]


def test_a_stem_ignores_all_that_is_nested_in_it(read):
    assert read(pair(pos=[1, 2], posture=1), ignore=["pos"]).ignore == ("pos.x", "pos.y")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("Level loaded", "not valid JSON"),
        ('{"state": {"hp": 1,5}, "action": "Wait"}', "decimal comma"),
        ("[1]", "not a JSON object"),
        ({"action": "Wait"}, "no “state”"),
        (pair(None, hp=1), "no action"),
        (pair(" ", hp=1), "no action"),
        (pair(hp=1) | {"role": "boss"}, "role"),
        (pair(hp=1) | {"type": "pear"}, "“pear” is not a type"),
        ({"type": []}, "not a type of message"),
        ({"type": "verdict"}, "verdict"),
        ({"type": "hello", "features": [{"name": "hp"}]}, "needs a name and a kind"),
        ('{"state": {"hp": "\\ud800"}, "action": "Wait"}', "broken character"),
        pytest.param('{"state": {"hp": ' + "[" * 100_000, "nested too deeply", id="endless nesting"),
    ],
)
def test_a_bad_line_is_listed_and_the_rest_is_read(read, line, reason):
    log = read(pair(hp=1), line, pair(hp=2))
    assert states_of(log) == [{"hp": 1}, {"hp": 2}]
    assert reason in skipped_in(log)[2]


def test_hello_declares_kinds_and_the_order_of_values(read):
    features = [{"name": "alert", "kind": "category", "values": [2, 1]}, {"name": "hp", "kind": "number"}]
    log = read(
        {"type": "hello", "features": features}, pair(alert=1, hp="5"), pair(alert=2, hp="low"), {"type": "sync"}
    )
    assert states_of(log) == [{"alert": "1", "hp": 5}, {"alert": "2", "hp": None}]
    assert log.pairs.features[0].values == ("2", "1")
    assert "1 “sync” line" in log.warnings[0]
    assert "line 3 has “low”" in log.warnings[1]


def test_a_log_that_only_says_hello_has_no_pairs(read):
    with pytest.raises(MimicError, match="no rows of play"):
        read({"type": "hello", "protocol": 1, "client": "a"})


def test_the_fields_of_a_pair(read):
    fields = {"t": 2, "agent": 7, "role": "companion", "context": "Siege", "reinforcement": True, "unknown": 1}
    pairs = read(pair(hp=1), pair(hp=1) | fields).pairs
    assert (pairs.t[1], pairs.agent.value(1), pairs.context.value(1)) == (2, "7", "Siege")
    assert pairs.marks.tolist() == [0, Mark.COMPANION | Mark.REINFORCEMENT]


def test_an_episode_ends_for_one_agent_or_for_all(read):
    ann, bob = (pair(hp=1) | {"agent": name} for name in ("Ann", "Bob"))
    end = {"type": "episode"}
    pairs = read(ann, end, ann, bob, end | {"agent": "Ann", "discard": True}, ann, bob, end, ann, bob).pairs
    assert pairs.marked(Mark.MUTED).nonzero()[0].tolist() == [1]
    assert pairs.previous.tolist() == [-1, -1, -1, -1, 2, -1, -1]


@pytest.mark.parametrize("discard", [True, 1, 1.0, "true", False, 0, "false", None])
def test_a_log_discards_the_episodes_that_a_host_would(read, discard):
    end = {"type": "episode", "discard": discard}
    assert read(pair(hp=1), end).pairs.has_mark(0, Mark.MUTED) == parse_fields(end).message.discard


def test_a_line_whose_type_is_null_is_a_pair_as_it_is_to_a_host(read):
    line = pair(hp=1) | {"type": None}
    assert parse_fields(line).type == "pair"
    assert states_of(read(pair(hp=2), line)) == [{"hp": 2}, {"hp": 1}]


def test_the_limit_on_nesting(read):
    log = read(pair(**nested(32)), pair(**nested(33)))
    assert states_of(log) == [{".".join("a" * 32): 1}]
    assert "more than 32 levels" in skipped_in(log)[2]


def test_the_limit_on_features(read):
    assert len(read(pair(rays=[0] * 4096)).pairs.columns) == 4096
    with pytest.raises(MimicError, match="more than 4,096 features"):
        read(pair(rays=[0] * 4096, hp=1))


def test_a_dictionary_keyed_by_id_is_left_out_before_it_reaches_the_limit_on_features(read):
    log = read(*(pair(hp=line, foes={f"{line}-{foe}": 1 for foe in range(1000)}) for line in range(5)))
    assert states_of(log) == [{"hp": line} for line in range(5)]
    assert "“foes” is keyed by id" in log.warnings[0]


def test_states_need_no_action(tmp_path):
    table = read_table(saved(tmp_path, "log.jsonl", '{"state": {"hp": 1}}\n{"state": {"hp": 2}, "action": ""}\n'))
    assert table.to_states([Feature("hp", Kind.NUMBER)])[0].by_name["hp"].data.tolist() == [1, 2]


NESTED = st.recursive(
    st.none() | st.integers(-2, 2) | st.just("(1, 2)"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xy0"), inner),
    max_leaves=6,
)


@reusing_one_folder
@given(st.lists(NESTED, min_size=1, max_size=4))
def test_a_log_is_flattened_as_a_live_state_is(read, cells):
    expected, vectors = [], {}
    for cell in cells:
        try:
            expected.append(flatten({"a": cell}, vectors))
        except MimicError:
            return
    for found, wanted in zip(states_of(read(*(pair(a=cell) for cell in cells))), expected, strict=True):
        assert {item for item in found.items() if None not in item} == {i for i in wanted.items() if None not in i}
