"""Companions whose data, names or teaching are out of the ordinary."""

import itertools
import random

import pytest

from mimica import Session
from mimica.companion.verdicts import draft_verdict
from mimica.data.conditions import OneOf, Range
from mimica.data.events import DRAFT, Rule
from mimica.data.reach import Branch, Reach
from mimica.data.values import as_text
from tests.ingest.test_three_ways import foes
from tests.live import Wire, serving
from tests.made import session_of
from tests.runtimes import skirmish
from tests.runtimes.players import LANGUAGES, Trial, answer_in, ask, assert_same, check_all, in_a_runtime

pytestmark = pytest.mark.usefixtures("brief_paper_networks")


def tied(folder):
    """Few values and no pattern, so that distances, counts and totals are often equal."""
    rng = random.Random(0)

    def state(values):
        return {"a": rng.choice(values), "b": rng.choice(values), "c": rng.choice(["p", "q", None])}

    session = session_of([(state([0, 1, 2, None]), action) for action in "ABCD" * 30 + "AAAABBBBCCCCDDDD"], k=4)
    session.approve(state([1]), "D", reach="state")
    return session, [ask(state([0, 0.5, 1, 1.5, 2, None])) for _ in range(80)]


def extreme(folder):
    values = [0, -1e300, 1e300, 2e-200, 1e-9, 1e16, -5, "Infinity", "-Infinity", None]
    numbers = [float(value) if isinstance(value, str) else value for value in values]
    rows = [
        ({"x": x, "y": y, "same": 1, "never": None}, "ABC"[n % 3])
        for n, (x, y) in enumerate(zip(numbers * 2, numbers[3:] * 2, strict=False))
    ]
    session = session_of(rows, derive=["x minus y", "change in x"])
    return session, [ask({"x": x, "y": y, "same": x, "never": y}) for x, y in itertools.product(values, values[::2])]


def below_zero(folder):
    """The paper divides by the largest number, which here is negative or nothing."""
    rng = random.Random(0)

    def state():
        return {"x": rng.choice([0, -0.1, -0.5, -3, -9]), "y": -rng.randrange(1, 40) / 4}

    return session_of([(state(), rng.choice("ABC")) for _ in range(25)]), [ask(state()) for _ in range(40)]


def without_features(folder):
    return session_of([({}, action) for action in "ABBACDEFG"]), [
        ask({}),
        ask({"x": 1}, allowed=["B"]),
        ask([], allowed=[]),
    ]


def only_reinforced(folder):
    session = Session()
    session.approve({"x": 1, "y": "a"}, "A", reach="state")
    session.reject({"x": 5, "y": "b"}, "A", instead="B", reach="state")
    return session, [ask({"x": x, "y": y}) for x in (1, 1.0, True, 5, "5", "n/a", None) for y in ("a", "b", "c", 1)]


def oddly_named(folder):
    names = ['hp<b>"max"', "a\\b\tc", "größe 🐉", "list", "I.İ"]
    actions = ['Say "hi" & wave', "line\nbreak", "3", "2.5", "true", "1|up"]
    rng = random.Random(0)

    def state():
        bag = [rng.randrange(3) for _ in range(5)]
        return dict(
            zip(
                names,
                [rng.randrange(3), rng.choice("XY("), rng.random() < 0.5, bag, ["I", rng.randrange(3)]],
                strict=True,
            )
        )

    session = session_of([(state(), rng.choice(actions)) for _ in range(50)])
    return session, [
        ask(state(), allowed=rng.sample([*actions[:2], 3, 2.5, True, [1, "up"], " ", None], 4)) for _ in range(60)
    ]


def reread(folder):
    """Renamed features and actions, changed kinds, a mute, and a verdict from before all that."""
    session = skirmish.recorded(80)
    session.configure(derive=["previous action", "change in health"], ignore=["frame"])
    session.reject(skirmish.JUDGED[0], "Wait", instead="Flee", reach="armed = false and gold < 100 and zone = 7")
    session.add_rule("always", "Heal", "previous action = Fire")
    session.choose_columns(
        names={"health": "life", "at.x": "across"},
        action_names={"Fire": "Shoot", "Wait": "Fire"},
        kinds={"gold": "category", "armed": "number"},
    )
    session.mute(rows=[row for row in range(80) if session.companion.recorded.action_at(row) == "Reload"])
    messages = skirmish.script(session.companion, 150)
    return session, messages + [ask({"life": life, "across": 2}) for life in (5, 50, 95)]


def buttons(folder):
    """The action is a row of buttons, and a rule waits for a row that nobody pressed."""
    rng, log = random.Random(0), folder / "buttons.csv"
    rows = [f"{rng.randrange(9)},{rng.choice(['TRUE,FALSE', 'FALSE,TRUE', 'FALSE,FALSE'])}\n" for _ in range(60)]
    log.write_text("x,pad_up,pad_fire\n" + "".join(rows))
    session = Session()
    session.import_log(log, action=["pad_up", "pad_fire"])
    session.configure(derive=["previous action"])
    session.apply(Rule(DRAFT, "always", "FALSE|TRUE", (OneOf("previous action", ("up + fire", "Action 9")),)))
    actions_taken = ["TRUE|TRUE", [True, True], 9, 8, "TRUE|FALSE"] * 8
    steps = (
        [ask({"x": n % 9}), {"type": "did", "decision": n, "action": done}] for n, done in enumerate(actions_taken, 1)
    )
    return session, list(itertools.chain(*steps))


def enumerated(folder):
    log = folder / "declared.arff"
    rows = [f"{'abc'[n % 3]},{n % 7},{'xy'[n % 5 < 2]}\n" for n in range(30)]
    head = "@relation r\n@attribute size {c,a,unused,b}\n@attribute n numeric\n@attribute action {never,y,x}\n@data\n"
    log.write_text(head + "".join(rows))
    session = Session()
    session.import_log(log)
    session.reject({"size": "9", "n": 1}, "x", instead="z", reach="state")
    sizes = ["a", "b", "c", "unused", "new", 9, "9.0", None]
    return session, [ask({"size": size, "n": n}) for size in sizes for n in (-1, 0, 1, 6)]


def lists(folder):
    session = session_of(foes(150, 0), derive=["change in foes.0"])
    session.choose_columns(names={"foes.length": "how many"})
    odd = [[1] * 9, [None, 2], [3, None], [None], "(1, 2)", {"x": 5, "y": 6}, None]
    return session, [ask(state) for state, _ in foes(40, 1)] + [ask({"foes": each}) for each in odd] + [ask({})]


COMPANIONS = [
    lists,
    tied,
    extreme,
    below_zero,
    without_features,
    only_reinforced,
    oddly_named,
    reread,
    buttons,
    enumerated,
]


def trials_of(folder, make):
    session, script = make(folder)
    companions = (session.view(preset=preset) for preset in ("default", "paper"))
    return [Trial(each, learner, script, folder) for each in companions for learner in ("tree", "knn", "bayes", "mlp")]


@pytest.mark.parametrize("make", COMPANIONS)
def test_every_learner_in_both_presets(make, language, once):
    check_all(once(trials_of, make), language)


def quarrels(folder):
    """Verdicts and rules that overlap at random, over a few states and actions."""
    rng, actions, trials = random.Random(0), "ABCDE", []

    def conditions():
        low, letters = rng.randrange(4), tuple(rng.sample("pqr", 2))
        each = (
            Range("x", low, low + 2, *rng.choices([True, False], k=2)),
            OneOf("y", letters, *rng.choices([True, False], k=2)),
        )
        return tuple(rng.sample(each, rng.choice([0, 1, 1, 2])))

    states = [{"x": x, "y": y} for x in (0.0, 1.0, 2.0, 3.0, 4.0, None) for y in ("p", "q", "r", None)]
    for _ in range(12):
        session = session_of([(state, rng.choice(actions[:4])) for state in states * 2], variety=rng.choice([0, 1]))
        for _ in range(7):
            kind, (action, other) = rng.choice(["approve", "reject", "reject"]), rng.sample(actions, 2)
            rejects = kind == "reject"
            draft = draft_verdict(
                session.companion, kind, rng.choice(states), action, rng.choice([None, other]) if rejects else None
            )
            branches = (
                Branch(conditions(), rng.choice(actions), rng.random() < 0.3) for _ in range(rng.randrange(3) * rejects)
            )
            unless = tuple(part for part in [conditions()] if part and rng.random() < 0.4)
            session.apply(draft.with_reach(Reach(conditions(), unless, tuple(branches))))
        for _ in range(rng.randrange(3)):
            session.apply(Rule(DRAFT, rng.choice(["always", "never"]), rng.choice(actions), conditions()))
        script = [ask(state, allowed=allowed) for state in states for allowed in (None, rng.sample(actions, 3))]
        trials.append(Trial(session.companion, "bayes", script, folder))
    return trials


def test_verdicts_and_rules_that_quarrel(language, once):
    check_all(once(quarrels), language)


def test_a_stand_in_may_offer_what_was_barred_and_then_approved(language, tmp_path):
    session = session_of([({"x": 0}, action) for action in "CCCBBA"])
    for x, (kind, action) in enumerate([("reject", "A"), *(("approve", each) for each in "ACB"), ("reject", "B")]):
        stand_in = (Branch((), "A"),) if (kind, action) == ("reject", "B") else ()
        session.apply(
            draft_verdict(session.companion, kind, {"x": 10.0 + x}, action).with_reach(Reach((), (), stand_in))
        )
    trial = Trial(session.companion, "tree", [ask({"x": 0})], tmp_path)
    assert trial.causes["stand-in"] == 1
    trial.check(language)


def test_a_network_that_is_utterly_sure(language, tmp_path):
    """Its outputs reach 1 and their floor, where only the actions' order settles a tie."""
    companion = skirmish.recorded(60).companion
    companion.model("mlp").layers.output[:] *= 8
    trial = Trial(companion, "mlp", skirmish.script(companion, 100), tmp_path)
    assert sum(len(set(each.scores)) < len(each.scores) for each in trial.expected) > 20
    trial.check(language)


def many_pairs(folder):
    """Enough for the engine's sieve, a deep index, and codes of two bytes."""
    session = skirmish.recorded(2500)
    session.configure(ignore=["frame"], derive=["change in health"], k=9, equalise=1)
    return Trial(session.companion, "knn", skirmish.script(session.companion, 150), folder)


def test_neighbours_among_many_pairs(language, once):
    once(many_pairs).check(language)


def spelled(folder):
    rng = random.Random(0)
    texts = [
        "9007199254740995",
        "9007199254740993.000000001",
        "1e23",
        "8.5e-300",
        "1.7976931348623157e308",
        "-.5",
        "5.",
    ]
    texts += [f"{rng.randrange(1, 10 ** rng.randrange(1, 19))}e{rng.randrange(-45, 25)}" for _ in range(300)]
    session = session_of([({"x": 0}, "Misread")])
    session.apply(Rule(DRAFT, "always", "Read", (OneOf("x", tuple(as_text(float(text)) for text in texts)),)))
    return Trial(session.companion, "tree", [ask({"x": text}) for text in texts], folder)


@pytest.mark.parametrize("language", [*LANGUAGES, "dotnet"])
def test_text_is_read_to_the_last_bit(language, once):
    trial = once(spelled)
    assert {answer.action for answer in trial.expected} == {"Read"}
    trial.check(language)


def test_another_seed_draws_as_the_engine_would_with_it(language, tmp_path):
    session, script = session_of([({}, action) for action in "ABC"], variety=1), [ask({})] * 40
    own, other = (Trial(session.view(seed=seed), "tree", script, tmp_path) for seed in (0, 2**31 - 1))
    assert own.expected != other.expected
    answers = in_a_runtime(language, own.path, [{"type": "seed", "seed": 2**31 - 1}, *script])
    assert_same(answers, other.expected, script)


def test_the_answerer_that_these_tests_ask_answers_as_a_real_host(tmp_path):
    session = skirmish.taught(variety=0.5)
    session.save_copy(tmp_path / "taught.mimic")
    script, answers = skirmish.script(session.companion, 300), []
    with serving(tmp_path / "taught.mimic") as host, Wire(host.port) as wire:
        for message in script:
            wire.send({"id": 1, **message})
            if message["type"] == "ask":
                answers.append(answer_in(wire.until("decision")))
    assert_same(answers, Trial(session.companion, "tree", script, tmp_path).expected, script)
