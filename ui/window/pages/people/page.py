"""Everyone who can open the workspace, and what can be done about each."""

from functools import partial
from typing import NamedTuple

from app.custody import accounts, recovery
from app.workspace import Workspace
from engine.access import Account, Permission, Role
from engine.text import count
from ui.window.kit.controls import Button, Choice, bind
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look
from ui.window.kit.parts import STRETCH, Item, bullet, column, label, row, section
from ui.window.kit.theme import Type
from ui.window.pages.governance.base import View
from ui.window.pages.people import dialogs
from ui.window.session import Session

_ICONS = {Role.CLINICIAN: "stethoscope", Role.NURSE: "clipboard-list", Role.ADMINISTRATOR: "wrench"}
_USUAL_MINUTES = (1, 2, 5, 10, 15, 30, 60)


class _Safety(NamedTuple):
    has_recovery_key: bool
    has_passphrase: bool
    idle_minutes: int


def _read(workspace: Workspace) -> tuple[list[Account], _Safety]:
    wrapped = accounts.Name(workspace.user, True) in accounts.names(workspace.folder)
    safety = _Safety(recovery.has_key(workspace), wrapped, accounts.idle_minutes(workspace))
    return accounts.everyone(workspace), safety


def _look(account: Account) -> Look:
    owner = Badge("Owner", "key-round", "muted") if account.owner else None
    return Look(account.id, account.name, account.standing, owner)


class PeoplePage(View[Account]):
    def __init__(self, session: Session) -> None:
        self._administers = session.workspace.may(Permission.ADMINISTER)
        add = [Button("Add a person…", self._add, "N")] if self._administers else []
        super().__init__(session, "People", _look, *add)
        self._safety = _Safety(False, False, 1)
        self.wanted = session.workspace.account.id
        if self._administers:
            bind(self, "N", self._add, "Add a person")

    def reload(self) -> None:
        self.bridge.query(self, partial(_read, self.workspace), lambda found: self._show(*found))

    def _show(self, everyone: list[Account], safety: _Safety) -> None:
        self._safety = safety
        people = "One person" if len(everyone) == 1 else f"{len(everyone)} people"
        self.subtitle.setText(f"{people} can open this workspace")
        self.show_rows(everyone)

    def show_current(self) -> None:
        account = self.list.current
        if not account or self.is_drawn(account.id, shown := (account, self._safety)):
            return
        is_me = account.id == self.workspace.account.id
        roles = (
            bullet(
                icon,
                "muted",
                label(role.label, Type.STRONG),
                label(dialogs.DUTIES[role], tone="muted"),
            )
            for role, icon in _ICONS.items()
            if role in account.roles
        )
        title = label(f"{account.name} (you)" if is_me else account.name, Type.TITLE)
        items = [title, section("Roles", *roles, gap=10), *(self._own(account) if is_me else ())]
        self.draw(account.id, shown, items, *(self._mine() if is_me else self._theirs(account)))

    def _own(self, account: Account) -> list[Item]:
        if self.workspace.synthetic and account.owner:
            key = (
                "The demo opens without one. Add a person and press Ctrl+Shift+L to try their role."
            )
        elif self._safety.has_passphrase:
            key = "Your passphrase opens the workspace, and unlocks the window."
        else:
            key = (
                "You have none: the key is in this computer's keyring, so anyone at the computer "
                "can unlock the window. Set one before you add a second person."
            )
        if self._safety.has_recovery_key:
            spare = "One has been made. If it is lost, or someone else has seen it, replace it."
        else:
            spare = "There is none, so a lost passphrase would lose the workspace and its backups."
        return [
            section("Passphrase", label(key)),
            section("Recovery key", label(spare)) if self._keeps_recovery_key else None,
            section("Locking", *self._locking()),
        ]

    @property
    def _keeps_recovery_key(self) -> bool:
        return self.workspace.account.owner and not self.workspace.synthetic

    def _locking(self) -> list[Item]:
        now = self._safety.idle_minutes
        choice = Choice(
            "Lock after", {n: count(n, "minute") for n in sorted({*_USUAL_MINUTES, now})}
        )
        choice.setCurrentText(count(now, "minute"))
        choice.setEnabled(self._administers)
        choice.setFixedWidth(130)
        save = partial(accounts.set_idle_minutes, self.workspace)
        choice.activated.connect(
            lambda: self.bridge.mutate(partial(save, int(choice.currentData())))
        )
        keys = "It also locks after sleep. Ctrl+L locks it now, and Ctrl+Shift+L switches person."
        idle = row(label("The window locks when idle for", wrap=False), choice, STRETCH)
        return [column(idle, label(keys, tone="muted"))]

    def _mine(self) -> list[Item]:
        if self.workspace.synthetic and self.workspace.account.owner:
            return []
        passphrase = (
            "Change your passphrase…" if self._safety.has_passphrase else "Set a passphrase…"
        )
        buttons: list[Item] = [
            Button(passphrase, partial(dialogs.change_passphrase, self, self.session))
        ]
        if self._keeps_recovery_key:
            has = self._safety.has_recovery_key
            words, look = (
                ("Replace the recovery key…", "") if has else ("Make a recovery key…", "primary")
            )
            buttons.append(
                Button(words, partial(dialogs.new_recovery_key, self, self.session), look=look)
            )
        return buttons

    def _theirs(self, account: Account) -> list[Item]:
        offers = (
            ("Change roles…", dialogs.change_roles, True),
            (
                "Reset passphrase…",
                dialogs.reset,
                accounts.within_reach(self.workspace.account, account),
            ),
            (
                "Make the owner…",
                dialogs.hand_over,
                self._keeps_recovery_key and account.may(Permission.APPROVE),
            ),
            ("Remove…", dialogs.remove, True),
        )
        return [
            Button(words, partial(ask, self, self.session, account))
            for words, ask, allowed in offers
            if allowed and self._administers and not account.owner
        ]

    def _add(self) -> None:
        def added(account: Account) -> None:
            self.wanted = account.id
            self.session.say(f"Added {account.name}")

        dialogs.add(self, self.session, added)
