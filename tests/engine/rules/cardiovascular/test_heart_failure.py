from engine.facts import Concept
from tests.engine.rules.cardiovascular.people import FAILURE, PREGNANT, UNRECOGNIZED, daily
from tests.support.charts import (
    SOON,
    URGENT,
    appointment,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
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

WEAK = [FAILURE, lab("ejection_fraction", 40, ago=400)]
LOSARTAN, CARVEDILOL = daily("losartan 50 mg"), daily("carvedilol 25 mg")
NO_RAS, NO_BETA = [*WEAK, CARVEDILOL], [*WEAK, LOSARTAN]
BLOCK = diagnosis("icd10:I44.2")
FUROSEMIDE = daily("furosemide 40 mg")


def pounds(weight, ago, **more):
    return lab("weight", weight, ago, unit="[lb_av]", **more)


def stay(ended, reason="icd10:J18.9", **more):
    return visit(ended + 4, "inpatient", ended, reason, **more)


CASES = {
    "cv-hfref-ras-beta": [
        excluded("the one gap is barred", WEAK, daily("carvedilol 25 mg"), lab("potassium", 5.2)),
        fires("no RAS inhibitor", NO_RAS, tier=SOON, step="36 hours"),
        fires("no beta-blocker", NO_BETA, step="start carvedilol"),
        fires("recovered", NO_BETA, lab("ejection_fraction", 55), says="(latest 55%), on no"),
        fires("by diagnosis", diagnosis("icd10:I50.22")),
        fires(
            "tartrate",
            NO_BETA,
            daily("metoprolol tartrate 25 mg"),
            says="tartrate",
            step="stop metoprolol",
        ),
        fires("angioedema", NO_RAS, diagnosis("icd10:T78.3"), step="start an ARB", never="ARNI"),
        fires("asthma", NO_BETA, diagnosis("icd10:J45.40"), never="carvedilol"),
        fires("paced", NO_BETA, BLOCK, diagnosis("icd10:Z95.0")),
        fires(
            "one of two is barred", WEAK, lab("potassium", 5.4), says="beta-blocker", never="ARB"
        ),
        clear("41", FAILURE, lab("ejection_fraction", 41)),
        clear("both", NO_BETA, daily("metoprolol succinate 50 mg")),
        clear("preserved", diagnosis("icd10:I50.32")),
        excluded("both barred", WEAK, lab("potassium", 5.1), lab("heart_rate", 54)),
        excluded("block and low pressure", WEAK, BLOCK, pressure(99, 60)),
        excluded("decompensated and pregnant", WEAK, PREGNANT, diagnosis("icd10:I50.23", ago=5)),
        unknown("never measured", FAILURE),
        unknown("salt not stated", NO_BETA, drug("metoprolol 50 mg"), says="succinate"),
    ],
    "cv-hfref-mra": [
        fires(
            "eligible",
            WEAK,
            lab("potassium", 4.9),
            lab("egfr", 31),
            step="spironolactone",
            never="before starting",
        ),
        fires("no labs", WEAK, step="before starting"),
        fires("on a supplement", WEAK, drug("potassium chloride 20 mEq"), step="stop potassium"),
        fires(
            "normal twice since",
            WEAK,
            lab("potassium", 5.7, ago=90),
            lab("potassium", 4.5, ago=40),
            lab("potassium", 4.4),
        ),
        clear("taking one", WEAK, daily("eplerenone 25 mg")),
        clear("41", FAILURE, lab("ejection_fraction", 41)),
        excluded("potassium 5.0", WEAK, lab("potassium", 5.0)),
        excluded("normal once since", WEAK, lab("potassium", 5.7, ago=90), lab("potassium", 4.4)),
        excluded("eGFR 30", WEAK, lab("egfr", 30)),
        excluded("amiloride", WEAK, daily("amiloride 5 mg")),
        excluded("pregnant", WEAK, PREGNANT),
        unknown("never measured", FAILURE),
    ],
    "cv-hf-sglt2": [
        fires("25", FAILURE, lab("egfr", 25), step="empagliflozin or dapagliflozin"),
        fires("20", FAILURE, lab("egfr", 20), never="dapagliflozin"),
        fires("no labs", FAILURE, step="before starting"),
        clear("taking one", FAILURE, daily("dapagliflozin 10 mg")),
        clear("no heart failure"),
        excluded("19", FAILURE, lab("egfr", 19)),
        excluded("type 1", FAILURE, diagnosis("icd10:E10.9")),
        unknown("unrecognized drug", FAILURE, UNRECOGNIZED),
    ],
    "cv-hf-weight-gain": [
        excluded(
            "another scale",
            FAILURE,
            lab("weight", 80, ago=3, device="A"),
            lab("weight", 84, device="B"),
        ),
        fires(
            "in a day",
            FAILURE,
            FUROSEMIDE,
            pounds(180, 2),
            pounds(183.2, 1),
            tier=URGENT,
            step="raise furosemide",
        ),
        fires(
            "in a week",
            FAILURE,
            pounds(180, 8),
            pounds(186, 1),
            says="2.7 kg (6 lb) in 7 days",
            step="start a loop",
        ),
        fires(
            "already raised",
            FAILURE,
            FUROSEMIDE,
            daily("furosemide 80 mg", ago=1),
            pounds(180, 5),
            pounds(186, 1),
            never="raise",
        ),
        fires("never repeated", FAILURE, pounds(180, 20), pounds(186, 15), tier=SOON),
        clear("3 in a day", FAILURE, pounds(180, 2), pounds(183, 1)),
        clear("5 in a week", FAILURE, pounds(180, 8), pounds(185, 1)),
        clear("lost again", FAILURE, pounds(180, 8), pounds(186, 4), pounds(181, 1)),
        clear("no heart failure", pounds(180, 2), pounds(190, 1)),
        excluded("8 days apart", FAILURE, pounds(180, 9), pounds(186, 1)),
        excluded("home and office", FAILURE, pounds(180, 3, note="home scale"), pounds(186, 1)),
        excluded("hospital and office", FAILURE, pounds(180, 3, hospital=True), pounds(186, 1)),
        unknown("pounds as kilograms", FAILURE, pounds(180, 3), lab("weight", 180, 1)),
    ],
    # The review falls on a Tuesday.
    "cv-post-discharge": [
        fires("pneumonia", stay(6), tier=SOON, says="no contact", step="reconcile"),
        fires("heart failure", stay(6, "icd10:I50.23"), tier=URGENT, says="by 2 Dec"),
        fires("infarct", stay(6, "icd10:I21.4"), tier=URGENT, says="by 9 Dec"),
        fires("diagnosed in the stay", stay(6), diagnosis("icd10:I21.4", ago=9), tier=URGENT),
        fires("no reason given", stay(6, None), FAILURE, tier=URGENT),
        fires("Friday, booked", stay(4), appointment(3), says="no contact", never="book"),
        fires("contacted", stay(6), message("How are you?", 4, False), step="book", never="call"),
        fires("booked too late", stay(1, "icd10:I50.23"), appointment(7), says="no visit"),
        fires("day 14", stay(14)),
        clear("day 15", stay(15)),
        clear("Monday, booked", stay(1, "icd10:I50.23"), appointment(6)),
        clear("seen", stay(6), visit(2)),
        clear("emergency visit", visit(5, "emergency", 5)),
        excluded("still in", visit(5, "inpatient", ongoing=True)),
        excluded("nursing facility", stay(6, disposition=Concept(("disposition:snf",)))),
        excluded("childbirth", person(30, "female"), stay(6), procedure("cpt:59400", ago=8)),
        unknown("no end", visit(5, "inpatient")),
    ],
}

test_rule = table(CASES)


def test_high_potassium_keeps_the_mra_in_view():
    (deferral,) = verdict("cv-hfref-mra", WEAK, lab("potassium", 5.6)).deferrals
    assert deferral.advice == "Start an MRA"
    assert deferral.until == "potassium is below 5.0 twice and eGFR is above 30"


def test_each_missing_class_is_its_own_finding():
    findings = verdict("cv-hfref-ras-beta", WEAK).findings
    assert [finding.part for finding in findings] == ["ras", "beta-blocker"]
