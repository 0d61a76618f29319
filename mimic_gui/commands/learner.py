"""Commands that choose, test and train the learner."""

from typing import Any

from mimic_gui.commands.command import Command, Needs, Section
from mimic_gui.controllers.app import App
from mimic_gui.dialogs.settings import SettingsDialog
from mimic_gui.dialogs.sum_name import SumNameDialog
from mimic_gui.panels.state.panel import StatePanel
from mimic_gui.panels.state.presenter import feature_order
from mimic_gui.state.view import View
from mimica.learners import LEARNERS

PICK, TEST, TRAIN = Section("Learners"), Section("Testing"), Section("Training")


def _pick(name: str, title: str, number: int) -> Command:
    return Command(PICK, f"use_{name}", title, str(number) if number < 10 else "",
        lambda app: app.workspace.learner.pick(name), tip="Make this the learner that acts",
        words="use switch change learner algorithm", needs=Needs.DOCUMENT,
        checked=lambda app: app.workspace.learner.picked == name)  # fmt: skip


def _configure(app: App, **settings: Any) -> None:
    app.editor.change("The change of settings", lambda session, progress: session.configure(progress, **settings))


def _ask_for_settings(app: App) -> None:
    doc = app.workspace.doc
    joined = doc.current.timelines.get("")
    actions = doc.current.summary.actions if not doc.layout.axes else joined.played.actions if joined else ()
    labels = {action: doc.label(action) for action in actions}
    shown = doc.companion.settings
    dialog = SettingsDialog(app.window, shown, doc.latest.recorded, labels)

    def save() -> None:
        """Only what was changed, since a host may have come to ignore a column while the dialog was open."""
        _configure(app, **{name: value for name, value in dialog.chosen().items() if value != getattr(shown, name)})

    dialog.accepted.connect(save)
    dialog.open()


def _name_sum(app: App) -> None:
    app.workspace.selection.stop_following()
    companion, current = app.workspace.doc.companion, app.docks[StatePanel].list.current
    own = app.workspace.shown.sums
    sums = [own[name] for name in dict.fromkeys([current, *feature_order(app.workspace), *own]) if name in own]
    dialog = SumNameDialog(app.window, sums, [*companion.trained.by_name, *companion.config.mapping.titles.values()])

    def save() -> None:
        names = dialog.chosen()
        app.editor.change("The sum's name", lambda session, progress: session.choose_columns(progress, names=names))

    dialog.accepted.connect(save)
    dialog.open()


def _shows_quality(app: App) -> bool:
    return app.workspace.view.current is View.QUALITY


def _go_to_worst(app: App) -> None:
    if in_play := app.views.results_job.in_play:
        app.views.results.go_to_worst(in_play)


def _is_frozen(app: App) -> bool:
    return app.workspace.doc.snapshot is not None and app.workspace.doc.companion.settings.frozen


PICKS = tuple(_pick(name, learner.title, number) for number, (name, learner) in enumerate(LEARNERS.items(), 1))
COMMANDS = (
    *PICKS,
    Command(TEST, "results", "Results in play", "Shift+R", lambda app: app.workspace.view.toggle(View.RESULTS),
        tip="How its episodes went, beside the player's own", enabled=lambda app: not app.workspace.draft.current,
        checked=lambda app: app.workspace.view.current is View.RESULTS, words="score outcomes reward"),
    Command(TEST, "worst_episode", "Go to the worst episode", "Shift+E", _go_to_worst,
        tip="At the moment where it left the states that it had been shown",
        enabled=lambda app: (in_play := app.views.results_job.in_play) and in_play.worst_at),
    Command(TEST, "quality", "Quality: how like the player?", "Q", lambda app: app.workspace.view.toggle(View.QUALITY),
        tip="Test it on play that it has not seen", enabled=lambda app: not app.workspace.draft.current,
        checked=_shows_quality, words="accuracy evaluate good confusion matrix"),
    Command(TEST, "test_again", "Test again, with the new play", "Shift+Q", lambda app: app.views.quality_job.reset(),
        enabled=lambda app: _shows_quality(app) and app.views.quality_job.is_behind),
    Command(TEST, "ten_fold", "Add the ten-fold figure", "Ctrl+T", lambda app: app.views.quality_job.add_ten_fold(),
        tip="It flatters, since it shuffles the rows", enabled=_shows_quality, words="cross validation"),
    Command(TRAIN, "settings", "Settings…", "Ctrl+,", _ask_for_settings, needs=Needs.DOCUMENT,
        words="configure depth preset"),
    Command(TRAIN, "name_sum", "Name a sum…", "Ctrl+Alt+K", _name_sum, tip="Give a weighted sum a name of your own",
        enabled=lambda app: app.workspace.shown.sums),
    Command(TRAIN, "retrain", "Retrain", "Ctrl+R",
        lambda app: app.editor.change("Retraining", lambda session, progress: session.train(progress)),
        tip="Learn from every pair now, and let your reinforcement pairs reshape the tree", words="train fit"),
    Command(TRAIN, "freeze", "Freeze the model", "Ctrl+Shift+R",
        lambda app: _configure(app, frozen=not _is_frozen(app)), tip="Record new play without learning from it",
        needs=Needs.DOCUMENT, checked=_is_frozen, words="lock stop learning unfreeze"),
    Command(TRAIN, "cancel", "Cancel loading or training", "Ctrl+.", lambda app: app.editor.queue.cancel(),
        needs=Needs.NOTHING, also_in=View.SLIDES, enabled=lambda app: app.editor.queue.busy, words="stop abort"),
)  # fmt: skip
