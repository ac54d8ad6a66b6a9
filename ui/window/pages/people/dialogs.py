"""The dialogs that change who can open the workspace."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from app.custody import accounts, recovery
from app.errors import Refused
from engine.access import ASSIGNABLE, Account, Role
from ui.window.dialogs.base import Dialog
from ui.window.entrance import fields
from ui.window.kit.controls import field
from ui.window.kit.parts import Item, column, label, panel
from ui.window.kit.theme import Type
from ui.window.session import Session

DUTIES = {
    Role.CLINICIAN: "Sees charts, approves clinical actions and changes clinical settings.",
    Role.NURSE: "Sees charts, imports, follows up and sends what a clinician has approved.",
    Role.ADMINISTRATOR: "Manages people, backups and the EHR connection. Does not open charts.",
    Role.EMERGENCY: "Reads charts until the window locks.",
}
_THEIR_OWN = "Hand them the keyboard, so that only they know their passphrase."


class _Change(Dialog):
    def __init__(self, parent: QWidget, session: Session, title: str, subtitle: str) -> None:
        super().__init__(parent, title, subtitle, width=520)
        self._session, self._workspace = session, session.workspace

    def offer[T](
        self,
        action: str,
        prepare: Callable[[], Callable[[], T]],
        then: Callable[[T], object],
        *items: Item,
    ) -> None:
        """`prepare` reads the fields, and gives the work to be done with them."""

        def save() -> None:
            try:
                self.submit(self._session.bridge, prepare(), then)
            except Refused as problem:
                self.complain(problem)

        self.lay_out(column(*items, gap=10), action, save)
        self.open()

    def saying(self, words: str) -> Callable[[object], None]:
        return lambda _: self._session.say(words)

    def proof(self) -> QLineEdit:
        """Hidden from someone whose key is in the keyring, who has no passphrase to give."""
        asked = fields.secret("Your present passphrase")
        if accounts.Name(self._workspace.user, True) not in accounts.names(self._workspace.folder):
            asked.hide()
        return asked


class _Roles(QWidget):
    def __init__(self, by: Account, held: frozenset[Role]) -> None:
        super().__init__()
        self.boxes = {role: QCheckBox(role.label) for role in ASSIGNABLE}
        lines = []
        for role, box in self.boxes.items():
            mine_to_give = accounts.within_reach(by, Account("", "", frozenset({role})))
            box.setChecked(role in held)
            box.setEnabled(role in held or mine_to_give)
            duty = DUTIES[role] if box.isEnabled() else "Only a clinician can give this role."
            about = column(label(duty, Type.SMALL, "muted"), margins=(23, 0, 0, 0))
            lines.append(column(box, about, gap=0))
        self.setLayout(column(*lines, gap=6))

    @property
    def chosen(self) -> list[Role]:
        return [role for role, box in self.boxes.items() if box.isChecked()]


def add(parent: QWidget, session: Session, then: Callable[[Account], object]) -> None:
    dialog, workspace = _Change(parent, session, "Add a person", _THEIR_OWN), session.workspace
    name, new = (
        field("Name", hint="Name, as it should appear on their work"),
        fields.NewPassphrase("Passphrase"),
    )
    roles = _Roles(workspace.account, frozenset())
    dialog.offer(
        "Add",
        lambda: partial(accounts.add, workspace, name.text(), roles.chosen, new.chosen()),
        then,
        name,
        roles,
        *new.fields,
    )


def change_roles(parent: QWidget, session: Session, account: Account) -> None:
    dialog = _Change(
        parent, session, f"Roles of {account.name}", "They will have to sign in again."
    )
    roles, new = _Roles(session.workspace.account, account.roles), fields.NewPassphrase()
    why = label(f"Access to charts needs a new passphrase. {_THEIR_OWN}", Type.SMALL, "muted")
    renewal = panel(column(why, *new.fields))
    renewal.hide()

    def needs_one() -> bool:
        return accounts.needs_new_passphrase(account, roles.chosen)

    def prepare() -> Callable[[], Account]:
        passphrase = new.chosen() if needs_one() else None
        return partial(
            accounts.set_roles, session.workspace, account.name, roles.chosen, passphrase
        )

    for box in roles.boxes.values():
        box.toggled.connect(lambda: renewal.setVisible(needs_one()))
    dialog.offer("Save", prepare, dialog.saying("Changed the roles"), roles, renewal)


def reset(parent: QWidget, session: Session, account: Account) -> None:
    dialog = _Change(parent, session, f"A new passphrase for {account.name}", _THEIR_OWN)
    new, save = fields.NewPassphrase(), partial(accounts.reset_passphrase, session.workspace)
    said = dialog.saying(f"{account.name} has a new passphrase")
    dialog.offer("Save", lambda: partial(save, account.name, new.chosen()), said, *new.fields)


def remove(parent: QWidget, session: Session, account: Account) -> None:
    words = "Their access ends at once. What they did stays in the record, under their name."
    dialog = _Change(parent, session, f"Remove {account.name}?", words)
    save = partial(accounts.remove, session.workspace, account.name)
    limit = label(accounts.KEY_UNCHANGED, Type.SMALL, "muted")
    dialog.offer("Remove", lambda: save, dialog.saying(f"Removed {account.name}"), limit)


def hand_over(parent: QWidget, session: Session, account: Account) -> None:
    words = "Your recovery key stops working, and they should make a new one. You keep your roles."
    dialog = _Change(parent, session, f"Make {account.name} the owner?", words)
    proof, save = dialog.proof(), partial(accounts.hand_over, session.workspace, account.name)
    said = dialog.saying(f"{account.name} is the owner")
    dialog.offer("Hand over", lambda: partial(save, proof.text()), said, proof)


def change_passphrase(parent: QWidget, session: Session) -> None:
    words = f"At least {accounts.SHORTEST_PASSPHRASE} characters. A few words make a good one."
    dialog = _Change(parent, session, "Your passphrase", words)
    proof, new = dialog.proof(), fields.NewPassphrase()
    dialog.offer(
        "Save",
        lambda: partial(accounts.change_passphrase, session.workspace, proof.text(), new.chosen()),
        dialog.saying("Changed your passphrase"),
        proof,
        *new.fields,
    )


def new_recovery_key(parent: QWidget, session: Session) -> None:
    words = "Any earlier key will no longer sign in, but still opens the backups from its time."
    dialog = _Change(parent, session, "Make a recovery key", words)
    proof = dialog.proof()

    def show(key: str) -> None:
        shown = Dialog(parent, "Your recovery key", fields.KEEP_IT_SAFE, width=520)
        shown.lay_out(fields.recovery_key(key))
        shown.open()

    make = partial(recovery.new_key, session.workspace)
    dialog.offer("Make it", lambda: partial(make, proof.text()), show, proof)
