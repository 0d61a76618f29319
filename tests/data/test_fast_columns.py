"""Columns that share their memory, against copies."""

import gc
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mimica import Session
from mimica.data.append_buffer import AppendBuffer
from mimica.data.events import Extent, TrainingStarted
from mimica.data.pair_table import Pair, PairTable
from mimica.data.views import PermutedView
from mimica.ingest.recording import Recording
from mimica.learners import ALWAYS_TRAINED, base
from tests.made import HURT, answers, awkward_rows, play, session_of, table_of


def contents(pairs):
    """All that can be asked of them."""
    rows = np.arange(len(pairs))
    each = [
        (
            c.feature,
            c.data,
            c.at(rows[::-2]),
            c.at(slice(1, 3)),
            c.at(slice(2, None)),
            c.at(rows[-1:] * 0 - 1),
            c.has_missing,
        )
        + ((c.limits,) if c.is_number else (c.seen,))
        for c in pairs.columns
    ]
    states = [(pairs.state(row), pairs.action_at(row)) for row in rows.tolist()]
    return repr(
        [[[part.tolist() if isinstance(part, np.ndarray) else part for part in own] for own in each], states]
    ).replace("-0.0", "0.0")


@given(awkward_rows, awkward_rows, st.randoms(use_true_random=False))
def test_spliced_and_picked_rows_read_as_copied_ones(rows, more, random):
    head, tail = table_of(rows), table_of((state | {"new": "x"}, action + "2") for state, action in more)
    copied = PairTable.join([head, tail.with_features([*head.features, *tail.without(head.by_name).features])])
    order = np.array(random.sample(range(len(copied)), len(copied)))
    assert contents(head.concat_view(tail)) == contents(copied)
    assert contents(head.concat_view(tail).take_view(order, PermutedView)) == contents(copied.take(order))
    assert contents(head.concat_view(tail).take_view(order[:4])) == contents(copied.take(order[:4]))


@given(
    st.lists(st.tuples(st.integers(0, 5), st.lists(st.sampled_from([0.0, -0.0, 1.0, np.nan]), max_size=4)), max_size=12)
)
def test_what_a_room_has_given_out_never_changes(steps):
    room, given_out = AppendBuffer(), [(np.empty(0), b"")]
    for back, tail in steps:
        parts = [given_out[-1 - back % len(given_out)][0], np.array(tail)]
        given_out.append((room.join(parts), np.concatenate(parts).tobytes()))
        assert all(array.tobytes() == wanted for array, wanted in given_out)


@given(st.lists(st.tuples(awkward_rows, st.booleans()), min_size=2, max_size=4))
def test_a_growing_recording_is_its_runs_joined_afresh(runs):
    recording, parts, seen = Recording(), [], []
    for rows, changes_kind in runs:
        rows = [(state | {"x": "text"} if changes_kind else state, action) for state, action in rows]
        for row in rows[:2]:
            recording.apply(Pair(*row))
        seen.append((recording.pairs(), contents(PairTable.join([PairTable.join(parts), table_of(rows[:2])]))))
        for event in (*(Pair(*row) for row in rows[2:]), TrainingStarted()):
            recording.apply(event)
        parts.append(table_of(rows))
        seen.append((recording.pairs(), contents(PairTable.join(parts))))
    assert [contents(pairs) for pairs, _ in seen] == [wanted for _, wanted in seen]
    assert list(map(contents, recording.parts)) == list(map(contents, parts))
    assert contents(recording.pairs(Extent(len(parts[0])))) == contents(parts[0])


def test_the_pairs_of_a_growing_recording_are_held_once():
    recording, joins = Recording(), []
    for size in (1000, 50, 50):
        recording.apply(table_of(play(size)))
        joins.append(recording.pairs().by_name["health"].data)
    assert np.shares_memory(joins[1], joins[2])
    assert all(np.shares_memory(part.by_name["health"].data, joins[2]) for part in recording.parts)


def test_a_training_set_that_is_a_view_teaches_as_a_copy_does(monkeypatch):
    def taught():
        session = session_of(play())
        session.mute(rows=range(50, 90))
        session.approve(HURT, "Wait")
        session.train()
        return answers(session)

    copied = taught()
    monkeypatch.setattr(base, "MAX_COPIED_VALUES", 0)
    assert taught() == copied


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_model_is_freed_without_waiting_for_the_cycle_collector(preset):
    session = session_of(play(), Session(), preset=preset)
    session.approve(HURT, "Wait")
    gc.collect()
    gc.disable()
    try:
        answers(session)
        held = [weakref.ref(each) for each in (session.companion, *map(session.companion.model, ALWAYS_TRAINED))]
        held.append(weakref.ref(session.companion.base_model("tree").final_node))
        session.add_pair(HURT, "Heal")
        session.train()
        answers(session)
        assert [each() for each in held] == [None] * len(held)
    finally:
        gc.enable()
