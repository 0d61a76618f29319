"""Names are a mapping over what was taught, and one session can hold several companions."""

from msgspec.structs import replace

from mimica import Session
from mimica.companion.verdicts import draft_verdict
from tests.made import HURT, play, session_of


def test_a_rename_changes_no_verdict_or_rule():
    session = session_of(play(), derive=["previous action", "gold minus health"])
    session.reject(HURT, "Heal", instead="Wait", reach="gold minus health > 5 and previous action is Build")
    session.add_rule("never", "Build", "health < 50")
    before = session.companion.config
    session.choose_columns(names={"health": "life"}, action_names={"Build": "Make"})
    after = session.companion.config
    assert after.recorded_verdicts[0] is before.recorded_verdicts[0] and after.recorded_rules == before.recorded_rules
    gap, previous = session.verdicts[0].scope
    assert (gap.feature, previous.values, session.rules[0].when[0].feature) == ("gold minus life", ("Make",), "life")

    session.add_rule("always", "Wait", "life > 90 and previous action is Make")
    session.choose_columns(names={"life": "health"}, action_names={"Build": "Raise"})
    life, previous = session.rules[1].when
    assert (life.feature, previous.values) == ("health", ("Raise",))


def test_a_change_for_one_character_leaves_the_others_alone(tmp_path):
    session = session_of(play())
    session.apply(replace(draft_verdict(session.companion, "reject", HURT, "Heal", "Flee"), character="scout"))
    session.add_rule("always", "Rest", "health > 99")
    session.save_copy(tmp_path / "party.mimic")

    def answers(session, state):
        companions = session.companion, session.companion_for("healer"), session.companion_for("scout")
        return [companion.decide(state).action for companion in companions]

    reopened = Session.open(tmp_path / "party.mimic")
    assert answers(reopened, HURT) == ["Heal", "Heal", "Flee"]
    assert answers(reopened, HURT | {"health": 100.0}) == ["Rest"] * 3
    session.undo()
    session.undo()
    assert answers(session, HURT) == ["Heal"] * 3
