"""Each runtime against a host's own answers, where the action has axes, buttons, choices and held keys."""

import itertools
import json
import random

import pytest

from mimica import Session
from mimica.data.conditions import OneOf
from mimica.data.events import DRAFT, Rule
from mimica.export.companion_file import write_companion
from mimica.learners import LEARNERS
from tests.made import session_of
from tests.runtimes import pads
from tests.runtimes.players import LANGUAGES, Trial, ask, check_all
from tests.sizes import size

pytestmark = pytest.mark.usefixtures("brief_paper_networks")

HISTORY = ["previous action", "steps since the action changed", "change in x"]
PLAIN, RECALLING, PAPER = {}, {"derive": HISTORY, "variety": 0.5, "k": 9}, {"preset": "paper"}
QUICK_WAYS = [(PLAIN, ["tree"]), (RECALLING, ["knn"])]
MORE_WAYS = {
    pads.lever: [(PLAIN, ["bayes", "mlp", "mlp-recurrent", "auto"]), (PAPER, ["tree", "knn", "bayes"])],
    pads.sparse: [(PLAIN, ["knn", "bayes"])],
}
EVERY_WAY = [(PLAIN, LEARNERS), (RECALLING, ["tree", "knn", "bayes"]), (PAPER, ["tree", "knn", "bayes", "mlp"])]


def trials_of(folder, game):
    trials = []
    for seed, (settings, learners) in enumerate(size(QUICK_WAYS + MORE_WAYS.get(game, []), EVERY_WAY * 2)):
        session, judged = pads.taught(game, seed, **settings)
        script = pads.script(game, judged, size(80, 200), seed)
        trials += [Trial(session.companion, learner, script, folder) for learner in learners]
    return trials


@pytest.mark.parametrize("game", pads.GAMES)
def test_verdicts_and_rules_on_parts(game, language, once):
    trials = once(trials_of, game)
    assert all(any(trial.causes[cause] for trial in trials) for cause in ("allowed", "no answer", "draw"))
    assert len({answer.action for trial in trials for answer in trial.expected}) > 5
    check_all(trials, language)


def from_tables(folder):
    """Columns and written vectors, which a game then gives by name, by position or as text."""
    rng, trials = random.Random(0), []
    rows = [(x / 10, rng.uniform(-1, 1), rng.random(), rng.choice(["TRUE", "FALSE"])) for x in range(80)]
    tables = {
        "x,steer,gas,fire": (
            "{},{:.3f},{:.3f},{}",
            [{"fire": False, "gas": 0.25, "steer": 1e-7}, [0.5, 1, True], "Stop"],
        ),
        "x,move,fire": ('{},"({:.3f}, {:.3f})",{}', ["(0.5, -1)|TRUE", "[0.25, 1e-20]|FALSE", "0.1|0.2|TRUE"]),
    }
    for number, (heading, (line, actions)) in enumerate(tables.items()):
        (log := folder / f"table{number}.csv").write_text("\n".join([heading, *(line.format(*row) for row in rows)]))
        session = Session()
        session.import_log(log, action=heading.split(",")[1:])
        session.configure(derive=["previous action"])
        assert len(session.companion.layout.axes) == 2
        steps = (
            [ask({"x": n / 5}, allowed=actions if n % 2 else None), {"type": "did", "decision": n, "action": done}]
            for n, done in enumerate(actions * 10, 1)
        )
        trials.append(Trial(session.companion, "knn", list(itertools.chain(*steps)), folder))
    return trials


@pytest.mark.parametrize("language", [*LANGUAGES, "dotnet"])
def test_actions_that_came_from_a_table(language, once):
    check_all(once(from_tables), language)


def test_a_rule_can_wait_for_buttons_that_were_never_pressed_together(language, tmp_path):
    rows = [({"x": x}, {"up": x == 0, "fire": x == 1}) for x in (0, 1, 2) * 3]
    session = session_of(rows, derive=["previous action"])
    session.add_rule("always", "up=true", "x = 1")
    session.apply(Rule(DRAFT, "always", "Cheer", (OneOf("previous action", ("up + fire",)),)))
    trial = Trial(session.companion, "tree", [ask({"x": 1}), ask({"x": 2})], tmp_path)
    assert [answer.value for answer in trial.expected] == [{"up": True, "fire": True}, "Cheer"]
    trial.check(language)


def test_an_average_stays_within_what_the_player_gave(language, tmp_path):
    session = session_of([({"x": x}, 0.12347 + x * 0.0377777) for x in range(41)])
    trial = Trial(session.companion, "knn", [ask({"x": 0}), ask({"x": 40})], tmp_path)
    assert [answer.value for answer in trial.expected] == [0.124, 1.634]
    trial.check(language)


def test_an_average_may_be_in_a_range_that_nobody_taught(language, tmp_path):
    rows = [({"x": x}, x / 100) for x in range(-99, 100, 2)]
    trial = Trial(session_of(rows, k=2).companion, "knn", [ask({"x": 0})], tmp_path)
    assert trial.expected[0].value == 0
    trial.check(language)


def test_twenty_axes_share_their_neighbours_states(tmp_path):
    rng = random.Random(0)
    rows = [({f"f{n}": rng.random() for n in range(30)}, [rng.random() for _ in range(20)]) for _ in range(60)]
    session = session_of(rows)
    session.reject(rows[0][0], "action.3=0.5", instead="action.3=0.9", reach="state")
    session.train()
    write_companion(session.companion, "knn", tmp_path / "c.json")
    file = json.loads((tmp_path / "c.json").read_text(encoding="utf-8"))
    assert (len(file["outputs"]), len(file["states"])) == (20, 30)
    assert not any("cells" in measure for output in file["outputs"] for measure in output["model"]["measures"])


@pytest.mark.parametrize(
    ("game", "rule", "version"),
    [(pads.buttons, None, 1), (pads.buttons, "fire=true", 2), (pads.held_keys, None, 2), (pads.lever, None, 2)],
)
def test_the_version_rises_only_for_what_an_older_runtime_would_get_wrong(game, rule, version, tmp_path):
    session = pads.recorded(game)
    if rule:
        session.add_rule("never", rule)
    write_companion(session.companion, "tree", tmp_path / "c.json")
    assert json.loads((tmp_path / "c.json").read_text(encoding="utf-8"))["version"] == version


def test_barring_a_button_leaves_the_chances_of_the_other_parts(language, tmp_path):
    rows = [({"x": 1}, {"go": "left" if n % 10 else "right", "fire": n % 10 > 0}) for n in range(100)]
    session = session_of(rows, variety=1)
    session.add_rule("never", "fire=true")
    assert session.explain({"x": 1}).draw.chances == pytest.approx({"left|false": 0.9, "right|false": 0.1})
    trial = Trial(session.companion, "tree", [ask({"x": 1}) for _ in range(40)], tmp_path)
    assert {answer.action for answer in trial.expected} == {"left|false", "right|false"}
    trial.check(language)


def test_a_score_that_moved_with_a_barred_button_is_not_counted_again(language, tmp_path):
    session = session_of([({"x": 1}, {"go": "left", "fire": n % 4 > 0}) for n in range(100)])
    session.reject({"x": 1}, "fire=true")
    session.add_rule("always", {"go": "left", "fire": True})
    trial = Trial(session.companion, "tree", [ask({"x": 1})], tmp_path)
    assert trial.expected[0].action == "left|true" and sum(trial.expected[0][3]) == pytest.approx(1)
    trial.check(language)
