"""Any Gymnasium game. It reaches Mimic only through the client. This module needs no Gymnasium."""

import importlib.util
import re

from mimica.util.shell import pip_install

LANDER = "LunarLander-v3"
EPISODES, FIRST_SEED = 20, 1_000_000
"""Of a test drive. Logs are often recorded with small seeds, and those episodes would flatter the companion."""

TRY_IT = "Try it"
"""The agent that plays a try. A game's window also prints it, to ask Mimic's for one."""

_TITLE = re.compile(r"([\w./-]+) \(Gymnasium\)")


def install_hint() -> str | None:
    """A message on how to install Gymnasium, or None if it is installed."""
    if importlib.util.find_spec("gymnasium"):
        return None
    return f"This needs Gymnasium, which is not installed. Run: {pip_install('gymnasium pygame-ce box2d')}"


def title_of(game_id: str) -> str:
    """What a game calls itself in its hello, which a session keeps. It leaves out the module of `module:Game-v0`."""
    return f"{game_id.rpartition(':')[2]} (Gymnasium)"


def id_in(title: str | None) -> str | None:
    """The game that a session's title names. It never has a module, so no file can have code imported."""
    return found[1] if (found := _TITLE.fullmatch(title or "")) else None
