"""What the window says when a log was edited, or its game renamed a feature."""

from tests.gui.designer import texts
from tests.live import Wire
from tests.made import play, write_log

ROWS = play(120)


def offered(designer):
    banner = designer.window.app.carry_over.banner
    return banner.message.text() if banner.isVisible() else ""


def test_the_offer_does_not_depend_on_the_logs_name(designer, tmp_path):
    designer.drop(write_log(tmp_path / "play.jsonl", ROWS))
    designer.press("A", "Return")
    designer.drop(write_log(mine := tmp_path / "mine.jsonl", ROWS))
    designer.go_to(30)
    designer.press("A", "Return")
    designer.drop(write_log(tmp_path / "other.jsonl", play(120, seed=1)))
    assert offered(designer) == ""
    designer.drop(write_log(mine, ROWS[5:]))
    assert offered(designer).endswith("first opened as play.jsonl. That session has 2 verdicts.")
    designer.click(designer.window.app.carry_over.banner.offer)
    assert designer.status.endswith("2 verdicts")


def test_teaching_is_carried_over_two_edits_with_one_click(designer, tmp_path):
    designer.drop(write_log(log := tmp_path / "play.jsonl", ROWS))
    designer.go_to(30)
    designer.press("A", "Return")
    earlier = designer.workspace.doc.snapshot.saved_at
    stored = earlier.read_bytes()

    designer.drop(write_log(log, play(120, seed=1)))
    assert offered(designer) == ""
    designer.drop(write_log(log, ROWS[5:]))
    assert offered(designer).endswith("Its earlier session has 1 verdict.")
    designer.drop(write_log(log, ROWS[10:]))
    designer.click(designer.window.app.carry_over.banner.offer)
    assert offered(designer).startswith("Carried over 1 verdict") and designer.status.endswith("1 verdict")
    assert designer.workspace.doc.companion.verdicts[0].row == 20 and earlier.read_bytes() == stored

    designer.go_to(50)
    designer.press("A", "Return")
    designer.drop(log)
    assert offered(designer) == "" and designer.status.endswith("2 verdicts")
    designer.drop(write_log(log, ROWS[12:]))
    assert offered(designer).endswith("Its earlier session has 2 verdicts.")


def test_a_renamed_feature_shows_as_broken_everywhere(designer, tmp_path):
    designer.drop(write_log(log := tmp_path / "play.jsonl", ROWS))

    def teach(session, _):
        session.reject(ROWS[0][0] | {"health": 5}, "Heal", reach="health < 30")
        session.add_rule("never", "Heal", "health > 90")

    designer.window.app.editor.change("The teaching", teach)
    designer.until(lambda: designer.verdicts.summary.text == "it holds")
    renamed = [({"life" if name == "health" else name: v for name, v in s.items()}, a) for s, a in play(20, seed=1)]
    designer.drop(write_log(log, [*ROWS, *renamed]))
    designer.until(lambda: designer.status.endswith("2 broken (V)"))
    assert designer.verdicts.summary.text == "1 broken" and "“health”" in designer.window.top_bar.status.toolTip()
    designer.press("V")
    assert "It tests “health”" in designer.verdicts.checked.text()
    designer.press("V")
    assert designer.rules.list.isVisible() and "Broken. It tests “health”" in texts(designer.rules.list, 1)[0]


def test_a_live_games_asks_break_a_rule_while_the_designer_looks_at_another_moment(designer, monkeypatch):
    monkeypatch.setattr("mimic_gui.jobs.findings.LIVE_REST", 0.05)
    designer.attach()
    with Wire(designer.port) as wire:
        wire.hello()
        wire.teach(ROWS)
        designer.until(lambda: designer.status == "Saved · 120 pairs")
        designer.window.app.editor.change(
            "The rule", lambda session, _: session.add_rule("never", "Heal", "health > 90")
        )
        designer.settle()
        designer.go_to(5)
        designer.wait_for_findings()
        wire.ask({"life": 50, "gold": 40, "zone": "north", "armed": True})
        wire.sync()
        designer.until(lambda: designer.status.endswith("1 broken (V)"))
        designer.verdicts.reveal()
        designer.until(lambda: designer.verdicts.summary.text == "1 rule broken")
        assert not designer.workspace.selection.following
