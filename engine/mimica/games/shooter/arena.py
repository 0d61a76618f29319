"""ViZDoom itself: one player against its built-in bots, with no network and no window of its own."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from mimica.games.shooter import install_hint
from mimica.games.shooter.world import Controls, GameObject, Observation, Point, Sector
from mimica.util.errors import MimicError

OPPONENTS, RUN_SPEED = 5, 40
"""How many bots there are, and the highest speed at which Doom lets a player sidestep."""
WEAPONS = {1: "fist", 2: "pistol", 3: "shotgun", 4: "chaingun", 5: "rocket launcher", 6: "plasma gun", 7: "BFG"}
GAME_ARGUMENTS = "-host 1 -deathmatch +sv_forcerespawn 1 +sv_respawnprotect 1 +sv_spawnfarthest 1 +viz_respawn_delay 0"
BUTTONS = (
    "MOVE_FORWARD_BACKWARD_DELTA",
    "MOVE_LEFT_RIGHT_DELTA",
    "TURN_LEFT_RIGHT_DELTA",
    "ATTACK",
    "SELECT_NEXT_WEAPON",
)
VARIABLES = ("POSITION_X", "POSITION_Y", "ANGLE", "HEALTH", "ARMOR", "SELECTED_WEAPON", "SELECTED_WEAPON_AMMO")
SCORES = ("FRAGCOUNT", "DEATHCOUNT")


class Arena:
    """A running ViZDoom game, with its latest observation and picture."""

    def __init__(self, seed: int, width: int = 160) -> None:
        """`width` is the picture's, which is three quarters as high."""
        if problem := install_hint():
            raise MimicError(problem)
        import vizdoom

        self._errors = vizdoom.ViZDoomErrorException, vizdoom.ViZDoomUnexpectedExitException
        self._folder, self._game = tempfile.TemporaryDirectory(ignore_cleanup_errors=True), vizdoom.DoomGame()
        game: Any = self._game
        game.set_doom_scenario_path(str(Path(vizdoom.scenarios_path, "cig.wad")))
        game.set_doom_map("map02")
        game.add_game_args(f"{GAME_ARGUMENTS} +name You")
        game.set_mode(vizdoom.Mode.PLAYER)
        game.set_seed(seed % 2**32)
        game.set_window_visible(False)
        game.set_screen_resolution(getattr(vizdoom.ScreenResolution, f"RES_{width}X{width * 3 // 4}"))
        game.set_screen_format(vizdoom.ScreenFormat.RGB24)
        game.set_available_buttons([getattr(vizdoom.Button, name) for name in BUTTONS])
        game.set_available_game_variables([getattr(vizdoom.GameVariable, name) for name in (*VARIABLES, *SCORES)])
        for switch in (
            "render_hud",
            "render_crosshair",
            "labels_buffer_enabled",
            "objects_info_enabled",
            "sectors_info_enabled",
        ):
            getattr(game, f"set_{switch}")(True)
        # It writes its settings into the working folder.
        with contextlib.chdir(self._folder.name), self._translating_errors():
            game.init()
        self.rooms = [
            Sector(each.floor_height, [(e.x1, e.y1, e.x2, e.y2, e.is_blocking) for e in each.lines])
            for each in game.get_state().sectors
        ]
        game.set_sectors_info_enabled(False)
        for _ in range(OPPONENTS):
            game.send_game_command("addbot")
        self._deaths_before = 0
        self.sight: Observation
        self.act(Controls(), 2 * OPPONENTS)
        self._deaths_before, self.sight = self.sight.deaths, self.sight._replace(deaths=0)

    @contextlib.contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except self._errors as error:
            self.close()
            raise MimicError(f"ViZDoom stopped: {str(error).strip()} Close the game, and start it again.") from None

    def act(self, controls: Controls, tics: int) -> None:
        """Hold the controls for some tics, respawn if dead, and update `sight` and `picture`."""
        forward, rightward, turn, fire, next_weapon = controls
        with self._translating_errors():
            self._game.make_action([RUN_SPEED * forward, RUN_SPEED * rightward, -turn, fire, next_weapon], tics)
            if self._game.is_player_dead():
                self._game.respawn_player()
            state: Any = self._game.get_state()
        x, y, facing, health, armour, slot, ammunition, frags, deaths = state.game_variables.tolist()
        at, things = (
            Point(x, y),
            [GameObject(each.id, each.name, Point(each.position_x, each.position_y)) for each in state.objects],
        )
        self.picture = state.screen_buffer
        self.sight = Observation(
            state.tic,
            at,
            facing,
            health,
            armour,
            WEAPONS.get(int(slot), "none"),
            ammunition if slot > 1 and ammunition >= 0 else None,
            int(frags),
            int(deaths) - self._deaths_before,
            [each for each in things if each.name == "DoomPlayer" and each.at != at],
            frozenset(label.object_id for label in state.labels),
            [each for each in things if each.name != "DoomPlayer"],
        )

    def close(self) -> None:
        self._game.close()
        self._folder.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
