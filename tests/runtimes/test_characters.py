"""Each runtime against the engine, for characters whose actions have different parts."""

from mimica import Session
from tests.runtimes.players import Trial, ask, check_all


def test_each_character_plays_from_its_own_file(language, tmp_path):
    session = Session()
    for n in range(60):
        session.add_pair({"health": n, "mana": n % 3}, {"heal": n < 30}, character="healer")
        session.add_pair({"health": n, "rage": n % 4}, {"swing": n < 20, "aim": n / 64}, character="fighter")
        session.add_pair({"health": n}, {"move": [n / 64, -n / 64]}, character="scout")
        session.add_pair({"health": n}, n // 30, character="turret")
        session.add_pair({"health": n}, [n / 64, n < 30], character="crane")
    session.train()
    script, trials = [ask({"health": n, "mana": 1, "rage": 2}) for n in range(0, 60, 7)], []
    for name in session.characters:
        allowed = {"turret": [1], "crane": [[0.5, False]]}.get(name)
        own = [ask({"health": 0}, allowed=allowed)] if allowed else []
        trials.append(Trial(session.companion_for(name), "tree", own + script, tmp_path))
    values = [trial.expected[0].value for trial in trials]
    assert [*map(set, values[:3]), *values[3:]] == [{"heal"}, {"swing", "aim"}, {"move"}, 1, [0.5, False]]
    check_all(trials, language)
