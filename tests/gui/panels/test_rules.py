"""Rules, made from menus and kept in order."""

from mimic_gui.state.judging import judge
from tests.gui.designer import texts
from tests.made import play

DYING = next(row for row, (state, _) in enumerate(play()) if state["health"] < 10)


def always(designer, action, health):
    designer.press("Ctrl+N")
    designer.pick(designer.preview.kind, "Always")
    designer.pick(designer.preview.action, action)
    designer.click(designer.preview.add)
    designer.fill_condition("health", "is under", health)
    designer.click(designer.preview.apply)


def test_rules_are_ordered_switched_edited_removed_and_undone(taught):
    rules, build, wait = taught.rules, "Always Build when health is under 20", "Always Wait when health is under 10"
    taught.go_to(DYING)
    always(taught, "Build", 20)
    always(taught, "Wait", 10)
    assert texts(rules.list) == [["on", build], ["on", wait]] and taught.action == "Build"
    assert "rule" in taught.answer.sentence.text and "Heal" in taught.answer.sentence.text
    taught.press("Ctrl+Up")
    assert texts(rules.list, 1) == [wait, build] and taught.action == "Wait"
    taught.click_row(rules.list, 0, 0)
    assert texts(rules.list, 0) == ["off", "on"] and taught.action == "Build"
    taught.press("U", "E")
    taught.pick(taught.preview.kind, "Never")
    taught.press("Return")
    assert texts(rules.list, 1) == [wait, build.replace("Always", "Never")] and taught.action == "Heal"
    taught.click(rules.remove)
    assert texts(rules.list) == [["off", wait]]
    taught.press(*["Ctrl+Z"] * 3)
    assert texts(rules.list) == [["on", wait], ["on", build]] and taught.action == "Wait"
    taught.press(*["Ctrl+Z"] * 3)
    assert rules.empty.isVisible() and taught.action == "Heal"


def test_any_search_can_become_a_rule(taught):
    taught.press("Ctrl+Shift+F")
    taught.type("Heal while gold < 50")
    taught.press("Return", "Ctrl+Alt+B", "Return")
    assert texts(taught.rules.list) == [["on", "Never Heal when gold is under 50"]]


def test_what_the_player_never_did_is_offered_as_a_rule(taught):
    taught.go_to(next(row for row, (state, _) in enumerate(play()) if state["health"] > 90))
    judge(taught.workspace, False, "Heal")
    taught.settle()
    assert taught.preview.cause.text() == "Why Heal? It is guessing from other moments: it was not shown this here."
    assert taught.preview.offer.text().startswith("The player never did Heal while health is 29.8 or more")
    taught.click(taught.preview.as_rule)
    taught.press("Return")
    assert texts(taught.rules.list) == [["on", "Never Heal when health is 29.8 or more"]]
