"""A virtual table that draws a `Sheet`."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from mimic_gui import theme
from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.widgets import paint
from mimica.presentation.action_styles import ActionStyle

ROW_HEIGHT, TALLEST_ROW = 20, 44
HEADER_HEIGHT = 18
PADDING, DETAIL_SIZE = 4, 11
WRAPPED = paint.wrapping(paint.LEFT)

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
StyleOf = Callable[[str], ActionStyle | None]
"""Gives an action's colour and glyph, for the cells that name one."""


def cell_width(cell: Cell, size: int = 12) -> int:
    chip = paint.CHIP + paint.CHIP_GAP if cell.action is not None else 0
    return int(paint.text_width(cell.text, size, cell.bold)) + chip + 2 * PADDING + 1


def _wrapped_height(cell: Cell, width: float) -> int:
    if cell.detail:
        return ROW_HEIGHT - 1 + paint.wrapped_height(cell.detail, width, DETAIL_SIZE)
    return paint.wrapped_height(cell.text, width)


def draw_cell(painter: QPainter, rect: QRectF, cell: Cell, style_of: StyleOf, size: int = 12) -> None:
    if cell.wash:
        wash = QColor(theme.colour(cell.wash[0]))
        wash.setAlphaF(0.08 + 0.45 * cell.wash[1])
        paint.fill(painter, rect.adjusted(1, 1, 0, 0), wash)
    rect = rect.adjusted(PADDING, 0, -PADDING, 0)
    if cell.detail:
        paint.draw_wrapped(painter, rect.adjusted(0, ROW_HEIGHT + 2, 0, 0), cell.detail, DETAIL_SIZE, "muted")
        rect = QRectF(rect.left(), rect.top() + 1, rect.width(), ROW_HEIGHT)
    if cell.aside and cell_width(cell, size) + paint.text_width(cell.aside, size) <= rect.width() + 2 * PADDING:
        rect.adjust(0, 0, -paint.draw_text(painter, rect, cell.aside, "accent", size, align=paint.RIGHT) - PADDING, 0)
    style = None if cell.action is None else style_of(cell.action)
    if cell.bar is not None:
        start, length = (rect.center().x(), rect.width() / 2) if cell.centred else (rect.left(), rect.width())
        bar = QRectF(start, rect.center().y() - 5, cell.bar * length, 10).normalized()
        paint.fill(painter, bar, theme.action_colour(style.place) if style else theme.colour("neutral"))
        if cell.centred:
            painter.fillRect(QRectF(start - 0.5, rect.top(), 1, rect.height()), theme.colour("neutral"))
        return
    if style:
        rect = paint.draw_chip(painter, rect.adjusted(rect.width() - paint.CHIP if cell.right else 0, 0, 0, 0), style)
    if cell.text:
        align = paint.RIGHT if cell.right else paint.LEFT
        paint.draw_text(painter, rect, cell.text, cell.tone, size, cell.bold, align, cell.keep_end or bool(style))


class SheetModel(QAbstractTableModel):
    """Gives Qt a `Sheet`'s size, text and tooltips."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.sheet, self._view = Sheet.of((), ()), parent

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.sheet.length

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.sheet.header)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return (
            self._data(self.sheet.cell(index.row(), index.column()), index.column(), role) if role in _ROLES else None
        )

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        wanted = role in _ROLES and orientation == Qt.Orientation.Horizontal and section < len(self.sheet.header)
        return self._data(self.sheet.header[section], section, role) if wanted else None

    def _data(self, cell: Cell, column: int, role: int) -> str:
        if role == Qt.ItemDataRole.DisplayRole:
            return cell.text
        return paint.tooltip_of(cell.text, cell.tip, cell_width(cell) > self._view.columnWidth(column) + 2)


_ROLES = (Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ToolTipRole.value)


class _Header(QHeaderView):
    def __init__(self, view: "SheetView") -> None:
        super().__init__(Qt.Orientation.Horizontal, view)
        self.view = view
        self.setFixedHeight(HEADER_HEIGHT)
        self.setMinimumSectionSize(0)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        cell = self.view.sheet.header[section]
        draw_cell(
            painter,
            QRectF(rect),
            Cell(cell.text, "muted", action=cell.action, right=cell.right, keep_end=cell.keep_end),
            self.view.style_of,
            11,
        )


class SheetView(QTableView):
    """A table of cells, with one marked row."""

    picked = Signal(int)
    """A row was clicked, or Enter was pressed on it."""
    cell_picked = Signal(int, int)

    def __init__(
        self,
        name: str,
        style_of: StyleOf = lambda _: None,
        header: bool = True,
        wrapped: int | None = None,
        row_height: int = ROW_HEIGHT,
    ) -> None:
        super().__init__()
        self.banded = False
        """Each row is drawn as a card."""
        self.by_cell = False
        """The arrow keys and Enter pick a cell, and not a row."""
        self._row_height, self._fits_height = row_height, False
        self.style_of, self.wrapped, self.marked = style_of, wrapped, -1
        self._model = SheetModel(self)
        self._widths: Sequence[float] = ()
        self._wanted_rows, self._spreads = 3, False
        self._widest: dict[int, int] = {}
        self.setModel(self._model)
        self.setHorizontalHeader(_Header(self))
        self.horizontalHeader().setVisible(header)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setDefaultSectionSize(self._row_height)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setAutoScroll(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.clicked.connect(self._pick)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows)

    @property
    def sheet(self) -> Sheet:
        return self._model.sheet

    def _pick(self, index: QModelIndex) -> None:
        self.picked.emit(index.row())
        self.cell_picked.emit(index.row(), index.column())

    def start(self) -> None:
        """Take the keyboard, at the marked row or the first."""
        self.setCurrentIndex(self._model.index(max(self.marked, 0), self.wrapped or 0))
        self.setFocus()

    def fit_height(self) -> None:
        """From now on be just as tall as all the rows, which must be few."""
        self._fits_height = True
        self._fit_rows()

    def spread(self) -> None:
        """From now on, make a few rows taller where there is room."""
        self._spreads = True

    def claims(self, key: int) -> bool:
        """Whether a key is for this table, and not for the command that has it as a shortcut."""
        return False

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and self.claims(event.key()):
            event.accept()
            return True
        return super().event(event)

    def show_sheet(self, sheet: Sheet, widths: Sequence[float], grows: bool = False) -> None:
        """A width is in pixels, or if it is 1 or less, a share of the room that the others leave.

        A sheet that `grows` from the last one keeps its scroll position and its mark.
        """
        if (sheet.length, len(sheet.header)) == (self.sheet.length, len(self.sheet.header)):
            self._model.sheet = sheet
            self.viewport().update()
            self.horizontalHeader().viewport().update()
        elif grows and len(sheet.header) == len(self.sheet.header) and sheet.length > self.sheet.length:
            self._model.beginInsertRows(ROOT, self.sheet.length, sheet.length - 1)
            self._model.sheet = sheet
            self._model.endInsertRows()
        else:
            self._model.beginResetModel()
            self._model.sheet, self.marked = sheet, -1
            self._model.endResetModel()
        self._widths = widths
        self._fit_columns()

    def clear(self) -> None:
        self._widest = {}
        self.show_sheet(Sheet.of((), ()), ())

    def widest(self, sheet: Sheet, column: int, most: float = 10_000) -> float:
        """The width that a short sheet's column needs. It never shrinks, so columns hold still in playback."""
        cells = (cell_width(sheet.cell(row, column)) for row in range(sheet.length))
        self._widest[column] = max(self._widest.get(column, 2), cell_width(sheet.header[column], 11), *cells)
        return min(self._widest[column], most)

    def mark(self, row: int) -> None:
        """Highlight a row and bring it into view. -1 is none."""
        if row != self.marked:
            self.marked = row
            self.viewport().update()
            if row >= 0:
                self.setCurrentIndex(self._model.index(row, 0))
                self._reveal(row)

    def _reveal(self, row: int) -> None:
        if not 0 <= self.rowViewportPosition(row) <= self.viewport().height() - self.rowHeight(row):
            across = self.horizontalScrollBar().value()
            hint = (
                QTableView.ScrollHint.PositionAtCenter if self.wrapped is None else QTableView.ScrollHint.PositionAtTop
            )
            self.scrollTo(self._model.index(row, 0), hint)
            self.horizontalScrollBar().setValue(across)

    def height_for(self, rows: int) -> int:
        return rows * self._row_height + (0 if self.horizontalHeader().isHidden() else HEADER_HEIGHT)

    def want_rows(self, rows: int) -> None:
        """Be as tall as this many rows where there is room, and never taller."""
        self._wanted_rows = max(rows, 1)
        self.setMaximumHeight(self.height_for(self._wanted_rows))

    def _fit_columns(self) -> None:
        room = self.viewport().width()
        spare = room - sum(width for width in self._widths if width > 1)
        widths = [int(width if width > 1 else max(spare * width, 0)) for width in self._widths]
        # Half a number reads as another number, so the edge of the view falls between two columns.
        ends = [end for end in itertools.accumulate(widths) if end <= room]
        if 0 < len(ends) < len(widths):
            widths[len(ends) - 1] += room - ends[-1]
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Only the rows in view are measured, since there may be thousands."""
        if self._spreads and self.sheet.length:
            share = (self.height() - HEADER_HEIGHT - 10) // self.sheet.length
            self.verticalHeader().setDefaultSectionSize(min(max(share, ROW_HEIGHT), TALLEST_ROW))
        if self.wrapped is None or not self.sheet.length:
            return
        room = self.columnWidth(self.wrapped) - 2 * PADDING
        first, padding = max(self.rowAt(0), 0), 12 if self.banded else 6
        in_view = range(first, min(first + self.height() // ROW_HEIGHT + 1, self.sheet.length))
        for row in range(self.sheet.length) if self._fits_height else in_view:
            self.setRowHeight(row, _wrapped_height(self.sheet.cell(row, self.wrapped), room) + padding)
        if self._fits_height:
            self.setFixedHeight(self.verticalHeader().length())

    def paintEvent(self, event: QPaintEvent) -> None:
        """All cells in one call. Through a delegate, Qt would come back to Python several times for each."""
        viewport, sheet = self.viewport(), self.sheet
        columns = [
            (column, self.columnViewportPosition(column), self.columnWidth(column))
            for column in _in_view(self.columnAt, viewport.width(), len(sheet.header))
            if self.columnWidth(column)
        ]
        with QPainter(viewport) as painter:
            for row in _in_view(self.rowAt, viewport.height(), sheet.length):
                top, height = self.rowViewportPosition(row), self.rowHeight(row)
                is_current = self.hasFocus() and row == self.currentIndex().row()
                if row == self.marked or is_current or self.banded:
                    shade = "selected" if row == self.marked else "line" if is_current and self.banded else "raised"
                    band = QRectF(0, top + self.banded, viewport.width(), height - 2 * self.banded)
                    paint.fill(painter, band, theme.colour(shade), 5 if self.banded else 3)
                    if is_current and not self.banded:
                        painter.fillRect(QRectF(0, top + 2, 2, height - 4), theme.colour("accent"))
                for column, left, width in columns:
                    cell, rect = sheet.cell(row, column), QRectF(left, top, width, height)
                    if self.by_cell and is_current and column == self.currentIndex().column():
                        paint.fill(painter, rect, theme.colour("selected"), 3)
                    if column != self.wrapped or cell.detail:
                        draw_cell(painter, rect, cell, self.style_of)
                        continue
                    painter.setFont(theme.font())
                    painter.setPen(theme.colour(cell.tone))
                    painter.drawText(rect.adjusted(PADDING, 0, -PADDING, 0), paint.shown(cell.text), WRAPPED)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()
        if self.marked >= 0 and event.size().height() != event.oldSize().height():
            self._reveal(self.marked)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            index = self.currentIndex()
            self._pick(index if self.by_cell else index.siblingAtColumn(self.wrapped or 0))
            return
        if event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End) and not self.by_cell:
            self.setCurrentIndex(self._model.index(0 if event.key() == Qt.Key.Key_Home else self.sheet.length - 1, 0))
        else:
            super().keyPressEvent(event)
        if self.currentIndex().isValid():
            self.scrollTo(self.currentIndex()) if self.by_cell else self._reveal(self.currentIndex().row())
            self.viewport().update()

    def minimumSizeHint(self) -> QSize:
        return QSize(120, self.height_for(min(self._wanted_rows, 3)))

    def sizeHint(self) -> QSize:
        return QSize(240, self.height_for(self._wanted_rows))


def _in_view(at: Callable[[int], int], pixels: int, length: int) -> range:
    last = at(pixels - 1)
    return range(max(at(0), 0), length if last < 0 else last + 1)
