"""How the commands run as processes: their errors, and a game that another window has started."""

import sys
import threading
from collections.abc import Callable
from typing import Annotated

import typer

from mimica.util.errors import MimicError
from mimica.util.pipes import detach_stdin

TOWER_DEFENCE, SHOOTER = "mimic_gui.games.tower_defence.app", "mimic_gui.games.shooter.app"
GYM = "mimic_gui.games.gym.app"
CLOSED_EARLY = 3
"""A game's exit status, if it was closed before a set time was up."""


Port = Annotated[
    int, typer.Option("--port", min=1, max=65535, metavar="PORT", help="The port on this machine where Mimic listens.")
]
Inside = Annotated[bool, typer.Option("--inside", hidden=True)]
"""The game is to be shown inside Mimic's window."""


def game_command(module: str, *flags: str) -> list[str]:
    return [sys.executable, "-P", "-m", module, *flags]


def listen_to_parent(hear: Callable[[bytes], object], dismiss: Callable[[], object]) -> None:
    """Whoever opened a game writes lines to it, and closes the pipe to end it."""

    def listen(descriptor: int) -> None:
        with open(descriptor, "rb", closefd=False) as pipe:
            for line in pipe:
                hear(line)
        dismiss()

    threading.Thread(target=listen, args=(detach_stdin(),), daemon=True).start()


def run_command(command: Callable[..., object], name: str) -> None:
    """Bad input ends in a message and status 2, and not in a traceback."""
    try:
        command(prog_name=name)
    except MimicError as error:
        print(f"{name}: {error}", file=sys.stderr)
        sys.exit(2)
