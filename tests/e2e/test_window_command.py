import os
import struct
import subprocess
import sys

import pytest

from mimic_gui import system
from mimica import MimicError, Session
from tests.made import play, write_log
from tests.shared import small_log


def mimic_gui(*arguments, cwd):
    unplugged = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    command = [sys.executable, "-m", "mimic_gui.app", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=unplugged, cwd=cwd, timeout=120)


def size_of(png):
    return struct.unpack(">II", png.read_bytes()[16:24])


def test_screenshots_need_no_display_and_store_nothing(tmp_path, data_folder):
    (tmp_path / "moves.csv").write_text("hp,move\n1,Heal\n9,Wait\n")
    for arguments in (
        ["--screenshot", "start.png"],
        [small_log(), "--at", 400, "--screenshot", "sample.png"],
        ["moves.csv", "--size", "1280x720", "--screenshot", "unasked.png"],
    ):
        result = mimic_gui(*arguments, cwd=tmp_path)
        assert (result.returncode, result.stderr) == (0, "")
    assert size_of(tmp_path / "start.png") == size_of(tmp_path / "sample.png") == (1440, 900)
    assert size_of(tmp_path / "unasked.png") == (1280, 720)
    assert (tmp_path / "sample.png").stat().st_size > 2 * (tmp_path / "start.png").stat().st_size
    assert not data_folder.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv"], "There is no file"),
        (["play.jsonl", "--ignore", "glod"], "Did you mean “gold”?"),
        (["play.jsonl", "--at", 40], "0 to 39"),
        (["--at", 3], "need a SOURCE"),
    ],
)
def test_bad_input_gets_a_message_and_no_picture(tmp_path, arguments, cause):
    write_log(tmp_path / "play.jsonl", play(40))
    result = mimic_gui(*arguments, "--screenshot", "shot.png", cwd=tmp_path)
    assert result.returncode == 2 and cause in result.stderr and "Traceback" not in result.stderr
    assert not (tmp_path / "shot.png").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_says_what_to_do(tmp_path):
    result = mimic_gui(cwd=tmp_path)
    assert result.returncode == 2 and ("no display" in result.stderr or "apt install" in result.stderr)


@pytest.mark.parametrize(
    ("library", "package"),
    [
        ("libEGL.so.1", "libegl1"),
        ("libxcb-cursor.so.0", "libxcb-cursor0"),
        ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
        ("libdbus-1.so.3", "libdbus-1-3"),
        ("libglib-2.0.so.0", "libglib2.0-0"),
    ],
)
def test_a_missing_library_names_its_package(monkeypatch, library, package):
    def fail(name):
        raise ImportError(f"{library}: cannot open shared object file: No such file or directory")

    with monkeypatch.context() as patch, pytest.raises(MimicError, match=f"apt install {package}"):
        patch.setattr(system.importlib, "import_module", fail)
        system.require_qt()


def test_a_screenshot_never_changes_a_session(tmp_path):
    with Session.open(path := tmp_path / "play.mimic", create=True) as session:
        session.import_log(write_log(tmp_path / "play.jsonl", play(40)))
    before = path.read_bytes()
    assert mimic_gui(path, "--ignore", "gold", "--screenshot", "shot.png", cwd=tmp_path).returncode == 0
    assert path.read_bytes() == before


def test_a_screenshot_of_a_followed_log_waits_for_its_pairs_and_stops_the_host(tmp_path):
    log = write_log(tmp_path / "play.jsonl", play(40))
    result = mimic_gui("live.mimic", "--follow", log, "--screenshot", "live.png", cwd=tmp_path)
    assert result.returncode == 0 and result.stdout.startswith("listening on 127.0.0.1:")
    session = Session.open(tmp_path / "live.mimic")
    assert session.host is None and session.history.pair_count > 0 and size_of(tmp_path / "live.png") == (1440, 900)
