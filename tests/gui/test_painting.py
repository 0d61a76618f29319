"""Words that are short of room."""

from unittest.mock import Mock

import pytest
from PySide6.QtCore import QRectF

from mimic_gui import theme
from mimic_gui.panels.tree.card import draw_card, needed_width
from mimic_gui.panels.tree.layout import CHIP_HEIGHT, Box
from mimic_gui.panels.tree.presenter import Card
from mimic_gui.widgets import paint


@pytest.fixture(autouse=True)
def fonts(qapp):
    theme.set_up()


def test_text_with_room_for_no_line_comes_to_an_end():
    assert paint.fitted("enemy_distance is under 5", 200, 4, 15, False)[0] == "enemy_dis…"


def test_a_shortened_setting_keeps_its_whole_number():
    painter, text = Mock(), "move_x −0.04"
    paint.draw_text(painter, QRectF(0, 0, paint.text_width(text) - 12, 20), text, keep_end=True)
    assert painter.drawText.call_args.args[-1].endswith("… −0.04")
    paint.draw_text(painter, QRectF(0, 0, paint.text_width("−0.754 (…"), 20), "−0.754 (median)", keep_end=True)
    assert painter.drawText.call_args.args[-1].startswith("−0.754")


def test_a_trees_chip_on_a_short_name_shows_its_threshold():
    painter, card = Mock(), Card("x", "< 1,204.85", "", "", [])
    draw_card(painter, Box(0, "step", 0, 0, needed_width(card, "step", True), CHIP_HEIGHT), card, "line", {})
    assert [call.args[-1] for call in painter.drawText.call_args_list] == [card.title, card.outcome]
