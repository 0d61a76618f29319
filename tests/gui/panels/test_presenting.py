"""Bookmarks, the view for a room, Before and after, the report and pictures."""

import shutil
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QImage
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from mimica import Session
from mimica.samples import sample_session
from tests.gui.designer import texts
from tests.live import Wire
from tests.made import HURT, RICH, play, session_of, write_log

HURT_ROWS = [row for row, (_, action) in enumerate(play()) if action == "Heal"]


def slide(designer):
    assert designer.window.app.views.slides.isVisible()
    return designer.window.app.views.slides.slide


def bookmark(designer, caption):
    designer.press("K")
    designer.type(caption)
    designer.press("Return")


def compared(designer):
    designer.until(lambda: (own := designer.window.app.views.comparison_job.compared) and (own.result or own.problem))
    return designer.window.app.views.comparison


def test_the_samples_tour_needs_only_the_arrow_keys(designer):
    window = designer.window
    designer.press("Ctrl+Alt+F")
    designer.until(window.app.views.slides.isVisible)
    assert window.isFullScreen() and not (window.menuBar().isVisible() or window.top_bar.isVisible())
    seen = []
    for _ in range(3):
        seen.append((slide(designer).caption.partition(":")[0], slide(designer).content.action))
        assert window.app.views.slides.map.isVisible() and slide(designer).content.paths
        designer.press("Right")
    assert seen == [("The habit", "Go heal"), ("The cause", "Go heal"), ("The fix", "Repair")]
    compared(designer)
    result = slide(designer).compared.result
    assert {before for (before, _), _ in result.switches} == {"Go heal"} and "Go heal" not in result.after.texts()
    designer.press("Right", "F5", "Left", "PgUp", "Left", "Left")
    assert slide(designer).place == 0 and designer.workspace.selection.state["own health"] == 100
    designer.press("Esc")
    assert window.app.docks.isVisible() and window.menuBar().isVisible() and not window.isFullScreen()
    assert not designer.workspace.doc.companion.verdicts
    designer.wait_for_findings()
    designer.press("N")
    assert designer.action == "Go heal"


def test_a_verdict_in_the_room_shows_its_reach_then_its_result_and_can_be_undone(taught):
    taught.go_to(HURT_ROWS[0])
    taught.press("F")
    assert slide(taught).content.action == "Heal" and not taught.window.app.views.slides.map.isVisible()
    taught.press("R")
    change, effect = slide(taught).preview
    assert change.startswith("Reject Heal, where") and effect.startswith(
        f"{len(taught.workspace.highlight.marked)} of 400"
    )
    taught.press("Esc")
    assert slide(taught).preview is None
    taught.press("I")
    taught.pick_from_menu("Build")
    taught.press("Return")
    content = slide(taught).content
    assert content.action == "Build" and "the designer chose Build over Heal" in content.sentence
    assert [(path.action, path.is_followed) for path in content.paths] == [("Heal", False), ("Build", True)]
    taught.press("Ctrl+Z")
    assert slide(taught).content.action == "Heal"
    taught.press("Right")
    assert taught.workspace.selection.row > HURT_ROWS[0]


def test_a_bookmark_shows_the_companion_of_its_time_also_after_reopening(taught, launch, tmp_path):
    taught.go_to(HURT_ROWS[0])
    bookmark(taught, "<b>Before")
    taught.press("R", "Return")
    fixed = taught.action
    bookmark(taught, "After")
    taught.press("J")
    assert texts(taught.tour.list, 1) == ["<b>Before", "After"] and fixed != "Heal"
    taught.quit()
    again = launch()
    again.drop(tmp_path / "play.jsonl")
    again.press("J")
    assert again.action == "Heal" and again.answer.model.text.startswith("Decision tree, before teaching, trained")
    again.press("M")
    assert again.action == fixed
    again.press("M")
    assert again.action == "Heal"
    again.press("J")
    assert again.action == fixed and again.timeline.plot.lanes.scene_shown.bookmarks == [HURT_ROWS[0]] * 2


def test_the_tour_is_reordered_reworded_and_a_removal_can_be_put_back(taught):
    for caption in "abc":
        taught.press("Right")
        bookmark(taught, caption)
    taught.press("J", "Alt+Up", "Shift+F2")
    taught.type("C")
    taught.press("Return")
    assert texts(taught.tour.list, 1) == ["a", "C", "b"]
    taught.press("Alt+Delete")
    assert texts(taught.tour.list, 1) == ["a", "b"]
    taught.click(taught.banner.offer)
    taught.click_row(taught.tour.list, 1, 1)
    assert taught.workspace.selection.row == 3
    taught.press("K")
    assert not taught.dialog.confirm.isEnabled()
    taught.dialog.reject()


def test_it_presents_a_live_game_and_keeps_bookmarks_through_the_host(designer):
    designer.attach()
    with Wire(designer.port) as wire:
        wire.teach(play(100))
        wire.ask(RICH)
        designer.until(lambda: designer.workspace.doc.has_rows and designer.workspace.selection.decided)
        designer.press("F")
        number = wire.ask(HURT)["decision"]
        designer.until(lambda: slide(designer).content.action == "Heal")
        assert slide(designer).which == "Live"
        bookmark(designer, "It heals")
        designer.press("R", "Return")
        assert wire.ask(HURT)["action"] != "Heal"
        designer.press("Right")
        assert (slide(designer).caption, slide(designer).content.action) == ("It heals", "Heal")
        assert [each.decision for each in Session.open(designer.workspace.doc.snapshot.saved_at).history.tour] == [
            number
        ]
        latest = wire.ask(RICH)["decision"]
        designer.press("L")
        designer.until(lambda: designer.workspace.selection.decided.number == latest)


def test_before_and_after_lists_the_changes_and_leads_to_them(taught):
    taught.go_to(HURT_ROWS[0])
    taught.press("Ctrl+N", "Return", "Shift+C")
    page = compared(taught)
    assert page.headline.text().startswith(f"{len(HURT_ROWS)} of 400 decisions changed")
    assert {row[0] for row in texts(page.switches)[1:]} == {"Heal"}
    taught.click_row(page.switches, 1)
    assert sum(map(int, texts(page.spells, 4))) == int(texts(page.switches)[1][2])
    taught.click_row(page.spells, 2)
    (_, before, _), (_, after, why) = page.answers.answers
    assert (before, after) == ("Heal", texts(page.switches)[1][1]) and "your rule" in why
    row = taught.window.app.views.comparison_job.compared.row
    bookmark(taught, "No more healing")
    taught.press("Ctrl+Z")
    assert compared(taught).headline.text() == "No change in 400 decisions"
    taught.press("F")
    compared(taught)
    assert slide(taught).compared.result.changed.tolist() == HURT_ROWS and slide(taught).compared.row == row
    taught.press("M")
    assert not slide(taught).caption
    taught.press("Esc", "Ctrl+Shift+Z", "Shift+C")
    taught.click(compared(taught).go)
    assert taught.workspace.selection.row == row and taught.marked == HURT_ROWS


def test_another_session_is_compared_and_a_damaged_one_is_named(taught, tmp_path):
    rows = [(state, "Flee" if action == "Heal" else action) for state, action in play()]
    session_of(rows).save_copy(tmp_path / "other.mimic")
    (tmp_path / "bad.mimic").write_text("not a session")
    taught.press("Shift+C")
    page = compared(taught)
    taught.pick(page.learners[1], "Decision tree")
    taught.pick(page.points[0], "Another session…")
    taught.choose_file(tmp_path / "other.mimic")
    assert texts(compared(taught).switches)[1][:3] == ["Flee", "Heal", str(len(HURT_ROWS))]
    assert not taught.window.commands["bookmark"].isEnabled()
    taught.pick(page.points[0], "Another session…")
    taught.choose_file(tmp_path / "bad.mimic")
    assert "bad.mimic" in compared(taught).remark.text() and not page.switches.isVisible()


def test_the_window_writes_the_report(designer, tmp_path):
    designer.drop(shutil.copy(sample_session("panic"), tmp_path / "night one.mimic"))
    designer.press("Ctrl+P")
    designer.choose_file(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "night one.mimic" in page and "The fix" in page and designer.banner.offer.text() == "Open it"


@pytest.mark.parametrize("view", ["", "Q", "Shift+C"])
def test_every_part_on_show_is_saved_as_shapes_with_its_text(designer, tmp_path, view):
    designer.drop(write_log(tmp_path / "p.jsonl", [(s, f"<{a}> & \x01co") for s, a in play(60)]))
    designer.press(*filter(None, [view]))
    designer.wait_until_idle()
    designer.press("Ctrl+Alt+P")
    titles = [action.text() for action in QApplication.activePopupWidget().actions()]
    designer.press("Esc")
    assert len(titles) >= {"": 8, "Q": 6, "Shift+C": 2}[view]
    for title in titles:
        designer.press("Ctrl+Alt+P")
        designer.pick_from_menu(title)
        designer.choose_file(target := tmp_path / f"{title}.svg")
        drawing = ElementTree.parse(target)
        words = " ".join(each.text or "" for each in drawing.findall(".//{*}text"))
        assert QSvgRenderer(str(target)).isValid() and words
        assert all(each.get("font-family").endswith(", sans-serif") for each in drawing.findall(".//{*}text"))
        assert title != "The whole view" or "> & " in words


def test_a_pick_from_a_list_that_stayed_open_through_a_change_is_the_one_that_was_shown(taught):
    taught.press("R", "Return", "Right", "R", "Return", "Shift+C")
    page = compared(taught)
    taught.click(picker := page.points[0])
    wanted = picker.itemData(picker.count() - 2)
    taught.window.app.editor.step(back=True)
    taught.settle()
    taught.press("End", "Up", "Return")
    assert taught.window.app.views.comparison_job.compared.question[0][0] == wanted is not None


def test_a_slides_picture_has_its_words_and_not_its_buttons(designer, tmp_path):
    designer.drop(write_log(tmp_path / "p.jsonl", [(s, f"<{a}> & \x01co") for s, a in play(60)]))
    designer.press("F", "Ctrl+Alt+P")
    designer.choose_file(target := tmp_path / "slide.svg")
    words = " ".join(each.text or "" for each in ElementTree.parse(target).findall(".//{*}text"))
    assert "> & " in words and "Approve" not in words
    assert designer.window.app.views.slides.buttons["approve"].isVisible()


def test_slides_turn_by_mouse_and_jump_to_either_end(designer):
    slides = designer.window.app.views.slides
    designer.press("Ctrl+Alt+F")
    designer.until(slides.isVisible)
    assert not slides.back.isEnabled()
    designer.click(slides.on)
    designer.click(slides, QPoint(100, 200))
    assert slide(designer).place == 2
    designer.click(slides.back)
    designer.press("R")
    designer.click(slides, QPoint(100, 200))
    assert slide(designer).place == 1 and designer.workspace.draft.current
    designer.press("Esc", "End")
    assert slide(designer).place == 3 and not slides.on.isEnabled()
    designer.press("Home")
    assert slide(designer).place == 0


@pytest.mark.parametrize(("removal", "left"), [("Alt+Delete", 3), ("Alt+Shift+Delete", 0)])
def test_undo_straight_after_a_removal_puts_bookmarks_back_and_spares_the_verdicts(designer, removal, left):
    designer.drop(sample_session("panic"))
    captions = [each.caption for each in designer.workspace.doc.snapshot.tour]
    designer.press("R", "Return", "J", "J")
    designer.press(removal, "Ctrl+Z", wait=False)
    designer.settle()
    assert len(designer.workspace.doc.snapshot.tour) == 4 and len(designer.workspace.doc.companion.verdicts) == 1
    designer.press("J", removal)
    assert len(designer.workspace.doc.snapshot.tour) == left
    assert designer.window.commands["undo"].text().startswith(f"Undo: remove {4 - left} bookmark")
    designer.press("Ctrl+Z")
    assert [each.caption for each in designer.workspace.doc.snapshot.tour] == captions
    assert len(designer.workspace.doc.companion.verdicts) == 1
    designer.press("Ctrl+Z")
    assert designer.message.startswith("Undone: reject ") and not designer.workspace.doc.companion.verdicts
    designer.press("Ctrl+Y")
    assert designer.message.startswith("Redone: reject ")


def test_a_rehearsed_sample_says_so_and_starts_afresh_with_nothing_lost(designer):
    designer.drop(sample_session("panic"))
    designer.press("R", "Return", "Ctrl+W", "Ctrl+Shift+O")
    rehearsed = designer.workspace.doc.snapshot.saved_at
    assert "your own copy of the sample, with your 1 verdict" in designer.message
    designer.click(designer.banner.offer)
    designer.press("Ctrl+W", "Ctrl+Shift+O")
    assert not designer.workspace.doc.companion.verdicts
    assert len(Session.open(rehearsed).verdicts) == 1


def test_a_right_click_copies_a_panel_or_saves_it(taught, tmp_path):
    def choose(words):
        QApplication.sendEvent(taught.tree.path, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(), QPoint()))
        taught.pick_from_menu(words)

    size = taught.tree.size() * 2
    choose("Copy")
    copied = QGuiApplication.clipboard().image()
    QGuiApplication.clipboard().clear()
    assert copied.size() == size and len({copied.pixel(x, x // 3) for x in range(400)}) > 5
    choose("Save")
    taught.choose_file(tmp_path / "tree.png")
    assert QImage(str(tmp_path / "tree.png")).width() == size.width()
    choose("Save")
    taught.choose_file(tmp_path / "tree.gif")
    assert ".png or .svg" in taught.message and not (tmp_path / "tree.gif").exists()


def test_verdicts_go_out_and_come_into_another_session_and_the_companion_ships(taught, tmp_path):
    taught.go_to(HURT_ROWS[0])
    taught.press("R", "Return")
    fixed, scope = taught.action, taught.workspace.doc.companion.verdicts[0].scope
    for key, name in (("Ctrl+Alt+E", "v.csv"), ("Ctrl+Shift+T", "t.dot"), ("Ctrl+Shift+G", "c.json")):
        taught.press(key)
        taught.choose_file(tmp_path / name)
        assert taught.message.startswith("Wrote") and "Heal" in (tmp_path / name).read_text(encoding="utf-8")
    taught.click(taught.banner.offer)
    (tmp_path / "project.godot").write_text("config_version=5\n")
    taught.choose_file(tmp_path)
    assert "Godot 4 add-on" in taught.message and (tmp_path / "addons/mimic/plugin.cfg").is_file()
    taught.drop(write_log(tmp_path / "other.jsonl", play()[:300]))
    taught.go_to(HURT_ROWS[0])
    taught.press("Ctrl+Shift+A")
    taught.choose_file(tmp_path / "v.csv")
    assert taught.action == fixed and taught.workspace.doc.companion.verdicts[0].scope == scope
