"""One Gymnasium game, in Mimic's terms."""

import contextlib
import os
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from mimica.games.gym import title_of
from mimica.games.gym.actions import Actions, Numbers
from mimica.games.gym.known import KNOWN, KnownGame
from mimica.games.gym.observations import Observations
from mimica.games.gym.taught_names import TaughtNames
from mimica.util.errors import MimicError, suggest
from mimica.util.shell import pip_install

MOST_STEPS = 10_000
"""For an episode of a game that is registered with no limit."""


@contextlib.contextmanager
def _running(game_id: str) -> Iterator[None]:
    """Around the game's own code, which may print or raise anything."""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    except MimicError as error:
        raise MimicError(f"{game_id} cannot be played: {error}") from None
    except (gymnasium.error.DependencyNotInstalled, ImportError) as error:
        # Gymnasium's own advice for Box2D needs a compiler.
        way_out = f"Run: {pip_install('box2d')}, which needs Python 3.13 or earlier" if "Box2D" in str(error) else ""
        cause = way_out or f"{str(error).rstrip('.')}. Install it with {pip_install('NAME')}, or put it on PYTHONPATH."
        raise MimicError(f"{game_id} needs a module that is not installed. {cause}") from None
    except gymnasium.error.UnregisteredEnv:
        raise MimicError(
            f"Gymnasium has no game called “{game_id}”. {suggest(game_id, list(gymnasium.registry))} "
            "For a game of your own, give the module that registers it, as in my_games:Maze-v0."
        ) from None
    except Exception as error:
        raise MimicError(f"{game_id} failed, with {type(error).__name__}: {error}") from None


def _make(game_id: str, with_pictures: bool) -> gymnasium.Env[Any, Any]:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    # Some games start pygame's display and sound even to draw into an array.
    os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
    with warnings.catch_warnings(action="ignore"):
        env = gymnasium.make(game_id, disable_env_checker=True)
        if with_pictures and "rgb_array" in env.metadata.get("render_modes", ()):
            env.close()
            env = gymnasium.make(game_id, disable_env_checker=True, render_mode="rgb_array")
    return env if env.spec and env.spec.max_episode_steps else gymnasium.wrappers.TimeLimit(env, MOST_STEPS)


class Game:
    """An id such as `module:Game-v0` imports that module, so it must be one that the user typed."""

    def __init__(self, game_id: str, taught: TaughtNames | None = None, with_pictures: bool = False) -> None:
        self.id, self.character = game_id, taught.character if taught else None
        with _running(game_id):
            self._env = env = _make(game_id, with_pictures)
            spec = env.unwrapped.spec
            self.known = KNOWN.get(spec.name, KnownGame()) if spec and not spec.namespace else KnownGame()
            self.observations = Observations(env.observation_space, self.known)
            self.actions = Actions(env.action_space, self.known)
            if taught:
                self.observations.fit(taught)
                self.actions.fit(taught)
        self.steps_a_second = float(env.metadata.get("render_fps") or 30)
        self.hello: dict[str, Any] = {"game": title_of(game_id), **self.actions.declared}
        self.state: dict[str, Any] = {}
        self.score, self.steps, self._all_steps = 0.0, 0, 0
        self.ending = ""
        """How the episode ended, once it has."""

    def close(self) -> None:
        with _running(self.id):
            self._env.close()

    @property
    def t(self) -> float:
        """The game's own seconds, over all its episodes."""
        return round(self._all_steps / self.steps_a_second, 4)

    def reset(self, seed: int) -> None:
        with _running(self.id):
            self.state = self.observations.state(self._env.reset(seed=seed)[0])
        self.score, self.steps, self.ending = 0.0, 0, ""

    def step(self, action: Numbers) -> None:
        with _running(self.id):
            observation, reward, is_over, is_cut_short, _ = self._env.step(self.actions.for_game(action))
            self.state, self.score = self.observations.state(observation), self.score + float(reward)
        self.steps, self._all_steps = self.steps + 1, self._all_steps + 1
        self.ending = self.known.endings.get(float(reward), "Ended") if is_over else "Out of time" * bool(is_cut_short)

    def action_for(self, answer: Any) -> Numbers:
        with _running(self.id):
            return self.actions.answered(answer)

    def picture(self) -> NDArray[np.uint8] | None:
        """Rows of red, green and blue, if the game can draw itself."""
        with _running(self.id):
            pixels: Any = self._env.render() if self._env.render_mode == "rgb_array" else None
            return None if pixels is None else np.ascontiguousarray(pixels[:, :, :3], np.uint8)
