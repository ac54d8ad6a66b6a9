"""Starting Qt."""

import gc
import signal
import sys
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from ui.window import mishaps
from ui.window.entrance import interior
from ui.window.frame import layout
from ui.window.kit import theme
from ui.window.shell import Shell

# How long a worker thread may keep Python to itself before the window gets a turn. Qt asks for
# one hundreds of times in a single paint.
_SWITCH_SECONDS = 0.0001


def application() -> QApplication:
    layout.keep_no_folders()
    app = QApplication.instance()
    if not isinstance(app, QApplication):
        app = QApplication(["praxis"])
    sys.setswitchinterval(_SWITCH_SECONDS)
    _collect_on_this_thread(app)
    app.setApplicationName("Praxis")
    app.setWindowIcon(QIcon(str(files("ui.window") / "praxis.svg")))
    app.setStyle("Fusion")
    theme.apply()
    return app


def _collect_on_this_thread(app: QApplication) -> None:
    """Python collects garbage on any thread, and Qt crashes if its objects die on the wrong one."""

    def collect() -> None:
        ages = enumerate(zip(gc.get_count(), gc.get_threshold(), strict=True))
        due = [age for age, (count, limit) in ages if count > limit]
        if due and not interior.is_loading():  # Code that is being loaded leaves no garbage.
            gc.collect(due[-1])

    if gc.isenabled():
        gc.disable()
        timer = QTimer(app, interval=200)
        timer.timeout.connect(collect)
        timer.start()


@mishaps.told()
def run(
    folder: Path,
    passphrase: str | None,
    demo: tuple[int, int] | None = None,
    *,
    training: bool = False,
) -> None:
    """`demo` is the size and seed of a synthetic practice to open instead of the workspace."""
    app = application()
    _apply_chosen_theme()
    app.styleHints().colorSchemeChanged.connect(lambda: _apply_chosen_theme())
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    shell = Shell(folder, passphrase)
    mishaps.Herald(shell)
    if training:
        shell.open_training()
    elif demo:
        shell.open_demo(*demo)
    else:
        shell.start()
    layout.restore_place(shell)
    shell.show()
    interior.begin_loading()
    app.exec()
    layout.keep_place(shell)


def _apply_chosen_theme() -> None:
    dark = layout.recall("dark")
    theme.apply(None if dark is None else bool(dark))
