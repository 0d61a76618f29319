"""What a report needs to draw the tower defence games before and after a correction."""

import json

from mimica import Session
from mimica.data.play_events import Entity, Scene
from mimica.export.report.maps import map_of
from mimica.games.rematch import needless_heals


def recorded(tmp_path):
    scene = {"type": "scene", "t": 0, "entities": [{"id": "1", "kind": "tower", "x": 0, "y": 0}]}
    pairs = [{"state": {"own health": health}, "action": "Go heal", "t": 0} for health in (20, 100)]
    (log := tmp_path / "play.jsonl").write_text("".join(json.dumps(line) + "\n" for line in (scene, *pairs)))
    (session := Session()).import_log(log)
    return session


def test_a_game_may_have_things_that_the_recording_never_had(tmp_path):
    built = Scene(0, 0, tuple(Entity(kind, kind, 1, 1) for kind in ("trench", "gate", "tower")))
    assert len(set(map_of(built, recorded(tmp_path).timeline(), None).key.values())) == 3


def test_the_habit_is_found_under_another_name(tmp_path):
    (session := recorded(tmp_path)).choose_columns(names={"own health": "life"})
    assert needless_heals(session.timeline()).tolist() == [False, True]
