"""Each runtime against the engine, where a companion moves off after standing still."""

from tests.made_pauses import names, played, stick, walked
from tests.runtimes.players import Trial, ask, check_all


def trials_of(folder):
    trials = []
    for controls in (stick, names):
        (own := folder / controls.__name__).mkdir()
        session = walked(own, controls)
        trials.append(Trial(session.companion, "tree", [ask(state) for state, _ in played(session)[1]], own))
    return trials


def test_a_shipped_companion_does_not_stand_still_for_ever(language, once):
    trials = once(trials_of)
    assert all(trial.causes["patience"] for trial in trials)
    check_all(trials, language)
