"""The line about the columns that start out ignored, and the ways to bring them back."""

from mimica import Session
from tests.live import Wire
from tests.made import write_log
from tests.session.test_columns import CODES, rows_of, write_csv
from tests.session.test_ignored_by_default import leaky
from tests.shared import shared_log


def line(designer):
    banner = designer.window.app.ignored.banner
    return banner.message.text() if banner.isVisible() else ""


def ignored(designer):
    return set(designer.workspace.doc.companion.settings.ignore)


def test_the_lander_opens_is_explained_without_its_reward_and_is_corrected(designer):
    designer.drop(shared_log("lander.csv")[0])
    assert not designer.dialog and not designer.message
    assert line(designer) == "Mimic ignores “reward”, which is known only after the action."
    for row in (100, 2000, 5000):
        designer.go_to(row)
        assert designer.answer.sentence.text.startswith("Because ") and "reward" not in designer.answer.sentence.text
    before = designer.action
    designer.press("R", "Return")
    (verdict,) = Session.open(designer.workspace.doc.snapshot.saved_at).verdicts
    assert designer.action != before and "reward" not in {each.feature for each in verdict.scope}


def test_a_column_that_never_changes_adds_no_second_line(designer, tmp_path):
    designer.drop(write_log(tmp_path / "a.jsonl", [(state | {"level": 1}, action) for state, action in leaky()]))
    assert line(designer) and not designer.message
    assert any("“level” never changes" in each for each in designer.workspace.doc.snapshot.summary.warnings)


def test_one_click_brings_them_back_and_the_log_opens_so_from_then_on(designer, tmp_path):
    designer.drop(log := write_log(tmp_path / "a.jsonl", leaky()))
    assert "“mirror” (a copy of the action)" in line(designer) and not designer.workspace.doc.snapshot.undo
    designer.click(designer.window.app.ignored.banner.offer)
    assert ignored(designer) == set() and not line(designer)
    designer.press("Ctrl+Z")
    assert ignored(designer) == {"mirror", "reward"} and line(designer)
    designer.click(designer.window.app.ignored.banner.other_offer)
    dialog = designer.dialog
    assert dialog.ticked(dialog.IGNORE) == ("mirror", "reward")
    designer.tick(dialog.grid, dialog.names.index("mirror"), dialog.IGNORE)
    designer.click(dialog.confirm)
    designer.drop(log)
    assert ignored(designer) == {"reward"} and "mirror" not in line(designer) and not designer.message


def test_what_is_unticked_as_a_log_opens_stays_in_use_and_the_rest_is_named(designer, tmp_path):
    rows = [{"frame": n, "hp": row["hp"], "reward": n % 5, "move": row["move"]} for n, row in enumerate(rows_of())]
    designer.drop(write_csv(tmp_path / "a.csv", rows))
    dialog = designer.dialog
    assert dialog.ticked(dialog.IGNORE) == ("frame", "reward")
    designer.tick(dialog.grid, dialog.names.index("reward"), dialog.IGNORE)
    designer.click(dialog.confirm)
    assert ignored(designer) == {"frame"} and line(designer) == "Mimic ignores “frame”, which is a row counter."


def test_a_live_game_gets_the_line_and_a_caution_for_what_is_doubtful(designer):
    designer.attach()
    rows = [(state | {"lane": CODES.get(action, 3)}, action) for state, action in leaky()]
    with Wire(designer.port) as wire:
        wire.teach(rows)
        designer.until(lambda: "“mirror” (a copy" in line(designer) and "“lane” gives the action" in designer.message)
        designer.click(designer.window.app.ignored.banner.offer)
        wire.teach(rows)
        designer.until(lambda: designer.workspace.doc.companion.config.trained.pairs == 240)
        assert ignored(designer) == set() and not line(designer)
