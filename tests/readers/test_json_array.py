"""A JSON list of records reads as the same records do in JSON Lines."""

import json

import pytest

from mimica.readers import read_log
from mimica.util.errors import MimicError
from tests.readers.test_files import pairs_of, saved, skipped_in

FLAT = [{"hp": n, "foes": [{"hp": 9}, {"hp": 8}], "say": 'a "}," ]', "action": f"Act {n}"} for n in range(5)]
PAIRS = [{"state": {"hp": n, "at": [n, 2.5]}, "action": f"Act {n}", "t": n / 2, "agent": "ann"} for n in range(5)]
FORMS = {
    "one line": json.dumps,
    "indented": lambda records: json.dumps(records, indent=2),
    "a record a line": lambda records: "[\r\n" + ",\r\n".join(map(json.dumps, records)) + ",\r\n]",
    "wrapped": lambda records: json.dumps({"version": [1, 2], "steps": records, "by": {"name": "ann"}}),
    "wrapped twice": lambda records: json.dumps({"run": {"steps": records}}, indent=1),
    "appended": lambda records: json.dumps(records[:2]) + "\n" + json.dumps(records[2:]),
    "indented, with no list": lambda records: "\n".join(json.dumps(record, indent=2) for record in records),
    "run together": lambda records: "".join(map(json.dumps, records)),
}
every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
both_kinds = pytest.mark.parametrize("records", [FLAT, PAIRS], ids=["flat", "pairs"])


@pytest.fixture
def read(tmp_path):
    return lambda text, name="log.json": read_log(saved(tmp_path, name, text))


@every_form
@both_kinds
@pytest.mark.parametrize("name", ["log.json", "log"])
def test_it_reads_as_json_lines(read, form, records, name):
    log, lines = read(form(records), name), read("\n".join(map(json.dumps, records)))
    assert (pairs_of(log), log.skipped, log.warnings) == (pairs_of(lines), (), ())
    assert str(log.pairs.t) == str(lines.pairs.t)


@every_form
@both_kinds
def test_a_cut_off_file_keeps_its_whole_records(read, form, records):
    text = form(records)
    log = read(text[: text.index("Act 4")])
    assert log.pairs.actions == ("Act 0", "Act 1", "Act 2", "Act 3")
    assert list(skipped_in(log).values()) == ["the file ends in the middle of it"]


@every_form
@both_kinds
@pytest.mark.parametrize("broken", ['"Act {}', "oops", '{{"a": 1', '[1, "x"'])
@pytest.mark.parametrize("place", [0, 2, 4])
def test_a_broken_record_costs_only_itself(read, form, records, broken, place):
    log = read(form(records).replace(f'"Act {place}"', broken.format(place)))
    assert log.pairs.actions == tuple(f"Act {n}" for n in range(5) if n != place)
    assert len(log.skipped) == 1


def test_records_are_numbered_by_line_unless_they_share_one(read):
    assert read(FORMS["a record a line"](FLAT)).lines.tolist() == [2, 3, 4, 5, 6]
    log = read(json.dumps([FLAT[0], None, FLAT[1]]))
    assert (log.lines.tolist(), skipped_in(log)) == ([1, 3], {2: "it is not a JSON object"})
    assert "is a record" in log.warnings[0]


@every_form
def test_comments_round_the_document(read, form):
    log = read(f"// Run 3\n```json\n{form(FLAT)}\n```\n".replace("}{", "}\n{"))
    assert (len(log.pairs), log.warnings) == (5, ())


def test_a_list_that_is_never_closed(read):
    assert "never closed" in read(json.dumps(FLAT)[:-1]).warnings[0]


def test_the_list_with_actions_is_picked_from_several(read):
    log = read(json.dumps({"levels": [{"id": 1}], "steps": FLAT}))
    assert (len(log.pairs), log.warnings) == (5, ("The pairs were read from “steps”, and “levels” left out.",))


@pytest.mark.parametrize("indent", [None, 2])
@both_kinds
def test_a_lone_record_is_not_taken_for_a_wrapper(read, records, indent):
    assert read(json.dumps(records[0], indent=indent)).pairs.actions == ("Act 0",)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ([], "no rows"),
        ([[1, "Wait"], [2, "Run"]], "not of records"),
        ({"monday": FLAT, "tuesday": FLAT}, "several lists"),
        ({"hp": {"0": 1, "1": 2}, "action": {"0": "Wait", "1": "Run"}}, "column by column"),
        ({"hp": [1, 2], "action": ["Wait", "Run"]}, "column by column"),
        ({"episodes": [{"id": 1, "steps": FLAT}]}, "lists inside"),
        ([{"id": 1, "steps": PAIRS}], "lists inside"),
        ({"episodes": [FLAT, FLAT]}, "no plain list"),
    ],
)
def test_other_documents_are_refused(read, document, cause):
    with pytest.raises(MimicError, match=cause):
        read(json.dumps(document))
