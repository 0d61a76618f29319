"""What the usual names of arrays, and of the files that hold one, say of them. All are in lower case."""

import re

OBSERVATIONS = ("observations", "observation", "obs", "states", "state", "features")
ACTIONS = ("actions", "action", "acts", "act")
UNNAMED = (("x", "y"), ("x", "labels"), ("x", "targets"), ("arr_0", "arr_1"))
"""Observations and actions as scikit-learn's users name them, and as `numpy.savez` does when given no names.

Only beside observations is one of these the action."""
VAGUE_ACTIONS = ("y", "arr_1")
"""Those that are only a guess at the action, if another array could as well be it."""
ENDS = (
    *("terminals", "terminal", "terminations", "terminated", "truncations", "truncated", "timeouts"),
    *("dones", "done", "episode_terminals", "episode_ends", "is_last", "is_terminal"),
)
"""Flags on an episode's last step."""
STARTS = ("episode_starts", "episode_start", "is_first")
"""Flags on an episode's first step."""
FIRST_ROWS = ("indices", "episode_starts", "episode_ends")
"""Lists of the rows at which one episode gives way to the next."""
EPISODE_IDS = ("episode", "episodes", "episode_id", "episode_ids", "episode_index")
EPISODE_GROUP = re.compile(r"(?:ep|episode|traj|trajectory|demo|rollout|run|)[_ -]?\d+")
STEP_GROUP = re.compile(r"(?:step|timestep|frame|tick)[_ -]?\d+")
REWARDS = ("rewards", "reward", "rews")
EXTRAS = ("infos", "info", "episode_returns", "metadata", "version", "discrete_action", "create_mask", "mask_size")


def in_natural_order(text: str) -> str:
    """A key for sorting, by which 2 comes before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold())


def observation_names(width: int) -> list[str]:
    return [f"obs_{place}" for place in range(width)]


def action_names(width: int) -> list[str]:
    return ["action"] if width == 1 else [f"action_{place}" for place in range(width)]
