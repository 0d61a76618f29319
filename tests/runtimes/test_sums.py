"""Each runtime against the engine, where the learners go by weighted sums."""

import json

import pytest

from mimica.export.companion_file import write_companion
from tests.made_momentum import flight, flown, pilot
from tests.runtimes.players import LANGUAGES, Trial, ask, check_all


@pytest.mark.parametrize("language", [*LANGUAGES, "dotnet"])
def test_sums_are_the_same_to_the_last_bit(language, tmp_path):
    session = flown(derive=["wind - 0.37 * rise + 1200 * height", "rise - wind"], reaction=1)
    states = [state for state, _ in flight(pilot, 9, 60, start=30)]
    total = session.companion.prepare_state(states[0])[name := session.companion.settings.derive[0]]
    session.approve(states[0], "Exact", reach=f"{name} >= {total!r} and {name} <= {total!r}")
    states += [{"height": 3}, {"height": 1e308, "rise": 1e308, "wind": 0}, {"height": "Infinity", "rise": "-Infinity"}]
    script = list(map(ask, states))
    trials = [Trial(session.companion, learner, script, tmp_path) for learner in ("tree", "knn", "bayes", "mlp")]
    assert len(session.companion.derived()) > 2 and trials[0].expected[0].action == "Exact"
    check_all(trials, language)


@pytest.mark.parametrize(("formula", "version"), [("height + 8 * rise", 2), ("height - rise", 1)])
def test_a_runtime_that_knows_no_sums_is_made_to_refuse_one(formula, version, tmp_path):
    write_companion(flown(derive=[formula], sums=False).companion, "knn", tmp_path / "c.json")
    assert json.loads((tmp_path / "c.json").read_bytes())["version"] == version
