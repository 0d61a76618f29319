"""Scenes' pictures stay in the session file, and cost nothing until one is shown."""

import base64
import random
import shutil
import tempfile
import tracemalloc

import pytest

from mimica import Session
from mimica.data.play_events import Entity, Scene
from mimica.session.scenes import Scenes
from mimica.storage import Journal, database, salvage
from tests.live import Wire, linux_only, pair, serving

SIZE = 200_000


def picture(n):
    return b"\x89PNG\r\n\x1a\n" + random.Random(n).randbytes(SIZE)


def show(wire, frames):
    for n in frames:
        wire.send(pair(n, seq=n), {"type": "scene", "t": n, "image": base64.b64encode(picture(n)).decode()})
        wire.acked(n)
    wire.sync()


def written_by(process):
    with open(f"/proc/{process}/io") as counts:
        return int(counts.read().partition("wchar:")[2].split()[0])


@pytest.fixture
def filmed(path):
    """A session of 20 pairs, each with a picture."""
    with Session.open(path, create=True) as session:
        session.add_pair({"n": 0}, "Wait")
    journal = Journal(path)
    list(journal.read())
    journal.claim()
    journal.append(Scene(1, n, image=picture(n)) for n in range(20))
    journal.close()
    return path


@linux_only
def test_pictures_add_nothing_to_the_host_and_are_not_written_again_by_packing(path, tmp_path):
    with serving(path) as host, Wire(host.port) as wire:
        wire.hello()
        show(wire, range(1, 21))
        window, before = Session.open(path), host.peak_megabytes
        show(wire, range(21, 201))
        assert host.peak_megabytes < before + 15
        window.catch_up()
        assert window.history.scenes[199].image == picture(200)
        unpacked = shutil.copy(path, tmp_path / "unpacked.mimic")
    assert window.history.scenes[7].image == picture(8)
    before = written_by("self")
    with Session.open(unpacked) as session:
        session.claim()
    assert written_by("self") - before < 5 * SIZE
    assert "batch" not in {row.type for row in database.rows(unpacked)}
    assert [scene.image for scene in Session.open(unpacked).history.scenes] == list(map(picture, range(1, 201)))


def test_opening_and_copying_in_memory_read_no_picture(filmed):
    tracemalloc.start()
    try:
        detached = Session.open(filmed).detached()
        assert tracemalloc.get_traced_memory()[1] < 5 * SIZE
    finally:
        tracemalloc.stop()
    assert detached.history.scenes[19].image == picture(19)


@pytest.mark.parametrize("way", ["copy", "from memory", "salvage", "stale copy"])
def test_pictures_come_along(filmed, tmp_path, way):
    session, target = Session.open(filmed), tmp_path / "new.mimic"
    if way == "salvage":
        salvage(filmed, target)
    elif way == "stale copy":
        shutil.copy(filmed, target)
        session.approve({"n": 0}, "Heal")
        shutil.copy(target, target := filmed)
        session.close()
        assert Session.open(filmed).verdicts
    else:
        (session if way == "copy" else session.detached()).save_copy(target)
    assert [scene.image for scene in Session.open(target).history.scenes] == list(map(picture, range(20)))


def test_pictures_that_only_a_deleted_file_had_are_said_to_be_lost(filmed):
    with Session.open(filmed) as session:
        filmed.unlink()
        session.approve({"n": 0}, "Heal")
    assert "lacks 20 pictures" in session.notices[-1] and len(Session.open(filmed).history.scenes) == 20


def test_a_damaged_picture_is_left_out_and_the_session_opens(filmed):
    filmed.write_bytes(filmed.read_bytes().replace(picture(3)[5000:5016], bytes(16)))
    scenes = Session.open(filmed).history.scenes
    assert (scenes[3].image, scenes[4].image) == (b"", picture(4))


@linux_only
def test_scenes_stay_in_memory_when_the_temp_folder_is_full(monkeypatch):
    monkeypatch.setattr("mimica.session.scenes.IN_MEMORY", 0)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **options: open("/dev/full", "rb+", **options))  # noqa: SIM115
    scenes, given = Scenes(), [Scene(n, n, (Entity("a", "tower", n, n),), picture(n)) for n in range(3)]
    for scene in given:
        scenes.add(scene)
    assert list(scenes) == given
