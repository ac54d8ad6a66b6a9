"""The saved connection and its secrets, and a client that uses them."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from app.errors import Refused
from app.workspace import Workspace
from store import config, database
from sync.errors import Unanswered
from sync.smart import redirect
from sync.smart.grant import Grant

if TYPE_CHECKING:
    from sync.connection import Connection
    from sync.fhir.client import Client

_CERTIFICATE = rb"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----"
_LARGEST_PEM = 1 << 20


class Summary(Struct, frozen=True):
    """A connection, for a screen. The defaults suit a new one."""

    url: str = ""
    auth: str = "smart"
    profile: str = "generic"
    test_server: bool = False
    client_id: str = ""
    scopes: str = ""
    port: int = redirect.PORT
    authority: str = ""


def summary(workspace: Workspace) -> Summary | None:
    with workspace.reading() as db:
        saved = config.get(db, "ehr", Summary)
    return saved and replace(saved, url=saved.url.rstrip("/"))


def address(workspace: Workspace) -> str:
    """Empty when no EHR is connected."""
    with workspace.reading() as db:
        return str((config.get(db, "ehr", dict) or {}).get("url", ""))


def connection(workspace: Workspace) -> Connection | None:
    from sync.connection import Connection

    with workspace.reading() as db:
        saved = config.get(db, "ehr", dict)
    return Connection.model_validate(saved) if saved else None


def required(workspace: Workspace) -> Connection:
    if (chosen := connection(workspace)) is None:
        raise Refused("No EHR is connected")
    return chosen


@contextmanager
def client(workspace: Workspace) -> Iterator[Client]:
    """Signed in as the connection says. Nothing is sent until it is asked for something."""
    from sync.fhir.client import Client
    from sync.smart.tokens import Tokens
    from sync.transport import open_http

    chosen = required(workspace)
    if workspace.is_training:
        from app.training.server import open_line

        line = open_line(workspace)
    else:
        line = open_http(chosen.authority)
    with line as http:
        tokens = None if chosen.auth == "none" else Tokens(http, chosen, Vault(workspace, chosen))
        yield Client(http, chosen.base, tokens)


@contextmanager
def refusing() -> Iterator[None]:
    """Passes on the EHR's failure as a use case's own."""
    try:
        yield
    except Unanswered as error:
        raise Refused(str(error)) from None


def authority_in(file: Path) -> str:
    """Only the certificates, since the same file may hold a private key."""
    with file.open("rb") as stream:
        found = re.findall(_CERTIFICATE, stream.read(_LARGEST_PEM))
    if not found:
        raise Refused(f"{file.name} holds no PEM certificate")
    return b"\n".join(found).decode()


def granted_scopes(workspace: Workspace) -> list[str]:
    """Empty when the EHR has not said, as with a static token."""
    return saved_grant(workspace).scopes.split()


def practitioner(workspace: Workspace) -> str:
    """Who signed in with their browser, as "Practitioner/7". Otherwise empty."""
    return saved_grant(workspace).user


def saved_grant(workspace: Workspace) -> Grant:
    with workspace.reading() as db:
        return config.get(db, "ehr grant", Grant) or Grant()


class Vault:
    """One connection's secrets. Work begun with an earlier connection never gets a later one's."""

    def __init__(self, workspace: Workspace, owner: Connection) -> None:
        self._workspace, self._owner = workspace, owner

    def load(self) -> Grant:
        with self._workspace.reading():
            return saved_grant(self._workspace) if self._is_current() else Grant()

    def save(self, grant: Grant) -> None:
        with self._workspace.writing() as db:
            if self._is_current():
                config.put(db, "ehr grant", grant)

    def alone(self) -> AbstractContextManager[None]:
        return database.alone(self._workspace.folder / "token.lock")

    def _is_current(self) -> bool:
        return connection(self._workspace) == self._owner
