"""What `auto` chooses for players whose habits are known."""

import numpy as np
import pytest

from mimica import Cancelled, Session
from mimica.analysis.evaluation import Holdout
from mimica.companion.config import CompanionConfig
from mimica.data.events import Extent
from mimica.learners.auto import Recipe
from mimica.learners.auto.validation import Fold
from mimica.learners.tuning import Tuning
from mimica.learners.vote import VoteEvidence
from mimica.util.errors import silent
from tests.learners.test_reaction import late_player
from tests.made import HURT, play, predict, session_of


def muddled(n=500):
    """No one learner has the whole of it."""
    rng = np.random.default_rng(0)
    points, noise = rng.normal(size=(n, 3)), rng.normal(size=n) * 0.6
    leans = points[:, 0] + points[:, 1] * np.sign(points[:, 2]) + noise
    return [
        (dict(zip("abc", point, strict=True)), "Left" if lean < -0.5 else "Right" if lean > 1.2 else "Jump")
        for point, lean in zip(points.tolist(), leans, strict=True)
    ]


def test_it_takes_the_tree_where_that_is_as_good_as_any():
    choice = session_of(play(600)).companion.choice()
    assert (choice.recipe.learners, choice.recipe.settings.derive) == (("tree",), ())
    assert choice.what.startswith("It chose the tree.") and "easiest to read" in " ".join(choice.why)
    assert ("tree", "knn", "mlp") in [trial.recipe.learners for trial in choice.trials]


def test_a_vote_is_the_mean_of_the_very_models_that_the_panels_get():
    companion = session_of(muddled()).companion
    for state, _ in muddled(520)[500:]:
        evidence = companion.decide(state, "auto").evidence
        assert isinstance(evidence, VoteEvidence)
        shown = [dict(companion.components("auto").decide(state, voter.name).ranked) for voter in evidence.votes]
        assert dict(evidence.ranked) == pytest.approx({a: np.mean([each[a] for each in shown]) for a in shown[0]})
    assert predict(companion, companion.recorded, "auto") == [companion.decide(s, "auto").action for s, _ in muddled()]


def test_it_remembers_where_the_previous_action_is_everything():
    rng, heading, rows = np.random.default_rng(0), 0, []
    for wall in (rng.random(1000) < 0.3).tolist():
        heading = (heading + wall) % 4
        # A beacon now and then tells the heading, as the start of a corridor might.
        rows.append(({"wall": wall, "beacon": "NESW"[heading] if rng.random() < 0.05 else "none"}, "NESW"[heading]))
    holdout = Holdout(session_of(rows).companion)
    assert holdout.evaluate("auto").scores.accuracy > 0.8 > 0.5 > holdout.evaluate("tree").scores.accuracy
    assert "previous action" in holdout.trained.choice().what


def test_it_leaves_out_a_previous_action_that_would_freeze_it():
    rng, rows = np.random.default_rng(0), []
    for held in rng.integers(3, size=60).tolist():
        rows += [({"hint": float(held + rng.normal(0, 3))}, "ABC"[held]) for _ in range(20)]
    holdout = Holdout(session_of(rows).companion)
    assert not holdout.evaluate("auto").scores.is_frozen
    assert "previous action" not in holdout.trained.choice().what and "made it repeat itself" in " ".join(
        holdout.trained.choice().why
    )


def chase():
    """Places, each with the way to the enemy."""
    rng = np.random.default_rng(0)
    return zip(rng.uniform(0, 1000, 500).tolist(), rng.normal(0, 5, 500).tolist(), strict=True)


def test_it_finds_that_only_the_gap_to_the_enemy_matters():
    rows = [({"own.x": x, "enemy.x": x + gap}, "Right" if gap > 0 else "Left") for x, gap in chase()]
    session = session_of(rows, sums=False)
    assert session.companion.choice().recipe.settings.derive == ("enemy.x minus own.x",)
    assert "enemy.x minus own.x" in session.explain({"own.x": 5000, "enemy.x": 5004}, "auto").sentence


def hover(pilot, steps, seed):
    """A craft whose change of speed gives away the last action. Returns the pairs."""
    rng, height, speed, rows = np.random.default_rng(seed), 0.0, 0.0, []
    for step in range(steps):
        height, speed = (height, speed) if step % 200 else (float(rng.normal(0, 5)), 0.0)
        state = {"height": height, "speed": speed}
        rows.append((state, action := pilot(state)))
        speed += (0.2 if action == "Thrust" else -0.1) + float(rng.normal(0, 0.1))
        height += speed
    return rows


def test_in_a_real_loop_it_does_not_just_echo_what_the_state_shows_of_its_last_action():
    rng, held = np.random.default_rng(0), ["Coast"]

    def player(state):
        if rng.random() < 0.25:
            held[0] = "Thrust" if state["height"] + 12 * state["speed"] < 0 else "Coast"
        return held[0]

    session = session_of(taught := hover(player, 2500, 1))
    companion, agent = session.companion, session.agent("auto")
    own = hover(lambda state: agent.act(state).action, 600, 2)
    assert not any(each.is_recalled for each in companion.derived("auto"))
    assert np.mean([abs(state["height"]) for state, _ in own]) < np.mean([abs(state["height"]) for state, _ in taught])


def test_it_finds_a_reaction_time_only_where_there_is_one():
    for late in (0, 3):
        choice = session_of(late_player(late)).companion.choice()
        assert (choice.recipe.settings.reaction, "reaction time of 3 steps" in choice.what) == (late, bool(late))


def test_with_a_reaction_time_it_tests_the_model_that_would_act():
    rows, settings = late_player(3), {"reaction": 3, "derive": ["previous action"], "sums": False}
    companion, earlier = session_of(rows, **settings).companion, session_of(rows[:300], **settings).companion
    fold = Fold(companion.recorded, 3, 300, 400, Tuning(), companion.label, silent)
    tested, acting = fold._model("tree", Recipe(("tree",), companion.settings)), earlier.model("tree")
    one, other = tested.training.pairs, acting.training.pairs
    assert one.by_name["previous action"].texts() == other.by_name["previous action"].texts()
    assert one.action.texts() == other.action.texts()


def test_where_the_state_says_nothing_it_draws_and_does_not_freeze():
    rows = [({"x": 1.0}, action) for action in np.random.default_rng(0).choice(["A", "B", "C"], 400).tolist()]
    assert not Holdout(session_of(rows).companion).evaluate("auto").scores.is_frozen


@pytest.mark.parametrize("pairs", [0, 1, 59, 60])
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_it_says_when_there_is_too_little_to_choose_on(pairs, preset):
    companion = session_of(play(pairs), preset=preset).companion
    assert ("too few to test" in companion.choice().why[0]) == (pairs < 60)
    assert (companion.decide(play(1)[0][0], "auto").action is None) == (not pairs)


def test_a_verdict_does_not_make_it_choose_again_and_a_mute_does():
    session = session_of(play(200))
    before = session.companion.choice().trials
    session.reject(HURT, "Heal")
    session.configure(variety=0.5, k=3)
    assert session.companion.choice().trials is before
    session.mute(rows=[0])
    assert session.companion.choice().pairs < 200


def test_as_a_game_goes_on_it_chooses_again_only_after_half_as_much_play_again():
    config, chosen = CompanionConfig(), []
    for pairs in (100, 140, 149, 150, 200, 230):
        chosen.append((config := config.trained_to(Extent(pairs))).chosen_at)
    assert chosen == [100, 100, 100, 150, 150, 230]


def test_choosing_can_be_cancelled():
    def cancel(stage, done):
        assert stage == "Choosing the best learner"
        raise Cancelled

    session = session_of(play(200), Session())
    with pytest.raises(Cancelled):
        session.companion.model("auto", cancel)
    assert not session.companion.is_trained("auto") and session.classify(HURT, "auto") == "Heal"
