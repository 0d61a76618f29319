"""An export is written whole or not at all, and never over what it was made from."""

import errno
import gzip
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mimica import Session
from mimica.data.play_events import FollowPosition
from mimica.export import export, lines, protected_files
from mimica.util.errors import Cancelled, MimicError
from tests.e2e.test_cli import mimica  # noqa: F401
from tests.export.checks import FORMATS
from tests.made import HURT, play, session_of, write_log

posix = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX links, modes or limits")


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("mishap", [KeyboardInterrupt(), Cancelled(), OSError(errno.ENOSPC, "No space left")])
def test_a_failure_halfway_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, suffix, mishap):
    monkeypatch.setattr(lines, "MOST_ROWS", 10)
    (target := tmp_path / f"out{suffix}").write_text("old")

    def fail(stage, done):
        if done >= 0.5:
            assert len(files_in(tmp_path)) == 2
            raise mishap

    with pytest.raises(MimicError if isinstance(mishap, OSError) else type(mishap)):
        export(session_of(play(40)).companion, target, progress=fail)
    assert files_in(tmp_path) == {target: b"old"}


@posix
def test_a_disk_that_fills_is_reported(tmp_path):
    log, target = write_log(tmp_path / "play.jsonl", play(400)), tmp_path / "out.csv"
    target.write_text("old")
    before = files_in(tmp_path)
    limited = (
        "import resource; from mimica.cli import main; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)); main()"
    )
    command = [sys.executable, "-B", "-c", limited, "export", log, "--to", target]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2 and "Free some space" in done.stderr and files_in(tmp_path) == before


@posix
def test_no_source_is_written_over_by_any_name(mimica, tmp_path):  # noqa: F811
    Path("far").mkdir()
    for seed, name in enumerate(["moved", "grown", "packed", "sampled"], 1):
        log = write_log(Path("far", f"{name}.jsonl"), play(200, seed))
        if name == "packed":
            log.write_bytes(gzip.compress(log.read_bytes()))
        assert mimica("import", log, "s.mimic", *["--sample", 50] * (name == "sampled")).code == 0
    Path("far/moved.jsonl").rename("far/renamed.csv")
    with Path("far/grown.jsonl").open("a") as file:
        file.write('{"state": {}, "action": "Wait"}\n')
    write_log(Path("play.jsonl"), play(5, 9))  # The game's next run.
    shutil.copy("s.mimic", "other.csv")
    Path("hard.csv").hardlink_to("s.mimic")
    Path("way").symlink_to("far")
    links = {"soft.csv": "s.mimic", "wal.csv": "s.mimic-wal", "lock.csv": "s.mimic.lock", "log.csv": "ask.jsonl"}
    for name, to in links.items():
        Path(name).symlink_to(to)
    logs = [*Path("far").iterdir(), "way/grown.jsonl", "play.jsonl"]
    refused = [("s.mimic", target) for target in (*logs, "hard.csv", "soft.csv", "wal.csv", "lock.csv")]
    refused += [("ask.jsonl", target) for target in ("far/../ask.jsonl", tmp_path / "ask.jsonl", "log.csv")]
    refused += [("log.csv", "ask.jsonl"), ("way", "far/grown.jsonl"), ("other.csv", "other.csv")]
    refused += [("play.jsonl", target) for target in ("hard.csv", "soft.csv", "wal.csv", "other.csv")]
    before = files_in(tmp_path)
    for source, target in refused:
        result = mimica("export", source, "--to", target)
        assert result.code == 2 and "source itself" in result.err, (source, target)
    assert files_in(tmp_path) == before and all(Path(name).is_symlink() for name in links)
    assert mimica("export", "s.mimic", "--to", "ask.jsonl").code == 0


def test_a_followed_log_is_a_source(tmp_path):
    session, log = session_of([(HURT, "Heal")]), write_log(tmp_path / "live.jsonl", play(3))
    session.history.apply([FollowPosition(str(log), 0, 0, 0)])
    with pytest.raises(MimicError, match="source itself"):
        export(session.companion, log, sources=protected_files(session, [], log))


@posix
def test_an_earlier_export_is_replaced_and_stays_private(tmp_path):
    (tmp_path / "logs").mkdir()
    with Session.open(tmp_path / "s.mimic", create=True) as session:
        session.import_log(write_log(tmp_path / "logs" / "play.jsonl", play(9)))
    (target := tmp_path / "out.jsonl").touch(0o600)
    for path in (target, target, tmp_path / "play.jsonl"):
        assert export(session.companion, path, sources=protected_files(session, [], path)).counts == {"pairs": 9}
    assert target.stat().st_mode & 0o777 == 0o600 and len(target.read_text().splitlines()) == 9
