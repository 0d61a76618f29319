"""The companion: its configuration, its fitted models, deciding, and one agent's play."""

from mimica.companion.companion import Companion

__all__ = ["Companion"]
