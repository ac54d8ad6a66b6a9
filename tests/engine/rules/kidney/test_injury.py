from tests.support.charts import (
    ROUTINE,
    SOON,
    URGENT,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    lab,
    table,
    unknown,
    visit,
)

BASELINE = [lab("creatinine", 1.0, ago=200), lab("creatinine", 1.0, ago=100)]
DIALYSIS = diagnosis("icd10:Z99.2")
INJURY = diagnosis("icd10:N17.9", ago=120, active=False)


CASES = {
    "kid-aki": [
        fires("1.5 times an old baseline", BASELINE, lab("creatinine", 1.5), says="Possible acute"),
        fires(
            "0.3 in 48 hours", lab("creatinine", 0.9, ago=4), lab("creatinine", 1.2), tier=URGENT
        ),
        fires(
            "on an NSAID", BASELINE, lab("creatinine", 1.6), drug("Advil"), step="Stop ibuprofen"
        ),
        fires("never repeated", BASELINE, lab("creatinine", 1.6, ago=30), tier=SOON),
        fires("a first value of 6", lab("creatinine", 6), says="no earlier value"),
        clear("1.4 times", BASELINE, lab("creatinine", 1.4)),
        clear("0.3 over four days", lab("creatinine", 0.9, ago=6), lab("creatinine", 1.2)),
        clear("recovered", BASELINE, lab("creatinine", 1.8, ago=10), lab("creatinine", 1.1)),
        excluded("on dialysis", BASELINE, lab("creatinine", 7), diagnosis("icd10:N18.6")),
        unknown("raised, with no baseline", lab("creatinine", 1.9)),
    ],
    "kid-aki-follow-up": [
        fires("only an admission's reason", visit(125, "inpatient", 120, reason="icd10:N17.9")),
        fires("nothing since", INJURY, tier=ROUTINE, step="held"),
        fires(
            "checked on day 59",
            INJURY,
            lab("creatinine", 1, ago=61),
            lab("uacr", 9),
            says="creatinine",
            never="albumin",
        ),
        fires("no urine", INJURY, lab("creatinine", 1), step="albumin", never="metabolic"),
        fires(
            "seen only in creatinine",
            lab("creatinine", 1, ago=300),
            lab("creatinine", 2, ago=120, hospital=True),
            lab("creatinine", 1.1, ago=110),
            says="Possible",
        ),
        clear("checked on day 60", INJURY, lab("creatinine", 1, ago=60), lab("uacr", 9, ago=60)),
        clear("89 days ago", diagnosis("icd10:N17.9", ago=89)),
        clear("over a year ago", diagnosis("icd10:N17.9", ago=366)),
        excluded("still open", BASELINE, lab("creatinine", 1.8, ago=91), says="still open"),
        excluded("on dialysis", INJURY, DIALYSIS),
        unknown("undated", diagnosis("icd10:N17.9", ago=None)),
    ],
}

test_rule = table(CASES)
