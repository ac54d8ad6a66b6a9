"""Whether the workspace is being backed up, where to, and the backups that are kept."""

from functools import partial
from pathlib import Path

from app.custody import backups, recovery, restoring
from app.custody.backups import Backup, Status
from ui.window.dialogs.base import Dialog
from ui.window.entrance import fields
from ui.window.kit import choosers
from ui.window.kit.controls import Button
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look
from ui.window.kit.parts import Item, bullet, column, label, section
from ui.window.pages.governance.base import View, fact, heading, moment
from ui.window.session import Session

_HOW = (
    "Praxis backs up once a day while it is in use, and before an update changes the workspace. "
    "Each backup is encrypted, and verified before it is kept. The newest three are kept, with "
    "one for each of the last seven days and four weeks."
)
_RESTORING = (
    "On a new computer, choose “Restore a backup” on the first screen. Here, lock the window and "
    "choose “Cannot sign in?”. You need only the backup and the recovery key."
)
_SAME_DISK = "These are on the workspace's own disk, and would be lost with it. Choose another."
_NO_KEY = "There is no recovery key, so these open only with the owner's passphrase or keyring."


def _look(backup: Backup) -> Look:
    why = "  ·  Before an update" if backup.before_update else ""
    return Look(backup.path, moment(backup.at), f"{backup.size / 1e6:,.1f} MB{why}")


class BackupPage(View[Backup]):
    def __init__(self, session: Session) -> None:
        self._now = Button("Back up now", self._take, look="primary")
        super().__init__(session, "Backup", _look, self._now)

    def reload(self) -> None:
        def read() -> tuple[Status, bool]:
            return backups.status(self.workspace), recovery.has_key(self.workspace)

        self.bridge.query(self, read, lambda found: self._show(*found))

    def show_current(self) -> None:
        """The detail is of them all."""

    def _show(self, status: Status, has_key: bool) -> None:
        self.subtitle.setText(f"{len(status.kept) or 'None'} kept")
        self.show_rows(status.kept)
        if self.is_drawn("status", (status, has_key)):
            return
        title = f"Last backed up {moment(status.kept[0].at)}" if status.kept else "No backup yet"
        if status.trouble:
            state = Badge("Needs attention", "octagon-alert", "critical")
        elif self.workspace.synthetic:
            state = Badge("The demo is not backed up by itself", "flask-conical", "muted")
        elif status.kept:
            state = Badge("Up to date", "circle-check", "good")
        else:
            state = Badge("The first is taken within the hour", "clock", "soon")
        cautions = (_SAME_DISK * status.beside_workspace, _NO_KEY * (not has_key))
        items: list[Item] = [
            heading(state, "", title, status.trouble),
            column(
                fact("Folder", str(status.folder)),
                *(bullet("triangle-alert", "urgent", label(each)) for each in cautions if each),
            ),
            section("How it works", label(_HOW)),
            section("Restoring", label(_RESTORING)),
        ]
        can_check = status.kept and not self.workspace.synthetic
        check = Button("Try the selected backup…", self._check) if can_check else None
        self.draw(
            "status", (status, has_key), items, Button("Choose a folder…", self._browse), check
        )

    def _take(self) -> None:
        def ended(said: object) -> None:
            self._now.setEnabled(True)
            self._now.setText("Back up now")
            self.session.say(str(said))
            self.bridge.changed.emit()

        self._now.setEnabled(False)
        self._now.setText("Backing up…")
        # Among the slow work that no decision waits behind.
        work = partial(backups.take, self.workspace)
        self.bridge.mutate(work, lambda _: ended("Backed up and verified"), ended, online=True)

    def _browse(self) -> None:
        choosers.folder(self, "Choose a folder on another disk", self.use)

    def use(self, folder: Path) -> None:
        choose = partial(backups.choose_folder, self.workspace, folder)
        self.bridge.mutate(choose, lambda _: self._take())

    def _check(self) -> None:
        if not (backup := self.list.current):
            return
        words = "This opens it as a new computer would, and checks all of it. Nothing is changed."
        dialog, key = (
            Dialog(self, f"Try the backup of {moment(backup.at)}", words),
            fields.secret("Recovery key"),
        )

        def check() -> None:
            work = partial(restoring.rehearse, backup.path, key.text())
            said = "That backup opens with that key, and is whole"
            dialog.submit(self.bridge, work, lambda _: self.session.say(said), online=True)

        dialog.lay_out(key, "Try it", check)
        dialog.open()
