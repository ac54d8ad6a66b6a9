"""Files that a crash leaves whole or as they were, and that only their owner can read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """For a caller that holds a lock: the draft has a fixed name, so that crashes leave but one."""
    draft = path.with_name(f"{path.name}.new")
    try:
        draft.touch(mode=0o600)
        with draft.open("w+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        move(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def move(source: Path, target: Path) -> None:
    source.replace(target)
    if os.name == "posix":  # Elsewhere a folder cannot be opened, so cannot be synced.
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
