"""Files like those in public bug reports, each against what its `expected.json` says, through the command line."""

import json
from pathlib import Path

import numpy as np
import pytest

from mimica import Session
from mimica.cli import main
from mimica.data.pair_table import Mark

REPORTED = Path(__file__).parents[1] / "fixtures" / "cases" / "reported"
EXPECTED = json.loads((REPORTED / "expected.json").read_text(encoding="utf-8"))
REMARKS = {"fault", "args", "note", "warning", "same_action", "zero_action"}


def later_starts(session):
    return [row for row in np.flatnonzero(session.companion.whole.marked(Mark.STARTS_EPISODE)).tolist() if row]


def facts(result, expected, session):
    """What was read, under the names that `expected.json` has for it."""
    kinds = {feature["name"]: feature["kind"] for feature in result["features"]}
    return result | {
        "kinds": {name: kinds.get(name) for name in expected.get("kinds", ())},
        "number_features": list(kinds.values()).count("number"),
        "category_features": list(kinds.values()).count("category"),
        "action_counts": sorted(result["actions"].values(), reverse=True),
        "axes": sum(part["kind"] == "axis" for part in result["parts"]),
        "zero_rows": result["actions"].get("0"),
        "warns_of": [name for name in expected.get("warns_of", ()) if name in " ".join(result["warnings"])],
        "later_episodes_start_at_rows": later_starts(session),
    }


@pytest.mark.parametrize("name", EXPECTED)
def test_a_reported_case_is_read_as_expected(name, tmp_path, capsys):
    expected, path = EXPECTED[name], tmp_path / "case.mimic"
    with pytest.raises(SystemExit) as ended:
        main(["import", str(REPORTED / name), str(path), *expected.get("args", ()), "--json"])
    assert not ended.value.code
    found = facts(json.loads(capsys.readouterr().out), expected, Session.open(path))
    wanted = {key: value for key, value in expected.items() if key not in REMARKS}
    assert {key: found[key] for key in wanted} == wanted
