"""Each runtime against a host's own answers: the action, its context, and the other options with their scores."""

import functools
import json

import pytest

from mimica import Session
from mimica.learners import LEARNERS
from tests.host.test_own_shapes import WRITTEN, import_written
from tests.runtimes import skirmish
from tests.runtimes.players import LANGUAGES, Trial, ask, check_all, require_engine
from tests.sizes import size

pytestmark = pytest.mark.usefixtures("brief_paper_networks")

taught = functools.cache(skirmish.taught)


def trial_of(folder, learner, asks, preset="default"):
    companion = taught(preset=preset).companion
    return Trial(companion, learner, skirmish.script(companion, asks), folder)


@pytest.mark.parametrize("language", [*LANGUAGES, "dotnet"])
@pytest.mark.parametrize("learner", LEARNERS)
def test_thousands_of_states(learner, language, once):
    trial, session = once(trial_of, learner, size(2_000, 10_000)), taught(preset="default")
    teaching = [each.id for each in (*session.verdicts, *session.companion.directives.rules)]
    assert len(teaching) == 11
    assert all(trial.causes[cause] for cause in ("stand-in", "allowed", "no answer"))
    # Two of the verdicts change only a few answers in ten thousand.
    assert len([cause for cause in teaching if not trial.causes[cause]]) <= size(2, 0)
    assert bool(trial.causes["draw"]) == (learner == "mlp-recurrent")
    trial.check(language)


@pytest.mark.parametrize("learner", ["tree", "knn", "bayes", "mlp-recurrent", *size([], ["mlp"])])
def test_the_paper_preset(learner, language, once):
    once(trial_of, learner, 300, "paper").check(language)


def vote_of(folder, preset):
    companion = skirmish.voting(skirmish.taught(preset=preset))
    return Trial(companion, "auto", skirmish.script(companion, 300), folder)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_vote_of_all_four(preset, language, once):
    once(vote_of, preset).check(language)


def test_godot_3(once):
    """Its runtime is generated from Godot 4's, so it gets one pass over each learner and habit, and no more."""
    require_engine("godot3")
    check_all([once(vote_of, "default"), once(vote_of, "paper"), once(habits_of, 0.3)], "godot3")


def habits_of(folder, variety):
    session = skirmish.recorded(seed=1)
    session.configure(ignore=["frame"], variety=variety, seed=12345)
    session.add_rule("always", "Wait", "zone = north")
    session.add_rule("never", "Build", "zone = south")
    return Trial(session.companion, "tree", skirmish.lull(1200), folder)


@pytest.mark.parametrize("variety", [0, 0.3])
def test_habits_and_draws(variety, language, once):
    trial = once(habits_of, variety)
    causes = ["follow-up", "pace", "spur", "holding", *["draw"] * bool(variety)]
    assert [cause for cause in causes if trial.causes[cause] < 5] == []
    trial.check(language)


def test_a_value_that_is_sent_back_names_the_action_as_a_table_wrote_it(language, tmp_path):
    trials = []
    for cells, values in WRITTEN.values():
        import_written(session := Session(), cells, tmp_path)
        trials.append(Trial(session.companion, "tree", [ask({"x": 0}, allowed=[each]) for each in values], tmp_path))
        assert [each.value for each in trials[-1].expected] == values
    check_all(trials, language)


def test_unreals_vectors_and_rotators_in_a_state(language, tmp_path):
    states = [{"at": f"(X={n % 2},Y=5)", "aim": f"P=0 Y={n % 3 * 40} R=0"} for n in range(60)]
    pairs = (json.dumps({"state": state, "action": f"A{n % 6}"}) + "\n" for n, state in enumerate(states))
    (log := tmp_path / "log.jsonl").write_text("".join(pairs), encoding="utf-8")
    (session := Session()).import_log(log)
    others = [{"at": "X=1, Y=5", "aim": "(Pitch=0,Yaw=80,Roll=0)"}, {"at": "(X=1,Q=5)", "aim": "P=0 Y=80"}]
    assert "aim.yaw" in session.companion.feature_names
    Trial(session.companion, "tree", list(map(ask, states[:6] + others)), tmp_path).check(language)
