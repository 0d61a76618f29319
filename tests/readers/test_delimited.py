import csv

import pytest

from mimica.data.schema import Feature, Kind
from mimica.readers import delimited, read_log, read_table
from mimica.readers.table import BLOCK
from mimica.util.errors import MimicError
from tests.readers.test_files import pairs_of, saved, skipped_in

PAIRS = [({"gold": 1400.5, "armed": True}, "Repair"), ({"gold": -3, "armed": False}, "Build wall")]


@pytest.fixture
def read(tmp_path):
    return lambda text, *columns, **flags: read_log(saved(tmp_path, "log.csv", text), *columns, **flags)


def values(pairs, name):
    return [pairs.by_name[name].value(row) for row in range(len(pairs))]


@pytest.mark.parametrize(
    "text",
    [
        "gold,armed,action\n1400.5,true,Repair\n-3,false,Build wall",
        "gold\tarmed\taction\n1400.5\tTRUE\tRepair\n-3\tFalse\tBuild wall\n",
        "gold|armed|action\n1400.5|true|Repair\n-3|false|Build wall\n",
        'gold   armed action\n 1400.5 true  Repair \n -3     false "Build wall"\n',
        "gold;armed;action\n1400,5;true;Repair;\n−3;false;Build wall;\n",
        "sep=;\ngold;armed;action\n1.400,5;true;Repair\n-3,0;false;Build wall\n",
        'gold,armed,action\n"1,400.5",true,Repair\n-3,false,Build wall\n',
        '"gold", "armed", "action"\n"1.4005E+3", "true", "Repair"\n"-3", "false", "Build wall"\n',
        "Playtest,,\n,,\ngold,armed,Action\n1400.5,true,Repair\n,,\n'-3,false,Build wall\n",
        "gold,armed,action,,\n1400.5,true,Repair,,\n-3,false,Build wall,,\n",
        "gold,armed,action\n1400.5,true,Repair\naction,gold,armed\nBuild wall,-3,false\n",
        "gold,armed,action\n1400.5,true\0,Repair\0\n-3,false,Build wall\n",
    ],
)
def test_one_table_as_people_save_it(read, text):
    log = read(text)
    assert (pairs_of(log), log.skipped) == (PAIRS, ())


@pytest.mark.parametrize("blank", ["", "NA", "n/a", "NaN", "null", "None", "?", "#DIV/0!", "-nan(ind)"])
def test_a_blank_is_missing_among_numbers_and_booleans(read, blank):
    log = read(f"gold,armed,action\n1,true,Wait\n{blank},{blank},Wait\n")
    assert [state for state, _ in pairs_of(log)] == [{"gold": 1, "armed": True}, {"gold": None, "armed": None}]


def test_none_is_a_value_in_a_category(read):
    assert values(read("item,action\nNone,Wait\nAxe,Wait\n,Wait\n").pairs, "item") == ["None", "Axe", None]


def test_a_stray_word_among_numbers_is_missing_with_a_warning(read):
    log = read("gold,action\n" + "5,Wait\n" * BLOCK + "lots,Wait\n")
    assert values(log.pairs, "gold")[-2:] == [5, None]
    assert f"line {BLOCK + 2} has “lots”" in log.warnings[0]


def test_numbers_with_units_are_a_category_with_a_warning(read):
    log = read("range,action\n1 m,Wait\n2 m,Wait\n3 m,Wait\n")
    assert values(log.pairs, "range") == ["1 m", "2 m", "3 m"]
    assert "line 2 has “1 m”" in log.warnings[0]


def test_a_number_that_reads_two_ways_is_refused_unless_ignored(read):
    text = "gold;hp;action\n5;1;Wait\n1,400;2;Wait\n"
    with pytest.raises(MimicError, match="line 3: “1,400” in “gold”"):
        read(text)
    assert len(read(text, ignore=["gold"]).pairs) == 2


def test_vectors_become_components(read):
    log = read('pos,aim,action\n"(1, 2.5)",X=1 Y=2 Z=3,"(0, 1)"\nNA,,"(1, 0)"\n')
    assert pairs_of(log)[0] == ({"pos.x": 1, "pos.y": 2.5, "aim.x": 1, "aim.y": 2, "aim.z": 3}, "(0, 1)")
    assert set(log.pairs.state(1).values()) == {None}


@pytest.mark.parametrize("cell", ["(1, 2.5)", "[1,2.5]", '"[1, 2.5]"', "[1.  2.5]", '"{""y"": 2.5, ""x"": 1}"'])
def test_a_vector_in_a_cell_with_or_without_quotation_marks(read, cell):
    log = read(f"pos,aim,action\n{cell},{cell},Wait\n")
    assert pairs_of(log) == [({"pos.x": 1, "pos.y": 2.5, "aim.x": 1, "aim.y": 2.5}, "Wait")]


def test_other_text_in_brackets_is_a_category(read):
    assert values(read("tag,action\n[boss],Wait\n{},Wait\n[],Wait\n").pairs, "tag") == ["[boss]", "{}", "[]"]


def test_a_vector_whose_length_changed_is_refused(read):
    with pytest.raises(MimicError, match=r"line 3: “pos” has 4 numbers .* decimal commas"):
        read("pos;action\n(1, 2);Wait\n(1,5, 2,25);Wait\n")


def test_several_action_columns_join_as_written(read):
    log = read("hp,jump,move\n1,TRUE,01\n2,,1.0\n3,,\n", ["move", "jump"])
    assert pairs_of(log) == [({"hp": 1}, "01|TRUE"), ({"hp": 2}, "1.0|")]
    assert skipped_in(log) == {4: "it has no action"}


def test_the_last_column_in_use_is_taken_as_the_action_aloud(read):
    log = read("hp,move,reward\n1,Left,0.5\n", ignore=["reward"])
    assert log.action == ("move",)
    assert "“move”, was taken as the action" in log.warnings[0]


def test_columns_without_a_header_are_numbered(read):
    log = read("1.5 Left 7\n2.5 Right 8\n", ["2"], ["3"])
    assert pairs_of(log)[0] == ({"column 1": 1.5, "column 3": 7}, "Left")
    assert log.ignore == ("column 3",)


def test_an_apostrophe_is_dropped_only_before_a_formula(read):
    log = read("'=hp,action\n1,'=1+1\n1,'+a\n1,'-b\n1,'@c\n1,'tis\n1,''=d\n")
    assert log.pairs.actions == ("=1+1", "+a", "-b", "@c", "'tis", "''=d")
    assert list(log.pairs.by_name) == ["=hp"]


def test_columns_of_one_name_are_both_kept(read):
    assert pairs_of(read("hp,hp,action\n1,2,Wait\n")) == [({"hp": 1, "hp (2)": 2}, "Wait")]


def test_rows_of_the_wrong_width_are_listed(read):
    log = read("hp,gold,action\n" + "1,2,Wait\n" * 20 + "1,Wait\n1,5,2,Wait\n")
    assert skipped_in(log) == {
        22: "it has 2 values where there should be 3",
        23: "it has 4 values where there should be 3, perhaps because of a decimal comma",
    }


@pytest.mark.parametrize("tail", [b"2,Rep", b'2,"Repair', b"2,Caf\xc3"])
def test_a_last_row_cut_inside_its_action_is_skipped(read, tail):
    log = read("hp,action\n1,Repair\n1,Épée\n".encode() + tail)
    assert skipped_in(log) == {4: "the file ends in the middle of it"}


@pytest.mark.parametrize(("whole", "cut"), [("125", "12"), ("1,25", "3,7"), ("-3.5", "-3."), ("125", "")])
def test_a_last_number_that_may_have_lost_digits_is_kept_with_a_warning(read, whole, cut):
    table = f"action;gold\nWait;{whole}\nHeal;"
    log = read(table + cut)
    assert len(log.pairs) == 2 and any("Line 3 may have been cut off" in each for each in log.warnings)
    assert read(table + whole).warnings == ()
    assert not any("cut off" in each for each in read(f"{table}{cut}\n").warnings)


@pytest.mark.parametrize("torn", ["5", "55,4"])
def test_a_header_appended_to_a_torn_row_is_no_pair(read, torn):
    log = read(f"hp,gold,action\n1,2,Wait\n{torn}hp,gold,action\n3,4,Heal\n")
    assert (log.pairs.actions, list(skipped_in(log))) == (("Wait", "Heal"), [3])


@pytest.mark.parametrize("second_run", ["hp,mana,action\n3,4,Heal\n", "hp,gold,mana,action\n3,4,5,Heal\n"])
def test_a_second_header_with_other_columns_is_refused(read, second_run):
    with pytest.raises(MimicError, match="line 4: a second header"):
        read("hp,gold,action\n1,2,Wait\n1,2,Wait\n" + second_run)


def test_a_quoted_cell_may_span_lines(read):
    log = read('hp,note,action\n1,"two\nlines",Wait\n2,5" gun,Heal\n')
    assert (values(log.pairs, "note"), log.lines.tolist()) == (["two\nlines", '5" gun'], [2, 4])


def test_a_stray_quotation_mark_costs_only_its_line(read):
    log = read('hp,note,action\n1,"a,Wait\n2,b,Wait\n3,"c,Wait\n4,d,Wait\n')
    assert values(log.pairs, "hp") == [2, 4]
    assert skipped_in(log) == dict.fromkeys([2, 4], "a quotation mark in it is never closed")


def test_many_stray_quotation_marks_do_not_each_search_the_whole_file(read, monkeypatch):
    readers, real = [], csv.reader

    def watched(*lines, **options):
        readers.append(real(*lines, **options))
        return readers[-1]

    monkeypatch.setattr(csv, "reader", watched)
    log = read("hp,note,action\n" + "1,a,Wait\n" * 200 + '1,a","Wait\n' * 1000)
    assert len(log.skipped) == 1000
    assert max(reader.line_num for reader in readers) <= delimited.LONGEST_RECORD + 1


def test_the_limit_on_actions(read):
    rows = [f"1,a{number}\n" for number in range(1025)]
    assert len(read("hp,action\n" + "".join(rows[:-1])).pairs.actions) == 1024
    with pytest.raises(MimicError, match="limit is 1,024 actions"):
        read("hp,action\n" + "".join(rows))


def test_the_limit_on_features_leaves_out_ignored_ones(tmp_path):
    text = "".join(f"f{number}," for number in range(4097)) + "action\n" + "1," * 4097 + "Wait\n"
    table = read_table(saved(tmp_path, "log.csv", text))
    assert len(table.to_log(ignore=["f0"]).pairs) == 1
    with pytest.raises(MimicError, match="limit is 4,096"):
        table.to_log()


@pytest.mark.parametrize("text", ["hp\n1\n2\n", "HP,gold\n1,5\n2,5\n", "hp,action\n1,\n2,\n", "hp,move\n1,\n2,Left\n"])
def test_states_need_no_action(tmp_path, text):
    states, warnings = read_table(saved(tmp_path, "log.csv", text)).to_states([Feature("hp", Kind.NUMBER)])
    assert (values(states, "hp"), warnings) == ([1, 2], [])


def test_states_keep_a_category_as_written_though_it_looks_like_numbers(tmp_path):
    code = Feature("code", Kind.CATEGORY, ("7", "007", "1", "1.0", "None", "Bond"))
    states, _ = read_table(saved(tmp_path, "log.csv", "code,hp\n007,1\n1.0,1\nNone,1\n7,1\n")).to_states([code])
    assert values(states.with_features([code]), "code") == ["007", "1.0", "None", "7"]


def test_states_that_lack_features(tmp_path):
    table = read_table(saved(tmp_path, "log.csv", "hp,gold\n1,2\n"))
    assert table.to_states([Feature(name, Kind.NUMBER) for name in ("hp", "mana")])[1] == [
        "log.csv has no mana, which will count as missing."
    ]
    with pytest.raises(MimicError, match="none of the features"):
        table.to_states([Feature("mana", Kind.NUMBER)])
