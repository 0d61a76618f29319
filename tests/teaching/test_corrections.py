"""The two kinds of mistake, and what a verdict does about each."""

import numpy as np
import pytest
from msgspec.structs import replace

from mimica import Session
from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.preview import Previewer
from mimica.analysis.review import review
from mimica.companion.verdicts import draft_verdict, propose_reach
from mimica.data.conditions import all_hold
from mimica.data.events import VerdictScoped
from mimica.data.wording import reach_words, rule_words
from mimica.learners.base import TrainingSet
from mimica.learners.network import model as network
from mimica.learners.tree import corrections
from mimica.samples import sample_session
from mimica.session import drafts
from mimica.session.backends import LocalBackend
from mimica.teaching.never_done import NeverDoneSearch
from tests.made import predict, session_of, states_of, table_of
from tests.shared import shared_log
from tests.teaching.test_reach import POOR, ROWS


def balance(state):
    return "Right" if state["angle"] + state["spin"] / 2 > 0 else "Left"


def tilted(n, seed, spin):
    rng = np.random.default_rng(seed)
    return [{"angle": rng.uniform(-1, 1), "spin": rng.uniform(-spin, spin), "wind": rng.random()} for _ in range(n)]


CALM = [(state, balance(state)) for state in tilted(300, 0, spin=0.1)]
"""The player never span fast, so the recording cannot show that spin matters."""
WILD = tilted(600, 1, spin=2)
FAST = {"angle": -0.3, "spin": 1.5, "wind": 0.5}


def answers(session, states=WILD):
    return predict(session.companion, states_of(states))


def proposal_for(session, state, action, instead=None):
    companion = session.acting()
    return propose_reach(companion, draft_verdict(companion, "reject", companion.parse_state(state), action, instead))


def preview(session, change):
    companion = session.acting()
    return Previewer(companion, session.timeline(), "tree", HeldOutCompanions(companion)).effect(change)


def unseen(session):
    timeline = session.timeline()
    return np.array(HeldOutCompanions(session.acting()).answers(timeline, "tree", np.arange(len(timeline))).texts())


def test_a_habit_is_told_from_a_state_that_was_never_shown():
    habit, wandered = (
        proposal_for(session_of(ROWS), POOR, "Heal", "Wait"),
        proposal_for(session_of(CALM), FAST, "Left", "Right"),
    )
    assert (habit.cause, habit.proposed.basis, habit.reach.learns) == ("player", "habit", False)
    assert (wandered.cause, wandered.proposed.basis, wandered.reach.learns) == ("never shown", "small", True)
    assert all_hold(wandered.reach.scope, FAST) and not any(wandered.reach.holds(state) for state, _ in CALM)


def test_corrections_are_learned_at_once_outlast_a_retrain_and_are_undone():
    session, right = session_of(CALM), np.array(list(map(balance, WILD)))
    before = answers(session)
    for state in tilted(60, 2, spin=2):
        if (action := session.classify(state)) != balance(state):
            session.reject(state, action, instead=balance(state))
    assert 4 <= len(session.verdicts) <= 12 and {verdict.learns for verdict in session.verdicts} == {True}
    assert (before != right).mean() > 0.2 and (answers(session) != right).mean() < 0.13
    session.train()
    assert (answers(session) != right).mean() < 0.13
    for _ in range(len(session.verdicts) + 1):
        session.undo()
    assert answers(session) == before


@pytest.mark.parametrize("learner", ["knn", "mlp", "auto"])
def test_the_other_learners_learn_a_correction_at_once_too(learner):
    session, judged, beyond = session_of(CALM), FAST | {"angle": -0.9}, FAST | {"angle": -0.9, "spin": 1.9}
    assert session.classify(judged, learner) == session.classify(beyond, learner) == "Left"
    session.reject(judged, "Left", instead="Right")
    decision = session.explain(beyond, learner)
    assert (decision.action, decision.directives) == ("Right", [])
    session.undo()
    assert session.classify(beyond, learner) == "Left"


@pytest.mark.parametrize("learner", ["tree", "mlp"])
def test_after_a_correction_a_verdict_in_one_state_trains_nothing(learner, monkeypatch):
    session = session_of(CALM)
    session.reject(FAST, "Left", instead="Right")
    before = predict(session.companion, states_of(WILD), learner)
    monkeypatch.setattr(corrections, "grow_binary", None)
    monkeypatch.setattr(network, "train_further", None)
    session.approve(CALM[0][0] | {"wind": 2}, CALM[0][1], reach="state")
    assert predict(session.companion, states_of(WILD), learner) == before


def test_a_games_verdict_that_becomes_a_correction_after_a_retrain_is_weighed_as_one():
    session = session_of(CALM)
    verdict = session.apply(
        replace(draft_verdict(session.companion, "reject", FAST, "Left", "Right"), provisional=True)
    )
    session.train()
    plain = session.companion.model("tree").splits
    LocalBackend(session).commit([VerdictScoped(verdict.id, verdict.scope, learns=True)])
    assert session.companion.model("tree").splits == session.detached().companion.model("tree").splits != plain


def test_a_regrown_tree_counts_each_pair_once_and_explains_its_answer():
    session = session_of(CALM)
    session.reject(FAST, "Left", instead="Right")
    tree, decision = session.companion.model("tree"), session.explain(FAST | {"spin": 1.9})
    assert np.array_equal(tree.final_node, tree.final_nodes(tree.training.pairs))
    assert tree.counts[tree.leaves].sum() == tree.counts[0].sum() == len(CALM) + 1
    assert (decision.action, decision.directives, decision.unaided) == ("Right", [], "Left")
    assert "spin is" in decision.sentence and "1 pair from your verdicts says so" in decision.sentence


def test_in_a_long_log_only_the_branch_round_a_correction_is_grown_again(monkeypatch):
    monkeypatch.setattr(corrections, "LARGEST_BRANCH", 200)
    session, grown, grow = session_of(CALM), [], corrections.grow_binary
    session.companion.model("tree")
    monkeypatch.setattr(corrections, "grow_binary", lambda pairs, *rest: grown.append(len(pairs)) or grow(pairs, *rest))
    companion = session.companion
    for state, action, instead in (
        (FAST, "Left", "Right"),
        ({"angle": 0.3, "spin": -1.5, "wind": 0.5}, "Right", "Left"),
    ):
        proposal = proposal_for(session, state, action, instead)
        grown.clear()
        companion = companion.with_change(proposal.verdict.with_reach(proposal.reach))
        assert companion.model("tree").decide(state).action == instead
        assert len(grown) == 1 and grown[0] < 220


@pytest.mark.parametrize("settings", [{"frozen": True}, {"preset": "paper"}])
def test_a_frozen_model_and_the_papers_tree_keep_their_tests(settings):
    session = session_of(CALM, **settings)
    splits = session.companion.model("tree").splits
    session.reject(FAST, "Left", instead="Right")
    assert session.classify(FAST) == "Right" and session.companion.model("tree").splits == splits


def test_verdicts_that_pull_both_ways_are_a_boundary_and_no_habit():
    session = session_of(ROWS)
    session.reject(POOR | {"health": 80.5, "gold": 50.0}, "Wait", instead="Heal")
    assert proposal_for(session, POOR, "Heal", "Wait").proposed.basis == "small"


def test_the_preview_counts_where_it_becomes_more_like_the_player_and_less():
    rows = [(state, balance(state)) for state in tilted(200, 3, spin=1)]
    session, done = session_of(rows), np.array([action for _, action in rows])
    before = unseen(session)
    effect = preview(session, rule := drafts.rule(session.acting(), "always", "Right", "angle > -0.2"))
    session.apply(rule)
    after = unseen(session)
    assert effect.rows.tolist() == np.flatnonzero(before != after).tolist()
    assert effect.more_like == ((before != done) & (after == done)).sum() > 0
    assert effect.less_like == ((before == done) & (after != done)).sum() > 0


def test_the_held_out_preview_misses_no_answer_that_a_reinforcement_pair_tips():
    dice = np.random.default_rng(0)
    rows = [({"x": float(x), "flag": bool(x % 2)}, str(dice.choice(list("ABC")))) for x in dice.integers(0, 8, 24)]
    session, tipped = session_of(rows, depth=2), 0
    for x in range(8):
        before, state = unseen(session), {"x": x + 0.5, "flag": True}
        effect = preview(session, draft := draft_verdict(session.acting(), "approve", state, "ABC"[x % 3]))
        session.apply(draft)
        assert effect.rows.tolist() == np.flatnonzero(before != unseen(session)).tolist()
        tipped += len(effect.rows)
    assert tipped


def test_the_preview_names_an_action_that_is_left_with_nowhere_to_happen():
    session = Session.open(sample_session("panic")).detached()
    rules = (drafts.rule(session.acting(), "never", "Go heal", when) for when in ("own health > 50", "gold < 300"))
    assert [preview(session, rule).lost for rule in rules] == [["Go heal"], []]


def test_a_verdict_that_repeats_the_players_pair_tips_no_leaf():
    rows = [({"room": "hall", "n": n}, "AB"[n % 5 < 2]) for n in range(5)] + [({"room": "yard", "n": 9}, "C")] * 20
    session, hall = session_of(rows, depth=1), [state for state, _ in rows[:5]]
    assert answers(session, hall) == list("AAAAA")
    for state in hall[:2]:
        session.reject(state, "A", instead="B")
    assert answers(session, hall) == list("BBAAA") and session.summary().reinforcement_pairs == 2


def test_what_was_never_done_in_a_sample_must_be_never_done_in_all_the_play():
    rows = [({"wall": n % 2 == 0}, "Stop" if n % 2 == 0 else "Go") for n in range(100)]
    for last, found in (("Stop", ["never Go when wall is true"]), ("Go", [])):
        training = TrainingSet.of(table_of([*rows, ({"wall": True}, last)]))
        assert [
            rule_words(each.rule, str) for each in NeverDoneSearch(training, np.arange(100), "Go").by_value()
        ] == found


@pytest.fixture
def pacman():
    path, entry = shared_log("pacman-1.arff")
    session = Session()
    session.import_log(path, action=entry["action"])
    return session


def test_walking_into_a_wall_is_mended_by_the_condition_that_a_designer_would_write(pacman):
    state = pacman.timeline().state(413)
    assert pacman.classify(state) == "West"
    proposal = proposal_for(pacman, state, "West", "South")
    assert reach_words(proposal.reach) == "where legal_West is false"
    assert rule_words(proposal.never_done.rule, str) == "never West when legal_West is false"
    effect = preview(pacman, proposal.verdict.with_reach(proposal.reach))
    assert effect.more_like > effect.less_like == 0
    as_it_plays = Previewer(pacman.acting(), pacman.timeline(), "tree").effect(
        proposal.verdict.with_reach(proposal.reach)
    )
    assert as_it_plays.more_like > as_it_plays.less_like == 0


def test_a_pick_that_holds_only_close_by_does_not_spread_when_a_column_is_ignored(pacman):
    verdict = pacman.reject(pacman.timeline().state(413), "West", instead="South")
    assert verdict.has_next_choice
    pacman.configure(ignore=[*pacman.settings.ignore, verdict.stand_in[0].when[0].feature])
    (in_effect,) = pacman.companion.verdicts
    assert in_effect.has_next_choice and in_effect.scope == verdict.scope


def test_the_queue_leads_with_what_the_player_never_did(pacman):
    first = review(pacman.acting(), pacman.timeline(), "tree")[0]
    assert first.words == f"legal_{first.action} is false: the player never did this then"
    assert pacman.timeline().state(first.row)[f"legal_{first.action}"] is False


def test_five_fixes_from_the_queue_make_it_more_like_the_player(pacman):
    timeline = pacman.timeline()
    done, before = np.array(timeline.played.action.texts()), unseen(pacman)
    for _ in range(5):
        first = review(pacman.acting(), pacman.timeline(), "tree", held_out=HeldOutCompanions(pacman.acting()))[0]
        assert first.action == unseen(pacman)[first.row] != done[first.row]
        pacman.reject(timeline.state(first.row), first.action, instead=done[first.row], row=first.row)
    assert (unseen(pacman) == done).sum() >= (before == done).sum() + 10
