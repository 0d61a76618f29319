"""The Results view, and the results with which Quality and Before and after lead."""

from mimic_gui.state.view import View
from mimica.analysis.results.findings import HOW_TO_GET_RESULTS, NOT_PROOF
from tests.analysis.test_results import FAMILIAR, HEALTHY, ask, end
from tests.gui.designer import texts
from tests.live import Wire
from tests.made import HURT, write_log


def test_with_no_play_it_says_how_to_get_results_and_that_a_match_is_not_proof(designer, tmp_path):
    designer.drop(write_log(tmp_path / "play.jsonl", HEALTHY[:60]))
    views = designer.window.app.views
    designer.press("Q")
    designer.until(lambda: views.quality.headline.text() and views.quality.in_play[0].text())
    assert views.quality.in_play[0].text().endswith(NOT_PROOF) and views.quality.headline.property("tone") != "good"
    designer.click(views.quality.results)
    assert HOW_TO_GET_RESULTS in [each.text() for each in views.results.notes if each.isVisible()]
    assert not views.results.plot.isVisible() and not views.results.go.isVisible()


def test_a_live_games_results_come_in_and_the_worst_is_a_click_away(designer):
    designer.attach()
    views, workspace = designer.window.app.views, designer.workspace
    page = views.results
    with Wire(designer.port) as wire:
        wire.teach(HEALTHY[:80])
        wire.errors(end(100))
        designer.until(lambda: workspace.doc.has_rows)
        designer.press("Shift+R")
        for outcome, last in ((50, FAMILIAR[2]), (10, HURT), (60, FAMILIAR[2])):
            wire.errors(ask(state=FAMILIAR[0]), ask(state=FAMILIAR[1]), ask(state=last), end(outcome))
        designer.until(lambda: [row.values.tolist() for row in page.plot.rows] == [[100], [50, 10, 60]])
        assert page.headline.text().startswith("In play, Version 1 scored 40 on average over 3 episodes")
        assert texts(page.gaps)[0][0].startswith("It has never seen health under 4")
        designer.click(page.go)
        assert workspace.view.current is View.PANELS and workspace.doc.timeline.state(workspace.selection.row) == HURT
        assert designer.marked == [83, 84, 85]
        designer.press("Shift+R")
        designer.until(lambda: page.plot.rows)
        designer.click(page.plot, page.plot.dots(1)[2].toPoint())
        assert workspace.selection.row == 86
        designer.press("Shift+C")
        designer.until(views.comparison.in_play.isVisible)
        lead = views.comparison.in_play.text()
        assert lead.startswith("In play, Version 1 scored 40") and lead.endswith("no results for Nearest neighbours.")
