"""A served session's file is moved, replaced or deleted, and its host is stopped or killed, in any order."""

import contextlib
import json
import os
import random
import re
import shutil
import signal
import threading
import time
from collections import Counter
from pathlib import Path
from unittest.mock import Mock

import pytest

from mimica import MimicError, Session
from mimica.data.pair_table import Pair
from mimica.host.resume import resume
from mimica.host.session_writer import SessionWriter
from mimica.session.host_client import host_of
from mimica.storage import Journal, codec, salvage
from tests.host.test_kills import ResendingGame
from tests.live import Served, Wire, eventually, linux_only, numbers, pair, run, serving
from tests.made import differing_decisions, play, write_log

pytestmark = linux_only

STEPS = int(os.environ.get("MIMIC_MISHAPS", 6))
SEED = int(os.environ.get("MIMIC_MISHAP_SEED", 1))


@pytest.fixture
def path(tmp_path):
    """In a folder of its own, which can be deleted."""
    (tmp_path / "shared").mkdir()
    return tmp_path / "shared" / "live.mimic"


def store(wire, first, last):
    wire.send(*(pair(n, seq=n) for n in range(first, last + 1)))
    wire.acked(last)


def up_to(last):
    return list(range(1, last + 1))


def in_a_plain_copy(path, tmp_path):
    """What the file itself holds. Opened by its own name, it would be read from the recovery copy."""
    with contextlib.suppress(FileNotFoundError):
        if shutil.copy(path, tmp_path / "plain.mimic").stat().st_size:
            return numbers(tmp_path / "plain.mimic")
    return None


def named_in(text):
    return [Path(name) for name in re.findall(r"is in (\S+\.mimic)", text)]


class Mishaps:
    """Things that happen to a file. Each works whether or not the file is there."""

    HARMLESS = ("move", "move_and_return", "delete", "delete_folder", "rename_over", "write_over", "cut_short")

    def __init__(self, tmp_path):
        self.aside, self.stale, self.other = (tmp_path / name for name in ("aside", "stale", "other.mimic"))
        with Session.open(self.other, create=True) as session:
            session.add_pair({"n": -1}, "Other")

    def take_copy(self, path):
        shutil.copy(path, self.stale)

    def move(self, path):
        """As to another drive."""
        shutil.copy(path, self.aside)
        path.unlink()

    def move_and_return(self, path):
        path.rename(self.aside)
        time.sleep(0.05)
        self.aside.rename(path)

    def delete(self, path):
        path.unlink()

    def delete_folder(self, path):
        shutil.rmtree(path.parent, ignore_errors=True)

    def rename_over(self, path):
        os.replace(shutil.copy(self.stale, self.aside), path)

    def write_over(self, path):
        shutil.copy(self.stale, path)

    def cut_short(self, path):
        os.truncate(path, path.stat().st_size // 2)

    def put_another(self, path):
        os.replace(shutil.copy(self.other, self.aside), path)


@pytest.fixture
def mishaps(tmp_path):
    return Mishaps(tmp_path)


def test_recording_training_and_a_window_carry_on_through_each_mishap(host, wire, path, tmp_path, mishaps):
    wire.hello()
    store(wire, 1, last := 10)
    window, card = Session.open(path), host_of(path)
    for mishap in Mishaps.HARMLESS:
        mishaps.take_copy(path)
        store(wire, last + 1, last := last + 10)
        getattr(mishaps, mishap)(path)
        assert host_of(path) == card and numbers(path) == up_to(last), mishap
        eventually(lambda last=last: mishap == "cut_short" or in_a_plain_copy(path, tmp_path) == up_to(last))  # noqa: B023
        store(wire, last + 1, last := last + 10)
        assert wire.sync()["pairs"] == last and in_a_plain_copy(path, tmp_path) == up_to(last), mishap
        window.approve({"n": last}, mishap)
        assert wire.ask({"n": last})["action"] == mishap and window.history.pair_count == last
    assert not [reply for reply in wire.passed if reply["type"] == "error"]
    assert "wrote it again" in host.call("status")["problems"][0]
    assert "already being served" in run("serve", path, "--port", 0).stderr
    assert host.stop() == 0 and "was moved or deleted" in host.said and "earlier copy" in host.said
    assert in_a_plain_copy(path, tmp_path) == up_to(last) and list(differing_decisions(Session.open(path))) == []


@pytest.mark.parametrize("ending", ["stop", "kill"])
@pytest.mark.parametrize("mishap", ["delete_folder", "write_over", "put_another"])
def test_a_mishap_that_the_host_had_no_time_to_notice(host, wire, path, tmp_path, mishaps, mishap, ending, data_folder):
    wire.hello()
    store(wire, 1, 10)
    mishaps.take_copy(path)
    store(wire, 11, 20)
    window = Session.open(path)
    host.process.send_signal(signal.SIGSTOP)
    getattr(mishaps, mishap)(path)
    host.process.send_signal(signal.SIGKILL if ending == "kill" else signal.SIGTERM)
    host.process.send_signal(signal.SIGCONT)
    host.process.wait()
    opened = Session.open(path)
    window.catch_up()
    if mishap == "put_another":
        (rescued,) = named_in(" ".join(opened.notices))
        assert path.read_bytes() == mishaps.other.read_bytes() and (ending == "kill" or str(rescued) in host.said)
    assert window.path == (rescued if mishap == "put_another" else path) and window.host is None
    assert in_a_plain_copy(window.path, tmp_path) == up_to(20) and not list((data_folder / "recovery").iterdir())


def test_another_session_in_its_place_is_left_alone_and_all_goes_on_in_a_rescued_file(host, wire, path, mishaps):
    wire.hello()
    store(wire, 1, 10)
    wire.sync()
    window = Session.open(path)
    mishaps.put_another(path)
    wire.send(*(pair(n, seq=n, action="Dance") for n in range(11, 41)))
    assert wire.sync()["pairs"] == 40 and wire.ask({"n": 40})["action"] == "Dance"
    window.approve({"n": 40}, "Sing")
    assert wire.ask({"n": 40})["action"] == "Sing" and eventually(lambda: named_in(host.said)) == [window.path]
    shown = json.loads(run("inspect", path, "--json").stdout)
    assert shown["actions"] == {"Other": 1} and named_in(shown["warnings"][0]) == [window.path]
    assert named_in(run("stop", path).stderr) == [window.path] and host.process.wait() == 0
    assert numbers(window.path) == up_to(40) and path.read_bytes() == mishaps.other.read_bytes()


@contextlib.contextmanager
def kept(path):
    """A host's way of storing, which is killed on leaving unless the keeper has been closed."""
    resume(journal := Journal(path))
    yield (writer := SessionWriter(journal, Mock()))
    writer._copy.close()
    journal.lock.release()


def commit(writer, first, last):
    for n in range(first, last + 1):
        writer.store([codec.encode_batch([Pair({"n": n}, "Wait")])])


@pytest.mark.parametrize("packed", [False, True])
def test_a_killed_hosts_session_that_went_on_elsewhere_is_not_rescued(path, tmp_path, data_folder, monkeypatch, packed):
    with kept(path) as writer:
        commit(writer, 1, 5)
    with monkeypatch.context() as other_machine:
        other_machine.setenv("MIMIC_DATA_DIR", str(tmp_path / "other data"))
        with kept(path) as writer:
            commit(writer, 6, 8)
            assert not packed or writer.close() == []
    assert Session.open(path).notices == [] and numbers(path) == up_to(8)
    assert not list(data_folder.rglob("*.mimic"))


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize("has_own_changes", [False, True])
def test_a_copy_from_the_middle_of_an_earlier_run(path, tmp_path, mishaps, killed, has_own_changes):
    with kept(path) as writer:
        commit(writer, 1, 3)
        mishaps.take_copy(path)
        commit(writer, 4, 5)
        writer.close()
    if has_own_changes:
        with Session.open(mishaps.stale) as elsewhere:
            elsewhere.add_pair({"n": -1}, "Wait")
    with kept(path) as writer:
        commit(writer, 6, 8 if killed else 7)
        mishaps.write_over(path)
        if not killed:
            commit(writer, 8, 8)
            writer.close()
    rescued = named_in(" ".join(Session.open(path).notices))
    expected = [[1, 2, 3, -1], up_to(8)] if has_own_changes else [up_to(8)]
    assert [numbers(file) for file in (path, *rescued)] == expected


@pytest.mark.parametrize("maker", ["import", "window", "salvage"])
def test_a_new_session_under_a_killed_hosts_name_has_none_of_its_pairs(path, tmp_path, mishaps, maker):
    with kept(path) as writer:
        commit(writer, 1, 5)
    mishaps.move(path)
    log = write_log(tmp_path / "play.jsonl", play(1))
    if maker == "import":
        said = run("import", log, path).stderr
    elif maker == "window":
        with Session() as session:
            session.import_log(log)
            session.store_at(path)
            session.store()
        said = " ".join(session.notices)
    else:
        salvage(mishaps.other, path)
        said = " ".join(Session.open(path).notices)
    (rescued,) = named_in(said)
    assert Session.open(path).history.pair_count == 1 and numbers(rescued) == up_to(5)


def test_serving_a_killed_hosts_missing_session_carries_on_in_place(path, mishaps):
    with kept(path) as writer:
        commit(writer, 1, 5)
    mishaps.move(path)
    with serving(path, "--preset", "paper") as host, Wire(host.port) as wire:
        assert wire.sync()["pairs"] == 5
    assert Session.open(path).notices == []


def test_the_data_folder_may_go_with_the_session(host, wire, path, tmp_path, data_folder):
    wire.hello()
    store(wire, 1, 10)
    wire.sync()
    shutil.rmtree(data_folder)
    shutil.rmtree(path.parent)
    store(wire, 11, 20)
    assert wire.sync()["pairs"] == 20 and in_a_plain_copy(path, tmp_path) == up_to(20)


def test_without_a_recovery_copy_the_host_says_so_and_acknowledges_only_what_the_file_holds(
    path, tmp_path, data_folder
):
    data_folder.write_text("A file is in the folder's way.")
    with serving(path) as host, Wire(host.port) as wire:
        wire.hello()
        store(wire, 1, 10)
        assert wire.sync()["pairs"] == 10 and "No recovery copy" in host.call("status")["problems"][0]
        path.rename(tmp_path / "aside")
        wire.send(pair(11, seq=11))
        assert "Put it back" in (reply := wire.read())["message"] and reply["code"] == "not_saved"
        (tmp_path / "aside").rename(path)
        wire.acked(11)
    assert numbers(path) == up_to(11)


def test_a_copy_that_is_written_over_the_file_during_a_commit_is_noticed(path, tmp_path, monkeypatch):
    """The commit's own pages are then sound, and those before it are holes."""
    monkeypatch.setattr("mimica.host.session_writer.CHECK_EVERY", 0)
    with contextlib.closing(Journal(path)) as journal:
        resume(journal)
        writer = SessionWriter(journal, said := Mock())
        for n in range(1, 101):
            writer.store([codec.encode_batch([Pair({"n": n, "note": "x" * 500}, "Wait")])])
        with path.open("rb+") as file:
            file.seek(-2 * 4096, os.SEEK_END)
            file.write(bytes(4096))
        writer.store([codec.encode_batch([Pair({"n": 101}, "Wait")])])
        assert "was damaged" in said.call_args[0][0] and in_a_plain_copy(path, tmp_path) == up_to(101)
        writer.close()


class Walk:
    """A game plays without a pause, while things are done to its host and its session."""

    def __init__(self, path):
        self.path, self.game, self.host = path, PacedGame(), None

    def start(self):
        self.host = Served(self.path, ())
        self.wire = Wire(self.host.port)
        self.game.greet(self.wire)
        self.playing = threading.Thread(target=self.game.play, args=(self.wire,))
        self.playing.start()

    def wait_for_acks(self):
        """Until a line that is sent from now on is acknowledged."""
        sent = self.game.sent
        eventually(lambda: self.game.acked > sent + 3)
        if host_of(self.path) is None:
            self.follow()

    def follow(self):
        """To wherever the messages say that the session is."""
        while rescued := named_in(" ".join(self.notices())):
            self.path = rescued[-1]

    def notices(self):
        try:
            return Session.open(self.path).notices
        except MimicError as error:
            if not named_in(str(error)):
                raise
            return [str(error)]

    def end(self):
        self.host.process.wait()
        self.playing.join()
        self.wire.close()
        self.host.process.stdout.close()
        assert "Traceback" not in self.host.said, self.host.said

    def check(self):
        self.follow()
        session, acked = Session.open(self.path), up_to(self.game.acked)
        pairs = [seq for seq in acked if not self.game.is_verdict(seq)]
        verdicts = list(filter(self.game.is_verdict, acked))
        assert numbers(self.path)[: len(pairs)] == pairs
        assert [verdict.state["n"] for verdict in session.verdicts][: len(verdicts)] == verdicts


class PacedGame(ResendingGame):
    @staticmethod
    def is_verdict(seq):
        return seq % 2000 == 50

    def line(self, seq):
        time.sleep(0.002)
        return super().line(seq)


def test_random_moves_replacements_and_kills_lose_no_acknowledged_line(path, mishaps):
    rng, walk, done = random.Random(SEED), Walk(path), Counter()
    walk.start()
    try:
        mishaps.take_copy(path)
        for _ in range(STEPS):
            walk.wait_for_acks()
            if rng.random() < 0.5:
                mishaps.take_copy(walk.path)
            time.sleep(rng.uniform(0, 0.1))
            names = rng.choices([*Mishaps.HARMLESS, "put_another"], k=rng.choice([1, 1, 2]))
            ending = rng.choice(["none", "none", "none", "kill after", "kill before", "stop"])
            if ending == "kill before":
                walk.host.kill()
            for name in names:
                # A rescued file's folder is Mimic's own, and holds the only word of where the session went.
                with contextlib.suppress(FileNotFoundError):
                    getattr(mishaps, "delete" if name == "delete_folder" and walk.path != path else name)(walk.path)
                time.sleep(rng.choice([0, 0, 0.01, 0.15]))
            done.update([*names, ending])
            if ending != "none":
                walk.host.process.send_signal(signal.SIGTERM if ending == "stop" else signal.SIGKILL)
                walk.end()
                walk.check()
                if walk.path != path:
                    # As a designer would, put the rescued session back in its place.
                    path.parent.mkdir(exist_ok=True)
                    walk.path = walk.path.replace(path)
                    shutil.rmtree(Path(os.environ["MIMIC_DATA_DIR"], "rescued"))
                    done["rescued"] += 1
                walk.start()
        walk.wait_for_acks()
    finally:
        walk.host.kill()
        walk.end()
    walk.check()
    assert not walk.game.errors and len(set(stored := numbers(walk.path))) == len(stored)
    print(f"{STEPS} steps, {walk.game.acked} lines acknowledged: {dict(done)}")
