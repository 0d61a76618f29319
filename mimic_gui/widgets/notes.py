"""A few sentences, one under another, that scroll where they do not fit."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from mimic_gui.widgets.labels import Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, framed


class Notes(QScrollArea):
    """A scrolling column of paragraphs."""

    def __init__(self, name: str, size: int = 12) -> None:
        super().__init__(widgetResizable=True)
        self.sentences: list[tuple[str, str]] = []
        self._size = size
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(48)

    def set_content(self, sentences: Sequence[tuple[str, str]]) -> None:
        """Each comes with its tone."""
        if list(sentences) != self.sentences:
            self.sentences = list(sentences)
            paragraphs = (Paragraph(words, tone, self._size) for words, tone in sentences)
            self.setWidget(framed(column(*paragraphs, STRETCH)))
