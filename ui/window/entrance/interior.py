"""The code behind the sign-in screen, which is most of Praxis and takes a while to load."""

import gc
import threading
from functools import cache

_loading = threading.Lock()


def begin_loading() -> None:
    """While the window is drawn, the key is derived and someone types their passphrase."""
    threading.Thread(target=load, daemon=True).start()


def load() -> None:
    """Call it before importing any of that code, because two threads that do so can deadlock."""
    with _loading:
        _load()


def is_loading() -> bool:
    return _loading.locked()


@cache
def _load() -> None:
    from engine.findings.rulebook import all_rules
    from engine.triage.lexicon import lexicon
    from ui.window.errands import custody  # noqa: F401
    from ui.window.frame import workbench  # noqa: F401

    all_rules()
    lexicon()
    gc.freeze()  # All this lasts as long as the process, so no collection need stop for it.
