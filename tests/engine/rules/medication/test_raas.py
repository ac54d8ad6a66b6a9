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
    person,
    procedure,
    table,
    unknown,
)

LISINOPRIL, BACTRIM = drug("lisinopril 10 mg", "1 tab daily", ago=600), drug("Bactrim DS", ago=4)
STARTED, BEFORE = drug("lisinopril 10 mg", ago=16), lab("creatinine", 1.0, 30)
DIALYSIS = diagnosis("icd10:Z99.2")


def panel(ago):
    return [lab("potassium", 4.2, ago), lab("creatinine", 1, ago)]


def raised(ago):
    return [LISINOPRIL, drug("lisinopril 20 mg", "1 tab daily", ago=ago)]


CASES = {
    "med-rasi-start-labs": [
        fires("day 28", drug("losartan", ago=28), tier=SOON, says="losartan was started"),
        fires("day 90", raised(90), says="was raised"),
        fires("MRA", drug("spironolactone", ago=10), panel(10)),
        fires("half done", raised(40), lab("creatinine", 1), says="No potassium since"),
        clear("day 27", drug("losartan", ago=27)),
        clear("day 91", raised(91)),
        clear("a renewal", LISINOPRIL, drug("lisinopril 10 mg", "1 tab daily", ago=40)),
        clear("checked", raised(40), panel(25)),
        excluded("dialysis", raised(40), DIALYSIS),
        unknown("results were not exported", raised(40), lacks=["Result"]),
    ],
    "med-rasi-creatinine-rise": [
        fires("31%", STARTED, BEFORE, lab("creatinine", 1.31), tier=URGENT, step="Hold lisinopril"),
        fires("after an increase", raised(16), BEFORE, lab("creatinine", 1.4), step="Lower"),
        fires(
            "with an NSAID", STARTED, BEFORE, lab("creatinine", 1.4), drug("Aleve"), step="Stop nap"
        ),
        clear("30%", STARTED, BEFORE, lab("creatinine", 1.3)),
        clear("recovered", STARTED, BEFORE, lab("creatinine", 1.5, 8), lab("creatinine", 1.1)),
        clear(
            "after 4 weeks",
            drug("losartan", ago=31),
            lab("creatinine", 1, 40),
            lab("creatinine", 1.4),
        ),
        excluded("dialysis", STARTED, BEFORE, lab("creatinine", 3), DIALYSIS),
        unknown("nothing to compare with", STARTED, lab("creatinine", 1.6)),
    ],
    "med-rasi-diuretic-labs": [
        fires("16 months", LISINOPRIL, panel(470), tier=ROUTINE, step="metabolic panel"),
        fires("a diuretic", drug("chlorthalidone"), says="on record"),
        fires("MRA", LISINOPRIL, drug("spironolactone"), panel(190), says="spironolactone"),
        clear("14 months", LISINOPRIL, panel(440)),
        clear("done elsewhere", LISINOPRIL, procedure("Basic metabolic panel", ago=60)),
        excluded("hospice", LISINOPRIL, diagnosis("icd10:Z51.5")),
        excluded("dialysis", LISINOPRIL, DIALYSIS),
        unknown(
            "an unreadable result", LISINOPRIL, lab("potassium", 4), lab("creatinine", 1, unit="")
        ),
    ],
    "med-trimethoprim-potassium": [
        fires("at 65", person(65), LISINOPRIL, BACTRIM, tier=URGENT, step="Stop sulfa"),
        fires("eGFR 59", drug("eplerenone"), BACTRIM, lab("egfr", 59), says="eGFR 59"),
        fires("potassium is rising", person(70), LISINOPRIL, BACTRIM, lab("potassium", 5.3, 1)),
        clear("younger, eGFR 60", person(64), LISINOPRIL, BACTRIM, lab("egfr", 60)),
        clear("the course ended", person(70), LISINOPRIL, drug("Bactrim", "bid x 3 days", ago=5)),
        excluded("checked", person(70), LISINOPRIL, BACTRIM, lab("potassium", 4.4, 1)),
        unknown("no eGFR", LISINOPRIL, BACTRIM),
    ],
}

test_rule = table(CASES)
