"""Drugs that can harm a pregnancy."""

from engine.dates import years
from engine.facts import Fact, Problem, Sex
from engine.findings.steps import Step, assess, avoid, call, keep, start, stop
from engine.medicines import Medicine
from engine.rules import (
    CLEAR,
    SOON,
    URGENT,
    Aim,
    Answer,
    Checked,
    Snapshot,
    Source,
    Unknown,
    fired,
    rule,
)
from engine.rules.circumstances import pregnancy
from engine.rules.medication.therapy import began, withdraw
from engine.terminology import CODE, DRUG
from engine.terminology.codes import sets_of

_PAUSED = DRUG.statin | DRUG.glp1_agonist | DRUG.sglt2_inhibitor
_UNSAFE = DRUG.teratogen | _PAUSED
_SAFE_FOR_PRESSURE = DRUG.labetalol | DRUG.nifedipine


@rule(
    "med-pregnancy-teratogen",
    "Drug that can harm a pregnancy",
    tier=URGENT,
    aim=Aim.CONTRAINDICATION,
    source=Source(
        "FDA labels; 2025 AHA/ACC high blood pressure guideline",
        Checked.PARTLY,
        "http://www.fda.gov/Safety/MedWatch/SafetyInformation/ucm311025.htm",
    ),
    severity=0.9,
    version=2,
)
def teratogen_in_pregnancy(chart: Snapshot) -> Answer:
    """This drug can harm the fetus, or is not known to be safe, and has safer alternatives.

    Fires in pregnancy on a RAS inhibitor, a mineralocorticoid antagonist, warfarin, methotrexate,
    valproate, topiramate, isotretinoin or mycophenolate; less urgently on a statin, GLP-1 drug or
    SGLT2 inhibitor. A positive test in the last 3 months counts. A pregnancy left open for 10
    months to 2 years must be verified first.
    """
    record = pregnancy(chart)
    if not record:
        if (stale := _left_open(chart)) and chart.taking(_UNSAFE):
            raise Unknown(f"The pregnancy recorded on {stale.when} was never closed: verify it")
        return CLEAR
    state = "Positive pregnancy test" if CODE.pregnancy_test in sets_of(record.what) else "Pregnant"
    return [
        fired(
            f"{state} and on {medicine}",
            evidence=[medicine, record],
            steps=[
                call("confirm the pregnancy and what is being taken"),
                *_substitute(chart, medicine),
                assess(f"Agree on the changes with obstetrics{_ask_about_aspirin(chart)}"),
                avoid(_UNSAFE, until="after delivery, with a review of breastfeeding"),
            ],
            part=str(medicine),
            tier=URGENT if medicine.is_a(DRUG.teratogen) else SOON,
            since=max(began(chart, medicine), record.when.day),
        )
        for medicine in chart.all_taking(_UNSAFE)
    ]


def _ask_about_aspirin(chart: Snapshot) -> str:
    risks_preeclampsia = chart.has(CODE.diabetes) or chart.has(CODE.hypertension)
    needed = risks_preeclampsia and not chart.taking(DRUG.aspirin)
    return ", and on low-dose aspirin from 12 weeks" if needed else ""


def _left_open(chart: Snapshot) -> Fact | None:
    if chart.patient.sex is Sex.MALE:
        return None
    records = [each for each in chart.coded(CODE.pregnancy, Problem) if chart.continues(each)]
    if not records or records[-1].when.day < years(2).before(chart.today):
        return None
    ended = chart.had(CODE.pregnancy_end)
    return None if ended and ended.when.last_day >= records[-1].when.day else records[-1]


def _substitute(chart: Snapshot, medicine: Medicine) -> list[Step]:
    if medicine.is_a(DRUG.warfarin):
        if chart.had(CODE.mechanical_valve):
            return [keep(medicine, "for the valve, until cardiology supervises a switch today")]
        return [stop(medicine, "with no gap in anticoagulation"), start(DRUG.enoxaparin)]
    if medicine.is_a(DRUG.antiepileptic):
        return [withdraw(medicine, "only on a plan agreed with its prescriber today")]
    if medicine.is_a(DRUG.immunosuppressant):
        return [stop(medicine, "with its prescriber today, who must choose what replaces it")]
    for_pressure = medicine.is_a(DRUG.ras_inhibitor) or (
        medicine.is_a(DRUG.mra) and chart.has(CODE.hypertension)
    )
    if for_pressure and not chart.taking(_SAFE_FOR_PRESSURE):
        detail = "if blood pressure needs it; nifedipine as extended release"
        return [stop(medicine, "today"), start(DRUG.labetalol, DRUG.nifedipine, detail=detail)]
    return [stop(medicine, "today" if medicine.is_a(DRUG.teratogen) else "until after delivery")]
