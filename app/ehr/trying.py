"""Test the connection: what works, what is refused, and what was granted."""

from functools import partial

from app.ehr import access
from app.progress import Progress, quietly
from app.workspace import Workspace
from engine.access import Permission
from engine.intake.pulls import TYPES, Check, Plan
from store import config
from store.intake import pulls
from sync.profiles import profiles

_STEPS = len(TYPES) + 5


def try_out(workspace: Workspace, progress: Progress = quietly) -> list[Check]:
    """Reads one patient's records and keeps none of them."""
    from sync.fhir.probing import probe

    if not workspace.may(Permission.ADMINISTER):
        workspace.require(Permission.COORDINATE)
    chosen = access.required(workspace)
    with workspace.reading() as db:
        plan = config.get(db, pulls.PLAN, Plan) or Plan()
    checks: list[Check] = []
    with access.client(workspace) as client:
        client.check = partial(progress, "Testing the connection", 0)
        for check in probe(client, profiles()[chosen.profile], plan, workspace.now().date()):
            checks.append(check)
            client.check = partial(progress, "Testing the connection", len(checks) / _STEPS)
    if scopes := access.granted_scopes(workspace):
        checks.append(Check("Granted scopes", True, " ".join(scopes)))
    if chosen.auth == "smart" and not access.saved_grant(workspace).refresh:
        why = "The EHR gave no refresh token, so you will have to sign in again often"
        checks.append(Check("Staying signed in", None, why))
    workspace.audit("tested the EHR connection")
    return checks
