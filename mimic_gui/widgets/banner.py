"""A message across the window that never blocks it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from mimic_gui.widgets.controls import link
from mimic_gui.widgets.labels import Paragraph, set_tone, show_if_any
from mimic_gui.widgets.layouts import row, stretched


class Banner(QFrame):
    """One message, with up to two links to act on it."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.message, self.offer, self.dismiss = Paragraph(), link(""), link("✕", "Dismiss", "muted")
        self.other_offer = link("")
        self._accept: Callable[[], object] | None = None
        self._accept_other: Callable[[], object] | None = None
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = stretched(row(self.message, self.other_offer, self.offer, self.dismiss), 1)
        layout.setContentsMargins(10, 3, 6, 3)
        self.setLayout(layout)
        self.offer.clicked.connect(self._take_offer)
        self.other_offer.clicked.connect(self._take_other_offer)
        self.dismiss.clicked.connect(self.hide)
        self.hide()

    def show_message(
        self, message: str, tone: str = "bad", offer: str = "", accept: Callable[[], object] | None = None
    ) -> None:
        self.message.setText(message)
        show_if_any(self.offer, offer)
        self._accept = accept
        self.other_offer.hide()
        set_tone(self, tone)
        self.show()

    def also_offer(self, offer: str, accept: Callable[[], object]) -> None:
        """Put a second link beside the message that is showing."""
        self.other_offer.setText(offer)
        self.other_offer.show()
        self._accept_other = accept

    def _take_other_offer(self) -> None:
        self.hide()
        if self._accept_other:
            self._accept_other()

    def _take_offer(self) -> None:
        self.hide()
        if self._accept:
            self._accept()
