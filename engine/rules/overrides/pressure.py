"""Blood pressure that is an emergency because of who has it, or what comes with it."""

from engine.dates import days
from engine.facts import Fact, Message, Problem, Result, Visit
from engine.findings.steps import Step, assess, call
from engine.rules import CLEAR, Answer, Checked, Concern, Excluded, Snapshot, Source, fired
from engine.rules.cardiovascular.pressure import Pressure, unresolved_pressure
from engine.rules.circumstances import pregnancy, recent_delivery
from engine.rules.history import mentions
from engine.rules.overrides.common import override
from engine.rules.overrides.messages import require_no_unread_message
from engine.terminology import CODE
from engine.terminology.codes import sets_of

GUIDELINES = Source(
    "AHA/ACC 2025 high blood pressure guideline; ACOG on severe hypertension in pregnancy",
    Checked.SECONDARY,
    "https://www.uchub360.com/articles/acute-hypertension-hypertensive-urgency-and-hypertensive-emergency",
)


@override("crit-bp-with-symptoms", "Hypertensive emergency", GUIDELINES)
def hypertensive_emergency(
    chart: Snapshot,
    *,
    systolic: float = 180,
    diastolic: float = 120,
    obstetric_systolic: float = 160,
    obstetric_diastolic: float = 110,
) -> Answer:
    """Pressure this high, with symptoms or around pregnancy, can damage the brain or heart within
    hours.

    Fires above {systolic} or {diastolic} with chest pain, breathlessness, or a neurological or
    visual symptom recorded within a day; and at {obstetric_systolic} or {obstetric_diastolic} or
    more in pregnancy or within 6 weeks of delivery. With such a pressure and an unanswered message
    that names no such symptom, it cannot tell.
    """
    if obstetric := pregnancy(chart) or recent_delivery(chart):
        high = unresolved_pressure(chart, obstetric_systolic, obstetric_diastolic, inclusive=True)
        if high and high.high.day >= days(280).before(chart.today):
            step = assess("Tell the obstetric team")
            return _emergency(high, "in or just after pregnancy", obstetric, step)
    if chart.is_child:
        raise Excluded("Children are not covered")
    pressure = unresolved_pressure(chart, systolic, diastolic)
    if not pressure:
        return CLEAR
    if found := _symptom(chart, pressure):
        step = assess("Arrange emergency evaluation; they should not drive themselves")
        return _emergency(pressure, f"with {found[1].lower()}", found[0], step)
    require_no_unread_message(chart)
    return CLEAR


def _symptom(chart: Snapshot, pressure: Pressure) -> tuple[Fact, str] | None:
    recorded = [
        *((each, each.what) for each in chart.coded(CODE.organ_damage_symptom, Problem)),
        *((each, each.answer) for each in chart.every(Result) if each.answer),
        *((visit, reason) for visit in chart.every(Visit) for reason in visit.reasons),
    ]
    for fact, what in recorded:
        within_a_day = abs((fact.when.day - pressure.high.day).days) <= 1
        if within_a_day and CODE.organ_damage_symptom in sets_of(what):
            return fact, what.name or CODE.organ_damage_symptom.name
    if mentions(pressure.high.result.note, CODE.organ_damage_symptom):
        return pressure.high.result, "symptoms noted at the time"
    for message in chart.every(Message):
        within_a_day = (
            message.from_patient and abs((message.when.day - pressure.high.day).days) <= 1
        )
        if within_a_day and mentions(message.text, CODE.organ_damage_symptom):
            return message, "symptoms in their message"
    return None


def _emergency(pressure: Pressure, circumstance: str, cause: Fact, step: Step) -> Concern:
    return fired(
        f"{pressure} {circumstance}",
        evidence=[pressure.systolic, pressure.diastolic, cause],
        steps=[call("send to the emergency department", when="now"), step],
        trend=pressure.high,
        severity=1,
        since=pressure.high.day,
        urgent_for=days(14),
    )
