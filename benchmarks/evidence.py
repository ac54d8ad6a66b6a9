"""Measures extraction and search on invented, model-labelled cases, and on a real import.

Usage: python -m benchmarks.evidence [--misses] [--reader] [--panel FHIR_FOLDER]

It uses the models that are serving, if any. `--misses` prints the development cases that went
wrong, and never a held-out one. `--reader` tries the reader as a second opinion on each proposal.
`--panel` imports a folder, lists what is proposed from its notes, and times indexing and search.
"""

import argparse
import os
import re
import time
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import msgspec

from app import evidence, models
from app.cards import reviewing
from app.evidence import indexing, searching
from app.intake import importing
from app.workspace import Workspace, system_clock
from engine.chart import Chart
from engine.dates import AsOf, Moment
from engine.extraction.documents import Document
from engine.extraction.extractor import extract
from engine.extraction.mentions import Kind
from engine.extraction.proposals import Proposal, proposals
from engine.extraction.searching import fused, search_terms
from engine.facts import NOTHING, Concept, Patient, Prescription
from engine.inference import Reader
from engine.snapshot import Snapshot
from store.care import passages
from store.intake import charts

DATA = Path(__file__).parent / "data"
WRITTEN = Moment.on(date(2026, 6, 15))
TAKEN = (
    "lisinopril metformin atorvastatin warfarin amlodipine sertraline gabapentin omeprazole "
    "hydrochlorothiazide ibuprofen furosemide apixaban"
)
QUESTIONS = {
    Kind.DONE: "Has the patient had a {subject}?",
    Kind.MEASURED: "Was the patient's {subject} {detail}?",
    Kind.INTOLERANCE: "Did the patient have a bad reaction to {what}?",
    Kind.STOPPED: "Has the patient stopped taking {what}?",
}
QUERIES = ("colonoscopy", "when was the last flu shot", "patient history of medications", "dental")


def lines(name: str) -> list[list[str]]:
    text = (DATA / name).read_text("utf-8")
    return [line.split(" | ") for line in text.splitlines() if not line.startswith("#")]


def part(number: int) -> str:
    return "held out" if number % 3 == 2 else "development"


def proposed(case: str) -> list[Proposal]:
    """From one document, for a patient whose chart has only a list of drugs."""
    title, text = re.findall(r"(?s)(?:\[(.*?)\] )?(.+)", case.replace("\\n", "\n"))[0]
    packet = [Document("DocumentReference/1", "", WRITTEN, title or "Progress note", text)]
    began = Moment.on(date(2020, 1, 1))
    drugs = [Prescription(name, began, Concept((), (name,))) for name in TAKEN.split()]
    patient = Patient("Patient/1", Moment.on(date(1958, 1, 1)), NOTHING, "1", "Case")
    chart = Snapshot(Chart.of(patient, drugs), AsOf(WRITTEN.day, WRITTEN.instant))
    return proposals(extract(packet), packet, chart, "")


def is_labelled(proposal: Proposal, label: str) -> bool:
    if proposal.kind in (Kind.INTOLERANCE, Kind.STOPPED):
        return label == f"{proposal.kind}:{proposal.what}"
    fact, _, result = label.partition("=")
    return fact == f"{proposal.what}@{proposal.when.iso}" and result in proposal.detail


def agrees(reader: Reader, proposal: Proposal) -> float:
    fields = {"subject": proposal.subject.lower(), "what": proposal.what, "detail": proposal.detail}
    return reader.how_likely([f"{proposal.quote}\n\n{QUESTIONS[proposal.kind].format(**fields)}"])[
        0
    ]


def extraction(reader: Reader | None, misses: bool = False) -> dict[str, Counter[str]]:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for number, (labels, case) in enumerate(lines("extraction.txt")):
        wanted = [] if labels == "-" else re.split(r" (?=\w+[@:])", labels)
        found = proposed(case)
        firm = {each: agrees(reader, each) if reader else 1 for each in found if not each.doubt}
        for least in (0, 0.1, 0.25, 0.5) if reader else (0,):
            kept = [each for each, chance in firm.items() if chance >= least]
            right = sum(any(is_labelled(each, label) for each in kept) for label in wanted)
            way = f"reader must give {least}" if least else "no model"
            tally = tallies[f"{part(number)}, {way}"]
            tally.update(right=right, wanted=len(wanted), proposed=len(kept))
            tally["unresolved"] += len(found) - len(firm)
            if (
                misses
                and not least
                and part(number) == "development"
                and not right == len(wanted) == len(kept)
            ):
                print(f"  {case}\n    wanted {wanted}, got {[*map(str, found)]}")
    return tallies


@contextmanager
def scratch() -> Iterator[Workspace]:
    with (
        TemporaryDirectory() as folder,
        Workspace(Path(folder), os.urandom(32), False, system_clock) as workspace,
    ):
        yield workspace


def one_chart(workspace: Workspace, notes: list[str]) -> None:
    records: list[object] = [{"resourceType": "Patient", "id": "1", "birthDate": "1950-01-01"}]
    for number, text in enumerate(notes):
        content = [{"attachment": {"data": b64encode(text.encode()).decode()}}]
        about = {"subject": {"reference": "Patient/1"}, "content": content}
        records.append({"resourceType": "DocumentReference", "id": str(number), **about})
    file = workspace.folder / "notes.ndjson"
    file.write_bytes(b"\n".join(map(msgspec.json.encode, records)))
    importing.import_paths(workspace, [file])


def search_quality(workspace: Workspace) -> dict[str, Counter[str]]:
    cases, embedder = lines("search.txt"), models.serving().embedder
    one_chart(workspace, [note for note, _ in cases if note != "-"])
    evidence.search(workspace, "1", "index")
    shelf, db = indexing.shelved(workspace, "1"), workspace.db
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for number, (note, queries) in enumerate(cases):
        for query in queries.split("; "):
            ways = {"words": passages.with_words(db, shelf, search_terms(query), 30)}
            if embedder:
                meaning, least = embedder.embed([query])[0], searching.LEAST_LIKENESS
                ways["vectors"] = passages.nearest(db, shelf, embedder.id, meaning, least, 30)
                ways["fused"] = fused(*ways.values())
            for way, ids in ways.items():
                texts = [each.text for each in passages.passages(db, shelf, ids).values()]
                if note == "-":
                    tallies[f"unanswerable, {way}"].update(queries=1, nothing=not texts)
                else:
                    hits = {"first": note in texts[:1], "top three": note in texts[:3]}
                    tallies[f"{part(number)}, {way}"].update(queries=1, **hits)
    return tallies


def cpu(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def panel(workspace: Workspace, folder: Path) -> None:
    def megabytes() -> float:
        (pages,), (size,) = (db.execute(f"PRAGMA page_{n}").fetchone() for n in ("count", "size"))
        return pages * int(size) / 1e6

    db = workspace.db
    importing.import_paths(workspace, [folder])
    reviewing.refresh(workspace)
    everyone, before = [state.patient for state in charts.states(db)], megabytes()
    seconds = cpu(lambda: [indexing.shelved(workspace, id) for id in everyone])
    (count,) = db.execute("SELECT count(*) FROM passages").fetchone()
    print(f"{len(everyone):,} patients, {count:,} passages: indexed in {seconds:.1f} CPU-s")
    print(f"Workspace: {before:.1f} MB before, {megabytes():.1f} MB after")
    found = [evidence.extraction(workspace, id) for id in everyone]
    offered = Counter(
        f"{each.subject} {each.doubt}" for one in found for each in (*one.proposed, *one.unresolved)
    )
    print(f"{sum(each.covered for each in found):,} documents; offered: {dict(offered)}")
    search_time(workspace, everyone[:: max(1, len(everyone) // 12)])


def search_time(workspace: Workspace, patients: list[str]) -> None:
    """Counts the embedder's process too, but not the first embedding of a patient's passages."""
    embedder, times = models.serving().embedder, []
    for id in patients:
        evidence.search(workspace, id, "embed")
        for query in QUERIES * 3:
            spent = getattr(embedder, "seconds", 0)
            here = cpu(partial(evidence.search, workspace, id, query))
            times.append(1000 * (here + getattr(embedder, "seconds", 0) - spent))
    print(f"Search: median {median(times):.1f} CPU-ms, 95% within {quantiles(times, n=20)[-1]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--reader", action="store_true")
    parser.add_argument("--panel", type=Path)
    chosen = parser.parse_args()
    with scratch() as workspace:
        if chosen.panel:
            panel(workspace, chosen.panel)
            return
        for way, tally in sorted(search_quality(workspace).items()):
            print(f"Search, {way}: {dict(tally)}")
    reader = models.serving().reader if chosen.reader else None
    for way, tally in sorted(extraction(reader, chosen.misses).items()):
        print(f"Extraction, {way}: {dict(tally)}")


if __name__ == "__main__":
    main()
