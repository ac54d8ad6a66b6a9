from datetime import timedelta

from tests.engine.rules.cardiovascular.people import (
    CORONARY,
    DIABETES,
    FAILURE,
    HYPERTENSION,
    PREGNANT,
    UNRECOGNIZED,
    daily,
    risk_factors,
)
from tests.support.charts import (
    ROUTINE,
    SOON,
    TODAY,
    URGENT,
    clear,
    diagnosis,
    excluded,
    fires,
    goal,
    lab,
    message,
    person,
    pressure,
    procedure,
    table,
    unknown,
    verdict,
    visit,
)


def twice(systolic, diastolic):
    return [*pressure(systolic, diastolic, ago=60), *pressure(systolic, diastolic, ago=5)]


LISINOPRIL, AMLODIPINE = daily("lisinopril 40 mg"), daily("amlodipine 10 mg")
THREE = [LISINOPRIL, AMLODIPINE, daily("chlorthalidone 25 mg")]
FOUR = [*THREE, daily("carvedilol 25 mg")]
HIGH = [HYPERTENSION, *twice(146, 84)]
HOME = pressure(122, 74, ago=70, note="home reading")
FALL = diagnosis("icd10:W19.XXXA", ago=3)

CASES = {
    "cv-bp-uncontrolled": [
        excluded("low when noted standing", HIGH, pressure(98, 80, ago=200, note="Standing")),
        fires("long-standing", HIGH, pressure(98, 80, ago=200, note="long-standing hypertension")),
        fires("130", HYPERTENSION, twice(130, 70), tier=ROUTINE, says="130/70", step="start"),
        fires("80", HYPERTENSION, twice(120, 80)),
        fires("160", HYPERTENSION, twice(160, 80), tier=SOON),
        fires("room to raise", HIGH, daily("lisinopril 10 mg"), step="raise lisinopril"),
        fires("full dose", HIGH, LISINOPRIL, step="start a dihydropyridine", never="ACE"),
        fires(
            "high potassium", HIGH, daily("lisinopril 10 mg"), lab("potassium", 5.3), never="raise"
        ),
        fires("low sodium", HIGH, LISINOPRIL, lab("sodium", 131), never="thiazide"),
        fires("angioedema", HIGH, diagnosis("icd10:T78.3"), step="ARB", never="ACE"),
        fires("resistant", HIGH, THREE, step="start spironolactone"),
        fires("resistant, eGFR 35", HIGH, THREE, lab("egfr", 35), step="secondary", never="start"),
        fires("one very high day", HYPERTENSION, pressure(170, 95), step="recheck", never="start"),
        fires(
            "latest at goal",
            HYPERTENSION,
            pressure(150, 90, ago=60),
            pressure(124, 76),
            never="start",
        ),
        fires(
            "unmeasured since a change",
            HYPERTENSION,
            pressure(150, 90, ago=90),
            pressure(150, 90, ago=60),
            daily("amlodipine 5 mg", ago=60),
            never="raise",
        ),
        fires(
            "newly diagnosed and mild",
            diagnosis("icd10:I10", ago=5),
            twice(134, 82),
            step="diet",
            never="start",
        ),
        fires("above a personal goal", HIGH, goal("systolic", high=140), says="140/90"),
        clear("129/79", HYPERTENSION, twice(129, 79)),
        clear("no diagnosis", twice(150, 90)),
        clear("changed 30 days ago", HIGH, daily("amlodipine 5 mg", ago=30)),
        clear(
            "treatment worked",
            HYPERTENSION,
            pressure(160, 95, ago=60),
            daily("amlodipine 5 mg", ago=60),
            pressure(124, 76),
        ),
        clear(
            "high only in hospital", HYPERTENSION, twice(120, 70), pressure(190, 99, hospital=True)
        ),
        excluded("personal goal", HIGH, goal("systolic", high=150), says="personal"),
        excluded("normal at home", HIGH, HOME, says="home"),
        excluded("pregnant", HIGH, PREGNANT),
        excluded("orthostatic", HIGH, diagnosis("icd10:I95.1"), says="orthostatic"),
        excluded("falls 20 on standing", HIGH, lab("standing_systolic", 126, ago=5)),
        fires("falls 19 on standing", HIGH, lab("standing_systolic", 127, ago=5)),
        unknown("no recent reading", HYPERTENSION, pressure(150, 90, ago=400)),
        unknown("one reading", HYPERTENSION, pressure(142, 85)),
        unknown("no diastolic", HYPERTENSION, lab("systolic", 120), says="diastolic"),
    ],
    "cv-bp-undiagnosed": [
        fires("140", twice(140, 80), step="home"),
        fires("90", twice(130, 90)),
        clear("139/89", twice(139, 89)),
        clear("diagnosed", HIGH),
        clear("latest is lower", twice(150, 90), pressure(128, 78, ago=1)),
        clear("one day", pressure(150, 90), pressure(152, 92)),
        clear("other is too old", pressure(150, 90, ago=400), pressure(150, 90)),
        clear("other was in hospital", pressure(150, 90, ago=40, hospital=True), pressure(150, 90)),
        excluded("in pain", twice(150, 90), visit(5, reason="Sprain of ankle"), says="pain"),
        excluded("white coat", twice(150, 90), diagnosis("White coat hypertension")),
        excluded("normal at home", twice(150, 90), HOME),
        excluded("never measured"),
        unknown("diagnoses unread", twice(150, 90), lacks=["Problem"]),
    ],
    "cv-bp-stage1-high-risk": [
        fires("diabetes", twice(130, 70), DIABETES, says="diabetes", step="start"),
        fires("kidney disease", twice(120, 80), diagnosis("icd10:N18.31")),
        fires("coronary disease", twice(139, 89), CORONARY),
        fires("by risk", twice(135, 82), risk_factors(68), says="10-year"),
        clear("low risk", twice(135, 82), risk_factors(40)),
        clear("129/79", twice(129, 79), DIABETES),
        clear("stage 2", twice(140, 80), DIABETES),
        clear("treated", twice(135, 82), DIABETES, AMLODIPINE),
        excluded("pregnant", twice(135, 82), DIABETES, PREGNANT),
        excluded("normal at home", twice(135, 82), DIABETES, HOME),
        excluded("personal goal", twice(135, 82), DIABETES, goal("systolic", high=150)),
        excluded("too young to score", twice(135, 82), person(25)),
        unknown("no lipids", twice(135, 82), says="cholesterol"),
        unknown("out of range", twice(135, 82), risk_factors(68, total=340), says="320"),
    ],
    "cv-aldosteronism-screen": [
        fires("above goal on three", HIGH, THREE, step="aldosterone"),
        fires("at goal on four", HYPERTENSION, twice(120, 70), FOUR),
        fires("potassium 3.4", HYPERTENSION, lab("potassium", 3.4)),
        fires("on an MRA", HIGH, THREE, daily("spironolactone 25 mg"), step="can hide"),
        clear("potassium 3.5", HYPERTENSION, lab("potassium", 3.5)),
        clear("at goal on three", HYPERTENSION, twice(120, 70), THREE),
        clear("no diuretic", HIGH, LISINOPRIL, AMLODIPINE, daily("carvedilol 25 mg")),
        clear("four for heart failure", HYPERTENSION, FAILURE, twice(120, 70), FOUR),
        clear("screened", HIGH, THREE, procedure("cpt:82088")),
        excluded("known", HIGH, THREE, diagnosis("icd10:E26.01")),
        unknown("no readings", HYPERTENSION, THREE),
    ],
    "cv-hypotension-on-therapy": [
        fires("dizzy in a message", LISINOPRIL, pressure(96, 60), message("I feel dizzy")),
        clear("denied in a message", LISINOPRIL, pressure(96, 60), message("I am not dizzy")),
        fires("89", LISINOPRIL, pressure(89, 55), tier=URGENT, step="avoid blood pressure"),
        fires("99 and dizzy", LISINOPRIL, pressure(99, 60), visit(2, reason="Dizziness")),
        fires(
            "standing 98 and a fall",
            LISINOPRIL,
            pressure(146, 80),
            lab("standing_systolic", 98),
            FALL,
            says="standing",
        ),
        fires("only standing", LISINOPRIL, lab("standing_systolic", 85)),
        fires(
            "alpha-blocker first",
            THREE,
            daily("doxazosin 4 mg"),
            pressure(85, 50),
            step="lower doxazosin",
        ),
        fires(
            "newest drug first",
            AMLODIPINE,
            daily("losartan 50 mg", ago=9),
            pressure(85, 50),
            says="7 days after",
            step="lower losartan",
        ),
        fires("never repeated", LISINOPRIL, pressure(85, 50, ago=15), tier=SOON),
        fires(
            "symptoms outweigh a limit",
            LISINOPRIL,
            pressure(88, 55),
            goal("systolic", low=85),
            FALL,
        ),
        clear("90", LISINOPRIL, pressure(90, 55)),
        clear("100 and a fall", LISINOPRIL, pressure(100, 60), FALL),
        clear("untreated", pressure(85, 50)),
        clear("normal, whatever is taken", UNRECOGNIZED, pressure(120, 70)),
        clear("better since", LISINOPRIL, pressure(85, 50, ago=6), pressure(118, 70)),
        clear(
            "old standing value",
            LISINOPRIL,
            lab("standing_systolic", 85, ago=90),
            pressure(118, 70),
        ),
        excluded("personal limit", FAILURE, LISINOPRIL, pressure(88, 55), goal("systolic", low=85)),
        excluded("in hospital", LISINOPRIL, pressure(82, 50, hospital=True)),
        unknown("impossible", LISINOPRIL, pressure(9, 60)),
    ],
}

test_rule = table(CASES)


def test_orthostasis_keeps_the_advice_in_view():
    (deferral,) = verdict("cv-bp-uncontrolled", HIGH, lab("standing_systolic", 98)).deferrals
    assert deferral.until == "orthostasis has resolved"


def test_pressure_that_has_long_been_high_is_not_news():
    readings = [pressure(170, 95, ago=ago) for ago in (300, 200, 1)]
    (finding,) = verdict("cv-bp-uncontrolled", HYPERTENSION, *readings).findings
    assert finding.since == TODAY - timedelta(200)
