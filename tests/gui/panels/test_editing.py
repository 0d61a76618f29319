"""Notes, and editing the reach of a verdict that is in force."""

from tests.gui.designer import texts
from tests.made import play

DYING = next(row for row, (state, _) in enumerate(play()) if state["health"] < 10)


def test_a_verdict_gets_a_note_and_another_reach(taught):
    taught.go_to(DYING)
    taught.press("R", "Return")
    taught.click(taught.verdicts.annotate)
    taught.type("<i>Too timid")
    taught.press("Return")
    (given,) = taught.workspace.doc.verdicts
    assert taught.verdicts.note.text() == "Note: <i>Too timid" and "Too timid" in taught.answer.sentence.text
    taught.press("E")
    assert taught.preview.number.text == "0" and "where it applies now" in taught.preview.about.text()
    taught.press("+", "-")
    assert taught.preview.number.text == "0"
    taught.press("+", "+", "+")
    before, changing = taught.would_do(), taught.marked
    taught.press("Return")
    assert [row for row, action in enumerate(taught.would_do()) if action != before[row]] == changing != []
    (edited,) = taught.workspace.doc.verdicts
    assert (edited.id, edited.note) == (given.id, given.note) and taught.workspace.highlight.chosen == edited
    taught.press("Ctrl+Z")
    assert taught.workspace.doc.verdicts == (given,) and "change the verdict" in taught.message


def test_a_rule_gets_a_note(taught):
    taught.press("Ctrl+N", "Return", "Ctrl+Alt+X")
    taught.type("For the demo")
    taught.press("Return")
    assert texts(taught.rules.list, 1)[0].endswith(". Note: For the demo")
