"""Choose the EHR that approvals go to."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from app.errors import Refused
from app.workspace import Workspace
from engine.writes import Delivery
from store import config, database, outbox

# pydantic and httpx take a while to load, and most commands need neither.
if TYPE_CHECKING:
    from sync.connection import Connection
    from sync.fhir.client import Client
    from sync.smart.tokens import Grant


def connect(workspace: Workspace, url: str, auth: str = "none", test_server: bool = False) -> str:
    """Returns a warning if the server could not be checked, as when the practice is offline."""
    from pydantic import ValidationError

    from sync.connection import Connection
    from sync.fhir import server

    if workspace.synthetic and not test_server:
        raise Refused("The demo practice is synthetic, so it connects only to a test server")
    try:
        chosen = Connection.model_validate({"url": url, "auth": auth, "test_server": test_server})
    except ValidationError as error:
        raise Refused(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    warning = ""
    with server.connect(chosen) as ehr:
        try:
            version = ehr.fhir_version()
        except server.Unanswered as error:
            warning = f"Saved, but not checked. {error}"
        else:
            if not version.startswith("4."):
                raise Refused(f"{chosen.base} does not answer as a FHIR R4 server")
    with workspace.sending(), workspace.writing() as db:
        # Only the EHR that a write went to can say whether it arrived.
        last = config.get(db, "last ehr", str)
        if last != chosen.base and outbox.in_state(db, Delivery.UNKNOWN):
            raise Refused(
                f"Some items sent to {last} may or may not have arrived. "
                "Settle them in the outbox before connecting another EHR"
            )
        config.put(db, "ehr", chosen.model_dump(mode="json"))
        config.put(db, "last ehr", chosen.base)
        workspace.audit(
            "connected a test server" if test_server else "connected an EHR", detail=chosen.base
        )
    return warning


def disconnect(workspace: Workspace) -> None:
    with workspace.sending(), workspace.writing() as db:
        config.put(db, "ehr", None)
        workspace.audit("disconnected the EHR")


def address(workspace: Workspace) -> str:
    """Empty when no EHR is connected."""
    with workspace.reading() as db:
        return str((config.get(db, "ehr", dict) or {}).get("url", ""))


def connection(workspace: Workspace) -> Connection | None:
    from sync.connection import Connection

    with workspace.reading() as db:
        saved = config.get(db, "ehr", dict)
    return Connection.model_validate(saved) if saved else None


@contextmanager
def client(workspace: Workspace) -> Iterator[Client]:
    """Signed in as the connection says. Nothing is sent until it is asked for something."""
    from sync.fhir.client import Client
    from sync.smart.tokens import Tokens
    from sync.transport import open_http

    chosen = connection(workspace)
    if chosen is None:
        raise Refused("No EHR is connected")
    with open_http(chosen.authority) as http:
        tokens = None if chosen.auth == "none" else Tokens(http, chosen, Vault(workspace, chosen))
        yield Client(http, chosen.base, tokens)


def granted_scopes(workspace: Workspace) -> list[str]:
    """Empty when the EHR has not said, as with a static token."""
    chosen = connection(workspace)
    return Vault(workspace, chosen).load().scopes.split() if chosen else []


class Vault:
    """One connection's secrets. Work begun with an earlier connection never gets a later one's."""

    def __init__(self, workspace: Workspace, owner: Connection) -> None:
        self._workspace, self._owner = workspace, owner

    def load(self) -> Grant:
        from sync.smart.tokens import Grant

        with self._workspace.reading() as db:
            is_ours = connection(self._workspace) == self._owner
            return (config.get(db, "ehr grant", Grant) if is_ours else None) or Grant()

    def save(self, grant: Grant) -> None:
        with self._workspace.writing() as db:
            if connection(self._workspace) == self._owner:
                config.put(db, "ehr grant", grant)

    def alone(self) -> AbstractContextManager[None]:
        return database.alone(self._workspace.folder / "token.lock")
