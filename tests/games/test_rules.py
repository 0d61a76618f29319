"""The tower defence game's rules and placement, with no Mimic."""

import os
import random

import pytest

from mimica.client import Client
from mimica.games.tower_defence.board import BASE, CELLS, GATE, ROWS, SECTORS, cells_in, sector_of
from mimica.games.tower_defence.match import Match
from mimica.games.tower_defence.observations import entities_of, state_of
from mimica.games.tower_defence.pieces import FULL_HEALTH, NEW_BUILDING_HEALTH, PRICES, Action, Building, Order
from mimica.games.tower_defence.placement import place, possible_actions
from mimica.games.tower_defence.styles import STYLES, PlayerScript
from mimica.games.tower_defence.world import World
from mimica.games.trials import TEACHERS, mix_overlap


@pytest.fixture
def nobody():
    with Client(record_to=os.devnull) as client:
        yield client


def run(world, until):
    while not until():
        assert world.time < 600
        world.step()


def built(*pieces, seed=0):
    world = World(seed)
    world.buildings = {cell: Building(kind, cell, FULL_HEALTH) for kind, cell in pieces}
    world.paths = world.paths_with()
    return world


def done(world, avatar, action, cell):
    assert world.objection(Order(action, cell)) is None
    world.give(avatar, Order(action, cell))
    run(world, lambda: avatar.order is None)


def first_blow(world):
    run(world, lambda: world.base_health < FULL_HEALTH)
    return world.time


def scripted(client, style, seed, seconds=200):
    match = Match(client, seed, PlayerScript(STYLES[style], seed))
    match.most_companions = match.scene_every = 0
    while match.world.time < seconds and not match.world.is_over:
        match.step()
    return match


def test_a_seed_gives_one_game_and_another_seed_another(nobody):
    first, again, other = (scripted(nobody, "maze", seed) for seed in (1, 1, 2))
    ends = [(entities_of(m.world, m.player), state_of(m.world, m.player), m.world.gold) for m in (first, again, other)]
    assert ends[0] == ends[1] != ends[2]


def test_there_are_six_equal_sectors():
    assert [len(cells_in(sector)) for sector in SECTORS] == [len(CELLS) / 6] * 6
    assert (sector_of(BASE), sector_of(GATE)) == ("sector 4", "sector 3")


def test_enemies_go_round_walls_and_wade_through_trenches():
    in_the_open = first_blow(built())
    walled = built(*(("wall", (10, y)) for y in range(1, ROWS)))
    assert (10, 0) in walled.paths.route and first_blow(walled) > in_the_open + 3
    assert first_blow(built(*(("trench", (x, 5)) for x in range(8, 12)))) > in_the_open + 3


def test_nobody_may_close_the_way():
    world = built(*(("wall", (10, y)) for y in range(1, ROWS)))
    assert "close the way" in world.objection(Order(Action.TOWER, (10, 0)))
    assert world.objection(Order(Action.TRENCH, (10, 0))) is None


def test_a_building_is_paid_for_starts_weak_and_can_be_repaired():
    world, twin = World(0), World(0)
    done(world, avatar := world.join("Ann"), Action.TOWER, (6, 4))
    run(twin, lambda: twin.time == world.time)
    assert world.gold == pytest.approx(twin.gold - PRICES[Action.TOWER])
    assert world.buildings[6, 4].health == NEW_BUILDING_HEALTH
    done(world, avatar, Action.REPAIR, (6, 4))
    assert world.buildings[6, 4].health == FULL_HEALTH and Action.REPAIR not in possible_actions(world, avatar)


@pytest.mark.parametrize("improvement", [Action.DAMAGE, Action.SPEED, Action.REPAIR])
def test_each_upgrade_and_a_repair_make_a_tower_kill_sooner(improvement):
    def first_kill(action):
        world = built(("tower", (12, 3)))
        world.buildings[12, 3].health = 50
        if action:
            done(world, world.join("Ann"), action, (12, 3))
        run(world, lambda: any(shot.killed for shot in world.shots))
        return world.time

    assert first_kill(improvement) < first_kill(None)


def test_an_avatar_in_the_way_is_hurt_can_heal_and_can_die():
    world = World(0)
    world.base_health = 10_000
    done(world, avatar := world.join("Ann"), Action.MOVE, (15, 5))
    run(world, lambda: avatar.health < 90)
    done(world, avatar, Action.HEAL, BASE)
    assert avatar.health == FULL_HEALTH
    done(world, avatar, Action.MOVE, (15, 5))
    run(world, lambda: not avatar.alive)


@pytest.mark.parametrize("seed", range(4))
def test_a_companion_never_closes_or_shortens_the_players_maze(nobody, seed):
    world, rng, placed = scripted(nobody, "maze", seed, 100).world, random.Random(seed), 0
    avatar, world.enemies = world.join("Companion"), []

    def effort():
        return sum(2.857 if cell in world.buildings else 1 for cell in world.paths.route)

    for _ in range(120):
        world.gold, before = 1000, effort()
        action = rng.choice([Action.WALL, Action.WALL, Action.TOWER])
        if order := place(world, avatar, action, rng.choice(SECTORS)):
            world.buildings[order.cell] = Building("wall" if action is Action.WALL else "tower", order.cell)
            world.paths, placed = world.paths_with(), placed + 1
            assert world.paths.route and effort() >= before - 0.01
    assert placed > 40


@pytest.mark.parametrize("sector", SECTORS)
def test_a_tower_goes_in_the_sector_that_was_asked_for(sector):
    world = World(0)
    assert sector_of(place(world, world.join("Companion"), Action.TOWER, sector).cell) == sector


def test_the_styles_are_distinct(nobody):
    def purchases(style, seed):
        shown = scripted(nobody, style, seed).shown
        return {action: times for action, times in shown.items() if action in PRICES}

    for style in TEACHERS:
        own, others = purchases(style, 0), [other for other in TEACHERS if other != style]
        assert mix_overlap(own, purchases(style, 1)) > max(mix_overlap(own, purchases(other, 1)) for other in others)


def test_a_persons_orders_wait_their_turn_and_a_second_click_repairs(nobody):
    match = Match(nobody, 0)
    assert [match.command(Action.TOWER, cell) for cell in ((6, 4), (6, 4), BASE)][:2] == [None, None]
    assert "costs 40" not in (match.command(Action.DAMAGE, (9, 9)) or "costs 40")
    while match.world.time < 40:
        match.step()
    assert (match.shown[Action.TOWER], match.shown[Action.REPAIR]) == (1, 1)
    assert 5 <= match.shown[Action.WAIT] <= 10, "a person who has looked away teaches no more waiting"


def test_a_companions_wall_is_called_off_if_it_comes_to_spoil_the_maze():
    world = built()
    order = Order(Action.WALL, (12, 5), protects_maze=True)
    assert world.objection(order) is None
    world.give(avatar := world.join("Companion"), order)
    world.buildings |= {(x, 5): Building("trench", (x, 5)) for x in range(6, 10)}
    run(world, lambda: avatar.order is None)
    assert (12, 5) not in world.buildings


def test_a_companion_that_dies_takes_its_question_with_it(nobody):
    match = Match(nobody, 0)
    match.add_companion()
    match.companions[0].proposal = Order(Action.TRENCH, (6, 5))
    match.world.kill(match.companions[0].avatar)
    match.step()
    assert match.question is None
