"""What is no input starts out ignored, is stored as such, and comes back for good when it is asked for."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest

from mimica import Session
from mimica.data.events import DefaultIgnores
from mimica.export import export
from mimica.readers.teaching_file import read_teaching
from mimica.session.importing.carry_over import carry_over
from mimica.util.shell import quoted
from tests.live import Wire, eventually, run, serving
from tests.made import differing_decisions, play, write_log
from tests.session.test_columns import imported, rows_of, write_csv
from tests.shared import shared_log

FIXTURES = Path(__file__).parents[1] / "fixtures"
LEAKS = ("mirror", "reward")


def leaky(n=120, seed=0):
    """Now and then the player flees for no reason, so that only the copy gets every action right."""
    rows = [(state, "Flee" if i % 10 == 9 else action) for i, (state, action) in enumerate(play(n, seed))]
    return [(state | {"mirror": action, "reward": i % 7}, action) for i, (state, action) in enumerate(rows)]


def add(session, rows):
    for state, action in rows:
        session.add_pair(state, action)


@pytest.fixture
def log(tmp_path):
    return write_log(tmp_path / "a.jsonl", leaky())


def test_a_log_starts_without_them_and_one_line_says_so(log):
    summary = (session := imported(log)).summary()
    assert summary.ignored == LEAKS and not session.history.change_log.undoable
    assert summary.warnings == (
        "Mimic ignores “mirror” (a copy of the action) and “reward” (known only after the action). "
        "To learn from the first, add --use mirror",
    )
    assert "mirror" not in session.explain(leaky()[0][0]).sentence


def test_the_reported_log_and_a_public_one_need_no_flags():
    report = json.loads(run("inspect", FIXTURES / "logs" / "next-obs.jsonl", "--json").stdout)
    assert (report["pairs"], report["ignored"], len(report["features"])) == (40, ["next_obs"], 1)
    explained = run("explain", shared_log("lander.csv")[0], "--at", 100)
    assert "reward" not in explained.stdout and "Mimic ignores “reward”" in explained.stderr


def test_a_copy_of_a_button_is_known_by_the_name_of_that_part_of_the_action():
    session = Session()
    for state, move in play(60):
        fire = state["armed"]
        action = {"move": move, "fire": True} if fire else {"move": move}
        session.add_pair({"fire": fire, "pad": {"fire": fire}, "can_fire": fire}, action)
    session.train()
    assert session.settings.ignore == ("fire", "pad.fire")


BRING_BACK = {
    "columns": lambda session: session.choose_columns(use=["MIRROR"]),
    "setting": lambda session: session.configure(ignore=["reward"]),
    "serving": lambda session: session.keep_in_use(["mirror"]),
}


@pytest.mark.parametrize("way", BRING_BACK)
def test_one_that_is_brought_back_stays_through_later_logs_pairs_and_a_restart(log, tmp_path, way):
    with Session.open(path := tmp_path / "s.mimic", create=True) as session:
        session.import_log(log)
        BRING_BACK[way](session)
    with Session.open(path) as session:
        session.import_log(write_log(tmp_path / "b.jsonl", leaky(seed=1)))
        add(session, leaky(seed=2))
        session.train()
        assert session.settings.ignore == ("reward",)
        assert "“mirror” is a copy of the action. It is best ignored." in session.summary().warnings
        session.undo()
        session.undo()
        assert session.settings.ignore == LEAKS


@pytest.mark.parametrize("use", ["mirror", "4"])
def test_use_at_the_first_import_holds_for_later_ones(tmp_path, use):
    rows = [{"hp": row["hp"], "gold": row["gold"], "action": row["move"], "mirror": row["move"]} for row in rows_of()]
    session = imported(write_csv(tmp_path / "a.csv", rows[:8]), use=[use])
    session.import_log(write_csv(tmp_path / "b.csv", rows[8:]))
    assert session.settings.ignore == () and not session.history.change_log.undoable


def test_use_before_there_is_any_evidence_holds_too():
    add(session := Session(), leaky(3))
    session.choose_columns(use=["mirror"])
    add(session, leaky())
    session.train()
    assert session.settings.ignore == ("reward",)


EARLY = [({"health": 50.0, "mirror": action}, action) for _, action in leaky(9)]


def learned_early():
    """A session that learned from the copy, when there were too few pairs to know it for one."""
    add(session := Session(), EARLY)
    session.train()
    assert session.settings.ignore == ()
    return session


def answers(session):
    return [session.classify(state | {"mirror": "Build"}) for state, _ in leaky(40, seed=3)]


@pytest.mark.parametrize("change", [Session.train, lambda session: session.reject(*leaky()[0])])
def test_undoing_the_change_that_ignored_them_restores_every_answer_until_the_next_training(change):
    before = answers(session := learned_early())
    add(session, leaky())
    change(session)
    assert session.settings.ignore == LEAKS and (after := answers(session)) != before
    session.undo()
    assert session.settings.ignore == () and answers(session) == before
    session.redo()
    assert session.settings.ignore == LEAKS and answers(session) == after
    session.undo()
    session.train()
    assert session.settings.ignore == LEAKS


def test_undo_leaves_them_ignored_once_a_later_log_has_been_learned(log):
    add(session := learned_early(), leaky(seed=1))
    session.train()
    session.import_log(log)
    session.undo()
    assert session.settings.ignore == LEAKS


def test_undoing_a_hosts_retrain_restores_its_answers_too(tmp_path):
    with Session.open(path := tmp_path / "s.mimic", create=True) as session:
        add(session, EARLY)
        session.configure(frozen=True)
    with serving(path) as host, Wire(host.port) as wire, Session.open(path) as session:
        wire.teach(leaky())
        before = [wire.ask(state)["action"] for state, _ in leaky(20)]
        for _ in range(2):
            session.train()
            assert session.settings.ignore == LEAKS
            session.undo()
            assert session.settings.ignore == () and [wire.ask(state)["action"] for state, _ in leaky(20)] == before
    assert not differing_decisions(Session.open(path))


@pytest.mark.parametrize("reach", ["state", "proposed"])
@pytest.mark.parametrize("instead", [None, "Dance"], ids=["approved", "rejected"])
def test_an_early_verdict_with_a_close_scope_keeps_no_leak_in_use(reach, instead):
    session, (state, action) = learned_early(), EARLY[0]
    judge = partial(session.reject, instead=instead) if instead else session.approve
    assert "mirror" in {each.feature for each in judge(state, action, reach=reach).scope}
    add(session, leaky())
    session.train()
    assert session.settings.ignore == LEAKS and session.classify(state) == (instead or action)


def test_nor_does_a_games_early_verdict(tmp_path):
    with serving(path := tmp_path / "s.mimic") as host, Wire(host.port) as wire:
        wire.teach(EARLY)
        wire.send({"type": "verdict", "verdict": "approve", "decision": wire.ask(EARLY[0][0])["decision"]})
        wire.sync()
        wire.teach(leaky())
    session = Session.open(path)
    assert "mirror" in {each.feature for each in session.verdicts[0].scope} and session.settings.ignore == LEAKS


def taught_on_reward(log, reach="reward < 1000"):
    (session := imported(log)).choose_columns(use=["reward"])
    session.reject(*leaky()[0], instead="Flee", reach=reach)
    return session


def reach_of(session):
    return len(session.companion.reach(session.companion.verdicts[0]))


def test_carrying_teaching_over_keeps_a_column_that_was_brought_back(log, tmp_path):
    carry_over(taught_on_reward(log), session := imported(write_log(tmp_path / "b.jsonl", leaky()[:-5])))
    assert session.settings.ignore == ("mirror",) and reach_of(session) == 115


def test_carrying_over_keeps_every_column_that_was_in_use_and_ignores_a_new_leak(tmp_path):
    earlier = imported(write_log(tmp_path / "a.jsonl", leaky(9)))
    earlier.reject(*leaky()[0], reach="state")
    edited = [(state | {"frame": n}, action) for n, (state, action) in enumerate(leaky())]
    carry_over(earlier, session := imported(write_log(tmp_path / "b.jsonl", edited)))
    session.train()
    assert session.settings.ignore == ("reward", "frame")


def import_exported(source, session, path):
    export(source.view(), path, "verdicts")
    return session.merge(read_teaching(path))


def test_imported_verdicts_bring_back_a_column_that_they_test(log, tmp_path):
    added = import_exported(taught_on_reward(log), session := imported(log), tmp_path / "v.csv")
    session.train()
    assert session.settings.ignore == ("mirror",) and reach_of(session) == 120
    assert "It learns from “reward” again" in added.sentence and not added.warnings


def test_an_imported_verdict_on_one_state_needs_none_brought_back(log, tmp_path):
    added = import_exported(taught_on_reward(log, "state"), session := imported(log), tmp_path / "v.csv")
    assert session.settings.ignore == LEAKS and session.classify(leaky()[0][0]) == "Flee" and not added.warnings


@pytest.mark.parametrize("at_import", [True, False])
def test_imported_verdicts_warn_of_a_column_that_the_designer_ignores(log, tmp_path, at_import):
    session = imported(log, ignore=["reward"] * at_import)
    if not at_import:
        session.choose_columns(use=["reward"])
        session.choose_columns(ignore=["reward"])
    (warning,) = import_exported(taught_on_reward(log), session, tmp_path / "v.csv").warnings
    assert "test “reward”, which you ignore" in warning and "reward" in session.settings.ignore
    session.choose_columns(use=["reward"])
    assert reach_of(session) == 120


@pytest.mark.parametrize(
    "teach",
    [
        lambda session: session.add_rule("never", "Heal", "mirror = Build"),
        lambda session: session.reject(leaky()[0][0], "Heal", reach="mirror = Build"),
        lambda session: session.approve(*leaky()[0], reach="mirror = Build"),
        lambda session: (session.add_rule("never", "Heal", "mirror = Build"), session.undo()),
    ],
)
def test_one_that_a_rule_or_verdict_names_stays_with_a_caution(tmp_path, teach):
    session = imported(write_log(tmp_path / "first.jsonl", leaky(9)))
    teach(session)
    session.import_log(write_log(tmp_path / "b.jsonl", leaky(seed=1)))
    assert session.settings.ignore == ("reward",)
    assert [each.column for each in session.summary().suspects] == ["mirror"]


def test_pairs_that_were_never_learned_are_shown_without_them_and_a_verdict_stores_that(tmp_path):
    with Session.open(path := tmp_path / "s.mimic", create=True) as session:
        add(session, leaky())
    before = path.read_bytes()
    report = json.loads(run("inspect", path, "--json").stdout)
    assert tuple(report["ignored"]) == tuple(report["ignored_by_default"]) == LEAKS and path.read_bytes() == before
    with Session.open(path) as session:
        verdict = session.reject(*leaky()[0])
        assert session.settings.ignore == LEAKS and not {each.feature for each in verdict.scope} & {*LEAKS}


def test_another_action_is_screened_as_a_part_of_that_change(tmp_path):
    rows = [{"hp": row["hp"], "move": row["move"], "mirror": row["move"], "action": row["lane"]} for row in rows_of()]
    session = imported(write_csv(tmp_path / "a.csv", rows), names={"mirror": "shadow"})
    session.choose_columns(action=["move"])
    assert [each.column for each in session.summary().ignored_by_default] == ["shadow"]
    session.undo()
    assert session.settings.ignore == ()


@pytest.fixture
def released(tmp_path):
    """A session of the released version, which learned from a copy of the action and answered a game by it."""
    return Path(shutil.copy(FIXTURES / "sessions" / "leaky-format-4.mimic", tmp_path))


def test_a_session_of_the_released_version_keeps_its_choices(released, log):
    with serving(released) as host, Wire(host.port) as wire:
        wire.teach(leaky(seed=1))
        wire.ask(HURT)
    with Session.open(released) as session:
        session.import_log(log)
        session.train()
        assert session.view().settings.ignore == () and not list(differing_decisions(session))
        assert tuple(each.column for each in session.summary().suspects if each.is_certain) == LEAKS
        assert not any(isinstance(event, DefaultIgnores) for event in session.history.events)
    assert "“mirror” is a copy of the action" in run("evaluate", released, "--learner", "tree").stderr


HURT = {"health": 5, "gold": 10, "mirror": "Flee"}


def test_a_live_game_is_answered_without_the_leak_by_the_next_sync_until_it_is_brought_back(tmp_path):
    path = tmp_path / "s.mimic"
    with serving(path) as host, Wire(host.port) as wire:
        wire.teach(leaky(20))
        wire.ask(HURT)
        wire.send(*({"state": state, "action": action} for state, action in leaky()))
        wire.send({"type": "verdict", "verdict": "approve", "state": leaky()[1][0], "action": leaky()[1][1]})
        wire.sync()
        assert wire.ask(HURT)["action"] == "Heal" and set(Session.open(path).settings.ignore) == {*LEAKS}
        eventually(lambda: "“mirror” (a copy of the action)" in host.said)
        assert f"run mimica columns {quoted(path)} --use reward" in host.said
        assert run("columns", path, "--use", "mirror").returncode == 0
        wire.teach(leaky(seed=1))
        assert wire.ask(HURT)["action"] == "Flee"
    with serving(path) as host, Wire(host.port) as wire:
        wire.teach(leaky(seed=2))
    session = Session.open(path)
    assert session.settings.ignore == ("reward",)
    assert len(session.history.decisions) == 3 and not list(differing_decisions(session))


def test_a_followed_log_is_screened_but_for_what_serve_is_told_to_use(tmp_path, log):
    with serving(path := tmp_path / "s.mimic", "--follow", log, "--use", "reward"):
        eventually(lambda: Session.open(path).companion.config.trained.pairs == 120)
    assert Session.open(path).settings.ignore == ("mirror",)
