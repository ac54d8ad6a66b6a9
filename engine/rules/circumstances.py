"""States of a patient that rules in several specialties must respect."""

import re
from datetime import date

from engine.dates import days, months
from engine.facts import Fact, Message, Order, Problem, Result, Visit
from engine.findings.verdicts import Excluded
from engine.readings import Reading, is_later
from engine.rules.results import is_positive
from engine.snapshot import Snapshot
from engine.terminology import CODE, LAB, CodeSet
from engine.terminology.codes import sets_of

_LONGEST_PREGNANCY = months(10)
_TERM_WEEK, _LAST_WEEK = 42, 44
_OF_A_BIRTH = re.compile("birth|deliver", re.IGNORECASE)
_YES = {"snomed:373066001", "loinc:la33-6", "yes"}
_POSITIVE_HCG = 25  # mIU/mL
# After menopause the pituitary makes a little hCG.
_OLDEST_BY_TEST = 50


def exclude(chart: Snapshot, *conditions: CodeSet) -> None:
    """Ends the rule if the patient has any of these diagnoses now."""
    for condition in conditions:
        if chart.has(condition):
            raise Excluded(f"Has {condition.name}")


def exclude_history(chart: Snapshot, *events: CodeSet) -> None:
    """Ends the rule if the patient has ever had any of these."""
    for event in events:
        if chart.had(event):
            raise Excluded(f"History of {event.name}")


def hospice(chart: Snapshot) -> Fact | None:
    return chart.has(CODE.hospice) or chart.had(CODE.hospice, within=months(12))


def may_be_in_hospice(chart: Snapshot) -> bool:
    """Enough to hold back a reminder, though not to turn off a rule."""
    lately = months(12).before(chart.today)
    return any(
        (isinstance(each, Visit) and each.ongoing)
        or (_is_asked_for_or_affirmed(each) and each.when.last_day >= lately)
        for each in chart.mentions(CODE.hospice)
    )


def _is_asked_for_or_affirmed(fact: Fact) -> bool:
    if isinstance(fact, Result):
        return not _YES.isdisjoint(map(str.lower, (*fact.answer.codes, *fact.answer.names)))
    return isinstance(fact, Order) and fact.open


def may_have_died(chart: Snapshot) -> bool:
    """Something other than their own details says so, or those give a day yet to come.

    It holds back reminders and turns off no safety rule: overlooking the living is worse.
    """
    return chart.patient.died is not None or bool(chart.mentions(CODE.death))


def exclude_hospice(chart: Snapshot) -> None:
    if hospice(chart):
        raise Excluded("In hospice care")


def frailty(chart: Snapshot) -> Fact | None:
    return chart.has(CODE.frailty) or chart.has(CODE.dementia)


def exclude_limited_life_expectancy(chart: Snapshot) -> None:
    """Cancer screening no longer helps someone of 66 or more who is frail and seriously ill."""
    if chart.age >= 66 and chart.has(CODE.frailty) and chart.has(CODE.advanced_illness):
        raise Excluded("Frailty with advanced illness")


def dialysis(chart: Snapshot) -> Fact | None:
    return chart.has(CODE.dialysis) or chart.had(CODE.dialysis, within=months(3))


def exclude_dialysis(chart: Snapshot) -> None:
    if dialysis(chart):
        raise Excluded("On dialysis")


def pregnancy(chart: Snapshot) -> Fact | None:
    """The earliest record of a pregnancy that is recent and has not been seen to end.

    Without a diagnosis, a gestational age or a positive test will do.
    """
    if chart.patient.sex == "male" or not 9 <= (chart.known_age or 30) <= 60:
        return None
    cutoff = _LONGEST_PREGNANCY.before(chart.today)
    records: list[Fact] = [p for p in chart.coded(CODE.pregnancy, Problem) if chart.continues(p)]
    statuses = chart.coded(CODE.pregnancy_status, Result)
    if statuses and CODE.pregnancy in sets_of(statuses[-1].answer):
        records.append(statuses[-1])
    # One that would now be past term says nothing of today.
    records += [age for age, weeks in _measured_weeks(chart) if weeks <= _TERM_WEEK]
    current = [each for each in records if not each.when or each.when.last_day >= cutoff]
    ended = chart.had(CODE.pregnancy_end, within=_LONGEST_PREGNANCY) if current else None
    if ended:
        current = [each for each in current if is_later(each.when, ended.when)]
    record = current[0] if current else _positive_test(chart)
    chart.seen += [record] if record else []
    return record


def _positive_test(chart: Snapshot) -> Fact | None:
    """The first weeks, when drugs do most harm, come before any diagnosis is entered."""
    if (chart.known_age or 0) > _OLDEST_BY_TEST:
        return None
    tests = chart.coded(CODE.pregnancy_test, Result)
    if not tests or tests[-1].when.day < months(3).before(chart.today):
        return None
    ended = chart.had(CODE.pregnancy_end, within=months(4))
    return tests[-1] if is_positive(tests[-1], _POSITIVE_HCG) and not ended else None


def exclude_pregnancy(chart: Snapshot) -> None:
    if pregnancy(chart):
        raise Excluded("Pregnant")


def weeks_pregnant(chart: Snapshot, record: Fact) -> tuple[float, float]:
    """The least and most that it could be. A record may be dated at conception or at booking."""
    named: list[tuple[Fact, float]] = [
        (problem, weeks + _weeks_since(chart, problem))
        for problem in chart.coded(CODE.pregnancy, Problem)
        for weeks in _weeks_named(problem)
    ]
    for fact, weeks in reversed(named + _measured_weeks(chart)):
        if fact.when and fact.when.day >= record.when.day and weeks <= _LAST_WEEK:
            return weeks, weeks
    since = _weeks_since(chart, record)
    if any(p.when.day >= record.when.day for p in chart.coded(CODE.third_trimester, Problem)):
        return (max(28, since) if record.when else 28), _TERM_WEEK
    return (since, since + 8) if record.when else (0, _TERM_WEEK)


def _measured_weeks(chart: Snapshot) -> list[tuple[Fact, float]]:
    """Each recorded gestational age, with the weeks that it comes to today."""
    return [
        (age, age.value / per_week + _weeks_since(chart, age))
        for age in chart.coded(CODE.gestational_age, Result)
        if not _OF_A_BIRTH.search(str(age.what))
        if age.value and (per_week := {"w": 1, "d": 7}.get(age.unit[:1].lower()))
    ]


def _weeks_since(chart: Snapshot, fact: Fact) -> float:
    return (chart.today - fact.when.day).days / 7


def _weeks_named(problem: Problem) -> list[int]:
    codes = (code.replace(".", "").removeprefix("icd10:Z3A") for code in problem.what.codes)
    return [int(code) for code in codes if code.isdigit() and int(code) >= 8]


def recent_delivery(chart: Snapshot) -> Fact | None:
    if chart.patient.sex == "male":
        return None
    return chart.had(CODE.delivery, within=days(42))


def diastolic_with(chart: Snapshot, systolic: Reading) -> Reading | None:
    return _taken_with(chart.series(LAB.diastolic), systolic)


def systolic_with(chart: Snapshot, diastolic: Reading) -> Reading | None:
    return _taken_with(chart.series(LAB.systolic), diastolic)


def _taken_with(series: list[Reading], reading: Reading) -> Reading | None:
    same_day = [each for each in series if each.day == reading.day]
    return min(
        same_day,
        key=lambda each: (
            each.result.source != reading.result.source,
            abs(each.when.instant - reading.when.instant),
        ),
        default=None,
    )


def unanswered_messages(chart: Snapshot) -> list[Message]:
    """From the patient, with no reply to them and no later visit."""
    messages = chart.every(Message)
    if not messages:
        return []
    replies = [each for each in messages if not each.from_patient]
    answered = {source for reply in replies for source in reply.replies_to}
    contacts: list[Fact] = [*(r for r in replies if not r.replies_to), *chart.every(Visit)]
    return [
        message
        for message in messages
        if message.from_patient
        and message.source not in answered
        and not (message.when and any(is_later(each.when, message.when) for each in contacts))
    ]


def onset(fact: Fact) -> date:
    """The latest day on which it could have begun; an undated one counts as long-standing."""
    return fact.when.last_day if fact.when else date.min
