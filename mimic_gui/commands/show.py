"""Commands for showing the work to others."""

from functools import partial

from mimic_gui.commands.command import Command, Section
from mimic_gui.controllers.app import App
from mimic_gui.panels.tour.panel import TourPanel
from mimic_gui.state.tour import tour_of
from mimic_gui.state.view import View

PRESENT, TOUR, COMPARE = Section("Presenting"), Section("Bookmarks", View.PANELS), Section("Comparing")
PICTURE = Section(PRESENT.topic, View.PANELS | View.REPORTS | View.SLIDES)
PICTURE_TIP = "A screenshot of a panel or a slide"


def _toggle_slides(app: App) -> None:
    app.workspace.view.show(View.PANELS) if app.presentation.is_open else app.presentation.open()


def _step(direction: int, app: App) -> None:
    app.docks[TourPanel].raise_()
    app.presentation.step(direction)


def _has_tour(app: App) -> bool:
    return bool(tour_of(app.workspace))


def _can_edit(app: App) -> bool:
    return app.workspace.selection.bookmark in tour_of(app.workspace) and not app.editor.queue.busy


def _is_not_at(end: int, app: App) -> bool:
    return _can_edit(app) and app.workspace.selection.bookmark != tour_of(app.workspace)[end]


COMMANDS = (
    Command(PRESENT, "present", "Present", "F", _toggle_slides,
        tip="Full screen slides for a demo or a projector, from the first bookmark",
        also_in=View.SLIDES, checked=lambda app: app.presentation.is_open, words="slideshow fullscreen presentation"),
    Command(PRESENT, "present_here", "Present this moment", "Shift+F",
        lambda app: app.presentation.open(from_start=False)),
    Command(TOUR, "bookmark", "Bookmark this…", "K", lambda app: app.presentation.add_bookmark(),
        tip="Add what is on show to the tour, with a caption",
        also_in=View.COMPARE | View.SLIDES, enabled=lambda app: app.presentation.bookmark_maker(), words="add"),
    Command(TOUR, "next_bookmark", "Next bookmark", "J", partial(_step, 1),
        also_in=View.SLIDES, enabled=_has_tour),
    Command(TOUR, "previous_bookmark", "Previous bookmark", "Shift+J", partial(_step, -1),
        also_in=View.SLIDES, enabled=_has_tour),
    Command(TOUR, "edit_bookmark", "Change the bookmark's caption…", "Shift+F2",
        lambda app: app.presentation.edit_caption(), also_in=View.SLIDES, enabled=_can_edit),
    Command(TOUR, "bookmark_up", "Move the bookmark up", "Alt+Up", lambda app: app.presentation.move_bookmark(-1),
        tip="Earlier in the tour", enabled=partial(_is_not_at, 0)),
    Command(TOUR, "bookmark_down", "Move the bookmark down", "Alt+Down", lambda app: app.presentation.move_bookmark(1),
        tip="Later in the tour", enabled=partial(_is_not_at, -1)),
    Command(TOUR, "remove_bookmark", "Remove the bookmark", "Alt+Delete",
        lambda app: app.presentation.remove(list(filter(None, [app.workspace.selection.bookmark]))),
        tip="Take it out of the tour", enabled=_can_edit),
    Command(TOUR, "remove_tour", "Remove every bookmark", "Alt+Shift+Delete",
        lambda app: app.presentation.remove(tour_of(app.workspace)), tip="Clear the tour, to start one of your own",
        also_in=View.REPORTS, enabled=lambda app: _has_tour(app) and not app.editor.queue.busy),
    Command(COMPARE, "compare", "Before and after", "Shift+C", lambda app: app.workspace.view.toggle(View.COMPARE),
        tip="Compare two companions at the same moments", enabled=lambda app: not app.workspace.draft.current,
        checked=lambda app: app.workspace.view.current is View.COMPARE, words="diff"),
    Command(COMPARE, "compare_again", "Compare again, with the new play", "Ctrl+Alt+C",
        lambda app: app.views.comparison_job.restart(), enabled=lambda app: app.views.comparison_job.is_behind),
    Command(COMPARE, "report", "Write a report…", "Ctrl+P", lambda app: app.exports.write_report(),
        tip="One web page, for people who have never seen Mimic", words="html print share"),
    Command(PICTURE, "copy_picture", "Copy a picture…", "Ctrl+Shift+C",
        lambda app: app.pictures.offer_parts(app.pictures.copy), tip=PICTURE_TIP, words="clipboard"),
    Command(PICTURE, "save_picture", "Save a picture…", "Ctrl+Alt+P",
        lambda app: app.pictures.offer_parts(app.pictures.save), tip=PICTURE_TIP),
)  # fmt: skip
