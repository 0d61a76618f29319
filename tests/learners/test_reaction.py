"""Teaching each state with the action of a reaction time later."""

import numpy as np

from mimica.data.pair_table import Mark, Pair, PairTable
from mimica.learners.reaction import with_reaction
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
