"""Times pulls of a synthetic panel from a FHIR server on this computer.

    uv run python -m benchmarks.pull [PATIENTS]

The CPU time is that of `praxis pull` and its workers, review included, and not the server's.
"""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.ehrs import Ehr


class Indexed(Ehr):
    page_size = 500

    def load(self, folder):
        self.put(*(json.loads(line) for file in folder.iterdir() for line in file.open("rb")))
        self._index = defaultdict(list)
        for each in self.held.values():
            actors = (part.get("actor", {}) for part in each.get("participant", ()))
            links = (*(each.get(key, {}) for key in ("subject", "patient", "for")), *actors)
            for link in links:
                self._index[each["resourceType"], link.get("reference")].append(each)

    def search(self, type, query):
        if "patient" not in query:
            return super().search(type, query)
        if "_lastUpdated" in query:
            return []  # Nothing changes here.
        ids = query["patient"].split(",")
        return [each for id in ids for each in self._index[type, f"Patient/{id}"]]


def praxis(workspace, *words):
    settings = {"PRAXIS_WORKSPACE": str(workspace), "PRAXIS_PASSPHRASE": "only a benchmark"}
    command = [sys.executable, "-c", "from ui.cli import main; main()", *map(str, words)]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, check=True)


def main(patients):
    with TemporaryDirectory() as name, Indexed() as server:
        scratch = Path(name)
        praxis(scratch / "none", "demo", "--patients", patients, "--export", scratch / "panel")
        server.load(scratch / "panel")
        for method in ("--search", "--export"):
            workspace = scratch / method.strip("-")
            praxis(workspace, "ehr", "connect", server.url)
            for turn in ("first", "again"):
                server.requests.clear()
                began, used = time.monotonic(), sum(os.times()[2:4])
                added = json.loads(praxis(workspace, "pull", method, "--json").stdout)["added"]
                cpu, wall = sum(os.times()[2:4]) - used, time.monotonic() - began
                print(
                    f"{method} {turn}: {added:,} records, {len(server.requests):,} requests, "
                    f"{cpu:.1f} s of CPU, {wall:.1f} s",
                    flush=True,
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1200)
