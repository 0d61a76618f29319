"""The window on a real host, with real games."""

import json
import os
import signal
import socket
import subprocess
import sys

import msgspec
import pytest
from PySide6.QtWidgets import QApplication

from mimic_gui.state.preferences import AttachSettings
from mimica import Session
from mimica.host.endpoints import Endpoint
from mimica.session.host_client import host_of
from mimica.storage import Journal
from tests.clients.games import playing
from tests.gui.designer import texts
from tests.live import Wire, serving
from tests.made import HURT, RICH, play
from tests.shared import small_log

KILL = signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL


@pytest.fixture
def attached(designer):
    designer.attach()
    return designer


@pytest.fixture
def wire(attached):
    with Wire(attached.port) as wire:
        wire.hello(game="Arena")
        yield wire


def shown(designer, wire, state, **fields):
    """Ask, and wait until the window has that decision."""
    answer = wire.ask(state, **fields)
    designer.until(lambda: designer.workspace.doc.timeline.decisions.place_of(answer["decision"]) is not None)
    return answer


@pytest.mark.parametrize("language", ["godot4", "csharp"])
def test_a_rejection_in_the_window_changes_a_real_games_next_answer(attached, language):
    with playing(language, port=attached.port, game="Arena") as game:
        assert game.teach(play(80)) == 80
        assert game.ask(HURT).action == "Heal"
        attached.until(lambda: attached.workspace.doc.has_rows and attached.workspace.selection.decided)
        assert attached.action == "Heal"
        attached.press("R", "Return")
        assert game.ask(HURT).action == attached.action != "Heal"
        attached.press("Ctrl+Z")
        assert game.ask(HURT).action == "Heal"


def test_while_it_waits_it_names_the_port_and_offers_lines_that_work(attached, tmp_path):
    view = attached.window.waiting.view
    assert view.isVisible() and view.headline.text == f"Waiting for a game on port {attached.port}"
    attached.click(view.snippets.tabs.buttons[4])
    attached.click(view.snippets.copy)
    attached.click(view.snippets.add)
    attached.choose_file(tmp_path)
    without_mimic = [sys.executable, "-E", "-S", "-c", QApplication.clipboard().text()]
    ran = subprocess.run(without_mimic, cwd=tmp_path, capture_output=True, text=True)
    assert ran.stdout == "Heal\n"
    attached.until(lambda: "has gone · waiting" in attached.headline and attached.answer.isVisible())
    attached.press("Ctrl+J")
    card = attached.dialog.view.snippets
    attached.click(card.tabs.buttons[5])
    with Wire(attached.port) as bare:
        *lesson, ask = map(json.loads, card.code.toPlainText().splitlines())
        bare.send(*lesson)
        bare.until("synced")
        bare.send(ask)
        assert bare.until("decision")["action"] == "Heal"


def test_after_a_restart_attach_offers_to_carry_on_with_the_last_game(launch, tmp_path):
    before = launch()
    before.attach()
    with Wire(before.port) as wire:
        wire.send(*({"state": state, "action": action} for state, action in play(80)), {"type": "sync", "id": 1})
        wire.until("synced")
    before.until(lambda: before.workspace.doc.has_rows)
    before.quit()
    in_vain = launch()
    in_vain.attach()
    in_vain.quit()
    after = launch()
    (log := tmp_path / "unnamed.csv").write_text("move,health\nHeal,1\nWait,90\n")
    after.attach(log=log, carry_on=True)
    assert after.dialog.windowTitle() == "Choose the columns" and not after.workspace.doc.snapshot
    after.press("Esc")
    after.window.app.preferences.attaching = AttachSettings()
    after.attach(carry_on=True)
    after.until(lambda: after.workspace.live.status)
    with Wire(after.port) as wire:
        assert wire.ask(HURT)["action"] == "Heal"


def test_with_nothing_learned_it_says_why_there_is_no_answer_and_can_be_told_one(attached, wire):
    wire.hello(actions=["Heal", "Wait"])
    wire.send({"state": RICH, "action": "Wait", "role": "companion"})
    shown(attached, wire, HURT, agent="Bo")
    assert (attached.action, attached.answer.title.text) == ("No answer", "At decision 1, Bo chose")
    assert "not learned anything" in attached.answer.sentence.text
    attached.press("I", "Return", "Return")
    assert wire.ask(HURT)["action"] == attached.action != "No answer"


def test_a_decision_is_explained_as_it_acted_or_as_it_would_now(attached, wire):
    wire.teach(play(100))
    first = shown(attached, wire, HURT, agent="Bo", learner="bayes")
    attached.press("L")
    for _ in range(8):
        wire.teach([(HURT, "Dance")] * 40)
        shown(attached, wire, HURT, agent="Bo")
    assert attached.workspace.selection.decided.number == first["decision"]
    attached.press("Right", "Left")
    decision = attached.workspace.shown.decision()
    assert [entry._asdict() for entry in decision.ranked] == first["ranked"]
    assert (attached.action, attached.answer.model.text) == (first["action"], "Naive Bayes, from 100 pairs")
    assert "Dance" not in texts(attached.knn.table, 1)
    attached.click(attached.answer.times.buttons[1])
    assert (attached.action, attached.answer.recorded.text) == ("Dance", first["action"])
    attached.click_row(attached.knn.table, 0)
    assert attached.workspace.selection.decided is None and attached.workspace.selection.state == HURT


def test_following_keeps_to_one_companion_and_stepping_back_holds_still(attached, wire):
    wire.teach(play(100))
    for agent in ("Ada", "Bo", "Ada", "Bo"):
        last = shown(attached, wire, HURT if agent == "Ada" else RICH, agent=agent)
    assert (attached.workspace.selection.decided.agent, attached.workspace.selection.decided.number) == (
        "Ada",
        last["decision"] - 1,
    )
    attached.press("Left")
    wire.teach(play(50, seed=1))
    latest = shown(attached, wire, RICH, agent="Ada")
    first, last = attached.timeline.plot.view.viewRange()[0]
    assert (
        attached.workspace.selection.decided.number == 1 and first <= attached.workspace.selection.row and last >= 155
    )
    assert attached.status == "Saved · 150 pairs"
    attached.press("L")
    assert attached.workspace.selection.decided.number == latest["decision"]


def test_retraining_keeps_the_designers_folds(attached, wire):
    wire.teach(play(300))
    attached.until(
        lambda: attached.workspace.doc.has_rows and attached.workspace.doc.companion.config.trained.pairs == 300
    )
    attached.press("L", "M", "T")
    attached.click(attached.tree.unfold)
    before = attached.tree.whole.cards.tree
    wire.teach(play(30, seed=2))
    attached.until(lambda: attached.tree.whole.cards.tree.splits is not before.splits)
    assert len(attached.tree.whole.plan.boxes) == len(attached.tree.whole.cards.tree) > 3


def test_200_companions_have_lanes_that_can_be_filtered(attached, wire):
    def lanes():
        return [lane.name for lane in attached.timeline.plot.lanes.scene_shown.lanes]

    wire.teach(play(50))
    wire.send(*({"type": "ask", "id": n, "state": HURT, "agent": f"bot {n}"} for n in range(200)))
    attached.until(lambda: len(attached.workspace.doc.timeline.decisions) == 200)
    assert (
        lanes()[0] == "Player" and lanes()[-1] == "197 others" and attached.workspace.selection.decided.agent in lanes()
    )
    attached.until(lambda: "Arena · 200 companions" in attached.headline)
    attached.press("Ctrl+Shift+L")
    attached.type("BOT 17, bot 2")
    assert lanes() == ["bot 2", "bot 17"]
    attached.press("Return", "]")
    assert attached.workspace.selection.decided.agent in ("bot 2", "bot 17")


def test_the_game_can_be_paused_and_stepped_and_is_let_go_when_the_window_closes(designer, tmp_path):
    with serving(tmp_path / "s.mimic") as host, Wire(host.port) as wire:
        wire.hello()
        wire.teach(play(50))
        designer.drop(host.path)
        designer.press("G")
        assert wire.read() == {"type": "pause"}
        designer.until(lambda: designer.headline.startswith("Paused"))
        designer.press("S")
        assert wire.read() == {"type": "resume"}
        wire.passed.clear()
        shown(designer, wire, HURT)
        assert wire.passed == [{"type": "pause"}] and designer.action == "Heal"
        designer.press("I", "Return", "Return")
        chosen = designer.action
        designer.quit()
        assert wire.read() == {"type": "resume"}
        assert wire.ask(HURT)["action"] == chosen != "Heal"


def test_the_chosen_learner_and_freezing_reach_the_host(attached, wire):
    wire.teach(play(100))
    attached.until(lambda: attached.workspace.doc.has_rows)
    attached.press("2", "Ctrl+Shift+R")
    attached.until(lambda: attached.workspace.live.status.learner == "knn")
    wire.teach([(HURT, "Dance")] * 5)
    assert shown(attached, wire, HURT)["action"] == "Heal"
    assert attached.answer.model.text == "Nearest neighbours, frozen at 100 pairs"
    attached.click(attached.window.top_bar.retrain)
    assert wire.ask(HURT)["action"] == "Dance"


def test_refused_lines_are_listed_with_reasons_even_for_a_game_that_never_reads(attached):
    with Wire(attached.port) as wire:
        wire.send(b'{"state": {"a": 1,5}, "action": "<b>x"}\n', {"state": {}})
    attached.until(
        lambda: attached.window.top_bar.refused.text() == "2 lines refused" and attached.workspace.doc.snapshot.refused
    )
    assert "has no “action”" in attached.window.waiting.view.refusal.text()
    attached.click(attached.window.top_bar.refused)
    newest, oldest = texts(attached.dialog.table)
    assert newest[1] == "2" and "decimal comma" in oldest[2] and "<b>x" in oldest[3]


def test_a_dictionary_keyed_by_id_is_named_as_soon_as_it_is_found(attached, wire):
    wire.teach([({"hp": n, "foes": {f"{n}-{k}": 1 for k in range(10)}}, "Wait") for n in range(30)])
    attached.until(lambda: "“foes” is keyed by id" in attached.host_message)


def test_a_host_that_dies_is_started_again_once_and_then_on_request(attached, wire):
    wire.teach(play(100))
    port, path = attached.port, attached.workspace.doc.snapshot.saved_at
    os.kill(host_of(path).pid, KILL)
    attached.until(lambda: "was started again" in attached.host_message)
    with Wire(port) as again:
        assert shown(attached, again, HURT)["action"] == attached.action == "Heal"
    attached.window.app.hosting._restarted = float("inf")
    os.kill(host_of(path).pid, KILL)
    attached.until(lambda: "gets no answers" in attached.host_message)
    attached.press("R", "Return")
    attached.click(attached.window.app.hosting.banner.offer)
    with Wire(port) as again:
        assert again.ask(HURT)["action"] != "Heal"


def test_a_window_that_is_killed_leaves_the_game_its_answers_and_the_next_one_finds_the_host(designer, tmp_path):
    path = tmp_path / "user-data" / "sessions" / "mine.mimic"
    path.parent.mkdir(parents=True)
    command = [sys.executable, "-m", "mimic_gui.app", str(path), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as window:
        try:
            port = int(window.stdout.readline().rpartition(":")[2])
        finally:
            window.kill()
    try:
        with Wire(port) as wire:
            wire.teach(play(100))
            assert wire.ask(HURT)["action"] == "Heal"
        designer.attach(port)
        assert "already listening on that port, for mine.mimic" in designer.message
        designer.click(designer.banner.offer)
        designer.press("Ctrl+Shift+K")
        assert designer.host_message.startswith("Detached") and host_of(path) is None
    finally:
        if card := host_of(path):
            os.kill(card.pid, KILL)


def test_a_port_that_is_taken_is_said_plainly_and_leaves_nothing_behind(designer, data_folder):
    with socket.create_server(("127.0.0.1", 0)) as other:
        designer.attach(other.getsockname()[1])
    assert "is taken" in designer.message and designer.window.start.isVisible()
    designer.attach()
    designer.quit()
    assert not list((data_folder / "sessions").iterdir()) and not designer.window.app.preferences.recent


def test_attaching_to_an_open_log_carries_on_from_it_and_closing_stops_the_host(sampled):
    state, answer = sampled.workspace.selection.state, sampled.action
    sampled.attach(carry_on=True)
    path = sampled.workspace.doc.snapshot.saved_at
    with Wire(sampled.port) as wire:
        assert shown(sampled, wire, state)["action"] == answer
    sampled.press("Ctrl+W")
    assert host_of(path) is None
    sampled.drop(small_log())
    assert len(sampled.workspace.doc.timeline.decisions) == 1 and not sampled.workspace.doc.is_live


def test_it_follows_a_log_and_dials_a_game(designer, tmp_path):
    log = tmp_path / "play.jsonl"
    designer.attach(log=log)
    assert designer.headline == "Waiting for play.jsonl"
    log.write_text("".join(json.dumps({"state": state, "action": action}) + "\n" for state, action in play(20)))
    designer.until(
        lambda: designer.status == "Saved · 20 pairs" and designer.headline.startswith("Following play.jsonl")
    )
    designer.press("Ctrl+W")
    with socket.create_server(("127.0.0.1", 0)) as game:
        designer.attach(address=f"127.0.0.1:{game.getsockname()[1]}")
        with Wire(connected=game.accept()[0]) as wire:
            wire.hello(game="Arena")
            designer.until(lambda: designer.headline.startswith("Live · Arena"))
            game.shutdown(socket.SHUT_RDWR)
        designer.until(lambda: designer.headline == "Lost Arena · retrying")


def test_a_decision_that_its_rebuilt_model_denies_is_shown_as_recorded(designer, tmp_path):
    with serving(tmp_path / "s.mimic") as host, Wire(host.port) as wire:
        wire.teach(play(100))
        wire.ask(HURT)
    real = Session.open(host.path).decided(1)
    journal = Journal(host.path)
    journal.read_into(list)
    journal.claim()
    journal.append([msgspec.structs.replace(real, number=2, action="Build")])
    journal.close()
    designer.drop(host.path)
    designer.press("Ctrl+End")
    assert designer.action == "Build" and "differs from the recorded one" in designer.answer.sentence.text


def test_following_a_table_asks_which_column_is_the_action(designer, tmp_path):
    (log := tmp_path / "play.csv").write_text("move,health\n" + "left,1\nright,2\n" * 5)
    designer.attach(log=log)
    designer.press("Return")
    designer.until(lambda: designer.status == "Saved · 10 pairs")
    assert set(designer.workspace.doc.styles) == {"left", "right"}


def test_closing_the_log_while_its_host_starts_leaves_no_host(sampled, data_folder):
    sampled.window.app.hosting.attach(Endpoint(port=0), carry_on=True)
    sampled.press("Ctrl+W")
    assert sampled.window.commands["attach"].isEnabled()
    assert [host_of(path) for path in data_folder.glob("sessions/*.mimic")] == [None]


@pytest.mark.skipif(os.name != "posix", reason="needs SIGSTOP")
def test_a_host_that_hangs_does_not_trap_the_window(attached, wire):
    wire.teach(play(100))
    shown(attached, wire, HURT)
    pid = attached.workspace.doc.snapshot.host.pid
    os.kill(pid, signal.SIGSTOP)
    try:
        attached.press("R", "Return", wait=False)
        attached.qtbot.waitUntil(lambda: "Waiting for the host" in attached.window.top_bar.stage.text)
        attached.press("Ctrl+.")
        assert "had not answered" in attached.alarm
    finally:
        os.kill(pid, signal.SIGCONT)


def test_a_past_model_may_know_an_action_that_was_since_undone(designer, tmp_path):
    with serving(tmp_path / "s.mimic") as host, Wire(host.port) as wire:
        wire.teach(play(100))
        with Session.open(host.path) as session:
            session.reject(HURT, "Heal", instead="Dance")
            wire.ask(RICH, learner="bayes")
            session.undo()
    designer.drop(host.path)
    designer.press("Ctrl+End")
    assert "Dance" in texts(designer.bayes.ranking, 0)
    designer.press("A", "Return")
    assert designer.answer.model.text.startswith("Naive Bayes")


def test_following_turns_from_a_companion_that_waits_to_one_that_acts(attached, wire):
    wire.teach(play(200))
    idle = HURT | {"health": 90.0}
    for agent, state in (("Ada", idle), ("Bo", idle), ("Bo", HURT), ("Ada", RICH)):
        shown(attached, wire, state, agent=agent)
    wire.teach(play(5, seed=1))
    attached.until(lambda: attached.status == "Saved · 205 pairs")
    assert (attached.workspace.selection.decided.agent, attached.action) == ("Bo", "Heal")


def test_a_click_is_about_what_was_drawn_even_if_the_selection_has_since_moved(attached, wire):
    wire.ask(HURT)
    wire.teach(play(100))
    attached.until(lambda: attached.workspace.doc.has_rows)
    shown(attached, wire, HURT)
    workspace = attached.workspace
    workspace.selection.select(0)
    attached.settle()
    workspace.selection.select(len(workspace.doc.timeline) - 1)
    attached.settle()
    nearest = attached.knn.evidence.rows[0]
    workspace.selection.select(0)
    attached.knn.table.picked.emit(0)
    assert workspace.doc.timeline.pair_number(workspace.selection.row) == nearest
