"""Which picture a session's moment has."""

import base64
import contextlib
import re
import shutil
from pathlib import Path

import av
import pytest

from mimica import MimicError, Session
from mimica.export.report import write_report
from mimica.pictures.decoding import as_jpeg, decode_image
from mimica.pictures.index import PictureIndex
from mimica.pictures.linking import video_changes
from mimica.pictures.reading import LostVideo, PictureReader
from tests.filmed import film, number_in, numbered, write_csv
from tests.live import Wire, serving


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return film(tmp_path_factory.mktemp("videos") / "capture.mp4", [n / 10 for n in range(250)])


def index_of(session, *opened):
    return PictureIndex(session.timeline(), session.acting(), session.history, opened)


def frames(session, rows, *opened):
    index = index_of(session, *opened)
    with contextlib.closing(PictureReader()) as reader:
        return [number_in(reader.read(index.at(row), 999).pixels) for row in rows]


def filmed(log, video, **choices):
    (session := Session()).import_log(log, **choices)
    session.apply_all(video_changes([video], session.history, None))
    return session


def mark(session, row, seconds):
    session.apply_all([index_of(session).track_at(row).lined_up(row, seconds)])


@pytest.mark.parametrize(
    ("time", "at_first", "marks", "lined_up"),
    [
        pytest.param(lambda n: 2 + n / 5, [20, 78, 80, 138], {30: 10}, [40, 98, 100, 158], id="starts late"),
        pytest.param(lambda n: 900 + n / 5, [0, 58, 60, 118], {0: 1}, [10, 68, 70, 128], id="starts after the end"),
        pytest.param(lambda n: n % 30 / 5, [0, 58, 60, 118], {0: 1, 35: 11}, [10, 68, 100, 158], id="starts again"),
        pytest.param(lambda n: n * 200, [0, 58, 60, 118], {0: 1}, [10, 68, 70, 128], id="milliseconds"),
        pytest.param(lambda n: 99 - n, [0, 29, 30, 59], {}, [0, 29, 30, 59], id="a countdown"),
        pytest.param(None, [0, 29, 30, 59], {10: 3}, [20, 49, 50, 79], id="no clock"),
        pytest.param(None, [0, 29, 30, 59], {10: 4, 50: 16}, [10, 97, 100, 187], id="no clock and two marks"),
        pytest.param(lambda n: n / 5, [0, 58, 60, 118], {10: 4, 11: 4.5}, [23, 81, 83, 141], id="a mark corrected"),
    ],
)
def test_a_log_is_lined_up_whatever_its_clock(tmp_path, video, time, at_first, marks, lined_up):
    session, rows = filmed(write_csv(tmp_path / "play.csv", 60, **{"t": time} if time else {}), video), [0, 29, 30, 59]
    assert frames(session, rows) == at_first
    for row, seconds in marks.items():
        mark(session, row, seconds)
    assert frames(session, rows) == lined_up
    for _ in marks:
        session.undo()
    assert frames(session, rows) == at_first


def test_each_log_has_its_own_video_whatever_else_is_removed_or_moved(tmp_path, video):
    logs = [write_csv(tmp_path / f"run{n}.csv", 20 + n, t=lambda row: row / 10, run=lambda _, n=n: n) for n in (1, 10)]
    (tmp_path / "clips").mkdir()
    videos = [Path(shutil.copy(video, tmp_path / "clips" / name)) for name in ("run10 take 2.mp4", "run1.mp4")]
    (session := Session()).import_log(*logs)
    session.apply_all(video_changes(videos, session.history, None))
    assert [index_of(session).at(row).video.name for row in (20, 21)] == ["run1.mp4", "run10 take 2.mp4"]
    mark(session, 23, 5)
    assert frames(session, [20, 21]) == [20, 48]
    session.remove_log("run1.csv")
    assert frames(session, [0]) == [48] and video_changes(videos[:1], session.history, None) == []

    (elsewhere := tmp_path / "elsewhere").mkdir()
    (tmp_path / "clips").rename(elsewhere / "clips")
    assert frames(session, [0], elsewhere / "copy.mimic") == [48]
    with pytest.raises(LostVideo, match=r"take 2\.mp4 is no longer in"):
        frames(session, [0])
    film(tmp_path / "run10 take 2.mp4", [0, 1])
    with pytest.raises(LostVideo):
        frames(session, [0], logs[1])
    session.apply_all(video_changes([video], session.history, None))
    assert frames(session, [0]) == [48]


def test_a_log_with_no_times_goes_by_its_frames_numbers(tmp_path, video):
    assert frames(filmed(write_csv(tmp_path / "play.csv", 20, frame=lambda n: 3 * n), video), [1, 19]) == [3, 57]


def test_a_mark_holds_for_every_character(tmp_path, video):
    log = write_csv(tmp_path / "play.csv", 40, t=lambda n: n / 10, character=lambda n: "ab"[n % 4 == 0])
    session = filmed(log, video, time="t")
    session.character = "a"
    mark(session, 0, 3)
    session.character = "b"
    assert frames(session, [0, 1]) == [29, 33]


@pytest.mark.parametrize("first", [0, 900])
def test_a_character_who_comes_late_or_sits_out_an_episode_keeps_in_step(tmp_path, video, first):
    own = [13, 14, 55, 56]
    columns = {"t": lambda n: first + n % 20 / 10, "character": lambda n: "ab"[n in own]}
    session = filmed(write_csv(tmp_path / "play.csv", 60, **columns), video, time="t")
    session.character = "b"
    assert frames(session, range(4)) == own
    session.character = "a"
    mark(session, 23, 4.5)
    assert frames(session, [12, 23, 52]) == [32, 45, 74]
    session.character = "b"
    assert frames(session, range(4)) == [33, 34, 75, 76]


def test_a_stored_video_opens_and_stays_lined_up():
    session = Session.open(Path(__file__).parents[1] / "fixtures" / "sessions" / "format-5-video.mimic")
    picture = index_of(session).at(12)
    assert (picture.video.name, picture.seconds) == ("capture.mp4", pytest.approx(4.4))


@pytest.mark.parametrize("written", ["frames\\{}.jpg", "D:\\old\\run\\frames\\{}.jpg", "run/frames/{}.jpg", "{}.jpg"])
def test_a_column_of_images_is_shown_and_not_learned_from(tmp_path, written):
    log = write_csv(tmp_path / "run" / "play.csv", 30, screenshot=lambda n: written.format(n % 5))
    (folder := tmp_path / "run" / "frames").mkdir()
    for number in range(3):
        (folder / f"{number}.jpg").write_bytes(as_jpeg(numbered(number + 1)))
    (folder / "3.jpg").write_bytes(b"\xff\xd8\xff a secret")
    (session := Session()).import_log(log)
    assert [each.name for each in session.companion.features] == ["health"]
    assert frames(session, [0, 1, 7]) == [1, 2, 3]
    for row, problem in {3: "3.jpg cannot be shown", 4: "4.jpg was not found"}.items():
        with pytest.raises(MimicError, match=problem):
            frames(session, [row])


def test_the_report_shows_what_was_judged_and_says_what_it_lacks(tmp_path, video):
    own = Path(shutil.copy(video, tmp_path))
    session, page = filmed(write_csv(tmp_path / "play.csv", 60, t=lambda n: n / 5), own), tmp_path / "report.html"
    session.reject({"health": 85}, "Run", row=5)
    write_report(session, session.view(), "tree", "play", page)
    embedded = re.findall(r'src="data:image/jpeg;base64,([^"]*)"', page.read_text(encoding="utf-8"))
    judged, *examples = (number_in(decode_image(base64.b64decode(each), 999, "").pixels) for each in embedded)
    assert judged == 10 and [frame // 2 * 37 % 100 < 40 for frame in examples] == [False, True]
    own.unlink()
    write_report(session, session.view(), "tree", "play", page)
    assert "capture.mp4 could not be found" in (text := page.read_text(encoding="utf-8")) and "<img" not in text


@pytest.mark.parametrize("written", ["shot.jpg", "../shot.jpg", "{}/shot.jpg"])
def test_the_report_takes_no_image_from_outside_the_logs_folder(tmp_path, written):
    log = write_csv(tmp_path / "run" / "play.csv", 30, screenshot=lambda _: written.format(tmp_path))
    (log.parent / written.format(tmp_path)).write_bytes(as_jpeg(numbered(1)))
    (session := Session()).import_log(log)
    assert frames(session, [0]) == [1]
    write_report(session, session.view(), "tree", "play", page := tmp_path / "report.html", [log])
    text, is_inside = page.read_text(encoding="utf-8"), written == "shot.jpg"
    assert ("<img" in text, "Some images are left out" in text) == (is_inside, not is_inside)


def test_a_live_run_with_no_times_has_a_frame_for_every_characters_moments(tmp_path, video):
    with serving(path := tmp_path / "live.mimic") as host, Wire(host.port) as game:
        for character in "abab":
            game.send({"state": {"health": 1}, "action": "Run", "character": character})
            game.sync()
            game.ask({"health": 1}, character=character)
        game.sync()
    (session := Session.open(path)).apply_all(video_changes([video], session.history, None))
    session.character = "b"
    assert frames(session, range(4)) == [2, 3, 6, 7]


def test_a_live_runs_pairs_and_decisions_have_frames_while_a_host_serves(tmp_path, video):
    with serving(path := tmp_path / "live.mimic") as host, Wire(host.port) as game:
        for t in (100, 101):
            game.send({"state": {"health": t}, "action": "Run", "t": t})
            game.sync()
            game.ask({"health": t}, t=t + 0.5)
        game.sync()
        (session := Session.open(path)).apply_all(video_changes([video], session.history, None))
        mark(session, 1, 2)
    assert frames(Session.open(path), range(4)) == [15, 20, 25, 30]


@pytest.mark.parametrize(("ending", "layout"), [("png", "rgba"), ("bmp", "bgr24"), ("gif", "rgb8"), ("webp", "bgra")])
def test_the_usual_kinds_of_image_are_read(tmp_path, ending, layout):
    with av.open(str(path := tmp_path / f"a.{ending}"), "w") as container:
        stream = container.add_stream(ending, width=128, height=32, pix_fmt=layout)
        container.mux([*stream.encode(av.VideoFrame.from_ndarray(numbered(77), "rgb24")), *stream.encode(None)])
    assert number_in(decode_image(path.read_bytes(), 999, path.name).pixels) == 77
