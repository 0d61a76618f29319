"""The session file under a live host: copies, full disks, rivals, damage and the ways of stopping."""

import contextlib
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from mimica import MimicError, Session
from mimica.data.pair_table import Pair
from mimica.host import server
from mimica.host.connections import listen
from mimica.host.endpoints import Endpoint
from mimica.host.resume import resume
from mimica.host.session_writer import SessionWriter
from mimica.session.error_log import log_path
from mimica.session.host_client import HostAddress, was_cut_off
from mimica.storage import Journal, codec, salvage
from mimica.storage.database import FORMAT_VERSION, is_torn
from tests.live import MIMICA, PATIENCE, Served, Wire, eventually, linux_only, numbers, pair, run, serving
from tests.made import differing_decisions

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and files")


def send_numbered(wire, first, last, **fields):
    wire.send(*(pair(n, seq=n, **fields) for n in range(first, last + 1)))


def store(wire, first, last):
    send_numbered(wire, first, last)
    wire.acked(last)


def sql(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as db:
        return [row[0] for row in db.execute(statement)]


def limit_files(host, size=None):
    import resource

    resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE, (size or resource.RLIM_INFINITY, resource.RLIM_INFINITY))


def test_a_plain_copy_has_all_that_was_acknowledged_while_play_goes_on(host, wire, path, tmp_path):
    wire.hello()
    for last in range(100, 2001, 100):
        store(wire, last - 99, last)
        wire.send(*[{"type": "ask", "id": 1, "state": {"n": 1}}] * 5)
        assert numbers(shutil.copy(path, tmp_path / f"{last}.mimic")) == list(range(1, last + 1))
    assert not list(tmp_path.rglob("*-wal")) and sql(path, "PRAGMA journal_mode") == ["delete"]
    Session.open(path).save_copy(tmp_path / "saved.mimic")
    host.kill()
    assert numbers(tmp_path / "saved.mimic") == numbers(shutil.copy(path, tmp_path / "killed.mimic")) == numbers(path)


def test_a_slow_copy_that_play_overtakes_opens_and_can_be_added_to(path, tmp_path):
    with contextlib.closing(Journal(path)) as journal:
        resume(journal)
        writer, states = SessionWriter(journal, print), []
        for n in range(1, 13):
            writer.store([codec.encode_batch([Pair({"n": n, "note": "x" * 4500}, "Wait")])])
            states.append(path.read_bytes())
        writer.close()
    # The copier reads the first pages, and the rest after more commits. Or it overtakes a commit that is under way.
    copies = {n: states[n - 1][: 4 * 4096] + states[-1][4 * 4096 :] for n in (3, 6)}
    copies[8] = states[8][: 4 * 4096] + states[7][4 * 4096 :]
    for n, data in copies.items():
        (copy := tmp_path / f"torn-{n}.mimic").write_bytes(data)
        assert is_torn(copy) and len(kept := numbers(copy)) >= n and kept == list(range(1, len(kept) + 1))
        with Session.open(copy) as session:
            session.add_pair({"n": 0}, "Wait")
        assert numbers(copy) == [*kept, 0] and sql(copy, "PRAGMA quick_check") == ["ok"]


@posix_only
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGHUP", "command"])
def test_stopping_leaves_one_packed_whole_file(host, wire, path, how):
    if how == "SIGHUP" and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        pytest.skip("Under nohup, a host ignores SIGHUP, as it is asked to.")
    wire.hello()
    store(wire, 1, 100)
    wire.ask({"n": 1})
    with Wire(host.port) as bare:
        bare.send(*map(pair, range(101, 2001)))
    if how == "command":
        assert run("stop", path).stdout.startswith("Stopped the host")
        assert "No host is serving" in run("stop", path).stderr
    else:
        host.process.send_signal(getattr(signal, how))
    assert host.process.wait(PATIENCE) == 0
    assert {file.name for file in path.parent.rglob("*") if file.is_file()} - {"live.mimic.lock"} == {"live.mimic"}
    assert sql(path, "PRAGMA journal_mode") == ["delete"]
    assert not {"pair", "batch"} & set(sql(path, "SELECT type FROM events"))
    assert numbers(path) == list(range(1, 2001)) and len(Session.open(path).history.decisions) == 1


@posix_only
def test_pressing_ctrl_c_over_and_over_harms_nothing(host, wire, path):
    wire.hello()
    store(wire, 1, 5000)
    eventually(lambda: host.process.send_signal(signal.SIGINT) or not Path(f"{path}.host").exists())
    host.process.wait(PATIENCE)
    assert sql(path, "PRAGMA journal_mode") == ["delete"] and len(numbers(path)) == 5000


@posix_only
def test_a_read_only_folder_is_refused_plainly(path):
    with Session.open(path, create=True) as session:
        session.add_pair({"n": 1}, "Wait")
    code = """if True:
        import encodings.idna, os
        from mimica.cli import main
        from mimica.host import server
        # Root can write anywhere, and another user may be unable to read the modules.
        serve = server.serve
        server.serve = lambda *given: (os.getuid() or os.setuid(65534), serve(*given))
        main()
    """
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder:
        old = Path(shutil.copy(path, folder))
        os.chmod(folder, 0o555)
        for session in (old, old.with_name("new.mimic")):
            done = run("serve", session, "--port", 0, command=[sys.executable, "-c", code])
            assert (done.returncode, done.stdout) == (2, ""), done.stderr
            assert f"{session} cannot be written (Permission denied)" in done.stderr
        assert os.listdir(folder) == [old.name] and old.read_bytes() == path.read_bytes()


@linux_only
def test_on_a_full_disk_acks_stop_and_answers_go_on_until_there_is_room(host, wire, path):
    wire.hello()
    store(wire, 1, 100)
    wire.sync()
    wire.passed.clear()
    limit_files(host, 1)
    send_numbered(wire, 101, 200)
    error = wire.until("error")
    assert error["code"] == "not_saved" and "disk space" in error["message"]
    answer = wire.ask({"n": 1})
    wire.send({"type": "sync", "id": 5})
    assert answer["action"] == "Wait" and wire.until("error")["id"] == 5
    assert error["message"] in host.call("status")["problems"]
    with Session.open(path) as window, pytest.raises(MimicError, match="disk space"):
        window.approve({"n": 1}, "Heal")
    with Wire(host.port) as again:
        assert again.hello()["acked"] == 100
        send_numbered(again, 101, 250)
        again.ask({"n": 1})
        assert wire.passed == again.passed == []
        limit_files(host)
        again.acked(250)
        assert again.sync()["pairs"] == 250
    eventually(lambda: "can be written again" in host.said)
    assert numbers(path) == list(range(1, 251))
    assert Session.open(path).decided(answer["decision"]).action == "Wait"


@linux_only
def test_a_disk_that_stays_full_costs_bounded_memory_and_no_pair_that_is_resent(host, wire, path):
    wire.hello()
    store(wire, 1, 10)
    before = host.peak_megabytes
    limit_files(host, 300_000)

    def bulky(n):
        return {"state": {"n": n, "note": "x" * 500_000}, "action": "Wait", "seq": n}

    for n in range(11, 401):
        wire.send(bulky(n) if n <= 60 else bulky(n) | {"seq": None})
    assert wire.ask({"n": 1})["decision"] == 1
    assert {reply.get("code") for reply in wire.passed} == {"not_saved"}
    assert host.peak_megabytes < before + 120
    limit_files(host)
    with contextlib.suppress(ConnectionError):
        list(iter(wire.read, None))
    with Wire(host.port) as again:
        acked = again.hello()["acked"]
        assert 10 < acked < 60
        assert again.errors(*map(bulky, range(acked + 1, 61))) == []
    assert numbers(path) == list(range(1, 61))


@linux_only
@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_host_that_ends_on_a_full_disk_has_lost_nothing_it_acknowledged(path, ending):
    with serving(path) as host, Wire(host.port) as wire:
        wire.hello()
        limit_files(host, 100_000)
        acked = 0
        while True:
            send_numbered(wire, acked + 1, acked + 100)
            while (reply := wire.read())["type"] == "ack" and (acked := reply["seq"]) % 100:
                pass
            if reply["type"] == "error":
                break
        limit_files(host, 2000)
        getattr(host, ending)()
        assert ending == "kill" or (host.process.returncode == 2 and "was not stored" in host.said)
    with serving(path) as host, Wire(host.port) as wire:
        assert wire.hello()["acked"] >= acked > 0
        store(wire, 1, acked + 300)
    assert numbers(path) == list(range(1, acked + 301))


def test_of_two_hosts_on_one_session_one_is_refused(path):
    command = [*MIMICA, "serve", str(path), "--port", "0"]
    with contextlib.ExitStack() as stack:
        racers = []
        for _ in range(2):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            racers.append(stack.enter_context(subprocess.Popen(command, **pipes)))
            stack.callback(racers[-1].kill)
        said = {racer.stdout.readline(): racer for racer in racers}
        loser = said.pop("")
        ((line, _),) = said.items()
        address = line.split()[-1]
        # On a busy machine the winner may still be starting when the loser gives up.
        reasons = f"already being served, on {address}|another Mimic is changing"
        assert loser.wait(PATIENCE) == 2 and re.search(reasons, loser.stderr.read())
        late = run("serve", path, "--port", 0)
        assert late.returncode == 2 and f"already being served, on {address}" in late.stderr
        with Wire(int(address.rpartition(":")[2])) as wire:
            assert wire.teach([({"n": 1}, "Wait")])["pairs"] == 1
    assert numbers(path) == [1]


def test_a_host_that_loses_the_lock_to_one_that_is_starting_names_its_address(path, monkeypatch):
    def listen_while_another_starts(*address):
        winner.claim()
        HostAddress("127.0.0.1", 4321, "token", 1).write_beside(path)
        return listen(*address)

    monkeypatch.setattr(server, "listen", listen_while_another_starts)
    monkeypatch.setattr("mimica.storage.lock.LOCK_PATIENCE", 0)
    monkeypatch.setattr("sys.setswitchinterval", lambda _: None)
    with contextlib.closing(Journal(path)) as winner, pytest.raises(MimicError, match=r"served, on 127\.0\.0\.1:4321"):
        server.serve(path, Endpoint(port=0), "tree", print, print)


@pytest.mark.parametrize("packed", [False, True])
def test_a_live_session_cut_short_is_refused_and_its_rescue_can_be_served(host, wire, path, tmp_path, packed):
    def noisy(n):
        return {"state": {"n": n, "noise": n * 0.7310585786300049 % 1}, "action": "Wait", "seq": n}

    wire.hello()
    for first in range(1, 6000, 750):
        wire.errors(*map(noisy, range(first, first + 750)))
        wire.ask({"n": first})
    host.stop() if packed else host.kill()
    cut, rescued = tmp_path / "cut.mimic", tmp_path / "rescued.mimic"
    cut.write_bytes(data := path.read_bytes()[: path.stat().st_size * 3 // 4])
    done = run("serve", cut, "--port", 0)
    assert done.returncode == 2 and "mimica salvage" in done.stderr and cut.read_bytes() == data
    salvage(cut, rescued)
    kept = numbers(rescued)
    assert 0 < len(kept) < 6000 and kept == list(range(1, len(kept) + 1))
    with serving(rescued) as host, Wire(host.port) as wire:
        assert 0 < wire.hello()["acked"] <= len(kept)
        assert wire.errors(*map(pair, range(len(kept) + 1, 6001))) == []
        assert wire.ask({"n": 1})["action"] == "Wait"
    assert numbers(rescued) == list(range(1, 6001))
    assert list(differing_decisions(Session.open(rescued))) == []


def test_a_session_of_format_1_can_be_served_and_gains_pairs(path):
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "sessions" / "format-1.mimic", path)
    panic = {"health": 10, "alert": "panic", "armed": True}
    with serving(path) as host, Wire(host.port) as wire:
        assert wire.ask(panic)["action"] == "Flee"
        assert wire.teach([({"health": 70, "alert": "wary", "armed": False}, "Sing")] * 5)["pairs"] == 18
    session = Session.open(path)
    assert session.summary().actions == {"Wait": 5, "Sing": 5, "Heal": 4, "Build": 4}
    assert session.companion.recorded.by_name["alert"].feature.values == ("calm", "wary", "panic")
    assert sql(path, "PRAGMA user_version") == [FORMAT_VERSION] and list(differing_decisions(session)) == []


def test_a_fault_in_the_host_is_logged_and_is_not_taken_for_a_stop(path):
    fail = "from mimica.host.training_scheduler import TrainingScheduler as T; T._learn = lambda self: [][0]; "
    fail += "from mimica.cli import main; main()"
    host = Served(path, (), [sys.executable, "-c", fail])
    with Wire(host.port) as wire:
        wire.send(pair(1))
        assert host.process.wait(PATIENCE) == 1
    assert was_cut_off(path) and "IndexError" in log_path().read_text("utf-8")
