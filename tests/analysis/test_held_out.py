"""Blocks of a recording, and the companions that each leave one out."""

import dataclasses
import weakref
from pathlib import Path

import numpy as np
import pytest

from mimica import Session
from mimica.analysis.held_out import HeldOutCompanions
from mimica.companion.blocks import cut_into_blocks
from mimica.data.events import DRAFT, Mute, Rule
from mimica.data.pair_table import Mark, Pair, PairTable
from mimica.learners import LEARNERS
from mimica.teaching.muting import spans_of
from tests.e2e.test_cli import mimica  # noqa: F401
from tests.learners.test_auto import muddled
from tests.made import HURT, play, session_of, write_log

# ruff: noqa: F811


def recording(actions, agents=None, episodes=(), muted=()):
    marks = [Mark.STARTS_EPISODE * (row in episodes) | Mark.MUTED * (row in muted) for row in range(len(actions))]
    return PairTable.from_pairs(
        [Pair({"x": 1.0}, a, agent=agents and agents[row], marks=marks[row]) for row, a in enumerate(actions)]
    )


def edges(blocks):
    return (np.flatnonzero(np.diff(blocks)) + 1).tolist()


@pytest.fixture
def fits(monkeypatch):
    """The number of training pairs in each tree that has been fitted."""
    sizes, tree = [], LEARNERS["tree"]

    def fit(training, *rest):
        sizes.append(len(training))
        return tree.fit(training, *rest)

    monkeypatch.setitem(LEARNERS, "tree", dataclasses.replace(tree, fit=fit))
    return sizes


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        (recording("AB" * 50), [20, 40, 60, 80]),
        (recording("AB" * 8 + "C" * 10 + "AB" * 37), [16, 40, 60, 80]),
        (recording("AB" * 50, episodes=(13, 31, 45, 58, 77, 90)), [13, 45, 58, 77]),
        (recording("AB" * 50, episodes=(55,)), [55]),
        (recording("AB" * 50, episodes=(75,)), [20, 40, 60, 75]),
        (recording("AB" * 50, muted=range(30)), [20, 40, 60, 80]),
        (recording("AB" * 50, muted=range(90)), [92, 94, 96, 98]),
        (recording("AB"), [1]),
        (recording("AAAA"), []),
        (recording("AB", muted=(0, 1)), [1]),
        (recording(""), []),
    ],
)
def test_blocks_end_where_episodes_do_and_never_inside_a_stretch(pairs, expected):
    blocks = cut_into_blocks(pairs)
    assert edges(blocks) == expected and set(blocks.tolist()) <= set(range(len(expected) + 1))


def test_agents_that_play_together_are_cut_by_time_with_each_stretch_whole():
    actions = ["AB"[row // (14 if row % 2 else 6) % 2] for row in range(400)]
    pairs = recording(actions, agents=["one", "two"] * 200)
    blocks = cut_into_blocks(pairs)
    assert (blocks == blocks[pairs.stretch_start]).all()
    for own in (blocks[0::2], blocks[1::2]):
        assert len(edges(own)) == 4 and np.allclose(edges(own), [40, 80, 120, 160], atol=7)


@pytest.mark.parametrize("learner", ["tree", "knn", "bayes", "mlp"])
def test_a_held_out_companion_is_the_one_that_muting_its_block_would_give(learner):
    session = session_of(muddled(100))
    session.reject(session.companion.recorded.state(3), session.companion.recorded.action_at(3))
    companion, timeline = session.companion, session.timeline()
    held_out = HeldOutCompanions(companion)
    rows = np.flatnonzero(held_out.blocks == 2)
    muted = companion.with_change(Mute(DRAFT, "", spans_of(rows)))
    for row in rows.tolist():
        assert held_out.decide(timeline, learner, row).as_json() == timeline.decide(muted, learner, row).as_json()
    backwards = timeline.pair_rows[::-1]
    assert held_out.answers(timeline, learner, backwards).texts() == [
        held_out.decide(timeline, learner, row).action for row in backwards.tolist()
    ]


def test_auto_keeps_its_choice_and_its_learners_leave_the_block_out():
    companion = session_of(muddled(100)).companion
    held = companion.holding_out(1)
    assert held.choice() is companion.choice()
    for model in (held.model("auto"), held.components("auto").model("knn")):
        assert model.training.row.tolist() == np.flatnonzero(companion.blocks != 1).tolist()


def test_only_a_change_of_training_set_refits_a_block(fits):
    session = session_of(play(200))

    def answer(held_out):
        timeline = session.timeline()
        return held_out.answers(timeline, "tree", timeline.pair_rows).texts()

    session.companion.train()
    before = answer(HeldOutCompanions(session.companion))
    assert len(fits) == 6 and "Heal" in before
    assert "Heal" not in answer(HeldOutCompanions(session.companion.with_change(Rule(DRAFT, "never", "Heal"))))
    session.reject(HURT, "Heal", reach="everywhere", instead=None)
    session.undo()
    assert answer(HeldOutCompanions(session.companion)) == before and len(fits) == 6
    answer(HeldOutCompanions(session.companion.with_change(Mute(DRAFT, "", ((0, 5),)))))
    assert len(fits) == 11
    session.add_rule("never", "Build")
    answer(HeldOutCompanions(session.companion))
    assert len(fits) == 11


def test_a_growing_recording_is_cut_again_only_now_and_then(fits):
    rows, session = play(260), Session()
    held_out, cuts = HeldOutCompanions(session_of(rows[:200], session).companion), []
    for end in range(210, 270, 10):
        for state, action in rows[end - 10 : end]:
            session.add_pair(state, action)
        held_out = held_out.updated_to(session.acting())
        timeline = session.timeline()
        for row in (0, end - 1):
            assert row not in held_out.at(timeline, row).model("tree").training.row
        cuts.append(len(held_out.blocks))
    assert cuts == [200, 200, 200, 200, 250, 250] and len(fits) == 5


def test_predict_unseen_cannot_answer_from_a_part_of_the_recording_itself(mimica):
    rows = [({"x": row}, f"Part {row // 20}") for row in range(100)]
    write_log(Path("parts.jsonl"), rows)
    for learner in ("tree", "knn"):
        answers = mimica("predict", "parts.jsonl", "--unseen", "--learner", learner, "--json").json
        assert len(answers) == 100 and all(a not in (None, done) for a, (_, done) in zip(answers, rows, strict=True))
    for flags in ((), ("--unseen", "--on", "parts.jsonl")):
        code, _, said = mimica("predict", "parts.jsonl", *flags)
        assert code == 2 and "one of --on LOG or --unseen" in said


def test_of_a_large_recording_one_blocks_neighbours_are_kept_at_a_time_and_every_tree(monkeypatch, fits):
    monkeypatch.setattr("mimica.analysis.held_out.LARGE", 0)
    session = session_of(play(200))
    held_out, timeline, neighbours = HeldOutCompanions(session.companion), session.timeline(), []
    for block in (0, 1, 2, 0):
        held_out.train(block, "tree")
        neighbours.append(weakref.ref(held_out.of_block(block).model("knn").prefilter))
    assert [each() is not None for each in neighbours] == [False, False, False, True] and len(fits) == 3
    assert held_out.ready_at(timeline, 0, "tree") and not held_out.ready_at(timeline, 100, "tree")
    tree = weakref.ref(held_out.of_block(1).model("tree"))
    held_out.release(but=0)
    assert tree() is None and neighbours[-1]() is not None


def test_the_blocks_are_cut_again_when_a_removed_log_comes_back(tmp_path):
    session = Session()
    for name, rows in (("short", play(200)[-20:]), ("long", play(200))):
        session.import_log(write_log(tmp_path / f"{name}.jsonl", rows))
    whole = session.companion.config
    session.remove_log("short.jsonl")
    held_out = HeldOutCompanions(session.companion)
    session.undo()
    # In a live session, a run's return need not move the point at which `auto` chose.
    back = session.companion_with_config(dataclasses.replace(whole, chosen_at=held_out.companion.config.chosen_at))
    assert len(held_out.updated_to(back).blocks) == len(back.recorded)


def test_held_out_answers_are_in_the_ranges_that_an_axis_has_now():
    session = session_of(({"x": n}, n / 100 + 0.005) for n in range(100))
    held_out = HeldOutCompanions(session.companion)
    for n in range(20):
        session.add_pair({"x": -n}, -0.5 - n / 100)
    later, timeline = held_out.updated_to(session.acting()), session.timeline()
    assert set(later.answers(timeline, "tree", np.arange(120)).seen) <= set(timeline.played.actions)
