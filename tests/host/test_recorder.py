"""How a host groups events into commits."""

import asyncio
import contextlib
from unittest.mock import Mock

import pytest

from mimica.data.pair_table import Pair
from mimica.host.recorder import FLOOD, Recorder


@pytest.mark.parametrize(("size", "commits"), [(100, 3), (FLOOD + 1, 2)])
def test_a_flood_gathers_into_fewer_commits_but_a_flush_does_not_wait(monkeypatch, size, commits):
    monkeypatch.setattr("mimica.host.recorder.FLOOD_PAUSE", 3600)
    groups = []

    async def play(recorder):
        def send():
            recorder.add(Pair({}, "Wait"), size)
            recorder.hurry()

        running = asyncio.create_task(recorder.run())
        send()
        recorder.once_stored(send)
        await recorder.flush()
        send()
        await asyncio.wait_for(recorder.flush(), 30)
        running.cancel()

    with contextlib.closing(Recorder(Mock(store=groups.append))) as recorder:
        asyncio.run(play(recorder))
    assert len(list(filter(None, groups))) == commits
