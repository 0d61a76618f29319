"""The dialog that adds or changes one condition."""

import decimal
import math
from collections.abc import Container, Mapping

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from mimic_gui.dialogs.base import CHECKED, UNCHECKED, Dialog
from mimic_gui.widgets.controls import DropDown
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, row
from mimica.data.conditions import Condition, OneOf, Range, exactly
from mimica.data.number_formats import typed_number
from mimica.data.schema import Column, Kind
from mimica.data.values import State, as_text
from mimica.data.wording import feature_value_words, in_whole_numbers, is_strictly_over, on_or_off
from mimica.teaching.condition_parser import POSITIONS, comparison, switched
from mimica.util.errors import MimicError

_ABSENCE = {"missing": "is missing", "known": "is not missing"}
_FOR_NUMBERS = {"<": "is under", "<=": "is at most", ">=": "is at least", ">": "is over", "between": "is from"}
_FOR_NUMBERS |= {"=": "is exactly", "!=": "is not"} | _ABSENCE
_FOR_SWITCHES = {position: f"is {position}" for position in POSITIONS}
_FOR_CATEGORIES = {"=": "is", "!=": "is not"} | _ABSENCE


class ConditionDialog(Dialog):
    """Builds a condition from a feature, a test and its values."""

    def __init__(
        self,
        parent: QWidget,
        columns: Mapping[str, Column],
        state: State,
        editing: Condition | None,
        switches: Container[str] = (),
    ) -> None:
        super().__init__(parent, "Change the condition" if editing else "Add a condition", "OK")
        self._columns, self._state, self._switches, self._closed = columns, state, switches, False
        self.feature, self.test = DropDown("Feature", 200, 26), DropDown("Test", 120, 26)
        self.number, self.upper, self.to = QLineEdit(), QLineEdit(), Line("to under", "muted")
        self.values, self.missing = QListWidget(), QCheckBox("Also when it is missing")
        self.note = Paragraph(tone="muted")
        for field, name in ((self.number, "Number"), (self.upper, "Upper number"), (self.values, "Values")):
            field.setAccessibleName(name)
        self.feature.addItems(list(columns))
        self.feature.currentIndexChanged.connect(lambda: self._show(None))
        self.test.currentIndexChanged.connect(self._reread)
        for changed in (self.number.textChanged, self.upper.textChanged, self.values.itemChanged, self.missing.toggled):
            changed.connect(self._reread)
        top = row(self.feature, self.test, self.number, self.to, self.upper)
        self.fill(column(top, self.values, self.missing, self.note, STRETCH), width=560, height=150)
        if editing and editing.feature in columns:
            self.feature.setCurrentIndex(list(columns).index(editing.feature))
        self._show(editing if editing and editing.feature in columns else None)
        (self.number if editing and self._column.is_number else self.feature).setFocus()
        self.number.selectAll()

    @property
    def _column(self) -> Column:
        return self._columns[self.feature.currentText()]

    def _is_highest(self, number: float) -> bool:
        return self._column.is_number and not (self._column.data > number).any()

    def _show(self, condition: Condition | None) -> None:
        """A new condition starts as one that holds in the state on show, but not in every state."""
        feature, value = self._column.feature, self._state.get(self._column.name)
        is_switch = feature.name in self._switches
        if condition is None and is_switch and value in (0, 1):
            condition = switched(feature, value == 1)
        elif condition is None and isinstance(value, float) and self._is_highest(value):
            condition = Range(feature.name, low=value)
        elif condition is None:
            is_number = feature.kind is Kind.NUMBER and isinstance(value, float)
            condition = (
                Range(feature.name, high=_rounded_up(float(value or 0))) if is_number else exactly(feature.name, value)
            )
        elif isinstance(condition, Range):
            condition = in_whole_numbers(condition, self._switches, value)
        test, numbers = _test_and_numbers(condition)
        test = on_or_off(condition, self._switches) or test
        self._closed = isinstance(condition, Range) and test == "between" and condition.closed
        self.to.set_text("to" if self._closed else "to under")
        self.to.setMinimumWidth(self.to.sizeHint().width())
        self.test.clear()
        usual = _FOR_NUMBERS if feature.kind is Kind.NUMBER else _FOR_CATEGORIES
        self.test.add_titled(_FOR_SWITCHES | usual if is_switch else usual)
        self.test.setCurrentIndex(max(self.test.findData(test), 0))
        for field, number in zip((self.number, self.upper), [*numbers, "", ""], strict=False):
            field.setText(number)
        self.values.clear()
        ticked = condition.values if isinstance(condition, OneOf) and feature.kind is not Kind.NUMBER else ()
        for name in dict.fromkeys([*ticked, *feature.values]):
            item = QListWidgetItem(name)
            item.setCheckState(CHECKED if name in ticked else UNCHECKED)
            self.values.addItem(item)
        self.values.setCurrentRow(0)
        self.missing.setChecked(condition.missing and test not in _ABSENCE)
        self._reread()

    def chosen(self) -> Condition:
        feature, test, missing = self._column.feature, self.test.currentData(), self.missing.isChecked()
        if test in _ABSENCE or test is None:
            return OneOf(feature.name, negated=test == "known", missing=test == "missing")
        if test in POSITIONS:
            return replace(switched(feature, POSITIONS[test]), missing=missing)
        if feature.kind is not Kind.NUMBER:
            items = map(self.values.item, range(self.values.count()))
            if not (ticked := tuple(item.text() for item in items if item.checkState() == CHECKED)):
                raise MimicError("Tick at least one value.")
            return OneOf(feature.name, ticked, test == "!=", missing)
        if not all(field.text().strip() for field in (self.number, self.upper)[: 1 + (test == "between")]):
            raise MimicError("Type a number.")
        if test != "between":
            return replace(comparison(feature, test, self.number.text()), missing=missing)
        low, high = typed_number(self.number.text()), typed_number(self.upper.text())
        if not math.isfinite(low + high):
            raise MimicError("Type two ordinary numbers, such as 10 and 20.")
        if low > high or (low == high and not self._closed):
            raise MimicError("The second number must be the larger.")
        return Range(feature.name, low, high, self._closed, missing)

    def _reread(self) -> None:
        is_number, test = self._column.is_number, self.test.currentData()
        self.number.setVisible(is_number and test not in (*_ABSENCE, *POSITIONS))
        for widget in (self.to, self.upper):
            widget.setVisible(test == "between")
        self.values.setVisible(not is_number and test not in _ABSENCE)
        self.missing.setVisible(test not in _ABSENCE)
        value = self._state.get(self._column.name)
        try:
            holds = "holds" if self.chosen().holds(value) else "does not hold"
            here = feature_value_words(self._column.name, value, self._switches)
            self.note.setText(f"In this state {self._column.name} is {here}, so the condition {holds}.")
            self.confirm.setEnabled(True)
        except MimicError as error:
            self.note.setText(str(error))
            self.confirm.setEnabled(False)


def _rounded_up(number: float) -> float:
    """Round up to three figures, unless the number is whole."""
    if number.is_integer() or not math.isfinite(number):
        return number
    return float(decimal.Context(prec=3, rounding=decimal.ROUND_CEILING).create_decimal(repr(number)))


def _test_and_numbers(condition: Condition) -> tuple[str, list[str]]:
    """Its test, and its numbers as they would be typed."""
    if isinstance(condition, OneOf):
        if not condition.values:
            return "known" if condition.negated else "missing", []
        return "!=" if condition.negated else "=", list(condition.values[:1])
    low, high = as_text(condition.low), as_text(condition.high)
    if condition.low == condition.high:
        return "=", [low]
    if condition.low == -math.inf:
        return "<=" if condition.closed else "<", [high]
    if condition.high < math.inf:
        return "between", [low, high]
    return (">", [as_text(math.nextafter(condition.low, -math.inf))]) if is_strictly_over(condition) else (">=", [low])
