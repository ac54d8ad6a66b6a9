"""A FHIR server to pull from, in another process so that it takes no turns with the window."""

from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path


@contextmanager
def serving(export: Path) -> Iterator[str]:
    """Gives its address."""
    context = get_context("spawn")
    ours, theirs = context.Pipe()
    server = context.Process(target=_serve, args=(export, theirs))
    server.start()
    theirs.close()
    try:
        yield ours.recv()
    finally:
        server.terminate()


def _serve(export: Path, parent: Connection) -> None:
    from benchmarks.pull import Indexed

    with Indexed() as server:
        server.load(export)
        parent.send(server.url)
        parent.recv()
