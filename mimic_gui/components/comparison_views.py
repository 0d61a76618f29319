"""What a comparison's view and its slide share."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPaintEvent

from mimic_gui import theme
from mimic_gui.presenters.lanes import Lane
from mimic_gui.presenters.part_lanes import PartLane, Track
from mimic_gui.state.comparison import ComparisonState
from mimic_gui.widgets.lanes_item import LaneScene
from mimic_gui.widgets.scaled import ScaledWidget
from mimic_gui.widgets.slide_painting import Styles, draw_side
from mimic_gui.widgets.strip import Strip


def show_lanes(strip: Strip, compared: ComparisonState) -> None:
    result = compared.result
    assert result
    changed = np.searchsorted(result.rows, result.changed)
    if part := result.timeline.output.part:
        before, after = result.titles
        tracks = [Track("player", before, result.before.numbers), Track("companion", after, result.after.numbers)]
        curves = [PartLane(part, tracks, [])]
        scene = LaneScene(len(result.rows), [], [], (), changed, highlight_fills_lane=True, parts=curves)
        strip.show_scene(scene, [], "Changed")
        return
    styles = [compared.styles[action] for action in result.after.feature.values]
    lanes = [Lane(title, side.data) for title, side in zip(result.titles, (result.before, result.after), strict=True)]
    scene = LaneScene(len(result.rows), lanes, styles, (), changed, highlight_fills_lane=True)
    strip.show_scene(scene, [style for style in compared.styles.values() if style in styles], "Changed")


class SideBySide(ScaledWidget):
    """Each companion's answer at one moment, and its reason, one above the other."""

    def __init__(self) -> None:
        super().__init__()
        self.answers: list[tuple[str, str | None, str]] = []
        self._styles: Styles = {}

    def set_content(self, answers: list[tuple[str, str | None, str]], styles: Styles) -> None:
        self.answers, self._styles = answers, styles
        self.setAccessibleName(" ".join(f"{title}: {why}" for title, _, why in answers))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with self.painting() as painter:
            half = self.area.height() / 2
            painter.fillRect(QRectF(0, half - 6, self.area.width(), 1), theme.colour("line"))
            for place, answer in enumerate(self.answers):
                draw_side(painter, QRectF(0, place * half, self.area.width(), half - 10), *answer, self._styles, 15)
