"""Verdicts and rules are broken once the game stops sending a feature that they test, and only then."""

import itertools
import json

import pytest

from mimica import Session
from mimica.data.play_events import DecisionRecord
from mimica.export import export
from mimica.export.report import write_report
from mimica.session.backends import LocalBackend
from tests.made import play

HURT = {"hp": 12.5, "gold": 40.0}


def states(n, name="hp", seed=0):
    """With the health under this name, or with none."""
    return [{"gold": state["gold"]} | ({name: state["health"]} if name else {}) for state, _ in play(n, seed)]


class Game:
    def __init__(self, folder):
        self.session, self._paths = Session(), (folder / f"run{n}.jsonl" for n in itertools.count())

    def log(self, states, agent=None):
        actions = itertools.cycle(["Heal", "Wait", "Wait"])
        lines = [json.dumps({"state": state, "action": next(actions), "agent": agent}) for state in states]
        (path := next(self._paths)).write_text("\n".join(lines) + "\n")
        self.session.import_log(path)

    def pairs(self, states, agent=None):
        for state, action in zip(states, itertools.cycle(["Heal", "Wait", "Wait"])):
            self.session.add_pair(state, action, agent=agent)

    def asks(self, states, agent=None):
        history = self.session.history
        where = history.pair_count, history.change_log.version, "tree"
        numbered = enumerate(states, len(history.decisions) + 1)
        LocalBackend(self.session).commit(
            [DecisionRecord(n, *where, state, "Wait", (), agent=agent) for n, state in numbered]
        )

    def teach(self):
        self.session.train()
        self.session.reject(HURT, "Heal", instead="Wait", reach="hp < 30")
        self.session.add_rule("never", "Heal", "hp > 90")
        self.session.approve({"hp": 50, "gold": 180}, "Wait", reach="gold > 170")

    @property
    def reasons(self):
        return [checked.reason for checked in self.session.check() if checked.reason]


@pytest.fixture
def game(tmp_path):
    return Game(tmp_path)


@pytest.mark.parametrize("first", ["log", "pairs"])
@pytest.mark.parametrize(("then", "agent"), [*itertools.product(["log", "pairs", "asks"], [None, "new"])])
def test_a_renamed_feature_breaks_what_tests_it_until_it_is_back(game, first, then, agent):
    getattr(game, first)(states(100))
    game.teach()
    getattr(game, then)(states(3, "health", 1), agent)
    reason = "It tests “hp”, which the latest play no longer has. The game has begun to send “health” instead."
    assert game.reasons == [reason] * 2
    getattr(game, then)(states(3, "hp", 2), agent)
    assert game.reasons == []


def test_a_shipped_companion_warns_of_what_a_renamed_feature_broke(game, tmp_path):
    def warnings():
        return export(game.session.acting(), tmp_path / "companion.json", history=game.session.history).warnings

    game.log(states(100))
    game.teach()
    assert warnings() == ()
    game.log(states(3, "health", 1))
    (warning,) = warnings()
    assert warning.endswith(f"is broken. {game.reasons[0]} The same goes for 1 more.") and "“hp”" in warning


@pytest.mark.parametrize(("then", "rows"), [("log", 3), ("pairs", 30), ("asks", 30)])
def test_so_does_one_that_was_removed(game, then, rows):
    game.log(states(100))
    game.teach()
    getattr(game, then)(states(rows, None))
    assert game.reasons == ["It tests “hp”, which the latest play no longer has."] * 2


def test_asks_count_while_the_pairs_between_them_keep_the_old_name(game):
    game.log(states(100))
    game.teach()
    for seed in range(5):
        game.asks(states(1, "health", seed), "bot")
        game.pairs(states(2, "hp", seed))
    assert len(game.reasons) == 2


def every_other_ten(rows):
    return [state if row % 20 < 10 else {"gold": state["gold"]} for row, state in enumerate(rows)]


def test_a_feature_that_is_only_sometimes_there_breaks_nothing_until_it_is_renamed(game):
    game.log(every_other_ten(states(100)))
    game.teach()
    game.log([state | {"mana": 1} for state in states(5, None)])
    game.pairs(states(200, None))
    assert game.reasons == []
    game.log(every_other_ten(states(100, "health")) * 3)
    assert len(game.reasons) == 2


def test_a_few_incomplete_states_or_the_end_of_a_log_break_nothing(game):
    game.log(states(100) + states(60, None))
    game.teach()
    assert game.reasons == []
    game.log(states(50, seed=1))
    game.asks(states(5, None))
    assert game.reasons == []


def test_another_kind_of_agent_breaks_nothing(game):
    healer = [{"gold": state["gold"], "mana": 500 + state["hp"]} for state in states(60)]
    game.log(states(100), "knight")
    game.teach()
    game.log(healer, "healer")
    assert game.reasons == []
    game.pairs(states(5), "knight")
    game.pairs(healer, "healer")
    game.asks(healer, "healer bot")
    assert game.reasons == []


def test_a_derived_feature_is_lost_only_with_what_it_is_made_of(game):
    game.log(states(100))
    game.session.configure(derive=["change in hp", "previous action"])
    game.session.add_rule("never", "Heal", "change in hp > 5")
    off = game.session.add_rule("never", "Heal", "hp > 5")
    game.session.edit_rule(off.id, on=False)
    game.session.add_rule("never", "Heal", "previous action = Heal")
    game.asks(states(40))
    assert game.reasons == []
    game.asks(states(40, "health"))
    assert [reason[:13] for reason in game.reasons] == ["It tests “hp”"]


def test_a_feature_that_the_designer_renamed_may_come_under_either_name(game):
    game.log(states(100))
    game.teach()
    game.session.choose_columns(names={"hp": "health"})
    for name in ("hp", "health"):
        game.log(states(40, name, 1))
        assert game.reasons == []


def test_the_report_names_the_feature(game, tmp_path):
    game.log(states(100))
    game.teach()
    game.log(states(20, "health"))
    write_report(game.session, game.session.view(), "tree", "play", page := tmp_path / "report.html")
    text = page.read_text(encoding="utf-8")
    assert text.count("It tests “hp”") == 2 and "2 corrections have stopped applying" in text
