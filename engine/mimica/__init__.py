"""Mimic's engine. These names are the public API, which docs/python.md describes."""

from mimica.data.decision import Decision
from mimica.data.events import Mute, Rule, Verdict
from mimica.data.settings import Settings
from mimica.session import Session
from mimica.session.agent import Agent
from mimica.util.errors import Cancelled, MimicError

__all__ = ["Agent", "Cancelled", "Decision", "MimicError", "Mute", "Rule", "Session", "Settings", "Verdict"]
