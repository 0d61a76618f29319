"""The Map panel, on scenes from any game and on two features of a log."""

import base64
import itertools
import json

import numpy as np
import pytest
from PySide6.QtCore import QBuffer, QPointF
from PySide6.QtGui import QColor, QGuiApplication, QImage

from mimic_gui.presenters.map import likely_positions
from mimica import Session
from mimica.samples import sample_session
from tests.made import table_of


def write(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def picture(colour):
    image, buffer = QImage(32, 18, QImage.Format.Format_RGB32), QBuffer()
    image.fill(QColor(colour))
    image.save(buffer, "PNG")
    return base64.b64encode(bytes(buffer.data().data())).decode()


def test_with_no_scenes_and_no_position_there_is_no_map(sampled):
    assert not sampled.map.isVisible()


def test_clicking_a_companion_selects_its_decision_and_verdicts_leave_the_sample_alone(designer):
    shipped = sample_session("panic").read_bytes()
    designer.click(designer.window.start.sample)
    workspace, canvas = designer.workspace, designer.map.scene
    designer.press("Shift+M")
    row = next(row for row in workspace.doc.timeline.decision_rows[150:] if apart(workspace, row))
    workspace.selection.select(row)
    designer.settle()
    t = workspace.selection.decided.t
    assert 0 <= t - canvas.scene.t <= 0.5
    for name in ("Companion 1", "Companion 2"):
        designer.click(canvas, canvas.place_of(next(each for each in canvas.scene.entities if each.id == name)))
        assert workspace.selection.decided.agent == name and t - 15 < workspace.selection.decided.t <= t
    designer.press("R", "Return")
    assert designer.status.endswith("1 verdict") and sample_session("panic").read_bytes() == shipped
    designer.press("Ctrl+W", "Ctrl+Shift+O")
    assert designer.status.endswith("1 verdict")


def apart(workspace, row):
    scenes = workspace.doc.timeline.scenes
    near = [scenes[scenes.place_for(each, 0)] for each in range(row - 8, row + 1)]
    spots = [[(e.x, e.y) for e in scene.entities if e.kind in ("companion", "player")] for scene in near]
    return all(len(each) == len({(round(x), round(y)) for x, y in each}) == 3 for each in spots)


@pytest.mark.parametrize("scene_first", [True, False])
def test_a_logs_own_picture_is_that_of_the_selected_frame(designer, tmp_path, scene_first):
    lines = []
    for t, colour in enumerate(["#ff0000", "#00ff00", "#0000ff"]):
        entities = [{"id": "<b>me", "kind": "player", "x": t, "y": 1}]
        frame = [{"type": "scene", "t": t, "image": picture(colour), "entities": entities}]
        frame.insert(scene_first, {"state": {"n": t}, "action": "ab"[t % 2], "t": t})
        lines += frame
    designer.drop(write(tmp_path / "play.jsonl", lines))
    canvas, seen = designer.map.scene, []
    for _ in range(3):
        seen.append(designer.map.view.grab().toImage().pixelColor(designer.map.view.rect().center()).name())
        designer.press("Right")
    assert seen == ["#ff0000", "#00ff00", "#0000ff"]
    designer.click(designer.map.switch)
    assert canvas.under(canvas.place_of(canvas.scene.entities[0]))[0] == 2


def test_two_features_give_a_trail_and_the_places_of_each_action(launch, tmp_path):
    rows = [
        {"state": {"hp": 1, "pos": [n % 20, n // 20]}, "action": "Dig" if n % 20 > 15 else "Run"} for n in range(400)
    ]
    designer = launch()
    designer.drop(log := write(tmp_path / "play.jsonl", rows))
    canvas = designer.map.trail
    assert designer.map.isVisible() and canvas.drawn.actor[1:3] == ("pos.x", "pos.y")
    designer.map.action.setCurrentText("Dig")
    designer.map.refresh()
    assert np.unique(canvas.places.x[canvas.places.dots]).tolist() == [16, 17, 18, 19]
    designer.click(canvas, canvas._pixels([399])[0])
    assert designer.workspace.selection.row == 399 and canvas.places.trail(designer.workspace.doc.pairs, 399)[-3:] == [
        397,
        398,
        399,
    ]
    designer.press("Ctrl+M")
    designer.dialog.up.setCurrentText("pos.x")
    designer.press("Return")
    designer.quit()
    (again := launch()).drop(log)
    assert again.map.trail.drawn.actor[1:3] == ("pos.x", "pos.x")


def test_the_window_the_slides_and_the_report_draw_the_same_things(designer, tmp_path):
    def state(n):
        foes = [{"x": 9 - n % 7, "y": 3}, {"x": 5, "y": n % 5}][: 1 + n % 2]
        return {"hero_x": n % 9, "hero_y": n % 4, "foes": foes, "secret_x": n % 3, "secret_y": n % 6}

    rows = [{"state": state(n), "action": "ab"[n % 9 > 4]} for n in range(90)]
    with Session.open(tmp_path / "s.mimic", create=True) as session:
        session.import_log(write(tmp_path / "play.jsonl", rows))
        session.configure(ignore=("secret_x", "secret_y"))
    designer.drop(session.path)
    designer.go_to(3)
    canvas = designer.map.trail
    assert [words for _, _, words in canvas._key()] == ["hero", "foes", "secret"]
    assert canvas.under(canvas._transform().map(QPointF(5, 3)))[1] == "foes 1, at 5, 3"
    copied = []
    for row in (4, 3):
        designer.go_to(row)
        designer.window.app.pictures.copy(canvas, "Map")
        copied.append(QGuiApplication.clipboard().image())
    assert copied[0] == copied[1] and not copied[0].isNull()
    designer.press("K")
    designer.type("Here")
    designer.press("Return", "Ctrl+P")
    designer.choose_file(tmp_path / "r.html")
    figure = (
        (tmp_path / "r.html").read_text(encoding="utf-8").partition("Where things were")[2].partition("</figure")[0]
    )
    assert figure.count("<polygon") == 3 and "foes" in figure and "secret" not in figure
    designer.press("F")
    assert designer.window.app.views.slides.map.trail.moment == canvas.moment


@pytest.mark.parametrize(
    ("names", "first"),
    [
        (["vx", "vy", "x", "y"], ("x", "y")),
        (["enemyX", "enemyY", "playerX", "playerY"], ("playerX", "playerY")),
        (["velocity.x", "velocity.z", "position.x", "position.z"], ("position.x", "position.z")),
        (["row", "col", "max"], ("col", "row")),
        (["health", "experience", "speed_x", "speed_y"], None),
    ],
)
def test_likely_positions(names, first):
    assert next(iter(likely_positions(table_of([(dict.fromkeys(names, 1.0), "a")]))), None) == first


def test_odd_scenes_are_drawn_and_do_not_spoil_the_rest(designer, tmp_path):
    def scene(*entities):
        return {
            "type": "scene",
            "t": 0,
            "entities": [dict(zip(("id", "kind", "x", "y"), e, strict=True)) for e in entities],
        }

    pair = {"state": {"n": 1}, "action": "a", "agent": "1"}
    usual = scene((1, "player", 0, 0), (1, "enemy", 20, 10), ("<b>", "Label", 5, 5), (9, "enemy", -9999, -9999))
    with Session.open(tmp_path / "s.mimic", create=True) as session:
        session.import_log(write(tmp_path / "with.jsonl", [usual, pair, scene(), pair]))
        session.import_log(write(tmp_path / "without.jsonl", [pair]))
    designer.drop(session.path)
    canvas = designer.map.scene
    assert designer.workspace.doc.timeline.scenes.bounds == (0, 0, 20, 10)
    assert [canvas.under(canvas.place_of(entity))[0] for entity in canvas.scene.entities[:2]] == [0, None]
    for _ in range(2):
        canvas.grab()
        designer.press("Right")
    assert canvas.scene is None and canvas.grab()
    designer.drop(write(tmp_path / "tiny.jsonl", [scene((1, "a", 0, 0), (2, "b", 5e-324, 0)), pair]))
    assert canvas.grab() and len(canvas.scene.entities) == 2


def test_at_1280x720_no_panel_overlaps_another_and_agents_on_one_spot_can_each_be_clicked(launch):
    designer = launch((1280, 720))
    designer.click(designer.window.start.sample)
    timeline, canvas = designer.workspace.doc.timeline, designer.map.scene
    designer.workspace.selection.select(
        [row for row in timeline.decision_rows if timeline.action(row) == "Go heal"][-1]
    )
    designer.settle()
    docks = designer.window.app.docks
    # A preview takes the room of both the map and the lists.
    for key, panels in (("R", 8), ("Return", 9)):
        designer.press(key)
        boxes = [panel.geometry() for panel in docks.panels.values() if panel.is_on_show]
        assert len(boxes) == panels and all(docks.rect().contains(box) for box in boxes)
        assert not any(one.intersects(other) for one, other in itertools.combinations(boxes, 2))
    agents = [entity for entity in canvas.scene.entities if entity.kind in ("player", "companion")]
    assert len({canvas.under(canvas.place_of(agent))[0] for agent in agents}) == len(agents) > 1
