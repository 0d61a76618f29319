"""Exported verdicts, and the companion that importing them gives."""

import csv
import json
import math
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from mimica import Session
from mimica.data.conditions import OneOf, Range
from mimica.data.events import DRAFT, Verdict
from mimica.data.reach import Branch
from mimica.export import export
from mimica.learners import ALWAYS_TRAINED
from mimica.readers import read_log
from mimica.readers.teaching_file import read_teaching
from mimica.util.errors import MimicError
from tests.e2e.test_cli import mimica  # noqa: F401
from tests.export.checks import FORMATS, cells_in
from tests.export.test_pairs import assert_runs_nothing, texts, words
from tests.live import Wire, serving
from tests.made import HURT, RICH, answers, numbers, play, play_recorded, session_of, states_of

FROZEN = Path(__file__).parents[1] / "fixtures" / "verdicts"
ROWS = play(120)


def taught():
    session = session_of(ROWS)
    session.reject(HURT, "Heal", reach="health < 30")
    session.approve(RICH, "Wait")
    session.train()
    session.remove(session.approve({"gold": 10}, "Build").id)
    session.reject(RICH | {"gold": math.inf}, "Build", instead="Heal", reach="state")
    return session


def given_in(session):
    return [replace(verdict, id=0) for verdict in session.verdicts]


def imported(path, session=None):
    session = session or session_of(ROWS)
    return session, session.merge(read_teaching(path))


def exported(folder, suffix=".csv"):
    export(taught().companion, target := folder / f"verdicts{suffix}", "verdicts")
    return target


def save(path, rows, encoding="utf-8", **options):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        csv.writer(file, **options).writerows(rows)


@pytest.mark.parametrize("suffix", FORMATS)
def test_imported_verdicts_give_the_same_companion_once_and_can_be_undone(tmp_path, suffix):
    source, (session, added) = taught(), imported(path := exported(tmp_path, suffix))
    assert (added.verdicts, added.warnings) == (3, []) and given_in(session) == given_in(source)
    unseen = states_of(state for state, _ in play(200, seed=1))
    for learner in ALWAYS_TRAINED:
        assert play_recorded(session.companion, unseen, learner) == play_recorded(source.companion, unseen, learner)
        assert session.explain(RICH, learner).evidence.ranked == source.explain(RICH, learner).evidence.ranked
    assert session.companion.untrained_count == source.companion.untrained_count == 1
    for each in (session, source):
        steps = each.history.change_log.version
        assert imported(path, each)[1].verdicts == 0 and each.history.change_log.version == steps
    session.undo()
    assert answers(session) == answers(session_of(ROWS))


conditions = st.lists(
    st.builds(Range, texts, numbers, numbers, st.booleans(), st.booleans())
    | st.builds(OneOf, texts, st.lists(texts, max_size=2).map(tuple), st.booleans(), st.booleans()),
    max_size=2,
).map(tuple)
verdicts = st.builds(
    Verdict,
    st.just(DRAFT),
    st.just("reject"),
    st.dictionaries(texts, st.none() | st.booleans() | numbers | texts, max_size=3),
    words,
    conditions,
    st.none() | words,
    unless=st.lists(conditions, max_size=1).map(tuple),
    stand_in=st.lists(st.builds(Branch, conditions, words, st.booleans()), max_size=1).map(tuple),
).filter(lambda verdict: verdict.instead != verdict.action)


@settings(max_examples=25)
@given(drafts=st.lists(verdicts, min_size=1, max_size=3))
def test_any_verdicts_read_back_the_same(tmp_path_factory, drafts):
    (session := Session()).apply_all(drafts)
    for suffix in FORMATS:
        export(session.companion, target := tmp_path_factory.getbasetemp() / f"any-verdicts{suffix}", "verdicts")
        file = read_teaching(target)
        assert tuple(file.verdicts) == session.verdicts and not file.warnings
    assert_runs_nothing(target.with_suffix(".csv"))


def test_a_designer_can_read_the_table(tmp_path):
    header, first, _, last = cells_in(exported(tmp_path))
    assert header[:6] == ["verdict", "action", "instead", "reach", "state: health", "state: gold"]
    assert first[:3] == ["reject", "Heal", ""] and first[3].startswith("where health is under 30; there it does ")
    assert last[:-1] == ["reject", "Build", "Heal", "in this state", "90.5", "inf", "south", "false"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_format_1_stays_readable(suffix):
    session, added = imported(FROZEN / f"format-1{suffix}")
    first, second, third = session.verdicts
    assert not added.warnings and session.companion.config.trained_verdicts == (second.id,)
    assert (first.barred, first.state, first.scope) == ("Heal", HURT, (Range("health", high=30, closed=False),))
    assert first.unless == ((OneOf("zone", ("east",), missing=True),),)
    assert first.stand_in == (Branch((Range("gold", 100),), "Build"), Branch((), "Wait", named=True))
    assert (second.wanted, second.scope, third.instead, third.state["gold"]) == ("Wait", (), "Heal", math.inf)
    assert session.classify(HURT | {"health": 3, "gold": 150}) == "Wait"


def test_rows_may_be_sorted_deleted_and_saved_as_a_spreadsheet_does(tmp_path):
    header, first, _, last = cells_in(path := exported(tmp_path))
    rows = [
        [cell.replace(".", ",") if cell[:1].isdigit() else cell.replace("false", "FALSE") for cell in row[:-1]]
        + row[-1:]
        for row in (last, first)
    ]
    for encoding in ("cp1252", "utf-16"):
        save(path, [[*header, "notes"], *([*row, "fine"] for row in rows)], encoding, delimiter=";")
        session, added = imported(path)
        assert given_in(session) == given_in(taught())[::2] and not added.warnings


@pytest.mark.parametrize(("column", "text"), [(0, "approve"), (2, "Wait"), (3, "everywhere"), (4, "13")])
def test_an_edit_is_reported(tmp_path, column, text):
    rows = cells_in(path := exported(tmp_path))
    rows[1][column] = text
    save(path, rows)
    session, added = imported(path)
    assert "edited on 1 line (2)" in added.warnings[0] and given_in(session) == given_in(taught())


@pytest.mark.parametrize(
    ("suffix", "damage", "message"),
    [
        (".csv", lambda text: text[:-40], "line 4: the file ends in the middle"),
        (".arff", lambda text: text[:-40], "No verdict was added"),
        (".jsonl", lambda text: text[:-40], "line 3: it is not valid JSON"),
        (".csv", lambda text: text + "reject,Wait,,everywhere,1,2,north,true,\n", "line 5: it has no record"),
        (".csv", lambda text: text.splitlines()[0], "no verdicts left"),
        (".jsonl", lambda text: text + '{"state": {}, "action": "A"}\n', "line 4: it is not an exported verdict"),
        (".jsonl", lambda text: text.replace('"version": 1', '"version": 2, "given": 0'), "newer version"),
        (".jsonl", lambda text: text.replace('"high": 30', '"high": "x"'), "line 1: its record was changed"),
        (".jsonl", lambda text: text.replace('"Heal"', '"Build"'), "line 3: .* cannot be given"),
    ],
)
def test_a_damaged_file_is_refused_whole(tmp_path, suffix, damage, message):
    path = exported(tmp_path, suffix)
    path.write_text(damage(path.read_text(encoding="utf-8-sig")), encoding="utf-8")
    with pytest.raises(MimicError, match=message):
        read_teaching(path)


def test_verdicts_follow_features_and_actions_that_are_called_otherwise(tmp_path):
    source = session_of(ROWS, derive=["previous action"])
    source.choose_columns(names={"health": "life"}, action_names={"Heal": "Drink"})
    source.reject({"life": 5}, "Heal", instead="Wait", reach="life < 20 and previous action is Drink")
    export(source.companion, path := tmp_path / "v.csv", "verdicts")
    export(source.companion, pairs := tmp_path / "pairs.csv")
    renamed, of_export = session_of(ROWS), Session()
    renamed.choose_columns(names={"health": "hp"}, action_names={"Heal": "Mend"})
    of_export.import_log(pairs)
    for session, name, label in ((None, "health", "Heal"), (renamed, "hp", "Mend"), (of_export, "life", "Heal")):
        session, added = imported(path, session)
        assert set(session.verdicts[0].scope) == {
            Range(name, high=20, closed=False),
            OneOf("previous action", (label,)),
        }
        assert session.verdicts[0].state[name] == 5 and not added.warnings


def test_verdicts_that_do_not_fit_are_refused_or_warned_of(tmp_path):
    path, other = exported(tmp_path), session_of([({"speed": 1}, "Run")])
    with pytest.raises(MimicError, match="same game"):
        imported(path, other)
    assert not other.verdicts
    features, actions, frozen = imported(path, session_of([({"gold": 1}, "Wait")], frozen=True))[1].warnings
    assert "“health”" in features and "“Heal”" in actions and "frozen" in frozen


def test_a_verdict_that_was_given_again_keeps_its_place(tmp_path):
    source = session_of(ROWS)
    for judge in (source.approve, source.reject, source.approve):
        judge(HURT, "Heal", reach="state")
    source.add_rule("never", "Build")
    done = export(source.companion, path := tmp_path / "v.jsonl", "verdicts")
    assert "1 rule" in done.warnings[0]
    session, _ = imported(path)
    assert session.classify(HURT) == "Heal" and imported(path, session)[1].verdicts == 0


@pytest.mark.parametrize("suffix", FORMATS)
def test_verdicts_are_not_opened_as_a_log(suffix):
    for sample in (None, 1):
        with pytest.raises(MimicError, match=r"holds exported verdicts.*mimica import"):
            read_log(FROZEN / f"format-1{suffix}", sample=sample)


def test_a_running_host_takes_them_for_its_next_answer(tmp_path):
    path, before = exported(tmp_path), session_of(ROWS)
    before.save_copy(served := tmp_path / "live.mimic")
    with serving(served) as host, Wire(host.port) as wire, Session.open(served) as session:
        assert wire.ask(RICH)["action"] == "Build"
        assert imported(path, session)[1].verdicts == 3
        assert wire.ask(RICH)["action"] == "Wait" and given_in(session) == given_in(taught())
        assert session.companion.untrained_count == 1


def test_the_commands(mimica):  # noqa: F811
    assert "no verdicts" in mimica("export", "s.mimic", "--verdicts", "--to", "v.csv").err
    mimica("verdict", "s.mimic", "reject", "--state", json.dumps(HURT), "--action", "Heal", "--instead", "Wait")
    assert "either" in mimica("export", "s.mimic", "--verdicts", "--pairs", "all", "--to", "v.csv").err
    assert mimica("export", "s.mimic", "--verdicts", "--to", "v.csv", "--json").json["verdicts"] == 1
    assert "mimica import LOG" in mimica("import", "v.csv", "new.mimic").err
    Path("cut.csv").write_bytes(Path("v.csv").read_bytes()[:-9])
    assert mimica("import", "play.jsonl", "cut.csv", "new.mimic").code == 2 and not Path("new.mimic").exists()
    assert "Added 1 verdict" in mimica("import", "v.csv", "play.jsonl", "new.mimic").out
    assert "nothing was added" in mimica("import", "v.csv", "new.mimic").out
    assert "no columns" in mimica("import", "v.csv", "new.mimic", "--ignore", "zone").err
    assert mimica("predict", "new.mimic", "--on", "ask.jsonl", "--json").json == ["Wait", "Build"]
    mimica("undo", "new.mimic")
    assert mimica("predict", "new.mimic", "--on", "ask.jsonl", "--json").json == ["Heal", "Build"]
    Path("logs").mkdir()
    for name in ("v.csv", "play.jsonl"):
        shutil.copy(name, "logs")
    summary = mimica("inspect", "logs", "--json").json
    assert summary["pairs"] == 120 and any("exported verdicts" in warning for warning in summary["warnings"])
