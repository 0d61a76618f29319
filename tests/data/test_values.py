import math

import numpy as np
import pytest

from mimica.data.lenient_json import parse_json
from mimica.data.values import action_text, flatten, parse_number, parse_vector
from mimica.flags import split_names
from mimica.util.errors import MimicError


@pytest.mark.parametrize(
    ("text", "number"),
    [(" 1.5 ", 1.5), ("−2", -2), (".5", 0.5), ("5.", 5), ("1E3", 1000), ("-Infinity", -math.inf), ("∞", math.inf)],
)
def test_numbers(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", ["", "1_000", "0x10", "1,5", "1e", "ınf"])
def test_text_that_is_no_number(text):
    assert parse_number(text) is None


@pytest.mark.parametrize(
    ("text", "vector"),
    [("(1, -2.5)", [1, -2.5]), ("X=1 Y=2 Z=3e2", [1, 2, 300]), ("(1)", None), ("(a, b)", None), ("1, 2", None)],
)
def test_vectors(text, vector):
    assert parse_vector(text) == vector


def test_a_long_vector_that_was_cut_off_is_refused_without_endless_backtracking():
    assert parse_vector("(" + "12345, " * 60) is None


@pytest.mark.parametrize(
    ("action", "text"),
    [(3.0, "3"), ("3.0", "3.0"), (True, "true"), (np.array([1, 0]), "1|0"), (" ", None), (math.nan, None), ([], None)],
)
def test_actions_as_text(action, text):
    assert action_text(action) == text


def test_an_endlessly_nested_action_is_no_action():
    action = []
    action.append(action)
    assert action_text(action) is None


def test_flattening():
    state = {"me": {"pos": np.array([1, 2])}, "aim": [np.float32(1), None], "tags": ["a", ""], "rays": [0] * 5}
    expected = {"me.pos.x": 1, "me.pos.y": 2, "aim.x": 1, "aim.y": None, "tags.0": "a", "tags.1": None}
    assert flatten(state) == expected | {f"rays.{place}": 0 for place in range(5)}


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ([1], "must be an object"),
        ({"a": {1}}, "“a” is a set"),
        ({"a.b": 1, "a": {"b": 2}}, "both called “a.b”"),
        ({"rays": [0] * 4097}, "limit is 4,096"),
    ],
)
def test_a_state_that_cannot_be_flattened(state, cause):
    with pytest.raises(MimicError, match=cause):
        flatten(state)


def test_a_refused_state_does_not_change_the_remembered_vectors():
    vectors = {"pos": 2}
    with pytest.raises(MimicError, match="decimal commas"):
        flatten({"aim": [1, 2], "pos": "(1,5, 2,25)"}, vectors)
    assert vectors == {"pos": 2}


def test_lenient_json_mends_bare_words_but_not_text():
    assert parse_json('[True, None, nil, +inf, "True \\" nil"]') == [True, None, None, math.inf, 'True " nil']


def test_json_that_cannot_be_mended_names_the_column():
    with pytest.raises(MimicError, match="column 7"):
        parse_json('{"a": oops}')


def test_names_in_flags():
    assert split_names(["a, b", "c,"]) == ("a", "b", "c")


def test_lenient_json_drops_a_comma_only_before_a_closing_bracket():
    assert parse_json('{"a": [1e-2, 2, ], "b": ",}",}') == {"a": [0.01, 2], "b": ",}"}
