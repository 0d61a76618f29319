"""A preview is what then happens."""

import numpy as np
import pytest
from msgspec.structs import replace

from mimica import Session
from mimica.analysis.preview import Previewer, PreviewResult, affordable_rows, pauses
from mimica.companion.verdicts import draft_verdict, propose_reach
from mimica.data.conditions import Range
from mimica.data.events import DRAFT, SettingsChange
from mimica.data.play_events import ActionTaken, DecisionRecord
from mimica.learners import LEARNERS
from mimica.samples import sample_session
from mimica.session import drafts
from tests.made import HURT, play, session_of
from tests.made_pauses import stick, walked
from tests.sizes import size


def each_answer(session, learner):
    """By the call that a game's ask makes, one moment at a time."""
    timeline, companion = session.timeline(), session.acting()
    return np.array([timeline.decide(companion, learner, row).action for row in range(len(timeline))], object)


def edits(session):
    """One verdict as it might be edited, and then each other kind of change."""
    companion, timeline = session.acting(), session.timeline()
    state = companion.prepare_state(timeline.state(int(timeline.decision_rows[278])))
    draft = draft_verdict(companion, "reject", state, "Go heal", "Build tower")
    proposal = propose_reach(companion, draft)
    yield draft.with_reach(proposal.reach)
    yield draft.with_reach(proposal.standing_in((), ()))
    yield replace(draft, scope=(Range("gold", high=60),))
    yield replace(draft_verdict(companion, "approve", state, "Wait"), scope=(Range("enemies", 5),))
    yield drafts.rule(companion, "never", "Wait", "gold >= 40")
    yield drafts.mute_stretches(companion, range(100, 150))
    yield SettingsChange(DRAFT, {"ignore": ("enemy distance to base",)})


@pytest.mark.parametrize("learner", size(["tree", "bayes", "mlp", "auto"], LEARNERS))
def test_the_rows_previewed_are_the_rows_that_change(learner):
    session = Session.open(sample_session("panic")).detached()
    before, previewer = each_answer(session, learner), Previewer(session.acting(), session.timeline(), learner)
    for change in list(edits(session)):
        effect = previewer.effect(change)
        session.apply(change)
        after = each_answer(session, learner)
        assert effect.rows.tolist() == np.flatnonzero(before != after).tolist() != []
        assert {switch for switch, _ in effect.switches} == set(
            zip(before[effect.rows], after[effect.rows], strict=True)
        )
        session.undo()


def test_it_says_which_verdicts_are_overturned_and_which_narrowed():
    session = session_of(play())
    here, wide = (
        session.approve(HURT, "Wait", reach="state"),
        session.approve(HURT | {"health": 25}, "Build", reach="health < 30"),
    )
    companion = session.companion
    previewer = Previewer(companion, session.timeline(), "tree")
    assert previewer.effect(draft_verdict(companion, "reject", HURT, "Wait")).overturned == [here]
    effect = previewer.effect(
        replace(draft_verdict(companion, "reject", HURT | {"health": 5.0}, "Build"), scope=(Range("health", high=9),))
    )
    assert (effect.overturned, effect.narrowed) == ([], [wide])
    assert previewer.effect(drafts.rule(companion, "always", "Heal", "")).overturned == [here, wide]


def test_what_changes_only_through_habits_is_counted_too():
    steps = [("Wait", 0), ("Wait", 0), ("Wait", 0), ("Build", 1), ("Repair", 0)]
    session = session_of([({"rich": rich}, action) for action, rich in steps] * 30)
    rule = drafts.rule(session.companion, "never", "Repair", "")
    effect = Previewer(session.companion, session.timeline(), "tree").effect(rule)
    assert (len(effect.rows), effect.in_play) == (0, (30, 150))


def test_another_instead_over_the_same_reach_narrows_the_first():
    session = session_of(play())
    first = session.reject(HURT, "Heal", instead="Wait", reach="health < 30")
    second = replace(
        draft_verdict(session.companion, "reject", HURT | {"health": 3.0}, "Heal", "Build"), scope=first.scope
    )
    assert Previewer(session.companion, session.timeline(), "tree").effect(second).narrowed == [first]


def test_a_pause_rule_is_previewed_by_where_it_comes_true():
    session = session_of([({"health": health}, "Wait") for health in (50, 10, 5, 50, 15)])
    effect = Previewer(session.companion, session.timeline(), "tree").effect(
        drafts.rule(session.companion, "pause", "Wait", "health < 20")
    )
    assert (effect.rows.tolist(), effect.headline) == ([1, 4], "2 times it would have paused in this recording")


def test_a_past_too_long_to_go_through_is_sampled_from_end_to_end():
    rows = affordable_rows(session_of(play()).timeline(), 50)
    assert len(set(rows.tolist())) == 50 and rows[0] < 40 and rows[-1] > 360


@pytest.mark.parametrize("learner", ["tree", "bayes"])
def test_only_asking_where_an_answer_could_change_misses_none(learner):
    rows = [({"x": float(x), "flag": bool(x % 2)}, action) for x, action in enumerate("BCCBBBCAABAC")] * 2
    session = session_of(rows, depth=1)
    session.mute(rows=[5])
    rule = session.add_rule("never", "A", "x < 4")
    for state, _ in rows[:12]:
        companion = session.acting()
        draft = (
            draft_verdict(companion, "reject", state, "C", "B")
            if state["flag"]
            else draft_verdict(companion, "approve", state, "A")
        )
        moved = replace(rule, id=DRAFT, replaces=rule.id, when=(Range("x", state["x"], state["x"] + 1),))
        for change in (moved, draft):
            before, effect = (
                each_answer(session, learner),
                Previewer(companion, session.timeline(), learner).effect(change),
            )
            session.apply(change)
            assert effect.rows.tolist() == np.flatnonzero(before != each_answer(session, learner)).tolist()
            if change is moved:
                session.undo()


def test_a_decision_is_previewed_with_what_it_recalled_though_a_did_came_later():
    session = session_of([({"x": float(n % 10)}, "AB"[n % 10 > 4]) for n in range(100)], derive=["previous action"])
    model = session.history.change_log.version
    first = DecisionRecord(
        1, 100, model, "tree", {"x": 1.0}, "A", (), starts_episode=True, derived={"previous action": None}
    )
    second = DecisionRecord(2, 100, model, "tree", {"x": 7.0}, "B", (), derived={"previous action": "A"})
    session.history.apply([first, second, ActionTaken(1, "B")])
    rule = drafts.rule(session.acting(), "never", "B", "previous action is A")
    assert 101 in Previewer(session.acting(), session.timeline(), "tree").effect(rule).rows


def test_drafts_have_their_own_reaches_before_they_have_ids():
    companion = session_of([({"rich": n < 3}, "Wait") for n in range(10)]).companion
    rich, poor = (draft_verdict(companion, "reject", {"rich": is_rich}, "Wait") for is_rich in (True, False))
    for asked in (companion, companion.with_change(rich).with_change(poor)):
        assert [len(asked.reach(draft)) for draft in (rich, poor)] == [3, 7]


def test_a_pause_rule_is_previewed_with_a_sum_that_nothing_else_uses():
    session = session_of(play(50))
    draft = drafts.rule(session.companion, "pause", None, "health + 2 * gold > 300")
    previewed = Previewer(session.companion, session.timeline(), "tree").effect(draft).rows
    session.apply(draft)
    timeline = session.timeline()
    assert previewed.tolist() == pauses(draft, session.companion, timeline, timeline.played).tolist() != []


def test_a_change_within_an_axiss_range_counts_when_played_in_order(tmp_path):
    session = walked(tmp_path, stick, coins=12)
    companion = session.companion.for_part("move.x")
    assert companion.habits("tree")
    draft = drafts.rule(companion, "never", f"move.x>{companion.output.part.axis.high - 0.02:.3f}", "")
    effect = Previewer(companion, session.timeline(part="move.x"), "tree").effect(draft)
    assert len(effect.rows) and (effect.in_play is None or effect.in_play[0] >= len(effect.rows))


def test_a_pair_that_moves_the_number_of_a_range_changes_every_answer_in_that_range():
    session = session_of([({"x": "abcdef"[n // 10]}, {"steer": 1 + n / 60}) for n in range(60)], preset="paper")
    companion, timeline = session.acting().for_part("steer"), session.timeline(part="steer")
    before = timeline.answers(companion, "tree", rows := np.arange(60))
    wanted = f"steer={before.amount(0) + 0.02:.3f}"
    verdict = session.reject(
        {"x": "f"}, session.explain({"x": "f"}).parts["steer"].answer, instead=wanted, reach="state"
    )
    changed = np.flatnonzero(before.differs_from(timeline.answers(session.acting().for_part("steer"), "tree", rows)))
    effect = Previewer(companion, timeline, "tree").effect(verdict)
    assert 0 in changed and effect.rows.tolist() == changed.tolist()
    both = PreviewResult.joined([effect, effect])
    assert (both.more_like, both.less_like) == (effect.more_like, effect.less_like) != (0, 0)
