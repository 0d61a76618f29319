"""The frame that is on show at a time, whatever the file is like."""

import contextlib
import random
import socket

import numpy as np
import pytest

from mimica import MimicError
from mimica.pictures.decoding import Video
from tests.filmed import film, number_in

STEADY = np.arange(120) / 10
UNEVEN = np.cumsum([0, *random.Random(1).choices([0.016, 0.05, 0.4], k=119)])


@pytest.mark.parametrize(
    ("name", "times", "options"),
    [
        ("uneven.mp4", UNEVEN, {}),
        ("late.mkv", UNEVEN + 7, {}),
        ("late.ts", STEADY + 7, {}),
        ("steady.webm", STEADY, {"codec": "libvpx"}),
        ("steady.avi", STEADY, {"codec": "mpeg4", "base": 10}),
        ("h264.avi", STEADY, {"base": 10}),
    ],
)
def test_every_frame_is_found_from_anywhere(tmp_path, name, times, options):
    with contextlib.closing(Video(film(tmp_path / name, times, **options))) as video:
        described, times = video.describe(), times - times[0]
        assert times[-1] < described.seconds < times[-1] + 0.5 and not described.is_cut_off
        for number in [*random.Random(2).sample(range(120), 40), 119, *range(120)]:
            assert number_in(video.frame_at(times[number], 999).pixels) == number
            if number % 7 == 1:
                assert number_in(video.frame_at(times[number] - 0.003, 999).pixels) == number - 1


def test_a_turned_video_is_upright(tmp_path):
    with contextlib.closing(Video(film(tmp_path / "phone.mp4", STEADY[:9], rotation=90))) as video:
        assert number_in(np.rot90(video.frame_at(0.5, 999).pixels, -1)) == 5
        assert video.frame_at(0.5, 64).pixels.shape == (64, 16, 3)


@pytest.mark.parametrize(("name", "options"), [("cut.mp4", {"movflags": "faststart"}), ("cut.mkv", {})])
def test_a_cut_off_video_plays_as_far_as_it_goes(tmp_path, name, options):
    data = film(path := tmp_path / name, STEADY, **options).read_bytes()
    path.write_bytes(data[: len(data) * 7 // 10])
    with contextlib.closing(Video(path)) as video:
        assert (described := video.describe()).is_cut_off and 2 < described.seconds < 10
        with pytest.raises(MimicError, match="cut off or damaged at 00:11"):
            video.frame_at(11, 999)
        assert number_in(video.frame_at(1.5, 999).pixels) == 15


def test_a_playlist_or_any_other_file_is_refused_and_nothing_that_it_lists_is_opened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    whole = film(tmp_path / "real.mp4", STEADY[:9]).read_bytes()
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        files = {
            "list.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n".encode(),
            "list.mp4": b"ffconcat version 1.0\nfile real.mp4\n",
            "empty.mp4": b"",
            "no-index.mp4": whole[: len(whole) // 2],
        }
        for name, data in files.items():
            (tmp_path / name).write_bytes(data)
            with pytest.raises(MimicError, match=f"{name} cannot be played"):
                Video(tmp_path / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
