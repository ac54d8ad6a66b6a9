"""From a closed or locked workspace to an open one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from app import workspace as workspaces
from app.custody import accounts, admission, backups, recovery, restoring
from app.errors import NeedsPassphrase, Refused
from app.workspace import Workspace
from ui.window.bridge import Bridge
from ui.window.entrance import fields
from ui.window.entrance.welcome import Form
from ui.window.kit import choosers
from ui.window.kit.controls import Button, Choice, field
from ui.window.kit.parts import Item, label, row

_VIA = "The window"


class Entrance:
    """`opened` is given the workspace, and whether it is a new one."""

    def __init__(
        self,
        folder: Path,
        bridge: Bridge,
        show: Callable[[QWidget], object],
        opened: Callable[[Workspace, bool], object],
        home: Callable[[], object],
        restore: Callable[[], object] | None = None,
    ) -> None:
        self._folder, self._bridge, self._show = folder, bridge, show
        self._opened, self._home, self._restore = opened, home, restore or self.restore

    def _open(self, passphrase: str | None, name: str | None = None) -> Workspace:
        return Workspace.open(self._folder, passphrase, user=name, via=_VIA)

    def _enter(self, workspace: Workspace) -> None:
        self._opened(workspace, False)

    def _back(self) -> Button:
        return Button("Back", self._home, look="link")

    def set_up(self, given: str | None) -> None:
        name = field("Your name", hint="Your name, as it should appear on approvals")
        new = fields.NewPassphrase("Passphrase")

        def create(passphrase: str | None) -> None:
            work = partial(self._create, admission.tidy_name(name.text()), passphrase)
            form.run(self._bridge, work, lambda made: self._show_key(*made))

        keyring = Button(
            "Use the keyring instead", lambda: form.attempt(partial(create, None)), look="link"
        )
        form = Form(
            "Set up your workspace",
            "It is encrypted, and the passphrase in PRAXIS_PASSPHRASE opens it."
            if given
            else "It is encrypted, and your passphrase opens it. A few words make a good one.",
            [name] if given else [name, *new.fields],
            lambda: create(given or new.chosen()),
            None if given else keyring,
            self._back(),
        )
        self._show(form)

    def _create(self, name: str, passphrase: str | None) -> tuple[Workspace, str]:
        if workspaces.exists(self._folder):
            raise Refused("A workspace has been set up here in the meantime; go back to open it")
        try:
            workspace = self._open(passphrase, name)
        except NeedsPassphrase:
            raise Refused("No safe keyring is open on this computer; choose a passphrase") from None
        try:
            return workspace, recovery.new_key(workspace, passphrase)
        except BaseException:
            workspace.close()
            raise

    def _show_key(self, workspace: Workspace, key: str) -> None:
        kept = QCheckBox("I have written it down")

        def go() -> None:
            if not kept.isChecked():  # One Enter too many must not lose it.
                raise Refused("Write the key down first, and check the box")
            self._opened(workspace, True)

        form = Form("Your recovery key", fields.KEEP_IT_SAFE, [fields.recovery_key(key), kept], go)
        form.setFocusProxy(kept)
        self._show(form)

    def sign_in(self, title: str, last: str = "", *others: Item, problem: str = "") -> None:
        names = {each.name: each.has_passphrase for each in accounts.names(self._folder)}
        who, passphrase = Choice("Who you are", {n: n for n in names}), fields.secret("Passphrase")
        who.setCurrentText(last)

        def submit() -> None:
            work = partial(self._open, passphrase.text(), who.currentText())
            passphrase.clear()
            form.run(self._bridge, work, self._enter)

        if len(names) > 1:
            asked, words = [who, passphrase], "Choose your name and enter your passphrase."
        elif any(names.values()):
            asked, words = [passphrase], f"Enter the passphrase for {who.currentText()}."
        else:
            asked, words = [], "Anyone at this computer can continue, until you set a passphrase."
        lost = Button("Cannot sign in?", self.offer_help, look="link")
        form = Form(title, words, asked, submit, *others, lost, action="Unlock")
        who.currentIndexChanged.connect(lambda: passphrase.setVisible(names[who.currentText()]))
        if len(names) > 1 and not names[who.currentText()]:
            passphrase.hide()
        form.complain(problem)
        self._show(form)
        if not last and len(names) > 1:
            who.setFocus()

    def offer_help(self) -> None:
        ways = (
            ("Choose a new passphrase for the owner", self.recover),
            ("Read charts in an emergency", self.emergency),
            ("Restore a backup", self._restore),
        )
        words = "An administrator can reset your passphrase. Or, with the recovery key:"
        buttons = [Button(*way) for way in ways]
        self._show(Form("Cannot sign in?", words, buttons, self._home, action="Back"))

    def recover(self) -> None:
        key, new = fields.secret("Recovery key"), fields.NewPassphrase()

        def work(typed: str, passphrase: str) -> Workspace:
            recovery.reset_owner(self._folder, typed, passphrase)
            return self._open(passphrase)

        form = Form(
            "A new passphrase",
            "For the workspace's owner. Every clinician and administrator will be told.",
            [key, *new.fields],
            lambda: form.run(self._bridge, partial(work, key.text(), new.chosen()), self._enter),
            self._back(),
        )
        self._show(form)

    def emergency(self) -> None:
        name, why = field("Your name", hint="Your name"), field("Reason", hint="Why it cannot wait")
        key = fields.secret("Recovery key")

        def submit() -> None:
            work = partial(recovery.emergency, self._folder, key.text(), name.text(), why.text())
            form.run(self._bridge, work, self._enter)

        words = (
            "You can read charts until the window locks, and decide nothing. Every clinician and "
            "administrator will be told, and each chart that you open is recorded."
        )
        form = Form("Emergency access", words, [key, name, why], submit, self._back())
        self._show(form)

    def restore(self) -> None:
        file, key = (
            field("Backup", hint="The backup file, or its folder"),
            fields.secret("Recovery key"),
        )
        new = fields.NewPassphrase("Owner's new passphrase")
        aside = QCheckBox("Set aside the workspace that is on this computer")
        occupied = restoring.is_occupied(self._folder)

        def browse() -> None:
            kinds = f"Backups (*{backups.SUFFIX})"
            choosers.file(form, "Choose a backup", kinds, lambda path: file.setText(str(path)))

        def submit() -> None:
            given, passphrase = (Path(file.text().strip()), self._folder, key.text()), new.chosen()
            work = partial(restoring.restore, *given, passphrase, replace=aside.isChecked())
            form.run(self._bridge, work, partial(self._restored, passphrase))

        form = Form(
            "Restore a backup",
            "It is checked from end to end before anything is changed.",
            [row(file, Button("Choose…", browse)), key, *new.fields, aside if occupied else None],
            submit,
            self._back(),
            action="Restore",
        )
        self._show(form)

    def _restored(self, passphrase: str, done: restoring.Restored) -> None:
        first, *rest = done.advice
        form = Form(
            "Restored",
            first,
            [label(each) for each in rest],
            lambda: form.run(self._bridge, partial(self._open, passphrase), self._enter),
        )
        self._show(form)
