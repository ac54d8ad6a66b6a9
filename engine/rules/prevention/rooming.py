"""What is asked at a visit: tobacco, blood pressure, mood, alcohol and falls."""

import re
from functools import partial

from engine.dates import Span, months
from engine.facts import Fact, Procedure
from engine.findings.steps import Role, assess, record, start
from engine.rules import (
    CLEAR,
    ROUTINE,
    Answer,
    Checked,
    Concern,
    Snapshot,
    Source,
    Unknown,
    each,
    fired,
    rule,
)
from engine.rules.circumstances import exclude, pregnancy
from engine.rules.prevention.due import due, names, only_ages
from engine.rules.prevention.smoking import smoking
from engine.snapshot.inquiry import ADULT_AGE
from engine.terminology import CODE, DRUG, LAB, CodeSet

_ONLY_FOR_QUITTING = DRUG.varenicline | DRUG.nicotine
_FOR_TOBACCO = re.compile("smok|tobacco|nicotine|zyban|icd10:F17", re.I)

_HOW_TO_ASK = {
    CODE.depression_screen: "Give the PHQ-2 at the next visit",
    CODE.alcohol_screen: "Give the AUDIT-C at the next visit",
    CODE.falls_screen: "Ask about falls and unsteadiness at the next visit",
}


@rule(
    "prev-tobacco",
    "Help to quit tobacco due",
    tier=ROUTINE,
    source=Source(
        "USPSTF 2021 tobacco cessation in adults",
        Checked.PRIMARY,
        "http://www.uspreventiveservicestaskforce.org/Page/Document/ClinicalSummaryFinal/tobacco-use-in-adults-and-pregnant-women-counseling-and-interventions1",
    ),
    severity=0.5,
)
def tobacco(chart: Snapshot, *, every_months: float = 12) -> Answer:
    """Quitting adds years of life at any age, and counseling with medication works best.

    Fires for current tobacco use with no counseling or stop-smoking drug in {every_months} months,
    an interval that is the practice's own. Bupropion counts only if prescribed for tobacco. In
    pregnancy the step is counseling alone.
    """
    status = smoking(chart)
    smokes = status.fact if status and status.current else None
    use = smokes or chart.has(CODE.smokeless_tobacco)
    if not use:
        if not status:
            raise Unknown("Smoking status is not recorded")
        return CLEAR
    interval = months(every_months)
    if _was_counseled(chart, interval) or _was_prescribed_for(chart, interval):
        return CLEAR
    return fired(
        f"{'Smokes' if smokes else 'Uses tobacco'}, with no help to quit recorded in {interval}",
        evidence=[use, expecting := pregnancy(chart), chart.had(CODE.cessation_counseling)],
        steps=[
            assess("Advise quitting, and offer counseling or the quitline (1-800-QUIT-NOW)"),
            None
            if expecting
            else start(DRUG.varenicline, DRUG.nicotine, detail="if they are willing to try"),
        ],
        searched=f"Looked for counseling or a stop-smoking drug in the last {interval}",
        sought=[CODE.cessation_counseling],
        back_to=interval.before(chart.today),
    )


def _was_counseled(chart: Snapshot, within: Span) -> bool:
    cutoff = within.before(chart.today)
    return bool(chart.had(CODE.cessation_counseling, within)) or any(
        done.when.day >= cutoff and names(done, CODE.cessation_counseling)
        for done in chart.every(Procedure)
    )


def _was_prescribed_for(chart: Snapshot, within: Span) -> bool:
    if chart.prescribed(_ONLY_FOR_QUITTING, within):
        return True
    bupropion = chart.prescribed(DRUG.bupropion, within)
    if not bupropion:
        return False
    written = bupropion.prescription
    reasons = (
        text for each in (written.what, *written.reasons) for text in each.codes + each.names
    )
    return any(map(_FOR_TOBACCO.search, (written.sig, *reasons)))


@rule(
    "prev-rooming-screens",
    "Routine screens due",
    tier=ROUTINE,
    source=Source("USPSTF topics, at intervals that the practice sets", Checked.POLICY),
    severity=0.15,
)
def rooming_screens(
    chart: Snapshot, *, every_months: float = 12, falls_from_age: float = 65
) -> Answer:
    """High blood pressure, depression, heavy drinking and falls are missed unless someone checks.

    Fires for each of blood pressure, depression and alcohol not screened in {every_months} months,
    and for falls from age {falls_from_age}. Not for a condition that is already diagnosed.
    """
    interval = months(every_months)
    ask = partial(_questionnaire, chart, interval)
    return each(
        chart,
        partial(_blood_pressure, chart, interval),
        partial(ask, CODE.depression_screen, ADULT_AGE, CODE.depressive_disorder),
        partial(ask, CODE.alcohol_screen, ADULT_AGE, CODE.alcohol_use_disorder),
        partial(ask, CODE.falls_screen, falls_from_age),
    )


def _blood_pressure(chart: Snapshot, interval: Span) -> Concern | None:
    last = chart.latest(LAB.systolic)
    if last and last.day >= interval.before(chart.today):
        return CLEAR
    exclude(chart, CODE.hypertension)
    step, taken = "Measure blood pressure at the next visit", last.result if last else None
    return _screen(chart, "blood pressure check", step, taken, interval, ADULT_AGE)


def _questionnaire(
    chart: Snapshot, interval: Span, screen: CodeSet, from_age: float, *diagnosed: CodeSet
) -> Concern | None:
    only_ages(chart, from_age)
    if chart.done(screen, interval):
        return CLEAR
    if screen is CODE.depression_screen and chart.latest(LAB.phq9_self_harm, interval):
        return CLEAR
    exclude(chart, *diagnosed)
    last = chart.done(screen)
    return _screen(chart, screen.name, _HOW_TO_ASK[screen], last, interval, from_age, screen)


def _screen(
    chart: Snapshot,
    name: str,
    step: str,
    last: Fact | None,
    interval: Span,
    from_age: float,
    *sought: CodeSet,
) -> Concern:
    return due(
        chart,
        name,
        record(step, owner=Role.NURSE),
        searched=f"Looked for any {name} in the last {interval}",
        sought=sought,
        from_age=from_age,
        last=last,
        lasts=interval,
        part=name.replace(" ", "_"),
    )
