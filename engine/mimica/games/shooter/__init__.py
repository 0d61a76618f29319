"""Soni's bots, in ViZDoom. It reaches Mimic only through the client."""

import importlib.util

from mimica.util.shell import pip_install


def install_hint() -> str | None:
    """A message on how to install ViZDoom, or None if it is installed."""
    if importlib.util.find_spec("vizdoom"):
        return None
    return f"The shooter needs ViZDoom, which is not installed. Run: {pip_install('vizdoom')}"
