from tests.support.charts import (
    ROUTINE,
    SOON,
    YEAR,
    clear,
    diagnosis,
    excluded,
    fires,
    lab,
    table,
    unknown,
)

ALBUMINURIA = [lab("uacr", 80, ago=120), lab("uacr", 95, ago=10)]
HYPERTENSION = diagnosis("icd10:I10")
CKD = diagnosis("icd10:N18.9")
DIALYSIS = diagnosis("icd10:Z99.2")
URINE = lab("uacr", 10)


CASES = {
    "kid-ckd-undiagnosed": [
        fires("90 days apart", lab("egfr", 55, ago=92), lab("egfr", 52), step="cystatin"),
        fires("albuminuria", ALBUMINURIA, tier=ROUTINE),
        fires("from creatinine", lab("creatinine", 1.8, ago=200), lab("creatinine", 1.8)),
        clear("89 days apart", lab("egfr", 55, ago=91), lab("egfr", 52)),
        clear("normal between", lab("egfr", 55, ago=200), lab("egfr", 70, ago=80), lab("egfr", 52)),
        clear("under the limit", lab("uacr", "<30", ago=200), lab("uacr", "<30")),
        clear("diagnosed", ALBUMINURIA, diagnosis("icd10:N18.2")),
        clear("the second in an injury", lab("creatinine", 1.4, ago=200), lab("creatinine", 2.6)),
        excluded("in hospice", ALBUMINURIA, diagnosis("icd10:Z51.5")),
        unknown("diagnoses were not exported", ALBUMINURIA, lacks=["Problem"]),
    ],
    "kid-confirm-abnormal": [
        fires("eGFR 59", lab("egfr", 59, ago=90), tier=ROUTINE, step="first morning"),
        fires("albumin 30", lab("uacr", 30, ago=100)),
        fires(
            "repeated too soon", lab("egfr", 52, ago=120), lab("egfr", 54, ago=106), says="eGFR 52"
        ),
        clear("89 days ago", lab("egfr", 59, ago=89)),
        clear("60", lab("egfr", 60, ago=100), lab("uacr", "<30", ago=100)),
        clear("normal on repeat", lab("egfr", 52, ago=200), lab("egfr", 66, ago=190)),
        clear("confirmed", lab("egfr", 52, ago=300), lab("egfr", 54, ago=200)),
        excluded("known disease", CKD, lab("egfr", 52, ago=100)),
        excluded("an infection", lab("uacr", 80, ago=100), diagnosis("icd10:N39.0", ago=102)),
        unknown("the repeat has no unit", lab("uacr", 80, ago=200), lab("uacr", 20, unit="")),
    ],
    "kid-monitoring-overdue": [
        fires("no urine", CKD, lab("egfr", 55), tier=ROUTINE, step="albumin", never="metabolic"),
        fires("stage 3a", CKD, URINE, lab("egfr", 45, ago=370), step="blood count"),
        fires("stage 3b", CKD, URINE, lab("egfr", 44, ago=190), tier=ROUTINE),
        fires(
            "heavy albuminuria",
            CKD,
            lab("uacr", 301),
            lab("egfr", 80, ago=190),
            never="blood count",
        ),
        fires("stage 4", CKD, URINE, lab("egfr", 29, ago=125), tier=SOON),
        fires("stage 5", CKD, URINE, lab("egfr", 14, ago=95), tier=SOON),
        fires("stage 4 by its code alone", diagnosis("icd10:N18.4"), tier=SOON),
        fires("proven but not coded", lab("egfr", 50, ago=200), lab("egfr", 50)),
        fires("hypertension", HYPERTENSION, says="Hypertension", step="albumin"),
        clear("stage 3a in time", CKD, URINE, lab("egfr", 45, ago=360)),
        clear("stage 4 in time", CKD, URINE, lab("egfr", 15, ago=118)),
        clear("hypertension, once tested", HYPERTENSION, lab("uacr", 10, ago=5 * YEAR)),
        excluded("on dialysis", DIALYSIS),
        unknown("results were not exported", CKD, lacks=["Result"]),
    ],
}

test_rule = table(CASES)
