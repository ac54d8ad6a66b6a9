"""The models to ship."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from app.models import managing, running
from models import catalog, files
from models.library import INDEX, SHIPPED, Entry, Index

_PLACE = f"models/{SHIPPED.name}"


def fetch() -> list[Entry]:
    """From the library that PRAXIS_MODELS names, which downloads any that it lacks."""
    shelf, entries = running.library(), []
    for offer in catalog.TIER_1.values():
        managing.get(offer.name)
        entry = shelf.read().entry(offer.name)
        if entry.origin != offer.repository or files.digest_of(shelf.path(entry)) != entry.digest:
            raise SystemExit(f"{shelf.path(entry)} is not the publisher's {offer.name}")
        entries.append(replace(entry, reports={}))  # Each computer runs the gate for itself.
    return entries


def data(entries: list[Entry], scratch: Path) -> list[tuple[str, str]]:
    index = scratch / INDEX
    index.write_bytes(msgspec.json.encode(Index({entry.name: entry for entry in entries})))
    return [(str(file), _PLACE) for file in (index, *map(running.library().path, entries))]
