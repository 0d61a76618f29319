import pytest

from mimica.readers import read_log
from mimica.util.errors import MimicError
from tests.readers.test_files import pairs_of, saved, skipped_in

HEADER = (
    "% A run\n@RELATION run\n  @Attribute 'enemy distance' REAL\n@attribute zone{Gate, 'Old town', 7}\n"
    "@attribute action {Wait,'Build wall'}\n@DATA\n"
)


@pytest.fixture
def read(tmp_path):
    return lambda text: read_log(saved(tmp_path, "log.arff", text))


@pytest.mark.parametrize(
    "row",
    [
        "1.5,'Old town','Build wall'",
        ' 1.5 , "Old town" , Build wall,',
        "1.5,'Old town','Build wall' % it's a comment, with a comma",
        "1.5\t'Old town'\t'Build wall'",
        "{0 1.5, 1 'Old town', 2 'Build wall'}",
    ],
)
def test_one_row_in_every_spelling(read, row):
    assert pairs_of(read(f"{HEADER}{row}\n")) == [({"enemy distance": 1.5, "zone": "Old town"}, "Build wall")]


def test_a_sparse_row_leaves_out_zeros_and_first_labels(read):
    assert pairs_of(read(HEADER + "{}\n")) == [({"enemy distance": 0, "zone": "Gate"}, "Wait")]


def test_a_question_mark_is_missing(read):
    log = read(HEADER + "?,?,Wait\n1,Gate,?\n")
    assert pairs_of(log) == [({"enemy distance": None, "zone": None}, "Wait")]
    assert skipped_in(log) == {8: "it has no action"}


def test_labels_keep_their_declared_order_and_undeclared_ones_follow(read):
    log = read(HEADER + "1,7,Wait\n1,'Bob\\'s',Wait\n")
    assert log.pairs.by_name["zone"].feature.values == ("Gate", "Old town", "7", "Bob's")
    assert "without declaring" in log.warnings[0]


def test_true_and_false_are_a_boolean(read):
    log = read("@attribute windy {TRUE,FALSE}\n@attribute action string\n@data\nTRUE,TRUE\n")
    assert pairs_of(log) == [({"windy": True}, "TRUE")]
    assert log.pairs.features[0].kind == "boolean"


def test_a_word_in_a_numeric_column_is_missing_with_a_warning(read):
    log = read(HEADER + "far,Gate,Wait\n")
    assert log.pairs.state(0)["enemy distance"] is None
    assert "line 7 has “far”" in log.warnings[0]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("1,Gate,'Build w", "file ends"),
        ("1,Gate,'Build w\n", "never closed"),
        ("1,Gate\n", "2 values"),
        ("1,5,Gate,Wait\n", "decimal comma"),
        ("{0 1, 9 Wait}\n", "sparse"),
        ("{0 1, 2 Wa", "file ends"),
    ],
)
def test_a_broken_row_is_listed(read, row, reason):
    log = read(HEADER + "1,Gate,Wait\n" + row)
    assert len(log.pairs) == 1
    assert reason in skipped_in(log)[8]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("@relation run\n@attribute hp real\n", "not a whole ARFF file"),
        ("@attribute enemy distance real\n@data\n", "line 1: .* name that has spaces"),
        (HEADER + "1,Gate,Wait\n@attribute mana real\n", "line 8: a second header"),
    ],
)
def test_a_broken_header_is_refused(read, text, cause):
    with pytest.raises(MimicError, match=cause):
        read(text)


def test_a_last_number_that_may_have_lost_digits_is_warned_of(read):
    log = read("@attribute action {Wait}\n@attribute gold numeric\n@data\nWait,125\nWait,12")
    assert "Line 5 may have been cut off" in log.warnings[0]
