"""What the host last reported."""

from mimic_gui.state.signal import Signal
from mimica.protocol.status import Status


class LiveStatus:
    """The status of the host that serves the open session."""

    def __init__(self) -> None:
        self.changed, self.pause_changed = Signal[()](), Signal[()]()
        self.status: Status | None = None
        """None unless a host serves the session and answers."""
        self.is_connecting = False
        """A host has not yet sent its first status."""

    @property
    def is_paused(self) -> bool:
        return bool(self.status and self.status.paused)

    @property
    def can_pause(self) -> bool:
        return bool(self.status and any(game.can_pause for game in self.status.games))

    def set(self, status: Status | None) -> None:
        was_paused, self.status, self.is_connecting = self.is_paused, status, False
        self.changed.emit()
        if self.is_paused != was_paused:
            self.pause_changed.emit()
