"""Remake sample_sessions: scripted players teach companions in the tower defence game, through a real host."""

import shutil
import tempfile
from pathlib import Path

from mimica.client import Client
from mimica.games.tower_defence.match import HELLO, Match
from mimica.games.tower_defence.styles import STYLES, Script
from mimica.games.trials import hosted
from mimica.samples import RECORDINGS, sample_log, sample_session

SEED, SECONDS = 2016, 300


def play(mimic: Client, style: str, companions: int, scene_every: int) -> None:
    match = Match(mimic, SEED, Script(STYLES[style], SEED))
    match.most_companions, match.scene_every = companions, scene_every
    while not match.world.is_over and match.world.time < SECONDS:
        match.step()


if __name__ == "__main__":
    for style in RECORDINGS:
        with tempfile.TemporaryDirectory() as folder:
            with hosted(Path(folder, "sample.mimic")) as client:
                play(client, style, companions=2, scene_every=5)
            shutil.copyfile(Path(folder, "sample.mimic"), sample_session(style))
    sample_log().unlink(missing_ok=True)
    with Client(record_to=sample_log(), **HELLO) as client:  # type: ignore[arg-type]
        play(client, "upgrades", companions=0, scene_every=10)
