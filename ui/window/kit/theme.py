"""Colors and type. Everything that is drawn takes them from here."""

from enum import Enum
from functools import cache
from string import Template
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QPalette
from PySide6.QtWidgets import QApplication, QMainWindow

Tone = Literal["text", "muted", "accent", "critical", "urgent", "soon", "routine", "good"]

LIGHT = {
    "window": "#F3F5F8",
    "surface": "#FFFFFF",
    "sunken": "#F7F8FA",
    "line": "#E1E5EC",
    "edge": "#C5CCD8",
    "text": "#18212F",
    "muted": "#586477",
    "accent": "#2F55D4",
    "on_accent": "#FFFFFF",
    "selected": "#E9EEFC",
    "critical": "#BE1E2D",
    "urgent": "#A44D00",
    "soon": "#0A6B7D",
    "routine": "#586477",
    "good": "#1C7443",
    "warning": "#FDF3E1",
    "marked": "#FFEFA8",
    "training": "#6B2FA8",
}
DARK = {
    "window": "#12161D",
    "surface": "#1A1F28",
    "sunken": "#202631",
    "line": "#2C3442",
    "edge": "#455064",
    "text": "#E7EBF2",
    "muted": "#9DA9BC",
    "accent": "#8FA8FF",
    "on_accent": "#10162B",
    "selected": "#26304D",
    "critical": "#FF8F8F",
    "urgent": "#F4B25E",
    "soon": "#67CBDD",
    "routine": "#9DA9BC",
    "good": "#72D19A",
    "warning": "#352A18",
    "marked": "#544817",
    "training": "#D2B0FA",
}

_STYLE = Template("""
QWidget { color: $text; }
QMainWindow, #navigation { background: $window; }
QDialog, #surface, QScrollArea, QScrollArea > QWidget > QWidget { background: $surface; }
QDialog { border: 1px solid $edge; }
QScrollArea { border: none; }
#navigation QScrollArea, #navigation QScrollArea > QWidget > QWidget { background: $window; }
#rule { background: $line; }
#well { background: $sunken; border: 1px solid $line; border-radius: 8px; }
#caution { background: $warning; border-radius: 8px; }
#notice { background: $warning; border-bottom: 1px solid $line; }
#notice[calm="true"] { background: $selected; }
#toast { background: $text; border-radius: 8px; }
#toast QLabel, #toast QPushButton { color: $surface; }
QLabel[tone="muted"], QLabel[tone="routine"] { color: $muted; }
QLabel[tone="accent"] { color: $accent; }
QLabel[tone="critical"] { color: $critical; }
QLabel[tone="urgent"] { color: $urgent; }
QLabel[tone="soon"] { color: $soon; }
QLabel[tone="good"] { color: $good; }
QPushButton {
    background: $surface; border: 1px solid $edge; border-radius: 7px; padding: 7px 14px;
}
QPushButton[keyed="true"] { text-align: left; padding: 7px 11px; }
QPushButton:hover { background: $sunken; }
QPushButton:focus { border: 1px solid $accent; background: $selected; outline: none; }
QPushButton:disabled { color: $edge; border-color: $line; }
QPushButton[look="primary"] { background: $accent; border-color: $accent; color: $on_accent; }
QPushButton[look="primary"]:focus { border-color: $text; }
QPushButton[look="primary"]:disabled { background: $line; border-color: $line; color: $muted; }
QPushButton[look="link"] {
    background: transparent; border-color: transparent; color: $accent; padding: 3px 6px;
}
QPushButton[look="link"]:hover, QPushButton[look="link"]:focus { border-color: $accent; }
QPushButton[look="link"]:disabled { color: $muted; }
#training { background: $training; }
#training QLabel, #training QPushButton { color: $on_accent; }
#training QPushButton:hover, #training QPushButton:focus { border-color: $on_accent; }
#training QPushButton:disabled { color: $edge; }
#callout { background: $surface; border: 1px solid $edge; border-radius: 10px; }
#pressable { border: 1px solid transparent; border-radius: 6px; }
#pressable:hover { background: $sunken; }
#pressable:focus { border-color: $accent; }
#choice { background: $surface; border: 1px solid $line; border-radius: 12px; }
#choice:hover, #choice:focus { border-color: $accent; }
QLineEdit, QPlainTextEdit, QAbstractSpinBox, QComboBox {
    background: $surface; border: 1px solid $edge; border-radius: 7px; padding: 6px 8px;
    selection-background-color: $accent; selection-color: $on_accent;
}
QLineEdit:focus, QPlainTextEdit:focus, QAbstractSpinBox:focus, QComboBox:focus {
    border-color: $accent;
}
QLineEdit:disabled, QAbstractSpinBox:disabled, QComboBox:disabled {
    color: $muted; background: $sunken;
}
QRadioButton:disabled { color: $muted; }
QAbstractSpinBox::up-button, QAbstractSpinBox::down-button { width: 0; border: none; }
QComboBox::drop-down { border: none; width: 0; }
QCheckBox, QRadioButton { spacing: 8px; padding: 3px 0; }
QCheckBox::indicator:unchecked { width: 12px; height: 12px; border: 1px solid $muted; }
QRadioButton::indicator { width: 12px; height: 12px; border: 1px solid $muted; border-radius: 7px; }
QRadioButton::indicator:checked { width: 6px; height: 6px; border: 4px solid $accent; }
QRadioButton::indicator:checked:disabled { border-color: $edge; }
QWidget QListView, QTableView { background: transparent; border: none; outline: none; }
QComboBox QListView { background: $surface; border: 1px solid $edge; }
#filter { combobox-popup: 0; padding-right: 26px; }
QTableView { selection-background-color: $selected; selection-color: $text; }
QHeaderView { background: transparent; }
QHeaderView::section {
    background: $surface; color: $muted; font-size: 12px; padding: 6px 8px;
    border: none; border-bottom: 1px solid $line;
}
QSplitter::handle { background: $line; }
QMenu { background: $surface; border: 1px solid $edge; padding: 4px; }
QMenu::item { padding: 6px 14px; border-radius: 5px; }
QMenu::item:selected { background: $selected; }
QToolTip { background: $surface; color: $text; border: 1px solid $edge; padding: 4px; }
#cap { background: $sunken; border: 1px solid $line; border-radius: 4px; }
QTabBar::tab { padding: 7px 2px; margin-left: 18px; color: $muted; border: none; }
QTabBar::tab:selected { color: $text; border-bottom: 2px solid $accent; }
QProgressBar { background: $line; border: none; border-radius: 2px; max-height: 4px; }
QProgressBar::chunk { background: $accent; border-radius: 2px; }
QScrollBar:vertical { width: 10px; background: transparent; }
QScrollBar:horizontal { height: 10px; background: transparent; }
QScrollBar::handle { background: $edge; border-radius: 3px; margin: 2px; min-height: 30px; }
QScrollBar::add-line, QScrollBar::sub-line { height: 0; width: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
""")

_ROLES = {
    QPalette.ColorRole.Window: "surface",
    QPalette.ColorRole.Base: "surface",
    QPalette.ColorRole.Button: "surface",
    QPalette.ColorRole.AlternateBase: "sunken",
    QPalette.ColorRole.WindowText: "text",
    QPalette.ColorRole.Text: "text",
    QPalette.ColorRole.ButtonText: "text",
    QPalette.ColorRole.PlaceholderText: "muted",
    QPalette.ColorRole.Highlight: "accent",
    QPalette.ColorRole.Accent: "accent",
    QPalette.ColorRole.HighlightedText: "on_accent",
}

_palette = dict(LIGHT)


class Type(Enum):
    """Pixel size and weight."""

    DISPLAY = (28, QFont.Weight.DemiBold)
    TITLE = (20, QFont.Weight.DemiBold)
    HEADLINE = (16, QFont.Weight.DemiBold)
    STRONG = (13, QFont.Weight.DemiBold)
    BODY = (13, QFont.Weight.Normal)
    SMALL = (12, QFont.Weight.Normal)
    CAPTION = (11, QFont.Weight.DemiBold)


@cache
def font(kind: Type, *, figures: bool = False) -> QFont:
    """The system's typeface, or Inter where it is installed. `figures` makes numerals line up."""
    chosen = QFont()
    chosen.setFamilies(["Inter", QFontInfo(chosen).family(), *chosen.families()])
    chosen.setPixelSize(kind.value[0])
    chosen.setWeight(kind.value[1])
    if figures:
        chosen.setFeature(QFont.Tag("tnum"), 1)
    return chosen


def color(name: str, opacity: float = 1) -> QColor:
    return _mixed(_palette[name], opacity)


@cache
def _mixed(code: str, opacity: float) -> QColor:
    found = QColor(code)
    found.setAlphaF(opacity)
    return found


def is_dark() -> bool:
    return _palette == DARK


def style_sheet() -> str:
    """For the main window. On the application, it would also style each widget before it has a
    parent, and again whenever it is given one."""
    return _STYLE.substitute(_palette)


def apply(dark: bool | None = None) -> None:
    """Follows the system unless told otherwise."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if dark is None:
        dark = app.styleHints().colorScheme() is Qt.ColorScheme.Dark
    _palette.update(DARK if dark else LIGHT)
    palette = QPalette()
    for role, name in _ROLES.items():
        palette.setColor(role, color(name))
    app.setPalette(palette)
    app.setFont(font(Type.BODY))
    for window in app.topLevelWidgets():
        # A style sheet that is set again styles every widget again.
        if isinstance(window, QMainWindow) and window.styleSheet() != style_sheet():
            window.setStyleSheet(style_sheet())
