"""Commands that start a game, attach to one and control it."""

from pathlib import Path

from mimic_gui.commands.command import Command, Needs, Section
from mimic_gui.components.connection import ConnectionDialog, RefusedDialog
from mimic_gui.controllers.app import App
from mimic_gui.process import SHOOTER, TOWER_DEFENCE
from mimic_gui.state.view import View
from mimica.games.gym import LANDER
from mimica.games.tower_defence.styles import STYLES
from mimica.samples import shooter_sample

PLAY, ATTACH = Section("Demo games"), Section("A live game")
LIVE = Section(ATTACH.topic, View.PANELS | View.REPORTS | View.SLIDES)


def _is_free(app: App) -> bool:
    return not app.editor.queue.busy


def _game(name: str, title: str, keys: str, tip: str, *command: str, taught_by: Path | None = None) -> Command:
    """A command that starts one of the bundled games."""
    return Command(PLAY, name, title, keys, lambda app: app.games.start(*command, taught_by=taught_by),
        tip=tip, needs=Needs.NOTHING, enabled=_is_free)  # fmt: skip


def _toggle_following(app: App) -> None:
    selection = app.workspace.selection
    selection.set_playing(False)
    selection.stop_following() if selection.following else selection.follow()


def _show_game(app: App) -> None:
    app.game_view.toggle() if app.games.process else app.gym.show_game()


def _may_try(app: App) -> bool:
    return app.gym.is_trying or (app.gym.can_try and _is_free(app) and not app.workspace.draft.current)


def _try_it(app: App) -> None:
    app.gym.stop_trying() if app.gym.is_trying else app.gym.try_it()


def _step(app: App) -> None:
    if not app.workspace.selection.following:
        _toggle_following(app)
    app.host.call("step")


def _is_live(app: App) -> bool:
    return app.workspace.doc.is_live


COMMANDS = (
    _game("play_game", "Play tower defence", "F5", "Play beside a companion that learns from you", TOWER_DEFENCE),
    *(
        _game(f"watch_{name}", f"Watch the {style.title}", f"F{key}", f"A scripted player who {style.description}",
            TOWER_DEFENCE, "--watch", name)
        for key, (name, style) in enumerate(STYLES.items(), 6)
    ),
    _game("play_shooter", "Play the shooter", "Shift+F12",
        "Fight in ViZDoom, then hand over to a bot that learned from you", SHOOTER),
    _game("watch_shooter", "Watch the shooter's bot fight", "F12", "A bot that a scripted player taught, in ViZDoom",
        SHOOTER, "--bot", "taught", taught_by=shooter_sample()),
    Command(PLAY, "play_lander", "Fly the lander", "Shift+F5", lambda app: app.gym.play(LANDER),
        tip="Land it by keyboard, then take turns with a companion", needs=Needs.NOTHING, enabled=_is_free),
    Command(PLAY, "play_gym", "Play a Gymnasium game…", "Shift+F6", lambda app: app.gym.choose(),
        tip="Any that observes numbers, including your own", needs=Needs.NOTHING, enabled=_is_free),
    Command(PLAY, "show_game", "Show the game", "F4", _show_game,
        tip="Show the game beside its reasons, or hide and pause it to make room for every panel", needs=Needs.NOTHING,
        checked=lambda app: app.game_view.is_on_show,
        enabled=lambda app: app.games.has_game or (app.gym.game_id and _is_free(app))),
    Command(PLAY, "try_it", "Try it", "Ctrl+D", _try_it,
        tip="Have the companion play some episodes of a Gymnasium game, with no display",
        enabled=_may_try,
        current_title=lambda app: "Stop trying it" if app.gym.is_trying else "Try it"),
    Command(PLAY, "playtest", "Blind playtest…", "Ctrl+Shift+B", lambda app: app.playtests.open(),
        tip="Have people compare companions under code names", needs=Needs.NOTHING, words="user study"),
    Command(ATTACH, "attach", "Attach to a game…", "Ctrl+K", lambda app: app.hosting.ask(),
        tip="Learn from a running game, and answer its companions", needs=Needs.NOTHING,
        enabled=lambda app: not (_is_live(app) or app.hosting.own or app.editor.queue.busy),
        words="connect listen unity godot"),
    Command(ATTACH, "detach", "Detach", "Ctrl+Shift+K", lambda app: app.hosting.detach(),
        tip="Stop listening to the game and answering it", needs=Needs.NOTHING, enabled=_is_live, words="disconnect"),
    Command(ATTACH, "connection", "Connection, and lines to paste…", "Ctrl+J",
        lambda app: ConnectionDialog(app.window, app.workspace, app.actions).open(), needs=Needs.NOTHING,
        enabled=_is_live, words="snippet code port"),
    Command(ATTACH, "refused", "Refused lines…", "Ctrl+Shift+I",
        lambda app: RefusedDialog(app.window, app.workspace).open(), needs=Needs.NOTHING,
        enabled=lambda app: app.workspace.doc.snapshot, words="errors"),
    Command(LIVE, "follow", "Follow live", "L", _toggle_following,
        tip="Keep to the latest moment. Recording goes on either way", needs=Needs.NOTHING,
        enabled=lambda app: _is_live(app) and app.workspace.doc.has_rows,
        checked=lambda app: app.workspace.selection.following),
    Command(LIVE, "pause_game", "Pause the game", "G",
        lambda app: app.host.call("resume" if app.workspace.live.is_paused else "pause"),
        tip="Ask the game to pause, or to carry on", needs=Needs.NOTHING,
        enabled=lambda app: app.workspace.live.can_pause or app.workspace.live.is_paused,
        checked=lambda app: app.workspace.live.is_paused, words="resume"),
    Command(LIVE, "step_game", "Step one decision", "S", _step,
        tip="Run the game until a companion next asks, and pause it", needs=Needs.NOTHING,
        enabled=lambda app: app.workspace.live.can_pause),
    Command(LIVE, "as_it_is_now", "Show the companion as it is now", "M", lambda app: app.workspace.shown.toggle(),
        tip="Otherwise as it acted, or at a recorded pair, one that was not trained on that part",
        enabled=lambda app: app.workspace.selection.row < len(app.workspace.doc.timeline),
        checked=lambda app: not (app.workspace.shown.is_past or app.workspace.shown.is_held_out), words="current"),
)  # fmt: skip
