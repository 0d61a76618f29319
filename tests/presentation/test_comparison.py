"""Two companions at the same moments, and the points that bookmarks keep."""

import contextlib
import itertools
import sqlite3
from collections import Counter

import pytest
from msgspec.structs import replace

from mimica import MimicError, Session
from mimica.analysis.versions import companion_at, compared_at, compared_from_session, current_version, version_words
from mimica.data.play_events import DecisionRecord
from mimica.learners import LEARNERS
from mimica.presentation.comparison import compare
from mimica.presentation.slide_content import describe_moment
from mimica.presentation.tour import bookmark_of, locate_bookmark
from mimica.storage import salvage
from tests.made import HURT, RICH, play, session_of, write_log

ROWS = play(200)
JARGON = ("pair", "state", "feature", "entropy", "tree", "node", "leaf", "verdict", "reinforce", "you", "equalis")


def between(session, before, after="now", learners=("tree", "tree")):
    return compare(
        compared_at(session, before, learners[0]), compared_at(session, after, learners[1]), session.timeline()
    )


@pytest.mark.parametrize("learner", ["tree", "knn", "bayes"])
def test_the_changes_are_those_between_two_sessions_asked_one_state_at_a_time(learner):
    plain, taught = session_of(ROWS), session_of(ROWS)
    taught.reject(HURT, "Heal", instead="Wait", reach="health < 20")
    taught.add_rule("never", "Build", "zone = east")
    taught.mute(rows=range(20))
    taught.train()
    answers = [(plain.classify(state, learner), taught.classify(state, learner)) for state, _ in ROWS]
    changed = [row for row, (before, after) in enumerate(answers) if before != after]
    result = between(taught, "untaught", learners=(learner, learner))
    assert result.changed.tolist() == changed != [] and result.share == len(changed) / 200
    assert dict(result.switches) == Counter(answers[row] for row in changed)
    runs = [result.run(number) for number in result.runs_of()]
    assert [(s.row + n, s.switch) for s in runs for n in range(s.length)] == [(r, answers[r]) for r in changed]


def test_a_point_before_a_change_has_only_the_earlier_ones():
    session = session_of(ROWS)
    session.add_rule("never", "Heal")
    second = session.add_rule("never", "Build")
    result = between(session, second.id)
    assert {before for (before, _), _ in result.switches} == {"Build"}
    assert result.titles == ("Before “add the rule “never Build””", "Now")
    with pytest.raises(MimicError, match="no change 99"):
        compared_at(session, 99, "tree")


def test_two_learners_are_named_and_one_learner_changes_nothing():
    session = session_of(ROWS)
    assert between(session, "now", learners=("tree", "bayes")).titles == ("Decision tree", "Naive Bayes")
    assert between(session, "untaught").headline == "No change in 200 decisions"


def test_another_session_may_have_other_actions_and_features_but_must_share_one():
    session = session_of(ROWS)
    other = session_of([({"health": s["health"], "mana": 1.0}, "Flee" if s["health"] < 30 else a) for s, a in ROWS])
    theirs = compared_from_session(other, "b.mimic", "tree", session.companion)
    result = compare(theirs, compared_at(session, "now", "tree"), session.timeline())
    assert dict(result.switches)["Flee", "Heal"] == sum(action == "Heal" for _, action in ROWS)
    assert "b.mimic uses mana, which this recording lacks." in result.caveats
    with pytest.raises(MimicError, match="shares no feature"):
        compared_from_session(session_of([({"x": 1}, "a")]), "c.mimic", "tree", session.companion)


def test_a_bookmark_keeps_its_companion_through_undo_new_play_new_names_and_reopening(tmp_path):
    with session_of(ROWS[:40], Session.open(tmp_path / "s.mimic", create=True)) as session:
        session.reject(HURT, "Heal", instead="Wait")
        session.save_bookmark(
            bookmark_of("  It\nwaits ", session.timeline(), 3, current_version(session, "tree"), HURT)
        )
        session.undo()
        session.undo()
        session_of([(state, "Dance") for state, _ in ROWS[:40] * 2], session)
        session.choose_columns(names={"health": "life"})
    session = Session.open(tmp_path / "s.mimic")
    (bookmark,) = session.history.tour
    row, edits = locate_bookmark(bookmark, timeline := session.timeline())
    assert (bookmark.caption, row, edits["life"]) == ("It waits", 3, HURT["health"])
    then = companion_at(session, bookmark.point)
    assert timeline.decide(then, "tree", row, edits).action == "Wait"
    assert then.decide(RICH).action == "Build" and session.classify(RICH) == "Dance"


def test_bookmarks_are_moved_reworded_and_removed_and_undo_passes_them_by():
    session = session_of(ROWS)
    session.add_rule("never", "Heal")
    a, b, c = (bookmark_of(caption, session.timeline(), 0, None) for caption in "abc")
    for each in (a, b, c, replace(c, place=0), replace(a, caption="A"), replace(b, removed=True)):
        session.save_bookmark(each)
    session.undo()
    assert [each.caption for each in session.history.tour] == ["c", "A"] and not session.rules


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_slide_gives_the_same_answer_with_no_jargon(learner):
    session = session_of(ROWS[:80], equalise=1.0)
    session.reject(HURT, "Heal", instead="Wait", reach="health < 15")
    session.approve(RICH, "Build")
    session.add_rule("never", "Build", "zone = east")
    companion, timeline = session.acting(), session.timeline(learner)
    for row in range(len(timeline.pairs)):
        decision = timeline.decide(companion, learner, row)
        told = describe_moment(decision, companion, timeline, row, {}, False)
        words = " ".join([told.heading, told.sentence, told.beside, *(path.title for path in told.paths)]).lower()
        assert not [each for each in JARGON if each in words], words
        assert told.action == decision.action == [path for path in told.paths if path.is_followed][-1].action


def test_a_sample_of_a_long_live_run_keeps_the_recordings_share(monkeypatch):
    monkeypatch.setattr("mimica.analysis.preview.MOST_DECISIONS", 200)
    session = session_of(rows := play(300))
    session.history.apply([DecisionRecord(n, 300, 1, "tree", RICH, "Build", ()) for n in range(1, 3001)])
    session.add_rule("never", "Heal")
    result = between(session, "untaught")
    assert len(result.rows) == 220 and "sample" in result.method and "every moment" not in result.method
    assert result.share == pytest.approx(sum(action == "Heal" for _, action in rows) / 3300, abs=0.02)


def test_a_point_is_called_now_only_if_it_is_and_a_moved_rule_is_not_taken_back():
    def words(learner="tree"):
        return version_words(companion_at(session, point).config, session.acting().config, learner, "tree")

    session = session_of(ROWS)
    rule = session.add_rule("never", "Build")
    session.approve(HURT, "Heal")
    point = current_version(session, "tree")
    assert (words(), words("bayes")) == ("As it is now", "As it is now, but using Naive Bayes")
    session.train()
    assert words() == "After 2 corrections"
    session.remove(session.verdicts[0].id)
    moved = session.edit_rule(session.edit_rule(rule.id, on=False).id, on=True)
    assert words() == "After 2 corrections"
    session.remove(moved.id)
    assert words() == "After 2 corrections, as bookmarked"


def test_a_verdict_that_is_given_again_is_not_taken_back():
    session = session_of(ROWS)
    session.reject(HURT, "Heal", instead="Wait", reach="health < 30")
    then = session.acting().config
    session.undo()
    session.reject(HURT | {"gold": 1.0}, "Heal", instead="Wait", reach="health < 30")
    assert then.interventions_not_in(session.acting().config) == []
    session.undo()
    session.reject(HURT, "Heal", instead="Wait", reach="health < 20")
    assert then.interventions_not_in(session.acting().config) == then.interventions


def test_no_other_companion_stands_in_for_one_whose_actions_were_other_columns():
    session = session_of(ROWS)
    point = current_version(session, "tree")
    session.choose_columns(action=["zone"])
    with pytest.raises(MimicError, match="other columns were the action"):
        companion_at(session, point)


def test_a_ban_is_not_drawn_as_if_it_named_the_answer():
    session = session_of(ROWS)
    session.add_rule("never", "Heal", "health < 30")
    companion, timeline = session.acting(), session.timeline()
    path = describe_moment(timeline.decide(companion, "tree", 0, HURT), companion, timeline, 0, HURT, False).paths[-1]
    assert path.steps == [("health is under 30", "here: 12.5"), ("not Heal", "so it takes its next choice")]


def test_a_bookmark_loses_its_moment_when_earlier_pairs_cannot_be_rescued(tmp_path):
    with Session.open(path := tmp_path / "s.mimic", create=True) as session:
        for seed in range(2):
            session.import_log(write_log(tmp_path / f"{seed}.jsonl", play(50, seed)))
        session.save_bookmark(bookmark_of("Look", session.timeline(), 3, current_version(session, "tree")))
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE events SET checksum = 0 WHERE id = (SELECT min(id) FROM events WHERE type = 'pairs')")
    salvage(path, tmp_path / "new.mimic")
    rescued = Session.open(tmp_path / "new.mimic")
    assert rescued.history.pair_count == 50 and locate_bookmark(rescued.history.tour[0], rescued.timeline()) is None


@pytest.mark.parametrize("barred", [["Heal"], ["Heal", "Wait"], ["Wait"], ["Heal", "Wait", "Build"]])
def test_whatever_is_barred_and_allowed_an_overruled_answer_names_its_cause(barred):
    session = session_of(ROWS)
    for action in barred:
        session.add_rule("never", action)
    companion, timeline = session.acting(), session.timeline()
    for size in range(4):
        for allowed in itertools.combinations(["Heal", "Wait", "Build"], size):
            decision = companion.decide(HURT, "tree", allowed)
            assert not decision.overruled or decision.directives or decision.withheld
            assert "Because ," not in decision.sentence
            assert describe_moment(decision, companion, timeline, 0, HURT, False).paths[-1].action == decision.action
