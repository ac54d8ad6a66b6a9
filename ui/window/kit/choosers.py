"""The system's dialogs for choosing files and folders. None of them blocks."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

type OnPath = Callable[[Path], object]
type OnPaths = Callable[[list[Path]], object]


def file(parent: QWidget, title: str, kinds: str, then: OnPath) -> None:
    """`kinds` is one of Qt's filters, such as "Models (*.gguf)"."""
    chooser = QFileDialog(parent.window(), title, filter=kinds)
    chooser.setFileMode(QFileDialog.FileMode.ExistingFile)
    _open(chooser, lambda paths: then(paths[0]))


def files(parent: QWidget, title: str, kinds: str, then: OnPaths) -> None:
    chooser = QFileDialog(parent.window(), title, filter=f"{kinds};;All files (*)")
    chooser.setFileMode(QFileDialog.FileMode.ExistingFiles)
    _open(chooser, then)


def folder(parent: QWidget, title: str, then: OnPath) -> None:
    chooser = QFileDialog(parent.window(), title)
    chooser.setFileMode(QFileDialog.FileMode.Directory)
    _open(chooser, lambda paths: then(paths[0]))


def new_file(parent: QWidget, title: str, name: str, then: OnPath) -> None:
    chooser = QFileDialog(parent.window(), title)
    chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    chooser.setDefaultSuffix(Path(name).suffix)
    chooser.selectFile(name)
    _open(chooser, lambda paths: then(paths[0]))


def _open(chooser: QFileDialog, then: OnPaths) -> None:
    chooser.accepted.connect(lambda: then([Path(name) for name in chooser.selectedFiles()]))
    chooser.finished.connect(chooser.deleteLater)
    chooser.open()
