"""A log that was piped from a console may have colour codes in it."""

import pytest

from mimica import Session

GREEN, PLAIN = "\x1b[1;32m", "\x1b[0m"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("pairs", [3, 3000])
@pytest.mark.parametrize(
    ("name", "header", "line"),
    [("a.jsonl", "", '<{"state": {"x": #}, "action": "go"}>\n'), ("a.csv", "<x>,action\n", "<#>,<go>\n")],
)
def test_colour_codes_are_passed_over(tmp_path, name, header, line, pairs, encoding):
    text = header + "".join(line.replace("#", str(n % 7)) for n in range(pairs))
    (log := tmp_path / name).write_text(text.replace("<", GREEN).replace(">", PLAIN), encoding)
    (session := Session()).import_log(log)
    assert session.summary().actions == {"go": pairs} and session.companion.recorded.state(2) == {"x": 2}
