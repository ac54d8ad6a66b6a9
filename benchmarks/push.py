"""Times a push of the demo's cards to sekmet-fhir, each patient being pulled again first."""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from app import deciding, demo, ehr, pulling, pushing, queue, reviewing
from app.workspace import Workspace
from engine.ranking import Worklist
from tests import servers


@click.command()
@click.option("--patients", default=20, help="The size of the practice.")
def main(patients: int) -> None:
    with TemporaryDirectory() as name, servers.sekmet(scratch := Path(name)) as server:  # type: ignore[no-untyped-call]
        demo.export(scratch / "files", patients)
        files = sorted((scratch / "files").glob("*.ndjson"))
        resources = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
        entries = [
            {"resource": e, "request": {"method": "PUT", "url": f"{e['resourceType']}/{e['id']}"}}
            for e in resources
        ]
        bundle = {"resourceType": "Bundle", "type": "transaction", "entry": entries}
        server.post("", json=bundle, timeout=600).raise_for_status()
        with Workspace.open(scratch / "workspace", "benchmark") as workspace:
            ehr.connect(workspace, str(server.base_url), test_server=True)
            pulling.pull(workspace)
            reviewing.review(workspace)
            cards = [row.card.id for each in Worklist for row in queue.rows(workspace, each)]
            for card in cards:
                deciding.approve(workspace, deciding.draft(workspace, card))
            wall, cpu = time.perf_counter(), time.process_time()
            sent = pushing.push(workspace)
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    states = {str(item.state) for item in sent}
    click.echo(
        f"{len(cards)} approvals, {len(sent)} items, {states}: {wall:.1f} s, {cpu:.1f} CPU-s"
    )


if __name__ == "__main__":
    main()
