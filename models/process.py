"""An object that lives in a child process, whose crash or hang cannot reach this one."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from multiprocessing import get_context, parent_process
from typing import TYPE_CHECKING, Any

from engine.inference import ModelFailed

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

_GLANCE_SECONDS = 0.1
_watcher: ContextVar[Callable[[], object]] = ContextVar("watcher", default=lambda: None)


@contextmanager
def watched(check: Callable[[], object]) -> Iterator[None]:
    """Calls `check` often while this thread waits for a model. It cancels by raising."""
    outer = _watcher.get()
    token = _watcher.set(lambda: (outer(), check()))
    try:
        yield
    finally:
        _watcher.reset(token)


def _glance() -> None:
    _watcher.get()()


class Child:
    """Builds `factory` ("module:name") on the first call, and again after a failure.

    The factory is named, not passed, so that its module is imported only in the child.
    """

    def __init__(self, factory: str, *arguments: object) -> None:
        self._recipe = factory, arguments
        self._running: tuple[BaseProcess, Connection] | None = None
        self._next, self._turn = threading.Lock(), threading.Lock()
        # The child's own time on a core, which other programs do not stretch. Loading is left out.
        self.seconds = 0.0

    @property
    def pid(self) -> int | None:
        running = self._running
        return running[0].pid if running else None

    def call(self, method: str, *arguments: object, timeout: float) -> Any:
        with self._in_turn():
            try:
                result, seconds = self._exchange((method, arguments), timeout)
            except EOFError, OSError:
                self._end()
                raise ModelFailed("The model stopped unexpectedly") from None
            except BaseException:
                self._end()
                raise
            self.seconds += seconds
        if isinstance(result, ModelFailed):
            raise result
        return result

    def close(self) -> None:
        """Frees the model's memory and file at once. A call in progress fails."""
        if running := self._running:
            running[0].kill()
        with self._turn:
            self._end()

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        # Whoever waits holds `_next`, so a thread with many calls cannot keep jumping the line.
        _acquire(self._next)
        try:
            _acquire(self._turn)
        finally:
            self._next.release()
        try:
            yield
        finally:
            self._turn.release()

    def _exchange(self, request: object, timeout: float) -> Any:
        deadline = time.monotonic() + timeout
        if self._running and self._running[0].is_alive():
            pipe = self._running[1]
        else:
            pipe = self._start()
            if failure := _receive(pipe, deadline):
                raise failure
        pipe.send(request)
        return _receive(pipe, deadline)

    def _start(self) -> Connection:
        self._end()
        context = get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, *self._recipe), daemon=True)
        with theirs:
            process.start()
        self._running = process, ours
        return ours

    def _end(self) -> None:
        if self._running:
            (process, pipe), self._running = self._running, None
            process.kill()
            process.join()
            pipe.close()


def _acquire(lock: threading.Lock) -> None:
    _glance()
    while not lock.acquire(timeout=_GLANCE_SECONDS):
        _glance()


def _receive(pipe: Connection, deadline: float) -> Any:
    while not pipe.poll(_GLANCE_SECONDS):
        _glance()
        if time.monotonic() > deadline:
            raise ModelFailed("The model ran out of time")
    return pipe.recv()


def _serve(pipe: Connection, factory: str, arguments: tuple[object, ...]) -> None:
    _leave_no_trace()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    module, _, name = factory.partition(":")
    served = _attempt(lambda: getattr(import_module(module), name)(*arguments))
    pipe.send(served if isinstance(served, ModelFailed) else None)
    while True:
        method, given = pipe.recv()
        began = time.thread_time()
        result = _attempt(getattr(served, method), *given)
        pipe.send((result, time.thread_time() - began))


def _attempt(work: Callable[..., object], *arguments: object) -> object:
    try:
        return work(*arguments)
    except ModelFailed as failure:
        return failure
    except Exception as error:  # Its message might quote the prompt.
        return ModelFailed(f"The model failed with {type(error).__name__}")


def _leave_no_trace() -> None:
    """Native code prints what it likes, and a core dump would hold the prompt."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(0)
