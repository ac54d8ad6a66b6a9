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
    procedure,
    table,
    unknown,
)

DIABETES = diagnosis("icd10:E11.9")
PREGNANT = [person(41, "female"), diagnosis("icd10:Z34.01", 40)]
BOTH = [DIABETES, diagnosis("icd10:I25.10")]


def liver(ast, ago=2, platelets=200, **more):
    """At 60, FIB-4 is a twentieth of the AST."""
    return [
        lab("ast", ast, ago, **more),
        lab("alt", 36, ago, **more),
        lab("platelets", platelets, ago, **more),
    ]


SIXTY = [DIABETES, person(60)]


CASES = {
    "dm-statin-missing": [
        fires("40", DIABETES, person(40), tier=ROUTINE, step="moderate intensity"),
        fires("75", DIABETES, person(75), step="lipid panel"),
        fires(
            "risk factors",
            DIABETES,
            diagnosis("icd10:I10"),
            diagnosis("icd10:F17.210"),
            step="high intensity",
        ),
        clear("treated", DIABETES, drug("Crestor")),
        excluded("39", DIABETES, person(39)),
        excluded("76", DIABETES, person(76)),
        excluded("intolerant", DIABETES, allergy("atorvastatin", "myalgia")),
        excluded("pregnant", DIABETES, PREGNANT),
        excluded("on dialysis", DIABETES, diagnosis("icd10:Z99.2")),
        unknown("no date of birth", DIABETES, person(None)),
    ],
    "dm-cardioprotective-missing": [
        fires("at any A1c", BOTH, lab("a1c", 6.2), step="an SGLT2 inhibitor or a GLP-1"),
        fires("a past infarct", DIABETES, diagnosis("icd10:I21.4", active=False)),
        fires("a kidney graft", BOTH, diagnosis("icd10:Z94.0"), step="GLP-1", never="SGLT2"),
        fires("ketoacidosis", BOTH, diagnosis("icd10:E11.10"), step="GLP-1", never="SGLT2"),
        fires("eGFR 19", BOTH, lab("egfr", 19), never="SGLT2"),
        fires("MEN 2", BOTH, diagnosis("icd10:E31.22"), step="SGLT2", never="GLP-1"),
        fires("gastroparesis", BOTH, diagnosis("icd10:K31.84"), never="GLP-1"),
        fires("the last choice", BOTH, lab("egfr", 19), diagnosis("Pancreatitis"), step="Weigh"),
        clear("treated", BOTH, drug("Trulicity")),
        clear("no atherosclerosis", DIABETES),
        clear("type 1", diagnosis("icd10:E10.9"), diagnosis("icd10:I25.10")),
        excluded("both barred", BOTH, diagnosis("icd10:Z99.2"), diagnosis("icd10:E31.22")),
        excluded("pregnant", BOTH, PREGNANT, says="Pregnant"),
        unknown("medications were not exported", BOTH, lacks=["Prescription"]),
    ],
    "dm-liver-fibrosis": [
        fires("1.30", SIXTY, liver(26), tier=ROUTINE, says="FIB-4 1.30", never="hepatology"),
        fires("2.67", SIXTY, liver(53.4), tier=ROUTINE),
        fires("2.70", SIXTY, liver(54), tier=SOON, step="hepatology"),
        fires("prediabetes with obesity", diagnosis("Prediabetes"), lab("bmi", 30), liver(40)),
        clear("1.25", SIXTY, liver(25)),
        clear("1.95 at 65", DIABETES, person(65), liver(36)),
        clear("prediabetes alone", diagnosis("Prediabetes"), lab("bmi", 29.9), liver(40)),
        clear("scanned", SIXTY, liver(40), procedure("FibroScan", ago=700)),
        excluded("34", DIABETES, person(34), liver(90)),
        excluded("in hospital", SIXTY, liver(60, hospital=True)),
        excluded("acute hepatitis", SIXTY, liver(900)),
        excluded("cirrhosis", SIXTY, liver(60), diagnosis("icd10:K74.60")),
        unknown("stale results", SIXTY, liver(60, ago=370)),
        unknown("no platelets", SIXTY, lab("ast", 60), lab("alt", 40)),
    ],
}

test_rule = table(CASES)
