"""One switch chooses the character that every panel shows, teaches and ships."""

from mimic_gui.state.tour import tour_of
from mimica import Session
from tests.gui.panels.test_presenting import bookmark
from tests.live import Wire
from tests.made import party
from tests.session.test_characters import HURT, write_lines, write_table


def test_a_second_log_brings_the_switch_and_each_is_taught_and_shipped(designer, tmp_path):
    designer.drop(write_lines(tmp_path / "monday.jsonl", party()[80:]))
    switch, doc = designer.window.top_bar.character, designer.workspace.doc
    assert not switch.isVisible()
    designer.window.app.files.add([write_table(tmp_path / "tuesday.csv")])
    designer.until(switch.isVisible)
    assert designer.message.startswith("Added 100 pairs: 40 for healer and 40 for fighter.")
    assert [switch.itemText(n) for n in range(switch.count())] == ["healer", "fighter", "All (shared)"]
    assert set(doc.styles) == {"Heal", "Follow", "Dance"} and "rage" not in doc.pairs.by_name
    designer.pick(switch, "fighter")
    designer.until(lambda: doc.current.character == "fighter")
    designer.press("Ctrl+G")
    designer.dialog.setIntValue(25)
    designer.press("Return")
    assert designer.workspace.selection.row == 22
    assert doc.done(22) == "Attack" and doc.timeline.name(22) == "pair 25"
    assert "from 0 to 119." in designer.timeline.place.toolTip()
    designer.press("A", "Return")
    designer.until(lambda: doc.verdicts)
    assert [(each.character, each.row) for each in Session.open(doc.current.saved_at).verdicts] == [("fighter", 25)]
    designer.go_to(0)
    bookmark(designer, "A shared pair, as the fighter")
    designer.press("Ctrl+Alt+W", "Ctrl+Alt+W")
    assert doc.current.character == "healer" and not doc.verdicts and not tour_of(designer.workspace)
    bookmark(designer, "The healer")
    designer.press("Ctrl+Alt+W")
    bookmark(designer, "The fighter again")
    designer.press("Alt+Up")
    assert [each.caption for each in tour_of(designer.workspace)] == [
        "The fighter again",
        "A shared pair, as the fighter",
    ]
    designer.press("Ctrl+Alt+W", "Ctrl+Alt+W", "X")
    designer.pick_from_menu("Mute the file")
    assert "It applies to every character" in designer.preview.about.text()
    designer.press("Esc")
    designer.press("Ctrl+Shift+G")
    designer.choose_file(shipped := tmp_path / "healer.json")
    designer.until(shipped.exists)
    assert "Heal" in shipped.read_text() and "Attack" not in shipped.read_text()


def test_live_decisions_are_shown_by_the_character_that_made_them(designer):
    designer.attach()
    workspace = designer.workspace
    with Wire(designer.port) as wire:
        wire.hello()
        wire.send(*party())
        wire.sync()
        designer.until(lambda: workspace.doc.current.character == "healer")
        app, switch = designer.window.app, designer.window.top_bar.character
        designer.until(lambda: workspace.live.can_pause and workspace.doc.companion.trained_count)
        for other in ("fighter", "healer"):
            designer.press("R")
            assert app.judging.is_holding, "the last draft went with its character"
            designer.until(lambda: workspace.live.is_paused)
            designer.pick(switch, other)
            designer.until(lambda: not (workspace.draft.current or workspace.live.is_paused))
        with Session.open(workspace.doc.current.saved_at) as session:
            session.add_rule("pause", "Attack", character="fighter")
        wire.ask(HURT, character="healer")
        designer.until(lambda: workspace.selection.decided and designer.action == "Heal")
        caught = wire.ask(HURT, character="fighter")["decision"]
        designer.until(lambda: (decided := workspace.selection.decided) and decided.number == caught)
        assert designer.window.top_bar.character.currentText() == "fighter" and designer.action == "Attack"
        assert not workspace.shown.rebuilt_differs
        designer.press("Shift+R")
        under_way = app.views.results_job.inputs()
        app.views.results_job.reset()
        assert app.views.results_job.inputs() != under_way, "another character's results must never be delivered"


def test_live_play_from_before_the_characters_is_offered_to_one_of_them(designer):
    designer.attach()
    banner, doc = designer.window.app.default_character.banner, designer.workspace.doc
    with Wire(designer.port) as wire:
        wire.hello()
        wire.send(*party()[80:])
        wire.sync()
        wire.ask(HURT)
        designer.until(lambda: doc.snapshot and doc.current.summary.pairs == 20)
        assert not banner.isVisible()
        wire.send(*party()[:80])
        wire.sync()
        designer.until(banner.isVisible)
        designer.click(banner.offer)
        designer.pick_from_menu("fighter")
        designer.until(lambda: doc.current.summary.characters.get("fighter") == 60)
        wire.sync()
        answers = [wire.ask({"health": 500}, character=name)["action"] for name in ("healer", "fighter", None, "bard")]
        assert answers == ["Follow", "Dance", "Dance", None] and not banner.isVisible()
