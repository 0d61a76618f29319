"""Which column is which: the first rows, what was understood of them, and every way to say otherwise."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import msgspec
from PySide6.QtCore import QAbstractItemModel, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QHeaderView,
    QSpinBox,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from mimic_gui import theme
from mimic_gui.dialogs.base import CHECKED, UNCHECKED, Dialog
from mimic_gui.state.column_preview import ColumnPreview, ColumnSource
from mimic_gui.widgets.controls import DropDown, link
from mimic_gui.widgets.labels import Line, Paragraph, set_tone
from mimic_gui.widgets.layouts import STRETCH, column, framed, row, stretched
from mimic_gui.widgets.paint import tooltip
from mimic_gui.widgets.sheet_view import Index
from mimica.data.action_layout import Part
from mimica.data.action_ranges import MAX_RANGES
from mimica.data.action_shape import PartKind
from mimica.data.actions import Action
from mimica.data.derived import title_in
from mimica.data.schema import Kind
from mimica.data.values import parse_number
from mimica.data.wording import count, listing, rounded, value_words
from mimica.readers.column_choices import NONE, ColumnChoices
from mimica.readers.non_inputs import Suspect
from mimica.readers.suspects import CONSTANT, suspects
from mimica.session.summary import set_aside_words
from mimica.util.errors import MimicError

FIRST_ROWS, ROW_HEIGHT = 5, 24
ROLES = {"time": "Time", "agent": "Who acted", "episode": "Episode", "character_column": "Character"}
ADVICE = (
    "Tick what the player did; tick several for a stick or a row of buttons (Shift ticks a range). Ignore what the "
    "companion could not know when it acts. To change what is blue, click it or press F2."
)
KINDS = "A choice is one of some names, a button is off or on, and an axis is a number, such as a stick's."
NAMES_KEPT = "To leave without the names that you typed, press Cancel."
_NUMBER, _WITHIN_BRACKETS = re.compile(r"(?<![\w.])-?\d+\.?\d*"), re.compile(r"[a-z][a-z \d]* \(([^()]*)\)")
_SHOWN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable


class _KindPicker(QStyledItemDelegate):
    def __init__(self, parent: QWidget, kinds: Sequence[str]) -> None:
        super().__init__(parent)
        self._kinds = kinds

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        picker = QComboBox(parent)
        picker.addItems(self._kinds)
        picker.activated.connect(lambda: self.commitData.emit(picker))
        return picker

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        assert isinstance(editor, QComboBox)
        editor.setCurrentText(index.data())

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QComboBox)
        model.setData(index, editor.currentText())


def _grid(name: str, titles: Sequence[str]) -> QTableWidget:
    grid = QTableWidget(0, len(titles))
    grid.setWordWrap(False)
    grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    grid.setHorizontalHeaderLabels(titles)
    grid.setAccessibleName(name)
    grid.verticalHeader().hide()
    grid.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
    grid.setShowGrid(False)
    grid.setWordWrap(False)
    grid.setTabKeyNavigation(False)
    grid.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
    grid.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    grid.horizontalHeader().setStretchLastSection(True)
    grid.horizontalHeader().setHighlightSections(False)
    grid.horizontalHeader().setMaximumSectionSize(900)
    grid.itemClicked.connect(lambda item: grid.editItem(item) if item.flags() & Qt.ItemFlag.ItemIsEditable else None)
    return grid


def _cell(text: str, tone: str = "text", editable: bool = False) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    _offer_edit(item, editable, tone)
    item.setToolTip(tooltip(text))
    return item


def _offer_edit(item: QTableWidgetItem, editable: bool, tone: str) -> None:
    item.setFlags(_SHOWN | Qt.ItemFlag.ItemIsEditable if editable else _SHOWN)
    item.setForeground(theme.colour("accent" if editable else tone))


def _numbers_in(action: str) -> list[float]:
    """A sort key that puts codes and ranges in numeric order, and leaves words as they were."""
    parts = (_WITHIN_BRACKETS.sub(r"\1", part) for part in Action.parse(action).values)
    return [
        -math.inf if part.startswith("under ") else float(found[0]) for part in parts if (found := _NUMBER.search(part))
    ]


def _parts_words(parts: Sequence[Part]) -> list[str]:
    totals = Counter(part.kind for part in parts)
    return [count(total, kind, "axes" if kind is PartKind.AXIS else "") for kind, total in totals.items()]


def _values_words(part: Part) -> str:
    if part.axis:
        return f"{rounded(part.axis.low)} to {rounded(part.axis.high)}"
    return "off or on" if part.kind is PartKind.BUTTON else listing([v or "absent" for v in part.values], "or", most=6)


class ColumnsDialog(Dialog):
    """Asks for each column's role, name and kind, and previews the pairs that result."""

    ACTION, IGNORE, NAME, KIND, VALUES = range(5)
    CODE, RECORDED, PAIRS = range(3)
    PART, PART_KIND, PART_VALUES = range(3)

    def __init__(self, parent: QWidget, subject: ColumnSource, only_ticks: bool = False) -> None:
        """With `only_ticks`, just the action and what to ignore can be chosen."""
        super().__init__(parent, "Choose the columns", "Open" if subject.is_new else "Apply")
        self.subject, self.names, self.status = subject, list(subject.columns), Paragraph()
        self.grid = _grid(
            "Columns. Space ticks a box, and F2 edits", ["Action", "Ignore", "Column", "Kind", "First rows"]
        )
        self.actions_grid = _grid("Actions. F2 names one", ["Action", "Recorded as", "Pairs"])
        self.parts_grid = _grid("Parts of the action. F2 renames one, or changes its kind", ["Part", "Kind", "Values"])
        self._part_kinds = {name: kind for name, kind in subject.choices.kinds if kind in list(PartKind)}
        others = {name: called for name, called in subject.choices.names if name not in subject.columns}
        self._sum_names = {name: called for name, called in others.items() if title_in(called, name)}
        self._part_names = {name: called for name, called in others.items() if name not in self._sum_names}
        """Those of the parts that are no column of their own, such as the keys of a set."""
        self.roles = {role: DropDown(title, 110) for role, title in ROLES.items()}
        self.ranges = QSpinBox(minimum=1, maximum=MAX_RANGES)
        self.ranges.setSpecialValueText("none")
        self.ranges.setToolTip("Put each number into this many ranges, and make those the actions")
        self.ranges.setKeyboardTracking(False)
        self.ranges.setAccessibleName("Ranges")
        self.ranging = framed(row(Line("Ranges", "muted"), self.ranges, STRETCH))
        self.ignore_suspects = link("")
        self._action_names = dict(subject.choices.action_names)
        self._named_for = frozenset(subject.choices.action), self.ranges.value()
        self._set_aside: dict[object, tuple[dict[str, str], dict[str, str], dict[str, str]]] = {}
        """The names and kinds that each other choice of action was given, for when it is ticked again."""
        self._guessed, self._only_ticks = subject.is_new, only_ticks
        self._suspects: dict[str, Suspect] = {}
        self._ticked_by_hand: set[str] = {*subject.choices.ignore, *subject.choices.use}
        """The columns whose Ignore box is as the designer wants it. Mimic ticks the others."""
        self._last_ticked: QTableWidgetItem | None = None
        self._fill_grid(subject.choices)
        self._lay_out()
        self._describe()
        self._first_names = self._names()
        self.grid.itemChanged.connect(self._changed)
        self.actions_grid.itemChanged.connect(self._name_action)
        self.parts_grid.itemChanged.connect(self._change_part)
        self.ranges.valueChanged.connect(self._change_action)
        self.ignore_suspects.clicked.connect(lambda: self._ignore(list(self._suspects)))
        for picker in self.roles.values():
            picker.activated.connect(lambda _, picker=picker: self._ignore(list(filter(None, [picker.currentData()]))))
        self.grid.setCurrentCell(self.names.index(subject.choices.action[0]) if subject.choices.action else 0, 0)

    def _fill_grid(self, choices: ColumnChoices) -> None:
        grid, names, kinds = self.grid, dict(choices.names), {n: k for n, k in choices.kinds if k in list(Kind)}
        grid.setRowCount(len(self.names))
        grid.setItemDelegateForColumn(self.KIND, _KindPicker(grid, list(Kind)))
        for place, (name, each) in enumerate(self.subject.columns.items()):
            for side, ticked in ((self.ACTION, choices.action), (self.IGNORE, choices.ignore)):
                box, is_fixed = QTableWidgetItem(), side == self.ACTION or name in choices.action
                is_fixed &= not self.subject.can_change_action
                box.setFlags(_SHOWN if is_fixed else _SHOWN | Qt.ItemFlag.ItemIsUserCheckable)
                box.setCheckState(CHECKED if name in ticked else UNCHECKED)
                grid.setItem(place, side, box)
            grid.setItem(place, self.NAME, _cell(names.get(name, name), editable=not self._only_ticks))
            self.box(place, self.NAME).setToolTip(tooltip(f"Recorded as “{name}”"))
            grid.setItem(
                place, self.KIND, _cell(kinds.get(name, each.feature.kind.value), editable=not self._only_ticks)
            )
            grid.setItem(place, self.VALUES, _cell(""))
        for side, width in ((self.ACTION, 58), (self.IGNORE, 58), (self.NAME, 200), (self.KIND, 96)):
            grid.setColumnWidth(side, width)
        for role, picker in self.roles.items():
            picker.addItem("none", None)
            for name in self.names:
                picker.addItem(name, name)
            picker.setCurrentIndex(max(picker.findData(getattr(choices, role)), 0))

    def _lay_out(self) -> None:
        subject = self.subject
        question = (
            f"Which column of {subject.title} is the action?" if subject.is_new else f"The columns of {subject.title}"
        )
        kept = "" if subject.is_new else " Undo takes it back."
        self.parts_grid.setItemDelegateForColumn(self.PART_KIND, _KindPicker(self.parts_grid, list(PartKind)))
        self.parts_grid.setFixedWidth(330)
        self.parts_grid.setObjectName("inset")
        self.parts_grid.setColumnWidth(self.PART, 120)
        self.parts_grid.setColumnWidth(self.PART_KIND, 80)
        self.actions_grid.setFixedWidth(330)
        self.actions_grid.setObjectName("inset")
        self.actions_grid.horizontalHeader().setStretchLastSection(False)
        self.actions_grid.horizontalHeader().setSectionResizeMode(self.CODE, QHeaderView.ResizeMode.Stretch)
        self.actions_grid.setColumnWidth(self.PAIRS, 60)
        self.actions_grid.setColumnWidth(self.RECORDED, 130)
        pickers = (part for role, title in ROLES.items() for part in (Line(title, "muted"), self.roles[role]))
        roles = framed(row(*pickers, STRETCH, spacing=8))
        roles.setVisible(not self._only_ticks)
        tables = row(column(self.grid, roles), column(self.parts_grid, self.actions_grid, self.ranging), spacing=18)
        tables.setStretch(0, 1)
        status = stretched(row(self.status, self.ignore_suspects), 1)
        self.fill(
            Paragraph(question, size=15, bold=True),
            Paragraph(ADVICE + kept, "muted"),
            tables,
            status,
            width=1140,
            height=min(max(300 + ROW_HEIGHT * len(self.names), 440), 620),
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Esc also ends the typing of a name, so one too many must not throw away the others."""
        if event.matches(QKeySequence.StandardKey.Cancel) and self._names() != self._first_names:
            self._describe()
            self.status.setText(f"{self.status.text()} {NAMES_KEPT}")
        else:
            super().keyPressEvent(event)

    def _names(self) -> object:
        return (chosen := self.chosen()).names, chosen.action_names

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.grid.setFocus()
        if self.subject.is_new:
            self.grid.scrollTo(self.grid.currentIndex(), QTableWidget.ScrollHint.PositionAtCenter)
        else:
            self.grid.setCurrentCell(0, self.NAME)

    def box(self, place: int, side: int) -> QTableWidgetItem:
        item = self.grid.item(place, side)
        assert item is not None
        return item

    def ticked(self, side: int) -> tuple[str, ...]:
        return tuple(name for place, name in enumerate(self.names) if self.box(place, side).checkState() == CHECKED)

    def chosen(self) -> ColumnChoices:
        """The complete choices, which replace earlier ones. What Mimic ticked is left for the session to find."""
        action, ignore, columns = self.ticked(self.ACTION), self.ticked(self.IGNORE), self.subject.columns
        texts = [
            (name, self.box(at, self.NAME).text(), self.box(at, self.KIND).text()) for at, name in enumerate(columns)
        ]
        names = {name: called for name, called, _ in texts} | self._part_names | self._sum_names
        roles = {role: picker.currentData() for role, picker in self.roles.items()}
        if roles["character_column"] is None and self.subject.choices.character_column:
            roles["character_column"] = NONE
        known = (name for name, each in self._suspects.items() if each.is_certain and name in self._ticked_by_hand)
        given = self.subject.choices
        guessed = given.ignore if self.subject.is_new else ()
        if self.subject.is_new and given.episode and not roles["episode"]:
            roles["episode"] = NONE
        may_be_unfit = dict.fromkeys([*given.action, *given.use, *guessed, *filter(None, roles.values()), *known])
        use = tuple(name for name in may_be_unfit if name not in (*ignore, *action))
        return msgspec.structs.replace(
            ColumnChoices(action, tuple(name for name in ignore if name in self._ticked_by_hand), use, **roles),
            kinds=(
                *((name, kind) for name, _, kind in texts if kind != columns[name].feature.kind and name not in action),
                *self._part_kinds.items(),
            ),
            names=tuple((name, called) for name, called in names.items() if called.strip() not in ("", name)),
            action_names=tuple(self._action_names.items()),
            ranges=None if self.ranges.value() == 1 else self.ranges.value(),
            sample=self.subject.choices.sample,
            table=self.subject.choices.table,
        )

    def _changed(self, item: QTableWidgetItem) -> None:
        if item.column() > self.IGNORE:
            self._describe()
            return
        side, state, earlier = item.column(), item.checkState(), self._last_ticked
        ranged = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        start = earlier.row() if ranged and earlier is not None and earlier.column() == side else item.row()
        before = self.ticked(self.ACTION)
        with QSignalBlocker(self.grid):
            # The first pick replaces a guess of one column; later ones add to it.
            if side == self.ACTION and self._guessed and len(self.subject.choices.action) == 1:
                self.box(self.names.index(self.subject.choices.action[0]), side).setCheckState(UNCHECKED)
            self._guessed &= side != self.ACTION
            for place in range(min(start, item.row()), max(start, item.row()) + 1):
                self.box(place, side).setCheckState(state)
                if side == self.IGNORE:
                    self._ticked_by_hand.add(self.names[place])
                if state == CHECKED and self.box(place, 1 - side).flags() & Qt.ItemFlag.ItemIsUserCheckable:
                    self.box(place, 1 - side).setCheckState(UNCHECKED)
        self._last_ticked = item
        self.grid.setCurrentItem(item)
        self._change_action() if side == self.ACTION or before != self.ticked(self.ACTION) else self._describe()

    def _change_action(self) -> None:
        self._set_aside[self._named_for] = self._action_names, self._part_kinds, self._part_names
        self._named_for = frozenset(self.ticked(self.ACTION)), self.ranges.value()
        self._action_names, self._part_kinds, self._part_names = self._set_aside.get(self._named_for, ({}, {}, {}))
        self._describe()

    def _change_part(self, item: QTableWidgetItem) -> None:
        name = item.data(Qt.ItemDataRole.UserRole)
        if item.column() == self.PART_KIND:
            self._part_kinds[name] = item.text()
            if item.text() == PartKind.AXIS:
                self._action_names = {}
                with QSignalBlocker(self.ranges):
                    self.ranges.setValue(self.ranges.minimum())
                self._named_for = self._named_for[0], self.ranges.value()
        elif name in self.names:
            with QSignalBlocker(self.grid):
                self.box(self.names.index(name), self.NAME).setText(item.text().strip() or name)
        else:
            self._part_names[name] = item.text()
        self._describe()

    def _name_action(self, item: QTableWidgetItem) -> None:
        self._action_names[item.data(Qt.ItemDataRole.UserRole)] = item.text()
        self._describe()

    def _ignore(self, names: Sequence[str]) -> None:
        with QSignalBlocker(self.grid):
            for name in set(names) - set(self.ticked(self.ACTION)):
                self.box(self.names.index(name), self.IGNORE).setCheckState(CHECKED)
                self._ticked_by_hand.add(name)
        self._describe()

    def _describe(self) -> None:
        try:
            if not self.ticked(self.ACTION):
                raise MimicError("Tick the action's column.")
            outcome = self.subject.outcome(self.chosen())
        except MimicError as error:
            self._show_message(str(error), is_usable=False)
            return
        action, roles = self.ticked(self.ACTION), (picker.currentData() for picker in self.roles.values())
        self._suspects = {each.column: each for each in suspects(outcome.pairs, skip=[*action, *roles])}
        self._show_suspects(outcome)
        self._show_parts(outcome)
        self._show_actions(outcome)
        pairs, name_of = outcome.pairs, outcome.mapping.name_of
        used = len({*map(name_of, self.names)} - {*map(name_of, (*action, *self.ticked(self.IGNORE)))})
        ranged = " The action is a measurement, so it is put into ranges." * outcome.ranged
        counts = (
            count(len(pairs), "pair"),
            f"{count(used, 'feature')} in use",
            *(
                _parts_words(outcome.layout.parts)
                if outcome.layout.axes
                else [count(len(pairs.action_counts()), "action")]
            ),
        )
        aside = f" {set_aside_words(outcome.set_aside, 'will be')} None is lost." * bool(outcome.set_aside)
        self._show_message(f"{listing(counts)}.{ranged}{aside}", is_usable=True)
        set_tone(self.status, "warn" if aside else "text")

    def _show_message(self, words: str, is_usable: bool) -> None:
        self.status.set_text(words, "text" if is_usable else "bad")
        self.confirm.setEnabled(is_usable)

    def _show_suspects(self, outcome: ColumnPreview) -> None:
        """Those that the session will ignore by default are ticked, unless the designer has spoken."""
        certain = {name for name, each in self._suspects.items() if each.is_certain}
        action, fields = self.ticked(self.ACTION), outcome.layout.shape.fields
        is_a_games = not outcome.layout.shape.from_columns and len(action) == len(fields) > 1
        parts = {name: field.name for name, field in zip(action, fields, strict=True)} if is_a_games else {}
        merged = {old: outcome.mapping.name_of(old) for old, _ in outcome.mapping.merged}
        by_default = certain if outcome.screened is None else outcome.screened
        with QSignalBlocker(self.grid):
            for place, (name, each) in enumerate(self.subject.columns.items()):
                values = ",  ".join(value_words(each.value(row)) for row in range(min(FIRST_ROWS, len(each))))
                suspect = self._suspects.get(name)
                reason = suspect.reason if suspect else ""
                tone = "warn" if reason and reason != CONSTANT else "muted"
                was = f"was {name}" if self.box(place, self.NAME).text() != name else ""
                was = f"is {parts[name]}" if parts.get(name, name) != name else was
                was = f"merged into {merged[name]}" if name in merged else was
                # Such a name or kind would have no effect. An action's are in the list of its parts.
                is_named_elsewhere = parts.get(name, name) != name or name in merged
                for side, is_fixed in ((self.NAME, is_named_elsewhere), (self.KIND, name in action)):
                    _offer_edit(self.box(place, side), not (self._only_ticks or is_fixed), "text")
                text = "  ·  ".join(filter(None, (was, reason and f"⚠ {reason}", values)))
                self.grid.setItem(place, self.VALUES, _cell(text, tone))
                if name not in self._ticked_by_hand:
                    self.box(place, self.IGNORE).setCheckState(CHECKED if name in by_default else UNCHECKED)
        self.grid.viewport().update()
        left = len(self._suspects.keys() - set(self.ticked(self.IGNORE)))
        self.ignore_suspects.setText(f"Ignore {count(left, 'more column')} marked ⚠")
        self.ignore_suspects.setVisible(bool(left))

    def _show_parts(self, outcome: ColumnPreview) -> None:
        """An action that is plainly a name has no parts to show. One of numbers could be made an axis."""
        grid, layout = self.parts_grid, outcome.layout
        could_be_axis = outcome.ranged or all(parse_number(each) is not None for each in outcome.pairs.actions[:50])
        grid.setVisible(not layout.is_plain or could_be_axis or bool(self._part_kinds))
        with QSignalBlocker(grid):
            grid.setRowCount(len(layout.parts))
            for place, part in enumerate(layout.parts):
                part = replace(part, values=tuple(outcome.pairs.actions)) if layout.is_plain else part
                for side, text in enumerate((part.title, part.kind.value, _values_words(part))):
                    can_edit = not self._only_ticks and (side == self.PART or (side == self.PART_KIND and not part.key))
                    # The cell that is being edited must outlive its own signal, so cells are kept.
                    if (cell := grid.item(place, side)) is None:
                        grid.setItem(place, side, cell := _cell(""))
                    cell.setText(text)
                    cell.setToolTip(tooltip(KINDS if side == self.PART_KIND else text))
                    cell.setData(Qt.ItemDataRole.UserRole, part.name)
                    _offer_edit(cell, can_edit, "muted")
        grid.setMaximumHeight(10_000 if layout.axes else ROW_HEIGHT * (min(len(layout.parts), 5) + 1) + 4)
        grid.viewport().update()

    def _show_actions(self, outcome: ColumnPreview) -> None:
        """Beside axes there are too many whole actions to name."""
        grid, counts = self.actions_grid, {} if outcome.layout.axes else outcome.pairs.action_counts()
        counts, usual = dict(sorted(counts.items(), key=lambda entry: _numbers_in(entry[0]))), outcome.label
        has_numbers = bool(outcome.ranged or outcome.layout.axes or self.ranges.value() > 1)
        self.ranging.setVisible(has_numbers and self.subject.can_change_action and not self._only_ticks)
        self.ranges.setSpecialValueText("as they are" if outcome.ranged and self.ranges.value() == 1 else "none")
        grid.setVisible(not outcome.layout.axes)
        with QSignalBlocker(grid):
            grid.setRowCount(len(counts))
            for place, (action, pairs) in enumerate(counts.items()):
                label = self._action_names.get(action, "").strip() or usual(action)
                # The cell that is being edited must outlive its own signal, so cells are kept.
                if (cell := grid.item(place, self.CODE)) is None:
                    grid.setItem(place, self.CODE, cell := _cell("", editable=not self._only_ticks))
                cell.setText(label)
                cell.setData(Qt.ItemDataRole.UserRole, action)
                cell.setToolTip("Click to name it")
                grid.setItem(place, self.RECORDED, _cell(_WITHIN_BRACKETS.sub(r"\1", action), "muted"))
                grid.setItem(place, self.PAIRS, _cell(f"{pairs:,}", "muted"))
        grid.viewport().update()
