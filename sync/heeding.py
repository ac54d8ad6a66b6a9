"""Waiting on the network in a way that can be given up, since a socket cannot be interrupted."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from functools import partial
from threading import Thread

import httpx

type Check = Callable[[], None]

_GLANCE = 0.1  # seconds


def send(http: httpx.Client, request: httpx.Request, check: Check) -> httpx.Response:
    """A streamed answer. `check` is called whenever the server is silent, and may raise."""
    response = _heeding(partial(http.send, request, stream=True), check)
    assert isinstance(response.stream, httpx.SyncByteStream)
    response.stream = _Body(response.stream, check)
    return response


class _Body(httpx.SyncByteStream):
    def __init__(self, stream: httpx.SyncByteStream, check: Check) -> None:
        self._stream, self._check = stream, check

    def __iter__(self) -> Iterator[bytes]:
        pieces = iter(self._stream)
        while (piece := _heeding(lambda: next(pieces, None), self._check)) is not None:
            yield piece
            self._check()  # A server that drips is never silent.

    def close(self) -> None:
        self._stream.close()


def _heeding[T](work: Callable[[], T], check: Check) -> T:
    """Work that is given up ends with its own timeout, and does not keep the program open."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    while not wait([outcome], _GLANCE).done:
        check()
    return outcome.result()
