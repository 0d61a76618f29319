"""Soni's bots, in ViZDoom. It reaches Mimic only through the client."""

import importlib.util
import sys


def install_hint() -> str | None:
    """A message on how to install ViZDoom, or None if it is installed."""
    if importlib.util.find_spec("vizdoom"):
        return None
    # A plain `pip` may belong to another Python, as it does after `python run.py`.
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"The shooter needs ViZDoom, which is not installed. Run: {python} -m pip install vizdoom"
