"""The shooter's rules, and real matches in ViZDoom."""

import math
import os
import sys
from collections import Counter

import pytest

from mimica import Session
from mimica.client import Client
from mimica.games import duel, shooter
from mimica.games.hosting import hosted_client
from mimica.games.shooter.arena import Arena
from mimica.games.shooter.encounter import FORGETS_AFTER, Encounter, update_encounter
from mimica.games.shooter.match import HELLO, Match
from mimica.games.shooter.pathfinding import NavGrid
from mimica.games.shooter.policies import ScriptedPlayer, mimic_policy, random_policy, static_script
from mimica.games.shooter.recorder import Action, MovementSample
from mimica.games.shooter.world import Controls, GameObject, Observation, Point, Sector
from mimica.samples import shooter_sample
from tests.e2e.test_cli import mimica  # noqa: F401
from tests.made import differing_decisions

# ruff: noqa: F811
needs_vizdoom = pytest.mark.skipif(bool(shooter.install_hint()), reason="ViZDoom is not installed")

START = Observation(100, Point(0, 0), 90, 100, 0, "pistol", 50, 0, 0, [], frozenset(), [])
TOWARD, BACK, LEFT, RIGHT = Controls(1), Controls(-1), Controls(0, -1), Controls(0, 1)


def facing(metres, tic=100, is_seen=True, **more):
    enemy = GameObject(7, "DoomPlayer", Point(0, 32 * metres))
    return START._replace(tic=tic, enemies=[enemy], in_view=frozenset([7] * is_seen), **more)


@pytest.mark.parametrize(
    ("metres", "is_seen", "pressed", "action"),
    [
        (20, True, [TOWARD], "Ranged attack"),
        (20, True, [BACK], "Shield self"),
        *((metres, True, [LEFT, RIGHT], "Tactical") for metres in (2, 8, 20)),
        *((metres, True, [TOWARD, TOWARD, LEFT], "Charging") for metres in (2, 13.9)),
        *((metres, True, [BACK], "Tactical") for metres in (2, 8)),
        (8, False, [TOWARD], "Hunting"),
        (8, False, [BACK], None),
        (8, True, [Controls(fire=True)], None),
        (8, True, [TOWARD, BACK], None),
    ],
)
@pytest.mark.parametrize("looks_away", [False, True])
def test_movement_becomes_an_action_by_the_thesis_table(metres, is_seen, pressed, action, looks_away):
    sight = facing(metres)._replace(facing=180 if looks_away else 90)
    encounter = Encounter(7, sight.enemies[0].at, 100, 100 if is_seen else 0)
    take = MovementSample(encounter.state(sight))
    for controls in pressed:
        take.add(Controls(-controls.rightward, controls.forward) if looks_away else controls, 4, sight, encounter)
    assert take.action == action


def test_an_encounter_begins_with_a_sight_or_a_hit_and_knows_no_more_than_was_seen():
    assert update_encounter(None, START, facing(10, is_seen=False)) is None
    ambush = update_encounter(None, START, hit := facing(10, is_seen=False, health=80)).state(hit)
    assert (ambush["enemy in sight"], ambush["enemy firing"], ambush["enemy weapon"]) == (False, True, "bullets")
    encounter = update_encounter(None, START, seen := facing(10))
    assert encounter.state(seen)["enemy weapon"] == "unknown"
    own, theirs = (facing(10, 102, things=[GameObject(n, "Rocket", Point(0, y))]) for n, y in ((8, 20), (9, 300)))
    assert not update_encounter(encounter, seen, own).state(own)["enemy firing"]
    assert update_encounter(encounter, own, theirs).state(theirs)["enemy weapon"] == "rockets"
    state = update_encounter(encounter, theirs, gone := facing(30, 150, is_seen=False)).state(gone)
    assert (state["enemy distance"], state["enemy in sight"], state["enemy firing"]) == (10, False, False)
    for ending in (facing(30, 103 + FORGETS_AFTER, is_seen=False), facing(10, deaths=1), START):
        assert update_encounter(encounter, gone, ending) is None


def test_a_way_goes_round_a_wall_and_down_a_ledge_but_not_up_it():
    def box(left, right, floor, *more):
        sides = [(left, 0, right, 0, True), (left, 320, right, 320, True)]
        return Sector(floor, [*sides, *((x, 0, x, 320, x != 320) for x in (left, right)), *more])

    wall = (160, 0, 160, 224, True)
    ways = NavGrid([box(0, 320, 0, wall, wall), box(320, 640, 64)], [])
    at, goal, walked = Point(64, 64), Point(256, 64), []
    while at != goal and len(walked) < 30:
        walked.append(at := ways.waypoint(at, goal))
    assert at == goal and max(point.y for point in walked) > 224
    assert ways.lengths(goal, [Point(512, 64)]) == [math.inf] and ways.lengths(Point(512, 64), [goal]) == [256]


def test_predictability_and_intervals_by_hand():
    far = {"enemy distance": 20.0, "enemy in sight": True}
    turns = [(far, Action(name)) for name in ["Tactical", "Hunting"] * 3]
    assert duel.predictability([turns]) == 1
    # After Tactical came Hunting three times and Tactical twice. With one Hunting left out, that is a tie.
    assert duel.predictability([turns, [(far, Action.TACTICAL)] * 3]) == (3 / 2 + 2) / 7
    choose = random_policy(0)
    assert 0.1 < duel.predictability([[(far, choose(far, 0)) for _ in range(300)]]) < 0.28
    assert duel.interval([1, 2, 3]) == pytest.approx([2 - 2.4841, 2 + 2.4841], abs=1e-4) and duel.interval([1]) is None


def test_the_sample_replays_and_has_the_games_pictures():
    session = Session.open(shooter_sample())
    assert set(session.companion.recorded.actions) == set(Action) and list(differing_decisions(session)) == []
    assert len(session.history.decisions) and all(each.image[:2] == b"\xff\xd8" for each in session.history.scenes)


def test_without_vizdoom_the_duel_says_what_to_install(mimica, monkeypatch):
    monkeypatch.setattr(shooter.importlib.util, "find_spec", lambda name: None)
    result = mimica("duel")
    assert result.code == 2 and sys.executable in result.err and "-m pip install vizdoom" in result.err


@needs_vizdoom
def test_a_seed_gives_one_match_and_nothing_is_left_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Client(record_to=os.devnull) as nobody:
        first, again, other = (duel.play(nobody, static_script, seed, 10) for seed in (1, 1, 2))
    assert first == again != other and first.encounters and not list(tmp_path.iterdir())


@needs_vizdoom
def test_a_bot_learns_from_play_and_a_rejection_changes_how_it_fights(tmp_path):
    def play_for(seconds):
        known, end, spent = len(match.encounters), match.t + seconds, Counter()
        while match.t < end:
            match.step(2)
            spent[match.action] += 1
        return spent, sum(map(len, match.encounters[known:]))

    with hosted_client(path := tmp_path / "s.mimic", HELLO) as mimic, Arena(3) as arena:
        match = Match(mimic, arena, 3, ScriptedPlayer(3))
        _, recorded = play_for(60)
        match.hand_to(mimic_policy(mimic))
        frags, (spent, _) = arena.sight.frags, play_for(40)
        assert arena.sight.frags > frags and spent[None]
        habit = max(Action, key=spent.__getitem__)
        match.hand_to(mimic_policy(mimic))
        mimic.sync().wait(60)
        with Session.open(path) as session:
            assert session.history.pair_count >= recorded > 30
            session.reject(session.companion.recorded.state(0), habit.value, reach="everywhere")
        spent, chosen = play_for(30)
    assert chosen > 10 and not spent[habit]
    best = {each.participants[0].is_companion for each in Session.open(path).history.outcomes if each.value > 0}
    assert best == {False, True}


@needs_vizdoom
def test_the_duel_reports_every_bot(mimica, monkeypatch):
    # The thesis's training takes seconds for each fold and in each host, where it cannot be cut short.
    monkeypatch.setattr(duel, "PRESETS", dict.fromkeys(duel.PRESETS, "default"))
    monkeypatch.setattr(duel, "in_parallel", lambda work, jobs, progress: [work(*job) for job in jobs])
    result = mimica("duel", "--seeds", 1, "--seconds", 10, "--teach", 30, "--json").json
    monkeypatch.setattr(duel, "duel", lambda *arguments: result)
    assert "The teacher was scripted" in (said := mimica("duel", "--seeds", 1).out) and "94%" in said
    assert {bot: len(each) for bot, each in result["frags"].items()} == dict.fromkeys(duel.BOTS, 1)
    assert result["teacher"]["scripted"] and result["thesis_ten_fold"] == {"mlp": 0.72, "mlp-recurrent": 0.94}
    assert result["ten_fold"]["tree"] > 0.4 and result["predictability"]["script"] > result["predictability"]["random"]
