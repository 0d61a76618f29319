"""A round's host."""

import subprocess
import sys

from mimica import Session
from mimica.client import Client
from mimica.playtest import home
from mimica.playtest.plan import Variant
from mimica.playtest.round_host import RoundHost
from tests.live import PATIENCE
from tests.made import HURT, play, session_of
from tests.playtest.made import plan_of


def asked(client, **options):
    assert client.sync().wait(PATIENCE)
    answer = client.ask(HURT, **options)
    assert answer.wait(PATIENCE)
    return answer.action


def test_nobody_teaches_the_next_round_or_the_designers_session(tmp_path, data_folder):
    session_of(play(100)).save_copy(source := tmp_path / "taught.mimic")
    before, variant = source.read_bytes(), Variant("A", "knn", "paper", str(source))
    file = home.create(plan_of(variants=(variant, Variant("B"))))
    assert source.read_bytes() == before
    source.unlink()
    served = RoundHost(file, variant)
    with Client(port=served.port) as client:
        assert asked(client) == "Heal" and Session.open(served.host.session).settings.preset == "paper"
        for _ in range(9):
            client.pair(HURT, "Dance")
        assert asked(client) == "Dance"
    assert served.finish() == ""
    served = RoundHost(file, variant)
    with Client(port=served.port) as client:
        assert asked(client, learner="tree") == "Heal"
    assert "a learner of its own" in served.finish()
    assert not list(data_folder.rglob("*.mimic"))


def test_the_host_of_a_killed_window_gives_up_the_studios_port(data_folder):
    file = home.create(plan_of())
    script = """import os, sys, pathlib
from mimica.playtest.round_host import *
file = PlaytestFile(pathlib.Path(sys.argv[1]))
print((served := RoundHost(file, file.playtest.plan.variants[0])).port, flush=True)
os._exit(0)"""
    port = int(subprocess.run([sys.executable, "-c", script, file.path], capture_output=True, check=True).stdout)
    (abandoned,) = (data_folder / "rounds").rglob("*.mimic")
    served = RoundHost(file, Variant("B"), port)
    assert not abandoned.exists() and "never asked" in served.finish()
