"""The host, or its training process, is killed or stopped while a game plays on."""

import contextlib
import os
import random
import signal
import threading

from mimica import Session
from tests.live import Wire, eventually, is_running, linux_only, numbers, pair, serving
from tests.made import HURT, RICH, differing_decisions, play
from tests.sizes import size

pytestmark = linux_only
KILLS = size(10, 50)


class ResendingGame:
    """Its lines follow from their `seq`, so it can resend from wherever the host says."""

    def __init__(self):
        self.acked = self.sent = 0
        self.decisions, self.errors = [], []

    @staticmethod
    def is_verdict(seq):
        return seq % 100 == 0

    def line(self, seq):
        if self.is_verdict(seq):
            return {"type": "verdict", "verdict": "reject", "state": {"n": seq}, "action": "Wait", "seq": seq}
        return pair(seq, seq=seq, action=["Wait", "Heal"][seq // 70 % 2])

    def greet(self, wire):
        stored = wire.hello()["acked"]
        assert self.acked <= stored <= self.sent
        self.acked = stored

    def play(self, wire, again=0):
        """Until the host is gone. It starts with `again` lines that are known to be stored."""
        seq = max(self.acked - again, 0)
        with contextlib.suppress(ConnectionError):
            while True:
                seq, self.sent = seq + 3, max(self.sent, seq + 3)
                wire.send(*map(self.line, range(seq - 2, seq + 1)), {"type": "ask", "id": 1, "state": {"n": seq}})
                while (reply := wire.read()) and reply["type"] != "decision":
                    self.acked = reply["seq"] if reply["type"] == "ack" else self.acked
                    self.errors += [reply] * (reply["type"] == "error")
                if reply is None:
                    return
                self.decisions.append(reply["decision"])


def test_many_kills_lose_and_double_nothing(path):
    rng, game, trainers = random.Random(3), ResendingGame(), []
    for turn in range(KILLS):
        with serving(path) as host, Wire(host.port) as wire:
            trainers += host.children
            game.greet(wire)
            if turn % 5 == 4:
                wire.sync()  # So that some kills find the training process started and at work.
            killer = threading.Timer(rng.uniform(0, 0.06), host.process.kill)
            killer.start()
            game.play(wire, again=rng.choice([0, 5]))
            killer.join()
            host.kill()
    assert game.acked > 4 * KILLS and not game.errors
    with serving(path) as host, Wire(host.port) as wire:
        game.greet(wire)
        assert wire.errors(*map(game.line, range(game.acked + 1, game.sent + 1))) == []
    everything, session = range(1, game.sent + 1), Session.open(path)
    assert numbers(path) == [seq for seq in everything if not game.is_verdict(seq)]
    assert [verdict.state["n"] for verdict in session.verdicts] == list(filter(game.is_verdict, everything))
    assert not any(verdict.provisional for verdict in session.verdicts)
    assert game.decisions == sorted(set(game.decisions))
    assert list(differing_decisions(session)) == []
    assert len(trainers) == KILLS
    eventually(lambda: not any(map(is_running, trainers)))


def test_answers_go_on_and_learning_resumes_when_the_training_process_is_killed(host, wire):
    wire.teach(play(100))
    (idle,) = host.children
    os.kill(idle, signal.SIGKILL)
    assert wire.ask(HURT)["action"] == "Heal"
    wire.teach([(HURT, "Dance")] * 50)
    assert wire.ask(HURT)["action"] == "Dance"

    (busy,) = host.children
    os.kill(busy, signal.SIGSTOP)
    wire.send(*[{"state": RICH, "action": "Sing"}] * 50, {"type": "sync", "id": 1})
    eventually(lambda: host.call("status")["training"])
    assert wire.ask(RICH)["action"] == "Build"
    os.kill(busy, signal.SIGKILL)
    assert wire.read()["type"] == "synced"
    assert wire.ask(RICH)["action"] == "Sing"


def test_a_training_that_hangs_holds_up_no_ask_ack_verdict_or_stop(host, wire, path):
    wire.hello()
    wire.teach(play(100))
    (trainer,) = host.children
    os.kill(trainer, signal.SIGSTOP)
    try:
        wire.send(*(pair(n, seq=n) for n in range(1, 51)))
        eventually(lambda: host.call("status")["training"])
        wire.acked(50)
        answer = wire.ask(HURT)
        wire.send(
            {"type": "verdict", "verdict": "reject", "decision": answer["decision"], "instead": "Flee", "seq": 51}
        )
        wire.acked(51)
        with Session.open(path) as window:
            window.approve(RICH, "Sing")
        assert [answer["action"], wire.ask(HURT)["action"], wire.ask(RICH)["action"]] == ["Heal", "Flee", "Sing"]
        assert host.call("status")["training"]
        assert host.stop() == 0 and not is_running(trainer)
    finally:
        if is_running(trainer):
            os.kill(trainer, signal.SIGKILL)
    assert len(Session.open(path).verdicts) == 2
