"""The readers against files whose right answers were worked out apart from them."""

import json
from pathlib import Path

import pytest

from mimica.readers import read_log
from mimica.util.errors import MimicError
from tests.shared import shared_log

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
PUBLIC_LOGS = """fighter.csv lander.csv torcs.csv vacuum.txt mario.arff pacman-1.arff pacman-2.arff weather.arff
unity-button.demo unity-hallway.demo godot-car.json"""


@pytest.mark.parametrize("name", [name for name in EXPECTED if "pairs" in EXPECTED[name]])
def test_awkward_case_is_read(name):
    log, expected = read_log(CASES / name), EXPECTED[name]
    assert len(log.pairs) == expected["pairs"]
    assert log.pairs.action_counts() == expected["actions"]
    assert expected.get("kinds", {}).items() <= {f.name: f.kind for f in log.pairs.features}.items()
    assert [entry.line for entry in log.skipped] == expected.get("skipped", [])


@pytest.mark.parametrize("name", [name for name in EXPECTED if "refused" in EXPECTED[name]])
def test_awkward_case_is_refused_with_its_cause(name):
    with pytest.raises(MimicError) as refusal:
        read_log(CASES / name)
    assert EXPECTED[name]["refused"] in str(refusal.value).replace(name, "")


@pytest.mark.parametrize("name", PUBLIC_LOGS.split())
def test_public_log_matches_its_manifest(name):
    path, entry = shared_log(name)
    log = read_log(path, entry["action"], entry["ignore"])
    counts = log.pairs.action_counts()
    assert len(log.pairs) == entry["pairs"]
    assert (counts if isinstance(entry["actions"], dict) else len(counts)) == entry["actions"]
    assert log.skipped == ()
