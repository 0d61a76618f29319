"""Small pictures of moments, in lists. Pointing at one shows it larger."""

import base64
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from mimic_gui import theme
from mimic_gui.state.pictures import Loaded
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets import paint
from mimic_gui.widgets.frame_view import image_of
from mimic_gui.widgets.sheet_view import SheetView
from mimica.analysis.timeline import NO_ROW
from mimica.pictures.decoding import Frame

GAP, WIDE = 3, 16 / 9
THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT = 54, 38


def _loaded(workspace: Workspace, row: int) -> Loaded | None:
    """Nothing new is read during playback, where the lists change at every step and the video needs the time."""
    if not (workspace.doc.has_rows and NO_ROW < row < len(workspace.doc.pairs)):
        return None
    if (picture := workspace.pictures.index.at(row)) is None:
        return None
    return workspace.pictures.small.get(picture, ask=not workspace.selection.is_playing)


def _draw(painter: QPainter, rect: QRectF, loaded: Loaded | None) -> None:
    paint.fill(painter, rect, theme.colour("window"), 3)
    if isinstance(loaded, Frame):
        # Painting alone would skip pixels, and lose small things.
        size = (rect.size() * painter.deviceTransform().m11()).toSize()
        fit, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        paint.draw_picture(painter, rect, image_of(loaded).scaled(size, fit, smooth))


def _tooltip(loaded: Loaded | None, words: str) -> str:
    if not isinstance(loaded, Frame):
        return paint.tooltip(f"{words}\n{loaded or ''}".strip())
    image_of(loaded).save(file := QBuffer(), "BMP")  # type: ignore[call-overload]
    image = f'<img src="data:image/bmp;base64,{base64.b64encode(file.data().data()).decode()}"><br>'
    return paint.tooltip(words or " ").replace("<qt>", f"<qt>{image}", 1)


class PicturedSheet(SheetView):
    """A list of rows with details, with each row's picture in its first column if that has any width."""

    def __init__(self, name: str, workspace: Workspace) -> None:
        super().__init__(name, workspace.doc.style_of, header=False, wrapped=1)
        self._workspace = workspace
        self.moments: Sequence[int] = ()
        """The timeline's row for each of its own."""
        workspace.pictures.small.loaded.connect(self.viewport().update)
        workspace.selection.playing_changed.connect(lambda _: self.viewport().update())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            # The last to be asked for is read first.
            for place in reversed(range(min(len(self.moments), self.sheet.length) if self.columnWidth(0) else 0)):
                if (cell := self.visualRect(self.model().index(place, 0))).intersects(self.viewport().rect()):
                    cell.setHeight(min(cell.height(), THUMBNAIL_HEIGHT))
                    _draw(
                        painter, QRectF(cell).adjusted(GAP, GAP, 0, -GAP), _loaded(self._workspace, self.moments[place])
                    )

    def viewportEvent(self, event: QEvent) -> bool:
        if (
            isinstance(event, QHelpEvent)
            and self.columnWidth(0)
            and 0 <= (place := self.rowAt(event.pos().y())) < len(self.moments)
        ):
            tip = _tooltip(_loaded(self._workspace, self.moments[place]), self.sheet.cell(place, 1).tip)
            QToolTip.showText(event.globalPos(), tip, self)
            return True
        return super().viewportEvent(event)


class Thumbnail(NamedTuple):
    row: int
    action: str
    words: str


class ThumbnailStrip(QWidget):
    """Some moments side by side, each with the chip of what was done."""

    picked = Signal(int)

    def __init__(self, name: str, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.thumbnails: Sequence[Thumbnail] = ()
        self.setAccessibleName(name)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        workspace.pictures.small.loaded.connect(self.update)
        workspace.selection.playing_changed.connect(lambda _: self.update())

    def show_thumbnails(self, thumbnails: Sequence[Thumbnail], width: int, room: int) -> int:
        """Be as tall as suits this width, within the room. Returns the height that it takes."""
        self.thumbnails, height = thumbnails, min(round(width / max(len(thumbnails), 1) / WIDE) + 2 * GAP, room)
        self.setVisible(bool(thumbnails))
        self.setMaximumHeight(height)
        self.update()
        return height if thumbnails else 0

    def rect_of(self, place: int) -> QRectF:
        width = (self.width() + GAP) / len(self.thumbnails)
        return QRectF(place * width, 0, width - GAP, self.height())

    def _place_at(self, x: float) -> int:
        return min(max(int(x / self.width() * len(self.thumbnails)), 0), len(self.thumbnails) - 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.thumbnails and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(self._place_at(event.position().x()))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.thumbnails:
            row, _, words = self.thumbnails[self._place_at(event.pos().x())]
            QToolTip.showText(event.globalPos(), _tooltip(_loaded(self._workspace, row), words), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for place, (row, action, _) in reversed(list(enumerate(self.thumbnails))):
                _draw(painter, rect := self.rect_of(place), _loaded(self._workspace, row))
                if style := self._workspace.doc.style_of(action):
                    paint.draw_chip(painter, QRectF(rect.left(), rect.bottom() - 12, 12, 12), style, 12)
