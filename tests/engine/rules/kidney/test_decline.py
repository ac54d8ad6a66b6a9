from datetime import timedelta

import pytest

from engine.facts import Document, Result
from tests.support.charts import (
    SOON,
    TODAY,
    clear,
    concept,
    diagnosis,
    drug,
    excluded,
    fires,
    lab,
    person,
    table,
    unknown,
    verdict,
    visit,
    when,
)

DIALYSIS = diagnosis("icd10:Z99.2")
BEFORE = lab("egfr", 60, ago=100)
NEW_ACEI = drug("lisinopril", ago=16)


def yearly(*values, test="egfr"):
    return [lab(test, value, 2 + 366 * back) for back, value in enumerate(reversed(values))]


CASES = {
    "kid-egfr-drop": [
        fires(
            "22%", BEFORE, lab("egfr", 47), tier=SOON, says="down 22% from 60", step="urinalysis"
        ),
        fires(
            "on a diuretic",
            lab("creatinine", 1.2, ago=100),
            lab("creatinine", 1.5),
            drug("furosemide"),
            step="Lower furosemide",
        ),
        fires("on an NSAID", BEFORE, lab("egfr", 47), drug("naproxen"), step="Stop naproxen"),
        fires(
            "32% after a start", BEFORE, lab("egfr", 41), NEW_ACEI, says="lisinopril was started"
        ),
        fires("a start 9 weeks before", BEFORE, lab("egfr", 47), drug("lisinopril", ago=65)),
        fires("a dip never rechecked", BEFORE, lab("egfr", 47, ago=60), drug("Farxiga", ago=75)),
        clear("20%", BEFORE, lab("egfr", 48)),
        clear("still 60", lab("egfr", 90, ago=100), lab("egfr", 60)),
        clear(
            "the laboratory changed its equation",
            BEFORE,
            lab("creatinine", 1.5, ago=100),
            lab("egfr", 46),
            lab("creatinine", 1.5),
        ),
        excluded("30% after a start", BEFORE, lab("egfr", 42), NEW_ACEI, says="expected"),
        excluded("an injury", lab("creatinine", 1, ago=100), lab("creatinine", 1.8), says="injury"),
        excluded("in hospital", BEFORE, lab("egfr", 40, hospital=True)),
        excluded("on dialysis", lab("egfr", 12, ago=30), lab("egfr", 7), DIALYSIS),
        unknown("nothing within a year", lab("egfr", 70, ago=400), lab("egfr", 45)),
    ],
    "kid-rapid-progression": [
        fires("6 a year", yearly(62, 56, 50), tier=SOON, says="by 6 a year", step="nephrology"),
        fires("from creatinine", yearly(1.3, 1.5, 1.8, test="creatinine")),
        excluded(
            "one fall after stable values",
            [lab("egfr", 56, ago) for ago in (900, 600, 300)],
            lab("egfr", 38),
            says="sudden",
        ),
        clear("5 a year", yearly(60, 55, 50)),
        clear("still 60", yearly(90, 75, 60)),
        clear(
            "but for an injury",
            yearly(56, 55, 54),
            lab("egfr", 20, ago=100),
            diagnosis("icd10:N17.9", ago=100),
        ),
        excluded("on dialysis", yearly(30, 20, 8), DIALYSIS),
        unknown("two values", yearly(60, 45)),
        unknown("under a year", lab("egfr", 65, ago=300), BEFORE, lab("egfr", 50)),
    ],
    "kid-referral": [
        fires(
            "red cells on microscopy",
            lab("uacr", 400),
            Result("", when(9), concept("loinc:13945-1"), 25, "/[HPF]"),
            says="hematuria",
        ),
        unknown("no eGFR", diagnosis("icd10:N18.4")),
        fires("eGFR 29", lab("egfr", 29), tier=SOON, step="albumin"),
        fires("by risk", lab("egfr", 38), lab("uacr", 300), says="5-year risk", never="dialysis"),
        fires("near failure", lab("egfr", 14), lab("uacr", 1500), step="plan for dialysis"),
        fires("with hematuria", lab("uacr", 300), diagnosis("icd10:R31.29"), says="hematuria"),
        fires("seen 13 months ago", lab("egfr", 25), visit(395, reason="Nephrology follow-up")),
        clear("a low risk", person(85, "female"), lab("egfr", 30), lab("uacr", 10)),
        clear("a low risk at its most", lab("egfr", 55), lab("uacr", "<30")),
        clear("albuminuria alone", lab("egfr", 80), lab("uacr", 600)),
        clear("seen", lab("egfr", 25), visit(100, reason="Nephrology follow-up")),
        clear(
            "a letter", lab("egfr", 25), Document("", when(90), concept("Nephrology Consult note"))
        ),
        excluded("conservative care", lab("egfr", 12), diagnosis("Conservative kidney management")),
        excluded("on dialysis", lab("egfr", 8), DIALYSIS),
        excluded("an injury", lab("creatinine", 1, ago=100), lab("creatinine", 3), says="injury"),
        unknown("no urine result", lab("egfr", 40)),
        unknown("no sex", person(sex="unknown"), lab("egfr", 40), lab("uacr", 100)),
    ],
}

test_rule = table(CASES)


def test_an_expected_dip_says_to_continue_and_recheck():
    (held,) = verdict("kid-egfr-drop", BEFORE, lab("egfr", 47), NEW_ACEI).deferrals
    assert held.advice == "Lower or stop lisinopril"
    assert "continue it and recheck in 2 to 4 weeks" in held.reason


@pytest.mark.parametrize(
    "rule, history, days_ago",
    [
        ("kid-referral", yearly(35, 28, 27), 368),
        ("kid-referral", [*yearly(58, 38, 37), lab("uacr", 300, ago=600)], 368),
        ("kid-rapid-progression", yearly(62, 55, 48), 2),
        (
            "kid-rapid-progression",
            [*yearly(62, 54, 47), lab("egfr", 58, ago=550), lab("egfr", 50, ago=200)],
            368,
        ),
    ],
)
def test_a_finding_dates_from_when_it_first_held(rule, history, days_ago):
    assert verdict(rule, history).findings[0].since == TODAY - timedelta(days_ago)
