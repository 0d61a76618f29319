"""What Windows and macOS need, as far as it shows on any system."""

import contextlib
import os
import sqlite3
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import pytest

from mimica import MimicError
from mimica.util.files import atomic_write, delete, file_stem, sqlite_uri
from tests.live import eventually, serving
from tests.shared import small_log


@pytest.mark.skipif(os.name != "posix", reason="the share's whole path stands here as one file's name")
def test_sqlite_opens_a_network_share_and_any_odd_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in (PureWindowsPath(r"\\studio\team\boss.mimic"), tmp_path / "50% #1 é?mode=ro.mimic"):
        with contextlib.closing(sqlite3.connect(sqlite_uri(path, "mode=rwc"), uri=True)) as db:
            db.execute("CREATE TABLE events (id)")
        assert os.path.getsize(path)


@pytest.mark.parametrize(
    ("title", "stem"),
    [("Aux", "Aux-"), ("con. or pro", "con-. or pro"), ("Console", "Console"), ('Why: "a/b"? ', "Why- -a-b")],
)
def test_a_title_becomes_a_name_that_windows_takes(title, stem):
    assert file_stem(title) == stem


def in_use(monkeypatch, method, times):
    """As Windows answers while another program has the file open."""
    real, refusals = getattr(Path, method), iter(range(times))

    def refuse(*arguments, **options):
        if next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        return real(*arguments, **options)

    monkeypatch.setattr(Path, method, refuse)


def test_a_file_that_is_read_for_a_moment_is_still_replaced_and_deleted(tmp_path, monkeypatch):
    (target := tmp_path / "pairs.csv").write_bytes(b"old")
    in_use(monkeypatch, "replace", 2)
    with atomic_write(target) as partial:
        partial.write_bytes(b"new")
    assert target.read_bytes() == b"new"
    in_use(monkeypatch, "unlink", 2)
    delete(target)
    assert not target.exists()


def test_a_file_that_a_spreadsheet_keeps_open_is_left_as_it_was(tmp_path, monkeypatch):
    (target := tmp_path / "pairs.csv").write_bytes(b"old")
    in_use(monkeypatch, "replace", 100)
    with pytest.raises(MimicError, match="Close it in any other program"), atomic_write(target) as partial:
        partial.write_bytes(b"new")
    assert list(tmp_path.iterdir()) == [target] and target.read_bytes() == b"old"


def test_a_game_hears_its_parent_and_leaves_standard_input_free():
    game = """if True:
        import os, stat, threading
        from mimic_gui.process import listen_to_parent
        listen_to_parent(lambda _: print("summoned"), (dismissed := threading.Event()).set)
        assert not stat.S_ISFIFO(os.fstat(0).st_mode)
        dismissed.wait()
    """
    result = subprocess.run([sys.executable, "-c", game], input=b"\n", capture_output=True, timeout=60)
    assert (result.stdout.strip(), result.stderr) == (b"summoned", b"")


@pytest.mark.parametrize(
    ("module", "arguments"),
    [("mimica.cli", ["explain", str(small_log()), "--at", "400"]), ("mimic_gui.app", ["--help"])],
)
def test_output_to_a_file_in_a_windows_code_page(module, arguments):
    command = [sys.executable, "-c", f"from {module} import main; main()", *arguments]
    result = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, timeout=120)
    assert (result.returncode, result.stderr) == (0, b"") and result.stdout


def test_a_host_reports_in_the_encoding_of_its_other_output(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    with serving(tmp_path / "live.mimic", "--follow", tmp_path / "é.csv") as host:
        eventually(lambda: r"waiting for \xe9.csv" in host.said)
