"""The demo ends on a win that comes from real games."""

from mimic_gui.widgets.tower_defence.replay import RematchReplay
from mimica.samples import sample_session


def test_mending_the_habit_is_noticed_and_wins_and_so_does_the_tour(designer, monkeypatch):
    monkeypatch.setattr("mimica.games.rematch.SEEDS", range(1, 6))
    app, banner = designer.window.app, designer.window.app.habit.banner

    def says_after(change):
        app.editor.change("A rule", lambda session, _: change(session))
        designer.settle()
        designer.wait_until_idle()
        return banner.message.text() if banner.isVisible() else ""

    designer.drop(sample_session("panic"))
    assert says_after(lambda session: session.add_rule("never", "Dig trench")) == ""
    designer.press("Ctrl+Z")
    said = says_after(lambda session: session.add_rule("never", "Go heal", "own health >= 70"))
    assert said.startswith("You found the bad habit.") and "seconds longer" in said
    designer.click(banner.offer)
    replay = designer.dialog.findChild(RematchReplay)
    replay.advance(10_000)
    before, after = (game.match.world for game in replay.games)
    assert before.is_over and before.time == replay.rematch.before.seconds[replay.rematch.typical] and not after.is_over
    designer.press("Escape", "Ctrl+Z")
    assert not banner.isVisible()

    designer.press("F", "End")
    designer.until(app.views.slides.replay.isVisible)
    shown = app.views.slides.replay.rematch
    assert shown.is_won and shown.is_mended and shown.after.heals


def test_a_companion_that_never_heals_is_no_win_until_it_may_heal_when_hurt(designer, monkeypatch):
    monkeypatch.setattr("mimica.games.rematch.SEEDS", range(1, 6))
    banner, said = designer.window.app.habit.banner, []
    set_text = banner.message.setText
    monkeypatch.setattr(banner.message, "setText", lambda text: (said.append(text), set_text(text)))
    designer.drop(sample_session("panic"))
    for _ in range(2):
        designer.wait_for_findings()
        designer.press("N", "I")
        designer.pick_from_menu("Repair")
        designer.press("Return")
    designer.wait_until_idle()
    assert said[-2].startswith("Playing games")
    assert "never heal" in banner.message.text() and "longer" not in banner.message.text()
    designer.click(banner.offer)
    designer.press("Return")
    designer.until(lambda: "seconds longer" in banner.message.text() and banner.isVisible())
