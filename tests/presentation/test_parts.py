import pytest

from mimica.data.action_layout import ActionLayout, Part
from mimica.data.action_shape import PartKind
from mimica.data.axes import Axis
from mimica.presentation.action_styles import IDLE, action_styles_of, colour_of, range_style
from mimica.presentation.parts import sticks
from tests.made import session_of


def axis(name, place=0, cuts=(-0.6, -0.3, 0, 0.3, 0.6), low=-1):
    return Part(name, PartKind.AXIS, place, name, (), axis=Axis(cuts, low, 1, 1 - low, False))


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("move.x move.y look.x look.y", ["move.x move.y", "look.x look.y"]),
        ("Vertical Horizontal zoom", ["Horizontal Vertical"]),
        ("aimX moveY aimY", ["aimX aimY"]),
        ("action.0 action.1", ["action.0 action.1"]),
        ("action.0 action.1 action.2", []),
        ("steer throttle", []),
    ],
)
def test_axes_make_a_stick_only_where_they_belong_together(names, expected):
    layout = ActionLayout(tuple(axis(name, place) for place, name in enumerate(names.split())))
    assert [f"{across.name} {up.name}" for across, up in sticks(layout)] == expected


@pytest.mark.parametrize("part", [axis("both ways"), axis("one way", cuts=(0.2, 0.3, 0.4, 0.5, 0.6), low=0.1)])
def test_each_range_has_its_sign_and_a_colour(part):
    styles = [range_style(part, place, "") for place in range(len(part.ranges))]
    signs = ["−" if (middle := part.axis.middle(at)) < 0 else "+" if middle else "0" for at in range(len(styles))]
    assert [style.glyph[0] for style in styles] == signs
    assert [style.place == IDLE for style in styles] == [sign == "0" for sign in signs]
    assert len({colour_of(style.place) for style in styles}) >= 5


@pytest.mark.parametrize("more", [{}, {"fire": False}])
def test_a_choice_has_the_same_colour_in_its_lane_as_in_the_evidence(more):
    session = session_of([({"n": n}, {"verb": "hit" if n > 15 else "move", "at": n / 32} | more) for n in range(20)])
    styles = action_styles_of(session.companion, session.timeline(), {})
    assert [styles[f"verb={verb}"].place for verb in ("move", "hit")] == [style.place for style in styles.values()]
