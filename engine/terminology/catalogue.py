"""Named entries loaded from the data files, reached as attributes: `LAB.potassium`."""

from collections.abc import Iterator, Mapping
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import rtoml

DATA = files("engine.terminology") / "data"


class Catalogue[Entry]:
    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.__dict__.update(entries)

    def __getitem__(self, key: str) -> Entry:
        entry: Entry = self.__dict__[key]
        return entry

    def __contains__(self, key: str) -> bool:
        return key in self.__dict__

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.__dict__.values())

    if TYPE_CHECKING:

        def __getattr__(self, key: str) -> Entry: ...


def read_tables(folder: str) -> dict[str, Any]:
    """The tables of every TOML file in a data folder. A name may be defined only once."""
    tables: dict[str, Any] = {}
    for file in sorted((DATA / folder).iterdir(), key=lambda file: file.name):
        found = rtoml.loads(file.read_text("utf-8"))
        if twice := tables.keys() & found.keys():
            raise ValueError(f"{folder}/{file.name} defines {', '.join(sorted(twice))} again")
        tables |= found
    return tables


@cache
def data_version() -> str:
    """A digest of every list, so that a decision names exactly the terminology it used."""
    digest = sha256()
    for folder in sorted(DATA.iterdir(), key=lambda folder: folder.name):
        for file in sorted(folder.iterdir(), key=lambda file: file.name):
            digest.update(file.read_text("utf-8").encode())
    return digest.hexdigest()[:12]
