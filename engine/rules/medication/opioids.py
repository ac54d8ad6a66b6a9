"""Preventing opioid overdose."""

from engine.calculators.opioids import morphine_equivalents
from engine.dates import months
from engine.findings.steps import assess, call, keep, lower, start
from engine.findings.verdicts import Dose
from engine.medicines import Medicine
from engine.rules import (
    CLEAR,
    SOON,
    URGENT,
    Aim,
    Answer,
    Checked,
    Concern,
    Snapshot,
    Source,
    Unknown,
    fired,
    rule,
)
from engine.rules.circumstances import exclude_hospice
from engine.rules.medication.sources import BEERS_INTERACTIONS
from engine.rules.medication.therapy import (
    among,
    began,
    by_age,
    for_each,
    is_new,
    overlap_days,
    pair_key,
    treats_addiction,
)
from engine.terminology import CODE, DRUG, dosing
from engine.terminology.drugs import Per
from engine.text import listed

_SEDATIVES = DRUG.benzodiazepine | DRUG.gabapentinoid
_RISKS = (CODE.overdose, CODE.substance_use_disorder, CODE.sleep_disordered_breathing)
_OFFER_NALOXONE = start(DRUG.naloxone, detail="nasal spray to keep at home; teach the household")
_CHECK_THE_PDMP = assess("Check the prescription monitoring program, and review benefit and risk")


def _has_naloxone(chart: Snapshot, within_months: float = 24) -> bool:
    listed_now = among(chart.active_medicines, DRUG.opioid_antagonist)
    return any(not each.prescription.when for each in listed_now) or bool(
        chart.prescribed(DRUG.opioid_antagonist, within=months(within_months))
    )


@rule(
    "med-opioid-sedative",
    "Opioid with a sedative",
    tier=SOON,
    aim=Aim.CONTRAINDICATION,
    source=Source(
        "CDC 2022 opioid guideline; AGS Beers Criteria 2023", Checked.PARTLY, BEERS_INTERACTIONS
    ),
    severity=0.7,
)
def opioid_with_sedative(chart: Snapshot, *, overlap: float = 7, new_days: float = 14) -> Answer:
    """Together these suppress breathing, and make a fatal overdose several times more likely.

    Fires when orders for an opioid and a benzodiazepine (or from age 65, a gabapentinoid) run
    together for {overlap} days or more, counting days to come. Urgent in the first {new_days} days.
    Not in hospice. Buprenorphine, and methadone for opioid use disorder, are never the one to cut.
    """
    opioids = chart.all_taking(DRUG.opioid)
    if not opioids:
        return CLEAR

    def concern(sedative: Medicine) -> Concern | None:
        if not sedative.is_a(DRUG.benzodiazepine) and chart.age < 65:
            return CLEAR
        together = [each for each in opioids if overlap_days(chart, each, sedative) >= overlap]
        if not together:
            return CLEAR
        exclude_hospice(chart)
        return _sedated(chart, by_age(chart, together)[0], sedative, new_days)

    return for_each(chart, chart.all_taking(_SEDATIVES), concern)


def _sedated(chart: Snapshot, opioid: Medicine, sedative: Medicine, new_days: float) -> Concern:
    protected = treats_addiction(chart, opioid)
    opioid_goes = not protected and (
        began(chart, opioid) > began(chart, sedative) or chart.has(CODE.seizure_disorder)
    )
    urgent = is_new(chart, opioid, sedative, within_days=new_days)
    return fired(
        f"Taking {opioid} with {sedative}",
        evidence=[opioid, sedative],
        steps=[
            call("ask about drowsiness; no alcohol, and no sudden stops") if urgent else None,
            lower(
                opioid if opioid_goes else sedative, "by a gradual, agreed taper; never abruptly"
            ),
            keep(opioid, "interrupting it is the greater danger") if protected else None,
            _CHECK_THE_PDMP,
            None if _has_naloxone(chart) else _OFFER_NALOXONE,
        ],
        part=pair_key(opioid, sedative),
        tier=URGENT if urgent else SOON,
        since=began(chart, opioid, sedative),
    )


@rule(
    "med-opioid-naloxone",
    "No naloxone despite overdose risk",
    tier=SOON,
    aim=Aim.SAFETY,
    source=Source(
        "CDC 2022 opioid guideline",
        Checked.SECONDARY,
        "https://kloxxado.com/blog/faq-items/which-of-my-patients-may-benefit-from-naloxone",
    ),
)
def naloxone_missing(chart: Snapshot, *, mme: float = 50, within_months: float = 24) -> Answer:
    """This patient is at raised risk of overdose, which naloxone at home can reverse.

    Fires with no naloxone order in {within_months} months, on {mme} morphine milligram equivalents
    (MME) a day or more, or on any opioid with a past overdose, a substance use disorder or sleep
    apnea. As-needed orders count at their ceiling, and buprenorphine has no MME. Not in hospice.
    """
    if not chart.taking(DRUG.opioid) or _has_naloxone(chart, within_months):
        return CLEAR
    opioids = _regimen(chart)
    risks = {risk.name: fact for risk in _RISKS if (fact := chart.had(risk))}
    total, gaps = _daily_mme(opioids)
    if total >= mme:
        as_needed = any(dosing.as_needed(each.prescription) for each in opioids)
        bound = "up to " if as_needed else "at least " if gaps else ""
        problem = f"{bound}{total:,.0f} MME a day{' if taken as often as allowed' * as_needed}"
        since = began(chart, *opioids)
    elif risks:
        problem = f"a history of {listed(risks)}"
        first_risk = min(fact.when.day for fact in risks.values())
        since = max(min(began(chart, each) for each in opioids), first_risk)
    elif gaps:
        exclude_hospice(chart)
        raise Unknown(gaps[0])
    else:
        return CLEAR
    exclude_hospice(chart)
    return fired(
        f"On {listed(opioids)} with {problem}, and no naloxone",
        evidence=[*opioids, *risks.values()],
        steps=[_OFFER_NALOXONE, _CHECK_THE_PDMP],
        since=since,
        doses=[Dose("morphine equivalents", total), *(d for each in opioids for d in each.doses)],
        searched=f"Looked for a naloxone order in the last {months(within_months)}",
    )


def _regimen(chart: Snapshot) -> list[Medicine]:
    """A long-acting and a short-acting form of one opioid are both taken; a renewal is not."""
    newest = {
        (each.drug.ingredients, each.drug.extended_release or _is_patch(each)): each
        for each in among(chart.medicines, DRUG.opioid)
        if each.drug.systemic and each.is_active(chart.today)
    }
    return list(newest.values())


def _is_patch(medicine: Medicine) -> bool:
    return any(strength.per is Per.HOUR for strength in medicine.drug.strengths)


def _daily_mme(opioids: list[Medicine]) -> tuple[float, list[str]]:
    """The sum of those that can be counted, and why the others cannot."""
    total, gaps = 0.0, []
    for opioid in opioids:
        try:
            total += _mme_of(opioid)
        except Unknown as gap:
            gaps.append(str(gap))
    return round(total, 6), gaps


def _mme_of(opioid: Medicine) -> float:
    if opioid.is_a(DRUG.buprenorphine):
        return 0
    name, daily_mg = (
        min(opioid.drug.ingredients & DRUG.opioid.ingredients),
        opioid.daily_dose(DRUG.opioid),
    )
    if name != "fentanyl":
        return morphine_equivalents(name, daily_mg)
    if not _is_patch(opioid):
        raise Unknown("Fentanyl has a morphine equivalent only as a patch")
    return morphine_equivalents(name, daily_mg * 1000 / 24)
