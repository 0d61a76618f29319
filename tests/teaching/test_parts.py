"""A verdict or rule about one part of the action leaves the rest alone."""

import random

import pytest

from mimica import MimicError
from mimica.analysis.preview import Previewer
from mimica.analysis.why_not import obstacle
from mimica.companion.play import play_whole
from mimica.companion.verdicts import draft_verdict, propose_reach
from mimica.data.play_events import DecisionRecord
from mimica.learners import ALWAYS_TRAINED
from mimica.session import drafts
from tests.made import session_of, states_of
from tests.made_axes import drive, driving, states
from tests.sizes import size

HERE = {"offset": -0.7, "foe": 1.0, "wall": False}


@pytest.fixture
def session():
    return session_of(driving())


def values(session, learner="tree", n=80):
    return [session.explain(state, learner).value for state in states(n, seed=5)]


def without(part, answers):
    return [{name: value for name, value in each.items() if name != part} for each in answers]


@pytest.mark.parametrize("instead", [-0.4, 0, 0.71, 3.5])
@pytest.mark.parametrize("spelled", ["object", "setting", "whole"])
def test_another_number_instead(session, instead, spelled):
    before, answer = values(session), session.explain(HERE)
    better = {"object": {"steer": instead}, "setting": f"steer={instead}", "whole": answer.value | {"steer": instead}}
    session.reject(HERE, answer.value, instead=better[spelled])
    for learner in ALWAYS_TRAINED:
        assert session.explain(HERE, learner).value == {"steer": instead, "fire": True, "jump": False}
    assert "ou chose steer" in session.explain(HERE).parts["steer"].sentence
    assert without("steer", values(session)) == without("steer", before)
    assert [(reason,) for _, reason, _ in session.check()] == [(None,)]
    session.undo()
    assert values(session) == before


def test_not_fire_here():
    rows = [(state, action | {"jump": state["wall"]}) for state, action in driving()]
    session, here = session_of(rows), HERE | {"wall": True}
    before, answer = values(session), session.explain(here).value
    session.reject(here, {"fire": True}, reach="foe < 2")
    assert session.explain(here).value == answer | {"fire": False} and answer["jump"]
    assert without("fire", after := values(session)) == without("fire", before)
    assert [each["fire"] for each in after] == [2 <= state["foe"] < 3 for state in states(80, seed=5)]
    assert "you rejected fire where foe is under 2" in session.explain(here | {"foe": 0.5}).parts["fire"].sentence


def test_a_button_is_taught_with_the_rest_of_the_action(session):
    far = HERE | {"foe": 50.0, "wall": True}
    session.reject(far, "fire=false", instead="fire=true")
    assert session.companion.for_part("fire").reinforcement_pairs.actions == ("#|true|true",)
    assert not session.companion.for_part("steer").verdicts


def test_a_choice_goes_to_its_next_value_and_a_key_is_let_go():
    rows = [({"x": x}, {"weapon": "bow" if x % 4 else "axe", "keys": ["w", "a"][: x % 3]}) for x in range(4)] * 9
    session = session_of(rows)
    session.add_rule("never", "weapon=bow")
    session.add_rule("never", "w=true")
    assert session.explain({"x": 2}).value == {"weapon": "axe", "keys": ["a"]}
    assert len(session.explain({"x": 2}).directives) == 2


def test_rules_on_parts_go_by_their_order(session):
    limit = session.add_rule("never", "steer>0.5")
    session.add_rule("always", {"jump": True}, when="foe < 2")
    session.add_rule("always", "steer=0.9", when="foe < 2")
    session.add_rule("never", {"fire": True})
    assert session.explain(HERE).value == {"steer": 0.5, "fire": False, "jump": True}
    assert "your rule says never steer over 0.5" in session.explain(HERE).sentence
    assert max(each["steer"] for each in values(session)) == 0.5
    session.edit_rule(limit.id, place=9)
    assert session.explain(HERE).value["steer"] == 0.9


def test_rejecting_a_whole_action_bars_what_is_not_at_rest(session):
    here = HERE | {"foe": 8.0}
    answer = session.explain(here).value
    session.reject(here, answer)
    after = session.explain(here).value
    assert after["steer"] != answer["steer"] and without("steer", [after]) == without("steer", [answer])


def test_a_habit_on_an_axis_is_taken_whole():
    rows = [(s, a | {"steer": 1.5} if s["foe"] > 9 else a) for s, a in driving(2000)]
    session = session_of(rows)
    for offset in (0.6, -0.5):
        here = {"offset": offset, "foe": 9.5, "wall": False}
        if (steer := session.explain(here).value["steer"]) > 1:
            session.reject(here, {"steer": steer}, instead={"steer": -offset})
    habitual = [state | {"foe": 9.2} for state in states(40, seed=7)]
    errors = sorted(abs(session.explain(state).value["steer"] - drive(state)["steer"]) for state in habitual)
    assert errors[-3] < 0.05 and errors[-1] < 0.25


def test_a_verdict_given_before_a_part_was_seen_to_be_an_axis_still_holds():
    session = session_of(driving(8))
    assert not session.companion.layout.axes
    session.reject(HERE, session.classify(HERE), instead={"steer": -0.123})
    session_of(driving(200, seed=1), session)
    assert session.companion.layout.axes and session.explain(HERE).value["steer"] == -0.123


def test_allowed_has_the_last_word(session):
    allowed = [{"steer": steer, "fire": False, "jump": False} for steer in (-1, 0, 1)]
    assert session.agent().act(HERE, allowed=allowed).value == allowed[2]
    free = session.agent().act(HERE, allowed=[{"fire": False, "jump": True}]).value
    assert free == session.explain(HERE).value | {"fire": False, "jump": True}
    assert session.agent().act(HERE, allowed=[]).action is None


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("steer=left", "is not a number"),
        ("fire=maybe", "true or false"),
        ("fire>1", "gives a limit"),
        ({"steer": 1, "fire": True}, "a rule for each"),
        ("1|true|false|3", "parts that the action does not"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(session, action, message):
    with pytest.raises(MimicError, match=message):
        session.add_rule("never", action)


@pytest.mark.parametrize("seed", range(size(3, 6)))
def test_previews_and_bulk_answers_are_what_it_then_does(seed):
    dice, rows = random.Random(seed), driving(150, seed)
    session, learner, recorded = session_of(rows), ALWAYS_TRAINED[seed % 3], [state for state, _ in rows]
    for _ in range(6):
        state, part = dice.choice(recorded + states(50, 9)), dice.choice(["steer", "steer", "fire", "jump"])
        before = [session.explain(each, learner).parts[part].value for each in recorded]
        companion, timeline = session.companion.for_part(part), session.timeline(learner, part)
        own = session.explain(state, learner).value[part]
        other = round(dice.uniform(-1, 1), 2) if part == "steer" else not own
        reach = dice.choice(["proposed", f"foe < {dice.randint(1, 9)}"])
        change = dice.choice(
            [
                lambda: session.reject(state, {part: own}, instead={part: other}, reach=reach),  # noqa: B023
                lambda: session.reject(state, {part: own}, reach=reach),  # noqa: B023
                lambda: session.approve(state, {part: other}, reach=reach),  # noqa: B023
                lambda: session.add_rule("never", f"steer>{other}" if part == "steer" else {part: own}, "wall is true"),  # noqa: B023
            ]
        )()
        after = [session.explain(each, learner) for each in recorded]
        changed = [row for row, each in enumerate(after) if each.parts[part].value != before[row]]
        assert Previewer(companion, timeline, learner).effect(change).rows.tolist() == changed
        assert play_whole(session.view(keep_pace=False, follow_through=False), states_of(recorded), learner) == [
            each.action for each in after
        ]
        assert all(each.sentence for each in after)


@pytest.mark.parametrize(
    ("allowed", "changed"),
    [
        ([{"fire": False}], {"fire": False}),
        ([{"steer": -1}, {"steer": 1}], {"steer": 1}),
        ([{"steer": 0.5, "fire": False}, {"steer": 0.25, "fire": True}], {"steer": 0.25}),
    ],
)
def test_an_allowed_action_leaves_free_the_parts_that_it_leaves_out(session, allowed, changed):
    assert session.agent().act(HERE, allowed=allowed).value == session.explain(HERE).value | changed


def test_why_not_knows_which_ranges_the_game_allowed(session):
    decision = session.agent().act(HERE, allowed=[{"steer": -1}, {"steer": 1}]).parts["steer"]
    assert [each for each in decision.output.part.ranges if not obstacle(each, decision, session.companion)] == [
        decision.output.range_of(number) for number in (-1, 1)
    ]


@pytest.mark.parametrize(
    ("instead", "message"),
    [
        ({"ster": 0.3}, "no part called “ster”. Did you mean “steer”"),
        ({"steer": "left"}, "“left” is not a number"),
        ({"steer": "left", "fire": False}, "“left” is not a number"),
    ],
)
def test_a_slip_in_an_object_is_refused_and_leaves_the_action_as_it_was(session, instead, message):
    shape = session.history.recording.shape
    with pytest.raises(MimicError, match=message):
        session.reject(HERE, session.explain(HERE).value, instead=instead)
    assert session.agent().act(HERE, allowed=[{"fier": False}]).action is None
    assert session.history.recording.shape == shape


def test_a_nudge_within_a_range_knows_that_the_player_did_this_here(session):
    nudge = draft_verdict(session.companion, "reject", HERE | {"offset": -0.85}, "steer=0.85", "steer=0.87")
    assert session.companion.output.action_of("steer=0.85") == session.companion.output.action_of("steer=0.87")
    assert propose_reach(session.companion, nudge).cause == "player"


def test_why_not_names_the_rule_that_limits_an_axis(session):
    session.add_rule("never", "steer>0.3", "foe < 2")
    steer = session.companion.for_part("steer")
    top, within = steer.output.part.ranges[-1], steer.output.range_of(0.3)
    for state in (HERE, HERE | {"offset": 0.9}):
        decision = steer.decide(state)
        assert obstacle(top, decision, steer) == "Your rule says never steer over 0.3 when foe is under 2."
        assert obstacle(within, decision, steer) is None
    assert obstacle(top, steer.decide(HERE | {"foe": 5.0}), steer) is None


def test_a_pause_on_a_whole_action_is_previewed_where_every_part_matches(session):
    for number, action in enumerate(["0|false|false", "0.9|true|false", "0|true|false"], 1):
        session.history.apply([DecisionRecord(number, 400, 0, "tree", HERE, action, (), agent=str(number))])
    rule = drafts.rule(session.companion, "pause", "0|true|false", "")
    true = [action == {"steer": 0, "fire": True, "jump": False} for _, action in driving()]
    begins = [row for row, holds in enumerate(true) if holds and not (row and true[row - 1])]
    for each in session.companion.outputs:
        previewer = Previewer(each, session.timeline(part=each.output.name), "tree")
        assert previewer.effect(rule).rows.tolist() == [*begins, 402]
