"""What the chart adds to a message: circumstances that make it graver, and what to show by it."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Literal

from msgspec import Struct

from engine.dates import days
from engine.findings.evidence import Citable, cite
from engine.medicines import Change, Medicine, Move
from engine.rules.circumstances import dialysis, pregnancy, recent_delivery
from engine.snapshot import Snapshot
from engine.terminology import CODE, DRUG, LAB
from engine.text import count, sentence
from engine.triage.lexicon import lexicon
from engine.triage.reading import Triage

_RECENT_CHANGE, _RECENT_RESULT = days(30), days(450)
_NEWBORN_DAYS, _OLD_AGE = 90, 75
_MOST_RESULTS = 4


class Beside(Struct, frozen=True):
    """One line from the chart, and the record that it comes from."""

    kind: Literal["change", "result", "drug", "fact"]
    text: str
    source: str


def circumstances(chart: Snapshot, sent: date) -> dict[str, Citable]:
    """By their names in the lexicon."""
    born, age = chart.patient.when, chart.known_age
    is_newborn = bool(born) and (sent - born.day).days <= _NEWBORN_DAYS
    found: dict[str, Citable | None] = {
        "anticoagulant": chart.taking(DRUG.anticoagulant) or chart.taking(DRUG.p2y12_inhibitor),
        "weak_immunity": chart.taking(DRUG.chemotherapy)
        or chart.taking(DRUG.immunosuppressant)
        or chart.taking(DRUG.marrow_toxic),
        "pregnancy": pregnancy(chart),
        "postpartum": recent_delivery(chart),
        "newborn": chart.patient if is_newborn else None,
        "old_age": chart.patient if (age or 0) >= _OLD_AGE else None,
        "diabetes": chart.has(CODE.diabetes) or chart.taking(DRUG.hypoglycemic),
        "ketosis_prone": chart.has(CODE.type_1_diabetes) or chart.taking(DRUG.sglt2_inhibitor),
        "heart_disease": chart.has(CODE.heart_failure) or chart.has(CODE.ascvd),
        "dialysis": dialysis(chart),
        "adrenal": chart.has(CODE.adrenal_insufficiency),
        "narrow_drug": chart.taking(DRUG.lithium) or chart.taking(DRUG.digoxin),
        "teratogen": chart.taking(DRUG.teratogen),
        "drug_change": next((c for c in _changes(chart, sent) if c.move is not Move.STOPPED), None),
    }
    return {key: fact for key, fact in found.items() if fact}


def beside(
    chart: Snapshot, triage: Triage, sent: date, grounds: Mapping[str, Citable]
) -> tuple[Beside, ...]:
    """Recent changes of drug, what made it graver, and the drugs and results that bear on it."""
    if not triage.reasons:
        return ()
    first: dict[str, Beside] = {}
    for line in _lines(chart, triage, sent, grounds):
        first.setdefault(line.source, line)
    return tuple(first.values())


def _lines(
    chart: Snapshot, triage: Triage, sent: date, grounds: Mapping[str, Citable]
) -> Iterator[Beside]:
    for change in _changes(chart, sent):
        before = (sent - change.day).days
        when = f"{count(before, 'day')} before" if before else "on the day of"
        yield Beside(
            "change", sentence(f"{change} {when} this message"), change.medicine.prescription.source
        )
    concepts = [lexicon().concepts[key] for each in triage.reasons for key in each.concepts]
    measured = (
        chart.series(LAB[key]) for key in dict.fromkeys(k for c in concepts for k in c.labs)
    )
    latest = [each[-1] for each in measured if each and each[-1].day >= _RECENT_RESULT.before(sent)]
    for reading in sorted(latest[:_MOST_RESULTS], key=lambda each: each.day, reverse=True):
        was = chart.previous(reading)
        moved = f" (was {was.number})" if was and was.number != reading.number else ""
        said = sentence(f"{reading}{moved} on {reading.when}")
        yield Beside("result", said, reading.result.source)
    drugs = [drug for c in concepts for key in c.drugs for drug in chart.all_taking(DRUG[key])]
    for item in (*grounds.values(), *drugs):
        if isinstance(item, Medicine):
            yield Beside("drug", f"Takes {item}", item.prescription.source)
        elif item is not chart.patient:
            yield from (Beside("fact", each.says, each.source) for each in cite([item]))


def _changes(chart: Snapshot, sent: date) -> list[Change]:
    """Newest first."""
    return [c for c in reversed(chart.all_changes) if _RECENT_CHANGE.before(sent) <= c.day <= sent]
