"""The `mimic-game` command."""

import random
import signal
from typing import Annotated, Literal

import typer

from mimic_gui import process, system
from mimica.client import DEFAULT_PORT, Client
from mimica.games.tower_defence.match import HELLO
from mimica.games.tower_defence.random_companion import RandomCompanion
from mimica.games.tower_defence.styles import STYLES
from mimica.util.errors import MimicError, suggest

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@cli.command()
def run(
    port: process.Port = DEFAULT_PORT,
    watch: Annotated[
        str | None, typer.Option(metavar="STYLE", help=f"Watch a scripted player: {', '.join(STYLES)}.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="For the same waves every time.")] = None,
    blind: Annotated[
        str | None,
        typer.Option(
            metavar="CODENAME",
            help="Play one round of a blind playtest, under this code name. The exit status is 0 when the time is up, "
            "and 3 if the game is closed before then.",
        ),
    ] = None,
    seconds: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="With --blind: the round's length in seconds.")
    ] = None,
    companion: Annotated[
        Literal["taught", "random", "none"],
        typer.Option(help="With --blind: which companion joins. Only taught needs Mimic to be listening."),
    ] = "taught",
    inside: process.Inside = False,
) -> None:
    """Play tower defence with a companion that learns from you."""
    if watch is not None and watch not in STYLES:
        raise MimicError(f"There is no scripted player called “{watch}”. {suggest(watch, STYLES)}")
    if blind is None and (seconds or companion != "taught"):
        raise MimicError("--seconds and --companion are for a round of a playtest. Add --blind with a code name.")
    if blind is not None and (watch or not seconds):
        raise MimicError("A blind round is played by a person for a set time. Give --seconds, and no --watch.")
    system.require_qt()
    from PySide6.QtWidgets import QApplication

    from mimic_gui.games.inside import InsideMimic
    from mimic_gui.games.tower_defence.blind import BlindWindow
    from mimic_gui.games.tower_defence.window import GameWindow

    app = QApplication(["Tower defence"])
    link = InsideMimic() if inside else None
    seed = random.randrange(10**6) if seed is None else seed
    with Client(port=port, **HELLO) if companion == "taught" else RandomCompanion(seed) as mimic:  # type: ignore[arg-type]
        if blind is not None and seconds:
            window: GameWindow = BlindWindow(mimic, seed, blind, seconds, companion != "none")
        else:
            window = GameWindow(mimic, seed, STYLES.get(watch or ""))
        if link:
            link.show(window)
        window.show()
        window.activateWindow()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        app.exec()
    if isinstance(window, BlindWindow) and not window.time_is_up:
        raise typer.Exit(process.CLOSED_EARLY)


def main() -> None:
    process.run_command(cli, "mimic-game")


if __name__ == "__main__":
    main()
