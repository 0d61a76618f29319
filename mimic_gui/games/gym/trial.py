"""Try it: a host's companion plays some episodes, with no window."""

import threading

from mimic_gui.games.gym.scenes import send_pictures
from mimica.client import Answer, Client, Sync
from mimica.games.gym import TRY_IT
from mimica.games.gym.drive import Drive
from mimica.games.gym.game import Game
from mimica.util.errors import MimicError

PICTURES_A_SECOND, LOOK_EVERY = 4, 0.1


def try_it(mimic: Client, game: Game, seed: int, episodes: int, stopped: threading.Event) -> None:
    """Prints a line after each episode, on how it has gone so far. One that is stopped part way has no outcome."""

    def arrives(reply: Answer | Sync) -> bool:
        while not reply.wait(LOOK_EVERY):
            if stopped.is_set():
                return False
        return not stopped.is_set()

    drive, endings = Drive(mimic, game, seed, TRY_IT), list[str]()
    send_pictures(drive, PICTURES_A_SECOND)
    good = next(iter(game.known.endings.values()), None)
    arrives(mimic.sync())
    while len(endings) < episodes:
        while mimic.paused and not stopped.wait(LOOK_EVERY):
            pass
        if stopped.is_set() or not arrives(drive.ask()):
            drive.leave()
            return
        if not drive.follow():
            raise MimicError(f"The companion gave no answer. {drive.silence}")
        if game.ending:
            endings.append(game.ending)
            print(
                f"Played {len(endings)} of {episodes}.", f"{good}: {endings.count(good)}." if good else "", flush=True
            )
            drive.next_episode()
    arrives(mimic.sync())
