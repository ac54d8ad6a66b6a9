"""The other ways in and out: documents, lists, and an EHR on this computer."""

from collections.abc import Iterator
from pathlib import Path

from app import demo
from app.cards import deciding, queue
from benchmarks.speed.bench import Bench
from benchmarks.window.figures import Figure, seconds
from benchmarks.window.server import resources_in, serving
from engine.cards.ranking import Worklist
from tests.support import servers

# sekmet-fhir takes minutes to load a whole panel, and a push's work is by the approval.
_PUSHED_PATIENTS = 20


def files(scratch: Path, folder: Path, kind: str) -> Iterator[Figure]:
    bench = Bench(scratch / kind)
    yield bench.time(f"Import of {kind}", "import", folder)
    yield bench.time(f"The same {kind} again", "import", folder)
    yield Figure(f"Peak memory importing {kind}", round(bench.peak_megabytes), "MB", 500)


def pull(scratch: Path, export: Path) -> Iterator[Figure]:
    peak = 0.0
    with serving(export) as address:
        for method in ("--search", "--export"):
            bench = Bench(scratch / method.strip("-"))
            bench.run("ehr", "connect", address)
            yield bench.time(f"`praxis pull {method}`, with its review", "pull", method)
            yield bench.time(f"`praxis pull {method}`, nothing changed", "pull", method)
            peak = max(peak, bench.peak_megabytes)
    yield Figure("Peak memory pulling", round(peak), "MB", 500)


def push(scratch: Path) -> Iterator[Figure]:
    demo.export(scratch / "pushed", _PUSHED_PATIENTS)
    entries = [
        {"resource": e, "request": {"method": "PUT", "url": f"{e['resourceType']}/{e['id']}"}}
        for e in resources_in(scratch / "pushed")
    ]
    bench = Bench(scratch / "pushing")
    with servers.sekmet(scratch) as server:
        bundle = {"resourceType": "Bundle", "type": "transaction", "entry": entries}
        server.post("", json=bundle, timeout=600).raise_for_status()
        bench.run("ehr", "connect", server.base_url, "--test-server")
        bench.run("pull")
        with bench.open() as workspace:
            for card in [row.card.id for each in Worklist for row in queue.rows(workspace, each)]:
                deciding.approve(workspace, deciding.draft(workspace, card))
        ran = bench.run("push")
    yield seconds(f"`praxis push` of {len(ran.lines)} items to sekmet-fhir", ran.spent)
