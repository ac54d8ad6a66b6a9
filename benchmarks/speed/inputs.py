"""Files for any number of patients."""

import random
import re
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import date, timedelta
from itertools import cycle
from pathlib import Path
from zipfile import ZipFile

import msgspec

from engine.terminology import LAB

RESULTS_EACH = 40

_UUID_START = re.compile(rb"[0-9a-f]{4}(?=-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12})")
_IS_PATIENT = re.compile(rb'"resourceType":\s*"Patient"')


def _members(archive: Path, suffix: str, holding: re.Pattern[bytes]) -> Iterator[bytes]:
    with ZipFile(archive) as opened:
        names = sorted(name for name in opened.namelist() if name.endswith(suffix))
        yield from filter(holding.search, map(opened.read, names))


def _replicas(archive: Path, patients: int) -> Iterator[tuple[int, bytes]]:
    """The archive's patients over and over, with new ids each time round. Each has its number."""
    held = sum(1 for _ in _members(archive, ".json", _IS_PATIENT))
    for first, bundle in zip(
        range(patients), _members(archive, ".json", _IS_PATIENT), strict=False
    ):
        pieces = _UUID_START.split(bundle)
        for number in range(first, patients, held):
            yield number, (b"%04x" % (number // held)).join(pieces)


def bundles(folder: Path, patients: int, synthea: Path) -> None:
    for number, bundle in _replicas(synthea, patients):
        (folder / f"{number:05}.json").write_bytes(bundle)


def bulk_export(folder: Path, patients: int, synthea: Path) -> None:
    with ExitStack() as stack:
        files = {}
        for _, bundle in _replicas(synthea, patients):
            for entry in msgspec.json.decode(bundle)["entry"]:
                kind = entry["resource"]["resourceType"]
                if kind not in files:
                    files[kind] = stack.enter_context((folder / f"{kind}.ndjson").open("wb"))
                files[kind].write(msgspec.json.encode(entry["resource"]) + b"\n")


def documents(folder: Path, patients: int, ccda: Path) -> None:
    """The archive's whole documents, each time with a record number and surname of their own."""
    samples = _members(ccda, ".xml", re.compile(rb"<patientRole>"))
    for number, sample in zip(range(1, patients + 1), cycle(samples)):
        own = b'<patientRole><id root="2.999" extension="%d"/>' % number
        sample = re.sub(rb"<patientRole>.*?(?=<addr)", own, sample, count=1, flags=re.DOTALL)
        named = re.sub(rb"(<family[^>]*>)[^<]*", rb"\1Sample%d" % number, sample)
        (folder / f"{number}.xml").write_bytes(named)


def lists(folder: Path, patients: int) -> None:
    """A roster, and laboratory results in no order."""
    dice = random.Random(1)
    tests = [each for each in LAB if each.normal]
    with (folder / "patients.csv").open("w", encoding="utf-8") as file:
        file.write("MRN,Name,DOB,Sex\n")
        for n in range(patients):
            born = date(1940, 1, 1) + timedelta(dice.randrange(22_000))
            file.write(f'{n + 1:07},"Family{n}, Given{n}",{born:%m/%d/%Y},{"FM"[n % 2]}\n')
    with (folder / "labs.csv").open("w", encoding="utf-8") as file:
        file.write("MRN,Test,Result,Units,Collected\n")
        for _ in range(patients * RESULTS_EACH):
            test, day = dice.choice(tests), date(2026, 12, 1) - timedelta(dice.randrange(2_000))
            value, mrn = dice.uniform(*test.normal or (0, 0)), dice.randrange(patients) + 1
            file.write(f"{mrn},{test.name},{value:.1f},{test.unit},{day:%m/%d/%Y}\n")
