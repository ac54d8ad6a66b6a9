"""Commands that choose the EHR, and sign in to it."""

import json
import os
import sys
import webbrowser
from functools import partial
from pathlib import Path
from typing import Any

import click

from app import ehr
from app.errors import Refused
from ui.cli.console import FAILED, Console, command
from ui.cli.intake import pulling
from ui.wording import pulls as wording

# Never options, because other users of the computer can read a command's arguments.
_TOKEN, _CLIENT_SECRET = "PRAXIS_EHR_TOKEN", "PRAXIS_EHR_CLIENT_SECRET"
_MARKS = {True: "ok", None: "note", False: "FAILED"}


def _secret(auth: str) -> str:
    if auth != "token":
        return os.environ.get(_CLIENT_SECRET, "")
    if token := os.environ.get(_TOKEN):
        return token
    if sys.stdin.isatty():
        return str(click.prompt("Token", hide_input=True, err=True))
    if not (token := sys.stdin.readline(20_000).strip()):
        raise Refused(f"Give the token in {_TOKEN}, or on standard input")
    return token


def _browse(console: Console, address: str) -> None:
    console.warn(f"Sign in with your browser. If it does not open, go to:\n{address}")
    webbrowser.open(address)


def _connected(console: Console, warning: str) -> None:
    if warning:
        console.warn(warning)
    address, scopes = ehr.address(console.workspace), ehr.granted_scopes(console.workspace)
    profile = (ehr.summary(console.workspace) or ehr.Summary()).profile
    console.say(
        f"Connected to {address} ({ehr.vendors()[profile]}). "
        "Try it with `praxis ehr test`, then run `praxis pull`",
        {"url": address, "profile": profile, "checked": not warning, "scopes": scopes},
    )


@command("connect")
@click.argument("url")
@click.option(
    "--auth", type=click.Choice([*wording.SIGN_INS]), default="none", help="How to sign in."
)
@click.option(
    "--profile", default="", help="One of `praxis ehr profiles`, if not the one that the EHR names."
)
@click.option("--client-id", default="", help="For smart and backend: what the EHR issued.")
@click.option("--scopes", default="", help="Ask for these, separated by spaces, and no others.")
@click.option("--port", default=ehr.REDIRECT_PORT, help="For smart: the redirect address's port.")
@click.option(
    "--ca",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Trust this PEM certificate authority in place of the system's.",
)
@click.option("--test-server", is_flag=True, help="This server may be sent synthetic patients.")
def connect(
    console: Console, url: str, auth: str, test_server: bool, ca: Path | None, **details: Any
) -> None:
    """Use the FHIR R4 server at this base address.

    A token is read from PRAXIS_EHR_TOKEN, standard input or a hidden prompt. A confidential
    client's secret is read from PRAXIS_EHR_CLIENT_SECRET.
    """
    warning = ehr.connect(
        console.workspace,
        url,
        auth,
        test_server,
        secret=_secret(auth),
        browse=partial(_browse, console),
        progress=console.progress,
        authority=ehr.authority_in(ca) if ca else "",
        **details,
    )
    _connected(console, warning)


@command("sign-in")
def sign_in(console: Console) -> None:
    """Sign in again, or give a new token."""
    chosen = ehr.connection(console.workspace)
    secret, browse = _secret(chosen.auth if chosen else ""), partial(_browse, console)
    _connected(console, ehr.sign_in(console.workspace, secret, browse, console.progress))


@command("test")
def test(console: Console) -> int:
    """Try the connection on one patient, and list what works. Nothing is kept or written."""
    checks = ehr.try_out(console.workspace, console.progress)
    for check in checks:
        console.say(f"{_MARKS[check.ok]:<8}{check.name}: {check.detail}", check)
    return FAILED if any(check.ok is False for check in checks) else 0


@command("jwks")
def jwks(console: Console) -> None:
    """Print the public key to register with the EHR for Backend Services."""
    keys = ehr.public_keys(console.workspace)
    console.say(json.dumps(keys, indent=2), keys)


@command("profiles")
def profiles(console: Console) -> None:
    """List the vendor profiles."""
    for name, title in ehr.vendors().items():
        console.say(f"{name:<12}{title}", {"name": name, "title": title})


@command("disconnect")
def disconnect(console: Console) -> None:
    """Forget the EHR and its tokens. What was pulled stays, and approvals wait in the outbox."""
    if warning := ehr.disconnect(console.workspace):
        console.warn(warning)
    console.say("No EHR is connected", {"url": None})


_EHR = [connect, sign_in, test, pulling.status, pulling.plan, jwks, profiles, disconnect]

COMMANDS = [click.Group("ehr", _EHR, help="Connect to the EHR.")]
