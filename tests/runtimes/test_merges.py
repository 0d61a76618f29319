"""Each runtime against the engine, where features and actions were merged."""

from mimica import Session
from tests.runtimes.players import Trial, ask, check_all


def taught(action_for):
    session = Session()
    for name, spelling in (("hp", "Atack"), ("health", "Attack")):
        for n in range(0, 100, 4):
            session.add_pair({name: n}, action_for("Heal" if n < 30 else spelling, n))
    session.train()
    session.choose_columns(names={"hp": "health"}, merge_actions={"Atack": "Attack"})
    states = [{"hp": 80}, {"health": 80}, {"hp": 5, "health": 80}, {"health": 80, "hp": 5}, {"hp": 5, "health": None}]
    return session.companion, [*map(ask, states), ask({"hp": 5}, allowed=[action_for("Atack", 5)])]


def test_either_name_is_taken_and_the_kept_one_is_answered(language, tmp_path):
    made = taught(lambda move, n: move), taught(lambda move, n: {"crouch": n % 8 == 0, "move": move})
    trials = [Trial(companion, "tree", script, tmp_path) for companion, script in made]
    assert [each.action for each in trials[0].expected] == ["Attack"] * 4 + ["Heal", "Attack"]
    check_all(trials, language)
