"""The work of a report and of an audit, counted at two sizes of session."""

import dataclasses
from unittest import mock

from mimica import Session
from mimica.companion.verdicts import draft_verdict
from mimica.data.conditions import Range
from mimica.data.events import Extent, ModelUpdated, TrainingStarted, Undo
from mimica.data.pair_table import Pair
from mimica.data.play_events import DecisionRecord
from mimica.export.report import write_report
from mimica.learners import LEARNERS
from mimica.session.backends import LocalBackend
from mimica.session.change_log import ChangeLog
from tests.made import HURT, differing_decisions, play, session_of


def counting(owner, name):
    return mock.patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))


def conditions_tested_for_a_report(verdicts, target):
    session = session_of(rows := play(160))
    session.apply_all([draft_verdict(session.companion, "reject", state, action) for state, action in rows[:verdicts]])
    measuring_two = mock.patch("mimica.export.report.corrections.MOST_MEASURED", 2)
    with measuring_two, counting(Range, "holds") as singly, counting(Range, "mask") as in_bulk:
        write_report(session, session.view(), "tree", "play", target)
    return singly.call_count + in_bulk.call_count


def test_a_report_tests_conditions_in_step_with_the_verdicts(tmp_path):
    few, many = (conditions_tested_for_a_report(verdicts, tmp_path / "report.html") for verdicts in (20, 80))
    assert 0 < many <= 4.4 * few


def played_live(trainings):
    """With a decision after each training, and after each verdict and its undoing."""
    session = Session()

    def ask():
        history, decision = session.history, session.explain(HURT)
        where = len(history.decisions) + 1, history.pair_count, history.change_log.version
        LocalBackend(session).commit([DecisionRecord(*where, "tree", HURT, decision.action, decision.ranked)])

    for turn in range(trainings):
        LocalBackend(session).commit(
            [*(Pair(*row) for row in play(10, turn)), TrainingStarted(), ModelUpdated(Extent(10 * (turn + 1)))]
        )
        ask()
        verdict = session.reject(HURT, session.classify(HURT), reach="state")
        ask()
        LocalBackend(session).commit([Undo(verdict.id)])
    return session


def test_an_audit_goes_through_each_change_once_and_fits_each_model_once():
    session, fit = played_live(12), mock.Mock(side_effect=LEARNERS["tree"].fit)
    with (
        counting(ChangeLog, "apply") as applied,
        mock.patch.dict(LEARNERS, tree=dataclasses.replace(LEARNERS["tree"], fit=fit)),
    ):
        assert list(differing_decisions(session)) == []
    assert 0 < applied.call_count <= session.history.change_log.version and 0 < fit.call_count <= 12
