"""Saving all teaching as a file, and merging it into a teammate's session."""

import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from mimica import MimicError, Session
from mimica.data.column_mapping import ColumnMapping
from mimica.data.conditions import exactly
from mimica.data.events import DRAFT, Verdict
from mimica.data.pair_table import Mark
from mimica.data.wording import one_line
from mimica.learners import ALWAYS_TRAINED
from mimica.readers.teaching_file import TeachingFile, read_teaching, teaching_text
from mimica.session.sharing.clashes import Unsettled
from tests.e2e.test_cli import mimica  # noqa: F401
from tests.export.test_verdicts import verdicts
from tests.live import Wire, serving
from tests.made import HURT, RICH, play, predict, session_of, write_log

FROZEN = Path(__file__).parents[1] / "fixtures" / "teaching" / "format-1.jsonl"
ROWS, GRAZED = play(120), HURT | {"health": 25.0}
UNSEEN = [state for state, _ in play(60, seed=9)]


def write_logs(folder):
    """Monday's, Tuesday's with a renamed feature and a misspelt action, and an idle tester's."""
    tuesday = [
        ({"coins" if name == "gold" else name: value for name, value in reversed(state.items())}, action)
        for state, action in play(80, seed=1)
    ]
    return [
        write_log(folder / "monday.jsonl", ROWS),
        write_log(folder / "tuesday.jsonl", [(state, action.replace("Build", "Biuld")) for state, action in tuesday]),
        write_log(folder / "idle.jsonl", [(state, "Wait") for state, _ in play(30, seed=2)]),
    ]


def of_logs(paths):
    session = Session()
    for path in paths:
        session.import_log(path)
    return session


def taught(logs):
    session = of_logs(logs)
    session.choose_columns(names={"coins": "gold"}, merge_actions={"Biuld": "Build"})
    session.choose_columns(names={"health": "life"}, action_names={"Heal": "Drink"}, ignore=["armed"])
    session.configure(k=3, derive=["previous action"])
    session.mute(log="idle.jsonl")
    session.mute(rows=[7, 125])
    session.edit(session.reject(HURT, "Heal", reach="life < 20").id, note="Too timid; “Zoë” agrees")
    session.approve(RICH, "Wait", reach="state")
    session.train()
    session.reject(GRAZED, "Heal", instead="Build")
    session.edit(session.add_rule("always", "Wait", "gold > 170 and zone is not south").id, note="For the demo")
    session.edit_rule(session.add_rule("never", "Build", "life <= 5").id, on=False)
    return session


@pytest.fixture
def logs(tmp_path):
    return write_logs(tmp_path)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "teaching.jsonl"


def saved(session, path):
    session.save_teaching(path)
    return path.read_bytes()


def muted(session):
    pairs = session.companion.recorded
    return sorted(pairs.state(row)["life"] for row in pairs.marked(Mark.MUTED).nonzero()[0])


def choices_of(session):
    return [session.classify(state, learner) for learner in ALWAYS_TRAINED for state in (HURT, RICH, GRAZED, *UNSEEN)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_merge_gives_the_same_answers_once_and_one_undo_takes_it_back(logs, file, order):
    first, second = taught(logs), of_logs(logs[::order])
    untaught, text = second.companion.config, saved(first, file)
    (sentence,) = second.merge_teaching(file)
    assert sentence.startswith("Added 3 verdicts, 2 rules, 3 mutes and 7 names or settings")
    assert muted(second) == muted(first) and choices_of(second) == choices_of(first)
    assert second.companion.untrained_count == first.companion.untrained_count == 1
    assert saved(second, file) == text
    for session in (first, second):
        version = session.history.change_log.version
        assert "nothing was added" in session.merge_teaching(file)[0] and session.history.change_log.version == version
    second.undo()
    assert second.companion.config == untaught
    second.redo()
    assert saved(second, file) == text


def test_format_1_stays_readable(logs, file):
    session = of_logs(logs[::-1])
    assert len(session.merge_teaching(FROZEN)) == 1
    assert muted(session) == muted(taught(logs)) and session.verdicts[0].note == "Too timid; “Zoë” agrees"
    assert [session.classify(state) for state in (RICH, GRAZED)] == ["Wait", "Build"]
    assert saved(session, file) == FROZEN.read_bytes().replace(b"\r\n", b"\n")


def test_every_choice_of_columns_is_saved():
    """A new field needs a line of its own in `sharing/choices.py`."""
    saved_fields = "action cuts axes time agent episode ends starts character kinds parts names action_names merged"
    assert set(ColumnMapping.__struct_fields__) == {*saved_fields.split(), "merged_actions", "default_character"}


def test_every_flag_that_ends_an_episode_travels(file):
    rows = [(state | {"won": n % 20 == 9, "lost": n % 20 == 19}, action) for n, (state, action) in enumerate(ROWS)]
    first, second = session_of(rows), session_of(rows)
    first.choose_columns(episode="won,lost")
    first.save_teaching(file)
    second.merge_teaching(file)
    assert second.companion.config.mapping.ends == ("won", "lost")


def test_one_more_verdict_is_one_more_line(logs, file):
    before = saved(session := taught(logs), file).splitlines()
    session.remove(session.approve(GRAZED, "Wait").id)
    session.approve(RICH | {"gold": 10}, "Heal")
    assert saved(session, file).splitlines()[:-1] == before


@settings(max_examples=25)
@given(drafts=st.lists(verdicts, min_size=1, max_size=3), note=st.text(max_size=9))
def test_any_verdicts_read_back_the_same(tmp_path_factory, drafts, note):
    drafts = [replace(each, note=one_line(note), ignored=()) for each in drafts]
    path = tmp_path_factory.getbasetemp() / "any-teaching.jsonl"
    path.write_bytes(teaching_text(TeachingFile(verdicts=drafts)).encode())
    read = read_teaching(path).verdicts
    assert [replace(v, scope=frozenset(v.scope)) for v in read] == [
        replace(v, scope=frozenset(v.scope)) for v in drafts
    ]


def test_a_mute_finds_its_pairs_in_a_renamed_or_edited_log_or_says_that_it_cannot(logs, file, tmp_path):
    first = of_logs(logs)
    first.mute(rows=[50]), first.mute(log="idle.jsonl"), first.mute(rows=[150])
    first.save_teaching(file)
    second = of_logs([shutil.copy(logs[2], tmp_path / "afk.jsonl"), write_log(tmp_path / "cut.jsonl", ROWS[10:])])
    _, warning = second.merge_teaching(file)
    ((start, end),) = first.mutes[0].spans
    assert {mute.spans for mute in second.mutes} == {((0, 30),), ((start + 20, end + 20),)}
    assert "1 stretch of tuesday.jsonl was left out" in warning
    assert "no such log" in of_logs(logs[:2]).merge_teaching(file)[1]


def test_a_mute_tells_apart_stretches_with_the_same_values(logs, file, tmp_path):
    loop = write_log(tmp_path / "loop.jsonl", [({"health": n % 2}, ("Heal", "Wait")[n % 2]) for n in range(40)])
    first, second = of_logs([loop, logs[0]]), of_logs([logs[0], loop])
    first.mute(rows=[31])
    first.save_teaching(file)
    second.merge_teaching(file)
    assert second.mutes[0].spans == ((151, 152),)


def test_the_action_its_ranges_and_the_roles_travel(tmp_path, file):
    rows = (f"{n},p{n % 2},{n % 7},{(n * 37 % 100) / 99:.3f},{'ab'[n % 2]}\n" for n in range(200))
    (log := tmp_path / "drive.csv").write_text("".join(["tick,who,bend,steer,lane\n", *rows]), encoding="utf-8")
    first, second = Session(), of_logs([log])
    first.import_log(log, action=["steer"], ranges=3, agent="who", kinds={"bend": "category"})
    first.mute(player="p1")
    first.add_rule("never", first.companion.recorded.actions[0], "bend is 3")
    first.save_teaching(file)
    second.merge_teaching(file)
    ours, its = (each.companion for each in (first, second))
    assert ours.recorded.action.texts() == its.recorded.action.texts() and second.mutes[0].players == ("p1",)
    assert set(ours.features) == set(its.features) and predict(ours, ours.recorded) == predict(its, its.recorded)
    assert "nothing was added" in second.merge_teaching(file)[0]


@pytest.mark.parametrize("by_column", [False, True])
def test_each_characters_teaching_stays_its_own(by_column, tmp_path, file):
    logs = {
        name: write_log(
            tmp_path / f"{name}.jsonl", [(s | {"class": name} if by_column else s, a) for s, a in play(60, seed)]
        )
        for seed, name in enumerate(("healer", "fighter"))
    }
    first, second = Session(), Session()
    for session, names in ((first, logs), (second, reversed(logs))):
        for name in names:
            session.import_log(logs[name], character="" if by_column else name)
    if by_column:
        first.reject(HURT | {"class": "healer"}, "Heal", instead="Build", reach="state")
        first.choose_columns(character_column="class")
    else:
        first.reject(HURT, "Heal", instead="Build", reach="state", character="healer")
    first.add_rule("never", "Build", character="fighter"), first.mute(rows=[70])
    first.character = "healer"
    text = saved(first, file)
    assert len(second.merge_teaching(file)) == 1 and saved(second, file) == text
    for name, hurt, builds in (("healer", "Build", True), ("fighter", "Heal", False)):
        assert second.classify(HURT, character=name) == hurt
        assert (second.classify(RICH, character=name) == "Build") == builds
    assert "nothing was added" in first.merge_teaching(file)[0]
    assert "that character's" in of_logs([write_log(tmp_path / "all.jsonl", ROWS)]).merge_teaching(file)[-1]


def judged(verb, state, action, reach, **more):
    return lambda session: getattr(session, verb)(state, action, reach=reach, **more)


def noted(note):
    return lambda session: session.edit(session.add_rule("never", "Heal").id, note=note)


def rules(*each):
    return lambda session: [session.add_rule(*rule) for rule in each]


BUILD, WAIT = ("always", "Build", "gold < 50"), ("always", "Wait", "health < 30")
CLASHES = {
    "in the same state": (judged("approve", HURT, "Heal", "state"), judged("reject", HURT, "Heal", "state")),
    "same states": (judged("approve", HURT, "Build", "health < 20"), judged("reject", RICH, "Build", "gold > 99")),
    "verdict, edited": (judged("approve", HURT, "Wait", "health < 20"), judged("approve", HURT, "Wait", "gold < 50")),
    "contradict": (rules(BUILD), rules(("never", "Build", "health < 30"))),
    "breaks a verdict": (judged("approve", HURT, "Heal", "state"), rules(WAIT)),
    "other limits": (rules(WAIT), rules(("always", "Wait", "health < 20"))),
    "another order": (rules(BUILD, WAIT), rules(WAIT, BUILD)),
    "another note": (noted("Mine"), noted("Theirs")),
    "Another setting": (lambda s: s.configure(k=3), lambda s: s.configure(k=9)),
    "Another name": (lambda s: s.choose_columns(names={"gold": "a"}), lambda s: s.choose_columns(names={"gold": "b"})),
    "name": (lambda s: s.choose_columns(names={"gold": "a"}), lambda s: s.choose_columns(names={"health": "a"})),
    "Another": (
        lambda s: s.choose_columns(merge_actions={"Heal": "Wait"}),
        lambda s: s.choose_columns(merge_actions={"Wait": "Heal"}),
    ),
    "You removed": (lambda s: s.remove(s.add_rule(*WAIT).id), rules(WAIT)),
    "removed it": (lambda s: s.remove(s.mute(rows=[3]).id), lambda s: s.mute(rows=[3])),
}


@pytest.mark.parametrize("about", CLASHES)
def test_a_clash_stops_the_merge_until_a_side_is_chosen(about, file, tmp_path):
    mine, theirs, own = session_of(ROWS), session_of(ROWS), tmp_path / "own.jsonl"
    for teach, session in zip(CLASHES[about], (mine, theirs), strict=True):
        teach(session)
    before, text = saved(mine, own), saved(theirs, file)
    with pytest.raises(Unsettled, match=about) as refusal:
        mine.merge_teaching(file)
    (clash,) = refusal.value.clashes
    assert clash.mine != clash.theirs and all(side in str(refusal.value) for side in (*clash.mine, *clash.theirs))
    mine.merge_teaching(file, "mine")
    assert saved(mine, own) == before
    if clash.both:
        mine.merge_teaching(file, "both")
        assert saved(mine, own) not in (before, text)
        mine.undo()
    mine.merge_teaching(file, {1: "theirs"})
    assert saved(mine, own) == text and "nothing was added" in mine.merge_teaching(file)[0]
    mine.undo()
    assert saved(mine, own) == before


def test_teaching_that_does_not_meet_is_merged_without_a_question(file):
    mine, theirs = session_of(ROWS, k=3), session_of(ROWS, depth=4)
    for session in (mine, theirs):
        session.approve(GRAZED, "Wait", reach="state")
        session.add_rule("never", "Heal", "health > 50")
    theirs.edit(theirs.verdicts[0].id, note="Theirs")
    mine.approve(HURT, "Heal", reach="health < 20"), theirs.reject(RICH, "Heal", reach="health > 60")
    mine.add_rule("always", "Wait", "gold < 10")
    theirs.edit_rule(theirs.add_rule("always", "Build", "gold > 185").id, place=0)
    theirs.save_teaching(file)
    mine.merge_teaching(file)
    assert [rule.action for rule in mine.rules] == ["Build", "Heal", "Wait"]
    assert [each.note for each in mine.verdicts] == ["Theirs", "", ""] and (mine.settings.k, mine.settings.depth) == (
        3,
        4,
    )


@pytest.mark.parametrize(
    ("mine", "theirs", "clashes"),
    [
        (("always", {"fire": True}), ("never", {"fire": True}), True),
        (("always", {"fire": True}), ("always", {"jump": True}), False),
        (("always", {"steer": 0.9}), ("never", "steer>0.5"), True),
        (("always", {"steer": 0.2}), ("never", "steer>0.5"), False),
    ],
)
def test_rules_clash_only_on_the_same_part(mine, theirs, clashes, file):
    rows = [({"x": n}, {"steer": (n - 20) / 21, "fire": n > 20, "jump": n % 3 == 0}) for n in range(41)]
    first, second = session_of(rows), session_of(rows)
    first.add_rule(*mine), second.add_rule(*theirs)
    second.save_teaching(file)
    first.merge_teaching(file, "mine")
    assert len(first.rules) == 2 - clashes


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda text: text.replace('{"type": "rule"', '<<<<<<< HEAD\n{"type": "rule"', 1),
            "line 12: .*conflict marker",
        ),
        (lambda text: text[:-20], "line 17: it is not valid JSON"),
        (lambda text: text.replace('"under"', '"undr"'), "line 14: .*undr"),
        (lambda text: text + '{"type": "setting", "of": "k", "is": 4}', "line 18: it contradicts line 8"),
        (lambda text: text.replace('"is": 3', '"is": 300'), "line 8: .*<= 25"),
        (lambda text: re.sub(r'(state", "state": ){.*?}', r"\1{}", text), "line 15: .*its state is empty"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer version"),
    ],
)
def test_a_damaged_file_is_refused_with_the_line(damage, message, file):
    file.write_text(damage(FROZEN.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(MimicError, match=message):
        read_teaching(file)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(encoding, file):
    file.write_text(FROZEN.read_text(encoding="utf-8") + "\n", encoding=encoding, newline="\r\n")
    assert teaching_text(read_teaching(file)) == teaching_text(read_teaching(FROZEN))


def test_whole_numbers_may_have_a_decimal_point(file):
    file.write_text(re.sub(r"(: \d+)([,}])", r"\1.0\2", FROZEN.read_text(encoding="utf-8")), encoding="utf-8")
    assert teaching_text(read_teaching(file)) == teaching_text(read_teaching(FROZEN))


def test_saving_never_writes_over_a_log_and_holds_no_ignored_value(logs, file):
    session = of_logs(logs[:1])
    session.approve(HURT, "Wait", reach="state")
    session.choose_columns(ignore=["zone"])
    assert b"north" not in saved(session, file)
    with pytest.raises(MimicError, match="left as it is"):
        session.save_teaching(logs[0])


def test_a_host_takes_a_merge_for_its_next_answer_and_undoes_it_in_one_step(logs, file, tmp_path):
    text, before = saved(first := taught(logs), file), of_logs(logs)
    before.save_copy(path := tmp_path / "live.mimic")
    with serving(path) as host, Wire(host.port) as game, Session.open(path) as session:
        session.merge_teaching(file)
        assert [game.ask(state)["action"] for state in (RICH, GRAZED)] == ["Wait", "Build"]
        assert saved(session, file) == text and choices_of(session) == choices_of(first)
        session.undo()
        assert game.ask(GRAZED)["action"] == "Heal" and not (session.verdicts or session.rules or session.mutes)
        longer_than_a_line = [replace(first.rules[0], note=str(n) * 400_000, character=str(n)) for n in range(3)]
        session.merge(TeachingFile(rules=longer_than_a_line))
        assert len(session.of_every_character().config.rules) == 3


def test_the_commands(mimica):  # noqa: F811
    mimica("import", "play.jsonl", "t.mimic")
    for name, kind, seed in (("s.mimic", "approve", 1), ("t.mimic", "reject", 2)):
        mimica("verdict", name, kind, "--state", json.dumps(HURT), "--action", "Heal", "--reach", "state")
        mimica("configure", name, "--seed", seed)
    assert ".jsonl" in mimica("export", "t.mimic", "--teaching", "--to", "t.csv").err
    assert mimica("export", "t.mimic", "--teaching", "--to", "play.jsonl").code == 2
    assert mimica("export", "t.mimic", "--teaching", "--to", "t.jsonl", "--json").json["verdicts"] == 1
    assert "not play" in mimica("inspect", "t.jsonl").err
    listed = mimica("import", "t.jsonl", "s.mimic")
    assert listed.code == 1 and "mine:   The setting seed is 1." in listed.out and "--keep" in listed.out
    assert len(json.loads(mimica("import", "t.jsonl", "s.mimic", "--keep", "1=mine", "--json").out)["clashes"]) == 2
    assert "no clash 3" in mimica("import", "t.jsonl", "s.mimic", "--keep", "3=mine").err
    assert "Not “ours”" in mimica("import", "t.jsonl", "s.mimic", "--keep", "ours").err
    assert mimica("import", "t.jsonl", "s.mimic", "--keep", "mine", "--keep", "2=theirs").code == 0
    session = Session.open("s.mimic")
    assert (session.settings.seed, [each.verdict for each in session.verdicts]) == (1, ["reject"])
    assert "merge t.jsonl" in mimica("undo", "s.mimic").out


@pytest.mark.parametrize(
    ("header", "flags", "later"),
    [
        ("action,fire", ["--ranges", 3], []),
        ("action,fire", ["--ranges", 0], []),
        ("steer,fire", ["--action", "steer,fire", "--ranges", 0], []),
        ("steer,fire", ["--action", "fire"], []),
        ("steer,fire", [], ["--action", "fire"]),
        ("action,fire", ["--use", "character", "--episode", ""], []),
        ("action,fire", [], ["--episode", "boss"]),
    ],
)
def test_a_build_reads_the_logs_as_the_designer_did(header, flags, later, mimica):  # noqa: F811
    rows = (
        f"{n * 37 % 100 / 100},{n % 3 == 0},{'ab'[n // 20]},{n % 10 == 9},{n * 37 % 50},{'xy'[n // 20] * (n != 7)}\n"
        for n in range(40)
    )
    Path("logs").mkdir()
    Path("logs/a.csv").write_text("".join([f"{header},character,done,hp,boss\n", *rows]), encoding="utf-8")
    assert mimica("import", "logs", "mine.mimic", *flags).code == mimica("columns", "mine.mimic", *later).code == 0
    mimica("export", "mine.mimic", "--teaching", "--to", "logs/teaching.jsonl")
    built = mimica("import", "logs", "logs/teaching.jsonl", "build.mimic")
    assert built.code == 0 and "left out" not in (built.out + built.err).lower()

    def read(name):
        with Session.open(name) as session:
            companion = session.of_every_character()
            pairs, kinds = companion.whole, [part.kind for part in companion.layout.parts]
            return pairs.action.texts(), pairs.marks.tolist(), kinds, set(companion.feature_names), session.characters

    assert read("build.mimic") == read("mine.mimic")


def test_a_setting_that_was_put_back_stays_in_the_file(file):
    first, second = session_of(ROWS, k=3), session_of(ROWS)
    first.configure(k=5)
    text = saved(first, file)
    second.merge_teaching(file)
    assert b'"k"' in text and saved(second, file) == text


def test_saving_says_that_a_merge_will_learn_from_a_newly_named_sum(file):
    session = session_of(ROWS)
    session.choose_columns(names={"health + 2 × gold": "Ease"})
    assert "not retrained since you named “Ease”" in session.save_teaching(file)[0]
    session.train()
    assert not session.save_teaching(file)


@pytest.mark.parametrize(
    ("action", "test", "warning"),
    [
        ("do=Heal", {"feature": "zone", "is": ["north"]}, None),
        ("do=Heal", {"feature": "zone", "is": ["North"]}, "Did you mean “north”?"),
        ("do=Heal", {"feature": "zone", "over": 3}, "“zone” is not a number"),
        ("do=Heal", {"feature": "gold", "over": 50, "under": 10}, "can never all be true"),
        ("do=heal", {"feature": "gold"}, "“do=heal”, which no pair here has"),
        ("fire=yes", {"feature": "gold"}, "Give true or false"),
    ],
)
def test_a_slip_in_a_typed_rule_is_warned_of(action, test, warning, file):
    lines = (
        {"type": "mimic:teaching", "version": 1},
        {"type": "rule", "rule": "always", "action": action, "when": [test]},
    )
    file.write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    session = session_of((state, {"do": done, "fire": state["armed"]}) for state, done in ROWS[:30])
    assert [warning in each for each in session.merge_teaching(file)[1:]] == [True] * bool(warning)


def test_a_rule_that_a_merge_switches_on_is_put_in_order_by_the_same_merge(tmp_path):
    mine, theirs = session_of(play(50)), session_of(play(50))
    mine.add_rule("always", "Flee", "health < 30")
    mine.edit_rule(mine.add_rule("never", "Flee", "gold < 900").id, on=False)
    theirs.add_rule("never", "Flee", "gold < 900")
    theirs.add_rule("always", "Flee", "health < 30")
    theirs.save_teaching(file := tmp_path / "theirs.jsonl")
    mine.merge_teaching(file, "theirs")
    assert mine.classify(HURT) == theirs.classify(HURT) != "Flee"


@pytest.mark.parametrize(("character", "clashes"), [("healer", False), ("fighter", True)])
def test_reaches_overlap_only_on_the_pairs_of_the_character_that_they_are_for(character, clashes, file):
    mine, theirs = Session(), Session()
    for session, verb, state in ((mine, "approve", {"x": 0, "y": 9}), (theirs, "reject", {"x": 9, "y": 0})):
        for x, y, whose in ((0, 9, "healer"), (9, 0, "healer"), (0, 0, "fighter")):
            session.add_pair({"x": x, "y": y}, "Go", character=whose)
        session.train()
        draft = Verdict(DRAFT, verb, state, "Go", (exactly(min(state, key=state.get), 0.0),), is_close=True)
        session.apply(replace(draft, character=character if session is mine else ""))
    theirs.save_teaching(file)
    mine.merge_teaching(file, "mine")
    assert len(mine.verdicts) == 2 - clashes


def test_saving_says_that_it_leaves_out_a_rule_that_is_set_aside(file):
    session = session_of(ROWS)
    session.add_rule("never", "Heal")
    session.choose_columns(action=["zone"])
    assert session.save_teaching(file) == ["This leaves out 1 rule that you made with other action columns."]


def test_an_action_that_only_a_verdict_names_is_not_taken_for_one_that_was_later_given_its_name(file):
    rows = [({"health": health}, "Rest" if health < 20 else "Fight") for health in range(40)]
    mine, theirs = session_of(rows), session_of(rows)
    mine.reject({"health": 5}, "Rest", instead="Nap")
    theirs.choose_columns(action_names={"Rest": "Nap"})
    theirs.save_teaching(file)
    mine.merge_teaching(file)
    mine.save_teaching(file)
    assert "nothing was added" in mine.merge_teaching(file)[0]
