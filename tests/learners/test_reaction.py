"""Teaching each state with the action of a reaction time later."""

import numpy as np

from mimica.analysis.evaluation import Holdout, cross_validate
from mimica.analysis.review import review
from mimica.data.pair_table import Mark, Pair, PairTable
from mimica.learners.reaction import later_rows, with_reaction
from tests.made import session_of


def late_player(late, n=400):
    """Dodges what was near so many steps ago."""
    gaps = np.convolve(np.random.default_rng(0).normal(size=n + late + 3), np.ones(4), "valid").round(2).tolist()
    return [({"gap": now}, "Dodge" if seen < 0 else "Run") for seen, now in zip(gaps, gaps[late:], strict=False)]


def test_it_stays_within_one_agents_episode_and_takes_no_muted_action():
    marks = {"e": Mark.STARTS_EPISODE.value, "g": Mark.MUTED.value}
    agents = zip("aXbYcdefgh", "pqpqpppppp", strict=True)
    pairs = PairTable.from_pairs([Pair({}, name, agent=agent, marks=marks.get(name, 0)) for name, agent in agents])
    later = with_reaction(pairs, 2)
    assert [(pairs.action_at(row), later.action_at(row)) for row in np.flatnonzero(later.teaches())] == [
        ("a", "c"),
        ("b", "d"),
    ]


def test_the_companion_then_acts_at_once_on_what_the_player_saw():
    session, states = session_of(late_player(3)), [{"gap": gap / 10} for gap in range(-20, 20) if gap]
    right = ["Dodge" if state["gap"] < 0 else "Run" for state in states]
    for learner in ("tree", "knn"):
        session.configure(reaction=0)
        assert [session.classify(state, learner) for state in states] != right
        session.configure(reaction=3)
        assert [session.classify(state, learner) for state in states] == right
    assert session.companion.recorded.action.texts() == [action for _, action in late_player(3)]


def test_what_is_said_of_it_allows_for_the_reaction_time(monkeypatch):
    sides = ["Left" if step // 20 % 2 else "Right" for step in range(406)]
    session = session_of([({"side": now}, seen) for seen, now in zip(sides, sides[6:], strict=False)], reaction=6)
    companion = session.companion
    assert session.explain({"side": "Left"}).sentence.endswith("It goes by what the player did 6 steps later.")
    assert "mistake" not in [item.reason for item in review(companion, session.timeline(), "tree")]
    for block in range(5):
        taught_by = later_rows(companion.trained, 6)[companion.holding_out(block).tree().training.row]
        assert block not in companion.blocks[taught_by]
    monkeypatch.setattr("mimica.analysis.evaluation.diagnostics.MOST_SHUFFLED", 100)
    assert 0.65 <= cross_validate(Holdout(companion).evaluate("tree")).accuracy <= 0.75
