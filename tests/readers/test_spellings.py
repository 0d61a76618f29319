"""The other ways in which NumPy, Orange, Unreal, Weka and Unity write what the reported cases show."""

import io
import json

import numpy as np
import pyarrow.parquet
import pytest

from mimica import Session
from mimica.data.values import flatten
from mimica.readers import read_log, read_table
from mimica.readers.column_choices import ColumnChoices
from mimica.session.mapping_changes import mapping_change_for
from mimica.util.errors import MimicError
from tests.readers.test_files import pairs_of, saved
from tests.readers.test_recordings import demo, field, floats, varint
from tests.readers.test_reported import later_starts


@pytest.fixture
def read(tmp_path):
    return lambda text, *action: read_log(saved(tmp_path, "log", text), action)


@pytest.fixture
def imported(tmp_path):
    def add(content, session=None, name="log", **choices):
        session = session or Session()
        session.import_log(saved(tmp_path, name, content), **choices)
        return session

    return add


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def savetxt(rows, **options):
    np.savetxt(file := io.StringIO(), rows, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "options",
    [
        {"header": "x v action"},
        {"header": "x,v,action"},
        {"header": "x v action", "delimiter": ","},
        {"header": "x\tv\taction", "delimiter": "\t", "comments": "#"},
        {"header": "x, v, action", "delimiter": ", ", "comments": "% "},
        {"header": "Monday's first run\nx;v;action\nin SI units", "delimiter": ";", "footer": "that was all"},
        {"header": "x v action", "fmt": "%8.2f", "comments": "// ", "newline": "\r\n"},
    ],
)
def test_savetxt_headers_with_a_run_appended(read, options):
    log = read(2 * savetxt([[0.5, -2, 0], [1.5, 3, 1]], **options))
    assert [(state, float(action)) for state, action in pairs_of(log)] == 2 * [
        ({"x": 0.5, "v": -2}, 0),
        ({"x": 1.5, "v": 3}, 1),
    ]
    assert log.skipped == ()


@pytest.mark.parametrize("name", ["#", "# of foes", "% health", "#id"])
def test_a_name_that_only_begins_like_a_comment_is_kept(read, name):
    assert pairs_of(read(f"{name},action\n1,Run\n2,Hit\n"))[0] == ({name: 1}, "Run")


def test_a_savetxt_header_that_a_spreadsheet_saved_again_still_names_the_action(read):
    assert pairs_of(read('sep=,\n"# action","x"\n"0","5"\n')) == [({"x": 5}, "0")]


def test_a_savetxt_log_joins_a_session_that_kept_the_mark_in_a_name(imported, tmp_path):
    session = imported('"# x",action\n1,0\n2,1\n')
    imported(savetxt([[3, 0], [4, 1]], header="x,action", delimiter=",", fmt="%d"), session, "later")
    assert session.companion.whole.by_name["# x"].data.tolist() == [1, 2, 3, 4]
    states, _ = read_table(tmp_path / "later").to_states(session.companion.features)
    assert states.by_name["# x"].data.tolist() == [3, 4]


@pytest.mark.parametrize(
    "header",
    [
        "move\tnote\thp\tlane\nHit Run\tstring\tcontinuous\t1 2\nclass\tmeta\t\tunit=m\n",
        "move,note,hp,lane\nd,s,c,d\nc,,,\n",
        "move\tnote\thp\tlane\ndiscrete\t\t\tdiscrete\nclass\tignore\n",
        "move,note,hp,lane\nd,s,c,d\n,,,\nclass,,,\n",
        "cD#move,mS#note,C#hp,D#lane\n",
    ],
)
def test_oranges_headers_say_the_action_the_kinds_and_what_is_unused(read, header):
    log = read(2 * (header + "Run,a,5,1\nHit,b,?,?\n".replace(",", "\t" if "\t" in header else ",")))
    rows = [({"note": "a", "hp": 5, "lane": "1"}, "Run"), ({"note": "b", "hp": None, "lane": None}, "Hit")]
    assert (pairs_of(log), log.ignore, log.skipped, log.warnings) == (2 * rows, ("note",), (), ())


def test_oranges_row_of_flags_may_be_empty_and_play_is_not_taken_for_it(read):
    assert pairs_of(read("hp\taction\nc\td\n\t\n1\tRun\n")) == [({"hp": 1}, "Run")]
    assert len(read("key,action\nd,s\nc,w\nd,c\n").pairs) == 3


def test_an_unused_column_that_was_brought_back_stays_in_use(imported):
    session = imported("m#hp,c#move\n1,Run\n2,Hit\n", use=["hp"])
    assert imported("m#hp,c#move\n3,Run\n", session, "later").summary().ignored == ()


XY, ANGLES = {"v.x": 1, "v.y": -2.5}, {"v.pitch": 0, "v.yaw": 90, "v.roll": 0}


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("(X=1.000000,Y=-2.500000)", XY),
        ("X=1, Y=-2.5", XY),
        ("P=0.000000 Y=90.000000 R=0.000000", ANGLES),
        ("(Pitch=0,Yaw=90,Roll=0)", ANGLES),
        ("[ 1.  -2.5]", XY),
        ("[[ 1. ]\n [-2.5]]", XY),
        ("[np.int64(1), np.float32(-2.5)]", XY),
        ("(np.float64(1.0), np.float64(-2.5))", XY),
        ("array([ 1. , -2.5], dtype=float32)", XY),
        ("tensor([[ 1.0000, -2.5000]], device='cuda:0')", XY),
        ("(X=1,Q=2)", None),
        ("[boss]", None),
        ("[7]", None),
    ],
)
def test_a_vector_is_the_same_in_a_cell_a_json_log_and_a_live_game(read, text, state):
    assert flatten({"v": text}) == (state or {"v": text})
    assert pairs_of(read(lines({"state": {"v": text}, "action": "A"}))) == [(state or {"v": text}, "A")]
    if state:
        assert pairs_of(read(f'v,action\n"{text}",A\n')) == [(state, "A")]


def test_vectors_without_quotation_marks_and_unreals_compact_ones(read):
    log = read("a,b,c,d,action\n(X=1,Y=2),V(X=1.00, Z=3.00),array([1, 2]),np.int8(4),A\n(X=0,Y=0),V(0),[0 0],5,B\n")
    assert [list(state.values()) for state, _ in pairs_of(log)] == [[1, 2, 1, 0, 3, 1, 2, 4], [0] * 7 + [5]]


def test_a_list_in_a_cell_may_vary_in_length(read):
    log = read('d,action\n"[1.5, 2]",A\n[],B\n[3.5],A\n')
    assert [list(state.values()) for state, _ in pairs_of(log)] == [[2, 1.5, 2], [0, None, None], [1, 3.5, None]]


@pytest.mark.parametrize("form", ["(X={0},Y={1})", "P={0} Y={1} R={0}", "array([{0}, {1}])", "[{0} {1}]"])
def test_an_action_that_is_a_vector_has_axes(imported, form):
    rows = "".join(f'{n % 7},"{form.format(n / 8, -n / 16)}"\n' for n in range(40))
    parts = imported("x,action\n" + rows).summary().parts
    assert len(parts) > 1 and {part.kind for part in parts} == {"axis"}


def test_wekas_labels_weights_and_comments(read):
    log = read(
        "@relation r\n@attribute,a,{x y,'z z'}%{q}\n@attribute n numeric {0.5}\n@attribute action{Go\tStop}\n"
        "@data y 1 Go\n'z z',,2 Stop,{3}\n{0 y 1 3},{0.5} % sparse\nx 4,Go, % spare comma\n"
    )
    rows = [("y", 1, "Go"), ("z z", 2, "Stop"), ("y", 3, "Go"), ("x", 4, "Go")]
    assert pairs_of(log) == [({"a": a, "n": n}, action) for a, n, action in rows]
    assert log.warnings == ("The weights of 2 rows were left out: every pair counts once.",)


def test_arff_labels_with_spaces_and_no_quotation_marks_stay_whole_where_rows_have_them_so(read):
    log = read("@attribute z {Old town, Gate}\n@attribute action {Go}\n@data\nGate,Go\nOld town,Go\n")
    assert (log.pairs.by_name["z"].feature.values, log.warnings) == (("Old town", "Gate"), ())


@pytest.mark.parametrize(
    "inputs", [["L", "R"], [0, 1], [["w", "a"], []], [{"up": True, "x": 1}, {"x": 2, "up": False}]]
)
@pytest.mark.parametrize("others", [{}, {"action": "other"}])
def test_a_key_beside_the_state_is_read_as_an_action_would_be(imported, inputs, others):
    def log(key, **more):
        return lines(*({"state": {"hp": n}, key: value, **more} for n, value in enumerate(inputs)))

    session, plain = imported(log("input", **others), action=["input"]), imported(log("action"))
    assert (session.summary().actions, session.summary().ignored) == (plain.summary().actions, ())
    assert session.companion.layout.value(session.companion.whole.action_at(0)) in (inputs[0], ["a", "w"])
    assert imported(log("input", frame=1), session, "later").summary().pairs == 4


def test_with_no_action_the_likeliest_key_is_taken_and_the_others_teach_nothing(imported):
    records = ({"state": {"hp": n}, "move": "LR"[n % 2], "score": n, "next_state": {"hp": 1}} for n in range(4))
    summary = imported(lines(*records)).summary()
    assert (summary.actions, [f.name for f in summary.features]) == ({"L": 2, "R": 2}, ["hp"])
    assert "“move”, was taken as the action" in summary.warnings[0]


def table(**columns):
    rows = zip(*columns.values(), strict=True)
    return ",".join([*columns, "x,action\n"]) + "".join(
        ",".join([*map(str, r), f"{n},A\n"]) for n, r in enumerate(rows)
    )


@pytest.mark.parametrize(
    ("columns", "choices", "starts"),
    [
        ({"done": [False, True, True, False, False]}, {}, [2, 3]),
        ({"terminated": "01000", "truncated": "00010"}, {}, [2, 4]),
        ({"terminated": "01000", "truncated": "00010"}, {"episode": "terminated"}, [2, 4]),
        ({"died": "01000", "won": "00010"}, {"episode": "died,won"}, [2, 4]),
        ({"is_first": "10010"}, {}, [3]),
        ({"next.done": "01001"}, {}, [2]),
        ({"round": "00111"}, {"episode": "round"}, [2]),
        ({"done": "01000"}, {"episode": ""}, []),
        ({"done": "01111100"}, {}, []),
        ({"done": "01111100"}, {"episode": "done"}, [6]),
        ({"quest_done": "01000", "done": "01200"}, {}, []),
        ({"who": "ababab", "done": "001000"}, {"agent": "who"}, [1, 4]),
    ],
)
def test_flags_that_mark_episodes(imported, columns, choices, starts):
    session = imported(table(**columns), **choices)
    assert later_starts(session) == starts
    assert set(session.summary().ignored) == (set(columns) if starts else set())


def test_the_columns_dialog_keeps_a_second_flag(imported):
    session = imported(table(died="01000", won="00010"), episode="died,won")
    shown = ColumnChoices(("action",), ("died", "won"), episode="died")
    assert mapping_change_for(shown, session.history, afresh=True) is None


def test_a_flag_beside_the_state_may_come_late_on_a_line_alone_or_with_no_action(imported):
    pair = {"state": {"hp": 1}, "action": "A"}
    ends = [pair | {"done": True}, pair, {"done": True}, pair, {"state": {"hp": 0}, "truncated": True}, pair]
    session = imported(lines(*[pair] * 1100, *ends))
    assert later_starts(session) == [1101, 1102, 1103]
    assert [feature.name for feature in session.summary().features] == ["hp"]


def recording(*names):
    def record(observation, action, done):
        blocks = zip(names, (observation[:1], observation[1:]), strict=True)
        sensors = b"".join(field(13, field(4, field(1, floats(own))) + field(8, name)) for name, own in blocks)
        return field(1, field(8, done) + sensors) + field(2, field(7, varint(action)))

    return demo(record, [([n, n % 3, n % 5], n % 2, False) for n in range(30)])


def test_unitys_sensors_name_the_features_and_the_numbered_names_still_work(imported):
    session = imported(recording(b"reward", b"Rays"))
    assert [feature.name for feature in session.summary().features] == ["reward", "Rays.0", "Rays.1"]
    assert session.companion.prepare_state({"obs_1": 2.0})["Rays.0"] == 2
    session.add_rule("never", "1", when="obs_0 < 3")
    assert session.rules[0].when[0].feature == "reward"
    for wanted, ignored in (("obs_1", ("Rays.0",)), ("rays", ("Rays.0", "Rays.1"))):
        assert imported(recording(b"reward", b"Rays"), ignore=[wanted]).summary().ignored == ignored


@pytest.mark.parametrize("first", [(b"", b""), (b"Eye", b"Ear")])
def test_a_later_recording_lines_up_with_the_first(imported, first):
    session = imported(recording(*first))
    names = session.companion.feature_names
    summary = imported(recording(b"Hp", b"Rays"), session, "later").summary()
    assert (session.companion.feature_names, summary.pairs) == (names, 58)
    assert any("has the sensors Hp (1) and Rays (2)" in warning for warning in summary.warnings) == any(first)


@pytest.mark.parametrize("written", [str, repr])
@pytest.mark.parametrize("index", ["", "7,"])
def test_arrays_that_numpy_wrapped_over_several_lines(read, written, index):
    states = np.arange(72).reshape(3, 24) / 7
    log = read(f"{index and ','}obs,move\n" + "".join(f'{index}"{written(state)}",Run\n' for state in states))
    assert not log.skipped and log.pairs.action.texts() == ["Run"] * 3
    assert log.pairs.by_name["obs.23"].data == pytest.approx(states[:, 23])


@pytest.mark.parametrize("form", ["[3. 5.]", "[3 5]", "[3, 5]"])
def test_a_list_of_whole_numbers_may_vary_where_no_comma_can_be_decimal(read, form):
    assert read(f'foes,action\n[4],Run\n"{form}",Hide\n').pairs.by_name["foes.length"].data.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        (",0,1\n0,4,1\n1,5,2\n", {"index": 0, "0": 4}),
        (",0,1\n7,1,1\n6,0,2\n", {"column 1": None, "column 2": 0}),
        ("0,1\n4.5,1.0\n5.0,2.0\n", {"0": 4.5}),
        ("0,1\n0.5,2\n1.5,2\n", {"column 1": 0}),
        ('"(1, 2)",Run\n"(3, 4)",Run\n', {"column 1.x": 1, "column 1.y": 2}),
        ("State,,Action\nhp,ammo,move\n4,5,Run\n6,7,Hide\n", {"hp": 4, "ammo": 5}),
        ("state,state,action\nhp,ammo,move\n4,5,Run\n6,7,Hide\n", {"hp": 4, "ammo": 5}),
        (",zone,action\nfirst,north,Run\nsecond,south,Hide\nthird,south,Run\n", {"column 1": "first", "zone": "north"}),
        (",gap,action\nfirst,far,Run\nsecond,4,Hide\nthird,5,Rest\n", {"column 1": "first", "gap": "far"}),
        ("gap,,action\nfar,north,Run\n4,south,Hide\n5,east,Run\n", {"gap": "far", "column 2": "north"}),
    ],
)
def test_a_header_of_numbers_or_of_two_rows_is_no_pair(read, text, first):
    assert pairs_of(read(text))[0][0] == first


def test_states_and_actions_as_pandas_saves_two_arrays(tmp_path):
    saved(tmp_path, "states.csv", ",0,1\n0,0.5,7.0\n1,1.5,8.0\n")
    saved(tmp_path, "actions.csv", ",0\n0,2\n1,1\n")
    (session := Session()).import_log(tmp_path)
    assert session.history.recording.pairs().action.texts() == ["2", "1"]
    saved(tmp_path, "actions.csv", "0\n2\n1\n")
    with pytest.raises(MimicError, match=r"first line of actions\.csv is a header"):
        Session().import_log(tmp_path)


HELD = [["w", "a"], [], ["a", "w"], ["d"]]


def held_keys(session):
    """The keys that are on in each pair."""
    assert {part.kind.value for part in session.companion.layout.parts} == {"button"}
    assert list(session.companion.whole.by_name) == ["hp"]
    texts = session.history.recording.pairs().action.texts()
    return [sorted(session.companion.layout.shape.value(text)) for text in texts]


@pytest.mark.parametrize(
    ("key", "action"), [("keys", ["keys"]), ("keys", ["keys.0", "keys.1"]), ("keys", []), ("Action", [])]
)
def test_held_keys_in_flat_records_are_buttons_in_every_log(imported, key, action):
    first = lines(*({"hp": hp, key: keys} for hp, keys in enumerate(HELD)))
    session = imported(first, action=action)
    imported(first, session, action=action)
    for name, keys in (("longer", ["w", "a", "d"]), ("shorter", ["w"])):
        imported(lines({"hp": 9, key: keys}), session, name)
    assert held_keys(session) == [*map(sorted, HELD), ["a", "d", "w"], ["w"]]


@pytest.mark.parametrize("held", [HELD, [list(map(ord, keys)) for keys in HELD]])
def test_held_keys_in_parquet_are_buttons(tmp_path, held):
    pyarrow.parquet.write_table(pyarrow.table({"hp": range(4), "action": held}), path := tmp_path / "log.parquet")
    (session := Session()).import_log(path)
    assert held_keys(session) == list(map(sorted, held))


def test_the_last_column_is_taken_as_the_action_with_the_rest_of_its_vector(read):
    assert read('hp,stick\n1,"(0.5, 2)"\n').action == ("stick.x", "stick.y")
    assert read("me.hp,me.move\n1,Run\n").action == ("me.move",)
    log = read(lines({"Action": {"Steer": 0.5, "Gas": 1}, "Hp": 1}))
    assert log.action == ("Action.Steer", "Action.Gas") and not log.warnings


def test_a_flat_record_may_have_a_state_within_a_feature(read):
    assert pairs_of(read(lines({"boss": {"state": {"hp": 3}}, "action": "Run"}))) == [({"boss.state.hp": 3}, "Run")]


@pytest.mark.parametrize(
    ("form", "is_packed"), [("Vector2({}, 1)", True), ("{{'hp': {}}}", True), ("Foe ({})", False), ("({}, 1)", False)]
)
def test_numbers_packed_into_text_are_named_as_that(imported, form, is_packed):
    rows = [form.format(n * 7 % 200 / 2) for n in range(200)]
    for length in (20, 200):
        said = imported("at,action\n" + "".join(f'"{row}","{row}"\n' for row in rows[:length])).summary().warnings
        assert any(each.startswith("The action is text with numbers") for each in said) == is_packed
        said = imported("at,action\n" + "".join(f'"{row}",Run\n' for row in rows[:length])).summary()
        reasons = [*said.warnings, *(each.reason for each in said.ignored_by_default)]
        assert any("numbers packed" in each for each in reasons) == is_packed


@pytest.mark.parametrize("name", ["obs2", "s_", "obs_tp1"])
def test_what_replay_buffers_call_the_next_state(imported, name):
    at = np.random.default_rng(0).random((21, 2)).tolist()
    for ahead, ignored in ((1, [f"{name}.x", f"{name}.y"]), (-3, [])):
        log = lines(*({"obs": at[n], name: at[n + ahead], "action": n % 3} for n in range(20)))
        said = imported(log).summary()
        assert list(said.ignored) == ignored and not any("may be" in each for each in said.warnings)
