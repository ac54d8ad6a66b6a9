"""A FHIR server to pull from, in another process so that it takes no turns with the window."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path

from tests.support.ehrs import Ehr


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
    with _Indexed() as server:
        server.load(export)
        parent.send(server.url)
        parent.recv()


class _Indexed(Ehr):
    """Quick enough that the time is Praxis's."""

    page_size = 500

    def load(self, folder):
        self.put(*resources_in(folder))
        self._index = defaultdict(list)
        for each in self.held.values():
            actors = (part.get("actor", {}) for part in each.get("participant", ()))
            links = (*(each.get(key, {}) for key in ("subject", "patient", "for")), *actors)
            for link in links:
                self._index[each["resourceType"], link.get("reference")].append(each)

    def search(self, type, query):
        if "patient" not in query:
            return super().search(type, query)
        if "_lastUpdated" in query:
            return []  # Nothing changes here.
        ids = query["patient"].split(",")
        return [each for id in ids for each in self._index[type, f"Patient/{id}"]]


def resources_in(folder: Path) -> list[dict[str, object]]:
    lines = (line for file in sorted(folder.iterdir()) for line in file.read_bytes().splitlines())
    return [json.loads(line) for line in lines]
