from engine.facts import Document
from tests.support.charts import (
    ROUTINE,
    YEAR,
    answer,
    clear,
    concept,
    diagnosis,
    drug,
    excluded,
    fires,
    lab,
    person,
    procedure,
    report,
    table,
    unknown,
    when,
)

DIABETES = diagnosis("icd10:E11.9")
METFORMIN = drug("metformin", ago=5 * YEAR)
AT_GOAL = [DIABETES, lab("a1c", 6.8)]


def eye_report(conclusion, ago=500):
    return report("Diabetic eye exam", ago, conclusion)


CASES = {
    "dm-kidney-screen": [
        fires("no urine test", DIABETES, lab("egfr", 80), step="albumin", never="metabolic"),
        fires("no eGFR", DIABETES, lab("uacr", 10), lab("egfr", 80, ago=370), step="metabolic"),
        fires("type 1 for six years", diagnosis("icd10:E10.9", ago=6 * YEAR)),
        clear("both, with comparators", DIABETES, lab("egfr", ">60"), lab("uacr", "<30")),
        clear("creatinine stands for eGFR", DIABETES, lab("creatinine", 1), lab("uacr", 10)),
        excluded("type 1 for two years", diagnosis("icd10:E10.9", ago=2 * YEAR)),
        excluded("on dialysis", DIABETES, diagnosis("icd10:Z99.2")),
        unknown("results were not exported", DIABETES, lacks=["Result"]),
    ],
    "dm-eye-exam": [
        fires("never", DIABETES, tier=ROUTINE, step="outside eye exam"),
        fires("no result given", AT_GOAL, procedure("snomed:722161008", ago=370)),
        fires("normal, above goal", DIABETES, lab("a1c", 8), eye_report("No retinopathy")),
        fires("normal, 25 months ago", AT_GOAL, eye_report("Normal", ago=760)),
        fires("one eye affected", AT_GOAL, eye_report("No retinopathy OD, mild NPDR OS")),
        fires(
            "one eye coded",
            AT_GOAL,
            answer("loinc:71490-7", "loinc:LA18643-9", 500),
            answer("loinc:71491-5", "loinc:LA18644-7", 500),
        ),
        fires("known retinopathy", AT_GOAL, eye_report("Normal"), diagnosis("icd10:E11.319")),
        clear("within a year", DIABETES, procedure("cpt:92250", ago=360)),
        clear("a letter", DIABETES, Document("", when(90), concept("Dilated eye exam report"))),
        clear("normal, at goal", AT_GOAL, eye_report("No evidence of diabetic retinopathy")),
        clear("coded as normal", AT_GOAL, procedure("cpt:2023F", ago=500)),
        fires("an export without letters", DIABETES, lacks=["Document"]),
        excluded("new type 1", diagnosis("icd10:E10.9", ago=YEAR)),
        excluded("no light perception", DIABETES, diagnosis("icd10:H54.0X55")),
        unknown("an undated exam", DIABETES, procedure("cpt:92250", ago=None)),
    ],
    "dm-foot-exam": [
        fires("13 months", DIABETES, procedure("snomed:401191002", ago=395), step="monofilament"),
        fires("one foot remains", DIABETES, diagnosis("icd10:Z89.511")),
        clear("in words", DIABETES, procedure("Monofilament test", ago=360)),
        excluded("both coded", DIABETES, diagnosis("icd10:Z89.511"), diagnosis("icd10:Z89.612")),
        excluded("both in words", DIABETES, diagnosis("Bilateral below-knee amputation")),
        unknown("an undated exam", DIABETES, procedure("cpt:2028F", ago=None)),
    ],
    "dm-metformin-b12": [
        fires("five years", METFORMIN, drug("metformin", ago=30), says="since 2021", step="B12"),
        fires("an old level", METFORMIN, lab("b12", 400, ago=740)),
        fires("neuropathy", drug("metformin"), diagnosis("icd10:E11.42"), says="neuropathy"),
        fires("anemia", drug("metformin"), lab("hemoglobin", 12.9), says="anemia"),
        clear("12.9 in a woman", person(60, "female"), drug("metformin"), lab("hemoglobin", 12.9)),
        clear(
            "anemia that has gone", drug("metformin"), diagnosis("Anemia"), lab("hemoglobin", 14)
        ),
        clear("just under four years", drug("metformin", ago=4 * YEAR - 5)),
        clear("measured", METFORMIN, lab("b12", 400, ago=720)),
        excluded("on B12", METFORMIN, drug("cyanocobalamin")),
        unknown("no start date", drug("metformin", ago=None)),
    ],
}

test_rule = table(CASES)
