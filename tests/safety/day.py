"""A whole day in one process, through `main` as the installed command runs it.

It is given the folder to work in, and the EHR's address.
"""

import io
import json
import os
import sys
import threading
from contextlib import redirect_stdout
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel

from tests.safety import tour
from tests.safety.planted import MARKER, TEXT
from tests.support import fhir
from ui.cli import main
from ui.window import launch, mishaps
from ui.window.card.actions import Action
from ui.window.dialogs.data import choose_paths
from ui.window.errands.importer import Importer
from ui.window.screenshots import _dialog, settle
from ui.window.shell import Shell


def praxis(*words, status=0):
    """What a command prints as its result was asked for. Whatever else it prints is a log."""
    sys.argv = ["praxis", *map(str, words)]
    with redirect_stdout(shown := io.StringIO()):
        try:
            main()
        except SystemExit as end:
            if end.code != status:
                sys.exit(f"{words[:2]} ended with {end.code}")
    return shown.getvalue()


def first(*words):
    return json.loads(praxis(*words, "--json").splitlines()[0])


def morning(root, url):
    out = root / "exports"
    praxis("import", root / "inbox", "--json", status=3)
    praxis("ehr", "connect", url, "--auth", "none")
    praxis("pull", "--json")
    praxis("review", "--as-of", fhir.TODAY)
    praxis("explain", "--all")
    praxis("messages", "add", "p2", f"{TEXT} needs a refill")
    praxis("documents", "search", "p1", MARKER)
    praxis("huddle", "--day", fhir.TODAY, "--pdf", out / "huddle.pdf")
    praxis("draft", "summary", "p1", "--pdf", out / "summary.pdf")
    praxis("decide", first("queue")["id"], "edit", "--comment", TEXT)


def import_a_patients_folder(shell, folder):
    """Qt's file chooser would remember where it has been."""
    choose_paths(shell, Importer(shell.workbench, shell.workbench.session).take, folder=True)
    chooser = shell.findChild(QFileDialog)
    chooser.setDirectory(str(folder))
    chooser.accept()
    settle(shell)
    _dialog(shell).reject()


def at_the_window(root, thorough):
    def bug():
        raise KeyError(TEXT)

    shell = next(each for each in QApplication.topLevelWidgets() if isinstance(each, Shell))
    try:
        settle(shell)
        import_a_patients_folder(shell, root / "inbox" / MARKER)
        settle(shell)
        shell.workbench.pages["Today"].view.press(Action.APPROVE)
        settle(shell)
        _dialog(shell).confirm()
        print(len([*tour.screens(shell, thorough=thorough)]), "screens", file=sys.stderr)
        shell.bridge.mutate(bug)
        settle(shell)
        said = (each.text() for each in shell.findChild(mishaps.Mishap).findChildren(QLabel))
        print(*said, file=sys.stderr)
        shell.lock()
        settle(shell)
    finally:
        shell.close()
        QApplication.exit()


def evening(root):
    praxis("push")
    praxis("loops", "report", "--pdf", root / "exports/loops.pdf")
    praxis("audit", "--patient", "p1", "--csv", root / "exports/audit.csv")
    praxis("replay", "--all")
    praxis("verify")
    praxis("backup", "now")
    praxis("backup", "folder", root / "backups")  # Another process then takes one.
    failing = threading.Thread(target=int, args=[TEXT])
    failing.start()
    failing.join()


if __name__ == "__main__":
    root, url = Path(sys.argv[1]), sys.argv[2]
    app = launch.application()
    morning(root, url)
    QTimer.singleShot(0, lambda: at_the_window(root, "THOROUGH" in os.environ))
    praxis()
    evening(root)
