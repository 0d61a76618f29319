"""The slower learners, draws and derived features in a live game."""

import asyncio
import contextlib
import math
import threading
from types import SimpleNamespace
from unittest.mock import Mock

from mimica import Session
from mimica.companion.characters import Companions
from mimica.host.answerer import Answerer, Asker
from mimica.host.trainer import Trainer
from mimica.ingest.agent_registry import AgentRegistry, Game
from mimica.ingest.recording import Recording
from mimica.ingest.validator import Validator
from mimica.protocol.messages import AskMessage
from tests.learners.test_auto import chase, muddled
from tests.live import PATIENCE, Wire, eventually, run, serving
from tests.made import HURT, differing_decisions, play, session_of, write_log

X = {"x": 1}


def test_a_companion_remembers_its_own_deeds_until_its_episode_ends(path):
    with serving(path) as host, Wire(host.port) as wire:
        wire.teach([(X, "ABC"[n % 3]) for n in range(90)])
        with Session.open(path) as session:
            session.configure(derive=["previous action", "change in x", "seconds since the action changed"])
            session.configure(follow_through=False)
        first = wire.ask(X, agent="one", t=1)
        wire.send({"type": "did", "decision": first["decision"], "action": "B"})
        other = wire.ask({"x": 7}, agent="two", t=2)
        assert [wire.ask({"x": x}, agent="one", t=t)["action"] for x, t in ((3, 4), (2, 9))] == ["C", "A"]
        wire.send({"type": "episode", "agent": "one"})
        wire.ask(X, agent="one", t=10)
        assert wire.ask(X, agent="two", t=11)["action"] == "BCA"["ABC".index(other["action"])]
    session = Session.open(path)
    recalled = [list(decided.derived.values()) for decided in session.history.decisions.since()]
    assert recalled[:5] == [[None] * 3, [None] * 3, ["B", 2, 3], ["C", -1, 5], [None] * 3]
    timeline = session.timeline()
    shown = timeline.played.take(timeline.decision_rows)
    assert [[shown.state(row)[name] for name in session.settings.derive] for row in range(6)] == recalled
    assert session.explain_decision(3).sentence.startswith("Because previous action is B.")
    session.choose_columns(names={"x": "across"}, action_names={"B": "Block"})
    assert session.explain_decision(3).sentence.startswith("Because previous action is Block.")
    assert list(differing_decisions(session)) == []


def test_every_answer_of_auto_and_the_networks_equals_its_explanation(path):
    rows, answers = muddled(260), []
    with serving(path, "--learner", "auto") as host, Wire(host.port) as wire:
        for start, end in ((0, 30), (30, 150), (150, 180), (180, 260)):
            wire.teach(rows[start:end])
            for learner in (None, "mlp", "mlp-recurrent"):
                answers += [
                    wire.ask(state, learner=learner, agent=str(learner)) for state, _ in rows[start : start + 8]
                ]
            wire.errors({"type": "verdict", "verdict": "reject", "decision": answers[-1]["decision"]})
    session = Session.open(path)
    assert all(answer["action"] for answer in answers) and list(differing_decisions(session)) == []
    assert {decided.learner for decided in session.history.decisions.since()} == {"auto", "mlp", "mlp-recurrent"}
    assert "draw" in run("explain", path, "--decision", answers[-1]["decision"], "--json").stdout


def test_only_an_ask_for_an_untrained_learner_waits(path):
    with Session.open(path, create=True) as session:
        session_of(play(100), session)
    with serving(path) as host, Wire(host.port) as wire:
        wire.send(*({"type": "ask", "id": name, "state": HURT, "learner": name} for name in ("auto", "tree")))
        replies = [wire.until("decision") for _ in range(2)]
        assert [(reply["id"], reply["action"]) for reply in replies] == [("tree", "Heal"), ("auto", "Heal")]


def test_the_last_learner_answers_until_the_one_that_was_picked_is_trained(host, wire, path):
    wire.teach(play(300))
    host.call("learner", learner="auto")

    def answered_by():
        number = wire.ask(HURT)["decision"]
        return eventually(lambda: Session.open(path).history.decisions.numbered(number)).learner

    assert answered_by() == "tree"
    eventually(lambda: answered_by() == "auto")


def test_asks_that_wait_keep_their_order_and_their_episodes_and_hold_up_no_sync(host, wire, path):
    wire.teach(play(100))
    ask = {"type": "ask", "state": HURT, "learner": "mlp-recurrent"}
    wire.send(*(ask | {"id": n} for n in range(300)), {"type": "episode"}, ask | {"id": 300}, {"type": "sync", "id": 0})
    replies = [wire.read() for _ in range(302)]
    assert [reply["id"] for reply in replies if reply["type"] != "synced"] == list(range(301))
    wire.sync()
    made = list(Session.open(path).history.decisions.since())
    assert [n for n, decided in enumerate(made) if decided.derived["previous action"] is None] == [0, 300]


def test_a_sync_outlasts_each_learners_queue_and_a_stop_ends_them(monkeypatch):
    monkeypatch.setattr("mimica.host.answerer.QUICK_ROW_BUDGET", math.inf)
    companion = session_of(play(30)).companion
    companions = Companions(companion.config, {"": companion})
    companions.train(["tree", "bayes"])
    scheduler = Mock(companion=companion, companions=companions, asked_for={}, pairs=0)
    validator, agents = Validator(Recording(), companion.config.mapping, id), AgentRegistry(companion.as_sent, ())
    answerer, replies, tasks = Answerer(Mock(), scheduler, validator, agents, Mock(), 1), [], []
    asker = Asker(
        Mock(game=Game()), 0, Mock(), replies.append, None, lambda job: tasks.append(asyncio.create_task(job))
    )

    async def ask_and_stop():
        # The second queue ends while the sync still waits for the first.
        for learner in ["tree"] * 5 + ["bayes"]:
            answerer.ask(AskMessage(1, HURT, None, None, None, learner), asker)
        await asyncio.wait_for(answerer.finish_queued(asker.peer), PATIENCE)
        assert len(replies) == 6
        for _ in range(2):
            answerer.ask(AskMessage(1, HURT, None, None, None, "tree"), asker)
        await asyncio.sleep(0)
        answerer.stop()
        await asyncio.gather(*tasks)

    asyncio.run(ask_and_stop())
    assert (len(replies), answerer.next_decision) == (6, 7)


def test_new_names_change_no_past_decision(path):
    rows = [({"x": x, "enemy x": x + gap}, "1" if gap > 0 else "0") for x, gap in chase()]
    with serving(path, "--learner", "auto") as host, Wire(host.port) as wire:
        wire.teach(rows)
        for state, _ in [row for row in rows if row[1] == "0"][:60]:
            wire.ask(state)
    with Session.open(path) as session:
        assert "enemy x minus x" in session.explain_decision(1).sentence
        session.choose_columns(names={"enemy x": "foe"}, action_names={"0": "Wait"})
        assert "foe minus x" in session.explain_decision(1).sentence and list(differing_decisions(session)) == []


def test_a_job_is_sent_as_it_was_when_asked_for_whatever_the_host_does_meanwhile(tmp_path):
    with Session.open(tmp_path / "s.mimic", create=True) as session:
        session.import_log(write_log(tmp_path / "play.jsonl", play(50)))
        config = session.companion.config

    async def fit_and_meddle(trainer):
        busy, learners = threading.Event(), ["mlp"]
        trainer._thread.submit(busy.wait)
        fitting = asyncio.create_task(trainer.fit(config, learners))
        await asyncio.sleep(0)
        learners.clear()
        busy.set()
        return await fitting

    with contextlib.closing(
        Trainer(SimpleNamespace(source=tmp_path / "s.mimic", path=tmp_path / "s.mimic"))
    ) as trainer:
        assert asyncio.run(fit_and_meddle(trainer)).is_trained("mlp")
