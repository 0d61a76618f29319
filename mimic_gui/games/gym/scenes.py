"""Sending a Gymnasium game's picture to Mimic."""

from mimic_gui.games.pictures import image_of, jpeg_of
from mimica.games.gym.drive import Drive

PICTURE = (300, 60)


def send_pictures(drive: Drive, a_second: float) -> None:
    """Have a drive send about so many pictures for each of the game's seconds, and one as each episode starts."""
    game = drive.game
    every = max(round(game.steps_a_second / a_second), 1)

    def send() -> None:
        if game.steps % every == 0 and (pixels := game.picture()) is not None:
            drive.mimic.scene(game.t, image=jpeg_of(image_of(pixels), *PICTURE))

    drive.on_step = send
