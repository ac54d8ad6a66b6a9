"""Screening for the complications of diabetes and of its treatment."""

import re

from engine.dates import months, years
from engine.facts import Concept, Fact, Procedure, Report, Result, Sex
from engine.findings.evidence import Citable
from engine.findings.steps import Role, assess, order, refer
from engine.medicines import Move
from engine.rules import (
    CLEAR,
    ROUTINE,
    Answer,
    Concern,
    Excluded,
    Snapshot,
    Unknown,
    each,
    fired,
    rule,
)
from engine.rules.circumstances import exclude, exclude_dialysis, onset
from engine.rules.diabetes import sources
from engine.rules.diabetes.kinds import a1c_goal, diabetes_long_enough
from engine.rules.history import documented
from engine.terminology import CODE, DRUG, LAB, Analyte
from engine.terminology.codes import sets_of

_NO_RETINOPATHY = re.compile(
    r"\b(?:no|without|negative for) (?:(?:apparent|evidence|signs?|of|diabetic) )*retinopathy"
    r"|^(?:normal|negative)\W*$"
)
_SOME_RETINOPATHY = re.compile(r"\b(?:mild|moderate|severe|proliferative|n?pdr)\b")


@rule(
    "dm-kidney-screen",
    "Diabetic kidney screen overdue",
    tier=ROUTINE,
    source=sources.SCHEDULE,
    severity=0.4,
)
def kidney_screen(chart: Snapshot, *, every_months: float = 12) -> Answer:
    """Diabetic kidney disease is silent, and treatable when found early.

    Fires in type 2 diabetes, or type 1 of 5 years or more, with no eGFR or no urine
    albumin/creatinine ratio in {every_months} months. Not on dialysis.
    """
    diabetes = diabetes_long_enough(chart)
    if not diabetes:
        return CLEAR
    interval = months(every_months)

    def overdue(test: Analyte) -> Concern | None:
        if chart.latest(test, interval):
            return CLEAR
        exclude_dialysis(chart)
        last = chart.latest(test)
        return fired(
            f"Diabetes with no {test.name} {f'since {last.when}' if last else 'on record'}",
            evidence=[diabetes, last],
            searched=f"Looked for a result in the last {interval}",
            sought=[test],
            back_to=interval.before(chart.today),
            steps=[order(CODE.basic_metabolic_panel if test is LAB.egfr else test)],
            part=test.key,
        )

    return each(chart, lambda: overdue(LAB.egfr), lambda: overdue(LAB.uacr))


@rule("dm-eye-exam", "Diabetic eye exam overdue", tier=ROUTINE, source=sources.EYES, severity=0.4)
def eye_exam(chart: Snapshot, *, every_months: float = 12, if_normal_months: float = 24) -> Answer:
    """Retinopathy has no symptoms until sight is lost, and early treatment prevents that.

    Fires in type 2 diabetes, or type 1 of 5 years or more, with no retinal exam in {every_months}
    months, or in {if_normal_months} if the last showed no retinopathy and a recent A1c is at goal.
    Not when neither eye perceives light.
    """
    diabetes = diabetes_long_enough(chart)
    interval = months(every_months)
    if not diabetes or documented(chart, CODE.retinal_exam, interval):
        return CLEAR
    last = documented(chart, CODE.retinal_exam)
    if last and _showed_no_retinopathy(chart, last) and _at_goal(chart):
        interval = months(if_normal_months)
        if documented(chart, CODE.retinal_exam, interval):
            return CLEAR
    exclude(chart, CODE.total_blindness)
    return fired(
        f"Diabetes with no eye exam {f'since {last.when}' if last else 'on record'}",
        evidence=[diabetes, last, chart.has(CODE.diabetic_retinopathy)],
        searched=f"Looked for a retinal exam in the last {interval}",
        back_to=interval.before(chart.today),
        steps=[
            assess("Ask about an outside eye exam, and request its report", owner=Role.NURSE),
            refer(CODE.retinal_exam, "if there has been none"),
        ],
        since=interval.after(last.when.day) if last else onset(diabetes),
    )


def _at_goal(chart: Snapshot) -> bool:
    a1c = chart.latest(LAB.a1c, years(1))
    return a1c is not None and a1c.at_most(a1c_goal(chart))


def _showed_no_retinopathy(chart: Snapshot, exam: Fact) -> bool:
    """Each eye may have a record of its own, and all that give a finding must be normal."""
    said = [
        *((each, each.answer) for each in chart.coded(CODE.retinal_exam, Result)),
        *((each, each.conclusion) for each in chart.coded(CODE.retinal_exam, Report)),
        *((each, each.outcome) for each in chart.coded(CODE.retinal_exam, Procedure)),
    ]
    findings = [
        _is_normal(finding or record.what)
        for record, finding in said
        if record.when.day == exam.when.day and (finding or _is_normal(record.what))
    ]
    return bool(findings) and all(findings) and not chart.has(CODE.diabetic_retinopathy)


def _is_normal(finding: Concept) -> bool:
    if CODE.retinal_exam_without_retinopathy in sets_of(finding):
        return True
    text = str(finding).lower()
    return bool(_NO_RETINOPATHY.search(text)) and not _SOME_RETINOPATHY.search(text)


@rule(
    "dm-foot-exam",
    "Diabetic foot exam overdue",
    tier=ROUTINE,
    source=sources.SCHEDULE,
    severity=0.3,
)
def foot_exam(chart: Snapshot, *, every_months: float = 12) -> Answer:
    """A foot that has lost its feeling or its pulses can ulcerate unnoticed.

    Fires in diabetes with no foot exam in {every_months} months. Not after amputation of both feet.
    """
    diabetes = chart.has(CODE.diabetes)
    if not diabetes or chart.done(CODE.foot_exam, months(every_months)):
        return CLEAR
    if chart.had(CODE.right_foot_absent) and chart.had(CODE.left_foot_absent):
        raise Excluded("Both feet have been amputated")
    last = chart.done(CODE.foot_exam)
    return fired(
        f"Diabetes with no foot exam {f'since {last.when}' if last else 'on record'}",
        evidence=[diabetes, last],
        searched=f"Looked for a foot exam in the last {months(every_months)}",
        sought=[CODE.foot_exam],
        back_to=months(every_months).before(chart.today),
        steps=[assess("Examine the feet at the next visit: skin, monofilament and pulses")],
        since=months(every_months).after(last.when.day) if last else onset(diabetes),
    )


@rule(
    "dm-metformin-b12",
    "Vitamin B12 check on metformin",
    tier=ROUTINE,
    source=sources.B12,
    severity=0.3,
)
def metformin_b12(chart: Snapshot, *, after_years: float = 4, every_months: float = 24) -> Answer:
    """Metformin lowers vitamin B12, and the neuropathy that follows is mistaken for diabetic.

    Fires after {after_years} years of metformin, or at any time with anemia or neuropathy, with no
    B12 level in {every_months} months. Not when taking B12.
    """
    metformin = chart.taking(DRUG.metformin)
    if not metformin or chart.latest(LAB.b12, months(every_months)):
        return CLEAR
    starts = [change for change in chart.changes(DRUG.metformin) if change.move is Move.STARTED]
    first = starts[-1].medicine.prescription if starts else None
    neuropathy, anemia = chart.has(CODE.peripheral_neuropathy), _anemia(chart)
    if neuropathy or anemia:
        reason = f"On metformin with {'neuropathy' if neuropathy else 'anemia'}"
    elif first is None:
        raise Unknown("The date on which metformin was started is not recorded")
    elif first.when.day <= years(after_years).before(chart.today):
        reason = f"On metformin since {first.when.day.year}"
    else:
        return CLEAR
    if chart.taking(DRUG.vitamin_b12):
        raise Excluded("Takes vitamin B12")
    last = chart.latest(LAB.b12)
    return fired(
        f"{reason}, and no B12 level {f'since {last.when}' if last else 'on record'}",
        evidence=[metformin, neuropathy, anemia, last],
        searched=f"Looked for a B12 level in the last {months(every_months)}",
        back_to=months(every_months).before(chart.today),
        steps=[order(LAB.b12)],
    )


def _anemia(chart: Snapshot) -> Citable | None:
    """A recent hemoglobin outweighs the problem list."""
    hemoglobin = chart.latest(LAB.hemoglobin, years(1))
    if not hemoglobin:
        return chart.has(CODE.unexplained_anemia)
    return hemoglobin if hemoglobin.below(13 if chart.patient.sex is Sex.MALE else 12) else None
