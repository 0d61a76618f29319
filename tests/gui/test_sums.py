"""Reading, editing and naming a weighted sum in the window."""

import threading

import pytest

from mimic_gui.panels.state.panel import StatePanel
from mimic_gui.state.sum_names import short_names, shortened
from mimica import Session
from mimica.companion import models
from mimica.data.derived import parse_derived_name
from tests.gui.designer import texts
from tests.made_momentum import flown


@pytest.fixture
def flying(designer, tmp_path, monkeypatch):
    """The window on a game of momentum. It fails a test in which sums are looked for on the window's own thread."""
    threads, tune = set(), models.tune
    flown(session=Session.open(tmp_path / "flown.mimic", create=True)).close()
    monkeypatch.setattr(models, "tune", lambda *given: threads.add(threading.current_thread()) or tune(*given))
    designer.drop(tmp_path / "flown.mimic")
    designer.go_to(150)
    designer.until(lambda: designer.workspace.shown.is_held_out)
    yield designer
    assert threads and threading.main_thread() not in threads


def sum_rows(designer):
    designer.settle()
    return [row for row in designer.window.findChild(StatePanel).list.rows if row.terms]


def test_a_sum_shows_its_terms_follows_a_what_if_and_can_be_named(flying):
    workspace, row = flying.workspace, sum_rows(flying)[0]
    assert {each.feature.name for each in sum_rows(flying)} == set(workspace.shown.sums)
    own = workspace.shown.sums[row.feature.name]
    workspace.selection.edit("height", 3.0)
    workspace.selection.edit("rise", 1.0)
    edited = next(each for each in sum_rows(flying) if each.feature.name == own.name)
    assert edited.edited and edited.value == pytest.approx(sum(float(part) for _, part in edited.terms), abs=0.01)
    workspace.selection.edit(own.name, -5.0)
    assert workspace.shown.decision().state[own.name] == pytest.approx(-5)
    flying.press("Escape", "Ctrl+Alt+K")
    assert flying.dialog.formula.text() == own.formula
    flying.type("wind")
    assert not flying.dialog.confirm.isEnabled()
    flying.type(" ahead")
    flying.press("Return")
    assert "wind ahead" in [each.title for each in sum_rows(flying)]
    terms = [words for words in texts(flying.bayes.contrast, 0) if "wind ahead" in words]
    assert terms and all(words.removeprefix("▸ ").startswith(("wind ahead is ", "wind ahead and ")) for words in terms)
    flying.press("Ctrl+L")
    flying.dialog.accept()
    flying.wait_until_idle()
    assert [*workspace.doc.companion.config.mapping.titles.values()] == ["wind ahead"]
    flying.press("Ctrl+Z")
    assert not workspace.doc.companion.config.mapping.titles


def test_long_formulas_get_short_names_that_tell_them_apart():
    formula = "height + 8 × rise − 0.5 × wind"
    names = [
        formula,
        f"{formula} + 2 × fuel",
        "rise + 2 × wind",
        f"drop ({formula})",
        "wind + 3 × rise − 0.25 × secret",
    ]
    short = short_names([parse_derived_name(name)[-1] for name in names], ignored=["secret"])
    assert list(short.values()) == ["adjusted height #1", "adjusted height #2", names[2], "drop", names[4]]
    longer = f"x − {formula} is 1, {formula} − x is 2"
    assert shortened(f"{names[1]} is 3, {longer}", short) == f"adjusted height #2 is 3, {longer}"


def test_settings_take_a_reaction_time_and_a_typed_sum(flying):
    flying.press("Ctrl+,")
    dialog = flying.dialog
    with Session.open(flying.workspace.doc.current.saved_at) as meanwhile:
        meanwhile.configure(k=9)
    dialog.reaction.setValue(2)
    dialog.typed.setText("height + 3 * rize")
    dialog.accept()
    assert "rize" in dialog.problem.text() and dialog.isVisible()
    dialog.typed.setText("height + 3 * rise")
    dialog.accept()
    flying.wait_until_idle()
    settings = flying.workspace.doc.companion.settings
    assert (settings.reaction, settings.derive, settings.k) == (2, ("height + 3 × rise",), 9)
