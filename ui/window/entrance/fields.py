"""Fields for passphrases, and the one showing of a recovery key."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QFrame, QLineEdit

from app.custody import accounts
from app.errors import Refused
from ui.window.kit import controls
from ui.window.kit.parts import column, label, panel
from ui.window.kit.theme import Type

KEEP_IT_SAFE = (
    "Write it down, and lock it away from this computer. It opens the workspace if a passphrase is "
    "lost, and its backups if the computer is. It will not be shown again."
)


def secret(name: str) -> QLineEdit:
    return controls.secret(name, hint=name)


class NewPassphrase:
    def __init__(self, name: str = "New passphrase") -> None:
        self.fields = secret(name), secret(f"{name} again")

    def chosen(self) -> str:
        """Raises `Refused` until it is long enough and typed the same twice."""
        first, again = (each.text() for each in self.fields)
        accounts.check_passphrase(first)
        if first != again:
            raise Refused("The two passphrases are not the same")
        return first


def recovery_key(key: str) -> QFrame:
    groups = key.split("-")
    shown = label("\n".join("  ".join(half) for half in (groups[:4], groups[4:])), Type.TITLE)
    font = shown.font()
    font.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, 2)
    shown.setFont(font)
    shown.setAlignment(Qt.AlignmentFlag.AlignCenter)
    shown.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    shown.setAccessibleName(f"Recovery key {key}")
    return panel(column(shown, margins=18), "well")
