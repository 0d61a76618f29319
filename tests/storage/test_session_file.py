"""The session file under copies, kills, full disks, rival writers and damage, with real files and processes."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from unittest.mock import Mock

import pytest

from mimica import MimicError, Session
from mimica.data.events import DRAFT, LogImported, Merge, Rule
from mimica.data.play_events import DIGEST, Receipt, Scene
from mimica.host.resume import ResumeState
from mimica.storage import DamagedSession, Journal, codec, salvage
from mimica.storage.database import FORMAT_VERSION
from tests.made import HURT, RICH, answers, play, session_of, table_of, write_log

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and limits")


@pytest.fixture
def path(tmp_path):
    """A closed session of 60 pairs and one verdict."""
    path = tmp_path / "s.mimic"
    with Session.open(path, create=True) as session:
        session.import_log(write_log(tmp_path / "play.jsonl", play(60)))
        session.reject(HURT, "Heal", instead="Wait")
    return path


@contextlib.contextmanager
def child(code, *arguments):
    """Another process, with `path` as its first argument. It is killed on leaving."""
    script = "import os, sys\nfrom mimica import *\npath = sys.argv[1]\n" + textwrap.dedent(code)
    command = [sys.executable, "-u", "-c", script, *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def printed_by(code, *arguments):
    with child(code, *arguments) as process:
        output = process.communicate(timeout=120)[0]
        assert process.returncode == 0
        return output.splitlines()


def sql(path, statement):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def held(path):
    session = Session.open(path)
    return session.summary().pairs, len(session.verdicts)


WRITE_AND_WAIT = """
    session = Session.open(path)
    for n in range(40):
        session.add_pair({"health": n}, "Wait")
    session.approve({"health": 1}, "Wait")
    print("stored")
    sys.stdin.read()
"""


def test_the_file_alone_is_whole_while_open_and_after_a_kill(path, tmp_path):
    with child(WRITE_AND_WAIT, path) as writer:
        assert writer.stdout.readline() == "stored\n"
        shutil.copy(path, tmp_path / "live.mimic")
        Session.open(path).save_copy(tmp_path / "saved.mimic")
    shutil.copy(path, tmp_path / "killed.mimic")
    assert {held(tmp_path / f"{name}.mimic") for name in ("live", "saved", "killed", "s")} == {(100, 2)}
    with Session.open(path) as session:
        session.undo()
    assert held(path) == (100, 1)


def test_a_kill_in_mid_flow_loses_no_pair_that_was_accepted(path):
    code = """
        session = Session.open(path)
        for n in range(10**9):
            session.add_pair({"health": n}, "Wait")
            print(n)
    """
    with child(code, path) as writer:
        for _ in range(50):
            last = int(writer.stdout.readline())
    health = Session.open(path).companion.recorded.by_name["health"].data[60:].tolist()
    assert len(health) > last and health == list(range(len(health)))


def test_a_second_writer_is_refused_and_then_catches_up(path, monkeypatch):
    monkeypatch.setattr("mimica.storage.lock.LOCK_PATIENCE", 0.05)
    with Session.open(path) as session:
        with child(WRITE_AND_WAIT, path) as writer:
            assert writer.stdout.readline() == "stored\n"
            with pytest.raises(MimicError, match="another Mimic"):
                session.approve(RICH, "Heal")
            assert len(session.verdicts) == 1
        assert session.approve(RICH, "Heal").id == 3
        assert session.summary().pairs == 100
    assert held(path) == (100, 3)


def test_racing_imports_store_a_log_once(tmp_path):
    code = """
        import mimica.storage.lock
        mimica.storage.lock.LOCK_PATIENCE = 60
        print("ready")
        sys.stdin.readline()
        with Session.open(path, create=True) as session:
            session.import_log(sys.argv[2])
            session.approve({"health": 1}, "Wait")
    """
    path, log = tmp_path / "new.mimic", write_log(tmp_path / "play.jsonl", play(60))
    with child(code, path, log) as one, child(code, path, log) as other:
        assert one.stdout.readline() == other.stdout.readline() == "ready\n"
        one.stdin.close()
        other.stdin.close()
        assert (one.wait(120), other.wait(120)) == (0, 0)
    assert held(path) == (60, 2)


@posix_only
def test_a_read_only_folder_opens_and_refuses_changes(path):
    code = """
        import encodings.utf_8_sig, numpy.ma
        Session.open(sys.argv[2]).classify({})  # Load every module while they can still be read.
        if os.getuid() == 0:
            os.setuid(65534)
        for name in ("closed", "copied", "killed"):
            with Session.open(f"{path}/{name}.mimic") as session:
                try:
                    session.undo()
                except MimicError as error:
                    print(session.summary().pairs, len(session.verdicts), str(error)[:9])
    """
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(path, f"{folder}/closed.mimic")
        shutil.copy(path, f"{folder}/killed.mimic")
        with child(WRITE_AND_WAIT, f"{folder}/killed.mimic") as writer:
            assert writer.stdout.readline() == "stored\n"
            shutil.copy(f"{folder}/killed.mimic", f"{folder}/copied.mimic")
        for file in Path(folder).iterdir():
            file.chmod(0o444)
        os.chmod(folder, 0o555)
        assert printed_by(code, folder, path) == ["60 1 Not saved", "100 2 Not saved", "100 2 Not saved"]


@posix_only
def test_a_full_disk_is_reported_and_nothing_accepted_is_lost(path):
    code = """
        import resource
        session = Session.open(path)
        _, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, hard))
        try:
            for accepted in range(1000):
                session.add_pair({"note": os.urandom(1000).hex()}, "Wait")
        except MimicError as error:
            print(error)
        print(accepted, session.summary().pairs)
        try:
            session.approve({"note": "x" * 200_000}, "Wait")
        except MimicError:
            print(len(session.verdicts))
        resource.setrlimit(resource.RLIMIT_FSIZE, (hard, hard))
        session.add_pair({"note": "room again"}, "Wait")
        os._exit(0)
    """
    message, counts, verdicts = printed_by(code, path)
    accepted, shown = map(int, counts.split())
    assert "Not saved" in message and "disk space" in message
    assert accepted > 0 and (shown, verdicts) == (60 + accepted, "1")
    assert held(path) == (shown + 1, 1)


@pytest.mark.parametrize("written", [False, True])
def test_a_deleted_file_can_be_copied_from_memory_and_is_written_again_at_the_next_change(path, tmp_path, written):
    with Session.open(path) as session:
        if written:
            session.approve(RICH, "Heal")
        path.unlink()
        session.save_copy(tmp_path / "copy.mimic")
        session.approve(HURT, "Build")
        assert session.notices == [
            "s.mimic was moved or deleted, so Mimic wrote it again with everything that was saved."
        ]
    assert held(tmp_path / "copy.mimic") == (60, 1 + written) and held(path) == (60, 2 + written)
    assert answers(Session.open(path)) == answers(session)
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("then", ["change", "close", "look"])
@pytest.mark.parametrize("replace", [shutil.copy, os.replace])
def test_changes_outlast_a_stale_copy_of_the_file(path, tmp_path, replace, then):
    stale = shutil.copy(path, tmp_path / "stale.mimic")
    with Session.open(path) as session:
        session.approve(RICH, "Heal")
        if then == "look":
            session.close()  # As the window does between changes.
        replace(stale, path)
        if then == "change":
            session.approve(HURT, "Build")
        elif then == "look":
            session.catch_up()
    assert held(path) == (60, 2 + (then == "change")) and "earlier copy" in session.notices[0]


def test_changes_go_to_a_rescued_file_when_a_copy_with_other_changes_takes_the_place(path, tmp_path):
    with Session.open(other := shutil.copy(path, tmp_path / "other.mimic")) as elsewhere:
        elsewhere.undo()
    with Session.open(path) as session:
        session.approve(RICH, "Heal")
        shutil.copy(other, path)
        session.approve(HURT, "Build")
    assert path.read_bytes() == other.read_bytes() and held(session.path) == (60, 3)
    assert str(session.path) in session.notices[0] and Session.open(path).notices == session.notices


def test_a_copy_from_before_packing_is_known_as_an_earlier_one(path, tmp_path):
    with Session.open(path) as session:
        session.add_pair(RICH, "Build")
        stale = shutil.copy(path, tmp_path / "stale.mimic")
        session.add_pair(RICH, "Build")
    # The second time, the file has been written again from memory.
    for verdicts in (2, 3):
        with Session.open(path) as session:
            session.approve(RICH | {"gold": verdicts}, "Heal")
            shutil.copy(stale, path)
        assert held(path) == (62, verdicts) and session.path == path and "earlier copy" in session.notices[0]


def test_a_change_that_another_writer_has_packed_is_not_taken_for_lost(path):
    first = Session.open(path)
    first.add_pair(RICH, "Build")
    Path(f"{path}.lock").unlink()
    with Session.open(path) as second:
        second.add_pair(RICH, "Build")
    with first:
        first.add_pair(RICH, "Build")
    assert held(path) == (63, 1) and first.notices == []


def test_a_reader_gets_past_a_row_that_holds_no_event(path, monkeypatch):
    monkeypatch.setattr("mimica.storage.database.BATCH_BYTES", 1)
    reader = Session.open(path)
    with Session.open(path) as session:
        session.add_pair(RICH, "Build")
    assert reader.catch_up() and reader.history.pair_count == 61


def test_adding_a_pair_opens_the_database_once(path, monkeypatch):
    with Session.open(path) as session:
        session.add_pair(RICH, "Build")
        monkeypatch.setattr(sqlite3, "connect", connect := Mock(wraps=sqlite3.connect))
        for _ in range(5):
            session.add_pair(RICH, "Build")
        assert connect.call_count == 5


def test_a_stale_copy_with_the_same_size_and_time_is_noticed_before_a_change(path):
    with Session.open(path) as session:
        session.add_pair(RICH, "Build")
        stale = path.read_bytes()
        session.add_pair(RICH, "Build")
        written = path.stat()
        path.write_bytes(stale)
        os.utime(path, ns=(written.st_atime_ns, written.st_mtime_ns))
        assert path.stat().st_size == written.st_size
        session.add_pair(RICH, "Build")
    assert held(path) == (63, 1)


KILLED_IN_A_COMMIT = """
    import sqlite3
    db = sqlite3.connect(path, isolation_level=None)
    db.executescript("PRAGMA journal_mode={mode}; PRAGMA cache_size=1; BEGIN; UPDATE events SET time = 1")
    db.execute("INSERT INTO events VALUES (99, 1, 'x', 0, zeroblob(500000))")
    db.execute("{ending}")
    os._exit(0)
"""


def test_a_commit_that_a_kill_cut_off_is_rolled_back(path):
    before = path.read_bytes()
    printed_by(KILLED_IN_A_COMMIT.format(mode="DELETE", ending="SELECT 1"), path)
    assert path.read_bytes() != before
    assert held(path) == (60, 1) and path.read_bytes() == before


@pytest.mark.parametrize(("mode", "ending", "left"), [("DELETE", "SELECT 1", "-journal"), ("WAL", "COMMIT", "-wal")])
def test_what_a_killed_writer_left_is_not_applied_to_another_file(path, tmp_path, mode, ending, left):
    session_of(play(5000, seed=1)).save_copy(other := tmp_path / "other.mimic")
    printed_by(KILLED_IN_A_COMMIT.format(mode=mode, ending=ending), path)
    assert Path(f"{path}{left}").stat().st_size
    shutil.copy(other, path)
    assert held(path) == (5000, 0) and path.read_bytes() == other.read_bytes()


def test_a_replaced_file_is_read_again_before_it_is_written(path, tmp_path):
    with Session.open(tmp_path / "other.mimic", create=True) as other:
        other.import_log(write_log(tmp_path / "other.jsonl", play(7)))
        other.approve(HURT, "Heal")
    with Session.open(path) as session:
        shutil.copy(tmp_path / "other.mimic", path)
        session.approve(RICH, "Heal")
        assert answers(session) == answers(Session.open(path))


def test_a_copy_replaces_neither_its_source_nor_an_open_session(path):
    with Session.open(path) as session:
        session.approve(RICH, "Heal")
        with pytest.raises(MimicError, match="source itself"):
            session.save_copy(path)
        with pytest.raises(MimicError, match="is open"):
            session_of(play(3)).save_copy(path)
    assert held(path) == (60, 2)


def test_text_that_cannot_be_stored_is_not_shown_as_saved(path):
    with Session.open(path) as session:
        with pytest.raises(MimicError, match="Not saved"):
            session.add_pair({"name": "\udcff"}, "Wait")
        assert session.summary().pairs == held(path)[0] == 60


def test_compaction_keeps_the_model(tmp_path, monkeypatch):
    monkeypatch.setattr(codec, "CHUNK_PAIRS", 16)
    late = [(HURT | {"gold": "lots", "boss": True}, "Flee"), ({"boss": None}, "Wait")]
    with Session.open(tmp_path / "s.mimic", create=True) as session:
        session_of(play(50), session).approve(RICH, "Heal")
        session_of(play(20, seed=1) + late, session).add_pair(RICH, "Untrained")
    reopened = Session.open(tmp_path / "s.mimic")
    assert sql(reopened.path, "SELECT count(*) FROM events WHERE type LIKE 'pair%'") == [(4 + 2 + 1,)]
    assert sql(reopened.path, "PRAGMA journal_mode") == [("delete",)]
    assert (answers(reopened), reopened.summary().as_json()) == (answers(session), session.summary().as_json())


def test_a_file_cut_at_any_length_is_refused_and_salvage_keeps_a_sound_start(tmp_path, monkeypatch):
    monkeypatch.setitem(salvage.__globals__, "GIVE_UP_AFTER", 500)
    whole = tmp_path / "whole.mimic"
    with Session.open(whole, create=True) as session:
        for seed in range(6):
            session.import_log(write_log(tmp_path / "play.jsonl", play(500, seed)))
            session.approve(HURT | {"gold": seed}, "Wait")
    data, health = whole.read_bytes(), session.companion.recorded.by_name["health"].data.tolist()
    rescued = []
    for length in sorted({0, 1, 15, 16, 99, 100, len(data) - 1, *range(2048, len(data), 2048)}):
        cut, target = tmp_path / f"cut-{length}.mimic", tmp_path / f"rescued-{length}.mimic"
        cut.write_bytes(data[:length])
        with pytest.raises(MimicError, match="mimica salvage" if length >= 16 else "empty|not a Mimic session"):
            Session.open(cut)
        try:
            salvage(cut, target)
        except MimicError:
            assert not target.exists() and length < len(data) / 2
        else:
            saved = Session.open(target)
            rescued.append(saved.summary().pairs)
            if rescued[-1]:
                assert saved.companion.recorded.by_name["health"].data.tolist() == health[: rescued[-1]]
                assert saved.classify(RICH) == "Build"
        assert cut.read_bytes() == data[:length]
    assert rescued == sorted(rescued) and rescued[-1] >= 2500


@pytest.mark.parametrize(("lost", "left"), [("verdict", (60, 0)), ("imported", (60, 1)), ("pairs", (0, 1))])
def test_one_corrupt_event_is_noticed_and_the_rest_salvaged(path, tmp_path, lost, left):
    sql(path, f"UPDATE events SET body = zeroblob(length(body)) WHERE type = '{lost}'")
    with pytest.raises(DamagedSession, match="fails its check"):
        Session.open(path)
    salvage(path, tmp_path / "new.mimic")
    assert held(tmp_path / "new.mimic") == left
    assert Session.open(tmp_path / "new.mimic").classify(RICH) == ("Build" if left[0] else "Wait")
    with pytest.raises(MimicError, match="already exists"):
        salvage(path, tmp_path / "new.mimic")


def test_salvage_keeps_no_receipt_for_pairs_that_it_lost(path, tmp_path):
    with contextlib.closing(Journal(path)) as journal:
        journal.read_into(list)
        journal.claim()
        pairs = table_of(play(5))
        journal.append_rows([codec.encode(pairs), codec.encode_packed([Receipt("game", 1, bytes(5 * DIGEST))])])
    sql(path, "UPDATE events SET checksum = 0 WHERE id = (SELECT max(id) - 1 FROM events)")
    salvage(path, tmp_path / "new.mimic")
    with contextlib.closing(Journal(tmp_path / "new.mimic")) as journal:
        assert not any(isinstance(event, Receipt) for event in journal.read_into(list))


def test_a_log_can_be_imported_again_after_salvage_lost_its_pairs(path, tmp_path):
    with Session.open(path) as session:
        session.import_log(write_log(tmp_path / "play.jsonl", play(65)))
    sql(path, "UPDATE events SET checksum = 0 WHERE id = 1")
    salvage(path, tmp_path / "new.mimic")
    with Session.open(tmp_path / "new.mimic") as session:
        assert "60 pairs of play.jsonl could not be rescued" in session.summary().warnings[0]
        session.import_log(tmp_path / "play.jsonl")
    assert held(tmp_path / "new.mimic") == (5 + 65, 1)


def test_removing_a_log_that_came_after_a_salvaged_one_leaves_the_rest(tmp_path):
    session = Session()
    session.history.apply([LogImported("lost.jsonl", 1, "", 1, 0, ("action",), (), (), ())])
    for name, size in (("a", 20), ("b", 30)):
        session.import_log(write_log(tmp_path / f"{name}.jsonl", play(size, size)))
    session.remove_log("a.jsonl")
    assert session.history.pair_count == 30


def test_merged_teaching_that_is_not_stored_yet_is_not_dropped_for_another_writers_file(tmp_path):
    log, ours = write_log(tmp_path / "play.jsonl", play(20)), Session()
    ours.import_log(log)
    ours.apply_all([Merge(DRAFT, "theirs.jsonl", (Rule(DRAFT, "never", "Build"),))])
    ours.store_at(tmp_path / "s.mimic")
    with Session.open(tmp_path / "s.mimic", create=True) as other:
        other.import_log(log)
    with pytest.raises(MimicError, match="already holds another session"):
        ours.claim()
    assert len(ours.rules) == 1


@pytest.mark.parametrize("killed", [False, True])
def test_a_newer_format_is_never_written_to(path, tmp_path, killed):
    opened_before = Session.open(path)
    code = f"""
        import sqlite3
        db = sqlite3.connect(path, isolation_level=None)
        db.execute("PRAGMA journal_mode={"WAL" if killed else "DELETE"}")
        db.execute("PRAGMA user_version={FORMAT_VERSION + 1}")
        os._exit(0)
    """
    printed_by(code, path)
    data = path.read_bytes()
    for attempt in (lambda: Session.open(path, create=True), opened_before.undo, lambda: salvage(path, tmp_path / "n")):
        with pytest.raises(MimicError, match="newer version"):
            attempt()
    opened_before.close()
    assert path.read_bytes() == data


def test_another_programs_database_is_left_alone(tmp_path):
    path = tmp_path / "theirs.mimic"
    sql(path, "CREATE TABLE scores (n)")
    data = path.read_bytes()
    with pytest.raises(MimicError, match="not a Mimic session"):
        Session.open(path, create=True)
    assert path.read_bytes() == data


def test_receipts_that_were_lost_do_not_shift_those_that_are_rescued(tmp_path):
    path, past = tmp_path / "s.mimic", ResumeState()
    with contextlib.closing(Journal(path)) as journal:
        journal.claim()
        journal.append([Receipt("a", seq, bytes([seq] * 4)) for seq in (1, 2, 3)])
    sql(path, "UPDATE events SET checksum = 0 WHERE id = 2")
    salvage(path, tmp_path / "new.mimic")
    for event in Journal(tmp_path / "new.mimic").read():
        past.apply(event)
    assert past.receipts["a"].acked == 3 and not past.receipts["a"].is_new(3, bytes([3] * 4))


def test_a_session_that_began_in_memory_shows_the_pictures_that_another_writer_stores(tmp_path):
    session = session_of(play(5))
    session.store_at(path := tmp_path / "s.mimic")
    with session:
        session.add_rule("never", "Heal")
    with Session.open(path) as other:
        other.claim()
        other.append([Scene(5, 0.0, image=b"picture")])
    assert session.catch_up() and session.history.scenes.image_of(0) == b"picture"
