"""The list of features, each with a value that can be typed, picked or slid."""

from typing import Any

from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractListModel,
    QModelIndex,
    QPointF,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QLineEdit, QListView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from mimic_gui import theme
from mimic_gui.panels.state.presenter import Span, StateRow, choices, span_of, typed_value
from mimic_gui.state.draft import Draft
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets import paint
from mimic_gui.widgets.menus import new_menu
from mimic_gui.widgets.sheet_view import ROOT, Index
from mimica.data.schema import Kind
from mimica.data.values import as_text
from mimica.data.wording import feature_value_words
from mimica.export.ignored import NOT_SHOWN
from mimica.util.errors import MimicError

TEXT_HEIGHT, SLIDER_HEIGHT, SPACING, TERM_HEIGHT = 20, 13, 5, 14
MOST_IN_MENU = 30


class _Model(QAbstractListModel):
    def __init__(self, parent: QListView) -> None:
        super().__init__(parent)
        self.rows: list[StateRow] = []

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{row.feature.name} {row.text}"
        return paint.tooltip(row.tip) if role == Qt.ItemDataRole.ToolTipRole else None


def _shape(rows: list[StateRow]) -> list[object]:
    """Without a category's values, which a live game adds to while one is being typed."""
    return [(row.feature.name, row.feature.kind, row.ignored) for row in rows]


def track_of(rect: QRect) -> QRectF:
    return QRectF(rect.left() + 9, rect.top() + TEXT_HEIGHT, rect.width() - 17, SLIDER_HEIGHT)


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: "StateList") -> None:
        super().__init__(view)
        self.view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        row = self.view.rows[index.row()]
        return QSize(
            80, TEXT_HEIGHT + SPACING + SLIDER_HEIGHT * bool(self.view.span(row)) + TERM_HEIGHT * len(row.terms)
        )

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, rect = self.view.rows[index.row()], QRectF(option.rect).adjusted(0, 0, 0, 2 - SPACING)
        if self.view.hasFocus() and self.view.currentIndex().row() == index.row():
            paint.fill(painter, rect, theme.colour("raised"), 4)
        if row.mattered:
            paint.fill(painter, QRectF(rect.left(), rect.top() + 2, 3, rect.height() - 4), theme.colour("accent"), 1)
        line = QRectF(rect.left() + 9, rect.top(), rect.width() - 15, TEXT_HEIGHT)
        tone = "warn" if row.edited else "muted" if row.ignored or row.value is None else "text"
        room = max(line.width() * 0.45, line.width() - paint.text_width(row.title) - 22)
        text = NOT_SHOWN if (is_hidden := paint.hides(row.feature.name)) else row.text
        taken = paint.draw_text(
            painter, line.adjusted(line.width() - room, 0, 0, 0), text, tone, 12, row.edited, paint.RIGHT
        )
        line.adjust(0, 0, -taken - 5, 0)
        if mark := "ignored" if row.ignored else "✎" if row.edited else row.change:
            taken = paint.draw_text(painter, line, mark, "muted" if row.ignored else "warn", 9, align=paint.RIGHT)
            line.adjust(0, 0, -taken - 5, 0)
        name_tone = "text" if row.mattered or row.edited else "muted"
        paint.draw_text(painter, line, row.title, name_tone, keep_end=not row.terms or row.title != row.feature.name)
        for place, (term, part) in enumerate(() if is_hidden else row.terms):
            top = rect.bottom() - TERM_HEIGHT * (len(row.terms) - place)
            line = QRectF(rect.left() + 19, top, rect.width() - 25, TERM_HEIGHT)
            taken = paint.draw_text(painter, line, part, "muted", 11, align=paint.RIGHT)
            paint.draw_text(painter, line.adjusted(0, 0, -taken - 5, 0), term, "muted", 11, keep_end=True)
        if (span := self.view.span(row)) and not is_hidden:
            track = track_of(option.rect)
            middle = track.center().y() - 1
            paint.fill(painter, QRectF(track.left(), middle - 1.5, track.width(), 3), theme.colour("line"), 1.5)
            if isinstance(row.value, float):
                x = track.left() + span.position(row.value) * track.width()
                knob = theme.colour("warn" if row.edited else "accent" if row.mattered else "neutral")
                paint.fill(painter, QRectF(x - 4.5, middle - 4.5, 9, 9), knob, 4.5)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor, row = QLineEdit(parent), self.view.rows[index.row()]
        editor.setAlignment(paint.RIGHT)
        editor.setPlaceholderText("missing")
        editor.setAccessibleName(row.feature.name)
        editor.setText("" if row.value is None else as_text(row.value))
        self.view.workspace.selection.set_typing(True)
        return editor

    def destroyEditor(self, editor: QWidget, index: Index) -> None:
        self.view.workspace.selection.set_typing(False)
        super().destroyEditor(editor, index)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """The text was set when the editor opened, and a refresh must not undo the typing."""

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        rect = option.rect
        editor.setGeometry(rect.center().x(), rect.top(), rect.width() // 2, TEXT_HEIGHT + 3)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QLineEdit)
        feature = self.view.rows[index.row()].feature
        try:
            self.view.workspace.selection.edit(feature.name, typed_value(feature, editor.text()))
        except MimicError as error:
            self.view.refused.emit(f"{feature.name}: {error}")


class StateList(QListView):
    """Lists the features, and edits their values as a what-if."""

    refused = Signal(str)
    naming = Signal()
    """The designer wants to name the current row's sum."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self._model = workspace, _Model(self)
        self.sliding: str | None = None
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setAccessibleName("Features. Enter edits a value, plus and minus nudge it, Delete restores it")
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setResizeMode(QListView.ResizeMode.Adjust)

    @property
    def rows(self) -> list[StateRow]:
        return self._model.rows

    @property
    def current(self) -> str | None:
        """The name of the feature in the current row."""
        return self.rows[self.currentIndex().row()].feature.name if self.currentIndex().isValid() else None

    def span(self, row: StateRow) -> Span | None:
        return None if row.ignored else span_of(self.workspace, row.feature.name)

    def show_rows(self, rows: list[StateRow]) -> None:
        if _shape(rows) == _shape(self.rows):
            self._model.rows = rows
            self.viewport().update()
            # In a live game, a number gets its slider once it has had two values.
            if self.workspace.doc.is_live:
                self.scheduleDelayedItemsLayout()
            return
        current = self.current
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()
        # Left for later, this would have the list painted twice.
        self.doItemsLayout()
        if place := [place for place, row in enumerate(rows) if row.feature.name == current]:
            self.setAutoScroll(False)
            self.setCurrentIndex(self._model.index(place[0]))
            self.setAutoScroll(True)

    def _slide(self, position: QPointF) -> None:
        place = [row.feature.name for row in self.rows].index(str(self.sliding))
        track, span = track_of(self.visualRect(self._model.index(place))), self.span(self.rows[place])
        assert span and self.sliding
        self.workspace.selection.edit(self.sliding, span.value_at((position.x() - track.left()) / track.width()))

    def _open_editor(self, index: QModelIndex) -> None:
        self.workspace.selection.stop_following()
        row = self.rows[index.row()]
        switches = self.workspace.doc.switches
        is_switch = row.feature.name in switches
        if (row.feature.kind is Kind.NUMBER and not is_switch) or len(row.feature.values) > MOST_IN_MENU:
            self.edit(index)
            return
        menu = new_menu(self)
        for value in (0.0, 1.0, None) if is_switch else choices(row.feature):
            entry = menu.addAction(paint.literal(feature_value_words(row.feature.name, value, switches)))
            entry.triggered.connect(lambda _=False, v=value: self.workspace.selection.edit(row.feature.name, v))
            if value == row.value:
                menu.setActiveAction(entry)
        menu.popup(self.viewport().mapToGlobal(self.visualRect(index).center()))

    def _restore(self, name: str) -> None:
        selection, own = self.workspace.selection, self.workspace.shown.sums.get(name)
        restored = own.of if own else [name]
        selection.set_edits({other: value for other, value in selection.edits.items() if other not in restored})

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        self.workspace.selection.stop_following()
        self.setCurrentIndex(index)
        if not index.isValid() or event.button() != Qt.MouseButton.LeftButton:
            return
        row, rect = self.rows[index.row()], self.visualRect(index)
        if row.terms and event.position().y() >= rect.top() + TEXT_HEIGHT + SLIDER_HEIGHT:
            return
        if self.span(row) and event.position().y() >= rect.top() + TEXT_HEIGHT - 2:
            self.sliding = row.feature.name
            self._slide(event.position())
        elif event.position().x() > rect.center().x():
            self._open_editor(index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.sliding:
            self._slide(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.sliding = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index, key = self.currentIndex(), event.key()
        row = self.rows[index.row()] if index.isValid() and self.state() != QListView.State.EditingState else None
        if row and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2):
            self._open_editor(index)
        elif row and key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus) and (span := self.span(row)):
            self.workspace.selection.edit(
                row.feature.name, span.nudged(row.value, -1 if key == Qt.Key.Key_Minus else 1)
            )
        elif row and key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._restore(row.feature.name)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.currentIndex().isValid():
            return
        row, menu = self.rows[self.currentIndex().row()], new_menu(self)
        name = row.feature.name
        if row.terms:
            menu.addAction("Name this sum…", self.naming.emit)
        plot = menu.addAction("Plot under the timeline", lambda: self.workspace.plots.set_feature(name))
        plot.setEnabled(name in self.workspace.doc.pairs.by_name)
        menu.addAction("What if it were missing?", lambda: self.workspace.selection.edit(name, None))
        menu.addAction("Back to the recorded value", lambda: self._restore(name)).setEnabled(row.edited)
        menu.addSeparator()
        ignore = "Learn from this feature again" if row.ignored else "Ignore this feature"
        menu.addAction(
            ignore,
            lambda: self.workspace.draft.begin(Draft.ignoring(name, not row.ignored, self.workspace.doc.companion)),
        )
        menu.popup(event.globalPos())

    def sizeHint(self) -> QSize:
        return QSize(220, 200)
