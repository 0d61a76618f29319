"""Text in pieces against text at once, and the short ways for a usual line against the long ones."""

import collections
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mimica.data.column_mapping import ColumnMapping
from mimica.data.values import flatten
from mimica.ingest.receipts import digest_of
from mimica.ingest.recording import Recording
from mimica.ingest.validator import Validator
from mimica.protocol.messages import PairMessage, Refusal
from mimica.readers import read_log, text
from mimica.util.errors import MimicError
from tests.live import rows

LINES = [
    json.dumps({"state": {"n": n, "who": "Zoë" if n == 37 else "Al"}, "action": "Go"}, ensure_ascii=False)
    for n in range(40)
]
TABLE = ["n,who,action", *(f"{n},{'Zoë' if n == 37 else 'Al'},Go" for n in range(40))]


@pytest.mark.parametrize("piece", [1, 7, 64])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("name", "lines"), [("log.jsonl", LINES), ("log.csv", TABLE)], ids=["JSON Lines", "CSV"])
def test_where_a_piece_of_text_ends_makes_no_difference(name, lines, encoding, ending, piece, tmp_path, monkeypatch):
    damaged = [*lines[:9], lines[9][:3] + "\0" * 8 + lines[9][3:], "", *lines[10:], lines[1][:3]]
    (path := tmp_path / name).write_bytes(ending.join(damaged).encode(encoding))
    whole = read_log(path)
    monkeypatch.setattr(text, "PIECE", piece * 4 + 1)
    log = read_log(path)
    assert (rows(log.pairs), log.lines.tolist(), log.skipped) == (
        rows(whole.pairs),
        whole.lines.tolist(),
        whole.skipped,
    )
    assert log.warnings == whole.warnings and len(log.pairs) == 39 and "Zoë" in log.pairs.by_name["who"].seen


def test_a_stray_byte_far_into_a_log_is_warned_of(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "PIECE", 100)
    (path := tmp_path / "log.csv").write_bytes(("who,action\n" + "Zoë,Go\n" * 200).encode() + b"Zo\xeb,Stop\n")
    (warning,) = read_log(path).warnings
    assert "log.csv is not UTF-8" in warning
    path.write_text("who,action\n" + "Zo\ufffd,Go\n" * 200, encoding="utf-8")
    assert read_log(path).warnings == ()


class Text(str):
    pass


def disguised(value):
    """The same, in types that no short way is taken for."""
    if isinstance(value, dict):
        return collections.OrderedDict((Text(key), disguised(inner)) for key, inner in value.items())
    if isinstance(value, list) or value is None or (type(value) is int and abs(value) >= 2**63):
        return value
    return Text(value) if isinstance(value, str) else np.array(value)[()]


scalars = st.sampled_from(
    [None, True, 3, -(2**53) - 1, 10**400, 0.5, float("nan"), "", "a", "(1, 2)", "x=1 y=2", "7", "N/A"]
)
names = st.sampled_from(["a", "b", "a.x", "c"])
states = st.dictionaries(names, scalars | st.lists(scalars, max_size=3) | st.dictionaries(st.just("x"), scalars))


def outcome(work, *arguments):
    try:
        return repr(work(*arguments))
    except (MimicError, Refusal) as error:
        return str(error)


@given(states)
def test_flattening(state):
    assert outcome(flatten, state) == outcome(flatten, disguised(state))


@given(st.lists(st.tuples(states, st.integers(1, 12), st.sampled_from("AB")), max_size=8))
def test_the_validator_on_a_usual_state(runs):
    class Thorough(Validator):
        def _is_as_usual(self, flat, mapping):
            return False

    def taken(validator):
        said = []

        def warn(*words):
            said.append(words)

        for state, times, action in runs:
            for _ in range(times):
                said.append(outcome(lambda: validator.pair(state, action, ColumnMapping(), warn)[0][0]))  # noqa: B023
                said.append(outcome(validator.query, state, ColumnMapping(), (), warn))
        return said, validator.features

    assert taken(Validator(Recording(), ColumnMapping(), id)) == taken(Thorough(Recording(), ColumnMapping(), id))


def test_a_digest_is_the_one_that_sessions_have_stored():
    digests = {
        digest_of(PairMessage(state, "Go", 1.5, None, None, 0)).hex()
        for state in ({"a": 3.0, "b": True, "c": "x", "d": None}, {"d": None, "c": "x", "b": True, "a": 3})
    }
    assert digests == {"f5bfa773"}
    assert len({digest_of(PairMessage({}, "Go", None, None, None, 0, who)) for who in ("", "healer", "thief")}) == 3
