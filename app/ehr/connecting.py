"""Choose the EHR, and sign in to it. Nothing is saved unless the sign-in works."""

import webbrowser
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from app.ehr import access
from app.errors import Refused
from app.progress import Progress, quietly
from app.workspace import Workspace
from engine.access import Permission
from engine.cards.writes import Delivery
from store import config
from store.cards import outbox
from store.intake import pulls
from sync.errors import Declined, NotFhir, SignInNeeded, Unanswered, Untrusted
from sync.fhir.abilities import Statement
from sync.profiles import profile_for, profiles
from sync.smart.grant import Grant, is_token

if TYPE_CHECKING:
    from sync.connection import Connection
    from sync.fhir.client import Client
    from sync.transport import Json

type Browse = Callable[[str], object]


def vendors() -> dict[str, str]:
    """The name of each profile, with its title."""
    return {name: profile.title for name, profile in profiles().items()}


def connect(
    workspace: Workspace,
    url: str,
    auth: str = "none",
    test_server: bool = False,
    *,
    profile: str = "",
    secret: str = "",
    browse: Browse = webbrowser.open,
    progress: Progress = quietly,
    **details: object,
) -> str:
    """Returns a warning if the server could not be checked, as when the practice is offline.

    `details` are further fields of a `Connection`. `secret` is a token, or a client's secret.
    With no `profile`, the server's own name for itself chooses one.
    """
    workspace.require(Permission.ADMINISTER)
    _refuse_in_training(workspace)
    if workspace.synthetic and not test_server:
        raise Refused("The demo practice is synthetic, so it connects only to a test server")
    details |= {"profile": profile} if profile else {}
    chosen = _valid({"url": url, "auth": auth, "test_server": test_server, **details})
    with workspace.unconfined():
        _may_leave_for(workspace, chosen)
    grant = _first_grant(workspace, chosen, secret.strip())
    return _establish(workspace, chosen, grant, browse, progress, guess=not profile)


def sign_in(
    workspace: Workspace,
    secret: str = "",
    browse: Browse = webbrowser.open,
    progress: Progress = quietly,
) -> str:
    """Signs in again to the same EHR. A client's secret is kept unless another is given."""
    workspace.require(Permission.ADMINISTER)
    chosen = access.required(workspace)
    if chosen.auth == "none":
        raise Refused("This EHR is connected without a sign-in")
    secret = secret.strip() or access.saved_grant(workspace).client_secret
    return _establish(workspace, chosen, _first_grant(workspace, chosen, secret), browse, progress)


def disconnect(workspace: Workspace) -> str:
    """Forgets the tokens too, and returns a warning if the EHR may still honor them."""
    workspace.require(Permission.ADMINISTER)
    _refuse_in_training(workspace)
    with workspace.sending(), workspace.writing() as db:
        chosen, grant = access.connection(workspace), access.saved_grant(workspace)
        config.put(db, "ehr", None)
        config.put(db, "ehr grant", None)
        workspace.audit("disconnected the EHR")
    if chosen is None or chosen.auth == "none" or _revoke(chosen, grant):
        return ""
    return "The EHR has not ended the sign-in, so it may stay valid there until it expires"


def _revoke(chosen: Connection, grant: Grant) -> bool:
    from sync.smart import tokens
    from sync.transport import open_http

    with open_http(chosen.authority) as http:
        return bool(chosen.revocation_url) and tokens.revoke(http, chosen, grant)


def public_keys(workspace: Workspace) -> dict[str, object]:
    """The JWKS to register with the EHR for Backend Services. It is made once, on first use."""
    from sync.smart import keys

    workspace.require(Permission.ADMINISTER)
    return keys.public_set(_private_key(workspace))


def _refuse_in_training(workspace: Workspace) -> None:
    if workspace.is_training:
        raise Refused("Training stays connected to its simulated EHR, and reaches no other")


def _private_key(workspace: Workspace) -> str:
    from sync.smart import keys

    with workspace.writing() as db:
        if not (key := config.get(db, "ehr key", str)):
            config.put(db, "ehr key", key := keys.generate())
            workspace.audit("made a key for the EHR")
    return key


def _valid(fields: dict[str, object]) -> Connection:
    from pydantic import ValidationError

    from sync.connection import Connection

    try:
        chosen = Connection.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        plain = {
            ("url",): "Give the FHIR base address in full, such as https://ehr.example.org/fhir",
            ("port",): "The port must be a number from 1024 to 65535",
        }
        why = plain.get(first["loc"], first["msg"].removeprefix("Value error, "))  # type: ignore[arg-type]
        raise Refused(why) from None
    if chosen.profile not in profiles():
        raise Refused(f"The profile must be one of {', '.join(profiles())}")
    return chosen


def _first_grant(workspace: Workspace, chosen: Connection, secret: str) -> Grant:
    if chosen.auth != "none" and workspace.synthetic:
        raise Refused("The demo workspace is not protected, so it keeps no sign-in")
    match chosen.auth:
        case "token" if is_token(token := secret.removeprefix("Bearer ")):
            return Grant(access=token)
        case "token":
            raise Refused("Give the token on one line, with no spaces")
        case "backend":
            return Grant(private_key=_private_key(workspace))
        case "smart":
            return Grant(client_secret=secret)
    return Grant()


def _establish(
    workspace: Workspace,
    chosen: Connection,
    grant: Grant,
    browse: Browse,
    progress: Progress,
    *,
    guess: bool = False,
) -> str:
    from sync.fhir.client import Client
    from sync.fhir.probing import software
    from sync.smart import signing
    from sync.smart.tokens import Fixed
    from sync.transport import open_http

    with access.refusing(), open_http(chosen.authority) as http:
        client = Client(http, chosen.base, Fixed(grant.access) if grant.access else None)
        client.check = partial(progress, "Reaching the EHR", 0)
        statement, warning = _greet(client)
        if guess and (profile := profile_for(software(statement))):
            chosen = chosen.model_copy(update={"profile": profile})
        if chosen.auth in ("smart", "backend"):
            client.check = partial(progress, "Waiting for the sign-in", 0)
            chosen, grant = signing.sign_in(http, client, chosen, grant, browse)
            warning = ""
    _save(workspace, chosen, grant, Statement.of(statement))
    return warning


def _greet(client: Client) -> tuple[Json, str]:
    """Its CapabilityStatement, which a small server may lack, and any warning."""
    try:
        statement = _read(client, "metadata")
        version = str(statement.get("fhirVersion", ""))
        is_stated = statement.get("resourceType") == "CapabilityStatement" or bool(version)
        is_fhir = is_stated or _read(client, "Patient").get("resourceType") == "Bundle"
    except Untrusted:
        raise
    except Unanswered as error:
        if isinstance(error, SignInNeeded) and client.is_signed:
            raise
        return {}, f"Saved, but not checked. {error}"
    if not is_fhir or (version and not version.lstrip("R").startswith("4")):
        raise Refused(f"{client.base} does not answer as a FHIR R4 server")
    return statement, ""


def _read(client: Client, path: str) -> Json:
    """Empty if nothing of FHIR's is there."""
    try:
        return client.read(path)
    except NotFhir:
        return {}
    except Declined as error:
        if error.status in (400, 410) or error.unsupported:
            return {}
        raise


def _may_leave_for(workspace: Workspace, chosen: Connection) -> None:
    """Only the EHR that a write went to can say whether it arrived."""
    with workspace.reading() as db:
        last = config.get(db, "last ehr", str)
        if last != chosen.base and outbox.in_state(db, Delivery.UNKNOWN):
            raise Refused(
                f"Some items sent to {last} may or may not have arrived. "
                "Settle them in the outbox before connecting another EHR"
            )


def _save(workspace: Workspace, chosen: Connection, grant: Grant, statement: Statement) -> None:
    # Alone, so that a renewal under way cannot save its tokens over these.
    renewing = access.Vault(workspace, chosen).alone()
    with workspace.sending(), renewing, workspace.unconfined(), workspace.writing() as db:
        _may_leave_for(workspace, chosen)
        if config.get(db, "last ehr", str) != chosen.base:
            pulls.forget(db)
        config.put(db, "ehr", chosen.model_dump(mode="json"))
        config.put(db, "ehr grant", grant)
        config.put(db, "ehr statement", statement)
        config.put(db, "last ehr", chosen.base)
        action = "connected a test server" if chosen.test_server else "connected an EHR"
        workspace.audit(action, detail=chosen.base)
