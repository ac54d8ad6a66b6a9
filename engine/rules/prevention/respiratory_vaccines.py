"""Vaccines against influenza, COVID-19, pneumococcus and RSV."""

from datetime import date

from engine.dates import months, spell, years
from engine.facts import Fact
from engine.findings.steps import remind, tell, vaccinate
from engine.rules import (
    CLEAR,
    ROUTINE,
    Answer,
    Checked,
    Deferred,
    Excluded,
    Snapshot,
    Unknown,
    rule,
)
from engine.rules.prevention.doses import (
    Risk,
    diagnosed_risk,
    doses,
    exclude_reaction,
    given_since,
    schedule,
    wait_after,
    weak_immunity,
)
from engine.rules.prevention.due import due, only_ages
from engine.rules.prevention.measures import body_mass_index
from engine.rules.prevention.smoking import smoking
from engine.snapshot.inquiry import ADULT_AGE
from engine.terminology import CODE, DRUG
from engine.terminology.codes import sets_of

_CHRONIC = (
    CODE.chronic_heart_disease,
    CODE.chronic_lung_disease,
    CODE.chronic_liver_disease,
    CODE.kidney_failure,
    CODE.sickle_cell_or_asplenia,
)
_PNEUMOCOCCAL_RISKS = (
    *_CHRONIC,
    CODE.diabetes,
    CODE.ckd,
    CODE.alcohol_use_disorder,
    CODE.meningitis_risk,
)
_RSV_RISKS = (*_CHRONIC, CODE.diabetes_with_organ_damage, CODE.frailty)
_COVID_RISKS = (*_CHRONIC, CODE.diabetes, CODE.ckd, CODE.ascvd, CODE.dementia)
_FOR_ADVANCED_DIABETES = DRUG.insulin | DRUG.sglt2_inhibitor
# Before this day, a pneumococcal dose of unstated type cannot have been PCV20 or PCV21.
_PCV20_LICENSED = date(2021, 6, 8)


def _latest_first_of(month: float, day: date) -> date:
    return date(day.year - (day.month < month), int(month), 1)


@rule(
    "prev-vax-influenza",
    "Flu vaccine due",
    tier=ROUTINE,
    source=schedule(Checked.PARTLY),
    severity=0.25,
)
def influenza(
    chart: Snapshot,
    *,
    first_month: float = 9,
    last_month: float = 3,
    counts_from_month: float = 7,
    stronger_from_age: float = 65,
) -> Answer:
    """A yearly flu vaccine prevents hospital stays and deaths, most of all in the old and the ill.

    Fires from month {first_month} to month {last_month} of the year with no dose since the start of
    month {counts_from_month}. From age {stronger_from_age}, a high-dose, adjuvanted or recombinant
    vaccine is preferred. Not after a reaction to it.
    """
    if (chart.today.month - first_month) % 12 > (last_month - first_month) % 12:
        raise Excluded("Outside the flu season")
    opened = _latest_first_of(first_month, chart.today)
    counts_from = _latest_first_of(counts_from_month, opened)
    given = doses(chart, CODE.influenza_vaccine)
    if given_since(chart, given, counts_from):
        return CLEAR
    exclude_reaction(chart, CODE.influenza_vaccine)
    stronger = (chart.known_age or 0) >= stronger_from_age
    concern = due(
        chart,
        "This season's flu vaccine",
        vaccinate(CODE.influenza_vaccine, "high-dose, adjuvanted or recombinant" * stronger),
        remind("a flu shot"),
        searched=f"Looked for a dose since {spell(counts_from)}",
        back_to=counts_from,
        from_age=ADULT_AGE,
        last=given[-1] if given else None,
    )
    concern.since = opened
    return concern


@rule(
    "prev-vax-covid",
    "COVID-19 vaccine to discuss",
    tier=ROUTINE,
    source=schedule(Checked.PARTLY),
    severity=0.2,
)
def covid(
    chart: Snapshot,
    *,
    from_age: float = 65,
    at_risk_from_age: float = 18,
    first_month: float = 9,
    counts_from_month: float = 8,
    months_after_infection: float = 3,
) -> Answer:
    """Severe COVID-19 falls mostly on the old and the chronically ill, and protection wanes.

    Fires from age {from_age}, or from {at_risk_from_age} with chronic heart, lung, liver or kidney
    disease, diabetes, dementia or weak immunity, with no dose this season. A season opens in month
    {first_month} and counts doses from month {counts_from_month}. It waits
    {months_after_infection} months after an infection. US advice is contested, so the practice
    should set its own ages.
    """
    only_ages(chart, min(from_age, at_risk_from_age))
    opened = _latest_first_of(first_month, chart.today)
    counts_from = _latest_first_of(counts_from_month, opened)
    given = doses(chart, CODE.covid_vaccine)
    if given and given[-1].when.day >= counts_from:
        return CLEAR
    risk = None
    if chart.age < from_age and not (
        risk := diagnosed_risk(chart, _COVID_RISKS) or weak_immunity(chart)
    ):
        return CLEAR
    given_since(chart, given, counts_from)
    exclude_reaction(chart, CODE.covid_vaccine)
    recovery = months(months_after_infection)
    infection = chart.had(CODE.covid)
    if infection and (until := recovery.after(infection.when.day)) > chart.today:
        reason = f"Had COVID-19 on {infection.when}"
        raise Deferred(reason, until=spell(until), advice="Offer COVID-19 vaccine")
    concern = due(
        chart,
        "This season's COVID-19 vaccine",
        vaccinate(CODE.covid_vaccine, "after discussing it"),
        tell(
            "You can have this season's COVID-19 vaccine. Ask us if you would like to discuss it."
        ),
        searched=f"Looked for a dose since {spell(counts_from)}",
        back_to=counts_from,
        from_age=from_age,
        last=given[-1] if given else None,
        reason=risk[0] if risk else "",
        because=risk[1:] if risk else (),
    )
    concern.since = opened
    return concern


@rule(
    "prev-vax-pneumococcal",
    "Pneumococcal vaccine due",
    tier=ROUTINE,
    source=schedule(Checked.PARTLY),
    severity=0.25,
)
def pneumococcal(
    chart: Snapshot,
    *,
    from_age: float = 50,
    at_risk_from_age: float = 19,
    wait_months: float = 12,
    years_after_both: float = 5,
    finished_from_age: float = 65,
) -> Answer:
    """One conjugate vaccine protects for years against pneumococcal pneumonia and sepsis.

    Fires from age {from_age}, or from {at_risk_from_age} with chronic disease, smoking or weak
    immunity, without PCV20, PCV21, or PCV15 with PPSV23. It waits {wait_months} months after any
    other pneumococcal dose, and {years_after_both} years after both PCV13 and PPSV23. It is
    optional if those were finished from age {finished_from_age}. Not after a reaction to it.
    """
    only_ages(chart, min(from_age, at_risk_from_age))
    if doses(chart, CODE.broad_pneumococcal_vaccine):
        return CLEAR
    risk = None
    if chart.age < from_age and not (risk := _pneumococcal_risk(chart)):
        return CLEAR
    pcv13, pcv15, ppsv23 = (doses(chart, kind) for kind in (CODE.pcv13, CODE.pcv15, CODE.ppsv23))
    if pcv15 and ppsv23:
        return CLEAR
    exclude_reaction(chart, CODE.pneumococcal_vaccine)
    finished = years(finished_from_age).after(chart.patient.when.day)
    if pcv13 and ppsv23 and ppsv23[-1].when.day >= finished:
        raise Excluded("Finished PCV13 and PPSV23, so another dose is optional")
    given = doses(chart, CODE.pneumococcal_vaccine)
    for dose in given:
        if dose.when.last_day >= _PCV20_LICENSED and dose not in (*pcv13, *pcv15, *ppsv23):
            raise Unknown(f"The pneumococcal dose of {dose.when} does not say which vaccine it was")
    vaccine = CODE.ppsv23 if pcv15 else CODE.broad_pneumococcal_vaccine
    gap = years(years_after_both) if pcv13 and ppsv23 else months(wait_months)
    if given:
        wait_after(chart, given[-1], gap, vaccine)
    reasons = [risk[0] if risk else "", f"has had only {_kinds(given)}" if given else ""]
    return due(
        chart,
        "Pneumococcal vaccine",
        vaccinate(vaccine, "one dose"),
        remind("a pneumonia vaccine"),
        searched="Looked for PCV20, PCV21, or PCV15 with PPSV23, at any time",
        back_to=date.min,
        from_age=at_risk_from_age if risk else from_age,
        last=given[-1] if given else None,
        lasts=gap,
        reason="; ".join(filter(None, reasons)),
        because=risk[1:] if risk else (),
    )


def _kinds(given: list[Fact]) -> str:
    had = frozenset().union(*(sets_of(dose.what) for dose in given))
    kinds = [kind.name for kind in (CODE.pcv13, CODE.pcv15, CODE.ppsv23) if kind in had]
    return " and ".join(kinds) or "an older vaccine"


def _pneumococcal_risk(chart: Snapshot) -> Risk | None:
    if risk := diagnosed_risk(chart, _PNEUMOCOCCAL_RISKS):
        return risk
    status = smoking(chart)
    return ("smokes", status.fact) if status and status.current else weak_immunity(chart)


@rule("prev-vax-rsv", "RSV vaccine due", tier=ROUTINE, source=schedule(), severity=0.2)
def rsv(
    chart: Snapshot, *, from_age: float = 75, at_risk_from_age: float = 50, bmi: float = 40
) -> Answer:
    """RSV puts older and chronically ill adults in the hospital, and one dose lowers that risk.

    Fires with no dose ever, from age {from_age}, or from {at_risk_from_age} with chronic heart,
    lung or liver disease, kidney failure, sickle cell disease, frailty, weak immunity, a BMI of
    {bmi} or more, or diabetes that has complications or needs insulin or an SGLT2 inhibitor. Not
    after a reaction to it.
    """
    only_ages(chart, min(from_age, at_risk_from_age))
    if doses(chart, CODE.rsv_vaccine):
        return CLEAR
    risk = None
    if chart.age < from_age and not (risk := _rsv_risk(chart, bmi)):
        return CLEAR
    exclude_reaction(chart, CODE.rsv_vaccine)
    return due(
        chart,
        "RSV vaccine",
        vaccinate(CODE.rsv_vaccine, "one dose, not repeated yearly"),
        remind("a one-time RSV vaccine"),
        searched="Looked for an RSV vaccine at any time",
        from_age=at_risk_from_age if risk else from_age,
        reason=risk[0] if risk else "",
        because=risk[1:] if risk else (),
    )


def _rsv_risk(chart: Snapshot, bmi: float) -> Risk | None:
    if risk := diagnosed_risk(chart, _RSV_RISKS) or weak_immunity(chart):
        return risk
    if diabetes := chart.has(CODE.diabetes):
        if chart.has(CODE.ckd) or chart.has(CODE.diabetic_retinopathy):
            return CODE.diabetes_with_organ_damage.name, diabetes
        if drug := chart.taking(_FOR_ADVANCED_DIABETES):
            return f"diabetes treated with {drug}", drug
    size = body_mass_index(chart, years(3))
    return (str(size), size) if size and size.at_least(bmi) else None
