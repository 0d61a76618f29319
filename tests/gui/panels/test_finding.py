"""Searching by a column's heading, and coming back to the last selection."""

import json

from tests.made import play, write_log


def test_the_search_knows_each_columns_heading(designer, tmp_path):
    rows = [(state | {"would win": 1}, "Heal" if n % 9 == 0 else action) for n, (state, action) in enumerate(play(200))]
    lines = [
        json.dumps({"state": state, "action": action, "t": n / 2, "agent": ("Ann", "Anna")[n % 2]}) + "\n"
        for n, (state, action) in enumerate(rows)
    ]
    (monday := tmp_path / "monday.jsonl").write_text("".join(lines[:120]))
    (tuesday := tmp_path / "tuesday.jsonl").write_text("".join(lines[120:]))
    designer.drop(monday, tuesday)
    would, did, pairs = designer.would_do(), [action for _, action in rows], designer.pairs
    designer.press("Ctrl+Shift+F")

    def search(text):
        pairs.filter.selectAll()
        pairs.filter.insert(text)
        return pairs.rows.tolist()

    for text, fits in {
        "would build": lambda n: would[n] == "Build",
        "Would is not wait and action = heal": lambda n: would[n] != "Wait" and did[n] == "Heal",
        "would != action": lambda n: would[n] != did[n],
        "heal when it would wait and gold < 50": lambda n: (
            (did[n], would[n]) == ("Heal", "Wait") and rows[n][0]["gold"] < 50
        ),
        "who is ann and when >= 1:30": lambda n: n % 2 == 0 and n >= 180,
        "when = 00:07": lambda n: n in (14, 15),
        "file is tues, pair is under 125": lambda n: 120 <= n < 125,
        "would win = 1 and pair < 3": lambda n: n < 3,
    }.items():
        assert search(text) == list(filter(fits, range(200))) != [], text
    for text, advice in {"would": "“would heal”", "who is Bob": "no “Bob”", "when > soon": "1:30"}.items():
        assert len(search(text)) == 200 and advice in pairs.note.text()
    search("would heal and who is Ann")
    designer.press("Ctrl+Alt+B")
    assert not designer.workspace.draft.current and "only features" in pairs.note.text()
    search("would heal and gold > 50")
    designer.press("Ctrl+Alt+B")
    rule = designer.workspace.draft.current.base
    assert (rule.action, [each.feature for each in rule.when]) == ("Heal", ["gold"])
    designer.press("Return", "Ctrl+Shift+F")
    search("would heal")
    designer.wait_until_idle()
    pairs.hide()
    designer.window.app.docks.setFocus()
    designer.press("Ctrl+Z")
    designer.wait_until_idle()
    assert designer.marked == [n for n in range(200) if would[n] == "Heal"]
    designer.press("A", "Return", "Ctrl+Shift+F")
    assert search("gold >= 0") == list(range(201)) and designer.workspace.highlight.found.max() == 199


def test_reopening_returns_to_the_last_selection_unless_the_log_was_written_over(launch, tmp_path):
    first, log = launch(), write_log(tmp_path / "play.jsonl", play(60))
    first.drop(log)
    first.go_to(41)
    first.quit()
    again = launch()
    again.click_row(again.window.start.recent, 0)
    assert again.workspace.selection.row == 41
    again.press("Right", "Ctrl+W")
    again.drop(log)
    assert again.workspace.selection.row == 42
    again.drop(write_log(log, play(60, seed=1)))
    assert again.workspace.selection.row == 0
