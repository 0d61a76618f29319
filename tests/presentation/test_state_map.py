"""Finding what has a position in a state, and when it is not there."""

import pytest

from mimica.presentation.state_map import StateMap
from tests.made import table_of


def shown(states, row=0):
    table = table_of([(state, "a") for state in states])
    moment = StateMap.of(table).at(table.state(row))
    return moment.actor, {marker.thing.name: marker[1:] for marker in moment.others}


@pytest.mark.parametrize(
    ("names", "other"),
    [
        ("hero_posx hero_posy orc_2_posx orc_2_posy", "orc 2"),
        ("PlayerX PlayerZ BossX BossZ", "boss"),
        ("x y foes.0.pos.x foes.0.pos.y", "foes 0"),
        ("xpos ypos key_xpos key_ypos", "key"),
        ("position[0] position[1] ballPosition[0] ballPosition[1]", "ball"),
        ("p1_x_coord p1_y_coord p2_x_coord p2_y_coord", "p 2"),
        ("snake_col snake_row food_col food_row", "food"),
    ],
)
def test_any_spelling_is_found_and_speeds_and_sizes_are_not(names, other):
    others = "vx vy dx dy screen_dim_x screen_dim_y velocity.x velocity.y facingX facingY max obs_0 obs_1"
    state = dict(zip(names.split(), (1.0, 2.0, 3.0, 4.0), strict=True)) | dict.fromkeys(others.split(), 5.0)
    assert shown([state]) == ((1, 2), {other: (3, 4)})


def test_relative_positions_start_from_the_player_or_else_the_middle():
    near = {"enemy_dx": -2.0, "enemy_dy": 1.0, "to_goal.x": 4.0, "to_goal.y": 0.0}
    ball = {"ball_x": 7.0, "ball_y": 7.0, "ball_dx": 1.0, "ball_dy": 1.0}
    assert shown([near]) == ((0, 0), {"enemy": (-2, 1), "goal": (4, 0)})
    assert shown([near | ball | {"x": 10.0, "y": 5.0}]) == ((10, 5), {"enemy": (8, 6), "goal": (14, 5), "ball": (7, 7)})


@pytest.mark.parametrize("height", "yz")
def test_the_height_is_left_out(height):
    states = [{"x": n, "y": 2.0 * n, "z": 2.0 * n} | {height: n % 2 / 10} for n in map(float, range(20))]
    assert shown(states, 5) == ((5, 10), {})


@pytest.mark.parametrize("nowhere", [None, -1.0, 0.0, -9999.0, 1e30])
def test_a_stand_in_for_nowhere_is_not_drawn_and_does_not_stretch_the_map(nowhere):
    spots = [nowhere if 10 <= n < 20 else 30.0 + n % 10 for n in range(30)]
    states = [{"x": 31.0, "y": 32.0, "orc_x": spot, "orc_y": spot} for spot in spots]
    assert shown(states, 15)[1] == {} and shown(states, 25)[1] == {"orc": (35, 35)}
    assert StateMap.of(table_of([(state, "a") for state in states])).bounds == (30, 30, 39, 39)


@pytest.mark.parametrize("way", [1, -1])
def test_jumps_go_up_whichever_way_y_counts(way):
    states = [({"x": float(n), "y": 200.0 + way * max(n - 30, 0)}, "a") for n in range(50)]
    assert StateMap.of(table_of(states)).y_is_up == (way > 0)


def test_what_walks_through_the_origin_is_drawn_there():
    states = [{"x": 3.0, "y": 1.0, "orc_x": n, "orc_y": n} for n in map(float, range(-5, 6))]
    assert [shown(states, row)[1] for row in (4, 5)] == [{"orc": (-1, -1)}, {"orc": (0, 0)}]


def test_a_flag_hides_a_thing_unless_it_goes_on_moving():
    def states(is_right):
        return [{"orc1_x": min(n, 9) + 1.0, "orc1_y": 2.0, "orcs_1_alive": (n < 10) == is_right} for n in range(20)]

    assert [bool(shown(states(True), row)[1]) for row in (5, 15)] == [True, False]
    assert [bool(shown(states(False), row)[1]) for row in (5, 15)] == [True, True]
