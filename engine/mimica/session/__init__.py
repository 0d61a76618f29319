"""Sessions, and the companion that follows from one."""

from mimica.session.companion import Companion
from mimica.session.session import Session

__all__ = ["Companion", "Session"]
