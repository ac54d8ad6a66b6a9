"""Commands that deal with the EHR."""

import click

from app import ehr
from ui.cli.console import Console, command


@command("connect")
@click.argument("url")
@click.option("--auth", type=click.Choice(["none"]), default="none", help="How to sign in.")
@click.option("--test-server", is_flag=True, help="This server may be sent synthetic patients.")
def connect(console: Console, url: str, auth: str, test_server: bool) -> None:
    """Send approvals to the FHIR R4 server at this base address."""
    if warning := ehr.connect(console.workspace, url, auth, test_server):
        console.warn(warning)
    address = ehr.address(console.workspace)
    console.say(f"Approvals will go to {address}", {"url": address, "checked": not warning})


@command("disconnect")
def disconnect(console: Console) -> None:
    """Forget the EHR. Approvals wait in the outbox."""
    ehr.disconnect(console.workspace)
    console.say("No EHR is connected", {"url": None})


COMMANDS = [click.Group("ehr", [connect, disconnect], help="Choose the EHR.")]
