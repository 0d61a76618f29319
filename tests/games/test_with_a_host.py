"""The game's companions, taught and corrected through a real host."""

from collections import Counter
from functools import partial
from unittest import mock

import pytest

from mimica import Session
from mimica.analysis.results import results_in_play
from mimica.data.pair_table import Mark
from mimica.games import trials
from mimica.games.hosting import hosted_client
from mimica.games.tower_defence.match import HELLO, TAKEOVER_AGENT, Match
from mimica.games.tower_defence.pieces import Action
from mimica.games.tower_defence.styles import STYLES, PlayerScript, correction
from mimica.games.trials import trial
from mimica.samples import RECORDINGS, sample_log, sample_session
from tests.e2e.test_cli import mimica  # noqa: F401
from tests.made import differing_decisions
from tests.sizes import size

# ruff: noqa: F811
DIES_AT, LONGEST = 45.0, 110.0


def play(match, until):
    while not until():
        assert not match.world.is_over
        match.step()


def test_it_asks_before_it_spends_and_each_answer_is_a_verdict(tmp_path):
    with hosted_client(path := tmp_path / "s.mimic", HELLO) as client:
        match = Match(client, 3, PlayerScript(STYLES["towers"], 3))
        match.asks_first, match.joins_at, match.world.gold = True, 0, 1000
        play(match, lambda: match.question)
        asking, wanted = match.question, match.question.proposal.action
        assert not match.copied[wanted]
        match.reply(True)
        assert asking.avatar.order.action is wanted
        play(match, lambda: match.question)
        refused, refused_at = match.question.proposal.action, match.world.time
        match.reply(False)
        play(match, lambda: match.world.time > refused_at + 3 or match.question)
        assert not match.question or match.question.proposal.action is not refused
        match.asks_first, spent = False, match.copied[Action.TOWER]
        play(match, lambda: match.copied[Action.TOWER] > spent)
    session = Session.open(path)
    assert [(v.verdict, v.action) for v in session.verdicts] == [("approve", wanted), ("reject", refused)]
    assert [session.decided(v.decision).action for v in session.verdicts] == [wanted, refused]


def test_a_take_teaches_until_it_is_dropped_even_after_handing_back(tmp_path):
    with hosted_client(path := tmp_path / "s.mimic", HELLO) as client:
        match = Match(client, 0, PlayerScript(STYLES["towers"], 0))
        play(match, lambda: match.companions)
        for cell in ((4, 9), (5, 9)):
            assert match.take_over() and match.command(Action.MOVE, cell) is None
            play(match, lambda cell=cell: match.controlled.cell == cell)
            match.hand_back()
        assert match.drop_takeover() and not match.drop_takeover()
    recorded = Session.open(path).companion.recorded
    takes = (recorded.agent.data == recorded.agent.feature.code(TAKEOVER_AGENT)).nonzero()[0]
    assert [recorded.action_at(row) for row in takes] == ["Move", "Move"]
    assert recorded.marked(Mark.MUTED).nonzero()[0].tolist() == [takes[1]]


def test_the_seconds_survived_are_the_companions_result_unless_it_was_taken_over(tmp_path):
    with hosted_client(path := tmp_path / "s.mimic", HELLO) as client:
        for takes_over in (False, True):
            match = Match(client, 0, PlayerScript(STYLES["towers"], 0))
            match.joins_at = match.joins_after_actions = 0
            play(match, lambda match=match: match.world.time >= 2)
            if takes_over:
                assert match.take_over() and match.command(Action.MOVE, (4, 9)) is None
                play(match, lambda match=match: match.has_takeover)
            with mock.patch.object(match.world, "step", partial(setattr, match.world, "base_health", 0)):
                match.step()
    session = Session.open(path)
    results = results_in_play(session.history, session.acting(), session.timeline(), "tree")
    assert (results.latest.outcomes.tolist(), len(results.mixed.episodes), results.player) == ([2], 1, None)


def short_trial(*job):
    """A worker process would not share the test's patches, so they are made here."""
    with mock.patch.multiple(trials, PLAYER_DIES_AT=DIES_AT, LONGEST_GAME=LONGEST, CORRECTIONS=2):
        return trial(*job)


def test_simulate_repeats_exactly_and_tells_two_styles_apart(mimica, monkeypatch):
    monkeypatch.setattr(trials, "trial", short_trial)
    result = mimica("simulate", "--seeds", 2, "--json").json
    assert {name: len(times) for name, times in result["survival"].items()} == dict.fromkeys(trials.COMPANIONS, 2)
    assert min(result["survival"]["none"]) > DIES_AT
    assert result["corrections"] == [2, 2]
    assert result["likeness"]["corrected"] != result["likeness"]["mimic"]
    # With nothing to correct, the other games must leave no trace.
    with (
        mock.patch.object(trials, "correction", return_value=None),
        mock.patch.object(trials, "MOST_PRACTICE_GAMES", 1),
    ):
        again = short_trial("corrected", 1, result["styles"][1])
    assert again.survival == result["survival"]["mimic"][1]
    assert trials.mix_overlap(again.shown, again.copied) == result["likeness"]["mimic"][1]
    assert result["told_apart"]["mimic"] == [True, True]


def test_a_teacher_corrects_only_what_it_would_not_do():
    calm = {"gold": 200, "last action": None, "own health": 100, "damaged buildings": 0, "towers": 4, "walls": 0}
    said = partial(correction, STYLES["towers"], possible=list(Action))
    assert [said(calm, done=done) for done in (Action.TOWER, Action.DAMAGE)] == [None, None]
    assert [said(calm, done=done) for done in (Action.WALL, Action.WAIT)] == [Action.TOWER, Action.TOWER]
    assert said(calm | {"own health": 20}, done=Action.TOWER) is Action.HEAL


def test_mixes_are_compared_as_shares():
    mix = Counter({Action.WAIT: 3, Action.TOWER: 1})
    assert trials.mix_overlap(mix, mix + mix) == 1
    assert trials.mix_overlap(mix, Counter({Action.TOWER: 5, Action.WALL: 5})) == 0.25


@pytest.mark.parametrize("style", size(["panic", "towers"], RECORDINGS))
def test_each_sample_has_scenes_and_decisions_that_todays_models_give(style):
    """If a change to a learner fails this, run tools/make_samples.py."""
    session = Session.open(sample_session(style))
    assert len(session.history.scenes) > 100 and len(session.history.decisions) > 100
    assert list(differing_decisions(session)) == []


def test_the_samples_are_small_and_only_one_has_the_bad_habit():
    def heals_unhurt(style):
        decisions = Session.open(sample_session(style)).history.decisions.since()
        return sum(decided.action == Action.HEAL and decided.state["own health"] == 100 for decided in decisions)

    assert sum(file.stat().st_size for file in sample_log().parent.iterdir()) < 3_000_000
    assert heals_unhurt("panic") > 20 > 4 * max(heals_unhurt("towers"), heals_unhurt("maze"))


def test_a_question_that_was_rejected_in_the_debugger_is_withdrawn(tmp_path):
    with hosted_client(path := tmp_path / "s.mimic", HELLO) as client:
        match = Match(client, 3, PlayerScript(STYLES["towers"], 3))
        match.asks_first, match.joins_at, match.world.gold = True, 0, 1000
        play(match, lambda: match.question)
        with Session.open(path) as session:
            session.claim()
            session.reject(match.question.answer._state, wanted := match.question.proposal.action.value)
        match.withdraw_questions()
        for _ in range(3):
            match.step()
        assert not match.question or match.question.proposal.action != wanted
