"""How often a result's suggested meaning is right, judged by the LOINC code that came with it.

Each named result in the files loses its code. Names that are recognized outright are left out.

uv run python -m benchmarks.suggestions PATH…
"""

import os
import sys
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from app.intake import formats
from app.workspace import Workspace
from engine.facts import Concept, Result
from engine.terminology import LAB, Analyte, lab_names
from engine.terminology.analytes import analyte_of, is_loinc
from engine.terminology.lab_names import Sent
from sync import files


def named_results(paths: list[Path]) -> dict[tuple[str, Analyte | None], list[Sent]]:
    found: dict[tuple[str, Analyte | None], list[Sent]] = defaultdict(list)
    now = datetime.now().astimezone
    with (
        TemporaryDirectory() as home,
        Workspace(Path(home), os.urandom(32), synthetic=False, clock=now) as workspace,
        files.gather(paths) as gathered,
    ):
        for file in gathered:
            try:
                parcels = formats.reader_for(workspace, file).parcels(file)
                records = [r for parcel, _ in parcels for r in parcel.records]
            except files.NotOurFormat:
                continue
            for fact in (each for record in records for each in record.facts):
                is_coded = any(map(is_loinc, fact.what.codes))
                if is_coded and isinstance(fact, Result) and fact.value is not None:
                    for name in fact.what.names:
                        found[name, analyte_of(fact.what)].append((fact.value, fact.unit))
    return found


def main(paths: list[Path]) -> None:
    tally: Counter[str] = Counter()
    for (name, truth), sent in named_results(paths).items():
        what = Concept((), (name,))
        if analyte_of(what):
            continue
        first = next(iter(lab_names.likely(what, sent[:50])), None)
        is_right = first is truth or bool(truth and truth.part_of and first is LAB[truth.part_of])
        kind = "A measurement that Praxis checks" if truth else "Something else"
        tally[f"{kind}: {'right' if is_right else 'wrong' if first else 'no suggestion'}"] += 1
        if not is_right:
            print(f"{name} ({sent[0][1]}): {first and first.name}, not {truth and truth.name}")
    print(*(f"{number:5}  {outcome}" for outcome, number in sorted(tally.items())), sep="\n")


if __name__ == "__main__":
    main([*map(Path, sys.argv[1:])])
