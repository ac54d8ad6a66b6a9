"""What a bug leaves behind: where it happened, and nothing that the code was handling."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from traceback import walk_tb
from typing import TextIO

_KEPT = 20
_NO_CRASH_DIALOG = 0x0002  # With it, Windows Error Reporting is not started.


def folder() -> Path:
    from app.workspace import home  # Every command loads this module, and few need the store.

    return home() / "crashes"


def leave_no_traces() -> None:
    """For this process and those it starts: private files, no logs and no core dumps."""
    os.umask(0o077)
    # Libraries quote what they were given, and a desktop keeps whatever a program prints.
    logging.captureWarnings(True)
    logging.disable()
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetErrorMode(_NO_CRASH_DIALOG)
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):  # Linux ignores that limit when it hands dumps to a program.
            Path("/proc/self/coredump_filter").write_text("0")


def catch_all(tell: Callable[[str], object]) -> None:
    """In place of tracebacks, on any thread. A bug that repeats is reported once."""
    seen: set[str] = set()

    def caught(error: BaseException | None) -> None:
        if error and not isinstance(error, SystemExit) and (trail := _trail(error)) not in seen:
            seen.add(trail)
            tell(_apology(error, _save(trail)))

    sys.excepthook = lambda _, error, __: caught(error)
    threading.excepthook = lambda failure: caught(failure.exc_value)
    sys.unraisablehook = lambda failure: caught(failure.exc_value)


def catch_native() -> None:
    """A crash inside a library cannot be told, but can leave the names of the functions running."""
    import faulthandler

    with suppress(OSError):
        faulthandler.enable(_open("native.txt"))


def _apology(error: BaseException, report: Path | None) -> str:
    what = "ran out of memory" if isinstance(error, MemoryError) else "met an unexpected problem"
    said = f"Praxis {what}, and could not finish what it was doing. What was already saved is safe."
    return f"{said}\n\nA report that holds no patient data is in:\n{report}" if report else said


def _trail(error: BaseException) -> str:
    return "\n".join(_lines(error, set()))


def _lines(error: BaseException, met: set[int]) -> Iterator[str]:
    """Never an error's message, which may quote a record."""
    met.add(id(error))
    yield f"{type(error).__module__}.{type(error).__qualname__}"
    for frame, line in walk_tb(error.__traceback__):
        yield f"    {frame.f_globals.get('__name__')}, line {line}, in {frame.f_code.co_qualname}"
    grouped = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for cause in (error.__cause__ or error.__context__, *grouped):
        if cause and id(cause) not in met:
            yield "because of"
            yield from _lines(cause, met)


def _save(trail: str) -> Path | None:
    import platform
    from importlib.metadata import version

    name = f"crash-{datetime.now(UTC):%Y%m%dT%H%M%S%f}.txt"
    system = f"Python {platform.python_version()}, {platform.system()} {platform.release()}"
    try:
        with _open(name) as file:
            file.write(f"Praxis {version('praxis-workstation')}, {system}\n\n{trail}\n")
        older = sorted(each for each in folder().glob("crash-*") if each.name != name)
        for old in older[: 1 - _KEPT]:
            old.unlink(missing_ok=True)
    except OSError:
        return None
    return folder() / name


def _open(name: str) -> TextIO:
    folder().mkdir(parents=True, exist_ok=True)
    return (folder() / name).open("a", encoding="utf-8")
