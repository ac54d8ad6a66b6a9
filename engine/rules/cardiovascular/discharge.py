"""The first two weeks home from hospital."""

from datetime import date, timedelta
from functools import partial

from engine.dates import Precision, days, spell
from engine.facts import Appointment, Fact, Message, Problem, Setting, Visit
from engine.findings.steps import Role, assess, call
from engine.readings import is_later
from engine.rules import (
    CLEAR,
    SOON,
    URGENT,
    Aim,
    Answer,
    Checked,
    Concern,
    Excluded,
    Snapshot,
    Source,
    Unknown,
    each,
    fired,
    rule,
)
from engine.rules.circumstances import recent_delivery
from engine.terminology import CODE, CodeSet
from engine.terminology.codes import sets_of

_WINDOW = days(14)
_LONGEST_STAY = days(120)
_SATURDAY = 5
_OUTPATIENT = (Setting.OFFICE, Setting.HOME, Setting.REMOTE)
# HL7's discharge dispositions that are not home.
_FACILITIES = {"snf", "rehab", "long", "other-hcf", "psy"}


def _last_stay(chart: Snapshot) -> Visit | None:
    cutoff = _LONGEST_STAY.before(chart.today)
    for visit in reversed(chart.every(Visit)):
        if visit.when.day < cutoff:
            break
        if visit.setting is Setting.INPATIENT:
            return visit
    return None


def _was_for(chart: Snapshot, stay: Visit, condition: CodeSet) -> bool:
    if any(condition in sets_of(reason) for reason in (stay.what, *stay.reasons)):
        return True
    return any(
        problem.confirmed
        and (problem.visit == stay.source or stay.when.day <= problem.when.day <= stay.ended.day)
        for problem in chart.coded(condition, Problem)
    )


def _went_to_facility(stay: Visit) -> bool:
    codes = {code.rpartition(":")[2] for code in stay.disposition.codes}
    return bool(codes & _FACILITIES) or CODE.care_facility in sets_of(stay.disposition)


def _business_days_after(day: date, number: int) -> date:
    while number:
        day += timedelta(1)
        number -= day.weekday() < _SATURDAY
    return day


def _visits_since(chart: Snapshot, stay: Visit) -> list[Visit]:
    found = [v for v in chart.every(Visit) if v.setting in _OUTPATIENT and _follows(v, stay)]
    chart.seen += found
    return found


def _follows(fact: Fact, stay: Visit) -> bool:
    return bool(fact.when) and is_later(fact.when, stay.ended)


def _not_contacted(chart: Snapshot, stay: Visit, story: str) -> Concern | None:
    if chart.today < _business_days_after(stay.ended.day, 2) or _visits_since(chart, stay):
        return CLEAR
    logged = chart.had(CODE.transitional_care)
    if logged and _follows(logged, stay):
        return CLEAR
    if any(not each.from_patient and _follows(each, stay) for each in chart.every(Message)):
        return CLEAR
    return fired(
        f"{story}, with no contact since",
        part="contact",
        evidence=[stay],
        searched="Looked for a call, message or visit since the discharge",
        steps=[
            call("ask about symptoms, new prescriptions and help at home"),
            assess("Reconcile the medication list with the discharge summary"),
        ],
    )


def _no_visit(chart: Snapshot, stay: Visit, story: str, by: date) -> Concern | None:
    if any("phone" not in str(visit.what).lower() for visit in _visits_since(chart, stay)):
        return CLEAR
    booked = [each for each in chart.every(Appointment) if each.when.day >= chart.today]
    chart.seen += booked[:1]
    if booked and booked[0].when.day <= by:
        return CLEAR
    return fired(
        f"{story}, with no visit booked by {spell(by)}",
        part="visit",
        evidence=[stay, *booked[:1]],
        searched="Looked for a visit or an appointment since the discharge",
        steps=[assess("Book a follow-up visit at the first opening", owner=Role.NURSE)],
    )


@rule(
    "cv-post-discharge",
    "No follow-up after discharge",
    tier=SOON,
    aim=Aim.SAFETY,
    source=Source(
        "CMS transitional care management; AHA/ACC/HFSA 2022 heart failure guideline",
        Checked.PARTLY,
        "https://positivecheck.com/resources/glossary/transitional-care-management",
    ),
    severity=0.6,
)
def after_discharge(chart: Snapshot) -> Answer:
    """The first days home are when drug errors and relapses lead to readmission.

    Fires for 14 days after a hospital stay: once if there has been no contact by the second
    business day, and once if no visit has taken place or is booked by day 14, or day 7 after heart
    failure. It is urgent after heart failure or an acute coronary syndrome; a stay with no stated
    reason counts as heart failure in someone who has it. Not while in a facility, nor after
    childbirth, which obstetrics follows up.
    """
    stay = _last_stay(chart)
    if not stay:
        return CLEAR
    chart.seen.append(stay)
    if stay.ongoing or stay.ended.day > chart.today:
        raise Excluded("Still in hospital")
    if (stay.ended or stay.when).last_day < _WINDOW.before(chart.today):
        return CLEAR
    if stay.ended.precision < Precision.DAY:
        raise Unknown(f"The hospital stay that began on {stay.when} has no discharge date")
    if stay in chart.mentions(CODE.death):
        raise Excluded("The hospital recorded that the patient died")
    if _went_to_facility(stay):
        raise Excluded("Discharged to another facility")
    if recent_delivery(chart):
        raise Excluded("Followed by obstetrics after delivery")
    causes = (CODE.heart_failure, CODE.acute_coronary_syndrome)
    cause = next((condition for condition in causes if _was_for(chart, stay, condition)), None)
    failure = cause is CODE.heart_failure or (not stay.reasons and chart.has(CODE.heart_failure))
    story = f"Discharged on {stay.ended}{f' after {cause.name}' if cause else ''}"
    by = days(7 if failure else 14).after(stay.ended.day)
    concerns = each(
        chart,
        partial(_not_contacted, chart, stay, story),
        partial(_no_visit, chart, stay, story, by),
    )
    for concern in concerns:
        concern.tier, concern.since = URGENT if failure or cause else SOON, stay.ended.day
        concern.deadline = by
    return concerns
