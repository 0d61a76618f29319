"""Colours, type and the style sheet, in light and dark."""

import functools
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from mimica.presentation.action_styles import colour_of


@dataclass(frozen=True)
class Theme:
    """A colour for each role."""

    window: str
    panel: str
    raised: str
    line: str
    text: str
    muted: str
    accent: str
    selected: str
    warn: str
    good: str
    bad: str
    neutral: str


DARK = Theme(
    window="#14161a", panel="#1d2026", raised="#292d35", line="#3a3f4a", text="#e9ebef", muted="#9ca3b0",
    accent="#7fb0ff", selected="#2c4168", warn="#ffb454", good="#3fcf9a", bad="#ff7b6e", neutral="#6b7385",
)  # fmt: skip
LIGHT = Theme(
    window="#e4e7ec", panel="#ffffff", raised="#eff1f5", line="#c9ced8", text="#1a1d23", muted="#5a6272",
    accent="#1d5fd0", selected="#d6e4fc", warn="#9a5700", good="#0b7a53", bad="#c0362a", neutral="#a3aab8",
)  # fmt: skip

ON_ACTION = "#14161a"
"""Every action's colour is light enough for its glyph to be this dark."""

_current = DARK


# Painting asks for thousands of these a frame. What is cached is shared, so it must not be altered.
@functools.cache
def _parsed(code: str) -> QColor:
    return QColor(code)


def colour(role: str) -> QColor:
    return _parsed(getattr(_current, role))


@functools.cache
def action_colour(place: int) -> QColor:
    return QColor(colour_of(place))


@functools.cache
def font(size: int = 12, bold: bool = False) -> QFont:
    chosen = QApplication.font()
    chosen.setPixelSize(size)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return chosen


@functools.cache
def set_up() -> None:
    """Give the application its style, font and icon, once. Widgets may be made after this, and before `apply`."""
    QApplication.setStyle("Fusion")
    QApplication.setFont(font())
    QApplication.setWindowIcon(QIcon(str(Path(__file__).with_name("icon.svg"))))


def apply(appearance: str) -> None:
    """Set the palette and the style sheet for light, dark, or system. A system that does not say gets dark."""
    global _current
    system_is_light = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light
    wanted = LIGHT if appearance == "light" or (appearance == "system" and system_is_light) else DARK
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if wanted is _current and app.styleSheet():
        return
    _current = wanted
    set_up()
    app.setPalette(_palette(wanted))
    app.setStyleSheet(_STYLE_SHEET.format(**vars(wanted), tick=Path(__file__).with_name("tick.svg").as_posix()))


def _palette(theme: Theme) -> QPalette:
    role, palette = QPalette.ColorRole, QPalette(QColor(theme.raised), QColor(theme.panel))
    for value, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText)),
        (theme.raised, (role.Base, role.AlternateBase, role.ToolTipBase)),
        (theme.selected, (role.Highlight,)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Link, role.Accent)),
    ):
        for each in roles:
            palette.setColor(each, QColor(value))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.neutral))
    return palette


_STYLE_SHEET = """
QMainWindow, QMenuBar, #backdrop {{ background: {window}; }}
QMainWindow::separator {{ background: {window}; width: 7px; height: 7px; }}
QMenuBar::item {{ padding: 3px 9px; background: transparent; }}
QMenuBar::item:selected, QMenu::item:selected {{ background: {selected}; border-radius: 4px; }}
QMenu {{ background: {raised}; border: 1px solid {line}; padding: 4px; }}
QMenu::item {{ padding: 5px 18px 5px 10px; }}
QMenu::item:disabled {{ color: {neutral}; }}
QMenu::separator {{ height: 1px; background: {line}; margin: 4px 6px; }}
QToolTip {{ color: {text}; background: {raised}; border: 1px solid {line}; padding: 5px; }}
#header {{ background: {panel}; border-top-left-radius: 7px; border-top-right-radius: 7px; }}
#body {{ background: {panel}; border-bottom-left-radius: 7px; border-bottom-right-radius: 7px; }}
#card {{ background: {panel}; border-radius: 7px; }}
#divider {{ background: {line}; }}
#banner {{ background: {panel}; border-radius: 7px; border: 1px solid {warn}; }}
#banner[tone="bad"] {{ border-color: {bad}; }}
#banner[tone="good"] {{ border: 2px solid {good}; }}
#banner[tone="accent"] {{ border-color: {accent}; }}
*[tone="muted"] {{ color: {muted}; }}
*[tone="accent"] {{ color: {accent}; }}
*[tone="warn"] {{ color: {warn}; }}
*[tone="good"] {{ color: {good}; }}
*[tone="bad"] {{ color: {bad}; }}
QPushButton {{ background: {raised}; border: 1px solid transparent; border-radius: 6px; padding: 6px 12px; }}
QPushButton:hover {{ border-color: {line}; }}
QPushButton:focus {{ border-color: {accent}; outline: none; }}
QPushButton:pressed, QPushButton:checked {{ background: {selected}; }}
QPushButton:default, QPushButton#primary {{ background: #35589a; color: white; }}
QPushButton#approve {{ background: #1f6f53; color: white; }}
QPushButton#reject {{ background: #933b3b; color: white; }}
QPushButton:disabled, QPushButton#primary:disabled, QPushButton#approve:disabled, QPushButton#reject:disabled {{
    background: {raised}; color: {neutral};
}}
QToolButton {{ background: transparent; border: 1px solid transparent; border-radius: 5px; padding: 1px 4px; }}
QToolButton:hover {{ background: {raised}; }}
QToolButton:focus {{ border-color: {accent}; }}
QToolButton:checked {{ background: {selected}; color: {text}; }}
QToolButton:disabled {{ color: {neutral}; }}
QFileDialog QToolButton {{ background: {neutral}; }}
QLineEdit, QAbstractSpinBox[buttonSymbols="2"] {{
    background: {raised}; border: 1px solid transparent; border-radius: 5px; padding: 3px 5px;
}}
QLineEdit:focus, QAbstractSpinBox[buttonSymbols="2"]:focus {{ border-color: {accent}; }}
QAbstractScrollArea, QHeaderView, #clear {{ background: transparent; border: none; outline: none; }}
#inset, #inset QHeaderView::section {{ background: {window}; }}
QHeaderView::section {{ background: {panel}; color: {muted}; border: none; padding: 3px 16px 3px 4px; }}
QListWidget::item {{ padding: 3px 0; }}
QTableWidget::item {{ padding-right: 10px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QComboBox QAbstractItemView {{ background: {raised}; }}
QTabBar {{ qproperty-drawBase: 0; }}
QTabBar::tab {{ color: {muted}; padding: 3px 6px; margin: 3px 1px 0 0; border-radius: 5px; }}
QTabBar::tab:selected {{ background: {selected}; color: {text}; }}
QSlider {{ min-height: 18px; }}
QSlider::groove {{ background: {line}; height: 4px; border-radius: 2px; }}
QSlider::sub-page {{ background: {accent}; border-radius: 2px; }}
QSlider::handle {{ background: {accent}; width: 14px; margin: -5px 0; border-radius: 7px; }}
QProgressBar {{ background: {raised}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 8px; }}
QScrollBar:horizontal {{ height: 8px; }}
QScrollBar::handle {{ background: {line}; border-radius: 3px; margin: 1px; }}
QScrollBar::handle:vertical {{ min-height: 24px; }}
QScrollBar::handle:horizontal {{ min-width: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page, QAbstractScrollArea::corner {{ background: transparent; }}
QListWidget::indicator, QCheckBox::indicator, QTableWidget::indicator {{
    width: 12px; height: 12px; border: 1px solid {neutral}; border-radius: 3px;
}}
QRadioButton, QCheckBox {{ padding: 1px 3px; }}
QRadioButton::indicator {{ width: 12px; height: 12px; border: 1px solid {neutral}; border-radius: 7px; }}
QRadioButton::indicator:checked {{ width: 6px; height: 6px; border: 4px solid {accent}; }}
QListWidget::indicator:checked, QCheckBox::indicator:checked, QTableWidget::indicator:checked {{
    background: #35589a; border-color: {accent}; image: url("{tick}");
}}
"""
