"""Preventing strokes and infarcts with anticoagulants and antiplatelets."""

from datetime import date

from engine.calculators.cardiovascular import cha2ds2_vasc
from engine.dates import age_on, days, months, years
from engine.facts import Concept, Fact, Problem, Procedure
from engine.findings.steps import (
    Role,
    Step,
    assess,
    avoid,
    call,
    confirm,
    order,
    refer,
    start,
    stop,
)
from engine.rules import (
    CLEAR,
    SOON,
    URGENT,
    Aim,
    Answer,
    Checked,
    Deferred,
    Excluded,
    Snapshot,
    Source,
    Unknown,
    fired,
    graded,
    rule,
)
from engine.rules.circumstances import exclude, exclude_history, onset
from engine.rules.history import first, last_seen_for, untreated_since
from engine.rules.starting import (
    allergy_to,
    defer_in_pregnancy,
    labs_first,
    tolerated,
)
from engine.terminology import CODE, DRUG, LAB, DrugClass
from engine.terminology.codes import sets_of

AF_GUIDELINE = Source(
    "ACC/AHA/ACCP/HRS 2023 atrial fibrillation guideline",
    Checked.SECONDARY,
    "https://eguideline.guidelinecentral.com/i/387793-atrial-fibrillation/43",
)
_CORONARY_GUIDELINE = Source(
    "AHA/ACC 2023 chronic coronary disease guideline",
    Checked.PARTLY,
    "https://eguideline.guidelinecentral.com/i/1504138/33",
)

_NEEDS_ANTIPLATELET = (
    CODE.myocardial_infarction,
    CODE.coronary_stent,
    CODE.coronary_bypass,
    CODE.stroke_or_tia,
    CODE.symptomatic_peripheral_artery_disease,
)


def _defer_while_bleeding(chart: Snapshot, advice: str) -> None:
    if bleed := last_seen_for(chart, CODE.major_bleed, days(90)):
        until = "the source is treated and hemoglobin is stable"
        raise Deferred(f"Major bleeding on {bleed.when}", until=until, advice=advice)
    platelets = chart.latest(LAB.platelets, months(12))
    if platelets and platelets.below(50):
        raise Deferred(f"Latest {platelets}", until="platelets are 50 or more", advice=advice)


def _past_bleed(chart: Snapshot) -> Step | None:
    bleed = chart.had(CODE.major_bleed)
    return assess(f"First weigh the major bleeding of {bleed.when}") if bleed else None


def _says(fact: Fact, word: str) -> bool:
    return any(word in name.lower() for name in fact.what.names)


def _mechanical_valve(chart: Snapshot) -> Fact | None:
    """Its code also covers transcatheter valves, so any record of a tissue valve outweighs it."""
    if not (latest := chart.had(CODE.mechanical_valve)):
        return None
    records = [
        *(each for each in chart.coded(CODE.mechanical_valve, Problem) if each.confirmed),
        *chart.coded(CODE.mechanical_valve, Procedure),
    ]
    if stated := next((each for each in records if _says(each, "mechanical")), None):
        return stated
    by_name = sets_of(Concept((), latest.what.names))
    return None if CODE.tissue_valve in by_name or chart.had(CODE.tissue_valve) else latest


def _mitral_stenosis(chart: Snapshot) -> Fact | None:
    stenosis = chart.has(CODE.mitral_stenosis)
    if not stenosis or (_says(stenosis, "mild") and not _says(stenosis, "moderate")):
        return None
    tissue = chart.had(CODE.tissue_valve)
    return None if tissue and _says(tissue, "mitral") else stenosis


def _stroke_risks(chart: Snapshot) -> dict[str, Fact]:
    """The diagnoses that score in CHA2DS2-VASc, by the calculator's names for them."""
    vascular = (
        CODE.myocardial_infarction,
        CODE.coronary_stent,
        CODE.coronary_bypass,
        CODE.peripheral_artery_disease,
        CODE.aortic_plaque,
    )
    risks = {
        "stroke": first(chart, CODE.stroke_or_tia, CODE.systemic_embolism),
        "heart_failure": chart.has(CODE.heart_failure),
        "hypertension": chart.has(CODE.hypertension),
        "diabetes": chart.has(CODE.diabetes),
        "vascular_disease": first(chart, *vascular),
    }
    return {name: fact for name, fact in risks.items() if fact}


def _reached_on(chart: Snapshot, risks: dict[str, Fact], score: float) -> date:
    """The diagnosis or birthday that brought the score this high."""
    born = chart.patient.when.day
    birthdays = (years(age).after(born) for age in (65, 75))
    for day in sorted({*birthdays, *map(onset, risks.values())}):
        present = {name: onset(fact) <= day for name, fact in risks.items()}
        if cha2ds2_vasc(max(18, age_on(day, born)), female=chart.female, **present) >= score:
            return min(day, chart.today)
    return date.min


@rule(
    "cv-af-no-anticoagulant",
    "Atrial fibrillation, not anticoagulated",
    tier=SOON,
    source=AF_GUIDELINE,
)
def af_without_anticoagulant(chart: Snapshot, *, men: float = 2, women: float = 3) -> Answer:
    """An anticoagulant prevents most strokes in atrial fibrillation. Aspirin does not.

    Fires in atrial fibrillation or flutter on no anticoagulant, with a CHA2DS2-VASc score of {men}
    or more in men or {women} in women. A past stent or bypass counts as vascular disease. With a
    mechanical valve or mitral stenosis it fires at any score, and the drug is warfarin. Not after
    appendage occlusion or with a recorded contraindication; deferred by major bleeding in 90 days,
    platelets below 50 or pregnancy.
    """
    fibrillation = chart.has(CODE.atrial_fibrillation)
    if not fibrillation or chart.taking(DRUG.anticoagulant):
        return CLEAR
    risks = _stroke_risks(chart)
    score = cha2ds2_vasc(chart.age, female=chart.female, **dict.fromkeys(risks, True))
    needed = women if chart.female else men
    valve = _mechanical_valve(chart) or _mitral_stenosis(chart)
    if score < needed and not valve:
        return CLEAR
    if not valve:
        exclude_history(chart, CODE.appendage_occlusion)
    exclude(chart, CODE.anticoagulation_contraindicated)
    _defer_while_bleeding(chart, "Start an anticoagulant")
    defer_in_pregnancy(chart)
    options = tolerated(chart, DRUG.warfarin) if valve else _anticoagulants(chart)
    stented = chart.had(CODE.coronary_stent, within=months(12))
    began = max(onset(fibrillation), onset(valve) if valve else _reached_on(chart, risks, needed))
    return fired(
        f"Atrial fibrillation with a CHA2DS2-VASc score of {score}"
        f"{' and valve disease' if valve else ''}, on no anticoagulant",
        evidence=[fibrillation, valve, *risks.values(), chart.patient, chart.had(CODE.major_bleed)],
        searched="Looked for an anticoagulant among active medications",
        steps=[
            _past_bleed(chart),
            assess("Discuss the risks of stroke and of bleeding"),
            None if valve else labs_first(chart),
            None if chart.recent(LAB.hemoglobin, days(90)) else order(CODE.blood_count),
            start(*options),
            None if stented else avoid(DRUG.antiplatelet, until="an anticoagulant is ruled out"),
        ],
        severity=graded(score, 2, 9),
        since=untreated_since(chart, DRUG.anticoagulant, began),
    )


def _anticoagulants(chart: Snapshot) -> list[DrugClass]:
    if chart.has(CODE.kidney_failure):
        return tolerated(chart, DRUG.apixaban, DRUG.warfarin)
    if allergy_to(chart, DRUG.doac):
        return tolerated(chart, DRUG.apixaban, DRUG.rivaroxaban, DRUG.dabigatran, DRUG.warfarin)
    return [DRUG.doac]


@rule(
    "cv-doac-wrong-valve",
    "DOAC with a mechanical valve or mitral stenosis",
    tier=URGENT,
    aim=Aim.CONTRAINDICATION,
    source=AF_GUIDELINE,
    severity=0.9,
)
def doac_with_wrong_valve(chart: Snapshot) -> Answer:
    """A DOAC does not protect a mechanical valve or a rheumatic mitral stenosis as warfarin does.

    Fires on a DOAC with a mechanical valve, or with mitral stenosis not recorded as mild or
    nonrheumatic. Codes give neither the kind of valve nor the severity, so the first step is to
    confirm them. Not with a tissue valve.
    """
    if not (chart.had(CODE.replaced_valve) or chart.has(CODE.mitral_stenosis)):
        return CLEAR
    if not (doac := chart.taking(DRUG.doac)):
        return CLEAR
    valve = _mechanical_valve(chart)
    if not (lesion := valve or _mitral_stenosis(chart)):
        if chart.had(CODE.tissue_valve) or chart.had(CODE.mechanical_valve):
            raise Excluded("Has a tissue valve")
        if chart.had(CODE.replaced_valve):
            raise Unknown("The record does not say whether the replaced valve is mechanical")
        return CLEAR
    if not valve:
        named, check = "mitral stenosis", "the stenosis is rheumatic, and moderate or severe"
    else:
        kind = "mechanical" if _says(valve, "mechanical") else "prosthetic"
        named, check = f"a {kind} heart valve", "the valve is mechanical"
    return fired(
        f"On {doac} with {named}",
        evidence=[doac, lesion],
        steps=[
            call("ask about stroke symptoms and breathlessness; no dose is to be missed meanwhile"),
            confirm(check),
            refer(CODE.cardiology, "same day, to supervise the switch"),
            stop(doac, "only in a supervised switch, with no gap in anticoagulation"),
            start(DRUG.warfarin, detail="once confirmed"),
        ],
    )


@rule(
    "cv-ascvd-antiplatelet",
    "Atherosclerosis without an antiplatelet",
    tier=SOON,
    source=_CORONARY_GUIDELINE,
    severity=0.6,
)
def antiplatelet_missing(chart: Snapshot) -> Answer:
    """After an infarct, stent or stroke, an antiplatelet makes another less likely.

    Fires on no antiplatelet or anticoagulant after a myocardial infarction, coronary stent or
    bypass, ischemic stroke or TIA, or with symptomatic peripheral artery disease. Not with an
    allergy to aspirin, when clopidogrel is shown as deferred advice. Deferred by major bleeding in
    90 days or platelets below 50.
    """
    if not chart.had(CODE.ascvd):
        return CLEAR
    events = {codes: fact for codes in _NEEDS_ANTIPLATELET if (fact := first(chart, codes))}
    if not events or chart.taking(DRUG.antithrombotic):
        return CLEAR
    options = tolerated(chart, DRUG.aspirin, DRUG.clopidogrel)
    _defer_while_bleeding(chart, "Start an antiplatelet")
    if DRUG.aspirin not in options:
        until = "the reaction has been reviewed, and was not bleeding"
        raise Deferred("Allergic to aspirin", until=until, advice="Start clopidogrel instead")
    codes, event = max(events.items(), key=lambda pair: pair[1].when)
    return fired(
        f"History of {codes.name}, on no antiplatelet or anticoagulant",
        evidence=[event, *events.values(), chart.had(CODE.major_bleed)],
        searched="Looked for an antiplatelet or anticoagulant among active medications",
        steps=[
            assess("Ask whether they take aspirin that is not on the list", owner=Role.NURSE),
            _past_bleed(chart),
            start(*options, detail="if they take none"),
        ],
        since=untreated_since(chart, DRUG.antithrombotic, onset(event)),
    )
