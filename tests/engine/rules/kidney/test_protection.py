from tests.support.charts import (
    ROUTINE,
    SOON,
    allergy,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    lab,
    person,
    table,
    unknown,
)

ALBUMINURIA = [lab("uacr", 80, ago=120), lab("uacr", 95, ago=10)]
HYPERTENSION = diagnosis("icd10:I10")
CKD = diagnosis("icd10:N18.9")
DIALYSIS = diagnosis("icd10:Z99.2")
DIABETES = diagnosis("icd10:E11.9")
PREGNANT = [person(41, "female"), diagnosis("icd10:Z34.01", 40)]
LOSARTAN = drug("losartan 100 mg tablet", "1 tablet daily")
TREATED = [DIABETES, *ALBUMINURIA, LOSARTAN]


CASES = {
    "kid-rasi-missing": [
        fires("confirmed by the diagnosis", CKD, lab("uacr", 500), tier=SOON),
        fires("hypertension", ALBUMINURIA, HYPERTENSION, tier=ROUTINE, step="before starting"),
        fires("heavy, in anyone", lab("uacr", 400, ago=90), lab("uacr", 450), tier=SOON),
        fires(
            "recent labs",
            [*ALBUMINURIA, HYPERTENSION, lab("potassium", 4.2), lab("egfr", 70)],
            never="before starting",
        ),
        fires(
            "angioedema",
            [*ALBUMINURIA, HYPERTENSION, allergy("lisinopril", "Angioedema")],
            step="an ARB",
            never="ACE inhibitor",
        ),
        clear("not confirmed", lab("uacr", 95), HYPERTENSION),
        clear("no indication", ALBUMINURIA),
        clear("treated", ALBUMINURIA, HYPERTENSION, drug("Hyzaar")),
        excluded("potassium 5.1", ALBUMINURIA, HYPERTENSION, lab("potassium", 5.1)),
        excluded("low pressure", ALBUMINURIA, HYPERTENSION, lab("systolic", 96)),
        unknown("an unrecognized drug", ALBUMINURIA, HYPERTENSION, drug("rxnorm:999999999")),
    ],
    "kid-sglt2-missing": [
        fires("diabetes", CKD, DIABETES, lab("egfr", 20), tier=ROUTINE, step="when ill"),
        fires("heart failure", CKD, diagnosis("icd10:I50.9"), step="before starting"),
        fires("albumin 200", CKD, lab("uacr", 200)),
        fires("proven but not coded", DIABETES, ALBUMINURIA),
        clear("albumin 199", CKD, lab("uacr", 199)),
        clear("treated", CKD, DIABETES, drug("Jardiance")),
        excluded("eGFR 19", CKD, DIABETES, lab("egfr", 19)),
        excluded("polycystic", CKD, DIABETES, diagnosis("icd10:Q61.2")),
        excluded("transplant", DIABETES, diagnosis("icd10:Z94.0")),
        excluded("type 1", CKD, diagnosis("icd10:E10.9"), lab("uacr", 400)),
        excluded("acute injury", CKD, DIABETES, diagnosis("icd10:N17.9", ago=5)),
        unknown("no urine result", CKD),
    ],
    "kid-finerenone": [
        fires("one result", DIABETES, LOSARTAN, lab("uacr", 50), step="to confirm it"),
        fires(
            "the most tolerated",
            DIABETES,
            ALBUMINURIA,
            drug("losartan 25 mg tablet", "1 tablet daily, maximum tolerated"),
        ),
        fires(
            "eGFR 26",
            TREATED,
            lab("egfr", 26),
            lab("potassium", 4.8),
            step="10 mg",
            never="before starting",
        ),
        fires("eGFR 60", TREATED, lab("egfr", 60), step="20 mg"),
        fires("no blood tests", TREATED, step="before starting"),
        clear("albumin 29", DIABETES, LOSARTAN, lab("uacr", 29)),
        fires(
            "normal before",
            DIABETES,
            LOSARTAN,
            lab("uacr", 12, ago=300),
            lab("uacr", 50),
            step="to confirm it",
        ),
        clear("no RAS inhibitor", DIABETES, ALBUMINURIA),
        clear("treated", TREATED, drug("Kerendia")),
        excluded("eGFR 25", TREATED, lab("egfr", 25)),
        excluded("potassium 4.9", TREATED, lab("potassium", 4.9)),
        excluded("spironolactone", TREATED, drug("spironolactone")),
        excluded("itraconazole", TREATED, drug("itraconazole")),
        excluded("Addison's disease", TREATED, diagnosis("icd10:E27.1")),
        excluded("pregnant", TREATED, PREGNANT),
        excluded(
            "a low dose",
            DIABETES,
            ALBUMINURIA,
            drug("lisinopril 5 mg tablet", "1 tablet daily"),
            says="low",
        ),
        excluded("a new dose", DIABETES, ALBUMINURIA, drug("losartan", ago=20), says="new"),
        unknown("no urine result", DIABETES, LOSARTAN),
    ],
    "kid-statin-missing": [
        fires("50", CKD, person(50), tier=ROUTINE, step="Start a statin"),
        clear("treated", CKD, drug("pravastatin")),
        clear("one low eGFR", lab("egfr", 50)),
        excluded("49", CKD, person(49)),
        excluded("on dialysis", DIALYSIS),
        excluded("rhabdomyolysis", CKD, diagnosis("icd10:M62.82")),
        unknown("medications were not exported", CKD, lacks=["Prescription"]),
    ],
}

test_rule = table(CASES)
