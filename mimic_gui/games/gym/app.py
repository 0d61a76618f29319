"""The `mimic-gym` command."""

import contextlib
import random
import threading
from typing import Annotated

import msgspec
import typer

from mimic_gui import process, system
from mimica.client import DEFAULT_PORT, Client
from mimica.games import gym
from mimica.games.gym.taught_names import TaughtNames
from mimica.util.errors import MimicError

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@cli.command()
def run(
    game_id: Annotated[
        str, typer.Argument(metavar="ID", help="The game's id, as gymnasium.make takes it.")
    ] = gym.LANDER,
    port: process.Port = DEFAULT_PORT,
    seed: Annotated[int | None, typer.Option(min=0, metavar="N", help="For the same episodes every time.")] = None,
    taught: Annotated[str, typer.Option(hidden=True)] = "null",
    try_it: Annotated[int, typer.Option(hidden=True)] = 0,
    inside: process.Inside = False,
) -> None:
    """Play a Gymnasium game by keyboard, and take turns with a companion that learns from you."""
    if problem := gym.install_hint():
        raise MimicError(problem)
    system.require_qt()
    from PySide6.QtWidgets import QApplication

    from mimic_gui.games.gym import trial
    from mimic_gui.games.gym.window import GymWindow
    from mimic_gui.games.inside import InsideMimic
    from mimica.games.gym.game import Game

    link = InsideMimic() if inside else None
    with (
        contextlib.closing(
            Game(game_id, msgspec.json.decode(taught, type=TaughtNames | None), with_pictures=True)
        ) as game,
        Client(port=port, **game.hello) as mimic,
    ):
        seed = random.randrange(gym.FIRST_SEED // 2) if seed is None else seed
        if try_it:
            process.listen_to_parent(lambda _: None, (stopped := threading.Event()).set)
            trial.try_it(mimic, game, seed, try_it, stopped)
            return
        app = QApplication([game_id])
        window = GymWindow(mimic, game, seed)
        if link:
            link.show(window)
        window.show()
        window.activateWindow()
        app.exec()
    if window.failure:
        raise MimicError(window.failure)


def main() -> None:
    process.run_command(cli, "mimic-gym")


if __name__ == "__main__":
    main()
