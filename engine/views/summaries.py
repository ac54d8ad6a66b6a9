"""A small row about each patient, published at review so that a list of all opens no chart."""

from datetime import date

from msgspec import Struct

from engine.cards.assess import Assessment
from engine.cards.outcomes import DecisionCandidate
from engine.dates import Moment
from engine.facts import Appointment, Prescription, Problem, Sex, Visit
from engine.findings.rulebook import not_our_patient
from engine.findings.verdicts import Status, Tier
from engine.outreach.eligibility import Dues, dues
from engine.rules.circumstances import hospice
from engine.snapshot import Snapshot
from engine.terminology import LAB
from engine.terminology.codes import sets_of

MEASURED = (LAB.systolic, LAB.diastolic, LAB.a1c, LAB.ldl, LAB.egfr)


class Latest(Struct, frozen=True, array_like=True, gc=False):
    value: float
    # As it is written, such as ">60".
    number: str
    day: date


class Summary(Struct, frozen=True, array_like=True, gc=False):
    id: str
    name: str
    mrn: str
    born: Moment
    age: int | None
    sex: Sex
    phone: str
    clinician: str
    # Why they are no longer the practice's patient, if they are not.
    gone: str
    hospice: bool
    outcome: str
    tier: Tier | None
    score: int
    headline: str
    # Active diagnoses, in the record's words and as the keys of their code sets.
    problems: tuple[str, ...]
    conditions: tuple[str, ...]
    # Those of the problems that are in no code set.
    other_problems: tuple[str, ...]
    # The ingredients of active medicines, or the record's words for one that was not recognized.
    drugs: tuple[str, ...]
    # Whether either list may lack something, so that absence from it proves nothing.
    problems_unsure: bool
    drugs_unsure: bool
    # By rule: open findings, those that a decision or an order covers, and "cannot tell".
    open: dict[str, Tier]
    in_hand: tuple[str, ...]
    unknown: tuple[str, ...]
    # By analyte, for those in `MEASURED`.
    latest: dict[str, Latest]
    last_visit: date | None
    appointment_days: tuple[date, ...]
    dues: Dues

    @property
    def status(self) -> str:
        """The tier of their card, or why they have none."""
        if self.tier is not None:
            return str(self.tier).capitalize()
        if self.gone:
            return "Died" if "died" in self.gone.lower() else "Left"
        return "Incomplete" if self.outcome == "incomplete" else "No action"

    @property
    def gaps(self) -> list[str]:
        """The rules whose open findings can wait for a visit or for outreach."""
        return [rule for rule, tier in self.open.items() if tier is Tier.ROUTINE]


def summarize(found: Assessment) -> Summary:
    chart, outcome, patient = found.snapshot, found.outcome, found.snapshot.patient
    card = outcome if isinstance(outcome, DecisionCandidate) else None
    problems = active_problems(chart)
    findings = sorted((*card.findings, *card.also_due), key=lambda f: f.tier) if card else ()
    drugs = {
        name
        for each in chart.active_medicines
        for name in each.drug.ingredients or [str(each.prescription.what)]
    }
    readings = (series[-1] for analyte in MEASURED if (series := chart.series(analyte)))
    return Summary(
        id=patient.id,
        name=patient.name,
        mrn=patient.mrn,
        born=patient.when,
        age=None if chart.has_died else chart.known_age,
        sex=patient.sex,
        phone=patient.phone,
        clinician=patient.clinician,
        gone=not_our_patient(chart),
        hospice=hospice(chart) is not None,
        outcome=outcome.outcome,
        tier=card.tier if card else None,
        score=card.score.total if card else 0,
        headline=card.what_changed if card else "",
        problems=tuple(dict.fromkeys(str(each.what) for each in reversed(problems))),
        conditions=tuple(sorted({codes.key for each in problems for codes in sets_of(each.what)})),
        other_problems=tuple(str(each.what) for each in problems if not sets_of(each.what)),
        drugs=tuple(sorted(drugs)),
        problems_unsure=chart.chart.is_missing_some(Problem),
        drugs_unsure=chart.chart.is_missing_some(Prescription)
        or not all(each.drug.recognised for each in chart.active_medicines),
        open={each.rule: each.tier for each in findings},
        in_hand=tuple(dict.fromkeys(each.finding.rule for each in outcome.set_aside)),
        unknown=tuple(each.rule for each in found.verdicts if each.status is Status.UNKNOWN),
        latest={each.analyte.key: Latest(each.value, each.number, each.day) for each in readings},
        last_visit=next((v.when.day for v in reversed(chart.every(Visit)) if v.when), None),
        appointment_days=tuple(each.when.day for each in chart.every(Appointment) if each.when),
        dues=dues(found),
    )


def active_problems(chart: Snapshot) -> list[Problem]:
    return [each for each in chart.every(Problem) if each.confirmed and chart.continues(each)]
