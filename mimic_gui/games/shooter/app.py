"""The `mimic-shooter` command."""

import os
import random
import signal
from typing import Annotated, Literal

import typer

from mimic_gui import process, system
from mimica.client import DEFAULT_PORT, Client
from mimica.games import shooter
from mimica.util.errors import MimicError

WIDTH = 640

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@cli.command()
def run(
    port: process.Port = DEFAULT_PORT,
    bot: Annotated[
        Literal["taught", "script", "random"] | None, typer.Option(help="Let a bot play. A taught one asks Mimic.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Let the scripted player play, and teach.")] = False,
    seed: Annotated[int | None, typer.Option(metavar="N", help="For the same start every time.")] = None,
    seconds: Annotated[
        float, typer.Option(min=0, metavar="N", help="End after this many seconds.", show_default=False)
    ] = 0,
    blind: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="Show only this code name for the bot, for a blind playtest.", show_default=False
        ),
    ] = "",
    inside: process.Inside = False,
) -> None:
    """Teach a bot to fight in ViZDoom, or watch one that has learned."""
    if bot and watch:
        raise MimicError("Only one can play. Leave out --bot or --watch.")
    if problem := shooter.install_hint():
        raise MimicError(problem)
    system.require_qt()
    from PySide6.QtWidgets import QApplication

    from mimic_gui.games.inside import InsideMimic
    from mimic_gui.games.shooter.window import ShooterWindow
    from mimica.games.shooter.arena import Arena
    from mimica.games.shooter.match import HELLO

    app, seed = QApplication(["Shooter"]), random.randrange(10**6) if seed is None else seed
    link = InsideMimic() if inside else None
    needs_no_host = bool(blind) and bot in ("script", "random")
    with (
        Arena(seed, WIDTH) as arena,
        Client(port=port, record_to=os.devnull if needs_no_host else None, **HELLO) as mimic,
    ):
        window = ShooterWindow(mimic, arena, seed, bot or ("scripted" if watch else "person"), blind, seconds)
        if link:
            link.show(window)
        window.showMaximized() if blind else window.show()
        window.activateWindow()
        # ViZDoom is a process of its own, which would outlive a sudden end.
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, lambda *_: app.quit())
        app.exec()
    if window.failure:
        raise window.failure
    if window.match.t < seconds:
        raise typer.Exit(process.CLOSED_EARLY)


def main() -> None:
    process.run_command(cli, "mimic-shooter")


if __name__ == "__main__":
    main()
