"""Mimic's engine. These names are the public API, which docs/python.md describes."""

from mimica.core.decision import Decision
from mimica.core.errors import Cancelled, MimicError
from mimica.core.events import Mute, Rule, Verdict
from mimica.core.settings import Settings
from mimica.session import Session

__all__ = ["Cancelled", "Decision", "MimicError", "Mute", "Rule", "Session", "Settings", "Verdict"]
