"""Screening for disease other than cancer."""

import re
from functools import partial

from engine.dates import months, years
from engine.facts import Fact, Result, Sex
from engine.findings.steps import order, remind
from engine.rules import (
    CLEAR,
    ROUTINE,
    Answer,
    Checked,
    Concern,
    Excluded,
    Snapshot,
    Source,
    Unknown,
    each,
    rule,
)
from engine.rules.circumstances import exclude, exclude_history, exclude_pregnancy
from engine.rules.prevention.cancer import VANDERBILT
from engine.rules.prevention.due import due, only, only_ages
from engine.rules.prevention.measures import body_mass_index
from engine.rules.prevention.smoking import smoking
from engine.snapshot.inquiry import ADULT_AGE
from engine.terminology import CODE, DRUG, LAB, CodeSet

_ASIAN = re.compile(r"2028-9|\b(?:asian|chinese|filipino|japanese|korean|vietnamese)\b", re.I)
_NOT_ACTIVE = re.compile(r"\b(?:no|not|never|false|denies|abstinent|inactive)\b", re.I)
_ACTIVE = re.compile(r"\b(?:yes|true|active)\b", re.I)


@rule(
    "prev-aaa",
    "Aortic aneurysm screening due",
    tier=ROUTINE,
    source=Source("USPSTF 2019 abdominal aortic aneurysm screening", Checked.SECONDARY, VANDERBILT),
    severity=0.35,
)
def aortic_aneurysm(
    chart: Snapshot, *, from_age: float = 65, to_age: float = 75, scan_years: float = 10
) -> Answer:
    """An aortic aneurysm is silent until it ruptures, and one ultrasound finds it.

    Fires for a man aged {from_age} to {to_age} who has ever smoked, with no aortic ultrasound ever
    and no abdominal CT or MRI in {scan_years} years. Not with a known aneurysm or repair.
    """
    only(chart, Sex.MALE, from_age, to_age)
    if chart.done(CODE.aortic_ultrasound) or chart.done(CODE.abdominal_scan, years(scan_years)):
        return CLEAR
    status = smoking(chart)
    if status and not status.ever:
        return CLEAR
    exclude_history(chart, CODE.aortic_aneurysm)
    if not status:
        raise Unknown("Smoking status is not recorded")
    return due(
        chart,
        "One-time aortic aneurysm screening",
        order(CODE.aortic_ultrasound),
        remind("a one-time ultrasound of the aorta, the main artery in your abdomen"),
        searched="Looked for an aortic ultrasound at any time, and an abdominal CT or MRI in "
        f"{years(scan_years)}",
        from_age=from_age,
        reason="smokes" if status.current else "used to smoke",
        because=[status.history],
    )


@rule(
    "prev-osteoporosis",
    "Bone density scan due",
    tier=ROUTINE,
    source=Source("USPSTF 2025 osteoporosis screening", Checked.SECONDARY, VANDERBILT),
    severity=0.3,
)
def osteoporosis(chart: Snapshot, *, from_age: float = 65) -> Answer:
    """Osteoporosis shows no sign before a fracture, and treating it prevents fractures.

    Fires for a woman of {from_age} or more who has never had a bone density scan. Not when
    osteoporosis is already diagnosed or treated.
    """
    only(chart, Sex.FEMALE, from_age)
    if chart.done(CODE.bone_density):
        return CLEAR
    exclude_history(chart, CODE.osteoporosis)
    if treatment := chart.taking(DRUG.osteoporosis_drug):
        raise Excluded(f"Takes {treatment}")
    return due(
        chart,
        "Bone density scan",
        order(CODE.bone_density),
        remind("a bone density scan"),
        searched="Looked for a bone density scan at any time",
        from_age=from_age,
    )


@rule(
    "prev-diabetes-screen",
    "Diabetes screening due",
    tier=ROUTINE,
    source=Source(
        "USPSTF 2021 screening for prediabetes and type 2 diabetes",
        Checked.PARTLY,
        "https://www.ajmc.com/view/uspstf-lowers-recommended-t2d-prediabetes-screening-age-to-35-years",
    ),
    severity=0.3,
)
def diabetes(
    chart: Snapshot,
    *,
    from_age: float = 35,
    to_age: float = 70,
    bmi: float = 25,
    asian_bmi: float = 23,
    every_years: float = 3,
) -> Answer:
    """Diabetes does harm for years before it causes symptoms, and prediabetes can be reversed.

    Fires from age {from_age} to {to_age} at a BMI of {bmi} or more ({asian_bmi} if Asian) with no
    A1c or fasting glucose in {every_years} years. The BMI must be from those years too. Not with
    diabetes, nor in pregnancy.
    """
    only_ages(chart, from_age, to_age)
    interval = years(every_years)
    if chart.latest(LAB.a1c, interval) or chart.latest(LAB.fasting_glucose, interval):
        return CLEAR
    size, race = body_mass_index(chart, interval), chart.patient.race
    asian = any(map(_ASIAN.search, race.codes + race.names))
    if size and size.below(asian_bmi if asian else bmi):
        return CLEAR
    exclude(chart, CODE.diabetes)
    exclude_pregnancy(chart)
    if not size:
        raise Unknown(f"No BMI in the last {interval}")
    tests = filter(None, [chart.latest(LAB.a1c), chart.latest(LAB.fasting_glucose)])
    return due(
        chart,
        "Diabetes screening",
        order(LAB.a1c),
        remind("a blood test for diabetes"),
        searched=f"Looked for an A1c or fasting glucose in the last {interval}",
        from_age=from_age,
        last=max((test.result for test in tests), key=lambda test: test.when, default=None),
        lasts=interval,
        reason=str(size),
        because=[size],
    )


@rule(
    "prev-hcv-hiv",
    "Hepatitis C or HIV screening due",
    tier=ROUTINE,
    source=Source(
        "USPSTF 2020 hepatitis C and 2019 HIV screening",
        Checked.PARTLY,
        "http://www.uspreventiveservicestaskforce.org/Page/Document/RecommendationStatementFinal/hepatitis-c-screening",
    ),
    severity=0.2,
)
def hepatitis_c_and_hiv(
    chart: Snapshot, *, hepatitis_c_to_age: float = 79, hiv_to_age: float = 65
) -> Answer:
    """Both infections can be silent for years. Hepatitis C is curable, and HIV is treatable.

    Fires for an adult never tested for hepatitis C, up to age {hepatitis_c_to_age}, or for HIV, up
    to age {hiv_to_age}. Not with known infection. No message goes to the patient.
    """
    return each(
        chart,
        partial(_once, chart, CODE.hepatitis_c, CODE.hepatitis_c_test, hepatitis_c_to_age),
        partial(_once, chart, CODE.hiv, CODE.hiv_test, hiv_to_age),
    )


def _once(chart: Snapshot, infection: CodeSet, test: CodeSet, to_age: float) -> Concern | None:
    only_ages(chart, ADULT_AGE, to_age)
    if chart.done(test):
        return CLEAR
    exclude_history(chart, infection)
    return due(
        chart,
        f"One-time {infection.name} screening",
        order(test, "with the next blood draw, unless they decline"),
        searched=f"Looked for any {infection.name} test at any time",
        from_age=ADULT_AGE,
        part=infection.key,
    )


@rule(
    "prev-chlamydia",
    "Chlamydia screening due",
    tier=ROUTINE,
    source=Source("USPSTF 2021 chlamydia and gonorrhea screening", Checked.PARTLY, VANDERBILT),
    severity=0.3,
)
def chlamydia(chart: Snapshot, *, to_age: float = 24, every_months: float = 12) -> Answer:
    """Chlamydia and gonorrhea usually cause no symptoms, and untreated they threaten fertility.

    Fires for a sexually active woman aged {to_age} or less with no test in {every_months} months.
    Without a recorded answer, contraception, a pregnancy or an earlier infection stands for sexual
    activity. It is offered in private: no message goes to the portal or to a proxy.
    """
    only(chart, Sex.FEMALE, ADULT_AGE, to_age)
    interval = months(every_months)
    if chart.done(CODE.chlamydia_test, interval):
        return CLEAR
    asked = chart.done(CODE.sexual_activity, interval)
    if isinstance(asked, Result) and _NOT_ACTIVE.search(str(asked.answer)):
        return CLEAR
    return due(
        chart,
        "Chlamydia and gonorrhea screening",
        order(CODE.chlamydia_test, "offer it in private, not by portal or through a proxy"),
        searched=f"Looked for a chlamydia test in the last {interval}",
        from_age=ADULT_AGE,
        last=chart.done(CODE.chlamydia_test),
        lasts=interval,
        because=[_sign_of_sexual_activity(chart)],
    )


def _sign_of_sexual_activity(chart: Snapshot) -> Fact:
    for asked in reversed(chart.coded(CODE.sexual_activity, Result)):
        if _ACTIVE.search(str(asked.answer)) and not _NOT_ACTIVE.search(str(asked.answer)):
            return asked
    if sign := chart.had(CODE.sexually_active):
        return sign
    if pill := chart.taking(DRUG.contraceptive) or chart.prescribed(DRUG.contraceptive, years(3)):
        return pill.prescription
    raise Unknown("Sexual activity is not recorded")
