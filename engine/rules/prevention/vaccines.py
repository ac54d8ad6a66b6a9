"""Vaccines against shingles, tetanus, pertussis and hepatitis B."""

from datetime import date
from functools import partial

from engine.dates import Span, days, months, years
from engine.facts import Fact, Result
from engine.findings.steps import remind, vaccinate
from engine.rules import (
    CLEAR,
    ROUTINE,
    Answer,
    Concern,
    Deferred,
    Excluded,
    Snapshot,
    Unknown,
    each,
    fired,
    rule,
)
from engine.rules.circumstances import exclude_history, pregnancy, weeks_pregnant
from engine.rules.prevention.doses import (
    distinct,
    doses,
    exclude_reaction,
    given_since,
    schedule,
    wait_after,
    weak_immunity,
)
from engine.rules.prevention.due import dated, due, only_ages
from engine.rules.results import is_positive
from engine.snapshot.inquiry import ADULT_AGE
from engine.terminology import CODE
from engine.terminology.codes import sets_of

# Since this day, a shingles dose of unstated type given in the US has been the recombinant one.
_LIVE_ZOSTER_WITHDRAWN = date(2020, 11, 18)
# A diagnosis of shingles often stays on the problem list long after the rash has gone.
_SHINGLES_LASTS = months(2)
_PROTECTIVE_TITER = 10  # mIU/mL


@rule("prev-vax-zoster", "Shingles vaccine due", tier=ROUTINE, source=schedule(), severity=0.2)
def zoster(
    chart: Snapshot, *, from_age: float = 50, at_risk_from_age: float = 19, wait_months: float = 2
) -> Answer:
    """Two doses prevent most shingles, and the lasting nerve pain that can follow it.

    Fires from age {from_age}, or from {at_risk_from_age} with weak immunity, with fewer than two
    recombinant doses. The older live vaccine does not count. It waits {wait_months} months after
    the first dose, and for an attack of shingles to clear. Not after a reaction to it.
    """
    only_ages(chart, min(from_age, at_risk_from_age))
    risk = None
    if chart.age < from_age and not (risk := weak_immunity(chart)):
        return CLEAR
    any_kind = doses(chart, CODE.zoster_vaccine)
    given = distinct(filter(_is_recombinant, any_kind))
    if len(given) >= 2:
        return CLEAR
    vaccine = CODE.recombinant_zoster_vaccine
    exclude_reaction(chart, CODE.zoster_vaccine)
    if chart.has(CODE.shingles) and chart.had(CODE.shingles, _SHINGLES_LASTS):
        raise Deferred("Has shingles", until="the rash has cleared", advice=f"Offer {vaccine.name}")
    if given:
        wait_after(chart, given[0], months(wait_months), vaccine)
    reasons = [
        risk[0] if risk else "",
        "has had only the live vaccine" * bool(any_kind and not given),
    ]
    return due(
        chart,
        "Second shingles dose" if given else "Shingles vaccine",
        vaccinate(vaccine, "the second of 2 doses" if given else "2 doses, 2 to 6 months apart"),
        remind("your second shingles shot" if given else "the shingles vaccine"),
        searched="Looked for two doses of recombinant zoster vaccine at any time",
        back_to=date.min,
        sought=[CODE.zoster_vaccine],
        from_age=at_risk_from_age if risk else from_age,
        last=(given or any_kind)[-1] if any_kind else None,
        lasts=months(wait_months),
        reason="; ".join(filter(None, reasons)),
        because=risk[1:] if risk else (),
    )


def _is_recombinant(dose: Fact) -> bool:
    kinds = sets_of(dose.what)
    return CODE.recombinant_zoster_vaccine in kinds or (
        CODE.live_zoster_vaccine not in kinds and dose.when.day > _LIVE_ZOSTER_WITHDRAWN
    )


@rule(
    "prev-vax-tdap-hepb",
    "Tetanus or hepatitis B vaccine due",
    tier=ROUTINE,
    source=schedule(),
    severity=0.15,
    version=2,
)
def tetanus_and_hepatitis_b(
    chart: Snapshot,
    *,
    booster_years: float = 10,
    tdap_from_week: float = 27,
    tdap_to_week: float = 36,
    hepatitis_b_from_age: float = 19,
    hepatitis_b_to_age: float = 59,
    months_to_second_dose: float = 1,
    months_to_third_dose: float = 5,
) -> Answer:
    """Tetanus immunity fades, Tdap in pregnancy guards the baby, and hepatitis B can last for life.

    Fires with no Td or Tdap in {booster_years} years; at {tdap_from_week} to {tdap_to_week} weeks
    of a pregnancy with no Tdap during it; and from age {hepatitis_b_from_age} to
    {hepatitis_b_to_age} without three hepatitis B doses, or two of Heplisav-B. The second dose
    waits {months_to_second_dose} month and the third {months_to_third_dose} more. Not after a
    reaction, nor hepatitis B for someone immune or infected.
    """
    expecting, booster = pregnancy(chart), years(booster_years)
    gaps = months(months_to_second_dose), months(months_to_third_dose)
    return each(
        chart,
        partial(_tdap_in_pregnancy, chart, expecting, tdap_from_week, tdap_to_week, booster)
        if expecting
        else partial(_tetanus, chart, booster),
        partial(_hepatitis_b, chart, hepatitis_b_from_age, hepatitis_b_to_age, gaps),
    )


def _tetanus(chart: Snapshot, interval: Span) -> Concern | None:
    given = doses(chart, CODE.tetanus_vaccine)
    if given_since(chart, given, interval.before(chart.today)):
        return CLEAR
    exclude_reaction(chart, CODE.tetanus_vaccine)
    return due(
        chart,
        "Tetanus booster",
        vaccinate(CODE.tetanus_vaccine if doses(chart, CODE.tdap) else CODE.tdap),
        remind("a tetanus booster"),
        searched=f"Looked for Td or Tdap in the last {interval}",
        sought=[CODE.tetanus_vaccine],
        from_age=ADULT_AGE,
        last=given[-1] if given else None,
        lasts=interval,
        part="tetanus",
    )


def _tdap_in_pregnancy(
    chart: Snapshot, expecting: Fact, from_week: float, to_week: float, booster: Span
) -> Concern | None:
    weeks, _ = weeks_pregnant(chart, expecting)
    given = doses(chart, CODE.tdap)
    began = expecting.when.day if expecting.when else months(9).before(chart.today)
    if given_since(chart, given, min(began, days(round(weeks * 7)).before(chart.today))):
        return CLEAR
    if not (weeks or expecting.when):
        raise Unknown("How far along the pregnancy is, for the timing of Tdap, is not recorded")
    if weeks < from_week:
        return CLEAR
    if weeks >= to_week + 1:
        return _tetanus(chart, booster)
    exclude_reaction(chart, CODE.tetanus_vaccine)
    return fired(
        "Tdap is due in this pregnancy"
        + (f": the last was {dated(given[-1].when)}" if given else ": none on record"),
        evidence=[expecting, *given[-1:]],
        steps=[vaccinate(CODE.tdap, f"best at {from_week:g} to {to_week:g} weeks")],
        part="tdap_in_pregnancy",
        severity=0.5,
        searched="Looked for Tdap during this pregnancy",
        back_to=months(9).before(chart.today),
    )


def _hepatitis_b(
    chart: Snapshot, from_age: float, to_age: float, gaps: tuple[Span, Span]
) -> Concern | None:
    only_ages(chart, from_age, to_age)
    vaccine = CODE.hepatitis_b_vaccine
    given = distinct(doses(chart, vaccine))
    two_dose = distinct(doses(chart, CODE.two_dose_hepatitis_b_vaccine))
    if len(given) >= 3 or len(two_dose) >= 2:
        return CLEAR
    exclude_history(chart, CODE.hepatitis_b_or_immunity)
    for titer in chart.coded(CODE.hepatitis_b_surface_antibody, Result):
        if is_positive(titer, _PROTECTIVE_TITER):
            chart.seen.append(titer)
            raise Excluded("Immune to hepatitis B")
    exclude_reaction(chart, vaccine)
    gap = gaps[len(given) - 1] if given else None
    if gap:
        wait_after(chart, given[-1], gap, vaccine)
    return due(
        chart,
        ("Hepatitis B vaccine", "Second hepatitis B dose", "Third hepatitis B dose")[len(given)],
        vaccinate(vaccine, "continue the series" if given else "unless they had it in childhood"),
        remind("your next hepatitis B shot" if given else "the hepatitis B vaccine"),
        searched="Looked for a full hepatitis B series, or proof of immunity, at any time",
        back_to=date.min,
        from_age=from_age,
        last=given[-1] if given else None,
        lasts=gap,
        part="hepatitis_b",
    )
