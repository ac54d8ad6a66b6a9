"""One panel's files, from import to an ordinary day's commands."""

import json
import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from functools import cached_property
from multiprocessing import get_context
from pathlib import Path
from shutil import copytree, rmtree
from tempfile import mkdtemp

from app.cards import queue, reviewing
from app.intake import importing
from app.runtime import rounds
from app.workspace import Workspace
from benchmarks.speed import plain
from benchmarks.speed.bench import Bench, megabytes, ratio
from benchmarks.window.figures import Figure, Spent, milliseconds, percentile, seconds
from engine.cards.handoffs import Tray
from engine.snapshot import Snapshot
from store.intake import charts, records

# Of the files, as much as this is given to `json.loads`, and the rest is taken to be like it.
_SAMPLE_MEGABYTES = 1500
_SAMPLE_PATIENTS = 1200
_ROUNDS = 5


class Panel:
    """`review` comes first, and makes the workspace that the other features use.

    Synthea's files end on a `day`. The demo's are of today.
    """

    def __init__(self, scratch: Path, files: Path, day: date | None) -> None:
        self._scratch, self._files, self._day = scratch, files, day
        self._review = ["review", *(["--as-of", day] if day else [])]
        self._bench = Bench(scratch / "workspace")

    def review(self) -> Iterator[Figure]:
        bench, empty = self._bench, Bench(self._scratch / "empty")
        size = megabytes(self._files.iterdir())
        taken = [self._round() for _ in range(_ROUNDS if size < _SAMPLE_MEGABYTES else 1)]
        parse, imported, first = (percentile(each, 0.5) for each in zip(*taken, strict=True))
        yield Figure("The files", round(size), "MB")
        yield seconds("A plain `json.loads` of them", parse)
        yield seconds("`praxis import`", imported)
        yield ratio("`praxis import`, to `json.loads`", imported, parse, 1.5)
        yield seconds("First `praxis review`", first)
        yield ratio("First `praxis review`, to `json.loads`", first, parse, 0.4)
        again, start = (min(on.run(*self._review).spent for _ in range(3)) for on in (bench, empty))
        yield seconds("Starting, unlocking and reviewing no one", start)
        yield seconds("Review with nothing changed", again)
        more = Spent(*(max(0, each) for each in again.less(start)))
        yield ratio("Review with nothing changed, to the first", more, first.less(start), 0.1)
        yield Figure("Peak memory of import and review", round(bench.peak_megabytes), "MB", 500)
        share = 100 * megabytes(bench.folder.iterdir()) / size
        yield Figure("The workspace, to the files", round(share, 1), "%", 10 if self._day else None)

    def _round(self) -> tuple[Spent, Spent, Spent]:
        """In turn, so that a computer whose speed drifts slows all three alike."""
        bench = self._bench
        rmtree(bench.folder, ignore_errors=True)
        parse, imported = self._plain_parse(), bench.run("import", self._files).spent
        return parse, imported, bench.run(*self._review).spent

    def _plain_parse(self) -> Spent:
        files = sorted(self._files.iterdir())
        scale = max(1, megabytes(files) / _SAMPLE_MEGABYTES)
        sample = files[: round(len(files) / scale)] if files[0].suffix == ".json" else files
        # In a new process, because its time depends on what else Python holds in memory.
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            spent = fresh.submit(plain.parse, sample).result()
        return Spent(*[spent * megabytes(files) / megabytes(sample)] * 2)

    def rules(self) -> Iterator[Figure]:
        with self._bench.open() as workspace:
            book = reviewing.rulebook(workspace)
            everyone = [inputs for _, inputs in reviewing.current_inputs(workspace, book)]
            cases = [
                (charts.load(workspace.db, inputs.state_version), inputs)
                for inputs in everyone[:_SAMPLE_PATIENTS]
            ]
        passes = []
        for _ in range(2):
            began = Spent.so_far()
            for chart, inputs in cases:
                list(book.judge(Snapshot(chart, inputs.as_of), inputs.watched_since))
            passes.append(Spent.so_far().less(began).cpu)
        each = 1000 * min(passes) / len(cases)
        yield Figure("Every rule, in processor time a patient", round(each, 2), "ms", 1)

    def result(self) -> Iterator[Figure]:
        with self._copy().open() as workspace:
            day, spent = workspace.as_of.day, []
            for number, card in zip(range(20), self._cards, strict=False):
                file = self._scratch / "result.json"
                file.write_text(json.dumps(_potassium(number, card["patient"], day)))
                began = Spent.so_far()
                importing.import_paths(workspace, [file])
                reviewing.refresh(workspace)
                today = queue.tray(workspace, Tray.TODAY)
                spent.append(Spent.so_far().less(began))
                assert card["patient"] in {row.patient.id for row in today}
        yield milliseconds("One new result to an updated queue", percentile(spent, 0.5), 100)

    def history(self) -> Iterator[Figure]:
        """The longest chart among the first cards, alone in a workspace."""
        with self._bench.open() as workspace:
            held = (_records_of(workspace, card["patient"]) for card in self._cards[:50])
            longest = max(held, key=len)
        once, tenfold = (min(self._alone(longest, times) for _ in range(3)) for times in (1, 10))
        yield ratio("One patient with 10x the history", tenfold, once, 12)

    def _alone(self, resources: list[dict[str, object]], times: int) -> Spent:
        folder = Path(mkdtemp(dir=self._scratch))
        entries = [
            {"resource": each | {"id": f"{each['id']}{'-' * copy}"}}
            for each in resources
            for copy in range(1 if each["resourceType"] == "Patient" else times)
        ]
        (folder / "one.json").write_text(json.dumps({"resourceType": "Bundle", "entry": entries}))
        with Bench(folder / "workspace").open() as workspace:
            began = Spent.so_far()
            importing.import_paths(workspace, [folder / "one.json"])
            rounds.review(workspace, self._day)
            return Spent.so_far().less(began)

    def commands(self) -> Iterator[Figure]:
        bench, card = self._copy(), self._cards[0]
        patient, pdf = card["patient"], ("--pdf", self._scratch / "out.pdf")
        for work, words in {
            "`praxis queue --all`": ("queue", "--all"),
            "`praxis explain`, one patient": ("explain", patient),
            "`praxis find`": ("find", "ma"),
            "`praxis patient`": ("patient", patient),
            "`praxis panel --csv`": ("panel", "--csv", self._scratch / "out.csv"),
            "`praxis documents search`": ("documents", "search", patient, "blood pressure"),
            "`praxis decide approve`": ("decide", card["id"], "approve"),
            "`praxis brief --pdf`": ("brief", patient, *pdf),
            "`praxis huddle`": ("huddle",),
            "`praxis loops report --pdf`": ("loops", "report", *pdf),
            "`praxis outreach list`": ("outreach", "list"),
            "`praxis backup now`": ("backup", "now"),
            "`praxis verify`": ("verify",),
        }.items():
            yield bench.time(work, *words)
        if bench.run("huddle").lines:  # Synthea has no appointments.
            yield bench.time("`praxis huddle --pdf`", "huddle", *pdf)
        yield Figure("Peak memory of those commands", round(bench.peak_megabytes), "MB", 500)

    def lookback(self) -> Iterator[Figure]:
        """The commands that assess everyone again."""
        bench, pdf = self._copy(), ("--pdf", self._scratch / "out.pdf")
        yield bench.time("`praxis replay --all`", "replay", "--all")
        yield bench.time("First `praxis practice`", "practice", "list")
        yield bench.time("`praxis practice export --pdf`", "practice", "export", *pdf)
        yield Figure("Peak memory of replay and practice", round(bench.peak_megabytes), "MB", 500)

    def year(self) -> Iterator[Figure]:
        bench = self._copy()
        before = megabytes(bench.folder.iterdir())
        with bench.open() as workspace:
            first = workspace.as_of.day
            for days in range(1, 366):
                rounds.review(workspace, first + timedelta(days))
        growth = megabytes(bench.folder.iterdir()) / before
        yield Figure("The workspace after a year of daily reviews", round(growth, 2), "x", 2)

    def window(self) -> Iterator[Figure]:
        parts = ["launch", "pages", "cards", "searches", "decisions", "import"]
        bench = self._bench
        for figure in bench.window(parts, "--workspace", bench.folder, "--import", self._files):
            yield figure._replace(work=re.sub(r"^Open [^:]+", "Open the slowest page", figure.work))

    @cached_property
    def _cards(self) -> list[dict[str, str]]:
        return self._bench.run("queue", "--all").said

    def _copy(self) -> Bench:
        return Bench(copytree(self._bench.folder, Path(mkdtemp(dir=self._scratch), "workspace")))


def _records_of(workspace: Workspace, patient: str) -> list[dict[str, object]]:
    names = charts.names_of(workspace.db, patient)
    sources = {fact.source for fact in records.current_facts(workspace.db, names)}
    return [json.loads(each) for each in records.contents(workspace.db, names, sources).values()]


def _potassium(number: int, patient: str, day: date) -> dict[str, object]:
    """High enough to put anyone on Today."""
    return {
        "resourceType": "Observation",
        "id": f"benchmark-{number}",
        "status": "final",
        "subject": {"reference": f"Patient/{patient}"},
        "code": {"coding": [{"system": "http://loinc.org", "code": "2823-3"}]},
        "effectiveDateTime": f"{day}T23:00:00",
        "valueQuantity": {"value": 6.9, "unit": "mmol/L"},
    }
